//! git's smart HTTP at `/git/<slug>/<repo>.git`. Only the start of a push is kept in memory.

mod commands;
#[cfg(test)]
mod properties;
mod reply;
mod route;

use std::{future::ready, io};

use async_compression::tokio::bufread::GzipDecoder;
use axum::{
    Router,
    body::{Body, Bytes},
    extract::Request,
    http::{HeaderMap, header},
    response::Response,
    routing::any,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_gateway::{ByteStream, Caller, GitRequest, Identity, MemoryPermit};
use bawwab_http::credentials;
use bawwab_model::{
    Code, GitAction, GitCall, GitService, Problem, Push, Run, SecretValue, Trace, weight,
};
use futures::{StreamExt, TryStreamExt, stream};
use tokio_util::io::{ReaderStream, StreamReader};

use self::{
    commands::{Commands, malformed},
    route::Route,
};
use crate::Api;

pub fn routes() -> Router<Api> {
    Router::new().route("/git/{*path}", any(serve))
}

async fn serve(api: Api, request: Request) -> Response {
    let is_lfs = route::is_lfs(request.uri());
    answer(api, request).await.unwrap_or_else(|problem| match problem.code {
        Code::Forbidden if is_lfs => reply::to_lfs(&problem),
        _ => reply::plain(&problem),
    })
}

async fn answer(api: Api, request: Request) -> Result<Response, Problem> {
    let (mut parts, body) = request.into_parts();
    let caller = sign_in(&api, &parts.headers).await?.in_trace(Trace::in_headers(&parts.headers));
    let run = api.record.join_run(&caller, credentials::named_run(&parts.headers)?).await?;
    let connector = route::split(&parts.uri).0.to_owned();
    let inbound = Inbound { api, caller, run, connector };
    let Route { service, repository, lists_refs } = match route::parse(&parts.method, &parts.uri) {
        Ok(route) => route,
        Err(problem) => return Err(inbound.refuse(None, problem).await),
    };
    let call = |action| GitCall { connector: inbound.connector.clone(), repository, action };
    let body = body.into_data_stream().map_err(io::Error::other).boxed();
    match service {
        _ if lists_refs => {
            inbound.pass(call(GitAction::ListRefs(service)), parts.headers, None).await
        }
        GitService::Fetch => {
            let answer = inbound.pass(call(GitAction::Fetch), parts.headers, Some(body)).await;
            Ok(answer.unwrap_or_else(|problem| reply::to_fetch(&problem)))
        }
        GitService::Push => {
            match read_commands(&inbound.caller.memory, &mut parts.headers, body).await {
                Ok((commands, body)) => {
                    let call = call(GitAction::Push(commands.push.clone()));
                    Ok(inbound.push(call, &commands, parts.headers, body).await)
                }
                Err(problem) if problem.code == Code::Busy => Err(problem),
                Err(problem) => Err(inbound.refuse(Some(service), problem).await),
            }
        }
    }
}

/// One git request from an identified agent to one connector.
struct Inbound {
    api: Api,
    caller: Caller,
    run: Run,
    connector: String,
}

impl Inbound {
    async fn pass(
        &self,
        call: GitCall,
        headers: HeaderMap,
        body: Option<ByteStream>,
    ) -> Result<Response, Problem> {
        let admitted = self.api.door.admit_git(&self.caller, &self.run, &call).await?;
        let answer = self.api.door.send_git(admitted, GitRequest { headers, body }).await?;
        Ok(reply::answer(&call.action, Body::from_stream(answer)))
    }

    async fn push(
        &self,
        mut call: GitCall,
        commands: &Commands,
        headers: HeaderMap,
        body: ByteStream,
    ) -> Response {
        // Before a large push, git tries its credential with one that has no commands.
        if commands.push == Push::default() {
            return reply::answer(&call.action, Body::empty());
        }
        let (mut body, judged) = self
            .api
            .door
            .find_forced(&self.caller, &self.run, &mut call, body, commands.read)
            .await;
        let admitted = match judged {
            Ok(()) => self.api.door.admit_git(&self.caller, &self.run, &call).await,
            Err(busy) if busy.code == Code::Busy => Err(busy),
            Err(problem) => Err(self.refuse(Some(GitService::Push), problem).await),
        };
        let answer = match admitted {
            Ok(admitted) => {
                self.api.door.send_git(admitted, GitRequest { headers, body: Some(body) }).await
            }
            Err(refusal) => {
                // git reads no answer until it has sent its pack.
                while let Some(Ok(_)) = body.next().await {}
                Err(refusal)
            }
        };
        match answer {
            Ok(answer) => reply::answer(&call.action, Body::from_stream(answer)),
            Err(problem) => reply::to_push(&call.action, commands, &problem),
        }
    }

    async fn refuse(&self, service: Option<GitService>, problem: Problem) -> Problem {
        self.api.door.refuse_git(&self.caller, &self.run, &self.connector, service, problem).await
    }
}

/// Reads a push's commands, and returns them with the whole body.
async fn read_commands(
    memory: &MemoryPermit,
    headers: &mut HeaderMap,
    body: ByteStream,
) -> Result<(Commands, ByteStream), Problem> {
    let mut body = decompressed(headers, body)?;
    let (mut commands, mut start) = (Commands::default(), Vec::new());
    while !commands.read(&start)? {
        let chunk = body.next().await.and_then(Result::ok);
        let chunk = chunk.ok_or_else(|| malformed("it ends within its commands"))?;
        memory.try_add(weight(chunk.len(), 0))?;
        start.extend_from_slice(&chunk);
    }
    Ok((commands, stream::once(ready(Ok(Bytes::from(start)))).chain(body).boxed()))
}

/// Undoes gzip, which JGit uses for a small push. The host gets the bytes that were checked, and
/// not the original.
fn decompressed(headers: &mut HeaderMap, body: ByteStream) -> Result<ByteStream, Problem> {
    match headers.remove(header::CONTENT_ENCODING) {
        None => Ok(body),
        Some(encoding) if encoding == "gzip" => {
            headers.remove(header::CONTENT_LENGTH);
            Ok(ReaderStream::new(GzipDecoder::new(StreamReader::new(body))).boxed())
        }
        Some(_) => Err(malformed("it is compressed with something other than gzip")),
    }
}

async fn sign_in(api: &Api, headers: &HeaderMap) -> Result<Caller, Problem> {
    let identity = match basic_token(headers) {
        Some(token) => Some(api.auth.identify(&token).await?),
        None => credentials::presented(api, headers).await?,
    };
    match identity {
        Some(Identity::Agent(caller)) => Ok(caller),
        _ => Err(Code::Unauthenticated.because("Give an agent's token as the password.")),
    }
}

/// The password, or the user's name where there is none: `https://<token>@host` is common.
fn basic_token(headers: &HeaderMap) -> Option<SecretValue> {
    let (scheme, encoded) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let login = String::from_utf8(BASE64_STANDARD.decode(encoded.trim()).ok()?).ok()?;
    let (user, password) =
        login.split_once(':').filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    SecretValue::try_from(if password.is_empty() { user } else { password }.to_owned()).ok()
}
