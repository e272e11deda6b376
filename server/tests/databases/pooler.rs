//! Bawwab's own store behind PgBouncer, as that is installed.

use crate::{engine::*, support::*};

#[tokio::test]
async fn the_store_takes_calls_through_a_pooler_in_session_mode() {
    let [_, pooled] = pooled_database("store").await;
    let data = Data { folder: tempfile::tempdir().unwrap(), database_url: Some(pooled.into()) };
    let (world, shop) =
        (World::on(data, loopback_only(), Default::default()).await, Upstream::shop().await);
    world.admin.connect("shop", &shop).await;
    let agent = world.admin.agent(&["shop.*"]).await;

    let busy = (0..40).map(async |id| {
        world.admin.list("/v1/runs").await;
        agent.call("shop.get", json!({})).await.ok();
        agent.call("shop.refund", json!({"id": id})).await.held()
    });
    let held = futures::future::join_all(busy).await;
    world.admin.approve(&held[0]).await.ok();
    agent.collect(&held[0]).await.ok();
    assert_eq!(shop.called().len(), 41);
}
