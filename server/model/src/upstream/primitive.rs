//! What an MCP server offers besides tools. Each is reviewed, granted and called as a tool is.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

/// The most bytes in a tool's name.
const LONGEST_NAME: usize = 256;
const HASH_DIGITS: usize = 16;

/// What a definition stands for, if it is not a tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Primitive {
    /// One resource. It takes no arguments.
    Resource { uri: String, name: String, mime_type: Option<String> },
    /// The resources whose URIs fit a template. Its arguments are the template's variables.
    Template { uri_template: String, name: String, mime_type: Option<String> },
    /// A prompt, with its own arguments.
    Prompt { name: String },
    /// The server's instructions, which are the definition's description.
    Instructions,
    /// The server's suggestions for the arguments of its prompts and templates.
    Completions,
    /// The resources that an agent was given links to, and that are neither listed nor fit a template.
    Links,
}

impl Primitive {
    /// Returns the name by which rules and the record know it, such as `prompt:summarise`.
    pub fn tool_name(&self) -> String {
        match self {
            Self::Resource { uri, .. } => Self::resource_name(uri),
            Self::Template { uri_template, .. } => Self::template_name(uri_template),
            Self::Prompt { name } => Self::prompt_name(name),
            Self::Instructions => "mcp:instructions".to_owned(),
            Self::Completions => "mcp:completions".to_owned(),
            Self::Links => "mcp:links".to_owned(),
        }
    }

    /// Returns the name of the definition that says why its server's list of such things is unreadable.
    pub fn unread_list(&self) -> Option<&'static str> {
        match self {
            Self::Resource { .. } => Some("mcp:resources"),
            Self::Template { .. } => Some("mcp:resourceTemplates"),
            Self::Prompt { .. } => Some("mcp:prompts"),
            Self::Instructions | Self::Completions | Self::Links => None,
        }
    }

    /// Returns the tool name of the resource with this URI.
    pub fn resource_name(uri: &str) -> String {
        tool_name("resource", uri)
    }

    /// Returns the tool name of this URI template.
    pub fn template_name(uri_template: &str) -> String {
        tool_name("template", uri_template)
    }

    /// Returns the tool name of the prompt that its server calls `name`.
    pub fn prompt_name(name: &str) -> String {
        tool_name("prompt", name)
    }
}

/// A pattern cannot hold a `*`, and loses the spaces at its ends. A name that is too long is cut,
/// and ends in a hash.
fn tool_name(kind: &str, own: &str) -> String {
    let mut name = format!("{kind}:{}", own.replace('*', "%2A").replace(' ', "%20"));
    if name.len() > LONGEST_NAME {
        name.truncate(name.floor_char_boundary(LONGEST_NAME - HASH_DIGITS - 1));
        name = format!("{name}~{:.HASH_DIGITS$}", hex::encode(Sha256::digest(own)));
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pattern;

    #[test]
    fn each_name_is_a_pattern_for_itself_alone() {
        let long = "x".repeat(400);
        let owns = ["file:///{path*}", "a b ", &long, &format!("{long}y"), &"ع".repeat(400)];
        let names = owns.map(Primitive::template_name);
        for name in &names {
            let pattern: Pattern = name.parse().unwrap();
            assert!(name.len() <= LONGEST_NAME);
            assert_eq!(names.iter().filter(|it| pattern.matches(it)).count(), 1, "{name}");
        }
    }
}
