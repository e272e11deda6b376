//! The project's part of an attachment: each agent is given the connector there.

use bawwab_model::{Agent, Attachment, Connector, EngagedConnector, Flaw, Project};
use bawwab_policy::scope;
use bawwab_store::Change;

use crate::{
    admin::projects::engagements, config::references::referred, identity::Admin, result::Result,
};

/// Gives each agent the connector and its scope in the named project, hiring it if need be.
pub(super) async fn into_project(
    change: &mut Change,
    admin: &Admin,
    connector: &Connector,
    agents: &[Agent],
    asked: &Attachment,
) -> Result<()> {
    let scope = scope::clean(connector.system.scope(), &asked.scope, "scope")?;
    let Some(project) = referred::<Project>(change, "project_id", asked.project_id).await? else {
        return if scope.is_empty() { Ok(()) } else { Err(Flaw::Required.at("project_id").into()) };
    };
    for agent in agents {
        let given = EngagedConnector { slug: connector.slug.clone(), scope: scope.clone() };
        engagements::give(change, admin, project.id, agent.id, given).await?;
    }
    Ok(())
}
