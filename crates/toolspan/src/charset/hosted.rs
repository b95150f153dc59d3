//! Charsets with a decoder that the host lends. One use of encoding_rs's own would link all of its tables.

use std::borrow::Cow;

use encoding_rs::{BIG5, EUC_JP, Encoding, GB18030, GBK, REPLACEMENT, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE};
use foldhash::HashMap;

use super::{CharsetDecoder, Decoded};

pub(super) fn decode<'a>(host: CharsetDecoder, encoding: &'static Encoding, bytes: &'a [u8]) -> Decoded<'a> {
    let text = if encoding == UTF_8 {
        None
    } else if encoding == UTF_16LE {
        return utf16(bytes, u16::from_le_bytes);
    } else if encoding == UTF_16BE {
        return utf16(bytes, u16::from_be_bytes);
    } else if encoding == REPLACEMENT {
        Some(if bytes.is_empty() { String::new() } else { char::REPLACEMENT_CHARACTER.into() })
    } else if encoding == GBK {
        // The standard gives them one decoder, but Node has an older one for GBK.
        host(GB18030.name(), bytes)
    } else {
        host(encoding.name(), bytes)
    };
    match text {
        Some(text) => Decoded { is_malformed: text.contains(char::REPLACEMENT_CHARACTER), text: text.into() },
        None => utf8(bytes),
    }
}

fn utf8(bytes: &[u8]) -> Decoded<'_> {
    match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => Decoded { text: text.into(), is_malformed: false },
        Err(_) => Decoded { text: String::from_utf8_lossy(bytes), is_malformed: true },
    }
}

fn utf16(bytes: &[u8], unit_of: fn([u8; 2]) -> u16) -> Decoded<'static> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut units: Vec<u16> = pairs.iter().copied().map(unit_of).collect();
    // An odd byte is a fault of its own, unless it is the rest of a surrogate pair that was cut.
    if !odd_byte.is_empty() && !matches!(units.last(), Some(0xd800..0xdc00)) {
        units.push(0xd800);
    }
    match String::from_utf16(&units) {
        Ok(text) => Decoded { text: Cow::Owned(text), is_malformed: false },
        Err(_) => Decoded { text: Cow::Owned(String::from_utf16_lossy(&units)), is_malformed: true },
    }
}

/// Hosts have no encoder, so this reads the decoder backwards. It knows the characters of one and two bytes.
pub(super) fn encode(host: CharsetDecoder, encoding: &'static Encoding, text: &str) -> Option<Vec<u8>> {
    if encoding == UTF_8 || text.is_ascii() {
        return Some(text.into());
    }
    let spellings = spellings(host, encoding);
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match stand_in(encoding, character) {
            ascii if ascii.is_ascii() => bytes.push(ascii as u8),
            other => bytes.extend(spellings.get(&other)?),
        }
    }
    Some(bytes)
}

/// The Japanese charsets write three characters as others that look like them.
fn stand_in(encoding: &'static Encoding, character: char) -> char {
    match character {
        _ if encoding != SHIFT_JIS && encoding != EUC_JP => character,
        '\u{a5}' => '\\',
        '\u{203e}' => '~',
        '\u{2212}' => '\u{ff0d}',
        _ => character,
    }
}

fn spellings(host: CharsetDecoder, encoding: &'static Encoding) -> HashMap<char, Vec<u8>> {
    // Of the six characters that Big5 spells twice, the standard writes these in the later way.
    const LATER_IN_BIG5: &str = "\u{2550}\u{255e}\u{2561}\u{256a}\u{5341}\u{5345}";
    let candidates = candidates(encoding);
    // No character's bytes hold a line feed, so one call decodes them all.
    let lines = candidates.join(&b'\n');
    let decoded = decode(host, encoding, &lines).text;
    let mut spellings = HashMap::default();
    for (line, candidate) in decoded.split('\n').zip(candidates) {
        let Ok(character) = line.parse::<char>() else { continue };
        let is_preferred =
            !spellings.contains_key(&character) || (encoding == BIG5 && LATER_IN_BIG5.contains(character));
        if is_preferred && character != char::REPLACEMENT_CHARACTER {
            spellings.insert(character, candidate);
        }
    }
    spellings
}

/// Every sequence of one or two bytes that an encoder may write for a character past ASCII.
fn candidates(encoding: &'static Encoding) -> Vec<Vec<u8>> {
    let first_single = if encoding == GB18030 { 0x81 } else { 0x80 };
    let mut candidates: Vec<Vec<u8>> = (first_single..=0xff).map(|byte| vec![byte]).collect();
    if encoding.is_single_byte() {
        return candidates;
    }
    for lead in 0x81..=0xfe {
        // The standard reads these vendors' extensions, and never writes them.
        let is_only_read =
            (encoding == SHIFT_JIS && (0xed..=0xf9).contains(&lead)) || (encoding == BIG5 && lead < 0xa1);
        if !is_only_read {
            candidates.extend((0x40..=0xfe).map(|trail| vec![lead, trail]));
        }
    }
    candidates
}

#[cfg(test)]
mod tests {
    use encoding_rs::{EUC_KR, ISO_2022_JP, KOI8_U, WINDOWS_1252, X_USER_DEFINED};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LEGACY: [&Encoding; 9] =
        [WINDOWS_1252, KOI8_U, X_USER_DEFINED, SHIFT_JIS, EUC_JP, EUC_KR, GBK, GB18030, BIG5];

    fn conforming(name: &str, bytes: &[u8]) -> Option<String> {
        Some(Encoding::for_label(name.as_bytes())?.decode_without_bom_handling(bytes).0.into_owned())
    }

    #[test]
    fn the_decoder_read_backwards_is_the_standards_encoder() {
        for encoding in LEGACY {
            // GB18030 still writes some private-use characters that it no longer reads.
            let is_private = |character: &char| ('\u{e000}'..'\u{f780}').contains(character);
            let is_short = |character: &char| encoding.encode(&character.to_string()).0.len() <= 2;
            let text: String = ('\0'..='\u{ffff}').filter(|c| !is_private(c)).filter(is_short).collect();
            assert!(text.chars().count() > 200);
            let written = encode(conforming, encoding, &text);
            assert!(written.as_deref() == Some(&*encoding.encode(&text).0), "{}", encoding.name());
            assert_eq!(encode(conforming, encoding, "a\u{1f600}"), None);
        }
        assert_eq!(encode(conforming, ISO_2022_JP, "\u{65e5}"), None);
    }

    #[test]
    fn a_charset_that_the_host_lacks_is_read_as_utf8() {
        assert_eq!(decode(|_, _| None, SHIFT_JIS, "caf\u{e9}".as_bytes()).text, "caf\u{e9}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn bytes_decode_as_in_encoding_rs(bytes in prop::collection::vec(prop_oneof![any::<u8>(), 0xd8..0xe0_u8], 0..12)) {
            for encoding in [UTF_8, UTF_16LE, UTF_16BE, REPLACEMENT, ISO_2022_JP].into_iter().chain(LEGACY) {
                let Decoded { text, is_malformed } = decode(conforming, encoding, &bytes);
                prop_assert_eq!((text, is_malformed), encoding.decode_without_bom_handling(&bytes));
            }
        }
    }
}
