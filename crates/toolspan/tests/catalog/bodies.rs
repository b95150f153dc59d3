//! What is learnt from the whole spec, or from several media types, stays with a tool that is kept by itself.

use serde_json::{Value, json};

use crate::shop::{REJECT, Shop, fields, header, row, spec_with};

const PATCH: &str = "/paths/~1pets~1{id}/patch";

fn patching(content: Value) -> Value {
    spec_with(&[(PATCH, json!({ "operationId": "editPet", "requestBody": { "content": content } }))])
}

fn pet() -> Value {
    json!({ "schema": { "$ref": "#/components/schemas/Pet" } })
}

fn sent_as(shop: &Shop, arguments: Value) -> String {
    let request = shop.request(&shop.tools(), "editPet", arguments, json!({})).unwrap();
    header(&request, "content-type").unwrap().split(';').next().unwrap().to_owned()
}

#[test]
fn a_patch_that_turns_out_to_be_partial_is_no_change_to_decide() {
    let spec = patching(json!({ "application/json": pet() }));
    let mut alone = spec.clone();
    alone["paths"] = json!({ "/pets/{id}": { "patch": spec.pointer(PATCH) } });
    let (mut shop, arguments) = (Shop::of(&alone), json!({ "id": "1", "owner": "ann" }));
    assert!(shop.request(&shop.tools(), "editPet", arguments.clone(), json!({})).is_err());
    assert!(shop.review(&spec).changed.is_empty());
    shop.import(&spec);
    assert_eq!(sent_as(&shop, arguments), "application/json");
}

#[test]
fn further_kinds_of_patch_are_one_row_and_keep_the_edits() {
    let (merge, strategic) = ("application/merge-patch+json", "application/strategic-merge-patch+json");
    let mut shop = Shop::of(&patching(json!({ merge: pet() })));
    shop.edit("editPet", json!({ "description": "Mine." }));
    let next = patching(json!({ "application/json-patch+json": {}, merge: pet(), strategic: pet() }));
    assert_eq!(fields(&shop.review(&next).changed[0]), ["body"]);
    shop.import(&next);
    assert!(shop.tools().get("editPet").unwrap().description().starts_with("Mine. Give only"));
    assert_eq!(sent_as(&shop, json!({ "id": "1", "owner": "ann" })), strategic);
    let operations = json!({ "id": "1", "body": [{ "op": "remove", "path": "/owner" }] });
    assert_eq!(sent_as(&shop, operations), "application/json-patch+json");
    assert!(!shop.review(&next).drift);
}

#[test]
fn a_change_to_the_schema_of_an_upload_is_reviewed() {
    let with_file = |name: &str| {
        let schema = json!({ "properties": { name: { "type": "string", "format": "binary" } } });
        patching(json!({ "application/json": pet(), "multipart/form-data": { "schema": schema } }))
    };
    let mut shop = Shop::of(&with_file("photo"));
    let mut review = shop.review(&with_file("picture"));
    row(&mut review.changed, "editPet", "body").decision = REJECT;
    shop.apply(&review, true).unwrap();
    assert_eq!(sent_as(&shop, json!({ "id": "1", "photo": "data:image/png,a" })), "multipart/form-data");
}
