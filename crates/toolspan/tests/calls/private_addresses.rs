//! Which requests the host is told to keep from a private address, whatever their names resolve to.

use serde_json::{Value, json};
use toolspan::{Failure, Language, Outcome, Reply, Response, Source, Step, Toolset};

use crate::scenario::*;

const PUBLIC: Option<&str> = Some("203.0.113.7");
const PRIVATE: Option<&str> = Some("10.0.0.7");
const HIDDEN: Option<&str> = None;

fn from(peer: Option<&str>, response: Response) -> Response {
    Response { peer: peer.map(|peer| peer.parse().unwrap()), ..response }
}

/// The spec's server is `api.test`.
fn loaded(url: &str, peer: Option<&str>, options: Value) -> Scenario {
    let options = Language::Rust.options(&options.to_string()).unwrap();
    let mut machine = Toolset::load(Source::Address(url.to_owned(), None), options);
    let Ok(Step::Send(outgoing)) = machine.resume(Reply::Continue, START) else { panic!("nothing was sent") };
    assert!(!outgoing.public_only);
    let Ok(Step::Done(tools)) = machine.resume(Reply::Response(from(peer, ok(shop()))), START) else {
        panic!("it did not load")
    };
    Scenario::of(tools)
}

#[test]
fn a_server_that_a_public_spec_names_must_be_public() {
    let table = [
        ("https://docs.test/spec", PUBLIC, json!({}), true),
        ("https://api.test/spec", PUBLIC, json!({}), true),
        ("https://docs.test/spec", HIDDEN, json!({}), true),
        ("https://api.test/spec", HIDDEN, json!({}), false),
        ("https://docs.test/spec", PRIVATE, json!({}), false),
        ("https://docs.test/spec", PUBLIC, json!({ "base_url": "https://api.test" }), false),
        ("https://docs.test/spec", PUBLIC, json!({ "allowed_origins": ["https://api.test"] }), false),
    ];
    for (url, peer, options, is_guarded) in table {
        assert_eq!(
            loaded(url, peer, options).call("list", [status(204)]).public_only,
            [is_guarded],
            "{url} {peer:?}"
        );
    }
}

#[test]
fn a_redirect_or_a_link_from_a_public_address_must_stay_public() {
    let table = [
        (PUBLIC, "https://other.test/2", true),
        (HIDDEN, "https://other.test/2", true),
        (PRIVATE, "https://other.test/2", false),
        (HIDDEN, "https://api.test/2", false),
        (PUBLIC, "https://allowed.test/2", false),
    ];
    let shop = Scenario::shop(
        json!({ "tools": { "list": { "loop_responses": true } }, "allowed_origins": ["https://allowed.test"] }),
    );
    for (peer, to, is_guarded) in table {
        for first in [status(302).with("Location", to), ok(json!({ "data": [1], "next": to }))] {
            let run = shop.call("list", [from(peer, first), ok(json!({ "data": [2] }))]);
            assert_eq!(run.public_only, [false, is_guarded], "{peer:?} {to}");
        }
    }
}

#[test]
fn the_guard_holds_for_the_rest_of_a_chain_and_its_refusal_is_final() {
    let moved = |to| status(307).with("Location", to);
    let answers = [moved("https://other.test/a"), moved("/b"), failure(Failure::Private)];
    let run = Scenario::shop(json!({})).call("create", answers);
    assert_eq!(run.public_only, [false, true, true]);
    assert_eq!(run.says("private address").says("`allowed_origins`").result.outcome, Outcome::TransportError);
    assert!(!run.is_unsure());
}
