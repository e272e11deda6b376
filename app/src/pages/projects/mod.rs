//! Projects: the list, and the controls with which other pages ask for a project or a scope.

mod detail;
mod hire;

use super::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/projects", get(page))
        .route("/projects/create", post(create))
        .merge(detail::routes())
        .merge(hire::routes())
}

/// The projects that have hired the agent.
pub async fn hiring(visit: &Visit, agent: AgentId) -> Result<Vec<Project>, Problem> {
    Ok(visit.list_projects().param("agent_id", agent).all().await?)
}

pub fn offered(projects: &[Project]) -> Vec<Choice> {
    projects.iter().map(|project| (project.id.to_string(), plain(&project.name))).collect()
}

/// One of these projects, or none. `None` if there is nothing to choose.
pub fn picker(form: &Form, projects: &[Project]) -> Option<Html> {
    let all = or_none(t!("project-none"), offered(projects));
    (!projects.is_empty()).then(|| form.field("project_id").select(all))
}

/// `hint` is the connector's own.
pub fn scope_field<'a>(field: Field<'a>, hint: Option<&Name>) -> Field<'a> {
    let example = hint.map(|hint| (" ", say!("scope-example", hint = code(hint))));
    field.label("field-scope").hint((t!("scope-lines"), example))
}

async fn page(visit: Visit) -> Answer {
    let page: Page<Project> = visit.list_projects().after(visit.query.get("cursor")).await?;
    let users: Vec<User> = visit.list_users().all().await?;
    let is_admin = visit.is_admin();
    show(move || {
        let rows = page.data.iter().map(|project| {
            let opened = link(format!("/projects/{}", project.id), name(&project.name));
            [opened, lead(project, &users), ago(project.created_at)]
        });
        let is_empty = page.data.is_empty();
        let headings = [t!("field-name"), t!("field-lead_id"), t!("created")];
        let rows = (!is_empty).then(|| table(headings, rows));
        let next = if is_admin {
            let form = Form::new("/projects/create");
            let controls =
                (controls(&form, None, &users), button(Weight::Primary, t!("project-create")));
            Some(adding(&form, t!("project-new"), is_empty.then(|| t!("projects-none")), controls))
        } else {
            is_empty.then(|| empty(t!("projects-none"), ()))
        };
        let body = (bare_card((rows, next)), pager(page.next_cursor.as_deref()));
        Sheet::new(t!("projects")).note(t!("projects-note")).body(body)
    })
}

async fn create(visit: Visit) -> Answer {
    let project: Project = visit.create_project(body(&visit.typed).for_new()).await?;
    done_at(format!("/projects/{}", project.id), "done-saved")
}

fn controls(form: &Form, project: Option<&Project>, users: &[User]) -> Html {
    let me = visit().user_id();
    columns((
        form.field("name").values(project.map(|it| &it.name)).text(),
        form.field("lead_id")
            .values(project.map(|it| it.lead_id).or(me))
            .select(user_choices(users)),
    ))
}

fn body(typed: &Params) -> Body<(NewProject, ProjectPatch)> {
    body!((NewProject, ProjectPatch) {
        name: typed.get("name"),
        lead_id: typed.given("lead_id"),
    })
}

fn lead(project: &Project, users: &[User]) -> Html {
    let lead = users.iter().find(|user| user.id == project.lead_id);
    lead.map_or_else(|| say!("deleted-one"), |user| name(&user.name))
}

/// For what to offer. What is allowed is the API's to say.
fn may_hire(visit: &Visit, project: &Project) -> bool {
    visit.is_admin() || visit.user_id() == Some(project.lead_id)
}
