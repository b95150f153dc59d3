//! Just enough DER to look at a key's envelope, and to put a key in one. The key itself is the host's to read.

pub(super) const INTEGER: u8 = 0x02;
pub(super) const OCTET_STRING: u8 = 0x04;
pub(super) const OBJECT_ID: u8 = 0x06;
pub(super) const SEQUENCE: u8 = 0x30;
/// The context tag `[0]`.
pub(super) const FIRST_OPTIONAL: u8 = 0xa0;

/// Takes the first element off `input`, and gives its content if it has this `tag`.
pub(super) fn take<'a>(input: &mut &'a [u8], tag: u8) -> Option<&'a [u8]> {
    let (length, rest) = match input.strip_prefix(&[tag])? {
        [length @ ..=0x7f, rest @ ..] | [0x81, length, rest @ ..] => (u16::from(*length), rest),
        [0x82, high, low, rest @ ..] => (u16::from_be_bytes([*high, *low]), rest),
        _ => return None,
    };
    let (content, rest) = rest.split_at_checked(length.into())?;
    *input = rest;
    Some(content)
}

/// None if `content` is longer than any key.
pub(super) fn element(tag: u8, content: &[u8]) -> Option<Vec<u8>> {
    let head: &[u8] = match u16::try_from(content.len()).ok()?.to_be_bytes() {
        [0, length @ ..=0x7f] => &[tag, length],
        [0, length] => &[tag, 0x81, length],
        [high, low] => &[tag, 0x82, high, low],
    };
    Some([head, content].concat())
}
