//! What giving some of a connector's tools to agents changes in their grants and manifests.

mod outcome;

use bawwab_model::{
    Agent, AgentId, Connector, Effect, Grant, HitlAction, HitlRule, Manifest, ManifestChoice,
    NewGrant, NodeId, OnTimeout, Pattern, Rule, Source, ToolChoice, ToolPolicy,
};

use crate::{
    Config,
    config::AgentRules,
    pattern::{MatchBias, Named},
};

pub use self::outcome::{ToolOutlook, gain, prospects};

/// A tool that was chosen for an attachment, and that a pattern can name alone.
#[derive(Debug)]
pub struct Chosen {
    name: String,
    full_name: String,
    source: Source,
    pub requires_approval: bool,
}

impl Chosen {
    /// Names the chosen tool within its connector. Returns `None` for a name such as `*`, which
    /// would be read back as a pattern for other tools.
    pub fn new(connector: &Connector, choice: &ToolChoice) -> Option<Self> {
        let chosen = Self {
            name: choice.name.clone(),
            full_name: format!("{}.{}", connector.slug, choice.name),
            source: connector.system.source(),
            requires_approval: choice.requires_approval,
        };
        (chosen.full_name.parse::<Pattern>() == Ok(chosen.pattern())).then_some(chosen)
    }

    /// Returns the pattern that matches exactly this tool's full name.
    pub fn pattern(&self) -> Pattern {
        Pattern::Exact(self.full_name.clone())
    }

    fn named(&self) -> Named<'_> {
        Named { bare: &self.name, full: &self.full_name, source: self.source }
    }
}

/// The agent or org unit that the grants are written on.
#[derive(Debug, Clone, Copy)]
pub enum Subject {
    Agent(AgentId),
    Node(NodeId),
}

impl Subject {
    /// Returns the `agent_id` and `node_id` of a rule on this subject.
    pub fn ids(self) -> (Option<AgentId>, Option<NodeId>) {
        match self {
            Self::Agent(id) => (Some(id), None),
            Self::Node(id) => (None, Some(id)),
        }
    }
}

/// An allow to be made, and the deny that it competes with.
#[derive(Debug)]
pub struct Allow {
    pub grant: NewGrant,
    /// The deny that decides the tool today.
    pub beats: Option<Grant>,
}

/// Plans the exact allow for a tool, unless it would change nothing.
pub fn allow(
    config: &Config,
    subject: Subject,
    tool: &Chosen,
    override_denies: bool,
) -> Option<Allow> {
    let no_manifest = Manifest::default();
    let agent_rules = match subject {
        Subject::Agent(id) => config.agent_rules(id, &no_manifest)?,
        Subject::Node(id) => config.inherited_rules(Some(id), &no_manifest),
    };
    let deciding = agent_rules.deciding_grant(tool.named());
    // An exact deny at the same level wins the tie.
    if let Some((level, grant)) = deciding
        && level == agent_rules.levels.first()?.level
        && match grant.effect {
            Effect::Allow => !(override_denies && grant.yields_to_denies),
            Effect::Deny => matches!(grant.tool_pattern, Pattern::Exact(_)),
        }
    {
        return None;
    }
    let deciding = deciding.map(|(_, grant)| grant);
    let (agent_id, node_id) = subject.ids();
    let grant = NewGrant {
        agent_id,
        node_id,
        tool_pattern: tool.pattern(),
        effect: Effect::Allow,
        source: None,
        role: None,
        // One that yields leaves an inherited pin in force by itself.
        connection_id: deciding.and_then(|grant| grant.connection_id).filter(|_| override_denies),
        yields_to_denies: !override_denies,
    };
    Some(Allow { grant, beats: deciding.filter(|grant| grant.effect == Effect::Deny).cloned() })
}

/// Returns the agent's latest manifest with the tools added.
pub fn manifest(config: &Config, agent: &Agent, tools: &[Chosen]) -> Manifest {
    with_tools(config, agent, ManifestChoice::Draft, tools)
}

/// Whether publishing the agent's draft would do more than give it the tools.
pub fn has_other_changes(config: &Config, agent: &Agent, tools: &[Chosen]) -> bool {
    let Some(draft) = agent.draft.as_ref().map(|draft| &draft.manifest) else { return false };
    let needed = with_tools(config, agent, ManifestChoice::Published, tools);
    !(have_same_entries(&draft.tools.allow, &needed.tools.allow)
        && have_same_entries(&draft.tools.builtin, &needed.tools.builtin)
        && have_same_entries(&draft.tools.pinned, &needed.tools.pinned)
        && have_same_entries(&draft.hitl.rules, &needed.hitl.rules)
        && draft.hitl.default == needed.hitl.default)
}

fn have_same_entries<T: PartialEq>(one: &[T], other: &[T]) -> bool {
    one.iter().all(|it| other.contains(it)) && other.iter().all(|it| one.contains(it))
}

/// Adds only exact entries, so that nothing changes for any other tool.
fn with_tools(config: &Config, agent: &Agent, from: ManifestChoice, tools: &[Chosen]) -> Manifest {
    let mut manifest = agent.manifest(from).map_or_else(Manifest::first, |it| it.manifest.clone());
    for tool in tools {
        let lists = |pattern: &Pattern| config.reaches(pattern, MatchBias::Loosens, tool.named());
        if !manifest.tools.allow.iter().any(lists) {
            manifest.tools.allow.push(tool.pattern());
        }
        if !tool.requires_approval
            && config
                .agent_rules(agent.id, &manifest)
                .is_some_and(|agent_rules| waits_by_default(&agent_rules, tool))
        {
            manifest.hitl.rules.push(HitlRule {
                tool_pattern: tool.pattern(),
                action: HitlAction::Auto,
                approver_role: None,
                sla_seconds: None,
                on_timeout: OnTimeout::default(),
            });
        }
    }
    manifest
}

/// Whether `hitl.default` holds the tool's calls. That is the only hold that attaching lifts: a
/// rule that someone wrote stays.
fn waits_by_default(agent_rules: &AgentRules<'_>, tool: &Chosen) -> bool {
    let requirements = agent_rules.gate(tool.named(), ToolPolicy::Read);
    requirements.is_ok_and(|all| all.iter().any(|it| it.rule == Rule::HitlDefault))
}
