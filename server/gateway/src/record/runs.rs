//! Runs: opening them, and finding the one that a call joins.

use bawwab_connectors::Target;
use bawwab_model::{
    Actor, Agent, Code, FieldError, Flaw, NewRun, OpenedRun, Principal, Run, RunId, Token, TokenId,
};
use bawwab_store::{BearerKind, Change, Filter};
use chrono::{DateTime, TimeDelta, Utc};

use super::{Record, open_runs::IDLE};
use crate::{
    admission::allowance::Stored,
    config::references::{check_hired, check_is_service_agent},
    identity::{Admin, Caller},
    result::Result,
};

const RUN_TOKEN_LIFE: TimeDelta = TimeDelta::hours(24);

impl Record {
    /// Returns the run that a call belongs to. That is the token's own run, else the one that the
    /// caller named, else the token's current one, which is opened if need be.
    pub async fn join_run(&self, caller: &Caller, named: Option<RunId>) -> Result<Run> {
        let Token { id: token_id, run_id, .. } = *caller.token;
        if run_id.zip(named).is_some_and(|(own, named)| own != named) {
            return Err(foreign_run().into());
        }
        let key = (token_id, run_id.or(named));
        let now = self.store.now();
        let is_open = |run: &Run| key.1.is_some() || run.last_active_at + IDLE > now;
        if let Some(run) = self.runs.joined.lock().get_mut(&key).filter(|run| is_open(run)) {
            run.last_active_at = now;
            return Ok(run.clone());
        }

        let run = Box::pin(self.stored_run(caller, key.1, now)).await?;
        let mut joined = self.runs.joined.lock();
        // A call that raced this one may have opened a run already.
        let run = joined.remove(&key).filter(is_open).unwrap_or(run);
        Ok(joined.entry(key).or_insert(Run { last_active_at: now, ..run }).clone())
    }

    /// Reads the run that is named. With none, it reads the token's current one, or opens it.
    async fn stored_run(
        &self,
        caller: &Caller,
        id: Option<RunId>,
        now: DateTime<Utc>,
    ) -> Result<Run> {
        let (mut reader, token) = (self.store.read(caller.tenant), caller.token.id);
        if let Some(id) = id {
            let own = Filter::of_principal(caller.principal()).and("id", &id);
            return Ok(reader.first(own).await?.ok_or_else(foreign_run)?);
        }
        match reader.first::<Run>(Filter::by("token_id", &token).newest_first()).await? {
            Some(open) if open.last_active_at + IDLE > now => Ok(open),
            _ => {
                let new = new_run(caller.principal(), token, now);
                Ok(self.store.agree_on_run(caller.tenant, new, IDLE).await?)
            }
        }
    }

    /// Opens a run for an agent, and returns it with its token.
    pub async fn open_run(&self, admin: &Admin, new: NewRun) -> Result<OpenedRun> {
        let agent_id = new.agent_id.ok_or(Flaw::Required.at("agent_id"))?;
        let mut change = self.config.change_tokens(admin).await?;
        let principal =
            Principal { tenant: admin.tenant, agent_id, project_id: new.project_id, user_id: None };
        let opened = add_run(&mut change, principal, None).await?;
        change.commit().await?;
        Ok(opened)
    }

    /// Opens a run for the calling agent in its token's project, and returns it with its token.
    pub async fn open_own_run(&self, caller: &Caller, new: NewRun) -> Result<OpenedRun> {
        let (agent, project) = (caller.token.agent_id, caller.token.project_id);
        if new.agent_id.is_some_and(|named| named != agent) {
            return Err(Code::Forbidden.because("An agent opens only its own runs."));
        } else if new.project_id.is_some() && new.project_id != project {
            return Err(Code::Forbidden.because("A token opens runs only in its own project."));
        } else if caller.token.run_id.is_some() {
            return Err(Code::Forbidden.because("A run's token cannot open another run."));
        }
        self.admission.allowances.spend(
            caller.principal().quota(),
            Stored::Run,
            0,
            self.store.now(),
        )?;
        self.start_run(caller.principal(), caller.actor(), Some(&caller.token)).await
    }

    /// Writes `credential.access`, once for each run and each connection or personal account.
    pub(crate) async fn audit_credential_access(
        &self,
        actor: Actor,
        run: &Run,
        target: &Target,
    ) -> Result<()> {
        let account = target.account.as_ref().map(|account| account.id);
        let key = (run.id, target.connection_id, account);
        if !self.runs.audited.lock().contains(&key) {
            let used =
                account.map_or_else(|| target.connection_id.to_string(), |id| id.to_string());
            let auditing = async {
                let mut change = self.store.change(target.tenant, actor).await?;
                change.note_credential_access(run, used).await?;
                change.commit().await
            };
            // Boxed, or it would enlarge every call's future.
            Box::pin(auditing).await?;
            self.runs.audited.lock().insert(key);
        }
        Ok(())
    }

    /// Opens a run in a change of its own. Its token does not outlive `parent`, the token that
    /// opened it.
    pub(crate) async fn start_run(
        &self,
        principal: Principal,
        actor: Actor,
        parent: Option<&Token>,
    ) -> Result<OpenedRun> {
        let mut change = self.store.change_tokens(principal.tenant, actor).await?;
        let opened = add_run(&mut change, principal, parent).await?;
        change.commit().await?;
        Ok(opened)
    }
}

/// Adds a run and its token to a change. The token does not outlive `parent`.
pub(crate) async fn add_run(
    change: &mut Change,
    principal: Principal,
    parent: Option<&Token>,
) -> Result<OpenedRun> {
    let agent =
        change.find::<Agent>(&principal.agent_id).await?.ok_or(Flaw::NotFound.at("agent_id"))?;
    if principal.user_id.is_none() {
        check_is_service_agent(&agent)?;
    }
    check_hired(change, agent.id, principal.project_id).await?;
    let details = Token::new(principal, change.now);
    let run = new_run(principal, details.id, change.now);
    let longest = change.now + RUN_TOKEN_LIFE;
    let expires_at =
        Some(parent.and_then(|it| it.expires_at).map_or(longest, |at| at.min(longest)));
    let parent_id = parent.map(|parent| parent.id);
    let mut details = Token { run_id: Some(run.id), parent_id, expires_at, ..details };
    change.create(&run).await?;
    let token = change.issue(&mut details, BearerKind::AgentToken).await?;
    Ok(OpenedRun { run, token, expires_at })
}

fn new_run(principal: Principal, token_id: TokenId, now: DateTime<Utc>) -> Run {
    let Principal { tenant: _, agent_id, project_id, user_id } = principal;
    Run {
        id: RunId::generate(),
        agent_id,
        project_id,
        user_id,
        token_id,
        started_at: now,
        last_active_at: now,
    }
}

fn foreign_run() -> FieldError {
    FieldError::invalid("Bawwab-Run", "names no run that this token can join")
}
