//! Which next links may be requested as they are written.
//!
//! A model can store a document that links to any URL, and then ask for its second page. No name of a path proves
//! that an answer is not such a document, so only a header, the spec or the program lets a link lead elsewhere.

use url::Url;

use super::link::{from_base, relation_in_header};
use super::page::Page;
use super::words::is_among;
use crate::address::same_origin;
use crate::call::Call;

/// Some servers let one of these turn a GET into a write.
const METHOD_OVERRIDES: [&str; 5] =
    ["method", "httpmethod", "xhttpmethod", "xhttpmethodoverride", "xmethodoverride"];

impl Call {
    pub(super) fn trusts_link(&self, reference: &str, page: &Page) -> bool {
        let in_header = page.envelope.links.as_deref().and_then(|links| relation_in_header(links, "next"));
        in_header == Some(reference)
            || self.is_declared_a_list()
            || page.url.join(from_base(reference, page)).is_ok_and(|link| self.stays_in_list(&link, page))
    }

    fn is_declared_a_list(&self) -> bool {
        let has_own_setting = self.tool.options().is_some_and(|own| own.loop_responses.is_some());
        // The setting of a whole API says nothing about any one path.
        let is_looped = self.tool.is_looped() && (has_own_setting || !self.may_be_replaced());
        is_looped || self.tool.route().responses.paging.is_some()
    }

    /// Whether `link` asks the same list again, with no more than another query.
    fn stays_in_list(&self, link: &Url, page: &Page) -> bool {
        let is_at = |url: &Url| {
            same_origin(link, url) && link.path().trim_end_matches('/') == url.path().trim_end_matches('/')
        };
        let overrides_method = link.query_pairs().any(|pair| {
            is_among(&pair.0, &METHOD_OVERRIDES) && page.url.query_pairs().all(|own| own != pair)
        });
        (is_at(&page.url) || is_at(&self.prepared.draft.url))
            && !overrides_method
            && self.tool.is_listing()
            && !self.may_be_replaced()
    }

    /// What a model can replace or patch is a document, even if it is called `/settings`.
    fn may_be_replaced(&self) -> bool {
        let mut offered = self.offers.iter().flat_map(|offer| offer.tools.iter());
        offered.any(|tool| matches!(tool.method(), "PUT" | "PATCH") && tool.path() == self.tool.path())
    }
}
