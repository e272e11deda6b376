//! Whole numbers within a range, given as JSON numbers or typed in Latin or Arabic-Indic digits.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use crate::{Driver, Flaw, trim};

/// A number as it was typed, with a fraction or without.
pub fn decimal(typed: &str) -> Option<serde_json::Number> {
    latin(typed).parse().ok()
}

fn whole(typed: &str) -> Option<u32> {
    let digits = latin(typed);
    digits.strip_suffix(".0").unwrap_or(&digits).parse().ok()
}

fn latin(typed: &str) -> String {
    let latin = |c: char| match c {
        '٠'..='٩' => char::from_digit(c as u32 - '٠' as u32, 10),
        '۰'..='۹' => char::from_digit(c as u32 - '۰' as u32, 10),
        '٫' => Some('.'),
        _ => Some(c),
    };
    trim(typed).chars().filter_map(latin).collect()
}

macro_rules! number {
    ($name:ident, $min:literal..=$max:literal, default $default:literal) => {
        number!($name, $min..=$max);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }
    };
    ($name:ident, $min:literal..=$max:literal) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(try_from = "Value")]
        pub struct $name(u32);

        impl $name {
            pub fn get(self) -> u32 {
                self.0
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(typed: &str) -> Result<Self, String> {
                whole(typed)
                    .filter(|number| ($min..=$max).contains(number))
                    .map(Self)
                    .ok_or_else(|| format!("{} from {} to {}", Flaw::NotANumber, $min, $max))
            }
        }

        impl TryFrom<Value> for $name {
            type Error = String;

            fn try_from(value: Value) -> Result<Self, String> {
                match value {
                    Value::String(typed) => typed.parse(),
                    other => other.to_string().parse(),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                let integer = ObjectBuilder::new().schema_type(Type::Integer);
                integer.minimum(Some($min)).maximum(Some($max)).into()
            }
        }

        impl ToSchema for $name {}
    };
}

number!(CallsPerMinute, 1..=1_000_000);
number!(CapacityMib, 16..=65_536, default 512);
number!(ConcurrentCalls, 1..=1024, default 64);
number!(HoldSeconds, 0..=600, default 45);
number!(MaxRows, 1..=100_000, default 1000);
number!(PageSize, 1..=200, default 50);
number!(Port, 1..=65_535);
number!(Quorum, 1..=100, default 1);
number!(RetentionDays, 1..=36_500);
number!(SlaSeconds, 1..=31_536_000);
number!(StatementTimeoutMs, 1..=3_600_000, default 30_000);
number!(SweepSeconds, 1..=86_400, default 900);
number!(TimeoutSeconds, 1..=3600, default 60);

impl HoldSeconds {
    pub const NONE: Self = Self(0);
}

impl PageSize {
    pub const LARGEST: Self = Self(200);
}

impl Port {
    pub fn usual_for(driver: Driver) -> Self {
        Self(match driver {
            Driver::Postgres => 5432,
            Driver::Mysql => 3306,
            Driver::Mssql => 1433,
            Driver::Oracle => 1521,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_way_of_typing_a_number_gives_that_number() {
        for typed in [json!(45), json!(45.0), json!("45"), json!(" ٤٥ "), json!("۴۵")] {
            assert_eq!(HoldSeconds::try_from(typed).unwrap().get(), 45);
        }
    }

    #[test]
    fn anything_else_is_told_the_range() {
        for typed in [json!(0), json!(-1), json!(1.5), json!("two"), json!(101), json!([1])] {
            let message = Quorum::try_from(typed).unwrap_err();
            assert_eq!(message, "must be a whole number from 1 to 100");
        }
    }
}
