//! Why TLS to a database failed, in words for an admin. The drivers name Rust's types and settings.

use std::fmt::Display;

pub const NOT_OFFERED: &str =
    "the server does not offer TLS. Turn it on there, or set this connector's TLS to `off`";
const UNTRUSTED: &str = "no trusted authority signed the server's certificate. Give Bawwab that authority's certificate, or set this connector's TLS to `require`";
const OTHER_NAME: &str = "the server's certificate is for another name than this connector's host";

/// What a driver's text may hold, in lower case and without spaces, and what that means.
const REASONS: [(&str, &str); 9] = [
    ("doesnotsupporttls", NOT_OFFERED),
    ("requestedencryptionlevel", NOT_OFFERED),
    ("notvalidforname", OTHER_NAME),
    ("expired", "the server's certificate has expired"),
    ("notvalidyet", "the server's certificate is not valid yet"),
    ("unsupportedcertversion", "the server's certificate is older than X.509 version 3"),
    ("unknownissuer", UNTRUSTED),
    ("causedasendentity", UNTRUSTED),
    ("incompatible", "the server has no version of TLS or no cipher that is still safe"),
];

pub fn reason(error: impl Display) -> String {
    let said = error.to_string();
    let squeezed = said.to_lowercase().replace(' ', "");
    let known = REASONS.iter().find(|(sign, _)| squeezed.contains(sign)).map(|(_, reason)| *reason);
    // After its first sentence, a driver gives advice to programmers.
    format!("TLS failed: {}", known.or(said.split(". ").next()).unwrap_or_default())
}
