//! The Node addon. It converts values for the boundary's operations, and decides nothing.

#![allow(
    unsafe_code,
    reason = "Node-API, the allocator and signals have no safe interface for all that is needed"
)]

#[cfg(feature = "command")]
pub mod command;
mod convert;
mod handle;
mod memory;
mod text;

use napi::bindgen_prelude::{Array, Unknown};
use napi::{Env, Error, Result, Status};
use napi_derive::napi;
use toolspan::Language;
use toolspan_boundary::{Caller, operations, to_json, wrong_type};

/// What the deepest input that the limits allow may need. An unoptimised build has larger frames.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 6 << 20 } else { 2 << 20 };

/// The JSON of the operations' names, in the order that `invoke` counts them.
#[napi]
pub fn operation_names(is_specs_only: bool) -> String {
    let names: Vec<_> =
        operations(is_specs_only).map(|operation| Language::JavaScript.spell(operation.name)).collect();
    to_json(&names)
}

#[napi(catch_unwind)]
pub fn invoke<'env>(
    env: &'env Env,
    is_specs_only: bool,
    index: u32,
    given: Array<'env>,
) -> Result<Unknown<'env>> {
    let returned = run(env, Caller { is_specs_only, ..Caller::JAVASCRIPT }, index, given);
    memory::report(env)?;
    returned
}

/// Gives an object's memory back now, unless others share it.
#[napi(catch_unwind)]
pub fn free(env: &Env, handle: Unknown<'_>) -> Result<()> {
    handle::free(env, handle)?;
    memory::report(env)
}

fn run<'env>(env: &'env Env, caller: Caller, index: u32, given: Array<'env>) -> Result<Unknown<'env>> {
    let operation = operations(caller.is_specs_only).nth(index as usize).ok_or_else(|| misuse(env))?;
    let mut inputs = Vec::with_capacity(operation.parameters.len());
    for (at, parameter) in (0..).zip(operation.parameters) {
        let value = given.get(at)?.ok_or_else(|| misuse(env))?;
        inputs.push(convert::read(env, value, parameter.takes)?);
    }
    match with_deep_stack(|| operation.run(caller, &mut inputs)) {
        Ok(output) => convert::write(env, output),
        Err(error) => Err(throw(env, &error)),
    }
}

/// A worker's stack may be small, and an overflow would end the process. `work` must not call into JavaScript.
fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, work)
}

/// As in the wasm, an error is thrown as its JSON text.
fn throw(env: &Env, error: &toolspan::Error) -> Error {
    env.throw(to_json(error)).err().unwrap_or_else(|| Error::from_status(Status::PendingException))
}

fn misuse(env: &Env) -> Error {
    throw(env, &wrong_type())
}
