//! Patterns mean what a backtracking engine takes them to, though none runs them.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use toolspan::limits;

use crate::{seeded, send, tool_for};

fn pattern() -> impl Strategy<Value = String> {
    let atoms = ["a", "b", "-", "é", ".", "[ab]", "[^a]", r"\d", "^", "$", "(?<=a)", "(?<!b-)", "(?<!^)"];
    let runs = ["a?", "[ab]{1,2}", ".{0,3}", "[^b]{2,4}"];
    select([&atoms[..], &runs].concat()).prop_map(str::to_owned).prop_recursive(4, 16, 3, |inner| {
        let repeats = select(vec!["*", "+", "?", "{2}", "{1,3}", "{2,}", "*?"]);
        prop_oneof![
            3 => prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
            1 => (inner.clone(), inner.clone()).prop_map(|(one, other)| format!("({one}|{other})")),
            2 => (inner.clone(), repeats).prop_map(|(part, repeat)| format!("(?:{part}.){repeat}")),
            2 => (select(vec!["=", "!"]), inner).prop_map(|(sign, part)| format!("(?{sign}{part})")),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn lookarounds_match_as_they_do_by_backtracking(pattern in pattern(), texts in prop::collection::vec("[ab1é-]{0,6}", 1..20)) {
        let tools = tool_for(json!({ "type": "string", "pattern": pattern }));
        let oracle = fancy_regex::Regex::new(&pattern).unwrap();
        for text in texts {
            prop_assert_eq!(send(&tools, &json!(text)).is_ok(), oracle.is_match(text.as_str()).unwrap(), "{}", text);
        }
    }
}

#[test]
fn patterns_are_read_as_ecma_262() {
    for (pattern, good, bad) in [
        (r"^\d+$", "42", "٤٢"),
        (r"^(?=.*\d)(?=.*[A-Z])\w{4,}$", "aB3_", "aB3é"),
        (r"\bcat\b", "a cat.", "concat"),
        (r"a\B", "ab", "a-"),
        (r"^(?!aws:)[\p{L}:]+$", "çé:x", "aws:x"),
        (r"^((?!--).)*$", "a-b-c", "a--b"),
        (r"(?<=^a+)b", "aaab", "acab"),
        (r"(?i)^(?!x)ab$", "AB", "AC"),
        (r"^(?:(?!ab).){2,1000}$", "aa", "aab"),
        (r#"^(['"]).*\1$"#, "'a'", "'a\""),
    ] {
        let tools = tool_for(json!({ "type": "string", "pattern": pattern }));
        assert_eq!(send(&tools, &json!(good)), Ok(json!(good)), "{pattern}");
        assert!(send(&tools, &json!(bad)).unwrap_err().contains("must match the pattern"), "{pattern}");
    }
}

#[test]
fn a_backreference_is_not_enforced_on_a_long_text() {
    let tools = tool_for(json!({ "pattern": r"^(a)\1" }));
    assert!(send(&tools, &json!("b".repeat(limits::BACKTRACKED_BYTES))).is_err());
    assert!(send(&tools, &json!("b".repeat(limits::BACKTRACKED_BYTES + 1))).is_ok());
}

#[test]
fn a_pattern_that_cannot_run_refuses_nothing_under_a_negation_either() {
    for pattern in ["(", "/^abc$/i", "(?!x)((a{999}){999}){999}"] {
        for schema in
            [json!({ "not": { "pattern": pattern } }), json!({ "if": { "pattern": pattern }, "then": false })]
        {
            assert_eq!(send(&tool_for(schema), &json!("b".repeat(300))).err(), None, "{pattern}");
        }
    }
}
