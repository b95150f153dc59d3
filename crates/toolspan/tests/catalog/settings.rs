//! A binding's `effect`, `media_type`, `headers` and `validate`.

use serde_json::{Value, json};
use toolspan::{ErrorKind, FindingCode, Options};

use crate::shop::{ACCEPT, Shop, fields, header, spec_with};
use crate::support::json_body;

const FORM: &str = "application/x-www-form-urlencoded";
const KEY: &str = "s3cr3t-9f8e7d6c5b4a";

fn with_form(owner: &str) -> Value {
    let schema = json!({ "properties": { "title": { "type": "string" }, owner: { "type": "string" } } });
    spec_with(&[(
        "/paths/~1pets/post/requestBody/content/application~1x-www-form-urlencoded",
        json!({ "schema": schema }),
    )])
}

#[test]
fn each_changes_alone_and_outlasts_an_import() {
    let mut shop = Shop::new();
    shop.bind(
        "addPet",
        json!({ "effect": "read", "validate": false, "headers": { "X-A": "1", "X-B": "2" } }),
    );
    shop.bind("addPet", json!({ "media_type": "application/vnd.pet+json", "headers": { "x-a": null } }));
    shop.import(&spec_with(&[("/paths/~1pets/post/summary", json!("Adopt a pet"))]));
    let sent = shop.request(&shop.desk(), "addPet", json!({ "age": 3 }), json!({})).unwrap();
    assert_eq!(json_body(&sent), json!({ "age": 3 }));
    assert_eq!(
        ["content-type", "x-a", "x-b"].map(|name| header(&sent, name)),
        [Some("application/vnd.pet+json"), None, Some("2")]
    );
    assert!(!shop.desk().tools()[0].requires_approval());
    shop.bind("addPet", json!({ "effect": null, "validate": null, "headers": null, "media_type": null }));
    assert_eq!(shop.file()["agents"]["desk"]["tools"][0].get("binding"), None);
}

#[test]
fn a_secret_header_goes_to_the_vault_and_with_that_tool_alone() {
    let mut shop = Shop::new();
    shop.change(
        "edit_provider",
        json!({ "name": "shop", "changes": { "headers": { "X-Token": "shared-1a2b3c4d" } } }),
    );
    let tools = json!({ "addPet": { "headers": { "x-token": KEY } }, "setPet": {} });
    shop.change("set_agent", json!({ "name": "desk", "tools": tools }));
    shop.bind("listPets", json!({ "headers": { "X-Admin-Token": KEY } }));
    assert!(!shop.catalog.text().contains(KEY));
    let sent = |tool, arguments| shop.request(&shop.desk(), tool, arguments, json!({})).unwrap();
    let tokens = |request| ["x-token", "x-admin-token"].map(|name| header(&request, name).map(str::to_owned));
    let (own, shared) = (Some(KEY.to_owned()), Some("shared-1a2b3c4d".to_owned()));
    assert_eq!(tokens(sent("addPet", json!({ "name": "Rex" }))), [own.clone(), None]);
    assert_eq!(tokens(sent("listPets", json!({}))), [shared.clone(), own]);
    assert_eq!(tokens(sent("setPet", json!({ "id": 1, "name": "Rex" }))), [shared, None]);
    assert_eq!(shop.desk().references("listPets", "{}").len(), 2);
}

#[test]
fn a_literal_key_in_a_header_is_refused_or_found() {
    let mut shop = Shop::new();
    shop.bind("listPets", json!({ "headers": { "X-Token": "env:TOKEN" } }));
    let note = format!("for {{{{user}}}} ghp_{}", "a1B2".repeat(9));
    let changes =
        json!({ "agent": "desk", "tool": "listPets", "changes": { "headers": { "X-Note": note } } });
    assert!(shop.refusal("bind", changes).message().contains("holds a key"));
    let edited = shop.catalog.reopen(shop.catalog.text().replace("env:TOKEN", KEY).as_str()).unwrap();
    let findings = edited.check(&Options::default()).unwrap();
    assert!(findings.iter().any(|finding| finding.code == FindingCode::CredentialInSpec));
}

#[test]
fn an_offered_media_type_keeps_its_own_arguments() {
    let mut shop = Shop::of(&with_form("keeper"));
    shop.bind("addPet", json!({ "media_type": FORM, "pins": { "keeper": "ann" } }));
    let sent = shop.request(&shop.desk(), "addPet", json!({ "title": "a b" }), json!({})).unwrap();
    assert_eq!(sent.body.as_deref(), Some(&b"title=a%20b&keeper=ann"[..]));

    let mut review = shop.review(&with_form("minder"));
    assert_eq!(fields(&review.changed[0]), ["body"]);
    assert!(review.changed[0].blocked.as_deref().unwrap().contains("pins `keeper`"));
    review.changed[0].decision = ACCEPT;
    assert_eq!(shop.apply(&review, true).unwrap_err().kind(), ErrorKind::OrphanedPin);
}

#[test]
fn a_media_type_that_cannot_be_written_is_refused_and_blocks_a_review() {
    let mut shop = Shop::new();
    shop.change("set_agent", json!({ "name": "desk", "pins": { "owner": "ann" } }));
    for (media_type, cause) in
        [("image/png", "cannot be written"), ("application/json-patch+json", "the pin `owner`")]
    {
        let changes = json!({ "agent": "desk", "tool": "addPet", "changes": { "media_type": media_type } });
        assert!(shop.refusal("bind", changes).message().contains(cause));
    }
    shop.bind("addPet", json!({ "media_type": FORM }));
    let review = shop.review(&spec_with(&[("/paths/~1pets/post/requestBody", Value::Null)]));
    assert!(review.changed[0].blocked.as_deref().unwrap().contains("it takes no body"));
}
