//! A notice in each of the webhooks' formats.

use bawwab_model::{Address, WebhookFormat};
use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::notice::Notice;

const LINK: &str = "Open in Bawwab";
const LONGEST_ARGUMENTS: usize = 500;

pub(super) fn body(
    notice: &Notice,
    format: WebhookFormat,
    public_url: &Address,
    now: DateTime<Utc>,
) -> Value {
    let url = public_url.link(&notice.path);
    match format {
        WebhookFormat::Standard => {
            json!({"type": notice.event, "timestamp": now, "url": url, "data": notice.data})
        }
        WebhookFormat::Slack => {
            json!({"text": format!("{} <{url}|{LINK}>", for_slack(&notice.sentence))})
        }
        WebhookFormat::Teams => {
            let card = json!({
                "type": "AdaptiveCard",
                "version": "1.4",
                "body": [for_teams(&notice.sentence)],
                "actions": [{"type": "Action.OpenUrl", "title": LINK, "url": url}],
            });
            let kind = "application/vnd.microsoft.card.adaptive";
            json!({"type": "message", "attachments": [{"contentType": kind, "content": card}]})
        }
    }
}

/// Adds a call's redacted arguments to a body of any format.
pub(super) fn add_arguments(body: &mut Value, arguments: Value) {
    if let Some(Value::Object(data)) = body.get_mut("data") {
        data.insert("arguments".to_owned(), arguments);
    } else if let Some(Value::String(text)) = body.get_mut("text") {
        text.extend(["\n", &for_slack(&in_one_line(&arguments))]);
    } else if let Some(Value::Array(blocks)) = body.pointer_mut("/attachments/0/content/body") {
        blocks.push(for_teams(&in_one_line(&arguments)));
    }
}

/// Writes arguments as JSON, cut to what a message has room for.
pub(crate) fn in_one_line(arguments: &Value) -> String {
    let text = arguments.to_string();
    let is_cut = text.chars().count() > LONGEST_ARGUMENTS;
    format!("{text:.LONGEST_ARGUMENTS$}{}", if is_cut { "…" } else { "" })
}

/// Escapes a text, so that it cannot mention a channel or pose as a link.
fn for_slack(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A `TextRun` is shown as it is, where a `TextBlock` would be read as Markdown.
fn for_teams(text: &str) -> Value {
    json!({"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text}]})
}
