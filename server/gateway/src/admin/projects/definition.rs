//! Projects.

use std::sync::Arc;

use bawwab_model::{
    Code, Engagement, NewProject, Page, Paging, Project, ProjectFilter, ProjectId, ProjectPatch,
    Token, User, Workflow,
};
use bawwab_store::{Filter, Reader};

use super::engagements::end_engagements;
use crate::{
    admin::edit::{refuse_if_used_by, set},
    approvals::Approvals,
    config::{ConfigService, references::referred},
    identity::{Admin, Person},
    result::Result,
};

/// Lists the projects, optionally only those that have hired one agent.
pub async fn list_projects(
    config: &Arc<ConfigService>,
    person: &Person,
    asked: ProjectFilter,
    paging: &Paging,
) -> Result<Page<Project>> {
    let mut reader = config.store.read_at_once(person.tenant).await?;
    let Some(agent) = asked.agent_id else { return reader.page(Filter::all(), paging).await };
    let hired: Page<Engagement> = reader.page(Filter::by("agent_id", &agent), paging).await?;
    let mut data = Vec::new();
    for engagement in &hired.data {
        data.push(reader.get::<Project>(&engagement.project_id).await?);
    }
    Ok(Page { data, next_cursor: hired.next_cursor })
}

/// Creates a project. Its lead is the admin unless another is named.
pub async fn create_project(
    config: &Arc<ConfigService>,
    admin: &Admin,
    new: NewProject,
) -> Result<Project> {
    let mut change = config.change(admin).await?;
    let project = Project {
        id: ProjectId::generate(),
        name: new.name,
        lead_id: new.lead_id.unwrap_or(admin.user.id),
        created_at: change.now,
        version: 1,
    };
    check(&mut change, &project).await?;
    change.create(&project).await?;
    change.commit().await?;
    Ok(project)
}

/// Changes a project's name or lead.
pub async fn update_project(
    config: &Arc<ConfigService>,
    admin: &Admin,
    id: ProjectId,
    patch: ProjectPatch,
) -> Result<Project> {
    let mut change = config.change(admin).await?;
    let mut project: Project = change.get(&id).await?;
    set(&mut project.name, patch.name);
    set(&mut project.lead_id, patch.lead_id);
    check(&mut change, &project).await?;
    change.update(&mut project).await?;
    change.commit().await?;
    Ok(project)
}

/// Deletes a project, ends its engagements and revokes its tokens. Its runs stay on the record.
pub async fn delete_project(
    config: &Arc<ConfigService>,
    approvals: &Arc<Approvals>,
    admin: &Admin,
    id: ProjectId,
) -> Result<()> {
    let mut change = config.change(admin).await?;
    let project: Project = change.get(&id).await?;
    refuse_if_used_by::<Workflow>(&mut change, Filter::by("project_id", &id)).await?;
    end_engagements(approvals, &mut change, Filter::by("project_id", &id)).await?;
    change.delete_all::<Token>(Filter::by("project_id", &id)).await?;
    change.delete(&project).await?;
    config.apply(change).await.map(drop)
}

/// Validates a project's lead and name. People choose a project by its name, so no two have the
/// same.
async fn check(reader: &mut Reader, project: &Project) -> Result<()> {
    referred::<User>(reader, "lead_id", Some(project.lead_id)).await?;
    match reader.count::<Project>(Filter::by("name", &project.name).not("id", &project.id)).await? {
        0 => Ok(()),
        _ => {
            Err(Code::AlreadyExists.because(format!("\"{}\" is a project already.", project.name)))
        }
    }
}
