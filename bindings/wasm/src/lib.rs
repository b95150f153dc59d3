//! The wasm module. It converts values for the boundary's operations, and decides nothing.

mod charsets;
mod convert;
mod handle;
mod text;

use toolspan::{Language, Result};
use toolspan_boundary::{Caller, operations, to_json, wrong_type};
use wasm_bindgen::prelude::*;

use crate::convert::List;

/// The JSON of the operations' names, in the order that `invoke` counts them.
#[wasm_bindgen(js_name = operationNames)]
pub fn operation_names() -> String {
    let names: Vec<_> =
        operations(false).map(|operation| Language::JavaScript.spell(operation.name)).collect();
    to_json(&names)
}

/// An error is thrown as its JSON text, which tells it from a trap.
#[wasm_bindgen]
pub fn invoke(index: usize, given: &List) -> Result<JsValue, String> {
    run(index, given).map_err(|error| to_json(&error))
}

fn run(index: usize, given: &List) -> Result<JsValue> {
    let operation = operations(false).nth(index).ok_or_else(wrong_type)?;
    let mut inputs = Vec::with_capacity(operation.parameters.len());
    for (at, parameter) in operation.parameters.iter().enumerate() {
        inputs.push(convert::read(&given.item(at), parameter.takes)?);
    }
    operation.run(Caller::JAVASCRIPT, &mut inputs).map(convert::write)
}
