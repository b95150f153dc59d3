//! Applies each overlay to the document that it is for, and holds one from outside to what a spec may do.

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
        let budget = Budget::default();
        for overlay in &overlays {
            let Some(index) = self.target_of(overlay, documents).await? else {
                let passed = overlay.pass_over(documents.get(0));
                documents.replace(0, passed.document, passed.unmatched);
                continue;
            };
            let before = documents.get(index).clone();
            let applied = overlay.apply(&before, &budget)?;
            self.restrain(&overlay.document, &before, &applied.document, documents);
            documents.replace(index, applied.document, applied.unmatched);
        }
        Ok(())
    }

    /// The index of the document that `overlay` changes. None if it is for one of the spec's files that is not read.
    async fn target_of(&self, overlay: &Overlay, documents: &mut Documents) -> Result<Option<u32>> {
        let Some(url) = overlay.extends(documents.url()) else { return Ok(Some(0)) };
        if documents.index_of(&url).is_none() {
            self.add_referenced(documents).await?;
        }
        if let Some(index) = documents.index_of(&url) {
            return Ok(Some(index));
        }
        let is_part_of_spec =
            documents.roots().any(|root| referenced_urls(documents.get(root.place.document)).contains(&url));
        // Otherwise `extends` names a copy of the spec, or where its author keeps it.
        Ok(if is_part_of_spec { None } else { Some(0) })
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
