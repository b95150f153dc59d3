//! What a call comes to: text of a bounded size for the model, and the whole data for the program.

mod body;
mod failure;
mod fields;
mod fit;

pub(super) use body::Body;
pub(crate) use failure::describe_failure;
use failure::status_line;
use fit::{Cut, Fitter, head, length, size};
use serde::Serialize;

use super::pages::Pages;
use super::{Arrival, Call, Failure, Response, retry};
use crate::json::Node;
use crate::{Language, Request, limits, media};

/// More of an error's body is a stack trace, not an explanation.
const ERROR_CHARS: usize = 2000;
const NOTE_KEY: &str = "_note";
const LISTED_CUTS: usize = 4;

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
#[derive(Clone, Debug, Serialize)]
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
    /// The request, masked. None if none could be built.
    pub request: Option<Request>,
}

impl CallResult {
    pub(super) fn said(outcome: Outcome, text: String) -> Self {
        Self { outcome, status: None, text, data: Data::None, media_type: None, request: None }
    }

    pub(super) fn within(self, max_chars: usize) -> Self {
        Self { text: clip(self.text, max_chars), ..self }
    }
}

/// `text` in at most `room` characters, saying so if it was cut.
fn clip(text: String, room: usize) -> String {
    if text.len() <= room || length(&text) <= room {
        return text;
    }
    let notice = format!("… [cut: {} characters in all]", length(&text));
    format!("{}{notice}", head(&text, room.saturating_sub(length(&notice)), char::len_utf16))
}

impl Call {
    pub(super) async fn conclude(&mut self, mut arrival: Arrival) -> CallResult {
        let response = &mut arrival.response;
        if response.body.len() > limits::RESPONSE_BYTES {
            let reason = format!(
                "the answer is larger than the limit of {}; ask for less",
                limits::mebibytes(limits::RESPONSE_BYTES)
            );
            response.failure = Some((Failure::Refused, reason));
        }
        let (status, media_type) = (response.status, response.header("content-type").map(media::essence));
        let is_stream = media_type.as_ref().is_some_and(|media| {
            ["event-stream", "ndjson", "jsonl", "json-seq"].iter().any(|end| media.ends_with(end))
        });
        // A stream need not end, so what arrived in the time or room that it had is its answer.
        let stopped = response
            .failure
            .take_if(|(failure, _)| is_stream && *failure != Failure::Broken && !response.body.is_empty());
        let (outcome, (text, data)) = match (&response.failure, Body::read(response)) {
            (Some(_), _) => (Outcome::TransportError, (self.failure_text(&arrival), Data::None)),
            (None, body) if !response.is_success() => {
                let data = self.present(&arrival.response, body).1;
                (Outcome::HttpError, (self.failure_text(&arrival), data))
            }
            (None, Body::Json(tree)) => {
                let pages = self.gather(arrival, tree).await;
                (Outcome::Ok, self.present_pages(&pages))
            }
            (None, body) => {
                let (text, data) = self.present(&arrival.response, body);
                let notice =
                    if stopped.is_some() { "[The stream had not ended when reading stopped.]\n" } else { "" };
                (Outcome::Ok, (format!("{notice}{text}"), data))
            }
        };
        CallResult { outcome, status, text, data, media_type, request: None }
    }

    pub(super) fn token_failure(&self, refusal: &Response) -> CallResult {
        let outcome = if refusal.failure.is_some() { Outcome::TransportError } else { Outcome::HttpError };
        let text =
            format!("No OAuth token could be had, so the call was not made. {}", self.describe(refusal));
        CallResult { status: refusal.status, ..CallResult::said(outcome, text) }
    }

    fn describe(&self, response: &Response) -> String {
        let room = ERROR_CHARS.min(self.tool.api.max_result_chars() / 2);
        describe_failure(
            response,
            &self.prepared.secrets,
            room,
            self.host.now(),
            self.tool.api.options.language,
        )
    }

    /// The warning goes first, where no cut can take it.
    fn failure_text(&self, Arrival { response, was_redirected, .. }: &Arrival) -> String {
        let is_unsure = retry::may_have_run(response)
            || (response.failure.is_some() && (*was_redirected || response.is_success()));
        let warning = "The outcome is unknown: the request may have run. Check before you repeat it. ";
        format!(
            "{}{}",
            if is_unsure && self.tool.effect().writes { warning } else { "" },
            self.describe(response)
        )
    }

    fn present(&self, response: &Response, body: Body) -> (String, Data) {
        let secrets = &self.prepared.secrets;
        let status = status_line(response.status.unwrap_or_default());
        let scrubbed = |mut text: String| {
            secrets.scrub(&mut text);
            text
        };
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
                (scrubbed(format!("{status}, with an empty body.{headers}")), Data::None)
            }
            Body::Json(tree) => (String::new(), Data::Json(self.data_json(&secrets.scrub_tree(&tree), None))),
            Body::Text(text) => {
                let text = scrubbed(text);
                (clip(text.clone(), self.tool.api.max_result_chars()), Data::Text(text))
            }
            Body::Binary => {
                let bytes = secrets.scrubbed_bytes(&response.body).unwrap_or_else(|| response.body.clone());
                let media_type =
                    response.header("content-type").map_or("unknown type".to_owned(), media::essence);
                let kind = if media_type.starts_with("image/") { "An image" } else { "Binary content" };
                let text = match str::from_utf8(&bytes) {
                    Ok(text)
                        if media_type.ends_with("octet-stream")
                            && !text.contains(|c: char| c.is_control() && !c.is_whitespace()) =>
                    {
                        text.to_owned()
                    }
                    _ => scrubbed(format!(
                        "{kind} ({media_type}, {} bytes), which is not shown here.",
                        bytes.len()
                    )),
                };
                (text, Data::Bytes(bytes))
            }
        }
    }

    fn present_pages(&self, pages: &Pages) -> (String, Data) {
        let mut tree = pages.merged();
        let mut json = tree.to_json();
        if self.prepared.secrets.occur_in(json.as_bytes()) {
            tree = self.prepared.secrets.scrub_tree(&tree);
            json = tree.to_json();
        }
        let text = match self.tool.options().and_then(|own| own.fields.as_ref()) {
            Some(fields) => self.bounded(&fields::keep(&tree, fields, pages.list()), pages),
            None if json.len() <= self.tool.api.max_result_chars() && self.advise(pages, None).is_empty() => {
                json.clone()
            }
            None => self.bounded(&tree, pages),
        };
        (text, Data::Json(self.data_json(&tree, Some(json))))
    }

    /// JSON within the limit, with a note on what is missing from it. The note needs room, which changes the note.
    fn bounded(&self, tree: &Node, pages: &Pages) -> String {
        let limit = self.tool.api.max_result_chars();
        let mut room = limit;
        loop {
            let mut fitter = Fitter::default();
            let fitted = fitter.fit(tree, room);
            let is_list = |cut: &Cut| cut.unit == "items" && Some(&cut.path[..]) == pages.list();
            let mut notes =
                self.advise(pages, fitter.cuts.iter().find(|cut| is_list(cut)).map(|cut| cut.shown));
            notes.extend(describe_cuts(fitter.cuts.iter().filter(|cut| !is_list(cut))));
            let mut note = notes.join(" ");
            self.prepared.secrets.scrub(&mut note);
            let whole = annotated(fitted, Fitter::default().fit(&note.as_str().into(), limit * 2 / 3));
            match size(&whole, usize::MAX).unwrap_or_default().checked_sub(limit) {
                Some(excess @ 1..) if room > 0 => room = room.saturating_sub(excess.max(limit / 100)),
                _ => return whole.to_json(),
            }
        }
    }

    /// JavaScript would round an integer past 2^53, so it gets those as strings.
    fn data_json(&self, tree: &Node, json: Option<String>) -> String {
        match self.tool.api.options.language == Language::JavaScript && tree.has_long_integer() {
            true => tree.with_long_integers_quoted().to_json(),
            false => json.unwrap_or_else(|| tree.to_json()),
        }
    }
}

fn describe_cuts<'a>(cuts: impl Iterator<Item = &'a Cut>) -> Option<String> {
    let describe = |cut: &Cut| {
        let place = if cut.path.is_empty() { "the answer".to_owned() } else { cut.path.join(".") };
        format!("{place} shows {} of {} {}", cut.shown, cut.total, cut.unit)
    };
    let mut listed: Vec<String> = cuts.take(LISTED_CUTS + 1).map(describe).collect();
    listed.get_mut(LISTED_CUTS).into_iter().for_each(|last| *last = "and more".to_owned());
    (!listed.is_empty()).then(|| {
        format!(
            "Cut to fit: {}. For what is left out, ask for less, or for that part alone.",
            listed.join("; ")
        )
    })
}

fn annotated(tree: Node, note: Node) -> Node {
    let mut entries = match &tree {
        _ if note.as_str() == Some("") => return tree,
        Node::Object(entries) => entries.to_vec(),
        Node::Array(_) => vec![("items".into(), tree)],
        _ => vec![("value".into(), tree)],
    };
    entries.push((NOTE_KEY.into(), note));
    Node::Object(entries.into())
}
