//! Knowing a secret by its name or by its shape, when nobody has marked it.

use std::{iter, ops::Range, sync::LazyLock};

use bawwab_model::HiddenAs;
use regex_automata::meta::Regex;

/// A field holds a secret if its name ends in one of these, without case or separators.
const SECRET_ENDINGS: &[&str] = &[
    "password",
    "passwords",
    "passwordconfirm",
    "passwordconfirmation",
    "password1",
    "password2",
    "passcode",
    "passwd",
    "passphrase",
    "secret",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "accesstoken",
    "refreshtoken",
    "idtoken",
    "authtoken",
    "apitoken",
    "bearertoken",
    "sessiontoken",
    "privatetoken",
    "bottoken",
    "authorization",
    "cookie",
    "cardnumber",
    "cvv",
    "cvc",
    "cvv2",
];
/// These count only as a whole name: a `page_token` is no secret.
const SECRET_NAMES: &[&str] =
    &["token", "pass", "otp", "pin", "ssn", "securitycode", "credentials"];
/// A header or a parameter of an address has no other reason to hold one of these words.
const CREDENTIAL_WORDS: &[&str] = &[
    "token",
    "secret",
    "password",
    "passwd",
    "pwd",
    "session",
    "auth",
    "authentication",
    "authorization",
    "credential",
    "signature",
    "sig",
    "jwt",
    "pat",
];

/// A project has a key too, and a country a code. Masking those would spoil results.
const SHORTEST_KEY: usize = 8;
const LONGEST_WORD: usize = 15;
const SHORTEST_RANDOM: usize = 32;
/// Each group is a kind of secret, and is all of the match that is hidden.
const SHAPES: &str = r"(?x)
    (?<private>-----BEGIN\ [A-Z\ ]*PRIVATE\ KEY(?:\ BLOCK)?-----
        (?:(?:[\ \t\r\n]|\\[rn])*
            (?:(?:Proc-Type|DEK-Info|Version|Comment):[A-Za-z0-9+/=:,.\ -]* | [A-Za-z0-9+/=]{40,}))*
        # A last short line and a checksum count only where the key ends after them.
        (?:(?:(?:[\ \t\r\n]|\\[rn])*[A-Za-z0-9+/=]+){0,2}(?:[\ \t\r\n]|\\[rn])*-----END\ [A-Z\ ]*-----)?)
    | (?-u:\b)(?<key>
        sk-(?:ant|proj|svcacct|or)-[A-Za-z0-9_-]{20,} | sk-[A-Za-z0-9]{20,}
        | [sr]k_(?:live|test)_[A-Za-z0-9]{10,} | whsec_[A-Za-z0-9+/=]{20,}
        | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_[A-Za-z0-9_]{30,}
        | gl(?:pat|ptt|rt|dt)-[A-Za-z0-9_-]{20,}
        | xox[abeprs]-[A-Za-z0-9-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16}(?-u:\b)
        | AIza[A-Za-z0-9_-]{35} | (?:npm|hf|shpat)_[A-Za-z0-9]{30,}
        | SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,}
        | bw[aikr]_[0-9a-f]{32}_[0-9a-f]{48}
        | eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,})
    | ://[A-Za-z0-9._~%+-]*:(?<login>[A-Za-z0-9._~%!$&*+=-]+)@
    | [?&](?i-u:api_?key|access_token|private_token|client_secret|password)=(?<query>[A-Za-z0-9._~%+/=-]+)
    | \x22(?i-u:[a-z_]*(?:password|secret|api_?key|access_?token|refresh_?token))\x22\ *:\ *\x22(?<field>(?:[^\x22\\]|\\.)+)\x22
    | (?-u:\b)Bearer\ (?<bearer>[A-Za-z._~+/-]*[0-9][A-Za-z0-9._~+/=-]{4,})
| (?-u:\b)(?<digits>[0-9](?:[\ -]?[0-9]){12,})(?-u:\b)
";

/// The shapes start in so many ways that looking for those starts first is slower than the search.
#[expect(clippy::expect_used, reason = "the pattern is a constant, and the tests compile it")]
static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
    let config = Regex::config().auto_prefilter(false);
    Regex::builder().configure(config).build(SHAPES).expect("a valid pattern")
});

/// The range of each issuer's first four digits, and the lengths of its numbers.
const ISSUERS: [(Range<u32>, &[usize]); 13] = [
    (4000..5000, &[13, 16, 19]), // Visa
    (5100..5600, &[16]),         // Mastercard
    (2221..2721, &[16]),
    (3400..3500, &[15]), // American Express
    (3700..3800, &[15]),
    (6011..6012, &[16, 19]), // Discover
    (6440..6600, &[16, 19]),
    (3528..3590, &[16, 19]), // JCB
    (3000..3060, &[14]),     // Diners Club
    (3600..3700, &[14]),
    (6200..6300, &[16, 19]), // UnionPay
    (9682..9683, &[16]),     // mada
    (5888..5889, &[16]),
];

/// Whether an argument or a field of a result holds a secret, going by its name.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let letters = name.bytes().filter(u8::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase());
    let letters: Vec<u8> = letters.collect();
    SECRET_ENDINGS.iter().any(|ending| letters.ends_with(ending.as_bytes()))
        || SECRET_NAMES.iter().any(|whole| letters == whole.as_bytes())
}

/// Whether a header or a parameter of an address holds a credential, by its name or its shape.
pub fn is_credential(name: &str, value: &str) -> bool {
    let name = snake_case(name);
    let has_scheme = value.split_once(' ').is_some_and(|(scheme, _)| {
        ["bearer", "basic", "token"].iter().any(|known| known.eq_ignore_ascii_case(scheme))
    });
    let has_word = |words: &[&str]| name.split(['-', '_', '.']).any(|word| words.contains(&word));
    let is_word = value.len() <= LONGEST_WORD && value.bytes().all(|it| it.is_ascii_alphabetic());
    let could_be_key = value.len() >= SHORTEST_KEY && !is_word;
    has_scheme
        || could_be_key && (name == "code" || has_word(&["key"]))
        || name.ends_with("token")
        || is_secret_name(&name)
        || has_word(CREDENTIAL_WORDS)
        || !secrets_in(value).is_empty()
}

/// Whether a text is like a token in base64. An id in hex or a UUID has letters of only one case.
pub(crate) fn looks_random(text: &str) -> bool {
    let classes = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    text.len() >= SHORTEST_RANDOM
        && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_=+".contains(&it))
        && classes.iter().all(|is_of| text.bytes().any(|it| is_of(&it)))
}

fn snake_case(name: &str) -> String {
    let mut words = String::new();
    for (letter, before) in name.chars().zip(iter::once('_').chain(name.chars())) {
        if letter.is_ascii_uppercase() && before.is_ascii_lowercase() {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

/// Where the text has something of a secret's shape, in order.
pub(crate) fn secrets_in(text: &str) -> Vec<(Range<usize>, HiddenAs)> {
    let mut found = Vec::new();
    if !SHAPE.is_match(text) {
        return found;
    }
    let kinds = [
        ("private", HiddenAs::PrivateKey),
        ("key", HiddenAs::Key),
        ("login", HiddenAs::SensitiveName),
        ("query", HiddenAs::SensitiveName),
        ("field", HiddenAs::SensitiveName),
        ("bearer", HiddenAs::Key),
    ];
    for groups in SHAPE.captures_iter(text) {
        let span_of = |name: &str| Some(groups.get_group_by_name(name)?.range());
        found.extend(kinds.iter().filter_map(|(name, kind)| Some((span_of(name)?, *kind))));
        if let Some(digits) = span_of("digits") {
            let cards = cards_in(text.get(digits.clone()).unwrap_or_default(), digits.start);
            found.extend(cards.into_iter().map(|card| (card, HiddenAs::CardNumber)));
        }
    }
    found
}

/// Lists the keys and private keys in a text, also those that stand where a password would.
pub(crate) fn keys_in(text: &str) -> Vec<&str> {
    let mut keys = Vec::new();
    for (span, kind) in secrets_in(text) {
        let secret = text.get(span).unwrap_or_default();
        match kind {
            HiddenAs::Key | HiddenAs::PrivateKey => keys.push(secret),
            HiddenAs::SensitiveName => {
                let inner = secrets_in(secret).into_iter();
                let inner =
                    inner.filter(|(_, kind)| matches!(kind, HiddenAs::Key | HiddenAs::PrivateKey));
                keys.extend(inner.filter_map(|(span, _)| secret.get(span)));
            }
            HiddenAs::Marked | HiddenAs::CardNumber => {}
        }
    }
    keys
}

/// A card may stand beside other numbers, such as its expiry, so each run of groups is tried.
fn cards_in(digits: &str, mut start: usize) -> Vec<Range<usize>> {
    let mut groups = Vec::new();
    for group in digits.split([' ', '-']) {
        groups.push((start, group));
        start += group.len() + 1;
    }
    let mut cards: Vec<Range<usize>> = Vec::new();
    for (place, (start, first)) in groups.iter().enumerate() {
        if first.len() < 4 || cards.last().is_some_and(|card| card.contains(start)) {
            continue;
        }
        let mut number = String::new();
        for (at, group) in groups.get(place..).unwrap_or_default().iter().take(5) {
            number.push_str(group);
            if is_card_number(&number) {
                cards.push(*start..at + group.len());
                break;
            }
        }
    }
    cards
}

fn is_card_number(digits: &str) -> bool {
    let prefix = digits.get(..4).and_then(|prefix| prefix.parse().ok()).unwrap_or(0);
    let is_issued = ISSUERS
        .iter()
        .any(|(range, lengths)| range.contains(&prefix) && lengths.contains(&digits.len()));
    let luhn = digits.bytes().rev().enumerate().map(|(place, digit)| {
        let weighted = u32::from(digit - b'0') << (place % 2);
        weighted / 10 + weighted % 10
    });
    is_issued && luhn.sum::<u32>().is_multiple_of(10)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&str> {
        secrets_in(text).into_iter().map(|(span, _)| text.get(span).unwrap()).collect()
    }

    #[test]
    fn only_the_span_of_a_secret_is_found() {
        let key = format!("ghp_{}", "a1".repeat(18));
        let pem = "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4\nMIIB+/==\n-----END RSA PRIVATE KEY-----";
        for (before, secret, after) in [
            ("pay with ", "4242 4242 4242 4242", " 12 27"),
            ("order 77 ", "5555-5555-5555-4444", "."),
            ("بطاقة ", "378282246310005", ""),
            ("use ", key.as_str(), ", please"),
            ("key: ", pem, "; drop table"),
            ("postgres://app:", "hunter22", "@db/shop"),
            (r#"{"user": "omar", "password": ""#, r#"a\"b"#, r#""}"#),
            ("Authorization: Bearer ", "opaque12345", " was sent"),
            ("https://example.com/?api_key=", "abc123", "&page=2"),
        ] {
            assert_eq!(found(&format!("{before}{secret}{after}")), [secret]);
        }
    }

    #[test]
    fn the_header_of_a_key_hides_no_other_words() {
        let header = "-----BEGIN PRIVATE KEY-----";
        assert_eq!(found(&format!("echo # {header}\nrm -rf /srv/data")), [header]);
        let cut_short = format!("{header}\\n{}", "Ab+/".repeat(16));
        assert_eq!(found(&format!("{cut_short} and more")), [cut_short]);
    }

    #[test]
    fn ordinary_numbers_and_words_are_no_secrets() {
        for text in [
            "4242424242424241",
            "1767225600000000",
            "42424242424242424242424242",
            "9781234567897",
            "task-management-for-large-organisations",
            "sk-learn-is-a-library-for-python",
            "Bearer bonds of 1987",
            "https://example.com:8080/a@b",
        ] {
            assert_eq!(found(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_token_looks_random_and_an_id_does_not() {
        assert!(looks_random("ZDk4YjM1ZTctNWE2Yy00ZjQxLWI3OGUtOTE0Mg=="));
        for id in
            ["0f3a77c1-52be-4c19-9d0e-6a1b2c3d4e5f", "0F3A77C152BE4C199D0E6A1B2C3D4E5F", "Orders2"]
        {
            assert!(!looks_random(id), "{id}");
        }
    }

    #[test]
    fn names_are_read_in_any_style() {
        for name in ["password", "newPassword", "API-KEY", "client_secret", "token", "card_number"]
        {
            assert!(is_secret_name(name), "{name}");
        }
        for name in ["page_token", "max_tokens", "key", "pwd", "shipping", "password_hint", ""] {
            assert!(!is_secret_name(name), "{name}");
        }
        assert!(is_credential("PRIVATE-TOKEN", "x") && is_credential("X-Thing", "Bearer abc"));
        assert!(is_credential("subscriptionKey", "0f3a77c1") && is_credential("X-AuthKey", "x"));
        assert!(!is_credential("X-Project-Key", "PLATFORM") && !is_credential("code", "SAVE10"));
        assert!(!is_credential("X-MCP-Toolsets", "repos") && !is_credential("keywords", "a"));
    }

    #[test]
    fn each_secret_in_a_fuzzed_text_is_a_span_of_whole_characters() {
        let samples =
            ["بطاقة 4242 4242 4242 4242 12", "postgres://app:hunter22@db/?api_key=abc123"];
        bawwab_fuzz::texts(&samples, |text| {
            assert!(secrets_in(text).into_iter().all(|(span, _)| text.get(span).is_some()));
        });
    }
}
