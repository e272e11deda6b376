//! Grants and approval policies. Each names tools by a pattern, and is on an agent, an org node or
//! the whole tenant.

pub mod grants;
pub mod policies;

use serde::de::DeserializeOwned;

use super::{
    connectors::frame::{connect_link, sheet},
    prelude::*,
};

/// The choice of the whole tenant. It is not the blank one, so that nobody makes it by default.
const TENANT: &str = "tenant";

pub fn routes() -> Router {
    Router::new().merge(grants::routes()).merge(policies::routes())
}

/// One page of either kind, with what its forms offer.
struct Rules<T> {
    page: Page<T>,
    directory: Directory,
    connectors: Vec<ConnectorReport>,
    tools: Vec<ToolSummary>,
}

impl<T: DeserializeOwned + 'static> Rules<T> {
    /// With `only`, it shows that one rule, unless it has been deleted.
    async fn load(
        visit: &Visit,
        list: Request<Page<T>>,
        only: Option<Request<T>>,
    ) -> Result<Self, Problem> {
        let mut query = visit.query.only(&["cursor"]);
        if let Some((field, id)) = subject(&visit.query) {
            query = query.and(field, id);
        }
        let connectors: Vec<ConnectorReport> = visit.list_integrations().all().await?;
        let tools = visit.list_tool_summaries().await?.data;
        let page = match only {
            Some(only) => match only.await.map_err(Problem::from) {
                Err(gone) if gone.code == Code::NotFound => {
                    Page { data: Vec::new(), next_cursor: None }
                }
                rule => Page { data: vec![rule?], next_cursor: None },
            },
            None => list.params(query).await?,
        };
        let directory = Directory::load(visit).await?;
        Ok(Self { page, directory, connectors, tools })
    }

    /// `tab` also names its messages.
    fn sheet(&self, tab: &str, entry: impl Fn(&T) -> Html, add: Html) -> Sheet {
        let form = Form::filter();
        let subject =
            form.field("subject").select(or_none(t!("anyone"), self.directory.subject_choices()));
        let filter =
            form.wrap((hidden("tab", tab), inline((subject, button(Weight::Plain, t!("filter"))))));
        let is_one = visit().query.has("id");
        let filter = if is_one { chosen(t!("one-rule"), "id") } else { filter };
        let entries = match self.page.data.is_empty() {
            true if is_one => empty(t!("rule-gone"), ()),
            true if visit().query.has("subject") => empty(
                t!("no-rules-on-it"),
                button_link(format!("/tools?tab={tab}"), t!("clear-filters")),
            ),
            true => empty(t!(format!("no-{tab}")), connect_link()),
            false => self.page.data.iter().map(entry).collect_view().into_html(),
        };
        let title = (t!(format!("integrations-{tab}")), subtitle(t!(format!("{tab}-note"))));
        let rules = card(title, (entries, visit().is_admin().then(|| pad(add))));
        let pager = pager(self.page.next_cursor.as_deref());
        sheet(tab, (filter, rules, pager, suggestions("patterns", &self.patterns())))
    }

    /// Lists each connector as a whole, and then each tool.
    fn patterns(&self) -> Vec<String> {
        let wholes =
            self.connectors.iter().map(|it| Pattern::whole_connector(&it.slug).to_string());
        wholes.chain(self.tools.iter().map(|it| it.name.clone())).collect()
    }

    fn subject_field(&self, form: &Form) -> Html {
        let offered = [(TENANT.to_owned(), t!("whole-tenant"))]
            .into_iter()
            .chain(self.directory.subject_choices());
        let field = form.field("subject").value(visit().query.get("subject"));
        field.select(or_none(t!("choose-subject"), offered.collect()))
    }
}

fn pattern_fields(
    form: &Form,
    pattern: Option<&Pattern>,
    source: Option<Source>,
    role: Option<&Role>,
    sources: impl Iterator<Item = Source>,
) -> Html {
    let sources = or_none(t!("any-source"), choices(sources));
    let pattern = form.field("tool_pattern").values(pattern).suggesting("patterns").code();
    let role = form.field("role").label("rule-role").values(role).optional().code();
    columns((pattern, form.field("source").values(source).select(sources), role))
}

/// One list offers agents and org nodes, which the API takes in two fields.
fn subject(params: &Params) -> Option<(&'static str, &str)> {
    let id = params.given("subject").filter(|id| *id != TENANT)?;
    Some((if id.parse::<AgentId>().is_ok() { "agent_id" } else { "node_id" }, id))
}

pub fn with_subject<T>(body: Body<T>, typed: &Params) -> Result<Body<T>, FieldError> {
    if !typed.has("subject") {
        return Err(Flaw::Required.at("subject"));
    }
    Ok(subject(typed).into_iter().fold(body, |body, (field, id)| body.with(field, &id)))
}
