use serde_json::{Value, json};

use crate::shop::{ACCEPT, REJECT, Shop, fields};
use crate::support::{parse, schema_of, spec};

/// Thirty reads and one write, which all answer with a `Pet` that has this owner.
fn pets(owner: Value) -> Value {
    let pet =
        json!({ "content": { "application/json": { "schema": { "$ref": "#/components/schemas/Pet" } } } });
    let read = |at| {
        (
            format!("/{at}"),
            json!({ "get": { "operationId": format!("get{at}"), "responses": { "200": pet } } }),
        )
    };
    let mut document = spec((0..30).map(read).collect());
    document["paths"]["/pets"] =
        json!({ "post": { "operationId": "add", "requestBody": pet, "responses": { "201": pet } } });
    let members = json!({ "name": { "type": "string" }, "owner": { "$ref": "#/components/schemas/Owner" } });
    let owner = json!({ "type": "object", "readOnly": true, "properties": owner });
    document["components"] =
        json!({ "schemas": { "Pet": { "type": "object", "properties": members }, "Owner": owner } });
    document
}

fn first() -> Value {
    pets(json!({ "id": { "type": "integer" } }))
}

fn second() -> Value {
    pets(json!({ "login": { "type": "string" } }))
}

fn outline(shop: &Shop, tool: &str) -> Option<String> {
    shop.tools().get(tool).unwrap().output_outline()
}

const FIRST: &str = "{name: string, owner: {id: number}}";
const SECOND: &str = "{name: string, owner: {login: string}}";

#[test]
fn a_catalog_has_the_schema_that_the_spec_has() {
    let stated = parse(&first(), json!({})).get("get0").unwrap().output_schema().unwrap();
    assert_eq!(Shop::of(&first()).tools().get("get0").unwrap().output_schema().unwrap(), stated);
}

#[test]
fn a_shared_schema_that_changes_is_one_row_which_tells_the_loss_first() {
    let (mut shop, mut next) = (Shop::of(&first()), second());
    next["paths"]["/7"]["get"]["responses"]["200"]["content"]["application/json"] = json!({});
    let review = shop.review(&next);
    assert!(review.drift && review.changed.is_empty());
    let [row] = &review.api[..] else { panic!("{}", json!(review.api)) };
    assert_eq!((&*row.field, row.note.as_deref()), ("answers", Some("the answers of 31 tools differ")));
    assert_eq!(
        row.new,
        json!(["`id` is gone at /owner, in get0 and 29 more", "The answer is no longer described, in get7"])
    );
    shop.apply(&review, true).unwrap();
    assert_eq!((outline(&shop, "add").as_deref(), outline(&shop, "get7")), (Some(SECOND), None));
    assert_eq!(shop.catalog.text(), Shop::of(&next).catalog.text());
}

#[test]
fn words_and_bounds_are_no_change_and_come_along() {
    let mut shop = Shop::of(&first());
    let next = pets(json!({ "id": { "type": "integer", "description": "Unique", "minimum": 1 } }));
    assert!(!shop.review(&next).drift);
    shop.import(&next);
    assert_eq!(shop.catalog.text(), Shop::of(&next).catalog.text());
}

#[test]
fn rejected_answers_stay_until_they_change_again_and_arguments_move_on() {
    let (mut shop, mut next) = (Shop::of(&first()), second());
    next["components"]["schemas"]["Pet"]["properties"]["name"]["maxLength"] = json!(9);
    let mut review = shop.review(&next);
    review.api[0].decision = REJECT;
    shop.apply(&review, true).unwrap();
    assert_eq!([outline(&shop, "add"), outline(&shop, "get0")].map(Option::unwrap), [FIRST, FIRST]);
    assert_eq!(schema_of(&shop.tools(), "add")["properties"]["name"]["maxLength"], 9);

    let mut again = shop.review(&next);
    assert_eq!((again.drift, again.api[0].decision), (false, REJECT));
    assert!(shop.review(&pets(json!({ "login": { "type": "boolean" } }))).api[0].decision.is_none());
    again.api[0].decision = ACCEPT;
    shop.apply(&again, false).unwrap();
    assert_eq!(shop.catalog.text(), Shop::of(&next).catalog.text());
}

#[test]
fn a_tool_whose_arguments_are_held_back_still_takes_its_answer() {
    let (mut shop, mut next) = (Shop::of(&first()), second());
    next["components"]["schemas"]["Pet"]["properties"]["name"]["maxLength"] = json!(9);
    let mut review = shop.review(&next);
    assert_eq!(review.changed.iter().map(fields).collect::<Vec<_>>(), [["body:name"]]);
    review.changed[0].decision = REJECT;
    shop.apply(&review, true).unwrap();
    assert_eq!(outline(&shop, "add").unwrap(), SECOND);
    assert_eq!(schema_of(&shop.tools(), "add")["properties"]["name"], json!({ "type": "string" }));
    assert!(!shop.review(&next).drift);
}

#[test]
fn a_missing_tool_keeps_its_answer() {
    let (mut shop, mut next) = (Shop::of(&first()), second());
    next["paths"].as_object_mut().unwrap().remove("/3");
    shop.import(&next);
    assert_eq!([outline(&shop, "get3"), outline(&shop, "get4")].map(Option::unwrap), [FIRST, SECOND]);
}

#[test]
fn a_catalog_without_answers_gains_them_with_no_row() {
    let mut bare = first();
    for operation in bare["paths"]
        .as_object_mut()
        .unwrap()
        .values_mut()
        .flat_map(|item| item.as_object_mut().unwrap().values_mut())
    {
        operation["responses"] = json!({ "200": { "content": { "application/json": {} } } });
    }
    let mut shop = Shop::of(&bare);
    assert_eq!(outline(&shop, "get0"), None);
    let review = shop.review(&first());
    assert!(!review.drift && review.api.is_empty() && review.changed.is_empty());
    assert_eq!(review.gains, 31);
    shop.apply(&review, false).unwrap();
    assert_eq!(shop.catalog.text(), Shop::of(&first()).catalog.text());
}
