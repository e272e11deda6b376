//! Parsing of the times in requests.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Deserializer, de::Error};

use crate::{Flaw, trim};

/// Deserialises an optional date and time, which must have a zone.
pub(crate) fn optional<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<DateTime<Utc>>, D::Error> {
    let typed = Option::<String>::deserialize(deserializer)?;
    typed.map(|typed| parse_time(&typed).map_err(D::Error::custom)).transpose()
}

/// Deserialises a date and time, which must have a zone.
pub(crate) fn required<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<DateTime<Utc>, D::Error> {
    parse_time(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

/// Reads a date and time, which must have a zone.
pub fn parse_time(typed: &str) -> Result<DateTime<Utc>, Flaw> {
    parse(trim(typed)).ok_or(Flaw::NotATime)
}

/// Parses a time. A space may stand for the zone's `+`, which is how it arrives in a query string.
fn parse(typed: &str) -> Option<DateTime<Utc>> {
    typed.parse().ok().or_else(|| {
        let (time, zone) = typed.rsplit_once(' ')?;
        format!("{time}+{zone}").parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_needs_its_zone_and_a_space_stands_for_its_plus() {
        for typed in
            ["2026-01-01T00:00:00Z", "2026-01-01T04:00:00+04:00", "2026-01-01T04:00:00 04:00"]
        {
            assert_eq!(parse(typed).map(|time| time.timestamp()), Some(1_767_225_600), "{typed}");
        }
        for typed in ["2026-01-01", "2026-01-01 04:00", "2026-01-01T04:00:00"] {
            assert_eq!(parse(typed), None, "{typed}");
        }
    }

    #[test]
    fn a_fuzzed_time_reads_back() {
        bawwab_fuzz::texts(&["2026-01-01T04:00:00.5 04:00", "2026-12-31T23:59:59Z"], |typed| {
            if let Some(time) = parse(typed) {
                assert_eq!(parse(&format!("{time:?}")), Some(time));
            }
        });
    }
}
