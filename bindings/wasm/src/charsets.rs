//! The decoder of legacy charsets that core.wasm uses, in place of encoding_rs and its tables.

use wasm_bindgen::prelude::*;

/// Each name, and the characters of its bytes past ASCII. They are small, and Node decodes several of them wrongly.
const SINGLE_BYTE: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/single_byte.rs"));

#[wasm_bindgen(raw_module = "../src/text-decoder.js")]
extern "C" {
    #[wasm_bindgen(js_name = decodeInRuntime)]
    fn decode_in_runtime(name: &str, bytes: &[u8]) -> Option<String>;
}

/// Exported so that toolspan.wasm imports `decodeInRuntime` too, since its glue serves both files.
#[wasm_bindgen(js_name = decodeCharset)]
pub fn decode(name: &str, bytes: &[u8]) -> Option<String> {
    let Some((_, upper_half)) = SINGLE_BYTE.iter().find(|(known, _)| *known == name) else {
        return decode_in_runtime(name, bytes);
    };
    let characters: Vec<char> = ('\0'..='\x7f').chain(upper_half.chars()).collect();
    Some(bytes.iter().map(|byte| characters[usize::from(*byte)]).collect())
}

#[wasm_bindgen(start)]
fn lend_decoder() {
    toolspan::set_charset_decoder(decode);
}
