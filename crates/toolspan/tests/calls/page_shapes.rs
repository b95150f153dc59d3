//! Telling a page from what only looks like one, and the reverse.

use serde_json::{Value, json};

use crate::scenario::*;

fn tool(parameters: &[&str], is_looped: bool) -> Scenario {
    Scenario::new(&listing(parameters), json!({ "loop_responses": is_looped }))
}

fn posting(properties: Value, extension: Value, options: Value) -> Scenario {
    let schema = json!({ "type": "object", "properties": properties });
    let body = json!({ "content": { "application/json": { "schema": schema } } });
    let operation = json!({ "operationId": "op", "requestBody": body, "x-fern-pagination": extension });
    Scenario::new(&spec(json!({ "/items": { "post": operation } })), options)
}

fn numbers(count: usize) -> Value {
    json!((0..count).collect::<Vec<_>>())
}

#[test]
fn more_is_noticed_however_an_api_says_it() {
    let connection = json!({ "nodes": [1], "pageInfo": { "hasNextPage": true, "endCursor": "x" } });
    let table = [
        (&[][..], json!({ "tree": [1], "truncated": true }), "not the whole list"),
        (&[], json!({ "issues": [1], "total_count": 9 }), "1 of 9 items"),
        (&["cursor"], json!({ "data": [1], "truncated": false, "next_cursor": "c" }), r#"{"cursor":"c"}"#),
        (&["offset:integer"], json!({ "data": numbers(20), "filters": { "items": [] } }), r#"{"offset":20}"#),
        (&[], json!({ "hits": { "total": { "value": 9, "relation": "eq" }, "hits": [1] } }), "1 of 9 items"),
        (&[], json!({ "chunk": [1], "next_batch": "s7" }), "may be more"),
        (
            &["ExclusiveStartKey"],
            json!({ "Items": [1], "LastEvaluatedKey": "k" }),
            r#"{"ExclusiveStartKey":"k"}"#,
        ),
        (
            &["from:integer", "size:integer"],
            json!({ "hits": { "total": { "value": 9 }, "hits": [1] } }),
            r#"{"from":1}"#,
        ),
        (&["offset:integer"], json!({ "count": 9, "results": [1] }), "1 of 9 items"),
        (&["after"], json!({ "data": { "issues": connection } }), r#"{"after":"x"}"#),
        (&["cursor"], json!({ "by_id": { "a": 1 }, "has_more": true }), "not the whole list"),
    ];
    for (parameters, body, words) in table {
        let note = tool(parameters, false).call("list", [ok(body)]).note();
        assert!(note.contains(words), "{words} is not in: {note}");
    }
    let dated = tool(&["after"], false).given(json!({ "after": "2024-01-31" }));
    dated.call("list", [ok(json!({ "data": [1], "total_count": 9 }))]).says("1 of 9 items");
    let csv = content("text/csv", "a,b\n").with("Link", "</items?page=2>; rel=\"next\"");
    tool(&[], true).call("list", [csv.clone()]).says("not the whole list");
    tool(&["page:integer"], true).call("list", [csv]).says(r#"call again with {"page":2}"#);
    tool(&["since_id"], true).call("list", [ok(json!([1]))]).says("may be more");
}

#[test]
fn what_only_looks_like_a_page_is_left_alone() {
    let table = [
        (&["cursor:integer"][..], json!({ "ids": [1], "next_cursor": 0 })),
        (&["offset:integer"], json!({ "data": [1], "next_offset": -1 })),
        (&["page:integer"], json!({ "tree": numbers(20), "truncated": false })),
        (&["start", "end"], json!({ "items": [1], "total": 4999 })),
        (&[], json!({ "id": 1, "lines": [1], "next": "/orders/2" })),
    ];
    for (parameters, body) in table {
        assert_eq!(tool(parameters, true).call("list", [ok(body.clone())]).shown(), body);
    }
}

#[test]
fn a_full_page_that_counts_only_itself_is_not_the_end() {
    let page = |range: std::ops::Range<usize>| {
        ok(json!(range.clone().collect::<Vec<_>>())).with("X-Total-Count", &range.len().to_string())
    };
    let arguments = ["page:integer", "limit:integer"];
    let first = json!({ "page": 1, "limit": 99 });
    tool(&arguments, false).given(first.clone()).call("list", [page(0..50)]).says("may be more");
    let run =
        tool(&arguments, true).given(first.clone()).call("list", [page(0..50), page(50..60), page(0..0)]);
    assert_eq!(run.shown(), numbers(60));
    assert_eq!(tool(&arguments, true).given(first).call("list", [page(0..12)]).shown(), numbers(12));
}

#[test]
fn a_longer_list_beside_the_items_is_not_counted() {
    let (one, two) = (json!([{ "id": 1 }]), json!([{ "id": 8 }, { "id": 9 }]));
    let orders = Scenario::new(
        &listing(&["offset:integer", "limit:integer"]),
        json!({ "max_result_chars": 900, "loop_responses": true }),
    );
    let answers = [json!({ "users": two, "orders": one }), json!({ "users": [], "orders": [] })];
    let run = orders.given(json!({ "limit": 1 })).call("list", answers.map(ok));
    assert_eq!(run.sent[1].query("offset").unwrap(), "1");
}

#[test]
fn a_message_in_the_place_of_a_later_page_is_no_end() {
    let first = || ok(json!({ "code": 0, "data": [1], "next_cursor": "c" }));
    for second in [ok(json!({ "message": "Slow down" })), ok(json!({ "code": 9 })), status(202)] {
        tool(&["cursor"], true).call("list", [first(), second]).says("Page 2 failed, so this is incomplete");
    }
    assert_eq!(tool(&["cursor"], true).call("list", [first(), ok(json!({ "code": 0 }))]).note(), "");
}

#[test]
fn advice_from_a_link_holds_only_what_moves_on() {
    let mut spec = listing(&["page:integer", "sort", "tag:array"]);
    spec["paths"]["/items"]["get"]["parameters"][2]["explode"] = json!(false);
    let scenario = Scenario::new(&spec, json!({})).given(json!({ "tag": ["a", "b"] }));
    let note = |next: &str| scenario.call("list", [ok(json!({ "data": [1], "next": next }))]).note();
    assert!(note("?page=2&tag=a&tag=b").ends_with(r#"call again with {"page":2}."#));
    assert!(note("?page_info=x&sort=id").ends_with(r#"{"sort":"id","_query":"page('page_info=x&-tag')"}."#));
}

#[test]
fn a_size_that_the_api_ignores_is_not_advised_again() {
    let scenario = Scenario::new(&listing(&["limit:integer"]), json!({ "max_result_chars": 400 }));
    let run = scenario.given(json!({ "limit": 40 })).call("list", [ok(numbers(400))]);
    assert!(run.advice().unwrap().keys().eq(["_query"]));
    let paged =
        Scenario::new(&listing(&["limit:integer", "page:integer"]), json!({ "max_result_chars": 400 }));
    paged.given(json!({ "limit": 40 })).call("list", [ok(numbers(400))]).says("call again with");
}

#[test]
fn no_note_invites_repeating_a_write() {
    let properties = json!({ "count": { "type": "integer" }, "cursor": { "type": "string" } });
    let write =
        posting(properties, json!(null), json!({ "max_result_chars": 400 })).given(json!({ "count": 10 }));
    for body in [json!({ "created": numbers(10) }), json!({ "id": 1, "to": [1], "next_cursor": "c" })] {
        assert_eq!(write.call("op", [ok(body.clone())]).shown(), body);
    }
    for body in [numbers(400), json!({ "hits": [1], "total_count": 9 })] {
        write.call("op", [ok(body)]).says("do not repeat a write");
    }
}

#[test]
fn a_search_by_post_keeps_its_body_on_each_page() {
    let looped = json!({ "op": { "loop_responses": true } });
    let pinned =
        posting(json!({ "org": {} }), json!(null), json!({ "tools": looped, "pins": { "org": "acme" } }));
    let run = pinned.call("op", [ok(json!({ "data": [1], "next": "?page=2" })), ok(json!({ "data": [2] }))]);
    assert_eq!((&*run.sent[1].method, run.sent[1].text()), ("POST", r#"{"org":"acme"}"#));

    let fern =
        json!({ "cursor": "$request.paging.at", "next_cursor": "$response.n", "results": "$response.data" });
    let nested = posting(json!({ "paging": { "type": "object" } }), fern, json!({ "tools": looped }));
    let run = nested
        .given(json!({ "paging": { "size": 1 } }))
        .call("op", [ok(json!({ "data": [1], "n": "c" })), ok(json!({ "data": [2] }))]);
    assert_eq!(run.sent[1].text(), r#"{"paging":{"size":1,"at":"c"}}"#);
}

#[test]
fn an_extension_that_is_out_of_date_hides_no_page() {
    let mut spec = listing(&[]);
    spec["paths"]["/items"]["get"]["x-ms-pageable"] = json!({ "nextLinkName": "onward" });
    let answers = [json!({ "value": [1], "@odata.nextLink": "?p=2" }), json!({ "value": [2] })];
    let run = Scenario::new(&spec, json!({ "loop_responses": true })).call("list", answers.map(ok));
    assert_eq!(run.shown(), json!({ "value": [1, 2] }));
}

#[test]
fn pins_are_taken_out_of_links_to_pages_and_of_nothing_else() {
    let org = json!({ "name": "org", "in": "path", "required": true, "schema": { "type": "string" } });
    let tenant = json!({ "name": "tenant", "in": "query", "schema": { "type": "string" } });
    let paths = json!({ "/{org}/items": { "get": { "operationId": "list", "parameters": [org, tenant] } } });
    let pinned = Scenario::new(&spec(paths), json!({ "pins": { "org": "acme", "tenant": "t7" } }));
    let data =
        json!({ "metadata": { "repo": "https://git.test/acme/app", "check": "/ready?" }, "ports": [1] });
    assert_eq!(pinned.call("list", [ok(data.clone())]).shown(), data);
    let elsewhere = json!({ "data": [1], "paging": { "more_url": "/cursors/9?tenant=t7" } });
    assert_eq!(pinned.call("list", [ok(elsewhere)]).shown()["paging"]["more_url"], "/cursors/9");
    let page = json!({ "data": [1], "self": "/v2/acme/items/?tenant=t7", "last_page_url": "/acme/items?Tenant=t7&page=1" });
    assert_eq!(
        pinned.call("list", [ok(page)]).shown(),
        json!({ "data": [1], "self": "/v2/***/items/", "last_page_url": "/***/items?page=1" })
    );
}
