//! Answers with a status of success that are none, and those that only look like that.

use serde_json::{Value, json};
use toolspan::{Outcome, Response};

use crate::scenario::*;

const PAGE: &str = "<!DOCTYPE html><html><head><script>var a = 1;</script></head><body>Sign in</body></html>";

fn with_responses(method: &str, responses: Value, options: Value) -> Scenario {
    Scenario::new(
        &spec(json!({ "/items": { method: { "operationId": "op", "responses": responses } } })),
        options,
    )
}

#[test]
fn a_failure_envelope_is_a_failure() {
    let table = [
        json!({ "ok": false, "error": "missing_scope", "needed": "chat:write", "provided": "identify" }),
        json!({ "ok": false, "error": "invalid_arguments", "response_metadata": { "messages": ["no"] } }),
        json!({ "ok": false, "error": "team_access_not_granted", "team": "T1" }),
        json!({ "success": false, "errors": [{ "code": 7003 }], "messages": [], "result": null }),
        json!({ "success": false, "message": "No such plan", "data": {} }),
        json!({ "status": "error", "message": "No such plan" }),
        json!({ "stat": "fail", "code": 100, "message": "Invalid key" }),
        json!({ "error": { "code": 5, "message": "No such plan" } }),
        json!({ "errcode": 40013, "errmsg": "invalid appid" }),
        json!({ "jsonrpc": "2.0", "id": 1, "error": { "code": -32601 } }),
        json!({ "errors": [{ "message": "No such plan" }], "data": { "plan": null } }),
    ];
    for (body, tool) in table.iter().flat_map(|body| [(body, "list"), (body, "create")]) {
        let run = Scenario::shop(json!({})).call(tool, [ok(body.clone())]);
        assert_eq!((run.result.outcome, &run.data()), (Outcome::HttpError, body), "{tool}");
        assert!(!run.says("reports a failure").says(&body.to_string()).is_unsure());
    }
    assert_eq!(
        Scenario::shop(json!({})).call("create", [ok(json!({ "ok": false }))]).result.outcome,
        Outcome::HttpError
    );
}

#[test]
fn a_record_that_has_such_a_field_is_a_success() {
    let anywhere = [
        json!({ "id": 7, "ok": false, "error": "timeout" }),
        json!({ "name": "backup", "status": "error", "message": "Disk full" }),
        json!({ "status": "failed", "error": { "code": "DiskFull" } }),
        json!({ "ok": true, "error": "one was skipped" }),
        json!({ "errors": [], "message": "Saved" }),
        json!({ "error": null, "data": [] }),
        json!({ "error": false, "message": "Saved" }),
        json!({ "errors": 3 }),
        json!({ "errcode": 0, "errmsg": "ok" }),
        json!({ "errors": [{ "message": "One field failed" }], "data": { "plan": "pro" } }),
        json!([{ "ok": false, "error": "timeout" }]),
    ];
    let as_read =
        [json!({ "ok": false }), json!({ "host": "db", "ok": false, "error": "timeout", "checked": 9 })];
    let shop = Scenario::shop(json!({}));
    let cases = anywhere
        .iter()
        .map(|body| (body, "create"))
        .chain(anywhere.iter().chain(&as_read).map(|body| (body, "list")));
    for (body, tool) in cases {
        assert_eq!(shop.call(tool, [ok(body.clone())]).result.outcome, Outcome::Ok, "{tool}: {body}");
    }
    let checker =
        Scenario::new(&spec(json!({ "/validate": { "post": { "operationId": "op" } } })), json!({}));
    assert_eq!(checker.call("op", [ok(json!({ "errors": ["Too long"] }))]).result.outcome, Outcome::Ok);
}

#[test]
fn a_web_page_is_no_success_where_json_was_promised() {
    let json_only = json!({ "200": { "content": { "application/json": {} } } });
    for media_type in ["text/html; charset=utf-8", "application/json", ""] {
        let run = with_responses("get", json_only.clone(), json!({})).call("op", [content(media_type, PAGE)]);
        assert_eq!(run.says("A web page came").says("200 OK: Sign in").result.outcome, Outcome::HttpError);
    }
    assert!(
        with_responses("post", json_only.clone(), json!({}))
            .call("op", [content("text/html", PAGE)])
            .is_unsure()
    );

    let either = json!({ "200": { "content": { "application/json": {}, "text/html": {} } } });
    let page = || content("text/html", PAGE);
    let table = [
        (either, json!({}), page()),
        (json!({}), json!({}), page()),
        (json_only.clone(), json!({ "headers": { "Accept": "text/html" } }), page()),
        (json_only.clone(), json!({}), page().with("Content-Disposition", "attachment")),
        (json_only.clone(), json!({}), content("text/plain", PAGE)),
        (json_only.clone(), json!({}), content("text/html", "<p>Rendered</p>")),
        (json_only, json!({}), content("text/html", "{\"mislabelled\":true}")),
    ];
    for (responses, options, response) in table {
        let result = with_responses("get", responses, options).call("op", [response]).result;
        assert_eq!(result.outcome, Outcome::Ok, "{}", result.text);
    }
}

#[test]
fn a_post_that_became_a_get_is_ok_only_where_something_shows_that_it_ran() {
    let redirected = |scenario: &Scenario, tool, code, to| {
        scenario.call(tool, [status(code).with("Location", to), ok(json!({ "id": 17 }))])
    };
    let shop = Scenario::shop(json!({}));
    let lost = [
        (301, "/items/"),
        (302, "/items/"),
        (302, "/v2/items"),
        (302, "/login"),
        (302, "/oauth2"),
        (301, "/items/17"),
    ];
    for (code, to) in lost.into_iter().chain([(302, "https://new.test/items/17")]) {
        let run = redirected(&shop, "create", code, to);
        assert_eq!(run.says("nothing shows that it ran").result.outcome, Outcome::HttpError);
        assert!(run.is_unsure());
    }
    let declared = with_responses("post", json!({ "302": {} }), json!({}));
    let table = [
        (&shop, "create", 303, "/done"),
        (&shop, "create", 302, "/items/17"),
        (&shop, "list", 301, "/items/"),
    ];
    for (scenario, tool, code, to) in table.into_iter().chain([(&declared, "op", 302, "/done")]) {
        assert_eq!(redirected(scenario, tool, code, to).result.outcome, Outcome::Ok, "{code} {to}");
    }
    shop.call("create", [status(301).with("Location", "/items/"), status(405)]).says("went on as a GET");
}

#[test]
fn a_refusal_says_when_no_credential_was_sent_and_why() {
    let refused = |security: Value, auth: Value, response: Response| {
        let mut spec = spec(json!({ "/me": { "get": { "operationId": "me", "security": security } } }));
        let scheme = json!({ "type": "http", "scheme": "bearer" });
        spec["components"] = json!({ "securitySchemes": { "user": scheme, "admin": scheme } });
        Scenario::new(&spec, json!({ "auth": auth })).call("me", [response])
    };
    let (token, needed) = (json!({ "token": "token-123456" }), json!([{ "user": [] }]));
    refused(needed.clone(), json!(null), status(401)).says("No credential was sent, because none was given");
    refused(json!([]), token.clone(), status(401)).says("`security: []`");
    refused(needed.clone(), json!({ "admin": token }), status(401))
        .says("none of this operation's security schemes");
    assert_eq!(refused(needed.clone(), token, status(401)).result.text, "HTTP 401 Unauthorized.");
    assert_eq!(refused(needed, json!(null), status(403)).result.text, "HTTP 403 Forbidden.");
}
