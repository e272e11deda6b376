//! The extra headers that an admin gives a connector.

use std::collections::BTreeMap;

use bawwab_model::{FieldError, Flaw, is_reserved_header, trim};
use http::{HeaderName, HeaderValue};

const MOST_HEADERS: usize = 32;
const LONGEST_HEADER: usize = 4096;

/// Trims the headers, and refuses one that cannot be sent or would replace one of ours.
pub fn clean_headers(
    typed: BTreeMap<String, String>,
) -> Result<BTreeMap<String, String>, FieldError> {
    if typed.len() > MOST_HEADERS {
        return Err(FieldError::invalid(
            "headers",
            format!("may have {MOST_HEADERS} entries at most"),
        ));
    }
    let clean = |(name, value): (&String, &String)| {
        let (name, value) = (trim(name), trim(value));
        let flaw = match (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            _ if name.len() + value.len() > LONGEST_HEADER => Flaw::TooLong,
            (Ok(header), _) if is_reserved_header(header.as_str()) => Flaw::Reserved,
            (Ok(_), Ok(_)) => return Ok((name.to_owned(), value.to_owned())),
            (Ok(_), Err(_)) => Flaw::ControlCharacter,
            (Err(_), _) => Flaw::Invalid,
        };
        Err(flaw.at(format!("headers.{name:.64}")))
    };
    typed.iter().map(clean).collect()
}
