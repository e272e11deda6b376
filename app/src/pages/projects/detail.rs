//! One project: the agents that it has hired, and what each was given.

use super::{body, controls, lead, may_hire};
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/projects/{id}", get(page))
        .route("/projects/{id}/settings", post(save))
        .route("/projects/{id}/delete", post(delete))
        .route("/projects/{id}/engagements/{engagement}/end", post(dismiss))
}

struct Detail {
    project: Project,
    engagements: Vec<Engagement>,
    connectors: Vec<ConnectorReport>,
    users: Vec<User>,
    directory: Directory,
}

async fn page(visit: Visit, Path(id): Path<ProjectId>) -> Answer {
    let project = visit.read_project(id).await?;
    let engagements: Vec<Engagement> = visit.list_engagements(id).all().await?;
    let hired = engagements.iter().map(|it| it.agent_id).collect();
    let detail = Detail {
        project,
        engagements,
        connectors: visit.list_integrations().all().await?,
        users: visit.list_users().all().await?,
        directory: Directory::naming(&visit, hired).await?,
    };
    show(move || detail.sheet())
}

impl Detail {
    fn sheet(&self) -> Sheet {
        let (visit, project) = (visit(), &self.project);
        let hire = may_hire(&visit, project)
            .then(|| primary_link(format!("/projects/{}/hire", project.id), t!("hire")));
        let runs = button_link(format!("/runs?project_id={}", project.id), t!("runs"));
        let hired = match self.engagements.is_empty() {
            true => empty(t!("project-no-agents"), ()),
            false => self.engagements.iter().map(|it| self.entry(it)).collect_view().into_html(),
        };
        Sheet::new(&project.name)
            .back("/projects", t!("projects"))
            .note(say!("project-led-by", lead = lead(project, &self.users)))
            .actions((calls_link("project_id", project.id), runs, hire))
            .body((card(t!("project-agents"), hired), visit.is_admin().then(|| self.settings())))
    }

    fn entry(&self, engagement: &Engagement) -> Html {
        let Engagement { id, project_id, agent_id, connectors, .. } = engagement;
        let tokens = format!("/agents/{agent_id}?tab=tokens");
        let tokens = visit().is_admin().then(|| button_link(tokens, t!("agent-tab-tokens")));
        let changes = may_hire(&visit(), &self.project).then(|| {
            let edit = format!("/projects/{project_id}/hire?agent_id={agent_id}");
            let question = say!("engagement-end-question", agent = self.directory.agent(*agent_id));
            let ending = Form::new(format!("/projects/{project_id}/engagements/{id}/end"));
            (
                button_link(edit, t!("engagement-change")),
                ending.confirmed(t!("engagement-end"), paragraph(question)),
            )
        });
        let given = match connectors.is_empty() {
            true => soft(t!("engagement-empty")),
            false => bullets(connectors.iter().map(|given| self.given(given))),
        };
        item((headline(self.directory.agent(*agent_id), (), (tokens, changes)), given))
    }

    fn given(&self, given: &EngagedConnector) -> Html {
        let connector = self.connectors.iter().find(|it| it.slug == given.slug);
        let title = connector.map_or_else(|| code(&given.slug), |it| name(&it.name));
        let scope = match connector.and_then(|it| it.system.scope()) {
            None => say!("scope-whole"),
            Some(_) if given.scope.is_empty() => badge(Tone::Wait, Icon::Key, t!("scope-locked")),
            Some(_) => listed(given.scope.iter().map(code)),
        };
        dotted([link(format!("/tools/{}", given.slug), title), scope])
    }

    fn settings(&self) -> Html {
        let project = &self.project;
        let form = Form::editing(format!("/projects/{}/settings", project.id), project.version);
        let fields =
            (controls(&form, Some(project), &self.users), button(Weight::Primary, t!("save")));
        let question = paragraph(say!("project-delete-question", project = name(&project.name)));
        let agents = (!self.engagements.is_empty())
            .then(|| bullets(self.engagements.iter().map(|it| self.directory.agent(it.agent_id))));
        let deletion = Form::new(format!("/projects/{}/delete", project.id));
        let deletion = deletion.confirmed(t!("project-delete"), (question, agents));
        card(t!("project-settings"), (pad(form.wrap(fields)), pad(row(end(deletion)))))
    }
}

async fn save(visit: Visit, Path(id): Path<ProjectId>) -> Answer {
    visit.update_project(id, body(&visit.typed).for_patch()).if_match(visit.seen()).await?;
    done("done-saved")
}

async fn delete(visit: Visit, Path(id): Path<ProjectId>) -> Answer {
    visit.delete_project(id).await?;
    done_at("/projects", "done-deleted")
}

async fn dismiss(visit: Visit, Path((id, engagement)): Path<(ProjectId, EngagementId)>) -> Answer {
    visit.delete_engagement(id, engagement).await?;
    done("done-engagement-ended")
}
