use serde_json::{Value, json};
use toolspan::{CallResult, Failure, Machine, Outcome, Reply, Request, Response, Step, limits};

use crate::scenario::*;

const TOKEN_URL: &str = "https://id.test/token";

fn credential(more: Value) -> Value {
    let mut auth = json!({ "type": "oauth2", "token_url": TOKEN_URL, "client_id": "app", "client_secret": "s3cret/+key" });
    auth.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    auth
}

fn client(more: Value) -> Scenario {
    Scenario::shop(json!({ "auth": credential(more) }))
}

fn token(name: &str) -> Response {
    ok(json!({ "access_token": name, "token_type": "Bearer", "expires_in": 3600 }))
}

fn rotating(access: &str, refresh: &str) -> Response {
    ok(json!({ "access_token": access, "refresh_token": refresh, "expires_in": "3600" }))
}

fn done() -> Response {
    status(204)
}

/// What a call sends next, or none if it waits.
fn next(call: &mut Machine<CallResult>, reply: Option<Response>, now: f64) -> Option<Request> {
    match call.resume(reply.map_or(Reply::Continue, Reply::Response), now).unwrap() {
        Step::Send(outgoing) => Some(outgoing.request),
        Step::Sleep(_) => None,
        step => panic!("unexpected {step:?}"),
    }
}

#[test]
fn each_grant_sends_its_form() {
    let table = [
        (
            json!({ "scopes": ["a", "b"], "params": { "audience": "shop" } }),
            "grant_type=client_credentials&scope=a+b&audience=shop",
        ),
        (
            json!({ "username": "ann", "password": "p&w d" }),
            "grant_type=password&username=ann&password=p%26w+d",
        ),
        (json!({ "refresh_token": "refresh-0" }), "grant_type=refresh_token&refresh_token=refresh-0"),
        (
            json!({ "grant": "authorization_code", "refresh_token": "refresh-0", "scopes": ["a"] }),
            "grant_type=refresh_token&refresh_token=refresh-0",
        ),
        (
            json!({ "grant": "account_credentials", "params": { "account_id": "7" } }),
            "grant_type=account_credentials&account_id=7",
        ),
        (
            json!({ "subject_token": "outer-token", "params": { "audience": "shop" } }),
            "grant_type=urn%3Aietf%3Aparams%3Aoauth%3Agrant-type%3Atoken-exchange&subject_token=outer-token\
             &subject_token_type=urn%3Aietf%3Aparams%3Aoauth%3Atoken-type%3Aaccess_token&audience=shop",
        ),
    ];
    for (more, form) in table {
        let run = client(more).call("list", [token("access-1"), done()]);
        assert_eq!((&*run.sent[0].method, &*run.sent[0].url, run.sent[0].text()), ("POST", TOKEN_URL, form));
        // "app:s3cret%2F%2Bkey"
        assert_eq!(run.headers("authorization"), ["Basic YXBwOnMzY3JldCUyRiUyQmtleQ==", "Bearer access-1"]);
    }
}

#[test]
fn the_secret_goes_in_the_body_when_stated_or_when_basic_is_refused() {
    let form = "grant_type=client_credentials&client_id=app&client_secret=s3cret%2F%2Bkey";
    let stated = client(json!({ "client_auth": "body" })).call("list", [token("access-1"), done()]);
    assert_eq!((stated.sent[0].text(), stated.sent[0].header("authorization")), (form, None));

    let guessing = client(json!({}));
    assert_eq!(guessing.call("list", [status(401), token("access-1"), done()]).sent[1].text(), form);
    assert_eq!(guessing.later(4000.0).call("list", [token("access-2"), done()]).sent[0].text(), form);
}

#[test]
fn a_server_may_refuse_basic_in_its_own_words() {
    let refusals = [
        ok(json!({ "error": "incorrect_client_credentials" })),
        ok(json!({ "ok": false, "error": "bad_client_secret" })),
        answer(400, json!({ "status": 400, "message": "missing client id" })),
        answer(403, json!({ "message": "Unknown application" })),
        answer(422, json!({ "detail": [{ "loc": ["body", "client_id"], "msg": "Field required" }] })),
    ];
    for refusal in refusals {
        let run = client(json!({})).call("list", [refusal, token("access-1"), done()]);
        assert!(run.sent[1].text().contains("&client_secret="));
        assert_eq!(run.result.outcome, Outcome::Ok);
    }
}

#[test]
fn of_two_refusals_the_one_that_is_not_about_the_client_is_shown() {
    let real = || answer(400, json!({ "message": "The account is suspended" }));
    let misplaced = || answer(401, json!({ "error": "invalid_client" }));
    client(json!({})).call("list", [real(), misplaced()]).says("suspended");
    client(json!({})).call("list", [misplaced(), real()]).says("suspended");
}

#[test]
fn an_answer_may_be_a_form() {
    let form = |text| content("application/x-www-form-urlencoded", text);
    let shop = client(json!({ "refresh_token": "refresh-0", "client_auth": "body" }));
    let run = shop.call("list", [form("access_token=a%2B1&expires_in=60&refresh_token=refresh-1\n"), done()]);
    assert_eq!(run.headers("authorization")[1], "Bearer a+1");
    assert_eq!(run.rotated, ["refresh-1"]);
    let refused =
        shop.later(61.0).call("list", [form("error=bad_refresh_token&error_description=It+has+expired")]);
    refused.says("bad_refresh_token: It has expired");
}

#[test]
fn a_token_may_go_in_another_header() {
    let shop = client(json!({ "header": "X-Shop-Access-Token" }));
    let run = shop.call("list", [token("access-1"), status(401), token("access-2"), done()]);
    assert_eq!(run.sent[3].header("x-shop-access-token"), Some("access-2"));
    assert_eq!(run.sent[3].header("authorization"), None);
}

#[test]
fn a_sign_in_without_a_refresh_token_sends_its_access_token_and_one_without_either_sends_nothing() {
    let signed_in = client(json!({ "grant": "device_code", "token": "access-1" }));
    assert_eq!(signed_in.call("list", [status(401)]).headers("authorization"), ["Bearer access-1"]);
    client(json!({ "grant": "authorization_code" })).call("list", []).says("nobody has signed in");
}

#[test]
fn a_misspelt_grant_is_not_taken_for_a_vendors_own() {
    for (typed, meant) in [("clientCredentials", "client_credentials"), ("pasword", "password")] {
        let options = json!({ "auth": credential(json!({ "grant": typed })) }).to_string();
        let options = toolspan::Language::Rust.options(&options).unwrap();
        let error = toolspan::Toolset::parse(shop().to_string().as_str(), options).unwrap_err();
        assert!(error.message().ends_with(&format!("did you mean `{meant}`?")), "{error}");
    }
}

#[test]
fn a_refresh_goes_to_the_specs_refresh_url_if_that_may_get_secrets() {
    let table = [
        (json!("/renew"), json!({}), "https://api.test/renew"),
        (json!(""), json!({}), "https://api.test/token"),
        (json!("https://elsewhere.test/renew"), json!({}), "https://api.test/token"),
        (json!("/renew"), json!({ "token_url": TOKEN_URL }), TOKEN_URL),
        (json!("/renew"), json!({ "refresh_url": "https://id.test/renew" }), "https://id.test/renew"),
    ];
    for (declared, mut auth, url) in table {
        let mut spec = shop();
        let flows = json!({ "authorizationCode": { "tokenUrl": "/token", "refreshUrl": declared } });
        spec["components"] = json!({ "securitySchemes": { "oauth": { "type": "oauth2", "flows": flows } } });
        auth["refresh_token"] = json!("refresh-0");
        let run = Scenario::new(&spec, json!({ "auth": auth })).call("list", [token("access-1"), done()]);
        assert_eq!(run.sent[0].url, url);
    }
}

#[test]
fn a_wrong_password_is_tried_once() {
    let run = client(json!({ "username": "ann", "password": "wrong-one" }))
        .call("list", [answer(401, json!({ "error": "invalid_grant" }))]);
    assert_eq!(run.says("No OAuth token").says("invalid_grant").result.outcome, Outcome::HttpError);
}

#[test]
fn a_token_is_kept_until_shortly_before_it_expires() {
    let shop = client(json!({}));
    shop.call("list", [token("access-1"), done()]);
    assert_eq!(shop.later(3560.0).call("list", [done()]).headers("authorization"), ["Bearer access-1"]);
    assert_eq!(
        shop.later(3580.0).call("list", [token("access-2"), done()]).headers("authorization")[1],
        "Bearer access-2"
    );
}

#[test]
fn a_token_with_no_life_is_used_once_and_one_with_no_stated_life_for_good() {
    let shop = client(json!({}));
    shop.call("list", [ok(json!({ "access_token": "access-1", "expires_in": 0 })), done()]);
    shop.later(1.0).call("list", [ok(json!({ "access_token": "access-2" })), done()]);
    assert_eq!(shop.later(1e9).call("list", [done()]).headers("authorization"), ["Bearer access-2"]);
}

#[test]
fn a_token_that_is_still_good_serves_during_its_renewal_and_if_that_fails() {
    let shop = client(json!({}));
    shop.call("list", [token("access-1"), done()]);
    let due = shop.later(3580.0);
    let mut renewing = due.start("list");
    assert_eq!(next(&mut renewing, None, due.now).unwrap().url, TOKEN_URL);
    assert_eq!(due.call("list", [done()]).headers("authorization"), ["Bearer access-1"]);
    assert_eq!(
        next(&mut renewing, Some(status(500)), due.now).unwrap().header("authorization"),
        Some("Bearer access-1")
    );
    shop.later(3601.0).call("list", [status(500)]).says("No OAuth token");
}

#[test]
fn a_401_replaces_the_token_once_even_for_a_write() {
    let run =
        client(json!({})).call("create", [token("access-1"), status(401), token("access-2"), status(401)]);
    assert_eq!((run.headers("authorization")[3], run.result.status), ("Bearer access-2", Some(401)));
    let after_redirect = [token("access-1"), status(303).with("Location", "/items/1"), status(401)];
    assert!(client(json!({})).call("create", after_redirect).is_unsure());
}

#[test]
fn a_hundred_calls_make_one_token_request_and_one_more_when_all_get_401() {
    let shop = client(json!({}));
    let mut calls: Vec<_> = (0..100).map(|_| shop.start("list")).collect();
    for (reply, name) in [(None, "access-1"), (Some(status(401)), "access-2")] {
        let asked: Vec<_> = calls.iter_mut().filter_map(|call| next(call, reply.clone(), START)).collect();
        assert_eq!(asked.iter().map(|request| &*request.url).collect::<Vec<_>>(), [TOKEN_URL]);
        for (at, call) in calls.iter_mut().enumerate() {
            let sent = next(call, (at == 0).then(|| token(name)), START).unwrap();
            assert_eq!(sent.header("authorization").unwrap(), format!("Bearer {name}"));
        }
    }
}

#[test]
fn those_who_wait_share_a_failure_but_later_calls_try_again() {
    let shop = client(json!({}));
    let [mut first, mut second] = [shop.start("list"), shop.start("list")];
    assert!(next(&mut first, None, START).is_some() && next(&mut second, None, START).is_none());
    let refusal = Reply::Response(answer(400, json!({ "error": "invalid_scope" })));
    for step in [first.resume(refusal, START), second.resume(Reply::Continue, START)] {
        assert!(matches!(step, Ok(Step::Done(result)) if result.text.contains("invalid_scope")));
    }
    assert_eq!(shop.call("list", [token("access-1"), done()]).result.outcome, Outcome::Ok);
}

#[test]
fn another_call_takes_over_from_one_that_is_cancelled() {
    let shop = client(json!({}));
    let [mut first, mut second] = [shop.start("list"), shop.start("list")];
    assert!(next(&mut first, None, START).is_some() && next(&mut second, None, START).is_none());
    drop(first);
    assert_eq!(next(&mut second, None, START).unwrap().url, TOKEN_URL);
}

#[test]
fn nobody_waits_for_ever_on_a_call_that_is_stuck() {
    let shop = client(json!({}));
    let mut stuck = shop.start("list");
    next(&mut stuck, None, START);
    assert!(!shop.call("create", []).says("too long").is_unsure());
}

#[test]
fn a_rotated_refresh_token_is_handed_over_and_used_from_then_on() {
    let shop = client(json!({ "refresh_token": "refresh-0" }));
    assert_eq!(shop.call("list", [rotating("access-1", "refresh-1"), done()]).rotated, ["refresh-1"]);
    let unchanged = shop.later(4000.0).call("list", [token("access-2"), done()]);
    assert!(unchanged.rotated.is_empty() && unchanged.sent[0].text().ends_with("refresh-1"));
    assert!(
        shop.later(8000.0).call("list", [token("access-3"), done()]).sent[0].text().ends_with("refresh-1")
    );
}

#[test]
fn a_rotated_refresh_token_is_offered_until_it_is_taken() {
    for refusal in [Some(Reply::Failed("it is down".into())), None] {
        let shop = client(json!({ "refresh_token": "refresh-0" }));
        let mut first = shop.start("list");
        next(&mut first, None, START);
        let offer = first.resume(Reply::Response(rotating("access-1", "refresh-1")), START).unwrap();
        assert!(matches!(offer, Step::Rotated { token, .. } if token == "refresh-1"));
        // While one call offers it, no other does.
        assert!(shop.call("list", [done()]).rotated.is_empty());
        match refusal {
            Some(refusal) => {
                assert!(matches!(first.resume(refusal, START), Ok(Step::Warn { .. })));
                assert!(matches!(first.resume(Reply::Continue, START), Ok(Step::Later { .. })));
                assert!(next(&mut first, None, START).is_some());
            }
            None => drop(first),
        }
        assert_eq!(shop.call("list", [done()]).rotated, ["refresh-1"]);
        assert!(shop.call("list", [done()]).rotated.is_empty());
    }
}

#[test]
fn only_a_request_that_spends_a_refresh_token_must_finish_and_only_until_the_new_one_is_taken() {
    let mut plain = client(json!({})).start("list");
    assert!(next(&mut plain, None, START).is_some() && !plain.must_finish());

    let shop = client(json!({ "refresh_token": "refresh-0" }));
    let [mut call, mut waiting] = [shop.start("list"), shop.start("list")];
    assert!(next(&mut call, None, START).is_some() && call.must_finish());
    assert!(next(&mut waiting, None, START).is_none() && !waiting.must_finish());
    call.cancel();
    let offer = call.resume(Reply::Response(rotating("access-1", "refresh-1")), START);
    assert!(matches!(offer, Ok(Step::Rotated { .. })) && call.must_finish());
    call.resume(Reply::Continue, START).unwrap();
    assert!(!call.must_finish());
    assert_eq!(next(&mut waiting, None, START).unwrap().header("authorization"), Some("Bearer access-1"));
}

#[test]
fn a_token_that_was_not_taken_is_offered_later_at_growing_intervals() {
    let shop = client(json!({ "refresh_token": "refresh-0" }));
    let mut call = shop.start("list");
    next(&mut call, None, START);
    call.resume(Reply::Response(rotating("access-1", "refresh-1")), START).unwrap();
    let warning = call.resume(Reply::Failed("cannot save refresh-1".into()), START);
    assert!(matches!(warning, Ok(Step::Warn { message }) if message.ends_with("(cannot save ***)")));
    let mut step = call.resume(Reply::Continue, START).unwrap().pause::<()>().unwrap();
    assert!(next(&mut call, None, START).is_some());
    let mut waits = Vec::new();
    while let Step::Later { seconds, mut machine } = step {
        waits.push(seconds);
        let offer = machine.resume(Reply::Continue, START);
        assert!(matches!(offer, Ok(Step::Rotated { token, .. }) if token == "refresh-1"));
        let reply = if waits.len() < 7 { Reply::Failed("still down".into()) } else { Reply::Continue };
        step = machine.resume(reply, START).unwrap();
    }
    assert_eq!(waits, [2.0, 4.0, 8.0, 16.0, 32.0, 60.0, 60.0]);
    assert!(shop.call("list", [done()]).rotated.is_empty());
}

#[test]
fn a_refresh_token_is_kept_from_an_answer_that_is_otherwise_of_no_use() {
    let broken =
        Response { failure: Some((Failure::Broken, String::new())), ..rotating("access-1", "refresh-1") };
    let shop = || client(json!({ "refresh_token": "refresh-0" }));
    assert_eq!(shop().call("list", [broken, done()]).rotated, ["refresh-1"]);
    assert_eq!(shop().call("list", [ok(json!({ "refresh_token": "refresh-1" }))]).rotated, ["refresh-1"]);
}

#[test]
fn a_user_who_comes_back_with_either_refresh_token_finds_the_same_access_token() {
    let shop = Scenario::shop(json!({}));
    let user = |refresh| shop.with(json!({ "auth": credential(json!({ "refresh_token": refresh })) }));
    user("refresh-0").call("list", [rotating("access-1", "refresh-1"), done()]);
    for refresh in ["refresh-0", "refresh-1"] {
        assert_eq!(user(refresh).call("list", [done()]).headers("authorization"), ["Bearer access-1"]);
    }
}

#[test]
fn the_password_is_used_again_only_when_its_refresh_token_fails() {
    let shop = client(json!({ "username": "ann", "password": "hunter22" }));
    shop.call("list", [rotating("access-1", "refresh-1"), done()]);
    let run = shop
        .later(4000.0)
        .call("list", [answer(400, json!({ "error": "invalid_grant" })), token("access-2"), done()]);
    assert!(run.sent[0].text().contains("=refresh_token") && run.sent[1].text().contains("=password"));
}

#[test]
fn a_token_request_is_retried_unless_it_may_have_spent_a_refresh_token() {
    assert_eq!(
        client(json!({})).call("list", [status(503), token("access-1"), done()]).result.outcome,
        Outcome::Ok
    );
    let run = client(json!({ "refresh_token": "refresh-0" })).call("list", [failure(Failure::Broken)]);
    assert_eq!(run.result.outcome, Outcome::TransportError);
}

#[test]
fn a_refresh_waits_out_a_rate_limit_unless_its_call_is_cancelled() {
    let limited = || status(429).with("retry-after", "20");
    let shop = client(json!({ "refresh_token": "refresh-0" }));
    let mut call = shop.start("list");
    next(&mut call, None, START);
    let step = call.resume(Reply::Response(limited()), START);
    assert!(matches!(step, Ok(Step::Sleep(seconds)) if seconds < 1.0));
    call.cancel();
    assert!(matches!(call.resume(Reply::Continue, START), Ok(Step::Done(_))));

    let mut call = shop.start("list");
    next(&mut call, None, START);
    let (mut reply, mut slept) = (Reply::Response(limited()), 0.0);
    while let Step::Sleep(seconds) = call.resume(reply, START + slept).unwrap() {
        (reply, slept) = (Reply::Continue, slept + seconds);
    }
    assert!((20.0..21.0).contains(&slept) && call.must_finish(), "{slept}");
}

#[test]
fn a_bad_answer_is_explained_and_a_redirect_is_not_followed() {
    let table = [
        (ok(json!({ "ok": false, "error": "bad_client" })), "no `access_token` (bad_client)"),
        (ok(json!({ "access_token": "line\nbreak" })), "no `access_token`"),
        (content("text/html", "<p>Log in</p>"), "no `access_token`"),
        (status(307).with("Location", "https://elsewhere.test"), "HTTP 307"),
    ];
    for (response, words) in table {
        client(json!({ "client_auth": "body" })).call("list", [response]).says(words);
    }
}

#[test]
fn users_have_their_own_tokens_in_a_bounded_cache_that_spares_the_toolsets_own() {
    let shop = client(json!({}));
    let user = |number: usize| {
        shop.with(json!({ "auth": credential(json!({ "client_secret": format!("secret-{number}") })) }))
    };
    shop.call("list", [token("own-token"), done()]);
    for number in 0..=limits::CACHED_TOKENS {
        user(number).call("list", [token(&format!("access-{number}")), done()]);
    }
    assert_eq!(user(1).call("list", [done()]).headers("authorization"), ["Bearer access-1"]);
    assert_eq!(user(0).call("list", [token("access-new"), done()]).sent[0].url, TOKEN_URL);
    assert_eq!(shop.call("list", [done()]).headers("authorization"), ["Bearer own-token"]);
}

#[test]
fn the_specs_token_url_is_used_only_at_home_or_when_allowed() {
    let declaring = |url: &str, allowed: Value| {
        let mut spec = shop();
        let flows = json!({ "clientCredentials": { "tokenUrl": url, "scopes": {} } });
        spec["components"] = json!({ "securitySchemes": { "oauth": { "type": "oauth2", "flows": flows } } });
        Scenario::new(
            &spec,
            json!({ "auth": credential(json!({ "token_url": null })), "allowed_origins": allowed }),
        )
    };
    assert_eq!(
        declaring("/token", json!([])).call("list", [token("access-1"), done()]).sent[0].url,
        "https://api.test/token"
    );
    declaring(TOKEN_URL, json!([])).call("list", []).says(TOKEN_URL).says("`allowed_origins`");
    assert_eq!(
        declaring(TOKEN_URL, json!(["https://id.test"])).call("list", [token("access-1"), done()]).sent[0]
            .url,
        TOKEN_URL
    );
    client(json!({ "token_url": null })).call("list", []).says("set `token_url`");
}

#[test]
fn a_calls_own_token_url_cannot_be_private() {
    let auth = credential(json!({ "token_url": "https://10.0.0.8/token" }));
    Scenario::shop(json!({})).with(json!({ "auth": auth })).call("list", []).says("is a private address");
}

#[test]
fn no_part_of_the_exchange_is_visible() {
    let shop =
        client(json!({ "refresh_token": "refresh-0", "params": { "client_assertion": "signed-jwt-1" } }));
    let echo = answer(403, json!({ "seen": "access-1 refresh-0 refresh-1 s3cret/+key" }));
    let visible = shop.call("list", [rotating("access-1", "refresh-1"), echo]).visible();
    for secret in ["access-1", "refresh-0", "refresh-1", "s3cret", "signed-jwt", "YXBwOn"] {
        assert!(!visible.contains(secret), "{secret} in {visible}");
    }
}
