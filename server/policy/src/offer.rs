//! What an agent is offered, and why it is not offered the rest. Both come from the door's checks.

use bawwab_model::{
    Builtin, Code, Effect, EffectiveConfig, GivenTool, Manifest, ManifestChoice, OfferedTool,
    Pattern, Primitive, Principal, Rule, Slug, Source, ToolDefinition, UsableConnector,
    WithheldTool,
};
use strum::IntoEnumIterator;

use crate::{
    Config, Permitted, Refusal, builtin,
    config::AgentRules,
    controls,
    grant::rule_of,
    pattern::{MatchBias, Named},
    schema::write_properties_as_objects,
};

/// Which tools to explain.
#[derive(Debug, Clone, Copy)]
pub enum Among<'a> {
    All,
    /// Those of the connectors that the manifest or an allow could be about, and the builtins.
    Related,
    /// The one of this full name.
    One(&'a str),
}

impl Config {
    /// Lists the connectors' tools that the agent may use: those that pass the checks from `grant`
    /// to `scope`. git's tools are left out.
    pub fn permitted(&self, principal: Principal) -> Vec<Permitted> {
        self.permitted_in(principal, None)
    }

    /// Like [`Self::permitted`], but with a slug it looks only at that connector.
    pub fn permitted_in(&self, principal: Principal, only: Option<&Slug>) -> Vec<Permitted> {
        let Some(agent_rules) = self.serving_rules(principal) else { return Vec::new() };
        let listed = agent_rules.candidates_in(only).into_iter().filter(|listing| !listing.is_git);
        listed.filter_map(|listing| agent_rules.permit(listing).ok()).collect()
    }

    /// Like [`Self::permitted`], with git's tools, and with those that wait for a scope as well.
    pub fn usable(&self, principal: Principal) -> Vec<UsableConnector> {
        let Some(agent_rules) = self.serving_rules(principal) else { return Vec::new() };
        let mut usable = Vec::<UsableConnector>::new();
        for listing in agent_rules.candidates() {
            let waits = match agent_rules.permit(listing) {
                Ok(tool) => !tool.requirements().is_empty(),
                Err(refusal) if refusal.code == Code::ScopeLocked => true,
                Err(_) => continue,
            };
            let connector = &listing.owner.connector;
            let mut entry =
                usable.pop_if(|it| it.slug == connector.slug).unwrap_or_else(|| UsableConnector {
                    slug: connector.slug.clone(),
                    name: connector.name.clone(),
                    personal: connector.system.is_personal(),
                    tools: Vec::new(),
                    held_tools: Vec::new(),
                });
            if waits { &mut entry.held_tools } else { &mut entry.tools }.push(listing.name.clone());
            usable.push(entry);
        }
        usable
    }

    /// Refuses a builtin that the agent's published manifest does not list, or that a grant denies.
    pub fn permit_builtin(&self, principal: Principal, builtin: Builtin) -> Result<(), Refusal> {
        let unpublished = Refusal::not_granted(Rule::Manifest);
        self.serving_rules(principal).ok_or(unpublished)?.permit_builtin(builtin)
    }

    /// Lists every tool, resource and prompt that the agent is told of, builtins included. With a
    /// slug, it leaves out the other connectors'.
    pub fn offer(&self, principal: Principal, only: Option<&Slug>) -> Vec<OfferedTool> {
        let permitted = self.permitted_in(principal, only);
        let mut tools: Vec<OfferedTool> = permitted.iter().map(Permitted::offer).collect();
        if let Some(pinned) = self.pinned(principal) {
            for (offered, tool) in tools.iter_mut().zip(&permitted) {
                let pins = |pattern| self.reaches(pattern, MatchBias::Loosens, tool.named());
                offered.is_unlisted =
                    offered.definition.primitive.is_none() && !pinned.iter().any(pins);
            }
        }
        if permitted.iter().any(Permitted::may_wait) {
            tools.push(builtin::approval_wait());
        }
        tools.extend(builtin::scope_request(&self.locked(principal)));
        let builtins = Builtin::iter().filter(|&tool| self.permit_builtin(principal, tool).is_ok());
        tools.extend(builtins.map(builtin::offer));
        tools
    }

    /// Returns the patterns of the only tools to list, if the agent can find and call the rest.
    fn pinned(&self, principal: Principal) -> Option<&[Pattern]> {
        let rules = self.serving_rules(principal)?;
        rules
            .permit_builtin(Builtin::ToolsCall)
            .and(rules.permit_builtin(Builtin::ToolsSearch))
            .ok()?;
        Some(&rules.manifest.tools.pinned)
    }

    /// Sorts every tool into those that the agent is given and those that are withheld, each with
    /// the rule behind it. Returns `None` if there is no such agent.
    pub fn effective_config(
        &self,
        principal: Principal,
        choice: ManifestChoice,
        among: Among<'_>,
    ) -> Option<EffectiveConfig> {
        let (version, empty) =
            (self.agent(principal.agent_id)?.manifest(choice), Manifest::default());
        let manifest = version.map_or(&empty, |version| &version.manifest);
        let person = principal.user_id.map_or(Ok(None), |_| self.check_person(principal));
        let person =
            person.map_err(|_| Refusal { code: Code::Unauthenticated, rule: Rule::People });
        let agent_rules = self.agent_rules(principal.agent_id, manifest)?;
        let listings = match among {
            Among::All => self.listings(),
            Among::Related => agent_rules.related(),
            Among::One(name) => Vec::from_iter(self.by_full_name(name)),
        };
        let agent_rules = person.map(|person| agent_rules.within(principal, person));
        let agent_rules = || agent_rules.as_ref().map_err(Refusal::clone);

        let tools = listings.into_iter().map(|listing| {
            let permitted = agent_rules().and_then(|it| it.permit(listing));
            (listing.full_name.clone(), permitted.map(|permitted| permitted.given()))
        });
        let builtins = Builtin::iter()
            .filter(|tool| !matches!(among, Among::One(name) if name != tool.to_string()));
        let builtins = builtins.map(|tool| {
            let permitted = agent_rules().and_then(|it| it.permit_builtin(tool));
            (tool.to_string(), permitted.map(|()| given_builtin(tool)))
        });

        let mut config = EffectiveConfig::default();
        for (name, verdict) in tools.chain(builtins) {
            match verdict {
                Ok(given) => config.tools.push(given),
                Err(Refusal { code, rule }) => {
                    config.withheld.push(WithheldTool { name, code, rule })
                }
            }
        }
        Some(config)
    }
}

impl AgentRules<'_> {
    pub(crate) fn permit_builtin(&self, builtin: Builtin) -> Result<(), Refusal> {
        let refuse = |rule: Rule| Err(Refusal::not_granted(rule));
        if !self.manifest.tools.has(builtin) {
            return refuse(Rule::Manifest);
        }
        let name = builtin.to_string();
        match self.deciding_grant(Named { bare: &name, full: &name, source: Source::Builtin }) {
            Some((level, grant)) if grant.effect == Effect::Deny => refuse(rule_of(level, grant)),
            _ => Ok(()),
        }
    }
}

fn given_builtin(builtin: Builtin) -> GivenTool {
    let OfferedTool { definition, wire_name, .. } = builtin::offer(builtin);
    GivenTool {
        name: definition.name,
        wire_name,
        connection_id: None,
        requires_approval: false,
        grant_id: None,
        held_by: Vec::new(),
    }
}

impl Permitted {
    /// Returns the tool as the agent is shown it. One whose calls wait also declares the control
    /// arguments.
    pub fn offer(&self) -> OfferedTool {
        let tool = self.tool();
        let mut definition =
            ToolDefinition { name: self.full_name().to_owned(), ..tool.definition.clone() };
        let requires_approval = !self.requirements().is_empty();
        if requires_approval && definition.primitive.is_none() {
            controls::declare(&mut definition.input_schema);
        }
        definition.output_schema.take_if(|_| !self.lists_output_schema());
        definition.output_schema.iter_mut().for_each(write_properties_as_objects);
        write_properties_as_objects(&mut definition.input_schema);
        if definition.primitive.is_none() {
            self.aliases().apply_to(&mut definition.input_schema);
        }
        if let Some(annotations) = &mut definition.annotations {
            annotations.shift_remove(ToolDefinition::TASK_ONLY);
        }
        let is_named_by_us = self.owner().connector.system.mcp().is_none();
        OfferedTool {
            definition,
            wire_name: tool.wire_name.clone(),
            requires_approval,
            is_named_by_us,
            is_unlisted: false,
        }
    }

    /// Whether an agent's request for it can be held.
    fn may_wait(&self) -> bool {
        let primitive = &self.tool().definition.primitive;
        !self.requirements().is_empty()
            && !matches!(primitive, Some(Primitive::Instructions | Primitive::Completions))
    }

    fn given(&self) -> GivenTool {
        GivenTool {
            name: self.full_name().to_owned(),
            wire_name: self.tool().wire_name.clone(),
            connection_id: Some(self.connection_id()),
            requires_approval: !self.requirements().is_empty(),
            grant_id: Some(self.grant_id()),
            held_by: self.requirements().iter().map(|asked| asked.rule.clone()).collect(),
        }
    }
}
