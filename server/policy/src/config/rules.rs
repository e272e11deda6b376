//! The grants and approval policies written at one level, found by a tool's name.

use std::{iter, slice};

use bawwab_model::{ApprovalPolicy, Grant, Pattern};

use crate::pattern::Named;

/// The grants and approval policies on one agent, on one org unit or on the tenant.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub(crate) grants: ByPattern<Grant>,
    pub(crate) policies: ByPattern<ApprovalPolicy>,
}

impl Rules {
    /// Indexes the grants and approval policies by their patterns.
    pub fn new(grants: Vec<Grant>, policies: Vec<ApprovalPolicy>) -> Self {
        Self { grants: ByPattern::new(grants), policies: ByPattern::new(policies) }
    }
}

/// Rules sorted by pattern. Only a few patterns can match any one name, and each is searched for.
#[derive(Debug, Clone)]
pub(crate) struct ByPattern<T>(Box<[T]>);

pub(crate) trait Patterned {
    fn pattern(&self) -> &Pattern;
}

impl Patterned for Grant {
    fn pattern(&self) -> &Pattern {
        &self.tool_pattern
    }
}

impl Patterned for ApprovalPolicy {
    fn pattern(&self) -> &Pattern {
        &self.tool_pattern
    }
}

impl<T> Default for ByPattern<T> {
    fn default() -> Self {
        Self(Box::default())
    }
}

impl<T: Patterned> ByPattern<T> {
    pub fn new(mut rules: Vec<T>) -> Self {
        rules.sort_by(|one, other| Key::of(one.pattern()).cmp(&Key::of(other.pattern())));
        Self(rules.into_boxed_slice())
    }

    pub fn iter(&self) -> slice::Iter<'_, T> {
        self.0.iter()
    }

    /// The rules whose pattern matches either of the tool's names. One may come twice.
    pub fn matching<'r>(&'r self, tool: Named<'_>) -> impl Iterator<Item = &'r T> {
        let by_name = Key::matching(tool.full).chain(Key::matching(tool.bare));
        iter::once(Key::Any).chain(by_name).flat_map(move |key| self.with(key).iter())
    }

    fn with(&self, key: Key<'_>) -> &[T] {
        let start = self.0.partition_point(|rule| Key::of(rule.pattern()) < key);
        let rest = self.0.get(start..).unwrap_or_default();
        let count = rest.iter().take_while(|rule| Key::of(rule.pattern()) == key).count();
        rest.get(..count).unwrap_or_default()
    }
}

/// A [`Pattern`] that borrows its text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key<'a> {
    Any,
    Prefix(&'a str),
    Exact(&'a str),
}

impl<'a> Key<'a> {
    fn of(pattern: &'a Pattern) -> Self {
        match pattern {
            Pattern::Any => Self::Any,
            Pattern::Prefix(prefix) => Self::Prefix(prefix),
            Pattern::Exact(name) => Self::Exact(name),
        }
    }

    /// A prefix always ends in a separator.
    fn matching(name: &'a str) -> impl Iterator<Item = Key<'a>> {
        let prefixes =
            name.match_indices(Pattern::SEPARATORS).filter_map(move |(end, _)| name.get(..=end));
        prefixes.map(Key::Prefix).chain([Key::Exact(name)])
    }
}
