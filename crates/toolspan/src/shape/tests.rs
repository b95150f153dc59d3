use proptest::prelude::*;
use serde_json::{Value, json};

use super::of_value;
use crate::excerpt::length;
use crate::json::Node;

fn outline(value: &Value, room: usize) -> String {
    of_value(&Node::from(value), room)
}

#[test]
fn the_items_of_a_list_are_merged() {
    let issues = json!([
        {"id": 1, "labels": [], "milestone": null, "score": 1},
        {"id": 2, "labels": [{"name": "bug"}], "milestone": {"due": "May"}, "score": "high", "draft": true},
    ]);
    assert_eq!(
        outline(&issues, 800),
        "[{id: number, labels: [{name: string}], milestone: {due: string} | null, score: string | number, \
         draft?: boolean}]"
    );
    assert_eq!(outline(&json!({"a": [], "b": {}, "c": [[1.5]]}), 800), "{a: [], b: {}, c: [[number]]}");
    assert_eq!(outline(&json!("text"), 800), "string");
}

#[test]
fn keys_are_quoted_where_jmespath_needs_it() {
    let value = json!({"@odata.count": 1, "a-b": 1, "_ok1": 1, "1st": 1, "é": 1, "": 1, "x\"\n": 1});
    assert_eq!(
        outline(&value, 800),
        r#"{"@odata.count": number, "a-b": number, _ok1: number, "1st": number, "é": number, "": number, "x\"\n": number}"#
    );
}

#[test]
fn a_level_is_whole_before_the_next_begins_and_its_records_take_turns() {
    let value =
        json!({"self_url": "", "user": {"age": 1, "bio": "", "id": 1}, "tags": [{"hue": "", "key": ""}]});
    assert_eq!(outline(&value, 30), "{user: {…}, tags: [{…}], …}");
    assert_eq!(outline(&value, 45), "{self_url: string, user: {…}, tags: [{…}]}");
    assert_eq!(outline(&value, 70), "{self_url: string, user: {id: number, …}, tags: [{key: string, …}]}");
    assert_eq!([0, 2, 3].map(|room| outline(&value, room)), ["", "…", "{…}"]);
}

#[test]
fn the_name_of_a_record_goes_ahead_of_its_level() {
    let value = json!({"labels": [{"hue": "", "name": ""}], "body": "", "comments": 1});
    assert_eq!(outline(&value, 50), "{labels: [{name: string, …}], body: string, …}");
}

#[test]
fn an_object_whose_keys_are_data_is_folded() {
    let keyed = |keys: &[&str]| keys.iter().map(|key| (*key, json!({"n": 1}))).collect::<Value>();
    for keys in [["17", "18", "230"], ["U024BE7", "U1234", "U99A01"], ["a@x.io", "b@x.io", "/docs"]] {
        assert_eq!(outline(&keyed(&keys), 800), "{[key: string]: {n: number}}");
    }
    let words: Value = (0..500).map(|at| ("k".repeat(at + 1), json!(at))).collect();
    assert_eq!(outline(&words, 800), "{[key: string]: number}");
    let fields = keyed(&["customfield_10010", "customfield_10011", "sha256"]);
    assert!(outline(&fields, 800).starts_with("{customfield_10010: {n: number}, "));
}

#[test]
fn a_long_list_is_sampled_to_its_end() {
    let mut items: Vec<Value> =
        (0..100_000).map(|at| if at % 2 == 0 { json!(1) } else { json!("") }).collect();
    items.push(json!({"last": true}));
    assert_eq!(outline(&items.into(), 800), "[string | number | {last: boolean}]");
}

fn values() -> impl Strategy<Value = Value> {
    let scalars = prop_oneof![Just(json!(null)), Just(json!(1)), Just(json!("")), Just(json!(true))];
    scalars.prop_recursive(4, 60, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec(("[ab1🙂-]{0,3}", inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_outline_keeps_to_its_room_and_is_whole_if_that_is_enough(value in values(), room in 0..200_usize) {
        let whole = outline(&value, usize::MAX);
        prop_assert!(!whole.contains('…'));
        prop_assert_eq!(&outline(&value, length(&whole)), &whole);
        let cut = outline(&value, room);
        prop_assert!(length(&cut) <= room);
        prop_assert!(cut == whole || cut.contains('…') || room == 0);
    }
}
