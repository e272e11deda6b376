//! The OpenAPI document, for reading. It needs no sign-in, and its words are the document's own.

use super::prelude::*;

pub fn routes() -> Router {
    Router::new().route("/docs", get(page))
}

async fn page(visit: Visit) -> Answer {
    let (address, document) = (visit.read_openapi().address(), visit.read_openapi().await?);
    show(move || {
        let mut groups: Vec<(&str, Vec<Html>)> = Vec::new();
        for (path, item) in entries(&document, "/paths") {
            for (method, about) in entries(item, "") {
                let (tag, shown) = (text(about, "/tags/0"), operation(method, path, about));
                match groups.iter_mut().find(|(known, _)| *known == tag) {
                    Some((_, group)) => group.push(shown),
                    None => groups.push((tag, vec![shown])),
                }
            }
        }
        let groups = groups.into_iter().map(|(tag, operations)| {
            view! { <div id=tag.to_owned()>{card(tag.to_owned(), operations)}</div> }
        });
        let schemas = entries(&document, "/components/schemas").map(|(name, it)| schema(name, it));
        let body = view! {
            <div class="reference" lang="en" dir="ltr">
                {paragraph(prose(text(&document, "/info/description")))}
                {groups.collect_view()}
                {card("Schemas", schemas.collect_view())}
            </div>
        };
        let download = button_link(address.clone(), t!("docs-download"));
        Sheet::new(t!("docs")).note(say!("docs-note")).actions(download).body(body)
    })
}

fn operation(method: &str, path: &str, about: &Value) -> Html {
    let parameters = elements(about, "/parameters").map(|it| {
        let place = format!(" in {}", text(it, "/in"));
        member(text(it, "/name"), (kind(at(it, "/schema")), place).into_html(), it)
    });
    let body = about.pointer("/requestBody/content/application~1json/schema");
    let body = body.map(|body| member("body", kind(body), &Value::Null));
    let answers = entries(about, "/responses").map(|(status, it)| {
        let bodies = entries(it, "/content").map(|(_, content)| kind(at(content, "/schema")));
        member(status, joined(bodies, " or ".to_owned()), it)
    });
    let rows: Vec<Html> = parameters.chain(body).chain(answers).collect();
    view! {
        <details class="item">
            <summary>
                <code><b>{method.to_uppercase()}</b>" "{path.to_owned()}</code>
                <span class="soft">{prose(text(about, "/summary"))}</span>
            </summary>
            {described(about)}
            <dl class="fields">{rows}</dl>
        </details>
    }
    .into_html()
}

fn schema(name: &str, schema: &Value) -> Html {
    let heading = view! { <h3 id=format!("schema-{name}")>{code(name)}</h3> };
    view! { <div class="item">{heading}{described(schema)}{shape(schema)}</div> }.into_html()
}

fn shape(schema: &Value) -> Html {
    let parts: Vec<Html> =
        elements(schema, "/allOf").chain(elements(schema, "/oneOf")).map(shape).collect();
    let members = entries(schema, "/properties").map(|(name, it)| {
        let is_required = elements(schema, "/required").any(|required| required == name);
        member(name, (kind(it), is_required.then_some(", required")).into_html(), it)
    });
    match members.collect::<Vec<_>>() {
        members if !members.is_empty() => view! { <dl class="fields">{members}</dl> }.into_html(),
        _ if !parts.is_empty() => parts.into_html(),
        _ => paragraph(kind(schema)),
    }
}

/// A schema in a few words, with a link where it has a name.
fn kind(schema: &Value) -> Html {
    let or = |kinds: Vec<Html>| joined(kinds, " or ".to_owned());
    let word = |it: &Value| code(it.as_str().unwrap_or_default());
    if let Some((_, name)) = text(schema, "/$ref").rsplit_once('/') {
        link(format!("#schema-{name}"), code(name))
    } else if let Some(items) = schema.get("items") {
        ("list of ", kind(items)).into_html()
    } else if schema.get("oneOf").is_some() {
        or(elements(schema, "/oneOf").map(kind).collect())
    } else if schema.get("enum").is_some() {
        or(elements(schema, "/enum").map(code).collect())
    } else {
        match schema.get("type") {
            Some(Value::Array(kinds)) => or(kinds.iter().map(word).collect()),
            Some(kind) => word(kind),
            None if schema.get("allOf").is_some() => code("object"),
            None => code("any"),
        }
    }
}

fn member(name: &str, kind: Html, about: &Value) -> Html {
    view! { <dt>{code(name)}</dt><dd>{kind}{described(about)}</dd> }.into_html()
}

fn described(about: &Value) -> Option<Html> {
    let description = about.get("description").or(about.pointer("/oneOf/0/description"))?;
    Some(soft(prose(description.as_str()?)))
}

fn at<'a>(value: &'a Value, pointer: &str) -> &'a Value {
    value.pointer(pointer).unwrap_or(&Value::Null)
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    at(value, pointer).as_str().unwrap_or_default()
}

fn entries<'a>(
    value: &'a Value,
    pointer: &str,
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    at(value, pointer).as_object().into_iter().flatten()
}

fn elements<'a>(value: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    at(value, pointer).as_array().into_iter().flatten()
}
