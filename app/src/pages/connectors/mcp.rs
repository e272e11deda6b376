//! The fields of an MCP server.

use super::system::{self, Kind};
use crate::pages::prelude::*;

pub struct Mcp;

impl Kind for Mcp {
    fn fields(&self, form: &Form, stored: Option<&System>, with_credential: bool) -> Html {
        (
            system::account(form, stored),
            system::fields(form, stored.and_then(System::mcp), with_credential),
        )
            .into_html()
    }

    fn details(&self, form: &Form, stored: Option<&System>) -> Html {
        system::headers(form, stored.and_then(System::mcp))
    }

    fn body(
        &self,
        typed: &Params,
        stored: Option<&System>,
        with_credential: bool,
    ) -> Result<Body<AnyConnector>, FieldError> {
        let account = system::typed_account(typed, stored);
        let [auth_header, auth_prefix] = system::typed_auth_format(typed, "auth_kind", stored);
        let own = match with_credential {
            true => wiring(typed, stored.and_then(System::mcp))?,
            false => body!((NewMcpServer, McpServerPatch) {
                auth_kind: typed.get("auth_kind"),
                endpoint: typed.get("endpoint"),
            }),
        };
        let headers = system::typed_headers(typed)?;
        let body = body!((NewMcpServer, McpServerPatch) { auth_header, auth_prefix, account, headers, ..own });
        Ok(body.into())
    }

    fn facts(&self, stored: &System) -> Vec<(String, Html)> {
        let Some(system) = stored.mcp() else { return Vec::new() };
        let headers =
            system.headers.iter().map(|(name, value)| paragraph(code(format!("{name}: {value}"))));
        let headers = (!system.headers.is_empty())
            .then(|| (t!("field-headers"), headers.collect_view().into_html()));
        let place = match system.transport {
            Transport::Http => t!("field-endpoint"),
            Transport::Stdio => t!("stdio-server"),
        };
        let always = [
            (place, code(&system.endpoint)),
            (t!("field-auth_kind"), word(system.auth_kind).into_html()),
            (t!("connector-account"), word(system.account).into_html()),
        ];
        always.into_iter().chain(system::auth_format_fact(stored)).chain(headers).collect()
    }
}

/// With auth `url`, the credential holds the address.
fn wiring(
    typed: &Params,
    stored: Option<&McpSystem>,
) -> Result<Body<(NewMcpServer, McpServerPatch)>, FieldError> {
    let auth_kind: AuthKind = typed.parsed("auth_kind").ok_or(Flaw::Required.at("auth_kind"))?;
    let kept = stored.filter(|stored| stored.auth_kind == auth_kind);
    let may_be_blank = kept.is_some() || auth_kind == AuthKind::Oauth;
    if let Some(key) =
        system::credential_key(auth_kind).filter(|it| !typed.has(it) && !may_be_blank)
    {
        return Err(Flaw::Required.at(key));
    }
    let field = if auth_kind == AuthKind::Url { "url" } else { "endpoint" };
    let endpoint = match (typed.given(field), kept) {
        (Some(address), _) => Endpoint::Http(address.parse().map_err(|flaw: Flaw| flaw.at(field))?),
        (None, Some(kept)) if auth_kind == AuthKind::Url => kept.endpoint.clone(),
        (None, _) => return Err(Flaw::Required.at(field)),
    };
    Ok(body!((NewMcpServer, McpServerPatch) { endpoint, auth_kind }))
}
