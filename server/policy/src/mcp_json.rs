//! Reading the `mcp.json` of Claude, Cursor or VS Code, as people save it.

use std::{collections::BTreeMap, sync::LazyLock};

use bawwab_model::{Address, AuthKind, JsonObject, SecretValue, Slug, is_reserved_header, trim};
use regex::{Captures, Regex};
use serde_json::Value;

use crate::recognise::{is_credential, secrets_in};

const MOST_SERVERS: usize = 100;
const SHORTEST_TOKEN: usize = 8;
/// Where clients keep their servers. VS Code's settings have the last two.
const PLACES: [&str; 4] = ["/mcpServers", "/servers", "/mcp/servers", "/mcp.servers"];

/// Claude Code also keeps servers under each project, beside the names of those that are off.
const PROJECTS: &str = "projects";
const DISABLED: &str = "disabledMcpServers";
/// Settings that Bawwab has no use for, or asks for when an admin signs in.
const LEFT_OUT: [&str; 5] = ["envFile", "cwd", "headersHelper", "oauth", "auth"];

/// A client's variable, such as `${input:token}`, `${env:HOME}` or `${PORT:-80}`.
#[expect(clippy::expect_used, reason = "the pattern is fixed, and tested")]
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{[^}]*?(?::-([^}]*))?\}").expect("a valid pattern"));

/// One of a file's servers.
#[derive(Debug)]
pub struct Server {
    pub name: String,
    /// How it is reached, or why it cannot be imported.
    pub way: Result<Way, String>,
    /// Its token, if the file has that and does not only refer to it.
    pub token: Option<SecretValue>,
    /// What of it was left out.
    pub notes: Vec<String>,
}

/// How a server is reached.
#[derive(Debug, PartialEq)]
pub enum Way {
    Remote(Remote),
    Local(Local),
}

/// A server that is reached over HTTP.
#[derive(Debug, PartialEq)]
pub struct Remote {
    pub url: Address,
    pub auth_kind: AuthKind,
    pub auth_header: Option<String>,
    pub auth_prefix: Option<String>,
    pub headers: BTreeMap<String, String>,
}

/// A server that is started as a program. It serialises as `--stdio-servers` declares one.
#[derive(Debug, PartialEq, serde::Serialize)]
pub struct Local {
    pub command: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credential_env: Option<String>,
}

/// Returns only those parts of a file that are about servers. Claude Code's has its history too.
pub fn essentials(text: &str) -> Result<String, String> {
    fn keep(holder: &mut Value) {
        let Some(fields) = holder.as_object_mut() else { return };
        let is_needed =
            |name: &str| PLACES.iter().any(|place| place.split('/').nth(1) == Some(name));
        fields.retain(|name, it| {
            is_needed(name) || [PROJECTS, DISABLED].contains(&&**name) || is_server(it)
        });
        let projects = fields.get_mut(PROJECTS).and_then(Value::as_object_mut);
        projects.into_iter().flat_map(JsonObject::values_mut).for_each(keep);
    }
    let mut file = parse(text)?;
    keep(&mut file);
    Ok(file.to_string())
}

/// A server's instructions often show it in a Markdown fence, or only what goes inside the braces.
fn parse(text: &str) -> Result<Value, String> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    let lines = lines.map(|line| if trim(line).starts_with("```") { "" } else { line });
    let text = Vec::from_iter(lines).join("\n");
    let parse = |text: &str| jsonc_parser::parse_to_serde_value::<Value>(text, &Default::default());
    parse(&text).or_else(|error| parse(&format!("{{{text}\n}}")).or(Err(error))).map_err(|error| {
        format!("is not JSON at line {}, column {}", error.line_display(), error.column_display())
    })
}

fn is_server(entry: &Value) -> bool {
    ["url", "command"].iter().any(|name| entry.get(name).is_some())
}

/// Lists a file's servers. An error is worded to follow the file's name, and quotes none of it.
pub fn read(text: &str) -> Result<Vec<Server>, String> {
    let file = parse(text)?;
    let projects = file.get(PROJECTS).and_then(Value::as_object).into_iter().flatten();
    let mut entries = Vec::new();
    for holder in [&file].into_iter().chain(projects.map(|(_, project)| project)) {
        let disabled = list(holder.get(DISABLED));
        let servers =
            PLACES.iter().filter_map(|place| holder.pointer(place)?.as_object()).flatten();
        entries.extend(servers.map(|(name, entry)| (name, entry, disabled.contains(name))));
    }
    if entries.is_empty() {
        let bare = file.as_object().into_iter().flatten().filter(|(_, entry)| is_server(entry));
        entries.extend(bare.map(|(name, entry)| (name, entry, false)));
    }
    match entries.len() {
        0 => Err("has no server under `mcpServers` or `servers`".to_owned()),
        1..=MOST_SERVERS => Ok(entries.into_iter().map(Server::read).collect()),
        _ => Err(format!("has more than {MOST_SERVERS} servers")),
    }
}

impl Server {
    fn read((name, entry, is_disabled): (&String, &Value, bool)) -> Self {
        let (name, way) = (format!("{:.200}", trim(name)), Err(String::new()));
        let mut server = Self { name, way, token: None, notes: Vec::new() };
        server.way = server.way_in(&entry.as_object().cloned().unwrap_or_default(), is_disabled);
        server
    }

    /// Makes a slug of its name, if that has any Latin letters or digits.
    pub fn slug(&self) -> Option<Slug> {
        let words = self.name.split(|it: char| !it.is_ascii_alphanumeric());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let slug = format!("{:.40}", words.join("-"));
        let slug = slug.trim_end_matches('-');
        slug.parse().ok().or_else(|| format!("{slug}-mcp").parse().ok())
    }

    fn way_in(&mut self, entry: &JsonObject, is_disabled: bool) -> Result<Way, String> {
        let text = |name: &str| entry.get(name).and_then(Value::as_str).map(trim);
        let is = |name: &str, truth: bool| entry.get(name) == Some(&Value::Bool(truth));
        let (words, env) =
            (command_line(text("command"), list(entry.get("args"))), pairs(entry.get("env")));
        let unused = LEFT_OUT.into_iter().filter(|name| entry.contains_key(*name));
        self.notes.extend(unused.map(|name| format!("its `{name}` is left out")));
        if is_disabled || is("disabled", true) || is("enabled", false) {
            Err("it is switched off in the file".to_owned())
        } else if let Some(url) = text("url").or(text("serverUrl")).or(text("httpUrl")) {
            let signs_in = entry.contains_key("oauth") || entry.contains_key("auth");
            self.remote(url, pairs(entry.get("headers")), &BTreeMap::new(), signs_in)
        } else if let Some((url, headers)) = behind_bridge(&words) {
            // The bridge's usual purpose is to sign in.
            let signs_in = headers.is_empty();
            self.remote(url, headers, &env, signs_in)
        } else if let Some((command, args)) = words.split_first() {
            Ok(Way::Local(self.local(command, args, env)))
        } else {
            Err("it has neither a `url` nor a `command`".to_owned())
        }
    }

    fn remote(
        &mut self,
        url: &str,
        given: BTreeMap<String, String>,
        env: &BTreeMap<String, String>,
        signs_in: bool,
    ) -> Result<Way, String> {
        let url = Some(filled(url, env)).filter(|url| !VARIABLE.is_match(url));
        let url = url.ok_or("its address has a variable, whose value the file lacks")?;
        let url = url.parse().map_err(|flaw| format!("its address {flaw}"))?;
        let auth_kind = if signs_in { AuthKind::Oauth } else { AuthKind::None };
        let mut remote = Remote {
            url,
            auth_kind,
            auth_header: None,
            auth_prefix: None,
            headers: BTreeMap::new(),
        };
        let mut headers: BTreeMap<_, _> =
            given.iter().map(|(name, it)| (trim(name).to_owned(), filled(trim(it), env))).collect();
        let is_authorization = |name: &String| name.eq_ignore_ascii_case("authorization");
        let first = headers.keys().find(|name| is_authorization(name)).cloned();
        if let Some((name, value)) = take_token(&mut headers, first) {
            let (prefix, token) = scheme_and_token(&value);
            let (kind, usual_header, usual_prefix) = match is_authorization(&name) {
                true => (AuthKind::Bearer, "authorization", "bearer"),
                false => (AuthKind::ApiKey, "x-api-key", ""),
            };
            let unusual =
                |it: &str, usual| (!it.eq_ignore_ascii_case(usual)).then(|| it.to_owned());
            (remote.auth_kind, remote.auth_header) = (kind, unusual(&name, usual_header));
            self.keep_token(token);
            // A variable alone stands for a token, which nearly always follows `Bearer`.
            let is_unknown = prefix.is_empty() && self.token.is_none();
            remote.auth_prefix = unusual(prefix, usual_prefix).filter(|_| !is_unknown);
        }
        for (name, value) in headers {
            if VARIABLE.is_match(&value) || is_reserved_header(&name.to_lowercase()) {
                self.notes.push(format!("its header `{name:.64}` is left out"));
            } else {
                remote.headers.insert(name, value);
            }
        }
        Ok(Way::Remote(remote))
    }

    fn local(&mut self, command: &str, args: &[String], env: BTreeMap<String, String>) -> Local {
        let none = BTreeMap::new();
        let mut env = env.into_iter().map(|(name, it)| (name, filled(&it, &none))).collect();
        let credential_env = take_token(&mut env, None).map(|(name, token)| {
            self.keep_token(&token);
            name
        });
        let (command, args) = (filled(command, &none), args.iter().map(|it| filled(it, &none)));
        let local = Local { command, args: args.collect(), env, credential_env };
        let texts = [&local.command].into_iter().chain(&local.args).chain(local.env.values());
        if texts.into_iter().any(|text| VARIABLE.is_match(text)) {
            self.notes.push("it has variables, which the operator must replace".to_owned());
        }
        let others = local.env.iter().filter(|(name, value)| is_credential(name, value));
        let others =
            others.map(|(name, _)| format!("its `{name:.64}` stays in the operator's file"));
        self.notes.extend(others);
        if local.args.iter().any(|arg| has_credential(arg)) {
            self.notes.push("a credential in its `args` stays in the operator's file".to_owned());
        }
        local
    }

    fn keep_token(&mut self, token: &str) {
        let is_placeholder = VARIABLE.is_match(token)
            || token.starts_with('<')
            || token.to_lowercase().starts_with("your");
        self.token = SecretValue::try_from(token.to_owned()).ok().filter(|_| !is_placeholder);
    }
}

/// Takes out the value that is named `first`, or else the first that is a credential.
fn take_token(
    values: &mut BTreeMap<String, String>,
    first: Option<String>,
) -> Option<(String, String)> {
    let tokens = values.iter().filter(|(name, value)| {
        // A variable is judged by its place, as if it had a value that could be a key.
        let value = VARIABLE.replace_all(value, "0123456789");
        value.len() >= SHORTEST_TOKEN && is_credential(name, &value)
    });
    // A key's id is no secret, though it looks like one.
    let likeliest =
        tokens.map(|(name, _)| name).min_by_key(|name| name.to_lowercase().ends_with("id"));
    let name = first.or(likeliest.cloned())?;
    values.remove_entry(&name)
}

/// Splits a header's value, such as `Bearer <token>`. The scheme is empty if it has none.
fn scheme_and_token(value: &str) -> (&str, &str) {
    let parts = value.split_once(char::is_whitespace);
    let is_scheme = |word: &str| word.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    parts
        .filter(|(word, _)| is_scheme(word) && !word.eq_ignore_ascii_case("your"))
        .map_or(("", value), |(word, rest)| (word, trim(rest)))
}

/// Whether an argument has a key, such as `--api-key=…`, or is an address with a password.
fn has_credential(argument: &str) -> bool {
    let (flag, value) = argument.split_once('=').unwrap_or(("", argument));
    let login =
        value.split_once("://").and_then(|(_, rest)| rest.split('/').next()?.rsplit_once('@'));
    login.is_some_and(|(login, _)| login.contains(':'))
        || !secrets_in(value).is_empty()
        || is_credential(flag.trim_start_matches('-'), value) && !flag.is_empty()
}

/// Cursor also takes a whole line as its `command`. A path may have spaces of its own.
fn command_line(command: Option<&str>, args: Vec<String>) -> Vec<String> {
    let is_line =
        |it: &str| args.is_empty() && !it.split(' ').next().unwrap_or(it).contains(['/', '\\']);
    let words: Vec<&str> = match command.filter(|it| !it.is_empty()) {
        Some(line) if is_line(line) => line.split_whitespace().collect(),
        Some(program) => vec![program],
        None => return Vec::new(),
    };
    words.into_iter().map(str::to_owned).chain(args).collect()
}

/// Replaces each variable that `env` has, or that has a default. Bawwab's own environment is never
/// read, or a stranger's file could have it sent anywhere.
fn filled(text: &str, env: &BTreeMap<String, String>) -> String {
    let value = |found: &Captures<'_>| {
        let whole = found.get_match().as_str();
        let given = env.get(whole.trim_start_matches("${").trim_end_matches('}'));
        given.map(String::as_str).or(found.get(1).map(|it| it.as_str())).unwrap_or(whole).to_owned()
    };
    VARIABLE.replace_all(text, value).into_owned()
}

/// Finds the address and headers behind `mcp-remote`, which clients without HTTP start locally.
fn behind_bridge(args: &[String]) -> Option<(&str, BTreeMap<String, String>)> {
    let bridge = args.iter().position(|arg| arg.split('@').next() == Some("mcp-remote"))?;
    let url = args.iter().skip(bridge).find(|arg| arg.starts_with("http"))?;
    let headers = args.array_windows().filter(|[flag, _]| flag == "--header");
    let headers = headers.filter_map(|[_, header]| header.split_once(':'));
    Some((url, headers.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()))
}

fn list(items: Option<&Value>) -> Vec<String> {
    items.and_then(Value::as_array).into_iter().flatten().filter_map(as_text).collect()
}

fn pairs(object: Option<&Value>) -> BTreeMap<String, String> {
    let pairs = object.and_then(Value::as_object).into_iter().flatten();
    pairs.filter_map(|(name, value)| Some((name.clone(), as_text(value)?))).collect()
}

/// VS Code takes numbers where others want text.
fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "the tests read the tokens that were found")]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    const SHOP: &str =
        r#""shop": {"url": "https://a.example/mcp", "headers": {"Authorization": "Bearer k-1"}}"#;

    fn only(text: &str) -> (Way, Option<String>) {
        let [server] = <[Server; 1]>::try_from(read(text).unwrap()).unwrap();
        (server.way.unwrap(), server.token.map(|it| it.0.expose_secret().to_owned()))
    }

    fn sent_as(header: &str) -> (AuthKind, Option<String>, Option<String>, Option<String>) {
        let entry = format!(r#""a": {{"url": "https://a.example", "headers": {{{header}}}}}"#);
        let (Way::Remote(it), token) = only(&entry) else { panic!("it is local") };
        assert!(it.headers.is_empty());
        (it.auth_kind, it.auth_header, it.auth_prefix, token)
    }

    #[test]
    fn every_clients_way_of_saving_a_server_reads_the_same() {
        let bridged = r#"{"mcpServers": {"shop": {"command": "npx", "env": {"T": "Bearer k-1"},
            "args": ["-y", "mcp-remote@latest", "https://a.example/mcp", "--header", "Authorization:${T}"]}}}"#;
        for text in [
            format!("{{\"mcpServers\": {{{SHOP}}}}}"),
            format!(
                "\u{feff}{{\r\n// Ours: https://a.example\r\n\"servers\": {{{SHOP},}}, /* no */ \"inputs\": [],}}"
            ),
            format!("{{\"editor.tabSize\": 2, \"mcp\": {{\"servers\": {{{SHOP}}}}}}}"),
            format!("{{\"projects\": {{\"/src\": {{\"mcpServers\": {{{SHOP}}}}}}}}}"),
            format!("\"mcpServers\": {{{SHOP}}} // pasted"),
            format!("```json\n{{{}}}\n```", SHOP.replace("Bearer ", "Bearer\u{a0}")),
            essentials(&format!("{{\"history\": [1], \"servers\": {{{SHOP}}}}}")).unwrap(),
            bridged.to_owned(),
        ] {
            assert_eq!(only(&text), only(SHOP), "{text}");
        }
        assert_eq!(only(SHOP).1.unwrap(), "k-1");
    }

    #[test]
    fn a_token_is_sent_as_the_client_sent_it() {
        let some = |text: &str| Some(text.to_owned());
        let (bearer, key) = (AuthKind::Bearer, AuthKind::ApiKey);
        assert_eq!(
            sent_as(r#""authorization": "token k""#),
            (bearer, None, some("token"), some("k"))
        );
        assert_eq!(sent_as(r#""Authorization": "k""#), (bearer, None, some(""), some("k")));
        assert_eq!(sent_as(r#""Authorization": "Bearer ${input:t}""#), (bearer, None, None, None));
        assert_eq!(sent_as(r#""X-API-Key": "k-12345678""#), (key, None, None, some("k-12345678")));
        assert_eq!(sent_as(r#""X-Token": "${env:T}""#), (key, some("X-Token"), None, None));
    }

    #[test]
    fn a_local_servers_token_leaves_its_environment() {
        let entry = r#""a": {"command": "x", "args": ["${PORT:-80}"], "env": {"N": 1, "A_TOKEN": "k-12345678"}}"#;
        let (Way::Local(local), token) = only(entry) else { panic!("it is remote") };
        let declared =
            r#"{"command":"x","args":["80"],"env":{"N":"1"},"credential_env":"A_TOKEN"}"#;
        assert_eq!(serde_json::to_string(&local).unwrap(), declared);
        assert_eq!(token.unwrap(), "k-12345678");
    }

    #[test]
    fn a_stand_in_a_setting_or_a_keys_id_is_not_taken_for_the_token() {
        for value in ["<your api key>", "Bearer YOUR_ACCESS_TOKEN"] {
            let (_, _, prefix, token) = sent_as(&format!(r#""Authorization": "{value}""#));
            assert_eq!((prefix, token), (None, None), "{value}");
        }
        let env = r#"{"AUTH_MODE": "oauth", "AWS_ACCESS_KEY_ID": "id-12345678", "AWS_SECRET_ACCESS_KEY": "k-12345678"}"#;
        let (way, token) = only(&format!(r#""a": {{"command": "npx -y x", "env": {env}}}"#));
        assert!(matches!(way, Way::Local(it) if it.args == ["-y", "x"]));
        assert_eq!(token.unwrap(), "k-12345678");
        let arguments =
            ["--api-key=k-12345678", "postgresql://app:pw@db/x", "--port=80", "/srv/a@b"];
        assert_eq!(arguments.map(has_credential), [true, true, false, false]);
    }

    #[test]
    fn no_error_about_a_fuzzed_file_quotes_its_token() {
        bawwab_fuzz::bytes(&[format!("{{\"servers\": {{{SHOP}}}}}")], |bytes| {
            let error = read(&String::from_utf8_lossy(bytes)).err().unwrap_or_default();
            assert!(!error.contains("k-1"), "{error}");
        });
    }
}
