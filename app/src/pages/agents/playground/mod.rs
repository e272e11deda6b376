//! The Playground: an admin calls a tool as the agent, through the same door.

pub mod controls;
pub mod marks;
pub mod schema;
mod sensitive;
mod trial;
pub mod typed;

use self::schema::Argument;
use super::people;
use super::profile::{Profile, Tab};
use crate::pages::{prelude::*, projects};

enum Stage {
    Choosing(EffectiveConfig),
    /// A tool, and the paths that its reviewer redacts.
    Trying(Box<(ToolDefinition, Vec<Name>)>),
}

pub async fn page(visit: &Visit, profile: Profile) -> Answer {
    visit.needs_admin()?;
    let hirers = projects::hiring(visit, profile.agent.id).await?;
    let (asked, project) = (visit.query.get("tool"), visit.query.parsed::<ProjectId>("project_id"));
    let is_known = !asked.is_empty() && {
        let own = profile.config(visit).param("tool", asked).await?;
        !own.tools.is_empty() || !own.withheld.is_empty()
    };
    let stage = match is_known {
        true => Stage::Trying(Box::new(definition(visit, asked).await?)),
        false => Stage::Choosing(profile.config(visit).await?),
    };
    show(move || {
        let content = match &stage {
            Stage::Trying(tried) => {
                let (tool, redact) = &**tried;
                let project = hirers.iter().find(|it| Some(it.id) == project);
                let choice = [code(&tool.name)].into_iter().chain(project.map(|it| name(&it.name)));
                (chosen(dotted(choice), "tool"), bench(&profile, tool, redact))
            }
            Stage::Choosing(config) => (picker(&profile, config, &hirers), no_tool()),
        };
        profile.sheet(Tab::Playground, content.into_html())
    })
}

pub async fn call(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    let sent = &visit.typed;
    let (tool, _) = definition(&visit, sent.get("tool")).await?;
    let arguments = typed::arguments(&Argument::whole(&tool.input_schema), sent)?;
    let body = body!(TrialCall {
        tool: tool.name,
        arguments,
        reason: sent.given("reason"),
        project_id: sent.given("project_id"),
        user_id: sent.given("user_id"),
        version: sent.get("version"),
        approving: sent.given("approving"),
    });
    show_once_keeping(visit.try_call(id, body).await?, sent)
}

/// As it was reviewed, under its full name, and the paths that its reviewer redacts. One that
/// nobody has reviewed has only that name.
pub async fn definition(
    visit: &Visit,
    full_name: &str,
) -> Result<(ToolDefinition, Vec<Name>), Problem> {
    let (slug, own) = full_name.split_once('.').unwrap_or_default();
    let connector = match slug.parse::<Slug>() {
        Ok(slug) => visit.list_integrations().param("slug", slug).await?.data.pop().map(|it| it.id),
        Err(_) => None,
    };
    let found = match connector {
        Some(id) => {
            let mut reviewed = visit.reviewed_tools(id).await?.into_iter();
            reviewed.find(|it| it.definition.name == own).map(|it| (it.definition, it.redact))
        }
        None => {
            let named = Builtin::iter().find(|it| it.to_string() == full_name);
            named.map(|it| (builtin(it), Vec::new()))
        }
    };
    let (tool, redact) = found.unwrap_or_default();
    Ok((ToolDefinition { name: full_name.to_owned(), ..tool }, redact))
}

/// The API describes builtins only to agents.
fn builtin(tool: Builtin) -> ToolDefinition {
    let argument = tool.argument();
    let properties = match tool {
        Builtin::ToolsCall => {
            json!({argument: {"type": "string"}, "arguments": {"type": "object"}})
        }
        _ => json!({argument: {"type": "string"}}),
    };
    let input_schema = JsonObject::from_iter([
        ("properties".to_owned(), properties),
        ("required".to_owned(), json!([argument])),
    ]);
    ToolDefinition { input_schema, ..ToolDefinition::default() }
}

fn picker(profile: &Profile, config: &EffectiveConfig, hirers: &[Project]) -> Html {
    let form = Form::filter();
    let given = config.tools.iter().map(|it| (it.name.clone(), plain(&it.name)));
    let withheld = config.withheld.iter().map(|it| match it.rule {
        // It is as good as given in a project, or once the connector is approved.
        Rule::ProjectNeeded | Rule::ConnectorStatus { status: ConnectorStatus::Review } => {
            (it.name.clone(), plain(&it.name))
        }
        _ => (it.name.clone(), t!("playground-withheld", tool = plain(&it.name))),
    });
    let tools = given.chain(withheld).filter(|(name, _)| !GitService::is_named(name));
    let tool = form.field("tool").label("playground-tool").select(tools.collect());
    let version = profile.has_both_versions().then(|| {
        let versions = vec![
            (ManifestChoice::Published.to_string(), t!("playground-published")),
            (ManifestChoice::Draft.to_string(), t!("playground-draft")),
        ];
        form.field("version").label("playground-version").select(versions)
    });
    let choose = button(Weight::Plain, t!("playground-choose"));
    let approving = carry(&visit().query.only(&["approving"]));
    bare_card(pad(form.wrap(inline((
        approving,
        projects::picker(&form, hirers),
        people::picker(&form, &profile.people, t!("person-you")),
        tool,
        version,
        choose,
    )))))
}

fn no_tool() -> Html {
    let why = match visit().query.given("tool") {
        Some(asked) => say!("playground-unknown-tool", tool = code(asked)),
        None => say!("playground-no-tool"),
    };
    empty(why, ())
}

/// The tool's form, and beside it what came of the last call.
fn bench(profile: &Profile, tool: &ToolDefinition, redact: &[Name]) -> Html {
    let action = profile.path("playground/call");
    let form = Form::new(&action).keeping();
    let is_for_another =
        visit().query.has("user_id") && visit().query.parsed("user_id") != visit().user_id();
    let is_approving = visit().query.has("approving");
    let (note, label) = match profile.version {
        _ if is_for_another => (t!("playground-for-another"), t!("playground-check")),
        _ if is_approving => (t!("playground-approving"), t!("playground-check")),
        ManifestChoice::Published => (t!("playground-real"), t!("playground-call")),
        ManifestChoice::Draft => (t!("playground-dry"), t!("playground-check")),
    };
    let is_real = profile.version == ManifestChoice::Published && !is_for_another && !is_approving;
    let inputs = (
        hidden("tool", &tool.name),
        hidden("version", profile.version),
        carry(&visit().query.only(&["project_id", "user_id", "approving"])),
        controls::all(&form, &Argument::whole(&tool.input_schema).redacting(redact)),
        is_real.then(|| form.field("reason").label("playground-reason").optional().text()),
        soft(note),
        checking_button(Weight::Primary, label),
    );
    let content = pad((tool.description.as_deref().map(passage), form.wrap(inputs)));
    let answer: Option<Trial> =
        visit().shown(&action).and_then(|it| serde_json::from_value(it.clone()).ok());
    let cards =
        (card(code(&tool.name), content), answer.map(|it| trial::report(&it, profile.agent.id)));
    view! { <div class="playground">{cards}</div> }.into_html()
}
