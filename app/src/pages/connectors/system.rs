//! The fields that say where a connector's calls go and how they are let in.

use super::oauth;
use crate::pages::prelude::*;

/// Why these fields cannot be changed here, if they cannot.
pub fn why_fixed(connector: &ConnectorReport) -> Option<Html> {
    match (connector.system.mcp().map(|mcp| mcp.transport), connector.status) {
        (Some(Transport::Stdio), _) => Some(soft(t!("wiring-stdio"))),
        (_, ConnectorStatus::Draft) => None,
        _ => Some(soft(t!("wiring-fixed"))),
    }
}

/// The stylesheet shows the fields that the chosen way of authenticating needs. With `url` the
/// address is itself the credential, so the wizard takes it in a field that is never filled in.
pub fn fields(form: &Form, system: Option<&McpSystem>, with_credential: bool) -> Html {
    let auth_kind = system.map_or(AuthKind::None, |system| system.auth_kind);
    let offered = AuthKind::iter().filter(|kind| *kind != AuthKind::Password);
    let auth = form.field("auth_kind").value(auth_kind).select(choices(offered));
    let endpoint = form.field("endpoint").values(system.map(|system| &system.endpoint)).code();
    let format =
        system.map_or((None, None), |it| (it.auth_header.as_ref(), it.auth_prefix.as_ref()));
    let format = auth_format(form, format);
    if !with_credential {
        return view! { <div class="authentication">{auth}{endpoint}{format}</div> }.into_html();
    }
    let credential = |kind| credential(form, kind, system.is_some_and(|it| it.auth_kind == kind));
    // The two kinds share one field.
    let token = credential(if auth_kind == AuthKind::Oauth { auth_kind } else { AuthKind::Bearer });
    view! {
        <div class="authentication">
            {auth}
            <div data-for="none api_key bearer oauth">{endpoint}</div>
            <div data-for="api_key">{credential(AuthKind::ApiKey)}</div>
            <div data-for="oauth">{sign_in(form)}</div>
            <div data-for="bearer oauth">{token}</div>
            <div data-for="url">{credential(AuthKind::Url)}</div>
            {format}
        </div>
    }
    .into_html()
}

/// Whose account the calls use. A connection is needed either way, for the review.
pub fn account(form: &Form, stored: Option<&System>) -> Html {
    let field = form.field("account").label("connector-account").value(account_kind(stored));
    field.select(choices(AccountKind::iter()))
}

/// What was chosen there. A form without the field leaves it as it is.
pub fn typed_account(typed: &Params, stored: Option<&System>) -> AccountKind {
    typed.parsed("account").unwrap_or(account_kind(stored))
}

pub fn account_kind(stored: Option<&System>) -> AccountKind {
    if stored.is_some_and(System::is_personal) {
        AccountKind::Personal
    } else {
        AccountKind::Shared
    }
}

/// The choice among `offered`, and the credential that the chosen one needs.
pub fn authentication(
    form: &Form,
    offered: &[AuthKind],
    stored: Option<&System>,
    with_credential: bool,
) -> Html {
    let format = auth_format(form, stored.map(System::auth_format).unwrap_or_default());
    let format = offered.contains(&AuthKind::Bearer).then_some(format);
    let stored = stored.map(System::auth_kind);
    let auth = form.field("auth_kind").value(stored.unwrap_or(AuthKind::None));
    let auth = auth.select(choices(offered.iter().copied()));
    let credentials = offered.iter().filter(|_| with_credential).filter_map(|&kind| {
        let field = credential(form, kind, stored == Some(kind))?;
        Some(view! { <div data-for=kind.to_string()>{field}</div> })
    });
    let credentials = credentials.collect_view();
    view! { <div class="authentication">{auth}{credentials}{format}</div> }.into_html()
}

/// Where a token or a key goes, for the few systems that want it elsewhere.
pub fn auth_format(
    form: &Form,
    (header, prefix): (Option<&AuthHeader>, Option<&AuthPrefix>),
) -> Html {
    let fields = columns((
        form.field("auth_header").optional().values(header).code(),
        form.field("auth_prefix").optional().values(prefix).code(),
    ));
    view! { <div data-for="api_key bearer">{fields}</div> }.into_html()
}

/// What was typed there, if the kind that was chosen in the field `kind` shows it.
pub fn typed_auth_format<'a>(
    typed: &'a Params,
    kind: &str,
    stored: Option<&System>,
) -> [Option<&'a str>; 2] {
    // Only REST can ask for no prefix at all, which a blank field must not undo.
    let is_bare = stored.and_then(|it| it.auth_format().1).is_some_and(|it| it.is_empty());
    let all = [typed.given("auth_header"), typed.given("auth_prefix").or(is_bare.then_some(""))];
    all.map(|it| it.filter(|_| matches!(typed.get(kind), "api_key" | "bearer")))
}

/// The same as a fact, such as `Authorization: token …`, if it is not the usual.
pub fn auth_format_fact(stored: &System) -> Option<(String, Html)> {
    let (header, prefix) = stored.auth_format();
    let parts = [header.map(|it| format!("{it}:")), prefix.map(ToString::to_string)];
    let shown =
        parts.into_iter().flatten().reduce(|header, prefix| format!("{header} {prefix}"))?;
    Some((t!("auth-sent-as"), code(format!("{shown} …"))))
}

/// What was chosen there. With `with_credential`, a new choice needs its credential.
pub fn typed_auth_kind(
    typed: &Params,
    stored: Option<&System>,
    with_credential: bool,
) -> Result<AuthKind, FieldError> {
    let auth_kind: AuthKind = typed.parsed("auth_kind").ok_or(Flaw::Required.at("auth_kind"))?;
    let is_needed = with_credential && stored.map(System::auth_kind) != Some(auth_kind);
    match credential_key(auth_kind) {
        Some(key) if is_needed && !typed.has(key) => Err(Flaw::Required.at(key)),
        _ => Ok(auth_kind),
    }
}

/// Stands above the field for a token, which is the other way in.
pub fn sign_in(form: &Form) -> Html {
    view! { <div class="part">{oauth::controls(form)}{soft(t!("oauth-or-token"))}</div> }
        .into_html()
}

pub fn headers(form: &Form, system: Option<&McpSystem>) -> Html {
    let lines = system
        .into_iter()
        .flat_map(|it| &it.headers)
        .map(|(name, value)| format!("{name}: {value}"));
    form.field("headers").optional().values(lines).lines()
}

/// With `may_keep`, a blank field keeps the credential that is stored.
pub fn credential(form: &Form, auth_kind: AuthKind, may_keep: bool) -> Option<Html> {
    let key = credential_key(auth_kind)?;
    let field = form.field(key).label(&format!("credential-{key}"));
    let field = if may_keep {
        field.hint((t!("credential-kept"), " ", t!("credential-advice")))
    } else {
        field.hint(t!("credential-advice"))
    };
    let field = if auth_kind == AuthKind::Oauth { field.optional() } else { field };
    let secret = field.secret("new-password");
    Some(match auth_kind {
        AuthKind::Password => columns((form.field("username").code(), secret)),
        _ => secret,
    })
}

/// Its name in the API's `credentials`, and in the form.
pub fn credential_key(auth_kind: AuthKind) -> Option<&'static str> {
    match auth_kind {
        AuthKind::None => None,
        AuthKind::ApiKey => Some("api_key"),
        AuthKind::Bearer | AuthKind::Oauth => Some("token"),
        AuthKind::Url => Some("url"),
        AuthKind::Password => Some("password"),
    }
}

/// `None` if the field was left blank.
pub fn typed_credentials(typed: &Params, auth_kind: AuthKind) -> Option<Body<Credentials>> {
    let mut keys = vec![credential_key(auth_kind)?];
    keys.extend((auth_kind == AuthKind::Password).then_some("username"));
    let with = |body: Body<Credentials>, key: &&str| body.with(key, &typed.given(key));
    keys.iter().any(|key| typed.has(key)).then(|| keys.iter().fold(Body::default(), with))
}

pub fn typed_headers(typed: &Params) -> Result<Value, FieldError> {
    let pairs = typed.lines("headers").into_iter().map(|line| {
        let (name, value) = line.split_once(':')?;
        Some((trim(name), trim(value)))
    });
    let pairs: Option<Value> = pairs.collect();
    pairs.ok_or(FieldError::invalid("headers", "must have one `Name: value` on each line"))
}

/// `stored` is `None` for a new connector. The wizard asks `with_credential`, and sends what was
/// typed there to a connection.
pub trait Kind: Sync {
    /// Where the system is, and how Bawwab is let in.
    fn fields(&self, form: &Form, stored: Option<&System>, with_credential: bool) -> Html;

    /// The fields that follow the connector's name.
    fn details(&self, _form: &Form, _stored: Option<&System>) -> Html {
        ().into_html()
    }

    /// Both, as the body that creates or changes the connector.
    fn body(
        &self,
        typed: &Params,
        stored: Option<&System>,
        with_credential: bool,
    ) -> Result<Body<AnyConnector>, FieldError>;

    /// Both, where they can no longer be changed.
    fn facts(&self, stored: &System) -> Vec<(String, Html)>;
}
