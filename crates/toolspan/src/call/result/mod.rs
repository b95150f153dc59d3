//! What a call comes to: text of a bounded size for the model, and the whole data for the program.

mod body;
mod failure;
mod fields;
mod fit;
mod headers;
mod json;

use std::collections::BTreeMap;

pub(super) use body::Body;
pub(crate) use failure::describe_failure;
use failure::status_line;
pub(super) use failure::useful_part;
use fit::{head, length};
use serde::Serialize;
use serde::ser::SerializeStruct;

use super::{Arrival, Call, Failure, Response, retry};
use crate::{Request, address, media};

/// More of an error's body is a stack trace, not an explanation.
const ERROR_CHARS: usize = 2000;

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The API answered with success.
    Ok,
    /// The API, or its token endpoint, answered with an error.
    HttpError,
    /// The arguments or the tool's name were refused. Nothing was sent.
    InvalidArguments,
    /// The call waits for approval. Nothing was sent.
    NeedsApproval,
    /// Approval was refused. Nothing was sent.
    Denied,
    /// No whole answer came.
    TransportError,
}

/// A response's body, whole but for any secret in it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Data {
    /// There was none.
    #[default]
    None,
    /// JSON text, for the host to parse if it is wanted.
    Json(String),
    /// Other text.
    Text(String),
    /// Anything else.
    Bytes(Vec<u8>),
}

/// Only its kind: the content crosses to a host beside the JSON, unescaped.
impl Serialize for Data {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(match self {
            Self::None => "none",
            Self::Json(_) => "json",
            Self::Text(_) => "text",
            Self::Bytes(_) => "bytes",
        })
    }
}

/// The end of a call.
#[derive(Clone, Debug)]
pub struct CallResult {
    /// How it ended.
    pub outcome: Outcome,
    /// The HTTP status, if an answer came.
    pub status: Option<u16>,
    /// What the model should read.
    pub text: String,
    /// What the program may use.
    pub data: Data,
    /// The media type of `data`, without parameters.
    pub media_type: Option<String>,
    /// The answer's headers, with lower-case names, scrubbed, and without cookies.
    pub headers: BTreeMap<String, String>,
    /// The request, masked. None if none could be built.
    pub request: Option<Request>,
}

/// A text that is just the data is null, so that it crosses only once.
impl Serialize for CallResult {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_data =
            matches!(&self.data, Data::Json(content) | Data::Text(content) if *content == self.text);
        let mut fields = serializer.serialize_struct("CallResult", 7)?;
        fields.serialize_field("outcome", &self.outcome)?;
        fields.serialize_field("status", &self.status)?;
        fields.serialize_field("text", &(!is_data).then_some(&self.text))?;
        fields.serialize_field("data", &self.data)?;
        fields.serialize_field("media_type", &self.media_type)?;
        fields.serialize_field("headers", &self.headers)?;
        fields.serialize_field("request", &self.request)?;
        fields.end()
    }
}

impl CallResult {
    pub(crate) fn said(outcome: Outcome, text: String) -> Self {
        Self {
            outcome,
            status: None,
            text,
            data: Data::None,
            media_type: None,
            headers: BTreeMap::new(),
            request: None,
        }
    }

    pub(super) fn within(self, max_chars: usize) -> Self {
        Self { text: clip(self.text, max_chars), ..self }
    }
}

/// `text` in at most `room` characters, saying so if it was cut.
pub(crate) fn clip(text: String, room: usize) -> String {
    if text.len() <= room || length(&text) <= room {
        return text;
    }
    let notice = format!("… [cut: {} characters in all]", length(&text));
    format!("{}{notice}", head(&text, room.saturating_sub(length(&notice)), char::len_utf16))
}

impl Call {
    pub(super) async fn conclude(&mut self, mut arrival: Arrival) -> CallResult {
        let response = &mut arrival.response;
        let (status, media_type) = (response.status, response.header("content-type").map(media::essence));
        let headers = headers::all(response, &self.prepared.secrets);
        let is_stream = media_type.as_ref().is_some_and(|media| {
            ["event-stream", "ndjson", "jsonl", "json-seq"].iter().any(|end| media.ends_with(end))
        });
        // A stream need not end, so what arrived in the time or room that it had is its answer.
        let stopped = response
            .failure
            .take_if(|(failure, _)| is_stream && *failure != Failure::Broken && !response.body.is_empty());
        if stopped.is_some() {
            // The last line may have been cut anywhere, even inside a secret.
            response.body.truncate(memchr::memrchr(b'\n', &response.body).map_or(usize::MAX, |at| at + 1));
        }
        let notice =
            if stopped.is_some() { "[The stream had not ended when reading stopped.]\n" } else { "" };
        let (outcome, (text, data)) = match (&response.failure, Body::read(response)) {
            (Some(_), _) => (Outcome::TransportError, (self.failure_text(&arrival), Data::None)),
            (None, body) if !response.is_success() => {
                let data = self.present(&arrival.response, body).1;
                (Outcome::HttpError, (self.failure_text(&arrival), data))
            }
            (None, Body::Json(tree)) if stopped.is_none() => {
                (Outcome::Ok, self.present_json(arrival, tree).await)
            }
            (None, body) => {
                let (text, data) = self.present(&arrival.response, body);
                (Outcome::Ok, (format!("{notice}{text}"), data))
            }
        };
        CallResult { outcome, status, text, data, media_type, headers, request: None }
    }

    pub(super) fn token_failure(&self, refusal: &Response) -> CallResult {
        let outcome = if refusal.failure.is_some() { Outcome::TransportError } else { Outcome::HttpError };
        let text = format!(
            "No OAuth token could be had, so the call was not made. {}",
            self.describe(refusal, ERROR_CHARS)
        );
        CallResult { status: refusal.status, ..CallResult::said(outcome, text) }
    }

    pub(super) fn describe(&self, response: &Response, room: usize) -> String {
        let room = room.min(self.tool.api.max_result_chars() / 2);
        describe_failure(
            response,
            &self.prepared.secrets,
            room,
            self.host.now(),
            self.tool.api.options.language,
        )
    }

    /// The warning goes first, where no cut can take it.
    fn failure_text(&self, Arrival { response, url, is_home, may_have_run_before, .. }: &Arrival) -> String {
        let mut text = String::new();
        let may_have_run = *may_have_run_before || retry::may_have_run(response) || response.is_success();
        if may_have_run && self.tool.effect().writes {
            text += "The outcome is unknown: the request may have run. Check before you repeat it. ";
        }
        if !is_home && matches!(response.status, Some(401 | 403)) {
            text += &format!("It was redirected to {}, where no credential is sent. ", address::origin(url));
        }
        self.prepared.secrets.scrubbed(text) + &self.describe(response, ERROR_CHARS)
    }

    fn present(&self, response: &Response, body: Body) -> (String, Data) {
        let secrets = &self.prepared.secrets;
        let status = status_line(response.status.unwrap_or_default());
        match body {
            Body::Empty => {
                // For HEAD and OPTIONS the headers are the answer, and a new resource often has only its address.
                let asked = matches!(self.tool.method(), "HEAD" | "OPTIONS");
                let wanted: &[&str] = if asked {
                    &["content-type", "content-length", "last-modified", "etag", "allow"]
                } else {
                    &["location"]
                };
                let headers: String = wanted
                    .iter()
                    .filter_map(|name| Some(format!("\n{name}: {}", response.header(name)?)))
                    .collect();
                (secrets.scrubbed(format!("{status}, with an empty body.{headers}")), Data::None)
            }
            Body::Json(tree) => {
                let (tree, json) = self.scrubbed_json(tree);
                (json.clone(), self.json_data(&tree, json))
            }
            Body::Text(text) => {
                let text = secrets.scrubbed(text);
                (text.clone(), Data::Text(text))
            }
            Body::Binary => {
                let bytes = secrets.scrubbed_bytes(&response.body).unwrap_or_else(|| response.body.clone());
                let media_type =
                    response.header("content-type").map_or("unknown type".to_owned(), media::essence);
                let kind = if media_type.starts_with("image/") { "An image" } else { "Binary content" };
                let described =
                    || format!("{kind} ({media_type}, {} bytes), which is not shown here.", bytes.len());
                (body::legible(&bytes, response).map_or_else(described, str::to_owned), Data::Bytes(bytes))
            }
        }
    }
}
