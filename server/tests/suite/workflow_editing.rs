//! Editing and reordering a workflow's nodes in the console, and what is noticed on saving.

use crate::support::*;

#[tokio::test]
async fn a_node_is_edited_without_loss_and_moved_unless_it_is_needed_where_it_is() {
    let (world, shop) = (World::start().await, Upstream::shop().await);
    shop.state().tools[0]["inputSchema"]["properties"] =
        json!({"id": {"type": "string"}, "lines": {}});
    world.admin.connect("shop", &shop).await;
    let agent = world.admin.agent(&["shop.*"]).await;
    let (admin, huda) = (&world.admin, world.person("huda@example.com", &["admin"]).await);
    let lines = json!({"list": [{"value": 1}]});
    let nodes = json!([
        tool_node("first", "shop.get", json!({})),
        tool_node("second", "shop.get", json!({"id": {"ref": "first.id"}, "lines": lines})),
    ]);
    let flow = admin.flow(&agent, "standard", nodes).await;
    let base = flow.path.replace("/v1", "") + "/nodes";
    let saved = async || admin.get(&flow.path).await.ok()["nodes"].take();
    let moved = async || huda.submit(&format!("{base}/second/earlier"), &[]).await;
    assert!(moved().await.header("set-cookie").contains("done-but-node-needed"));

    let form = format!("{base}?node=second");
    assert!(huda.get(&form).await.body.contains(r#"value="first.id""#));
    let edit = async |reference: &str| {
        let fields = [
            ("_page", &*form),
            ("node", "second"),
            ("uses", "shop.get"),
            ("name", "second"),
            ("ref:/arguments/id", reference),
        ];
        huda.submit(&format!("{base}/add"), &fields).await
    };
    let refused = edit("nowhere.id").await.body;
    assert!(
        refused.contains(r#"aria-invalid="true""#) && !refused.contains("nodes[1]"),
        "{refused}"
    );
    assert_eq!(edit("event.id").await.status, 303);
    let arguments = json!({"id": {"ref": "event.id"}, "lines": lines});
    assert_eq!(saved().await[1], tool_node("second", "shop.get", arguments));

    moved().await;
    assert_eq!(saved().await.each("name"), ["second", "first"]);
}

#[tokio::test]
async fn a_workflow_that_cannot_work_says_so_when_it_is_saved_and_when_it_has_failed() {
    let (world, _shop, _) = World::with_shop().await;
    let (admin, huda) = (&world.admin, world.person("huda@example.com", &["admin"]).await);
    let nodes = json!([tool_node("read", "shop.get", json!({"id": {"value": "{event.id}"}}))]);
    let flow = admin.flow(&admin.agent(&[]).await, "standard", nodes).await;
    let id = flow.trigger.text("workflow_id");
    let warnings = admin.list(&format!("/v1/warnings?target={id}")).await;
    assert_eq!(warnings.each("code"), ["tool_withheld", "text_like_reference"]);
    let renamed = huda.submit(&format!("/workflows/{id}/settings"), &[("name", "Returns")]).await;
    assert!(renamed.header("set-cookie").contains("done-but-unsound"));

    assert_eq!(flow.send(&world.url, "one", &json!({})).await.status, 202);
    admin.execution_when(&flow, "failed").await;
    let list = huda.get("/workflows").await.body;
    assert!(list.contains("badge bad") && !list.contains("badge ok"), "{list}");
}
