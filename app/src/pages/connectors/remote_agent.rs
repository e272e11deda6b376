//! The fields of a remote agent.

use super::system::{self, Kind};
use crate::pages::prelude::*;

const AUTH_KINDS: [AuthKind; 3] = [AuthKind::None, AuthKind::ApiKey, AuthKind::Bearer];

pub struct RemoteAgent;

impl Kind for RemoteAgent {
    fn fields(&self, form: &Form, stored: Option<&System>, with_credential: bool) -> Html {
        let card_url = stored.and_then(System::a2a).map(|it| &it.card_url);
        let card_url = form.field("card_url").values(card_url).code();
        (card_url, system::authentication(form, &AUTH_KINDS, stored, with_credential)).into_html()
    }

    fn body(
        &self,
        typed: &Params,
        stored: Option<&System>,
        with_credential: bool,
    ) -> Result<Body<AnyConnector>, FieldError> {
        let auth_kind = system::typed_auth_kind(typed, stored, with_credential)?;
        let card_url = typed.get("card_url");
        let [auth_header, auth_prefix] = system::typed_auth_format(typed, "auth_kind", stored);
        Ok(body!((NewRemoteAgent, RemoteAgentPatch) { card_url, auth_kind, auth_header, auth_prefix }).into())
    }

    fn facts(&self, stored: &System) -> Vec<(String, Html)> {
        let always = [
            (t!("field-card_url"), code(stored.place())),
            (t!("field-auth_kind"), word(stored.auth_kind()).into_html()),
        ];
        always.into_iter().chain(system::auth_format_fact(stored)).collect()
    }
}
