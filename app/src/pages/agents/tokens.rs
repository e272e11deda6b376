//! An agent's tokens. A new one is shown once, with what to paste into an MCP client.

use chrono::TimeDelta;

use super::{
    cloning::Remotes,
    profile::{Profile, Tab},
};
use crate::pages::{prelude::*, projects};

const LIFETIMES_IN_DAYS: [u32; 4] = [7, 30, 90, 365];

pub async fn page(visit: &Visit, profile: Profile) -> Answer {
    let tokens: Page<Token> =
        visit.list_tokens(profile.agent.id).after(visit.query.get("cursor")).await?;
    let hirers = projects::hiring(visit, profile.agent.id).await?;
    let remotes = Remotes::load(visit).await?;
    let is_admin = visit.is_admin();
    show(move || {
        let headings = [
            t!("token-id"),
            t!("field-project_id"),
            t!("created"),
            t!("token-expiry"),
            t!("actions"),
        ];
        let list = match tokens.data.is_empty() {
            true => empty(t!("token-none"), ()),
            false => table(headings, tokens.data.iter().map(|token| cells(&profile, token))),
        };
        let content = (list, is_admin.then(|| pad(issuing(&profile, &hirers))));
        let body = (
            new_token(&profile, &remotes),
            card(t!("agent-tab-tokens"), content),
            pager(tokens.next_cursor.as_deref()),
        );
        profile.sheet(Tab::Tokens, body.into_html())
    })
}

pub async fn issue(visit: Visit, Path(id): Path<AgentId>) -> Answer {
    let days: Option<u16> = visit.typed.parsed("days");
    let expires_at = days.map(|days| visit.now + TimeDelta::days(days.into()));
    let body = body!(NewToken { expires_at, project_id: visit.typed.given("project_id") });
    show_once(visit.create_token(id, body).await?)
}

pub async fn revoke(visit: Visit, Path((id, token)): Path<(AgentId, TokenId)>) -> Answer {
    visit.revoke_token(id, token).await?;
    done("done-token-revoked")
}

fn cells(profile: &Profile, token: &Token) -> [Html; 5] {
    let expiry = match token.expires_at {
        None => say!("token-never"),
        Some(at) if at <= visit().now => badge(Tone::Plain, Icon::Off, t!("token-expired")),
        Some(at) => ahead(at),
    };
    let revoking = visit().is_admin().then(|| {
        let form = Form::new(profile.path(&format!("tokens/{}/revoke", token.id)));
        let question = say!(
            "token-revoke-question",
            agent = name(&profile.agent.name),
            when = ago(token.created_at)
        );
        form.confirmed(t!("token-revoke"), paragraph(question))
    });
    let project = profile.directory.project(token.project_id);
    [code(token.id), project, ago(token.created_at), expiry, row(end(revoking))]
}

fn issuing(profile: &Profile, hirers: &[Project]) -> Html {
    let form = Form::new(profile.path("tokens"));
    let lifetimes =
        LIFETIMES_IN_DAYS.map(|days| (days.to_string(), t!("token-days", count = days)));
    let lifetimes = or_none(t!("token-until-revoked"), lifetimes.to_vec());
    let days = form.field("days").label("token-lifetime").select(lifetimes);
    form.wrap(inline((
        projects::picker(&form, hirers),
        days,
        button(Weight::Primary, t!("token-issue")),
    )))
}

fn new_token(profile: &Profile, remotes: &Remotes) -> Option<Html> {
    let visit = visit();
    let token = visit.shown(&profile.path("tokens"))?.get("token")?.as_str()?;
    let once = shown_once(say!("token-new"), (paragraph(t!("token-once")), copyable(token)));
    let url = visit.public_url.link("/mcp");
    let setups = card(t!("token-clients"), pad(clients(&url, &format!("Bearer {token}"))));
    Some((once, setups, remotes.commands(token)).into_html())
}

fn clients(url: &str, bearer: &str) -> Html {
    let command = format!(
        "claude mcp add --transport http bawwab {url} --header \"Authorization: {bearer}\""
    );
    let headers = json!({"Authorization": bearer});
    let cursor = json!({"mcpServers": {"bawwab": {"url": url, "headers": headers}}});
    let vs_code = json!({"servers": {"bawwab": {"type": "http", "url": url, "headers": headers}}});
    let setups = [
        ("Claude Code".to_owned(), say!("token-claude-code"), command),
        ("Cursor".to_owned(), say!("token-cursor"), format!("{cursor:#}")),
        ("VS Code".to_owned(), say!("token-vs-code"), format!("{vs_code:#}")),
        (t!("token-other-client"), say!("token-other-client-note"), url.to_owned()),
    ];
    let parts =
        setups.into_iter().map(|(client, how, text)| part(client, (soft(how), copyable(&text))));
    parts.collect_view().into_html()
}
