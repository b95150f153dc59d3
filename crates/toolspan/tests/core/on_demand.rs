//! The three tools that stand for the rest.

use serde_json::{Map, Value, json};
use toolspan::{CallOptions, CallResult, Data, Dialect, ErrorKind, Language, Outcome, Reply, Step, Toolset};

use crate::support::{json_body, names, parse, request, spec, taking};

fn shop(options: Value) -> Toolset {
    let order = json!({ "required": ["copies"], "properties": {
        "copies": { "type": "integer" },
        "buyer": { "properties": { "tenant": { "type": "string" }, "city": { "type": "string" } } },
    } });
    let body = json!({ "required": true, "content": { "application/json": { "schema": order } } });
    let paths = json!({ "/orders": {
        "get": { "operationId": "listOrders", "summary": "List orders", "tags": ["sales"] },
        "post": { "operationId": "createOrder", "summary": "Create an order", "requestBody": body },
    } });
    parse(&spec(paths), options)
}

fn first_step(tools: &Toolset, name: &str, arguments: Value) -> Step<CallResult> {
    tools.call(name, &arguments.to_string(), &CallOptions::default()).resume(Reply::Continue, 0.0).unwrap()
}

fn answer(tools: &Toolset, name: &str, arguments: Value) -> CallResult {
    match first_step(tools, name, arguments) {
        Step::Done(result) => result,
        step => panic!("{name} asked for {step:?}"),
    }
}

fn data(result: &CallResult) -> Value {
    let Data::Json(text) = &result.data else { panic!("{}", result.text) };
    serde_json::from_str(text).unwrap()
}

#[test]
fn the_three_are_ordinary_tools() {
    let tools = shop(json!({})).on_demand().unwrap();
    assert_eq!(names(&tools), ["search_tools", "describe_tool", "call_tool"]);
    assert!(tools.tools()[0].description().contains("out of 2. Topics: sales."));
    let flags = |tools: &Toolset| {
        let listed: Value = serde_json::from_str(&tools.definitions(Dialect::Mcp, false)).unwrap();
        (listed[2]["annotations"]["readOnlyHint"] == true, tools.tools()[2].requires_approval())
    };
    assert_eq!(flags(&tools), (false, true));
    assert_eq!(flags(&shop(json!({ "methods": ["get"] })).on_demand().unwrap()), (true, false));
    assert_eq!(flags(&shop(json!({ "require_approval": "none" })).on_demand().unwrap()), (false, false));
    assert_eq!(
        request(&tools, "search_tools", json!({ "query": "a" })).unwrap_err().kind(),
        ErrorKind::Misuse
    );
}

#[test]
fn search_answers_in_a_few_lines() {
    let tools = shop(json!({})).on_demand().unwrap();
    let found = answer(&tools, "search_tools", json!({ "query": "add an order", "limit": "1" }));
    assert_eq!(
        found.text,
        "createOrder: POST /orders (needs approval)\n  Create an order\n  Requires: copies"
    );
    assert_eq!(data(&found)[0]["name"], "createOrder");
    assert!(answer(&tools, "search_tools", json!({ "query": "zebra" })).text.starts_with("No tool matches"));
}

#[test]
fn mistakes_are_told_to_the_model() {
    let tools = shop(json!({})).on_demand().unwrap();
    for (name, arguments, said) in [
        ("search_tools", json!({}), "query"),
        ("describe_tool", json!({ "name": "createOrdr" }), "did you mean `createOrder`"),
        ("describe_tool", json!({ "name": "createOrder", "part": "buyer/cty" }), "did you mean `city`"),
        ("call_tool", json!({ "name": "createOrder", "arguments": { "copies": "x" } }), "copies"),
        ("call_tool", json!({ "name": "listOrders", "approved": true }), "`approved` is not an argument"),
        ("listOrders", json!({}), "give its name and arguments to `call_tool`"),
    ] {
        let result = answer(&tools, name, arguments);
        assert!(result.outcome == Outcome::InvalidArguments && result.text.contains(said), "{}", result.text);
    }
}

#[test]
fn approval_is_that_of_the_tool_that_is_run() {
    let tools = shop(json!({})).on_demand().unwrap();
    assert!(matches!(first_step(&tools, "call_tool", json!({ "name": "listOrders" })), Step::Send(_)));
    let arguments = json!({ "name": "createOrder", "arguments": r#"{"copies": 12345678901234567890123}"# });
    let Step::Approve(proposal) = first_step(&tools, "call_tool", arguments) else {
        panic!("nobody was asked")
    };
    assert_eq!([proposal.tool, proposal.arguments], ["createOrder", r#"{"copies":12345678901234567890123}"#]);
}

#[test]
fn filters_and_pins_hold() {
    let tools =
        shop(json!({ "methods": ["post"], "pins": { "/buyer/tenant": "acme" } })).on_demand().unwrap();
    assert!(!answer(&tools, "search_tools", json!({ "query": "list orders" })).text.contains("listOrders"));
    for name in ["describe_tool", "call_tool"] {
        assert_eq!(answer(&tools, name, json!({ "name": "listOrders" })).outcome, Outcome::InvalidArguments);
    }
    let describe = |part| answer(&tools, "describe_tool", json!({ "name": "createOrder", "part": part }));
    assert!(
        ["", "buyer"].map(describe).iter().all(|it| it.text.contains("city") && !it.text.contains("tenant"))
    );
    assert_eq!(describe("buyer/tenant").outcome, Outcome::InvalidArguments);
    let sent = request(&tools, "call_tool", json!({ "name": "createOrder", "arguments": { "copies": 1 } }));
    assert_eq!(json_body(&sent.unwrap()), json!({ "copies": 1, "buyer": { "tenant": "acme" } }));
}

#[test]
fn a_call_keeps_to_the_part_and_credential_of_its_own_api() {
    let [a, b] = ["a", "b"].map(|prefix| shop(json!({ "prefix": prefix })));
    let one_front = Toolset::combine([&a, &b]).unwrap().on_demand().unwrap();
    let two_fronts = Toolset::combine([&a.on_demand().unwrap(), &b.on_demand().unwrap()]).unwrap();
    let auth =
        |auth: Value| Language::Rust.read::<CallOptions>(&json!({ "auth": auth }).to_string()).unwrap();
    for (tools, name) in [(one_front, "call_tool"), (two_fronts, "b_call_tool")] {
        let arguments = r#"{"name": "b_listOrders"}"#;
        assert_eq!(tools.part_of_call(name, arguments), Some(1));
        let keyed = auth(json!({ "a": { "token": "for-a" }, "b": { "token": "for-b" } }));
        let sent = tools.request(name, arguments, &keyed).unwrap().request;
        assert!(sent.headers.contains(&("authorization".to_owned(), "Bearer for-b".to_owned())));
        assert!(tools.request(name, arguments, &auth(json!({ "token": "for-any" }))).is_err());
    }
}

#[test]
fn the_paths_that_describe_lists_lead_to_every_member() {
    let object = |count: usize, member: &dyn Fn(usize) -> (String, Value)| json!({ "type": "object", "properties": (0..count).map(member).collect::<Map<_, _>>() });
    let leaves =
        |branch: &str| object(40, &|at| (format!("leaf_{branch}_{at}_"), json!({ "type": "string" })));
    let list = |at: usize| json!({ "type": "array", "items": leaves(&format!("list{at}")) });
    let branches: Vec<Value> = (0..20).map(|at| leaves(&format!("branch{at}"))).collect();
    let members =
        json!({ "lists": object(20, &|at| (format!("a/{at}"), list(at))), "either": { "oneOf": branches } });
    for detail in ["full", "compact"] {
        let tools = parse(&taking(json!({ "properties": members })), json!({ "detail": detail }));
        assert!(!tools.tools()[0].input_schema().contains("leaf_list0_0_"));
        let tools = tools.on_demand().unwrap();
        let (mut pending, mut read) = (vec![json!("")], String::new());
        for _ in 0..100 {
            let Some(part) = pending.pop() else { break };
            let result = answer(&tools, "describe_tool", json!({ "name": "run", "part": part }));
            assert!(result.text.len() < 20_000);
            pending.extend_from_slice(data(&result)["cut"].as_array().unwrap());
            read += &result.text;
        }
        assert!(pending.is_empty());
        assert!(
            (0..20)
                .all(|at| ["list", "branch"].iter().all(|of| read.contains(&format!("leaf_{of}{at}_39_"))))
        );
    }
}

#[test]
fn describe_gives_the_prose_that_was_cut() {
    let note = json!({ "type": "string", "description": "Says what the order is for. Never put a card number in it, for it is printed." });
    let tools = parse(&taking(json!({ "properties": { "note": note } })), json!({ "detail": "compact" }));
    let tools = tools.on_demand().unwrap();
    let whole = answer(&tools, "describe_tool", json!({ "name": "run" })).text;
    assert!(whole.contains("Some descriptions are cut") && !whole.contains("card number"), "{whole}");
    assert!(
        answer(&tools, "describe_tool", json!({ "name": "run", "part": "note" }))
            .text
            .contains("card number")
    );
}

#[test]
fn the_read_tool_runs_no_write() {
    let tools = shop(json!({ "require_approval": "none" })).on_demand_with_read_tool().unwrap();
    assert_eq!(names(&tools), ["search_tools", "describe_tool", "call_tool", "call_read_tool"]);
    let listed: Value = serde_json::from_str(&tools.definitions(Dialect::Mcp, false)).unwrap();
    let hints =
        |at: usize| ["readOnlyHint", "destructiveHint"].map(|hint| listed[at]["annotations"][hint] == true);
    assert_eq!((hints(2), hints(3)), ([false, true], [true, false]));

    assert!(matches!(first_step(&tools, "call_read_tool", json!({ "name": "listOrders" })), Step::Send(_)));
    let write = json!({ "name": "createOrder", "arguments": { "copies": 1 } });
    let refused = answer(&tools, "call_read_tool", write.clone());
    assert_eq!(refused.outcome, Outcome::InvalidArguments);
    assert!(refused.text.ends_with("give its name and arguments to `call_tool`"), "{}", refused.text);
    let nested = tools.on_demand_with_read_tool().unwrap();
    let refused = answer(&nested, "call_read_tool", json!({ "name": "call_tool", "arguments": write }));
    assert_eq!(refused.outcome, Outcome::InvalidArguments);
    assert_eq!(tools.tool_of_call("call_tool", &write.to_string()).unwrap().name(), "createOrder");
    assert!(tools.tool_of_call("call_read_tool", &write.to_string()).is_none());
}

#[test]
fn the_read_tool_asks_only_if_a_read_does() {
    let asks = |options| shop(options).on_demand_with_read_tool().unwrap().tools()[3].requires_approval();
    assert_eq!((asks(json!({})), asks(json!({ "require_approval": "all" }))), (false, true));
}

#[test]
fn a_model_is_led_to_the_tool_that_runs_what_it_found() {
    let tools = shop(json!({})).on_demand_with_read_tool().unwrap();
    let found = answer(&tools, "search_tools", json!({ "query": "orders" })).text;
    for (name, runner) in [("listOrders", "call_read_tool"), ("createOrder", "call_tool")] {
        let described = answer(&tools, "describe_tool", json!({ "name": name })).text;
        let heading = described.lines().next().unwrap();
        assert!(heading.ends_with(&format!("(run with {runner})")) && found.contains(heading), "{heading}");
        assert!(answer(&tools, name, json!({})).text.ends_with(&format!("`{runner}`")));
    }
    let three = shop(json!({})).on_demand().unwrap();
    assert!(!answer(&three, "search_tools", json!({ "query": "orders" })).text.contains("run with"));
}
