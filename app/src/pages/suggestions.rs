//! Suggestions towards least privilege, each with its evidence and what it would have done.

use super::{connectors::frame, prelude::*};

/// Each is simulated, so a page has few.
const ON_A_PAGE: u32 = 10;

pub fn routes() -> Router {
    Router::new().route("/suggestions", get(page)).route("/suggestions/{place}/apply", post(apply))
}

async fn page(visit: Visit) -> Answer {
    let asked = visit.query.only(&["kind", "cursor"]).and("limit", ON_A_PAGE);
    let page: Page<Suggestion> = visit.list_suggestions().params(asked).await?;
    let people = page.data.iter().filter_map(|it| match &it.evidence {
        Evidence::UnusedToken { token } => token.user_id,
        _ => None,
    });
    let people: Vec<UserId> = people.collect();
    let agents = page.data.iter().filter_map(|it| agent_in(&it.evidence)).collect();
    let directory = Directory::naming(&visit, agents).await?.with_people(&visit, people).await?;
    show(move || {
        let form = Form::filter();
        let kind = form
            .field("kind")
            .label("audit-kind")
            .select(or_none(t!("filter-all"), choices(SuggestionKind::iter())));
        let filter = form.wrap(inline((kind, button(Weight::Plain, t!("filter")))));
        let entries = match page.data.is_empty() {
            true => empty(t!("no-suggestions"), ()),
            false => page
                .data
                .iter()
                .enumerate()
                .map(|(place, it)| entry(place, it, &directory))
                .collect_view()
                .into_html(),
        };
        let title = (t!("integrations-suggestions"), subtitle(t!("suggestions-note")));
        frame::sheet(
            "suggestions",
            (filter, card(title, entries), pager(page.next_cursor.as_deref())),
        )
    })
}

fn agent_in(evidence: &Evidence) -> Option<AgentId> {
    match evidence {
        Evidence::AlwaysApproved { agent_id, .. } | Evidence::RepeatedRefusal { agent_id, .. } => {
            Some(*agent_id)
        }
        Evidence::WideGrant { grant, .. } | Evidence::UnusedGrant { grant, .. } => grant.agent_id,
        Evidence::UnusedToken { token } => Some(token.agent_id),
        Evidence::UnusedAccount { .. } => None,
    }
}

fn entry(place: usize, suggestion: &Suggestion, directory: &Directory) -> Html {
    let Suggestion { kind, evidence: found, changes, simulation: tried, .. } = suggestion;
    let is_standing = *kind == SuggestionKind::AlwaysApproved;
    let may_apply =
        !changes.is_empty() && if is_standing { tried.is_some() } else { visit().is_admin() };
    let apply = may_apply.then(|| {
        let question = (
            evidence(found, directory),
            paragraph(strong(t!(format!("suggestion-{kind}.question")))),
            hidden("changes", json!(changes)),
        );
        let form = Form::new(format!("/suggestions/{place}/apply"));
        let label = t!(format!("suggestion-{kind}.action"));
        match changes.iter().any(|it| it.method == "DELETE") {
            true => form.confirmed(label, question),
            false => form.confirmed_calmly(label, question),
        }
    });
    let needs_role =
        (is_standing && tried.is_none()).then(|| soft(t!("suggestion-needs-approver")));
    item((
        headline(word(*kind).into_html(), (), apply),
        evidence(found, directory),
        tried.as_ref().map(simulation),
        needs_role,
    ))
}

fn evidence(evidence: &Evidence, directory: &Directory) -> Html {
    let last_use = |at: &Option<_>| {
        soft(at.map_or_else(|| say!("no-use-recorded"), |at| say!("last-used", when = ago(at))))
    };
    let subject = |grant: &Grant| directory.subject(grant.agent_id, grant.node_id);
    let calls = |agent: &AgentId, tool: &String| {
        link(Params::default().and("agent_id", agent).and("tool", tool).at("/calls"), code(tool))
    };
    match evidence {
        Evidence::AlwaysApproved {
            agent_id,
            tool,
            approved,
            rejected_outside,
            when,
            unbounded,
            most_in_a_day,
        } => (
            paragraph(say!(
                "evidence-approved",
                count = *approved,
                agent = directory.agent(*agent_id),
                tool = calls(agent_id, tool)
            )),
            (!when.is_empty()).then(|| paragraph(say!("evidence-bounds", when = conditions(when)))),
            (*rejected_outside > 0)
                .then(|| soft(t!("evidence-rejected", count = *rejected_outside))),
            (!unbounded.is_empty()).then(|| {
                soft(say!("evidence-unbounded", arguments = listed(unbounded.iter().map(code))))
            }),
            soft(t!("evidence-budget", count = *most_in_a_day)),
        )
            .into_html(),
        Evidence::RepeatedRefusal {
            agent_id,
            tool,
            tool_exists,
            code,
            rule,
            refused,
            since,
            ..
        } => {
            let agent = directory.agent(*agent_id);
            let often = say!(
                "evidence-refused",
                count = *refused,
                agent = agent,
                tool = calls(agent_id, tool),
                since = clock(*since)
            );
            let why = match tool_exists {
                true => cause(Some(*code), rule.as_ref()).into_html(),
                false => paragraph(t!("evidence-no-such-tool")),
            };
            (paragraph(often), why).into_html()
        }
        Evidence::WideGrant { grant, tools_matched, tools_used, since } => paragraph(say!(
            "evidence-wide",
            pattern = link(format!("/calls?grant_id={}", grant.id), code(&grant.tool_pattern)),
            subject = subject(grant),
            count = *tools_matched,
            since = clock(*since),
            tools = listed(tools_used.iter().map(code)),
        )),
        Evidence::UnusedGrant { grant, last_used_at } => {
            let unused = say!(
                "evidence-unused-grant",
                pattern = code(&grant.tool_pattern),
                subject = subject(grant)
            );
            (paragraph(unused), last_use(last_used_at)).into_html()
        }
        Evidence::UnusedToken { token } => {
            let known = token.name.as_ref().or(token.client.as_ref().map(|it| &it.name));
            let known = known.map_or_else(
                || code(token.prefix.clone().unwrap_or(token.id.into())),
                |it| name(it),
            );
            let unused = say!(
                "evidence-unused-token",
                token = known,
                caller = directory.caller(token.agent_id, token.user_id)
            );
            (paragraph(unused), last_use(&token.last_used_at)).into_html()
        }
        Evidence::UnusedAccount { email, connector_name, last_used_at, .. } => {
            let unused = say!(
                "evidence-unused-account",
                person = name(email),
                connector = name(connector_name)
            );
            (paragraph(unused), last_use(last_used_at)).into_html()
        }
    }
}

/// Sends the requests that the page showed, and not whatever would be suggested by now.
async fn apply(visit: Visit) -> Answer {
    let unread = || Flaw::Invalid.at("changes");
    let changes: Vec<ProposedChange> =
        serde_json::from_str(visit.typed.get("changes")).map_err(|_| unread())?;
    for change in changes {
        visit.request_for(change).ok_or_else(unread)?.await?;
    }
    done("done-suggestion-applied")
}
