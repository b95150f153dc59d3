//! Whatever a model puts in a request, its outline hides nothing. tests/mcp-messages.json has the layout.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolspan::Request;
use toolspan::mcp::{LongValues, outline};

fn outline_of(content_type: &str, body: &[u8]) -> String {
    let headers = vec![("content-type".into(), content_type.into())];
    let request = Request {
        method: "POST".into(),
        url: "https://a.test/".into(),
        headers,
        body: Some(body.into()),
        files: Vec::new(),
    };
    outline(&request, LongValues::Shortened)
}

const TEXT: &str = "(?s)(.|[\"\\\\`\\]\\[(){},:\n\r\u{202e}]){0,30}";

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![Just(Value::Null), any::<i64>().prop_map(Value::from), TEXT.prop_map(Value::from)];
    leaf.prop_recursive(4, 40, 6, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::btree_map(TEXT, inner, 0..6).prop_map(|members| json!(members)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn json_reads_back_as_it_was(value in any_json()) {
        let shown = outline_of("application/json", format!("{value:#}").as_bytes());
        let (_, body) = shown.split_once("\n\n").unwrap();
        prop_assert_eq!(serde_json::from_str::<Value>(body).unwrap(), value);
    }

    #[test]
    fn no_body_closes_the_fence_or_moves_the_cursor(text in TEXT) {
        let part = format!("--b\r\n{text}\r\n\r\n{text}\r\n--b--\r\n");
        for content_type in ["application/json", "text/plain", "application/x-www-form-urlencoded", "multipart/mixed; boundary=b"] {
            for body in [&text, &part, &format!("```\n{text}")] {
                for line in outline_of(content_type, body.as_bytes()).split('\n') {
                    let misleads = line.contains(|c: char| c.is_control() || c == '\u{202e}');
                    prop_assert!(!misleads && !line.trim_start().starts_with('`') && !line.contains("]("), "{}", line);
                }
            }
        }
    }
}

#[test]
fn deep_nesting_costs_no_more_than_its_length() {
    let body = format!("{}7{}", "[".repeat(20_000), "]".repeat(20_000));
    let shown = outline_of("application/json", body.as_bytes());
    assert!(shown.contains("[7]") && shown.len() < 30 * body.len());
}
