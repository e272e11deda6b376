//! Cards, tables, tabs and the other things that hold a page's content.

use super::{Icon, Tone, icon};
use crate::{html::*, translate::t, visit::visit};

/// A card with a heading. Its content is padded unless it is a table or a list of items.
pub fn card(title: impl IntoView + 'static, content: impl IntoView + 'static) -> Html {
    view! { <section class="card"><h2>{title}</h2>{content}</section> }.into_html()
}

/// A card that needs no heading.
pub fn bare_card(content: impl IntoView + 'static) -> Html {
    view! { <div class="card">{content}</div> }.into_html()
}

/// A part of a card, with a line above it.
pub fn pad(content: impl IntoView + 'static) -> Html {
    view! { <div class="pad">{content}</div> }.into_html()
}

pub fn part(title: impl IntoView + 'static, content: impl IntoView + 'static) -> Html {
    view! { <div class="part"><h3>{title}</h3>{content}</div> }.into_html()
}

/// Things side by side, wrapping when they must.
pub fn row(content: impl IntoView + 'static) -> Html {
    view! { <div class="row">{content}</div> }.into_html()
}

/// At the far end of its row.
pub fn end(content: impl IntoView + 'static) -> Html {
    view! { <div class="row end">{content}</div> }.into_html()
}

/// Columns of equal width, or one on a phone.
pub fn columns(content: impl IntoView + 'static) -> Html {
    view! { <div class="columns">{content}</div> }.into_html()
}

pub fn soft(content: impl IntoView + 'static) -> Html {
    view! { <p class="soft">{content}</p> }.into_html()
}

pub fn paragraph(content: impl IntoView + 'static) -> Html {
    view! { <p>{content}</p> }.into_html()
}

/// Short facts in a line, with a dot between them.
pub fn dotted(facts: impl IntoIterator<Item = Html>) -> Html {
    joined(facts, " · ".to_owned())
}

pub fn joined(views: impl IntoIterator<Item = Html>, between: String) -> Html {
    let parts = views.into_iter().enumerate();
    parts.map(|(at, view)| ((at > 0).then(|| between.clone()), view)).collect_view().into_html()
}

pub fn link(to: impl Into<String>, content: impl IntoView + 'static) -> Html {
    view! { <a href=to.into()>{content}</a> }.into_html()
}

pub fn button_link(to: impl Into<String>, label: String) -> Html {
    view! { <a class="button" href=to.into()>{label}</a> }.into_html()
}

pub fn primary_link(to: impl Into<String>, label: String) -> Html {
    view! { <a class="button primary" href=to.into()>{label}</a> }.into_html()
}

/// On a phone, each row is a block and each cell carries its heading. The heading of a column of
/// buttons is `t!("actions")`, which only a screen reader gets.
pub fn table<const N: usize>(
    headings: [String; N],
    rows: impl IntoIterator<Item = [Html; N]>,
) -> Html {
    let is_seen = |heading: &String| *heading != t!("actions");
    let head = headings.clone().map(|heading| {
        view! { <th scope="col"><span class:unseen=!is_seen(&heading)>{heading.clone()}</span></th> }
    });
    let rows = rows.into_iter().map(|cells| {
        let cells = cells.into_iter().zip(&headings).map(|(cell, heading)| {
            view! { <td data-heading=is_seen(heading).then(|| heading.clone())><div>{cell}</div></td> }
        });
        view! { <tr>{cells.collect_view()}</tr> }
    });
    view! { <table><thead><tr>{head}</tr></thead><tbody>{rows.collect_view()}</tbody></table> }
        .into_html()
}

/// One entry of a card's list.
pub fn item(content: impl IntoView + 'static) -> Html {
    view! { <div class="item">{content}</div> }.into_html()
}

/// Labels, each with its value.
pub fn facts(facts: impl IntoIterator<Item = (String, Html)>) -> Html {
    let rows = facts.into_iter().map(|(label, value)| view! { <dt>{label}</dt><dd>{value}</dd> });
    view! { <dl class="fields">{rows.collect_view()}</dl> }.into_html()
}

pub fn bullets(items: impl IntoIterator<Item = Html>) -> Html {
    let items = items.into_iter().map(|item| view! { <li>{item}</li> });
    view! { <ul>{items.collect_view()}</ul> }.into_html()
}

/// Names in a sentence.
pub fn listed(views: impl IntoIterator<Item = Html>) -> Html {
    joined(views, format!("{} ", t!("comma")))
}

pub fn disclosure(label: impl IntoView + 'static, content: impl IntoView + 'static) -> Html {
    view! { <details class="fold"><summary>{label}</summary><div class="part">{content}</div></details> }
        .into_html()
}

pub fn notice(tone: Tone, content: impl IntoView + 'static) -> Html {
    view! { <div class=format!("notice {tone}")>{content}</div> }.into_html()
}

/// Our own text, such as a new token, with a button that copies it.
pub fn copyable(text: &str) -> Html {
    view! {
        <div class="sunken copyable">
            <pre>{text.to_owned()}</pre>
            <button type="button" class="scripted" data-copied=t!("copied")>{t!("copy")}</button>
        </div>
    }
    .into_html()
}

/// Why there is nothing here, and the one next step.
pub fn empty(why: impl IntoView + 'static, next: impl IntoView + 'static) -> Html {
    view! { <div class="empty"><p>{why}</p>{next}</div> }.into_html()
}

/// Each tab is its address, its label, and whether it is the open one.
pub fn tabs(tabs: impl IntoIterator<Item = (String, String, bool)>) -> Html {
    let links = tabs.into_iter().map(|(to, label, is_open)| {
        view! { <a href=to aria-current=is_open.then_some("page")>{label}</a> }
    });
    view! { <nav class="tabs" aria-label=t!("tabs")>{links.collect_view()}</nav> }.into_html()
}

/// Links to the first page and the next. `cursor` is in the URL.
pub fn pager(next_cursor: Option<&str>) -> Option<Html> {
    let visit = visit();
    let query = visit.query.without(&["cursor", "lang"]);
    let first =
        visit.query.has("cursor").then(|| button_link(query.at(&visit.path), t!("first-page")));
    let next = next_cursor
        .map(|it| button_link(query.with("cursor", it).at(&visit.path), t!("next-page")));
    (first.is_some() || next.is_some()).then(|| row((first, end(next))))
}

/// A region that an island keeps current.
pub fn live(id: &'static str, content: impl IntoView + 'static) -> Html {
    view! { <div id=id data-live="">{content}</div> }.into_html()
}

/// A line under a card's title.
pub fn subtitle(text: String) -> Html {
    view! { " "<span class="soft subtitle">{text}</span> }.into_html()
}

pub fn strong(content: impl IntoView + 'static) -> Html {
    view! { <strong>{content}</strong> }.into_html()
}

pub fn warning(text: String) -> Html {
    view! { <p class="warning">{icon(Icon::Alert)}{text}</p> }.into_html()
}

/// Items and pads inside a form, which would otherwise space them apart.
pub fn list(entries: impl IntoView + 'static) -> Html {
    view! { <div>{entries}</div> }.into_html()
}

/// A card that is one link.
pub fn tile(to: String, title: impl IntoView + 'static, content: impl IntoView + 'static) -> Html {
    view! { <a class="card tile" href=to><h2>{title}</h2>{content}</a> }.into_html()
}

pub fn tiles_of(tiles: impl IntoView + 'static) -> Html {
    view! { <div class="cards">{tiles}</div> }.into_html()
}
