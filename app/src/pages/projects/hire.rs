//! Hiring: choose an agent, tick connectors among those it uses, and give each a scope or none.

use super::{may_hire, scope_field};
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new()
        .route("/projects/{id}/hire", get(page))
        .route("/projects/{id}/hire/{agent}", post(save))
}

struct Terms {
    agent: AgentId,
    /// If the project has hired it already.
    engagement: Option<Engagement>,
    connectors: Vec<ConnectorReport>,
}

async fn page(visit: Visit, Path(id): Path<ProjectId>) -> Answer {
    let project: Project = visit.read_project(id).await?;
    if !may_hire(&visit, &project) {
        return Err(Code::Forbidden.because("Only an admin or the project's lead hires.").into());
    }
    let asked = Directory::naming(&visit, visit.query.parsed("agent_id").into_iter().collect());
    let asked = asked.await?;
    let (terms, directory) = match asked.agents.first() {
        Some(agent) => (Some(Terms::load(&visit, id, agent.id).await?), asked),
        None => (None, Directory::load(&visit).await?),
    };
    show(move || {
        let form = Form::filter();
        let agent = form.field("agent_id").label("agent").select(directory.agent_choices());
        let choosing = match &terms {
            Some(terms) => chosen(strong(directory.agent(terms.agent)), "agent_id"),
            None if directory.agents.is_empty() => {
                empty(t!("hire-no-agents"), button_link("/agents", t!("agents")))
            }
            None => {
                bare_card(pad(form.wrap(inline((agent, button(Weight::Plain, t!("hire-choose")))))))
            }
        };
        let terms = terms.as_ref().map(|terms| terms.card(id, &directory));
        Sheet::new(t!("hire"))
            .back(format!("/projects/{id}"), plain(&project.name))
            .note(t!("hire-note"))
            .body((choosing, terms))
    })
}

impl Terms {
    /// A connector that the agent was given stays on offer even if it no longer uses it.
    async fn load(visit: &Visit, project: ProjectId, agent: AgentId) -> Result<Self, Problem> {
        let engagement = engagement_of(visit, project, agent).await?;
        let mut connectors = visit.list_integrations().param("agent_id", agent).all().await?;
        for given in engagement.iter().flat_map(|it| &it.connectors) {
            if connectors.iter().all(|it| it.slug != given.slug) {
                connectors.extend(visit.list_integrations().param("slug", &given.slug).await?.data);
            }
        }
        connectors.sort_by_key(|connector| connector.id);
        Ok(Self { agent, engagement, connectors })
    }

    fn card(&self, project: ProjectId, directory: &Directory) -> Html {
        let title = say!("hire-terms", agent = directory.agent(self.agent));
        if self.connectors.is_empty() {
            let next = button_link(format!("/agents/{}", self.agent), t!("view-systems"));
            return card(title, empty(t!("hire-no-connectors"), next));
        }
        let form = Form::editing(
            format!("/projects/{project}/hire/{}", self.agent),
            self.engagement.as_ref().map_or(0, |it| it.version),
        );
        let entries: Vec<Html> = self.connectors.iter().map(|it| self.entry(&form, it)).collect();
        let label = if self.engagement.is_some() { t!("save") } else { t!("hire-confirm") };
        card(title, form.wrap(list((entries, pad(row(end(button(Weight::Primary, label))))))))
    }

    fn entry(&self, form: &Form, connector: &ConnectorReport) -> Html {
        let slug = &connector.slug;
        let given = self.engagement.as_ref().and_then(|it| it.connector(slug));
        let tick = form.field(&format!("given:{slug}")).titled(&connector.name);
        let tick = tick.value(given.is_some()).check();
        let scope = connector.system.scope().map(|settings| {
            let field = scope_field(form.field(&format!("scope:{slug}")), settings.hint.as_ref());
            field.values(given.into_iter().flat_map(|it| &it.scope)).optional().lines()
        });
        item((tick, scope))
    }
}

async fn engagement_of(
    visit: &Visit,
    project: ProjectId,
    agent: AgentId,
) -> Result<Option<Engagement>, Problem> {
    let all: Vec<Engagement> = visit.list_engagements(project).all().await?;
    Ok(all.into_iter().find(|engagement| engagement.agent_id == agent))
}

async fn save(visit: Visit, Path((id, agent)): Path<(ProjectId, AgentId)>) -> Answer {
    let typed = &visit.typed;
    let hired = engagement_of(&visit, id, agent).await?;
    let is_new = |slug: &&str| {
        hired.as_ref().is_none_or(|it| it.connectors.iter().all(|had| *had.slug != **slug))
    };
    // Whoever types a scope for a connector means to give it, ticked or not.
    let scoped = typed
        .0
        .iter()
        .filter(|(key, _)| typed.has(key))
        .filter_map(|(key, _)| key.strip_prefix("scope:"))
        .filter(is_new);
    let mut slugs: Vec<&str> =
        typed.0.iter().filter_map(|(key, _)| key.strip_prefix("given:")).collect();
    slugs.extend(scoped.filter(|slug| !typed.has(&format!("given:{slug}"))));
    let given = |slug: &&str| {
        body!(EngagedConnector { slug, scope: typed.lines(&format!("scope:{slug}")) })
    };
    let connectors: Vec<Body<EngagedConnector>> = slugs.iter().map(given).collect();
    let (saved, notice) = match &hired {
        Some(hired) => {
            let update =
                visit.update_engagement(id, hired.id, body!(EngagementPatch { connectors }));
            (update.if_match(visit.seen()).await, "done-saved")
        }
        None if visit.seen().is_some_and(|version| version > 0) => return Err(outdated().into()),
        None => {
            let new = body!(NewEngagement { agent_id: agent, connectors });
            (visit.create_engagement(id, new).await, "done-hired")
        }
    };
    saved.map_err(|problem| by_slug(problem.into(), &slugs))?;
    done_at(format!("/projects/{id}"), notice)
}

/// The API names a scope by its place in the list, and the form by its connector.
fn by_slug(mut problem: Problem, slugs: &[&str]) -> Problem {
    for (place, slug) in slugs.iter().enumerate() {
        let field = format!("connectors[{place}].scope");
        for error in problem.errors.iter_mut().filter(|error| error.field.starts_with(&field)) {
            error.field = format!("scope:{slug}");
        }
    }
    problem
}
