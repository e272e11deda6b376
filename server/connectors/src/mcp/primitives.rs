//! Listing a server's resources, templates, prompts and instructions, as definitions to review.

use std::{collections::HashSet, time::Duration};

use bawwab_model::{JsonObject, Primitive, ToolDefinition};
use bawwab_policy::UriTemplate;
use futures::future::join3;
use serde_json::{Value, json};

use super::{
    client::RpcClient,
    list,
    message::{RequestError, within},
};
use crate::Failure;

/// Each is for a person to review. A server with more resources is reached through its templates.
const MOST_OF_A_KIND: usize = 1_000;

/// One of the lists that a server may have.
struct List {
    capability: &'static str,
    method: &'static str,
    field: &'static str,
    read: fn(&Value) -> Option<ToolDefinition>,
}

const RESOURCES: List =
    List { capability: "/resources", method: "resources/list", field: "resources", read: resource };
const TEMPLATES: List = List {
    capability: "/resources",
    method: "resources/templates/list",
    field: "resourceTemplates",
    read: template,
};
const PROMPTS: List =
    List { capability: "/prompts", method: "prompts/list", field: "prompts", read: prompt };

/// Adds all that the server offers besides `tools`. Nothing here can spoil those.
pub async fn add_to(tools: &mut Vec<ToolDefinition>, client: &RpcClient, patience: Duration) {
    let of = |list: &'static List| list.definitions(client, patience);
    let (resources, templates, prompts) = join3(of(&RESOURCES), of(&TEMPLATES), of(&PROMPTS)).await;
    let can_complete = client.declares("/completions") && templates.len() + prompts.len() > 0;
    let can_link = client.declares("/resources") && resources.len() + templates.len() > 0;
    let single = [instructions(client), can_complete.then(completions), can_link.then(links)];

    let mut names: HashSet<String> = tools.iter().map(|tool| tool.name.clone()).collect();
    let all = [resources, templates, prompts].into_iter().flatten();
    tools
        .extend(all.chain(single.into_iter().flatten()).filter(|it| names.insert(it.name.clone())));
}

impl List {
    /// What cannot be read becomes one definition that says why, for the reviewer to see.
    async fn definitions(&self, client: &RpcClient, patience: Duration) -> Vec<ToolDefinition> {
        if !client.declares(self.capability) {
            return Vec::new();
        }
        let defective = |why: &str| ToolDefinition::defective(format!("mcp:{}", self.field), why);
        let listing = list::entries(client, self.method, self.field, MOST_OF_A_KIND);
        match within(patience, listing).await.map_err(RequestError::from).flatten() {
            Ok(entries) => {
                let malformed = || defective("it lists one that is malformed");
                entries.iter().map(|entry| (self.read)(entry).unwrap_or_else(malformed)).collect()
            }
            Err(RequestError::Refused(failure)) if failure.detail.contains("-32601") => Vec::new(),
            Err(failed) => vec![defective(&Failure::from(failed).detail)],
        }
    }
}

fn resource(entry: &Value) -> Option<ToolDefinition> {
    let uri = text(entry, "uri")?;
    let (name, mime_type) = (text(entry, "name").unwrap_or(uri.clone()), text(entry, "mimeType"));
    Some(definition(Primitive::Resource { uri, name, mime_type }, entry, []))
}

fn template(entry: &Value) -> Option<ToolDefinition> {
    let uri_template = text(entry, "uriTemplate")?;
    let parsed = UriTemplate::parse(&uri_template)?;
    let arguments =
        parsed.variables().map(|it| json!({"name": it.name, "required": it.is_required()}));
    let name = text(entry, "name").unwrap_or(uri_template.clone());
    let primitive = Primitive::Template { uri_template, name, mime_type: text(entry, "mimeType") };
    Some(definition(primitive, entry, arguments))
}

fn prompt(entry: &Value) -> Option<ToolDefinition> {
    let arguments = entry.get("arguments").and_then(Value::as_array).into_iter().flatten();
    Some(definition(Primitive::Prompt { name: text(entry, "name")? }, entry, arguments.cloned()))
}

fn instructions(client: &RpcClient) -> Option<ToolDefinition> {
    let words = client.greeting.get("instructions")?.as_str().filter(|it| !it.trim().is_empty())?;
    Some(definition(Primitive::Instructions, &json!({"description": words}), []))
}

fn completions() -> ToolDefinition {
    let about =
        json!({"description": "Suggests values for an argument of a prompt or a template."});
    let arguments = ["of", "argument", "value"].map(|name| json!({"name": name, "required": true}));
    let mut definition = definition(Primitive::Completions, &about, arguments);
    if let Some(Value::Object(properties)) = definition.input_schema.get_mut("properties") {
        let texts = json!({"type": "object", "additionalProperties": {"type": "string"}});
        properties.insert("context".to_owned(), texts);
    }
    definition
}

fn links() -> ToolDefinition {
    let about = json!({
        "description": "Reads a resource that one of this server's results linked to for the same agent, if it is not adopted and fits no template.",
    });
    definition(Primitive::Links, &about, [json!({"name": "uri", "required": true})])
}

/// `arguments` are in a prompt's form. A size and a date are left out, since they change with the
/// content, and would be drift.
fn definition(
    primitive: Primitive,
    entry: &Value,
    arguments: impl IntoIterator<Item = Value>,
) -> ToolDefinition {
    let (mut properties, mut required) = (JsonObject::new(), Vec::new());
    for argument in arguments {
        let Some(name) = text(&argument, "name") else { continue };
        let words = ["title", "description"].map(|key| Some((key, text(&argument, key)?)));
        let schema = [("type", "string".to_owned())].into_iter().chain(words.into_iter().flatten());
        if properties.insert(name.clone(), schema.collect()).is_none()
            && argument.get("required").is_some_and(|it| *it == true)
        {
            required.push(name);
        }
    }
    let schema = [
        ("type", json!("object")),
        ("properties", properties.into()),
        ("required", required.into()),
        ("additionalProperties", json!(false)),
    ];
    let hints = ["audience", "priority"]
        .map(|key| Some((key, entry.get("annotations")?.get(key)?.clone())));
    let hints = hints.into_iter().flatten().chain([("readOnlyHint", json!(true))]);
    let owned = |(key, value): (&str, Value)| (key.to_owned(), value);
    ToolDefinition {
        name: primitive.tool_name(),
        title: text(entry, "title"),
        description: text(entry, "description"),
        input_schema: schema.into_iter().map(owned).collect(),
        output_schema: None,
        annotations: Some(hints.map(owned).collect()),
        primitive: Some(primitive),
    }
}

fn text(entry: &Value, key: &str) -> Option<String> {
    entry.get(key)?.as_str().map(str::to_owned)
}
