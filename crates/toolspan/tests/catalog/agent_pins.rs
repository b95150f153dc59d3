use serde_json::{Value, json};
use toolspan::{ErrorKind, FindingCode, Language, Options};

use crate::shop::{ACCEPT, Shop, spec_with};
use crate::support::{json_body, schema_of};

fn desk(tools: Value) -> Shop {
    let mut shop = Shop::new();
    shop.change("set_agent", json!({ "name": "desk", "tools": tools, "from_context": { "owner": "user" } }));
    shop
}

fn as_ann() -> Value {
    json!({ "context": { "user": "ann" } })
}

fn url(shop: &Shop) -> String {
    shop.request(&shop.desk(), "listPets", json!({}), as_ann()).unwrap().url
}

fn findings(shop: &Shop, agent: Option<&str>, code: FindingCode) -> Vec<String> {
    let options = Options { agent: agent.map(str::to_owned), ..Options::default() };
    let all = shop.catalog.check(&options).unwrap().into_iter();
    all.filter(|finding| finding.code == code).map(|finding| finding.message).collect()
}

#[test]
fn they_hold_for_tools_that_are_bound_later_and_for_no_other_agent() {
    let mut shop = desk(json!(["listPets"]));
    shop.bind("addPet", json!({}));
    shop.change(
        "set_agent",
        json!({ "name": "desk", "instructions": "Help.", "tools": ["addPet", "listPets"] }),
    );
    assert_eq!(url(&shop), "https://shop.test/v1/pets?owner=ann");
    let sent = shop.request(&shop.desk(), "addPet", json!({ "name": "Rex" }), as_ann()).unwrap();
    assert_eq!(json_body(&sent), json!({ "name": "Rex", "owner": "ann" }));
    assert!(shop.request(&shop.desk(), "listPets", json!({ "owner": "bo" }), as_ann()).is_err());
    assert!(schema_of(&shop.tools(), "listPets")["properties"].get("owner").is_some());
    let export = shop.catalog.reopen(shop.catalog.export("desk").unwrap().as_str()).unwrap();
    assert!(!export.toolset(&Options::default()).unwrap().tools()[1].input_schema().contains("owner"));
}

#[test]
fn the_program_and_a_binding_win_over_the_agent() {
    let mut shop = desk(json!(["listPets"]));
    let tools = shop.tools_with(json!({ "agent": "desk", "pins": { "owner": "cy" } })).unwrap();
    assert!(shop.request(&tools, "listPets", json!({}), json!({})).unwrap().url.ends_with("owner=cy"));
    shop.bind("listPets", json!({ "pins": { "owner": "bo" } }));
    assert!(url(&shop).ends_with("owner=bo"));
    shop.bind("listPets", json!({ "unpin": ["owner"] }));
    assert!(url(&shop).ends_with("owner=ann"));
    let changes = json!({ "agent": "desk", "tool": "listPets", "changes": { "unpin": ["owner"] } });
    assert!(shop.refusal("bind", changes).message().contains("only the agent itself can unpin it"));
    shop.change("set_agent", json!({ "name": "desk", "unpin": ["owner"] }));
    assert_eq!(url(&shop), "https://shop.test/v1/pets");
}

#[test]
fn a_cached_toolset_follows_them() {
    let mut shop = desk(json!(["listPets"]));
    for owner in ["bo", "cy"] {
        shop.change("set_agent", json!({ "name": "desk", "pins": { "owner": owner } }));
        let tools = shop.catalog.cached_toolset(r#"{"agent": "desk"}"#).unwrap();
        assert!(shop.request(&tools, "listPets", json!({}), json!({})).unwrap().url.ends_with(owner));
    }
}

#[test]
fn a_slip_a_key_or_a_value_that_cannot_be_sent_is_refused() {
    let mut shop = desk(json!(["listPets"]));
    for (pins, cause) in [
        (json!({ "ownr": "bo" }), "matches no argument of any tool"),
        (json!({ "limit": 99 }), "The value fixed for `limit` does not fit `listPets`"),
        (json!({ "owner": format!("ghp_{}", "a1B2".repeat(9)) }), "holds a key"),
    ] {
        let error = shop.refusal("set_agent", json!({ "name": "desk", "pins": pins }));
        assert!(error.message().contains(cause), "{error}");
    }
    shop.change("set_agent", json!({ "name": "desk", "pins": { "name": "Rex" } }));
    assert_eq!(
        findings(&shop, None, FindingCode::OrphanedPin),
        ["The pin `name` of the agent `desk` matches no argument of its tools"]
    );
}

#[test]
fn a_review_cannot_free_one() {
    let mut shop = desk(json!(["listPets", "addPet"]));
    let next = spec_with(&[("LIST/parameters/0/name", json!("keeper"))]);
    let mut review = shop.review(&next);
    assert!(review.changed[0].blocked.as_deref().unwrap().starts_with("The agent `desk` pins `owner`"));
    shop.apply(&review, true).unwrap();
    assert_eq!(url(&shop), "https://shop.test/v1/pets?owner=ann");

    review = shop.review(&next);
    review.changed[0].decision = ACCEPT;
    assert_eq!(shop.apply(&review, true).unwrap_err().kind(), ErrorKind::OrphanedPin);
    review.changed[0].pins = [("owner".to_owned(), Some("keeper".to_owned()))].into();
    shop.apply(&review, true).unwrap();
    assert_eq!(url(&shop), "https://shop.test/v1/pets?keeper=ann");
    assert!(!shop.desk().get("addPet").unwrap().input_schema().contains("owner"));
}

/// Renames the first parameter of `listPets`, and moves the pin with it.
fn move_pin(shop: &mut Shop, from: &str, to: &str) {
    let mut review = shop.review(&spec_with(&[("LIST/parameters/0/name", json!(to))]));
    review.changed[0].pins = [(from.to_owned(), Some(to.to_owned()))].into();
    shop.apply(&review, true).unwrap();
}

#[test]
fn one_that_has_moved_still_follows_the_agent() {
    let mut shop = desk(json!(["listPets"]));
    move_pin(&mut shop, "owner", "keeper");
    assert!(findings(&shop, None, FindingCode::OrphanedPin).is_empty());
    for owner in ["bo", "cy"] {
        shop.change("set_agent", json!({ "name": "desk", "pins": { "owner": owner } }));
        let tools = shop.catalog.cached_toolset(r#"{"agent": "desk"}"#).unwrap();
        let sent = shop.request(&tools, "listPets", json!({}), json!({})).unwrap();
        assert_eq!(sent.url, format!("https://shop.test/v1/pets?keeper={owner}"));
    }
    assert!(
        shop.review(&spec_with(&[("LIST/parameters/0/name", json!("holder"))])).changed[0].blocked.is_some()
    );
    move_pin(&mut shop, "keeper", "holder");
    shop.bind("listPets", json!({ "pins": { "holder": "di" } }));
    assert!(url(&shop).ends_with("?holder=di"));
    shop.bind("listPets", json!({ "unpin": ["holder"] }));
    shop.change("set_agent", json!({ "name": "desk", "tools": { "listPets": {} } }));
    assert!(url(&shop).ends_with("?holder=cy"));

    shop.bind("addPet", json!({}));
    let tools = shop.tools_with(json!({ "agent": "desk", "pins": { "owner": "ed" } })).unwrap();
    assert!(shop.request(&tools, "listPets", json!({}), json!({})).unwrap().url.ends_with("?holder=ed"));
    shop.change("set_agent", json!({ "name": "desk", "unpin": ["owner"] }));
    assert_eq!(url(&shop), "https://shop.test/v1/pets");
}

#[test]
fn a_merge_cannot_free_one_that_has_moved() {
    let mut shop = desk(json!(["listPets"]));
    move_pin(&mut shop, "owner", "keeper");
    let merged = shop.catalog.text().replace(r#""owner": "user""#, "");
    shop.catalog = shop.catalog.reopen(merged.as_str()).unwrap();
    assert_eq!(shop.tools_with(json!({ "agent": "desk" })).err().unwrap().kind(), ErrorKind::OrphanedPin);
    assert!(findings(&shop, None, FindingCode::OrphanedPin)[0].contains("follows the pin `owner`"));
    shop.bind("listPets", json!({ "unpin": ["keeper"] }));
    assert_eq!(url(&shop), "https://shop.test/v1/pets");
}

#[test]
fn an_edit_of_a_hand_written_tool_cannot_free_one() {
    let mut shop = desk(json!(["listPets"]));
    shop.write(
        None,
        json!({ "name": "bills", "url": "https://pay.test/bills", "parameters": [{ "key": "owner" }] }),
    );
    shop.bind("bills", json!({}));
    let renamed = json!({ "tool": "bills", "changes": { "parameters": [{ "key": "payer" }] } });
    assert!(shop.refusal("edit_tool", renamed).message().contains("`payer` may be its new name"));
    shop.edit("bills", json!({ "parameters": [{ "key": "owner" }, { "key": "year" }] }));
}

#[test]
fn they_hold_for_an_argument_that_an_import_adds() {
    let mut shop = desk(json!(["setPet"]));
    let owner = json!({ "name": "owner", "in": "query", "schema": { "type": "string" } });
    shop.import(&spec_with(&[("/paths/~1pets~1{id}/put/parameters/-", owner)]));
    let sent = shop.request(&shop.desk(), "setPet", json!({ "id": 1, "name": "Rex" }), as_ann()).unwrap();
    assert_eq!(sent.url, "https://shop.test/v1/pets/1?owner=ann");
}

#[test]
fn two_values_from_a_merge_withhold_the_agent_until_one_is_set() {
    let mut shop = desk(json!(["listPets"]));
    let merged = shop.catalog.text().replace(r#""owner": "user""#, r#""owner": "user", "owner": "team""#);
    shop.catalog = shop.catalog.reopen(merged.as_str()).unwrap();
    assert!(shop.catalog.toolset(&Language::Rust.options(r#"{"agent": "desk"}"#).unwrap()).is_err());
    shop.change("set_agent", json!({ "name": "desk", "pins": { "owner": "bo" } }));
    assert!(url(&shop).ends_with("owner=bo"));
}

#[test]
fn check_names_a_tool_that_leaves_the_argument_open() {
    let mut shop = Shop::new();
    shop.bind("listPets", json!({ "pins": { "owner": "ann" } }));
    shop.bind("addPet", json!({}));
    for agent in [None, Some("desk")] {
        assert_eq!(
            findings(&shop, agent, FindingCode::UnpinnedArgument),
            ["The agent `desk` pins `owner`, but its tool `addPet` lets the model choose `owner`"]
        );
    }
    shop.change("set_agent", json!({ "name": "desk", "pins": { "owner": "ann" } }));
    assert!(findings(&shop, None, FindingCode::UnpinnedArgument).is_empty());

    shop.import(&spec_with(&[("SCHEMAS/Address/properties/ownerId", json!({ "type": "string" }))]));
    assert!(findings(&shop, None, FindingCode::UnpinnedArgument)[0].contains("choose `/home/"));
    shop.change("set_agent", json!({ "name": "desk", "pins": { "/home/ownerId": "ann" } }));
    shop.write(
        None,
        json!({ "name": "bills", "url": "https://pay.test/{OwnerID}", "parameters": [{ "key": "OwnerID" }] }),
    );
    shop.bind("bills", json!({}));
    let found = findings(&shop, None, FindingCode::UnpinnedArgument);
    assert!(
        found.iter().any(|message| message.ends_with("`bills` lets the model choose `OwnerID`")),
        "{found:?}"
    );
}
