use std::collections::BTreeMap;

use serde_json::{Value, json};
use toolspan::{CallOptions, CallResult, Outcome, Reply, Request, Response, Source, Step, Toolset};

use crate::shop::{Shop, header};
use crate::support::found;

#[derive(Default)]
struct World {
    secrets: BTreeMap<String, String>,
    asked: Vec<String>,
    sent: Vec<Request>,
}

impl World {
    fn call(
        &mut self,
        tools: &Toolset,
        name: &str,
        arguments: Value,
        answer: impl Fn(&Request) -> Value,
    ) -> CallResult {
        let (mut call, mut reply) =
            (tools.call(name, &arguments.to_string(), &CallOptions::default()), Reply::Continue);
        loop {
            reply = match call.resume(reply, 0.0).unwrap() {
                Step::Done(result) => return result,
                Step::Secret { reference } => {
                    self.asked.push(reference.clone());
                    let secret = self.secrets.get(&reference).cloned();
                    secret.map_or(Reply::Failed("it is not set".into()), Reply::Secret)
                }
                Step::Store { reference, secret } => {
                    self.secrets.insert(reference, secret);
                    Reply::Continue
                }
                Step::Send(outgoing) => {
                    self.sent.push(outgoing.request.clone());
                    Reply::Response(found(answer(&outgoing.request).to_string()).unwrap())
                }
                _ => Reply::Approval(None),
            };
        }
    }
}

fn with_credential(credential: Value) -> Shop {
    let mut shop = Shop::new();
    shop.change("edit_provider", json!({ "name": "shop", "changes": { "credential": credential } }));
    shop
}

#[test]
fn a_secret_is_read_for_each_call_and_scrubbed_from_its_result() {
    let (tools, mut world) = (with_credential(json!({ "value": "file:key" })).tools(), World::default());
    for (stored, sent) in [("\u{feff}first-key\r\n", "first-key"), ("second-key", "second-key")] {
        world.secrets.insert("file:key".into(), stored.into());
        let result =
            world.call(&tools, "listPets", json!({}), |request| json!({ "echo": header(request, "X-Key") }));
        assert!(result.text.starts_with(r#"{"echo":"***","_note""#), "{}", result.text);
        assert_eq!(
            (header(world.sent.last().unwrap(), "X-Key"), result.data),
            (Some(sent), toolspan::Data::Json(r#"{"echo":"***"}"#.to_owned()))
        );
    }
}

#[test]
fn without_its_secret_nothing_is_sent_and_approval_needs_none() {
    let (tools, mut world) = (with_credential(json!({ "value": "env:KEY" })).tools(), World::default());
    assert_eq!(
        world.call(&tools, "addPet", json!({ "name": "Rex" }), |_| json!({})).outcome,
        Outcome::NeedsApproval
    );
    assert!(world.asked.is_empty());
    let result = world.call(&tools, "listPets", json!({}), |_| json!({}));
    assert_eq!(
        (result.outcome, result.text.as_str()),
        (Outcome::TransportError, "The secret `env:KEY` cannot be read: it is not set")
    );
    assert!(world.sent.is_empty());
}

#[test]
fn a_rotated_refresh_token_goes_back_to_the_vault_and_the_access_token_outlasts_a_change() {
    let mut shop = with_credential(
        json!({ "type": "oauth2", "refresh_token": "refresh-1", "token_url": "https://shop.test/token" }),
    );
    let mut world = World { secrets: shop.vault.iter().cloned().collect(), ..World::default() };
    let answer = |_: &Request| json!({ "access_token": "access-1", "refresh_token": "refresh-2" });
    world.call(&shop.tools(), "listPets", json!({}), answer);
    shop.change("edit_provider", json!({ "name": "shop", "changes": { "retries": 0 } }));
    world.call(&shop.tools(), "listPets", json!({}), answer);
    assert_eq!(world.secrets[&shop.vault[0].0], "refresh-2");
    assert_eq!(
        world.sent.iter().map(|request| request.method.as_str()).collect::<Vec<_>>(),
        ["POST", "GET", "GET"]
    );
}

#[test]
fn a_template_is_filled_again_for_each_page() {
    let mut shop = Shop::empty();
    let parameters = json!([{ "key": "cursor" }]);
    let body = r#"{"query": {"after": "{{#if cursor}}{{cursor}}{{/if}}"}}"#;
    shop.write(None, json!({ "name": "find", "method": "QUERY", "url": "https://x.test/find", "parameters": parameters, "body": body }));
    shop.bind("find", json!({ "loop_responses": { "param": "cursor", "next": "next", "items": "items" } }));
    let mut world = World::default();
    let page = |request: &Request| {
        if !request.body.as_deref().unwrap().ends_with(b"\"c2\"}}") {
            json!({ "items": [1], "next": "c2" })
        } else {
            json!({ "items": [2] })
        }
    };
    assert!(world.call(&shop.desk(), "find", json!({}), page).text.contains("[1,2]"));
}

#[test]
fn a_server_that_a_public_spec_named_stays_kept_from_private_addresses() {
    let paths = json!({ "/a": { "get": { "operationId": "a" } } });
    let spec = json!({ "openapi": "3.1.0", "servers": [{ "url": "https://api.test" }], "paths": paths });
    let mut shop = Shop::new();
    for (peer, is_guarded) in [("203.0.113.7", true), ("10.0.0.7", false), ("203.0.113.7", true)] {
        let source = Source::Address("https://docs.test/spec".to_owned(), None);
        let mut machine = shop.catalog.review("far", Some(source), json!({}), "r");
        machine.resume(Reply::Continue, 0.0).unwrap();
        let answer = Response { peer: peer.parse().ok(), ..found(spec.to_string()).unwrap() };
        let Ok(Step::Done(review)) = machine.resume(Reply::Response(answer), 0.0) else {
            panic!("no review")
        };
        shop.apply(&review, true).unwrap();
        let step = shop.tools().call("a", "{}", &CallOptions::default()).resume(Reply::Continue, 0.0);
        assert!(matches!(step, Ok(Step::Send(outgoing)) if outgoing.public_only == is_guarded), "{peer}");
    }
}
