//! The language of `_query`, against the compliance suite and against the library's own evaluator.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use toolspan::Outcome;

use crate::scenario::*;

static SHOP: LazyLock<Scenario> = LazyLock::new(|| Scenario::shop(json!({})));

fn ask(query: &str, body: &str) -> Run {
    SHOP.given(json!({ "_query": query })).serve("list", |_| content("application/json", body))
}

/// None for an error. A value with a note is taken out of its wrapper.
fn value(query: &str, given: &Value) -> Option<Value> {
    let run = ask(query, &given.to_string());
    let mut shown = (run.result.outcome == Outcome::Ok).then(|| run.shown())?;
    if let Some(members) = shown.as_object_mut().filter(|members| members.contains_key("_note")) {
        members.retain(|name, _| !matches!(name.as_str(), "_note" | "_outline"));
        return Some(members.get("items").or(members.get("value")).cloned().unwrap_or(shown.clone()));
    }
    Some(shown)
}

/// So that `1.0` equals `1`.
fn as_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.iter().map(as_floats).collect(),
        Value::Object(members) => members.iter().map(|(key, value)| (key, as_floats(value))).collect(),
        other => other.clone(),
    }
}

#[test]
fn the_compliance_suite_passes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/suites/jmespath");
    let mut wrong = Vec::new();
    for file in fs::read_dir(folder).into_iter().flatten() {
        let groups: Vec<Value> = serde_json::from_slice(&fs::read(file.unwrap().path()).unwrap()).unwrap();
        for (given, case) in groups
            .iter()
            .flat_map(|group| group["cases"].as_array().unwrap().iter().map(|case| (&group["given"], case)))
        {
            let (query, expected) = (case["expression"].as_str().unwrap(), case.get("result"));
            let run = ask(query, &given.to_string());
            let is_right = match expected {
                Some(empty) if empty.is_null() || *empty == json!([]) => {
                    value(query, given).as_ref() == expected
                }
                Some(expected) => {
                    run.result.outcome == Outcome::Ok && as_floats(&run.shown()) == as_floats(expected)
                }
                None => {
                    run.result.outcome == Outcome::InvalidArguments
                        && (case["error"] != "syntax" || run.sent.is_empty())
                }
            };
            wrong.extend((!is_right).then(|| format!("{case}: {}", run.result.text)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn numbers_keep_their_digits_and_members_their_order() {
    let body = r#"[{"id":9007199254740993,"price":0.10,"at":"2026-03-01"},{"id":9007199254740992,"price":0.20,"at":"2025-12-31"}]"#;
    for (query, text) in [
        ("[?id==`9007199254740993`].price", "[0.10]"),
        ("[?id<`9007199254740993`].id", "[9007199254740992]"),
        ("[?price==`1e-1`].id", "[9007199254740993]"),
        ("sort([].id)", "[9007199254740992,9007199254740993]"),
        ("[sum([].id), sum([].price), avg([].price)]", "[18014398509481985,0.30,0.15]"),
        (
            "[floor([0].id), ceil(`-0.5`), floor(`-0.5`), abs(`-1.50`), ceil(`15e-1`), sum(`[1e2, 1]`)]",
            "[9007199254740993,0,-1,1.50,2,101]",
        ),
        (
            "to_number('123456789012345678901234567890123456789012345')",
            "123456789012345678901234567890123456789012345",
        ),
        (r#"merge(`{"z":1.50,"a":2}`, {m: `3`, z: `4`})"#, r#"{"z":4,"a":2,"m":3}"#),
        ("keys([0])", r#"["id","price","at"]"#),
        ("[?at>='2026'].at", r#"["2026-03-01"]"#),
    ] {
        assert_eq!(ask(query, body).result.text, text, "{query}");
    }
}

#[test]
fn the_added_functions_group_and_take_text_apart() {
    let given = json!([{ "by": "Zoë", "n": 1 }, { "by": null, "n": 2 }, { "by": "al", "n": 3 }, { "by": "Zoë", "n": 4 }]);
    for (query, expected) in [
        ("count_by(@, &by || 'nobody')", json!({ "Zoë": 2, "nobody": 1, "al": 1 })),
        ("from_items(items(group_by(@, &by))[*].[[0], sum([1][].n)])", json!({ "Zoë": 5, "al": 3 })),
        ("[0].by.[lower(@), upper(@), [1:], [::-1]]", json!(["zoë", "ZOË", "oë", "ëoZ"])),
        ("[split('a,,b', ','), split('ab', '')]", json!([["a", "", "b"], ["a", "b"]])),
    ] {
        assert_eq!(value(query, &given), Some(expected), "{query}");
    }
}

#[test]
fn work_memory_and_nesting_are_bounded() {
    let doubled = "[@,@]|".repeat(40);
    for (query, limit) in [
        (format!("{doubled}@"), "more data"),
        (format!("{doubled}length(to_string(@))"), "more data"),
        (format!("{doubled}@==@"), "more steps"),
        ("[@,@,@,@][]|".repeat(30) + "length(@)", "more data"),
        ("join(@,[@,@,@,@,@,@,@,@])|".repeat(30) + "length(@)", "more data"),
        ("(".repeat(4000), "100 operators"),
        ("!".repeat(4000), "100 operators"),
        ("a.".repeat(4000), "100 operators"),
        ("[*]".repeat(2000), "100 operators"),
        ("a".repeat(9000), "8192 bytes"),
    ] {
        assert_eq!(ask(&query, r#""text""#).says(limit).result.outcome, Outcome::InvalidArguments);
    }
    let deep = "[".repeat(200) + &"]".repeat(200);
    let nested = |opening: &str, closing: &str| opening.repeat(100) + "@" + &closing.repeat(100);
    for query in
        [nested("[", "]"), nested("to_array(", ")"), nested("[?", "]"), nested("{a:", "}"), "[:]".repeat(100)]
    {
        assert_eq!(ask(&query, &deep).result.outcome, Outcome::Ok);
    }
}

/// With sorted keys and small whole numbers, which is all that the library keeps.
fn document() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-2..4).prop_map(Value::from),
        "[xy]{0,2}".prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 40, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::btree_map("[abc]", inner, 0..4)
                .prop_map(|members| members.into_iter().collect()),
        ]
    })
}

/// Strings are neither ordered nor sliced, since the library gives null for that.
fn expression() -> impl Strategy<Value = String> {
    let leaves = vec!["@", "a", "b", "*", "[0]", "[-1]", "[]", "[*]", "`1`", "'x'", "`null`", "`[2,1]`"];
    let forms = vec![
        "L.a",
        "L[*].b",
        "L[]",
        "L.*",
        "L | R",
        "L || R",
        "L && R",
        "!(L)",
        "L == R",
        "L != R",
        "(L) < `1`",
        "L[?R]",
        "[L, R]",
        "{a: L, b: R}",
        "to_array(L)[1:]",
        "to_array(L)[::-2]",
        "to_array(L)[-2:0:-1]",
        "length(L)",
        "type(L)",
        "keys(L)",
        "values(L)",
        "reverse(L)",
        "sort(L)",
        "max(L)",
        "not_null(L, R)",
        "contains(to_array(L), R)",
        "map(&L, to_array(R))",
        "sort_by(to_array(L), &type(R))",
        "join('-', L)",
        "to_string(L)",
        "merge(L, L)",
    ];
    prop::sample::select(leaves).prop_map(str::to_owned).prop_recursive(4, 16, 2, move |inner| {
        (prop::sample::select(forms.clone()), inner.clone(), inner)
            .prop_map(|(form, left, right)| form.replace('L', &left).replace('R', &right))
    })
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_value_is_the_one_that_the_library_gives(query in expression(), given in document()) {
        let subject = jmespath::Variable::from_json(&given.to_string()).unwrap().into();
        let mut context = jmespath::Context::new(&query, &jmespath::DEFAULT_RUNTIME);
        let expected = jmespath::parse(&query).and_then(|root| jmespath::interpret(&subject, &root, &mut context)).ok();
        prop_assert_eq!(value(&query, &given), expected.map(|found| serde_json::to_value(found).unwrap()));
    }

    #[test]
    fn any_text_gets_a_result(query in r#"([\[\]{}().*|&!?:,@'"`\\=<é -]|a|9|2147483647|max|\[\?){1,12}"#, given in document()) {
        let outcome = ask(&query, &given.to_string()).result.outcome;
        prop_assert!(matches!(outcome, Outcome::Ok | Outcome::InvalidArguments));
    }
}
