//! What must hold for any answer. The seed is fixed, so that every run tries the same cases.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};
use toolspan::Response;

use crate::scenario::*;
use crate::vendors::{VENDORS, item};

pub fn any_json() -> impl Strategy<Value = Value> {
    let text = || "[a-c \"\\\\\n\u{1}é🦀]{0,120}".prop_map(Value::from);
    let key = prop_oneof!["[a-z\"é]{0,30}", "data|items|next|cursor|meta|total|has_more|id"];
    prop_oneof![Just(Value::Null), any::<u64>().prop_map(Value::from), text()].prop_recursive(
        4,
        100,
        12,
        move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..12).prop_map(Value::from),
                prop::collection::vec((key.clone(), inner), 0..12)
                    .prop_map(|entries| Map::from_iter(entries).into()),
            ]
        },
    )
}

/// The arguments that a model would change after reading `run`: those in the note, or else the body's own cursor.
fn next_arguments(run: &Run, last_id: &Value) -> Option<Map<String, Value>> {
    let (note, body) = (run.note(), run.shown());
    if let Some(advice) = run.advice() {
        return Some(advice);
    }
    assert!(!note.contains("Showing"), "there is no way to go on: {note}");
    let given =
        |pointer| body.pointer(pointer).filter(|token| token.as_str().is_some_and(|token| !token.is_empty()));
    let number = |pointer| body.pointer(pointer).and_then(Value::as_u64);
    let after = last_id.as_str()?[1..].parse::<u64>().unwrap() + 1;
    let changes = [
        given("/next_page").map(|token| json!({ "page": token })),
        (body["has_more"] == true).then(|| json!({ "starting_after": last_id })),
        number("/total").filter(|total| after < *total).map(|_| json!({ "startAt": after })),
        given("/response_metadata/next_cursor").map(|token| json!({ "cursor": token })),
        number("/messages/paging/page")
            .filter(|page| Some(*page) < number("/messages/paging/pages"))
            .map(|page| json!({ "page": page + 1 })),
        given("/nextPageToken").map(|token| json!({ "pageToken": token })),
        given("/next_page_uri").map(|uri| json!({ "PageToken": uri.as_str().unwrap().rsplit('=').next() })),
    ];
    changes.into_iter().flatten().next()?.as_object().cloned()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn text_stays_within_the_limit_and_json_stays_json(body in any_json(), limit in 100_usize..1500) {
        let scenario = Scenario::new(&listing(&["cursor", "limit:integer"]), json!({ "max_result_chars": limit }));
        let run = scenario.call("list", [ok(body.clone())]);
        prop_assert_eq!(&run.data(), &body);
        prop_assert!(run.shown() == body || !run.note().is_empty(), "cut in silence: {}", run.result.text);
        let others = [answer(400, body.clone()), content("text/plain", format!("x{body}"))];
        for run in others.map(|response| scenario.call("list", [response])).iter().chain([&run]) {
            prop_assert!(run.result.text.encode_utf16().count() <= limit, "{}", run.result.text);
        }
    }

    #[test]
    fn following_the_note_reaches_every_item(
        vendor in 0..VENDORS.len(),
        paddings in prop::collection::vec(0_usize..250, 1..70),
        limit in 900_usize..6000,
        paging in prop_oneof![Just(json!(false)), Just(json!(true)), Just(json!({ "max_pages": 2 })), Just(json!({ "max_items": 11 }))],
    ) {
        let vendor = &VENDORS[vendor];
        let all: Vec<_> = paddings.iter().enumerate().map(|(at, padding)| item(at, *padding)).collect();
        let mut scenario = Scenario::new(&listing(vendor.parameters), json!({ "max_result_chars": limit, "loop_responses": paging }));
        let mut seen = BTreeSet::new();
        for calls in 0.. {
            prop_assert!(calls < 2 * all.len() + 2, "{} goes in circles at {}", vendor.name, scenario.arguments);
            let run = scenario.serve("list", |request| vendor.serve(request, &all));
            let shown = run.shown();
            let items = shown.get("items").or(shown.pointer(vendor.list)).unwrap().as_array().unwrap();
            seen.extend(items.iter().map(|item| item["id"].to_string()));
            let Some(changes) = next_arguments(&run, items.last().map_or(&Value::Null, |item| &item["id"])) else { break };
            scenario.arguments.as_object_mut().unwrap().extend(changes);
        }
        prop_assert_eq!(seen.len(), all.len(), "{} ended at {}", vendor.name, scenario.arguments);
    }

    #[test]
    fn no_secret_survives(secret in "[!-~é]{0,12}Zq7Xw9Kp[!-~é]{0,12}", before in "[ -~]{0,120}", limit in 100_usize..400, code in prop_oneof![Just(200), Just(401)]) {
        let scenario = Scenario::shop(json!({ "auth": { "value": secret, "param": "key" }, "max_result_chars": limit }));
        let in_url = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect::<String>();
        let whole = format!("{before}{secret}");
        let spellings = [secret.clone(), in_url, json!(secret).to_string(), BASE64_STANDARD.encode(&whole), BASE64_URL_SAFE.encode(&whole)];
        // "Zq7Xw9" at each of base64's three offsets.
        let traces = ["Zq7", "WnE3WHc5", "pxN1h3O", "acTdYdz"];
        for spelling in spellings {
            let text = format!("{before}{spelling}");
            let answers = [
                ok(json!({ "a": [text], &text: 1 })),
                content("text/plain", &*text),
                content("image/png", &*text),
                content(&format!("model/{spelling}"), b"\0"),
                status(200).with("Location", &text).with("WWW-Authenticate", &text),
            ];
            for response in answers {
                let visible = scenario.call("list", [Response { status: Some(code), ..response }]).visible().to_lowercase();
                prop_assert!(!traces.iter().any(|trace| visible.contains(&trace.to_lowercase())), "{}", visible);
            }
        }
    }
}
