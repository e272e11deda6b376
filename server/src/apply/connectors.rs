//! Applies the file's connectors: their definitions, and their steps through review to `active`.

use anyhow::Result;
use bawwab_client::{Body, Client, body};
use bawwab_connectors::clean_headers;
use bawwab_model::{
    AuditEntry, AuthKind, CatalogEntry, ConnectorStatus, FieldError, Flaw, JsonObject, Lifecycle,
    LifecycleAction, McpSystem, ScopeSettings, Slug, StdioServer, System, Transport,
};
use bawwab_policy::embedded;
use serde_json::json;
use toml::Spanned;

use super::{
    file::{ConnectorEntry, File, at},
    kinds::{CONNECTORS, id},
    pass::{Pass, SIGNATURE, differences, field, given},
    review::{is_ours, status},
};

/// The rest change only in `draft`.
const CHANGE_IN_SERVICE: [&str; 3] = ["name", "timeout_seconds", "max_concurrent_calls"];

impl Pass<'_> {
    /// Defines the connectors, sets the secrets, and then reviews and activates. A secret is bound
    /// to where its connectors are when it is set, and a review needs it.
    pub async fn connectors(&mut self, file: &File) -> Result<()> {
        let mut moved: Vec<&Slug> = Vec::new();
        for entry in &file.connectors {
            if self.define(entry).await? {
                moved.push(&entry.get_ref().slug);
            }
        }
        self.secrets(&file.secrets, &moved).await?;
        for entry in &file.connectors {
            let slug = &entry.get_ref().slug;
            let row = self.named(at(entry), CONNECTORS, "slug", slug)?;
            let secret = field(&row, "default_secret");
            let gets_secret = file.secrets.iter().any(|it| json!(it.get_ref().name) == *secret);
            if self.review(entry, &row, gets_secret).await? {
                self.activate(at(entry), slug, row).await?;
            }
        }
        Ok(())
    }

    /// Creates or changes a connector. Returns whether it has moved to another address.
    async fn define(&mut self, spanned: &Spanned<ConnectorEntry>) -> Result<bool> {
        let (at, entry) = (at(spanned), spanned.get_ref());
        let slug = &entry.slug;
        let known = self.find(at, CONNECTORS, &json!({"slug": slug}))?;
        let in_field =
            |error: FieldError| self.mistake(at, format!("`{}` {}", error.field, error.detail));
        check_wiring(entry, known.is_none()).map_err(in_field)?;
        let headers = entry.headers.clone().map(clean_headers).transpose().map_err(in_field)?;
        let mut wanted = given(entry, json!({"headers": headers}));
        self.check_declared(at, entry).await?;

        let Some(mut row) = known else {
            let mut expected = JsonObject::new();
            if let Some(key) = &entry.catalog {
                expected = self.catalog_entry(key, slug).await?;
                wanted.remove("transport");
            }
            expected.insert("status".to_owned(), json!(ConnectorStatus::Draft));
            let request = |client: &Client, row| match &entry.catalog {
                Some(key) => {
                    client.install_from_catalog(key.get_ref(), Body::unchecked(row)).read_as()
                }
                None => (CONNECTORS.create)(client, row),
            };
            expected.extend(self.create(at, CONNECTORS, slug, wanted, request).await?);
            self.remember(CONNECTORS, expected);
            return Ok(false);
        };
        let fixed = given(json!({"catalog": entry.catalog}), json!({"transport": entry.transport}));
        if let Some(name) = differences(&row, fixed).keys().next() {
            let why = format!("the connector {slug} exists, and its `{name}` cannot change");
            return Err(self.mistake(at, why));
        }
        let sealed = hide_credentials(&mut wanted, entry);
        let patch = differences(&row, wanted);
        let is_rewired = patch.keys().any(|name| !CHANGE_IN_SERVICE.contains(&name.as_str()));
        if is_rewired {
            let is_anothers = *field(&row, "submitted_by") != json!(self.me);
            match status(&row) {
                Some(ConnectorStatus::Review) if is_anothers && !self.flags.override_edits => {
                    self.note(format!(
                        "connector {slug} stays as a person submitted it (--override-edits)"
                    ));
                    return Ok(false);
                }
                Some(ConnectorStatus::Active) => {
                    row = self.advance(at, slug, row, LifecycleAction::Rework).await?;
                }
                Some(ConnectorStatus::Review) => {
                    row = self.advance(at, slug, row, LifecycleAction::SendBack).await?;
                }
                // From `draft`, `activate` would put it back in service.
                Some(ConnectorStatus::Disabled) => return Ok(false),
                _ => {}
            }
        }
        let has_moved = patch.contains_key("endpoint") || patch.contains_key("git");
        if !sealed.is_empty() {
            // Nobody can read them back, so only the server can tell whether they have changed.
            let mut whole = patch.clone();
            whole.extend(sealed);
            self.write(at, |client| (CONNECTORS.update)(client, &row, whole)).await?;
        }
        self.ensure(at, CONNECTORS, slug, Some(row), patch).await.and(Ok(has_moved))
    }

    /// What installing it brings that the rest of the plan depends on.
    async fn catalog_entry(&self, key: &Spanned<Slug>, slug: &Slug) -> Result<JsonObject> {
        let entries: Vec<CatalogEntry> = self.client.list_catalog().all().await?;
        let Some(entry) = entries.iter().find(|entry| entry.key == *key.get_ref()) else {
            let keys: Vec<&str> = entries.iter().map(|entry| &*entry.key).collect();
            return Err(self.mistake(at(key), format!("the catalog has only {}", keys.join(", "))));
        };
        let secret = if entry.key == *slug {
            entry.default_secret.to_string()
        } else {
            format!("{slug}-token")
        };
        let brings = json!({"endpoint": entry.endpoint, "scope": entry.scope, "git": entry.git});
        Ok(given(brings, json!({"catalog": entry.key, "default_secret": secret})))
    }

    async fn check_declared(&self, at: usize, entry: &ConnectorEntry) -> Result<()> {
        let is_stdio = entry.transport == Some(Transport::Stdio);
        let Some(endpoint) = entry.endpoint.as_ref().filter(|_| is_stdio) else { return Ok(()) };
        let name = endpoint.get_ref().to_string();
        let declared: Vec<StdioServer> = self.client.list_stdio_servers().all().await?;
        match declared.iter().any(|server| *server.name == *name) {
            true => Ok(()),
            false => Err(self.mistake(at, "`endpoint` must be a declared stdio server's name")),
        }
    }

    /// Submits and approves a connector. It never approves someone else's submission, or undoes
    /// their `disable`.
    async fn activate(&mut self, at: usize, slug: &Slug, mut row: JsonObject) -> Result<()> {
        if status(&row) == Some(ConnectorStatus::Draft) {
            if !self.flags.override_edits && self.a_person_withdrew(&row).await? {
                self.note(format!(
                    "connector {slug} stays the draft that a person made it (--override-edits)"
                ));
                return Ok(());
            }
            row = self.advance(at, slug, row, LifecycleAction::Submit).await?;
            row.insert("submitted_by".to_owned(), json!(self.me));
        }
        let may_approve = !self.needs_two_people && *field(&row, "submitted_by") == json!(self.me);
        match status(&row) {
            Some(ConnectorStatus::Review) if may_approve => {
                self.advance(at, slug, row, LifecycleAction::Approve).await?;
            }
            Some(ConnectorStatus::Review) => {
                self.note(format!("connector {slug} waits for another admin's approval"));
            }
            Some(ConnectorStatus::Disabled) => {
                self.note(format!("connector {slug} is disabled, and keeps its settings"));
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether a person took it back to `draft`, and nobody has submitted it since.
    async fn a_person_withdrew(&self, row: &JsonObject) -> Result<bool> {
        let Some(id) = field(row, "id").as_str() else { return Ok(false) };
        let history: Vec<AuditEntry> =
            self.client.list_audit_log().param("target", id).all().await?;
        let last = history.iter().find_map(|entry| match entry.action.as_str() {
            "connector.submit" => Some(false),
            "connector.rework" | "connector.send_back" => Some(!is_ours(entry)),
            _ => None,
        });
        Ok(last == Some(true))
    }

    async fn advance(
        &mut self,
        at: usize,
        slug: &Slug,
        mut row: JsonObject,
        action: LifecycleAction,
    ) -> Result<JsonObject> {
        self.plan(format!("~ connector {slug}: {action}"));
        let body = body!(Lifecycle { action, comment: SIGNATURE });
        self.write(at, |client| Ok(client.advance_integration(id(&row)?, body))).await?;
        let next = status(&row).and_then(|from| bawwab_policy::review::next_status(from, action));
        row.insert("status".to_owned(), json!(next));
        Ok(self.remember(CONNECTORS, row))
    }
}

/// Makes `wanted` read as the server would show it, and returns the fields that this changed, as
/// they were typed.
fn hide_credentials(wanted: &mut JsonObject, entry: &ConnectorEntry) -> JsonObject {
    let headers = wanted.get("headers").and_then(|it| serde_json::from_value(it.clone()).ok());
    let Some(endpoint) =
        entry.endpoint.as_ref().map(|it| it.get_ref().clone()).or("unnamed".parse().ok())
    else {
        return JsonObject::new();
    };
    let mut system = System::Mcp(McpSystem {
        transport: Transport::Http,
        endpoint,
        auth_kind: AuthKind::None,
        auth_header: None,
        auth_prefix: None,
        account: Default::default(),
        headers: headers.unwrap_or_default(),
        catalog: None,
        scope: None,
        git: None,
    });
    embedded::take_out(&mut system);
    let shown = json!(system.mcp());
    let hidden = ["endpoint", "headers"].into_iter().filter_map(|name| {
        let (typed, shown) = (wanted.get_mut(name)?, shown.get(name)?);
        (typed != shown).then(|| (name.to_owned(), std::mem::replace(typed, shown.clone())))
    });
    hidden.collect()
}

fn check_wiring(entry: &ConnectorEntry, is_new: bool) -> Result<(), FieldError> {
    let endpoint = entry.endpoint.as_ref().map(Spanned::get_ref);
    let is_stdio = entry.transport == Some(Transport::Stdio);
    let is_from_scratch = is_new && entry.catalog.is_none();
    entry.scope.iter().try_for_each(ScopeSettings::check)?;
    let has_path = endpoint.and_then(|it| it.address()).is_some_and(|it| *it != it.root());
    if is_from_scratch && endpoint.is_none() {
        Err(Flaw::Required.at("endpoint"))
    } else if is_from_scratch && entry.auth_kind.is_none() {
        Err(Flaw::Required.at("auth_kind"))
    } else if is_stdio && entry.catalog.is_some() {
        Err(FieldError::invalid("transport", "must be `http` for an entry of the catalog"))
    } else if !is_stdio && endpoint.is_some_and(|it| it.address().is_none()) {
        Err(Flaw::NotAnAddress.at("endpoint"))
    } else if entry.auth_kind == Some(AuthKind::Url) && has_path {
        Err(FieldError::invalid("endpoint", "must be only the origin: the rest is the secret"))
    } else if entry.auth_kind == Some(AuthKind::None) && entry.default_secret.is_some() {
        Err(FieldError::invalid("default_secret", "has no use with auth `none`"))
    } else {
        Ok(())
    }
}
