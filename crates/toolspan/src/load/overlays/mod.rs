//! Reads the overlays that the options name.

#[cfg(feature = "overlays")]
mod apply;

use url::Url;

use super::{Loader, Login, locate};
use crate::address::same_origin;
use crate::document::{Content, Document};
use crate::options::OverlaySource;
use crate::{Error, ErrorKind, Result, limits};

impl Loader<'_> {
    /// Those of the options. `spec` is where the spec came from.
    pub async fn read_overlays(&self, spec: Option<&Url>) -> Result<Vec<Document>> {
        let options = &self.settings.options;
        if !options.overlays.is_empty() && (options.is_specs_only || cfg!(not(feature = "overlays"))) {
            return Err(Error::needs_feature(ErrorKind::InvalidOption, "a spec with overlays", "overlays"));
        }
        check_count(options.overlays.len())?;
        let (mut overlays, mut room) = (Vec::new(), self.limit);
        for (at, source) in options.overlays.iter().enumerate() {
            // The box keeps the large state of a download out of every load.
            let overlay = Box::pin(self.read_overlay(source, spec, room)).await;
            let overlay =
                overlay.map_err(|error| as_overlays(error).about(format_args!("Overlay {}", at + 1)))?;
            room = room.saturating_sub(overlay.text.len());
            overlays.push(overlay);
        }
        Ok(overlays)
    }

    async fn read_overlay(
        &self,
        source: &OverlaySource,
        spec: Option<&Url>,
        limit: usize,
    ) -> Result<Document> {
        let language = self.settings.options.language;
        let mut url = match source {
            OverlaySource::Document(document) => {
                return Document::read(Content::Text(&document.to_string()), None);
            }
            OverlaySource::Address(written, _)
                if written.trim().is_empty() || written.trim().contains('\n') =>
            {
                return Err(Error::option("Give its path or URL, or the parsed document, and not its text"));
            }
            // As in a browser, or in a catalog that was not opened from its file.
            OverlaySource::Address(written, None) if Url::parse(written.trim()).is_err() => {
                let message =
                    "It is no URL or parsed document, and there is no folder for a path to start from";
                return Err(Error::new(ErrorKind::Unreadable, message));
            }
            OverlaySource::Address(written, as_file) => locate(written, as_file.as_deref(), language)?,
        };
        let login = Login::take(&mut url, language)?;
        let is_off_source = spec.is_none_or(|spec| !same_origin(spec, &url));
        Loader { login: login.as_ref().or(self.login), is_off_source, ..*self }.fetch(url, None, limit).await
    }
}

fn check_count(overlays: usize) -> Result<()> {
    if overlays <= limits::OVERLAYS {
        return Ok(());
    }
    let message = format!("The spec has more than the limit of {} overlays", limits::OVERLAYS);
    Err(Error::new(ErrorKind::LimitExceeded, message))
}

/// The reader of documents speaks of specs.
fn as_overlays(error: Error) -> Error {
    let Some(location) = error.location().filter(|_| error.kind() == ErrorKind::NotOpenapi) else {
        return error;
    };
    Error::new(ErrorKind::InvalidOverlay, "It is not one JSON or YAML document").at(location.clone())
}
