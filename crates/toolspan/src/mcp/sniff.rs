//! Media types from a file's first bytes, since servers mislabel files and a model's provider checks the label.

use crate::media;

const UNKNOWN: &str = "application/octet-stream";
pub(super) const PDF: &str = "application/pdf";

/// The media type of a file that holds only sound.
pub(super) fn audio_type(bytes: &[u8]) -> Option<&'static str> {
    let has = |at: usize, mark: &[u8]| bytes.get(at..).is_some_and(|rest| rest.starts_with(mark));
    match bytes {
        _ if has(0, b"RIFF") && has(8, b"WAVE") => Some("audio/wav"),
        _ if has(0, b"FORM") && has(8, b"AIF") => Some("audio/aiff"),
        _ if has(0, b"fLaC") => Some("audio/flac"),
        _ if has(0, b"OggS") && (has(28, b"\x01vorbis") || has(28, b"OpusHead")) => Some("audio/ogg"),
        _ if has(4, b"ftypM4A") => Some("audio/mp4"),
        [b'I', b'D', b'3', 2..=4, ..] => Some("audio/mpeg"),
        // The header of an MPEG frame of layer III, with a bit rate and a sample rate that exist.
        [0xff, 0xe2 | 0xe3 | 0xf2 | 0xf3 | 0xfa | 0xfb, rates, _, ..]
            if rates >> 4 != 15 && rates & 12 != 12 =>
        {
            Some("audio/mpeg")
        }
        [0xff, 0xf0 | 0xf1 | 0xf8 | 0xf9, _, _, ..] => Some("audio/aac"),
        _ => None,
    }
}

/// The type to state for a file that is not sent as an image or as sound.
pub(super) fn file_type<'a>(bytes: &[u8], label: Option<&'a str>) -> &'a str {
    // Readers allow other bytes before a PDF's header.
    if memchr::memmem::find(&bytes[..bytes.len().min(1024)], b"%PDF-")
        .is_some_and(|at| at == 0 || label == Some(PDF))
    {
        return PDF;
    }
    // A more exact label is kept, since a spreadsheet is a zip file too.
    let label = label.filter(|label| *label != UNKNOWN && !media::is_text(label));
    match label.or_else(|| media::by_signature(bytes)) {
        // Clients hand a resource of these types to the model, whose provider would refuse this one.
        Some(PDF | "image/png" | "image/jpeg" | "image/jpg" | "image/gif" | "image/webp") | None => UNKNOWN,
        Some("audio/wav" | "audio/x-wav" | "audio/mpeg" | "audio/mp3" | "audio/flac") => UNKNOWN,
        Some(label) if !label.contains('/') => UNKNOWN,
        Some(label) => label,
    }
}

pub(super) fn is_text(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| !text.contains(|c: char| c.is_control() && !c.is_whitespace()))
}
