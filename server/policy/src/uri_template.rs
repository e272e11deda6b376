//! URI templates (RFC 6570), read both ways.
//!
//! A URI is taken apart into its variables, which the door checks as arguments, and the server is
//! sent the URI that those variables make. So it never gets a URI that means something else.

use bawwab_model::JsonObject;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::Regex;

use crate::scope::is_unclear;

const MOST_VARIABLES: usize = 32;
const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// Servers write these unescaped in their own links, and not all of them decode.
const IN_SEGMENT: &AsciiSet =
    &IN_QUERY.remove(b':').remove(b'@').remove(b'+').remove(b'=').remove(b'(').remove(b')');
const IN_PATH: &AsciiSet = &IN_SEGMENT.remove(b'/').remove(b',');
const IN_RESERVED: &AsciiSet = &IN_PATH.remove(b'?').remove(b'#').remove(b'&').remove(b';');

/// A parsed URI template.
#[derive(Debug)]
pub struct UriTemplate(Vec<Part>);

#[derive(Debug)]
enum Part {
    Literal(String),
    Variable(Variable),
}

/// One variable of a template.
#[derive(Debug)]
pub struct Variable {
    pub name: String,
    /// What comes before its value, and is left out with it.
    lead: String,
    reach: Reach,
}

/// How much of a URI a value may span.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Reach {
    Segment,
    Path,
    Reserved,
    Query,
}

impl UriTemplate {
    /// Reads a template. Returns `None` if it is malformed.
    pub fn parse(template: &str) -> Option<Self> {
        let (mut parts, mut rest) = (Vec::new(), template);
        while let Some((literal, after)) = rest.split_once('{') {
            let (expression, after) = after.split_once('}')?;
            parts.push(Part::Literal(literal.to_owned()));
            push_variables(expression, &mut parts)?;
            rest = after;
        }
        parts.push(Part::Literal(rest.to_owned()));
        Some(Self(parts)).filter(|it| it.variables().count() <= MOST_VARIABLES)
    }

    /// Lists its variables, in order.
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.0.iter().filter_map(|part| match part {
            Part::Variable(variable) => Some(variable),
            Part::Literal(_) => None,
        })
    }

    /// Counts the bytes that every fitting URI has. A template with more is more specific.
    pub(crate) fn specificity(&self) -> usize {
        self.0.iter().map(|part| if let Part::Literal(text) = part { text.len() } else { 0 }).sum()
    }

    /// Takes a URI apart into decoded variables, if it fits.
    pub fn read(&self, uri: &str) -> Option<JsonObject> {
        if matches!(self.0.first(), Some(Part::Literal(start)) if !uri.starts_with(start)) {
            return None;
        }
        let pattern: String = self.0.iter().map(Part::pattern).collect();
        let found = Regex::new(&format!("^{pattern}$")).ok()?.captures(uri)?;
        let given = self.variables().zip(found.iter().skip(1));
        given
            .filter_map(|(variable, value)| Some((variable.name.clone(), value?.as_str())))
            .map(|(name, value)| Some((name, percent_decode_str(value).decode_utf8().ok()?.into())))
            .collect()
    }

    /// Makes the URI. Returns `None` if a value could lead out of the template, as `..` does.
    pub fn expand(&self, values: &JsonObject) -> Option<String> {
        let mut uri = String::new();
        for part in &self.0 {
            match part {
                Part::Literal(text) => uri.push_str(text),
                Part::Variable(Variable { name, lead, reach }) => {
                    let Some(value) = values.get(name) else { continue };
                    let value = value.as_str().filter(|value| !is_unclear(value))?;
                    if *reach == Reach::Query {
                        uri.push(if uri.contains('?') { '&' } else { '?' });
                    }
                    uri.push_str(lead);
                    uri.extend(utf8_percent_encode(value, reach.escaped()));
                }
            }
        }
        Some(uri)
    }
}

fn push_variables(expression: &str, parts: &mut Vec<Part>) -> Option<()> {
    let list = expression.strip_prefix(['+', '#', '.', '/', ';', '?', '&']).unwrap_or(expression);
    let operator = expression.strip_suffix(list)?;
    for (place, written) in list.split(',').map(str::trim).enumerate() {
        let name = written.split(['*', ':']).next()?;
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.%".contains(c)) {
            return None;
        }
        let within = if written.ends_with('*') { Reach::Path } else { Reach::Segment };
        let (lead, reach) = match operator {
            "" | "+" | "#" if place > 0 => (",".to_owned(), within),
            "+" => (String::new(), Reach::Reserved),
            "#" => ("#".to_owned(), Reach::Reserved),
            ";" => (format!(";{name}="), Reach::Segment),
            "?" | "&" => (format!("{name}="), Reach::Query),
            _ => (operator.to_owned(), within),
        };
        parts.push(Part::Variable(Variable { name: name.to_owned(), lead, reach }));
    }
    Some(())
}

impl Variable {
    /// Whether every fitting URI has it.
    pub fn is_required(&self) -> bool {
        self.lead.is_empty()
    }
}

impl Part {
    /// Values are lazy, so that an optional variable after one gets its share.
    fn pattern(&self) -> String {
        match self {
            Self::Literal(text) => regex::escape(text),
            Self::Variable(variable) => {
                let (before, value) = match variable.reach {
                    Reach::Segment => ("", "[^/?#]+?"),
                    Reach::Path => ("", "[^?#]+?"),
                    Reach::Reserved => ("", ".+?"),
                    Reach::Query => ("[?&]", "[^&#]*"),
                };
                let optional = if variable.is_required() { "" } else { "?" };
                format!("(?:{before}{}({value})){optional}", regex::escape(&variable.lead))
            }
        }
    }
}

impl Reach {
    fn escaped(self) -> &'static AsciiSet {
        match self {
            Self::Segment => IN_SEGMENT,
            Self::Path => IN_PATH,
            Self::Reserved => IN_RESERVED,
            Self::Query => IN_QUERY,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_uri_that_fits_is_made_again_from_its_variables() {
        for (template, uri, variables) in [
            ("x://{id}/data", "x://a%20b%2Fc/data", json!({"id": "a b/c"})),
            ("x://{who}", "x://ali@example.com", json!({"who": "ali@example.com"})),
            ("x://{a,b}", "x://1,2", json!({"a": "1", "b": "2"})),
            ("file:///{+path}", "file:///a/%D8%B9.txt", json!({"path": "a/ع.txt"})),
            ("file:///{path*}", "file:///a/b", json!({"path": "a/b"})),
            ("r://{repo}/c{/path*}", "r://web/c/a/b", json!({"repo": "web", "path": "a/b"})),
            ("r://{repo}/c{/path*}", "r://web/c", json!({"repo": "web"})),
            ("x://s{?q,n}", "x://s?q=a%26b&n=2", json!({"q": "a&b", "n": "2"})),
            ("x://s{?q,n}", "x://s?n=2", json!({"n": "2"})),
            ("x://{name}{.type}", "x://a.md", json!({"name": "a", "type": "md"})),
        ] {
            let template = UriTemplate::parse(template).unwrap();
            let read = template.read(uri).unwrap();
            assert_eq!(json!(read), variables);
            assert_eq!(template.expand(&read).unwrap(), uri);
        }
    }

    #[test]
    fn no_uri_leads_out_of_its_template() {
        let remade = |template: &str, uri: &str| {
            let template = UriTemplate::parse(template).unwrap();
            template.expand(&template.read(uri)?)
        };
        for tail in ["../x", "a/../../x", "%2e%2e/x", "%252e%252e%252fx", "..%5Cx", "a%00", "%ff"] {
            assert_eq!(remade("file:///safe/{+path}", &format!("file:///safe/{tail}")), None);
        }
        for uri in ["x://a/b/data", "x://a?b/data", "y://a/data", "x://a/data/more", "x:///data"] {
            assert_eq!(remade("x://{id}/data", uri), None, "{uri}");
        }
        for malformed in ["x://{id", "x://{}", "x://{=a}", "x://{a{b}}"] {
            assert!(UriTemplate::parse(malformed).is_none(), "{malformed}");
        }
    }

    #[test]
    fn a_fuzzed_template_without_values_makes_only_its_literals() {
        bawwab_fuzz::texts(&["r://{repo}/c{/path*}{?q,n:3}", "x://{+a}{.b}{;c}{#d}"], |text| {
            let Some(template) = UriTemplate::parse(text) else { return };
            assert!(template.variables().all(|it| !it.name.is_empty() && text.contains(&it.name)));
            assert_eq!(template.expand(&JsonObject::new()).unwrap().len(), template.specificity());
        });
    }

    #[test]
    fn a_fuzzed_uri_is_made_again_only_inside_its_template() {
        let start = "https://files.example/safe/";
        let template = UriTemplate::parse(&format!("{start}{{+path}}")).unwrap();
        bawwab_fuzz::texts(&[format!("{start}a/%2e.b/%252e%D8%B9.txt")], |uri| {
            if let Some(remade) = template.read(uri).and_then(|it| template.expand(&it)) {
                assert!(url::Url::parse(&remade).unwrap().as_str().starts_with(start), "{remade}");
            }
        });
    }
}
