use serde_json::json;
use toolspan::{Failure, Outcome};

use crate::scenario::*;

#[test]
fn only_what_is_transient_and_safe_is_repeated() {
    // What happened; then whether an idempotent call is repeated, whether another is, and whether it may have run.
    let table = [
        (status(429), true, true, false),
        (failure(Failure::Connect), true, true, false),
        (status(502), true, false, true),
        (status(503), true, false, true),
        (status(504), true, false, true),
        (failure(Failure::Broken), true, false, true),
        (failure(Failure::Timeout), false, false, true),
        (failure(Failure::Tls), false, false, false),
        (status(500), false, false, true),
        (status(507), false, false, true),
        (status(404), false, false, false),
    ];
    let shop = Scenario::shop(json!({}));
    for (response, idempotent, other, may_have_run) in table {
        let tools = [("list", idempotent), ("replace", idempotent), ("clear", idempotent)];
        for (tool, repeats) in
            tools.into_iter().chain(["create", "change", "revoke"].map(|tool| (tool, other)))
        {
            let run = shop.serve(tool, |_| response.clone());
            assert_eq!(run.sent.len(), if repeats { 3 } else { 1 }, "{tool}: {}", run.result.text);
            assert_eq!(run.is_unsure(), may_have_run && tool != "list", "{tool}: {}", run.result.text);
        }
    }
}

#[test]
fn backoff_doubles_from_a_quarter_second_with_jitter() {
    let shop = Scenario::shop(json!({ "retries": 7 }));
    let sleeps = shop.serve("list", |_| status(503)).sleeps;
    assert_eq!(sleeps.len(), 7);
    for (slept, base) in sleeps.iter().zip([0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 8.0]) {
        assert!((base..=base * 1.5).contains(slept), "{sleeps:?}");
    }
    assert_ne!(sleeps, shop.later(0.001).serve("list", |_| status(503)).sleeps);
    assert!(Scenario::shop(json!({ "retries": 0 })).call("list", [status(503)]).sleeps.is_empty());
}

#[test]
fn retry_after_is_honoured_in_both_forms() {
    let asking = |value| status(429).with("Retry-After", value);
    let skewed = asking("Mon, 01 Jan 2001 00:00:07 GMT").with("Date", "Mon, 01 Jan 2001 00:00:00 GMT");
    let table = [
        (asking("3"), 3.0),
        (asking("Sat, 02 Jan 2027 00:00:05 GMT"), 5.0 - LATENCY),
        (skewed, 7.0),
        (asking("Mon, 01 Jan 2001 00:00:00 GMT"), 0.0),
        (asking("soon"), 0.25),
        (asking("NaN"), 0.25),
    ];
    for (response, seconds) in table {
        let run = Scenario::shop(json!({})).call("list", [response, ok(json!([]))]);
        assert!((seconds..=seconds + 0.125).contains(&run.sleeps[0]), "{seconds}: {:?}", run.sleeps);
    }
}

#[test]
fn a_long_wait_is_reported_and_not_slept() {
    let run = Scenario::shop(json!({})).call("list", [status(429).with("Retry-After", "3600")]);
    assert_eq!(run.says("retry after 3600 seconds").result.outcome, Outcome::HttpError);
}

#[test]
fn a_write_stays_in_doubt_when_a_later_attempt_plainly_fails() {
    let shop = Scenario::shop(json!({}));
    assert!(shop.call("clear", [failure(Failure::Broken), status(404)]).is_unsure());
    assert!(!shop.call("clear", [status(429), status(404)]).is_unsure());
    assert!(!shop.call("clear", [failure(Failure::Broken), status(204)]).is_unsure());
}

#[test]
fn a_rate_limits_reset_is_waited_for_or_reported() {
    let at = |seconds: f64| (START + LATENCY + seconds).to_string();
    let in_milliseconds = ((START + LATENCY + 1800.0) * 1000.0).to_string();
    let table = [
        (429, "X-RateLimit-Reset", &*at(1800.0)),
        (403, "X-RateLimit-Reset", &at(1800.0)),
        (429, "X-Rate-Limit-Reset", &in_milliseconds),
        (429, "RateLimit-Reset", "1800"),
        (429, "X-RateLimit-Reset-After", "1799.5"),
        (429, "X-RateLimit-Reset-Requests", "30m0s"),
        (429, "X-RateLimit-Reset", "2027-01-02T00:30:00Z"),
        (429, "X-RateLimit-Reset", "2027-01-02T00:30Z"),
        (429, "X-RateLimit-Reset", "Sat, 02 Jan 2027 00:30:00 GMT"),
        (429, "X-RateLimit-Reset-Ms", "1800000"),
        (429, "Retry-After-Ms", "1800000"),
        (429, "RateLimit", r#""daily";r=900;t=80000, "hourly";r=0;t=1800"#),
        (429, "RateLimit", "limit=60, remaining=0, reset=1800"),
    ];
    let shop = Scenario::shop(json!({}));
    for (code, name, value) in table {
        shop.call("list", [status(code).with("X-RateLimit-Remaining", "0").with(name, value)])
            .says("retry after 1800 seconds");
    }
    for (resets, counts) in [("1800", "0.0"), ("1800", "-1"), ("1, 1800, 9000", "1, 0, 5")] {
        shop.call(
            "list",
            [status(403).with("X-RateLimit-Reset", resets).with("X-RateLimit-Remaining", counts)],
        )
        .says("retry after 1800 seconds");
    }
    let soon = status(429).with("X-RateLimit-Reset", &at(5.0));
    assert!((5.0..5.2).contains(&shop.call("create", [soon, status(201)]).sleeps[0]));

    // Every answer has these headers, also where another limit or a permission is the cause.
    let unspent =
        |code| status(code).with("X-RateLimit-Remaining", "99").with("X-RateLimit-Reset", &at(1800.0));
    assert!(shop.call("list", [unspent(429), status(200)]).sleeps[0] < 1.0);
    assert_eq!(shop.call("list", [unspent(403)]).result.text, "HTTP 403 Forbidden.");
}

fn keyed(schema: serde_json::Value) -> Scenario {
    let key = json!({ "name": "Idempotency-Key", "in": "header", "required": true, "schema": schema });
    Scenario::new(
        &spec(json!({ "/pay": { "post": { "operationId": "pay", "parameters": [key] } } })),
        json!({}),
    )
}

#[test]
fn a_write_with_an_idempotency_key_is_repeated_with_the_same_key() {
    let scenario = keyed(json!({ "type": "string" }));
    let run = scenario.call("pay", [status(503), failure(Failure::Broken), status(201)]);
    let key = run.headers("idempotency-key")[0];
    assert_eq!((run.headers("idempotency-key"), key.len()), (vec![key; 3], 36));
    assert_ne!(scenario.later(1.0).call("pay", [status(201)]).headers("idempotency-key"), [key]);
    assert!(scenario.call("pay", [status(503), status(409)]).is_unsure());

    let own = scenario.given(json!({ "Idempotency_Key": "mine" })).call("pay", [status(502), status(201)]);
    assert_eq!(own.headers("idempotency-key"), ["mine"; 2]);
    let blank = scenario.given(json!({ "Idempotency_Key": "" })).call("pay", [status(201)]);
    assert_eq!(blank.headers("idempotency-key")[0].len(), 36);
    let short = keyed(json!({ "type": "string", "maxLength": 32 })).call("pay", [status(201)]);
    assert_eq!(short.headers("idempotency-key")[0].len(), 32);
}

#[test]
fn only_an_api_that_takes_an_idempotency_key_gets_one() {
    assert_eq!(Scenario::shop(json!({})).call("create", [status(503)]).headers("idempotency-key"), [""]);
    let stripe = Scenario::shop(json!({ "base_url": "https://api.stripe.com" }));
    assert_eq!(stripe.call("create", [status(200)]).headers("idempotency-key")[0].len(), 36);
}
