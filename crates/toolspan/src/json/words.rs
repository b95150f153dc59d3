//! Finding a word in JSON text that has not been parsed.

/// Whether no writer of JSON has a reason to escape this character.
pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$')
}

/// Whether `text` escapes such a character all the same, so that a search for a word may miss it.
pub(crate) fn escapes_words(text: &str) -> bool {
    let escaped = |at: usize| u8::from_str_radix(text.get(at + 4..at + 6)?, 16).ok();
    memchr::memmem::find_iter(text.as_bytes(), br"\u00").filter_map(escaped).any(is_word_byte)
}
