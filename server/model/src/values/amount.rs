//! Exact decimal numbers, for conditions and budgets.

use std::{
    fmt,
    iter::Sum,
    ops::{Add, Sub},
    str::FromStr,
};

use bigdecimal::BigDecimal;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Number, Value};
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use crate::{Flaw, decimal};

/// Bounds a number's digits and its power of ten, since adding `1e999999999` would take gigabytes.
const MOST_DIGITS: usize = 400;

/// A number that is compared and added exactly, as no float would be.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "Value")]
pub struct Amount(BigDecimal);

impl Amount {
    /// Reads a JSON number. Returns `None` for any other value, and for a number of absurd size.
    pub fn of(value: &Value) -> Option<Self> {
        let text = value.as_number().map(Number::as_str).filter(|it| it.len() <= MOST_DIGITS)?;
        let number = text.parse::<BigDecimal>().ok()?;
        (number.fractional_digit_count().unsigned_abs() <= MOST_DIGITS as u64)
            .then_some(Self(number))
    }

    /// Says whether it is more than zero.
    pub fn is_positive(&self) -> bool {
        *self > Self::default()
    }

    /// Says whether it is short enough that any sum of such amounts is an amount too.
    pub fn is_summable(&self) -> bool {
        self.to_string().len() <= MOST_DIGITS / 4
    }

    /// Says whether it has no fraction.
    pub fn is_whole(&self) -> bool {
        self.0.is_integer()
    }
}

impl From<u32> for Amount {
    fn from(number: u32) -> Self {
        Self(number.into())
    }
}

impl FromStr for Amount {
    type Err = Flaw;

    /// Parses a typed number, which must read back as it is written.
    fn from_str(typed: &str) -> Result<Self, Flaw> {
        let read = |text: &str| Self::of(&decimal(text)?.into());
        read(typed).and_then(|it| read(&it.to_string())).ok_or(Flaw::NotADecimal)
    }
}

impl TryFrom<Value> for Amount {
    type Error = Flaw;

    fn try_from(value: Value) -> Result<Self, Flaw> {
        match value {
            Value::String(typed) => typed.parse(),
            other => other.to_string().parse(),
        }
    }
}

impl fmt::Display for Amount {
    /// Writes equal numbers alike, with no exponent and no zeros at the end of a fraction.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.normalized().write_plain_string(f)
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_string().parse::<Number>().map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl Add for &Amount {
    type Output = Amount;

    fn add(self, other: Self) -> Amount {
        Amount(&self.0 + &other.0)
    }
}

impl Sub for &Amount {
    type Output = Amount;

    fn sub(self, other: Self) -> Amount {
        Amount(&self.0 - &other.0)
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        Self(amounts.map(|it| it.0).sum())
    }
}

impl PartialSchema for Amount {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new().schema_type(Type::Number).into()
    }
}

impl ToSchema for Amount {}

#[cfg(test)]
mod tests {
    use super::*;

    fn amount(json: &str) -> Option<Amount> {
        Amount::of(&serde_json::from_str(json).unwrap())
    }

    #[test]
    fn numbers_that_a_float_would_confuse_stay_apart() {
        assert!(amount("9007199254740993") > amount("9007199254740992"));
        assert!(amount("100.00000000000000000001") > amount("1e2"));
        assert_eq!(Some(&amount("0.1").unwrap() + &amount("0.2").unwrap()), amount("0.3"));
    }

    #[test]
    fn every_spelling_of_a_number_is_written_alike() {
        for typed in ["500.5", "500.500", "5.005e2", " ٥٠٠٫٥ "] {
            assert_eq!(typed.parse::<Amount>().unwrap().to_string(), "500.5");
        }
        assert_eq!(amount("5E+3").unwrap().to_string(), "5000");
        assert_eq!(amount("-0.0").unwrap().to_string(), "0");
    }

    #[test]
    fn what_is_no_number_or_too_large_to_add_is_no_amount() {
        for json in ["\"5\"", "null", "[5]", "1e999999999", "1e-999999999", &"9".repeat(401)] {
            assert_eq!(amount(json), None, "{json}");
        }
        assert_eq!("1e400".parse::<Amount>(), Err(Flaw::NotADecimal));
    }
}
