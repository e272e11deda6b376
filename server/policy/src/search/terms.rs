//! The stemmed English and Arabic words of a tool or a query.

use std::sync::LazyLock;

use bawwab_model::{JsonObject, Slug, ToolDefinition};
use rust_stemmers::{Algorithm, Stemmer};
use serde_json::Value;

use crate::words::each_word;

/// How many characters of a text are searched. A description's start says what its tool is for.
const LONGEST_READ: usize = 600;
/// In bytes of terms.
const MOST_OF_INPUTS: usize = 2000;
const STOP_WORDS: &str = "a am an and are as at be by can do does for from how i in is it me much my of on \
    one or our out please some that the their this to up we what which who with you your \
    في من الي علي عن مع هذا هذه التي الذي او ان ما لي";

static ENGLISH: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
static ARABIC: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::Arabic));

/// The stems by which a tool is found, each followed by a space.
#[derive(Debug)]
pub(crate) struct ToolTerms {
    pub(super) connector: String,
    pub(super) name: String,
    /// Those of its connector, name, title and description.
    pub(super) about: String,
    /// Those of its arguments' names and descriptions.
    pub(super) inputs: String,
    pub(super) only_reads: bool,
}

impl ToolTerms {
    pub fn of(slug: &Slug, tool: &ToolDefinition) -> Self {
        let title = tool.title.as_deref().unwrap_or_default();
        let about = tool.description.as_deref().unwrap_or_default();
        // An imported operation's description starts with its title, and often has it twice.
        let about =
            (0..2).fold(about, |about, _| about.strip_prefix(title).unwrap_or(about).trim_start());
        let about = [slug, tool.name.as_str(), title, about].map(terms_in).concat();
        let mut inputs = String::new();
        add_inputs(&tool.input_schema, &mut inputs);
        Self {
            connector: terms_in(slug),
            name: terms_in(&tool.name),
            about,
            inputs,
            only_reads: tool.only_reads(),
        }
    }
}

fn add_inputs(schema: &JsonObject, terms: &mut String) {
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            _ if terms.len() > MOST_OF_INPUTS => return,
            ("description" | "title", Value::String(text)) => {
                *terms += &terms_in(&format!("{text:.200}"))
            }
            (_, Value::Object(inner)) => {
                if keyword == "properties" {
                    *terms +=
                        &terms_in(&inner.keys().map(String::as_str).collect::<Vec<_>>().join(" "));
                }
                add_inputs(inner, terms);
            }
            (_, Value::Array(items)) => {
                items.iter().filter_map(Value::as_object).for_each(|it| add_inputs(it, terms))
            }
            _ => {}
        }
    }
}

/// Returns the stems of a text's words, each followed by a space.
pub(super) fn terms_in(text: &str) -> String {
    let mut terms = String::new();
    each_word(&with_camel_case_split(&format!("{text:.LONGEST_READ$}")), |word| {
        if !STOP_WORDS.split(' ').any(|stop| stop == word) {
            terms.extend([&stem(word), " "]);
        }
    });
    terms
}

fn stem(word: &str) -> String {
    if word.is_ascii() {
        return ENGLISH.stem(word).into_owned();
    }
    // The stemmer leaves some feminine endings, and normalising has made a final ة a ه.
    let is_long = |start: &&str| start.chars().count() > 2;
    let start = ["ات", "ه"].iter().find_map(|ending| word.strip_suffix(ending).filter(is_long));
    ARABIC.stem(start.unwrap_or(word)).into_owned()
}

fn with_camel_case_split(text: &str) -> String {
    let (mut split, mut after_lower) = (String::new(), false);
    for letter in text.chars() {
        split.extend((after_lower && letter.is_uppercase()).then_some(' '));
        split.push(letter);
        after_lower = letter.is_lowercase();
    }
    split
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fuzzed_query_gives_terms_in_lower_case_that_each_end_with_a_space() {
        bawwab_fuzz::texts(
            &["refund the customer's openOrders", "استرجاع الطلبات"],
            |query| {
                let terms = terms_in(query);
                assert!(terms.is_empty() || terms.ends_with(' '));
                assert!(!terms.contains(|c: char| c.is_ascii_uppercase()), "{terms}");
            },
        );
    }
}
