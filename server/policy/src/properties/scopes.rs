//! Properties of scope matching, and of what a project changes at the door.

use bawwab_model::{Code, Engagement, Name, Principal, ScopeSettings, System, Tool, ToolResult};
use chrono::DateTime;
use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config as Runs, RngSeed},
};
use serde_json::{Value, from_value, json};

use super::{
    all_tools, config, naive, principal,
    random::{id, parts},
};
use crate::scope::{self, Scope};

const HOST: &str = "https://forge.example.com";
/// Each is a prefix, a case or a look-alike of another.
const WORDS: [&str; 7] = ["acme", "Acme", "acme-labs", "web", "web-secrets", "wiki", "wi\u{212a}i"];

fn word() -> impl Strategy<Value = &'static str> {
    select(&WORDS[..])
}

fn path() -> impl Strategy<Value = String> {
    (word(), word()).prop_map(|(owner, repo)| format!("{owner}/{repo}"))
}

fn settings(arguments: &[&str], ignore_case: bool) -> ScopeSettings {
    from_value(json!({"arguments": arguments, "ignore_case": ignore_case})).unwrap()
}

fn scope_of(values: &[String], ignore_case: bool) -> Scope {
    let system = json!({"mcp": {
        "transport": "http", "endpoint": format!("{HOST}/mcp"), "auth_kind": "none", "headers": {},
        "scope": settings(&["owner/repo", "id", "url"], ignore_case),
    }});
    let values: Vec<Name> = values.iter().map(|value| value.parse().unwrap()).collect();
    Scope::new(&from_value::<System>(system).unwrap(), &values).unwrap()
}

fn passes(scope: &Scope, arguments: Value) -> bool {
    let properties = json!({"owner": {}, "repo": {}, "id": {}, "url": {}, "title": {}});
    let tool: Tool = from_value(json!({
        "id": id("tol_1"), "connector_id": id("con_1"), "wire_name": "", "fingerprint": "",
        "definition": {"name": "get", "input_schema": {"properties": properties}},
        "policy": "read", "redact": [], "reviewed_at": DateTime::UNIX_EPOCH,
    }))
    .unwrap();
    scope.check(&tool, arguments.as_object().unwrap()).is_ok()
}

/// Every way in which a call can name a repository.
fn spellings(path: &str) -> Vec<Value> {
    let (owner, repo) = path.split_once('/').unwrap();
    let encoded: String = path.bytes().map(|byte| format!("%{byte:02x}")).collect();
    vec![
        json!({"owner": owner, "repo": repo, "title": "../anything"}),
        json!({"owner": owner, "repo": [repo, repo]}),
        json!({"id": path, "url": null}),
        json!({"id": encoded}),
        json!({"url": format!("{HOST}/{path}")}),
        json!({"url": format!("{HOST}/{path}.git")}),
        json!({"url": format!("{HOST}/{path}/pull/7?tab=files#top")}),
        json!({"url": format!("HTTPS://FORGE.example.com:443/{path}/-/issues/7")}),
    ]
}

proptest! {
    #![proptest_config(Runs { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Runs::default() })]

    #[test]
    fn a_call_passes_exactly_when_it_names_a_value_whole(
        values in vec(path(), 1..20), asked in path(), ignore_case in any::<bool>(),
    ) {
        let fold = |text: &str| if ignore_case { text.to_ascii_lowercase() } else { text.to_owned() };
        let is_inside = values.iter().any(|value| fold(value) == fold(&asked));
        let scope = scope_of(&values, ignore_case);
        prop_assert_eq!(scope.named_by(&asked).is_some(), is_inside);
        for call in spellings(&asked) {
            prop_assert_eq!(passes(&scope, call.clone()), is_inside, "{}", call);
        }
    }

    #[test]
    fn what_is_unclear_or_partly_outside_is_refused(inside in path(), outside in path()) {
        prop_assume!(!inside.eq_ignore_ascii_case(&outside));
        let scope = scope_of(std::slice::from_ref(&inside), true);
        let (owner, repo) = inside.split_once('/').unwrap();
        let mut calls = vec![
            json!({"title": "no scope argument"}),
            json!({"owner": owner}),
            json!({"id": inside, "repo": repo}),
            json!({"owner": inside, "repo": ""}),
            json!({"owner": owner, "repo": repo, "Repo": "other"}),
            json!({"owner": owner, "repo": repo, "id": outside}),
            json!({"id": [inside, outside]}),
            json!({"id": [[inside]]}),
            json!({"id": []}),
            json!({"id": {"path": inside}}),
            json!({"id": format!("{inside}/more")}),
            json!({"id": inside.replace('/', "%252F")}),
        ];
        for url in [
            format!("https://forge.example.com.evil.example/{inside}"),
            format!("https://forge.example.com@evil.example/{inside}"),
            format!("http://forge.example.com/{inside}"),
            format!("{HOST}:8443/{inside}"),
            format!("{HOST}/{outside}/-/{inside}"),
            format!("{HOST}/{outside}?/{inside}"),
            format!("{HOST}/{inside}/sub/-/issues"),
        ] {
            calls.push(json!({"url": url}));
        }
        for up in ["../", "%2e%2E/", "..%2f", "%252e%252e/", "..\\", ".\t./", "..;/"] {
            calls.push(json!({"url": format!("{HOST}/{inside}/{up}{up}{outside}")}));
            calls.push(json!({"url": format!("{HOST}/{outside}/{up}{up}{inside}")}));
        }
        for call in calls {
            prop_assert!(!passes(&scope, call.clone()), "{}", call);
        }
    }

    #[test]
    fn a_number_is_compared_as_its_text(value in 0..20_u32, asked in 0..20_u32) {
        let scope = scope_of(&[value.to_string()], false);
        prop_assert_eq!(passes(&scope, json!({"id": asked})), value == asked);
    }

    #[test]
    fn a_pasted_address_gives_the_value_that_it_names(path in path()) {
        for (argument, inner_page) in [("owner/repo", "tree/main"), ("id", "-/tree/main")] {
            let typed = [
                format!(" /{path}/ "),
                path.replace('/', "%2F"),
                format!("{HOST}/{path}.git"),
                format!("{HOST}/{path}/{inner_page}?tab=readme"),
                format!("git@forge.example.com:{path}.git"),
            ];
            let typed: Vec<Name> = typed.iter().map(|text| text.parse().unwrap()).collect();
            let cleaned = scope::clean(Some(&settings(&[argument], false)), &typed, "scope");
            prop_assert_eq!(json!(cleaned.unwrap()), json!([path]));
        }
    }

    #[test]
    fn discovery_offers_each_listed_value_once(paths in vec(path(), 0..9)) {
        let items: Vec<Value> = paths.iter().map(|path| json!({"full_name": path})).collect();
        let result = ToolResult::default().with_text(json!({"items": items}).to_string());
        let mut expected = Vec::new();
        for path in &paths {
            if !expected.contains(&path) {
                expected.push(path);
            }
        }
        let found = scope::options(&settings(&["id"], false), "items.full_name", &result, "").options;
        prop_assert_eq!(json!(found), json!(expected));
    }

    #[test]
    fn a_project_narrows_an_agent_to_what_it_was_given_and_adds_nothing(parts in parts()) {
        let engagement: Engagement = from_value(json!({
            "id": id("eng_1"), "project_id": id("prj_1"), "agent_id": id("agt_1"),
            "connectors": [{"slug": "a"}], "version": 1, "created_at": DateTime::UNIX_EPOCH,
        }))
        .unwrap();
        let (hirer, stranger) = (Some(engagement.project_id), from_value(id("prj_2")).unwrap());
        let mut parts = parts;
        parts.engagements.push(engagement);
        let config = config(&parts);
        for (slug, name) in all_tools() {
            let verdict = config.permit(Principal { project_id: hirer, ..principal() }, &format!("{slug}.{name}"));
            let verdict = verdict.map(|tool| (tool.connection_id(), tool.requirements().to_vec()));
            let expected = if slug == "a" { naive::door(&parts, slug, name) } else { Err(Code::NotGranted) };
            prop_assert_eq!(verdict.map_err(|refusal| refusal.code), expected, "{}.{}", slug, name);
        }
        let elsewhere = Principal { project_id: Some(stranger), ..principal() };
        prop_assert!(config.permitted(elsewhere).is_empty());
    }
}
