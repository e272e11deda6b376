//! TLS to real servers, whose certificate for 127.0.0.1 comes from a throwaway authority.

use std::{env, fs};

use bawwab_connectors::EgressOptions;
use bawwab_model::Driver;

use crate::{engine::*, support::*};

/// The connector's health, and the code of its last error.
async fn checked(world: &World, engine: &Engine, tls: &str, host: &str) -> Value {
    let slug = format!(
        "s{}{}-{tls}-{}",
        engine.url.port().unwrap(),
        engine.url.path().len(),
        host.replace('.', "-")
    );
    let new = engine.definition(&json!({"slug": slug, "tls": tls, "host": host}));
    let id = world.admin.post("/v1/connectors", new).await.ok().id();
    let found = world.admin.check(&format!("/v1/connectors/{id}")).await;
    json!([found["health"], found["last_error_code"]])
}

#[tokio::test]
async fn verify_needs_the_authority_and_the_name_and_require_needs_neither() {
    let folder = env::var("BAWWAB_TEST_CERTIFICATES").expect("run `make test-databases`");
    let private_ca = Some(fs::read(format!("{folder}/authority.crt")).unwrap());
    let trusting = World::with_egress(EgressOptions { private_ca, ..loopback_only() }).await;
    let wary = World::start().await;
    let (connected, refused) = (json!(["connected", null]), json!(["broken", "tls"]));

    let engines = engines().await.iter();
    for engine in engines.filter(|it| matches!(it.driver, Driver::Postgres | Driver::Mysql)) {
        for (world, tls, host, expected) in [
            (&trusting, "verify", "127.0.0.1", &connected),
            (&trusting, "verify", "localhost", &refused),
            (&wary, "verify", "127.0.0.1", &refused),
            (&wary, "require", "localhost", &connected),
        ] {
            let found = checked(world, engine, tls, host).await;
            assert_eq!(&found, expected, "{} {tls} {host}", engine.driver);
        }
    }
}
