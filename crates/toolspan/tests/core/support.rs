//! Small specs, toolsets and requests, in few words.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toolspan::{
    CallOptions, DiagnosticCode, Failure, Language, Reply, Request, Response, Result, Source, Step, Toolset,
};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// An OpenAPI 3.1 document with these paths.
pub fn spec(paths: Value) -> Value {
    json!({ "openapi": "3.1.0", "servers": [{ "url": "https://api.test" }], "paths": paths })
}

/// A document whose one operation, `run`, takes a JSON body of this schema.
pub fn taking(schema: Value) -> Value {
    let body = json!({ "required": true, "content": { "application/json": { "schema": schema } } });
    spec(json!({ "/run": { "post": { "operationId": "run", "requestBody": body } } }))
}

/// `spec` is a document, or its text as a string.
pub fn try_parse(spec: &Value, options: &Value) -> Result<Toolset> {
    let text = spec.as_str().map_or_else(|| spec.to_string(), str::to_owned);
    Toolset::parse(text.as_str(), Language::Rust.options(&options.to_string())?)
}

pub fn parse(spec: &Value, options: Value) -> Toolset {
    try_parse(spec, &options).unwrap()
}

/// The message of the error that loading gives.
pub fn refusal(spec: &Value, options: Value) -> String {
    try_parse(spec, &options).unwrap_err().to_string()
}

pub fn names(tools: &Toolset) -> Vec<&str> {
    tools.tools().iter().map(|tool| tool.name()).collect()
}

pub fn schema_of(tools: &Toolset, name: &str) -> Value {
    serde_json::from_str(tools.get(name).unwrap().input_schema()).unwrap()
}

pub fn request(tools: &Toolset, name: &str, arguments: Value) -> Result<Request> {
    Ok(tools.request(name, &arguments.to_string(), &CallOptions::default())?.request)
}

pub fn json_body(request: &Request) -> Value {
    serde_json::from_slice(request.body.as_deref().unwrap()).unwrap()
}

pub fn notes(tools: &Toolset, code: DiagnosticCode) -> Vec<String> {
    tools.diagnostics().into_iter().filter(|note| note.code == code).map(|note| note.message).collect()
}

/// Loads through `fetch`, which is given each file's URL and each request's URL and headers.
pub fn load_with(
    address: &str,
    options: &Value,
    mut fetch: impl FnMut(&str, &[(String, String)]) -> Option<Response>,
) -> Result<Toolset> {
    let mut machine = Toolset::load(
        Source::Address(address.to_owned(), None),
        Language::Rust.options(&options.to_string())?,
    );
    let mut reply = Reply::Continue;
    loop {
        let why = "no such document".to_owned();
        reply = match machine.resume(reply, 0.0)? {
            Step::Done(tools) => return Ok(tools),
            Step::Read { url, .. } => {
                fetch(&url, &[]).map_or(Reply::Failed(why), |file| Reply::Content(file.body))
            }
            Step::Send(outgoing) => {
                let missing = Response { failure: Some((Failure::Refused, why)), ..Response::default() };
                Reply::Response(fetch(&outgoing.request.url, &outgoing.request.headers).unwrap_or(missing))
            }
            step => panic!("loading asked for {step:?}"),
        };
    }
}

pub fn found(body: impl Into<Vec<u8>>) -> Option<Response> {
    Some(Response { status: Some(200), body: body.into(), ..Response::default() })
}
