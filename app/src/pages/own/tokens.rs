//! A person's signed-in clients, and their tokens for git and for clients without OAuth.

use super::shared::{chosen, key_of};
use crate::pages::{agents::cloning::Remotes, prelude::*};

const ISSUE: &str = "/me/tokens";

pub fn routes() -> Router {
    Router::new()
        .route(ISSUE, post(issue))
        .route("/me/tokens/{id}/revoke", post(revoke_token))
        .route("/me/clients/{id}/revoke", post(revoke_client))
}

pub fn clients(clients: &[Token], access: &OwnAccess) -> Html {
    card(t!("own-clients"), clients.iter().map(|it| entry("clients", it, access)).collect_view())
}

pub fn pasted(tokens: &[Token], access: &OwnAccess) -> Html {
    let form = Form::new(ISSUE);
    let agents = access.agents.iter().map(|it| (key_of(it), usable_name(it))).collect();
    let controls = (
        soft(t!("own-tokens-note")),
        columns((
            form.field("name").optional().text(),
            form.field("use").label("agent").select(agents),
            lifetime(form.field("days").value(30), false),
        )),
        button(Weight::Primary, t!("token-issue")),
    );
    let entries = tokens.iter().map(|it| entry("tokens", it, access)).collect_view();
    card(
        t!("own-tokens"),
        (
            entries,
            (!access.agents.is_empty()).then(|| pad(form.folded(t!("own-token-new"), controls))),
        ),
    )
}

pub fn new_token(access: &OwnAccess, remotes: &Remotes) -> Option<Html> {
    let visit = visit();
    let token = visit.shown(ISSUE)?.get("token")?.as_str()?;
    let once = shown_once(say!("token-new"), (paragraph(t!("token-once")), copyable(token)));
    let setups = card(t!("token-clients"), pad(setups_with_token(&access.mcp_url, token)));
    Some((once, remotes.commands(token), setups).into_html())
}

fn entry(kind: &str, token: &Token, access: &OwnAccess) -> Html {
    let title = || token.name.as_deref().map_or_else(|| say!("token-unnamed"), name);
    let question = paragraph(say!("own-revoke-question", name = title()));
    let revoke = Form::new(format!("/me/{kind}/{}/revoke", token.id))
        .confirmed(t!("token-revoke"), question);
    let agent = access
        .agents
        .iter()
        .find(|it| (it.agent_id, it.project_id) == (token.agent_id, token.project_id));
    let about = [
        prefix(token.prefix.as_deref()),
        token.client.as_ref().and_then(|it| it.origin.as_ref()).map(code),
        agent.map(|it| name(&usable_name(it))),
        Some(last_use(token.last_used_at)),
        expiry(token.expires_at).filter(|_| token.client.is_none()),
    ];
    item((
        headline(title(), token.client.as_ref().map(verification), revoke),
        soft(dotted(about.into_iter().flatten())),
    ))
}

async fn issue(visit: Visit) -> Answer {
    let ((agent_id, project_id), expires_at) =
        (chosen(&visit.typed)?, typed_expiry(&visit.typed, visit.now));
    let body =
        body!(NewOwnToken { agent_id, project_id, expires_at, name: visit.typed.given("name") });
    show_once(visit.create_own_token(body).await?)
}

async fn revoke_token(visit: Visit, Path(id): Path<TokenId>) -> Answer {
    visit.revoke_own_token(id).await?;
    done("done-token-revoked")
}

async fn revoke_client(visit: Visit, Path(id): Path<TokenId>) -> Answer {
    visit.revoke_own_client(id).await?;
    done("done-client-revoked")
}
