//! What changed between two texts, word by word, or between two values, field by field.

use std::{collections::BTreeMap, time::Duration};

use serde_json::Value;
use similar::{DiffTag, TextDiff, utils::TextDiffRemapper};

use super::{code, marked};
use crate::{html::*, translate::t};

/// After this, the diff is coarser and still true.
const PATIENCE: Duration = Duration::from_millis(100);

pub fn word_diff(before: &str, after: &str) -> Html {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_words(before, after);
    let texts = TextDiffRemapper::from_text_diff(&diff, before, after);
    let parts = diff.ops().iter().map(|op| {
        let (tag, old, new) = op.as_tag_tuple();
        let old = (!old.is_empty()).then(|| texts.slice_old(old)).flatten().map(marked);
        let new = (!new.is_empty()).then(|| texts.slice_new(new)).flatten().map(marked);
        match tag {
            DiffTag::Equal => new.into_html(),
            _ => (old.map(removed), new.map(added)).into_html(),
        }
    });
    view! { <div class="passage" dir="auto">{parts.collect_view()}</div> }.into_html()
}

/// A row for each field that differs, or `None` if none does.
pub fn field_diff(before: &Value, after: &Value) -> Option<Html> {
    let rows = differences(before, after).into_iter().map(|(path, [old, new])| {
        let shown = |value: &Value| view! { <code class="exact">{marked(&value.to_string())}</code> }.into_html();
        view! { <dt>{code(path)}</dt><dd>{old.map(shown).map(removed)}" "{new.map(shown).map(added)}</dd> }
    });
    let rows: Vec<_> = rows.collect();
    (!rows.is_empty()).then(|| view! { <dl class="fields diff">{rows}</dl> }.into_html())
}

/// Screen readers do not announce `del` and `ins`, so each has a word. With a direction of its own,
/// that word does not decide the direction of the text around it.
pub fn removed(content: Html) -> Html {
    view! { <del><span class="unseen" dir="auto">{t!("diff-removed")}" "</span>{content}</del> }
        .into_html()
}

pub fn added(content: Html) -> Html {
    view! { <ins><span class="unseen" dir="auto">{t!("diff-added")}" "</span>{content}</ins> }
        .into_html()
}

fn differences<'a>(before: &'a Value, after: &'a Value) -> Vec<(String, [Option<&'a Value>; 2])> {
    let mut leaves: BTreeMap<Vec<&str>, [Option<&Value>; 2]> = BTreeMap::new();
    for (path, leaf) in leaves_of(before, &[]) {
        leaves.entry(path).or_default()[0] = Some(leaf);
    }
    for (path, leaf) in leaves_of(after, &[]) {
        leaves.entry(path).or_default()[1] = Some(leaf);
    }
    let differing = leaves.into_iter().filter(|(_, [old, new])| old != new);
    differing.map(|(path, sides)| (path.join("."), sides)).collect()
}

fn leaves_of<'a>(value: &'a Value, path: &[&'a str]) -> Vec<(Vec<&'a str>, &'a Value)> {
    match value {
        Value::Object(fields) if !fields.is_empty() || path.is_empty() => fields
            .iter()
            .flat_map(|(key, field)| leaves_of(field, &[path, &[key]].concat()))
            .collect(),
        Value::Null if path.is_empty() => Vec::new(),
        leaf => vec![(path.to_vec(), leaf)],
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_key_with_a_dot_cannot_hide_a_change() {
        let (before, after) = (json!({"a": {"b": 1}, "c": 2}), json!({"a.b": 1, "c": 2}));
        let one = json!(1);
        assert_eq!(
            differences(&before, &after),
            [("a.b".to_owned(), [Some(&one), None]), ("a.b".to_owned(), [None, Some(&one)])]
        );
    }
}
