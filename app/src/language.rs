//! Choosing a language from a browser's `Accept-Language`.

use bawwab_model::Language;
use fluent_langneg::accepted_languages;

/// The first of an `Accept-Language` header's languages that we have.
pub fn negotiate(header: &str) -> Language {
    let mut accepted = accepted_languages::parse(header).into_iter();
    accepted.find_map(|it| it.language.as_str().parse().ok()).unwrap_or(Language::En)
}
