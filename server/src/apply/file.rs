//! The file's shape. What serialises is what REST takes under the same name.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Error, Result, anyhow};
use bawwab_model::*;
use serde::{Deserialize, Serialize};
use toml::Spanned;

/// The file's text, which knows the line of each thing in it.
pub struct Text {
    path: String,
    text: String,
}

impl Text {
    /// Decodes the file as UTF-8, or as whatever a byte-order mark says.
    pub fn decode(path: String, bytes: &[u8]) -> Result<Self> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self { path, text: text.into_owned() };
        match source.text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed) {
            Some(at) => Err(source.mistake(at, "this is not UTF-8; save the file as UTF-8")),
            None => Ok(source),
        }
    }

    /// Makes an error that names the line of offset `at`. The line is never quoted, in case it has
    /// a secret.
    pub fn mistake(&self, at: usize, what: impl std::fmt::Display) -> Error {
        let line = self.text.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1;
        anyhow!("{}, line {line}: {what}", self.path)
    }
}

/// Returns the offset in the file at which `thing` starts.
pub fn at<T>(thing: &Spanned<T>) -> usize {
    thing.span().start
}

/// Everything that the file declares.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct File {
    pub secrets: Vec<Spanned<SecretEntry>>,
    pub connectors: Vec<Spanned<ConnectorEntry>>,
    pub org_nodes: Vec<Spanned<NodeEntry>>,
    pub agents: Vec<Spanned<AgentEntry>>,
    pub grants: Vec<Spanned<GrantEntry>>,
    pub approval_policies: Vec<Spanned<PolicyEntry>>,
    pub projects: Vec<Spanned<ProjectEntry>>,
}

impl File {
    pub fn parse(source: &Text) -> Result<Self> {
        let file: Self = toml::from_str(&source.text).map_err(|error| {
            source.mistake(error.span().map_or(0, |span| span.start), error.message())
        })?;
        once(source, &file.secrets, |it| &it.name)?;
        once(source, &file.connectors, |it| &it.slug)?;
        once(source, &file.org_nodes, |it| &it.name)?;
        once(source, &file.agents, |it| &it.name)?;
        once(source, &file.grants, |it| (&it.agent, &it.node, &it.tool_pattern, it.source))?;
        once(source, &file.approval_policies, |it| {
            (&it.agent, &it.node, &it.tool_pattern, it.source)
        })?;
        once(source, &file.projects, |it| &it.name)?;
        for project in &file.projects {
            once(source, &project.get_ref().engagements, |it| &it.agent)?;
            for engagement in &project.get_ref().engagements {
                once(source, &engagement.get_ref().connectors, |it| &it.slug)?;
            }
        }
        Ok(file)
    }
}

/// Refuses two entries for one thing, which would undo each other on every run.
fn once<'a, T, K: Ord>(
    source: &Text,
    entries: &'a [Spanned<T>],
    key: impl Fn(&'a T) -> K,
) -> Result<()> {
    let mut seen = BTreeSet::new();
    for entry in entries {
        if !seen.insert(key(entry.get_ref())) {
            return Err(source.mistake(at(entry), "an earlier entry is about the same thing"));
        }
    }
    Ok(())
}

/// A secret, and where its value comes from.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecretEntry {
    pub name: SecretName,
    /// The environment variable that holds its value.
    pub env: Spanned<String>,
}

/// An MCP server, defined in full or installed from the catalog.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConnectorEntry {
    pub slug: Slug,
    #[serde(skip_serializing)]
    pub catalog: Option<Spanned<Slug>>,
    pub name: Option<Name>,
    pub transport: Option<Transport>,
    pub endpoint: Option<Spanned<Endpoint>>,
    pub auth_kind: Option<AuthKind>,
    pub auth_header: Option<AuthHeader>,
    pub auth_prefix: Option<AuthPrefix>,
    pub headers: Option<BTreeMap<String, String>>,
    pub default_secret: Option<SecretName>,
    pub scope: Option<ScopeSettings>,
    pub git: Option<GitSettings>,
    pub timeout_seconds: Option<TimeoutSeconds>,
    pub max_concurrent_calls: Option<ConcurrentCalls>,
    #[serde(default, skip_serializing)]
    pub tools: BTreeMap<Spanned<String>, ToolEntry>,
}

/// What the file decides about one of a connector's tools.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolEntry {
    pub policy: Option<ToolPolicy>,
    pub unscoped: Option<bool>,
    pub limits: Option<JsonObject>,
    pub redact: Option<Vec<Name>>,
}

/// An org unit.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeEntry {
    pub name: Name,
    pub kind: NodeKind,
    #[serde(skip_serializing)]
    pub parent: Option<Spanned<Name>>,
    pub hitl_rules: Option<Vec<HitlRule>>,
}

/// An agent, with its manifest and the connectors that it uses.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentEntry {
    pub name: Name,
    pub status: Option<AgentStatus>,
    pub hold_seconds: Option<HoldSeconds>,
    pub calls_per_minute: Option<CallsPerMinute>,
    #[serde(skip_serializing)]
    pub node: Option<Spanned<Name>>,
    #[serde(skip_serializing)]
    pub supervisor: Option<Spanned<Email>>,
    #[serde(default, skip_serializing)]
    pub uses: Vec<Spanned<Slug>>,
    #[serde(skip_serializing)]
    pub tools: Option<ManifestTools>,
    #[serde(skip_serializing)]
    pub hitl: Option<Hitl>,
}

/// A grant on an agent, an org unit or, with neither, the tenant.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GrantEntry {
    pub agent: Option<Spanned<Name>>,
    pub node: Option<Spanned<Name>>,
    pub tool_pattern: Spanned<Pattern>,
    pub source: Option<Source>,
    pub effect: Effect,
}

/// An approval policy on an agent, an org unit or, with neither, the tenant.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PolicyEntry {
    #[serde(skip_serializing)]
    pub agent: Option<Spanned<Name>>,
    #[serde(skip_serializing)]
    pub node: Option<Spanned<Name>>,
    pub tool_pattern: Spanned<Pattern>,
    pub source: Option<Source>,
    pub risk_tier: Option<RiskTier>,
    pub min_approvers: Option<Quorum>,
    pub approver_role: Option<Role>,
    pub sla_seconds: Option<SlaSeconds>,
    pub escalate_to_role: Option<Role>,
}

/// A project, with the agents that it hires.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProjectEntry {
    pub name: Name,
    pub lead: Option<Spanned<Email>>,
    #[serde(default)]
    pub engagements: Vec<Spanned<EngagementEntry>>,
}

/// An agent that a project hires.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EngagementEntry {
    pub agent: Spanned<Name>,
    pub connectors: Vec<Spanned<GivenEntry>>,
}

/// A connector that an engagement gives its agent, with its scope.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GivenEntry {
    pub slug: Slug,
    pub scope: Option<Vec<Name>>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_in_a_fuzzed_file_is_given_one_of_its_lines() {
        bawwab_fuzz::bytes(&[include_str!("../../../examples/coding-agent.toml")], |bytes| {
            let parsed = Text::decode("file".to_owned(), bytes).and_then(|text| File::parse(&text));
            if let Err(mistake) = parsed {
                let mistake = mistake.to_string();
                let (line, _) =
                    mistake.strip_prefix("file, line ").unwrap().split_once(':').unwrap();
                let lines = bytes.split(|byte| *byte == b'\n').count();
                assert!((1..=lines).contains(&line.parse::<usize>().unwrap()), "{mistake}");
            }
        });
    }
}
