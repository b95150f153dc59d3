//! What holds for any input. The seed is fixed, so a failure repeats.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use toolspan::{Dialect, Options, Toolset};
use url::{Url, form_urlencoded};

use crate::support::{json_body, names, parse, request, spec, taking, try_parse};

const KEYWORDS: [&str; 30] = [
    "type",
    "properties",
    "required",
    "items",
    "prefixItems",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "enum",
    "const",
    "$ref",
    "nullable",
    "additionalProperties",
    "patternProperties",
    "dependentRequired",
    "minimum",
    "exclusiveMinimum",
    "maxLength",
    "multipleOf",
    "pattern",
    "format",
    "default",
    "description",
    "readOnly",
    "discriminator",
    "a",
    "b",
];
const WORDS: [&str; 10] = [
    "string",
    "object",
    "array",
    "integer",
    "null",
    "binary",
    "a",
    "(",
    "#/components/schemas/A",
    "#/components/schemas/B",
];

/// Any JSON, made of the words that schemas use, so that much of it is nearly a schema.
fn near_schema() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        4 => prop::sample::select(&WORDS[..]).prop_map(Value::from),
        1 => any::<Option<bool>>().prop_map(|flag| json!(flag)),
        1 => (-2..4).prop_map(Value::from),
        1 => ".{0,8}".prop_map(Value::from),
    ];
    scalar.prop_recursive(5, 48, 5, |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            3 => prop::collection::vec((prop::sample::select(&KEYWORDS[..]), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8().unwrap().into_owned()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn accepted_arguments_decode_back_from_the_request(
        segment in "[./%a]{0,3}|.{1,12}",
        list in prop::collection::vec(any::<String>(), 1..4),
        header in "[ -~\t\r\n]{0,8}",
        cookie in any::<String>(),
        field in any::<String>(),
        number in any::<i128>(),
    ) {
        let text = json!({ "type": "string" });
        let parameters = json!([
            { "name": "segment", "in": "path", "schema": text },
            { "name": "repeated", "in": "query", "schema": { "items": text } },
            { "name": "joined", "in": "query", "explode": false, "schema": { "items": text } },
            { "name": "header", "in": "header", "schema": text },
            { "name": "crumb", "in": "cookie", "schema": text },
        ]);
        let form = json!({ "schema": { "properties": { "field": text, "number": { "type": "integer" } } } });
        let operation = json!({ "operationId": "run", "parameters": parameters, "requestBody": { "content": { "application/x-www-form-urlencoded": form } } });
        let tools = parse(&spec(json!({ "/a/{segment}/b": { "post": operation } })), json!({}));
        let arguments = json!({ "segment": segment, "repeated": list, "joined": list, "header": header, "crumb": cookie, "field": field, "number": number });
        let Ok(sent) = request(&tools, "run", arguments) else {
            prop_assert!(matches!(segment.as_str(), "" | "." | "..") || header.contains(['\r', '\n']));
            return Ok(());
        };
        let url = Url::parse(&sent.url).unwrap();
        prop_assert_eq!(url.path_segments().unwrap().map(decoded).collect::<Vec<_>>(), ["a", &segment, "b"]);
        prop_assert_eq!(&url.query_pairs().filter(|(key, _)| key == "repeated").map(|(_, value)| value).collect::<Vec<_>>(), &list);
        prop_assert_eq!(url.query().unwrap().split_once("&joined=").unwrap().1.split(',').map(decoded).collect::<Vec<_>>(), list);
        prop_assert_eq!(&sent.headers[0].1, header.trim());
        prop_assert_eq!(decoded(sent.headers[1].1.strip_prefix("crumb=").unwrap()), cookie);
        let body: Vec<String> = form_urlencoded::parse(sent.body.as_deref().unwrap()).map(|(_, value)| value.into()).collect();
        prop_assert_eq!(body, [field, number.to_string()]);
    }

    #[test]
    fn a_json_body_arrives_as_it_was_given(body in near_schema()) {
        let sent = request(&parse(&taking(json!({})), json!({})), "run", json!({ "body": body })).unwrap();
        prop_assert_eq!(json_body(&sent), body);
    }

    #[test]
    fn names_are_legal_and_unique(ids in prop::collection::vec("[ab_2 -]{0,3}|.{0,8}|a{60,70}[B_]?b", 1..12), prefix in ".{0,3}", rule in "|pascal|upper|s/b//g") {
        let parameters: Vec<Value> = ids.iter().flat_map(|id| ["query", "cookie"].map(|place| json!({ "name": id, "in": place }))).collect();
        let paths = ids.iter().enumerate().map(|(at, id)| (format!("/{at}"), json!({ "get": { "operationId": id, "parameters": parameters } })));
        let tools = parse(&spec(paths.collect()), json!({ "prefix": prefix, "names": rule }));
        let arguments = tools.tools()[0].arguments();
        let arguments: Vec<&str> = arguments.iter().map(|argument| argument.name.as_str()).collect();
        prop_assert_eq!(tools.tools().len(), ids.len());
        for (given, pattern) in [(names(&tools), "^[A-Za-z_][A-Za-z0-9_-]{0,63}$"), (arguments, "^[A-Za-z_][A-Za-z0-9_]{0,63}$")] {
            let legal = fancy_regex::Regex::new(pattern).unwrap();
            prop_assert!(given.iter().all(|name| legal.is_match(*name).unwrap()), "{given:?}");
            prop_assert_eq!(given.iter().collect::<HashSet<_>>().len(), given.len());
        }
    }

    #[test]
    fn any_schema_gives_a_valid_definition_that_admits_what_a_call_admits(a in near_schema(), b in near_schema(), value in near_schema()) {
        let mut spec = taking(json!({ "required": ["a"], "properties": { "a": { "$ref": "#/components/schemas/A" } } }));
        spec["components"] = json!({ "schemas": { "A": a, "B": b } });
        let tools = try_parse(&spec, &json!({})).unwrap();
        for dialect in [Dialect::Openai, Dialect::Anthropic, Dialect::Gemini] {
            prop_assert!(serde_json::from_str::<Value>(&tools.definitions(dialect, true)).is_ok());
        }
        let shown = jsonschema::draft202012::new(&serde_json::from_str(tools.tools()[0].input_schema()).unwrap()).unwrap();
        match request(&tools, "run", json!({ "a": value })) {
            Ok(sent) => prop_assert!(shown.is_valid(&json_body(&sent)), "{}", tools.tools()[0].input_schema()),
            Err(error) => prop_assert_eq!(error.kind(), toolspan::ErrorKind::InvalidArguments),
        }
    }

    #[test]
    fn damaged_text_gives_tools_or_an_error_with_a_place(at in 0..150_usize, length in 0..9_usize, noise in r##"[-\[\]{}:,&*!|>'"#\\\n\t é<]{0,4}"##, is_json: bool) {
        let yaml = "openapi: 3.1.0\npaths:\n  /a/{id}:\n    get: &op\n      description: \"<b>x</b> [a](b)\"\n      parameters:\n        - {name: q, in: query}\n    put:\n      <<: *op\n";
        let mut text = if is_json { taking(json!({ "type": "object" })).to_string() } else { yaml.to_owned() };
        text.replace_range(at.min(text.len())..(at + length).min(text.len()), &noise);
        match Toolset::parse(text.as_str(), Options::default()) {
            Ok(tools) => prop_assert!(tools.diagnostics().iter().all(|note| note.location.is_some())),
            Err(error) => prop_assert!(error.location().is_some()),
        }
    }
}
