//! A spec that is a JavaScript string, encoded straight into the wasm's memory.
//!
//! wasm-bindgen copies a `&str` a character at a time, and an array in between would be one more copy of the spec.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type Text;
    #[wasm_bindgen(method, getter)]
    fn length(this: &Text) -> usize;

    type TextEncoder;
    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;
    #[wasm_bindgen(method)]
    fn encode(this: &TextEncoder, text: &Text) -> Vec<u8>;
    #[wasm_bindgen(method, js_name = encodeInto)]
    fn encode_into(this: &TextEncoder, text: &Text, room: &mut [u8]) -> Progress;

    type Progress;
    #[wasm_bindgen(method, getter)]
    fn read(this: &Progress) -> usize;
    #[wasm_bindgen(method, getter)]
    fn written(this: &Progress) -> usize;
}

/// A spec is nearly all ASCII. Guessing its size takes half the time of measuring it first, as `encode` does.
pub fn to_utf8(text: &Text) -> Vec<u8> {
    let (encoder, length) = (TextEncoder::new(), text.length());
    let mut bytes = vec![0; length + length / 50];
    let progress = encoder.encode_into(text, &mut bytes);
    if progress.read() < length {
        drop(bytes);
        return encoder.encode(text);
    }
    bytes.truncate(progress.written());
    bytes
}
