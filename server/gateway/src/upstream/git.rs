//! Reaching git hosts.

use std::{sync::Arc, time::Instant};

use bawwab_connectors::{ByteStream, Failure, GitRequest, Target};
use bawwab_model::{CallRecord, GitAction, GitCall, Run, ToolResult};
use bawwab_store::Recorded;

use super::{Upstream, accounts::is_rejection, failure::explain};
use crate::{identity::Caller, result::Result, runtime::labels::Kind};

impl Upstream {
    /// Marks the updates of a push that rewrite history, and returns its body.
    pub(crate) async fn find_forced(
        &self,
        caller: &Caller,
        target: &Arc<Target>,
        call: &mut GitCall,
        body: ByteStream,
        pack_start: usize,
    ) -> (ByteStream, Result<()>) {
        let weigh = |bytes: usize| caller.memory.try_add(bytes);
        let (body, found) =
            self.connectors.find_forced(target, call, body, pack_start, &weigh).await;
        (body, found.map_err(|failure| explain(&failure)))
    }

    /// Audits the use of the remote's credential, if it has one.
    pub(crate) async fn audit_git_credential(
        &self,
        caller: &Caller,
        run: &Run,
        target: &Arc<Target>,
    ) -> Result<()> {
        if target.git_credential.is_none() {
            return Ok(());
        }
        self.record.audit_credential_access(caller.actor(), run, target).await
    }

    /// Sends a git request, and returns the host's answer as a stream. The outcome is recorded, and
    /// does not change the connection's health.
    pub(crate) async fn send_git(
        self: &Arc<Self>,
        caller: &Caller,
        run: &Run,
        target: &Arc<Target>,
        recorded: &Recorded,
        record: &CallRecord,
        request: GitRequest,
    ) -> Result<ByteStream> {
        let has_own_secret = target.system.git().is_some_and(|git| git.secret.is_some());
        let trace = self.record.trace_within(record.id, caller.trace.as_ref());
        let (trace, began) = (trace.as_ref(), Instant::now());
        let answer = if request.body.is_some() || has_own_secret {
            self.connectors.git(target, recorded, request, trace).await
        } else {
            // Only the request for refs can be sent twice, and it comes before every other.
            let send = move |to: Arc<Target>| {
                let request = GitRequest { headers: request.headers.clone(), body: None };
                async move { self.connectors.git(&to, recorded, request, trace).await }
            };
            self.with_fresh_token(target, send).await.1
        };
        self.runtime.metrics.time_upstream(Kind::Git, began.elapsed());
        let is_push = recorded.git().is_some_and(|call| matches!(call.action, GitAction::Push(_)));
        let connector = &recorded.call().permitted.owner().connector;
        // A token may be good for the tools and not for git, so the account's status is left alone.
        let rejected = target.account.as_ref().filter(|_| answer.as_ref().is_err_and(is_rejection));
        let account_needed = rejected
            .map(|it| self.account_needed(connector, it.user_id, "was rejected by its git host"));
        let answer = answer.map_err(|failure| {
            let may_have_run = failure.may_have_run && is_push;
            account_needed.unwrap_or_else(|| explain(&Failure { may_have_run, ..failure }))
        });
        // The answer is a stream, so the record keeps only that there was one.
        let answered = ToolResult::default();
        let outcome = answer.as_ref().map(|_| &answered);
        let ended = record.clone().ended(outcome, began.elapsed(), self.store.now());
        self.record_end(target.tenant, run, ended, recorded.durability()).await.and(answer)
    }
}
