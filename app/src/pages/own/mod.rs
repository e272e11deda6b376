//! A person's own page: how to connect their client, and what acts for them.

mod accounts;
pub mod shared;
mod tokens;

use super::{agents::cloning::Remotes, prelude::*};

const RECENT_CALLS: u32 = 10;
const LINKING: &str = "/me/identity";

pub fn routes() -> Router {
    Router::new()
        .route(OWN_PAGE, get(page))
        .route(LINKING, post(link_identity))
        .merge(accounts::routes())
        .merge(tokens::routes())
}

async fn page(visit: Visit) -> Answer {
    let access: OwnAccess = visit.read_own_access().await?;
    let accounts: Vec<AccountReport> = visit.list_accounts().all().await?;
    let (clients, tokens) =
        (visit.list_own_clients().all().await?, visit.list_own_tokens().all().await?);
    let me = visit.user_id().map(|id| id.to_string()).unwrap_or_default();
    let held: Page<Approval> = visit
        .list_approvals()
        .param("status", ApprovalStatus::Pending)
        .param("user_id", me)
        .await?;
    let calls: Page<CallRecord> = visit.list_own_calls().param("limit", RECENT_CALLS).await?;
    let remotes = Remotes::load(&visit).await?;
    show(move || {
        let must_sign_on = visit.session.as_ref().is_some_and(|it| it.user.needs_sign_on);
        let body = (
            must_sign_on.then(shared::sign_on_again),
            tokens::new_token(&access, &remotes),
            (!must_sign_on).then(|| connecting(&access)),
            (!held.data.is_empty()).then(|| held_calls(&held.data)),
            (!accounts.is_empty()).then(|| accounts::card(&accounts)),
            (!clients.is_empty()).then(|| tokens::clients(&clients, &access)),
            (!calls.data.is_empty()).then(|| recent_calls(&calls.data)),
            (!access.agents.is_empty() || !tokens.is_empty())
                .then(|| tokens::pasted(&tokens, &access)),
            access.can_link_identity.then(linking),
        );
        Sheet::new(t!("own-page")).note(t!("own-page.note")).body(body)
    })
}

fn connecting(access: &OwnAccess) -> Html {
    if access.agents.is_empty() {
        let next = visit().is_admin().then(|| button_link("/agents/new", t!("agent-new")));
        return empty(t!("own-no-agents"), next);
    }
    let steps = (
        soft(t!("own-connect-note")),
        copyable(&access.mcp_url),
        setups_with_sign_in(&access.mcp_url),
    );
    let agents =
        access.agents.iter().map(|it| pad(part(usable_name(it), usable_tools(it)))).collect_view();
    (card(t!("own-connect"), pad(steps)), card(t!("own-agents"), agents)).into_html()
}

fn held_calls(calls: &[Approval]) -> Html {
    let entry = |it: &Approval| {
        item(row((
            link(format!("/approvals/{}", it.id), code(&it.tool)),
            end(soft(say!("asked", when = ago(it.created_at)))),
        )))
    };
    card(t!("own-held"), calls.iter().map(entry).collect_view())
}

fn recent_calls(calls: &[CallRecord]) -> Html {
    let entry = |it: &CallRecord| {
        item(row((
            link(format!("/calls/{}", it.id), code(&it.tool)),
            state(it.outcome),
            end(soft(ago(it.started_at))),
        )))
    };
    let all = visit().user_id().map(|id| {
        pad(row((
            calls_link("user_id", id),
            button_link(format!("/runs?user_id={id}"), t!("agent-see-runs")),
        )))
    });
    card(t!("own-calls"), (calls.iter().map(entry).collect_view(), all))
}

/// Answers with a link, since the policy that keeps forms to this site stops a redirect.
fn linking() -> Html {
    let begun = visit()
        .shown(LINKING)
        .and_then(|it| it.get("authorization_url")?.as_str()?.parse::<Address>().ok());
    let step = match begun {
        Some(url) => row((
            paragraph(say!("sign-on-leaving", provider = code(url.origin()))),
            end(primary_link(url.to_string(), t!("continue"))),
        )),
        None => Form::new(LINKING).wrap(button(Weight::Plain, t!("own-link"))),
    };
    card(t!("sign-on"), pad((soft(t!("own-link-note")), step)))
}

async fn link_identity(visit: Visit) -> Answer {
    show_once(visit.link_identity().await?)
}
