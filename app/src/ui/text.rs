//! Text from agents, servers and users. It is hostile: it is isolated from the text around it, and
//! whatever in it cannot be seen, or would reorder it, is shown by its code point.

use icu_properties::{
    CodePointSetData,
    props::{DefaultIgnorableCodePoint, GeneralCategory},
};

use crate::{html::*, translate::t};

const LONGEST_LINE: usize = 200;
const SHOWN_AT_FIRST: usize = 1_500;
const SHOWN_AT_MOST: usize = 100_000;

pub fn is_hidden(c: char) -> bool {
    use GeneralCategory::*;
    let category = icu_properties::CodePointMapData::<GeneralCategory>::new().get(c);
    matches!(category, Control | LineSeparator | ParagraphSeparator) && !matches!(c, '\n' | '\t')
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// The text, with a mark in place of each hidden character.
pub fn marked(text: &str) -> Html {
    let pieces = text.split_inclusive(is_hidden).map(|piece| {
        let hidden = piece.chars().next_back().filter(|last| is_hidden(*last));
        let mark = hidden.map(|c| view! { <mark dir="ltr">{code_point(c)}</mark> });
        (piece.trim_end_matches(is_hidden).to_owned(), mark)
    });
    pieces.collect_view().into_html()
}

/// The same for where there can be no markup: a title, an option or a label.
pub fn plain(text: &str) -> String {
    let shown = |c: char| if is_hidden(c) { format!("[{}]", code_point(c)) } else { c.into() };
    clipped(text).chars().map(shown).collect()
}

/// A name, within a line.
pub fn name(text: &str) -> Html {
    view! { <bdi>{marked(&clipped(text))}</bdi> }.into_html()
}

/// A tool's name, an address or an id: left to right in any language.
pub fn code(text: impl ToString) -> Html {
    view! { <code>{marked(&clipped(&text.to_string()))}</code> }.into_html()
}

/// Text of any length, with its line breaks.
pub fn passage(text: &str) -> Html {
    folded(text, |part| view! { <div class="passage" dir="auto">{marked(part)}</div> }.into_html())
}

/// Someone's own words, such as a reason or a comment.
pub fn quoted(text: &str) -> Html {
    view! { <blockquote>{passage(text)}</blockquote> }.into_html()
}

/// What a server says of a tool, under its name.
pub fn description(text: &str) -> Html {
    view! { <div class="soft">{passage(text)}</div> }.into_html()
}

/// Code of any length.
pub fn listing(text: &str) -> Html {
    folded(text, |part| view! { <pre>{marked(part)}</pre> }.into_html())
}

/// Our own words, where backticks stand around code.
pub fn prose(text: &str) -> Html {
    let parts = text.split('`').enumerate().filter(|(_, part)| !part.is_empty());
    let shown = parts.map(|(at, part)| if at % 2 == 1 { code(part) } else { marked(part) });
    shown.collect_view().into_html()
}

/// Never cut off without saying so.
fn folded(text: &str, show: impl Fn(&str) -> Html) -> Html {
    let (first, rest) = split(text, SHOWN_AT_FIRST);
    let (more, beyond) = split(rest, SHOWN_AT_MOST);
    let count = |part: &str| Some(part.chars().count()).filter(|count| *count > 0);
    let cut =
        count(beyond).map(|count| view! { <p class="soft">{t!("text-cut", count = count)}</p> });
    let fold = count(rest).map(|count| {
        view! { <details><summary>{t!("text-more", count = count)}</summary>{show(more)}{cut}</details> }
    });
    (show(first), fold).into_html()
}

fn clipped(text: &str) -> String {
    match split(text, LONGEST_LINE) {
        (whole, "") => whole.to_owned(),
        (start, _) => format!("{start}…"),
    }
}

fn split(text: &str, chars: usize) -> (&str, &str) {
    text.char_indices().nth(chars).map_or((text, ""), |(at, _)| text.split_at(at))
}

fn code_point(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}

#[cfg(test)]
mod tests {
    use leptos::prelude::RenderHtml;

    use super::*;

    #[test]
    fn what_cannot_be_seen_or_reorders_is_shown_and_ordinary_text_is_not_touched() {
        for hidden in
            ['\u{202e}', '\u{2066}', '\u{200b}', '\u{061c}', '\u{e0041}', '\r', '\u{3164}']
        {
            assert_eq!(plain(&format!("a{hidden}b")), format!("a[{}]b", code_point(hidden)));
        }
        assert_eq!(plain("بوّاب\tcafé\n😀"), "بوّاب\tcafé\n😀");
    }

    #[test]
    fn markup_stays_text() {
        let html = name("<script>\u{202e}").to_html();
        assert!(html.contains("&lt;script&gt;") && html.contains(">U+202E</mark>"), "{html}");
    }
}
