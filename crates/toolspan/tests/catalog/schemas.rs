use serde_json::{Value, json};

use crate::shop::{ACCEPT, REJECT, Shop, fields, row, spec, spec_with};
use crate::support::schema_of;

fn shared(shop: &Shop) -> Vec<String> {
    shop.file()["providers"]["shop"]["spec"]["components"]["schemas"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect()
}

fn zip(shop: &Shop, tool: &str) -> Value {
    schema_of(&shop.tools(), tool)["properties"]["home"]["properties"]["zip"]["maxLength"].clone()
}

#[test]
fn a_change_deep_in_a_shared_schema_is_a_row_of_each_argument_that_leads_to_it() {
    let review = Shop::new().review(&spec_with(&[("SCHEMAS/Address/properties/zip/maxLength", json!(9))]));
    assert_eq!(review.changed.iter().map(fields).collect::<Vec<_>>(), [["body:home"], ["body:home"]]);
    assert_eq!(review.changed[0].rows[0].note.as_deref(), Some("`maxLength` differs at /zip"));
}

#[test]
fn a_tool_that_is_left_out_keeps_its_version_of_a_shared_schema_while_it_needs_it() {
    let (mut shop, next) =
        (Shop::new(), spec_with(&[("SCHEMAS/Address/properties/zip/maxLength", json!(9))]));
    let mut review = shop.review(&next);
    review.changed[0].decision = ACCEPT;
    shop.apply(&review, false).unwrap();
    assert_eq!((zip(&shop, "addPet"), zip(&shop, "setPet")), (json!(9), json!(5)));
    assert_eq!(shared(&shop), ["Address", "Address--2", "Pet", "Pet--2"]);
    shop.import(&next);
    assert_eq!(shop.catalog.text(), Shop::of(&next).catalog.text());
    shop.import(&spec());
    assert_eq!(shop.catalog.text(), Shop::new().catalog.text());
}

#[test]
fn the_members_of_a_body_are_decided_one_by_one() {
    let next = spec_with(&[
        ("SCHEMAS/Address/properties/zip/maxLength", json!(9)),
        (
            "SCHEMAS/Pet/properties/name",
            json!({ "type": "string", "minLength": 2, "description": "Its name" }),
        ),
        ("SCHEMAS/Pet/properties/owner", Value::Null),
        ("SCHEMAS/Pet/properties/age", json!({ "type": "integer" })),
        ("SCHEMAS/Pet/properties/id", json!({ "type": "integer", "readOnly": true })),
    ]);
    let mut shop = Shop::new();
    let mut review = shop.review(&next);
    assert_eq!(
        fields(&review.changed[0]),
        ["body:name", "description:body:name", "body:home", "body:age", "body:owner"]
    );
    for field in ["description:body:name", "body:home", "body:owner"] {
        row(&mut review.changed, "addPet", field).decision = REJECT;
    }
    shop.apply(&review, true).unwrap();
    let schema = schema_of(&shop.tools(), "addPet");
    assert_eq!(
        schema["properties"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["name", "home", "age", "owner"]
    );
    assert_eq!(
        schema["properties"]["name"],
        json!({ "type": "string", "description": "What it is called", "minLength": 2 })
    );
    assert_eq!(
        (&schema["required"], zip(&shop, "addPet"), zip(&shop, "setPet")),
        (&json!(["name"]), json!(5), json!(9))
    );
    assert!(!shop.review(&next).drift);
}

#[test]
fn removing_the_last_tool_that_needs_a_schema_removes_that_too() {
    let mut shop = Shop::new();
    shop.change("remove_tool", json!({ "tool": "addPet" }));
    assert_eq!(shared(&shop), ["Address", "Pet"]);
    shop.change("remove_tool", json!({ "tool": "setPet" }));
    assert!(!shop.catalog.text().contains("Address"));
}
