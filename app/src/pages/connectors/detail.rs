//! One connector: its state, its way through review, and a tab for each side of it.

use super::{badges, by_slug, connections, drift, git, mentions, policy, scope, settings};
use crate::pages::{audit, prelude::*};

pub fn routes() -> Router {
    Router::new()
        .route("/tools/{slug}", get(page))
        .route("/connectors/{id}/check", post(check))
        .route("/connectors/{id}/lifecycle/{action}", post(advance))
}

struct Detail {
    connector: ConnectorReport,
    tools: Vec<ReviewedTool>,
    drift: Drift,
    users: Vec<AgentUse>,
    connections: Vec<ConnectionReport>,
    directory: Directory,
    /// Loaded only for the tab that offers to delete it.
    mentions: Mentions,
    /// The reader submitted it, and the tenant wants two people.
    needs_another: bool,
    history: Option<Page<AuditEntry>>,
}

async fn page(visit: Visit, Path(slug): Path<String>) -> Answer {
    let connector = by_slug(&visit, &slug).await?;
    let id = connector.id;
    let history = match visit.query.get("tab") {
        "history" => {
            let query = visit.query.only(&["cursor"]).and("connector_id", id);
            Some(visit.list_audit_log().params(query).await?)
        }
        _ => None,
    };
    let mentions = match visit.is_admin() && visit.query.get("tab") == "settings" {
        true => visit.read_integration_mentions(id).await?,
        false => Mentions::default(),
    };
    let detail = Detail {
        tools: visit.reviewed_tools(id).await?,
        drift: visit.read_integration_drift(id).await?,
        users: visit.list_integration_agents(id).all().await?,
        connections: visit.list_connections().param("connector_id", id).all().await?,
        directory: Directory::naming(&visit, mentions::agents_in(&mentions)).await?,
        mentions,
        needs_another: super::needs_another_reviewer(&visit, &connector).await?,
        history,
        connector,
    };
    show(move || detail.sheet())
}

impl Detail {
    fn sheet(&self) -> Sheet {
        let (visit, connector) = (visit(), &self.connector);
        let mut offered = match visit.is_admin() {
            true => vec!["tools", "connections", "agents", "scope", "settings", "history"],
            false => vec!["tools", "connections", "agents"],
        };
        offered.retain(|tab| *tab != "scope" || connector.system.mcp().is_some());
        let open = offered.iter().find(|tab| **tab == visit.query.get("tab")).unwrap_or(&"tools");
        let tabs = tabs(offered.iter().map(|tab| {
            (
                format!("/tools/{}?tab={tab}", connector.slug),
                t!(format!("connector-{tab}")),
                tab == open,
            )
        }));
        let content = match *open {
            "connections" => connections::tab(connector, &self.connections, &self.directory),
            "agents" => self.agents(),
            "scope" => scope::tab(connector, &self.tools),
            "settings" => {
                let mentions = mentions::list(&self.mentions, &self.directory);
                let own = settings::tab(connector, &self.users, mentions);
                let git =
                    connector.system.mcp().map(|mcp| git::settings(connector, mcp.git.as_ref()));
                (own, git).into_html()
            }
            "history" => self.history(),
            _ => {
                // One form, so that either button saves the choices of both cards.
                let form = Form::new(format!("/connectors/{}/policy", connector.id));
                let changes = drift::panel(&form, &self.drift, &self.tools, &self.users);
                let reviewed = (changes.is_none() || !self.tools.is_empty())
                    .then(|| policy::card(&form, connector, &self.tools, &self.users));
                let cards = view! { <div class="stack">{changes}{reviewed}</div> };
                if visit.is_admin() { form.wrap(cards) } else { cards.into_html() }
            }
        };
        Sheet::new(&connector.name)
            .back("/tools", t!("integrations"))
            .beside(badges(connector))
            .note(self.summary())
            .actions((
                calls_link("connector", &connector.slug),
                visit.is_admin().then(|| self.actions()),
            ))
            .body((self.warnings(), tabs, content))
    }

    fn summary(&self) -> Html {
        let ConnectorReport { system, tool_count, health, .. } = &self.connector;
        let facts = [
            code(system.place()),
            say!("tool-count", count = *tool_count),
            say!("used-by", count = self.users.len()),
        ];
        let checked = health.last_checked_at.map(|at| say!("checked", when = ago(at)));
        dotted(facts.into_iter().chain(checked))
    }

    fn warnings(&self) -> Html {
        let connector = &self.connector;
        let fault = health_reason(&connector.health).map(|reason| notice(Tone::Bad, reason));
        let flags = connector.flags.iter().map(|flag| notice(Tone::Wait, word(*flag)));
        let waits =
            self.needs_another.then(|| notice(Tone::Wait, word(Code::SecondReviewerNeeded)));
        let exposed = &connector.credentials_to_rotate;
        let exposed = (!exposed.is_empty()).then(|| {
            notice(
                Tone::Bad,
                paragraph(say!("rotate-credentials", places = listed(exposed.iter().map(code)))),
            )
        });
        (fault, exposed, flags.collect_view(), waits).into_html()
    }

    fn actions(&self) -> Html {
        use LifecycleAction::*;
        let id = self.connector.id;
        let form = |action| Form::new(format!("/connectors/{id}/lifecycle/{action}"));
        let step = |weight, action| form(action).wrap(button(weight, word(action)));
        let stop = |action| {
            let question = paragraph(say!(
                format!("confirm-{action}"),
                connector = name(&self.connector.name)
            ));
            form(action).confirmed(word(action), (question, super::dependants(&self.users)))
        };
        let steps = match self.connector.status {
            ConnectorStatus::Draft => step(Weight::Primary, Submit),
            ConnectorStatus::Review => {
                let approve = (!self.needs_another).then(|| step(Weight::Primary, Approve));
                (step(Weight::Plain, SendBack), approve).into_html()
            }
            ConnectorStatus::Active => (stop(Rework), stop(Disable)).into_html(),
            ConnectorStatus::Disabled => {
                (step(Weight::Plain, Rework), step(Weight::Primary, Enable)).into_html()
            }
        };
        let check = Form::new(format!("/connectors/{id}/check"));
        (
            stop_link(Some(id.to_string())),
            check.wrap(checking_button(Weight::Plain, t!("check-server"))),
            steps,
        )
            .into_html()
    }

    fn agents(&self) -> Html {
        let to = format!("/tools/connect/tools?connector={}", self.connector.slug);
        let give = visit().is_admin().then(|| button_link(to, t!("give-tools")));
        if self.users.is_empty() {
            return empty(t!("no-users"), give);
        }
        let rows = self.users.iter().map(|user| {
            let agent = link(format!("/agents/{}", user.agent_id), name(&user.name));
            [agent, listed(user.tools.iter().map(code))]
        });
        card(
            t!("who-uses-it"),
            (table([t!("agent"), t!("connector-tools")], rows), give.map(|it| pad(row(it)))),
        )
    }

    fn history(&self) -> Html {
        let pages = self.history.iter().map(|page| {
            (card(t!("history"), audit::entries(&page.data)), pager(page.next_cursor.as_deref()))
        });
        pages.collect_view().into_html()
    }
}

async fn check(visit: Visit, Path(id): Path<ConnectorId>) -> Answer {
    let found: Discovery = visit.test_integration(id).await?;
    super::checked(&found.health)
}

async fn advance(visit: Visit, Path((id, action)): Path<(ConnectorId, LifecycleAction)>) -> Answer {
    visit.advance_integration(id, body!(Lifecycle { action })).await?;
    done("done-status")
}
