//! The rules that name a connector, and so keep it from being deleted.

use bawwab_model::{Agent, ApprovalPolicy, Engagement, Grant, HitlRule, OrgNode, Pattern, Slug};
use bawwab_store::{Filter, Reader};

use crate::result::Result;

/// Describes a rule that names this slug, if there is one. A rule that outlived its connector would
/// reach whatever took the slug next.
pub(super) async fn rule_naming(reader: &mut Reader, slug: &Slug) -> Result<Option<String>> {
    let names = |pattern: &Pattern| pattern.head() == Some(slug);
    let in_rules = |rules: &[HitlRule]| rules.iter().any(|rule| names(&rule.tool_pattern));
    let grants: Vec<Grant> = reader.all(Filter::all()).await?;
    let policies: Vec<ApprovalPolicy> = reader.all(Filter::all()).await?;
    let agents: Vec<Agent> = reader.all(Filter::all()).await?;
    let nodes: Vec<OrgNode> = reader.all(Filter::all()).await?;
    let engagements: Vec<Engagement> = reader.all(Filter::all()).await?;
    let settings = reader.settings().await?;
    let found = [
        grants.iter().find(|it| names(&it.tool_pattern)).map(|it| format!("grant {}", it.id)),
        policies
            .iter()
            .find(|it| names(&it.tool_pattern))
            .map(|it| format!("approval policy {}", it.id)),
        agents
            .iter()
            .find(|it| it.names_connector(slug))
            .map(|it| format!("the manifest of agent {}", it.id)),
        nodes
            .iter()
            .find(|it| in_rules(&it.hitl_rules))
            .map(|it| format!("a rule of org node {}", it.id)),
        engagements
            .iter()
            .find(|it| it.connector(slug).is_some())
            .map(|it| format!("project {}", it.project_id)),
        in_rules(&settings.hitl_rules).then(|| "a rule in the tenant's settings".to_owned()),
    ];
    Ok(found.into_iter().flatten().next())
}
