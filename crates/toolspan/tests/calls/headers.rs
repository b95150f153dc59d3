use serde_json::{Value, json};
use toolspan::Response;

use crate::scenario::*;

fn declaring(names: &[&str]) -> Value {
    let headers: serde_json::Map<_, _> = names.iter().map(|name| ((*name).to_owned(), json!({}))).collect();
    spec(
        json!({ "/items": { "get": { "operationId": "list", "responses": { "200": { "headers": headers } } } } }),
    )
}

fn with_all(response: Response, headers: &[(&str, &str)]) -> Response {
    headers.iter().fold(response, |response, (name, value)| response.with(name, value))
}

#[test]
fn the_program_gets_every_header_but_cookies_and_secrets() {
    let headers =
        [("Vary", "Accept"), ("vary", "Origin"), ("Set-Cookie", "sid=1"), ("X-Echo", "Bearer token-123456")];
    let shop = Scenario::shop(json!({ "auth": { "token": "token-123456" } }));
    for code in [200, 404] {
        let result = shop.call("list", [with_all(status(code), &headers)]).result;
        assert_eq!(json!(result.headers), json!({ "vary": "Accept, Origin", "x-echo": "Bearer ***" }));
    }
}

#[test]
fn the_model_is_shown_those_that_it_can_act_on_also_from_a_copy_of_the_spec() {
    let needed = [
        ("etag", "W/\"7\""),
        ("operation-location", "https://api.test/jobs/1"),
        ("warning", "299 - \"v1beta1 is deprecated\""),
        ("sunset", "Sat, 01 May 2027 00:00:00 GMT"),
        ("x-revision", "81"),
    ];
    let needless =
        [("Date", "Sat, 02 Jan 2027 00:00:00 GMT"), ("X-Request-Id", "r1"), ("Set-Cookie", "sid=1")];
    let spec = declaring(&["X-Revision", "Date", "Set-Cookie"]);
    let copy = serde_json::from_str(&toolset(&spec, json!({})).to_spec().unwrap()).unwrap();
    for spec in [&spec, &copy] {
        let call = |response| {
            Scenario::new(spec, json!({})).call("list", [with_all(with_all(response, &needed), &needless)])
        };
        let run = call(ok(json!({ "id": 1 })));
        let shown: serde_json::Map<_, _> =
            needed.iter().map(|(name, value)| ((*name).to_owned(), json!(value))).collect();
        assert_eq!((run.shown(), run.data()), (json!({ "id": 1, "_headers": shown }), json!({ "id": 1 })));
        for response in
            [status(204), content("text/plain", "x".repeat(30_000)), content("image/png", b"\x89")]
        {
            assert!(!call(response).says("x-revision: 81").says("etag: W/\"7\"").result.text.contains("r1"));
        }
        call(status(410)).says("sunset: Sat");
    }
}

#[test]
fn a_bare_list_stays_bare_unless_a_header_adds_something() {
    let scenario = Scenario::new(&declaring(&["Link", "X-PerPage"]), json!({}));
    let needless = [
        ("ETag", "W/\"7\""),
        ("X-Total-Count", "2"),
        ("X-PerPage", "30"),
        ("Link", "</items>; rel=\"first\""),
    ];
    assert_eq!(scenario.call("list", [with_all(ok(json!([1, 2])), &needless)]).shown(), json!([1, 2]));
    let run = scenario.call("list", [ok(json!([1, 2])).with("X-Total-Count", "957")]);
    assert_eq!(run.says("2 of 957 items").shown()["_headers"], json!({ "x-total-count": "957" }));
}

#[test]
fn a_header_is_shown_whole_or_not_at_all() {
    let scenario = Scenario::shop(json!({ "max_result_chars": 200 }));
    let headers = [("Location", &*"x".repeat(300)), ("ETag", "7")];
    let run = scenario.call("list", [with_all(ok(json!({ "about": "y".repeat(300) })), &headers)]);
    assert!(run.result.text.chars().count() <= 200 && run.shown()["_headers"].get("location").is_none());
}
