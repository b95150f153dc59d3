//! Tools that require a scope or a claim of their caller.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use toolspan::{CallOptions, Dialect, ErrorKind, Language, Outcome, SearchOptions, Toolset};

use crate::scenario::*;

fn context(claims: &Value) -> BTreeMap<String, Value> {
    BTreeMap::from([("claims".to_owned(), claims.clone())])
}

fn calling(tools: &Toolset, claims: &Value) -> Scenario {
    Scenario::of(tools.clone()).with(json!({ "context": { "claims": claims }, "approved": true }))
}

fn for_admins(tool: &str) -> Value {
    json!({ "tools": { tool: { "require_claims": { "groups": "admins" } } } })
}

#[test]
fn what_meets_a_requirement() {
    let scopes = json!({ "require_scopes": ["read", "items:write"] });
    let claim = |name: &str, value: Value| json!({ "require_claims": { name: value } });
    let roles = "https://example.com/roles";
    for (options, claims, is_open) in [
        (scopes.clone(), json!({ "scope": "items:write openid read" }), true),
        (scopes.clone(), json!({ "scp": ["read", "items:write"] }), true),
        (scopes.clone(), json!({ "scp": "read items:write" }), true),
        (scopes.clone(), json!({ "scope": "read" }), false),
        (scopes.clone(), json!({ "scope": "READ items:write:all items" }), false),
        (scopes.clone(), json!({}), false),
        (scopes, json!(null), false),
        (claim("groups", json!("ops")), json!({ "groups": ["staff", "ops"] }), true),
        (claim("groups", json!("ops")), json!({ "groups": "ops" }), true),
        (claim("groups", json!("ops")), json!({ "groups": "dev ops" }), false),
        (claim("groups", json!("ops")), json!({ "groups": [] }), false),
        (claim("groups", json!("ops")), json!({ "groups": { "ops": false } }), false),
        (claim("groups", json!(["ops", "dev"])), json!({ "groups": ["dev"] }), true),
        (claim("verified", json!("true")), json!({ "verified": true }), true),
        (claim("verified", json!(true)), json!({ "verified": false }), false),
        (claim("org", json!(7)), json!({ "org": "7" }), true),
        (claim("realm.roles", json!("ops")), json!({ "realm": { "roles": ["ops"] } }), true),
        (claim(roles, json!("ops")), json!({ roles: ["ops"] }), true),
        (json!({ "require_claims": { "a": 1, "b": 2 } }), json!({ "a": 1 }), false),
    ] {
        let tools = toolset(&shop(), options.clone());
        let run = calling(&tools, &claims).serve("list", |_| status(204));
        let expected = if is_open { (Outcome::Ok, 1) } else { (Outcome::Forbidden, 0) };
        assert_eq!((run.result.outcome, run.urls().len()), expected, "{options} {claims}");
        assert_eq!(tools.for_context(&context(&claims)).get("list").is_ok(), is_open);
    }
}

#[test]
fn a_requirement_that_nothing_could_meet_is_refused_at_load() {
    for own in [
        json!({ "require_scopes": ["read write"] }),
        json!({ "require_scopes": [""] }),
        json!({ "require_claims": { "groups": null } }),
        json!({ "require_claims": { "groups": "" } }),
        json!({ "require_claims": { "groups": [] } }),
        json!({ "require_claims": { "org": { "id": 1 } } }),
    ] {
        for options in [json!({ "tools": { "list": own } }), own] {
            let options = Language::Python.options(&options.to_string()).unwrap();
            let error = Toolset::parse(shop().to_string().as_str(), options).unwrap_err();
            assert!(error.to_string().contains("in `require_"), "{error}");
        }
    }
}

#[test]
fn with_no_claims_a_tool_is_closed() {
    let tools = toolset(&shop(), for_admins("clear"));
    let is_shown = |tools: &Toolset| {
        let is_found =
            tools.search("clear", SearchOptions::default()).iter().any(|tool| tool.name() == "clear");
        assert_eq!(is_found, tools.definitions(Dialect::Mcp, false).contains(r#""clear""#));
        is_found
    };
    let admins = tools.for_context(&context(&json!({ "groups": "admins" })));
    assert!(!is_shown(&tools) && is_shown(&admins));
    assert!(is_shown(&Toolset::combine([&admins.select(&Default::default()).unwrap()]).unwrap()));
    assert!(!is_shown(&admins.for_context(&context(&json!({})))));
    for tools in [tools, admins] {
        assert_eq!(Scenario::of(tools.clone()).call("clear", []).result.outcome, Outcome::Forbidden);
        assert_eq!(
            tools.request("clear", "{}", &CallOptions::default()).unwrap_err().kind(),
            ErrorKind::UnknownTool
        );
    }
}

#[test]
fn no_link_leads_to_a_closed_tool() {
    let tools = toolset(&shop(), for_admins("list"));
    let note = |claims| {
        calling(&tools, &claims).call("clear", [ok(json!({})).with("Location", "/items")]).result.text
    };
    assert!(note(json!({ "groups": "admins" })).contains("`list`"));
    assert!(!note(json!({})).contains("list"));
}

#[test]
fn a_call_asks_for_scopes_only_if_they_would_do() {
    let mut options = for_admins("clear");
    options["require_scopes"] = json!(["read"]);
    options["tools"]["clear"]["require_scopes"] = json!(["delete"]);
    let tools = toolset(&shop(), options);
    assert_eq!(tools.required_scopes(), ["delete", "read"]);
    let asked = |claims| tools.scopes_to_ask_for("clear", "{}", &context(&claims));
    assert_eq!(asked(json!({ "groups": "admins", "scope": "read" })), ["delete", "read"]);
    assert!(asked(json!({ "scope": "read" })).is_empty());
}

/// Every set of groups, which are more than the views that are remembered.
#[test]
fn a_caller_cannot_tell_a_closed_tool_from_one_that_is_not_there() {
    let names = ["list", "peek", "create", "replace", "change", "clear", "revoke"];
    let settings: Value =
        names.into_iter().map(|name| (name, json!({ "require_claims": { "groups": name } }))).collect();
    let all = toolset(&shop(), json!({ "tools": settings }));
    let all_on_demand = all.on_demand_with_read_tool().unwrap();
    for set in 1..1 << names.len() {
        let groups: Vec<_> = (0..names.len()).filter(|at| set >> at & 1 == 1).map(|at| names[at]).collect();
        let (claims, only) = (json!({ "groups": groups }), toolset(&shop(), json!({ "operations": groups })));
        let name = names[set % names.len()];
        let calls = [
            (name, json!({})),
            (&name[1..], json!({})),
            ("search_tools", json!({ "query": name })),
            ("describe_tool", json!({ "name": name })),
            ("call_tool", json!({ "name": name })),
            ("call_read_tool", json!({ "name": name })),
        ];
        for (guarded, plain) in [(&all, &only), (&all_on_demand, &only.on_demand_with_read_tool().unwrap())] {
            let shown = guarded.for_context(&context(&claims)).definitions(Dialect::Mcp, false);
            assert_eq!(shown, plain.definitions(Dialect::Mcp, false));
            for (tool, arguments) in &calls {
                let text = |tools| {
                    calling(tools, &claims).given(arguments.clone()).serve(tool, |_| status(204)).result.text
                };
                assert_eq!(text(guarded), text(plain));
            }
        }
    }
    assert!(all_on_demand.for_context(&context(&json!({}))).tools().is_empty());
}
