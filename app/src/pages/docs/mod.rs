//! The API reference: contents, a search, and a page for each operation and schema. It needs no
//! sign-in, and its words are the OpenAPI document's own.

mod operation;
mod schema;

use std::collections::BTreeMap;

use self::schema::{at, described, entries, shape, text};
use super::prelude::*;

pub fn routes() -> Router {
    Router::new().route("/docs", get(page))
}

async fn page(visit: Visit) -> Answer {
    let (address, document) = (visit.read_openapi().address(), visit.read_openapi().await?);
    show(move || {
        let (query, form) = (&visit.query, Form::filter());
        let search = form.field("q").label("docs-search").optional().text();
        let search = form.wrap(inline((search, button(Weight::Plain, t!("docs-find")))));
        let operation = operation::all(&document).find(|it| it.id() == query.get("operation"));
        let schema = query.given("schema").and_then(|name| schema_page(&document, name));
        let found = operation.map(|it| it.page()).or(schema).or_else(|| matches(&document, query));
        let sheet =
            Sheet::new(t!("docs")).actions(button_link(address.clone(), t!("docs-download")));
        let (sheet, content) = match (found, operation) {
            (Some(found), Some(it)) => {
                (sheet.back(format!("/docs?group={}", it.group()), it.group().to_owned()), found)
            }
            (Some(found), None) => (sheet.back("/docs", t!("docs-contents")), found),
            (None, _) => (sheet.note(t!("docs-note")), contents(&document)),
        };
        sheet.body((search, view! { <div class="reference" lang="en" dir="ltr">{content}</div> }))
    })
}

fn contents(document: &Value) -> Html {
    let mut groups: BTreeMap<&str, usize> = BTreeMap::new();
    operation::all(document).for_each(|it| *groups.entry(it.group()).or_default() += 1);
    let links = groups.into_iter().map(|(group, count)| {
        view! { <a href=format!("/docs?group={group}")>{code(group)}<span class="soft">{count}</span></a> }
    });
    let links = view! { <nav class="contents" aria-label="Contents">{links.collect_view()}</nav> };
    (card("Contents", links), paragraph(prose(text(document, "/info/description")))).into_html()
}

/// Lists a group's operations, or whatever has all the words that were searched for.
fn matches(document: &Value, query: &Params) -> Option<Html> {
    if let Some(group) = query.given("group") {
        let own = operation::all(document).filter(|it| it.group() == group);
        return Some(card(code(group), own.map(|it| it.entry()).collect_view()));
    }
    let asked = query.given("q")?.to_lowercase();
    let words: Vec<&str> = asked.split_whitespace().collect();
    let operations =
        operation::all(document).filter(|it| it.has_words(&words)).map(|it| it.entry());
    let schemas = entries(document, "/components/schemas").filter(|(name, schema)| {
        let has = |word: &&str| {
            name.to_lowercase().contains(word)
                || at(schema, "/properties").get(word).is_some()
                || at(schema, "/enum").to_string().to_lowercase().contains(&format!("\"{word}\""))
        };
        words.iter().all(has)
    });
    let schemas = schemas.map(|(name, _)| {
        view! { <a class="item" href=format!("/docs?schema={name}")>{code(name)}</a> }.into_html()
    });
    let lists = [("Operations", Vec::from_iter(operations)), ("Schemas", schemas.collect())];
    let cards: Vec<Html> = lists
        .into_iter()
        .filter(|(_, it)| !it.is_empty())
        .map(|(title, it)| card(title, it))
        .collect();
    Some(if cards.is_empty() {
        empty("Nothing has all of these words.", ())
    } else {
        cards.into_html()
    })
}

fn schema_page(document: &Value, name: &str) -> Option<Html> {
    let schema = at(document, "/components/schemas").get(name)?;
    Some(card(code(name), pad((described(schema), shape(document, schema)))))
}
