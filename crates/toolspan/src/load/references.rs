//! The documents that another one leads to, and which of them it may have.

use url::Url;

use super::Loader;
use crate::address::{self, Zone, same_origin};
use crate::document::{Document, Documents, Needs};
use crate::openapi::Version;
use crate::{Error, ErrorKind, Result, limits};

impl Loader<'_> {
    /// A spec with its overlays applied, and with the documents that its tools need. One that cannot be had costs only what refers to it.
    pub async fn with_referenced(&self, root: Document) -> Result<Documents> {
        let mut documents = Documents::new(root);
        #[cfg(feature = "overlays")]
        if !self.overlays.is_empty() {
            Box::pin(self.apply_overlays(&mut documents)).await?;
        }
        self.add_referenced(&mut documents).await?;
        Ok(documents)
    }

    pub(super) async fn add_referenced(&self, documents: &mut Documents) -> Result<()> {
        if self.host.is_none() && self.keys.is_none() {
            return Ok(());
        }
        Version::of(documents)?;
        let (mut needs, mut bytes) = (Needs::new(documents), documents.bytes());
        while let Some((url, referrer)) = needs.next(documents) {
            if documents.count() >= limits::DOCUMENTS {
                return Err(too_many_documents());
            }
            let is_off_source = documents.url().is_none_or(|source| !same_origin(source, &url));
            let loader = Self { is_off_source, ..self.led_to(&url, referrer.as_ref(), documents.zone()) };
            let document = match self.may_read(&url, referrer.as_ref()) {
                Ok(()) => loader.fetch(url.clone(), Some(&url), self.limit.saturating_sub(bytes)).await,
                Err(refusal) => Err(refusal),
            };
            match document.as_ref().map_err(|error| (error, error.kind())) {
                Ok(document) => bytes += document.text.len(),
                Err((_, ErrorKind::ForbiddenUrl)) => {}
                Err((error, ErrorKind::LimitExceeded)) => return Err(error.clone()),
                Err((error, _)) if self.is_for_others => return Err(error.clone()),
                Err(_) => {}
            }
            documents.add(url, document.map_err(|error| error.to_string()));
        }
        Ok(())
    }

    pub fn may_read(&self, url: &Url, referrer: Option<&Url>) -> Result<()> {
        let shown = address::display(url);
        let refusal = match url.scheme() {
            // A `file:` URL with a host is a network share, which Windows would log in to.
            "file" if referrer.is_some_and(|from| from.scheme() == "file" && from.host() == url.host()) => {
                return Ok(());
            }
            "file" => format!("only a local spec may refer to the file {shown}"),
            "http" | "https"
                if self.settings.transport.origins.allows(url)
                    || referrer.is_some_and(|from| same_origin(from, url)) =>
            {
                return Ok(());
            }
            "http" | "https" => {
                format!(
                    "{shown} is on another origin; add it to `{}` to allow that",
                    self.settings.options.language.option("allowed_origins")
                )
            }
            // The other keys of the ConfigMap that holds the spec.
            _ if self.keys.is_some() && referrer.is_some_and(|from| from.join(".") == url.join(".")) => {
                return Ok(());
            }
            scheme => format!("`{scheme}:` is not a scheme that can be read"),
        };
        Err(Error::new(ErrorKind::ForbiddenUrl, refusal))
    }

    /// The loader of `url`, which a document in `zone` has named.
    pub(super) fn led_to(&self, url: &Url, referrer: Option<&Url>, zone: Zone) -> Self {
        let is_guarded = |from| self.settings.transport.origins.is_public_only(from, zone, url);
        let is_off_source = referrer.is_none_or(|from| !same_origin(from, url));
        Self { public_only: referrer.is_some_and(is_guarded), is_off_source, ..*self }
    }
}

pub(super) fn too_many_documents() -> Error {
    let message = format!("The spec has more than the limit of {} documents", limits::DOCUMENTS);
    Error::new(ErrorKind::LimitExceeded, message)
}
