//! Finds rules that name nothing, and workflow steps that cannot do what was meant.

use bawwab_model::{
    Agent, EVENT, HitlRule, ManifestChoice, NodeAction, NodeInput, Pattern, Principal, Role,
    TenantId, User, Warning, WarningCode, Workflow, trim,
};

use crate::{Among, Config};

/// Collects the warnings about one thing. In each method, `field` is the path that a warning names.
pub struct Mistakes<'a> {
    config: &'a Config,
    users: &'a [User],
    pub found: Vec<Warning>,
}

impl<'a> Mistakes<'a> {
    /// Starts with none.
    pub fn new(config: &'a Config, users: &'a [User]) -> Self {
        Self { config, users, found: Vec::new() }
    }

    /// Adds a warning.
    pub fn add(&mut self, code: WarningCode, field: &str, value: impl ToString, detail: String) {
        self.found.push(Warning {
            code,
            field: field.to_owned(),
            value: value.to_string(),
            detail,
        });
    }

    /// Warns of a pattern that matches no tool.
    pub fn pattern(&mut self, field: &str, pattern: &Pattern) {
        if !self.config.matches_a_tool(pattern) {
            self.add(WarningCode::NoTool, field, pattern, "It matches no tool yet.".to_owned());
        }
    }

    /// Warns of each role that no active user has.
    pub fn roles<'r>(&mut self, field: &str, roles: impl IntoIterator<Item = &'r Role>) {
        for role in roles {
            if !self.users.iter().any(|user| user.is_active() && user.roles.has(role)) {
                self.add(WarningCode::NoHolder, field, role, "Nobody has this role.".to_owned());
            }
        }
    }

    /// Checks the patterns and roles of human-in-the-loop rules.
    pub fn hitl_rules(&mut self, field: &str, rules: &[HitlRule]) {
        for (at, rule) in rules.iter().enumerate() {
            self.pattern(&format!("{field}[{at}].tool_pattern"), &rule.tool_pattern);
            let role = rule.approver_role.iter().filter(|role| ***role != *Role::APPROVER);
            self.roles(&format!("{field}[{at}].approver_role"), role);
        }
    }

    /// Checks whom an agent is for, and its latest manifest.
    pub fn agent(&mut self, agent: &Agent) {
        self.roles("people.roles", agent.people.iter().flat_map(|people| &people.roles.0));
        let Some(latest) = agent.manifest(ManifestChoice::Draft) else { return };
        let tools = &latest.manifest.tools;
        for (name, patterns) in [("allow", &tools.allow), ("pinned", &tools.pinned)] {
            for (at, pattern) in patterns.iter().enumerate() {
                self.pattern(&format!("tools.{name}[{at}]"), pattern);
            }
        }
        self.hitl_rules("hitl.rules", &latest.manifest.hitl.rules);
    }

    /// Checks that a workflow's agent can call its tools, and that no reference was typed as text.
    pub fn workflow(&mut self, tenant: TenantId, workflow: &Workflow) {
        let Workflow { agent_id, project_id, nodes, .. } = workflow;
        let principal =
            Principal { tenant, agent_id: *agent_id, project_id: *project_id, user_id: None };
        let reach =
            self.config.effective_config(principal, ManifestChoice::Published, Among::Related);
        let given = reach.unwrap_or_default().tools;
        let sources: Vec<&str> = nodes.iter().map(|node| &*node.name).chain([EVENT]).collect();
        for (at, node) in nodes.iter().enumerate() {
            let field = format!("nodes[{at}]");
            let inputs: Vec<&NodeInput> = match &node.action {
                NodeAction::HttpRequest(http) => http.query.values().chain(&http.body).collect(),
                NodeAction::Tool(tool) => {
                    if given.iter().all(|it| it.name != *tool.name && it.wire_name != *tool.name) {
                        let detail = "The workflow's agent cannot call it.".to_owned();
                        self.add(WarningCode::ToolWithheld, &field, &tool.name, detail);
                    }
                    tool.arguments.values().collect()
                }
            };
            inputs.into_iter().for_each(|input| self.input(&field, input, &sources));
        }
    }

    fn input(&mut self, field: &str, input: &NodeInput, sources: &[&str]) {
        match input {
            NodeInput::Value(value) => {
                if let Some(text) = value.as_str().filter(|text| has_reference(text, sources)) {
                    let detail = "It is sent as it is. Write a reference as `ref`.".to_owned();
                    self.add(WarningCode::TextLikeReference, field, format!("{text:.200}"), detail);
                }
            }
            NodeInput::Ref(_) => {}
            NodeInput::Object(inputs) => {
                inputs.values().for_each(|it| self.input(field, it, sources))
            }
            NodeInput::List(inputs) => inputs.iter().for_each(|it| self.input(field, it, sources)),
        }
    }
}

/// Whether a text is a reference, or has one in braces as a template would.
fn has_reference(text: &str, sources: &[&str]) -> bool {
    let is_reference = |part: &str| {
        let path = trim(part).split_once('.').filter(|(_, rest)| !rest.contains(' '));
        path.is_some_and(|(source, rest)| sources.contains(&source) && !rest.is_empty())
    };
    let in_braces = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    in_braces.chain([text]).any(is_reference)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_told_from_prose() {
        let is = |text| has_reference(text, &["event", "order"]);
        assert!(
            ["event.id", " order.body.total", "No. {event.id}", "{{ event.id }}"].map(is)
                == [true; 4]
        );
        assert!(["event", "order. Thanks", "the event.", "other.id", "{}"].map(is) == [false; 5]);
    }
}
