//! Which tools a pattern reaches, and which of two patterns is the more specific.

use bawwab_model::{Pattern, Source};

/// The two names that a pattern can match a tool by.
#[derive(Clone, Copy)]
pub(crate) struct Named<'a> {
    pub bare: &'a str,
    pub full: &'a str,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MatchBias {
    Loosens,
    Restricts,
}

/// Greater is more specific: exact, then a prefix (the longer first), then `*`.
pub(crate) fn specificity(pattern: &Pattern) -> usize {
    match pattern {
        Pattern::Any => 0,
        Pattern::Prefix(prefix) => prefix.chars().count(),
        Pattern::Exact(_) => usize::MAX,
    }
}
