//! Finds patterns that match no tool because they are misspelt. A pattern for a tool that is yet to
//! come passes.

use std::{borrow::Cow, iter};

use bawwab_model::{Builtin, FieldError, HitlRule, Manifest, Pattern};
use strum::IntoEnumIterator;

use crate::{Config, builtin};

/// In these functions, `field` is the path in the request that an error names.
impl Config {
    /// Whether a pattern matches some tool that there is now.
    pub fn matches_a_tool(&self, pattern: &Pattern) -> bool {
        // Most patterns are settled without a look at every tool.
        let named = self.listings_named(iter::once(pattern)).unwrap_or_default();
        *pattern == Pattern::Any
            || named.iter().any(|it| pattern.matches(&it.full_name))
            || self.tool_names().iter().any(|name| pattern.matches(name))
    }

    /// Refuses a pattern that is misspelt or lists several names, and says what to write.
    pub fn check_pattern(&self, pattern: &Pattern, field: &str) -> Result<(), FieldError> {
        if self.matches_a_tool(pattern) {
            return Ok(());
        }
        let names = self.tool_names();
        let typed = pattern.to_string();
        let parts = typed.split([',', '،', ';', ' ']).filter(|part| !part.is_empty());
        let parts: Vec<&str> = parts.collect();
        let detail = if parts != [typed.as_str()] {
            format!("takes one name, so write each by itself: `{}`", parts.join("`, `"))
        } else if let Some(meant) = self.meant(pattern, &names).filter(|meant| *meant != typed) {
            format!("matches no tool as it is spelt: write `{meant}`")
        } else {
            return Ok(());
        };
        Err(FieldError::invalid(field, detail))
    }

    /// Refuses approval rules if the pattern of one is misspelt.
    pub fn check_rules(&self, rules: &[HitlRule], field: &str) -> Result<(), FieldError> {
        rules.iter().enumerate().try_for_each(|(place, rule)| {
            self.check_pattern(&rule.tool_pattern, &format!("{field}[{place}].tool_pattern"))
        })
    }

    /// Refuses a manifest if one of its patterns is misspelt. `within` starts each field's path.
    pub fn check_manifest(&self, manifest: &Manifest, within: &str) -> Result<(), FieldError> {
        for (place, pattern) in manifest.tools.pinned.iter().enumerate() {
            self.check_pattern(pattern, &format!("{within}tools.pinned[{place}]"))?;
        }
        for (place, pattern) in manifest.tools.allow.iter().enumerate() {
            self.check_pattern(pattern, &format!("{within}tools.allow[{place}]"))?;
        }
        self.check_rules(&manifest.hitl.rules, &format!("{within}hitl.rules"))
    }

    /// Every name that a pattern is tried on.
    fn tool_names(&self) -> Vec<Cow<'_, str>> {
        let listings = self.listings().into_iter();
        let listed = listings.flat_map(|it| [it.full_name.as_str(), it.name.as_str()]);
        let builtins = Builtin::iter().map(|tool| Cow::Owned(tool.to_string()));
        listed.map(Cow::Borrowed).chain(builtins).collect()
    }

    fn meant(&self, pattern: &Pattern, names: &[Cow<'_, str>]) -> Option<String> {
        let typed = pattern.to_string();
        let by_wire_name = self.listing(&typed).map(|listing| listing.full_name.clone());
        by_wire_name
            .or_else(|| builtin::named(&typed).map(|tool| tool.to_string()))
            .or_else(|| names.iter().find_map(|name| in_the_case_of(name, pattern)))
            .or_else(|| self.by_slug(&typed))
    }

    /// Reads `shop`, `Shop.new` and `shop__new` as being about the connector `shop`.
    fn by_slug(&self, typed: &str) -> Option<String> {
        let (head, rest) = typed.split_once(['.', '_']).unwrap_or((typed, ""));
        let owner = self.connectors().find(|it| it.connector.slug.eq_ignore_ascii_case(head))?;
        // One underscore makes an ordinary name, such as `shop_status`.
        let is_wire_name = typed.strip_prefix(head)?.starts_with('_');
        let tool = if is_wire_name { rest.strip_prefix('_')? } else { rest };
        Some(format!("{}.{}", owner.connector.slug, if tool.is_empty() { "*" } else { tool }))
    }
}

/// The pattern that matches `name`, if only capitals keep this one from doing so.
fn in_the_case_of(name: &str, pattern: &Pattern) -> Option<String> {
    match pattern {
        Pattern::Any => None,
        Pattern::Exact(exact) => name.eq_ignore_ascii_case(exact).then(|| name.to_owned()),
        Pattern::Prefix(prefix) => {
            let start = name.get(..prefix.len())?;
            start.eq_ignore_ascii_case(prefix).then(|| format!("{start}*"))
        }
    }
}
