//! Whole numbers within a range, given as JSON numbers or typed in Latin or Arabic-Indic digits.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, RefOr, Schema, Type},
};

use crate::{Driver, Flaw, trim};

/// Parses a typed number, which may have a fraction and may be in Arabic-Indic digits.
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
    let latin: String = trim(typed).chars().filter_map(latin).collect();
    // The Arabic thousands separator looks like the decimal one, so it counts only in its place.
    let is_group = |it: &str| it.bytes().take_while(u8::is_ascii_digit).count() == 3;
    if latin.split('٬').skip(1).all(is_group) { latin.replace('٬', "") } else { latin }
}

/// Declares a type for a whole number within a range, with an optional default.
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
        /// A whole number that was checked against its range when it was parsed.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(try_from = "Value")]
        pub struct $name(u32);

        impl $name {
            /// Returns the number.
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

// An agent's rate limit, counted on each instance.
number!(CallsPerMinute, 1..=1_000_000);
// The memory that an instance's requests may use before it answers that it is busy.
number!(CapacityMib, 16..=65_536, default 512);
// How many calls a connector may have under way on each instance.
number!(ConcurrentCalls, 1..=1024, default 64);
// How long an agent's request stays open for a held call. Some clients give up after 5 s.
number!(HoldSeconds, 0..=600, default 3);
// The most rows that a database query returns.
number!(MaxRows, 1..=100_000, default 1000);
// The most items on one page of a list.
number!(PageSize, 1..=200, default 50);
// The length of time to which a budget applies, up to 90 days.
number!(PeriodSeconds, 1..=7_776_000);
// A database's TCP port.
number!(Port, 1..=65_535);
// How many different people must approve a held call.
number!(Quorum, 1..=100, default 1);
// How long a tenant keeps steps, ended runs and ended approvals.
number!(RetentionDays, 1..=36_500);
// How long approvers have before a held call escalates or expires.
number!(SlaSeconds, 1..=31_536_000);
// How long a database may spend on one statement.
number!(StatementTimeoutMs, 1..=3_600_000, default 30_000);
// The interval between the periodic inspections of a connection.
number!(SweepSeconds, 1..=86_400, default 900);
// How long a connected system has to answer one call.
number!(TimeoutSeconds, 1..=3600, default 60);
// How long a value from the vault is used before it is read again.
number!(VaultCacheSeconds, 0..=3600, default 30);

impl HoldSeconds {
    /// No wait: a held call is answered at once.
    pub const NONE: Self = Self(0);
}

impl PageSize {
    /// The largest page that a request may ask for.
    pub const LARGEST: Self = Self(200);
}

impl Port {
    /// Returns the default port of a database engine.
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
    fn the_arabic_thousands_separator_counts_only_before_three_digits() {
        assert_eq!(decimal("٥٬٠٠٠٫٥").unwrap().to_string(), "5000.5");
        assert_eq!([decimal("١٬٥"), decimal("١٬٥٠٠٠")], [None, None]);
    }

    #[test]
    fn anything_else_is_told_the_range() {
        for typed in [json!(0), json!(-1), json!(1.5), json!("two"), json!(101), json!([1])] {
            let message = Quorum::try_from(typed).unwrap_err();
            assert_eq!(message, "must be a whole number from 1 to 100");
        }
    }
}
