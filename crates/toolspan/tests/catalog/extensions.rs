//! A catalog keeps what a spec says for agents, and reviews a change in it.

use serde_json::{Value, json};

use crate::shop::{REJECT, Shop, fields, row, spec_with};
use crate::support::names;

fn guided() -> Value {
    spec_with(&[
        (
            "LIST/x-speakeasy-mcp",
            json!({ "name": "find", "title": "Find", "description": "Mine.", "disabled": true }),
        ),
        ("LIST/x-gram", json!({ "confirm": "always" })),
        ("LIST/x-openai-isConsequential", json!(true)),
    ])
}

#[test]
fn each_change_is_a_row_that_can_be_held_back_by_itself() {
    let mut shop = Shop::new();
    let mut review = shop.review(&guided());
    assert_eq!(fields(&review.changed[0]), ["name", "description", "title", "hidden", "confirm", "hints"]);
    for field in ["name", "hidden"] {
        row(&mut review.changed, "listPets", field).decision = REJECT;
    }
    shop.apply(&review, true).unwrap();
    let tools = shop.tools();
    let tool = tools.get("listPets").unwrap();
    assert_eq!((tool.description(), tool.requires_approval()), ("Mine.", true));
    let again = shop.review(&guided());
    assert_eq!((again.drift, fields(&again.ignored[0])), (false, vec!["name", "hidden"]));
}

#[test]
fn a_hidden_tool_is_kept_and_left_out_until_it_is_asked_for() {
    let mut shop = Shop::of(&guided());
    assert_eq!(names(&shop.tools()), ["addPet", "setPet"]);
    assert!(shop.tools().diagnostics()[0].message.contains("`x-speakeasy-mcp` hides it"));
    assert_eq!(names(&shop.tools_with(json!({ "operations": ["find"] })).unwrap()), ["find"]);
    shop.bind("find", json!({}));
    assert_eq!(names(&shop.desk()), ["find"]);

    let mut shop = Shop::empty();
    let review =
        shop.review_of("shop", &guided(), json!({ "filters": { "operations": ["listPets"] } })).unwrap();
    shop.apply(&review, true).unwrap();
    assert_eq!(names(&shop.tools()), ["find"]);
}
