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
        json!({ "error": { "code": 200, "message": "Permissions error" } }),
        json!({ "error": "Invalid token", "message": "OK", "details": false }),
        json!({ "error": 10, "message": "Invalid key" }),
        json!({ "error": ["EGeneral:Invalid arguments"], "result": {} }),
        json!({ "success": 0, "error": "Invalid key", "results": [], "path": "/items" }),
        json!({ "Response": "False", "Error": "Invalid key" }),
        json!({ "status": "REQUEST_DENIED", "error_message": "Invalid key", "results": [] }),
        json!({ "ok": false, "error_code": 429, "description": "Wait", "parameters": { "retry_after": 5 } }),
        json!({ "errcode": 40013, "errmsg": "invalid appid" }),
        json!({ "jsonrpc": "2.0", "id": 1, "error": { "code": -32601 } }),
        json!({ "errors": [{ "message": "No such plan" }], "data": { "plan": null } }),
    ];
    for (body, tool) in table.iter().flat_map(|body| [(body, "list"), (body, "create")]) {
        let run = Scenario::shop(json!({})).call(tool, [ok(body.clone())]);
        assert_eq!((run.result.outcome, &run.data()), (Outcome::HttpError, body), "{tool}");
        assert!(!run.says("reports a failure").says(&body.to_string()).is_unsure());
    }
}

#[test]
fn a_write_that_says_it_has_failed_is_believed_unless_it_made_a_record() {
    let shop = Scenario::shop(json!({}));
    let table = [
        (200, json!({ "ok": false }), Outcome::HttpError),
        (200, json!({ "ok": false, "error": "name_taken", "name": "general" }), Outcome::HttpError),
        (200, json!({ "status": "failed", "error": "Insufficient funds" }), Outcome::HttpError),
        (200, json!({ "status": "fail", "data": { "title": "It is required" } }), Outcome::HttpError),
        (200, json!({ "result": null, "error": { "code": -32601 }, "id": 1 }), Outcome::HttpError),
        (
            201,
            json!({ "success": false, "message": "No such plan", "data": { "plan": 7 } }),
            Outcome::HttpError,
        ),
        (201, json!({ "build_id": 7, "status": "failure", "message": "Tests failed" }), Outcome::Ok),
    ];
    for (code, body, outcome) in table {
        assert_eq!(shop.call("create", [answer(code, body.clone())]).result.outcome, outcome, "{body}");
    }
}

#[test]
fn the_findings_of_a_check_or_a_report_are_a_success() {
    let (finding, refusal) =
        (json!({ "success": false, "message": "No" }), json!({ "error": { "code": 401 } }));
    let state = json!({ "status": "error", "message": "Step 3 exited" });
    let table = [
        ("post", "/validate", "op", &json!({ "errors": ["Too long"] }), Outcome::Ok),
        ("post", "/codes", "verifyCode", &finding, Outcome::Ok),
        ("get", "/jobs/7/status", "op", &state, Outcome::Ok),
        ("get", "/jobs/7/status", "op", &finding, Outcome::HttpError),
        ("get", "/runs", "op", &state, Outcome::HttpError),
        ("get", "/jobs/7/status", "op", &refusal, Outcome::HttpError),
        ("put", "/jobs/7/status", "op", &state, Outcome::HttpError),
        ("post", "/cache", "invalidateCache", &finding, Outcome::HttpError),
        ("post", "/mail", "sendVerificationEmail", &finding, Outcome::HttpError),
        ("get", "/healthcare", "op", &finding, Outcome::HttpError),
    ];
    for (method, path, id, body, outcome) in table {
        let scenario = Scenario::new(&spec(json!({ path: { method: { "operationId": id } } })), json!({}));
        assert_eq!(scenario.call(id, [ok(body.clone())]).result.outcome, outcome, "{method} {path} {id}");
    }
}

#[test]
fn a_downloaded_file_is_given_as_it_came_whatever_it_holds() {
    let file = "{\n  \"ok\": false,\n  \"error\": \"not_found\"\n}\n";
    let declared = json!({ "200": { "content": { "*/*": { "schema": { "format": "binary" } } } } });
    let declared = with_responses("get", declared, json!({}));
    let copy = Scenario::new(&serde_json::from_str(&declared.tools.to_spec().unwrap()).unwrap(), json!({}));
    let (plain, text) = (with_responses("get", json!({}), json!({})), || content("text/plain", file));
    let inline = text().with("Content-Disposition", "inline; filename=a.json");
    for (scenario, response) in [(&declared, text()), (&copy, text()), (&plain, inline)] {
        let result = scenario.call("op", [response]).result;
        assert_eq!((result.outcome, &*result.text), (Outcome::Ok, file));
    }
    let attached =
        content("application/json", file).with("Content-Disposition", "attachment; filename=a.json");
    let guarded =
        content("application/json", file).with("Content-Disposition", "attachment; filename=json.txt");
    assert_eq!(plain.call("op", [guarded]).result.outcome, Outcome::HttpError);
    assert_eq!(plain.call("op", [attached]).result.outcome, Outcome::Ok);
    assert_eq!(declared.call("op", [content("application/json", file)]).result.outcome, Outcome::HttpError);
}

#[test]
fn a_record_that_has_such_a_field_is_a_success() {
    let anywhere = [
        json!({ "id": 7, "ok": false, "error": "timeout" }),
        json!({ "name": "backup", "status": "error", "message": "Disk full" }),
        json!({ "key": "J-1", "status": "error", "description": "It crashes" }),
        json!({ "errorCode": "0000", "errorMessage": "No error" }),
        json!({ "ErrorCode": 1, "ErrorStatus": "Success", "Message": "Ok" }),
        json!({ "error": { "code": 0, "message": "OK" } }),
        json!({ "error": "false", "message": "Saved" }),
        json!({ "ok": true, "error": "one was skipped" }),
        json!({ "errors": [], "message": "Saved" }),
        json!({ "error": null, "data": [] }),
        json!({ "error": false, "message": "Saved" }),
        json!({ "status": "failure", "description": "Build failed", "url": "" }),
        json!({ "errors": 3 }),
        json!({ "errcode": 0, "errmsg": "ok" }),
        json!({ "errors": [{ "message": "One field failed" }], "data": { "plan": "pro" } }),
        json!([{ "ok": false, "error": "timeout" }]),
    ];
    let as_read = [
        json!({ "status": "failed", "error": { "code": "DiskFull" } }),
        json!({ "ok": false }),
        json!({ "host": "db", "ok": false, "error": "timeout", "checked": 9 }),
    ];
    let shop = Scenario::shop(json!({}));
    let cases = anywhere
        .iter()
        .map(|body| (body, "create"))
        .chain(anywhere.iter().chain(&as_read).map(|body| (body, "list")));
    for (body, tool) in cases {
        assert_eq!(shop.call(tool, [ok(body.clone())]).result.outcome, Outcome::Ok, "{tool}: {body}");
    }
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

    let table = [
        (json!({ "204": {} }), PAGE),
        (json_only.clone(), r#"<meta http-equiv="refresh" content="0;url=/login">"#),
        (json_only.clone(), "<br />\n<b>Fatal error</b>: Uncaught"),
    ];
    for (responses, page) in table {
        with_responses("delete", responses, json!({}))
            .call("op", [content("text/html", page)])
            .says("A web page came");
    }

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
        (302, "/items/errors/404"),
        (301, "/items/17"),
    ];
    for (code, to) in lost.into_iter().chain([(302, "https://new.test/items/17")]) {
        let run = redirected(&shop, "create", code, to);
        assert_eq!(run.says("nothing shows that it ran").result.outcome, Outcome::HttpError);
        assert!(run.is_unsure());
    }
    let declared = with_responses("post", json!({ "302": {} }), json!({}));
    redirected(&declared, "op", 302, "/items/").says("nothing shows that it ran");
    let nested = Scenario::shop(json!({ "base_url": "https://api.test/api" }));
    redirected(&nested, "create", 302, "/api/oauth2").says("nothing shows that it ran");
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
