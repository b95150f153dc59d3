//! What a media type says about its content.

/// How the hosts pass the program's own bytes, which follow in base64.
pub(crate) const BYTES: &str = "data:application/octet-stream;base64,";

/// The type and subtype in lower case, without parameters.
pub(crate) fn essence(media_type: &str) -> String {
    media_type.split([';', ',']).next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub(crate) fn is_json(essence: &str) -> bool {
    essence.ends_with("/json") || essence.ends_with("+json") || essence.starts_with("application/x-amz-json")
}

pub(crate) fn is_xml(essence: &str) -> bool {
    essence.ends_with("/xml") || essence.ends_with("+xml")
}

/// Whether the label is true of JSON, which is YAML too, and passes for plain text.
pub(crate) fn takes_json(essence: &str) -> bool {
    essence.contains("yaml") || essence.contains("json") || essence == "text/plain"
}

pub(crate) fn is_text(essence: &str) -> bool {
    let subtype = essence.rsplit(['/', '+', '-']).next().unwrap_or_default();
    essence.starts_with("text/")
        || essence.contains("json")
        || matches!(
            subtype,
            "xml" | "yaml" | "toml" | "csv" | "graphql" | "sql" | "javascript" | "urlencoded" | "jwt"
        )
}

/// Whether content of this type is never text. An unknown type, such as `application/octet-stream`, may be.
pub(crate) fn is_binary(essence: &str) -> bool {
    const FAMILIES: [&str; 7] = [
        "image/",
        "audio/",
        "video/",
        "font/",
        "application/vnd.ms-",
        "application/vnd.openxmlformats",
        "application/vnd.oasis.opendocument",
    ];
    let subtype = essence.rsplit(['/', '+', '-']).next().unwrap_or_default();
    let is_known = FAMILIES.iter().any(|family| essence.starts_with(family))
        || matches!(subtype, "pdf" | "zip" | "gzip" | "tar" | "msword" | "wasm" | "protobuf");
    is_known && !is_text(essence)
}

/// The type of a common file that is not text, by its first bytes.
pub(crate) fn by_signature(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [b'%', b'P', b'D', b'F', b'-', ..] => Some("application/pdf"),
        [b'P', b'K', 3, 4, ..] => Some("application/zip"),
        [0x1f, 0x8b, 8, ..] => Some("application/gzip"),
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

/// The type of a common file, by its name.
pub(crate) fn by_extension(name: &str) -> Option<&'static str> {
    /// Each line has a type, and then its extensions.
    const TYPES: &str = "\
application/gzip gz tgz
application/java-archive jar
application/json json
application/msword doc
application/pdf pdf
application/rtf rtf
application/vnd.ms-excel xls
application/vnd.ms-powerpoint ppt
application/vnd.oasis.opendocument.spreadsheet ods
application/vnd.oasis.opendocument.text odt
application/vnd.openxmlformats-officedocument.presentationml.presentation pptx
application/vnd.openxmlformats-officedocument.spreadsheetml.sheet xlsx
application/vnd.openxmlformats-officedocument.wordprocessingml.document docx
application/wasm wasm
application/x-ndjson ndjson jsonl
application/x-tar tar
application/xml xml
application/yaml yaml yml
application/zip zip
audio/flac flac
audio/mp4 m4a
audio/mpeg mp3
audio/ogg ogg opus
audio/wav wav
image/avif avif
image/bmp bmp
image/gif gif
image/heic heic
image/jpeg jpg jpeg
image/png png
image/svg+xml svg
image/tiff tif tiff
image/webp webp
message/rfc822 eml
text/calendar ics
text/css css
text/csv csv
text/html html htm
text/javascript js mjs
text/markdown md
text/plain txt log
text/tab-separated-values tsv
text/vtt vtt
video/mp4 mp4
video/quicktime mov
video/webm webm";
    let (_, extension) = name.rsplit_once('.')?;
    let mut rows = TYPES.lines().filter_map(|line| line.split_once(' '));
    let row =
        rows.find(|(_, extensions)| extensions.split(' ').any(|known| known.eq_ignore_ascii_case(extension)));
    row.map(|(media_type, _)| media_type)
}

/// `stem` with the extension of this type, if that is evident.
pub(crate) fn file_name(stem: &str, essence: &str) -> String {
    let subtype = essence.rsplit('/').next().unwrap_or_default();
    let extension = match subtype.split('+').next().unwrap_or_default() {
        "plain" => "txt",
        "jpeg" => "jpg",
        "markdown" => "md",
        "mpeg" if essence.starts_with("audio/") => "mp3",
        short if short.len() <= 5 && short.bytes().all(|byte| byte.is_ascii_alphanumeric()) => short,
        _ => "",
    };
    if extension.is_empty() { stem.to_owned() } else { format!("{stem}.{extension}") }
}
