//! What the authors of specs write for agents.

use serde_json::{Value, json};
use toolspan::{DiagnosticCode, Dialect, Toolset};

use crate::support::{names, notes, parse, request, spec};

/// `run`, with these keys beside its own, and `other`.
fn with(method: &str, keys: Value) -> Value {
    let mut run = json!({ "operationId": "run", "summary": "Fetch it", "description": "For people." });
    run.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    spec(json!({ "/a": { method: run }, "/b": { "get": { "operationId": "other" } } }))
}

/// The first tool's, which must be the same after the spec has been written back.
fn definition(spec: &Value, options: Value) -> Value {
    let listed = |tools: &Toolset| {
        let mut first =
            serde_json::from_str::<Value>(&tools.definitions(Dialect::Mcp, false)).unwrap()[0].take();
        first["asks"] = tools.tools()[0].requires_approval().into();
        first
    };
    let tools = parse(spec, options.clone());
    assert_eq!(listed(&tools), listed(&parse(&tools.to_spec().unwrap().into(), options)));
    listed(&tools)
}

#[test]
fn each_extension_gives_its_name_and_description() {
    for extension in ["x-speakeasy-mcp", "x-gram", "x-mcp"] {
        let spec = with(
            "get",
            json!({ extension: { "name": "find it", "description": "<context>For agents.</context>" } }),
        );
        let tool = definition(&spec, json!({ "prefix": "p" }));
        assert_eq!([&tool["name"], &tool["description"]], ["p_find_it", "<context>For agents.</context>"]);
    }
    let all = json!({
        "x-gram": { "name": "gram", "summary": "Look it up" },
        "x-speakeasy-mcp": { "name": "speakeasy" },
        "x-mcp": { "toolName": "mcp", "title": "Look **up**" },
    });
    let tool = definition(&with("get", all), json!({}));
    assert_eq!(
        [&tool["name"], &tool["title"], &tool["description"]],
        ["gram", "Look up", "Look it up. For people."]
    );
}

#[test]
fn a_renamed_tool_is_still_known_by_the_name_that_it_would_have_had() {
    let spec = with("get", json!({ "x-mcp": { "name": "find" } }));
    let tools = parse(&spec, json!({ "prefix": "p", "tools": { "p_run": { "description": "Mine." } } }));
    assert_eq!(tools.get("p_find").unwrap().description(), "Mine.");
    assert_eq!(request(&tools, "p_run", json!({})).unwrap().url, "https://api.test/a");
    for key in ["p_run", "p_find", "run"] {
        assert_eq!(names(&parse(&spec, json!({ "prefix": "p", "exclude_operations": [key] }))), ["p_other"]);
    }
}

#[test]
fn the_programs_names_come_first_and_no_name_is_taken_from_another_tool() {
    let spec = with("get", json!({ "x-mcp": { "name": "find" } }));
    assert_eq!(names(&parse(&spec, json!({ "names": "upper" }))), ["RUN", "OTHER"]);
    assert_eq!(names(&parse(&spec, json!({ "tools": { "find": { "name": "mine" } } }))), ["mine", "other"]);
    assert_eq!(names(&parse(&spec, json!({ "tools": { "other": { "name": "find" } } }))), ["run", "find"]);
    let tools = parse(&with("delete", json!({ "x-gram": { "name": "other" } })), json!({}));
    assert_eq!(names(&tools), ["run", "other"]);
    assert!(notes(&tools, DiagnosticCode::IgnoredExtension)[0].contains("another tool has it"));
}

#[test]
fn no_setting_or_filter_moves_to_the_tool_that_asks_for_its_name() {
    let named = |id: &str, name: &str| json!({ "operationId": id, "x-mcp": { "name": name } });
    let beside = |name: &str, other: Value| {
        spec(json!({ "/a": { "delete": named("wipe", name) }, "/b/{id}": { "post": other } }))
    };
    let waiver = json!({ "prefix": "p", "tools": { "p_find": { "require_approval": false } } });
    let tools = parse(&beside("find", json!({ "operationId": "p_find" })), waiver);
    assert!(tools.get("p_wipe").unwrap().requires_approval());

    let tools = parse(&beside("post_b_id", json!({})), json!({ "exclude_operations": ["post_b_id"] }));
    assert_eq!(names(&tools), ["wipe"]);

    let tools = parse(&beside("find", named("search", "find")), json!({}));
    assert_eq!(names(&tools), ["wipe", "search"]);
    assert_eq!(notes(&tools, DiagnosticCode::IgnoredExtension).len(), 2);

    let repeated = json!({ "tools": { "erase": { "name": "erase" } } });
    assert_eq!(names(&parse(&beside("erase", json!({ "operationId": "b" })), repeated)), ["erase", "b"]);
}

#[test]
fn a_hidden_tool_is_explained_and_comes_back_when_it_is_named() {
    for (extension, value) in [
        ("x-speakeasy-mcp", json!({ "disabled": true })),
        ("x-mcp", json!({ "enabled": false })),
        ("x-mcp", json!({ "expose": "false" })),
        ("x-mcp", json!(false)),
    ] {
        let spec = with("get", json!({ extension: value }));
        let tools = parse(&spec, json!({ "methods": ["get"] }));
        assert_eq!(names(&tools), ["other"]);
        assert!(request(&tools, "run", json!({})).is_err());
        let note = &notes(&tools, DiagnosticCode::HiddenTool)[0];
        assert!(note.contains("`run` (GET /a)") && note.contains(extension), "{note}");
        assert_eq!(names(&parse(&spec, json!({ "operations": ["GET /a"] }))), ["run"]);
        assert_eq!(names(&parse(&spec, json!({ "tools": { "run": {} } }))), ["run", "other"]);
    }
    assert_eq!(names(&parse(&with("get", json!({ "x-mcp": true })), json!({}))), ["run", "other"]);
}

#[test]
fn no_extension_makes_a_write_seem_safer() {
    let hints = json!({ "readOnlyHint": true, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false });
    let waivers = json!({
        "x-speakeasy-mcp": hints,
        "x-mcp": { "annotations": hints },
        "x-gram": { "confirm": "never", "summary": "Get a list", "name": "list_things" },
        "x-openai-isConsequential": false,
    });
    for (method, summary) in
        [("post", "Do it"), ("patch", "Do it"), ("delete", "Do it"), ("get", "Send an SMS")]
    {
        let [mut plain, mut waived] = [json!({}), waivers.clone()].map(|keys| with(method, keys));
        for spec in [&mut plain, &mut waived] {
            spec["paths"]["/a"][method]["summary"] = summary.into();
        }
        let [plain, waived] = [plain, waived].map(|spec| definition(&spec, json!({})));
        assert_eq!((&waived["annotations"], &waived["asks"]), (&plain["annotations"], &json!(true)));
    }
}

#[test]
fn a_spec_may_add_an_approval_which_the_program_may_lift() {
    for (keys, stays_a_read) in [
        (json!({ "x-openai-isConsequential": true }), false),
        (json!({ "x-speakeasy-mcp": { "readOnlyHint": false } }), false),
        (json!({ "x-mcp": { "annotations": { "destructiveHint": true } } }), false),
        (json!({ "x-gram": { "confirm": "session" } }), true),
    ] {
        let spec = with("get", keys);
        let tool = definition(&spec, json!({}));
        assert!(tool["asks"] == true && tool["annotations"]["readOnlyHint"] == stays_a_read, "{tool}");
        for options in
            [json!({ "require_approval": false }), json!({ "tools": { "run": { "effect": "read" } } })]
        {
            assert_eq!(definition(&spec, options)["asks"], false);
        }
    }
    let put = with("put", json!({ "x-speakeasy-mcp": { "idempotentHint": false, "openWorldHint": true } }));
    let hints = &definition(&put, json!({}))["annotations"];
    assert_eq!([&hints["idempotentHint"], &hints["openWorldHint"]], [false, true]);
}

#[test]
fn a_wrong_value_costs_only_itself() {
    let keys = json!({
        "x-speakeasy-mcp": { "name": ["a"], "disabled": "perhaps", "description": "Kept." },
        "x-gram": { "confirm": "often", "name": null },
        "x-mcp": 7,
        "x-openai-isConsequential": {},
    });
    let tools = parse(&with("get", keys), json!({}));
    let tool = tools.get("run").unwrap();
    assert_eq!((tool.description(), tool.requires_approval()), ("Kept.", false));
    assert_eq!(notes(&tools, DiagnosticCode::IgnoredExtension).len(), 5);
}
