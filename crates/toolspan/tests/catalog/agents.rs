use std::sync::Arc;

use serde_json::json;
use toolspan::{ErrorKind, Filters, FindingCode, Options, Toolset};

use crate::shop::{Shop, header, spec, spec_with};
use crate::support::{names, schema_of};

#[test]
fn each_agent_has_its_own_binding() {
    let mut shop = Shop::new();
    let tools =
        json!({ "addPet": { "pins": { "owner": "ann" }, "require_approval": false }, "listPets": null });
    shop.change("set_agent", json!({ "name": "desk", "tools": tools }));
    shop.change("set_agent", json!({ "name": "back", "tools": ["addPet"] }));
    let (desk, back) = (shop.desk(), shop.tools_with(json!({ "agent": "back" })).unwrap());
    assert_eq!(names(&desk), ["addPet", "listPets"]);
    assert!(!desk.tools()[0].requires_approval() && back.tools()[0].requires_approval());
    assert!(schema_of(&desk, "addPet")["properties"].get("owner").is_none());
    assert!(schema_of(&back, "addPet")["properties"].get("owner").is_some());
}

#[test]
fn no_pin_goes_unless_it_is_named() {
    let mut shop = Shop::new();
    let pins = |shop: &Shop| json!(shop.catalog.agents()[0].tools[0].binding.pins);
    shop.bind("listPets", json!({ "pins": { "owner": "ann" } }));
    shop.bind("listPets", json!({ "pins": { "limit": 5 }, "loop_responses": {} }));
    shop.change("set_agent", json!({ "name": "desk", "tools": ["listPets", "addPet"] }));
    assert_eq!(pins(&shop), json!({ "limit": 5, "owner": "ann" }));
    shop.bind("listPets", json!({ "unpin": ["limit"] }));
    assert_eq!(pins(&shop), json!({ "owner": "ann" }));
    assert_eq!(shop.file()["agents"]["desk"]["tools"][0]["binding"]["loop_responses"], json!({}));
    let slip = shop.refusal(
        "bind",
        json!({ "agent": "desk", "tool": "listPets", "changes": { "pins": { "ownr": 1 } } }),
    );
    assert_eq!(
        slip.message(),
        "For the agent `desk`: `ownr` in `pins` matches no argument of `listPets`; did you mean `owner`?"
    );
}

#[test]
fn mentions_become_names_and_an_unknown_one_is_a_finding() {
    let mut shop = Shop::new();
    let text = "Use @list-pets, then @addPet. Mail a@shop.test, see https://x.test/@bob, tell \\@here.";
    shop.change("set_agent", json!({ "name": "desk", "instructions": text, "tools": ["listPets"] }));
    let rendered = shop.catalog.instructions("desk", Some("shop")).unwrap();
    assert_eq!(
        rendered,
        "Use shop_listPets, then @addPet. Mail a@shop.test, see https://x.test/@bob, tell @here."
    );
    let findings = shop.catalog.check(&Options::default()).unwrap();
    let errors: Vec<_> =
        findings.iter().filter(|finding| finding.code == FindingCode::UnknownMention).collect();
    assert_eq!(errors.len(), 1);
    assert_eq!(
        (errors[0].pointer.as_str(), errors[0].file.as_deref()),
        ("/agents/desk/instructions", Some("/project/toolspan.json"))
    );
    assert!(errors[0].message.contains("`@addPet`"));
}

#[test]
fn an_export_has_only_what_its_agent_needs_and_cannot_lose_its_pins() {
    let mut shop = Shop::new();
    shop.change("set_credential", json!({ "name": "other", "credential": { "token": "env:OTHER" } }));
    shop.bind("listPets", json!({ "pins": { "owner": "ann" } }));
    let text = shop.catalog.export("desk").unwrap();
    assert!(!text.contains("Address") && !text.contains("OTHER"));
    let small = shop.catalog.reopen(text.as_str()).unwrap().toolset(&Options::default()).unwrap();
    assert_eq!(
        shop.request(&small, "listPets", json!({}), json!({})).unwrap().url,
        "https://shop.test/v1/pets?owner=ann"
    );
}

#[test]
fn only_what_has_changed_is_made_again() {
    let mut shop = Shop::new();
    let zoo = shop.review_of("zoo", &spec(), json!({ "prefix": "zoo" })).unwrap();
    shop.apply(&zoo, true).unwrap();
    let before = shop.catalog.cached_toolset("{}").unwrap();
    shop.change("edit_provider", json!({ "name": "zoo", "changes": { "base_url": "https://zoo.test" } }));
    shop.edit("addPet", json!({ "description": "Ours" }));
    let after = shop.catalog.cached_toolset("{}").unwrap();
    let kept: Vec<bool> =
        before.tools().iter().zip(after.tools()).map(|(old, new)| Arc::ptr_eq(old, new)).collect();
    assert_eq!(kept, [true, false, true, false, false, false]);
}

#[test]
fn a_reused_tool_is_reported_where_it_stands_now() {
    let mut shop = Shop::of(&spec_with(&[("/paths/~1pets~1{id}/put/summary", json!("TODO"))]));
    shop.catalog.cached_toolset("{}").unwrap().check();
    shop.edit("listPets", json!({ "title": "Pets", "description": "Moves all that follows" }));
    let (reused, fresh) = (shop.catalog.cached_toolset("{}").unwrap(), shop.tools());
    let writes = Filters { methods: Some(vec!["PUT".to_owned()]), ..Filters::default() };
    let views = |tools: &Toolset| {
        let combined = Toolset::combine([&tools.select(&writes).unwrap()]).unwrap();
        [tools.clone(), combined.on_demand().unwrap(), combined]
    };
    assert!(fresh.check().iter().any(|finding| finding.tool.as_deref() == Some("setPet")));
    for (reused, fresh) in views(&reused).iter().zip(&views(&fresh)) {
        assert_eq!(
            json!([reused.check(), reused.diagnostics()]),
            json!([fresh.check(), fresh.diagnostics()])
        );
    }
}

#[test]
fn nothing_that_an_old_version_has_made_is_kept_for_good() {
    let mut shop = Shop::new();
    shop.bind("setPet", json!({}));
    let first = |options| Arc::downgrade(&shop.catalog.cached_toolset(options).unwrap().tools()[0]);
    let (unchanged, never_used_again) = (first("{}"), first(r#"{"agent": "desk"}"#));
    for take in 0..6 {
        shop.edit("addPet", json!({ "description": format!("Take {take}") }));
        assert_eq!(
            shop.catalog.cached_toolset("{}").unwrap().tools()[1].description(),
            format!("Take {take}")
        );
    }
    assert!(unchanged.upgrade().is_none() && never_used_again.upgrade().is_none());
}

#[test]
fn toolsets_with_other_options_share_nothing() {
    let shop = Shop::new();
    let url = |options| {
        shop.request(&shop.catalog.cached_toolset(options).unwrap(), "listPets", json!({}), json!({}))
    };
    assert_eq!(url(r#"{"base_url": "https://other.test"}"#).unwrap().url, "https://other.test/pets");
    assert_eq!(url("{}").unwrap().url, "https://shop.test/v1/pets");
}

#[test]
fn what_is_for_one_api_never_reaches_another() {
    let mut shop = Shop::new();
    let zoo = shop
        .review_of("zoo", &spec(), json!({ "prefix": "z", "credential": { "value": "zoo-secret" } }))
        .unwrap();
    shop.apply(&zoo, true).unwrap();
    for option in [
        json!({ "auth": { "value": "k" } }),
        json!({ "base_url": "https://x.test" }),
        json!({ "headers": { "X-Key": "k" } }),
    ] {
        assert!(shop.tools_with(option).unwrap_err().message().contains("several APIs (`shop`, `zoo`)"));
    }
    let key = |tools, name, options| {
        shop.request(tools, name, json!({}), options)
            .map(|request| header(&request, "X-Key").map(str::to_owned))
    };
    let (plain, for_shop) = (shop.tools(), json!({ "auth": { "shop": { "value": "shop-secret" } } }));
    assert_eq!(key(&plain, "listPets", for_shop.clone()).unwrap().unwrap(), "shop-secret");
    assert_eq!(key(&plain, "z_listPets", for_shop.clone()).unwrap(), None);
    assert_eq!(
        key(&plain, "listPets", json!({ "auth": { "value": "k" } })).unwrap_err().kind(),
        ErrorKind::InvalidOption
    );
    let keyed = shop.tools_with(for_shop).unwrap();
    assert_eq!(key(&keyed, "z_listPets", json!({})).unwrap().unwrap(), "zoo-secret");
    assert_eq!(key(&keyed, "listPets", json!({})).unwrap().unwrap(), "shop-secret");
}
