//! What an HTTP API answered, and what that means as the result of a call.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::{
    DEEPEST_JSON, Fault, HttpMethod, ToolResult, nesting, parse_json, without_half_characters,
};
use encoding_rs::{Encoding, UTF_8};
use reqwest::{Response, header::CONTENT_TYPE};
use serde_json::{Value, json};

use crate::{Failure, bounded};

const LONGEST_QUOTE: usize = 400;
/// Where APIs put the text of an error.
const MESSAGES: [&str; 6] =
    ["/message", "/error/message", "/errors/0/message", "/detail", "/error_description", "/error"];
const UNKNOWN_TYPE: &str = "application/octet-stream";
/// How the subtypes of `application` end that are text.
const TEXT_FORMATS: [&str; 9] =
    ["json", "ndjson", "jsonl", "xml", "yaml", "csv", "javascript", "urlencoded", "jwt"];

/// The status and the decoded body of an HTTP answer.
#[derive(Debug, Clone, PartialEq)]
pub struct HttpAnswer {
    pub status: u16,
    /// Its JSON, its text, or its bytes in base64. `null` if it has none.
    pub body: Value,
    /// Its media type, if `body` is in base64.
    pub binary_type: Option<String>,
}

impl HttpAnswer {
    /// The most that is read of the answer to a call.
    pub(crate) const MOST_MIB: usize = 4;

    pub(crate) async fn read(response: Response, most_mib: usize) -> Result<Self, Failure> {
        let status = response.status().as_u16();
        let declared = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let declared = declared.unwrap_or_default().to_ascii_lowercase();
        let read = bounded::read(response, most_mib << 20).await.map_err(Failure::maybe_ran)?;
        let Some(bytes) = read else {
            let why = format!("its answer is over {most_mib} MiB");
            return Err(Failure::new(Fault::Malformed, why).maybe_ran());
        };
        Ok(Self::decode(status, &declared, &bytes))
    }

    fn decode(status: u16, content_type: &str, bytes: &[u8]) -> Self {
        let media_type = content_type.split(';').next().unwrap_or_default().trim();
        let Some(text) = text_of(content_type, media_type, bytes) else {
            let binary_type = Some(media_type).filter(|it| !it.is_empty()).unwrap_or(UNKNOWN_TYPE);
            return Self {
                status,
                body: BASE64_STANDARD.encode(bytes).into(),
                binary_type: Some(binary_type.to_owned()),
            };
        };
        // Many APIs call their JSON text. But the text `1.0` is no number.
        let is_data = |it: &Value| is_json(media_type) || it.is_object() || it.is_array();
        let json = parse_json(&without_half_characters(&text))
            .ok()
            .filter(|it| is_data(it) && nesting(it) <= DEEPEST_JSON);
        let body = json.unwrap_or_else(|| if text.is_empty() { Value::Null } else { text.into() });
        Self { status, body, binary_type: None }
    }

    /// Turns the answer to a request into a tool result of `{status, body}`. An API that refuses one
    /// request has still answered it. Redirects, 401, 429 and 5xx are failures.
    pub fn into_result(self, method: HttpMethod) -> Result<ToolResult, Failure> {
        let Self { status, body, binary_type } = self;
        let may_act = method != HttpMethod::Get;
        match status {
            // A server may well act, and then redirect to what it made.
            300..=399 => {
                let why =
                    format!("it answered HTTP {status}, a redirect, which Bawwab does not follow");
                let may_have_run = may_act && !matches!(status, 307 | 308);
                Err(Failure { may_have_run, status: Some(status), ..Failure::declined(why) })
            }
            401 | 429 | 500.. => {
                let failure = Failure::of_status(status, format!("it answered HTTP {status}"));
                let structured_content = Some(json!({"status": status, "body": body}));
                let answer = Box::new(ToolResult { structured_content, ..ToolResult::default() });
                let (answer, may_have_run) =
                    (binary_type.is_none().then_some(answer), may_act && failure.may_have_run);
                Err(Failure { answer, may_have_run, ..failure })
            }
            _ => {
                let (answer, result) = match binary_type {
                    Some(media_type) => binary(status, &media_type, &body),
                    None => {
                        let answer = json!({"status": status, "body": body});
                        let result = ToolResult::default().with_text(answer.to_string());
                        (answer, result)
                    }
                };
                let is_error = (status >= 400).then_some(true);
                Ok(ToolResult { structured_content: Some(answer), is_error, ..result })
            }
        }
    }
}

impl Failure {
    /// Adds to the detail what the API's error says, once `show` has hidden what it must. Only then
    /// is it cut and made text, after which secrets could not be found.
    pub fn quoting(&self, show: impl FnOnce(&ToolResult) -> Value) -> Self {
        let shown = self.answer.as_deref().map(show).unwrap_or_default();
        let quoted = shown.pointer("/structuredContent/body").and_then(quote);
        let quoted = quoted.map(|it| format!(": {it:.LONGEST_QUOTE$}")).unwrap_or_default();
        Self { detail: format!("{}{quoted}", self.detail), answer: None, ..self.clone() }
    }
}

/// Returns what an error's body says. A web page says nothing that a caller can use.
fn quote(body: &Value) -> Option<String> {
    let message = MESSAGES.iter().find_map(|at| body.pointer(at)?.as_str()).or(body.as_str());
    let text = message.map_or_else(|| body.to_string(), str::to_owned);
    let text = text.trim().trim_end_matches('.');
    (!body.is_null() && !text.is_empty() && !text.starts_with('<')).then(|| text.to_owned())
}

pub(crate) fn is_json(media_type: &str) -> bool {
    media_type == "application/json" || media_type.ends_with("+json")
}

/// Decodes a body as text. `None` if it is declared not to be text, or is invalid in its character
/// set.
fn text_of<'a>(content_type: &str, media_type: &str, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    let (kind, subtype) = media_type.split_once('/').unwrap_or_default();
    let is_text = kind == "text"
        || media_type.is_empty()
        || subtype.rsplit(['+', '-']).next().is_some_and(|format| TEXT_FORMATS.contains(&format));
    let charset = content_type.split_once("charset=").and_then(|(_, rest)| rest.split(';').next());
    let encoding =
        charset.and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes()));
    let is_media = matches!(kind, "image" | "audio" | "video" | "font") || subtype == "pdf";
    // Some servers give every answer a character set.
    let is_text = !is_media && media_type != UNKNOWN_TYPE && (is_text || charset.is_some());
    let (text, _, had_errors) = encoding.unwrap_or(UTF_8).decode(bytes);
    (bytes.is_empty() || is_text && !had_errors && !text.contains('\0')).then_some(text)
}

/// The bytes go in the block that MCP has for their type, and not in the text that a model reads.
fn binary(status: u16, media_type: &str, base64: &Value) -> (Value, ToolResult) {
    let about = json!({"status": status, "media_type": media_type});
    let mut result = ToolResult::default().with_text(about.to_string());
    result.content.push(match media_type.split_once('/') {
        Some((kind @ ("image" | "audio"), _)) => {
            json!({"type": kind, "mimeType": media_type, "data": base64})
        }
        _ => {
            let resource = json!({"uri": "bawwab:body", "mimeType": media_type, "blob": base64});
            json!({"type": "resource", "resource": resource})
        }
    });
    (
        json!({"status": status, "media_type": media_type, "encoding": "base64", "body": base64}),
        result,
    )
}
