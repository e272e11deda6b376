//! HTTP APIs whose tools are the operations of an OpenAPI or Swagger document.

mod body;
mod document;
mod file;
mod inputs;
mod operation;
mod route;
mod schema;
mod style;
mod swagger;
#[cfg(test)]
mod tests;
mod tools;

use std::time::Duration;

use async_trait::async_trait;
use bawwab_model::{Fault, JsonObject, System, ToolDefinition, ToolResult};
use bawwab_store::Recorded;
use serde_json::Value;
use tokio::task::spawn_blocking;

use self::{document::Document, route::request_for};
use crate::{CallContext, Egress, Failure, HttpApi, Kind, Target, target::as_kind};

const LARGEST_DOCUMENT_MIB: usize = 32;

/// The [`Kind`] of connector that calls an imported HTTP API.
pub(crate) struct OpenApi(pub Egress);

/// Makes tools from an OpenAPI document, which is given as its JSON or as its text. An error is
/// worded to follow "the document".
pub async fn import_openapi(source: Value) -> Result<Vec<ToolDefinition>, String> {
    let import = spawn_blocking(move || Document::read(source)?.tools());
    import.await.map_err(|error| format!("could not be read: {error}"))?
}

#[async_trait]
impl Kind for OpenApi {
    async fn tools(&self, target: &Target) -> Result<Vec<ToolDefinition>, Failure> {
        let opened = target.opened_system()?;
        let api = as_kind(&opened, System::openapi)?;
        self.0.judge_ahead(&api.base_url).await?;
        let source = match &api.spec_url {
            Some(url) => {
                let auth = target.http_auth().filter(|_| api.base_url.holds(url));
                self.0
                    .document("its OpenAPI document", url, target, auth, LARGEST_DOCUMENT_MIB)
                    .await?
            }
            None => Value::from(target.document.as_deref().unwrap_or_default()),
        };
        let imported = import_openapi(source).await;
        imported.map_err(|why| Failure::new(Fault::Malformed, format!("its document {why}")))
    }

    /// Calls a read operation. Every member reads health, so a failure quotes nothing of the answer.
    async fn check(&self, target: &Target, tools: &[ToolDefinition]) -> Result<(), Failure> {
        let Some(name) = target.system_as(System::openapi)?.check_operation.as_deref() else {
            return Ok(());
        };
        let unfit =
            |why: &str| Failure::new(Fault::Settings, format!("its check, `{name}`, {why}"));
        let tool = tools.iter().find(|tool| tool.name == name);
        let tool = tool.ok_or_else(|| unfit("is not among its operations"))?;
        let required = tool.input_schema.get("required").and_then(Value::as_array);
        if !tool.only_reads() || required.is_some_and(|names| !names.is_empty()) {
            return Err(unfit("must be a GET with no required argument"));
        }
        let request = request_for(tool, &JsonObject::new())?;
        let api = api_of(target, target.inspection_timeout())?;
        match self.0.request(&api, &request, None).await?.status {
            200..=299 => Ok(()),
            status => {
                Err(Failure::of_status(status, format!("its check, `{name}`, got HTTP {status}")))
            }
        }
    }

    /// The request is made from the reviewed definition, whatever the document says by now.
    async fn call(
        &self,
        target: &Target,
        call: &Recorded,
        context: &CallContext,
    ) -> Result<ToolResult, Failure> {
        let request =
            request_for(&call.call().permitted.tool().definition, &call.call().arguments)?;
        let api = api_of(target, target.timeout)?;
        let sending = self.0.request(&api, &request, context.trace.as_ref());
        let answer = context.unless_cancelled(sending).await;
        answer.map_err(Failure::maybe_ran)??.into_result(request.method)
    }
}

fn api_of(target: &Target, timeout: Duration) -> Result<HttpApi, Failure> {
    let base_url = as_kind(&*target.opened_system()?, System::openapi)?.base_url.clone();
    Ok(HttpApi { base_url, auth: target.http_auth(), timeout })
}
