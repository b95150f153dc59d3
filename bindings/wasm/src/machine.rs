use std::sync::Arc;

use serde::Serialize;
use toolspan::CallResult;
use toolspan::boundary::{self, Payload, StepRecord};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::toolset::Toolset;

/// Becomes a JavaScript object when it is taken.
type Object = Box<dyn FnOnce() -> JsValue + Send>;

/// `resume` gives the next step's JSON. The rest of the core's `StepRecord` waits here until it is taken.
#[wasm_bindgen]
pub struct Machine {
    core: toolspan::Machine<StepRecord<Object>>,
    body: Option<Arc<[u8]>>,
    payload: Payload<Object>,
}

impl Machine {
    /// For one that ends with plain data.
    pub fn of_value<T: Serialize + 'static>(machine: toolspan::Machine<T>) -> Self {
        Self::new(machine.map(StepRecord::of_value))
    }

    /// For one that ends with an instance of a class.
    pub fn of_object<T: Into<JsValue> + Send + 'static>(machine: toolspan::Machine<T>) -> Self {
        Self::new(machine.map(|end| StepRecord::of_object(Box::new(move || end.into()) as Object)))
    }

    fn new(core: toolspan::Machine<StepRecord<Object>>) -> Self {
        Self { core, body: None, payload: Payload::None }
    }
}

#[wasm_bindgen]
impl Machine {
    /// `reply` is the JSON of a reply, and `content` is its bytes.
    pub fn resume(&mut self, reply: &str, content: Option<Vec<u8>>, now: f64) -> Result<String> {
        let reply = boundary::read_reply(reply, content.unwrap_or_default())?;
        let record = StepRecord::from(self.core.resume(reply, now)?);
        (self.body, self.payload) = (record.body, record.payload);
        Ok(record.json)
    }

    #[wasm_bindgen(js_name = takeBody)]
    pub fn take_body(&mut self) -> Option<Box<[u8]>> {
        self.body.take().as_deref().map(Box::from)
    }

    #[wasm_bindgen(js_name = takePayload)]
    pub fn take_payload(&mut self) -> JsValue {
        match std::mem::replace(&mut self.payload, Payload::None) {
            Payload::None => JsValue::NULL,
            Payload::Text(text) => text.into(),
            Payload::Bytes(bytes) => bytes.into_boxed_slice().into(),
            Payload::Machine(machine) => Self::new(machine).into(),
            Payload::Object(object) => object(),
        }
    }

    #[wasm_bindgen(js_name = mustFinish)]
    pub fn must_finish(&self) -> bool {
        self.core.must_finish()
    }

    pub fn cancel(&self) {
        self.core.cancel();
    }
}

impl From<toolspan::Machine<CallResult>> for Machine {
    fn from(machine: toolspan::Machine<CallResult>) -> Self {
        Self::new(machine.map(StepRecord::of_result))
    }
}

impl From<toolspan::Machine<toolspan::Toolset>> for Machine {
    fn from(machine: toolspan::Machine<toolspan::Toolset>) -> Self {
        Self::of_object(machine.map(Toolset))
    }
}

#[cfg(feature = "check")]
impl From<toolspan::Machine<Vec<toolspan::Finding>>> for Machine {
    fn from(machine: toolspan::Machine<Vec<toolspan::Finding>>) -> Self {
        Self::of_value(machine)
    }
}

#[cfg(feature = "catalog")]
impl From<toolspan::Machine<toolspan::catalog::Review>> for Machine {
    fn from(machine: toolspan::Machine<toolspan::catalog::Review>) -> Self {
        Self::of_value(machine)
    }
}

/// What is no address at all, such as one with its interface after `%`, is not public either.
#[wasm_bindgen(js_name = isPrivateAddress)]
pub fn is_private_address(address: &str) -> bool {
    address.parse().map_or(true, toolspan::is_private_address)
}
