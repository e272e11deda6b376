//! SQL Server's values, to and from JSON.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};
use serde_json::{Value, json};
use tiberius::{ColumnData, ColumnType, FromSql, IntoSql, numeric::Numeric};

use crate::database::{session::Error, value};

const MOST_DIGITS: usize = 38;

/// A JSON parameter, in the driver's type.
pub struct Param(ColumnData<'static>);

impl From<&Value> for Param {
    fn from(param: &Value) -> Self {
        Self(match param {
            Value::Bool(bit) => ColumnData::Bit(Some(*bit)),
            Value::Number(number) => match (number.as_i64(), numeric(number.as_str())) {
                (Some(whole), _) => ColumnData::I64(Some(whole)),
                (_, Some(exact)) => ColumnData::Numeric(Some(exact)),
                _ => number.as_f64().map_or_else(|| text(param), |it| ColumnData::F64(Some(it))),
            },
            _ => text(param),
        })
    }
}

impl<'a> IntoSql<'a> for Param {
    fn into_sql(self) -> ColumnData<'a> {
        self.0
    }
}

fn text(param: &Value) -> ColumnData<'static> {
    ColumnData::String(value::text(param).map(Into::into))
}

fn numeric(digits: &str) -> Option<Numeric> {
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let unscaled = Some(format!("{whole}{fraction}")).filter(|it| it.len() <= MOST_DIGITS)?;
    Some(Numeric::new_with_scale(unscaled.parse().ok()?, fraction.len().try_into().ok()?))
}

pub fn read(data: ColumnData<'static>) -> tiberius::Result<Value> {
    Ok(match data {
        ColumnData::U8(whole) => json!(whole),
        ColumnData::I16(whole) => json!(whole),
        ColumnData::I32(whole) => json!(whole),
        ColumnData::I64(whole) => whole.map(value::exact).into(),
        ColumnData::F32(number) => number.map(value::float).into(),
        ColumnData::F64(number) => number.map(value::float).into(),
        ColumnData::Bit(bit) => json!(bit),
        ColumnData::String(text) => json!(text),
        ColumnData::Guid(id) => id.map(|id| id.to_string()).into(),
        ColumnData::Binary(bytes) => bytes.as_deref().map(value::bytes).into(),
        ColumnData::Numeric(number) => number.map(decimal).into(),
        ColumnData::Xml(xml) => xml.map(|xml| xml.into_owned().into_string()).into(),
        ColumnData::Date(_) => json!(NaiveDate::from_sql(&data)?),
        ColumnData::Time(_) => json!(NaiveTime::from_sql(&data)?),
        ColumnData::DateTime(_) | ColumnData::SmallDateTime(_) | ColumnData::DateTime2(_) => {
            json!(NaiveDateTime::from_sql(&data)?)
        }
        ColumnData::DateTimeOffset(_) => json!(DateTime::<FixedOffset>::from_sql(&data)?),
    })
}

/// tiberius would write `.0` after a number that has no fraction.
fn decimal(number: Numeric) -> String {
    if number.scale() == 0 { number.value().to_string() } else { number.to_string() }
}

/// Reads one cell. The driver reads `money` as a float, which keeps its four decimals only below
/// 2^39.
pub fn cell(kind: ColumnType, data: &ColumnData<'static>) -> Result<Value, Error> {
    match (kind, data) {
        (ColumnType::Money | ColumnType::Money4, ColumnData::F64(Some(sum))) => {
            match sum.abs() < 2_f64.powi(39) {
                true => Ok(format!("{sum:.4}").into()),
                false => Err(Error::refused(
                    "a `money` value is too large to read exactly: cast it to decimal(19,4)",
                )),
            }
        }
        _ => Ok(read(data.clone())?),
    }
}

#[cfg(test)]
mod tests {
    use tiberius::time::{Date, DateTime2, DateTimeOffset, Time};

    use super::*;

    #[test]
    fn values_keep_their_meaning() {
        let exact = |value, scale| ColumnData::Numeric(Some(Numeric::new_with_scale(value, scale)));
        let noon = DateTime2::new(Date::new(719_162), Time::new(43_200, 0));
        let in_riyadh = ColumnData::DateTimeOffset(Some(DateTimeOffset::new(noon, 180)));
        for (data, expected) in [
            (exact(-5, 2), json!("-0.05")),
            (exact(7, 0), json!("7")),
            (ColumnData::I64(Some(i64::MAX)), json!("9223372036854775807")),
            (ColumnData::I64(None), Value::Null),
            (ColumnData::Binary(Some(vec![0_u8, 255].into())), json!("AP8=")),
            (ColumnData::DateTime2(Some(noon)), json!("1970-01-01T12:00:00")),
            (in_riyadh, json!("1970-01-01T15:00:00+03:00")),
        ] {
            assert_eq!(read(data).unwrap(), expected);
        }
    }

    #[test]
    fn money_keeps_four_decimals_or_is_refused() {
        let money = |sum| cell(ColumnType::Money, &ColumnData::F64(Some(sum))).ok();
        assert_eq!(money(12.5), Some(json!("12.5000")));
        assert_eq!(money(123_456_789_012.345_7), Some(json!("123456789012.3457")));
        assert_eq!(money(922_337_203_685_477.6), None);
    }

    #[test]
    fn a_decimal_parameter_keeps_its_digits() {
        let digits = "-12345678901234567890.0123456789";
        let Param(data) = Param::from(&value::json(digits));
        assert_eq!(read(data).unwrap(), digits);
    }
}
