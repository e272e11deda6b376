//! W3C Trace Context, as it comes with a call and goes on to a system.

use std::sync::Arc;

use http::{HeaderMap, HeaderName};
use serde::{Deserialize, Serialize};

const MOST_ENTRIES: usize = 32;
const LONGEST_STATE: usize = 512;
/// The length over which an entry is dropped first when `tracestate` is too long.
const LONG_ENTRY: usize = 128;

/// The distributed trace that a call is part of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    parent: Arc<str>,
    state: Option<Arc<str>>,
}

impl Trace {
    /// The name of the parent field, both as an HTTP header and in MCP's `_meta`.
    pub const PARENT: &str = "traceparent";
    /// The name of the state field, both as an HTTP header and in MCP's `_meta`.
    pub const STATE: &str = "tracestate";

    /// Parses `traceparent` and `tracestate`. An invalid parent gives `None`, while an invalid
    /// state is only dropped.
    pub fn parse(parent: &str, state: &str) -> Option<Self> {
        Some(Self {
            parent: clean_parent(parent)?.into(),
            state: clean_state(state).map(Arc::from),
        })
    }

    /// Reads the trace from a request's headers, if they have exactly one valid `traceparent`.
    pub fn in_headers(headers: &HeaderMap) -> Option<Self> {
        let mut parents = headers.get_all(Self::PARENT).iter();
        // With two parents, there is no telling which is right.
        let (Some(parent), None) = (parents.next(), parents.next()) else { return None };
        let states = headers.get_all(Self::STATE).iter().map(|value| value.to_str());
        let states: Vec<&str> = states.collect::<Result<_, _>>().unwrap_or_default();
        Self::parse(parent.to_str().ok()?, &states.join(","))
    }

    /// Returns the trace id, which is 32 hex digits.
    pub fn id(&self) -> &str {
        self.parent.split('-').nth(1).unwrap_or_default()
    }

    /// Returns the id of the span that the call is made in, which is 16 hex digits.
    pub fn span_id(&self) -> &str {
        self.parent.split('-').nth(2).unwrap_or_default()
    }

    /// Returns the trace flags, whose lowest bit says that the trace is sampled.
    pub fn flags(&self) -> u8 {
        self.parent.rsplit('-').next().and_then(|it| u8::from_str_radix(it, 16).ok()).unwrap_or(0)
    }

    /// Returns the same trace, within one of Bawwab's own spans.
    pub fn within(&self, span: u64) -> Self {
        let parent = format!("00-{}-{span:016x}-{:02x}", self.id(), self.flags()).into();
        Self { parent, state: self.state.clone() }
    }

    /// Lists the names and values to pass on to a connected system.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let state = self.state.as_deref().map(|state| (Self::STATE, state));
        [(Self::PARENT, &*self.parent)].into_iter().chain(state)
    }
}

/// Returns the `traceparent` to record on a run's step.
pub fn traceparent(trace: Option<&Trace>) -> Option<String> {
    trace.map(|trace| trace.parent.to_string())
}

/// Builds the HTTP headers that pass a trace on to a connected system.
pub fn trace_headers(trace: Option<&Trace>) -> HeaderMap {
    let fields = trace.into_iter().flat_map(|trace| trace.fields());
    fields
        .filter_map(|(name, value)| Some((HeaderName::from_static(name), value.parse().ok()?)))
        .collect()
}

/// Validates a `traceparent` and rewrites it as version `00`. A later version loses what `00` does
/// not define.
fn clean_parent(text: &str) -> Option<String> {
    let mut parts = text.trim().split('-');
    let mut hex = |digits: usize| {
        let is_digit = |byte: u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        parts.next().filter(|part| part.len() == digits && part.bytes().all(is_digit))
    };
    let (version, trace, span, flags) = (hex(2)?, hex(32)?, hex(16)?, hex(2)?);
    let flags = match version {
        "ff" => return None,
        "00" if parts.next().is_some() => return None,
        "00" => u8::from_str_radix(flags, 16).ok()?,
        // Only the `sampled` flag is sure to mean the same in a later version.
        _ => u8::from_str_radix(flags, 16).ok()? & 1,
    };
    let is_set = |id: &str| id.bytes().any(|digit| digit != b'0');
    (is_set(trace) && is_set(span)).then(|| format!("00-{trace}-{span}-{flags:02x}"))
}

fn clean_state(text: &str) -> Option<String> {
    let entries = text.split(',').map(|entry| entry.trim_matches([' ', '\t']));
    let mut entries: Vec<&str> =
        entries.filter(|entry| !entry.is_empty()).take(MOST_ENTRIES + 1).collect();
    if entries.len() > MOST_ENTRIES || !entries.iter().all(|entry| is_entry(entry)) {
        return None;
    }
    while entries.join(",").len() > LONGEST_STATE {
        let long = entries.iter().rposition(|entry| entry.len() > LONG_ENTRY);
        entries.remove(long.unwrap_or(entries.len() - 1));
    }
    (!entries.is_empty()).then(|| entries.join(","))
}

fn is_entry(entry: &str) -> bool {
    let Some((key, value)) = entry.split_once('=') else { return false };
    let opens_key = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    [key, value].iter().all(|part| (1..=256).contains(&part.len()))
        && key.starts_with(opens_key)
        && key.chars().all(|c| opens_key(c) || "_-*/@".contains(c))
        && value.chars().all(|c| matches!(c, ' '..='~') && c != '=')
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "5b8aa5a2d2c872e8321cf37308d69df2";
    const SPAN: &str = "051581bf3cb55c13";

    #[test]
    fn a_parent_is_passed_on_in_the_first_version() {
        for (given, flags) in [
            (format!("00-{ID}-{SPAN}-01"), "01"),
            (format!(" 00-{ID}-{SPAN}-00\t"), "00"),
            (format!("00-{ID}-{SPAN}-03"), "03"),
            (format!("7a-{ID}-{SPAN}-f1-what-comes-later"), "01"),
        ] {
            let trace = Trace::parse(&given, "").unwrap();
            assert_eq!(traceparent(Some(&trace)), Some(format!("00-{ID}-{SPAN}-{flags}")));
            assert_eq!(trace.id(), ID);
        }
    }

    #[test]
    fn an_invalid_parent_is_no_trace() {
        for given in [
            String::new(),
            format!("ff-{ID}-{SPAN}-01"),
            format!("00-{ID}-{SPAN}"),
            format!("00-{ID}-{SPAN}-01-more"),
            format!("01-{ID}-{SPAN}-01more"),
            format!("00-{ID}-{SPAN}-+1"),
            format!("00-{ID}0-{SPAN}-01"),
            format!("00-{}-{SPAN}-01", ID.to_uppercase()),
            format!("00-{}-{SPAN}-01", "0".repeat(32)),
            format!("00-{ID}-{}-01", "0".repeat(16)),
            format!("00-{ID}-{}-01", "٠".repeat(8)),
        ] {
            assert_eq!(Trace::parse(&given, "acme=1"), None, "{given}");
        }
    }

    #[test]
    fn a_state_is_kept_in_order_or_left_out() {
        let tidied = clean_state(" b@acme=x y, ,\ta=1,");
        assert_eq!(tidied.as_deref(), Some("b@acme=x y,a=1"));
        let too_many = vec!["a=1"; 33].join(",");
        for given in
            ["", "a", "a=", "A=1", "-a=1", "a=1=2", "a=1\r\nb: 2", "a=ب", too_many.as_str()]
        {
            assert_eq!(clean_state(given), None, "{given}");
        }
    }

    #[test]
    fn a_long_state_loses_its_long_entries_and_then_its_last() {
        let entry = |key: &str, length: usize| format!("{key}={}", "x".repeat(length));
        let short = ["a", "b", "c", "d", "e"].map(|key| entry(key, 120));
        let given = format!("{},{}", entry("long", 200), short.join(","));
        assert_eq!(clean_state(&given), Some(short[..4].join(",")));
    }

    #[test]
    fn several_states_are_one_and_two_parents_are_none() {
        let parent = format!("00-{ID}-{SPAN}-01");
        let mut headers = HeaderMap::new();
        headers.append(Trace::PARENT, parent.parse().unwrap());
        headers.append(Trace::STATE, "b=2".parse().unwrap());
        headers.append(Trace::STATE, "a=1".parse().unwrap());
        assert_eq!(trace_headers(Trace::in_headers(&headers).as_ref())[Trace::STATE], "b=2,a=1");

        headers.append(Trace::PARENT, parent.parse().unwrap());
        assert_eq!(Trace::in_headers(&headers), None);
    }

    #[test]
    fn a_fuzzed_trace_is_read_the_same_by_the_next_system() {
        bawwab_fuzz::texts(&[format!("00-{ID}-{SPAN}-01|b@acme=x y, a=1")], |sent| {
            let (parent, state) = sent.split_once('|').unwrap_or((sent, ""));
            let trace = Trace::parse(parent, state);
            assert_eq!(Trace::in_headers(&trace_headers(trace.as_ref())), trace);
        });
    }
}
