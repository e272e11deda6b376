//! One request to a git host, streamed both ways. None of the host's headers is passed on, and
//! neither is the body of an error.

mod history;
mod pack;
mod screen;

use std::{io, sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::{CredentialStyle, Fault, GitAction, GitCall, GitSettings, Trace, trace_headers};
use bawwab_policy::Mask;
use bawwab_store::Recorded;
use bytes::Bytes;
use futures::{
    FutureExt, StreamExt,
    stream::{self, BoxStream},
};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use reqwest::{Body, RequestBuilder, Response};
use secrecy::ExposeSecret;
use tokio::{sync::Notify, time::timeout};
use tokio_util::sync::CancellationToken;

use self::screen::AnswerMask;
use crate::{Connectors, Failure, Target};

/// The body of a git request or answer, as it arrives.
pub type ByteStream = BoxStream<'static, io::Result<Bytes>>;

/// The headers and the body that the agent's git sent.
pub struct GitRequest {
    pub headers: HeaderMap,
    pub body: Option<ByteStream>,
}

impl GitRequest {
    /// Returns the request, with a token that is cancelled once its body has been sent or given up.
    fn followed(self) -> (Self, CancellationToken) {
        let uploaded = CancellationToken::new();
        let guard = uploaded.clone().drop_guard();
        let keep_guard = move |_: &io::Result<Bytes>| {
            let _kept = &guard;
        };
        let body = self.body.map(|body| body.inspect(keep_guard).boxed());
        (Self { headers: self.headers, body }, uploaded)
    }
}

impl Connectors {
    /// Sends a recorded git request to its host, and streams the answer with the credential masked.
    pub async fn git(
        &self,
        target: &Target,
        recorded: &Recorded,
        request: GitRequest,
        trace: Option<&Trace>,
    ) -> Result<ByteStream, Failure> {
        let asked = target.system.git().zip(recorded.git());
        let (git, call) = asked.ok_or_else(|| Failure::declined("it is not a git remote"))?;
        let permit = self.concurrency.take(target, recorded.principal().quota()).await?;
        let (login, mask) = login(&self.vault.fetch_for_git(target).await?, git)?;
        let idle = IdleTimeout { beat: Arc::default(), patience: target.timeout };
        let (request, uploaded) = request.followed();
        let request = self.request(git, call, request, &idle).await?.headers(login);
        let sent = idle.watch(request.headers(trace_headers(trace)).send()).await;
        let response = sent.and_then(|it| check(it, call)).map_err(|it| it.masked(&mask))?;
        // A host may begin its answer early, and nginx sends no more of a push once it has one.
        idle.watch(uploaded.cancelled().map(Ok)).await?;

        // The connector's permit is kept until the answer has been passed on.
        let state = (response, AnswerMask::new(mask, &call.action), idle, permit);
        let answer =
            stream::try_unfold(state, |(mut response, mut screen, idle, permit)| async move {
                let chunk = idle.watch(response.chunk()).await.map_err(io::Error::other)?;
                let screened = chunk.map(|chunk| screen.pass(&chunk)).transpose()?;
                io::Result::Ok(screened.map(|bytes| (bytes, (response, screen, idle, permit))))
            });
        Ok(answer.boxed())
    }

    async fn request(
        &self,
        git: &GitSettings,
        call: &GitCall,
        GitRequest { headers, body }: GitRequest,
        idle: &IdleTimeout,
    ) -> Result<RequestBuilder, Failure> {
        let program = call.action.service().program();
        let lists_refs = matches!(call.action, GitAction::ListRefs(_));
        let leaf = if lists_refs { "info/refs" } else { program };
        let mut url = git.remote.url(&call.repository, leaf);
        let client = self.egress.client_for(&url).await?;
        let request = match body.filter(|_| !lists_refs) {
            None => {
                url.set_query(Some(&format!("service={program}")));
                client.get(url)
            }
            Some(body) => {
                let beat = idle.beat.clone();
                client
                    .post(url)
                    .header(header::CONTENT_TYPE, format!("application/x-{program}-request"))
                    .header(header::ACCEPT, call.action.media_type())
                    .headers(only(&headers, &[header::CONTENT_ENCODING, header::CONTENT_LENGTH]))
                    .body(Body::wrap_stream(body.inspect(move |_| beat.notify_one())))
            }
        };
        Ok(request.headers(only(&headers, &[HeaderName::from_static("git-protocol")])))
    }
}

fn only(headers: &HeaderMap, names: &[HeaderName]) -> HeaderMap {
    names.iter().filter_map(|name| Some((name.clone(), headers.get(name)?.clone()))).collect()
}

/// The header that carries the credential, and the mask that hides it.
#[expect(clippy::disallowed_methods, reason = "the credential is sent to its remote")]
fn login(target: &Target, git: &GitSettings) -> Result<(HeaderMap, Mask), Failure> {
    let unusable = |why: &str| Failure::new(Fault::CredentialUnusable, why);
    let (mut headers, mut mask) = (HeaderMap::new(), Mask::default());
    let secret = match &target.git_credential {
        Some(credential) => credential.open()?,
        None if target.system.has_anonymous_git() => return Ok((headers, mask)),
        None => return Err(unusable("no credential may be sent to its git remote")),
    };
    let secret = secret.expose_secret();
    mask.add(secret);
    let value = match &git.credential_style {
        CredentialStyle::Bearer => format!("Bearer {secret}"),
        CredentialStyle::Basic { user } => {
            let login = format!("{user}:{secret}");
            mask.add(&login);
            format!("Basic {}", BASE64_STANDARD.encode(login))
        }
    };
    let value = HeaderValue::try_from(value);
    let mut value = value.map_err(|_| unusable("its credential does not fit in a header"))?;
    value.set_sensitive(true);
    headers.insert(header::AUTHORIZATION, value);
    Ok((headers, mask))
}

fn check(response: Response, call: &GitCall) -> Result<Response, Failure> {
    let (status, kind) = (response.status(), response.headers().get(header::CONTENT_TYPE));
    if status != StatusCode::OK {
        Err(Failure::of_status(status.as_u16(), format!("its git remote answered {status}")))
    } else if kind.is_some_and(|it| it.as_bytes().starts_with(call.action.media_type().as_bytes()))
    {
        Ok(response)
    } else {
        Err(Failure::new(Fault::Malformed, "its git remote does not speak smart HTTP").maybe_ran())
    }
}

/// Gives up a transfer only when nothing has moved either way for `patience`, however long it takes
/// in all.
struct IdleTimeout {
    beat: Arc<Notify>,
    patience: Duration,
}

impl IdleTimeout {
    async fn watch<T>(&self, work: impl Future<Output = reqwest::Result<T>>) -> Result<T, Failure> {
        let stopped = async { while timeout(self.patience, self.beat.notified()).await.is_ok() {} };
        tokio::select! {
            done = work => done.map_err(|error| Failure::from(&error)),
            () = stopped => {
                let why = format!("nothing moved for {} s", self.patience.as_secs());
                Err(Failure::new(Fault::Timeout, why).maybe_ran())
            }
        }
    }
}
