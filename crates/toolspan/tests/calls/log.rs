use serde_json::json;
use toolspan::{Failure, Reply, Step};

use crate::scenario::*;

#[test]
fn each_attempt_has_an_entry_that_shows_where_the_credential_went() {
    let auth = json!([{ "token": "token-123456" }, { "value": "query-123456", "param": "key" }]);
    let refusal =
        answer(401, json!({ "error": "token-123456 expired" })).with("WWW-Authenticate", "Bearer realm=shop");
    let shop = Scenario::shop(json!({ "auth": auth })).given(json!({ "amount": 5 }));
    let log = shop.call("create", [failure(Failure::Connect), refusal]).log;
    assert_eq!((log[0].attempt, log[0].status, log[0].error.as_deref()), (1, None, Some("the host's words")));
    let mut entry = serde_json::to_value(&log[1]).unwrap();
    assert!((entry["seconds"].take().as_f64().unwrap() - LATENCY).abs() < 1e-3);
    let expected = json!({
        "method": "POST",
        "url": "https://api.test/items?key=***",
        "headers": { "authorization": "Bearer ***", "content-type": "application/json" },
        "size": 12,
        "preview": r#"{"amount":5}"#,
        "status": 401,
        "error": r#"Bearer realm=shop; {"error":"*** expired"}"#,
        "seconds": null,
        "attempt": 2,
    });
    assert_eq!(entry, expected);
}

#[test]
fn a_preview_hides_the_value_of_a_pair_that_names_a_password() {
    let pairs =
        json!([{ "name": "DB_PASSWORD", "value": "hunter-two" }, { "name": "MODE", "value": "quick" }]);
    let options = json!({ "tools": { "create": { "validate": false } } });
    let shop = Scenario::shop(options).given(json!({ "amount": 5, "env": pairs }));
    let entry = serde_json::to_value(&shop.call("create", [status(204)]).log[0]).unwrap();
    let shown =
        r#"{"amount":5,"env":[{"name":"DB_PASSWORD","value":"***"},{"name":"MODE","value":"quick"}]}"#;
    assert_eq!(entry["preview"], shown);
}

#[test]
fn a_preview_is_one_short_line_with_no_part_of_a_secret() {
    let shop = Scenario::shop(json!({ "auth": { "token": "token-123456" } }));
    for padding in 180..200 {
        let body = format!("a\n{}token-123456{}", "x".repeat(padding), "y".repeat(500));
        let run =
            shop.call("list", [toolspan::Response { status: Some(400), ..content("text/plain", body) }]);
        let error = run.log[0].error.as_deref().unwrap();
        assert!(error.len() <= 203 && !error.contains('\n') && !error.contains("xt"), "{error}");
    }
}

#[test]
fn the_url_that_a_host_may_log_is_masked_and_no_entry_is_made_unasked() {
    let mut call = Scenario::shop(json!({ "auth": { "value": "a+b/c=d e", "param": "key" } })).start("list");
    let Ok(Step::Send(outgoing)) = call.resume(Reply::Continue, START) else { panic!("nothing was sent") };
    assert_eq!(outgoing.masked, "https://api.test/items?key=***");
    assert!(matches!(call.resume(Reply::Response(status(204)), START), Ok(Step::Done(_))));
}

#[test]
fn a_key_in_a_specs_url_is_masked_too() {
    use toolspan::{Reply, Response, Source, Step, Toolset};
    let source = Source::Address("https://api.test/spec?api_key=abcdefghij&v=2".into(), None);
    let mut loading = Toolset::load(source, <_>::default()).with_log(true);
    loading.resume(Reply::Continue, 0.0).unwrap();
    let step = loading.resume(Reply::Response(Response { status: Some(200), ..Response::default() }), 0.0);
    assert!(matches!(step, Ok(Step::Log(entry)) if entry.url == "https://api.test/spec?api_key=***&v=2"));
}
