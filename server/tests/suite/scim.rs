//! A provider that makes, groups and removes users, in the forms that Entra and Okta send.

use crate::support::*;

async fn scene() -> (World, Issuer, Client) {
    let (world, issuer) = World::with_sign_on().await;
    let key = world
        .admin
        .post("/v1/api-keys", json!({"name": "Provisioning", "roles": ["scim"]}))
        .await
        .ok();
    let provider = world.stranger().bearing(&key.text("key"));
    (world, issuer, provider)
}

fn layla() -> Value {
    json!({
        "schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"], "active": true,
        "userName": "Layla@example.com", "externalId": "id-of-layla",
    })
}

fn patch(operation: Value) -> Value {
    json!({"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"], "Operations": [operation]})
}

#[tokio::test]
async fn a_user_is_made_once_and_found_whatever_the_case() {
    let (world, _issuer, provider) = scene().await;
    assert_eq!(world.stranger().post("/scim/v2/Users", layla()).await.status, 401);
    let id = provider.post("/scim/v2/Users", layla()).await.ok().id();
    assert_eq!(provider.post("/scim/v2/Users", layla()).await.json()["scimType"], "uniqueness");
    let found = provider.get(r#"/scim/v2/Users?filter=username EQ "LAYLA@example.com""#).await.ok();
    assert_eq!(found["Resources"].each("id"), [id.as_str()]);
    assert_eq!(
        provider.get("/scim/v2/Users?filter=title pr").await.json()["scimType"],
        "invalidFilter"
    );
    let path = format!("/scim/v2/Users/{id}");
    assert_eq!(world.another_tenant("Other").await.get(&path).await.status, 404);
    provider.delete(&path).await.ok();
    assert_eq!(provider.get(&path).await.status, 404);
}

#[tokio::test]
async fn roles_follow_groups_and_access_follows_active() {
    let (world, issuer, provider) = scene().await;
    let id = provider.post("/scim/v2/Users", layla()).await.ok().id();
    let roles = async || world.admin.get(&format!("/v1/users/{id}")).await.ok()["roles"].take();
    let group = json!({"schemas": ["urn:ietf:params:scim:schemas:core:2.0:Group"], "displayName": "Finance Team"});
    let group =
        format!("/scim/v2/Groups/{}", provider.post("/scim/v2/Groups", group).await.ok().id());
    let members = |op: &str| patch(json!({"op": op, "path": "members", "value": [{"value": id}]}));
    provider.patch(&group, members("Add")).await.ok();
    assert_eq!(roles().await, json!(["finance"]));
    provider.patch(&group, members("Remove")).await.ok();
    assert_eq!(roles().await, json!([]));

    let path = format!("/scim/v2/Users/{id}");
    for leaving in [
        json!({"op": "Replace", "path": "active", "value": "False"}),
        json!({"op": "replace", "value": {"active": false}}),
    ] {
        provider.put(&path, layla()).await.ok();
        let browser = issuer.person(&world, json!({"sub": "id-of-layla"})).await;
        browser.get("/v1/me").await.ok();
        provider.patch(&path, patch(leaving)).await.ok();
        browser.get("/v1/me").await.refused("UNAUTHENTICATED");
    }
}

#[tokio::test]
async fn invited_users_are_known_by_their_whole_email_and_can_be_deactivated() {
    let (world, _issuer, provider) = scene().await;
    for email in ["omar@example.com", "omar@example.org"] {
        let id =
            world.admin.post("/v1/users", json!({"email": email, "roles": []})).await.ok().id();
        let leaving = patch(json!({"op": "replace", "path": "active", "value": false}));
        let user = provider.patch(&format!("/scim/v2/Users/{id}"), leaving).await.ok();
        assert_eq!((&user["userName"], &user["active"]), (&json!(email), &json!(false)));
    }
}

#[tokio::test]
async fn a_newcomer_with_a_leavers_email_is_a_new_user() {
    let (world, _issuer, provider) = scene().await;
    let create = async |user: Value| provider.post("/scim/v2/Users", user).await.ok().id();
    let id = create(layla()).await;
    world.admin.post("/v1/agents", json!({"name": "Hers", "supervisor_id": id})).await.ok();
    for (external_id, is_same) in [("id-of-layla", true), ("id-of-another", false)] {
        provider.delete(&format!("/scim/v2/Users/{id}")).await.ok();
        assert_eq!(
            create(amended(layla(), json!({"externalId": external_id}))).await == id,
            is_same
        );
    }
}
