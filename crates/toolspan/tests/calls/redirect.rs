use serde_json::json;
use toolspan::{Failure, Outcome, Response};

use crate::scenario::*;

fn moved(code: u16, to: &str) -> Response {
    status(code).with("Location", to)
}

fn with_every_kind_of_credential() -> Scenario {
    let auth =
        json!([{ "type": "bearer", "token": "token-123456" }, { "value": "query-123456", "param": "key" }]);
    Scenario::shop(json!({ "auth": auth, "headers": { "X-Tenant": "acme", "Cookie": "sid=cookie-123456" } }))
}

#[test]
fn methods_change_as_the_fetch_standard_says() {
    let shop = Scenario::shop(json!({})).given(json!({ "amount": 1 }));
    for (code, post, put) in [
        (301, "GET", "PUT"),
        (302, "GET", "PUT"),
        (303, "GET", "GET"),
        (307, "POST", "PUT"),
        (308, "POST", "PUT"),
    ] {
        for (tool, method) in [("create", post), ("replace", put)] {
            let second = shop.call(tool, [moved(code, "there#part"), status(204)]).sent.remove(1);
            assert_eq!((&*second.method, &*second.url), (method, "https://api.test/there"));
            assert_eq!(
                [second.body.is_some(), second.header("content-type").is_some()],
                [method != "GET"; 2]
            );
        }
    }
    assert_eq!(
        Scenario::shop(json!({})).call("peek", [moved(303, "/x"), status(200)]).sent[1].method,
        "HEAD"
    );
}

#[test]
fn credentials_follow_within_the_origin() {
    let run = with_every_kind_of_credential().call("list", [moved(302, "/v2?a=1"), status(204)]);
    assert_eq!(run.sent[1].url, "https://api.test/v2?a=1&key=query-123456");
    assert_eq!(run.sent[1].headers, run.sent[0].headers);
}

#[test]
fn nothing_configured_leaves_the_origin_or_comes_back_to_it() {
    for away in ["https://cdn.test", "https://api.test:8443", "https://sub.api.test"] {
        let there = format!("{away}/file?key=query-123456&signature=s");
        let run = with_every_kind_of_credential()
            .call("list", [moved(302, &there), moved(302, "https://api.test/admin"), status(401)]);
        assert_eq!(run.urls()[1..], [&format!("{away}/file?signature=s"), "https://api.test/admin"]);
        assert!(run.sent[1..].iter().all(|request| request.headers.iter().all(|(name, _)| name == "accept")));
        run.says("where no credential is sent");
    }
}

#[test]
fn forbidden_destinations_are_named_and_not_visited() {
    let private = [
        "127.0.0.1",
        "localhost",
        "169.254.169.254",
        "10.0.0.8",
        "[::1]",
        "[::ffff:192.168.0.1]",
        "2130706433",
        "db.internal",
    ];
    let private = private.map(|host| (format!("https://{host}/x"), "`allowed_origins`"));
    let others = [
        ("http://api.test/x", "http://api.test/x would drop from https"),
        ("file:///x", "not an http(s) address"),
    ];
    for (to, words) in private.into_iter().chain(others.map(|(to, words)| (to.to_owned(), words))) {
        let run = Scenario::shop(json!({})).call("list", [moved(302, &to)]);
        assert_eq!(run.says(words).result.outcome, Outcome::TransportError);
    }
}

#[test]
fn a_private_address_is_reached_when_allowed_or_from_another() {
    for options in
        [json!({ "allowed_origins": ["https://10.0.0.8"] }), json!({ "base_url": "https://10.0.0.7" })]
    {
        let run =
            Scenario::shop(options).call("list", [moved(302, "https://user:pass@10.0.0.8/x"), status(204)]);
        assert_eq!(run.sent[1].url, "https://10.0.0.8/x");
    }
}

#[test]
fn a_loop_ends() {
    let run = Scenario::shop(json!({})).serve("list", |_| moved(302, "/items"));
    assert_eq!(run.says("more than 20 in a row").sent.len(), 21);
}

#[test]
fn a_redirect_that_a_browser_hides_is_explained() {
    let shop = Scenario::shop(json!({}));
    let read = shop.call("list", [status(0)]);
    assert_eq!(
        (read.says("the browser hides").result.status, read.result.outcome),
        (None, Outcome::TransportError)
    );
    assert!(shop.call("create", [status(0)]).is_unsure());
}

#[test]
fn a_write_is_not_repeated_for_what_fails_after_its_redirect() {
    let shop = Scenario::shop(json!({}));
    let run = shop.call("create", [moved(303, "/items/1"), status(503), status(404)]);
    assert_eq!(run.sent.iter().map(|request| &*request.method).collect::<Vec<_>>(), ["POST", "GET", "GET"]);
    assert!(run.is_unsure());
    assert!(!shop.call("create", [moved(307, "/v2"), failure(Failure::Tls)]).is_unsure());
}

#[test]
fn a_write_is_not_repeated_on_the_collection_that_holds_its_target() {
    let note = Scenario::shop(json!({ "base_url": "https://api.test/lists/7" }));
    for tool in ["clear", "replace", "change"] {
        let run = note.call(tool, [status(302).with("Location", "/lists/7")]);
        assert!(run.says("on the collection").is_unsure());
        note.call(tool, [status(302).with("Location", "/lists/7/items/"), status(204)]).says("204");
    }
}

#[test]
fn a_redirect_that_only_adds_a_slash_keeps_the_query() {
    let pinned = Scenario::new(&listing(&["org"]), json!({ "pins": { "org": "acme" } }));
    for (to, followed) in [("/items/", "https://api.test/items/?org=acme"), ("/all", "https://api.test/all")]
    {
        assert_eq!(pinned.call("list", [status(301).with("Location", to), status(200)]).urls()[1], followed);
    }
}
