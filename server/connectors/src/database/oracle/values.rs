//! Oracle's values, to and from JSON.

use oracledb::{Error, FromDbValue, JsonValue, OracleNumber, Row, ToDbValue, Vector, VectorData};
use serde_json::{Value, json};

use crate::database::value;

/// Lends `run` the parameters in the driver's types, named `1`, `2` and so on. Unnamed, the driver
/// would bind them in the order in which the statement mentions them.
pub fn bound<T>(params: &[Value], run: impl FnOnce(&[(&str, &dyn ToDbValue)]) -> T) -> T {
    let owned: Vec<_> =
        (1_usize..).zip(params).map(|(place, it)| (place.to_string(), param(it))).collect();
    run(&owned.iter().map(|(name, it)| (name.as_str(), it.as_ref())).collect::<Vec<_>>())
}

fn param(param: &Value) -> Box<dyn ToDbValue> {
    // SQL has no boolean before Oracle 23, which takes a number for one.
    if let Value::Bool(bit) = param {
        return Box::new(i32::from(*bit));
    }
    match param.as_number().map(|number| number.as_str().parse::<OracleNumber>()) {
        Some(Ok(number)) => Box::new(number),
        _ => Box::new(value::text(param)),
    }
}

pub fn read(row: &Row) -> Result<Vec<Value>, Error> {
    (0..row.columns().len()).map(|place| cell(row, place).map(json_of)).collect()
}

/// The driver hides which kind a value is, and converts it only to a type that fits.
fn cell(row: &Row, place: usize) -> Result<JsonValue, Error> {
    fn get<'a, T: FromDbValue<'a>>(
        row: &'a Row,
        place: usize,
        kind: fn(T) -> JsonValue,
    ) -> Result<JsonValue, Error> {
        Ok(row.get::<Option<T>>(place)?.map_or(JsonValue::Null, kind))
    }
    get(row, place, JsonValue::Number)
        .or_else(|_| get(row, place, JsonValue::Timestamp))
        .or_else(|_| get(row, place, JsonValue::BinaryFloat))
        .or_else(|_| get(row, place, JsonValue::BinaryDouble))
        .or_else(|_| get(row, place, JsonValue::Boolean))
        .or_else(|_| get(row, place, JsonValue::String))
        .or_else(|_| get(row, place, JsonValue::Raw))
        .or_else(|_| get(row, place, JsonValue::IntervalDS))
        .or_else(|_| get(row, place, JsonValue::IntervalYM))
        .or_else(|_| get(row, place, JsonValue::Vector))
        .or_else(|_| get::<JsonValue>(row, place, |document| document))
}

fn json_of(cell: JsonValue) -> Value {
    match cell {
        JsonValue::Number(number) => value::exact(number),
        other => member(other),
    }
}

/// Within a JSON document, a number stays one.
fn member(document: JsonValue) -> Value {
    match document {
        JsonValue::Null => Value::Null,
        JsonValue::Boolean(bit) => bit.into(),
        JsonValue::String(text) => text.into(),
        JsonValue::Number(number) => value::float(number),
        JsonValue::BinaryFloat(number) => value::float(number),
        JsonValue::BinaryDouble(number) => value::float(number),
        JsonValue::Raw(bytes) | JsonValue::JsonId(bytes) => value::bytes(&bytes),
        JsonValue::Timestamp(moment) => moment.to_string().replace(".000000000", "").into(),
        JsonValue::IntervalDS(interval) => interval.to_string().into(),
        JsonValue::IntervalYM(interval) => interval.to_string().into(),
        JsonValue::JsonArray(items) => items.into_iter().map(member).collect(),
        JsonValue::JsonObject(fields) => {
            fields.into_iter().map(|(name, field)| (name, member(field))).collect()
        }
        JsonValue::Vector(Vector::Dense(data)) => vector(&data),
        JsonValue::Vector(Vector::Sparse(sparse)) => json!({
            "dimensions": sparse.num_dimensions(),
            "indices": sparse.indices(),
            "values": vector(sparse.values()),
        }),
    }
}

fn vector(data: &VectorData) -> Value {
    match data {
        VectorData::Float32(numbers) => numbers.iter().map(value::float).collect(),
        VectorData::Float64(numbers) => numbers.iter().map(value::float).collect(),
        VectorData::Int8(numbers) => json!(numbers),
        VectorData::Binary(bits) => value::bytes(bits),
    }
}

#[cfg(test)]
mod tests {
    use oracledb::{DB_TYPE_NUMBER, DB_TYPE_VARCHAR, OracleIntervalYM, OracleTimestamp};

    use super::*;

    #[test]
    fn parameters_are_bound_by_their_numbers() {
        let names =
            bound(&[json!("a"), json!(2)], |all| all.iter().map(|it| it.0).collect::<String>());
        assert_eq!(names, "12");
    }

    #[test]
    fn values_keep_their_meaning() {
        let number = |digits: &str| JsonValue::Number(digits.parse().unwrap());
        let decimal = "12345678901234567890.0123456789";
        let day = JsonValue::Timestamp(OracleTimestamp::new_date(2026, 1, 2));
        for (cell, expected) in [
            (number("42"), json!(42)),
            (number(decimal), json!(decimal)),
            (JsonValue::JsonArray(vec![number("1.5")]), json!([1.5])),
            (JsonValue::Raw(vec![0, 255]), json!("AP8=")),
            (JsonValue::IntervalYM(OracleIntervalYM::new(1, 2)), json!("P1Y2M")),
            (day, json!("2026-01-02T00:00:00")),
        ] {
            assert_eq!(json_of(cell), expected);
        }
    }

    #[test]
    fn only_numbers_and_booleans_bind_as_numbers() {
        assert_eq!(param(&json!(1.5)).db_type(), DB_TYPE_NUMBER);
        assert_eq!(param(&json!(true)).db_type(), DB_TYPE_NUMBER);
        assert_eq!(param(&json!("007")).db_type(), DB_TYPE_VARCHAR);
    }
}
