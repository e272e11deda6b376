//! Applies the file's connectors: their definitions, their credentials, and their steps through
//! review.

use anyhow::Result;
use bawwab_client::body;
use bawwab_model::{
    AuditEntry, AuthKind,
    ConnectorStatus::{self, Active, Disabled, Draft, Review},
    Endpoint, FieldError, Flaw, JsonObject, Lifecycle, LifecycleAction, ScopeSettings, Slug,
};
use bawwab_policy::{catalog, review::next_status};
use serde_json::json;

use super::{
    entry::Entry,
    field::{fields_of, get, text, typed},
    history::is_applied,
    kinds::Kind,
    pass::{Mode, Pass},
    tenant::{Row, RowIndex},
    variables::is_shown_as,
};

/// The rest change only in `draft`.
const CHANGE_IN_SERVICE: [&str; 4] =
    ["name", "timeout_seconds", "max_concurrent_calls", "check_operation"];
/// A secret goes only to where these led when it was set.
const ADDRESSES: [&str; 6] = ["endpoint", "git", "card_url", "base_url", "host", "port"];

impl Pass<'_> {
    /// Defines the connectors, sets their credentials, and then reviews and activates them. A secret
    /// is bound to where its connectors are when it is set, and a review needs it.
    pub async fn connectors(&mut self) -> Result<()> {
        let mut defined = Vec::new();
        for entry in self.file.entries(Kind::Connectors) {
            defined.push((entry, self.define(entry).await?));
        }
        if self.mode == Mode::Write {
            self.tenant.load_more(self.client, Kind::Secrets).await?;
            self.tenant.load_more(self.client, Kind::Connections).await?;
        }
        self.ensure_all(Kind::Secrets).await?;
        self.connections().await?;
        for (entry, index) in defined {
            let wanted = typed(&entry.fields, "status").unwrap_or(Active);
            let needs_review = wanted != Draft || entry.fields.contains_key("tools");
            if !needs_review || self.review(entry, index).await? {
                self.walk_to(wanted, entry, index).await?;
            }
        }
        Ok(())
    }

    /// Takes back what the file did to a connector that it has no entry for any more.
    pub async fn undo_connector(&mut self, entry: &Entry, index: RowIndex) -> Result<()> {
        let was = self.status(index);
        self.redefine(entry, index).await?;
        if self.history.has_reviewed(self.tenant.at(index)) {
            self.review(entry, index).await?;
        }
        if self.status(index) == was { Ok(()) } else { self.walk_to(was, entry, index).await }
    }

    async fn define(&mut self, entry: &Entry) -> Result<RowIndex> {
        check_wiring(&entry.fields).map_err(|error| self.file.wrong(&entry.place, error))?;
        self.check_declared(entry).await?;
        let Some(index) = self.find(entry)? else {
            let brought = self.brought_by_catalog(entry)?;
            let index = self.ensure(entry, None).await?;
            self.expect_defined(index, brought);
            return Ok(index);
        };
        self.listed.insert(index);
        let (row, mut wanted) = (self.tenant.at(index), entry.with_defaults());
        wanted.retain(|name, it| name == "kind" || name == "catalog" && !it.is_null());
        if let Some((name, _)) = wanted.iter().find(|(name, it)| get(&row.fields, name) != *it) {
            let why = format!("cannot change, since the {} exists", row.label());
            return Err(self.file.invalid(entry, name, why));
        }
        self.redefine(entry, index).await.and(Ok(index))
    }

    /// Changes a connector, by way of `draft` if its wiring changes.
    async fn redefine(&mut self, entry: &Entry, index: RowIndex) -> Result<()> {
        let patch = self.differences(entry, index)?;
        let row = self.tenant.at(index).clone();
        // A credential in a header or an address can be replaced in any status.
        let shown = patch.iter().filter(|(name, it)| !is_shown_as(it, get(&row.fields, name)));
        let rewired: Vec<&str> = shown.map(|(name, _)| name.as_str()).collect();
        if rewired.iter().any(|name| !CHANGE_IN_SERVICE.contains(name)) {
            let is_anothers = *get(&row.report, "submitted_by") != json!(self.me);
            match self.status(index) {
                Review if is_anothers && !self.options.override_edits => {
                    let label = row.label();
                    self.note(format!("{label} stays as a person submitted it (--override-edits)"));
                    return Ok(());
                }
                Review => self.advance(entry, index, LifecycleAction::SendBack).await?,
                // From `draft` it would be put back in service.
                Disabled if self.a_person_withdrew(&row).await? => {
                    self.note(format!("{} keeps its settings while it is disabled", row.label()));
                    return Ok(());
                }
                Active | Disabled => self.advance(entry, index, LifecycleAction::Rework).await?,
                Draft => {}
            }
        }
        if rewired.iter().any(|name| ADDRESSES.contains(name)) {
            self.send_credentials_again(&row);
        }
        self.update(entry, index, patch).await
    }

    /// Only entering a credential again sends it to a new origin.
    fn send_credentials_again(&mut self, connector: &Row) {
        let slug = get(&connector.fields, "slug");
        let uses = |row: &Row| {
            let users = get(&row.report, "used_by").as_array();
            get(&row.fields, "connector") == slug || users.is_some_and(|it| it.contains(slug))
        };
        let rows = self.tenant.all(Kind::Secrets).chain(self.tenant.all(Kind::Connections));
        rows.filter(|(_, row)| uses(row)).for_each(|(_, row)| self.history.forget_sent(row));
    }

    async fn connections(&mut self) -> Result<()> {
        for entry in self.file.entries(Kind::Connections) {
            let known = self.find(entry)?;
            if known.is_none() && entry.get("automatic") == true {
                let why = "needs a connector with a `default_secret`, or with the auth `none`";
                return Err(self.file.invalid(entry, "automatic", why));
            }
            self.ensure(entry, known).await?;
        }
        Ok(())
    }

    /// Returns what installing a connector brings that the rest of the plan depends on.
    fn brought_by_catalog(&self, entry: &Entry) -> Result<JsonObject> {
        let Some(key) = typed::<Slug>(&entry.fields, "catalog") else {
            return Ok(JsonObject::new());
        };
        let Some(found) = catalog::entry(&key) else {
            let keys: Vec<&str> = catalog::entries().iter().map(|entry| &*entry.key).collect();
            let why = format!("must be one of {}", keys.join(", "));
            return Err(self.file.invalid(entry, "catalog", why));
        };
        let secret = match entry.text("slug") {
            slug if *key == *slug => found.default_secret.to_string(),
            slug => format!("{slug}-token"),
        };
        let mut brought = fields_of(json!({"scope": found.scope, "default_secret": secret}));
        brought.retain(|name, _| !entry.fields.contains_key(name));
        Ok(brought)
    }

    /// Gives a connector that is only planned what the server would give it.
    fn expect_defined(&mut self, index: RowIndex, brought: JsonObject) {
        let mut row = self.tenant.at(index).clone();
        if row.id.is_some() {
            return;
        }
        row.fields.extend(brought);
        row.fields.insert("status".to_owned(), json!(Draft));
        let has_secret = !get(&row.fields, "default_secret").is_null();
        if has_secret
            || get(&row.fields, "auth_kind") == "none"
            || !get(&row.fields, "http_credential").is_null()
        {
            let mut fields = Kind::Connections.defaults(&JsonObject::new());
            fields
                .extend(fields_of(json!({"connector": row.fields.get("slug"), "automatic": true})));
            let (kind, report) = (Kind::Connections, JsonObject::new());
            self.tenant.put(None, Row { kind, id: None, fields, report });
        }
        self.tenant.put(Some(index), row);
    }

    async fn check_declared(&self, entry: &Entry) -> Result<()> {
        if entry.get("transport") != "stdio" || entry.get("endpoint").is_null() {
            return Ok(());
        }
        let declared = self.client.list_stdio_servers().all().await?;
        match declared.iter().any(|server| *server.name == *entry.text("endpoint")) {
            true => Ok(()),
            false => Err(self.file.invalid(entry, "endpoint", "must name a declared stdio server")),
        }
    }

    /// Takes a connector to a status. It never approves someone else's submission, and puts nothing
    /// back in service that a person took out.
    async fn walk_to(
        &mut self,
        wanted: ConnectorStatus,
        entry: &Entry,
        index: RowIndex,
    ) -> Result<()> {
        let settings = self.tenant.all(Kind::Settings).next();
        let needs_two =
            settings.is_some_and(|(_, it)| get(&it.fields, "two_person_review") == true);
        while self.status(index) != wanted {
            let (row, status) = (self.tenant.at(index).clone(), self.status(index));
            let is_own = *get(&row.report, "submitted_by") == json!(self.me);
            let step = match (status, wanted) {
                (Disabled, _) if self.a_person_withdrew(&row).await? => {
                    Err("stays disabled, as a person left it")
                }
                (Draft, _)
                    if !self.options.override_edits && self.a_person_withdrew(&row).await? =>
                {
                    Err("stays the draft that a person made it (--override-edits)")
                }
                (Draft, _) => Ok(LifecycleAction::Submit),
                (Review, Draft) => Ok(LifecycleAction::SendBack),
                (Review, _) if is_own && !needs_two => Ok(LifecycleAction::Approve),
                (Review, _) => Err("waits for another admin's approval"),
                // The file asked for a review, and someone has approved it.
                (Active, Review) => return Ok(()),
                (Active, Disabled) => Ok(LifecycleAction::Disable),
                (Disabled, Active) => Ok(LifecycleAction::Enable),
                (Active | Disabled, _) => Ok(LifecycleAction::Rework),
            };
            match step {
                Ok(action) => self.advance(entry, index, action).await?,
                Err(why) => {
                    self.note(format!("{} {why}", row.label()));
                    break;
                }
            }
        }
        Ok(())
    }

    /// Whether it was a person who last took the connector out of service.
    async fn a_person_withdrew(&self, connector: &Row) -> Result<bool> {
        // This pass has changed its status already.
        let Some(id) = connector
            .id
            .as_ref()
            .filter(|_| get(&connector.fields, "status") == get(&connector.report, "status"))
        else {
            return Ok(false);
        };
        let history: Vec<AuditEntry> =
            self.client.list_audit_log().param("target", id).all().await?;
        let last = history.iter().find_map(|entry| match entry.action.as_str() {
            "connector.submit" | "connector.enable" => Some(false),
            "connector.rework" | "connector.send_back" | "connector.disable" => {
                Some(!is_applied(entry))
            }
            _ => None,
        });
        Ok(last == Some(true))
    }

    async fn advance(
        &mut self,
        entry: &Entry,
        index: RowIndex,
        action: LifecycleAction,
    ) -> Result<()> {
        let mut row = self.tenant.at(index).clone();
        self.plan(format!("~ {}: {action}", row.label()));
        let request =
            row.id().map(|id| self.client.advance_integration(id, body!(Lifecycle { action })));
        self.write(entry, request).await?;
        row.fields.insert("status".to_owned(), json!(next_status(self.status(index), action)));
        if action == LifecycleAction::Submit {
            row.report.insert("submitted_by".to_owned(), json!(self.me));
        }
        self.tenant.put(Some(index), row);
        Ok(())
    }

    pub fn status(&self, connector: RowIndex) -> ConnectorStatus {
        text(&self.tenant.at(connector).fields, "status").parse().unwrap_or(Draft)
    }
}

/// Finds what the server would refuse, before anything is written.
fn check_wiring(fields: &JsonObject) -> Result<(), FieldError> {
    let endpoint = typed::<Endpoint>(fields, "endpoint");
    let address = endpoint.as_ref().and_then(|it| it.address());
    let (is_stdio, auth_kind) = (get(fields, "transport") == "stdio", typed(fields, "auth_kind"));
    typed::<ScopeSettings>(fields, "scope").iter().try_for_each(ScopeSettings::check)?;
    if is_stdio && !get(fields, "catalog").is_null() {
        Err(FieldError::invalid("transport", "must be `http` for an entry of the catalog"))
    } else if !is_stdio && endpoint.is_some() && address.is_none() {
        Err(Flaw::NotAnAddress.at("endpoint"))
    } else if auth_kind == Some(AuthKind::Url) && address.is_some_and(|it| *it != it.root()) {
        Err(FieldError::invalid("endpoint", "must be only the origin: the rest is the secret"))
    } else if auth_kind == Some(AuthKind::None) && !get(fields, "default_secret").is_null() {
        Err(FieldError::invalid("default_secret", "has no use with auth `none`"))
    } else {
        Ok(())
    }
}
