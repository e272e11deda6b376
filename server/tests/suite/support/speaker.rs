//! An agent's MCP client at the level of HTTP, in any revision.

use super::{Client, Reply, Value, json};

pub const MARCH: &str = "2025-03-26";
pub const JUNE: &str = "2025-06-18";
pub const NOVEMBER: &str = "2025-11-25";
pub const JULY: &str = "2026-07-28";

#[derive(Clone)]
pub struct Speaker {
    pub client: Client,
    pub path: &'static str,
    /// The id of each request that it sends.
    pub id: u32,
    /// What a request of 2026-07-28 declares.
    pub capabilities: Value,
    revision: &'static str,
}

impl Client {
    pub fn speaking(&self, revision: &'static str) -> Speaker {
        let mut client = self.with("accept", "application/json, text/event-stream");
        if revision != MARCH {
            client = client.with("mcp-protocol-version", revision);
        }
        Speaker { client, path: "/mcp", id: 1, capabilities: json!({}), revision }
    }
}

impl Speaker {
    pub fn with(&self, header: &'static str, value: &str) -> Self {
        Self { client: self.client.with(header, value), ..self.clone() }
    }

    /// The request, and the client with the headers that belong to it.
    pub fn prepare(&self, method: &str, mut params: Value) -> (Client, Value) {
        let mut client = self.client.clone();
        if self.revision >= JULY {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = json!(self.revision);
            meta["io.modelcontextprotocol/clientCapabilities"] = self.capabilities.clone();
            client = client.with("mcp-method", method);
            if let Some(name) =
                params["name"].as_str().or(params["taskId"].as_str()).or(params["uri"].as_str())
            {
                client = client.with("mcp-name", name);
            }
        }
        (client, json!({"jsonrpc": "2.0", "id": self.id, "method": method, "params": params}))
    }

    pub async fn send(&self, method: &str, params: Value) -> Reply {
        let (client, request) = self.prepare(method, params);
        client.post(self.path, request).await
    }

    /// The `result` of an answer in plain JSON.
    pub async fn ask(&self, method: &str, params: Value) -> Value {
        let mut answer = self.send(method, params).await.ok();
        assert!(answer["result"].is_object(), "{answer}");
        answer["result"].take()
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments})).await
    }

    pub async fn cancel(&self, request: u32) {
        let params = json!({"requestId": request});
        let notice =
            json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params});
        assert_eq!(self.client.post(self.path, notice).await.status, 202);
    }

    /// A request that is answered with a stream.
    pub async fn stream(&self, method: &str, params: Value) -> Events {
        let (client, request) = self.prepare(method, params);
        Events::from(client.request("POST", self.path).json(&request).send().await.unwrap())
    }

    /// The stream of notices about tools, in this revision's way, once it is established.
    pub async fn listen(&self) -> Events {
        if self.revision < JULY {
            return Events::from(self.client.request("GET", self.path).send().await.unwrap());
        }
        let asked = json!({"notifications": {"toolsListChanged": true}});
        let mut events = self.stream("subscriptions/listen", asked).await;
        let first = events.next().await.unwrap();
        assert_eq!(first["method"], "notifications/subscriptions/acknowledged");
        assert_eq!(first["params"]["notifications"], json!({"toolsListChanged": true}));
        events
    }
}

impl Reply {
    /// The HTTP status and the code of a JSON-RPC error.
    #[track_caller]
    pub fn rpc_error(&self) -> (u16, i64) {
        let code = self.json()["error"]["code"].as_i64();
        (self.status, code.unwrap_or_else(|| panic!("no error in {self:?}")))
    }
}

pub struct Events {
    response: reqwest::Response,
    unread: Vec<u8>,
}

impl From<reqwest::Response> for Events {
    fn from(response: reqwest::Response) -> Self {
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Self { response, unread: Vec::new() }
    }
}

impl Events {
    /// `None` once the stream has ended.
    pub async fn next(&mut self) -> Option<Value> {
        let patience = std::time::Duration::from_secs(30);
        tokio::time::timeout(patience, self.read()).await.expect("gave up waiting for an event")
    }

    async fn read(&mut self) -> Option<Value> {
        loop {
            while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                let line: Vec<u8> = self.unread.drain(..=end).collect();
                if let Some(data) = line.strip_prefix(b"data:") {
                    return Some(serde_json::from_slice(data).unwrap());
                }
            }
            let chunk = self.response.chunk().await.unwrap()?;
            self.unread.extend_from_slice(&chunk);
        }
    }
}
