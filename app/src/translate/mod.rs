//! Every sentence of the console, in the visitor's language.
//!
//! Fluent's isolating marks are off, so that none reaches a form value or copied text. What needs
//! isolating is passed to [`say!`] as a view, which isolates itself.

#[cfg(test)]
mod tests;
mod word;

use std::sync::LazyLock;

use bawwab_model::Language;
use fluent::{FluentArgs, FluentResource, FluentValue, concurrent::FluentBundle};
use rust_embed::Embed;

use crate::{html::*, visit::visit};

pub use self::word::{Word, word};

#[derive(Embed)]
#[folder = "../locales"]
struct Locales;

/// Stands on both sides of a view's name while its sentence is formatted.
const SLOT: char = '\u{e000}';

static ENGLISH: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| load(Language::En));
static ARABIC: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| load(Language::Ar));

/// A message as plain text: `t!("tools-count", count = 3)`. `key.hint` names an attribute.
macro_rules! t {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::translate::text(&$key, vec![$((stringify!($name), $value.into())),*])
    };
}

/// A message with views in it: `say!("approval-title", agent = name(&it), tool = code(&it))`.
/// What it has between backticks is code.
macro_rules! say {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::translate::sentence(&$key, vec![$((stringify!($name), $value.into())),*])
    };
}
pub(crate) use {say, t};

pub enum Argument {
    Number(usize),
    /// Our own words. Anyone else's come as a view.
    Text(String),
    View(Html),
}

impl From<usize> for Argument {
    fn from(number: usize) -> Self {
        Self::Number(number)
    }
}

impl From<u32> for Argument {
    fn from(number: u32) -> Self {
        Self::Number(number as usize)
    }
}

impl From<String> for Argument {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Html> for Argument {
    fn from(view: Html) -> Self {
        Self::View(view)
    }
}

pub fn find(key: &str) -> Option<String> {
    format(visit().language, key, &[])
}

/// Both languages have the same messages.
pub fn has_message(key: &str) -> bool {
    ENGLISH.has_message(key)
}

/// What follows `prefix` in each key that starts with it.
pub fn keys_after(prefix: &str) -> Vec<String> {
    let rest = |line: &str| Some(line.strip_prefix(prefix)?.split_once(" =")?.0.to_owned());
    let files: Vec<String> = sources(Language::En).collect();
    files.iter().flat_map(|file| file.lines()).filter_map(rest).collect()
}

pub fn text(key: &str, arguments: Vec<(&str, Argument)>) -> String {
    formatted(key, &arguments)
}

pub fn sentence(key: &str, mut arguments: Vec<(&str, Argument)>) -> Html {
    let whole = formatted(key, &arguments);
    let parts = whole.split(SLOT).enumerate().map(|(place, part)| {
        let slot = arguments.iter().position(|(name, _)| place % 2 == 1 && *name == part);
        match slot.map(|slot| arguments.swap_remove(slot)) {
            Some((_, Argument::View(view))) => view,
            _ => crate::ui::prose(part),
        }
    });
    parts.collect_view().into_html()
}

/// A missing message shows in brackets, which the browser tests look for.
fn formatted(key: &str, arguments: &[(&str, Argument)]) -> String {
    format(visit().language, key, arguments).unwrap_or_else(|| format!("⟦{key}⟧"))
}

fn format(language: Language, key: &str, arguments: &[(&str, Argument)]) -> Option<String> {
    let bundle = match language {
        Language::En => &ENGLISH,
        Language::Ar => &ARABIC,
    };
    let pattern = match key.split_once('.') {
        Some((message, attribute)) => {
            bundle.get_message(message)?.get_attribute(attribute)?.value()
        }
        None => bundle.get_message(key)?.value()?,
    };
    let values = arguments.iter().map(|(name, argument)| {
        let value = match argument {
            Argument::Number(number) => FluentValue::from(*number),
            Argument::Text(text) => text.as_str().into(),
            Argument::View(_) => format!("{SLOT}{name}{SLOT}").into(),
        };
        (*name, value)
    });
    let (values, mut errors) = (FluentArgs::from_iter(values), Vec::new());
    let text = bundle.format_pattern(pattern, Some(&values), &mut errors).into_owned();
    errors.is_empty().then_some(text)
}

fn sources(language: Language) -> impl Iterator<Item = String> {
    let own = Locales::iter().filter(move |name| name.starts_with(&format!("{language}/")));
    own.filter_map(|name| String::from_utf8(Locales::get(&name)?.data.into_owned()).ok())
}

fn load(language: Language) -> FluentBundle<FluentResource> {
    let mut bundle =
        FluentBundle::new_concurrent(language.to_string().parse().into_iter().collect());
    bundle.set_use_isolating(false);
    // A test holds every file to parsing, and every key to one definition.
    for resource in sources(language).filter_map(|source| FluentResource::try_new(source).ok()) {
        bundle.add_resource_overriding(resource);
    }
    bundle
}
