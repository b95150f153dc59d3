//! Curated tools, the agents that hold them, and the review that keeps them up with a changing API.
//!
//! A [`Catalog`] never changes: a [`Change`] gives a new one, whose text the host saves. So a toolset, or a call in
//! flight, keeps the version that it began with.

mod agents;
mod api;
mod change;
mod check;
mod export;
mod file;
mod lookup;
mod mentions;
mod records;
mod review;
mod schemas;
mod secrets;
mod spelling;
mod tools;
mod toolset;
mod view;
mod written;

use std::fmt;
use std::sync::Arc;

pub use agents::BindingChanges;
pub use change::{Change, Changed};
use records::Contents;
pub use records::{
    Binding, CredentialChoice, Edits, JsonType, ProviderSettings, ToolStatus, WrittenParameter, WrittenTool,
};
pub use review::{Decision, Endpoint, Review, Row};
pub use tools::ToolChanges;
use url::Url;
pub use view::{AgentInfo, BoundTool, CredentialInfo, ProviderInfo, ToolInfo};

use crate::auth::TokenCache;
use crate::document::Document;
use crate::{Content, Error, ErrorKind, Language, Result};

/// One version of a catalog. Cheap to clone, and safe to share between threads.
#[derive(Clone)]
pub struct Catalog {
    document: Arc<Document>,
    contents: Arc<Contents>,
    language: Language,
    /// Shared by all its versions and tools, since a refresh token may work only once.
    tokens: Arc<TokenCache>,
}

impl Catalog {
    /// A catalog with nothing in it. `url` is that of its file, which the paths of specs are stored relative to.
    pub fn new(url: Option<&str>, language: Language) -> Result<Self> {
        let text = file::write(&Contents::default())?;
        let url = url.and_then(|url| Url::parse(url).ok());
        Self::read(text.as_str().into(), url, language, Arc::default())
    }

    /// The version of this catalog that a file now holds.
    pub fn reopen<'a>(&self, content: impl Into<Content<'a>>) -> Result<Self> {
        Self::read(content.into(), self.document.url.clone(), self.language, self.tokens.clone())
    }

    /// What its file holds.
    pub fn text(&self) -> &str {
        &self.document.text
    }

    /// Whether its file would hold exactly this.
    pub fn holds(&self, content: &[u8]) -> bool {
        self.text().as_bytes() == content
    }

    /// The JSON Schema of the file.
    #[cfg(feature = "schemars")]
    pub fn json_schema() -> schemars::Schema {
        schemars::schema_for!(Contents)
    }

    fn read(
        content: Content<'_>,
        url: Option<Url>,
        language: Language,
        tokens: Arc<TokenCache>,
    ) -> Result<Self> {
        let document =
            Document::read(content, url).map_err(|error| match (error.kind(), error.location()) {
                (ErrorKind::Syntax | ErrorKind::NotOpenapi, Some(place)) => {
                    let message = format!("The catalog is damaged. {}", error.message());
                    Error::new(ErrorKind::NotCatalog, message).at(place.clone())
                }
                _ => error,
            })?;
        Ok(Self { contents: file::read(&document)?.into(), document: document.into(), language, tokens })
    }

    /// By way of its text, so that what is in use is always what a fresh start would read.
    fn with(&self, contents: &Contents) -> Result<Self> {
        self.reopen(file::write(contents)?.as_str())
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Catalog({} tools)", self.contents.tools.len())
    }
}

/// The same in every process and release.
fn digest(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh64::xxh64(text.as_bytes(), 0))
}
