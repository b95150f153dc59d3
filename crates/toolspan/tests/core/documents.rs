//! Specs as people save them, and files that are no spec.

use insta::assert_snapshot;
use serde_json::json;
use toolspan::{DiagnosticCode, Dialect, Options, Toolset};

use crate::support::{names, notes, parse};

const YAML: &str = "\
openapi: 3.0.3
paths:
  /cafés:
    get:
      operationId: list
      description: |
        Lists cafés.
        All of them.
      parameters:
        - {name: city, in: query, required: true, schema: {type: string, maxLength: 9}}
";

fn definitions(bytes: &[u8]) -> String {
    Toolset::parse(bytes, Options::default()).unwrap().definitions(Dialect::Anthropic, false)
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn ordinary_files_give_the_same_tools_as_clean_ones() {
    let clean = definitions(YAML.as_bytes());
    assert!(clean.contains(r"Lists caf\u00e9s. All of them.") && clean.contains(r#""required":["city"]"#));
    let parameter = json!({ "name": "city", "in": "query", "required": true, "schema": { "type": "string", "maxLength": 9 } });
    let operation = json!({ "operationId": "list", "description": "Lists cafés.\nAll of them.", "parameters": [parameter] });
    let as_json = serde_json::to_string_pretty(
        &json!({ "openapi": "3.0.3", "paths": { "/cafés": { "get": operation } } }),
    )
    .unwrap();
    let texts = [
        YAML.replace('\n', "\r\n"),
        YAML.replace('\n', "\r"),
        format!("\u{feff}{YAML}"),
        format!("%YAML 1.2\n---\n{YAML}...\n---\n"),
        YAML.replace("openapi: 3.0.3", "openapi:\t3.0\t"),
        YAML.replace("Id: list", "Id: ' list '").replace("get:", "GET:").replace("in: query", "in: Query"),
        YAML.replace("required: true", "required: 'true'").replace("maxLength: 9", "maxLength: '9'"),
        YAML.replace("      operationId: list\n", &"      operationId: list\n".repeat(2)),
        as_json.replace("  ", "\t").replace('\n', "\r\n"),
        as_json.replace('/', "\\/").replace('é', "\\u00e9"),
        format!("\u{feff}\n {as_json}"),
    ];
    let encoded =
        [utf16(YAML, u16::to_le_bytes), utf16(YAML, u16::to_be_bytes), utf16(&as_json, u16::to_le_bytes)];
    for file in texts.map(String::into_bytes).into_iter().chain(encoded) {
        assert_eq!(definitions(&file), clean, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn repeated_sections_lose_no_operation_and_a_real_clash_is_named() {
    let text = "\
openapi: 3.1.0
paths:
  /a: {get: {operationId: one, parameters: [{$ref: '#/components/parameters/P'}]}}
  /a: {post: {operationId: two}}
components: {parameters: {P: {name: p, in: query}}}
paths:
  /b: {get: {operationId: old, operationId: three}}
components: {schemas: {}}
";
    let tools = parse(&text.into(), json!({}));
    assert_eq!(names(&tools), ["one", "two", "three"]);
    assert_eq!(tools.get("one").unwrap().arguments()[0].name, "p");
    let clash = tools.diagnostics().into_iter().find(|note| note.message.contains("`operationId`")).unwrap();
    let place = clash.location.unwrap();
    assert_eq!((clash.code, place.line, place.column), (DiagnosticCode::DuplicateKey, 7, 32));
    assert_eq!(place.pointer, "/paths/~1b/get/operationId");
}

#[test]
fn bad_input_gets_one_error_with_its_cause_and_place() {
    let files: [&[u8]; 16] = [
        b"```yaml\nopenapi: 3.1.0\n```",
        b"{\n  // old\n  \"openapi\": \"3.1.0\"}",
        b"openapi: 3.1.0\npaths:\n\xc2\xa0\xc2\xa0/a: {}",
        b"openapi:\xc2\xa03.1.0\npaths: {}",
        b"",
        b"[1]",
        b"./openapi.yaml",
        br#"{"message": "Not Found"}"#,
        b"\n<!DOCTYPE html><title>Sign in</title>",
        b"info: {}\nopenapi: 4.0.0",
        b"openapi: 3.1.0\npaths: [a]",
        b"openapi: 3.1.0\n---\nopenapi: 3.0.0",
        b"openapi: 3.1.0\npaths:\n\t/a: {}",
        b"{\n  \"openapi\": \"3.1.0\",\n}",
        b"{\"paths\": {\"/a\": {\"get\": {\"responses\": {\"200\" 1}}}}}",
        b"openapi: 3.1.0\ninfo: caf\xe9",
    ];
    let mut messages = Vec::new();
    for file in files {
        let error = Toolset::parse(file, Options::default()).unwrap_err();
        messages.push(format!("{:?}: {error}", error.kind()));
    }
    assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_flaw_costs_only_the_part_that_has_it() {
    let text = "\
openapi: 3.1.0
paths:
  /a:
    get: not an operation
    put:
      operationId: kept
      parameters:
        - {in: query}
        - {name: size, in: query, schema: {type: whole, minimum: low, maximum: 5}}
        - {name: gone, in: query, schema: {$ref: '#/nowhere'}}
";
    let tools = parse(&text.into(), json!({}));
    assert_eq!(
        tools.get("kept").unwrap().input_schema(),
        r#"{"type":"object","properties":{"size":{"maximum":5},"gone":{}}}"#
    );
    let lines: Vec<_> =
        tools.diagnostics().into_iter().map(|note| (note.code, note.location.unwrap().line)).collect();
    use DiagnosticCode::{BrokenReference, LoosenedSchema, SkippedOperation, SkippedParameter};
    assert_eq!(
        lines,
        [
            (SkippedOperation, 4),
            (SkippedParameter, 8),
            (LoosenedSchema, 9),
            (LoosenedSchema, 9),
            (BrokenReference, 10)
        ]
    );
    assert_eq!(notes(&tools, BrokenReference), ["`#/nowhere` leads nowhere"]);
}
