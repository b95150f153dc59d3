//! A discriminator's values are shown, also from a catalog's form of the spec, and are never enforced.

use serde_json::{Value, json};
use toolspan::Dialect;

use crate::support::{parse, schema_of, taking};
use crate::{reference, send, spec_for};

/// What is shown for the arguments, which must be the same once the spec has been written out, and again.
fn shown(spec: &Value) -> Value {
    let mut tools = parse(spec, json!({}));
    let shown = schema_of(&tools, "run");
    for _ in 0..2 {
        tools = parse(&tools.to_spec().unwrap().into(), json!({}));
        assert_eq!(schema_of(&tools, "run"), shown);
    }
    shown["properties"].clone()
}

fn with_kind(kind: Value) -> Value {
    json!({ "type": "object", "required": ["kind"], "properties": { "kind": kind } })
}

fn union(mapping: Value) -> Value {
    let branches = [reference("Cat"), reference("Dog«Big»")];
    json!({ "oneOf": branches, "discriminator": { "propertyName": "kind", "mapping": mapping } })
}

#[test]
fn each_branch_says_the_values_that_stand_for_it() {
    let open = with_kind(json!({ "type": "string" }));
    let shared = with_kind(json!({ "enum": ["cat", "dog"] }));
    let own = with_kind(json!({ "const": "cat" }));
    let cat = "#/components/schemas/Cat";
    for (mapping, branch, said) in [
        (json!({}), &open, [json!("`kind` is \"Cat\"."), json!("`kind` is \"Dog«Big»\".")]),
        (
            json!({ "cat": cat, "kitten": "Cat" }),
            &open,
            [json!("`kind` is one of \"cat\", \"kitten\"."), json!("`kind` is \"Dog«Big»\".")],
        ),
        (
            json!({ "cat": cat, "dog": "Dog«Big»" }),
            &shared,
            [json!("`kind` is \"cat\"."), json!("`kind` is \"dog\".")],
        ),
        (json!({ "cat": cat }), &own, [Value::Null, Value::Null]),
    ] {
        let spec = spec_for(union(mapping), json!({ "Cat": branch, "Dog«Big»": branch }));
        let a = &shown(&spec)["a"];
        assert_eq!([0, 1].map(|at| a["anyOf"][at]["description"].clone()), said);
        assert_eq!(a.get("description"), None);
    }
}

#[test]
fn values_that_lead_to_no_branch_are_said_of_the_whole_and_none_is_enforced() {
    let open = with_kind(json!({ "type": "string" }));
    let spec = spec_for(
        union(json!({ "cat": "Cat", "dog": "gone.yaml#/Dog" })),
        json!({ "Cat": open, "Dog«Big»": open }),
    );
    assert_eq!(shown(&spec)["a"]["description"], "`kind` is one of \"cat\", \"dog\".");
    let other = json!({ "kind": "fish" });
    assert_eq!(send(&parse(&spec, json!({})), &other), Ok(other));
}

#[test]
fn strict_mode_never_closes_a_branch_to_its_discriminator() {
    let unlisted = json!({ "required": ["name"], "properties": { "name": { "type": "string" } } });
    for (branch, is_strict) in [(with_kind(json!({ "type": "string" })), true), (unlisted, false)] {
        let tools =
            parse(&spec_for(union(json!({})), json!({ "Cat": branch, "Dog«Big»": branch })), json!({}));
        assert_eq!(tools.definitions(Dialect::Openai, true).contains(r#""strict":true"#), is_strict);
    }
}

#[test]
fn a_base_type_names_its_subtypes_and_a_subtype_names_itself() {
    let family = |discriminator: Value| {
        let mut pet = with_kind(json!({ "type": "string" }));
        pet["discriminator"] = discriminator;
        json!({
            "Pet": pet,
            "Cat": { "description": "Purrs", "allOf": [reference("Pet")] },
            "Dog": { "x-ms-discriminator-value": "hound", "allOf": [reference("Pet")] },
            "Lion": { "allOf": [reference("Cat"), { "required": ["mane"] }] },
        })
    };
    let mapped = json!({ "propertyName": "kind", "mapping": { "cat": "Cat", "lion": "Lion" } });
    for (discriminator, schema, said) in [
        (json!("kind"), reference("Pet"), r#"`kind` is one of "Cat", "hound", "Lion"."#),
        (
            json!("kind"),
            json!({ "allOf": [reference("Pet")] }),
            r#"`kind` is one of "Cat", "hound", "Lion"."#,
        ),
        (json!("kind"), reference("Cat"), r#"Purrs. `kind` is one of "Cat", "Lion"."#),
        (json!({ "propertyName": "kind" }), reference("Dog"), r#"`kind` is "hound"."#),
        (mapped.clone(), reference("Pet"), r#"`kind` is one of "cat", "lion"."#),
        (mapped, reference("Lion"), r#"Purrs. `kind` is "lion"."#),
    ] {
        assert_eq!(shown(&spec_for(schema, family(discriminator)))["a"]["description"], said);
    }
}

#[test]
fn a_subtype_whose_members_are_the_arguments_says_its_value_there() {
    let mut pet = union(json!({ "cat": "Cat" }));
    pet["properties"] = json!({ "kind": { "type": "string" } });
    let subtype = json!({ "allOf": [reference("Pet"), { "properties": { "name": {} } }] });
    let mut spec = taking(reference("Cat"));
    spec["components"] = json!({ "schemas": { "Pet": pet, "Cat": subtype, "Dog«Big»": subtype } });
    assert_eq!(shown(&spec)["kind"]["description"], "`kind` is \"cat\".");
}
