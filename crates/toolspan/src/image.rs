//! Images that a provider will take. One that it refuses would fail every later request of the conversation.

use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};
use imagesize::{ImageSize, ImageType};

/// Bedrock's limit, and Anthropic's 5 MB once it is base64.
const MOST_BYTES: usize = 3_750_000;
/// Pixels on either side, for both of them.
const SIDES: RangeInclusive<usize> = 1..=8000;

pub(crate) struct Image {
    /// `png`, `jpeg`, `gif` or `webp`.
    pub format: &'static str,
    pub bytes: Vec<u8>,
}

impl Image {
    /// By its content, since servers mislabel images and providers check the label.
    pub fn recognize(bytes: &[u8]) -> Option<Self> {
        let format = match imagesize::image_type(bytes).ok()? {
            ImageType::Png => "png",
            ImageType::Gif => "gif",
            ImageType::Jpeg => "jpeg",
            ImageType::Webp => "webp",
            _ => return None,
        };
        let ImageSize { width, height } = imagesize::blob_size(bytes).ok()?;
        let fits = bytes.len() <= MOST_BYTES && SIDES.contains(&width) && SIDES.contains(&height);
        fits.then(|| Self { format, bytes: bytes.to_vec() })
    }

    pub fn media_type(&self) -> String {
        format!("image/{}", self.format)
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }
}
