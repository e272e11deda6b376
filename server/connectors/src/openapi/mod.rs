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

use async_trait::async_trait;
use bawwab_model::{Fault, System, ToolDefinition, ToolResult};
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

    /// The request is made from the reviewed definition, whatever the document says by now.
    async fn call(
        &self,
        target: &Target,
        call: &Recorded,
        context: &CallContext,
    ) -> Result<ToolResult, Failure> {
        let request =
            request_for(&call.call().permitted.tool().definition, &call.call().arguments)?;
        let api = HttpApi {
            base_url: as_kind(&*target.opened_system()?, System::openapi)?.base_url.clone(),
            auth: target.http_auth(),
            timeout: target.timeout,
        };
        let sending = self.0.request(&api, &request, context.trace.as_ref());
        let answer = context.unless_cancelled(sending).await;
        answer.map_err(Failure::maybe_ran)??.into_result(request.method)
    }
}
