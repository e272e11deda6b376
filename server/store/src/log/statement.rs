//! The statement about a call that is its leaf. It is made again whenever it is checked, so what
//! it says of a stored call must never change by a byte.

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_model::{
    AccountId, AgentId, ApprovalId, CallId, Code, Comment, ConnectionId, Decision, Email, GrantId,
    OpenRequirement, ProjectId, Quorum, RecordedOutcome, RiskTier, Role, Roles, Rule, RunId,
    SaltedValue, StandingApprovalId, StepType, TenantId, TokenId, UserId, Verdict,
};
use chrono::{DateTime, SecondsFormat, Utc};
use hmac::{Hmac, KeyInit, Mac};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use tlog_tiles::record_hash;

use super::entries::Entry;
use crate::{Error, Reader, Result, StoredCall, record::unlogged::Stage};

pub(super) const FORMAT: &str = "bawwab-call/1";

#[derive(Serialize)]
struct Fields<'a> {
    format: &'static str,
    id: CallId,
    tenant_id: TenantId,
    run_id: RunId,
    agent_id: AgentId,
    project_id: Option<ProjectId>,
    user_id: Option<UserId>,
    token_id: Option<TokenId>,
    tool: &'a str,
    fingerprint: Option<&'a str>,
    grant_id: Option<GrantId>,
    config_version: Option<i64>,
    connection_id: Option<ConnectionId>,
    account_id: Option<AccountId>,
    approval_id: Option<ApprovalId>,
    requirements: Vec<Required<'a>>,
    decisions: Vec<Decided<'a>>,
    traceparent: Option<&'a str>,
    outcome: RecordedOutcome,
    code: Option<Code>,
    rule: Option<&'a Rule>,
    started_at: String,
    step: Option<StepType>,
    step_at: Option<String>,
    ended_at: Option<String>,
    duration_ms: Option<u32>,
    truncated: bool,
    arguments: Option<String>,
    result: Option<String>,
    detail: Option<String>,
    /// Keeps the statement from being guessed from its hash, which other calls' proofs show.
    nonce: String,
}

#[derive(Serialize)]
struct Required<'a> {
    rule: &'a Rule,
    approvers: Quorum,
    role: Option<&'a Role>,
    risk_tier: Option<RiskTier>,
    /// The role that came to count too, once the deadline had passed.
    escalated_to_role: Option<&'a Role>,
    by_requester: bool,
}

#[derive(Serialize)]
struct Decided<'a> {
    user_id: UserId,
    email: &'a Email,
    roles: &'a Roles,
    own_call: bool,
    by_requester: bool,
    decision: Verdict,
    comment: Option<&'a Comment>,
    standing_approval_id: Option<StandingApprovalId>,
    relayed_by: Option<UserId>,
    at: String,
}

/// A statement, with the values that it has only digests of.
pub(super) struct Statement {
    pub text: String,
    /// The arguments, the result and the detail.
    pub values: [Option<SaltedValue>; 3],
}

/// Writes one tenant's statements. Salts are derived from a key, so none is stored.
pub(super) struct Statements {
    tenant: TenantId,
    salts: Hmac<Sha256>,
}

impl Statements {
    pub fn new(reader: &Reader) -> Result<Self> {
        let key = reader.keyring.lasting_key(reader.tenant, "salts")?;
        Ok(Self {
            tenant: reader.tenant,
            salts: Hmac::new_from_slice(&key).map_err(Error::cryptography)?,
        })
    }

    pub fn of(&self, stored: &StoredCall) -> Result<Statement> {
        let (call, (step, step_at)) = (&stored.record, stored.first_step);
        let salt = |part: &str| {
            let salt = self.salts.clone().chain_update(call.id.to_bytes()).chain_update(part);
            BASE64_STANDARD.encode(salt.finalize().into_bytes())
        };
        let salted = |part: &str, json: String| SaltedValue { salt: salt(part), json };
        let values = [
            call.arguments.as_ref().map(|it| salted("arguments", it.to_string())),
            call.result.as_ref().map(|it| salted("result", it.to_string())),
            call.detail.as_ref().map(|it| salted("detail", json!(it).to_string())),
        ];
        let [arguments, result, detail] =
            values.each_ref().map(|it| it.as_ref().and_then(digest_of));
        // While a call waits, both of these can still change.
        let is_settled = call.outcome != RecordedOutcome::Held;
        let requirements = stored.requirements.iter().filter(|_| is_settled);
        let decisions = stored.decisions.iter().filter(|_| is_settled);
        let fields = Fields {
            format: FORMAT,
            id: call.id,
            tenant_id: self.tenant,
            run_id: call.run_id,
            agent_id: call.agent_id,
            project_id: call.project_id,
            user_id: call.user_id,
            token_id: call.token_id,
            tool: &call.tool,
            fingerprint: call.fingerprint.as_deref(),
            grant_id: call.grant_id,
            config_version: call.config_version,
            connection_id: call.connection_id,
            account_id: call.account_id,
            approval_id: call.approval_id,
            requirements: requirements.map(required).collect(),
            decisions: decisions.map(decided).collect(),
            traceparent: call.traceparent.as_deref(),
            outcome: call.outcome,
            code: call.code,
            rule: call.rule.as_ref(),
            started_at: written(call.started_at),
            step,
            step_at: step_at.map(written),
            ended_at: call.ended_at.map(written),
            duration_ms: call.duration_ms,
            truncated: call.truncated,
            arguments,
            result,
            detail,
            nonce: salt("nonce"),
        };
        Ok(Statement { text: serde_json::to_string(&fields).map_err(Error::cryptography)?, values })
    }

    pub fn leaf_of(&self, call: &StoredCall) -> Result<[u8; 32]> {
        Ok(record_hash(self.of(call)?.text.as_bytes()).0)
    }

    pub fn entry_of(&self, stored: &StoredCall, stage: Stage) -> Result<Entry> {
        let call = &stored.record;
        Ok(Entry {
            id: call.id.to_bytes(),
            stage: Some(stage),
            time: call.ended_at.unwrap_or(call.started_at).timestamp(),
            leaf: self.leaf_of(stored)?,
            identity: match (stage, stored.first_step.0) {
                (Stage::Ended, _) => None,
                (Stage::CutOff, Some(_)) => Some(identity_as_sent(stored)),
                _ => Some(identity_of(stored)),
            },
        })
    }
}

/// Returns a digest of the parts of a call that stay the same from its start.
pub(super) fn identity_of(StoredCall { record: call, .. }: &StoredCall) -> [u8; 32] {
    let who = json!([call.run_id, call.agent_id, call.project_id, call.user_id, call.token_id]);
    let what = json!([call.tool, call.connection_id, call.approval_id, written(call.started_at)]);
    Sha256::digest(json!([who, what, call.traceparent]).to_string()).into()
}

/// Returns a digest of the parts of a call that stay the same once it is sent.
pub(super) fn identity_as_sent(stored: &StoredCall) -> [u8; 32] {
    let (call, decisions) = (&stored.record, Vec::from_iter(stored.decisions.iter().map(decided)));
    let sent = json!([call.grant_id, call.account_id, call.fingerprint, call.arguments, decisions]);
    Sha256::new_with_prefix(identity_of(stored)).chain_update(sent.to_string()).finalize().into()
}

/// Returns the digest that a statement has of a value, or `None` if the salt is not 32 bytes.
pub(super) fn digest_of(SaltedValue { salt, json }: &SaltedValue) -> Option<String> {
    // With a salt of any length, bytes could be moved between it and the value.
    let salt: [u8; 32] = BASE64_STANDARD.decode(salt).ok()?.try_into().ok()?;
    Some(BASE64_STANDARD.encode(Sha256::new_with_prefix(salt).chain_update(json).finalize()))
}

fn required(OpenRequirement { requirement: it, escalated, .. }: &OpenRequirement) -> Required<'_> {
    Required {
        rule: &it.rule,
        approvers: it.approvers,
        role: it.role.as_ref(),
        risk_tier: it.risk_tier,
        escalated_to_role: it.escalate_to_role.as_ref().filter(|_| *escalated),
        by_requester: it.by_requester,
    }
}

fn decided(it: &Decision) -> Decided<'_> {
    Decided {
        user_id: it.user_id,
        email: &it.email,
        roles: &it.roles,
        own_call: it.own_call,
        by_requester: it.by_requester,
        decision: it.decision,
        comment: it.comment.as_ref(),
        standing_approval_id: it.standing_approval_id,
        relayed_by: it.relayed_by,
        at: written(it.at),
    }
}

fn written(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Micros, true)
}
