//! What two branches can merge into: the file opens, `check` names the fault, no agent gains, and a change mends it.

use serde_json::{Value, json};
use toolspan::{DiagnosticCode, ErrorKind, Finding, FindingCode, Options, Severity};

use crate::shop::{Shop, spec, spec_with};
use crate::support::names;

/// `desk` holds `listPets`, with its owner pinned, and the hand-written `ping`.
fn base() -> Shop {
    let mut shop = Shop::new();
    shop.change(
        "edit_provider",
        json!({ "name": "shop", "changes": { "credential": { "value": "env:KEY" } } }),
    );
    shop.write(
        None,
        json!({ "name": "ping", "url": "https://ping.test/", "credential": { "token": "env:PING" } }),
    );
    shop.bind("listPets", json!({ "pins": { "owner": "ann" } }));
    shop.bind("ping", json!({}));
    shop
}

fn opened(text: &str) -> Shop {
    Shop { catalog: Shop::empty().catalog.reopen(text).unwrap(), vault: Vec::new() }
}

fn merged(merge: impl FnOnce(&mut Value)) -> Shop {
    let mut file = base().file();
    merge(&mut file);
    opened(&file.to_string())
}

/// With more text after the first `mark`, which is how a key comes to stand twice.
fn merged_text(mark: &str, more: &str) -> Shop {
    let text = base().file().to_string();
    assert!(text.contains(mark), "{mark}");
    opened(&text.replacen(mark, &format!("{mark}{more}"), 1))
}

fn push(list: &mut Value, item: Value) {
    list.as_array_mut().unwrap().push(item);
}

fn errors(shop: &Shop) -> Vec<Finding> {
    let mut findings = shop.catalog.check(&Options::default()).unwrap();
    findings.retain(|finding| finding.severity == Severity::Error);
    findings
}

/// Checks the fault, also after a save that is about something else, and then mends it.
#[track_caller]
fn assert_mended(mut shop: Shop, said: &str, kept: &[&str], (kind, fields): (&str, Value)) -> Shop {
    for _ in 0..2 {
        let messages: Vec<String> = errors(&shop).into_iter().map(|finding| finding.message).collect();
        assert!(matches!(&messages[..], [only] if only.contains(said)), "{messages:?}");
        assert_eq!(shop.tools_with(json!({ "agent": "desk" })).as_ref().map(names).unwrap_or_default(), kept);
        assert!(shop.catalog.tools(None).unwrap().len() >= 3);
        shop.change("set_agent", json!({ "name": "other" }));
    }
    shop.change(kind, fields);
    assert_eq!(errors(&shop), []);
    shop
}

#[test]
fn a_binding_of_a_removed_tool_is_unbound_by_its_id_or_its_name() {
    for key in ["shop:gone", "gone"] {
        let shop = merged(|file| push(&mut file["agents"]["desk"]["tools"], json!({ "id": "shop:gone" })));
        assert_eq!(errors(&shop)[0].code, FindingCode::DanglingReference);
        assert_eq!(shop.desk().diagnostics()[0].code, DiagnosticCode::WithheldTool);
        assert_eq!(shop.catalog.export("desk").unwrap_err().kind(), ErrorKind::NotCatalog);
        let unbind = ("unbind", json!({ "agent": "desk", "tool": key }));
        assert_mended(shop, "`desk` holds `shop:gone`", &["listPets", "ping"], unbind);
    }
}

#[test]
fn a_new_tool_does_not_slip_into_the_binding_of_a_removed_one() {
    let mut shop = merged(|file| {
        file["tools"].as_array_mut().unwrap().retain(|tool| tool["id"] == "shop:addPet");
    });
    shop.write(None, json!({ "name": "ping", "url": "https://other.test/" }));
    shop.import(&spec());
    assert_eq!((shop.tools().tools().len(), shop.desk().tools().len()), (4, 0));
}

#[test]
fn nothing_is_sent_without_a_credential_that_was_removed() {
    let without =
        |name: &'static str| merged(|file| drop(file["credentials"].as_object_mut().unwrap().remove(name)));
    let set = |name: &str| ("set_credential", json!({ "name": name, "credential": { "token": "env:NEW" } }));
    let shop =
        assert_mended(without("shop"), "lacks the credential `shop` of `shop`", &["ping"], set("shop"));
    assert_eq!(names(&shop.desk()), ["listPets", "ping"]);
    assert_mended(without("ping"), "lacks the credential `ping` of `own:ping`", &["listPets"], set("ping"));
    let reset = ("edit_provider", json!({ "name": "shop", "changes": { "credential": null } }));
    assert_mended(without("shop"), "lacks the credential", &["ping"], reset);
}

#[test]
fn the_tools_of_a_removed_provider_go_with_it_or_come_back_with_it() {
    let without = || merged(|file| file["providers"] = json!({}));
    let shop = assert_mended(
        without(),
        "lacks the provider `shop`",
        &["ping"],
        ("remove_provider", json!({ "name": "shop" })),
    );
    assert_eq!(names(&shop.tools()), ["ping"]);

    let mut shop = without();
    shop.change("remove_tool", json!({ "tool": "addPet" }));
    assert!(shop.catalog.providers().is_empty());
    shop.import(&spec());
    assert_eq!(errors(&shop), []);
    assert_eq!(
        shop.request(&shop.desk(), "listPets", json!({}), json!({})).unwrap().url,
        "https://shop.test/v1/pets?owner=ann"
    );
}

#[test]
fn a_name_that_two_tools_have_reaches_neither_unless_an_agent_holds_only_one() {
    let mut shop = merged(|file| file["tools"][1]["edits"] = json!({ "name": "ping" }));
    assert_eq!(names(&shop.tools()), ["listPets", "setPet"]);
    assert_eq!(shop.desk().get("ping").unwrap().method(), "GET");
    assert_eq!(errors(&shop)[0].tool.as_deref(), Some("ping"));
    assert_eq!(shop.refusal("remove_tool", json!({ "tool": "ping" })).kind(), ErrorKind::NameClash);
    assert_eq!(
        shop.refusal("set_agent", json!({ "name": "a", "tools": ["ping"] })).kind(),
        ErrorKind::NameClash
    );
    shop.bind("shop:addPet", json!({}));
    let rename = ("edit_tool", json!({ "tool": "shop:addPet", "changes": { "name": "adopt" } }));
    assert_mended(shop, "`shop:addPet` and `own:ping` are both named `ping`", &["listPets"], rename);
}

#[test]
fn a_flawed_name_stands_in_the_way_of_no_import_or_edit() {
    for name in ["ping", "add pet"] {
        let mut shop = merged(|file| file["tools"][1]["edits"] = json!({ "name": name }));
        shop.import(&spec_with(&[("LIST/summary", json!("Find pets"))]));
        shop.edit("shop:addPet", json!({ "description": "Adopts one." }));
        shop.edit("own:ping", json!({ "description": "Says hello." }));
        assert_eq!(shop.desk().get("listPets").unwrap().description(), "Find pets");
        assert_eq!(errors(&shop).len(), 1);

        let mut review = shop.review(&spec_with(&[("/paths/~1stock", json!({ "get": {} }))]));
        review.new[0].edits = serde_json::from_value(json!({ "name": "ping" })).unwrap();
        assert_eq!(shop.apply(&review, true).unwrap_err().kind(), ErrorKind::NameClash);
        let rename = json!({ "tool": "listPets", "changes": { "name": "ping" } });
        assert_eq!(shop.refusal("edit_tool", rename).kind(), ErrorKind::NameClash);
    }
}

#[test]
fn of_two_tools_with_one_id_an_agent_gets_neither() {
    let other = json!({ "id": "own:ping", "written": { "name": "ping", "method": "POST", "url": "https://other.test/" } });
    let shop = merged(|file| push(&mut file["tools"], other));
    let shop = assert_mended(
        shop,
        "Two tools have the id `own:ping`",
        &["listPets"],
        ("remove_tool", json!({ "tool": "ping" })),
    );
    assert_eq!(
        (shop.catalog.tool("ping").unwrap().method.as_str(), names(&shop.desk())),
        ("GET", vec!["listPets"])
    );
}

#[test]
fn a_second_binding_never_takes_the_place_of_one_with_a_pin() {
    let mut shop =
        merged(|file| push(&mut file["agents"]["desk"]["tools"], json!({ "id": "shop:listPets" })));
    shop.change("set_agent", json!({ "name": "desk", "tools": ["listPets", "ping"] }));
    shop.refusal("bind", json!({ "agent": "desk", "tool": "listPets", "changes": {} }));
    assert_mended(
        shop,
        "holds `shop:listPets` twice",
        &["ping"],
        ("unbind", json!({ "agent": "desk", "tool": "listPets" })),
    );
}

#[test]
fn mappings_that_stand_twice_are_joined_where_they_agree() {
    let shop = merged_text(r#""binding":{"#, r#""pins":{"limit":5,"owner":"ann"},"#);
    assert_eq!(errors(&shop), []);
    assert!(shop.desk().get("listPets").unwrap().arguments().is_empty());
}

#[test]
fn of_two_values_for_a_key_neither_is_used_or_lost_until_it_is_set_again() {
    let pins = || merged_text(r#""pins":{"#, r#""owner":"bo","#);
    let mut shop = pins();
    shop.bind("listPets", json!({ "pins": { "limit": 5 } }));
    assert!(["\"bo\"", "\"ann\""].iter().all(|value| shop.catalog.text().contains(value)));
    let pin =
        ("bind", json!({ "agent": "desk", "tool": "listPets", "changes": { "pins": { "owner": "cy" } } }));
    assert_mended(shop, "two values for `binding.pins.owner`", &["ping"], pin);
    let unpin = ("bind", json!({ "agent": "desk", "tool": "listPets", "changes": { "unpin": ["owner"] } }));
    assert_mended(pins(), "two values for `binding.pins.owner`", &["ping"], unpin);
    let state = ("set_agent", json!({ "name": "desk", "tools": { "listPets": {} } }));
    assert_mended(pins(), "binding of `shop:listPets`", &["ping"], state);
    assert_mended(
        pins(),
        "binding of `shop:listPets`",
        &["ping"],
        ("remove_tool", json!({ "tool": "listPets" })),
    );

    let urls = merged_text(r#""settings":{"#, r#""base_url":"https://a.test","base_url":"https://b.test","#);
    let choose = ("edit_provider", json!({ "name": "shop", "changes": { "base_url": "https://b.test" } }));
    assert_mended(urls, "two values for `settings.base_url`", &["ping"], choose);

    let edits = merged_text(r#""name":"listPets","#, r#""edits":{"title":"A"},"edits":{"title":"B"},"#);
    let choose = ("edit_tool", json!({ "tool": "listPets", "changes": { "title": "C" } }));
    assert_mended(edits, "two values for `edits.title`", &["ping"], choose);
}

#[test]
fn two_agents_providers_or_credentials_of_one_name_are_never_mixed() {
    let agents = || merged_text(r#""agents":{"#, r#""desk":{"tools":[{"id":"shop:addPet"}]},"#);
    let for_desk = Options { agent: Some("desk".into()), ..Options::default() };
    assert_eq!(agents().catalog.check(&for_desk).unwrap()[0].code, FindingCode::DuplicateEntry);
    for mend in
        [("remove_agent", json!({ "name": "desk" })), ("set_agent", json!({ "name": "desk", "tools": [] }))]
    {
        assert_mended(agents(), "The agent `desk` has two definitions", &[], mend);
    }
    let providers =
        merged_text(r#""providers":{"#, r#""shop":{"settings":{"base_url":"https://other.test"}},"#);
    assert_mended(
        providers,
        "The provider `shop` has two",
        &["ping"],
        ("remove_provider", json!({ "name": "shop" })),
    );
    let credentials = merged_text(r#""credentials":{"#, r#""ping":{"token":"env:OTHER"},"#);
    let set = ("set_credential", json!({ "name": "ping", "credential": { "token": "env:PING" } }));
    assert_mended(credentials, "The credential `ping` has two", &["listPets"], set);
}

#[test]
fn pins_that_have_lost_their_argument_are_mended_one_agent_at_a_time() {
    let mut shop = merged(|file| {
        file["agents"]["second"] = file["agents"]["desk"].clone();
        file["tools"][0]["spec"]["parameters"][0]["name"] = json!("keeper");
    });
    assert_eq!(
        errors(&shop).iter().map(|finding| finding.tool.as_deref()).collect::<Vec<_>>(),
        [Some("listPets"); 2]
    );
    let moved = |agent| json!({ "agent": agent, "tool": "listPets", "changes": { "unpin": ["owner"], "pins": { "keeper": "ann" } } });
    shop.change("bind", moved("second"));
    assert_mended(shop, "For the agent `desk`", &[], ("bind", moved("desk")));
}

#[test]
fn entries_that_are_sound_apart_and_not_together_are_findings() {
    let both = merged(|file| {
        file["agents"]["desk"]["tools"][0]["binding"]["from_context"] = json!({ "owner": "user" })
    });
    let choose =
        ("bind", json!({ "agent": "desk", "tool": "listPets", "changes": { "pins": { "owner": "ann" } } }));
    assert_mended(both, "is in both `pins` and `from_context`", &[], choose);

    let keyed = merged(|file| file["credentials"]["shop"] = json!({ "old_scheme": { "value": "env:KEY" } }));
    let set = ("set_credential", json!({ "name": "shop", "credential": { "value": "env:KEY" } }));
    assert_mended(keyed, "The provider `shop` cannot be used", &[], set);
}

#[test]
fn a_tool_whose_schema_was_removed_does_not_take_anything_instead() {
    for schema in ["Pet", "Address"] {
        let mut shop = merged(|file| {
            file["providers"]["shop"]["spec"]["components"]["schemas"]
                .as_object_mut()
                .unwrap()
                .remove(schema);
        });
        assert_eq!(names(&shop.tools()), ["listPets", "ping"]);
        assert!(errors(&shop)[0].message.contains(&format!("`shop:addPet` needs the schema `{schema}`")));
        shop.import(&spec());
        assert_eq!(shop.catalog.text(), base().catalog.text());
    }
}

#[test]
fn what_only_looks_like_a_reference_to_a_schema_withholds_nothing() {
    let reference = "#/components/schemas/Gone";
    let member = json!({ "description": reference, "default": { "$ref": reference } });
    let shop = Shop::of(&spec_with(&[("SCHEMAS/Pet/properties/link", member)]));
    assert_eq!((shop.catalog.faults().count(), shop.tools().tools().len()), (0, 3));
}
