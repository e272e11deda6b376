//! Running a recorded call through the checks again.

use bawwab_model::{
    CallRecord, JsonObject, Manifest, OpenRequirement, Principal, RecordedOutcome, Rule,
    StandingApproval,
};
use serde_json::Value;

use super::{
    authorize::{Authorized, AuthorizedTool, Request},
    stages::{Call, Gated, Held, Permitted},
};
use crate::{Config, gate, lost::Lost};

/// What the checks that need no arguments make of one principal's calls to one tool.
#[derive(Debug, Clone)]
pub enum Route {
    Refused(Option<Rule>),
    Builtin,
    Git,
    Tool(Box<Permitted>),
}

/// A call from the record.
#[derive(Clone, Copy)]
pub struct PastCall<'a> {
    /// `None` if they were not recorded.
    pub arguments: Option<&'a JsonObject>,
    pub was_cut: bool,
    /// Its whole record, and what it waited for. Only a call that is not [whole](Self::is_whole)
    /// needs them.
    pub record: Option<(&'a CallRecord, &'a [OpenRequirement])>,
}

/// What the checks make of a recorded call.
#[derive(Debug)]
pub enum Replayed {
    Allowed,
    Held(Box<Held>),
    Refused(Option<Rule>),
    /// It depends on a value that the record lacks. If `waits` is set, only whom it waits for does.
    Unknown {
        waits: Option<Rule>,
    },
}

impl Config {
    /// Runs the checks from `agent` to `scope`, for a recorded call of any kind.
    pub fn route(&self, principal: Principal, tool: &str) -> Route {
        let (request, no_manifest) = (Request::new(principal, tool), Manifest::default());
        let route = match self.by_full_name(tool).filter(|listing| listing.is_git) {
            Some(git) => self.admit(request, &no_manifest).and_then(|rules| {
                rules.authorize(Some(git), None).map(|_| Route::Git).map_err(|it| it.explain(tool))
            }),
            None => self.authorize(request, None).map(|authorized| match authorized {
                Authorized::Builtin(_) => Route::Builtin,
                Authorized::Tool(AuthorizedTool(tool)) => Route::Tool(Box::new(tool)),
            }),
        };
        route.unwrap_or_else(|refusal| Route::Refused(refusal.rule.map(|rule| *rule)))
    }
}

impl Route {
    /// Whether every call fares the same by both routes, whatever its arguments.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Refused(_), Self::Refused(_))
            | (Self::Builtin, Self::Builtin)
            | (Self::Git, Self::Git) => true,
            (Self::Tool(one), Self::Tool(other)) => {
                let (own, others) = (one.tool(), other.tool());
                (&own.fingerprint, &own.limits, own.allow_credentials, own.unscoped)
                    == (
                        &others.fingerprint,
                        &others.limits,
                        others.allow_credentials,
                        others.unscoped,
                    )
                    && one.requirements == other.requirements
                    && one.connection_id == other.connection_id
            }
            _ => false,
        }
    }

    /// Runs the checks from `arguments` to `approval`, but for `rate`. `today` is the route under
    /// the rules that are in force, which tells what the call's record can vouch for.
    pub fn replay(&self, call: PastCall<'_>, today: &Self) -> Replayed {
        let recorded_rule = call.record.and_then(|(record, _)| record.rule.as_ref());
        match (self, call.arguments) {
            (Self::Refused(rule), _) => Replayed::Refused(rule.clone()),
            // No change that can be tried moves a scope or a connector's branch rules.
            (Self::Git, _) if matches!(recorded_rule, Some(Rule::Scope | Rule::PushRules)) => {
                Replayed::Refused(recorded_rule.cloned())
            }
            (Self::Builtin | Self::Git, _) => Replayed::Allowed,
            (Self::Tool(_), None) => Replayed::Unknown { waits: None },
            (Self::Tool(tool), Some(arguments)) if call.is_whole() => {
                match AuthorizedTool((**tool).clone()).clear(arguments.clone(), || true) {
                    Ok(gated) => gated.into(),
                    Err(refusal) => Replayed::Refused(refusal.rule.map(|rule| *rule)),
                }
            }
            (Self::Tool(tool), Some(arguments)) => {
                let lost = Lost { arguments, was_cut: call.was_cut };
                replay_in_part(tool, lost, Known::of(call, tool, today))
            }
        }
    }
}

impl PastCall<'_> {
    /// Whether the record has its arguments exactly as they were sent.
    pub fn is_whole(&self) -> bool {
        self.lost().is_some_and(|lost| lost.names().next().is_none())
    }

    /// Whether a standing approval's conditions or budget name a value that the record lacks.
    pub fn hides_from(&self, StandingApproval { when, budget, .. }: &StandingApproval) -> bool {
        let mut paths = when.iter().map(|it| &it.argument).chain(&budget.sum).chain(&budget.per);
        self.lost().is_none_or(|lost| paths.any(|path| lost.is_at(path)))
    }

    fn lost(&self) -> Option<Lost<'_>> {
        self.arguments.map(|arguments| Lost { arguments, was_cut: self.was_cut })
    }
}

/// What a call's record shows of the values that it lacks.
#[derive(Default)]
struct Known {
    /// They fitted this definition's schema, the scope and the SQL guard.
    fit: bool,
    kept_to_limits: bool,
    had_a_key: Option<bool>,
    /// This rule refused them, and would again.
    refused_by: Option<Rule>,
}

impl Known {
    fn of(call: PastCall<'_>, tool: &Permitted, today: &Route) -> Self {
        let tool = tool.tool();
        let Some((record, waited_for)) =
            call.record.filter(|(it, _)| it.fingerprint.as_ref() == Some(&tool.fingerprint))
        else {
            return Self::default();
        };
        let passed =
            record.outcome != RecordedOutcome::Refused || record.rule == Some(Rule::RateLimit);
        let then = match today {
            Route::Tool(today) => {
                Some(today.tool()).filter(|it| it.reviewed_at <= record.started_at)
            }
            _ => None,
        };
        let has_same_limits = then.is_some_and(|then| then.limits == tool.limits);
        let had_a_key = waited_for.iter().any(|it| it.requirement.rule == Rule::Credential);
        let was_searched = record.outcome != RecordedOutcome::Refused
            && then.is_none_or(|it| !it.allow_credentials);
        let refused_by = record.rule.clone().filter(|rule| match rule {
            Rule::InputSchema | Rule::SqlGuard => true,
            Rule::Limits => has_same_limits,
            _ => false,
        });
        Self {
            fit: passed || record.rule == Some(Rule::Limits),
            kept_to_limits: passed && has_same_limits,
            had_a_key: was_searched.then_some(had_a_key),
            refused_by,
        }
    }
}

/// Decides as much as the values that were kept allow. A lost value that nothing has checked is
/// taken to be of the type that the schema asks for.
fn replay_in_part(permitted: &Permitted, lost: Lost<'_>, known: Known) -> Replayed {
    let (tool, instance) = (permitted.tool(), Value::Object(lost.arguments.clone()));
    let unknown = Replayed::Unknown { waits: None };
    let needs_limits = lost.matters_to_limits(tool);
    if known.refused_by.is_some() {
        return Replayed::Refused(known.refused_by);
    } else if !needs_limits
        && permitted.reviewed.limits.iter().any(|it| it.check(&instance).is_err())
    {
        return Replayed::Refused(Some(Rule::Limits));
    }
    let is_checked_further =
        permitted.scope.is_some() || permitted.owner().connector.system.database().is_some();
    let surely_fits = || {
        !is_checked_further
            && !lost.matters_to_schema(tool)
            && permitted.reviewed.check(&instance).is_ok()
    };
    if needs_limits && !known.kept_to_limits || !known.fit && !surely_fits() {
        return unknown;
    }

    let mut permitted = permitted.clone();
    let asked = permitted.requirements.len();
    permitted
        .requirements
        .retain(|it| !gate::conditions_of(it).iter().any(|it| lost.is_at(&it.argument)));
    let mut is_sure = permitted.requirements.len() == asked;
    match known.had_a_key {
        Some(false) => {}
        _ if !lost.may_be_a_misplaced_key(tool) => {}
        Some(true) => permitted.requirements.push(gate::one_person(Rule::Credential)),
        None => is_sure = false,
    }
    match (Call { permitted, arguments: lost.arguments.clone() }).gated().into() {
        replayed if is_sure => replayed,
        Replayed::Held(held) => Replayed::Unknown { waits: held.rule().cloned() },
        _ => unknown,
    }
}

impl From<Gated> for Replayed {
    fn from(gated: Gated) -> Self {
        match gated {
            Gated::Run(_) => Self::Allowed,
            Gated::Hold(held) => Self::Held(Box::new(held)),
        }
    }
}
