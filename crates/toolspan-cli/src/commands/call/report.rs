//! What `call` prints.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};
use toolspan::mcp::{LongValues, outline};
use toolspan::{CallResult, Data, Outcome, Request};

use crate::error::Result;
use crate::output;

#[derive(Serialize)]
struct RequestRecord<'a> {
    method: &'a str,
    url: &'a str,
    headers: Map<String, Value>,
    body: Option<Cow<'a, str>>,
}

impl<'a> RequestRecord<'a> {
    fn of(request: &'a Request) -> Self {
        let Request { method, url, headers, body, .. } = request;
        let headers = headers.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect();
        Self { method, url, headers, body: body.as_deref().map(String::from_utf8_lossy) }
    }
}

#[derive(Serialize)]
struct ResultRecord<'a> {
    ok: bool,
    outcome: Outcome,
    status: Option<u16>,
    text: &'a str,
    data: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: &'a Option<String>,
    request: Option<RequestRecord<'a>>,
}

pub fn request(masked: &Request, as_json: bool) -> Result<()> {
    if as_json { output::print_json(&RequestRecord::of(masked)) } else { output::print(described(masked)) }
}

/// A binary file is shown by its size, since its bytes would scroll the URL away.
pub fn described(masked: &Request) -> String {
    match masked.body.as_deref().map(str::from_utf8) {
        Some(Err(_)) => outline(masked, LongValues::Whole),
        _ => masked.describe(),
    }
}

pub fn json(result: &CallResult) -> Result<()> {
    let CallResult { outcome, status, text, data, file, request, .. } = result;
    let data = match data {
        Data::Json(json) => Some(RawValue::from_string(json.clone())?),
        Data::Text(text) => Some(to_raw_value(text)?),
        Data::Bytes(_) | Data::None => None,
    };
    let (ok, request) = (*outcome == Outcome::Ok, request.as_ref().map(RequestRecord::of));
    output::print_json(&ResultRecord { ok, outcome: *outcome, status: *status, text, data, file, request })
}

/// What toolspan has to say of the body, such as that a list goes on, is for standard error.
pub fn body(result: &CallResult) -> Result<()> {
    match &result.data {
        Data::Json(text) | Data::Text(text) => output::print_bytes(text)?,
        Data::Bytes(bytes) => output::print_bytes(bytes)?,
        Data::None => output::say(&result.text),
    }
    for notice in &result.notices {
        output::say(notice);
    }
    Ok(())
}

/// What a model would read. Bytes have no such text, so a file or a pipe gets them all the same.
pub fn text(result: &CallResult) -> Result<()> {
    match &result.data {
        Data::Bytes(bytes) if !output::is_terminal() => output::print_bytes(bytes),
        _ => output::print(&result.text),
    }
}
