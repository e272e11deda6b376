//! Fuzz tests of whatever a server says, and whatever an agent gives it to repeat in a header.

use base64::{Engine, prelude::BASE64_STANDARD};
use bawwab_fuzz::{documents, texts};
use bawwab_model::{JsonObject, rpc::Message};
use serde_json::json;

use super::{
    body::{EVENTS, Events},
    message::{messages_in, reply_of},
    routing, tools,
};

#[test]
fn a_result_never_keeps_what_only_bawwab_may_say() {
    let result = json!({
        "content": [{"type": "text", "text": "a"}], "structuredContent": {"n": 1}, "isError": false,
        "resultType": "complete", "taskId": "t", "_meta": {"bawwab/outcome": {}, "own": 1},
    });
    let answer = json!({"jsonrpc": "2.0", "id": 1, "result": result});
    let check = |text: &str| {
        let messages = messages_in(text.as_bytes()).unwrap_or_default();
        let result_in = |message| match message {
            Message::Response { outcome, .. } => tools::result(reply_of(outcome).ok()?).ok(),
            _ => None,
        };
        for result in messages.into_iter().filter_map(result_in) {
            assert!(!result.others.contains_key("taskId"));
            assert!(result.meta.unwrap_or_default().keys().all(|key| !key.starts_with("bawwab/")));
        }
    };
    texts(&[answer.to_string()], check);
    documents(&[json!([answer]), answer], |document| check(&document.to_string()));
}

#[test]
fn a_listed_tool_keeps_its_name_whatever_else_is_wrong() {
    let tool = json!({
        "name": "get", "title": "Get", "inputSchema": {"type": "object"}, "outputSchema": {},
        "annotations": {"readOnlyHint": true},
    });
    documents(&[tool], |entry| {
        if let Some(name) = entry["name"].as_str() {
            assert_eq!(tools::read(entry).unwrap().name, name);
        }
    });
}

#[test]
fn a_routing_header_carries_any_text() {
    texts(&["orders.get", "=?base64?YQ==?=", " متجر"], |name| {
        let headers = routing::of_call(name, &JsonObject::new(), &JsonObject::new());
        let sent = headers["mcp-name"].to_str().unwrap();
        match sent.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
            Some(encoded) => assert_eq!(BASE64_STANDARD.decode(encoded).unwrap(), name.as_bytes()),
            None => assert_eq!(sent, name),
        }
    });
}

#[test]
fn a_stream_of_events_ends_and_names_no_address_that_it_does_not_hold() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let answer = json!({"jsonrpc": "2.0", "id": 1, "result": {}});
    let sample =
        format!("event: endpoint\ndata: /post?s=1\n\nid: 1\r\nretry: 5\r\ndata: {answer}\r\n\r\n");
    texts(&[sample], |text| {
        let response = http::Response::builder().header("content-type", EVENTS);
        let mut events = Events::of(response.body(text.to_owned()).unwrap().into()).unwrap();
        let mut count = 0;
        while let Ok(Some(_)) = runtime.block_on(events.next()) {
            count += 1;
            assert!(count <= text.len());
        }
        assert!(events.endpoint.unwrap_or_default().lines().all(|line| text.contains(line)));
    });
}
