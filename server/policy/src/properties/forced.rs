//! The forced gate holds or blocks a database write, whatever the other rules say.

use bawwab_model::{Code, ConnectorStatus, Pattern, QUERY_EXECUTE, Rule};
use chrono::DateTime;
use proptest::{
    prelude::*,
    test_runner::{Config as Runs, RngSeed},
};
use serde_json::{from_value, json};

use super::{
    agent, config, principal,
    random::{id, parts},
};
use crate::Parts;

/// Makes `a` a database whose `query.execute` the agent can reach. Its reviewed policy, and every
/// rule that could hold or free it, stay random.
fn with_database(mut parts: Parts) -> Parts {
    let database = json!({
        "driver": "postgres", "host": "example.com", "port": 5432, "database": "a", "tls": "verify",
        "allowed_schemas": ["a"], "allowed_tables": [], "allowed_functions": [],
        "max_rows": 1, "statement_timeout_ms": 1,
    });
    let owner = &mut parts.connectors[0];
    owner.connector.system = from_value(json!({"database": database})).unwrap();
    owner.connector.status = ConnectorStatus::Active;
    owner.tools[0].definition.name = QUERY_EXECUTE.to_owned();
    owner.tools[0].held = None;
    owner.connections.truncate(1);
    let state = &mut owner.connections[0];
    (state.connection.enabled, state.connection.node_id) = (true, None);
    (state.credential_set_at, state.last_inspection) = (Some(DateTime::UNIX_EPOCH), None);

    let grant = json!({
        "id": id("grt_99"), "agent_id": agent(), "tool_pattern": "a.query.execute",
        "effect": "allow", "version": 1, "created_at": DateTime::UNIX_EPOCH,
    });
    parts.grants.push(from_value(grant).unwrap());
    let manifest = &mut parts.agents[0].published.as_mut().unwrap().manifest;
    manifest.tools.allow.push(Pattern::Exact("a.query.execute".to_owned()));
    parts
}

proptest! {
    #![proptest_config(Runs { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Runs::default() })]

    #[test]
    fn a_change_to_a_database_is_blocked_or_waits(parts in parts().prop_map(with_database)) {
        match config(&parts).permit(principal(), "a.query.execute") {
            Ok(tool) => prop_assert!(tool.requirements().iter().any(|it| it.rule == Rule::ForcedGate)),
            Err(refusal) => prop_assert_eq!(refusal.code, Code::ToolBlocked),
        }
    }
}
