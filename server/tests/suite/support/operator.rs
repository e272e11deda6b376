//! What an operator does with the data, and a business that has something to lose by it.

use std::{fs, mem};

use bawwab_gateway::Gateway;
use bawwab_store::{Clock, Location, Purpose, Rotated, Store};
use tempfile::TempDir;

use super::{Agent, Client, Data, Upstream, Value, World, json};

pub const SHOP_TOKEN: &str = "the-key-to-the-shop";

impl Data {
    pub fn location(&self) -> Location {
        Location {
            data: self.folder.path().to_owned(),
            database_url: self.database_url.clone().map(Into::into),
            secret_key: None,
        }
    }

    /// As a command does, apart from any server.
    pub async fn open(&self) -> Store {
        Store::open(&self.location(), Purpose::Maintain, Clock::default()).await.unwrap()
    }

    pub fn key(&self) -> String {
        fs::read_to_string(self.location().key_file()).unwrap()
    }

    pub fn put_key(&self, key: &str) {
        fs::write(self.location().key_file(), key).unwrap();
    }

    /// `keys rotate`, with the instance following at once where the command would wait for it.
    pub async fn rotate_beside(&self, node: &Gateway) -> Rotated {
        let store = self.open().await;
        let rotation = store.begin_rotation(None).await.unwrap();
        node.store.follow_keys().await.unwrap();
        let switched = rotation.switch().await.unwrap();
        node.store.follow_keys().await.unwrap();
        let rotated = switched.finish().await.unwrap();
        store.close().await;
        rotated
    }

    /// The text of a backup made now.
    pub async fn dump(&self) -> String {
        let store =
            Store::open(&self.location(), Purpose::Inspect, Clock::default()).await.unwrap();
        let folder = TempDir::new().unwrap();
        let file = folder.path().join("backup");
        store.back_up(&file).await.unwrap();
        store.close().await;
        fs::read_to_string(file).unwrap()
    }

    /// Answers with how many sealed values there are, all of which must be under this key.
    pub async fn sealed_under(&self, key_id: &str) -> usize {
        let dump = self.dump().await;
        let sealed = dump.matches("\"v1.").count() + dump.matches("\"v2.").count();
        assert_eq!(dump.matches(&format!("\"v2.{key_id}.")).count(), sealed, "{dump}");
        sealed
    }
}

impl World {
    /// A shop that is sent `SHOP_TOKEN`, and an agent that is granted all of it.
    pub async fn with_locked_shop() -> (Self, Upstream, Agent) {
        let (world, shop) = (Self::start().await, Upstream::shop().await);
        let agent = world.admin.open_locked_shop(&shop).await;
        (world, shop, agent)
    }
}

impl Client {
    pub async fn open_locked_shop(&self, shop: &Upstream) -> Agent {
        self.put("/v1/secrets/token", json!({"value": SHOP_TOKEN})).await.ok();
        let new = json!({
            "slug": "shop", "endpoint": shop.endpoint, "auth_kind": "bearer",
            "default_secret": "token",
        });
        self.activate(&self.register(new).await).await;
        self.agent(&["shop.*"]).await
    }

    /// The same caller, at another instance.
    pub fn at(&self, url: &str) -> Self {
        let mut client = self.clone();
        client.url = url.to_owned();
        client
    }

    /// The audit entries of one action, newest first.
    pub async fn entries(&self, action: &str) -> Value {
        self.list(&format!("/v1/audit-log?action={action}")).await
    }
}

impl Upstream {
    /// Whether a request has had this bearer token. It then forgets them all.
    pub fn was_just_sent(&self, token: &str) -> bool {
        let (requests, bearer) = (mem::take(&mut self.state().requests), format!("Bearer {token}"));
        let mut sent = requests.iter().filter_map(|(_, headers)| headers.get("authorization"));
        sent.any(|value| value.as_bytes() == bearer.as_bytes())
    }
}
