//! What a download is called. A server's word for it is only a suggestion.

use percent_encoding::percent_decode_str;

use crate::charset;

/// Well within every file system's 255, with room for a number.
const LONGEST_STEM: usize = 120;
const LONGEST_EXTENSION: usize = 16;

/// The file name in a `Content-Disposition`. As RFC 6266 has it, `filename*` wins.
pub(crate) fn from_disposition(header: &str) -> Option<String> {
    let parameters = parameters(header);
    let value = |wanted: &str| {
        parameters.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
    };
    let extended = value("filename*").and_then(|value| {
        let (label, rest) = value.split_once('\'')?;
        let bytes: Vec<u8> = percent_decode_str(rest.split_once('\'')?.1).collect();
        Some(charset::decode(&bytes, Some(label)).text.into_owned())
    });
    // Many servers percent-encode the plain one too.
    extended.or_else(|| Some(percent_decode_str(value("filename")?).decode_utf8_lossy().into_owned()))
}

/// Servers leave out the type, and the quotes around a name with spaces.
fn parameters(header: &str) -> Vec<(String, String)> {
    let (mut pieces, mut piece, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut characters = header.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            ';' if !is_quoted => pieces.push(std::mem::take(&mut piece)),
            // Any other backslash is from a Windows path.
            '\\' if is_quoted => {
                piece.push(characters.next_if(|next| "\"\\".contains(*next)).unwrap_or('\\'))
            }
            _ => piece.push(character),
        }
    }
    pieces.push(piece);
    let pairs = pieces.iter().filter_map(|piece| piece.split_once('='));
    pairs.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())).collect()
}

/// One word that names a plain, visible file on every system. None if nothing is left of it.
pub(crate) fn made_safe(suggested: &str) -> Option<String> {
    let last = suggested.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain = last.replace(|character| !is_allowed(character), "_");
    let name = plain.trim_start_matches(['.', '-', '_']).trim_end_matches(['.', '_']);
    let (stem, extension) = split(name);
    let stem = stem[..stem.floor_char_boundary(LONGEST_STEM)].trim_end_matches('.');
    let guard = if is_device(stem) { "file_" } else { "" };
    (!stem.is_empty()).then(|| format!("{guard}{stem}{extension}"))
}

/// Beyond ASCII, all but what is invisible or changes the direction of the text.
fn is_allowed(character: char) -> bool {
    match character {
        '.' | '-' | '_' | '+' | '@' => true,
        '\u{61c}' | '\u{2000}'..='\u{206f}' | '\u{feff}' | '\u{fff0}'..='\u{ffff}' | '\u{e0000}'.. => false,
        ..='\u{bf}' => character.is_ascii_alphanumeric(),
        _ => !character.is_whitespace(),
    }
}

/// Windows keeps these names, with any extension.
fn is_device(stem: &str) -> bool {
    let word = stem.split('.').next().unwrap_or_default().to_ascii_lowercase();
    matches!(
        word.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    )
}

/// The stem, and the extension with its dot.
fn split(name: &str) -> (&str, &str) {
    let Some(dot) = name.rfind('.').filter(|dot| name.len() - dot <= LONGEST_EXTENSION) else {
        return (name, "");
    };
    name.split_at(name[..dot].strip_suffix(".tar").map_or(dot, str::len))
}

pub(crate) fn has_extension(name: &str) -> bool {
    !split(name).1.is_empty()
}

/// Names that look the same have the same one. macOS stores `é` as two characters, and names a screenshot with a narrow
/// space, but a model writes neither so.
pub(super) fn appearance(name: &str) -> String {
    let characters = name.trim().chars();
    #[cfg(feature = "charsets")]
    let characters = icu_normalizer::ComposingNormalizerBorrowed::new_nfkc().normalize_iter(characters);
    characters.collect()
}

/// `report.pdf`, then `report-2.pdf`, and so on.
pub(super) fn numbered(name: &str) -> impl Iterator<Item = String> {
    let (stem, extension) = split(name);
    std::iter::once(name.to_owned()).chain((2_u32..).map(move |number| format!("{stem}-{number}{extension}")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn reads_a_disposition_as_servers_write_it() {
        for (header, name) in [
            ("attachment; filename=a.zip", Some("a.zip")),
            ("inline;FILENAME = \"a; b.zip\" ; size=3", Some("a; b.zip")),
            (r#"attachment; filename="say \"hi\".txt""#, Some("say \"hi\".txt")),
            (r#"attachment; filename="C:\out\a.txt""#, Some(r"C:\out\a.txt")),
            ("attachment; filename*=UTF-8''%E2%82%AC%20rates; filename=EUR", Some("€ rates")),
            ("attachment; filename*=iso-8859-1'en'%A3.csv", Some("£.csv")),
            ("attachment; filename*=broken; filename=na%C3%AFve 1.txt", Some("naïve 1.txt")),
            ("filename=a.bin", Some("a.bin")),
            ("attachment; name=\"filename=a\"", None),
        ] {
            assert_eq!(from_disposition(header).as_deref(), name, "{header}");
        }
    }

    #[test]
    fn keeps_what_is_safe_of_a_name() {
        for (suggested, name) in [
            ("Übersicht 2024.pdf", Some("Übersicht_2024.pdf")),
            ("../../etc/passwd", Some("passwd")),
            (r"C:\Users\a.txt", Some("a.txt")),
            (".bashrc", Some("bashrc")),
            ("--help", Some("help")),
            ("a.txt:stream. ", Some("a.txt_stream")),
            ("NUL.tar.gz", Some("file_NUL.tar.gz")),
            ("photo\u{202e}gnp.exe", Some("photo_gnp.exe")),
            ("..", None),
            ("a/", None),
        ] {
            assert_eq!(made_safe(suggested).as_deref(), name, "{suggested}");
        }
    }

    #[test]
    fn a_number_goes_before_the_whole_extension() {
        assert_eq!(numbered("a.tar.gz").nth(1).unwrap(), "a-2.tar.gz");
        assert_eq!(numbered("LICENSE").nth(2).unwrap(), "LICENSE-3");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_header_gives_a_portable_name_or_none(text in r#"(?s)([./\\ :"%;a]|con|\.tar|.){0,40}|[é.a]{100,300}"#) {
            let suggested = from_disposition(&format!("attachment; filename={text}")).unwrap_or(text);
            if let Some(name) = made_safe(&suggested) {
                prop_assert!(name.len() < 200 && !name.starts_with(['.', '-']) && !name.ends_with('.'));
                prop_assert!(!name.contains(|c: char| c.is_control() || r#"/\:*?"<>| "#.contains(c)));
                prop_assert!(!is_device(&name));
            }
        }
    }
}
