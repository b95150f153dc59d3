use serde_json::{Value, json};
use toolspan::Toolset;

use crate::scenario::*;

/// The tool `list`, with these security requirements.
fn secured(security: Value, options: Value) -> Scenario {
    let mut spec = spec(json!({ "/items": { "get": { "operationId": "list", "security": security } } }));
    spec["components"] = json!({ "securitySchemes": {
        "app": { "type": "apiKey", "in": "header", "name": "App-Id" },
        "key": { "type": "apiKey", "in": "query", "name": "key" },
        "session": { "type": "apiKey", "in": "cookie", "name": "sid" },
        "bearer": { "type": "http", "scheme": "bearer" },
        "basic": { "type": "http", "scheme": "basic" },
        "oauth": { "type": "oauth2", "flows": { "clientCredentials": { "tokenUrl": "/token", "scopes": {} } } },
    } });
    Scenario::new(&spec, options)
}

/// Each credential that reached the API.
fn placed(scenario: &Scenario) -> Vec<String> {
    let run = scenario.serve("list", |_| ok(json!({ "access_token": "fetched" })));
    let request = run.sent.last().unwrap();
    let headers = request
        .headers
        .iter()
        .filter(|(name, _)| name != "accept")
        .map(|(name, value)| format!("{name}: {value}"));
    let mut placed: Vec<_> =
        headers.chain(request.url.split_once('?').map(|(_, query)| format!("?{query}"))).collect();
    placed.sort();
    placed
}

fn client() -> Value {
    json!({ "client_id": "app", "client_secret": "hunter22" })
}

#[test]
fn a_requirement_gets_two_credentials_at_once() {
    let table = [
        (
            json!([{ "app": [], "key": [] }]),
            json!({ "key": { "value": "K" }, "app": { "value": "A" } }),
            ["?key=K", "App-Id: A"],
        ),
        (
            json!([{ "app": [], "key": [] }]),
            json!([{ "value": "A" }, { "value": "K" }]),
            ["?key=K", "App-Id: A"],
        ),
        (
            json!([{ "session": [], "bearer": [] }]),
            json!({ "token": "T", "value": "S" }),
            ["authorization: Bearer T", "cookie: sid=S"],
        ),
        (
            json!([{ "app": [], "basic": [] }, { "key": [], "oauth": [] }]),
            json!([client(), { "value": "K" }]),
            ["?key=K", "authorization: Bearer fetched"],
        ),
    ];
    for (security, auth, expected) in table {
        assert_eq!(placed(&secured(security.clone(), json!({ "auth": auth }))), expected);
        assert_eq!(placed(&secured(security, json!({})).with(json!({ "auth": auth }))), expected);
    }
}

#[test]
fn oauth_stays_out_of_operations_that_want_something_else_or_nothing() {
    let keyed = json!({ "auth": { "oauth": client(), "basic": { "username": "a", "password": "b" } } });
    assert_eq!(placed(&secured(json!([{ "basic": [] }]), keyed.clone())), ["authorization: Basic YTpi"]);
    assert_eq!(placed(&secured(json!([{ "oauth": [] }]), keyed)), ["authorization: Bearer fetched"]);
    assert!(placed(&secured(json!([]), json!({ "auth": client() }))).is_empty());
}

#[test]
fn a_calls_auth_replaces_the_toolsets_entirely_and_for_that_call_alone() {
    let shop =
        secured(json!([{ "app": [], "bearer": [] }]), json!({ "auth": { "token": "T", "value": "A" } }));
    assert_eq!(placed(&shop.with(json!({ "auth": { "token": "ann" } }))), ["authorization: Bearer ann"]);
    assert!(placed(&shop.with(json!({ "auth": { "type": "none" } }))).is_empty());
    assert_eq!(placed(&shop), ["App-Id: A", "authorization: Bearer T"]);
}

#[test]
fn a_user_is_never_shown_the_toolsets_key() {
    let user = Scenario::shop(json!({ "auth": { "token": "program-key-1" } }))
        .with(json!({ "auth": { "token": "ann" } }));
    assert_eq!(user.call("list", [ok(json!(["program-key-1"]))]).shown(), json!(["***"]));
}

#[test]
fn a_broken_auth_is_an_error_and_never_falls_back() {
    let shop = secured(json!([{ "bearer": [] }]), json!({ "auth": { "token": "T" } }));
    let table = [
        (json!({}), "has no `token`"),
        (json!({ "token": "" }), "missing or empty"),
        (json!({ "token": null }), "has no `token`"),
        (json!({ "token": "hunter22\r\nX: 1" }), "line break"),
        (json!({ "type": "oauth2", "client_id": "app" }), "needs `client_secret`"),
        (json!({ "baerer": { "token": "hunter22" } }), "`bearer`"),
    ];
    for (auth, words) in table {
        let error = shop.with(json!({ "auth": auth })).error("list");
        assert!(error.contains(words) && !error.contains("hunter22"), "{error}");
    }
}

#[test]
fn several_apis_need_auth_keyed_by_prefix() {
    let api = |prefix: &str| toolset(&shop(), json!({ "prefix": prefix, "auth": { "token": "own" } }));
    let both = Scenario::of(Toolset::combine([&api("a"), &api("b")]).unwrap());
    let sent = |auth: &Value, tool| {
        both.with(json!({ "auth": auth })).call(tool, [status(204)]).headers("authorization").concat()
    };
    let keyed = json!({ "a": { "token": "for-a" }, "b": { "token": "for-b" } });
    assert_eq!([sent(&keyed, "a_list"), sent(&keyed, "b_list")], ["Bearer for-a", "Bearer for-b"]);
    assert_eq!(sent(&json!({ "a": { "token": "for-a" } }), "b_list"), "");
    for auth in
        [json!({ "token": "whose" }), json!([{ "token": "whose" }]), json!({ "c": { "token": "whose" } })]
    {
        assert!(both.with(json!({ "auth": auth })).error("a_list").contains("keyed by their own `prefix`"));
    }
}

#[test]
fn a_null_auth_is_refused_wherever_it_would_fall_back() {
    let (null, own) = (json!({ "auth": null }), json!({ "auth": { "token": "own" } }));
    let is_refused =
        |scenario: &Scenario, tool| scenario.with(null.clone()).error(tool).contains("was passed is null");
    for options in [
        own.clone(),
        json!({ "auth": client() }),
        json!({ "base_url": "https://admin:password@api.test" }),
        json!({ "headers": { "Authorization": "Bearer own" } }),
        json!({ "headers": { "PRIVATE-TOKEN": "own" } }),
        json!({ "headers": { "Cookie": "sid=own" } }),
        json!({ "base_url": "https://api.test?api_key=own" }),
    ] {
        assert!(is_refused(&Scenario::shop(options), "list"));
    }
    let open = toolset(&shop(), json!({ "prefix": "open" }));
    let both = toolspan::Toolset::combine([&open, &toolset(&shop(), own)]).unwrap();
    assert!(is_refused(&Scenario::of(both.clone()), "open_list"));
    assert!(is_refused(
        &Scenario::of(both.on_demand().unwrap()).given(json!({ "name": "list" })),
        "call_tool"
    ));
}

#[test]
fn a_null_auth_is_refused_beside_a_pinned_credential_but_not_beside_other_pins() {
    let null = toolspan::Language::Rust.read(r#"{"auth": null}"#).unwrap();
    for (name, is_credential) in
        [("token", true), ("apiKey", true), ("project_key", false), ("session_id", false), ("team", false)]
    {
        let operation = json!({ "operationId": "list", "parameters": [{ "name": name, "in": "query" }] });
        let mut spec = shop();
        spec["paths"] = json!({ "/items": { "get": operation } });
        let pins = json!({ "pins": { name: "own" } });
        for options in [json!({ "tools": { "list": pins } }), pins] {
            let built = toolset(&spec, options).request("list", "{}", &null);
            assert_eq!(
                built.is_err_and(|error| error.message().contains("was passed is null")),
                is_credential
            );
        }
    }
}

#[test]
fn a_null_auth_is_harmless_where_there_is_nothing_to_fall_back_on() {
    let call = json!({ "auth": null, "context": { "token": "ann" } });
    for (options, sent) in [
        (json!({ "auth": null }), ""),
        (json!({ "auth": { "type": "none" } }), ""),
        (json!({ "headers": { "X-Team": "blue", "Authorization": "Bearer {{token}}" } }), "Bearer ann"),
    ] {
        let run = Scenario::shop(options).with(call.clone()).call("list", [status(204)]);
        assert_eq!(run.headers("authorization"), [sent]);
    }
}
