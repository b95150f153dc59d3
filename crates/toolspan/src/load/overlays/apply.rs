//! Applies each overlay to the document that it is for, and holds one from outside to what a spec may do.

use url::Url;

use super::check_count;
use crate::document::{Document, Documents, referenced_urls};
use crate::load::Loader;
use crate::openapi::Version;
use crate::overlay::{Budget, Overlay};
use crate::{Result, address};

impl Loader<'_> {
    pub(in crate::load) async fn apply_overlays(&self, documents: &mut Documents) -> Result<()> {
        // An overlay could turn any other JSON into a spec, and so show what is in it.
        Version::of(documents)?;
        check_count(self.overlays.len())?;
        let overlays: Vec<Overlay> =
            self.overlays.iter().cloned().map(Overlay::read).collect::<Result<_>>()?;
        let extended: Vec<Option<Url>> =
            overlays.iter().map(|overlay| overlay.extends(documents.url())).collect();
        if extended.iter().flatten().any(|url| documents.url() != Some(url)) {
            self.add_referenced(documents).await?;
        }
        let budget = Budget::default();
        for (overlay, extended) in overlays.iter().zip(extended) {
            // `extends` often names a copy of the spec, or where its author keeps it.
            let index = extended.and_then(|url| documents.index_of(&url)).unwrap_or_default();
            let before = documents.get(index).clone();
            let applied = overlay.apply(&before, &budget)?;
            self.restrain(&overlay.document, &before, &applied.document, documents);
            documents.replace(index, applied.document, applied.unmatched);
        }
        Ok(())
    }

    /// What an overlay from a URL has written would otherwise pass for the spec's own. The operator's overlays are
    /// written by people who may have no right to all that it can read.
    fn restrain(&self, overlay: &Document, before: &Document, after: &Document, documents: &mut Documents) {
        let remote = overlay.url.as_ref().filter(|url| address::is_http(url));
        if remote.is_none() && !self.is_for_others {
            return;
        }
        documents.remote_overlays.extend(remote.map(|url| (url.clone(), overlay.zone)));
        for url in referenced_urls(after).difference(&referenced_urls(before)) {
            if documents.index_of(url).is_none()
                && let Err(refusal) = self.may_read(url, remote)
            {
                documents.add(url.clone(), Err(format!("an overlay has added it, and {refusal}")));
            }
        }
    }
}
