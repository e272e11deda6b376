//! Patterns as JavaScript takes them.
//!
//! The validator runs ECMAScript's strict syntax, that of the flag `u`, and bounds each match's
//! time. Most servers' patterns are written for the looser syntax without that flag, so they are
//! rewritten first. So are the few strict forms that the validator refuses or reads otherwise.

use std::str::Chars;

const ANYTHING: &str = r"[\s\S]";
const NOTHING: &str = r"[^\s\S]";
/// The validator's own `\b` and `\B` take letters of any script for a word's.
const BOUNDARY: &str = r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))";
const NO_BOUNDARY: &str = r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))";
const HYPHEN: u32 = '-' as u32;

enum Atom {
    /// A code point, which may be a surrogate.
    Char(u32),
    /// Such as `\d`, as it is written.
    Set(String),
}

/// Returns a pattern in the strict syntax that matches what this one does.
pub fn strict(pattern: &str) -> String {
    let (mut rest, mut out) = (pattern.chars(), String::new());
    while let Some(c) = rest.next() {
        match c {
            '\\' => out += &outside_escape(&mut rest),
            '[' => out += &class(&mut rest),
            '{' => match take_until(&mut rest, '}', is_count) {
                Some(count) => out += &format!("{{{count}}}"),
                None => out += r"\{",
            },
            '}' | ']' => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}

fn outside_escape(rest: &mut Chars<'_>) -> String {
    let written = match rest.clone().next() {
        Some('b') => BOUNDARY.to_owned(),
        Some('B') => NO_BOUNDARY.to_owned(),
        // The anchors are Python's and Go's. No JavaScript pattern escapes these letters.
        Some('Z') => r"\z".to_owned(),
        Some(kept @ ('1'..='9' | 'k' | 'A' | 'z')) => format!(r"\{kept}"),
        None => r"\".to_owned(),
        Some(_) => {
            return match escape(rest) {
                Atom::Char(code) => char::from_u32(code).map_or(NOTHING.to_owned(), literal),
                Atom::Set(set) => set,
            };
        }
    };
    rest.next();
    written
}

/// Reads what follows a backslash, as it is meant inside a class.
fn escape(rest: &mut Chars<'_>) -> Atom {
    let c = rest.next().unwrap_or('\\');
    let code = match c {
        'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Atom::Set(format!(r"\{c}")),
        'p' | 'P' => {
            let name = braced(rest).map(str::to_owned).or_else(|| rest.next().map(String::from));
            return Atom::Set(format!(r"\{c}{{{}}}", name.unwrap_or_default()));
        }
        'b' => Some(0x8),
        't' => Some(0x9),
        'n' => Some(0xa),
        'v' => Some(0xb),
        'f' => Some(0xc),
        'r' => Some(0xd),
        'c' => rest.next().map(|letter| u32::from(letter) % 32),
        '0'..='7' => c.to_digit(8).map(|first| octal(first, rest)),
        'x' => hexadecimal(rest, 2),
        'u' => hexadecimal(rest, 4).map(|high| with_low_surrogate(high, rest)),
        _ => None,
    };
    Atom::Char(code.unwrap_or(c.into()))
}

/// Reads a class, after its opening bracket.
fn class(rest: &mut Chars<'_>) -> String {
    let (is_negated, mut items) = (skip(rest, "^"), String::new());
    let atom = |rest: &mut Chars<'_>| match rest.next()? {
        '\\' => Some(escape(rest)),
        c => Some(Atom::Char(c.into())),
    };
    while !skip(rest, "]") {
        // Left open, so that the validator says what is wrong.
        let Some(first) = atom(rest) else { return format!("[{items}") };
        let is_range = !rest.as_str().starts_with("-]") && skip(rest, "-");
        match (first, is_range.then(|| atom(rest)).flatten()) {
            (Atom::Char(low), Some(Atom::Char(high))) => items += &range(low, high),
            // Beside a set, a hyphen is only itself.
            (first, Some(last)) => items.extend([first, Atom::Char(HYPHEN), last].map(item)),
            (only, None) => items += &item(only),
        }
    }
    match (items.is_empty(), is_negated) {
        (true, true) => ANYTHING.to_owned(),
        (true, false) => NOTHING.to_owned(),
        (false, true) => format!("[^{items}]"),
        (false, false) => format!("[{items}]"),
    }
}

fn item(atom: Atom) -> String {
    match atom {
        Atom::Char(HYPHEN) => r"\-".to_owned(),
        Atom::Char(code) => char::from_u32(code).map(literal).unwrap_or_default(),
        Atom::Set(set) => set,
    }
}

/// Leaves out the surrogates, which no text has.
fn range(low: u32, high: u32) -> String {
    let is_surrogate = |code| (0xd800..0xe000).contains(&code);
    let (from, to) = match (is_surrogate(low), is_surrogate(high)) {
        (true, true) => return String::new(),
        (true, false) => (0xe000, high),
        (false, true) => (low, 0xd7ff),
        (false, false) => (low, high),
    };
    format!("{}-{}", item(Atom::Char(from)), item(Atom::Char(to)))
}

fn literal(c: char) -> String {
    match c {
        _ if r"^$\.*+?()[]{}|".contains(c) => format!(r"\{c}"),
        _ if c.is_control() => format!(r"\x{:02x}", u32::from(c)),
        _ => c.into(),
    }
}

fn is_count(text: &str) -> bool {
    let (least, most) = text.split_once(',').unwrap_or((text, ""));
    !least.is_empty() && least.chars().chain(most.chars()).all(|c| c.is_ascii_digit())
}

fn octal(mut code: u32, rest: &mut Chars<'_>) -> u32 {
    for _ in 0..2 {
        let digit = rest.clone().next().and_then(|c| c.to_digit(8));
        let Some(digit) = digit.filter(|_| code < 32) else { break };
        (code, _) = (code * 8 + digit, rest.next());
    }
    code
}

/// Reads so many digits, or any number in braces.
fn hexadecimal(rest: &mut Chars<'_>, digits: usize) -> Option<u32> {
    let mut after = rest.clone();
    let text = match braced(&mut after) {
        Some(text) => text,
        None => after.as_str().get(..digits).inspect(|_| _ = after.nth(digits - 1))?,
    };
    let code = u32::from_str_radix(text, 16).ok().filter(|code| *code <= char::MAX.into());
    code.inspect(|_| *rest = after)
}

fn with_low_surrogate(high: u32, rest: &mut Chars<'_>) -> u32 {
    let mut after = rest.clone();
    match (high, skip(&mut after, r"\u").then(|| hexadecimal(&mut after, 4)).flatten()) {
        (0xd800..=0xdbff, Some(low @ 0xdc00..=0xdfff)) => {
            *rest = after;
            0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00)
        }
        _ => high,
    }
}

fn braced<'a>(rest: &mut Chars<'a>) -> Option<&'a str> {
    let mut after = rest.clone();
    skip(&mut after, "{").then(|| take_until(&mut after, '}', |_| true))?.inspect(|_| *rest = after)
}

/// Reads up to `end`, if that comes soon and what precedes it `fits`.
fn take_until<'a>(rest: &mut Chars<'a>, end: char, fits: fn(&str) -> bool) -> Option<&'a str> {
    const LONGEST: usize = 64;
    let text = rest.as_str();
    let (taken, _) = text.get(..text.floor_char_boundary(LONGEST))?.split_once(end)?;
    *rest = text.get(taken.len() + 1..).filter(|_| fits(taken))?.chars();
    Some(taken)
}

fn skip(rest: &mut Chars<'_>, prefix: &str) -> bool {
    rest.as_str().strip_prefix(prefix).inspect(|after| *rest = after.chars()).is_some()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::Schema;

    /// `end2end/mcp/schemas.test.js` compares many more with JavaScript itself.
    #[test]
    fn the_forms_of_python_and_go_keep_their_meaning() {
        for (pattern, fits, other) in [
            (r"\Aa\Z", "a", "Aa"),
            (r"^a\z", "a", "az"),
            (r"(?i)^a$", "A", "b"),
            (r"^(?P<n>a)$", "a", "b"),
            (r"^[\pL\w-.]+$", "ع-", "{"),
            (r"^\x{41}$", "A", "x"),
        ] {
            let schema = Schema::compile(json!({"pattern": pattern}).as_object().unwrap()).unwrap();
            assert!(schema.check(&json!(fits)).is_ok(), "{pattern}");
            assert!(schema.check(&json!(other)).is_err(), "{pattern}");
        }
    }

    #[test]
    fn a_number_beyond_unicode_is_no_escape() {
        assert_eq!(super::strict(r"[A-\u{110000}z]"), r"[A-u\{110000\}z]");
    }

    #[test]
    fn a_fuzzed_pattern_is_rewritten_to_one_that_needs_no_more() {
        let seeds =
            [r"^[\w-.\u0041-\u{5a}]+\b(a)\1{2,}\x41\cJ\012[^]$", r"[\ud800-\udfff]\ud83d\ude00"];
        bawwab_fuzz::texts(&seeds, |pattern| {
            let once = super::strict(pattern);
            if Schema::compile(json!({"pattern": pattern}).as_object().unwrap()).is_ok() {
                assert_eq!(super::strict(&once), once, "{pattern}");
            }
        });
    }
}
