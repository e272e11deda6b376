//! git at the door: two tools that pass the same checks as any other, and cannot wait.

use std::sync::{Arc, OnceLock};

use bawwab_model::{
    Code, GitAction, GitCall, GitService, JsonObject, Manifest, Principal, Problem, Requirement,
    Rule, Tool, ToolDefinition, ToolId, ToolPolicy,
};
use serde_json::json;

use super::{
    authorize::Request,
    stages::{Cleared, Permitted},
};
use crate::{
    Config, ConnectorState, Refusal, branches,
    config::{Listing, Reviewed},
};

impl Config {
    /// Runs every check on a git request. `within_rate` is asked last, as for any call.
    pub fn clear_git(
        &self,
        principal: Principal,
        git: &GitCall,
        within_rate: impl FnOnce() -> bool,
    ) -> Result<Cleared, Problem> {
        let (name, no_manifest) = (git.tool(), Manifest::default());
        let agent_rules = self.admit(Request::new(principal, &name), &no_manifest)?;
        let listing = self.by_full_name(&name).filter(|listing| listing.is_git);
        let tool =
            agent_rules.authorize(listing, None).map_err(|refusal| explain(refusal, &name))?;
        tool.check_git(git)?;
        let call = tool.admit_call(git.arguments(), within_rate)?;
        Ok(Cleared { call, approved: false, git: Some(git.clone()) })
    }
}

impl Permitted {
    /// The `limits` check: the repository is in scope, and a push keeps to its branches.
    fn check_git(&self, git: &GitCall) -> Result<(), Problem> {
        let repository = git.repository.to_string();
        if let Some(scope) = self.scope().filter(|scope| scope.named_by(&repository).is_none()) {
            let values = scope.quoted();
            let why = format!("`{repository}` is out of scope. You may work on {values}.");
            return Err(Code::OutOfScope.because(why).by(Rule::Scope));
        }
        let GitAction::Push(push) = &git.action else { return Ok(()) };
        let settings = self.owner().connector.system.git();
        let (allowed, forceable) =
            settings.map(|git| (&*git.push_branches, &*git.force_branches)).unwrap_or_default();
        branches::check(push, allowed)
            .and_then(|()| branches::check_forced(push, forceable))
            .map_err(|why| Code::OutsideLimits.because(why).by(Rule::PushRules))
    }
}

impl Listing {
    /// The two tools of a connector that is a git remote. Its git settings are their review.
    pub(crate) fn of_git(owner: &Arc<ConnectorState>) -> Vec<Self> {
        let connector = &owner.connector;
        let listing = |service: GitService| {
            let name = service.tool().to_owned();
            let hint = ("readOnlyHint".to_owned(), json!(service == GitService::Fetch));
            let annotations = Some(JsonObject::from_iter([hint]));
            let tool = Tool {
                id: ToolId::generate(),
                connector_id: connector.id,
                wire_name: String::new(),
                definition: ToolDefinition {
                    name: name.clone(),
                    annotations,
                    ..Default::default()
                },
                fingerprint: String::new(),
                policy: ToolPolicy::Read,
                // It has no scope argument: its repository is checked instead.
                unscoped: true,
                limits: None,
                redact: Vec::new(),
                allow_credentials: false,
                mask_credentials: false,
                held: None,
                missing_arguments: Vec::new(),
                has_own_limits: true,
                reviewed_at: connector.created_at,
            };
            let reviewed = Reviewed::compile(tool, None).map(Arc::new);
            let full_name = format!("{}.{name}", connector.slug);
            Self {
                owner: owner.clone(),
                name,
                full_name,
                place: None,
                compiled: OnceLock::from(reviewed),
                unseen_by: Vec::new(),
                is_git: true,
            }
        };
        match connector.system.git() {
            Some(_) => [GitService::Fetch, GitService::Push].map(listing).into(),
            None => Vec::new(),
        }
    }
}

/// `hitl.default` does not reach git, and any other rule that would hold it refuses it.
pub(super) fn without_waiting(asked: Vec<Requirement>) -> Result<Vec<Requirement>, Refusal> {
    match asked.into_iter().find(|asked| asked.rule != Rule::HitlDefault) {
        Some(Requirement { rule, .. }) => Err(Refusal { code: Code::ToolBlocked, rule }),
        None => Ok(Vec::new()),
    }
}

/// git prints only the message, so that must name the rule.
fn explain(refusal: Refusal, tool: &str) -> Problem {
    let why = match (refusal.code, &refusal.rule) {
        (Code::NotGranted, _) => "is not granted to this agent, with this token.".to_owned(),
        (_, Rule::ApprovalPolicy { id, tool_pattern, .. }) => format!(
            "needs approval under the policy {id} for `{tool_pattern}`, and git cannot wait for one."
        ),
        (_, Rule::HitlRule { level, tool_pattern, .. }) => format!(
            "is blocked or needs approval under the {level}'s rule for `{tool_pattern}`, and git cannot wait for one."
        ),
        _ => return refusal.explain(tool),
    };
    refusal.code.because(format!("`{tool}` {why}")).by(refusal.rule)
}
