//! An API that is per user never falls back on what its users would share.

use serde_json::{Value, json};
use toolspan::{CallOptions, ErrorKind, Outcome, Toolset};

use crate::scenario::*;

#[test]
fn a_call_with_no_credential_of_its_own_is_refused_before_approval() {
    let shared = [
        json!({}),
        json!({ "auth": { "token": "shared-token" } }),
        json!({ "auth": { "client_id": "app", "client_secret": "shared-secret", "grant": "client_credentials" } }),
        json!({ "headers": { "Authorization": "Bearer shared-token" } }),
        json!({ "base_url": "https://bot:shared-password@api.test" }),
    ];
    let brought =
        [json!({}), json!({ "auth": null }), json!({ "auth": { "type": "none" } }), json!({ "auth": [] })];
    for mut options in shared {
        options["per_user"] = true.into();
        let scenario = Scenario::shop(options);
        for (tool, call) in
            ["list", "create"].into_iter().flat_map(|tool| brought.iter().map(move |call| (tool, call)))
        {
            let run = scenario.with(call.clone()).call(tool, []);
            assert_eq!(run.says("needs the user's own credential").result.outcome, Outcome::NeedsSignIn);
            assert!(run.proposals.is_empty());
        }
        let refusal = scenario.tools.request("list", "{}", &CallOptions::default()).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::MissingSecret);
    }
}

#[test]
fn a_users_key_goes_without_the_shared_login() {
    let headers = json!({ "Authorization": "Bearer shared-token", "X-Gateway-Key": "gateway-key" });
    let scenario = Scenario::shop(json!({ "per_user": true, "headers": headers }));
    let run = scenario
        .with(json!({ "auth": { "value": "anns-key", "header": "X-Key" } }))
        .call("list", [status(204)]);
    let sent = ["x-key", "authorization", "x-gateway-key"].map(|name| run.headers(name)[0]);
    assert_eq!(sent, ["anns-key", "", "gateway-key"]);
}

#[test]
fn a_shared_key_that_could_stand_for_the_user_is_refused() {
    let key = |place: &str| json!({ "type": "apiKey", "in": place, "name": "token" });
    let mut spec = shop();
    spec["components"]["securitySchemes"] = json!({
        "user": { "type": "http", "scheme": "bearer" },
        "header": key("header"),
        "query": key("query"),
        "cookie": key("cookie"),
    });
    let ann = json!({ "auth": { "token": "anns-token" } });
    let shared = [
        ("header", json!({ "per_user": true, "headers": { "Token": "shared-key" } })),
        ("query", json!({ "per_user": true, "base_url": "https://api.test?token=shared-key" })),
        ("cookie", json!({ "per_user": true, "headers": { "Cookie": "a=b; token=shared-key" } })),
    ];
    for (scheme, options) in shared {
        spec["security"] = json!([{ "user": [] }, { scheme: [] }]);
        let refusal = Scenario::new(&spec, options.clone()).with(ann.clone()).error("list");
        assert!(refusal.contains("`token` is a shared key"), "{refusal}");

        spec["security"] = json!([{ "user": [], scheme: [] }]);
        let behind_gateway = Scenario::new(&spec, options).with(ann.clone()).call("list", [status(204)]);
        assert_eq!(behind_gateway.headers("authorization"), ["Bearer anns-token"]);
    }
}

fn apis(per_user: &[&str]) -> Scenario {
    let api = |name: &str| {
        let auth = json!({ "token": format!("shared-{name}") });
        toolset(&shop(), json!({ "prefix": name, "auth": auth, "per_user": per_user.contains(&name) }))
    };
    Scenario::of(Toolset::combine(&["git", "mail", "wiki"].map(api)).unwrap())
}

/// What each API is sent, or "" where the call is refused.
fn sent_to_each(scenario: &Scenario, auth: Value) -> [String; 3] {
    let scenario = scenario.with(json!({ "auth": auth }));
    ["git_list", "mail_list", "wiki_list"]
        .map(|tool| scenario.serve(tool, |_| status(204)).headers("authorization").concat())
}

#[test]
fn the_other_apis_stay_shared() {
    let scenario = apis(&["git", "mail"]);
    assert_eq!(
        sent_to_each(&scenario, json!({ "git": { "token": "ann" } })),
        ["Bearer ann", "", "Bearer shared-wiki"]
    );
    assert_eq!(sent_to_each(&scenario, json!({ "wiki": { "token": "ann" } })), ["", "", "Bearer ann"]);
    assert_eq!(sent_to_each(&scenario, Value::Null), ["", "", "Bearer shared-wiki"]);
}

#[test]
fn a_credential_with_no_key_is_for_the_one_api_that_is_per_user() {
    let ann = json!({ "token": "ann" });
    assert_eq!(
        sent_to_each(&apis(&["mail"]), ann.clone()),
        ["Bearer shared-git", "Bearer ann", "Bearer shared-wiki"]
    );
    assert!(apis(&["git", "mail"]).with(json!({ "auth": ann })).error("git_list").contains("must be keyed"));
}
