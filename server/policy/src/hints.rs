//! The policy that a server's own hints suggest for a tool.

use bawwab_model::{ToolDefinition, ToolPolicy};

/// Suggests a policy from the tool's annotations. Only an explicit `destructiveHint` blocks. MCP's
/// default of `true` would block every tool that has no hints.
pub fn suggested_policy(definition: &ToolDefinition) -> ToolPolicy {
    if definition.only_reads() {
        ToolPolicy::Read
    } else if definition.hints("destructiveHint") {
        ToolPolicy::Block
    } else {
        ToolPolicy::Approve
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_explicit_hints_move_the_suggestion_from_approve() {
        for (annotations, policy) in [
            (json!(null), ToolPolicy::Approve),
            (json!({"readOnlyHint": false}), ToolPolicy::Approve),
            (json!({"destructiveHint": true}), ToolPolicy::Block),
            (json!({"readOnlyHint": true, "destructiveHint": true}), ToolPolicy::Read),
        ] {
            let tool = serde_json::from_value(
                json!({"name": "t", "input_schema": {}, "annotations": annotations}),
            )
            .unwrap();
            assert_eq!(suggested_policy(&tool), policy);
        }
    }
}
