//! Scopes: whether a call stays in the part of a system that its engagement may touch.

mod engagement;
mod values;

use bawwab_model::{
    Code, JsonObject, Name, Problem, Rule, ScopeArgument, ScopeSettings, System, Tool, declares,
};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::{Origin, Url};

pub use self::values::{clean, options};

/// Each half of a pair may be a list, and every combination is checked.
const MOST_PAIRS: usize = 10_000;

/// An engagement's values for one scoped connector, and how that connector reads them.
#[derive(Debug, Clone)]
pub struct Scope {
    settings: ScopeSettings,
    /// Where a URL in an argument may lead.
    origins: Vec<Origin>,
    values: Vec<Name>,
}

impl Scope {
    /// `None` for a system that is not scoped.
    pub(crate) fn new(system: &System, values: &[Name]) -> Option<Self> {
        let addresses =
            system.address().into_iter().chain(system.git().map(|git| git.remote.address()));
        let origins = addresses.map(|address| Url::origin(address)).collect();
        Some(Self { settings: system.scope()?.clone(), origins, values: values.to_vec() })
    }

    /// Returns what the agent may work on, such as `acme/web`.
    pub fn values(&self) -> &[Name] {
        &self.values
    }

    /// The values, for a refusal's sentence.
    pub(crate) fn quoted(&self) -> String {
        let values: Vec<&str> = self.values.iter().map(|value| &**value).collect();
        format!("`{}`", values.join("`, `"))
    }

    /// Finds the value that a path such as `acme/web` names whole. The path is not percent-encoded.
    pub fn named_by(&self, path: &str) -> Option<&Name> {
        self.values.iter().find(|value| match self.settings.ignore_case {
            // Unicode's folding would take the Kelvin sign for `k`, which no host does.
            true => value.eq_ignore_ascii_case(path),
            false => ***value == *path,
        })
    }

    /// The first half of the `limits` check. The refusal never quotes an argument's value, which
    /// may be sensitive.
    pub(crate) fn check(&self, tool: &Tool, arguments: &JsonObject) -> Result<(), Problem> {
        self.stays_inside(tool, arguments).map_err(|why| {
            let values = self.quoted();
            let advice = format!("In this project you may work on {values}, and nothing else.");
            Code::OutOfScope.because(format!("{why} {advice}")).by(Rule::Scope)
        })
    }

    fn stays_inside(&self, tool: &Tool, arguments: &JsonObject) -> Result<(), String> {
        let schema = &tool.definition.input_schema;
        if tool.unscoped && !self.settings.confines(schema) {
            return Ok(());
        }
        // The system may ignore such a key, or read it in place of one that was checked.
        if let Some(key) = arguments.keys().find(|key| !declares(schema, key)) {
            return Err(format!("`{key:.64}` is not an argument of this tool."));
        }
        let mut is_confined = false;
        for argument in &self.settings.arguments {
            let given = |key: &str| arguments.get(key).filter(|value| !value.is_null());
            let given: Vec<&Value> = argument.keys().filter_map(given).collect();
            if !given.is_empty() {
                self.check_argument(argument, &given)?;
                is_confined = true;
            }
        }
        match is_confined || tool.unscoped {
            true => Ok(()),
            false => Err("The call does not say what it works on.".to_owned()),
        }
    }

    fn check_argument(&self, argument: &ScopeArgument, given: &[&Value]) -> Result<(), String> {
        let is_inside = match given {
            [_] if argument.is_pair() => return Err(format!("`{argument}` needs both halves.")),
            [whole] => each(whole, |text| self.holds(text)),
            [Value::Array(one), Value::Array(other)] if one.len() * other.len() > MOST_PAIRS => {
                return Err(format!("`{argument}` names over {MOST_PAIRS} pairs."));
            }
            [first, second] => {
                each(first, |first| each(second, |second| self.holds_pair(first, second)))
            }
            _ => false,
        };
        is_inside.then_some(()).ok_or_else(|| format!("`{argument}` is out of scope."))
    }

    fn holds(&self, text: &str) -> bool {
        match text.contains("://") {
            true => self.holds_url(text),
            false => decoded(text).is_some_and(|path| self.named_by(&path).is_some()),
        }
    }

    fn holds_pair(&self, first: &str, second: &str) -> bool {
        let half = |text: &str| decoded(text).filter(|half| !half.contains('/'));
        let halves = half(first).zip(half(second));
        halves.is_some_and(|(first, second)| self.named_by(&format!("{first}/{second}")).is_some())
    }

    fn holds_url(&self, text: &str) -> bool {
        // A parser drops spaces and resolves dots, and the system's may do so differently.
        // It may also take its address from anywhere in the text.
        let is_single = |text: String| text.matches("://").count() == 1;
        let is_plain = !text.contains(char::is_whitespace) && decoded(text).is_some_and(is_single);
        let url = Url::parse(text).ok().filter(|url| {
            self.origins.contains(&url.origin())
                && url.username().is_empty()
                && url.password().is_none()
        });
        let Some(path) = url.filter(|_| is_plain).and_then(|url| decoded(url.path())) else {
            return false;
        };
        let path = path.strip_prefix('/').unwrap_or(&path);
        let names = |path: &str| self.named_by(path.strip_suffix(".git").unwrap_or(path)).is_some();
        match path.split_once("/-/") {
            Some((project, _)) => names(project),
            None => {
                let above = path.match_indices('/').filter_map(|(end, _)| path.get(..end));
                above.chain([path]).any(names)
            }
        }
    }
}

/// Whether a string, a number, or every element of a list that has some, passes as text.
fn each(value: &Value, passes: impl Fn(&str) -> bool) -> bool {
    let one = |value: &Value| match value {
        Value::String(text) => passes(text),
        Value::Number(number) => passes(number.as_str()),
        _ => false,
    };
    match value {
        Value::Array(items) => !items.is_empty() && items.iter().all(one),
        _ => one(value),
    }
}

/// Percent-decoded once. `None` if it could lead somewhere other than it seems to.
fn decoded(text: &str) -> Option<String> {
    let text = percent_decode_str(text).decode_utf8().ok()?;
    (!is_unclear(&text)).then(|| text.to_string())
}

/// Whether decoded text could lead somewhere other than it seems to.
pub(crate) fn is_unclear(text: &str) -> bool {
    // What is encoded twice climbs on a system that decodes twice.
    let again = percent_decode_str(text).decode_utf8_lossy();
    let climbs = again.split(['/', '?', '#', ';']).any(|segment| matches!(segment, "." | ".."));
    climbs || again.contains(|c: char| c == '\\' || c.is_control())
}
