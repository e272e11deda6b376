//! A change to a database waits for a person.

use crate::{engine::*, support::*};

#[tokio::test]
async fn no_grant_manifest_review_or_rule_lets_a_change_run_without_a_person() {
    for engine in engines().await {
        let (world, connector, _) = engine.behind_the_door(json!({})).await;
        let admin = &world.admin;
        admin.review(&connector, "query.execute", json!({"policy": "read"})).await.ok();
        let auto = json!([{"tool_pattern": "db.query.execute", "action": "auto"}]);
        admin.patch("/v1/settings", json!({"hitl_rules": auto})).await.ok();
        let manifest =
            json!({"tools": {"allow": ["*"]}, "hitl": {"default": "auto", "rules": auto}});
        let agent = admin.hire(json!({"name": "Clerk", "manifest": manifest})).await;
        admin.grant(json!({"agent_id": agent.id, "tool_pattern": "db.*", "effect": "allow"})).await;
        let notes = async || select(&agent, "SELECT body FROM notes").await["rows"].take();

        let sql = format!("INSERT INTO notes (id, body) VALUES (1, {})", engine.placeholder());
        let held =
            agent.call("db.query.execute", json!({"sql": sql, "params": ["مرحبا"]})).await.held();
        let requirements = admin.approval(&held).await["requirements"].take();
        assert_eq!(requirements.as_array().unwrap().len(), 1);
        assert!(requirements.to_string().contains("forced_gate"), "{requirements}");
        let in_advance = json!({
            "tool": "db.query.execute", "agent_id": agent.id, "budget": {"max": 1},
            "expires_at": world.gateway.store.now() + chrono::TimeDelta::days(1),
        });
        admin.post("/v1/standing-approvals", in_advance).await.invalid("tool");
        let with_others = json!({"ids": [held], "decision": "approve"});
        admin.post("/v1/approvals/decisions", with_others).await.refused("OWN_DECISION_NEEDED");
        assert_eq!(notes().await, json!([]));

        admin.approve(&held).await.ok();
        assert_eq!(
            agent.collect(&held).await.ok()["structuredContent"],
            json!({"rows_affected": 1})
        );
        assert_eq!(notes().await, json!([["مرحبا"]]));

        let held = agent.call("db.query.execute", json!({"sql": "DELETE FROM notes"})).await.held();
        admin.approve(&held).await.ok();
        agent.collect(&held).await.ok();
        assert_eq!(notes().await, json!([]));
    }
}

#[tokio::test]
async fn nobody_is_asked_to_approve_sql_that_would_be_refused() {
    for engine in engines().await {
        let (world, _, agent) =
            engine.behind_the_door(json!({"allowed_tables": ["shop.notes"]})).await;
        for sql in [
            "DROP TABLE shop.notes",
            "DELETE FROM salaries",
            "DELETE FROM notes; DELETE FROM notes",
            "INSERT INTO notes (id) SELECT amount FROM salaries",
        ] {
            let refusal = agent.call("db.query.execute", json!({"sql": sql})).await;
            assert_eq!(refusal.refused("INVALID_ARGUMENTS")["rule"]["kind"], "sql_guard", "{sql}");
        }
        assert_eq!(world.admin.list("/v1/approvals").await, json!([]));
    }
}
