//! The sentences of emails, in each language.

use std::sync::LazyLock;

use bawwab_model::Language;
use fluent::{FluentArgs, FluentResource, FluentValue, concurrent::FluentBundle};

static ENGLISH: LazyLock<FluentBundle<FluentResource>> =
    LazyLock::new(|| load(Language::En, include_str!("../../../../locales/en/email.ftl")));
static ARABIC: LazyLock<FluentBundle<FluentResource>> =
    LazyLock::new(|| load(Language::Ar, include_str!("../../../../locales/ar/email.ftl")));

/// Returns the message `email-<key>`, with these values in it.
pub(crate) fn say(language: Language, key: &str, values: &[(&str, FluentValue<'_>)]) -> String {
    let bundle = match language {
        Language::En => &ENGLISH,
        Language::Ar => &ARABIC,
    };
    let pattern = bundle.get_message(&format!("email-{key}")).and_then(|it| it.value());
    let values = FluentArgs::from_iter(values.iter().cloned());
    let text = pattern.map(|it| bundle.format_pattern(it, Some(&values), &mut Vec::new()));
    text.map_or_else(|| format!("⟦{key}⟧"), String::from)
}

fn load(language: Language, source: &str) -> FluentBundle<FluentResource> {
    let mut bundle =
        FluentBundle::new_concurrent(language.to_string().parse().into_iter().collect());
    // Plain text has only these marks to keep a Latin name from reordering an Arabic sentence.
    bundle.set_use_isolating(language == Language::Ar);
    // The console's tests hold every file to parsing.
    if let Ok(resource) = FluentResource::try_new(source.to_owned()) {
        bundle.add_resource_overriding(resource);
    }
    bundle
}
