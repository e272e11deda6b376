//! A small MCP server on stdio, which the suite declares. `REVISION` is the only one that it speaks.

use std::{borrow::Cow, collections::BTreeMap, env, fs, io::Read, process};

use anyhow::Result;
use parking_lot::Mutex;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult,
        PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
};
use serde_json::{from_value, json};
use tokio::io::{stdin, stdout};

struct Server {
    revision: ProtocolVersion,
    tools: Vec<Tool>,
    cancelled: Mutex<u32>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Owned(vec![self.revision.clone()])
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (env, token) =
            (BTreeMap::from_iter(env::vars()), env::var("TOKEN").unwrap_or_default());
        match &*request.name {
            "crash" => {
                eprintln!("cannot go on with {token}");
                process::exit(3);
            }
            "flood" => {
                return Ok(CallToolResult::structured(json!({"text": "x".repeat(17 << 20)})).into());
            }
            "open" => {
                let path = request
                    .arguments
                    .as_ref()
                    .and_then(|it| it.get("path")?.as_str())
                    .unwrap_or_default();
                let reads = fs::File::open(path).and_then(|mut file| file.read(&mut [0])).is_ok();
                let writes = fs::File::options().append(true).open(path).is_ok();
                return Ok(
                    CallToolResult::structured(json!({"reads": reads, "writes": writes})).into()
                );
            }
            "hang" => {
                context.ct.cancelled().await;
                *self.cancelled.lock() += 1;
            }
            _ => {}
        }
        let cancelled = *self.cancelled.lock();
        let about = json!({"pid": process::id(), "env": env, "token_length": token.len(), "cancelled": cancelled, "meta": context.meta});
        Ok(CallToolResult::structured(about).into())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let tools = ["about", "crash", "flood", "hang", "open"].map(|name| {
        json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}})
    });
    let revision = from_value(json!(env::var("REVISION")?))?;
    let server = Server { revision, tools: from_value(json!(tools))?, cancelled: Mutex::default() };
    println!("A banner, as real servers print where they should not");
    server.serve((stdin(), stdout())).await?.waiting().await?;
    Ok(())
}
