//! Tests of turning OpenAPI documents into tools.

use bawwab_model::{ToolDefinition, ToolPolicy};
use bawwab_policy::{Schema, review};
use serde_json::{Value, json};

use super::{Document, request_for, route::Route};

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
    let request = request_for(&tools[0], arguments.as_object().unwrap()).ok()?;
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
        ("swagger: '1.2'", "is not OpenAPI"),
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
    let xml = json!({"content": {"text/xml": {"schema": {"type": "object"}}}});
    for (item, cause) in [
        (taking(json!({"$ref": "https://schemas.invalid/a.json"})), "fetches no other document"),
        (taking(named("Missing")), "does not exist"),
        (taking(named("S0")), "expand to over"),
        (taking(deep), "nest over"),
        (taking(json!({"type": "file"})), "does not compile"),
        (json!({"get": {"parameters": header}}), "header `X-Role`"),
        (json!({"post": {"requestBody": xml}}), "not JSON, a form or a file"),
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

    let deep = json!({"style": "deepObject"});
    let decoded = |url: Option<String>| url.unwrap().replace("%5B", "[").replace("%5D", "]");
    assert_eq!(with(deep.clone(), json!({"amount][gt": 0})), None);
    assert_eq!(decoded(with(deep.clone(), json!(["a", "b"]))), "/v1/a?q[]=a&q[]=b");
    assert_eq!(decoded(with(deep, json!([{"a": {"b": [1]}}]))), "/v1/a?q[0][a][b][]=1");
    assert_eq!(with(json!({"explode": false}), json!({"a": 1})).unwrap(), "/v1/a?q=a%2C1");
    let declaring = json!({"schema": {"properties": {"page": {}, "q": {}}}});
    assert_eq!(with(declaring.clone(), json!({"page": 2})).unwrap(), "/v1/a?page=2");
    for other in [json!({"admin": true}), json!({"q": "b"})] {
        assert_eq!(with(declaring.clone(), other), None);
    }
}

#[test]
fn a_body_may_leave_out_what_is_read_only_however_it_inherits_that() {
    let base = json!({"properties": {"id": {"allOf": [named("Id")]}, "name": {}}});
    let schemas = json!({"Id": {"readOnly": true}, "Base": base});
    let required = json!(["id", "name"]);
    for schema in [
        json!({"allOf": [named("Base")], "required": required}),
        json!({"allOf": [named("Base"), {"required": required}]}),
        json!({"oneOf": [{"required": ["name"]}, {"required": ["name"]}], "discriminator": {}}),
    ] {
        let tools = import(json!({"/a": taking(schema)}), schemas.clone()).unwrap();
        let schema = Schema::compile(&tools[0].input_schema).unwrap();
        assert!(schema.check(&json!({"body": {"name": "A"}})).is_ok());
        assert!(schema.check(&json!({"body": {}})).is_err());
    }
}

#[test]
fn a_large_operation_loses_the_descriptions_of_what_it_refers_to() {
    for (length, is_kept) in [(1000, true), (300_000, false)] {
        let schemas = json!({"Pod": {"description": "a".repeat(length), "required": ["name"]}});
        let tools = import(json!({"/a": taking(named("Pod"))}), schemas).unwrap();
        let pod = &tools[0].input_schema["$defs"]["Pod"];
        assert_eq!((pod["description"].is_string(), &pod["required"]), (is_kept, &json!(["name"])));
    }
}

#[test]
fn a_description_that_every_operation_drops_still_counts_against_the_document() {
    let paths: Value = (0..30).map(|n| (format!("/{n}"), taking(named("Pod")))).collect();
    let schemas = json!({"Pod": {"description": "a".repeat(1 << 20)}});
    assert!(import(paths, schemas).unwrap_err().contains("expands to over"));
}

#[test]
fn a_text_body_keeps_its_schema_and_a_file_its_sensitive_mark_wherever_it_is_declared() {
    let tool = |media: &str, schema: Value| {
        let post = json!({"post": {"requestBody": {"content": {media: {"schema": schema}}}}});
        import(json!({"/a": post}), json!({})).unwrap().remove(0)
    };
    let text = json!({"type": "string", "format": "password"});
    assert_eq!(tool("text/plain", text.clone()).input_schema["properties"]["body"], text);

    let key = json!({"type": "string", "format": "binary", "writeOnly": true});
    let upload = tool("multipart/form-data", json!({"oneOf": [{"properties": {"key": key}}]}));
    let listed = &upload.input_schema["properties"]["body"]["oneOf"][0]["properties"]["key"];
    assert_eq!(listed["x-sensitive"], true);
    let arguments = json!({"body": {"key": {"base64": "c2VzYW1l"}}});
    let sent = request_for(&upload, arguments.as_object().unwrap()).unwrap().body.unwrap().bytes;
    assert!(String::from_utf8(sent).unwrap().contains("\r\n\r\nsesame\r\n"));
}

#[test]
fn swagger_s_parameters_forms_and_bodies_are_sent_as_it_describes_them() {
    let list = |place: &str, format: Value| json!({"name": "ids", "in": place, "type": "array", "collectionFormat": format});
    let token = |place: &str| json!({"name": "token", "in": place, "required": true, "description": "Authentication token."});
    let text = json!({"name": "text", "in": "formData", "type": "string", "required": true});
    let port = json!({"type": "object", "properties": {"port": {"type": "string", "format": "int-or-string"}}});
    let body = json!([{"name": "spec", "in": "body", "schema": {"$ref": "#/definitions/Port"}}]);
    let patches = ["application/json-patch+json", "application/merge-patch+json"];
    let item = json!({
        "parameters": [{"$ref": "#/parameters/ids"}],
        "get": {"parameters": [token("query"), list("query", json!("multi"))]},
        "post": {"parameters": [token("header"), text, list("formData", json!("pipes"))]},
        "put": {"parameters": body},
        "patch": {"parameters": body, "consumes": patches},
    });
    let shared = json!({"ids": list("query", Value::Null)});
    let document = json!({"swagger": "2.0", "paths": {"/a": item}, "parameters": shared, "definitions": {"Port": port}});
    let tools = Document::read(document).unwrap().tools().unwrap();
    let form = "application/x-www-form-urlencoded";
    for (tool, (arguments, ids, media_type, sent)) in tools.iter().zip([
        (json!({"ids": [1, 2]}), vec!["1", "2"], "", ""),
        (json!({"body": {"text": "a b", "ids": [1, 2]}}), vec![], form, "text=a+b&ids=1%7C2"),
        (
            json!({"ids": [1, 2], "body": {"port": 80}}),
            vec!["1,2"],
            "application/json",
            r#"{"port":80}"#,
        ),
        (json!({"body": {}}), vec![], patches[1], "{}"),
    ]) {
        Schema::compile(&tool.input_schema).unwrap().check(&arguments).unwrap();
        let request = request_for(tool, arguments.as_object().unwrap()).unwrap();
        assert_eq!(Vec::from_iter(request.query.iter().map(|it| &it.1)), ids);
        let body = request.body.map(|it| (it.media_type, it.bytes)).unwrap_or_default();
        assert_eq!(body, (media_type.to_owned(), sent.into()));
    }
    assert_eq!(tools.len(), 4);
    assert!(Schema::compile(&tools[1].input_schema).unwrap().check(&json!({"body": {}})).is_err());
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
    let file = json!({"name": "f", "in": "formData", "type": "file", "collectionFormat": "csv"});
    let swagger = json!({"swagger": "2.0", "consumes": ["*/*"], "paths": {"/a": {"post": {"parameters": [file]}}}});
    bawwab_fuzz::documents(&[json, swagger], |document| check(document.clone()));
    let yaml = "openapi: 3.1\npaths:\n  /a/{b}: &a\n    get: {summary: 'A'}\n  /c: *a\n";
    bawwab_fuzz::texts(&[yaml], |text| check(text.into()));
}
