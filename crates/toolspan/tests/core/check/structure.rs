//! The rules of structure, version by version.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{check, flaws, said, spec};

const VERSIONS: [&str; 4] = ["2.0", "3.0.3", "3.1.0", "3.2.0"];

/// Each row has a value to put where `template` has `@`, and its flaws in each version, relative to `base`.
fn assert_rows(versions: &[&str], template: &str, base: &str, rows: &[(&str, &[&str])]) {
    for (value, expected) in rows {
        assert_eq!(expected.len(), versions.len());
        for (version, expected) in versions.iter().zip(*expected) {
            let found = flaws(&check(&spec(version, &template.replace('@', value))));
            assert_eq!(found.join(", ").replace(&format!(" {base}"), ""), *expected, "{value} in {version}");
        }
    }
}

#[test]
fn the_document_has_the_sections_of_its_version() {
    assert_rows(
        &VERSIONS,
        "@",
        "",
        &[
            ("paths: {}, x-own: 1", &["", "", "", ""]),
            ("tags: []", &["missing_field"; 4]),
            (
                "paths: {}, host: a.test",
                &["", "unknown_field/host", "unknown_field/host", "unknown_field/host"],
            ),
            ("paths: {}, webhooks: {}", &["unknown_field/webhooks", "unknown_field/webhooks", "", ""]),
            ("paths: {pets: {}}", &["invalid_name/paths/pets"; 4]),
            (
                "paths: {}, tags: [{name: a}, {name: a}]",
                &["duplicate_item/tags/1", "duplicate_item/tags/1", "", ""],
            ),
        ],
    );
}

#[test]
fn responses_are_named_and_described_as_the_version_wants() {
    assert_rows(
        &VERSIONS,
        "paths: {/a: {get: {responses: @}}}",
        "/paths/~1a/get/responses",
        &[
            ("{200: {description: OK}}", &[""; 4]),
            ("{}", &["missing_field"; 4]),
            ("{x-a: 1}", &["missing_field", "", "missing_field", "missing_field"]),
            ("{2XX: {description: OK}}", &["invalid_name/2XX", "", "", ""]),
            ("{200: {}}", &["missing_field/200", "missing_field/200", "missing_field/200", ""]),
            (
                "{200: {description: OK, schema: {type: file}}}",
                &["", "unknown_field/200/schema", "unknown_field/200/schema", "unknown_field/200/schema"],
            ),
        ],
    );
}

#[test]
fn a_parameter_has_the_fields_of_its_location() {
    let (template, base) =
        ("paths: {}, components: {parameters: {p: {name: p, @}}}", "/components/parameters/p");
    assert_rows(
        &VERSIONS[1..],
        template,
        base,
        &[
            ("in: query, schema: {}, style: deepObject", &[""; 3]),
            ("in: query", &["missing_field"; 3]),
            ("in: path, schema: {}", &["missing_field"; 3]),
            ("in: path, schema: {}, required: false", &["invalid_value/required"; 3]),
            ("in: query, schema: {}, required: 'true'", &["wrong_type/required"; 3]),
            ("in: Query, schema: {}, style: form", &["invalid_value/in"; 3]),
            ("in: query, schema: {}, content: {a/b: {}}", &["conflicting_field/content"; 3]),
            ("in: query, content: {a/b: {}, c/d: {}}", &["invalid_value/content"; 3]),
            ("in: cookie, schema: {}, style: cookie", &["invalid_value/style", "invalid_value/style", ""]),
            ("in: querystring, content: {a/b: {}}", &["invalid_value/in", "invalid_value/in", ""]),
            (
                "in: path, required: true, schema: {}, allowReserved: true",
                &["", "conflicting_field/allowReserved", ""],
            ),
        ],
    );
    assert_rows(
        &VERSIONS[..1],
        "paths: {}, parameters: {p: {name: p, @}}",
        "/parameters/p",
        &[
            ("in: formData, type: file", &[""]),
            ("in: query, type: file", &["invalid_value/type"]),
            ("in: query, schema: {}", &["missing_field, conflicting_field/schema"]),
            ("in: body, schema: {}, minimum: 1", &["conflicting_field/minimum"]),
            ("in: header, type: array, collectionFormat: multi", &["invalid_value/collectionFormat"]),
        ],
    );
}

#[test]
fn a_list_of_parameters_holds_no_clash() {
    let query = "{name: a, in: query, schema: {}}";
    assert_rows(
        &VERSIONS[3..],
        "paths: {/a: {parameters: [@]}}",
        "/paths/~1a/parameters",
        &[
            (&format!("{query}, {query}"), &["duplicate_parameter/1"]),
            (
                &format!("{query}, {{name: b, in: querystring, content: {{a/b: {{}}}}}}"),
                &["conflicting_field/0"],
            ),
        ],
    );
}

#[test]
fn a_schema_is_held_to_its_dialect() {
    assert_rows(
        &VERSIONS[1..3],
        "paths: {}, components: {schemas: {S: @}}",
        "/components/schemas/S",
        &[
            ("true", &["wrong_type", ""]),
            ("{type: [string, 'null']}", &["wrong_type/type", ""]),
            ("{const: 1}", &["unknown_field/const", ""]),
            ("{exclusiveMinimum: true}", &["", "wrong_type/exclusiveMinimum"]),
            ("{required: []}", &["invalid_value/required", ""]),
            ("{properties: {x-a: {required: true}}}", &["wrong_type/properties/x-a/required"; 2]),
            ("{minimum: .5, maximum: 0x1F, minLength: -1}", &["invalid_value/minLength"; 2]),
            (
                "{$schema: 'http://json-schema.org/draft-04/schema#', exclusiveMinimum: true}",
                &["unknown_field/$schema", ""],
            ),
        ],
    );
}

#[test]
fn a_security_scheme_has_the_fields_of_its_type() {
    assert_rows(
        &VERSIONS[1..3],
        "paths: {}, components: {securitySchemes: {s: @}}",
        "/components/securitySchemes/s",
        &[
            ("{type: http, scheme: Bearer, bearerFormat: JWT}", &[""; 2]),
            ("{type: http, scheme: basic, bearerFormat: JWT}", &["conflicting_field/bearerFormat"; 2]),
            ("{type: apiKey, in: header}", &["missing_field"; 2]),
            ("{type: mutualTLS}", &["invalid_value/type", ""]),
            ("{type: oauth2, flows: {password: {scopes: {}}}}", &["missing_field/flows/password"; 2]),
        ],
    );
}

#[test]
fn what_only_the_text_of_the_standard_forbids_is_a_warning() {
    assert_rows(
        &VERSIONS[1..3],
        "paths: {}, @",
        "",
        &[
            ("servers: [{url: 'https://{region}.a.test'}]", &["undeclared_placeholder/servers/0/url"; 2]),
            (
                "components: {schemas: {a+b: {}}}",
                &["irregular_name/components/schemas/a+b", "invalid_name/components/schemas/a+b"],
            ),
        ],
    );
}

#[test]
fn a_finding_has_its_place_and_says_how_to_fix_it() {
    let findings = check("openapi: 3.1.0\ninfo:\n  title: T\n  version: 1.0\n  descripton: x\npaths: {}\n");
    assert_eq!(
        json!(findings[0]),
        json!({
            "code": "wrong_type", "severity": "error",
            "message": "`version` must be text, but is a number", "fix": "Put it in quotes",
            "file": "/specs/api.yaml", "line": 4, "column": 3, "pointer": "/info/version", "tool": null,
        })
    );
    assert!(said(&findings, "unknown_field")[0].ends_with("did you mean `description`?"));
}

#[test]
fn a_flood_of_one_flaw_is_counted_and_not_listed() {
    let schemas: Vec<String> = (0..250).map(|number| format!("S{number}: 1")).collect();
    let findings = check(&spec("3.1.0", &format!("components: {{schemas: {{{}}}}}", schemas.join(", "))));
    assert_eq!(findings.len(), 100);
    assert!(findings[99].message.ends_with("(150 more of this kind are not listed)"));
}

#[test]
fn the_deepest_schema_that_loads_is_checked_to_its_end() {
    let nested = format!("{}1{}", r#"{"not":"#.repeat(199), "}".repeat(199));
    let text = format!(
        r#"{{"openapi":"3.1.0","info":{{"title":"","version":""}},"components":{{"schemas":{{"S":{nested}}}}}}}"#
    );
    assert_eq!(flaws(&check(&text)), [format!("wrong_type /components/schemas/S{}", "/not".repeat(199))]);
}

fn any_tree() -> impl Strategy<Value = Value> {
    let words = "get post parameters name in query path schema $ref #/paths #/paths/~1é content requestBody responses \
        200 type properties items enum operationId summary servers url default token é{x} v2_é ://a:b1@é ?token=é";
    let word = prop::sample::select(words.split(' ').collect::<Vec<_>>());
    let leaf = prop_oneof![
        word.clone().prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        ".{0,12}".prop_map(Value::from)
    ];
    leaf.prop_recursive(5, 60, 6, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            3 => prop::collection::vec((word.clone(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_document_gives_placed_findings(version in prop::sample::select(&VERSIONS[..]), operation in any_tree(), item in any_tree()) {
        let findings = check(&json!({"openapi": version, "paths": {"/é": {"get": operation}, "/{a}": item}}).to_string());
        prop_assert!(said(&findings, "missing_field").iter().any(|message| message.contains("`info`")));
        prop_assert!(findings.iter().all(|finding| finding.line == 1 && finding.column > 0 && !finding.fix.is_empty()));
    }
}
