//! Bawwab's outbound side. Every address that it dials passes the egress guard, and whatever a
//! system says is masked for its credential before anything else sees it.

mod a2a;
mod bounded;
mod budget;
mod challenge;
mod concurrency;
mod context;
mod database;
mod egress;
mod failure;
mod git;
mod http;
mod mail;
mod mcp;
mod notices;
mod oauth;
mod openapi;
mod signature;
mod stream;
mod target;
mod vault;
mod web;
mod webhook;

use std::{collections::HashSet, sync::Arc};

use async_trait::async_trait;
use bawwab_model::{
    ConnectionId, Fault, Principal, Quota, ReviewFlag, System, TenantId, ToolDefinition, ToolResult,
};
use bawwab_store::Recorded;
use chrono::{DateTime, Utc};

use self::{
    a2a::A2a, budget::ResponseBudget, concurrency::ConcurrencyLimiter, database::Databases,
    mcp::Mcp, openapi::OpenApi, target::masked,
};

pub use self::{
    budget::ResponseReservation,
    concurrency::ConcurrencyPermit,
    context::{Asker, CallContext, Progress, ResourceSubscription},
    egress::{Egress, EgressError, EgressOptions},
    failure::Failure,
    git::{ByteStream, GitRequest},
    http::{Auth, HttpAnswer, HttpApi, HttpBody, HttpRequest},
    mail::{Letter, MailError, Mailer},
    mcp::{StdioServers, clean_headers},
    notices::Notices,
    oauth::{Assertion, Claims, OpenIdProvider, Provider, Tokens},
    openapi::import_openapi,
    signature::{SignedEvent, can_sign},
    stream::is_auth_header,
    target::{KeptMask, Target},
    vault::{Vault, VaultError, VaultOptions, VaultToken},
};

/// Lists the tools and makes the calls of one kind of connector.
#[async_trait]
trait Kind: Sync {
    /// Lists the system's tools. With `flags`, it is also the inspection of its health.
    async fn tools(&self, target: &Target) -> Result<Vec<ToolDefinition>, Failure>;

    /// Reports what a reviewer should weigh and only the system can tell.
    async fn flags(&self, _: &Target) -> Result<Vec<ReviewFlag>, Failure> {
        Ok(Vec::new())
    }

    /// Tries the system itself, where listing its `tools` has not.
    async fn check(&self, _: &Target, _tools: &[ToolDefinition]) -> Result<(), Failure> {
        Ok(())
    }

    /// Sends the call at most once, and gives it up at the target's timeout or when `context` is
    /// cancelled.
    async fn call(
        &self,
        target: &Target,
        call: &Recorded,
        context: &CallContext,
    ) -> Result<ToolResult, Failure>;
}

/// What an inspection of a system found.
pub struct Inspection {
    pub tools: Vec<ToolDefinition>,
    pub flags: Vec<ReviewFlag>,
    /// Why the system does not work, although its tools are known.
    pub failure: Option<Failure>,
}

/// Inspects and calls systems of every kind, within their caps and with their credentials masked.
pub struct Connectors {
    pub egress: Egress,
    pub vault: Vault,
    pub notices: Arc<Notices>,
    mcp: Mcp,
    databases: Databases,
    a2a: A2a,
    openapi: OpenApi,
    concurrency: ConcurrencyLimiter,
    budget: Arc<ResponseBudget>,
}

impl Connectors {
    /// Sets up every kind of connector. `budget` is the response budget, in bytes.
    pub fn new(egress: Egress, vault: Vault, stdio_servers: StdioServers, budget: usize) -> Self {
        let notices = Arc::<Notices>::default();
        let mcp = Mcp::new(egress.clone(), stdio_servers, notices.clone());
        let databases = Databases::new(egress.clone());
        let (a2a, openapi) = (A2a(egress.clone()), OpenApi(egress.clone()));
        let (concurrency, budget) = (ConcurrencyLimiter::default(), ResponseBudget::of(budget));
        Self { egress, vault, notices, mcp, databases, a2a, openapi, concurrency, budget }
    }

    /// Lists a system's tools and review flags. A failure tells of its health.
    pub async fn inspect(&self, target: &Target) -> Result<Inspection, Failure> {
        let target = &*self.vault.fetch_for(target, true).await?;
        let flags = match self.kind(target).flags(target).await {
            Ok(flags) => flags,
            failed => masked(target, failed)?,
        };
        let tools = masked(target, self.kind(target).tools(target).await)?;
        let mut names: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
        names.sort_unstable();
        match names.array_windows().find(|[one, next]| one == next) {
            Some([name, _]) => {
                Err(Failure::new(Fault::Malformed, format!("it lists `{name:.100}` twice")))
            }
            None => {
                let check = self.kind(target).check(target, &tools).await;
                Ok(Inspection { failure: masked(target, check).err(), tools, flags })
            }
        }
    }

    /// Waits briefly for a permit under the connector's cap. Keep the permit until the call has
    /// ended.
    pub async fn acquire(
        &self,
        target: &Target,
        quota: Quota,
        context: &CallContext,
    ) -> Result<ConcurrencyPermit, Failure> {
        context.unless_cancelled(self.concurrency.take(target, quota)).await?
    }

    /// Has a recorded call run at most once, and masks the credential in its result or failure.
    pub async fn call(
        &self,
        target: &Target,
        call: &Recorded,
        context: &CallContext,
    ) -> Result<ToolResult, Failure> {
        let (mut sent, mut may_repeat) = (self.vault.fetch_for(target, false).await?, true);
        loop {
            let answer = self.send(&sent, call, context).await;
            // A rejected call did not run, and its credential may have been rotated in the vault.
            let is_rejected =
                |it: &Failure| it.fault == Some(Fault::CredentialRejected) && !it.may_have_run;
            if !may_repeat || !answer.as_ref().is_err_and(is_rejected) {
                return answer;
            }
            let newer = self.vault.fetch_for(target, true).await?;
            if newer.credential == sent.credential {
                return answer;
            }
            (sent, may_repeat) = (newer, false);
        }
    }

    async fn send(
        &self,
        target: &Target,
        call: &Recorded,
        context: &CallContext,
    ) -> Result<ToolResult, Failure> {
        context.check_still_allowed()?;
        let calling = self.kind(target).call(target, call, context);
        let answer = self.budget.meter(target, context, calling).await;
        let mask = target.mask()?;
        let mut result = answer.map_err(|failure| failure.masked(mask))?;
        mask.result(&mut result);
        Ok(result)
    }

    /// Lets go of the tenant's open sessions, except those to `targets`.
    pub fn keep_only<'a>(&self, tenant: TenantId, targets: impl Iterator<Item = &'a Target>) {
        let targets: Vec<&Target> = targets.collect();
        self.mcp.sessions.keep_only(tenant, &targets);
        self.databases.keep_only(tenant, &targets);
    }

    /// Starts the idle time of the sessions that are unused, and returns whether any could be
    /// closed.
    pub fn note_idle(&self, now: DateTime<Utc>) -> bool {
        self.mcp.sessions.note_idle(now)
    }

    /// Closes the sessions that have long been unused. It keeps those in `held`, which a held call
    /// may still need.
    pub fn close_idle(&self, now: DateTime<Utc>, held: &HashSet<(ConnectionId, Principal)>) {
        self.mcp.sessions.close_idle(now, held);
    }

    /// Ends every session, and waits until each process has gone.
    pub async fn close(&self) {
        self.mcp.close_all().await;
    }

    fn kind(&self, target: &Target) -> &dyn Kind {
        match target.system {
            System::Mcp(_) => &self.mcp,
            System::Database(_) => &self.databases,
            System::A2a(_) => &self.a2a,
            System::Openapi(_) => &self.openapi,
        }
    }
}
