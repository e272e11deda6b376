//! Which of a connector's definitions a URI is read through.

use bawwab_model::{
    Code, JsonObject, Primitive, Principal, Problem, Rule, Slug, ToolCall, ToolDefinition,
    ToolPolicy,
};
use percent_encoding::percent_decode_str;

use crate::{Config, ConnectorState, Permitted, UriTemplate};

const LONGEST_URI: usize = 8192;

impl Config {
    /// Makes the call that reads a URI at one connector. If nothing there reads it, the call names
    /// a resource that does not exist, which the door refuses as it would any other.
    pub fn reading(&self, connector: &Slug, uri: &str) -> ToolCall {
        let owner = self.connectors().find(|it| it.connector.slug == *connector);
        let reader = owner.filter(|_| uri.len() <= LONGEST_URI).and_then(|it| it.reader_of(uri));
        match reader {
            Some((name, arguments)) => ToolCall::new(format!("{connector}.{name}"), arguments),
            None => {
                let name = Primitive::resource_name(uri);
                ToolCall::new(format!("{connector}.{name}"), JsonObject::new())
            }
        }
    }

    /// Refuses completions for a prompt or a template that the agent may not freely use, or whose
    /// limits the suggested values would go beyond.
    pub fn check_completion(
        &self,
        principal: Principal,
        tool: &Permitted,
        arguments: &JsonObject,
    ) -> Result<(), Problem> {
        if tool.tool().definition.primitive != Some(Primitive::Completions) {
            return Ok(());
        }
        let of = arguments.get("of").and_then(|it| it.as_str()).unwrap_or_default();
        let name = format!("{}.{of:.300}", tool.owner().connector.slug);
        let completed = self.permit(principal, &name).map_err(|refusal| refusal.explain(&name))?;
        match completed.is_unbound() {
            true => Ok(()),
            false => Err(Code::OutsideLimits.because(format!(
                "`{name}` has limits or a scope, or needs approval, so it has no completions."
            ))),
        }
    }
}

impl ConnectorState {
    /// Finds the name and the arguments of the call that reads a URI. A reviewed resource comes
    /// first, so that no template gives what a reviewer has blocked. Next comes the most specific
    /// template that fits, even one that nobody has adopted, and last the links.
    pub fn reader_of(&self, uri: &str) -> Option<(&str, JsonObject)> {
        let reviewed = || self.tools.iter().map(|tool| (&tool.definition, tool.policy));
        let resources = || reviewed().map(|(it, _)| it);
        let is_spelt_otherwise = |own: &str| percent_decode_str(own).eq(percent_decode_str(uri));
        let resource = resources().find(|it| own_uri(it) == Some(uri));
        let resource =
            resource.or_else(|| resources().find(|it| own_uri(it).is_some_and(is_spelt_otherwise)));
        if let Some(resource) = resource {
            return Some((&resource.name, JsonObject::new()));
        }

        let is_new = |live: &&ToolDefinition| resources().all(|it| it.name != live.name);
        let live = self.usable().filter_map(|it| it.live_tools()).flatten();
        let new = live.filter(|it| matches!(it.primitive, Some(Primitive::Template { .. })));
        let all = reviewed().chain(new.filter(is_new).map(|it| (it, ToolPolicy::Block)));
        let fitting = all.filter_map(|(definition, policy)| {
            let template = template_of(definition)?;
            Some(((template.specificity(), policy), definition.name.as_str(), template.read(uri)?))
        });
        fitting.max_by_key(|(rank, ..)| *rank).map(|(_, name, values)| (name, values)).or_else(
            || {
                let links = resources().find(|it| it.primitive == Some(Primitive::Links))?;
                Some((&links.name, JsonObject::from_iter([("uri".to_owned(), uri.into())])))
            },
        )
    }
}

impl Permitted {
    /// Returns the URI that a call with these arguments reads, if it reads one.
    pub fn uri(&self, arguments: &JsonObject) -> Option<String> {
        let definition = &self.tool().definition;
        match definition.primitive.as_ref()? {
            Primitive::Links => Some(arguments.get("uri")?.as_str()?.to_owned()),
            Primitive::Template { .. } => template_of(definition)?.expand(arguments),
            _ => own_uri(definition).map(str::to_owned),
        }
    }

    /// Refuses arguments that make a URI which is not this template's to read, or which the server
    /// could take apart into other values than those that were checked.
    pub(crate) fn check_uri(&self, arguments: &JsonObject) -> Result<(), Problem> {
        let ToolDefinition { name, primitive, .. } = &self.tool().definition;
        if !matches!(primitive, Some(Primitive::Template { .. } | Primitive::Links)) {
            return Ok(());
        }
        let (uri, owner) = (self.uri(arguments).unwrap_or_default(), self.owner());
        let is_padded =
            |value: &str| value.contains(['?', '#']) || value.split('/').any(str::is_empty);
        let may_be_another = arguments.values().filter_map(|it| it.as_str()).any(is_padded)
            && owner.reader_of(&without_padding(&uri)).is_some_and(|(reader, _)| reader != name);
        match owner.reader_of(&uri) {
            Some((reader, values)) if reader == name && values == *arguments && !may_be_another => {
                Ok(())
            }
            _ => Err(Code::InvalidArguments
                .because(format!("This URI leads out of `{name}`."))
                .by(Rule::InputSchema)),
        }
    }
}

/// Drops what many servers ignore: a query, a fragment, and slashes that are doubled or last.
fn without_padding(uri: &str) -> String {
    let (scheme, rest) = uri.split_at(uri.find("://").map_or(0, |at| at + 3));
    let path = rest.split(['?', '#']).next().unwrap_or_default();
    let segments: Vec<&str> = path.split('/').filter(|it| !it.is_empty()).collect();
    format!("{scheme}{}{}", if path.starts_with('/') { "/" } else { "" }, segments.join("/"))
}

fn own_uri(definition: &ToolDefinition) -> Option<&str> {
    match &definition.primitive {
        Some(Primitive::Resource { uri, .. }) => Some(uri),
        _ => None,
    }
}

fn template_of(definition: &ToolDefinition) -> Option<UriTemplate> {
    match &definition.primitive {
        Some(Primitive::Template { uri_template, .. }) => UriTemplate::parse(uri_template),
        _ => None,
    }
}
