//! MCP servers, over streamable HTTP, the older HTTP+SSE, or stdio.
//!
//! A `Session` opens an `RpcClient` over one of the three kinds of `RpcTransport`.

mod body;
mod client;
mod declared;
mod deps;
mod exchange;
#[cfg(test)]
mod fuzz;
mod guarded;
mod handshake;
mod headers;
mod http_sse;
mod inbox;
mod list;
mod message;
mod oversized;
mod primitives;
mod process;
mod read;
mod routing;
mod sandbox;
mod session;
mod sessions;
mod stdio;
mod streamable;
mod subscribe;
mod tools;
mod watchers;

use std::sync::Arc;

use async_trait::async_trait;
use bawwab_model::{AuthKind, Endpoint, Fault, Principal, System, ToolDefinition, ToolResult};
use bawwab_store::Recorded;
use futures::FutureExt;

use self::{
    deps::SessionDeps,
    message::{RequestError, within},
    session::Session,
    sessions::Sessions,
};
use crate::{CallContext, Egress, Failure, Kind, Notices, Target};

pub use self::{declared::StdioServers, headers::clean_headers};
/// For each connection to a server over HTTP that keeps sessions.
const MOST_SESSIONS: usize = 1000;

/// The [`Kind`] of connector that calls MCP servers.
pub(crate) struct Mcp {
    deps: Arc<SessionDeps>,
    pub sessions: Sessions,
}

#[async_trait]
impl Kind for Mcp {
    async fn tools(&self, target: &Target) -> Result<Vec<ToolDefinition>, Failure> {
        let was_open = self.sessions.common(target, &self.deps).is_open();
        match self.list_once(target).await {
            // A server that has restarted may refuse the old session in any number of ways.
            Err(failure) if was_open && failure.fault != Some(Fault::Timeout) => {
                self.list_once(target).await
            }
            listed => listed,
        }
    }

    async fn call(
        &self,
        target: &Target,
        recorded: &Recorded,
        context: &CallContext,
    ) -> Result<ToolResult, Failure> {
        Ok(match self.call_once(target, recorded, context).await {
            Err(RequestError::Outdated(_)) => self.call_once(target, recorded, context).await?,
            called => called?,
        })
    }
}

impl Mcp {
    pub fn new(egress: Egress, stdio_servers: StdioServers, notices: Arc<Notices>) -> Self {
        let (tasks, closing) = Default::default();
        let deps = SessionDeps { egress, stdio_servers, notices, tasks, closing };
        Self { deps: Arc::new(deps), sessions: Sessions::default() }
    }

    pub async fn close_all(&self) {
        self.deps.closing.cancel();
        self.deps.tasks.close();
        self.deps.tasks.wait().await;
    }

    async fn list_once(&self, target: &Target) -> Result<Vec<ToolDefinition>, Failure> {
        let session = self.sessions.common(target, &self.deps);
        let listing = async {
            let client = session.client().await?;
            Ok((client, tools::list(client).await?))
        };
        let listed = within(target.inspection_timeout(), listing).await.flatten();
        let (client, mut tools) = listed.inspect_err(|_| self.sessions.close(&session))?;
        let (mut client, patience) = (client.clone(), target.inspection_timeout() / 2);
        // Only a new session shows whether a server that keeps running has changed its instructions.
        if client.greeting.contains_key("instructions") && target.system.address().is_some() {
            let fresh = Session::new(target, false, &self.deps);
            if let Ok(Ok(greeted)) = within(patience, fresh.client()).await {
                client.greeting = greeted.greeting.clone();
            }
        }
        primitives::add_to(&mut tools, &client, patience).await;
        Ok(tools)
    }

    async fn call_once(
        &self,
        target: &Target,
        recorded: &Recorded,
        context: &CallContext,
    ) -> Result<ToolResult, RequestError> {
        let finding =
            within(target.inspection_timeout(), self.session_of(target, recorded.principal()));
        let session = context.unless_cancelled(finding).await???;
        let opening = within(target.inspection_timeout(), session.client());
        let client = context.unless_cancelled(opening).await???;
        if context.asker.is_some() && client.transport.has_session() {
            session.listen().await;
        }
        context.check_still_allowed()?;
        let call = recorded.call();
        // Boxed, or each wrapper would hold a copy of it.
        let calling = match &call.permitted.tool().definition.primitive {
            None => tools::call(client, call, context).boxed(),
            Some(primitive) => read::call(&session, primitive, call, context).boxed(),
        };
        let called = context.unless_cancelled(calling).await.map_err(Failure::maybe_ran)?;
        if let Err(RequestError::Outdated(failure) | RequestError::Failed(failure)) = &called
            // A call that was only slow or forbidden leaves the others in its session alone.
            && failure.status != Some(403)
            && failure.fault.is_some_and(|fault| fault != Fault::Timeout)
            // The token will be refreshed, and the session goes on.
            && !(failure.status == Some(401) && target.system.auth_kind() == AuthKind::Oauth)
        {
            self.sessions.close(&session);
        }
        called.map_err(|failed| match failed {
            RequestError::Failed(failure) => RequestError::Failed(failure.of_one_call()),
            other => other,
        })
    }

    async fn session_of(
        &self,
        target: &Target,
        principal: Principal,
    ) -> Result<Arc<Session>, Failure> {
        let most = match &target.system_as(System::mcp)?.endpoint {
            Endpoint::Stdio(name) => match self.deps.stdio_servers.named(name)? {
                declared if declared.shared && target.account.is_none() => {
                    return Ok(self.sessions.common(target, &self.deps));
                }
                declared => declared.max_processes.get(),
            },
            // A person's credential never goes in the common session. Where the server keeps
            // none, theirs costs it nothing, and so has no limit.
            Endpoint::Http(_) if target.account.is_some() => {
                let most = (!self.sessions.is_stateless(target)).then_some(MOST_SESSIONS);
                return self.sessions.own(target, principal, most, &self.deps);
            }
            Endpoint::Http(_) if self.sessions.has(target, principal) => MOST_SESSIONS,
            Endpoint::Http(_) => {
                let common = self.sessions.common(target, &self.deps);
                if !common.client().await?.transport.has_session() {
                    return Ok(common);
                }
                MOST_SESSIONS
            }
        };
        self.sessions.own(target, principal, Some(most), &self.deps)
    }
}
