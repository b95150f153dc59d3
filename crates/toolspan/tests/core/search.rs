//! Ranking. `make bench` scores it on real APIs.

use serde_json::json;
use toolspan::{Filters, SearchOptions, Toolset};

use crate::support::{parse, spec};

fn shop() -> Toolset {
    let op = |id: &str, summary: &str| json!({ "operationId": id, "summary": summary });
    let state = json!({ "name": "state", "in": "query", "schema": { "enum": ["open", "frozen"] } });
    let paths = json!({
        "/v1/orders/{id}/notes": { "get": op("listNotes", "List order notes"), "post": op("addNote", "Create an order note") },
        "/v0/orders": { "get": { "operationId": "oldOrders", "summary": "List orders", "deprecated": true } },
        "/v1/orders": { "get": op("listOrders", "List orders"), "post": op("createOrder", "Create an order") },
        "/v1/orders/{id}": {
            "get": op("getOrder", "Get an order"),
            "post": { "operationId": "updateOrder", "summary": "Update an order", "parameters": [state] },
            "delete": op("deleteOrder", "Delete an order"),
        },
        "/v1/orders:batchDelete": { "post": op("batchDelete", "Delete orders") },
        "/v1/orders/{id}/ship": { "post": op("ship", "Ship an order"), "get": op("shipStatus", "Shipping of an order") },
        "/v1/customers": { "get": {}, "post": {} },
        "/v1/customers/{id}": { "get": {}, "patch": {} },
        "/v1/customers/search": { "get": {} },
        "/a": { "get": { "operationId": "fetchDNSZoneIDs" } },
        "/b": { "get": op("hooks", "List webhooks") },
        "/c": { "get": op("stock", "在庫を確認する") },
    });
    parse(&spec(paths), json!({}))
}

fn found(tools: &Toolset, query: &str, limit: Option<usize>) -> Vec<String> {
    tools.search(query, SearchOptions { limit }).iter().map(|tool| tool.name().to_owned()).collect()
}

#[test]
fn the_first_hit_is_what_someone_who_knows_apis_would_pick() {
    let tools = shop();
    for (query, right) in [
        ("make a new order", "POST /v1/orders"),
        ("which orders are there?", "GET /v1/orders"),
        ("show me one order", "GET /v1/orders/{id}"),
        ("how do I get rid of an order", "DELETE /v1/orders/{id}"),
        ("delete orders 17 and 18", "POST /v1/orders:batchDelete"),
        ("edit a purchase", "POST /v1/orders/{id}"),
        ("frozen", "POST /v1/orders/{id}"),
        ("leave a comment on an order", "POST /v1/orders/{id}/notes"),
        ("ship this order", "POST /v1/orders/{id}/ship"),
        ("has the order shipped?", "GET /v1/orders/{id}/ship"),
        ("add a client", "POST /v1/customers"),
        ("list customers", "GET /v1/customers"),
        ("change a customer", "PATCH /v1/customers/{id}"),
        ("who is the customer Ada Lovelace?", "GET /v1/customers/search"),
        ("dns zones", "GET /a"),
        ("dnszone", "GET /a"),
        ("web hooks", "GET /b"),
        ("在庫", "GET /c"),
    ] {
        let first = tools.search(query, SearchOptions::default())[0];
        assert_eq!(format!("{} {}", first.method(), first.path()), right, "{query}");
    }
}

#[test]
fn a_deprecated_tool_comes_last_unless_it_is_named() {
    let tools = shop();
    assert_eq!(found(&tools, "list orders", Some(100)).last().unwrap(), "oldOrders");
    assert_eq!(found(&tools, "list orders", Some(1)), ["listOrders"]);
    assert_eq!(found(&tools, "oldOrders", None)[0], "oldOrders");
    assert_eq!(found(&tools, "get /v0/orders", None)[0], "oldOrders");
}

#[test]
fn the_limit_holds_and_nothing_unrelated_fills_it() {
    let tools = shop();
    assert_eq!([None, Some(0), Some(2)].map(|limit| found(&tools, "order", limit).len()), [5, 0, 2]);
    for query in ["", " ?! ", "the", "zebra", "\"", "İ'", &"é".repeat(10_000)] {
        assert_eq!(found(&tools, query, None), [""; 0], "{query}");
    }
    assert_eq!(found(&Toolset::default(), "order", None), [""; 0]);
}

#[test]
fn a_view_finds_only_its_own_tools() {
    let tools = shop();
    assert_eq!(found(&tools, "delete an order", None)[0], "deleteOrder");
    let filters = serde_json::from_value::<Filters>(json!({ "methods": ["patch"] })).unwrap();
    assert_eq!(found(&tools.select(&filters).unwrap(), "order", None), [""; 0]);
}

#[test]
fn a_tool_is_found_by_the_description_that_the_program_gave_it() {
    let options = json!({ "tools": { "GET /a": { "description": "Feeds the zebra" } } });
    let tools =
        parse(&spec(json!({ "/a": { "get": { "operationId": "a" } }, "/b": { "get": {} } })), options);
    assert_eq!(found(&tools, "zebras", None), ["a"]);
}
