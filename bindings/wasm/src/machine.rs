#[cfg(feature = "catalog")]
use toolspan::catalog::Review;
use toolspan::{CallResult, Data, Reply, Response, Step};
use wasm_bindgen::prelude::*;

use crate::toolset::Toolset;
use crate::{Result, json};

enum Kind {
    Call(toolspan::Machine<CallResult>),
    Load(toolspan::Machine<toolspan::Toolset>),
    #[cfg(feature = "check")]
    Check(toolspan::Machine<Vec<toolspan::Finding>>),
    #[cfg(feature = "catalog")]
    Review(toolspan::Machine<Review>),
}

/// Each way of resuming it gives the next step as JSON, the body of its request, and what it ends with: a
/// result's data or a toolset.
#[wasm_bindgen]
pub struct Machine(Kind);

impl From<toolspan::Machine<CallResult>> for Machine {
    fn from(machine: toolspan::Machine<CallResult>) -> Self {
        Self(Kind::Call(machine))
    }
}

#[cfg(feature = "check")]
impl From<toolspan::Machine<Vec<toolspan::Finding>>> for Machine {
    fn from(machine: toolspan::Machine<Vec<toolspan::Finding>>) -> Self {
        Self(Kind::Check(machine))
    }
}

#[cfg(feature = "catalog")]
impl From<toolspan::Machine<Review>> for Machine {
    fn from(machine: toolspan::Machine<Review>) -> Self {
        Self(Kind::Review(machine))
    }
}

impl From<toolspan::Machine<toolspan::Toolset>> for Machine {
    fn from(machine: toolspan::Machine<toolspan::Toolset>) -> Self {
        Self(Kind::Load(machine))
    }
}

#[wasm_bindgen]
impl Machine {
    pub fn proceed(&mut self, now: f64) -> Result<Vec<JsValue>> {
        self.resume(Reply::Continue, now)
    }

    pub fn approve(&mut self, answer: Option<bool>, now: f64) -> Result<Vec<JsValue>> {
        self.resume(Reply::Approval(answer), now)
    }

    /// `head` is the JSON of the status, the headers, the failure and the peer's address.
    pub fn respond(&mut self, head: &str, body: Vec<u8>, now: f64) -> Result<Vec<JsValue>> {
        let (status, headers, failure, peer): (_, _, _, Option<String>) =
            serde_json::from_str(head).unwrap_or_default();
        let mut response = Response::from_parts(status, headers, body, failure)?;
        response.peer = peer.and_then(|peer| peer.parse().ok());
        self.resume(Reply::Response(response), now)
    }

    fn resume(&mut self, reply: Reply, now: f64) -> Result<Vec<JsValue>> {
        let step = match &mut self.0 {
            Kind::Call(call) => call.resume(reply, now)?,
            #[cfg(feature = "check")]
            Kind::Check(check) => return Ok(vec![json(&check.resume(reply, now)?).into()]),
            #[cfg(feature = "catalog")]
            Kind::Review(review) => return Ok(vec![json(&review.resume(reply, now)?).into()]),
            Kind::Load(load) => match load.resume(reply, now)?.pause() {
                Ok(step) => step,
                Err(toolset) => {
                    return Ok(vec![
                        json(&Step::Done(())).into(),
                        JsValue::UNDEFINED,
                        Toolset(toolset).into(),
                    ]);
                }
            },
        };
        let (text, body) = (json(&step), CallResult::body_in(&step).map(Box::<[u8]>::from));
        let end = match step {
            Step::Done(CallResult { data: Data::Json(text) | Data::Text(text), .. }) => text.into(),
            Step::Done(CallResult { data: Data::Bytes(bytes), .. }) => bytes.into_boxed_slice().into(),
            _ => JsValue::NULL,
        };
        Ok(vec![text.into(), body.into(), end])
    }
}

/// What is no address at all, such as one with its interface after `%`, is not public either.
#[wasm_bindgen(js_name = isPrivateAddress)]
pub fn is_private_address(address: &str) -> bool {
    address.parse().map_or(true, toolspan::is_private_address)
}
