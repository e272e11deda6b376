//! The rules, manifests and projects that name a connector. The API keeps it while there are any.

use crate::pages::prelude::*;

#[derive(Default)]
pub struct Mentions {
    grants: Vec<Grant>,
    policies: Vec<ApprovalPolicy>,
    agents: Vec<AgentId>,
    nodes: Vec<NodeId>,
    projects: Vec<Project>,
    in_settings: bool,
}

impl Mentions {
    pub async fn load(
        visit: &Visit,
        slug: &str,
        connections: &[ConnectionReport],
        directory: &Directory,
    ) -> Result<Self, Problem> {
        let reports = visit.list_grants().all().await?;
        let mut grants: Vec<Grant> = reports.into_iter().map(|it| it.grant).collect();
        let reports: Vec<ApprovalPolicyReport> = visit.list_approval_policies().all().await?;
        let settings: Settings = visit.read_settings().await?;

        let names = |pattern: &Pattern| pattern.head() == Some(slug);
        let in_rules = |rules: &[HitlRule]| rules.iter().any(|rule| names(&rule.tool_pattern));
        grants.retain(|grant| {
            let is_pinned = |it: &ConnectionReport| grant.connection_id == Some(it.connection.id);
            names(&grant.tool_pattern) || connections.iter().any(is_pinned)
        });
        let policies = reports.into_iter().map(|report| report.policy);
        let agents = directory.agents.iter().filter(|agent| agent.names_connector(slug));
        let nodes = directory.nodes.iter().filter(|node| in_rules(&node.hitl_rules));
        Ok(Self {
            grants,
            policies: policies.filter(|policy| names(&policy.tool_pattern)).collect(),
            agents: agents.map(|agent| agent.id).collect(),
            nodes: nodes.map(|node| node.id).collect(),
            projects: giving(visit, slug).await?,
            in_settings: in_rules(&settings.hitl_rules),
        })
    }

    /// Each with a link to where it is changed. `None` if nothing names the connector.
    pub fn list(&self, directory: &Directory) -> Option<Html> {
        let grants = self.grants.iter().map(|it| {
            let pattern = link(rules_on("grants", it.agent_id, it.node_id), code(&it.tool_pattern));
            dotted([pattern, directory.subject(it.agent_id, it.node_id)])
        });
        let policies = self.policies.iter().map(|it| {
            let to = rules_on("policies", it.agent_id, it.node_id);
            dotted([link(to, code(&it.tool_pattern)), directory.subject(it.agent_id, it.node_id)])
        });
        let manifests = self.agents.iter().map(|id| {
            let manifest = link(format!("/agents/{id}?tab=manifest"), t!("agent-tab-manifest"));
            dotted([manifest, directory.agent(*id)])
        });
        let nodes = self.nodes.iter();
        let nodes = nodes.map(|id| link(format!("/agents/nodes/{id}"), directory.node(Some(*id))));
        let settings = self.in_settings.then(|| link("/admin?tab=settings", t!("whole-tenant")));
        let projects =
            self.projects.iter().map(|it| link(format!("/projects/{}", it.id), name(&it.name)));
        let kinds: [(String, Vec<Html>); 5] = [
            (t!("integrations-grants"), grants.collect()),
            (t!("integrations-policies"), policies.collect()),
            (t!("agents"), manifests.collect()),
            (t!("hitl-rules"), nodes.chain(settings).collect()),
            (t!("projects"), projects.collect()),
        ];
        let present = kinds.into_iter().filter(|(_, found)| !found.is_empty());
        let rows: Vec<_> = present.map(|(kind, found)| (kind, bullets(found))).collect();
        (!rows.is_empty()).then(|| facts(rows))
    }
}

/// The projects that have given the connector to an agent.
async fn giving(visit: &Visit, slug: &str) -> Result<Vec<Project>, Problem> {
    let projects: Vec<Project> = visit.list_projects().all().await?;
    let mut giving = Vec::new();
    for project in projects {
        let hired: Vec<Engagement> = visit.list_engagements(project.id).all().await?;
        if hired.iter().flat_map(|it| &it.connectors).any(|given| *given.slug == *slug) {
            giving.push(project);
        }
    }
    Ok(giving)
}

fn rules_on(tab: &str, agent: Option<AgentId>, node: Option<NodeId>) -> String {
    let subject = agent.map(|id| id.to_string()).or(node.map(|id| id.to_string()));
    format!("/tools?tab={tab}&subject={}", subject.unwrap_or_default())
}
