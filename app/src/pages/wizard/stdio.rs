//! The servers that the operator has declared, as choices in the wizard.

use super::VERIFY;
use crate::pages::{connectors::system, prelude::*};

pub fn server_tile(server: &StdioServer) -> Html {
    let to = Params::default().and("stdio", &server.name).at(VERIFY);
    tile(to, code(&server.name), soft(t!("stdio-server")))
}

/// Returns the declared server that the answers name, if they name one.
pub async fn named(visit: &Visit, answers: &Params) -> Result<Option<StdioServer>, Reply> {
    let Some(name) = answers.given("stdio") else { return Ok(None) };
    let declared = visit.list_stdio_servers().all().await?;
    declared.into_iter().find(|server| *server.name == *name).map(Some).ok_or_else(not_found)
}

pub fn fields(form: &Form, server: &StdioServer) -> Html {
    let name = form.field("name").value(&server.name).text();
    let fields = (
        hidden("stdio", &server.name),
        soft(say!("stdio-chosen", server = code(&server.name))),
        system::credential(form, auth_kind(server), false),
        columns((name, form.field("slug").optional().code())),
    );
    fields.into_html()
}

pub fn body(typed: &Params, server: &StdioServer) -> Result<Body<AnyConnector>, FieldError> {
    if server.takes_credential && !typed.has("token") {
        return Err(Flaw::Required.at("token"));
    }
    let body = body!((NewMcpServer, McpServerPatch) {
        name: typed.given("name"),
        endpoint: server.name,
        auth_kind: auth_kind(server),
    });
    Ok(body.with("transport", &Transport::Stdio).into())
}

fn auth_kind(server: &StdioServer) -> AuthKind {
    if server.takes_credential { AuthKind::Bearer } else { AuthKind::None }
}
