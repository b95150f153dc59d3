use serde_json::{Value, json};
use toolspan::catalog::Catalog;
use toolspan::{ErrorKind, Language};

use crate::shop::{Shop, header, spec};
use crate::support::names;

/// A catalog with the credential `zoo`, and the change that adds the provider `zoo`, whose spec has been read.
fn about_to_add_zoo(credential: Value) -> (Shop, Value) {
    let mut shop = Shop::new();
    shop.change("set_credential", json!({ "name": "zoo", "credential": { "value": "env:OLD" } }));
    let settings = json!({ "credential": credential });
    let review = shop.review_of("zoo", &spec(), settings.clone()).unwrap();
    (shop, json!({ "name": "zoo", "settings": settings, "review": review, "tools": [] }))
}

#[test]
fn adding_a_provider_undoes_no_change_to_its_credential_while_the_spec_was_read() {
    let (mut shop, add) = about_to_add_zoo(json!("zoo"));
    shop.change("set_credential", json!({ "name": "zoo", "credential": { "value": "env:NEW" } }));
    shop.change("add_provider", add);
    assert_eq!(shop.file()["credentials"]["zoo"]["value"], "env:NEW");

    let (mut shop, add) = about_to_add_zoo(json!("zoo"));
    shop.change("remove_credential", json!({ "name": "zoo" }));
    assert!(shop.refusal("add_provider", add).message().contains("lacks the credential `zoo`"));

    let (mut shop, add) = about_to_add_zoo(json!({ "value": "env:GIVEN" }));
    shop.change("edit_provider", json!({ "name": "shop", "changes": { "credential": "zoo" } }));
    assert!(shop.refusal("add_provider", add.clone()).message().contains("is not only `zoo`'s"));
    shop.change("edit_provider", json!({ "name": "shop", "changes": { "credential": null } }));
    shop.change("add_provider", add);
    assert_eq!(shop.file()["credentials"]["zoo"]["value"], "env:GIVEN");
}

#[test]
fn one_credential_serves_several_providers_and_is_rotated_in_one_place() {
    let mut shop = Shop::new();
    shop.change("set_credential", json!({ "name": "main", "credential": { "value": "first-key" } }));
    shop.change("edit_provider", json!({ "name": "shop", "changes": { "credential": "main" } }));
    let zoo = shop.review_of("zoo", &spec(), json!({ "credential": "main" })).unwrap();
    shop.change("add_provider", json!({ "name": "zoo", "settings": {}, "review": zoo, "tools": [] }));
    shop.change("set_credential", json!({ "name": "main", "credential": { "value": "second-key" } }));
    for name in ["listPets", "zoo_listPets"] {
        assert_eq!(
            header(&shop.request(&shop.tools(), name, json!({}), json!({})).unwrap(), "X-Key"),
            Some("second-key")
        );
    }
    assert_eq!(
        shop.refusal("remove_credential", json!({ "name": "main" })).message(),
        "The credential `main` is used by `shop`, `zoo`"
    );
}

#[test]
fn a_providers_headers_change_one_by_one() {
    let mut shop = Shop::new();
    let mut edit = |changes| shop.change("edit_provider", json!({ "name": "shop", "changes": changes }));
    edit(json!({ "base_url": "https://staging.test/api", "headers": { "X-A": "1", "X-B": "2" } }));
    edit(json!({ "headers": { "x-a": null, "X-C": "{{tenant}}" } }));
    let request =
        shop.request(&shop.tools(), "listPets", json!({}), json!({ "context": { "tenant": "t" } })).unwrap();
    assert_eq!(request.url, "https://staging.test/api/pets");
    assert_eq!(["X-A", "X-B", "X-C"].map(|name| header(&request, name)), [None, Some("2"), Some("t")]);
}

#[test]
fn so_do_its_filters() {
    let mut shop = Shop::new();
    for filters in
        [json!({ "tags": ["pets"], "paths": ["/"] }), json!({ "exclude_methods": ["post"], "paths": null })]
    {
        shop.change("edit_provider", json!({ "name": "shop", "changes": { "filters": filters } }));
    }
    assert_eq!(
        shop.file()["providers"]["shop"]["settings"]["filters"],
        json!({ "tags": ["pets"], "exclude_methods": ["post"] })
    );
}

#[test]
fn a_removed_tool_or_provider_leaves_its_agents() {
    let mut shop = Shop::new();
    shop.change("set_agent", json!({ "name": "desk", "tools": ["listPets", "addPet"] }));
    shop.change("remove_tool", json!({ "tool": "shop:listPets" }));
    assert_eq!(names(&shop.desk()), ["addPet"]);
    shop.change("remove_provider", json!({ "name": "shop" }));
    assert!(shop.desk().tools().is_empty());
}

#[test]
fn a_bad_change_names_its_cause() {
    let mut shop = Shop::new();
    let edit = |changes| ("edit_tool", json!({ "tool": "addPet", "changes": changes }));
    let provider = |changes| ("edit_provider", json!({ "name": "shop", "changes": changes }));
    let cases = [
        (edit(json!({ "name": "listPets" })), "The name `listPets` is taken, by the tool `shop:listPets`"),
        (edit(json!({ "name": "add pet" })), "`add_pet` would be"),
        (edit(json!({ "descripton": "x" })), "did you mean `description`?"),
        (edit(json!({ "arguments": { "nam": "x" } })), "did you mean `name`?"),
        (edit(json!({ "url": "/x" })), "`addPet` is imported, so its `url` is the spec's"),
        (edit(json!({ "icon": "javascript:alert(1)" })), "takes an http(s) URL"),
        (provider(json!({ "base_url": "shop.test" })), "takes a whole http(s) URL"),
        (provider(json!({ "server": 3 })), "matches none of the spec's servers"),
        (provider(json!({ "credential": "nobody" })), "names none of the catalog's credentials"),
        (("remove_tool", json!({ "tool": "adPet" })), "did you mean `addPet`"),
        (("remove_agent", json!({ "name": "desk" })), "no agent named `desk`; it has none"),
        (("set_agent", json!({ "name": "front desk" })), "The name of an agent is 1 to 64"),
        (("add_provider", json!({ "name": "shop", "settings": {}, "tools": [] })), "already has a provider"),
    ];
    for ((kind, fields), expected) in cases {
        let message = shop.refusal(kind, fields).to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(shop.refusal("bind", json!({ "agent": 5 })).kind(), ErrorKind::InvalidOption);
}

#[test]
fn javascript_spells_our_keys_in_its_own_way_and_writes_the_same_file() {
    let make = |language: Language| {
        let key = |key: &str| language.spell(key).into_owned();
        let mut shop = Shop { catalog: Catalog::new(None, language).unwrap(), vault: Vec::new() };
        let credential = json!({ key("client_id"): "c", key("client_secret"): "env:S", key("token_url"): "https://t.test" });
        let settings = json!({ key("base_url"): "https://b.test", "headers": { "x_own": "1" }, "credential": credential });
        let review = shop.review_of("shop", &spec(), settings).unwrap();
        shop.apply(&review, true).unwrap();
        shop.bind("listPets", json!({ key("from_context"): { "owner": "user_id" }, key("loop_responses"): { key("max_pages"): 2 } }));
        shop.catalog
    };
    let javascript = make(Language::JavaScript);
    assert_eq!(javascript.text(), make(Language::Python).text());
    let shown =
        ["providers", "agents", "credentials"].map(|what| javascript.show(what, None).unwrap()).concat();
    assert!(
        ["baseUrl", "x_own", "user_id", "maxPages", "clientSecret"].iter().all(|key| shown.contains(key)),
        "{shown}"
    );
}
