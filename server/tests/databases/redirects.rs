//! What SQL Server and Oracle may say before a login. Neither can be installed here, so these
//! servers say only that much.

use std::net::SocketAddr;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};

use crate::support::*;

/// Answers each of a client's first packets with the next of `answers`.
async fn scripted(host: &str, answers: Vec<Vec<u8>>) -> SocketAddr {
    let listener = TcpListener::bind((host, 0)).await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            for answer in &answers {
                if stream.read(&mut [0; 8192]).await.is_ok_and(|read| read > 0) {
                    stream.write_all(answer).await.unwrap();
                }
            }
            let _ = stream.read_to_end(&mut Vec::new()).await;
        }
    });
    address
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u16).to_le_bytes(), bytes].concat()
}

fn counted_text(text: &str) -> Vec<u8> {
    (text.len() as u16)
        .to_le_bytes()
        .into_iter()
        .chain(text.encode_utf16().flat_map(u16::to_le_bytes))
        .collect()
}

/// A SQL Server without TLS, which answers a login with this token.
async fn sql_server(host: &str, token: u8, content: &[u8]) -> SocketAddr {
    let packet = |body: &[u8]| {
        [&[4, 1][..], &(body.len() as u16 + 8).to_be_bytes(), &[0, 0, 1, 0], body].concat()
    };
    let no_encryption = [1, 0, 6, 0, 1, 0xFF, 2];
    let done = [0xFD, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    let login = [&[token][..], &sized(content), &done].concat();
    scripted(host, vec![packet(&no_encryption), packet(&login)]).await
}

async fn refusing_the_login(host: &str) -> SocketAddr {
    let error = [
        &18456_u32.to_le_bytes()[..],
        &[1, 14],
        &counted_text("Login failed at the worker."),
        &[0; 6],
    ];
    sql_server(host, 0xAA, &error.concat()).await
}

async fn redirecting_to(to: SocketAddr) -> SocketAddr {
    let route =
        [&[0][..], &to.port().to_le_bytes(), &counted_text(&format!("{}\\worker", to.ip()))]
            .concat();
    sql_server("127.0.0.1", 0xE3, &[&[20][..], &sized(&route), &[0, 0]].concat()).await
}

/// The code and the text of the last error.
async fn checked(driver: &str, tls: &str, at: SocketAddr) -> (String, String) {
    let world = World::start().await;
    let new = json!({
        "slug": "db", "driver": driver, "host": "127.0.0.1", "port": at.port(), "database": "shop",
        "tls": tls, "allowed_schemas": ["shop"], "credentials": {"username": "reader", "password": "hunter22"},
    });
    let id = world.admin.post("/v1/connectors", new).await.ok().id();
    let found = world.admin.get(&format!("/v1/connectors/{id}")).await.ok();
    (found.text("last_error_code"), found.text("last_error"))
}

#[tokio::test]
async fn a_redirect_is_followed_once_and_only_where_the_egress_guard_allows() {
    let gateway = redirecting_to(refusing_the_login("127.0.0.1").await).await;
    assert_eq!(checked("mssql", "off", gateway).await.1, "Login failed at the worker.");
    assert!(checked("mssql", "off", redirecting_to(gateway).await).await.1.ends_with("again"));

    let elsewhere = redirecting_to(refusing_the_login("127.0.0.2").await).await;
    assert_eq!(checked("mssql", "off", elsewhere).await.0, "egress_refused");
}

#[tokio::test]
async fn a_server_without_tls_is_named_as_such() {
    let postgres = scripted("127.0.0.1", vec![b"N".to_vec()]).await;
    for (driver, at) in [("mssql", refusing_the_login("127.0.0.1").await), ("postgres", postgres)] {
        let (code, error) = checked(driver, "require", at).await;
        assert!(code == "tls" && error.contains("does not offer TLS"), "{driver}: {error}");
    }
}

#[tokio::test]
async fn oracles_native_encryption_is_given_as_the_cause() {
    let mut accept = vec![0; 45];
    // Its length, its type, version 318 of the protocol, and the flag that demands encryption.
    (accept[1], accept[4], accept[8], accept[9], accept[22]) = (45, 2, 1, 62, 0x10);
    let (_, error) = checked("oracle", "off", scripted("127.0.0.1", vec![accept]).await).await;
    assert!(error.contains("native network encryption"), "{error}");
}
