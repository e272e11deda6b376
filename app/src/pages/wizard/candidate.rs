//! The tools that the wizard can give.

use super::consent;
use crate::pages::{connectors, prelude::*};

/// Enough of a fingerprint that a server cannot make two definitions which share it.
const KEY_DIGITS: usize = 32;

pub struct Candidate {
    pub definition: ToolDefinition,
    pub fingerprint: String,
    /// As reviewed, or else as suggested.
    pub policy: ToolPolicy,
    /// The policy is that of an earlier review, and no choice may go below it.
    pub is_floor: bool,
    /// It waits whatever its policy is.
    pub is_forced: bool,
    /// The message that says why it cannot be chosen.
    pub obstacle: Option<&'static str>,
    pub advice: Option<Advice>,
    pub warnings: Vec<ToolWarning>,
}

impl Candidate {
    /// How the answers name it. A tool that changes is thereby no longer chosen.
    pub fn key(&self) -> String {
        format!("{:.KEY_DIGITS$}", self.fingerprint)
    }

    pub fn merges(&self) -> bool {
        self.advice.as_ref().is_some_and(Advice::always_waits)
    }

    pub fn must_wait(&self) -> bool {
        self.is_forced || self.merges() || self.is_floor && self.policy != ToolPolicy::Read
    }

    pub fn waits_at_first(&self) -> bool {
        self.must_wait() || !self.definition.only_reads() || self.policy != ToolPolicy::Read
    }
}

pub async fn load(
    visit: &Visit,
    answers: &Params,
) -> Result<(ConnectorReport, Vec<Candidate>), Reply> {
    visit.needs_admin()?;
    let connector = connectors::by_slug(visit, answers.get("connector")).await?;
    let reviewed: ReviewedTools = visit.read_integration_tool_policy(connector.id).await?;
    let drift: Drift = visit.read_integration_drift(connector.id).await?;

    let source = connector.system.source();
    let is_draft = connector.status == ConnectorStatus::Draft;
    let reviewed = reviewed.tools.into_iter().map(|tool| {
        let ReviewedTool { definition, fingerprint, policy, held, advice, .. } = tool;
        let blocked = (policy == ToolPolicy::Block).then_some("obstacle-blocked");
        Candidate {
            is_forced: source.always_holds(&definition.name),
            definition,
            fingerprint,
            policy,
            is_floor: true,
            obstacle: held.map(|_| "obstacle-held").or(blocked),
            advice,
            warnings: Vec::new(),
        }
    });
    let added = drift.added.into_iter().filter_map(|tool| {
        let obstacle =
            tool.error.map(|_| "not-adoptable").or((!is_draft).then_some("obstacle-held"));
        let advice = tool.advice;
        let is_closed = advice.as_ref().is_some_and(|it| it.floor() == ToolPolicy::Block);
        let obstacle = obstacle.or(is_closed.then_some("obstacle-catalog"));
        let (definition, fingerprint, policy) =
            (tool.live?, tool.fingerprint?, tool.suggested_policy?);
        Some(Candidate {
            is_forced: source.always_holds(&definition.name),
            definition,
            fingerprint,
            policy,
            is_floor: false,
            obstacle,
            advice,
            warnings: tool.warnings,
        })
    });
    Ok((connector, reviewed.chain(added).collect()))
}

pub fn chosen<'a>(all: &'a [Candidate], answers: &Params) -> Vec<&'a Candidate> {
    let keys = answers.all("tool");
    all.iter().filter(|tool| tool.obstacle.is_none() && keys.contains(&&*tool.key())).collect()
}

/// The answers keep only the switches that were flipped, so a tool that is added later starts safe.
pub fn waits(tool: &Candidate, answers: &Params) -> bool {
    tool.must_wait() || tool.waits_at_first() != answers.all("flipped").contains(&&*tool.key())
}

/// Makes the request that the answers stand for.
pub fn attachment(all: &[Candidate], answers: &Params) -> Body<Attachment> {
    let tools = chosen(all, answers).into_iter().map(|tool| {
        let (name, fingerprint) = (&tool.definition.name, &tool.fingerprint);
        body!(ToolChoice { name, fingerprint, requires_approval: waits(tool, answers) })
    });
    body!(Attachment {
        connector: answers.get("connector"),
        tools: tools.collect::<Vec<_>>(),
        node_id: answers.given("node_id"),
        agent_ids: answers.all("agent_ids"),
        new_agent: answers.given("new_agent"),
        project_id: answers.given("project_id"),
        scope: answers.lines("scope"),
        override_denies: answers.has(consent::DENIES),
        allow_immediate: answers.has(consent::GAINS),
        publish: answers.get("intent") == "publish",
        dry_run: answers.get("intent") == "preview",
    })
}

/// What saving these answers would do.
pub async fn preview(
    visit: &Visit,
    all: &[Candidate],
    answers: &Params,
) -> Result<Attached, Problem> {
    let answers = answers.with("intent", "preview");
    let attached: Attached = visit.attach(attachment(all, &answers)).await?;
    let given = consent::still_given(&answers, &attached);
    if given.has(consent::DENIES) == answers.has(consent::DENIES) {
        return Ok(attached);
    }
    // That run overrode denies which nobody agreed to.
    Ok(visit.attach(attachment(all, &given)).await?)
}
