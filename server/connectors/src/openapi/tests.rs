//! Tests of turning OpenAPI documents into tools.

use bawwab_model::{ToolDefinition, ToolPolicy};
use bawwab_policy::{Schema, review};
use serde_json::{Value, json};

use super::{Document, Route};

fn import(paths: Value, schemas: Value) -> Result<Vec<ToolDefinition>, String> {
    let document = json!({"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}});
    Document::read(document)?.tools()
}

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn taking(schema: Value) -> Value {
    json!({"post": {"requestBody": {"content": {"application/json": {"schema": schema}}}}})
}

fn url(path: &str, parameters: Value, arguments: Value) -> Option<String> {
    let tools = import(json!({path: {"get": {"parameters": parameters}}}), json!({})).unwrap();
    let request = Route::of(&tools[0]).unwrap().request(arguments.as_object().unwrap()).ok()?;
    let url = request.url_under(&"https://example.com/v1".parse().unwrap()).ok()?;
    Some(url.as_str().replace("https://example.com", ""))
}

#[test]
fn yaml_as_windows_saves_it_gives_the_same_tools_as_json() {
    let yaml = "\u{feff}openapi: 3.1\r\npaths:\r\n  /a:\r\n    get:\r\n      description: |\r\n        \
        One\r\n        Two\r\n      parameters:\r\n        - {name: y, in: query, schema: {enum: [no, 2]}}\r\n      \
        responses:\r\n        200: {description: Fine}\r\n";
    let parameters = json!([{"name": "y", "in": "query", "schema": {"enum": ["no", 2]}}]);
    let get = json!({"description": "One\nTwo\n", "parameters": parameters});
    let from_json = import(json!({"/a": {"get": get}}), json!({})).unwrap();
    assert_eq!(Document::read(yaml.into()).unwrap().tools().unwrap(), from_json);
}

#[test]
fn what_is_not_a_document_is_refused_with_the_cause() {
    let lines = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    let aliases = format!("openapi: 3.0.0\na0: &a0 [x]\n{}", lines.collect::<String>());
    for (text, cause) in [
        ("<html>Sign in</html>", "is not OpenAPI"),
        ("swagger: '2.0'", "Swagger 2.0"),
        ("{\"openapi\": \"3.0.0\"", "JSON or YAML"),
        ("openapi: 3.0.0", "no operations"),
        (aliases.as_str(), "JSON or YAML"),
    ] {
        let error = Document::read(text.into()).and_then(|it| it.tools()).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let paths: Value = (0..2001).map(|n| (format!("/{n}"), json!({"get": {}}))).collect();
    assert_eq!(import(paths, json!({})).unwrap_err(), "has over 2000 operations");
}

#[test]
fn each_operation_has_its_own_name_and_its_methods_policy() {
    let same = json!({"operationId": "pets/save"});
    let paths = json!({"/pets/{id}": {"get": {}, "post": same, "put": same, "delete": {}}});
    let tools = import(paths, json!({})).unwrap();
    let found: Vec<_> = tools
        .iter()
        .map(|it| (it.name.as_str(), bawwab_policy::hints::suggested_policy(it)))
        .collect();
    let expected = [
        ("get_pets_id", ToolPolicy::Read),
        ("pets_save", ToolPolicy::Approve),
        ("pets_save_2", ToolPolicy::Approve),
        ("delete_pets_id", ToolPolicy::Block),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_schema_may_refer_to_itself_and_use_the_words_of_3_0() {
    let node = json!({
        "type": "object", "required": ["id", "size"],
        "properties": {
            "id": {"type": "string", "readOnly": true},
            "size": {"type": "number", "minimum": 0, "exclusiveMinimum": true, "nullable": true},
            "children": {"type": "array", "items": named("Node")},
        },
    });
    let tools = import(json!({"/nodes": taking(named("Node"))}), json!({"Node": node})).unwrap();
    let schema = Schema::compile(&tools[0].input_schema).unwrap();
    let fits = |size: Value| {
        schema.check(&json!({"body": {"size": 1, "children": [{"size": size}]}})).is_ok()
    };
    assert_eq!([json!(2), json!(null), json!(0), json!("2")].map(fits), [true, true, false, false]);
}

#[test]
fn a_bad_operation_says_why_and_spoils_no_other() {
    let fanned = |n: u32| json!({"allOf": vec![named(&format!("S{}", n + 1)); 8]});
    let mut schemas: Value = (0..10).map(|n| (format!("S{n}"), fanned(n))).collect();
    schemas["S10"] = json!({"type": "string"});
    let deep = (0..30).fold(json!({}), |inner, _| json!({"items": inner}));
    let header = json!([{"name": "X-Role", "in": "header", "required": true}]);
    let upload = json!({"required": true, "content": {"multipart/form-data": {}}});
    for (item, cause) in [
        (taking(json!({"$ref": "https://schemas.invalid/a.json"})), "fetches no other document"),
        (taking(named("Missing")), "does not exist"),
        (taking(named("S0")), "expand to over"),
        (taking(deep), "nest over"),
        (taking(json!({"type": "file"})), "does not compile"),
        (json!({"get": {"parameters": header}}), "header `X-Role`"),
        (json!({"post": {"requestBody": upload}}), "neither JSON nor a form"),
        (
            json!({"post": {"requestBody": {"content": {"text/xml": {}}}}}),
            "neither JSON nor a form",
        ),
    ] {
        let tools = import(json!({"/bad": item, "/good": {"get": {}}}), schemas.clone()).unwrap();
        let defect = review::defect(&tools[0]).unwrap();
        assert!(defect.contains(cause), "{defect}");
        assert_eq!(review::defect(&tools[1]), None);
    }
}

#[test]
fn a_path_parameter_stays_within_its_segment() {
    let with =
        |name: &str| url("/files/{name}/v{n}.json", json!([]), json!({"name": name, "n": 2}));
    assert_eq!(with("a b/c?d#{n}").unwrap(), "/v1/files/a%20b%2Fc%3Fd%23%7Bn%7D/v2.json");
    for name in ["", "..", "../../admin", "%2e%2e"] {
        assert_eq!(with(name), None, "{name}");
    }
    assert_eq!(url("/../admin", json!([]), json!({})), None);
}

#[test]
fn a_query_parameter_is_written_in_its_style_and_sets_no_other() {
    let with = |mut parameter: Value, value: Value| {
        (parameter["name"], parameter["in"]) = (json!("q"), json!("query"));
        url("/{q}", json!([parameter]), json!({"q": "a", "q_": value}))
    };
    assert_eq!(with(json!({}), json!([1, "&b=2"])).unwrap(), "/v1/a?q=1&q=%26b%3D2");
    assert_eq!(with(json!({"explode": false}), json!([1, 2])).unwrap(), "/v1/a?q=1%2C2");
    assert_eq!(with(json!({"style": "deepObject"}), json!({"b": 1})).unwrap(), "/v1/a?q%5Bb%5D=1");
    assert_eq!(with(json!({}), json!(null)).unwrap(), "/v1/a");
    assert_eq!(with(json!({}), json!({"admin": true})), None);
}

#[test]
fn a_fuzzed_document_gives_tools_that_have_a_route_or_say_why_not() {
    let check = |source: Value| {
        let tools = Document::read(source).and_then(|it| it.tools()).unwrap_or_default();
        for (place, tool) in tools.iter().enumerate() {
            assert!(review::defect(tool).is_some() || Route::of(tool).is_ok());
            assert!(tools[..place].iter().all(|earlier| earlier.name != tool.name));
        }
    };
    let id =
        json!({"name": "id", "in": "path", "schema": {"minimum": 1, "exclusiveMinimum": true}});
    let query = json!({"name": "q", "in": "query", "style": "deepObject", "required": true});
    let pet = json!({
        "nullable": true, "required": ["id"], "allOf": [{"type": "object"}],
        "properties": {"id": {"readOnly": true}, "parent": named("Pet")},
    });
    let paths = json!({
        "/pets": taking(named("Pet")),
        "/pets/{id}": {"parameters": [id], "get": {"operationId": "a", "parameters": [query]}},
        "/animals/{id}": {"$ref": "#/paths/~1pets~1{id}"},
    });
    let json = json!({"openapi": "3.0.3", "paths": paths, "components": {"schemas": {"Pet": pet}}});
    bawwab_fuzz::documents(&[json], |document| check(document.clone()));
    let yaml = "openapi: 3.1\npaths:\n  /a/{b}: &a\n    get: {summary: 'A'}\n  /c: *a\n";
    bawwab_fuzz::texts(&[yaml], |text| check(text.into()));
}
