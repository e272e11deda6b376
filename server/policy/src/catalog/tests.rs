//! Tests of the catalog's files, and of the advice that they give.

use super::*;
use crate::Schema;

fn from_catalog(key: &str) -> System {
    let system = json!({
        "transport": "http", "endpoint": "http://127.0.0.1/", "auth_kind": "none", "headers": {},
        "catalog": key,
    });
    serde_json::from_str(&json!({"mcp": system}).to_string()).unwrap()
}

fn taking(name: &str, arguments: &[&String]) -> ToolDefinition {
    let properties: JsonObject = arguments.iter().map(|it| (it.to_string(), json!({}))).collect();
    let schema = json!({"type": "object", "properties": properties});
    serde_json::from_value(json!({"name": name, "input_schema": schema})).unwrap()
}

#[test]
fn every_file_parses_and_gives_limits_that_a_review_accepts() {
    for file in FILES {
        let entry: CatalogEntry = toml::from_str(file).unwrap();
        for decision in &entry.decisions {
            let arguments: Vec<&String> =
                decision.arguments.keys().chain(&decision.branch).collect();
            let tool = taking(decision.tools.first().map_or("new", String::as_str), &arguments);
            let advice = advice(&from_catalog(&entry.key), &tool).unwrap();
            assert_eq!(advice.reasons, [decision.reason], "{decision:?}");
            assert_eq!(advice.limits.is_none(), arguments.is_empty(), "{decision:?}");
            if let Some(limits) = advice.limits {
                Schema::compile(&limits).unwrap();
                crate::limits::check(&limits, &tool.input_schema).unwrap();
            }
        }
    }
    assert!(entries().is_sorted_by_key(|entry| entry.key.clone()));
}

#[test]
fn a_branch_is_matched_whole_and_only_the_star_is_special() {
    let limit = limited_to(&["agent/*", "v1.0+fix"].map(|it| it.parse::<BranchPattern>().unwrap()));
    let schema = Schema::compile(limit.as_object().unwrap()).unwrap();
    for good in ["agent/x", "agent/x/y", "v1.0+fix"] {
        assert!(schema.check(&json!(good)).is_ok(), "{good}");
    }
    for bad in ["main", "my-agent/x", "agent/../main", "agent/%2e", "agent/x\nmain", "v1x00fix"] {
        assert!(schema.check(&json!(bad)).is_err(), "{bad}");
    }
    assert!(schema.check(&json!(["main"])).is_err());
}

#[test]
fn a_connector_whose_entry_is_gone_is_advised_to_block_everything() {
    let advice = advice(&from_catalog("retired"), &taking("get", &[])).unwrap();
    assert_eq!(advice.floor(), ToolPolicy::Block);
}
