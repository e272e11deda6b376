//! `tools.search`: finding among an agent's tools, and answering in a few kilobytes.

mod rank;
mod terms;

use bawwab_model::{OfferedTool, Principal, ToolResult};
use serde_json::{Value, json};

use self::rank::rank;
use crate::{Config, Permitted};

pub(crate) use self::terms::ToolTerms;

const MOST_FOUND: usize = 8;
/// The most bytes in an answer, which has its findings twice: as structure and as text.
const LARGEST_ANSWER: usize = 7_800;
const LONGEST_SUMMARY: usize = 120;

impl Config {
    /// Answers a search among the tools that an agent may use. A query that is one's exact name
    /// gets its whole definition.
    pub fn search_tools(&self, principal: Principal, query: &str) -> ToolResult {
        if let Ok(tool) = self.permit(principal, query.trim()) {
            return answer(&[json!(tool.offer())]);
        }
        let mut tools = self.permitted(principal);
        tools.retain(|tool| tool.tool().definition.primitive.is_none());
        let terms: Vec<&ToolTerms> = tools.iter().map(Permitted::search_terms).collect();
        let best = rank(&terms, query).into_iter().filter_map(|place| tools.get(place));
        within_limit(best.take(MOST_FOUND).map(Permitted::offer).collect())
    }
}

/// Summarises each tool, and then gives as many as fit their whole definitions, best first.
fn within_limit(tools: Vec<OfferedTool>) -> ToolResult {
    let fits = |found: &[Value]| json!(answer(found)).to_string().len() <= LARGEST_ANSWER;
    let mut found: Vec<Value> = tools.iter().map(summary).collect();
    while !fits(&found) {
        found.pop();
    }
    for (place, tool) in tools.iter().enumerate() {
        let mut fuller = found.clone();
        let Some(entry) = fuller.get_mut(place) else { break };
        *entry = json!(tool);
        if fits(&fuller) {
            found = fuller;
        }
    }
    answer(&found)
}

fn summary(OfferedTool { definition, wire_name, requires_approval, .. }: &OfferedTool) -> Value {
    let about = definition.description.as_ref().or(definition.title.as_ref());
    json!({
        "name": definition.name,
        "wire_name": wire_name,
        "description": about.map(|words| format!("{:.LONGEST_SUMMARY$}", words.trim())),
        "requires_approval": requires_approval,
    })
}

fn answer(found: &[Value]) -> ToolResult {
    let is_whole = found.iter().all(|tool| tool.get("input_schema").is_some());
    let found = match is_whole {
        true => json!({"tools": found}),
        false => {
            json!({"tools": found, "note": "Search for a tool's exact name to get its input_schema."})
        }
    };
    ToolResult { structured_content: Some(found.clone()), ..ToolResult::default() }
        .with_text(found.to_string())
}

#[cfg(test)]
mod tests {
    use bawwab_model::ToolDefinition;

    use super::*;

    #[test]
    fn an_answer_stays_small_however_large_the_tools_are() {
        let offered = |name: String| OfferedTool {
            definition: ToolDefinition {
                name,
                description: Some("\"ع".repeat(9000)),
                ..ToolDefinition::default()
            },
            wire_name: "w".repeat(64),
            requires_approval: false,
            is_named_by_us: false,
            is_unlisted: true,
        };
        let found =
            within_limit((0..MOST_FOUND).map(|it| offered(format!("shop.t{it}"))).collect());
        assert!(json!(found).to_string().len() < 8000);
        assert!(found.structured_content.unwrap()["tools"].as_array().unwrap().len() >= 5);
    }
}
