//! JavaScript's values to the boundary's, and back.

use toolspan::Result;
use toolspan_boundary::{Input, Output, StepRecord, Type, wrong_type};
use wasm_bindgen::prelude::*;

use crate::handle::{self, Handle};
use crate::text::to_utf8;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "unknown[]")]
    pub type List;
    #[wasm_bindgen(method, getter)]
    fn length(this: &List) -> usize;
    #[wasm_bindgen(method, indexing_getter)]
    pub fn item(this: &List, index: usize) -> JsValue;

    #[wasm_bindgen(js_namespace = Reflect, js_name = get)]
    fn field(record: &JsValue, name: &str) -> JsValue;

    type Uint8Array;
    #[wasm_bindgen(constructor)]
    fn copy_of(bytes: &[u8]) -> Uint8Array;
    #[wasm_bindgen(method, js_name = valueOf)]
    fn to_vec(this: &Uint8Array) -> Vec<u8>;

    #[wasm_bindgen(js_name = Object)]
    type Step;
    #[wasm_bindgen(constructor, js_class = Object)]
    fn new() -> Step;
    #[wasm_bindgen(method, setter)]
    fn set_json(this: &Step, json: &str);
    #[wasm_bindgen(method, setter)]
    fn set_body(this: &Step, body: Option<Uint8Array>);
    #[wasm_bindgen(method, setter)]
    fn set_payload(this: &Step, payload: JsValue);
    #[wasm_bindgen(method, setter, js_name = mustFinish)]
    fn set_must_finish(this: &Step, must_finish: bool);
}

pub fn read(value: &JsValue, expected: Type) -> Result<Input<'static>> {
    Ok(match expected {
        Type::Optional(_) if value.is_null_or_undefined() => Input::None,
        Type::Optional(inner) => read(value, *inner)?,
        Type::Bool => Input::Bool(value.as_bool().ok_or_else(wrong_type)?),
        Type::Integer | Type::Float => Input::Number(value.as_f64().ok_or_else(wrong_type)?),
        Type::Text => Input::Text(value.as_string().ok_or_else(wrong_type)?.into()),
        Type::Content if value.is_string() => Input::Bytes(to_utf8(value.unchecked_ref()).into()),
        Type::Content | Type::Bytes => Input::Bytes(value.unchecked_ref::<Uint8Array>().to_vec().into()),
        Type::Handle(_) => Input::Handle(handle::read(value)?),
        Type::List(item) => {
            let list: &List = value.unchecked_ref();
            Input::List((0..list.length()).map(|at| read(&list.item(at), *item)).collect::<Result<_>>()?)
        }
        Type::Record { fields, .. } => {
            let read_field = |name: &&str| read(&field(value, name), Type::Optional(&Type::Text));
            Input::List(fields.iter().map(read_field).collect::<Result<_>>()?)
        }
        Type::None | Type::Step => return Err(wrong_type()),
    })
}

pub fn write(output: Output<'_>) -> JsValue {
    match output {
        Output::None => JsValue::NULL,
        Output::Bool(flag) => flag.into(),
        Output::Integer(number) => number.into(),
        Output::Text(text) => text.into(),
        Output::Bytes(bytes) => Uint8Array::copy_of(&bytes).into(),
        Output::Handle(handle) => Handle(handle).into(),
        Output::Step(record) => write_step(*record).into(),
    }
}

fn write_step(record: StepRecord) -> Step {
    let step = Step::new();
    step.set_json(&record.json);
    step.set_body(record.body.as_deref().map(Uint8Array::copy_of));
    step.set_payload(write(record.payload));
    step.set_must_finish(record.must_finish);
    step
}
