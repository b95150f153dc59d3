//! Files in arguments. They come as text or as a data URL, and never by a path.

use base64::prelude::{BASE64_STANDARD, Engine};
use data_url::DataUrl;
use data_url::mime::Mime;
use percent_encoding::percent_decode_str;

use super::mistaken_file;
use crate::{address, media};

pub(crate) const OCTET_STREAM: &str = "application/octet-stream";

pub(super) struct File {
    pub bytes: Vec<u8>,
    pub media_type: Option<String>,
    pub name: Option<String>,
}

impl File {
    /// Text may start with "data: " too, as a server-sent event does.
    pub fn is_data_url(text: &str) -> bool {
        let media_type = text.strip_prefix("data:").and_then(|rest| rest.split([';', ',']).next());
        media_type.is_some_and(|media_type| {
            media_type.is_empty()
                || (!media_type.starts_with(char::is_whitespace) && media_type.parse::<Mime>().is_ok())
        })
    }

    /// The text that [`File::read`] reads as this file.
    pub fn data_url(content: &[u8], name: Option<&str>, media_type: &str) -> String {
        let name = name.map(|name| format!(";name={}", address::encode(name)));
        let mut url = format!("data:{}{};base64,", media::essence(media_type), name.unwrap_or_default());
        BASE64_STANDARD.encode_string(content, &mut url);
        url
    }

    /// The media type that a data URL states, without reading its content.
    pub fn stated_type(text: &str) -> Option<String> {
        text.strip_prefix("data:").filter(|_| Self::is_data_url(text)).map(media::essence)
    }

    /// [`File::read`], unless the text only stands for a file of the `expected` media types.
    pub fn upload(text: &str, expected: &str) -> Result<Self, String> {
        if !Self::is_data_url(text) {
            mistaken_file::check(text, expected)?;
        }
        Self::read(text)
    }

    /// The error is a complaint about the value.
    pub fn read(text: &str) -> Result<Self, String> {
        let Some(url) = Self::is_data_url(text).then(|| DataUrl::process(text).ok()).flatten() else {
            return Ok(Self { bytes: text.into(), media_type: None, name: None });
        };
        let (mut bytes, fragment) =
            url.decode_to_vec().map_err(|_| "is a data URL whose base64 is broken")?;
        // A URL ends at `#`, but whoever wrote one into a file's text meant it as content.
        bytes.extend(fragment.iter().flat_map(|rest| {
            percent_decode_str(&format!("#{}", rest.to_percent_encoded())).collect::<Vec<_>>()
        }));
        let mime = url.mime_type();
        let name = mime.get_parameter("name").or(mime.get_parameter("filename"));
        Ok(Self {
            bytes,
            media_type: Some(format!("{}/{}", mime.type_, mime.subtype))
                .filter(|media_type| media_type != OCTET_STREAM),
            name: name.map(|name| percent_decode_str(name).decode_utf8_lossy().into_owned()),
        })
    }

    /// Its own name, or else `stem` with an extension, by which many APIs tell a file's type.
    pub fn name_or(&self, stem: &str, media_type: &str) -> String {
        self.name.clone().unwrap_or_else(|| media::file_name(stem, media_type))
    }
}
