//! Bytes to text and back, in the charsets of the WHATWG Encoding Standard.

#[cfg(any(test, not(feature = "charsets")))]
mod hosted;

use std::borrow::Cow;
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};

/// Decodes bytes in the charset of this standard name, with U+FFFD for what is malformed. None if it cannot.
pub type CharsetDecoder = fn(name: &str, bytes: &[u8]) -> Option<String>;

static HOST_DECODER: OnceLock<CharsetDecoder> = OnceLock::new();

/// Lends the decoder of legacy charsets to a build without the feature `charsets`. Only the first call counts.
pub fn set_charset_decoder(decoder: CharsetDecoder) {
    _ = HOST_DECODER.set(decoder);
}

pub(crate) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// Some bytes have become U+FFFD.
    pub is_malformed: bool,
}

fn encoding_of(label: Option<&str>) -> &'static Encoding {
    label.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8)
}

/// A byte order mark wins over the label. With neither, or with an unknown label, the bytes are taken as UTF-8.
pub(crate) fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Decoded<'a> {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((encoding_of(label), 0));
    let bytes = &bytes[mark_length..];
    cfg_select! {
        feature = "charsets" => {
            let (text, is_malformed) = encoding.decode_without_bom_handling(bytes);
            Decoded { text, is_malformed }
        }
        _ => hosted::decode(host_decoder(), encoding, bytes),
    }
}

/// The text of a file as an editor saves it: UTF-8, or UTF-16 with a byte order mark. None if it is neither.
pub fn decode_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let decoded = decode(bytes, None);
    (!decoded.is_malformed).then_some(decoded.text)
}

/// None if the charset lacks one of the characters.
pub(crate) fn encode(text: &str, label: Option<&str>) -> Option<Vec<u8>> {
    let encoding = encoding_of(label).output_encoding();
    cfg_select! {
        feature = "charsets" => {
            let (bytes, _, lacks_one) = encoding.encode(text);
            (!lacks_one).then(|| bytes.into_owned())
        }
        _ => hosted::encode(host_decoder(), encoding, text),
    }
}

#[cfg(not(feature = "charsets"))]
fn host_decoder() -> CharsetDecoder {
    HOST_DECODER.get().copied().unwrap_or(|_, _| None)
}
