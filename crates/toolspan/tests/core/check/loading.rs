//! Documents that do not load, references, and what loading works around.

use serde_json::json;
use toolspan::ErrorKind;

use super::{check, check_files, code, flaws, spec};

#[test]
fn a_document_that_does_not_load_is_one_finding_with_its_place() {
    let too_deep = "[".repeat(300);
    for (text, expected, line) in [
        ("{\"openapi\": \"3.1.0\",\n\"paths\": {,}}", "invalid_syntax", 2),
        ("openapi: 3.1.0\ninfo:\n  title: a: b\n", "invalid_syntax", 3),
        ("name: web\n", "not_openapi", 1),
        ("info: {}\nopenapi: 4.0.0\n", "not_openapi", 2),
        (too_deep.as_str(), "limit_exceeded", 1),
    ] {
        let found: Vec<_> = check(text).iter().map(|f| (code(f), f.line, f.file.clone().unwrap())).collect();
        assert_eq!(found, [(expected.to_owned(), line, "/specs/api.yaml".to_owned())], "{text}");
    }
}

#[test]
fn a_bad_option_is_the_callers_error() {
    let text = spec("3.1.0", "paths: {}");
    let error = check_files(&[("api.yaml", &text)], &json!({"pins": {"owner": 1}})).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidOption);
}

#[test]
fn a_broken_reference_is_an_error_only_where_a_tool_needs_it() {
    let paths = "paths: {/a: {post: {requestBody: {content: {application/json: {schema: {$ref: '#/no'}}}}, \
        responses: {200: {$ref: '#/no'}, 404: {$ref: 'https://other.test/errors#/gone'}}}}}";
    assert_eq!(
        flaws(&check(&spec("3.1.0", paths))),
        [
            "broken_reference /paths/~1a/post/requestBody/content/application~1json/schema",
            "unused_broken_reference /paths/~1a/post/responses/200",
            "unfetched_reference /paths/~1a/post/responses/404",
        ]
    );
}

#[test]
fn other_files_are_checked_as_what_refers_to_them() {
    let root = spec("3.0.3", "paths: {/a: {$ref: 'a.yaml'}, /b: {$ref: 'absent.yaml'}}");
    let item = "parameters: [{$ref: 'shared.yaml#/limit'}, {$ref: 'shared.yaml#/circle'}]\nget: {}\n";
    let shared = "limit:\n  name: limit\n  in: query\n  schema: {type: int}\ncircle: {$ref: '#/circle'}\n";
    let findings =
        check_files(&[("api.yaml", &root), ("a.yaml", item), ("shared.yaml", shared)], &json!({})).unwrap();
    let places = findings.iter().map(|finding| (finding.file.as_deref().unwrap(), finding.line));
    let found: Vec<String> =
        places.zip(flaws(&findings)).map(|((file, line), flaw)| format!("{file}:{line} {flaw}")).collect();
    assert_eq!(
        found,
        [
            "/specs/a.yaml:1 broken_reference /parameters/1",
            "/specs/a.yaml:2 missing_field /get",
            "/specs/shared.yaml:4 invalid_value /limit/schema/type",
            "/specs/api.yaml:1 unfetched_reference /paths/~1b",
        ]
    );
}

#[test]
fn a_reference_where_none_is_allowed_is_one_finding() {
    let root = spec("3.0.3", "paths: {/a: {get: {$ref: 'get.yaml'}}}");
    let findings =
        check_files(&[("api.yaml", &root), ("get.yaml", "responses: {200: {description: OK}}")], &json!({}));
    assert_eq!(flaws(&findings.unwrap()), ["unknown_field /paths/~1a/get"]);
}

#[test]
fn what_loading_works_around_is_a_warning() {
    let text = spec(
        "3.1.0",
        "paths: {'/a/{id}': {get: {operationId: a, security: [{key: []}]}}, /b: {get: {operationId: a}}}",
    );
    let findings = check_files(&[("api.yaml", &text)], &json!({"exclude_tags": ["admin"]})).unwrap();
    assert_eq!(
        flaws(&findings),
        [
            "unmatched_filter /paths",
            "undeclared_placeholder /paths/~1a~1{id}/get",
            "undeclared_security_scheme /paths/~1a~1{id}/get/security/0",
            "renamed_tool /paths/~1b/get",
        ]
    );
}

#[test]
fn a_flaw_that_loading_also_meets_is_told_once() {
    let text = spec("3.1.0", "paths: {/a: {get: {parameters: [{name: a, in: url, schema: {}}]}}}");
    assert_eq!(flaws(&check(&text)), ["invalid_value /paths/~1a/get/parameters/0/in"]);
}
