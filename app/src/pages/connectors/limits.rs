//! One tool's limits and redaction, as a form made from its arguments.

use super::by_slug;
use crate::pages::prelude::*;

pub fn routes() -> Router {
    Router::new().route("/tools/{slug}/limits", get(page).post(save))
}

async fn load(
    visit: &Visit,
    slug: &str,
    name: &str,
) -> Result<(ConnectorReport, ReviewedTool), Reply> {
    visit.needs_admin()?;
    let connector = by_slug(visit, slug).await?;
    let all = visit.reviewed_tools(connector.id).await?;
    let tool = all.into_iter().find(|tool| tool.definition.name == name);
    match tool.ok_or_else(not_found)? {
        // Saving would lift the hold.
        ReviewedTool { held: Some(_), .. } => {
            Err(Code::ToolHeld.because("Review it first.").into())
        }
        tool => Ok((connector, tool)),
    }
}

async fn page(visit: Visit, Path(slug): Path<String>) -> Answer {
    let (connector, tool) = load(&visit, &slug, visit.query.get("tool")).await?;
    show(move || {
        let form = Form::editing(format!("/tools/{slug}/limits"), connector.version);
        let controls = (
            hidden("tool", &tool.definition.name),
            hidden("fingerprint", &tool.fingerprint),
            missing(&tool).map(|list| (list, soft(t!("missing-arguments-dropped")))),
            card(t!("limits"), pad(limits(&form, &tool))),
            card(t!("redaction"), pad(redaction(&form, &tool))),
            card(t!("keys-in-calls"), pad(keys(&form, &tool))),
            save_or_try(t!("save")),
        );
        Sheet::new(t!("limits-and-redaction"))
            .back(format!("/tools/{slug}"), plain(&connector.name))
            .note(code(&tool.definition.name))
            .body(form.wrap(controls))
    })
}

/// The rules whose arguments have gone, for which the tool is withheld.
pub fn missing(tool: &ReviewedTool) -> Option<Html> {
    let each = tool
        .missing_arguments
        .iter()
        .map(|it| dotted([code(it.path.join(".")), word(it.named_by).into_html()]));
    (!tool.missing_arguments.is_empty())
        .then(|| notice(Tone::Bad, (paragraph(t!("missing-arguments")), bullets(each))))
}

fn is_missing(tool: &ReviewedTool, redacted: &str) -> bool {
    let mut keys = path_keys(redacted);
    keys.retain(|key| key != "*" && key.parse::<usize>().is_err());
    tool.missing_arguments.iter().any(|it| it.named_by == NamedBy::Redact && it.path == keys)
}

/// The tool's limits, without those on the arguments that it has lost.
fn standing_limits(tool: &ReviewedTool) -> JsonObject {
    let mut limits = json!(tool.limits);
    for missing in tool.missing_arguments.iter().filter(|it| it.named_by == NamedBy::Limits) {
        drop_limit(&mut limits, &missing.path);
    }
    limits.as_object().cloned().unwrap_or_default()
}

fn drop_limit(limit: &mut Value, path: &[String]) {
    let (Value::Object(keywords), [key, rest @ ..]) = (limit, path) else { return };
    for (keyword, held) in keywords {
        match (keyword.as_str(), held) {
            ("properties", Value::Object(fields)) if rest.is_empty() => drop(fields.remove(key)),
            ("properties", fields) => {
                fields.get_mut(key).into_iter().for_each(|it| drop_limit(it, rest))
            }
            ("required", Value::Array(names)) => {
                names.retain(|name| !rest.is_empty() || name != key)
            }
            ("allOf", Value::Array(all)) => all.iter_mut().for_each(|it| drop_limit(it, path)),
            ("items", items) => drop_limit(items, path),
            _ => {}
        }
    }
}

/// Each argument, with the keywords that can bound it. A keyword passes any value of another type,
/// so only an argument of one type has any.
fn arguments(tool: &ToolDefinition) -> impl Iterator<Item = (&str, &'static [&'static str])> {
    let properties = tool.input_schema.get("properties").and_then(Value::as_object);
    properties.into_iter().flatten().map(|(name, schema)| {
        let keywords: &[&str] = match schema.get("type").and_then(Value::as_str) {
            Some("number" | "integer") => &["minimum", "maximum"],
            Some("string") => &["enum"],
            _ => &[],
        };
        (name.as_str(), keywords)
    })
}

fn limits(form: &Form, tool: &ReviewedTool) -> Html {
    let control = |argument: &str, keyword: &str| {
        let field = form
            .field(&format!("{keyword}:{argument}"))
            .label(&format!("limit-{keyword}"))
            .optional();
        let set =
            tool.limits.as_ref().and_then(|it| it.get("properties")?.get(argument)?.get(keyword));
        let field = field.values(set.map(|set| written(keyword, set)));
        if keyword == "enum" { field.lines() } else { field.number() }
    };
    let bounded = arguments(&tool.definition).filter(|(_, keywords)| !keywords.is_empty());
    let groups = bounded.map(|(argument, keywords)| {
        group(
            code(argument),
            columns(keywords.iter().map(|it| control(argument, it)).collect_view()),
        )
    });
    let groups: Vec<Html> = groups.collect();
    let note = if groups.is_empty() { t!("no-limitable") } else { t!("limits-note") };
    let schema =
        tool.limits.as_ref().map(|limits| folded_json(t!("limits-schema"), &json!(limits)));
    (soft(note), groups, schema).into_html()
}

/// A keyword's value as its field holds it, which for an enum may not be all of it.
fn written(keyword: &str, set: &Value) -> String {
    if keyword != "enum" {
        return set.to_string();
    }
    let strings = set.as_array().into_iter().flatten().filter_map(Value::as_str);
    // A browser sends back each kind of line break alike.
    strings.collect::<Vec<_>>().join("\n").replace("\r\n", "\n").replace('\r', "\n")
}

fn redaction(form: &Form, tool: &ReviewedTool) -> Html {
    let names: Vec<&str> = arguments(&tool.definition).map(|(name, _)| name).collect();
    let others =
        tool.redact.iter().filter(|path| !names.contains(&&***path) && !is_missing(tool, path));
    let ticks = (!names.is_empty()).then(|| {
        let offered = names.iter().map(|name| (name.to_string(), code(name))).collect();
        form.field("redacted").label("redact-arguments").values(&tool.redact).checks(offered)
    });
    let paths = form.field("redact").label("redact-paths").optional().values(others).lines();
    (soft(t!("redaction-note")), ticks, paths).into_html()
}

fn keys(form: &Form, tool: &ReviewedTool) -> Html {
    let allow = form.field("allow_credentials").value(tool.allow_credentials).check();
    (allow, form.field("mask_credentials").value(tool.mask_credentials).check()).into_html()
}

async fn save(visit: Visit, Path(slug): Path<String>) -> Answer {
    let typed = &visit.typed;
    let (connector, tool) = load(&visit, &slug, typed.get("tool")).await?;
    let reviewed = body!(ToolReview {
        name: tool.definition.name,
        fingerprint: typed.get("fingerprint"),
        policy: tool.policy,
        unscoped: tool.unscoped,
        limits: edited(&tool.definition, standing_limits(&tool), typed)?,
        redact: [typed.all("redacted"), typed.lines("redact")].concat(),
        allow_credentials: typed.has("allow_credentials"),
        mask_credentials: typed.has("mask_credentials"),
    });
    let review = body!(Review { tools: [reviewed] });
    let request = visit.review_integration_tools(connector.id, review);
    if visit.is_trying() {
        return try_in_form(&visit, vec![request.proposed()]).await;
    }
    request.if_match(visit.seen()).await?;
    done_at(format!("/tools/{slug}"), "done-review")
}

/// A keyword whose field was left alone stays as it is, and so does what only REST can write.
fn edited(
    tool: &ToolDefinition,
    mut limits: JsonObject,
    typed: &Params,
) -> Result<Option<JsonObject>, FieldError> {
    for (argument, keywords) in arguments(tool) {
        within(&mut limits, "properties", |properties| {
            within(properties, argument, |bounds| {
                for keyword in keywords {
                    let field = format!("{keyword}:{argument}");
                    let shown = bounds.get(*keyword).map(|set| written(keyword, set));
                    if shown.is_some_and(|shown| shown == typed.get(&field)) {
                        continue;
                    }
                    match typed.given(&field) {
                        None => bounds.remove(*keyword),
                        Some(_) if *keyword == "enum" => {
                            bounds.insert("enum".to_owned(), json!(typed.lines(&field)))
                        }
                        Some(text) => bounds.insert(
                            (*keyword).to_owned(),
                            decimal(text).ok_or(Flaw::Invalid.at(field))?.into(),
                        ),
                    };
                }
                Ok(())
            })
        })?;
    }
    Ok(Some(limits).filter(|limits| !limits.is_empty()))
}

/// Edits the object under `key`, which is there afterwards only if it holds something. A schema
/// that is no object, such as `false`, is left alone.
fn within(
    parent: &mut JsonObject,
    key: &str,
    edit: impl FnOnce(&mut JsonObject) -> Result<(), FieldError>,
) -> Result<(), FieldError> {
    let Value::Object(child) = parent.entry(key).or_insert(json!({})) else { return Ok(()) };
    edit(child)?;
    if child.is_empty() {
        parent.remove(key);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(limits: Value, typed: &str) -> Result<Value, FieldError> {
        let properties = json!({"amount": {"type": "number"}, "currency": {"type": "string"}});
        let tool = json!({"name": "refund", "input_schema": {"properties": properties}});
        let (tool, limits) =
            (serde_json::from_value(tool).unwrap(), serde_json::from_value(limits).unwrap());
        edited(&tool, limits, &Params::parse(typed.as_bytes())).map(|limits| json!(limits))
    }

    #[test]
    fn typed_bounds_become_a_schema_that_keeps_what_the_form_cannot_show() {
        let before = json!({"required": ["amount"], "properties": {"amount": {"minimum": 1, "multipleOf": 5}}});
        let properties = json!({"amount": {"maximum": 500.5, "multipleOf": 5}, "currency": {"enum": ["AED", "SAR"]}});
        assert_eq!(
            after(before, "maximum:amount= ٥٠٠٫٥ &enum:currency=AED%0D%0A SAR%0D%0A").unwrap(),
            json!({"required": ["amount"], "properties": properties})
        );
    }

    #[test]
    fn clearing_every_bound_removes_the_limits_and_a_word_is_no_bound() {
        assert_eq!(
            after(json!({"properties": {"amount": {"maximum": 5}}}), "").unwrap(),
            Value::Null
        );
        assert_eq!(after(json!({}), "maximum:amount=many").unwrap_err().field, "maximum:amount");
    }
}
