//! An Agent's toolset, and the caller's options over several APIs.

use insta::assert_snapshot;
use serde_json::{Value, json};
use toolspan::{CallOptions, Language, Toolset};

use crate::support::*;

fn shop() -> Vec<Value> {
    let entries = json!([
        { "toolRef": { "name": "pets" } },
        { "toolRef": { "name": "order-book", "namespace": "back" } },
        { "name": "notes", "template": tool("notes", &["note"])["spec"] },
    ]);
    vec![
        agent("shop/bot", entries),
        tool("shop/pets", &["listPets", "health"]),
        tool("back/order-book", &["listOrders", "health"]),
        tool("back/pets", &["unused"]),
    ]
}

fn tokens(tools: &Toolset) -> Vec<Option<String>> {
    let token = |name| header(&request(tools, name), "authorization").map(str::to_owned);
    ["listPets", "listOrders", "note"].map(token).into()
}

#[test]
fn references_and_templates_make_one_toolset_with_unique_names() {
    let tools = parse(&shop(), json!({})).unwrap();
    assert_eq!(names(&tools), ["listPets", "pets_health", "listOrders", "order_book_health", "note"]);
    assert_eq!(request(&tools, "order_book_health").url, "https://back.order-book.test/health");
}

#[test]
fn with_no_agent_every_tool_is_taken() {
    let tools =
        parse(&[tool("a/pets", &["list"]), tool("b/pets", &["list", "a_pets_list"])], json!({})).unwrap();
    assert_eq!(names(&tools), ["a_pets_list_2", "b_pets_list", "a_pets_list"]);
}

#[test]
fn one_of_several_agents_is_chosen() {
    let all = [shop(), vec![agent("back/bot", json!([{ "toolRef": { "name": "pets" } }]))]].concat();
    assert_eq!(names(&parse(&all, json!({ "agent": "back/bot" })).unwrap()), ["unused"]);
    for given in [json!({}), json!({ "agent": "bot" })] {
        assert!(refusal(&all, given).ends_with("choose one with `agent`: `shop/bot`, `back/bot`"));
    }
    assert!(refusal(&all, json!({ "agent": "bit" })).contains("no Agent `bit`, only `shop/bot`"));
    assert!(refusal(&[spec(&["list"])], json!({ "agent": "bot" })).contains("the source is a spec"));
}

#[test]
fn a_wrong_entry_is_named_by_its_path() {
    let (pets, template) = (json!({ "toolRef": { "name": "pets" } }), tool("t", &[])["spec"].clone());
    let mut messages = Vec::new();
    for entry in [
        json!({}),
        json!({ "template": template }),
        json!({ "name": "a", "template": { "type": "openapi" } }),
        json!({ "toolRef": { "name": "far" } }),
        pets.clone(),
    ] {
        let all = [agent("bot", json!([pets, entry])), tool("pets", &[]), tool("back/far", &[])];
        messages.push(refusal(&all, json!({})));
    }
    assert_snapshot!(messages.join("\n"));
    assert!(
        refusal(&[tool("pets", &["a"]), tool("pets", &["b"])], json!({}))
            .contains("is taken by the one at line 3")
    );
}

#[test]
fn a_credential_reaches_only_its_own_api() {
    let auth = json!({ "pets": { "token": "for-pets" }, "notes": { "token": "for-notes" } });
    let tools = parse(&shop(), json!({ "auth": auth })).unwrap();
    assert_eq!(tokens(&tools), [Some("Bearer for-pets".into()), None, Some("Bearer for-notes".into())]);

    let call: CallOptions = Language::Rust.read(r#"{"auth": {"order-book": {"token": "mine"}}}"#).unwrap();
    let sent = |name| tools.request(name, "{}", &call).unwrap().request;
    assert_eq!(header(&sent("listOrders"), "authorization"), Some("Bearer mine"));
    assert_eq!(header(&sent("listPets"), "authorization"), None);

    // A prefix is chosen by the manifest's author, so it claims no credential.
    let mut claiming = shop();
    claiming[2]["spec"]["toolspan"] = json!({ "prefix": "pets" });
    let tools = parse(&claiming, json!({ "auth": auth })).unwrap();
    assert_eq!(header(&request(&tools, "pets_listOrders"), "authorization"), None);
}

#[test]
fn a_credential_that_could_go_astray_is_refused() {
    assert!(refusal(&shop(), json!({ "auth": { "token": "t" } })).contains("must be keyed by AgentTool"));
    assert!(
        refusal(&shop(), json!({ "auth": { "pest": { "token": "t" } } })).ends_with("did you mean `pets`?")
    );
    for name in ["X-Api-Key", "X-Auth-Key", "X-Secret-Key", "DD-APPLICATION-KEY", "X-Auth"] {
        assert!(refusal(&shop(), json!({ "headers": { name: "t" } })).contains("would go to every API"));
    }
    assert!(
        refusal(&shop()[1..], json!({ "auth": { "pets": { "token": "t" } } })).contains("write `shop/pets`")
    );
    let alone = parse(&shop()[1..2], json!({ "auth": { "token": "for-one" } })).unwrap();
    assert_eq!(header(&request(&alone, "listPets"), "authorization"), Some("Bearer for-one"));
}

#[test]
fn each_api_may_have_its_own_oauth_client() {
    let client = json!({ "client_id": "id", "client_secret": "secret", "token_url": "https://login.test" });
    let given = json!({ "auth": { "pets": client, "notes": client } });
    assert_eq!(parse(&shop(), given.clone()).unwrap().tools().len(), 5);
    assert!(refusal(&[spec(&["list"])], given).contains("two OAuth 2 credentials"));
}

#[test]
fn the_callers_options_apply_where_they_match() {
    let mut all = shop();
    all[0]["spec"]["tools"][2]["template"]["openApi"]["openApiSchema"]["value"]["paths"]["/note"]["get"]["parameters"] =
        json!([]);
    all[1]["spec"]["toolspan"] = json!({ "tools": { "GET /health": { "pins": { "tenant": "own" } } } });
    let given = json!({
        "pins": { "tenant": "acme" }, "exclude_operations": ["listOrders"], "tools": { "pets_health": { "name": "ping" } },
    });
    let tools = parse(&all, given).unwrap();
    assert_eq!(names(&tools), ["listPets", "ping", "health", "note"]);
    assert_eq!(request(&tools, "health").url, "https://back.order-book.test/health?tenant=acme");
    assert_eq!(request(&tools, "ping").url, "https://shop.pets.test/health?tenant=own");
    assert_eq!(names(&parse(&all, json!({ "operations": ["note"], "prefix": "my" })).unwrap()), ["my_note"]);
    assert!(refusal(&all, json!({ "pins": { "tenent": "a" } })).starts_with("`tenent` in `pins` matches no"));
    assert!(refusal(&all, json!({ "tools": { "nota": {} } })).ends_with("did you mean `note`?"));
}

#[test]
fn an_exclusion_outlives_a_clash() {
    let tools = parse(&shop()[1..2], json!({ "exclude_operations": ["pets_health"] })).unwrap();
    assert_eq!(names(&tools), ["listPets"]);
}

#[test]
fn of_two_rules_for_approval_the_stricter_holds() {
    for (extras, given, expected) in [
        (json!({ "requireApproval": "all" }), json!({ "require_approval": "none" }), true),
        (
            json!({ "requireApproval": "all" }),
            json!({ "tools": { "list": { "require_approval": "none" } } }),
            true,
        ),
        (
            json!({ "tools": { "list": { "requireApproval": "none" } } }),
            json!({ "require_approval": "all" }),
            true,
        ),
        (json!({ "requireApproval": "none" }), json!({}), false),
    ] {
        let tools = parse(&[with(tool("pets", &["list"]), "spec.toolspan", extras)], given).unwrap();
        assert_eq!(tools.tools()[0].requires_approval(), expected);
    }
}

#[test]
fn a_manifest_still_finds_its_tools_when_the_caller_renames_them() {
    let own = json!({ "my_get_pet": { "requireApproval": true } });
    for filter in ["operations", "excludeOperations"] {
        let named = if filter == "operations" { "my_get_pet" } else { "my_drop_pet" };
        let extras = json!({ "names": "snake", "prefix": "my", filter: [named], "tools": own });
        let pets = [with(tool("pets", &["getPet", "dropPet"]), "spec.toolspan", extras)];
        for (given, name) in [
            (json!({ "prefix": "all" }), "all_my_get_pet"),
            (json!({ "names": "upper" }), "my_GET_PET"),
            (json!({ "tools": { "getPet": { "name": "pet" } } }), "pet"),
        ] {
            let tools = parse(&pets, given).unwrap();
            assert_eq!(names(&tools), [name]);
            assert!(tools.tools()[0].requires_approval());
        }
    }
}

#[test]
fn a_users_key_does_not_go_to_every_api() {
    let message = refusal(&shop(), json!({ "headers": { "X-Shop-Key": "{{key}}" } }));
    assert!(message.starts_with("The header `X-Shop-Key` would go to every API"), "{message}");
}

#[test]
fn a_header_is_refused_only_if_it_is_surely_a_credential() {
    let with_header = |name: &str, value: &str| {
        [with(tool("pets", &["list"]), "spec.openApi.headers", json!({ name: value }))]
    };
    for name in ["X-Customer-Key", "X-Auth-Tenant", "X-Session", "X-Monkey"] {
        let tools = parse(&with_header(name, "acme"), json!({})).unwrap();
        assert_eq!(header(&request(&tools, "list"), name), Some("acme"));
        let to_every_api = parse(&shop(), json!({ "headers": { name: "acme" } }));
        assert_eq!(to_every_api.is_ok(), name != "X-Customer-Key");
        let issued = with_header(name, "9f86d081884c7d659a2feaa0");
        assert!(refusal(&issued, json!({})).contains("holds a credential"));
    }
}
