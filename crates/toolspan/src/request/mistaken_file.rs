//! Text that a model gives in place of a file: its base64, its path or its URL. Sent as it is, it would be stored
//! as the file, and the call would seem to have worked.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::file::OCTET_STREAM;
use crate::media;

pub(super) const NAMES_A_FILE: &str = "names a file, which cannot be read from here";

/// How the usual binary formats start.
const SIGNATURES: [&[u8]; 10] = [
    b"%PDF",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"PK\x03\x04",
    b"\x1f\x8b\x08",
    b"RIFF",
    b"ID3",
    b"OggS",
    b"fLaC",
];
/// A bare name with one of these is a file's. With another, it may be a host's or any other word.
const EXTENSIONS: &str = "pdf doc docx xls xlsx ppt pptx odt ods odp rtf epub eml ics vcf txt md log csv tsv json \
    jsonl ndjson xml yaml yml toml ini html htm css js ts py ipynb sql sqlite parquet pem crt png jpg jpeg gif webp \
    avif heic bmp ico svg tif tiff psd mp3 m4a aac wav flac ogg opus mp4 m4v mpeg mov avi mkv webm srt vtt zip gz \
    tgz bz2 xz 7z rar tar jar whl apk exe dmg iso bin dat ttf otf woff woff2";
const ROOTS: [&str; 9] = ["/", "./", "../", "~/", ".\\", "..\\", "\\\\", "file:/", "sandbox:/"];
/// With more plain words than this before it, a file's name is the end of a sentence.
const WORDS_IN_NAME: usize = 2;
const LONGEST_PATH: usize = 1024;

/// `expected` lists the media types that the spec allows. The error is a complaint about the value.
pub(super) fn check(text: &str, expected: &str) -> Result<(), String> {
    let expected: Vec<String> = expected.split(',').map(media::essence).collect();
    if expected.iter().any(|essence| media::is_text(essence)) {
        return Ok(());
    }
    let is_binary = expected.iter().all(|essence| media::is_binary(essence));
    let named = expected.iter().find(|essence| essence.contains('/') && !essence.contains('*'));
    let data_url =
        format!("a data URL, as in `data:{};base64,…`", named.map_or(OCTET_STREAM, String::as_str));
    let as_text = if is_binary { "" } else { ". To send this very text, put `data:text/plain,` before it" };
    let text = text.trim();
    if is_address(text, is_binary) && !starts_as_binary(text) {
        return Err(format!("{NAMES_A_FILE}; give its content as {data_url}{as_text}"));
    }
    if is_base64(text, is_binary) || is_broken_data_url(text) {
        return Err(format!(
            "is bare base64, which would be stored as letters; give it as {data_url}{as_text}"
        ));
    }
    Ok(())
}

/// Where the file may be text, only what could hardly be anything else counts.
fn is_address(text: &str, is_binary: bool) -> bool {
    if text.len() > LONGEST_PATH || text.contains(['\n', '<', '{', '"', '*']) {
        return false;
    }
    let is_one_word = !text.contains(' ');
    let has_drive = text.get(1..3).is_some_and(|rest| matches!(rest, ":\\" | ":/"));
    let is_rooted = has_drive || ROOTS.iter().any(|root| text.starts_with(root));
    if let Some((_, rest)) = text.split_once("://")
        && is_one_word
        && !is_rooted
    {
        return is_binary || rest.trim_end_matches('/').contains('/');
    }
    let (stem, extension) = text.rsplit_once('.').unwrap_or_default();
    let has_extension =
        (1..=5).contains(&extension.len()) && extension.bytes().all(|c| c.is_ascii_alphanumeric());
    if is_binary {
        return is_rooted || has_extension;
    }
    if is_rooted {
        let is_path = has_extension || is_one_word || text.matches(['/', '\\']).count() > 1;
        return is_path && !text.starts_with("//");
    }
    if is_one_word && has_extension && stem.contains('/') && extension.starts_with(char::is_alphabetic) {
        return true;
    }
    let plain_words = stem.split(' ').rev().skip(1).filter(|word| word.chars().all(char::is_lowercase));
    plain_words.count() <= WORDS_IN_NAME
        && EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
}

/// As in `image/png;base64,…`, which has lost its `data:`.
fn is_broken_data_url(text: &str) -> bool {
    let Some((head, content)) = text.split_once("base64,") else { return false };
    let is_digit = |c: u8| c.is_ascii_alphanumeric() || b"+/-_=\r\n".contains(&c);
    !head.contains(char::is_whitespace) && !content.is_empty() && content.bytes().all(is_digit)
}

/// The bytes of base64 in either alphabet, which may be broken into lines.
fn decoded(text: &str) -> Option<Vec<u8>> {
    let mut digits = Vec::new();
    for byte in text.trim_end_matches('=').bytes() {
        match byte {
            b'\r' | b'\n' => {}
            b'-' => digits.push(b'+'),
            b'_' => digits.push(b'/'),
            b'+' | b'/' => digits.push(byte),
            _ if byte.is_ascii_alphanumeric() => digits.push(byte),
            _ => return None,
        }
    }
    BASE64_STANDARD_NO_PAD.decode(digits).ok()
}

/// The base64 of a JPEG starts with a slash, as a path does.
fn starts_as_binary(text: &str) -> bool {
    decoded(text).is_some_and(|bytes| SIGNATURES.iter().any(|signature| bytes.starts_with(signature)))
}

/// Any word or digest is valid base64 too, so there must be a sign that it was meant as such.
fn is_base64(text: &str, is_binary: bool) -> bool {
    let Some(bytes) = decoded(text).filter(|bytes| !bytes.is_empty()) else { return false };
    let first_line = text.lines().next().unwrap_or_default();
    if first_line.len() < text.len().min(60) {
        return false;
    }
    let has = |test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
    let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    let is_padded = text.ends_with('=');
    let is_filled_up = is_padded && text.len().is_multiple_of(4);
    let holds_text = (bytes.len() >= 9 || is_filled_up)
        && bytes.iter().all(|c| c.is_ascii_graphic() || c.is_ascii_whitespace());
    if is_binary && (is_padded || text.len() >= 16) {
        return true;
    }
    let is_long = text.len() >= if is_padded { 16 } else { 128 };
    starts_as_binary(text) || holds_text || (is_mixed && is_long) || (is_filled_up && text.ends_with("=="))
}
