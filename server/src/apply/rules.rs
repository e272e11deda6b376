//! Applies the file's org units, grants and approval policies.

use anyhow::Result;
use bawwab_model::{HitlRule, Name, Pattern, Source};
use serde_json::{Value, json};
use toml::Spanned;

use super::{
    file::{GrantEntry, NodeEntry, PolicyEntry, at},
    kinds::{AGENTS, CONNECTORS, GRANTS, NODES, POLICIES},
    pass::{Pass, field, given},
};

/// A rule's `agent` and `node`.
type Subject<'a> = (Option<&'a Spanned<Name>>, Option<&'a Spanned<Name>>);

impl Pass<'_> {
    /// Applies the org units from the top down, so that the file may list them in any order.
    pub async fn nodes(&mut self, entries: &[Spanned<NodeEntry>]) -> Result<()> {
        let mut entries: Vec<&Spanned<NodeEntry>> = entries.iter().collect();
        entries.sort_by_key(|entry| entry.get_ref().kind);
        for spanned in entries {
            let (here, node) = (at(spanned), spanned.get_ref());
            self.check_rules(here, node.hitl_rules.as_deref().unwrap_or_default())?;
            let parent_id = self.id_of(NODES, "name", node.parent.as_ref())?;
            let parent = self.find(here, NODES, &json!({"id": parent_id}))?;
            let parent_kind = parent.as_ref().map_or(&Value::Null, |it| field(it, "kind"));
            if *parent_kind != json!(node.kind.parent()) {
                let fits = node.kind.parent().map_or("left out".to_owned(), |it| format!("a {it}"));
                return Err(
                    self.mistake(here, format!("a {}'s `parent` must be {fits}", node.kind))
                );
            }
            let known = self.find(here, NODES, &json!({"name": node.name}))?;
            if known.as_ref().is_some_and(|it| *field(it, "kind") != json!(node.kind)) {
                return Err(self.mistake(here, "it exists, and its `kind` cannot change"));
            }
            let wanted = given(node, json!({"parent_id": parent_id}));
            self.ensure(here, NODES, &node.name, known, wanted).await?;
        }
        Ok(())
    }

    pub async fn grants(&mut self, entries: &[Spanned<GrantEntry>]) -> Result<()> {
        for spanned in entries {
            let GrantEntry { agent, node, tool_pattern, source, effect } = spanned.get_ref();
            let (label, key) = self.rule((agent.as_ref(), node.as_ref()), tool_pattern, *source)?;
            // An allow and a deny may stand side by side, and then one of them is the file's.
            let mut known = self.matching(GRANTS, &key);
            known.sort_by_key(|grant| *field(grant, "effect") == json!(effect));
            let wanted = given(key, json!({"effect": effect}));
            // A grant that the file spells out is written directly, as one made over REST is.
            let wanted = given(wanted, json!({"yields_to_denies": false}));
            let label = format!("{effect} {label}");
            let grant = self.ensure(at(spanned), GRANTS, &label, known.pop(), wanted).await?;
            let escaping = field(&grant, "escaped_by").as_array().into_iter().flatten();
            let agents: Vec<&str> = escaping.filter_map(|it| it.get("name")?.as_str()).collect();
            if !agents.is_empty() {
                self.note(format!("{label} does not hold for: {}", agents.join(", ")));
            }
        }
        Ok(())
    }

    pub async fn policies(&mut self, entries: &[Spanned<PolicyEntry>]) -> Result<()> {
        for spanned in entries {
            let (here, policy) = (at(spanned), spanned.get_ref());
            if policy.escalate_to_role.is_some() && policy.sla_seconds.is_none() {
                return Err(self.mistake(here, "`escalate_to_role` needs `sla_seconds`"));
            }
            if policy.source == Some(Source::Builtin) {
                return Err(self.mistake(here, "`source` cannot be `builtin`, which never waits"));
            }
            let subject = (policy.agent.as_ref(), policy.node.as_ref());
            let (label, key) = self.rule(subject, &policy.tool_pattern, policy.source)?;
            // A policy with conditions, or one that its caller confirms, is another policy.
            let mut plain = key.as_object().cloned().unwrap_or_default();
            plain.extend(given((), json!({"when": [], "confirm_by_requester": false})));
            let known = self.find(here, POLICIES, &plain.into())?;
            self.ensure(here, POLICIES, &label, known, given(policy, key)).await?;
        }
        Ok(())
    }

    /// How the plan names a rule, and the fields by which it is found.
    fn rule(
        &self,
        (agent, node): Subject<'_>,
        pattern: &Spanned<Pattern>,
        source: Option<Source>,
    ) -> Result<(String, Value)> {
        if let (Some(_), Some(node)) = (agent, node) {
            return Err(self.mistake(at(node), "`node` cannot be given with `agent`"));
        }
        self.check_pattern(at(pattern), pattern.get_ref())?;
        let key = json!({
            "agent_id": self.id_of(AGENTS, "name", agent)?,
            "node_id": self.id_of(NODES, "name", node)?,
            "tool_pattern": pattern,
            "source": source,
            "role": null,
        });
        let subject = agent.or(node).map_or("the tenant", |name| &**name.get_ref());
        Ok((format!("{} on {subject}", pattern.get_ref()), key))
    }

    pub fn check_rules(&self, at: usize, rules: &[HitlRule]) -> Result<()> {
        let checked = HitlRule::check_all(rules, "rules");
        checked.map_err(|it| self.mistake(at, format!("`{}` {}", it.field, it.detail)))?;
        rules.iter().try_for_each(|rule| self.check_pattern(at, &rule.tool_pattern))
    }

    /// Refuses the misspellings that show without knowing a connector's tools.
    pub fn check_pattern(&self, at: usize, pattern: &Pattern) -> Result<()> {
        let typed = pattern.to_string();
        let (head, tool) =
            typed.split_once('.').or(typed.split_once("__")).unwrap_or((typed.as_str(), "*"));
        let slug = head.to_lowercase();
        let meant = format!("{slug}.{tool}");
        if typed.contains([',', '،', ';']) {
            Err(self.mistake(at, format!("`{typed}` must be one pattern, not a list")))
        } else if typed != meant && !self.matching(CONNECTORS, &json!({"slug": slug})).is_empty() {
            Err(self.mistake(at, format!("`{typed}` matches no tool: write `{meant}`")))
        } else {
            Ok(())
        }
    }
}
