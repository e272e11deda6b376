//! A system behind the door: an MCP server on the official Rust SDK, which a test can change.

use std::{borrow::Cow, sync::Arc};

use axum::{
    Router,
    extract::Request,
    http::{HeaderMap, StatusCode},
    middleware::{Next, from_fn},
    response::IntoResponse,
};
use parking_lot::{Mutex, MutexGuard};
use rmcp::{
    ErrorData, Peer, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams,
        CompleteResult, GetPromptRequestParams, GetPromptResponse, ListPromptsResult,
        ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
        ProgressNotificationParam, ProtocolVersion, ReadResourceRequestParams,
        ReadResourceResponse, ServerConfig, SubscriptionFilter, Tool,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext, SubscriptionSink},
    transport::{
        StreamableHttpServerConfig, StreamableHttpService,
        streamable_http_server::session::local::LocalSessionManager,
    },
};
use serde::de::DeserializeOwned;
use tokio::sync::RwLock;

use super::{Value, json, serve};

/// A tool that takes any arguments. Its name decides its hints: `get…` reads and `delete…` destroys.
pub fn tool(name: &str) -> Value {
    let mut tool = json!({"name": name, "description": name, "inputSchema": {"type": "object"}});
    if name.starts_with("get") {
        tool["annotations"] = json!({"readOnlyHint": true});
    } else if name.starts_with("delete") {
        tool["annotations"] = json!({"destructiveHint": true});
    }
    tool
}

#[derive(Clone, Default)]
pub struct Upstream {
    /// It answers on every path. This one ends in `/mcp`.
    pub endpoint: String,
    state: Arc<Mutex<UpstreamState>>,
    /// While a test holds this for writing, calls arrive and are not answered.
    pub gate: Arc<RwLock<()>>,
    /// The same, for lists of tools.
    pub list_gate: Arc<RwLock<()>>,
    sessions: Arc<LocalSessionManager>,
}

#[derive(Default)]
pub struct UpstreamState {
    /// In MCP's shape. Changing them tells nobody: see `Upstream::announce`.
    pub tools: Vec<Value>,
    /// The only revision that it speaks: 2025-11-25 unless this says another.
    pub revision: Option<&'static str>,
    pub page_size: Option<usize>,
    /// Its `resources`, `resourceTemplates`, `prompts` and `instructions`, in MCP's shape.
    pub offers: Value,
    /// Each URI that was read, and each prompt that was asked for.
    pub reads: Vec<String>,
    /// From 2026-07-28, what each call asks before it answers. Its result then has the `answer`.
    pub question: Option<Value>,
    /// The result of every call. Without it, a call's `structuredContent` is `{tool, arguments}`.
    pub result: Option<Value>,
    /// The HTTP status with which it turns every request away.
    pub failing: Option<u16>,
    /// Each call's tool and arguments.
    pub calls: Vec<(String, Value)>,
    /// The `_meta` of the last call.
    pub last_meta: Value,
    /// What it says of its progress to a call that asks, before the gate.
    pub progress: Option<String>,
    /// The arguments of each call that was cancelled at the gate.
    pub cancelled: Vec<Value>,
    /// How many pages of tools were asked for.
    pub lists: usize,
    /// Each request's path and query, and its headers.
    pub requests: Vec<(String, HeaderMap)>,
    pub clients: Vec<Peer<RoleServer>>,
    /// Those who listen in the manner of 2026-07-28.
    pub listeners: Vec<SubscriptionSink>,
}

impl Upstream {
    /// Offers `get`, `refund` and `delete`, which are suggested as `read`, `approve` and `block`.
    pub async fn shop() -> Self {
        Self::start(["get", "refund", "delete"].map(tool)).await
    }

    pub async fn start(tools: impl IntoIterator<Item = Value>) -> Self {
        let upstream = Self::default();
        upstream.state().tools.extend(tools);
        let (url, _) = serve(upstream.router()).await;
        Self { endpoint: format!("{url}/mcp"), ..upstream }
    }

    /// For a test that serves it in a way of its own.
    pub fn router(&self) -> Router {
        let (server, watcher) = (self.clone(), self.clone());
        let config = StreamableHttpServerConfig::default();
        let service =
            StreamableHttpService::new(move || Ok(server.clone()), self.sessions.clone(), config);
        let watch = from_fn(move |request: Request, next: Next| {
            let mut state = watcher.state();
            state.requests.push((request.uri().to_string(), request.headers().clone()));
            let failing = state.failing;
            async move {
                match failing {
                    Some(status) => StatusCode::from_u16(status).unwrap().into_response(),
                    None => next.run(request).await,
                }
            }
        });
        Router::new().fallback_service(service).layer(watch)
    }

    pub fn state(&self) -> MutexGuard<'_, UpstreamState> {
        self.state.lock()
    }

    /// The names of the tools that were called, in order.
    pub fn called(&self) -> Vec<String> {
        self.state().calls.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Tells each client that the tools have changed.
    pub async fn announce(&self) {
        let clients = self.state().clients.clone();
        for client in clients.iter().filter(|client| !client.is_transport_closed()) {
            client.notify_tool_list_changed().await.unwrap();
        }
        let listeners = self.state().listeners.clone();
        for listener in listeners {
            listener.notify_tool_list_changed().await.unwrap();
        }
    }

    /// As a restart does: an old session gets a 404.
    pub async fn forget_sessions(&self) {
        self.sessions.sessions.write().await.clear();
    }
}

impl ServerHandler for Upstream {
    fn get_info(&self) -> ServerConfig {
        let offers = &self.state().offers;
        let mut capabilities = json!({"tools": {"listChanged": true}});
        if offers.is_object() {
            for capability in ["resources", "prompts", "completions"] {
                capabilities[capability] = json!({});
            }
        }
        let mut config = ServerConfig::new(typed(&capabilities));
        config.instructions = typed(&offers["instructions"]);
        config
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(typed(&self.state().offers["resources"])))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(typed(
            &self.state().offers["resourceTemplates"],
        )))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = self.state().offers.get("prompts").map(typed);
        prompts
            .map(ListPromptsResult::with_all_items)
            .ok_or(ErrorData::internal_error("Out of order.", None))
    }

    async fn read_resource(
        &self,
        asked: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        self.state().reads.push(asked.uri.clone());
        let contents =
            json!([{"uri": asked.uri, "text": r#"{"title":"Hello","password":"hunter22"}"#}]);
        Ok(ReadResourceResponse::Complete(typed(&json!({"contents": contents}))))
    }

    async fn get_prompt(
        &self,
        asked: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        self.state().reads.push(asked.name);
        let content = json!({"type": "text", "text": json!(asked.arguments).to_string()});
        Ok(GetPromptResponse::Complete(typed(
            &json!({"messages": [{"role": "assistant", "content": content}]}),
        )))
    }

    async fn complete(
        &self,
        _: CompleteRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CompleteResult, ErrorData> {
        Ok(typed(&json!({"completion": {"values": ["Jeddah"]}})))
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Owned(vec![typed(&json!(self.state().revision.unwrap_or("2025-11-25")))])
    }

    /// The SDK checks a call's `Mcp-Param-*` headers against this.
    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.state().tools.iter().find(|tool| tool["name"] == name).map(typed)
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        self.state().listeners.push(context.sink().clone());
        context.cancelled().await;
        Ok(())
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.state().clients.push(context.peer);
    }

    async fn list_tools(
        &self,
        asked: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        self.state().lists += 1;
        let _open = self.list_gate.read().await;
        let state = self.state();
        let start: usize = asked.and_then(|it| it.cursor).map_or(0, |it| it.parse().unwrap());
        let end = state.page_size.map_or(usize::MAX, |size| start + size).min(state.tools.len());
        let mut page = ListToolsResult::with_all_items(typed(&json!(state.tools[start..end])));
        page.next_cursor = (end < state.tools.len()).then(|| end.to_string());
        Ok(page)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (tool, arguments) = (request.name.into_owned(), json!(request.arguments));
        self.state().calls.push((tool.clone(), arguments.clone()));
        self.state().last_meta = json!(context.meta);
        if let Some(params) = self.state().question.clone() {
            let asking = json!({"resultType": "input_required", "inputRequests": {"q": {"method": "elicitation/create", "params": params}}});
            return Ok(match request.input_responses {
                None => CallToolResponse::InputRequired(typed(&asking)),
                Some(given) => CallToolResult::structured(
                    json!({"answer": json!(given)["q"], "arguments": arguments}),
                )
                .into(),
            });
        }
        let progress = self.state().progress.clone();
        if let Some((token, message)) = context.meta.get_progress_token().zip(progress) {
            let report = ProgressNotificationParam::new(token, 1.0).with_total(2.0);
            context.peer.notify_progress(report.with_message(message)).await.unwrap();
        }
        let Some(_open) = context.ct.run_until_cancelled(self.gate.read()).await else {
            self.state().cancelled.push(arguments);
            return Err(ErrorData::internal_error("cancelled", None));
        };
        let echo = || CallToolResult::structured(json!({"tool": tool, "arguments": arguments}));
        Ok(self.state().result.as_ref().map_or_else(echo, typed).into())
    }
}

fn typed<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_str(&value.to_string()).unwrap()
}
