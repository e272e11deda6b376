//! An agent's tokens. A new one is shown once, with what to paste into an MCP client.

use super::{
    cloning::Remotes,
    profile::{Profile, Tab},
};
use crate::pages::{prelude::*, projects};

pub async fn page(visit: &Visit, profile: Profile) -> Answer {
    let tokens: Page<Token> =
        visit.list_tokens(profile.agent.id).after(visit.query.get("cursor")).await?;
    let hirers = projects::hiring(visit, profile.agent.id).await?;
    let remotes = Remotes::load(visit).await?;
    let (is_admin, url) = (visit.is_admin(), visit.public_url.link("/mcp"));
    show(move || {
        let entries = match tokens.data.is_empty() {
            true if profile.agent.people.is_none() => empty(t!("token-none"), ()),
            _ => tokens.data.iter().map(|token| entry(&profile, token)).collect_view().into_html(),
        };
        let adding = match profile.agent.people {
            Some(_) => Some(pad((soft(t!("token-for-people")), copyable(&url)))),
            None => is_admin.then(|| pad(issuing(&profile, &hirers))),
        };
        let content = (entries, adding);
        let body = (
            new_token(&profile, &remotes),
            card(t!("agent-tab-tokens"), content),
            pager(tokens.next_cursor.as_deref()),
        );
        profile.sheet(Tab::Tokens, body.into_html())
    })
}

pub async fn issue(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    let (typed, expires_at) = (&visit.typed, typed_expiry(&visit.typed, visit.now));
    let body = body!(NewToken {
        name: typed.given("name"),
        expires_at,
        project_id: typed.given("project_id")
    });
    show_once(visit.create_token(id, body).await?)
}

pub async fn revoke(visit: Visit, Path((id, token)): Path<(AgentId, TokenId)>) -> Answer {
    visit.revoke_token(id, token).await?;
    done("done-token-revoked")
}

fn entry(profile: &Profile, token: &Token) -> Html {
    let revoking = visit().is_admin().then(|| {
        let form = Form::new(profile.path(&format!("tokens/{}/revoke", token.id)));
        let question = say!(
            "token-revoke-question",
            agent = name(&profile.agent.name),
            when = ago(token.created_at)
        );
        form.confirmed(t!("token-revoke"), paragraph(question))
    });
    let person = profile.people.iter().find(|user| Some(user.id) == token.user_id);
    let about = [
        Some(code(token.id)),
        prefix(token.prefix.as_deref()),
        person.map(|user| name(&user.email)),
        Some(profile.directory.project(token.project_id)),
        Some(say!("key-made", when = ago(token.created_at))),
        Some(last_use(token.last_used_at)),
        expiry(token.expires_at),
    ];
    let title = token.name.as_deref().map_or_else(|| say!("token-unnamed"), name);
    item((
        headline(title, token.client.as_ref().map(verification), revoking),
        soft(dotted(about.into_iter().flatten())),
    ))
}

fn issuing(profile: &Profile, hirers: &[Project]) -> Html {
    let form = Form::new(profile.path("tokens"));
    form.wrap(inline((
        form.field("name").optional().text(),
        projects::picker(&form, hirers),
        lifetime(form.field("days"), true),
        button(Weight::Primary, t!("token-issue")),
    )))
}

fn new_token(profile: &Profile, remotes: &Remotes) -> Option<Html> {
    let visit = visit();
    let token = visit.shown(&profile.path("tokens"))?.get("token")?.as_str()?;
    let once = shown_once(say!("token-new"), (paragraph(t!("token-once")), copyable(token)));
    let url = visit.public_url.link("/mcp");
    let setups = card(t!("token-clients"), pad(setups_with_token(&url, token)));
    Some((once, setups, remotes.commands(token)).into_html())
}
