//! Whose certificates `verify_ssl` speaks for. tests/faults has token hosts and redirects, over real TLS.

use serde_json::{Value, json};
use toolspan::Verification::{CaFile, Off, System, SystemOrCaFile};
use toolspan::{Language, Reply, Source, Step, Toolset, Verification};

use crate::scenario::*;

/// For a spec on docs.test, which has moved within it, and refers to a file there and to one on cdn.test.
fn of_loading(mut options: Value) -> Vec<Verification> {
    options["allowed_origins"] = json!(["https://cdn.test"]);
    let source = Source::Address("https://docs.test/old.json".to_owned(), None);
    let mut machine = Toolset::load(source, Language::Rust.options(&options.to_string()).unwrap());
    let (mut reply, mut asked) = (Reply::Continue, Vec::new());
    while let Step::Send(outgoing) = machine.resume(reply, START).unwrap() {
        reply = Reply::Response(match outgoing.request.url.as_str() {
            "https://docs.test/old.json" => status(301).with("Location", "/new.json"),
            "https://docs.test/new.json" => ok(spec(json!({ "/a": { "$ref": "near.json" } }))),
            "https://docs.test/near.json" => {
                ok(json!({ "get": { "parameters": [{ "$ref": "https://cdn.test/far.json" }] } }))
            }
            _ => ok(json!({ "name": "q", "in": "query" })),
        });
        asked.push(outgoing.verification);
    }
    asked
}

#[test]
fn false_holds_for_the_origin_of_the_spec_and_no_further() {
    assert_eq!(of_loading(json!({ "verify_ssl": false })), [Off, Off, Off, System]);
    assert_eq!(of_loading(json!({})), [System, System, System, System]);
}

#[test]
fn a_spec_off_the_apis_origin_may_be_public() {
    let (alone, either) = (|| CaFile("ca.pem".to_owned()), || SystemOrCaFile("ca.pem".to_owned()));
    let with_base = |url: &str| of_loading(json!({ "verify_ssl": "ca.pem", "base_url": url }));
    assert_eq!(with_base("https://api.test"), [either(), either(), either(), either()]);
    assert_eq!(with_base("https://docs.test/v1"), [alone(), alone(), alone(), either()]);
}

/// For the token request and the call of an operation that has its own server, on uploads.test.
fn of_upload(servers: Value, mut options: Value) -> Vec<Verification> {
    let upload = json!({ "operationId": "upload", "servers": [{ "url": "https://uploads.test" }] });
    let mut spec = spec(json!({ "/files": { "get": upload } }));
    spec["servers"] = servers;
    options["allowed_origins"] = json!(["https://uploads.test"]);
    options["auth"] =
        json!({ "client_id": "c", "client_secret": "s", "token_url": "https://api.test/token" });
    let mut machine = Scenario::new(&spec, options).start("upload");
    let (mut reply, mut asked) = (Reply::Continue, Vec::new());
    loop {
        reply = match machine.resume(reply, START).unwrap() {
            Step::Done(_) => return asked,
            Step::Send(outgoing) => {
                asked.push(outgoing.verification);
                Reply::Response(ok(json!({ "access_token": "issued" })))
            }
            _ => Reply::Continue,
        };
    }
}

#[test]
fn an_operations_own_server_is_not_the_apis_origin() {
    let (named, file) = (|| json!([{ "url": "https://api.test" }]), || "ca.pem".to_owned());
    assert_eq!(of_upload(named(), json!({ "verify_ssl": false })), [Off, System]);
    assert_eq!(
        of_upload(json!([]), json!({ "verify_ssl": false, "base_url": "https://api.test" })),
        [Off, System]
    );
    assert_eq!(
        of_upload(named(), json!({ "verify_ssl": "ca.pem" })),
        [CaFile(file()), SystemOrCaFile(file())]
    );
    // It is all the API there is.
    assert_eq!(of_upload(json!([]), json!({ "verify_ssl": false })), [System, Off]);
}
