//! Making one entry true: finding its row, and creating that or changing the fields that differ.

use std::io::Write;

use anyhow::{Context, Result};
use axum::http::Method;
use bawwab_client::Request;
use bawwab_model::{ConnectorKind, Flaw, JsonObject};
use bawwab_policy::embedded::PLACEHOLDER;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{
    entry::Entry,
    field::{Field, Form, Sent, changed, fields_of, get, text, typed},
    history::Fingerprints,
    kinds::Kind,
    pass::{Mode, Pass},
    tenant::{Row, RowIndex, engagements_route},
    variables::is_shown_as,
};
use crate::text::append_privately;

impl Pass<'_> {
    pub async fn ensure_all(&mut self, kind: Kind) -> Result<()> {
        for entry in self.file.entries(kind) {
            let known = self.find(entry)?;
            self.ensure(entry, known).await?;
        }
        Ok(())
    }

    /// Finds the one row that an entry is about.
    pub fn find(&self, entry: &Entry) -> Result<Option<RowIndex>> {
        match self.tenant.find(entry.kind, &entry.key()) {
            [] => Ok(None),
            [only] => Ok(Some(*only)),
            _ => Err(self.file.mistake(entry, format!("there is more than one {}", entry.label()))),
        }
    }

    /// Creates what an entry describes, or changes the fields in which `known` differs from it.
    pub async fn ensure(&mut self, entry: &Entry, known: Option<RowIndex>) -> Result<RowIndex> {
        let index = match known {
            Some(index) => index,
            None => self.create(entry).await?,
        };
        self.listed.insert(index);
        // A new row is compared too, since some fields can be set only once it exists.
        let patch = self.differences(entry, index)?;
        self.update(entry, index, patch).await.and(Ok(index))
    }

    /// Returns the fields to change: those that the entry gives and the row lacks, and those that
    /// the file once gave and gives no more.
    pub fn differences(&mut self, entry: &Entry, index: RowIndex) -> Result<JsonObject> {
        let row = self.tenant.at(index).clone();
        let undo = self.history.undo(&row, &row.fields);
        let mut patch = JsonObject::new();
        for field in entry.kind.fields(&row.fields).filter(|it| it.sent != Sent::Apart) {
            let can_undo = field.sent != Sent::OnlyAtCreation && !field.is_key;
            let undone = undo.get(field.name).filter(|_| can_undo && field.form != Form::Sealed);
            let Some(wanted) = entry.fields.get(field.name).or(undone) else { continue };
            if self.has_already(entry, &row, field, wanted)? {
                continue;
            } else if field.sent == Sent::OnlyAtCreation {
                let why = format!("cannot change, since the {} exists", row.label());
                return Err(self.file.invalid(entry, field.name, why));
            }
            patch.insert(field.name.to_owned(), wanted.clone());
        }
        // Somebody who is not active can have no roles.
        let status = patch.get("status").unwrap_or(get(&row.fields, "status"));
        let is_inactive = entry.kind == Kind::Users && status != "active";
        if is_inactive && patch.shift_remove("roles").is_some() && entry.get("status").is_null() {
            self.note(format!("{} is not active, and so has no roles", row.label()));
        }
        Ok(patch)
    }

    fn has_already(
        &mut self,
        entry: &Entry,
        row: &Row,
        field: &Field,
        wanted: &Value,
    ) -> Result<bool> {
        let shown = get(&row.fields, field.name);
        if !field.takes_variables() {
            return Ok((field.compared)(wanted) == (field.compared)(shown));
        } else if !is_shown_as(wanted, shown) {
            return Ok(false);
        }
        if let Some((_, variable)) = entry.unset.iter().find(|(name, _)| *name == field.name) {
            let label = row.label();
            self.note(format!("{label} keeps its credential, since {variable} is not set"));
            if field.form == Form::Sealed {
                return Ok(true);
            }
        }
        // No credential can be read back, so only its digest tells whether it has changed.
        let sent = self.history.fingerprint(row, field.name);
        Ok(wanted == shown || sent == Some(&self.fingerprint(wanted)?))
    }

    /// Sends the fields in `patch`, if it has any.
    pub async fn update(
        &mut self,
        entry: &Entry,
        index: RowIndex,
        patch: JsonObject,
    ) -> Result<()> {
        if patch.is_empty() {
            return Ok(());
        }
        let mut row = self.tenant.at(index).clone();
        self.check_variables(entry, &patch, |field| field.form == Form::Sealed)?;
        let is_first_value = row.kind == Kind::Secrets && get(&row.report, "is_set") != true;
        self.plan(match is_first_value {
            true => format!("+ {}", row.label()),
            false => format!(
                "~ {}: {}",
                row.label(),
                changed(&row.fields, &patch, row.kind.fields(&row.fields))
            ),
        });
        // Sign-on is replaced whole.
        let mut sent =
            if row.kind == Kind::SignOn { row.fields.clone() } else { JsonObject::new() };
        sent.retain(|_, value| value != PLACEHOLDER && !value.is_null());
        sent.extend(patch.clone());
        let body = self.body(entry, &row.fields, &sent)?;
        let request = body.and_then(|body| {
            let (method, route) = match row.kind {
                Kind::Secrets | Kind::SignOn => (Method::PUT, row.route()?),
                Kind::Connectors => {
                    let id: String = row.id()?;
                    (Method::PATCH, format!("{}/{id}", connectors_route(&row.fields)))
                }
                _ => (Method::PATCH, row.route()?),
            };
            Ok(self.client.any(method, route, Some(body)))
        });
        row.fields.extend(patch.clone());
        self.save(entry, Some(index), row, request, &patch).await.map(drop)
    }

    async fn create(&mut self, entry: &Entry) -> Result<RowIndex> {
        let (kind, is_installed) = (entry.kind, !entry.get("catalog").is_null());
        let mut required = kind.fields(&entry.fields).filter(|it| it.is_required && !is_installed);
        if let Some(missing) = required.find(|it| entry.get(it.name).is_null()) {
            return Err(self.file.wrong(&entry.place, Flaw::Required.at(missing.name)));
        }
        self.check_variables(entry, &entry.fields, |_| true)?;
        self.plan(format!("+ {}", entry.label()));
        let mut sent = entry.fields.clone();
        sent.retain(|name, value| {
            let field = kind.field(&entry.fields, name);
            let is_taken = field.is_some_and(|it| it.sent != Sent::OnlyAfterCreation);
            is_taken && !value.is_null() && !(is_installed && name == "transport")
        });
        let body = self.body(entry, &entry.fields, &sent)?;
        let request = body.and_then(|body| self.creation(entry, body));
        let report = JsonObject::new();
        let planned = Row { kind, id: None, fields: entry.with_defaults(), report };
        let index = self.save(entry, None, planned, request, &sent).await?;
        self.keep_issued(entry, index).and(Ok(index))
    }

    fn creation(&self, entry: &Entry, body: JsonObject) -> Result<Request<Value>> {
        let route = entry.kind.route();
        let (method, route) = match entry.kind {
            Kind::Secrets => (Method::PUT, format!("{route}/{}", entry.text("name"))),
            Kind::SignOn => (Method::PUT, route.to_owned()),
            Kind::Engagements => {
                let project = self.tenant.first(Kind::Projects, entry.get("project"));
                (Method::POST, engagements_route(&project.context("no project")?.id::<String>()?))
            }
            Kind::Connectors => match entry.get("catalog").as_str() {
                Some(key) => (Method::POST, format!("/v1/catalog/{key}/install")),
                None => (Method::POST, connectors_route(&entry.fields).to_owned()),
            },
            _ => (Method::POST, route.to_owned()),
        };
        Ok(self.client.any(method, route, Some(body)))
    }

    /// Sends a request, and keeps the row that it answers with, or while planning `planned`.
    async fn save(
        &mut self,
        entry: &Entry,
        index: Option<RowIndex>,
        planned: Row,
        request: Result<Request<Value>>,
        sent: &JsonObject,
    ) -> Result<RowIndex> {
        let mut fingerprints = Fingerprints::new();
        for field in entry.kind.fields(&planned.fields).filter(|it| it.takes_variables()) {
            if let Some(value) = sent.get(field.name) {
                fingerprints.insert(field.name.to_owned(), self.fingerprint(value)?);
            }
        }
        let Some(mut report) = self.write_sealed(entry, request, &fingerprints).await? else {
            return Ok(self.tenant.put(index, planned));
        };
        match entry.kind {
            Kind::SignOn => report = fields_of(get(&report, "sign_on")),
            Kind::Connections => self.tenant.load_more(self.client, Kind::Secrets).await?,
            // No answer repeats a pasted document.
            _ => report.extend(planned.fields.get("spec").map(|it| ("spec".into(), it.clone()))),
        }
        let row = self.tenant.row(entry.kind, report);
        self.history.note_sent(&row, fingerprints);
        Ok(self.tenant.put(index, row))
    }

    /// Puts fields in REST's terms. The inner error says that they name something that is only
    /// planned, and the outer one is a mistake in the file.
    fn body(
        &self,
        entry: &Entry,
        of: &JsonObject,
        sent: &JsonObject,
    ) -> Result<Result<JsonObject>> {
        let (mut body, mut is_planned) = (JsonObject::new(), false);
        for field in entry.kind.fields(of).filter(|field| field.sent != Sent::Apart) {
            let Some(value) = sent.get(field.name) else { continue };
            let mut wrong = None;
            let value = field.to_rest(value.clone(), &mut |kind, key| {
                let id = self.referred(kind, &key).map_err(|why| wrong = Some(why)).ok();
                let id = id.and_then(|row| row.id.as_ref());
                is_planned |= id.is_none();
                json!(id)
            });
            if let Some(why) = wrong {
                return Err(self.file.invalid(entry, field.name, why));
            }
            body.insert(field.rest_name.to_owned(), value);
        }
        Ok((!is_planned).then_some(body).context("it does not exist yet"))
    }

    /// Finds the one row that a key refers to. An error follows the referring field's name.
    pub fn referred(&self, kind: Kind, key: &Value) -> Result<&Row, String> {
        match self.tenant.find(kind, key) {
            [only] => Ok(self.tenant.at(*only)),
            [] => Err(format!("is wrong: there is no {} {key}", kind.noun())),
            _ => Err(format!("is unclear: there is more than one {} {key}", kind.noun())),
        }
    }

    /// Refuses to send a field that lacks a variable, if the server cannot keep what it has there.
    fn check_variables(
        &self,
        entry: &Entry,
        sent: &JsonObject,
        needs: fn(&Field) -> bool,
    ) -> Result<()> {
        let is_needed = |name: &str| {
            sent.contains_key(name) && entry.kind.field(&entry.fields, name).is_some_and(needs)
        };
        let Some((field, variable)) = entry.unset.iter().find(|(name, _)| is_needed(name)) else {
            return Ok(());
        };
        let field = if entry.kind == Kind::Secrets { "env" } else { field };
        // Someone may have put the value itself there.
        let is_printable = !variable.chars().any(char::is_lowercase);
        let shown = if is_printable { variable } else { "that it names" };
        Err(self.file.invalid(entry, field, format!("needs the environment variable {shown}")))
    }

    /// Returns a digest that tells one value from another, and tells nothing to whoever lacks the
    /// API key.
    fn fingerprint(&self, value: &Value) -> Result<String> {
        let mac = Hmac::<Sha256>::new_from_slice(self.api_key.as_bytes())?;
        Ok(format!(
            "{:.16}",
            hex::encode(mac.chain_update(value.to_string()).finalize().into_bytes())
        ))
    }

    /// Keeps what the server shows only once about a new row. It is never printed, since the logs of
    /// CI are often public.
    fn keep_issued(&mut self, entry: &Entry, index: RowIndex) -> Result<()> {
        let name = match entry.kind {
            Kind::Users => "invite_url",
            Kind::OauthClients if entry.get("confidential") == true => "client_secret",
            Kind::Triggers if !entry.get("signing_secret").is_null() => return Ok(()),
            Kind::Streams if entry.get("format") != "signed" => return Ok(()),
            Kind::Triggers | Kind::Webhooks | Kind::Streams => "signing_secret",
            _ => return Ok(()),
        };
        let label = entry.label();
        match &self.options.save_secrets {
            None => self.note(format!("{label}: nobody will see its {name} (--save-secrets)")),
            Some(path) if self.mode == Mode::Write => {
                let value = text(&self.tenant.at(index).report, name);
                writeln!(append_privately(path)?, "{}", json!({"for": label, name: value}))?;
            }
            Some(path) => {
                let folder = path.parent().filter(|it| !it.as_os_str().is_empty());
                let is_there = folder.is_none_or(|it| it.is_dir());
                anyhow::ensure!(is_there, "the folder of `--save-secrets` does not exist");
            }
        }
        Ok(())
    }
}

/// Returns the route that creates and changes connectors of this one's kind.
fn connectors_route(connector: &JsonObject) -> &'static str {
    match typed(connector, "kind") {
        Some(ConnectorKind::Mcp) | None => "/v1/mcp-servers",
        Some(ConnectorKind::Database) => "/v1/connectors",
        Some(ConnectorKind::A2a) => "/v1/a2a/remote-agents",
        Some(ConnectorKind::Openapi) => "/v1/openapi-connectors",
    }
}
