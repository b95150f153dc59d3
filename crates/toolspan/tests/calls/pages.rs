use serde_json::{Value, json};
use toolspan::{Outcome, Response};

use crate::scenario::*;

fn looping(parameters: &[&str], paging: Value) -> Scenario {
    Scenario::new(&listing(parameters), json!({ "loop_responses": paging, "auth": { "token": "token-1" } }))
}

fn page(number: usize) -> Response {
    ok(json!({ "data": [number * 2 - 1, number * 2], "next_cursor": format!("c{number}") }))
}

fn linked(items: Value, next: &str) -> Response {
    ok(items).with("Link", &format!("<{next}>; rel=\"next\""))
}

#[test]
fn without_looping_a_link_in_a_header_is_shown() {
    let run = looping(&["page:integer"], json!(false))
        .call("list", [linked(json!([1]), "https://api.test/items?page=2")]);
    assert_eq!(
        run.note(),
        r#"For more, call again with {"page":2}. The next page is https://api.test/items?page=2"#
    );
    assert_eq!((&run.shown()["items"], run.data()), (&json!([1]), json!([1])));
    assert_eq!(looping(&["cursor"], json!(false)).call("list", [page(1)]).note(), "");
}

#[test]
fn each_budget_stops_it_and_says_how_to_go_on() {
    for (paging, pages) in [
        (json!(true), 10),
        (json!({ "max_pages": 3 }), 3),
        (json!({ "max_items": 4 }), 2),
        (json!({ "max_bytes": 50 }), 2),
    ] {
        let run = looping(&["cursor"], paging).call("list", (1..=pages).map(page));
        assert_eq!(
            run.data(),
            json!({ "data": (1..=pages * 2).collect::<Vec<_>>(), "next_cursor": format!("c{pages}") })
        );
        assert!(
            run.says("at its budget")
                .note()
                .ends_with(&format!(r#"call again with {{"cursor":"c{pages}"}}."#))
        );
    }
}

#[test]
fn a_budget_of_items_that_ends_inside_a_page_leads_back_to_that_page() {
    let run = looping(&["cursor"], json!({ "max_items": 3 })).call("list", [page(1), page(2)]);
    assert_eq!(run.data()["data"], json!([1, 2, 3]));
    assert!(run.note().contains(r#"call again with {"cursor":"c1"}"#), "{}", run.note());
}

#[test]
fn a_repeated_cursor_or_page_stops_it() {
    let circle = ok(json!({ "data": [5], "next_cursor": "c1" }));
    let run = looping(&["cursor"], json!(true)).call("list", [page(1), page(2), circle]);
    assert_eq!(run.says("repeated itself").data()["data"], json!([1, 2, 3, 4, 5]));
    let ignored =
        looping(&["page:integer"], json!(true)).call("list", [ok(json!([1, 2])), ok(json!([1, 2]))]);
    assert_eq!(ignored.data(), json!([1, 2]));
}

#[test]
fn a_failure_on_page_4_keeps_pages_1_to_3() {
    let table = [
        (answer(500, json!({ "error": "token-1 broke it" })), "*** broke it"),
        (ok(json!({ "ok": false, "error": "ratelimited" })), "ratelimited"),
        (content("text/html", "<p>Log in</p>"), "Log in"),
        (ok(json!({ "chapters": [7] })), "another shape"),
    ];
    for (fourth, words) in table {
        let run =
            looping(&["cursor"], json!(true)).call("list", [page(1), status(503), page(2), page(3), fourth]);
        assert_eq!((run.result.outcome, &run.shown()["data"]), (Outcome::Ok, &json!([1, 2, 3, 4, 5, 6])));
        run.says("Page 4 failed").says(words).says("c3");
    }
}

#[test]
fn a_link_that_leaves_the_origin_carries_no_credential_and_cannot_lead_back() {
    let answers =
        [linked(json!([1]), "https://cdn.test/2?key=token-1"), linked(json!([2]), "https://api.test/admin")];
    let run = looping(&[], json!(true)).call("list", answers);
    assert_eq!((run.urls()[1], run.headers("authorization")[1]), ("https://cdn.test/2", ""));
    assert_eq!(run.says("back to the API").data(), json!([1, 2]));
}

#[test]
fn a_forbidden_link_is_never_visited_but_its_query_may_serve() {
    for link in ["http://api.test/items?page=2", "https://10.0.0.8/items?page=2"] {
        looping(&[], json!(true)).call("list", [linked(json!([1]), link)]).says("was not followed");
        let run =
            looping(&["page:integer"], json!(true)).call("list", [linked(json!([1]), link), ok(json!([2]))]);
        assert_eq!((run.urls()[1], run.data()), ("https://api.test/items?page=2", json!([1, 2])));
    }
}

#[test]
fn counting_ends_at_a_short_page_unless_that_looks_like_a_cap() {
    let numbers = |from: usize, to: usize| ok(json!((from..to).collect::<Vec<_>>()));
    let offsets = looping(&["offset:integer", "limit:integer"], json!(true));
    let run = offsets.given(json!({ "offset": 5, "limit": 2 })).call("list", [numbers(5, 7), numbers(7, 8)]);
    assert_eq!(run.urls()[1], "https://api.test/items?offset=7&limit=2");
    let run = offsets.given(json!({ "limit": 1000 })).call("list", [numbers(0, 100), numbers(100, 107)]);
    assert_eq!(run.data().as_array().unwrap().len(), 107);
    let counted = [numbers(0, 2).with("X-Total-Count", "4"), numbers(2, 4).with("X-Total-Count", "4")];
    assert_eq!(looping(&["page:integer"], json!(true)).call("list", counted).data(), json!([0, 1, 2, 3]));
}

#[test]
fn an_echo_of_the_argument_is_no_cursor() {
    for parameter in ["offset:integer", "offset"] {
        let answers = [0, 2].map(|at| ok(json!({ "offset": at, "total": 4, "records": [at, at + 1] })));
        assert_eq!(
            looping(&[parameter], json!(true)).call("list", answers).urls()[1],
            "https://api.test/items?offset=2"
        );
    }
    let numbered =
        [json!({ "data": [1, 2, 3], "total": 4, "next_page": 2 }), json!({ "data": [4], "total": 4 })];
    assert_eq!(
        looping(&["offset:integer"], json!(true)).call("list", numbered.map(ok)).sent[1]
            .query("offset")
            .unwrap(),
        "3"
    );
    let tokens = [json!({ "records": [1], "offset": "itr/rec1" }), json!({ "records": [2] })];
    assert_eq!(
        looping(&["offset"], json!(true)).call("list", tokens.map(ok)).data()["records"],
        json!([1, 2])
    );
}

#[test]
fn empty_pages_with_no_list_are_passed_over() {
    let answers = [json!({ "nextPageToken": "a" }), json!({ "files": [1], "nextPageToken": "b" }), json!({})];
    assert_eq!(
        looping(&["pageToken"], json!(true)).call("list", answers.map(ok)).shown(),
        json!({ "files": [1] })
    );
}

#[test]
fn an_answer_that_is_no_list_is_never_replaced_by_the_next() {
    let chapter = json!({ "text": "one", "next": "https://api.test/two" });
    assert_eq!(looping(&[], json!(true)).call("list", [ok(chapter.clone())]).shown(), chapter);
    let parts = [json!({ "text": "one", "next_cursor": "c" }), json!({ "text": "two" })];
    assert_eq!(
        looping(&["cursor"], json!(true)).call("list", parts.map(ok)).says("first page alone").data()["text"],
        "one"
    );
}

#[test]
fn lists_beside_the_items_are_merged_too() {
    let first =
        json!({ "data": [1], "included": ["ann"], "columns": ["a", "a"], "links": { "next": "?p=2" } });
    let last = json!({ "data": [2], "included": ["ann", "bob"], "columns": ["a", "a"], "links": {} });
    let merged = looping(&[], json!(true)).call("list", [ok(first), ok(last)]).data();
    assert_eq!(
        merged,
        json!({ "data": [1, 2], "included": ["ann", "bob"], "columns": ["a", "a"], "links": {} })
    );
}

#[test]
fn a_write_is_looped_only_when_its_own_tool_says_so_and_the_style_can_be_stated() {
    let schema = json!({ "type": "object", "properties": { "q": { "type": "string" }, "cursor": { "type": "string" } } });
    let spec = spec(
        json!({ "/find": { "post": { "operationId": "find", "requestBody": { "content": { "application/json": { "schema": schema } } } } } }),
    );
    Scenario::new(&spec, json!({ "loop_responses": true })).call("find", [page(1)]);

    let paging = json!({ "style": "cursor", "param": "cursor", "next": "scroll.id", "items": "found.rows" });
    let stated = Scenario::new(&spec, json!({ "tools": { "find": { "loop_responses": paging } } }));
    let answers =
        [json!({ "found": { "rows": [1] }, "scroll": { "id": "s" } }), json!({ "found": { "rows": [2] } })];
    let run = stated.given(json!({ "q": "a" })).call("find", answers.map(ok));
    assert_eq!((run.sent[1].text(), run.proposals.len()), (r#"{"q":"a","cursor":"s"}"#, 1));
    assert_eq!(run.data(), json!({ "found": { "rows": [1, 2] } }));
}
