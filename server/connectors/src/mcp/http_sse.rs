//! The HTTP+SSE transport of 2024-11-05. One stream brings all that the server says, and starts by
//! naming the address to post messages to.

use std::{future::pending, sync::Arc, time::Duration};

use async_trait::async_trait;
use bawwab_model::{Fault, rpc::Message};
use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use http::{HeaderMap, Method, header::ACCEPT};
use reqwest::{RequestBuilder, Response};
use tokio::{select, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{
    body::{EVENTS, Events},
    client::{PARTING, RpcTransport},
    deps::SessionDeps,
    guarded::Guarded,
    inbox::{Inbox, Pending},
    message::{Reply, RequestError, unreadable},
};
use crate::{Failure, challenge::Challenge};

/// A server of the newer transport may open a stream too, and never name an address.
const LONGEST_OPENING: Duration = Duration::from_secs(5);

/// Posts messages, and reads their answers from a stream that lasts as long as the session.
pub struct HttpSse {
    outlet: Arc<Outlet>,
    stopping: CancellationToken,
    end: Shared<BoxFuture<'static, Failure>>,
}

struct Outlet {
    guarded: Guarded,
    /// As the server wrote it, which is mostly relative to the stream's address.
    endpoint: String,
}

impl HttpSse {
    /// Opens a session. Returns `None` if the server does not speak this transport.
    pub async fn open(
        guarded: Guarded,
        deps: &SessionDeps,
        inbox: Arc<Inbox>,
    ) -> Result<Option<Self>, Failure> {
        let opening = async {
            let request = guarded.request(Method::GET).await?.header(ACCEPT, EVENTS);
            let mut events = Events::of(send(request).await?)?;
            while events.endpoint.is_none() && events.next().await?.is_some() {}
            let endpoint = events.endpoint.take().ok_or_else(|| unreadable("it names no address"));
            Ok::<_, Failure>((events, endpoint?))
        };
        let (events, endpoint) = match timeout(LONGEST_OPENING, opening).await {
            Ok(Ok(opened)) => opened,
            Ok(Err(failure)) if failure.fault != Some(Fault::Malformed) => return Err(failure),
            _ => return Ok(None),
        };

        let (outlet, stopping) =
            (Arc::new(Outlet { guarded, endpoint }), deps.closing.child_token());
        let (answers, stop) = (outlet.clone(), stopping.clone());
        let life = deps.tasks.spawn(async move {
            let fault = stop.run_until_cancelled(read(events, &inbox, &answers)).await;
            stop.cancel();
            fault.and_then(Result::err)
        });
        let closed = || Failure::new(Fault::Unreachable, "it closed its stream of events");
        let end = life.map(move |fault| fault.ok().flatten().unwrap_or_else(closed));
        Ok(Some(Self { outlet, stopping, end: end.boxed().shared() }))
    }
}

#[async_trait]
impl RpcTransport for HttpSse {
    async fn ask(&self, request: &Message, headers: HeaderMap, pending: &mut Pending<'_>) -> Reply {
        if self.has_ended() {
            let failure = Failure { may_have_run: false, ..self.end.clone().await };
            return Err(RequestError::Outdated(failure));
        }
        self.outlet.post(request, headers).await?;
        select! {
            biased;
            reply = pending.answer() => reply,
            failure = self.end.clone() => Err(failure.maybe_ran().into()),
        }
    }

    async fn tell(&self, message: &Message) -> Result<(), RequestError> {
        self.outlet.post(message, HeaderMap::new()).await
    }

    /// Never returns, since the stream is always being read.
    async fn listen(&self, opened: &CancellationToken) -> Result<(), RequestError> {
        opened.cancel();
        pending().await
    }

    fn has_ended(&self) -> bool {
        self.stopping.is_cancelled()
    }

    fn has_session(&self) -> bool {
        true
    }

    async fn close(&self) {
        self.stopping.cancel();
    }
}

impl Drop for HttpSse {
    fn drop(&mut self) {
        self.stopping.cancel();
    }
}

impl Outlet {
    async fn post(&self, message: &Message, headers: HeaderMap) -> Result<(), RequestError> {
        let request = self.guarded.post_to(&self.endpoint).await?;
        match send(request.headers(headers).json(message)).await {
            Ok(_) => Ok(()),
            Err(failure) if failure.status == Some(404) => {
                let forgotten = "it does not know the session that it gave";
                Err(RequestError::Outdated(Failure::new(Fault::ServerError, forgotten)))
            }
            Err(failure) => Err(failure.into()),
        }
    }
}

async fn send(request: RequestBuilder) -> Result<Response, Failure> {
    let response = request.send().await.map_err(|error| Failure::from(&error))?;
    if response.status().is_success() {
        return Ok(response);
    }
    let status = response.status().as_u16();
    let missing_scopes = Challenge::of(response.headers()).missing_scopes();
    Err(Failure {
        missing_scopes,
        ..Failure::of_status(status, format!("it answered HTTP {status}"))
    })
}

/// Reads to the end of the stream, or to a fault in it.
async fn read(mut events: Events, inbox: &Inbox, answers: &Outlet) -> Result<(), Failure> {
    while let Some(messages) = events.next().await? {
        events.restart_count();
        for answer in messages.into_iter().filter_map(|message| inbox.receive(message, None)) {
            let _ = timeout(PARTING, answers.post(&answer, HeaderMap::new())).await;
        }
    }
    Ok(())
}
