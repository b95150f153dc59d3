//! A provider's overlays. A file is kept as its path from the catalog's own, so that the two can be shared and the
//! overlay edited.

use url::Url;

use super::Catalog;
use super::secrets::without_secrets;
use crate::address::{self, Zone};
use crate::document::Documents;
use crate::json::{Entry, Node};
use crate::load::locate;
use crate::{Error, Options, OverlaySource, Result};

/// In a provider's spec, the URL of each remote overlay that went into it, with the zone where it was no private address.
pub(super) const REMOTE_OVERLAYS: &str = "x-toolspan-overlays";

impl Catalog {
    pub(super) fn overlay_to_keep(&self, overlay: OverlaySource) -> Result<OverlaySource> {
        let OverlaySource::Address(written, as_file) = &overlay else { return Ok(overlay) };
        if as_file.is_none() && Url::parse(written).is_err() {
            return Ok(overlay);
        }
        let url = locate(written, as_file.as_deref(), self.language)?;
        if !address::is_http(&url) {
            return Ok(OverlaySource::Address(self.relative_url(&url), None));
        } else if without_secrets(&url) != url {
            return Err(Error::option(format!(
                "The URL of the overlay {} holds a credential, which a catalog does not keep. Give a copy of the file",
                address::display(&url)
            )));
        }
        Ok(OverlaySource::Address(url.into(), None))
    }

    /// With whole URLs in place of paths.
    pub(super) fn overlays_to_read(&self, kept: &[OverlaySource]) -> Vec<OverlaySource> {
        let mut overlays = kept.to_vec();
        for overlay in &mut overlays {
            if let OverlaySource::Address(written, _) = overlay
                && let Ok(url) = Url::options().base_url(self.document.url.as_ref()).parse(written)
            {
                *written = url.into();
            }
        }
        overlays
    }

    /// A catalog holds its specs as their overlays have left them, and no longer as they were written.
    pub(super) fn refuse_overlays(&self, options: &Options) -> Result<()> {
        if options.overlays.is_empty() {
            return Ok(());
        }
        Err(Error::option(format!(
            "A catalog applies overlays when it imports a spec. Give `{}` to the provider, and import again",
            self.language.option("overlays")
        )))
    }
}

pub(super) fn write_remote(documents: &Documents) -> Option<Node> {
    let entry = |(url, zone): &(Url, Zone)| {
        (address::display(url).into(), zone.name().map_or(Node::Null, Node::from))
    };
    documents.remote_overlays.iter().map(entry).collect::<Node>().if_any()
}

pub(super) fn read_remote(spec: &Node) -> Vec<(Url, Zone)> {
    let overlay = |(url, zone): &Entry| {
        Some((Url::parse(url).ok()?, zone.as_str().map(Zone::named).unwrap_or_default()))
    };
    spec.get(REMOTE_OVERLAYS).into_iter().flat_map(Node::entries).filter_map(overlay).collect()
}
