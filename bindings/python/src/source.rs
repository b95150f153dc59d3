use pyo3::prelude::*;

/// The spec itself, or a path or URL with the `file:` URL that it would be as a path.
#[derive(FromPyObject)]
pub enum Source {
    #[pyo3(from_item_all)]
    Text { text: String },
    #[pyo3(from_item_all)]
    Address { address: String, file_url: Option<String> },
}

impl From<Source> for toolspan::Source {
    fn from(source: Source) -> Self {
        match source {
            Source::Text { text } => Self::Text(text),
            Source::Address { address, file_url } => Self::Address(address, file_url),
        }
    }
}
