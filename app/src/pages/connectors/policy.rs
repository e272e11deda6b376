//! The reviewed tools, each with its policy, and the action that saves a review.

use std::collections::HashMap;

use crate::pages::prelude::*;

/// Beside the three policies, what a reviewer may choose for a held tool.
pub const KEEP: &str = "keep";
pub const REMOVE: &str = "remove";
const MOST_NAMED: usize = 5;

pub fn routes() -> Router {
    Router::new().route("/connectors/{id}/policy", post(save))
}

pub fn card(
    form: &Form,
    connector: &ConnectorReport,
    tools: &[ReviewedTool],
    users: &[AgentUse],
) -> Html {
    if tools.is_empty() {
        let next = button_link(
            format!("/tools/{}?tab=connections", connector.slug),
            t!("see-connections"),
        );
        return empty(t!("no-tools"), next);
    }

    let mut restricted: HashMap<&str, Vec<&AgentUse>> = HashMap::new();
    for user in users {
        user.restricted.iter().for_each(|tool| restricted.entry(tool).or_default().push(user));
    }
    let rows = tools.iter().map(|tool| {
        let waiting = restricted.get(&*tool.definition.name);
        entry(form, connector, tool, waiting.map(|it| still_restricted(connector, tool, it)))
    });
    let rows = rows.collect_view();
    let content = match visit().is_admin() {
        true => list((rows, footer())),
        false => rows.into_html(),
    };
    crate::ui::card(t!("tool-policy"), content)
}

pub fn footer() -> Html {
    pad(row((soft(t!("recorded-as-you")), end(save_or_try(t!("save-policy"))))))
}

/// The field's name holds what the reviewer saw: the choice so far, the fingerprint and the tool.
pub fn chooser<'a>(form: &'a Form, tool: &str, fingerprint: &str, was: &str) -> Field<'a> {
    let label = t!("policy-of", tool = plain(tool));
    form.field(&format!("policy:{was}:{fingerprint}:{tool}")).titled(&label).value(was)
}

pub fn policies() -> Vec<Choice> {
    ToolPolicy::iter().map(|policy| (policy.to_string(), t!(format!("choose-{policy}")))).collect()
}

/// "Allow" is only the tool's own policy. Each link leads to the rule that has the last word.
fn still_restricted(connector: &ConnectorReport, tool: &ReviewedTool, users: &[&AgentUse]) -> Html {
    let why = Params::default().and("tool", format!("{}.{}", connector.slug, tool.definition.name));
    let agents = users.iter().take(MOST_NAMED);
    let agents = agents.map(|it| link(why.at(&format!("/agents/{}", it.agent_id)), name(&it.name)));
    let more = (users.len() > MOST_NAMED).then(|| "…".into_html());
    notice(Tone::Wait, paragraph(say!("policy-restricted", agents = listed(agents.chain(more)))))
}

fn entry(
    form: &Form,
    connector: &ConnectorReport,
    tool: &ReviewedTool,
    restricted: Option<Html>,
) -> Html {
    let ReviewedTool { definition, fingerprint, policy, limits, redact, held, .. } = tool;
    let may_change = visit().is_admin() && held.is_none();
    let choice = match held {
        Some(_) => badge(Tone::Wait, Icon::Clock, t!("tool-held")),
        None if may_change => {
            chooser(form, &definition.name, fingerprint, &policy.to_string()).segments(policies())
        }
        None => state(*policy),
    };
    let to = Params::default()
        .and("tool", &definition.name)
        .at(&format!("/tools/{}/limits", connector.slug));
    let notes = [
        connector.system.source().always_holds(&definition.name).then(|| rule(&Rule::ForcedGate)),
        super::scope::note(connector, tool),
        limits.is_some().then(|| say!("has-limits")),
        (!redact.is_empty())
            .then(|| say!("has-redaction", paths = listed(redact.iter().map(code)))),
        tool.allow_credentials.then(|| say!("allows-keys")),
        tool.mask_credentials.then(|| say!("masks-keys")),
        may_change.then(|| link(to, t!("limits-and-redaction"))),
    ];
    item((
        row((code(&definition.name), nature(definition), end(choice))),
        super::limits::missing(tool),
        restricted,
        crate::ui::definition(definition),
        super::catalog::reasons(tool.advice.as_ref()),
        soft(dotted(notes.into_iter().flatten())),
    ))
}

/// Sends only what was changed, so that a stale page undoes nobody else's review.
async fn save(visit: Visit, Path(id): Path<ConnectorId>) -> Answer {
    let (mut tools, mut remove) = (Vec::new(), Vec::new());
    let reviewed = visit.reviewed_tools(id).await?;
    let policies: HashMap<&str, String> =
        reviewed.iter().map(|it| (&*it.definition.name, it.policy.to_string())).collect();
    for (field, choice) in &visit.typed.0 {
        match field.splitn(4, ':').collect::<Vec<_>>()[..] {
            ["policy", was, ..] if choice == was => {}
            ["policy", was, _, name]
                if was != KEEP
                    && policies.get(name).is_some_and(|it| it != was && it != choice) =>
            {
                return Err(outdated().into());
            }
            ["policy", _, _, name] if choice == REMOVE => remove.push(name),
            ["policy", _, fingerprint, name] => {
                tools.push(body!(ToolReview { name, fingerprint, policy: choice }));
            }
            _ => {}
        }
    }
    if tools.is_empty() && remove.is_empty() {
        return done("done-nothing");
    }
    send_or_try(
        &visit,
        visit.review_integration_tools(id, body!(Review { tools, remove })),
        "done-review",
    )
    .await
}
