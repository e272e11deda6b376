//! Reading a resource, getting a prompt and asking for completions. Each answer is given the form of
//! a tool's result, so that it is masked, redacted, recorded and held like one.

use std::sync::Arc;

use bawwab_model::{JsonObject, Primitive, ToolResult};
use bawwab_policy::Call;
use http::HeaderMap;
use serde_json::{Value, json};

use super::{
    exchange,
    message::{Reply, RequestError, unreadable},
    routing,
    session::Session,
    subscribe, tools,
};
use crate::{CallContext, Failure};

pub async fn call(
    session: &Arc<Session>,
    primitive: &Primitive,
    call: &Call,
    context: &CallContext,
) -> Result<ToolResult, RequestError> {
    let client = session.client().await?;
    let request = |method: &'static str, name: Option<&str>, params: Value| {
        let named = name.filter(|_| client.is_stateless);
        let params = if let Value::Object(fields) = params { fields } else { JsonObject::new() };
        let routing = named.map_or_else(HeaderMap::new, routing::named);
        exchange::complete(client, method, params, routing, context)
    };
    let Call { permitted, arguments } = call;
    let mut fields = match primitive {
        Primitive::Instructions => {
            let words = permitted.tool().definition.description.clone();
            return Ok(ToolResult::default().with_text(words.unwrap_or_default()));
        }
        Primitive::Prompt { name } => {
            let params = json!({"name": name, "arguments": arguments});
            of_prompt(request("prompts/get", Some(name), params).await?)?
        }
        Primitive::Completions => {
            let mut answer = request("completion/complete", None, completion_params(call)?).await?;
            let completion = answer.shift_remove("completion").unwrap_or_default();
            JsonObject::from_iter([("structuredContent".to_owned(), completion)])
        }
        Primitive::Resource { .. } | Primitive::Template { .. } | Primitive::Links => {
            let uri = permitted.uri(arguments).ok_or(Failure::declined("the call has no URI"))?;
            if let Some(subscription) = &context.subscription {
                subscribe::start(session, uri, subscription).await?;
                return Ok(ToolResult::default().with_text("Subscribed."));
            }
            of_resource(request("resources/read", Some(&uri), json!({"uri": uri})).await?)?
        }
    };
    // A server's advice to cache would outlast a change of the agent's rights.
    fields.retain(|name, _| name != "ttlMs" && name != "cacheScope");
    Ok(tools::result(fields)?)
}

fn completion_params(Call { permitted, arguments }: &Call) -> Result<Value, Failure> {
    let given = |name: &str| arguments.get(name).cloned().unwrap_or_default();
    let of = given("of");
    let mut reviewed = permitted.owner().tools.iter().map(|tool| &tool.definition);
    let reference = match reviewed.find(|it| of == it.name).and_then(|it| it.primitive.as_ref()) {
        Some(Primitive::Prompt { name }) => json!({"type": "ref/prompt", "name": name}),
        Some(Primitive::Template { uri_template, .. }) => {
            json!({"type": "ref/resource", "uri": uri_template})
        }
        _ => return Err(Failure::declined("only a prompt or a template has completions")),
    };
    Ok(json!({
        "ref": reference,
        "argument": {"name": given("argument"), "value": given("value")},
        "context": {"arguments": arguments.get("context").cloned().unwrap_or(json!({}))},
    }))
}

/// Each of the contents becomes an embedded resource.
fn of_resource(mut fields: JsonObject) -> Reply {
    let contents = take_list(&mut fields, "contents")?.into_iter();
    let blocks = contents.map(|resource| json!({"type": "resource", "resource": resource}));
    fields.insert("content".to_owned(), blocks.collect());
    Ok(fields)
}

/// Each message becomes a block of content, with its role at the same place in `roles`.
fn of_prompt(mut fields: JsonObject) -> Reply {
    let take = |message: &mut Value, key: &str| message.get_mut(key).map(Value::take);
    let messages = take_list(&mut fields, "messages")?.into_iter();
    let split = messages.map(|mut it| take(&mut it, "role").zip(take(&mut it, "content")));
    let (roles, blocks): (Vec<Value>, Vec<Value>) =
        split.collect::<Option<_>>().ok_or_else(|| unreadable("a message is malformed"))?;
    fields.extend([("content".to_owned(), blocks.into()), ("roles".to_owned(), roles.into())]);
    Ok(fields)
}

fn take_list(fields: &mut JsonObject, name: &str) -> Result<Vec<Value>, Failure> {
    match fields.shift_remove(name) {
        Some(Value::Array(list)) => Ok(list),
        _ => Err(unreadable(format!("its `{name}` must be a list"))),
    }
}
