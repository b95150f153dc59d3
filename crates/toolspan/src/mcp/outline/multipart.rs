//! The parts of a multipart body that toolspan has written.

use memchr::memmem;

pub(super) struct Part<'a> {
    /// Its headers, one on each line.
    head: &'a str,
    pub content: &'a [u8],
}

/// None unless the parts are all that `body` holds.
pub(super) fn parts<'a>(body: &'a [u8], content_type: &str) -> Option<Vec<Part<'a>>> {
    let (_, boundary) = content_type.rsplit_once("; boundary=")?;
    let (opening, closing) = (format!("--{boundary}\r\n"), format!("\r\n--{boundary}--\r\n"));
    let mut rest = body.strip_prefix(opening.as_bytes())?.strip_suffix(closing.as_bytes())?;
    let delimiter = format!("\r\n{opening}");
    let mut parts = Vec::new();
    while let Some(end) = memmem::find(rest, delimiter.as_bytes()) {
        parts.push(Part::read(&rest[..end])?);
        rest = &rest[end + delimiter.len()..];
    }
    parts.push(Part::read(rest)?);
    Some(parts)
}

impl<'a> Part<'a> {
    fn read(bytes: &'a [u8]) -> Option<Self> {
        if let Some(content) = bytes.strip_prefix(b"\r\n") {
            return Some(Self { head: "", content });
        }
        let end = memmem::find(bytes, b"\r\n\r\n")?;
        Some(Self { head: str::from_utf8(&bytes[..end]).ok()?, content: &bytes[end + 4..] })
    }

    pub fn content_type(&self) -> &'a str {
        self.head.lines().find_map(|line| line.strip_prefix("Content-Type: ")).unwrap_or_default()
    }

    /// Its headers, less the words that every part has.
    pub fn label(&self) -> String {
        let head = self.head.strip_prefix("Content-Disposition: form-data; name=").unwrap_or(self.head);
        head.replace("\r\nContent-Type: ", "; ").replace("\r\n", "; ")
    }
}
