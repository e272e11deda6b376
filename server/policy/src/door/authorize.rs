//! The checks that do not look at a call's arguments. Every kind of call starts here.

use std::{ops::Deref, sync::Arc};

use bawwab_model::{
    AgentStatus, Builtin, Code, FieldError, JsonObject, Manifest, ManifestChoice, Principal,
    Problem, Rule,
};
use serde_json::Value;

use super::{findings::Findings, stages::Permitted};
use crate::{
    Config, Refusal, builtin,
    config::{AgentRules, Listing},
    grant::rule_of,
};

/// Who asks for which tool.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub principal: Principal,
    /// A full name or a wire name.
    pub tool: &'a str,
    /// Which of the agent's manifests applies. Only the Playground tries a draft.
    pub manifest: ManifestChoice,
}

/// What a request may call.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every call is of the large one")]
pub enum Authorized {
    Builtin(OwnTool),
    Tool(AuthorizedTool),
}

/// A tool that Bawwab serves itself.
#[derive(Debug, Clone, Copy)]
pub enum OwnTool {
    ApprovalWait,
    ScopeRequest,
    /// One that the agent's manifest lists.
    Listed(Builtin),
}

/// A connector's tool that is permitted, for an agent that is active and not stopped.
#[derive(Debug)]
pub struct AuthorizedTool(pub(super) Permitted);

impl Deref for AuthorizedTool {
    type Target = Permitted;

    fn deref(&self) -> &Permitted {
        &self.0
    }
}

impl<'a> Request<'a> {
    /// Makes a request under the agent's published manifest.
    pub fn new(principal: Principal, tool: &'a str) -> Self {
        Self { principal, tool, manifest: ManifestChoice::Published }
    }
}

impl Config {
    /// Runs the checks from `agent` to `scope`. `findings` is told which rules took part.
    pub fn authorize(
        &self,
        request: Request<'_>,
        mut findings: Option<&mut Findings>,
    ) -> Result<Authorized, Problem> {
        let explain = |refusal: Refusal| refusal.explain(&format!("{:.300}", request.tool));
        let own = OwnTool::named(request.tool);
        if let Some(findings) = &mut findings {
            findings.is_builtin = own.is_some();
        }
        let no_manifest = Manifest::default();
        let agent_rules = self.admit(request, &no_manifest)?;
        match own {
            Some(tool) => agent_rules.permit_own(tool).map(|()| Authorized::Builtin(tool)),
            None => {
                agent_rules.authorize(self.listing(request.tool), findings).map(Authorized::Tool)
            }
        }
        .map_err(explain)
    }

    /// Runs the checks `agent` and `stop`, and returns the agent's rules.
    pub(super) fn admit<'a>(
        &'a self,
        request: Request<'_>,
        no_manifest: &'a Manifest,
    ) -> Result<AgentRules<'a>, Problem> {
        let (principal, agent_id) = (request.principal, request.principal.agent_id);
        let active = self.agent(agent_id).filter(|agent| agent.status == AgentStatus::Active);
        let agent_rules = active.and_then(|agent| {
            let version = agent.manifest(request.manifest);
            self.agent_rules(agent_id, version.map_or(no_manifest, |version| &version.manifest))
        });
        let paused = || Code::Unauthenticated.because("This agent is paused.");
        let agent_rules = agent_rules.ok_or_else(paused)?;
        let person = self.check_person(principal)?;
        // Waiting sends nothing, and is how an agent learns that its held call is stopped.
        if !builtin::is_named(builtin::APPROVAL_WAIT, request.tool) {
            self.check_not_stopped(principal, request.tool)?;
        }
        Ok(agent_rules.within(principal, person))
    }
}

impl OwnTool {
    fn named(name: &str) -> Option<Self> {
        if builtin::is_named(builtin::APPROVAL_WAIT, name) {
            Some(Self::ApprovalWait)
        } else if builtin::is_named(builtin::SCOPE_REQUEST, name) {
            Some(Self::ScopeRequest)
        } else {
            builtin::named(name).map(Self::Listed)
        }
    }

    /// Returns the one string argument that this tool takes, or refuses a call that lacks it.
    pub fn argument(self, arguments: &JsonObject) -> Result<&str, Problem> {
        let name = match self {
            Self::ApprovalWait => "approval_id",
            Self::ScopeRequest => "connector",
            Self::Listed(tool) => tool.argument(),
        };
        arguments.get(name).and_then(Value::as_str).ok_or_else(|| {
            let error = FieldError::invalid(format!("arguments.{name}"), "must be a string");
            Problem::fields(Code::InvalidArguments, vec![error])
        })
    }
}

impl AgentRules<'_> {
    fn permit_own(&self, tool: OwnTool) -> Result<(), Refusal> {
        match tool {
            OwnTool::ScopeRequest if self.locked().is_empty() => {
                Err(Refusal::not_granted(Rule::DefaultDeny))
            }
            OwnTool::ApprovalWait | OwnTool::ScopeRequest => Ok(()),
            OwnTool::Listed(tool) => self.permit_builtin(tool),
        }
    }

    pub(super) fn authorize(
        &self,
        listing: Option<&Arc<Listing>>,
        findings: Option<&mut Findings>,
    ) -> Result<AuthorizedTool, Refusal> {
        let listing = listing.ok_or(Refusal::not_granted(Rule::DefaultDeny))?;
        let permitted = self.permit(listing);
        if let Some(findings) = findings {
            let deciding = self.deciding_grant(listing.named());
            findings.grant = deciding.map(|(level, grant)| rule_of(level, grant));
        }
        permitted.map(AuthorizedTool)
    }
}
