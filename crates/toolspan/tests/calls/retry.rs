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
        (status(500), false, false, false),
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
