//! What a database says about itself, cut to what is allowed.

use bawwab_model::{Driver, Fault};
use bawwab_policy::sql::Guard;
use serde_json::{Value, json};

use super::{
    mssql, mysql, oracle,
    page::Page,
    pool::Pool,
    postgres,
    session::{Catalogue, Error, Statement},
};

fn of(driver: Driver) -> Catalogue {
    match driver {
        Driver::Postgres => postgres::CATALOGUE,
        Driver::Mysql => mysql::CATALOGUE,
        Driver::Mssql => mssql::CATALOGUE,
        Driver::Oracle => oracle::CATALOGUE,
    }
}

pub async fn is_superuser(pool: &Pool) -> Result<bool, Error> {
    Ok(!ask(pool, of(pool.system.driver).superuser, &[]).await?.rows.is_empty())
}

/// Fails if none of the allowed schemas exists, since then no call could work.
pub async fn check_schemas(pool: &Pool, guard: &Guard<'_>) -> Result<(), Error> {
    let mut first = None;
    for schema in &pool.system.allowed_schemas {
        let Some(why) = why_missing(pool, guard, schema).await? else { return Ok(()) };
        first.get_or_insert(why);
    }
    first.map_or(Ok(()), |why| Err(Error::fault(Fault::Settings, why)))
}

async fn why_missing(
    pool: &Pool,
    guard: &Guard<'_>,
    schema: &str,
) -> Result<Option<String>, Error> {
    let rows = ask(pool, of(pool.system.driver).schemas, &[json!(schema)]).await?.rows;
    let names: Vec<&str> = rows.iter().filter_map(|row| row.first()?.as_str()).collect();
    Ok(match names.first() {
        _ if names.iter().any(|name| guard.allows_schema(name)) => None,
        Some(name) => Some(format!("it has no schema `{schema}`, but has `{name}`")),
        None => Some(format!("it has no schema `{schema}` that this login can see")),
    })
}

pub async fn list(pool: &Pool, guard: &Guard<'_>) -> Result<Value, Error> {
    let (mut schemas, mut truncated) = (Vec::new(), false);
    for schema in &pool.system.allowed_schemas {
        let page = ask(pool, of(pool.system.driver).tables, &[json!(schema)]).await?;
        let tables = page.rows.iter().filter_map(|row| match row.as_slice() {
            [Value::String(schema), Value::String(table)] if guard.allows(schema, table) => {
                Some(table)
            }
            _ => None,
        });
        let tables: Vec<&String> = tables.collect();
        let missing =
            if tables.is_empty() { why_missing(pool, guard, schema).await? } else { None };
        schemas.push(match missing {
            Some(why) => json!({"name": schema, "tables": tables, "error": why}),
            None => json!({"name": schema, "tables": tables}),
        });
        truncated |= page.truncated;
    }
    Ok(json!({"schemas": schemas, "truncated": truncated}))
}

pub async fn describe(pool: &Pool, guard: &Guard<'_>, name: &str) -> Result<Value, Error> {
    let catalogue = of(pool.system.driver);
    let mut found = None;
    for (schema, table) in guard.tables(name).map_err(Error::refused)? {
        let columns = ask(pool, catalogue.columns, &[json!(schema), json!(table)]).await?.rows;
        if !columns.is_empty() {
            found = Some((schema, table, columns));
            break;
        }
    }
    let missing =
        || Error::Refused(format!("there is no table {name}. Use a name as schema.list gives it"));
    let (schema, table, columns) = found.ok_or_else(missing)?;
    let params = [json!(schema), json!(table)];
    let keys = ask(pool, catalogue.keys, &params).await?.rows;
    let columns = columns.iter().filter_map(|row| match row.as_slice() {
        [name, kind, nullable] => {
            let column = json!({"name": name, "type": kind, "nullable": *nullable == "YES"});
            Some(with_sql_name(column, name.as_str()?, guard))
        }
        _ => None,
    });
    let keys = keys.chunk_by(|one, next| one.first() == next.first());
    let described = json!({
        "schema": schema,
        "table": table,
        "columns": columns.collect::<Vec<_>>(),
        "keys": keys.filter_map(|rows| key(rows, guard)).collect::<Vec<_>>(),
    });
    Ok(with_sql_name(described, &table, guard))
}

/// Adds how a query must write a name, where that is not the name itself.
fn with_sql_name(mut described: Value, name: &str, guard: &Guard<'_>) -> Value {
    if let (Some(fields), Some(quoted)) = (described.as_object_mut(), guard.quoted_if_needed(name))
    {
        fields.insert("sql_name".to_owned(), quoted.into());
    }
    described
}

/// Describes one key. A table that is not allowed is not named, even as the key's far end.
fn key(rows: &[Vec<Value>], guard: &Guard<'_>) -> Option<Value> {
    let [name, kind, _, schema, table, _] = rows.first()?.as_slice() else { return None };
    let all = |place: usize| rows.iter().filter_map(|row| row.get(place)).collect::<Vec<_>>();
    let references = (schema.as_str().zip(table.as_str()))
        .filter(|&(schema, table)| guard.allows(schema, table))
        .map(|(schema, table)| json!({"schema": schema, "table": table, "columns": all(5)}));
    Some(json!({"name": name, "kind": kind, "columns": all(2), "references": references}))
}

async fn ask(pool: &Pool, sql: &'static str, params: &[Value]) -> Result<Page, Error> {
    pool.select(Statement::fixed(sql, params), usize::MAX, &crate::CallContext::default()).await
}

#[cfg(test)]
mod tests {
    use sqlparser::{
        ast::{SetExpr, Statement},
        dialect::{Dialect, MsSqlDialect, OracleDialect},
        parser::Parser,
    };

    use super::*;

    fn width(dialect: &dyn Dialect, sql: &str) -> usize {
        let parsed = Parser::parse_sql(dialect, sql).unwrap();
        let [Statement::Query(query)] = &parsed[..] else { panic!("not one query: {sql}") };
        let SetExpr::Select(select) = &*query.body else { panic!("not a SELECT: {sql}") };
        select.projection.len()
    }

    #[test]
    fn queries_parse_in_their_dialect_and_give_the_columns_that_are_read() {
        let dialects: [(Driver, &dyn Dialect); 2] =
            [(Driver::Mssql, &MsSqlDialect {}), (Driver::Oracle, &OracleDialect {})];
        for (driver, dialect) in dialects {
            let Catalogue { superuser, schemas, tables, columns, keys } = of(driver);
            let widths = [superuser, schemas, tables, columns, keys].map(|sql| width(dialect, sql));
            assert_eq!(widths, [1, 1, 2, 3, 6], "{driver}");
        }
    }
}
