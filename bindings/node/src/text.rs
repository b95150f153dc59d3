//! Strings. V8 turns a long one into UTF-8, and back, a character at a time, but copies UTF-16 at the speed of
//! memory. So long text crosses as UTF-16, and encoding_rs converts it.

use encoding_rs::mem::{convert_str_to_utf16, convert_utf16_to_utf8};
use napi::bindgen_prelude::{FnArgs, FromNapiValue, Function, JsObjectValue, Unknown};
use napi::{Env, JsString, JsValue, Result, check_status, sys};

/// In UTF-16 code units. A piece and its UTF-8 stay in the processor's cache.
const PIECE_LENGTH: usize = 32 << 10;

/// Half a surrogate pair is read as U+FFFD.
pub fn read(env: &Env, value: Unknown<'_>) -> Result<String> {
    let length = JsString::from_unknown(value)?.utf16_len()?;
    if length <= PIECE_LENGTH { String::from_unknown(value) } else { read_in_pieces(env, value, length) }
}

fn read_in_pieces(env: &Env, value: Unknown<'_>, length: usize) -> Result<String> {
    // A slice shares its string's memory.
    let slice: Function<'_, FnArgs<(f64,)>, Unknown<'_>> =
        value.coerce_to_object()?.get_c_named_property(c"slice")?;
    let (mut units, mut bytes) = (vec![0; PIECE_LENGTH + 1], vec![0; 3 * PIECE_LENGTH]);
    // A spec is nearly all ASCII.
    let mut text = Vec::with_capacity(length + length / 50);
    let mut done = 0;
    while done < length {
        let rest = slice.apply(value, (done as f64,).into())?;
        let mut count = copy_start(env, rest, &mut units)?;
        if count == PIECE_LENGTH && is_high_surrogate(units[count - 1]) {
            count -= 1;
        }
        let written = convert_utf16_to_utf8(&units[..count], &mut bytes);
        text.extend_from_slice(&bytes[..written]);
        done += count;
    }
    // SAFETY: encoding_rs has written each piece as valid UTF-8.
    Ok(unsafe { String::from_utf8_unchecked(text) })
}

/// Copies as much of a string as fits before a final NUL, and gives its length.
fn copy_start(env: &Env, string: Unknown<'_>, units: &mut [u16]) -> Result<usize> {
    let mut count = 0;
    // SAFETY: it writes no more than the length that it is given.
    let status = unsafe {
        sys::napi_get_value_string_utf16(env.raw(), string.raw(), units.as_mut_ptr(), units.len(), &mut count)
    };
    check_status!(status)?;
    Ok(count)
}

fn is_high_surrogate(unit: u16) -> bool {
    (0xd800..0xdc00).contains(&unit)
}

pub fn write<'env>(env: &'env Env, text: &str) -> Result<Unknown<'env>> {
    let string = if text.is_ascii() {
        env.create_string_latin1(text)?
    } else {
        let mut units = vec![0; text.len()];
        let count = convert_str_to_utf16(text, &mut units);
        env.create_string_utf16(&units[..count])?
    };
    Ok(string.to_unknown())
}
