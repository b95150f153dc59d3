//! Our validator beside the `jsonschema` crate's, on schemas that mean just what they say.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use crate::support::parse;
use crate::{are_equal, exactly, reference, seeded, send, spec_for};

const NAMES: [&str; 3] = ["a", "b", "cc"];
const NUMBERS: [&str; 12] =
    ["0", "1", "1.0", "2", "-3", "19.99", "0.01", "1e-3", "2.5e1", "-0.5", "9007199254740993", "1.5e0"];
const TEXTS: [&str; 8] = ["", "a", "ab", "é", "1", "19.99", "true", "[1]"];

fn number() -> impl Strategy<Value = Value> {
    select(&NUMBERS[..]).prop_map(exactly)
}

fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        2 => number(),
        2 => select(&TEXTS[..]).prop_map(Value::from),
        1 => any::<Option<bool>>().prop_map(|flag| json!(flag)),
    ];
    scalar.prop_recursive(3, 10, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((select(&NAMES[..]), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn leaf() -> impl Strategy<Value = Value> {
    let types = vec!["string", "integer", "number", "boolean", "array", "object", "null"];
    let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    let counts = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
    prop_oneof![
        4 => subsequence(types, 1..4).prop_map(|types| json!({ "type": types })),
        1 => select(vec![json!({}), json!(true), json!(false), json!({ "uniqueItems": true })]),
        1 => prop::collection::vec(value(), 1..4).prop_map(|values| json!({ "enum": values })),
        1 => (select(bounds.to_vec()), number()).prop_map(|(keyword, bound)| json!({ keyword: bound })),
        1 => (select(counts.to_vec()), 0..3).prop_map(|(keyword, count)| json!({ keyword: count })),
        1 => select(vec!["0.01", "0.5", "2"]).prop_map(|divisor| json!({ "multipleOf": exactly(divisor) })),
        1 => select(vec!["^a", "^(?!a).", r"^\d+$"]).prop_map(|pattern| json!({ "pattern": pattern })),
        1 => subsequence(NAMES.to_vec(), 1..3).prop_map(|names| json!({ "required": names })),
    ]
}

/// Keywords about parts come with a type, since without one we take it to be implied.
fn around(inner: BoxedStrategy<Value>) -> impl Strategy<Value = Value> {
    let members =
        || prop::collection::vec((select(&NAMES[..]), inner.clone()), 0..3).prop_map(Value::from_iter);
    let pair = || (inner.clone(), inner.clone());
    let rest = select(vec!["additionalProperties", "unevaluatedProperties", "propertyNames"]);
    prop_oneof![
        2 => members().prop_map(|members| json!({ "type": "object", "properties": members })),
        1 => (members(), rest, pair()).prop_map(|(members, keyword, (rest, matched))| {
            json!({ "type": "object", "properties": members, "patternProperties": { "^c": matched }, keyword: rest })
        }),
        1 => inner.clone().prop_map(|items| json!({ "type": "array", "items": items })),
        1 => (select(vec!["items", "unevaluatedItems"]), pair())
            .prop_map(|(keyword, (first, rest))| json!({ "type": "array", "prefixItems": [first], keyword: rest })),
        1 => (inner.clone(), 0..3).prop_map(|(item, fewest)| json!({ "contains": item, "minContains": fewest })),
        3 => pair().prop_map(|(one, other)| json!({ "anyOf": [one, other] })),
        1 => (select(vec!["unevaluatedProperties", "unevaluatedItems"]), pair())
            .prop_map(|(keyword, (one, other))| json!({ "anyOf": [one, other], keyword: false })),
        1 => inner.clone().prop_map(|dependent| json!({ "dependentSchemas": { "a": dependent } })),
    ]
}

/// Those that we enforce to the letter.
fn exact_schema() -> BoxedStrategy<Value> {
    let with_conditions = |inner: BoxedStrategy<Value>| {
        prop_oneof![
            8 => around(inner.clone()),
            1 => inner.clone().prop_map(|schema| json!({ "not": schema })),
            1 => (inner.clone(), inner.clone(), inner).prop_map(|(a, b, c)| json!({ "if": a, "then": b, "else": c })),
        ]
    };
    leaf().prop_recursive(3, 12, 3, with_conditions).boxed()
}

/// With what we read more loosely than the letter, or cut: `allOf`, `oneOf` and a schema inside itself.
fn any_schema() -> impl Strategy<Value = Value> {
    let recursive = select(vec![
        json!({ "type": "array", "items": reference("Root") }),
        json!({ "additionalProperties": reference("Root") }),
    ]);
    prop_oneof![5 => exact_schema(), 1 => recursive].prop_recursive(2, 6, 3, |inner| {
        let keyword = select(vec!["allOf", "oneOf"]);
        let combined = (keyword, prop::collection::vec(inner.clone(), 1..4));
        prop_oneof![around(inner), combined.prop_map(|(keyword, parts)| json!({ keyword: parts }))]
    })
}

fn without_null_members(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_null_members).collect(),
        Value::Object(members) => {
            let kept = members.iter().filter(|(_, member)| !member.is_null());
            kept.map(|(name, member)| (name.as_str(), without_null_members(member))).collect()
        }
        scalar => scalar.clone(),
    }
}

/// Our tool and the oracle for one schema.
fn judges(schema: &Value) -> (toolspan::Toolset, jsonschema::Validator) {
    let components = json!({ "Root": schema });
    let mut whole = reference("Root");
    whole["components"] = json!({ "schemas": components });
    (
        parse(&spec_for(reference("Root"), components), json!({})),
        jsonschema::draft202012::new(&whole).unwrap(),
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_valid_value_is_sent_unchanged(schema in any_schema(), values in prop::collection::vec(value(), 1..16)) {
        let (tools, oracle) = judges(&schema);
        for value in values.iter().filter(|value| oracle.is_valid(value)) {
            let sent = send(&tools, value);
            prop_assert!(sent.is_ok(), "{schema} refuses {value}: {sent:?}");
            let sent = sent.unwrap();
            // In a union, null for a member of one branch may have passed only as another's extra.
            let is_stray_null = schema.to_string().contains("Of\"")
                && are_equal(&without_null_members(value), &without_null_members(&sent));
            prop_assert!(are_equal(value, &sent) || is_stray_null, "{schema} sends {value} as {sent}");
        }
    }

    #[test]
    fn what_is_sent_is_valid_and_what_is_refused_is_not(schema in exact_schema(), values in prop::collection::vec(value(), 1..16)) {
        let (tools, oracle) = judges(&schema);
        for value in &values {
            match send(&tools, value) {
                Ok(sent) => prop_assert!(oracle.is_valid(&sent), "{schema} sends {value} as {sent}"),
                Err(lines) => prop_assert!(!oracle.is_valid(value) && lines.starts_with("`a"), "{schema} refuses {value}: {lines}"),
            }
        }
    }

    #[test]
    fn numbers_are_compared_and_divided_exactly(
        bound in "[1-9][0-9]{0,2}(\\.[0-9]{1,3})?(e-?[0-3])?",
        number in "-?(0|[1-9][0-9]{0,20})(\\.[0-9]{1,3})?([eE][-+]?[0-4])?",
        keyword in select(vec!["minimum", "exclusiveMaximum", "multipleOf", "const"]),
        kind in select(vec!["integer", "number"]),
    ) {
        let number = exactly(&number);
        let (tools, oracle) = judges(&json!({ "anyOf": [{ "type": kind, "not": { "not": { keyword: exactly(&bound) } } }, false] }));
        let sent = send(&tools, &number);
        prop_assert_eq!(sent.is_ok(), oracle.is_valid(&number));
        prop_assert!(sent.is_err() || are_equal(&number, &sent.unwrap()));
    }
}
