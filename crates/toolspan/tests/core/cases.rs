//! Runs `tests/cases`, as the Python and Node suites do.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};
use toolspan::{ArgumentLocation, CallOptions, Request, Tool, Toolset};

use crate::support::{repository, try_parse};

#[test]
fn every_case_passes() {
    let files =
        std::fs::read_dir(repository().join("tests/cases")).unwrap().map(|entry| entry.unwrap().path());
    let texts = files
        .filter(|path| path.extension().is_some_and(|end| end == "json"))
        .map(|path| std::fs::read(path).unwrap());
    let cases: Vec<Value> =
        texts.flat_map(|text| serde_json::from_slice::<Vec<Value>>(&text).unwrap()).collect();
    let failed: Vec<&Value> = cases
        .iter()
        .filter(|case| std::panic::catch_unwind(|| run(case)).is_err())
        .map(|case| &case["id"])
        .collect();
    assert!(cases.len() >= 171 && failed.is_empty(), "{failed:#?}");
}

fn listed(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    listed(value).iter().map(|text| text.as_str().unwrap())
}

/// Also on the form in which a catalog would keep its spec.
fn run(case: &Value) {
    let parse = |spec: &Value| try_parse(spec, case.get("options").unwrap_or(&json!({}))).unwrap();
    let tools = parse(&case["spec"]);
    run_on(case, &tools);
    run_on(case, &parse(&tools.to_spec().unwrap().into()));
}

fn run_on(case: &Value, tools: &Toolset) {
    let tool = tools
        .tools()
        .iter()
        .find(|tool| case["operation"] == format!("{} {}", tool.method(), tool.path()))
        .unwrap();
    assert!(case.get("tool_count").is_none_or(|count| *count == tools.tools().len()));
    for hidden in texts(&case["hidden"]) {
        assert!(
            tool.arguments().iter().all(|argument| argument.key.as_deref() != Some(hidden)),
            "{hidden} is shown"
        );
    }
    let schema = jsonschema::draft202012::new(&serde_json::from_str(tool.input_schema()).unwrap()).unwrap();
    for (key, verdict) in [("accepts", true), ("rejects", false)] {
        for input in listed(&case[key]) {
            assert_eq!(schema.is_valid(&arguments(tool, input)), verdict, "{input}");
        }
    }
    let built =
        tools.request(tool.name(), &arguments(tool, &case["input"]).to_string(), &CallOptions::default());
    match case.get("error") {
        Some(parts) => {
            for part in texts(parts) {
                assert!(built.as_ref().unwrap_err().to_string().contains(part), "{built:?}");
            }
        }
        None => check(&built.unwrap().request, &case["expect"]),
    }
}

/// A case gives its input by wire location; this gives it by argument name.
fn arguments(tool: &Tool, input: &Value) -> Value {
    let known = tool.arguments();
    let mut arguments = Map::new();
    for (location, given) in input.as_object().unwrap() {
        let here = || known.iter().filter(|argument| json!(argument.location) == *location);
        match here()
            .find(|argument| argument.key.is_none() || argument.location == ArgumentLocation::Querystring)
        {
            Some(whole) => arguments.extend([(whole.name.clone(), given.clone())]),
            None => arguments.extend(given.as_object().unwrap().iter().map(|(key, value)| {
                let found = here().find(|argument| argument.key.as_ref() == Some(key));
                (found.map_or(key, |argument| &argument.name).clone(), value.clone())
            })),
        }
    }
    arguments.into()
}

fn check(request: &Request, expect: &Value) {
    let header = |name: &str| {
        request
            .headers
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    };
    let body = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
    for (key, expected) in expect.as_object().unwrap() {
        match key.as_str() {
            "method" => assert_eq!(*expected, request.method),
            "url" => assert_eq!(split_url(&request.url), split_url(expected.as_str().unwrap())),
            "raw_query" => {
                for part in texts(expected) {
                    assert!(request.url.contains(part), "{}", request.url);
                }
            }
            "headers" => {
                for (name, value) in expected.as_object().unwrap() {
                    let sent = header(name).unwrap();
                    assert_eq!(
                        value,
                        if name == "content-type" { sent.split(';').next().unwrap() } else { sent }
                    );
                }
            }
            "no_headers" => {
                for name in texts(expected) {
                    assert_eq!(header(name), None);
                }
            }
            "json" => assert_eq!(serde_json::from_str::<Value>(&body).unwrap(), *expected),
            "text" => assert_eq!(*expected, *body),
            "form" => {
                let expected = serde_json::from_value(expected.clone()).unwrap();
                assert_eq!(
                    by_name(url::form_urlencoded::parse(body.as_bytes()).into_owned().collect()),
                    by_name(expected)
                );
            }
            "multipart" => check_parts(&body, header("content-type").unwrap(), listed(expected)),
            unknown => panic!("a case expects `{unknown}`"),
        }
    }
}

fn by_name(mut pairs: Vec<(String, String)>) -> Vec<(String, String)> {
    pairs.sort_by(|a, b| a.0.cmp(&b.0));
    pairs
}

fn split_url(url: &str) -> (&str, Vec<(String, String)>) {
    let (start, query) = url.split_once('?').unwrap_or((url, ""));
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pairs = query.split_terminator('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    (start, by_name(pairs.map(|(key, value)| (decoded(key), decoded(value))).collect()))
}

fn check_parts(body: &str, media_type: &str, expected: &[Value]) {
    let delimiter = format!("--{}", media_type.split_once("boundary=").unwrap().1);
    let parts: Vec<_> =
        body.split(&delimiter).filter_map(|part| part.strip_suffix("\r\n")?.split_once("\r\n\r\n")).collect();
    assert_eq!(parts.len(), expected.len());
    for ((head, content), part) in parts.into_iter().zip(expected) {
        assert!(head.contains(&format!("; name={}", part["name"])), "{head}");
        assert!(part.get("text").is_none_or(|text| text == content), "{content}");
        assert!(part.get("json").is_none_or(|json| *json == serde_json::from_str::<Value>(content).unwrap()));
        assert!(part["content_type"].as_str().is_none_or(|media_type| head.ends_with(media_type)), "{head}");
        assert!(part.get("has_filename").is_none_or(|has| *has == head.contains("filename=")));
    }
}
