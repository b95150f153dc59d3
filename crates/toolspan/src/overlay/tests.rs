//! What overlays make of a tree, which no public function shows.

use std::path::Path;

use jsonpath_rust::JsonPath;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;

fn document(text: &str) -> Document {
    Document::read(text.into(), None).unwrap()
}

fn apply(spec: &str, overlay: &str) -> Result<Node> {
    Ok(Overlay::read(document(overlay))?.apply(&document(spec), &Budget::default())?.document.root)
}

/// The JSON, or the error's message.
fn outcome(version: &str, spec: &str, actions: &str) -> String {
    let applied = apply(spec, &format!("overlay: {version}\nactions: [{actions}]"));
    applied.map_or_else(|error| error.message().to_owned(), |root| root.to_json())
}

fn selected(query: &str, root: &Document) -> Vec<String> {
    let (query, budget) = (Query::parse(&query.into(), 0).ok().expect(query), Budget::default());
    let matches = Walk::new(&root.text, &budget).select(&query, &root.root).ok().unwrap();
    let mut found: Vec<String> = matches.iter().map(|found| found.node.to_json()).collect();
    found.sort();
    found
}

#[test]
fn the_standards_own_suite_passes() {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/suites/overlay");
    let Ok(cases) = suite.read_dir() else { return };
    let cases: Vec<_> = cases.map(|case| case.unwrap().path()).filter(|case| case.is_dir()).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let text = |name| std::fs::read_to_string(case.join(name)).unwrap();
        let expected = document(&text("output.yaml")).root.to_value();
        for spec in [text("openapi.yaml"), document(&text("openapi.yaml")).root.to_json()] {
            assert_eq!(apply(&spec, &text("overlay.yaml")).unwrap().to_value(), expected, "{case:?}");
        }
    }
}

#[test]
fn both_versions_merge_append_replace_copy_and_remove_alike() {
    let table = [
        // Keys keep their order, and numbers their digits.
        (
            r#"{"z":1.50,"a":{"b":1,"c":[1]}}"#,
            "{target: $, update: {n: 1.0E+400, a: {c: [2], b: 12345678901234567890123}}}",
            r#"{"z":1.50,"a":{"b":12345678901234567890123,"c":[1,2]},"n":1.0E+400}"#,
        ),
        (r#"{"a":[1]}"#, "{target: $.a, update: [2, [3]]}", r#"{"a":[1,2,[3]]}"#),
        (
            r#"{"a":[1]}"#,
            "{target: $.a, update: {b: 2}}, {target: $.a, update: c}",
            r#"{"a":[1,{"b":2},"c"]}"#,
        ),
        (
            r#"{"a":[1,true],"b":2}"#,
            "{target: '$.a[*]', update: x}, {target: $.b, update: null}",
            r#"{"a":["x","x"],"b":null}"#,
        ),
        (r#"{"a":null,"b":{"c":1}}"#, "{target: $, update: {a: [1], b: null}}", r#"{"a":[1],"b":{"c":1}}"#),
        (r#"{"a":[0,1,2,3,4]}"#, "{target: '$.a[3,0,0,-1]', remove: true, update: 9}", r#"{"a":[1,2]}"#),
        (r#"{"a":[{"x":[{"x":1},2]},3,{"x":4}]}"#, "{target: '$..[?@.x]', remove: true}", r#"{"a":[3]}"#),
        (r#"{"a":{"a":{}}}"#, "{target: $..a, update: {n: [1]}}", r#"{"a":{"a":{"n":[1]},"n":[1]}}"#),
        (r#"{"a":[]}"#, "{target: \"$['a','a']\", update: 1}", r#"{"a":[1]}"#),
        (r#"{"a":1}"#, "{target: $.a, remove: false, x-note: kept}", r#"{"a":1}"#),
        (r#"{"a":1,"b":2,"a":3}"#, "{target: $.a, remove: true}", r#"{"b":2}"#),
        // A copy is a value of its own, and so is what a YAML alias stands for.
        (
            r#"{"old":{"n":1}}"#,
            "{target: $, update: {new: {}}}, {target: $.new, copy: $.old}, {target: $.old.n, update: 2}",
            r#"{"old":{"n":2},"new":{"n":1}}"#,
        ),
        ("a: &same {n: 1}\nb: *same", "{target: $.b, update: {n: 2}}", r#"{"a":{"n":1},"b":{"n":2}}"#),
        (
            r#"{"a":"x","b":"y"}"#,
            "{target: $.a, copy: $.b, update: null, remove: null}",
            r#"{"a":"y","b":"y"}"#,
        ),
    ];
    for (spec, actions, expected) in table {
        for version in ["1.0.0", "1.1.0"] {
            assert_eq!(outcome(version, spec, actions), expected, "{version}: {actions}");
        }
    }
}

#[test]
fn values_of_different_kinds_are_an_error_only_since_1_1() {
    let table = [
        (
            r#"{"type":"string"}"#,
            "{target: $, update: {type: [object]}}",
            r#"{"type":["object"]}"#,
            "`type` is a plain value in the spec, but the overlay gives a list",
        ),
        (
            r#"{"a":{},"b":[],"c":1}"#,
            "{target: $.*, update: {n: 1}}",
            r#"{"a":{"n":1},"b":[],"c":1}"#,
            "The target matches both a mapping and a list",
        ),
    ];
    for (spec, actions, lenient, complaint) in table {
        assert_eq!(outcome("1.0.0", spec, actions), lenient);
        assert!(outcome("1.1.0", spec, actions).starts_with(complaint), "{actions}");
    }
}

#[test]
fn no_version_passes_over_a_list_that_the_query_names() {
    let spec = r#"{"get":{"parameters":[]},"components":{"parameters":{}}}"#;
    let said = outcome("1.0.0", spec, "{target: $..parameters, update: {name: page}}");
    assert!(said.starts_with("The target matches both a list and a mapping"), "{said}");
}

#[test]
fn the_spellings_of_older_dialects_mean_what_their_authors_meant() {
    let spec =
        document(r#"{"paths":{"/a/{id}":{"x-mine":1.5,"200":{"$ref":"v1.2"},"list":[7],"it's":"a.b-c"}}}"#);
    for (query, expected) in [
        ("$.paths./a/{id}.x-mine", "1.5"),
        ("$..x-mine", "1.5"),
        ("$.paths[?(@.x-mine === 1.5)].list.[0]", "7"),
        ("$.paths.*.200.$ref", r#""v1.2""#),
        ("$..[?(@.$ref=='v1.2')].*", r#""v1.2""#),
        (r#"$..["it's"]"#, r#""a.b-c""#),
        (r"$.paths[?@['it\'s'] == 'a.b-c'].x-mine", "1.5"),
    ] {
        assert_eq!(selected(query, &spec), [expected], "{query}");
    }
}

#[test]
fn filters_compare_as_the_rfc_says() {
    let spec = document(
        r#"{"all":[1.0,9007199254740993,"a\r","é",null,[1,{"a":1,"b":2}]],"like":[1.00,{"b":2,"a":1}]}"#,
    );
    for (filter, expected) in [
        ("@ == 1", &["1.0"][..]),
        ("@ > 9007199254740991", &["9007199254740993"]),
        ("@ == $.like", &[r#"[1,{"a":1,"b":2}]"#]),
        ("@ <= null", &["null"]),
        // The library's evaluator misses a filter that is directly inside another, so it is no oracle for this.
        ("@[?@ == 1]", &[r#"[1,{"a":1,"b":2}]"#]),
        ("length(@) == 1", &[r#""é""#]),
        ("match(@, 'a.')", &[]),
        (r"match(@, '\\p{L}|x')", &[r#""é""#]),
        ("search(@, '(')", &[]),
    ] {
        assert_eq!(selected(&format!("$.all[?{filter}]"), &spec), expected, "{filter}");
    }
}

#[test]
fn text_that_cannot_match_stays_unread_unless_escapes_may_hide_a_word() {
    let spec = document(r#"{"all":{"a":{"name":1},"b":{"names":"a name"}}}"#);
    let root = apply(&spec.text, "overlay: 1.0.0\nactions: [{target: $..name, remove: true}]").unwrap();
    assert!(root.get("all").unwrap().get("b").unwrap().unread_text().is_some());
    let escaped = document(r#"{"all":{"a":{"n\u0061me":1}}}"#);
    assert_eq!(selected("$..name", &escaped), ["1"]);
    assert_eq!(selected("$..['a/b é']", &document(r#"{"all":{"a":{"a\/b \u00e9":1}}}"#)), ["1"]);
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf =
        prop::sample::select(vec![json!(1), json!(2), json!("ab"), json!("cd"), json!(true), json!(null)]);
    leaf.prop_recursive(5, 60, 4, |inner| {
        let members =
            prop::collection::vec((prop::sample::select(&["ab", "cd", "ef"][..]), inner.clone()), 0..4);
        prop_oneof![
            prop::collection::vec(inner, 0..5).prop_map(Value::from),
            members.prop_map(Value::from_iter)
        ]
    })
}

fn any_query() -> impl Strategy<Value = String> {
    let selectors = "* ; 'ab' ; 'cd' ; 'ab','ef' ; 0 ; -1 ; 1,* ; 1: ; :-1 ; ::-1 ; 3:0:-2 ; ::2 ; ::0 ; ?@.ab ; ?!@.cd ; \
        ?@ == 'ab' ; ?@.ab == 1 ; ?'cd' == @.ef ; ?@.ab != 'cd' ; ?@.ab == @.cd ; ?@ > 1 ; ?@[0] <= 'b' ; ?@.ab && @.cd ; \
        ?@.ab || @.ef ; ?!(@.ab && @ == 1) ; ?@..ef ; ?$.ab.cd ; ?length(@) > 1 ; ?count(@.*) == 2 ; \
        ?value(@..ab) == 1 ; ?match(@, 'a.') ; ?search(@.ab, 'd')";
    let selector = prop::sample::select(selectors.split(" ; ").collect::<Vec<_>>());
    let segment = (prop::sample::select(&["", ".."][..]), selector);
    prop::collection::vec(segment.prop_map(|(dots, selector)| format!("{dots}[{selector}]")), 1..4)
        .prop_map(|segments| format!("${}", segments.concat()))
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_walk_finds_what_the_librarys_evaluator_finds(ab in any_value(), cd in any_value(), query in any_query()) {
        let spec = json!({ "ab": ab, "cd": cd });
        let mut expected: Vec<String> = spec.query(&query).unwrap().iter().map(ToString::to_string).collect();
        expected.sort();
        prop_assert_eq!(selected(&query, &document(&spec.to_string())), expected);
    }
}
