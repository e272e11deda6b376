//! Reads an MCP server's HTTP answer, whole or as events, and never more of it than the limit.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use bawwab_model::rpc::Message;
use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream::BoxStream};
use http::header::CONTENT_TYPE;
use reqwest::Response;
use sse_stream::{Sse, SseStream};
use tokio::time::timeout;

use super::message::{MOST_BYTES, messages_in, too_large, unreadable};
use crate::{Failure, bounded, budget};

pub const JSON: &str = "application/json";
pub const EVENTS: &str = "text/event-stream";

const LINGERING: Duration = Duration::from_secs(1);

pub fn media_type(response: &Response) -> String {
    let header = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
    header.and_then(|it| it.split(';').next()).unwrap_or("missing").trim().to_ascii_lowercase()
}

pub async fn whole(response: Response) -> Result<Vec<u8>, Failure> {
    bounded::read(response, MOST_BYTES).await.map_err(Failure::maybe_ran)?.ok_or_else(too_large)
}

fn chunks(
    response: Response,
    read: Arc<AtomicUsize>,
) -> impl Stream<Item = Result<Bytes, Failure>> + Send {
    let chunks = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| Failure::from(&error).maybe_ran())?;
        let before = read.fetch_add(chunk.len(), Ordering::Relaxed);
        if before + chunk.len() > MOST_BYTES { Err(too_large()) } else { Ok(chunk) }
    });
    chunks.and_then(with_budget).boxed()
}

async fn with_budget(chunk: Bytes) -> Result<Bytes, Failure> {
    budget::make_for(&chunk).await;
    Ok(chunk)
}

/// Reads MCP messages from a stream of server-sent events.
pub struct Events {
    stream: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    /// Where to take up the stream if it breaks off, and how many milliseconds to wait first.
    pub last_id: Option<String>,
    pub retry: Option<u64>,
    /// Where a server of the HTTP+SSE transport takes messages, once it has said so.
    pub endpoint: Option<String>,
    /// How many bytes count towards the limit.
    read: Arc<AtomicUsize>,
}

impl Events {
    pub fn of(response: Response) -> Result<Self, Failure> {
        let kind = media_type(&response);
        if kind != EVENTS {
            return Err(unreadable(format!("its content type is {kind}")));
        }
        let read = Arc::<AtomicUsize>::default();
        let stream = SseStream::from_bytes_stream(chunks(response, read.clone())).boxed();
        Ok(Self { stream, last_id: None, retry: None, endpoint: None, read })
    }

    /// Applies the limit afresh, on a stream that carries many answers.
    pub fn restart_count(&self) {
        self.read.store(0, Ordering::Relaxed);
    }

    /// The messages in the next event, or `None` at the end of the stream.
    pub async fn next(&mut self) -> Result<Option<Vec<Message>>, Failure> {
        let Some(event) = self.stream.try_next().await.map_err(cause)? else { return Ok(None) };
        self.last_id = event.id.or(self.last_id.take());
        self.retry = event.retry.or(self.retry);
        if event.event.as_deref() == Some("endpoint") {
            self.endpoint.clone_from(&event.data);
        }
        let is_message = matches!(event.event.as_deref(), None | Some("" | "message"));
        match event.data.filter(|data| is_message && !data.trim().is_empty()) {
            Some(data) => messages_in(data.as_bytes()).map(Some),
            None => Ok(Some(Vec::new())),
        }
    }

    /// Drains the stream in the background, since a connection is reused only if its answer was
    /// read to the end.
    pub fn finish(mut self) {
        tokio::spawn(timeout(LINGERING, async move {
            while let Some(Ok(_)) = self.stream.next().await {}
        }));
    }
}

fn cause(error: sse_stream::Error) -> Failure {
    match error {
        sse_stream::Error::Body(cause) => {
            cause.downcast_ref::<Failure>().cloned().unwrap_or_else(|| unreadable(&cause))
        }
        other => unreadable(other),
    }
}
