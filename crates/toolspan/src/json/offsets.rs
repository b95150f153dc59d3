//! Where a text stands in its source.

use super::Text;

/// What [`placed`] puts in front of a text: a NUL, which no document starts with, and eight hexadecimal digits.
const LABEL_BYTES: usize = 9;

/// A copy of `text` that stands at `offset`, though it is no slice of a source.
pub(crate) fn placed(text: &str, offset: u32) -> Text {
    Text::from(format!("\0{offset:08x}{text}")).substr(LABEL_BYTES..)
}

/// Text that had to be unescaped is an allocation of its own, and so starts at 0.
pub(super) fn offset_of(text: &Text) -> Option<u32> {
    match text.range().start {
        0 => None,
        LABEL_BYTES if text.parent().starts_with('\0') => {
            u32::from_str_radix(text.parent().get(1..LABEL_BYTES)?, 16).ok()
        }
        start => u32::try_from(start).ok(),
    }
}
