//! A catalog keeps all that an XML document is made from, and reviews a change in it.

use serde_json::{Value, json};

use crate::shop::{REJECT, Shop, fields, row, spec_with};

const CONTENT: &str = "/paths/~1pets/post/requestBody/content";

fn taking_xml(schema: Value, changes: &[(&str, Value)]) -> Value {
    spec_with(&[&[(CONTENT, json!({ "application/xml": { "schema": schema } }))], changes].concat())
}

fn pets(changes: &[(&str, Value)]) -> Value {
    taking_xml(json!({ "$ref": "#/components/schemas/Pet" }), changes)
}

fn sent(shop: &Shop, arguments: Value) -> String {
    let body = shop.request(&shop.tools(), "addPet", arguments, json!({})).unwrap().body.unwrap();
    str::from_utf8(&body).unwrap().rsplit("?>").next().unwrap().to_owned()
}

fn rex() -> Value {
    json!({ "name": "Rex", "owner": "ann", "home": { "zip": "1" } })
}

const REX: &str = "<Pet><name>Rex</name><owner>ann</owner><home><zip>1</zip></home></Pet>";

#[test]
fn a_change_to_the_document_is_a_row_of_the_xml_tool_alone_and_waits_for_its_decision() {
    let pet = &pets(&[])["components"]["schemas"]["Pet"];
    let reversed: Value = pet["properties"].as_object().unwrap().clone().into_iter().rev().collect();
    let renamed = taking_xml(json!({ "$ref": "#/components/schemas/Dog" }), &[("SCHEMAS/Dog", pet.clone())]);
    for (next, field, part) in [
        (
            pets(&[("SCHEMAS/Address/properties/zip/xml", json!({ "attribute": true }))]),
            "body:home",
            "<home zip=\"1\"/>",
        ),
        (pets(&[("SCHEMAS/Pet/properties/home/xml", json!({ "name": "at" }))]), "body:home", "<at><zip>"),
        (pets(&[("SCHEMAS/Pet/xml", json!({ "namespace": "urn:a" }))]), "body", "<Pet xmlns=\"urn:a\">"),
        (pets(&[("SCHEMAS/Pet/properties", reversed)]), "body", "<Pet><home>"),
        (pets(&[("/openapi", json!("3.2.0"))]), "body", "<Address>"),
        (renamed, "body", "<Dog>"),
    ] {
        let mut shop = Shop::of(&pets(&[]));
        let review = shop.review(&next);
        assert_eq!((review.changed.len(), fields(&review.changed[0])), (1, vec![field]), "{part}");
        shop.apply(&review, false).unwrap();
        assert_eq!(sent(&shop, rex()), REX);
        shop.import(&next);
        assert!(sent(&shop, rex()).contains(part), "{part}");
        assert!(!shop.review(&next).drift);
    }
}

#[test]
fn a_mix_of_two_versions_keeps_the_root() {
    let mut shop = Shop::of(&pets(&[]));
    let next = pets(&[
        ("SCHEMAS/Pet/properties/name/xml", json!({ "attribute": true })),
        ("SCHEMAS/Pet/properties/owner/xml", json!({ "name": "by" })),
    ]);
    let mut review = shop.review(&next);
    row(&mut review.changed, "addPet", "body:owner").decision = REJECT;
    shop.apply(&review, true).unwrap();
    assert_eq!(sent(&shop, rex()), "<Pet name=\"Rex\"><owner>ann</owner><home><zip>1</zip></home></Pet>");
    assert!(!shop.review(&next).drift);
}

#[test]
fn a_component_keeps_its_name_though_it_is_stored_under_another() {
    let schema = json!({ "properties": { "name": {} } });
    let shop =
        Shop::of(&taking_xml(json!({ "$ref": "#/components/schemas/Köter" }), &[("SCHEMAS/Köter", schema)]));
    assert_eq!(sent(&shop, json!({ "name": "Rex" })), "<Köter><name>Rex</name></Köter>");
}

#[test]
fn a_body_that_was_stored_as_text_keeps_its_pin() {
    let mut shop = Shop::of(&taking_xml(json!({ "type": "string" }), &[]));
    shop.bind("addPet", json!({ "pins": { "body": "<Pet/>" } }));
    let review = shop.review(&pets(&[]));
    assert!(review.changed[0].blocked.as_ref().unwrap().contains("pins `body`"));
    shop.apply(&review, true).unwrap();
    let request = shop.request(&shop.desk(), "addPet", json!({}), json!({})).unwrap();
    assert_eq!(request.body.as_deref(), Some(&b"<Pet/>"[..]));
}

#[test]
fn beside_json_the_hints_count_only_once_an_agent_has_chosen_xml() {
    let pet = json!({ "schema": { "$ref": "#/components/schemas/Pet" } });
    let both = (CONTENT, json!({ "application/json": pet, "application/xml": pet }));
    let next = spec_with(&[both.clone(), ("SCHEMAS/Address/xml", json!({ "name": "at" }))]);
    let mut shop = Shop::of(&spec_with(&[both]));
    assert!(!shop.review(&next).drift);
    shop.bind("addPet", json!({ "media_type": "application/xml" }));
    let body = shop.request(&shop.desk(), "addPet", rex(), json!({})).unwrap().body.unwrap();
    assert!(body.ends_with(REX.as_bytes()));
    assert_eq!(fields(&shop.review(&next).changed[0]), ["body"]);
}
