//! A toolset, a clock, and a server that is a list of answers or a function.

use serde_json::{Map, Value, json};
use toolspan::{
    CallResult, Data, Failure, Language, LogEntry, Machine, Proposal, Reply, Request, Response, Step, Toolset,
};

/// Sat, 02 Jan 2027 00:00:00 GMT.
pub const START: f64 = 1_798_848_000.0;
/// How long each exchange takes.
pub const LATENCY: f64 = 0.125;

pub fn spec(paths: Value) -> Value {
    json!({ "openapi": "3.1.0", "servers": [{ "url": "https://api.test" }], "paths": paths })
}

/// One tool, `list`, with these query parameters, each as `name` or `name:type`.
pub fn listing(parameters: &[&str]) -> Value {
    let parameter = |written: &&str| {
        let (name, kind) = written.split_once(':').unwrap_or((written, "string"));
        json!({ "name": name, "in": "query", "schema": { "type": kind } })
    };
    let parameters: Vec<_> = parameters.iter().map(parameter).collect();
    spec(json!({ "/items": { "get": { "operationId": "list", "parameters": parameters } } }))
}

/// A tool for each kind of effect.
pub fn shop() -> Value {
    let schema = json!({ "type": "object", "properties": { "amount": { "type": "integer" } } });
    let body = json!({ "content": { "application/json": { "schema": schema } } });
    spec(json!({
        "/items": {
            "get": { "operationId": "list" },
            "head": { "operationId": "peek" },
            "post": { "operationId": "create", "requestBody": body },
            "put": { "operationId": "replace", "requestBody": body },
            "patch": { "operationId": "change", "requestBody": body },
            "delete": { "operationId": "clear" },
        },
        "/auth.revoke": { "get": { "operationId": "revoke" } },
    }))
}

pub fn toolset(spec: &Value, options: Value) -> Toolset {
    Toolset::parse(spec.to_string().as_str(), Language::Rust.read(&options.to_string()).unwrap()).unwrap()
}

pub fn status(status: u16) -> Response {
    Response { status: Some(status), ..Response::default() }
}

pub fn content(media_type: &str, body: impl Into<Vec<u8>>) -> Response {
    Response { body: body.into(), ..status(200) }.with("Content-Type", media_type)
}

pub fn answer(code: u16, body: Value) -> Response {
    Response { status: Some(code), ..content("application/json", body.to_string()) }
}

pub fn ok(body: Value) -> Response {
    answer(200, body)
}

pub fn failure(failure: Failure) -> Response {
    Response { failure: Some((failure, "the host's words".to_owned())), ..Response::default() }
}

pub trait WithHeader {
    fn with(self, name: &str, value: &str) -> Self;
}

impl WithHeader for Response {
    fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }
}

pub trait Inspect {
    fn header(&self, name: &str) -> Option<&str>;
    fn query(&self, name: &str) -> Option<String>;
    fn text(&self) -> &str;
}

impl Inspect for Request {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    fn query(&self, name: &str) -> Option<String> {
        let url = url::Url::parse(&self.url).unwrap();
        url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    fn text(&self) -> &str {
        str::from_utf8(self.body.as_deref().unwrap_or_default()).unwrap()
    }
}

#[derive(Clone)]
pub struct Scenario {
    pub tools: Toolset,
    pub now: f64,
    /// Of each call.
    pub options: Value,
    pub arguments: Value,
    pub approver: Option<bool>,
}

/// All that one call did.
pub struct Run {
    pub result: CallResult,
    pub sent: Vec<Request>,
    /// For each of those, whether the host was told to refuse a private address.
    pub public_only: Vec<bool>,
    pub sleeps: Vec<f64>,
    pub log: Vec<LogEntry>,
    pub rotated: Vec<String>,
    pub proposals: Vec<Proposal>,
}

impl Scenario {
    pub fn of(tools: Toolset) -> Self {
        Self { tools, now: START, options: json!({}), arguments: json!({}), approver: Some(true) }
    }

    pub fn new(spec: &Value, options: Value) -> Self {
        Self::of(toolset(spec, options))
    }

    pub fn shop(options: Value) -> Self {
        Self::new(&shop(), options)
    }

    pub fn given(&self, arguments: Value) -> Self {
        Self { arguments, ..self.clone() }
    }

    pub fn with(&self, options: Value) -> Self {
        Self { options, ..self.clone() }
    }

    pub fn later(&self, seconds: f64) -> Self {
        Self { now: self.now + seconds, ..self.clone() }
    }

    pub fn start(&self, tool: &str) -> Machine<CallResult> {
        let options = Language::Rust.read(&self.options.to_string()).unwrap();
        self.tools.call(tool, &self.arguments.to_string(), &options)
    }

    /// The message of the error that the program gets in place of a result.
    pub fn error(&self, tool: &str) -> String {
        self.start(tool).resume(Reply::Continue, self.now).unwrap_err().to_string()
    }

    /// The call must ask for exactly these answers.
    #[track_caller]
    pub fn call(&self, tool: &str, answers: impl IntoIterator<Item = Response>) -> Run {
        let mut answers = answers.into_iter();
        let run = self
            .serve(tool, |request| answers.next().unwrap_or_else(|| panic!("unexpected {}", request.url)));
        assert_eq!(answers.count(), 0, "answers were left over: {}", run.result.text);
        run
    }

    pub fn serve(&self, tool: &str, mut server: impl FnMut(&Request) -> Response) -> Run {
        let (mut machine, mut now, mut reply) = (self.start(tool).with_log(true), self.now, Reply::Continue);
        let (mut sent, mut sleeps, mut log, mut rotated, mut proposals) =
            (vec![], vec![], vec![], vec![], vec![]);
        let mut public_only = vec![];
        loop {
            match machine.resume(std::mem::replace(&mut reply, Reply::Continue), now).unwrap() {
                Step::Send(outgoing) => {
                    (reply, now) = (Reply::Response(server(&outgoing.request)), now + LATENCY);
                    public_only.push(outgoing.public_only);
                    sent.push(outgoing.request);
                }
                Step::Approve(proposal) => {
                    reply = Reply::Approval(self.approver);
                    proposals.push(proposal);
                }
                Step::Sleep(seconds) => {
                    now += seconds;
                    sleeps.push(seconds);
                }
                Step::Random => reply = Reply::Random(u128::from(now.to_bits()).to_le_bytes()),
                Step::Log(entry) => log.push(entry),
                Step::Rotated { token, .. } => rotated.push(token),
                Step::Done(result) => {
                    return Run { result, sent, public_only, sleeps, log, rotated, proposals };
                }
                step => panic!("a spec's tool asked for {step:?}"),
            }
        }
    }
}

impl Run {
    pub fn urls(&self) -> Vec<&str> {
        self.sent.iter().map(|request| request.url.as_str()).collect()
    }

    /// This header of each request, or "" where it is missing.
    pub fn headers(&self, name: &str) -> Vec<&str> {
        self.sent.iter().map(|request| request.header(name).unwrap_or_default()).collect()
    }

    pub fn shown(&self) -> Value {
        serde_json::from_str(&self.result.text).unwrap_or_else(|_| panic!("not JSON: {}", self.result.text))
    }

    pub fn note(&self) -> String {
        self.shown()["_note"].as_str().unwrap_or_default().to_owned()
    }

    /// The arguments that the result says to call again with.
    pub fn advice(&self) -> Option<Map<String, Value>> {
        let is_json = matches!(self.result.data, Data::Json(_));
        let text = if is_json { self.note() } else { self.result.text.clone() };
        let (_, advice) = text.split_once("call again with ")?;
        assert!(!advice.contains("call again with "), "two calls: {text}");
        Some(serde_json::Deserializer::from_str(advice).into_iter().next()?.unwrap())
    }

    pub fn data(&self) -> Value {
        let Data::Json(json) = &self.result.data else { panic!("no JSON: {}", self.result.text) };
        serde_json::from_str(json).unwrap()
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.result.text.contains(words), "{words:?} is not in: {}", self.result.text);
        self
    }

    pub fn is_unsure(&self) -> bool {
        self.result.text.starts_with("The outcome is unknown")
    }

    /// Everything that a model, a person or a log gets to see.
    pub fn visible(&self) -> String {
        let requests = self.proposals.iter().map(|proposal| &proposal.request).chain(&self.result.request);
        let requests: Vec<_> =
            requests.map(|request| (&request.url, &request.headers, request.text())).collect();
        let data = match &self.result.data {
            Data::Bytes(bytes) => String::from_utf8_lossy(bytes).into_owned(),
            Data::Json(text) | Data::Text(text) => text.clone(),
            Data::None => String::new(),
        };
        format!("{} {data} {:?} {requests:?}", self.result.text, self.log)
    }
}
