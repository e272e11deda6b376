//! Answers, and refusals in the form that git prints at each point of its protocol.

use std::io;

use axum::{
    body::Body,
    http::{HeaderValue, header},
    response::{IntoResponse, Response},
};
use bawwab_http::reply::{Json, retry_after};
use bawwab_model::{Code, GitAction, Problem};
use gix_packetline::{
    Channel,
    blocking_io::encode::{band_to_write, error_to_write, flush_to_write, text_to_write},
};
use serde_json::json;

use super::commands::Commands;

/// What one packet of side-band can carry, rounded down.
const BAND: usize = 65_000;

pub fn answer(action: &GitAction, body: impl Into<Body>) -> Response {
    let body: Body = body.into();
    ([(header::CONTENT_TYPE, action.media_type())], body).into_response()
}

/// Refuses in plain text. git prints the text when it asks for the refs, and otherwise only the
/// status.
pub fn plain(problem: &Problem) -> Response {
    let mut response =
        (problem.code.status(), retry_after(problem), format!("{problem}\n")).into_response();
    if problem.code == Code::Unauthenticated {
        let challenge = HeaderValue::from_static("Basic realm=\"Bawwab\"");
        response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
    }
    response
}

pub fn to_lfs(problem: &Problem) -> Response {
    let kind = [(header::CONTENT_TYPE, "application/vnd.git-lfs+json")];
    (problem.code.status(), kind, Json(json!({"message": problem.detail}))).into_response()
}

/// Refuses a fetch with an error packet, which git prints. A 403 stays a status: the agent was told
/// why when it asked for the refs.
pub fn to_fetch(problem: &Problem) -> Response {
    let mut packet = Vec::new();
    match error_to_write(reason(problem).as_bytes(), &mut packet) {
        Ok(_) if problem.status != 403 => answer(&GitAction::Fetch, packet),
        _ => plain(problem),
    }
}

/// Refuses a push with a report on each ref. An error status would make git print "Everything
/// up-to-date".
pub fn to_push(action: &GitAction, commands: &Commands, problem: &Problem) -> Response {
    report(commands, &reason(problem)).map_or_else(|_| plain(problem), |it| answer(action, it))
}

fn report(commands: &Commands, reason: &str) -> io::Result<Vec<u8>> {
    let mut report = Vec::new();
    text_to_write(b"unpack ok", &mut report)?;
    for update in &commands.push.updates {
        text_to_write(format!("ng {} {reason}", update.name).as_bytes(), &mut report)?;
    }
    flush_to_write(&mut report)?;
    if !commands.uses_side_band {
        return Ok(report);
    }
    let mut banded = Vec::new();
    for part in report.chunks(BAND) {
        band_to_write(Channel::Data, part, &mut banded)?;
    }
    flush_to_write(&mut banded)?;
    Ok(banded)
}

/// One line, and a short one, since a report repeats it for each ref.
fn reason(problem: &Problem) -> String {
    format!("{:.400}", problem.to_string().replace(char::is_control, " "))
}
