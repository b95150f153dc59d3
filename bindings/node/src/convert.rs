//! JavaScript's values to the boundary's, and back.

use napi::bindgen_prelude::{
    FromNapiValue, JsObjectValue, Null, Object, ToNapiValue, Uint8ArraySlice, Unknown,
};
use napi::{Env, Result, ValueType};
use toolspan_boundary::{Input, Output, StepRecord, Type};

use crate::{handle, misuse, text};

/// Bytes are borrowed. No JavaScript runs while an operation reads them.
pub fn read<'env>(env: &'env Env, value: Unknown<'env>, expected: Type) -> Result<Input<'env>> {
    Ok(match (expected, value.get_type()?) {
        (Type::Optional(_), ValueType::Null | ValueType::Undefined) => Input::None,
        (Type::Optional(inner), _) => read(env, value, *inner)?,
        (Type::Bool, ValueType::Boolean) => Input::Bool(bool::from_unknown(value)?),
        (Type::Integer | Type::Float, ValueType::Number) => Input::Number(f64::from_unknown(value)?),
        (Type::Text | Type::Content, ValueType::String) => Input::Text(text::read(env, value)?.into()),
        (Type::Bytes | Type::Content, ValueType::Object) => {
            Input::Bytes(<&[u8]>::from_unknown(value)?.into())
        }
        (Type::Handle(_), ValueType::Object) => Input::Handle(handle::read(env, value)?),
        (Type::List(item), ValueType::Object) => {
            let items = Vec::<Unknown<'_>>::from_unknown(value)?;
            Input::List(items.into_iter().map(|value| read(env, value, *item)).collect::<Result<_>>()?)
        }
        (Type::Record { fields, .. }, ValueType::Object) => {
            let record = Object::from_unknown(value)?;
            let read_field =
                |name: &&str| read(env, record.get_named_property(name)?, Type::Optional(&Type::Text));
            Input::List(fields.iter().map(read_field).collect::<Result<_>>()?)
        }
        _ => return Err(misuse(env)),
    })
}

pub fn write<'env>(env: &'env Env, output: Output<'_>) -> Result<Unknown<'env>> {
    match output {
        Output::None => Null.into_unknown(env),
        Output::Bool(flag) => flag.into_unknown(env),
        Output::Integer(number) => (number as f64).into_unknown(env),
        Output::Text(text) => text::write(env, &text),
        Output::Bytes(bytes) => Uint8ArraySlice::copy_from(env, bytes)?.into_unknown(env),
        Output::Handle(handle) => handle::write(env, handle),
        Output::Step(record) => write_step(env, *record),
    }
}

fn write_step(env: &Env, record: StepRecord) -> Result<Unknown<'_>> {
    let mut step = Object::new(env)?;
    step.set_c_named_property(c"json", text::write(env, &record.json)?)?;
    step.set_c_named_property(c"payload", write(env, record.payload)?)?;
    step.set_c_named_property(c"mustFinish", record.must_finish)?;
    if let Some(body) = record.body {
        step.set_c_named_property(c"body", Uint8ArraySlice::copy_from(env, body)?)?;
    }
    step.into_unknown(env)
}
