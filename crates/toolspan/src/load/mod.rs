//! Reads documents through the host, and only those that the one which refers to them may have.

mod download;
mod gzip;
mod kubernetes;
mod overlays;
mod page;
mod references;
mod resources;
mod source;

use std::borrow::Cow;

pub(crate) use download::Login;
pub(crate) use gzip::unpacked;
pub(crate) use kubernetes::is_kubernetes_index;
pub(crate) use resources::{GROUP, holds_resources};
pub use source::Source;
pub(crate) use source::locate;
use url::Url;

use crate::address::{self, Zone};
use crate::auth::TokenCache;
use crate::document::{Content, Document, is_markup, spec_too_large};
use crate::machine::{Host, Reply, Step};
use crate::tool::Settings;
use crate::{Error, ErrorKind, Result, limits};

type ReadKey<'a> = dyn Fn(&Url) -> Result<Document> + Sync + 'a;

#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    /// None where there is to be no I/O.
    pub host: Option<&'a Host>,
    pub settings: &'a Settings,
    pub login: Option<&'a Login>,
    /// Keeps the OAuth tokens that a document needs. With none, no token is asked for.
    pub tokens: Option<&'a TokenCache>,
    /// Applied to the spec before its references are followed.
    pub overlays: &'a [Document],
    /// Gives the documents that are keys of a ConfigMap.
    pub keys: Option<&'a ReadKey<'a>>,
    /// The operator reads for people who may have no right to see the answer, and keeps what it has read. So no
    /// error quotes a response, no redirect leaves the origin, and a document that is missing fails the whole.
    pub is_for_others: bool,
    /// What is fetched was named from outside, and may not be at a private address.
    pub public_only: bool,
    /// What is fetched is on another origin than the spec that the program has named.
    pub is_off_source: bool,
    /// Bytes in all documents together.
    pub limit: usize,
}

pub(crate) enum Found<T = Box<Document>> {
    Document(T),
    /// With the host's list of the files in it.
    Folder(Url, Vec<String>),
}

impl<T> Found<T> {
    pub fn unless_folder(self) -> Result<T> {
        match self {
            Self::Document(document) => Ok(document),
            Self::Folder(url, _) => Err(unreadable(&url, "it is a folder")),
        }
    }
}

/// What was at an address, before it is parsed.
struct Fetched {
    body: Vec<u8>,
    /// Where it came from in the end.
    url: Url,
    zone: Zone,
}

impl Fetched {
    fn into_document(self) -> Result<Document> {
        Ok(Document::read_stream(Content::Bytes(&self.body), Some(self.url))?.in_zone(self.zone))
    }
}

impl<'a> Loader<'a> {
    pub fn new(host: Option<&'a Host>, settings: &'a Settings) -> Self {
        Self {
            host,
            settings,
            login: None,
            tokens: None,
            overlays: &[],
            keys: None,
            is_for_others: false,
            public_only: false,
            is_off_source: false,
            limit: limits::SPEC_BYTES,
        }
    }

    /// What a person means by `url`. For a documentation page, that is the spec which it shows, and for Kubernetes'
    /// index, all of its documents as one. For `within`, see [`Self::fetch`].
    pub async fn source(&self, url: Url, within: Option<&Url>) -> Result<Found> {
        let fetched = match self.read(url.clone(), within, self.limit).await? {
            Found::Document(fetched) => fetched,
            Found::Folder(url, files) => return Ok(Found::Folder(url, files)),
        };
        // The boxes keep the large state of this rare work out of every load.
        let mut document = if is_markup(&fetched.body) {
            Box::pin(self.spec_of_page(&fetched, &url)).await?
        } else {
            fetched.into_document()?
        };
        if is_kubernetes_index(&document.root) && document.url.as_ref().is_some_and(address::is_http) {
            document = Box::pin(self.documents_of_index(&document)).await?;
        }
        Ok(Found::Document(Box::new(document)))
    }

    /// With `within`, a redirect may lead only where a reference from there could.
    pub async fn fetch(&self, url: Url, within: Option<&Url>, limit: usize) -> Result<Document> {
        self.fetch_stream(url, within, limit).await?.single()
    }

    /// As [`Self::fetch`], for a file that may hold several YAML documents.
    pub async fn fetch_stream(&self, url: Url, within: Option<&Url>, limit: usize) -> Result<Document> {
        match self.keys {
            Some(keys) if url.scheme() != "file" && !address::is_http(&url) => keys(&url),
            _ => self.read(url, within, limit).await?.unless_folder()?.into_document(),
        }
    }

    async fn read(&self, url: Url, within: Option<&Url>, limit: usize) -> Result<Found<Fetched>> {
        let host = self.host.ok_or_else(|| unreadable(&url, "`parse` does no I/O; use `load`"))?;
        let mut fetched = if url.scheme() == "file" {
            match host.ask(Step::Read { url: url.to_string(), limit }).await {
                Reply::Content(body) => Fetched { body, url, zone: Zone::Inside },
                Reply::Folder(files) => return Ok(Found::Folder(url, files)),
                Reply::Failed(reason) => return Err(unreadable(&url, &reason)),
                _ => return Err(unreadable(&url, "there are no files here")),
            }
        } else {
            self.download(host, &url, within, limit).await.map_err(|reason| unreadable(&url, &reason))?
        };
        if fetched.body.len() > limit {
            return Err(spec_too_large());
        }
        if let Cow::Owned(body) = unpacked(&fetched.body, limit, Some(&fetched.url))? {
            fetched.body = body;
        }
        Ok(Found::Document(fetched))
    }
}

fn unreadable(url: &Url, reason: &str) -> Error {
    Error::new(ErrorKind::Unreadable, format!("Could not read {}: {reason}", address::display(url)))
}
