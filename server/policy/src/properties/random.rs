//! Random configurations. The alphabet is tiny, so that rules collide.

use bawwab_model::*;
use chrono::DateTime;
use proptest::{collection::vec, option, prelude::*, sample::select};
use serde_json::{Value, from_value, json};

use crate::{ConnectionState, ConnectorState, LastInspection, Parts, review};

pub const SLUGS: [&str; 2] = ["a", "b"];
/// The tools that every connector has had reviewed.
pub const NAMES: [&str; 6] = ["x", "y", "a.x", "o.x", "o.p.x", "run.note"];
/// A tool that a server may have, and nobody has reviewed.
pub const ADDED: &str = "new";
pub const BUILTINS: [Builtin; 2] = [Builtin::ToolsSearch, Builtin::RunNote];
const PATTERNS: [&str; 16] = [
    "*", "*", "*", "a.*", "b.*", "o.*", "o.p.*", "a.o.*", "x", "a.x", "b.x", "b.a.x", "o.x", "a.y",
    "tools.*", "run.note",
];

/// Where a rule is written. The first five reach the agent, nearest first.
pub const PLACES: [&str; 7] = ["agt_1", "org_3", "org_2", "org_1", "tenant", "org_4", "agt_2"];

pub fn id(short: &str) -> Value {
    let (prefix, number) = short.split_once('_').unwrap();
    json!(format!("{prefix}_{number:0>32}"))
}

fn row<T: serde::de::DeserializeOwned>(short_id: &str, mut fields: Value) -> T {
    fields["id"] = id(short_id);
    fields["created_at"] = json!(DateTime::UNIX_EPOCH);
    fields["version"] = json!(1);
    from_value(fields).unwrap()
}

fn placed(place: &str, mut fields: Value) -> Value {
    match place.split_once('_') {
        Some(("agt", _)) => fields["agent_id"] = id(place),
        Some(_) => fields["node_id"] = id(place),
        None => {}
    }
    fields
}

fn mostly() -> impl Strategy<Value = bool> {
    prop::bool::weighted(0.85)
}

fn pattern() -> impl Strategy<Value = &'static str> {
    select(&PATTERNS[..])
}

fn source() -> impl Strategy<Value = Option<&'static str>> {
    option::weighted(0.3, select(&["mcp", "database", "builtin"][..]))
}

fn role() -> impl Strategy<Value = Option<&'static str>> {
    option::of(select(&["finance", "legal"][..]))
}

fn sla() -> impl Strategy<Value = Option<u32>> {
    option::of(select(&[60_u32, 600][..]))
}

fn hitl_rules() -> impl Strategy<Value = Value> {
    let action = prop_oneof![4 => Just("auto"), 4 => Just("require_approval"), 1 => Just("block")];
    let on_timeout = select(&["reject", "escalate"][..]);
    let rule = (pattern(), action, role(), sla(), on_timeout);
    let rule = rule.prop_map(|(pattern, action, role, sla, on_timeout)| {
        json!({
            "tool_pattern": pattern, "action": action,
            "approver_role": role, "sla_seconds": sla, "on_timeout": on_timeout,
        })
    });
    vec(rule, 0..3).prop_map(Value::Array)
}

fn manifest() -> impl Strategy<Value = Manifest> {
    let tools = (vec(pattern(), 0..6), vec(select(&BUILTINS[..]), 0..4));
    let hitl = (select(&["auto", "review"][..]), hitl_rules());
    (tools, hitl).prop_map(|((allow, builtin), (default, rules))| {
        let tools = json!({"allow": allow, "builtin": builtin});
        from_value(json!({"tools": tools, "hitl": {"default": default, "rules": rules}})).unwrap()
    })
}

fn grants() -> impl Strategy<Value = Vec<Grant>> {
    let effect = select(&["allow", "allow", "deny"][..]);
    let pin = option::weighted(0.2, select(&["cxn_a0", "cxn_a1", "cxn_b0"][..]));
    vec((select(&PLACES[..]), pattern(), effect, source(), pin), 0..14).prop_map(|grants| {
        let numbered = grants.into_iter().enumerate();
        numbered
            .map(|(n, (place, pattern, effect, source, pin))| {
                let fields = json!({
                    "tool_pattern": pattern, "effect": effect, "source": source,
                    "connection_id": pin.filter(|_| effect == "allow").map(id),
                    "yields_to_denies": effect == "allow" && n % 3 == 0,
                });
                row(&format!("grt_{n}"), placed(place, fields))
            })
            .collect()
    })
}

fn policies() -> impl Strategy<Value = Vec<ApprovalPolicy>> {
    let asks = (select(&["low", "high"][..]), 1..3_u32, role(), sla(), role());
    vec((select(&PLACES[..]), pattern(), source(), asks), 0..4).prop_map(|policies| {
        let numbered = policies.into_iter().enumerate();
        numbered
            .map(|(n, (place, pattern, source, (tier, people, role, sla, second_role)))| {
                let fields = json!({
                    "tool_pattern": pattern, "source": source, "risk_tier": tier,
                    "min_approvers": people, "approver_role": role,
                    "sla_seconds": sla, "escalate_to_role": second_role,
                });
                row(&format!("pol_{n}"), placed(place, fields))
            })
            .collect()
    })
}

/// What a connection's inspections have found: nothing yet, only failure, or some of the tools,
/// after which an inspection may have failed too.
fn check() -> impl Strategy<Value = Option<LastInspection>> {
    let seen = option::weighted(0.8, vec(mostly(), NAMES.len() + 1));
    let check = (seen, mostly()).prop_map(|(seen, passed)| {
        let names = NAMES.into_iter().chain([ADDED]).zip(seen.clone().unwrap_or_default());
        let tools = names
            .filter(|(_, is_seen)| *is_seen)
            .map(|(name, _)| ToolDefinition { name: name.to_owned(), ..ToolDefinition::default() });
        LastInspection {
            basis: bawwab_model::HealthBasis::Inspection,
            id: from_value(id("cxn_0")).unwrap(),
            checked_at: DateTime::UNIX_EPOCH,
            fault: (seen.is_none() || !passed).then_some(Fault::Unreachable),
            error: None,
            compared_at: seen.is_some().then_some(DateTime::UNIX_EPOCH),
            tools: tools.collect(),
            flags: Vec::new(),
        }
    });
    option::weighted(0.8, check)
}

fn connections(slug: &'static str) -> impl Strategy<Value = Vec<ConnectionState>> {
    vec((select(&PLACES[1..6]), mostly(), mostly(), check()), 1..4).prop_map(move |connections| {
        let numbered = connections.into_iter().enumerate();
        numbered
            .map(|(n, (place, enabled, has_secret, check))| {
                let owner = id(&format!("con_{slug}"));
                let fields =
                    json!({"mcp_server_id": owner, "enabled": enabled, "automatic": false});
                let connection: Connection = row(&format!("cxn_{slug}{n}"), placed(place, fields));
                ConnectionState {
                    credential_set_at: has_secret.then_some(DateTime::UNIX_EPOCH),
                    serves_git: false,
                    last_inspection: check
                        .map(|check| LastInspection { id: connection.id, ..check }),
                    connection,
                }
            })
            .collect()
    })
}

fn connector(slug: &'static str) -> impl Strategy<Value = ConnectorState> {
    let policy = select(&["read", "read", "read", "approve", "approve", "block"][..]);
    let tools = vec((policy, mostly()), NAMES.len());
    (mostly(), tools, connections(slug)).prop_map(move |(active, tools, connections)| {
        let system = json!({
            "transport": "http", "endpoint": "https://example.com",
            "auth_kind": "bearer", "headers": {},
        });
        let status = if active { "active" } else { "draft" };
        let fields = json!({
            "slug": slug, "name": slug, "status": status,
            "system": {"mcp": system}, "timeout_seconds": 1, "max_concurrent_calls": 1,
        });
        let connector: Connector = row(&format!("con_{slug}"), fields);
        let tool = |(name, (policy, intact)): (&str, (&str, bool))| -> Tool {
            let fields = json!({
                "connector_id": connector.id,
                "wire_name": review::wire_name(&connector.slug, name, |_| false),
                "definition": {"name": name, "input_schema": {}},
                "fingerprint": "", "policy": policy, "redact": [],
                "held": (!intact).then_some("changed"), "reviewed_at": DateTime::UNIX_EPOCH,
            });
            row("tol_1", fields)
        };
        let tools = NAMES.into_iter().zip(tools).map(tool).collect();
        ConnectorState { connector, tools, connections }
    })
}

/// A department, its section and its unit, in that order, and then another department.
fn nodes() -> impl Strategy<Value = Vec<OrgNode>> {
    const TREE: [(&str, &str, Option<&str>); 4] = [
        ("org_1", "department", None),
        ("org_2", "section", Some("org_1")),
        ("org_3", "unit", Some("org_2")),
        ("org_4", "department", None),
    ];
    vec(hitl_rules(), TREE.len()).prop_map(|rules| {
        let nodes = TREE.into_iter().zip(rules);
        nodes
            .map(|((short, kind, parent), rules)| {
                let fields = json!({
                    "kind": kind, "name": short, "parent_id": parent.map(id), "hitl_rules": rules,
                });
                row(short, fields)
            })
            .collect()
    })
}

pub fn parts() -> impl Strategy<Value = Parts> {
    let rules = (hitl_rules(), nodes(), grants(), policies());
    let all = (manifest(), rules, SLUGS.map(connector));
    all.prop_map(|(manifest, (tenant, nodes, grants, policies), connectors)| {
        let agent = |short: &str| -> Agent {
            let fields = json!({
                "name": short, "status": "active", "node_id": id("org_3"),
                "supervisor_id": id("usr_1"), "published": {"version": 1, "manifest": manifest},
            });
            row(short, fields)
        };
        Parts {
            hitl_rules: from_value(tenant).unwrap(),
            nodes,
            agents: vec![agent("agt_1"), agent("agt_2")],
            grants,
            policies,
            connectors: connectors.to_vec(),
            engagements: Vec::new(),
        }
    })
}
