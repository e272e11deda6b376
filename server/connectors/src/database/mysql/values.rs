//! MySQL's binary forms, to and from JSON.

use serde_json::Value;
use sqlx::{
    AssertSqlSafe, Column, MySql, Row, TypeInfo,
    mysql::{MySqlArguments, MySqlColumn, MySqlRow, types::MySqlTime},
    query::Query,
};

use crate::database::{session::Statement, value};

pub fn bound(statement: Statement<'_>) -> Query<'static, MySql, MySqlArguments> {
    let query = sqlx::query(AssertSqlSafe(statement.sql().to_owned()));
    statement.params.iter().fold(query, |query, param| {
        match param.as_i64().or(param.as_bool().map(i64::from)) {
            Some(whole) => query.bind(whole),
            None => query.bind(value::text(param)),
        }
    })
}

pub fn read(row: &MySqlRow) -> sqlx::Result<Vec<Value>> {
    row.columns().iter().map(|column| cell(row, column)).collect()
}

fn cell(row: &MySqlRow, column: &MySqlColumn) -> sqlx::Result<Value> {
    let place = column.ordinal();
    // Only a true NULL has no bytes: sqlx would also take the date 0000-00-00 for one.
    let Ok(bytes) = row.try_get_unchecked::<&[u8], _>(place) else { return Ok(Value::Null) };
    let kind = column.type_info().name();
    Ok(match kind {
        // sqlx gives this name to any TINYINT(1), signed or not.
        "BOOLEAN" => row
            .try_get::<u64, _>(place)
            .map(value::exact)
            .or_else(|_| row.try_get_unchecked::<i64, _>(place).map(value::exact))?,
        "TINYINT" | "SMALLINT" | "MEDIUMINT" | "INT" | "BIGINT" => {
            value::exact(row.try_get_unchecked::<i64, _>(place)?)
        }
        _ if kind.ends_with(" UNSIGNED") || matches!(kind, "YEAR" | "BIT") => {
            value::exact(row.try_get_unchecked::<u64, _>(place)?)
        }
        "FLOAT" => value::float(row.try_get_unchecked::<f32, _>(place)?),
        "DOUBLE" => value::float(row.try_get_unchecked::<f64, _>(place)?),
        "DATE" => moment(bytes).0.into(),
        "DATETIME" | "TIMESTAMP" => {
            // A TIMESTAMP comes in the server's own zone, as its client shows it.
            let (date, time) = moment(bytes);
            format!("{date}T{time}").into()
        }
        "TIME" => row.try_get_unchecked::<MySqlTime, _>(place)?.to_string().into(),
        "JSON" => value::json(row.try_get_unchecked::<&str, _>(place)?),
        "DECIMAL" | "SET" => row.try_get_unchecked::<&str, _>(place)?.into(),
        _ => match row.try_get::<&str, _>(place) {
            // MariaDB's JSON is long text with a binary collation, which sqlx calls a blob.
            Ok(text) if kind.ends_with("BLOB") && text.starts_with(['{', '[']) => value::json(text),
            Ok(text) => text.into(),
            Err(_) => value::bytes(bytes),
        },
    })
}

/// The date and the time. After their length, the fields are sent as far as any is not zero.
fn moment(bytes: &[u8]) -> (String, String) {
    let [y0, y1, month, day, hour, minute, second, micros @ ..]: [u8; 11] =
        std::array::from_fn(|place| bytes.get(place + 1).copied().unwrap_or_default());
    let fraction = match u32::from_le_bytes(micros) {
        0 => String::new(),
        micros => format!(".{micros:06}"),
    };
    let year = u16::from_le_bytes([y0, y1]);
    (
        format!("{year:04}-{month:02}-{day:02}"),
        format!("{hour:02}:{minute:02}:{second:02}{fraction}"),
    )
}
