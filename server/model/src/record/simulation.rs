//! Trying changes of rules on the calls that are on the record.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;
use strum::IntoEnumIterator;
use utoipa::ToSchema;

use crate::{
    AgentId, ApprovalPolicyId, ApprovalPolicyPatch, CallId, ConnectorId, ConnectorKind, FieldError,
    Flaw, GrantId, GrantPatch, HoldSeconds, JsonObject, Manifest, Name, Narrowing,
    NewApprovalPolicy, NewGrant, NewStandingApproval, Problem, Publication, Review, Rule,
    SimulationId, StandingApprovalId, UseConnector, UserId, parse_body, trim, words,
};

/// A request to try changes on past calls.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSimulation {
    /// From 1 to 200 requests. They are tried together, in this order.
    pub changes: Vec<ProposedChange>,
    /// The earliest start of a call to try them on. 30 days ago if left out.
    #[serde(default, deserialize_with = "crate::values::time::optional")]
    pub since: Option<DateTime<Utc>>,
    /// How long to wait for the answer before going on in the background. 10 if left out.
    pub wait_seconds: Option<HoldSeconds>,
}

/// A REST request that has not been sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProposedChange {
    pub method: String,
    /// Such as `/v1/tool-grants`.
    pub path: String,
    #[schema(value_type = Option<Object>)]
    pub body: Option<JsonObject>,
}

/// A request that changes how calls are decided.
#[derive(Debug)]
pub enum RuleChange {
    CreateGrant(NewGrant),
    UpdateGrant(GrantId, GrantPatch),
    NarrowGrant(GrantId, Narrowing),
    DeleteGrant(GrantId),
    CreatePolicy(NewApprovalPolicy),
    UpdatePolicy(ApprovalPolicyId, ApprovalPolicyPatch),
    DeletePolicy(ApprovalPolicyId),
    GiveStanding(Box<NewStandingApproval>),
    JoinStanding(StandingApprovalId),
    RevokeStanding(StandingApprovalId),
    WriteManifest(AgentId, Manifest),
    Publish(AgentId, Publication),
    UseConnector(AgentId, UseConnector),
    /// The kind is the one that the path names, if it names one.
    ReviewTools(Option<ConnectorKind>, ConnectorId, Review),
}

impl ProposedChange {
    /// Reads it as its route would. The errors name `path`, or a field of `body`.
    pub fn read(&self) -> Result<RuleChange, Problem> {
        use RuleChange::*;
        let (method, path) = (trim(&self.method).to_uppercase(), trim(&self.path));
        let parts: Vec<&str> = path.strip_prefix("/v1/").unwrap_or_default().split('/').collect();
        let unknown = || {
            let why = "with its `method` must be a request that changes a grant, an approval policy, a standing approval, a manifest or a tool policy";
            FieldError::invalid("path", why)
        };
        Ok(match (method.as_str(), parts.as_slice()) {
            ("POST", ["tool-grants"]) => CreateGrant(self.body()?),
            ("PATCH", ["tool-grants", id]) => UpdateGrant(id_in(id)?, self.body()?),
            ("POST", ["tool-grants", id, "narrow"]) => NarrowGrant(id_in(id)?, self.body()?),
            ("DELETE", ["tool-grants", id]) => DeleteGrant(id_in(id)?),
            ("POST", ["approval-policies"]) => CreatePolicy(self.body()?),
            ("PATCH", ["approval-policies", id]) => UpdatePolicy(id_in(id)?, self.body()?),
            ("DELETE", ["approval-policies", id]) => DeletePolicy(id_in(id)?),
            ("POST", ["standing-approvals"]) => GiveStanding(self.body()?),
            ("POST", ["standing-approvals", id, "join"]) => JoinStanding(id_in(id)?),
            ("DELETE", ["standing-approvals", id]) => RevokeStanding(id_in(id)?),
            ("PUT", ["agents", id, "manifest"]) => WriteManifest(id_in(id)?, self.body()?),
            ("POST", ["agents", id, "publish"]) => Publish(id_in(id)?, self.body()?),
            ("POST", ["agents", id, "uses"]) => UseConnector(id_in(id)?, self.body()?),
            ("PUT", [list @ .., id, "tool-policy"]) => {
                let list = format!("/v1/{}", list.join("/"));
                let kind = ConnectorKind::iter().find(|kind| kind.path() == list);
                if kind.is_none() && list != "/v1/integrations" {
                    return Err(unknown().into());
                }
                ReviewTools(kind, id_in(id)?, self.body()?)
            }
            _ => return Err(unknown().into()),
        })
    }

    fn body<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        let text = json!(self.body.clone().unwrap_or_default()).to_string();
        parse_body(text.as_bytes()).map_err(|problem| problem.within("body"))
    }
}

fn id_in<Id: std::str::FromStr>(part: &str) -> Result<Id, FieldError> {
    part.parse().map_err(|_| Flaw::NotFound.at("path"))
}

words!(
    /// Where a simulation stands. Only one that is `done` has tried every call. One is `stopped`
    /// if there were too many calls, and has then tried the newest.
    SimulationStatus { Running, Done, Stopped, Cancelled, Failed }
);

words!(
    /// What the door makes of a call. It is `undecidable` if that needs a value which was
    /// redacted, cut or not recorded. A call that standing approvals let through is `allowed`.
    Ruling { Allowed, Held, Refused, Undecidable }
);

/// How many calls fare otherwise with some changes than without them, by how they fare with them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Differences {
    pub newly_refused: u64,
    pub newly_held: u64,
    pub newly_allowed: u64,
    /// The calls that may fare otherwise, depending on a value that the record lacks.
    pub undecidable: u64,
}

/// What some changes would have done to past calls.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Simulation {
    pub id: SimulationId,
    pub status: SimulationStatus,
    /// The earliest start of a call that it covers. It is later than was asked if it is `stopped`.
    pub since: DateTime<Utc>,
    pub until: DateTime<Utc>,
    /// How many calls it has tried, from the oldest.
    pub calls: u64,
    /// How many it has to try in all.
    pub total: u64,
    #[serde(flatten)]
    pub differences: Differences,
    /// The newest 5 calls of each of the four kinds.
    pub examples: Vec<SimulatedCall>,
    /// The 100 agents with the most calls that fare otherwise.
    pub agents: Vec<AffectedAgent>,
    /// The agents whose manifest the changes leave as a draft, which no call follows.
    pub unpublished: Vec<AgentId>,
    /// Whether it covers only the calls whose values you may read, since you are no admin or auditor.
    pub only_readable: bool,
}

/// A call that fares otherwise with the changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SimulatedCall {
    pub call_id: CallId,
    pub agent_id: AgentId,
    pub user_id: Option<UserId>,
    pub tool: String,
    pub started_at: DateTime<Utc>,
    pub before: Ruling,
    pub after: Ruling,
    /// The rule that would refuse it, hold it or let it through in advance.
    pub rule: Option<Rule>,
}

/// An agent some of whose calls fare otherwise with the changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AffectedAgent {
    pub id: AgentId,
    pub name: Name,
    #[serde(flatten)]
    pub differences: Differences,
}

impl Differences {
    /// Counts a call that would now fare like this.
    pub fn count(&mut self, ruling: Ruling) {
        *match ruling {
            Ruling::Allowed => &mut self.newly_allowed,
            Ruling::Held => &mut self.newly_held,
            Ruling::Refused => &mut self.newly_refused,
            Ruling::Undecidable => &mut self.undecidable,
        } += 1;
    }

    /// Returns how many calls it counts in all.
    pub fn total(&self) -> u64 {
        self.newly_refused + self.newly_held + self.newly_allowed + self.undecidable
    }
}

impl SimulatedCall {
    /// Returns the count that it is an example of.
    pub fn kind(&self) -> Ruling {
        if self.before == Ruling::Undecidable { self.before } else { self.after }
    }
}
