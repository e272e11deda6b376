//! The fields of a database.

use super::system::{self, Kind};
use crate::pages::prelude::*;

const LISTS: [&str; 3] = ["allowed_schemas", "allowed_tables", "allowed_functions"];

pub struct Database;

impl Kind for Database {
    fn fields(&self, form: &Form, stored: Option<&System>, with_credential: bool) -> Html {
        let stored = stored.and_then(System::database);
        let driver = form.field("driver").values(stored.map(|it| it.driver));
        let tls = form.field("tls").values(stored.map(|it| it.tls));
        let host = form.field("host").values(stored.map(|it| &it.host));
        let port = form.field("port").optional().values(stored.map(|it| it.port));
        let database = form.field("database").values(stored.map(|it| &it.database));
        let login =
            with_credential.then(|| system::credential(form, AuthKind::Password, stored.is_some()));
        (
            columns((driver.select(choices(Driver::iter())), tls.select(choices(TlsMode::iter())))),
            columns((host.code(), port.number(), database.code())),
            login,
        )
            .into_html()
    }

    fn details(&self, form: &Form, stored: Option<&System>) -> Html {
        let stored = stored.and_then(System::database);
        let [schemas, tables, functions] = stored.map(lists).unwrap_or_default();
        let allowed = columns((
            form.field("allowed_schemas").values(schemas).lines(),
            form.field("allowed_tables").optional().values(tables).lines(),
            form.field("allowed_functions").optional().values(functions).lines(),
        ));
        let rows = stored.map(|it| it.max_rows).unwrap_or_default();
        let timeout = stored.map(|it| it.statement_timeout_ms).unwrap_or_default();
        let limits = columns((
            form.field("max_rows").value(rows).number(),
            form.field("statement_timeout_ms").value(timeout).number(),
        ));
        (allowed, limits).into_html()
    }

    fn body(
        &self,
        typed: &Params,
        stored: Option<&System>,
        with_credential: bool,
    ) -> Result<Body<AnyConnector>, FieldError> {
        if with_credential && stored.is_none() && !typed.has("username") {
            return Err(Flaw::Required.at("username"));
        }
        let usual = typed.parsed("driver").map(|driver| Port::usual_for(driver).to_string());
        let body = body!((NewDatabase, DatabasePatch) {
            driver: typed.get("driver"),
            host: typed.get("host"),
            port: typed.given("port").or(usual.as_deref()),
            database: typed.get("database"),
            tls: typed.get("tls"),
            allowed_schemas: typed.lines("allowed_schemas"),
            allowed_tables: typed.lines("allowed_tables"),
            allowed_functions: typed.lines("allowed_functions"),
            max_rows: typed.get("max_rows"),
            statement_timeout_ms: typed.get("statement_timeout_ms"),
        });
        Ok(body.into())
    }

    fn facts(&self, stored: &System) -> Vec<(String, Html)> {
        let Some(it) = stored.database() else { return Vec::new() };
        let always = [
            ("driver", word(it.driver).into_html()),
            ("host", code(&it.host)),
            ("port", code(it.port)),
            ("database", code(&it.database)),
            ("tls", word(it.tls).into_html()),
            ("max_rows", code(it.max_rows)),
            ("statement_timeout_ms", code(it.statement_timeout_ms)),
        ];
        let given = LISTS.into_iter().zip(lists(it)).filter(|(_, names)| !names.is_empty());
        let given = given.map(|(field, names)| (field, listed(names.iter().map(code))));
        let all = always.into_iter().chain(given);
        all.map(|(field, value)| (t!(format!("field-{field}")), value)).collect()
    }
}

/// In the order of `LISTS`.
fn lists(database: &DatabaseSystem) -> [&[String]; 3] {
    [&database.allowed_schemas, &database.allowed_tables, &database.allowed_functions]
        .map(Vec::as_slice)
}
