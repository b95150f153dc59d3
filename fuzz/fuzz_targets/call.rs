//! Whatever a server answers, a call ends with a bounded text, and keeps its secret and its pin.
//!
//! The first byte picks the tool and the options. Answers follow, a NUL between them, each written as a status,
//! headers, an empty line and a body. A status below 5 stands for a failure of the network.

#![no_main]

use std::sync::LazyLock;

use serde_json::{Value, json};
use toolspan::{CallOptions, Data, Failure, Language, Outcome, Reply, Request, Response, Step, Toolset};

const SECRET: &str = "s3cret-0123456789";
const ROOM: usize = 400;
const MOST_REQUESTS: usize = 2000;
const FAILURES: [Failure; 5] =
    [Failure::Connect, Failure::Tls, Failure::Private, Failure::Timeout, Failure::Broken];
const TOOLS: [(&str, &str, &[&str]); 6] = [
    ("plain", "get", &[]),
    ("numbered", "get", &["page", "limit"]),
    ("offset", "get", &["offset", "limit", "marker"]),
    ("cursor", "get", &["cursor", "starting_after"]),
    ("create", "post", &[]),
    ("replace", "put", &[]),
];

static TOOLSETS: LazyLock<[Toolset; 2]> = LazyLock::new(|| [false, true].map(toolset));

fn toolset(loops: bool) -> Toolset {
    let mut paths = json!({});
    for (name, method, parameters) in TOOLS {
        let parameter = |name: &&str| json!({ "name": name, "in": "query", "schema": {} });
        let parameters: Value = parameters.iter().chain(&["org"]).map(parameter).collect();
        let responses = json!({ "200": { "content": { "application/json": {} } } });
        paths[format!("/{name}")][method] =
            json!({ "operationId": name, "parameters": parameters, "responses": responses });
    }
    let options = json!({
        "base_url": "https://api.test",
        "auth": { "token": SECRET },
        "pins": { "org": "acme" },
        "loop_responses": loops,
        "max_result_chars": ROOM,
    });
    let spec = json!({ "openapi": "3.1.0", "paths": paths }).to_string();
    Toolset::parse(spec.as_str(), Language::Rust.options(&options.to_string()).unwrap()).unwrap()
}

fn response(written: &[u8]) -> Response {
    let gap = written.windows(2).position(|pair| pair == b"\n\n").unwrap_or(written.len());
    let head = String::from_utf8_lossy(&written[..gap]);
    let code = head.lines().next().and_then(|line| line.parse().ok()).unwrap_or(200);
    let failure = FAILURES.get(usize::from(code)).map(|failure| (*failure, String::new()));
    let header = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
    Response {
        status: match failure {
            None => Some(code),
            Some((failure, _)) => (failure == Failure::Timeout).then_some(200),
        },
        headers: head.lines().filter_map(|line| line.split_once(':')).map(header).collect(),
        body: written.get(gap + 2..).unwrap_or_default().to_vec(),
        failure,
        peer: None,
    }
}

fn check_request(request: &Request, follows_redirect: bool) {
    let is_home = request.url.starts_with("https://api.test/");
    let has_secret = request.headers.iter().any(|(_, value)| value.contains(SECRET));
    assert!(request.url.starts_with("https://") && (is_home || !has_secret));
    assert!(!is_home || follows_redirect || request.url.contains("org=acme"));
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, answers)) = input.split_first() else { return };
    let (tools, (name, ..)) =
        (&TOOLSETS[usize::from(choice % 2)], TOOLS[usize::from(choice / 2) % TOOLS.len()]);
    let mut answers = answers.split(|byte| *byte == 0).cycle().map(response).take(MOST_REQUESTS);
    let options = CallOptions { approved: Some(true), ..CallOptions::default() };
    let mut machine = tools.call(name, "{}", &options).with_log(true);
    let (mut reply, mut was_redirected) = (Reply::Continue, false);
    let result = loop {
        reply = match machine.resume(reply, 1.8e9).unwrap() {
            Step::Send(outgoing) => {
                check_request(&outgoing.request, was_redirected);
                let answer = answers.next().expect("the call does not end");
                was_redirected |= matches!(answer.status, Some(300..400));
                Reply::Response(answer)
            }
            Step::Sleep(seconds) => {
                assert!((0.0..60.0).contains(&seconds));
                Reply::Continue
            }
            Step::Done(result) => break result,
            _ => Reply::Continue,
        };
    };
    assert!(result.text.encode_utf16().count() <= ROOM);
    assert!(!result.text.contains(SECRET) && !result.headers.values().any(|value| value.contains(SECRET)));
    assert!(result.outcome != Outcome::Ok || matches!(result.status, Some(200..300)));
    if let Data::Json(json) = &result.data {
        assert!(!json.contains(SECRET) && serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok());
    }
});
