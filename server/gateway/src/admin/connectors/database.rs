//! Defining a database, and changing its definition.

use std::sync::Arc;

use bawwab_model::{
    Connector, ConnectorId, ConnectorReport, DatabasePatch, DatabaseSystem, FieldError, Flaw, Name,
    NewDatabase, Port, System,
};

use super::definition::{Definition, create_connector, update_connector};
use crate::{
    admin::edit::set,
    config::{ConfigService, snapshot::no_such_connector},
    identity::Admin,
    result::Result,
    upstream::Upstream,
};

/// Creates a draft connector for a database.
pub async fn create_database(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    new: NewDatabase,
) -> Result<ConnectorReport> {
    let database = DatabaseSystem {
        driver: new.driver,
        host: new.host,
        port: new.port.unwrap_or(Port::usual_for(new.driver)),
        database: new.database,
        tls: new.tls,
        allowed_schemas: texts(new.allowed_schemas),
        allowed_tables: texts(new.allowed_tables),
        allowed_functions: texts(new.allowed_functions),
        max_rows: new.max_rows,
        statement_timeout_ms: new.statement_timeout_ms,
    };
    let definition = Definition {
        slug: new.slug,
        name: new.name,
        system: checked(database)?,
        default_secret: None,
        credentials: new.credentials,
        timeout_seconds: new.timeout_seconds,
        max_concurrent_calls: new.max_concurrent_calls,
    };
    create_connector(config, upstream, admin, definition).await
}

/// Changes a database connector. Its address and what it may reach change only in `draft`.
pub async fn update_database(
    config: &Arc<ConfigService>,
    upstream: &Arc<Upstream>,
    admin: &Admin,
    id: ConnectorId,
    patch: DatabasePatch,
) -> Result<ConnectorReport> {
    let edit = |connector: &mut Connector| -> Result<()> {
        let mut database = connector.system.database().ok_or_else(no_such_connector)?.clone();
        set(&mut database.driver, patch.driver);
        set(&mut database.host, patch.host);
        set(&mut database.port, patch.port);
        set(&mut database.database, patch.database);
        set(&mut database.tls, patch.tls);
        set(&mut database.allowed_schemas, patch.allowed_schemas.map(texts));
        set(&mut database.allowed_tables, patch.allowed_tables.map(texts));
        set(&mut database.allowed_functions, patch.allowed_functions.map(texts));
        set(&mut database.max_rows, patch.max_rows);
        set(&mut database.statement_timeout_ms, patch.statement_timeout_ms);
        connector.system = checked(database)?;
        set(&mut connector.name, patch.name);
        set(&mut connector.timeout_seconds, patch.timeout_seconds);
        set(&mut connector.max_concurrent_calls, patch.max_concurrent_calls);
        Ok(())
    };
    update_connector(config, upstream, admin, id, edit, patch.credentials).await
}

fn texts(names: Vec<Name>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}

fn checked(database: DatabaseSystem) -> Result<System, FieldError> {
    if database.allowed_schemas.is_empty() {
        return Err(Flaw::Required.at("allowed_schemas"));
    }
    let is_placed = |name: &String| {
        let mut schemas = database.allowed_schemas.iter();
        schemas
            .any(|schema| name.strip_prefix(&format!("{schema}.")).is_some_and(|it| !it.is_empty()))
    };
    match database.allowed_tables.iter().position(|name| !is_placed(name)) {
        Some(place) => Err(FieldError::invalid(
            format!("allowed_tables[{place}]"),
            "must be `schema.table`, with a schema from `allowed_schemas`",
        )),
        None => Ok(System::Database(database)),
    }
}
