//! Small manifests, and a host that answers from a table and sends nothing.

use serde_json::{Value, json};
use toolspan::{
    CallOptions, Failure, Language, Machine, Options, Reply, Request, Response, Result, Source, Step, Toolset,
};

/// A spec with a `GET /id` for each id, each with the optional argument `tenant`.
pub fn spec(ids: &[&str]) -> Value {
    let parameters = json!([{ "name": "tenant", "in": "query", "schema": { "type": "string" } }]);
    let path = |id: &&str| {
        (
            format!("/{id}"),
            json!({ "get": { "operationId": id, "summary": "Reads", "parameters": parameters } }),
        )
    };
    json!({ "openapi": "3.1.0", "info": { "title": "T", "version": "1" }, "paths": ids.iter().map(path).collect::<Value>() })
}

pub fn resource(kind: &str, name: &str, spec: Value) -> Value {
    let (namespace, name) = name.split_once('/').map_or((None, name), |(space, name)| (Some(space), name));
    let metadata = json!({ "name": name, "namespace": namespace });
    match kind {
        "ConfigMap" => json!({ "apiVersion": "v1", "kind": kind, "metadata": metadata, "data": spec }),
        "Service" => json!({ "apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": spec }),
        _ => {
            json!({ "apiVersion": "agent.flokoa.ai/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec })
        }
    }
}

/// An AgentTool at `https://NAME.test`, with its spec inline.
pub fn tool(name: &str, ids: &[&str]) -> Value {
    let url = format!("https://{}.test", name.replace('/', "."));
    let api = json!({ "url": url, "openApiSchema": { "value": spec(ids) } });
    resource("AgentTool", name, json!({ "type": "openapi", "description": "For tests", "openApi": api }))
}

pub fn agent(name: &str, tools: Value) -> Value {
    resource("Agent", name, json!({ "tools": tools }))
}

/// `resource` with `value` at a dotted path.
pub fn with(mut resource: Value, path: &str, value: Value) -> Value {
    *path.split('.').fold(&mut resource, |at, key| &mut at[key]) = value;
    resource
}

pub fn sourced(tool: Value, source: Value) -> Value {
    with(tool, "spec.openApi.openApiSchema", source)
}

pub fn stream(resources: &[Value]) -> String {
    resources.iter().map(|resource| format!("---\n{resource:#}\n")).collect()
}

pub fn options(options: &Value) -> Options {
    Language::Rust.options(&options.to_string()).unwrap()
}

pub fn parse(resources: &[Value], given: Value) -> Result<Toolset> {
    Toolset::parse(stream(resources).as_str(), options(&given))
}

pub fn refusal(resources: &[Value], given: Value) -> String {
    parse(resources, given).unwrap_err().message().to_owned()
}

pub fn names(tools: &Toolset) -> Vec<&str> {
    tools.tools().iter().map(|tool| tool.name()).collect()
}

pub fn request(tools: &Toolset, name: &str) -> Request {
    tools.request(name, "{}", &CallOptions::default()).unwrap().request
}

pub fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request
        .headers
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.as_str())
}

pub fn answer(status: u16, body: impl ToString) -> Response {
    Response { status: Some(status), body: body.to_string().into(), ..Response::default() }
}

/// Also gives the requests that it was asked to send.
pub fn run<T>(mut machine: Machine<T>, answers: &[(&str, Response)]) -> (Result<T>, Vec<Request>) {
    let (mut reply, mut sent) = (Reply::Continue, Vec::new());
    loop {
        let url = match machine.resume(reply, 0.0) {
            Err(error) => return (Err(error), sent),
            Ok(Step::Done(end)) => return (Ok(end), sent),
            Ok(Step::Read { url, .. }) => {
                reply = read(&url, answers);
                continue;
            }
            Ok(Step::Send(outgoing)) => {
                sent.push(outgoing.request.clone());
                outgoing.request.url
            }
            Ok(_) => String::new(),
        };
        let known = answers.iter().find(|(known, _)| *known == url || *known == "*");
        let missing =
            Response { failure: Some((Failure::Refused, "not here".to_owned())), ..Response::default() };
        reply = Reply::Response(known.map_or(missing, |(_, response)| response.clone()));
    }
}

/// A folder is given as a `text/uri-list`.
pub fn folder(urls: &[&str]) -> Response {
    Response {
        headers: vec![("content-type".into(), "text/uri-list".into())],
        ..answer(200, urls.join("\n"))
    }
}

fn read(url: &str, answers: &[(&str, Response)]) -> Reply {
    match answers.iter().find(|(known, _)| *known == url || *known == "*") {
        Some((_, found)) if found.headers == folder(&[]).headers => {
            Reply::Folder(String::from_utf8_lossy(&found.body).lines().map(str::to_owned).collect())
        }
        Some((_, found)) => Reply::Content(found.body.clone()),
        None => Reply::Failed("not here".to_owned()),
    }
}

pub fn load(url: &str, given: Value, answers: &[(&str, Response)]) -> (Result<Toolset>, Vec<Request>) {
    run(Toolset::load(Source::Address(url.to_owned(), None), options(&given)), answers)
}
