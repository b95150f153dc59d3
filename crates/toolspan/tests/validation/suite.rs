//! The JSON Schema Test Suite for 2020-12, if it lies beside the repository. `docs/validation.md` explains each
//! departure from it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{found, load_with, repository};
use crate::{are_equal, send, spec_for};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Departure {
    // A valid value is refused.
    ImpliedType,
    MisreadReference,
    OwnVocabulary,
    // An invalid value is sent as it is.
    UnfollowedReference,
    OneOfAsAnyOf,
    ClosedPartSeesAll,
    EmptyEnum,
}

use Departure::*;

/// How many of the suite's values depart in each way.
const EXPECTED: [(Departure, usize); 7] = [
    (ImpliedType, 17),
    (MisreadReference, 3),
    (OwnVocabulary, 1),
    (UnfollowedReference, 48),
    (OneOfAsAnyOf, 24),
    (ClosedPartSeesAll, 17),
    (EmptyEnum, 6),
];

fn has(schema: &Value, is_wanted: &dyn Fn(&str, &Value) -> bool) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(|item| has(item, is_wanted)),
        Value::Object(members) => {
            members.iter().any(|(key, value)| is_wanted(key, value) || has(value, is_wanted))
        }
        _ => false,
    }
}

fn uses(schema: &Value, keywords: &[&str]) -> bool {
    has(schema, &|key, _| keywords.contains(&key))
}

/// Whether a reference needs another document, or a base that an `$id` sets.
fn refers_by_address(schema: &Value) -> bool {
    has(schema, &|key, value| key == "$ref" && value.as_str().is_some_and(|target| !target.starts_with("#/")))
}

fn why_refused(schema: &Value, refusal: &str) -> Option<Departure> {
    let wants_container = refusal.contains("must be object") || refusal.contains("must be array");
    if !uses(schema, &["type"]) && refusal == "`a` is required" || wants_container {
        Some(ImpliedType)
    } else if uses(schema, &["$id"]) && refers_by_address(schema) {
        Some(MisreadReference)
    } else {
        schema["$schema"]
            .as_str()
            .is_some_and(|dialect| dialect.contains("localhost"))
            .then_some(OwnVocabulary)
    }
}

fn why_sent(schema: &Value) -> Option<Departure> {
    let is_closed = uses(schema, &["additionalProperties", "unevaluatedProperties", "unevaluatedItems"]);
    if uses(schema, &["$dynamicRef"]) || refers_by_address(schema) {
        Some(UnfollowedReference)
    } else if uses(schema, &["oneOf"]) {
        Some(OneOfAsAnyOf)
    } else if is_closed && uses(schema, &["allOf", "anyOf", "$ref"]) {
        Some(ClosedPartSeesAll)
    } else {
        (schema["enum"] == json!([])).then_some(EmptyEnum)
    }
}

#[test]
fn the_test_suite_passes_but_for_the_departures_that_are_meant() {
    let Ok(folder) = repository().join("../shared/suites/json-schema").read_dir() else { return };
    let spec = spec_for(json!({ "$ref": "schema.json" }), json!({})).to_string();
    let (mut departures, mut values) = (BTreeMap::new(), 0);
    for path in folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some()) {
        for group in serde_json::from_slice::<Vec<Value>>(&std::fs::read(&path).unwrap()).unwrap() {
            let schema = &group["schema"];
            let read = |url: &str, _: &[_]| match url {
                "file:///spec.json" => found(spec.as_str()),
                "file:///schema.json" => found(schema.to_string()),
                _ => None,
            };
            let tools = load_with("file:///spec.json", &json!({}), read).unwrap();
            for test in group["tests"].as_array().unwrap() {
                values += 1;
                let (value, is_valid) = (&test["data"], test["valid"] == true);
                let departure = match send(&tools, value) {
                    Ok(sent) if are_equal(value, &sent) == is_valid => continue,
                    Err(_) if !is_valid => continue,
                    Ok(sent) if is_valid => panic!("{schema} sends {value} as {sent}"),
                    Ok(_) => why_sent(schema),
                    Err(refusal) => why_refused(schema, &refusal),
                };
                let departure = departure.unwrap_or_else(|| panic!("{schema} misjudges {value}"));
                *departures.entry(departure).or_default() += 1;
            }
        }
    }
    assert_eq!(departures, BTreeMap::from(EXPECTED), "of {values} values");
}
