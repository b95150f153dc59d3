//! Inputs on which a step that is exponential or quadratic would never end.

use serde_json::{Map, Value, json};
use toolspan::limits;

use crate::support::parse;
use crate::{reference, send, spec_for, tool_for};

/// The argument is one level itself.
const DEEPEST: usize = limits::ARGUMENT_NESTING - 2;

fn tower(levels: usize, leaf: Value) -> Value {
    (0..levels).fold(leaf, |inner, _| json!({ "of": inner }))
}

#[test]
fn a_leaf_under_overlapping_schemas_is_checked_repaired_and_explained() {
    let node = reference("Node");
    let branch = |more: &str| json!({ "type": "object", "properties": { "of": node, "n": { "type": "integer" }, more: {} } });
    let union = json!({ "anyOf": [branch("x"), branch("y"), branch("z")] });
    for schema in [
        union.clone(),
        json!({ "anyOf": union["anyOf"], "unevaluatedProperties": false }),
        json!({ "allOf": [union, union, union] }),
        json!({ "allOf": [branch("x")], "patternProperties": { "^o": node, "f$": node } }),
        json!({ "allOf": [branch("x")], "dependentSchemas": { "of": branch("y") }, "if": {}, "then": branch("z") }),
    ] {
        let tools = parse(&spec_for(node.clone(), json!({ "Node": schema })), json!({}));
        let with = |n: Value| tower(DEEPEST, json!({ "n": n }));
        assert_eq!(send(&tools, &with(json!(1))), Ok(with(json!(1))));
        assert_eq!(send(&tools, &with(json!("1"))), Ok(with(json!(1))));
        let expected = format!("`a{}.n` must be integer, but is \"x\"", ".of".repeat(DEEPEST));
        assert_eq!(send(&tools, &with(json!("x"))), Err(expected));
    }
}

#[test]
fn a_list_that_must_contain_its_own_kind_is_read_once() {
    let list = json!({ "items": reference("List"), "contains": reference("List"), "minContains": 0 });
    let tools = parse(&spec_for(reference("List"), json!({ "List": list })), json!({}));
    let nested = (0..DEEPEST).fold(json!([]), |inner, _| json!([inner]));
    assert_eq!(send(&tools, &nested), Ok(nested));
}

#[test]
fn objects_in_place_of_lists_are_each_tried_as_an_item_once() {
    let list = json!({ "type": "array", "items": reference("Node") });
    let node =
        json!({ "properties": { "of": list, "n": {} }, "patternProperties": { "^o": list, "f$": list } });
    let tools = parse(&spec_for(reference("Node"), json!({ "Node": node })), json!({}));
    let leaf = json!({ "n": 1 });
    assert_eq!(send(&tools, &tower(2, leaf.clone())), Ok(json!({ "of": [{ "of": [leaf] }] })));
    assert!(send(&tools, &tower(DEEPEST / 2, leaf)).unwrap_err().contains("must be array"));
}

#[test]
fn the_most_unions_at_the_deepest_nesting_fit_in_the_wasms_stack() {
    let last = limits::NESTED_UNIONS - 1;
    let next = |at: usize| {
        if at == last {
            json!({ "properties": { "of": reference("U0"), "n": { "type": "integer" } } })
        } else {
            reference(&format!("U{}", at + 1))
        }
    };
    let unions =
        (0..=last).map(|at| (format!("U{at}"), json!({ "anyOf": [next(at), { "type": "boolean" }] })));
    let tools = parse(&spec_for(reference("U0"), unions.collect()), json!({}));
    let call = move || ["1", "x"].map(|n| send(&tools, &tower(DEEPEST, json!({ "n": n }))));
    let [repaired, refused] =
        std::thread::Builder::new().stack_size(2 << 20).spawn(call).unwrap().join().unwrap();
    assert_eq!(repaired, Ok(tower(DEEPEST, json!({ "n": 1 }))));
    assert!(refused.unwrap_err().ends_with(".of.n` must be integer, but is \"x\""));
}

#[test]
fn a_union_inside_itself_comes_to_an_end() {
    let inner = json!({ "minLength": 3, "anyOf": [reference("Loop"), reference("Loop"), reference("Loop")] });
    let tools =
        parse(&spec_for(reference("Loop"), json!({ "Loop": { "anyOf": [inner, inner, inner] } })), json!({}));
    assert_eq!(send(&tools, &json!("abc")), Ok(json!("abc")));
    assert_eq!(
        send(&tools, &json!("a")),
        Err("`a` must have a length of at least 3, but is \"a\"".to_owned())
    );
}

#[test]
fn a_long_text_is_matched_in_one_pass_for_each_lookaround() {
    let long = "ab ".repeat(60_000);
    for (pattern, good, bad) in [
        ("(?!.*-$)(?!.*--)[a-z ]+!", format!("{long}!"), long.clone()),
        ("(?!x)[a-z ]{1,60000}!", format!("{long}!"), long.clone()),
        ("^((?=.*!).)*$", format!("{long}!"), format!("{long}!a")),
        (r"\b(a|b| |ab )*!", format!("{long}!"), long.clone()),
    ] {
        let tools = tool_for(json!({ "type": "string", "pattern": pattern }));
        assert!(send(&tools, &json!(good)).is_ok());
        assert!(send(&tools, &json!(bad)).unwrap_err().starts_with("`a` must match the pattern"));
    }
}

#[test]
fn many_parts_under_a_long_name_are_each_repaired_once() {
    let list = json!({ "type": "array", "uniqueItems": true, "items": { "type": "integer" } });
    let tools = tool_for(json!({ "additionalProperties": list }));
    let under_name = |items: Value| Value::from(Map::from_iter([("n".repeat(500_000), items)]));
    let given = under_name((0..50_000).map(|number| number.to_string()).collect());
    assert!(send(&tools, &given) == Ok(under_name((0..50_000).collect())));
}
