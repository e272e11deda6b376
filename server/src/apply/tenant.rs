//! What a server has, in the file's terms: with names in place of ids.

use std::collections::HashMap;

use anyhow::{Context, Result};
use axum::http::Method;
use bawwab_client::Client;
use bawwab_model::{BaseUrl, JsonObject, Manifest, Page};
use bawwab_policy::embedded::PLACEHOLDER;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::{
    field::{fields_of, get, text, typed},
    kinds::Kind,
};

/// Something that the server has, or that a plan would make.
#[derive(Clone)]
pub struct Row {
    pub kind: Kind,
    /// `None` for what is only planned. A secret's id is its name.
    pub id: Option<String>,
    /// Its fields as a file would give them. A credential is the placeholder.
    pub fields: JsonObject,
    /// All that REST says about it.
    pub report: JsonObject,
}

/// Points to one of a [`Tenant`]'s rows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RowIndex(usize);

/// A tenant's configuration, with the changes that a pass has made or planned.
#[derive(Default)]
pub struct Tenant {
    rows: Vec<Row>,
    by_key: HashMap<(Kind, Value), Vec<RowIndex>>,
    /// The key of what each id stands for.
    keys: HashMap<String, Value>,
}

impl Row {
    pub fn label(&self) -> String {
        self.kind.label(&self.fields)
    }

    /// Returns its id as a type. It fails for a row that is only planned.
    pub fn id<Id: serde::de::DeserializeOwned>(&self) -> Result<Id> {
        serde_json::from_value(json!(self.id)).context("it does not exist yet")
    }

    /// Returns its own route.
    pub fn route(&self) -> Result<String> {
        let collection = match self.kind {
            kind if kind.is_single() => return Ok(kind.route().to_owned()),
            Kind::Engagements => engagements_route(text(&self.report, "project_id")),
            kind => kind.route().to_owned(),
        };
        Ok(format!("{collection}/{}", self.id::<String>()?))
    }

    /// Whether it comes and goes with something else, as a connection's own secret does.
    pub fn is_implied(&self, tenant: &Tenant) -> bool {
        match self.kind {
            Kind::Connections => get(&self.fields, "automatic") == true,
            Kind::Secrets => tenant.keys.contains_key(text(&self.fields, "name")),
            _ => false,
        }
    }
}

impl Tenant {
    pub async fn load(client: &Client) -> Result<Self> {
        let mut tenant = Self::default();
        for kind in Kind::iter() {
            tenant.load_more(client, kind).await?;
        }
        Ok(tenant)
    }

    /// Reads the rows of a kind, in place of any that it has with the same id.
    pub async fn load_more(&mut self, client: &Client, kind: Kind) -> Result<()> {
        let reports = self.reports(client, kind).await?;
        // First, since an org unit may name one that comes after it.
        for report in &reports {
            self.note_key(&self.row(kind, report.clone()));
        }
        let known: HashMap<Option<String>, RowIndex> =
            self.all(kind).map(|(index, row)| (row.id.clone(), index)).collect();
        for report in reports {
            let row = self.row(kind, report);
            self.put(known.get(&row.id).copied(), row);
        }
        Ok(())
    }

    /// Adds a row, or replaces the one at `index`, which has the same key.
    pub fn put(&mut self, index: Option<RowIndex>, row: Row) -> RowIndex {
        self.note_key(&row);
        if let Some((index, known)) = index.and_then(|it| Some((it, self.rows.get_mut(it.0)?))) {
            *known = row;
            return index;
        }
        let index = RowIndex(self.rows.len());
        self.by_key.entry((row.kind, row.kind.key_of(&row.fields))).or_default().push(index);
        self.rows.push(row);
        index
    }

    #[expect(clippy::indexing_slicing, reason = "only `put` makes an index, and no row is removed")]
    pub fn at(&self, index: RowIndex) -> &Row {
        &self.rows[index.0]
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = (RowIndex, &Row)> {
        let rows = self.rows.iter().enumerate();
        rows.filter(move |(_, row)| row.kind == kind).map(|(at, row)| (RowIndex(at), row))
    }

    /// Lists the rows that have this key.
    pub fn find(&self, kind: Kind, key: &Value) -> &[RowIndex] {
        self.by_key.get(&(kind, key.clone())).map_or(&[], Vec::as_slice)
    }

    /// Returns the first row that has this key.
    pub fn first(&self, kind: Kind, key: &Value) -> Option<&Row> {
        self.find(kind, key).first().map(|index| self.at(*index))
    }

    /// Makes a row from what REST says about something.
    pub fn row(&self, kind: Kind, report: JsonObject) -> Row {
        let id = match kind {
            Kind::Secrets => text(&report, "name"),
            Kind::Settings => text(&report, "tenant_id"),
            _ => text(&report, "id"),
        };
        Row { kind, id: Some(id.to_owned()), fields: self.fields(kind, &report), report }
    }

    /// Puts what REST or the audit log says about something in the file's terms.
    pub fn fields(&self, kind: Kind, report: &JsonObject) -> JsonObject {
        let mut flat = report.clone();
        flat.extend(self.derived(kind, report));
        let name_of =
            &mut |_, id: Value| id.as_str().and_then(|id| self.keys.get(id)).cloned().unwrap_or(id);
        let fields = kind.fields(&flat).map(|field| {
            let value = flat.get(field.rest_name).cloned().or_else(|| field.default_value());
            (field.name.to_owned(), field.to_file(value.unwrap_or_default(), name_of))
        });
        fields.collect()
    }

    /// Works out the fields that a report has in another shape, or hides.
    fn derived(&self, kind: Kind, report: &JsonObject) -> JsonObject {
        let hidden = |is_set: bool| is_set.then_some(PLACEHOLDER);
        let has = |name: &str| !get(report, name).is_null();
        let name = get(report, "secret");
        let secret = self.first(Kind::Secrets, name);
        let vault = secret.map_or(&Value::Null, |it| get(&it.report, "vault"));
        fields_of(match kind {
            Kind::Connectors => json!(connector_fields(report)),
            Kind::Agents => {
                let published = get(report, "published").as_object();
                json!(
                    published.and_then(|it| typed::<Manifest>(it, "manifest")).unwrap_or_default()
                )
            }
            Kind::Connections => {
                let is_set = secret.is_some_and(|it| get(&it.report, "is_set") == true);
                // One that is in the vault needs an entry of its own, which says where.
                let is_own = name == get(report, "id") && vault.is_null();
                // An automatic connection's secret is its connector's `default_secret`.
                let is_named = !is_own && get(report, "automatic") != true;
                json!({
                    "connector_id": get(report, "mcp_server_id"),
                    "secret": is_named.then_some(name),
                    "credentials": hidden(is_own && is_set && !has("oauth")),
                })
            }
            Kind::Secrets => json!({"value": hidden(has("set_at") && !has("vault"))}),
            Kind::HttpCredentials => {
                json!({"credentials": hidden(vault.is_null()), "vault": vault})
            }
            Kind::Triggers => json!({"signing_secret": PLACEHOLDER}),
            Kind::Webhooks => json!({"url": PLACEHOLDER}),
            Kind::Streams => json!({"url": PLACEHOLDER, "auth_value": hidden(has("auth_header"))}),
            Kind::SignOn => {
                let issuer = typed::<BaseUrl>(report, "issuer");
                json!({"client_secret": hidden(vault.is_null()), "vault": vault, "issuer": issuer})
            }
            _ => json!({}),
        })
    }

    fn note_key(&mut self, row: &Row) {
        if let Some(id) = row.id.as_ref().filter(|_| row.kind != Kind::Secrets) {
            self.keys.insert(id.clone(), row.kind.key_of(&row.fields));
        }
    }

    async fn reports(&self, client: &Client, kind: Kind) -> Result<Vec<JsonObject>> {
        let read = |route: String| client.any(Method::GET, route, None);
        let list = |route: String| read(route).read_as::<Page<JsonObject>>().all();
        let mut reports = Vec::new();
        match kind {
            Kind::Settings => reports.push(fields_of(client.read_settings().await?)),
            Kind::SignOn => reports.extend(client.read_sign_on().await?.sign_on.map(fields_of)),
            Kind::Engagements => {
                for (_, project) in self.all(Kind::Projects) {
                    reports.extend(list(engagements_route(&project.id::<String>()?)).await?);
                }
            }
            _ => reports = list(kind.route().to_owned()).await?,
        }
        for report in reports.iter_mut().filter(|it| !get(it, "spec_fingerprint").is_null()) {
            let pasted = client.read_openapi_spec(text(report, "id").parse()?).await?;
            report.extend(fields_of(pasted));
        }
        Ok(reports)
    }
}

/// Returns the route of a project's engagements.
pub fn engagements_route(project: &str) -> String {
    format!("{}/{project}{}", Kind::Projects.route(), Kind::Engagements.route())
}

/// The audit log has a connector's system in a field of its own, under its kind. An import that
/// presents an HTTP credential takes its way of signing in from that.
fn connector_fields(report: &JsonObject) -> JsonObject {
    let mut fields = report.clone();
    for (kind, system) in get(report, "system").as_object().into_iter().flatten() {
        fields.extend(fields_of(system));
        fields.insert("kind".to_owned(), json!(kind));
    }
    if !get(&fields, "http_credential_id").is_null() {
        fields
            .extend(["auth_kind", "auth_header", "auth_prefix"].map(|it| (it.into(), json!(null))));
    }
    fields
}
