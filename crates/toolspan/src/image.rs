//! Images that a provider will take. One that it refuses would fail every later request of the conversation.

use base64::prelude::{BASE64_STANDARD, Engine};

/// Bedrock's limit, and Anthropic's 5 MB once it is base64.
const MOST_BYTES: usize = 3_750_000;
/// On either side, for both of them.
const MOST_PIXELS: u32 = 8000;

pub(crate) struct Image {
    /// `png`, `jpeg`, `gif` or `webp`.
    pub format: &'static str,
    pub bytes: Vec<u8>,
}

impl Image {
    /// By its content, since servers mislabel images and providers check the label.
    pub fn recognize(bytes: &[u8]) -> Option<Self> {
        let (format, sides) = match bytes {
            [0x89, b'P', b'N', b'G', ..] => ("png", [big(bytes, 16, 4)?, big(bytes, 20, 4)?]),
            [b'G', b'I', b'F', b'8', ..] => ("gif", [little(bytes, 6, 2)?, little(bytes, 8, 2)?]),
            [0xff, 0xd8, 0xff, ..] => ("jpeg", jpeg_sides(bytes)?),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => ("webp", webp_sides(bytes)?),
            _ => return None,
        };
        let fits = bytes.len() <= MOST_BYTES && sides.iter().all(|side| (1..=MOST_PIXELS).contains(side));
        fits.then(|| Self { format, bytes: bytes.to_vec() })
    }

    pub fn media_type(&self) -> String {
        format!("image/{}", self.format)
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }
}

fn big(bytes: &[u8], at: usize, size: usize) -> Option<u32> {
    Some(bytes.get(at..at + size)?.iter().fold(0, |sum, byte| (sum << 8) | u32::from(*byte)))
}

fn little(bytes: &[u8], at: usize, size: usize) -> Option<u32> {
    big(bytes, at, size).map(|number| number.swap_bytes() >> (32 - 8 * size))
}

/// They stand in the first segment that starts a frame.
fn jpeg_sides(bytes: &[u8]) -> Option<[u32; 2]> {
    let mut at = 2;
    loop {
        at += match *bytes.get(at..at + 2)? {
            [0xff, 0xff] => 1,
            [0xff, 0xc0..=0xc2] => return Some([big(bytes, at + 7, 2)?, big(bytes, at + 5, 2)?]),
            [0xff, _] => 2 + big(bytes, at + 2, 2)? as usize,
            _ => return None,
        };
    }
}

fn webp_sides(bytes: &[u8]) -> Option<[u32; 2]> {
    const SIDE: u32 = 0x3fff;
    match bytes.get(12..16)? {
        b"VP8 " => Some([little(bytes, 26, 2)? & SIDE, little(bytes, 28, 2)? & SIDE]),
        b"VP8L" => little(bytes, 21, 4).map(|both| [(both & SIDE) + 1, ((both >> 14) & SIDE) + 1]),
        b"VP8X" => Some([little(bytes, 24, 3)? + 1, little(bytes, 27, 3)? + 1]),
        _ => None,
    }
}
