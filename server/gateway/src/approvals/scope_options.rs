//! The scopes that a question's form offers. They come from the system, and never from the agent.

use std::sync::Arc;

use bawwab_connectors::CallContext;
use bawwab_model::{Code, Connector, QuestionId, Run, ScopeOptions, ScopeSearch, ToolResult};
use bawwab_policy::scope;

use super::{Approvals, questions::open_to};
use crate::{
    identity::Person,
    result::Result,
    upstream::{failure::upstream_error, schedule::Freshness, send::Sender},
};

impl Approvals {
    /// Lists the scopes to choose from, by calling the connector's discovery tool. Its failure is
    /// reported in the result and is no error, since the scope can still be typed.
    pub async fn scope_options(
        self: &Arc<Self>,
        person: &Person,
        id: QuestionId,
        search: ScopeSearch,
    ) -> Result<ScopeOptions> {
        let mut reader = self.config.read(person);
        let (question, connector) = open_to(&mut reader, person, id).await?;
        let settings = connector.system.scope();
        let Some((settings, discovery)) =
            settings.and_then(|it| Some((it, it.discovery.as_ref()?)))
        else {
            return Ok(ScopeOptions::default());
        };
        let run: Run = reader.get(&question.run_id).await?;
        // The answer would be recorded on a run that its person reads, and is not theirs to see.
        if run.user_id.is_some() {
            return Ok(ScopeOptions::default());
        }
        let (person, asked) = (person.clone(), connector.clone());
        let this = self.clone();
        let listed = self
            .runtime
            .run_to_completion(async move { this.list_scopes(&person, &run, &asked).await });
        Ok(match listed.await {
            Ok(result) => {
                scope::options(settings, &discovery.path, &result, &search.q.unwrap_or_default())
            }
            Err(problem) => ScopeOptions { error: Some(problem.detail), ..ScopeOptions::default() },
        })
    }

    /// Calls the discovery tool. The call is recorded on the run that asked, and the credential's
    /// use as this person's.
    async fn list_scopes(
        &self,
        person: &Person,
        run: &Run,
        connector: &Connector,
    ) -> Result<ToolResult> {
        let mut snapshot = self.config.latest_snapshot(person.tenant).await?;
        let mut cleared = snapshot.config.discovery(run.principal(person.tenant), connector)?;
        if self.upstream.comparison_has_lapsed(&cleared.call().permitted) {
            let connection = cleared.call().permitted.connection_id();
            self.upstream.inspect(person.tenant, connection, Freshness::EndedNow).await?;
            snapshot = self.config.snapshot(person.tenant).await?;
            cleared = snapshot.config.discovery(run.principal(person.tenant), connector)?;
        }
        if self.upstream.comparison_has_lapsed(&cleared.call().permitted) {
            return Err(upstream_error(&cleared.call().permitted));
        }

        let sender = Sender {
            tenant: person.tenant,
            actor: person.actor(),
            run,
            token: None,
            approval: None,
            dialog: None,
        };
        match self.upstream.call(sender, &snapshot, cleared, &CallContext::default()).await?? {
            result if result.is_error == Some(true) => {
                Err(Code::UpstreamError.because("The discovery tool answered with an error."))
            }
            result => Ok(result),
        }
    }
}
