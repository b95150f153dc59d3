//! Steps and replies as they cross into another language: a record in JSON, with any bytes beside it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::call::{CallResult, Data};
use crate::machine::file::FileReply;
use crate::machine::{Failure, Machine, Reply, Response, Step};
use crate::{Error, ErrorKind, Result};

/// One step. `Object` stands for whatever the binding gives its language a handle to.
pub struct StepRecord<Object> {
    /// `{"step": NAME, "with": DETAIL}`.
    pub json: String,
    /// The body of the step's request, or the content to write to a file.
    pub body: Option<Arc<[u8]>>,
    /// What else the JSON leaves out.
    pub payload: Payload<Object>,
}

/// What a step holds that is too large for JSON, or has no form there.
pub enum Payload<Object> {
    /// Nothing.
    None,
    /// A result's data.
    Text(String),
    /// A result's data.
    Bytes(Vec<u8>),
    /// The machine of a [`Step::Later`].
    Machine(Machine<StepRecord<Object>>),
    /// What the machine has made, such as a toolset.
    Object(Object),
}

impl<Object: 'static> StepRecord<Object> {
    /// The last step of a call.
    pub fn of_result(result: CallResult) -> Self {
        let json = to_json(&Step::Done(&result));
        let payload = match result.data {
            Data::Json(text) | Data::Text(text) => Payload::Text(text),
            Data::Bytes(bytes) => Payload::Bytes(bytes),
            Data::None => Payload::None,
        };
        Self { json, body: result.request.and_then(|request| request.body), payload }
    }

    /// The last step of a machine that ends with plain data.
    pub fn of_value(value: impl Serialize) -> Self {
        Self { json: to_json(&Step::Done(value)), body: None, payload: Payload::None }
    }

    /// The last step of a machine that ends with an object.
    pub fn of_object(object: Object) -> Self {
        Self { payload: Payload::Object(object), ..Self::of_value(()) }
    }
}

impl<Object: 'static> From<Step<Self>> for StepRecord<Object> {
    fn from(step: Step<Self>) -> Self {
        let step: Step<()> = match step.pause() {
            Ok(step) => step,
            Err(end) => return end,
        };
        let mut record = Self { json: to_json(&step), body: None, payload: Payload::None };
        match step {
            Step::Approve(proposal) => record.body = proposal.request.body,
            Step::Send(outgoing) => record.body = outgoing.request.body,
            Step::File(step) => record.body = step.body().map(Arc::from),
            Step::Later { machine, .. } => record.payload = Payload::Machine(machine.map(Self::of_value)),
            _ => {}
        }
        record
    }
}

/// A [`Reply`] less its bytes. In JSON it is the variant's name, or an object with that as its one key.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ReplyRecord {
    Continue,
    Approval(Option<bool>),
    Response(ResponseRecord),
    Random,
    Content,
    Folder(Vec<String>),
    File(FileReply),
    Secret,
    Missing,
    Unhandled,
    Failed(String),
}

/// A [`Response`] less its body.
#[derive(Deserialize)]
pub struct ResponseRecord {
    /// None if no answer began.
    pub status: Option<u16>,
    /// Each name with its value.
    pub headers: Vec<(String, String)>,
    /// Why it ended early, with the host's own words.
    pub failure: Option<(Failure, String)>,
    /// The address that answered, as the runtime writes it.
    pub peer: Option<String>,
}

impl ResponseRecord {
    /// The reply that it makes with its body.
    pub fn into_reply(self, body: Vec<u8>) -> Reply {
        let Self { status, headers, failure, peer } = self;
        let peer = peer.and_then(|peer| peer.parse().ok());
        Reply::Response(Response { status, headers, body, failure, peer })
    }
}

/// The reply that a record in JSON makes with its bytes.
pub fn read_reply(json: &str, bytes: Vec<u8>) -> Result<Reply> {
    // The parser's own message could quote a secret.
    let malformed = || Error::new(ErrorKind::Internal, "The host's reply is malformed");
    Ok(match serde_json::from_str(json).map_err(|_| malformed())? {
        ReplyRecord::Continue => Reply::Continue,
        ReplyRecord::Approval(answer) => Reply::Approval(answer),
        ReplyRecord::Response(response) => response.into_reply(bytes),
        ReplyRecord::Random => Reply::Random(bytes.try_into().map_err(|_| malformed())?),
        ReplyRecord::Content => Reply::Content(bytes),
        ReplyRecord::Folder(urls) => Reply::Folder(urls),
        ReplyRecord::File(FileReply::Content(_)) => Reply::File(FileReply::Content(bytes)),
        ReplyRecord::File(reply) => Reply::File(reply),
        ReplyRecord::Secret => match String::from_utf8(bytes) {
            Ok(secret) => Reply::Secret(secret),
            Err(_) => Reply::Failed(crate::secret_store::NOT_TEXT.to_owned()),
        },
        ReplyRecord::Missing => Reply::Missing,
        ReplyRecord::Unhandled => Reply::Unhandled,
        ReplyRecord::Failed(reason) => Reply::Failed(reason),
    })
}

fn to_json(value: &impl Serialize) -> String {
    // Most steps fit, so the buffer need not grow.
    let mut json = Vec::with_capacity(1024);
    serde_json::to_writer(&mut json, value).ok();
    String::from_utf8(json).unwrap_or_default()
}
