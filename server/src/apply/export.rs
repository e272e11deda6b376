//! `bawwab export`: a tenant's configuration as a file for `apply`.
//!
//! The file has no id, time or credential in it, and its order is fixed. So two tenants that are
//! set up alike give the same text.

use std::collections::HashSet;

use anstream::print;
use anyhow::{Result, ensure};
use bawwab_client::Client;
use bawwab_model::JsonObject;
use clap::Args;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::{
    field::{Field, Form, fields_of, get, text},
    history::tool_fields,
    kinds::{Kind, TOOL},
    removal::secrets_of,
    tenant::{Row, Tenant},
    variables,
    writer::{shortest, table},
};
use crate::remote::Remote;

const OPENING: &str = "# A tenant's configuration, for `bawwab apply`.
# Credentials come from the environment variables that it names.
";
/// What an entry of the catalog brings, which the file must state even where it is not set.
const FROM_CATALOG: [&str; 4] = ["headers", "default_secret", "scope", "git"];

#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    remote: Remote,
}

impl Export {
    pub async fn run(self) -> Result<()> {
        let (client, _) = self.remote.connect().await?;
        let tenant = Tenant::load(&client).await?;
        let mut exporter = Exporter { client: &client, tenant: &tenant, variables: HashSet::new() };
        let mut file = OPENING.to_owned();
        for kind in Kind::iter().filter(|kind| *kind != Kind::Engagements) {
            for row in exporter.rows(kind)? {
                file += &exporter.entry(row).await?;
            }
        }
        print!("{file}");
        Ok(())
    }
}

struct Exporter<'a> {
    client: &'a Client,
    tenant: &'a Tenant,
    /// The names that have been given to variables.
    variables: HashSet<String>,
}

impl<'a> Exporter<'a> {
    /// Lists the rows of a kind that need an entry, in an order that no id or time affects.
    fn rows(&self, kind: Kind) -> Result<Vec<&'a Row>> {
        let all = self.tenant.all(kind).map(|(_, row)| row);
        let mut rows: Vec<&Row> = all.filter(|row| self.needs_entry(row)).collect();
        rows.sort_by_cached_key(|row| (row.label(), json!(row.fields).to_string()));
        rows.dedup_by(|one, other| kind.repeats() && one.fields == other.fields);
        for row in rows.iter().filter(|_| !kind.repeats()) {
            let is_unique = self.tenant.find(kind, &kind.key_of(&row.fields)).len() == 1;
            let label = row.label();
            ensure!(
                is_unique,
                "a file finds things by name, so rename one: the {label} exists twice"
            );
        }
        Ok(rows)
    }

    fn needs_entry(&self, row: &Row) -> bool {
        let name = get(&row.fields, "name");
        let connections = || self.tenant.all(Kind::Connections).map(|(_, row)| row);
        match row.kind {
            Kind::Secrets => {
                let mut users =
                    connections().chain(self.tenant.all(Kind::Connectors).map(|it| it.1));
                let is_named = |user: &Row| secrets_of(&user.fields).any(|it| it == name);
                // Only signing in gives an OAuth token.
                let is_token = |it: &Row| {
                    get(&it.report, "secret") == name && !get(&it.report, "oauth").is_null()
                };
                get(&row.report, "is_set") == true
                    && (!row.is_implied(self.tenant) || users.any(is_named))
                    && !connections().any(is_token)
            }
            Kind::Connections if row.is_implied(self.tenant) => stated(row)
                .iter()
                .any(|(field, _)| !["connector", "automatic"].contains(&field.name)),
            // The server keeps only the allow that does not yield, of two that are otherwise alike.
            Kind::Grants if get(&row.fields, "yields_to_denies") == true => {
                let mut firm = row.fields.clone();
                firm.insert("yields_to_denies".to_owned(), json!(false));
                let alike = self.tenant.find(Kind::Grants, &Kind::Grants.key_of(&firm));
                alike.iter().all(|index| self.tenant.at(*index).fields != firm)
            }
            Kind::Settings => !stated(row).is_empty(),
            _ => true,
        }
    }

    async fn entry(&mut self, row: &Row) -> Result<String> {
        let (section, mut fields) = (row.kind.section(), self.fields(row));
        let mut inner = String::new();
        match row.kind {
            Kind::Secrets => {
                let variable = fields.shift_remove("value");
                let name = variable.as_ref().and_then(Value::as_str);
                fields
                    .extend(name.map(|it| ("env".into(), it.trim_matches(['$', '{', '}']).into())));
            }
            Kind::Connectors => {
                let tools = self.tools(row).await?;
                if !tools.is_empty() {
                    fields.insert("other_tools".to_owned(), json!("withheld"));
                    inner = table("[connectors.tools]", &tools);
                }
            }
            Kind::Projects => {
                let mut engagements = self.rows(Kind::Engagements)?;
                engagements
                    .retain(|it| *get(&it.fields, "project") == row.kind.key_of(&row.fields));
                for engagement in engagements {
                    let mut fields = self.fields(engagement);
                    fields.shift_remove("project");
                    // Without a `scope`, whatever a person answers later stays.
                    let connectors = fields.get_mut("connectors").and_then(Value::as_array_mut);
                    for it in connectors.into_iter().flatten().filter_map(Value::as_object_mut) {
                        it.retain(|_, value| *value != json!([]));
                    }
                    inner += &table("[[projects.engagements]]", &fields);
                }
            }
            _ => {}
        }
        let heading =
            if row.kind.is_single() { format!("[{section}]") } else { format!("[[{section}]]") };
        Ok(table(&heading, &fields) + &inner)
    }

    /// Lists the tools that agents can be given, each pinned to the definition that was reviewed.
    async fn tools(&self, connector: &Row) -> Result<JsonObject> {
        let mut tools = self.client.read_integration_tool_policy(connector.id()?).await?.tools;
        tools.retain(|tool| tool.held.is_none());
        tools.sort_by(|one, other| one.definition.name.cmp(&other.definition.name));
        let entries = tools.into_iter().map(|tool| {
            let all = tool_fields(&fields_of(&tool));
            let stated = TOOL.iter().filter_map(|field| {
                let value =
                    all.get(field.name).filter(|it| field.default_value().as_ref() != Some(it));
                Some((field.name, shortest(field, value?.clone())))
            });
            (tool.definition.name, stated.collect())
        });
        Ok(entries.collect())
    }

    fn fields(&mut self, row: &Row) -> JsonObject {
        let mut fields = JsonObject::new();
        for (field, value) in stated(row) {
            let mut value = match field.name {
                "credentials" => self.credentials(row, value),
                _ => shortest(field, value.clone()),
            };
            if field.takes_variables() {
                self.introduce_variables(row, field, &mut value);
            }
            fields.insert(field.name.to_owned(), value);
        }
        fields
    }

    /// Returns the table in which a connection or an HTTP credential takes its value.
    fn credentials(&self, row: &Row, hidden: &Value) -> Value {
        let connector = self.tenant.first(Kind::Connectors, get(&row.fields, "connector"));
        let way = connector.map_or(text(&row.fields, "kind"), |it| text(&it.report, "auth_kind"));
        match way {
            "bearer" | "oauth" => json!({"token": hidden}),
            "api_key" | "url" => json!({way: hidden}),
            _ => json!({"username": hidden, "password": hidden}),
        }
    }

    /// Puts a variable in the place of each credential, named after its row and its field.
    fn introduce_variables(&mut self, row: &Row, field: &Field, value: &mut Value) {
        let about = match row.kind {
            Kind::Connections => {
                ["connector", "label", "node"].map(|name| text(&row.fields, name)).join(" ")
            }
            Kind::Secrets | Kind::Connectors | Kind::HttpCredentials => {
                row.kind.key_of(&row.fields).as_str().unwrap_or_default().to_owned()
            }
            _ => row.label(),
        };
        let mut introduce = |part: &str, value: &mut Value| {
            variables::introduce(value, &mut || self.variable(&format!("{about} {part}")));
        };
        match value {
            Value::Object(parts) => parts.iter_mut().for_each(|(part, it)| introduce(part, it)),
            _ => introduce(if row.kind == Kind::Secrets { "" } else { field.name }, value),
        }
    }

    /// Makes a variable's name from words, with a number after it if the name is taken.
    fn variable(&mut self, words: &str) -> String {
        let words = words.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        // Without a prefix, a secret named `path` or `home` would be read from the shell's own.
        let stem = format!("SECRET_{}", Vec::from_iter(words).join("_").to_uppercase());
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let mut names = [stem.clone()].into_iter().chain(numbered);
        names.find(|name| self.variables.insert(name.clone())).unwrap_or_default()
    }
}

/// Lists the fields that an entry must state, since they are not as they would be by default.
fn stated(row: &Row) -> Vec<(&'static Field, &Value)> {
    let is_installed = !get(&row.fields, "catalog").is_null();
    let fields = row.kind.fields(&row.fields).map(|field| (field, get(&row.fields, field.name)));
    let is_stated = |(field, value): &(&Field, &Value)| match (row.kind, field.name) {
        // The tenant that takes the file keeps its name, and a new trigger gets a new secret.
        (Kind::Settings, "name") => false,
        (Kind::Triggers, _) if field.form == Form::Sealed => false,
        (_, name) if is_installed && FROM_CATALOG.contains(&name) => true,
        _ => !value.is_null() && field.default_value().as_ref() != Some(*value),
    };
    fields.filter(is_stated).collect()
}
