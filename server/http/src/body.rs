//! Bodies in and out, within their limits and counted against the instance's capacity.

use std::time::Duration;

use axum::{
    body::{Body, Bytes, HttpBody},
    http::request::Parts,
    response::Response,
};
use bawwab_gateway::MemoryPermit;
use bawwab_model::{Code, Problem, count_values, weight};
use futures::{StreamExt, TryStreamExt};
use tokio::time::timeout;

use super::reply::Done;

const MIB: usize = 1024 * 1024;
const MOST_VALUES: usize = 250_000;
const LONGEST_UPLOAD: Duration = Duration::from_secs(60);
/// A response of this size fits its socket's buffers, whether or not anybody reads it.
const SMALL_RESPONSE: u64 = 64 * 1024;

/// Reads a request's body within the limits on size and time, and adds it to the memory permit.
pub async fn read_body(memory: &MemoryPermit, parts: &Parts, body: Body) -> Done<Bytes> {
    // A call's arguments may carry a file. Nothing else needs as much.
    let path = parts.uri.path();
    let most_mib = if path.starts_with("/mcp") || path == "/v1/tool-calls" { 4 } else { 1 };
    let late = |_| refused(&format!("did not arrive within {} s", LONGEST_UPLOAD.as_secs()));
    let bytes = timeout(LONGEST_UPLOAD, read(memory, body, most_mib)).await.map_err(late)??;
    let values = count_values(&bytes);
    if values > MOST_VALUES {
        return Err(refused(&format!("has over {MOST_VALUES} JSON values")).into());
    }
    memory.try_add(weight(0, values))?;
    Ok(bytes.into())
}

async fn read(memory: &MemoryPermit, body: Body, most_mib: usize) -> Result<Vec<u8>, Problem> {
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) =
        chunks.try_next().await.map_err(|error| refused("was cut off").caused_by(error))?
    {
        if bytes.len() + chunk.len() > most_mib * MIB {
            return Err(refused(&format!("is over {most_mib} MiB")));
        }
        memory.try_add(weight(chunk.len(), 0))?;
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

fn refused(why: &str) -> Problem {
    Code::BodyTooLarge.because(format!("The body {why}."))
}

/// Keeps the request's memory permit until its caller has read a large response.
pub fn counted(memory: MemoryPermit, response: Response) -> Response {
    let size = response.body().size_hint();
    if size.upper().is_some_and(|bytes| bytes <= SMALL_RESPONSE) {
        return response;
    }
    memory.add(size.lower() as usize);
    // As a stream, since a body of known length is dropped once it is queued.
    let keep = move |chunk: Result<Bytes, axum::Error>| {
        let _kept = &memory;
        chunk
    };
    response.map(|body| Body::from_stream(body.into_data_stream().map(keep)))
}
