//! What to type into each common MCP client.

use serde_json::{Value, json};

use super::{copyable, disclosure, part, soft};
use crate::{
    html::*,
    translate::{say, t},
};

/// For a client that presents a token.
pub fn setups_with_token(url: &str, token: &str) -> Html {
    let headers = json!({"Authorization": format!("Bearer {token}")});
    let command = format!(
        "claude mcp add --transport http bawwab {url} --header \"Authorization: Bearer {token}\""
    );
    let setups = [
        ("Claude Code".to_owned(), say!("token-claude-code"), command),
        (
            "Cursor".to_owned(),
            say!("token-cursor"),
            cursor(json!({"url": url, "headers": headers})),
        ),
        (
            "VS Code".to_owned(),
            say!("token-vs-code"),
            vs_code(json!({"type": "http", "url": url, "headers": headers})),
        ),
        (t!("token-other-client"), say!("token-other-client-note"), url.to_owned()),
    ];
    setups
        .map(|(client, how, text)| part(client, (soft(how), copyable(&text))))
        .collect_view()
        .into_html()
}

/// For a client that signs its person in.
pub fn setups_with_sign_in(url: &str) -> Html {
    let setups = [
        (
            "Claude Code",
            say!("own-claude-code"),
            format!("claude mcp add --transport http bawwab {url}"),
        ),
        ("Claude", say!("own-claude"), url.to_owned()),
        (
            "Codex",
            say!("token-claude-code"),
            format!("codex mcp add bawwab --url {url}\ncodex mcp login bawwab"),
        ),
        ("Cursor", say!("token-cursor"), cursor(json!({"url": url}))),
        ("VS Code", say!("token-vs-code"), vs_code(json!({"type": "http", "url": url}))),
    ];
    setups
        .map(|(client, how, text)| disclosure(client, (soft(how), copyable(&text))))
        .collect_view()
        .into_html()
}

fn cursor(server: Value) -> String {
    format!("{:#}", json!({"mcpServers": {"bawwab": server}}))
}

fn vs_code(server: Value) -> String {
    format!("{:#}", json!({"servers": {"bawwab": server}}))
}
