//! How one row of the configuration refers to another.

use bawwab_model::{
    Agent, AgentId, ConnectionId, Engagement, FieldError, Flaw, Project, ProjectId, SecretName,
    User, UserId,
};
use bawwab_store::{Change, Filter, Reader, Table};

use crate::result::Result;

/// Names the secret that keeps a credential given with a connection. It is named after that
/// connection.
pub(crate) fn own_secret(connection: ConnectionId) -> Result<SecretName, FieldError> {
    connection.to_string().parse().map_err(|flaw: Flaw| flaw.at("secret"))
}

/// Refuses a project that has not hired the agent, since a token or a run is bound only to one that
/// has. The engagement then lasts until the change has ended.
pub(crate) async fn check_hired(
    change: &mut Change,
    agent: AgentId,
    project: Option<ProjectId>,
) -> Result<()> {
    let Some(project) = referred::<Project>(change, "project_id", project).await? else {
        return Ok(());
    };
    match change.lock::<Engagement>(between(project.id, agent)).await? {
        0 => Err(FieldError::invalid("project_id", "has not hired this agent").into()),
        _ => Ok(()),
    }
}

/// Refuses an agent for people, where there is no person for it to act for.
pub(crate) fn check_is_service_agent(agent: &Agent) -> Result<(), FieldError> {
    let why =
        "is an agent for people, which acts only for one who signs in or makes their own token";
    if agent.people.is_some() { Err(FieldError::invalid("agent_id", why)) } else { Ok(()) }
}

/// Refuses a `user_id` that is nobody's, or is given for a service agent.
pub(crate) async fn check_chosen_person(
    reader: &mut Reader,
    agent: &Agent,
    user: Option<UserId>,
) -> Result<()> {
    match referred::<User>(reader, "user_id", user).await? {
        Some(_) if agent.people.is_none() => {
            Err(FieldError::invalid("user_id", "has no use, since this is a service agent").into())
        }
        _ => Ok(()),
    }
}

/// Selects the rows that belong to both this project and this agent.
pub(crate) fn between(project: ProjectId, agent: AgentId) -> Filter {
    Filter::by("project_id", &project).and("agent_id", &agent)
}

/// Reads the row that a request's `field` refers to, if the field was given.
pub(crate) async fn referred<T: Table>(
    reader: &mut Reader,
    field: &str,
    id: Option<T::Id>,
) -> Result<Option<T>> {
    let Some(id) = id else { return Ok(None) };
    Ok(Some(reader.find(&id).await?.ok_or(Flaw::NotFound.at(field))?))
}
