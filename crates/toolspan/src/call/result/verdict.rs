//! Answers that have a status of success, and are none.

use url::Url;

use super::{Body, reports_failure};
use crate::address::{self, same_origin};
use crate::call::{Arrival, Call, Response};
use crate::media;

impl Call {
    /// Why an answer of success shows none, if so.
    pub(super) fn objection(&self, arrival: &Arrival, body: &Body) -> Option<String> {
        if let Some((status @ (301 | 302), to)) = &arrival.became_get
            && !(*status == 302 && self.shows_write(to))
        {
            return Some(format!(
                "The API redirected the POST to {} with status {status}, which made it a GET with no body, so \
                 nothing shows that it ran. If the API has moved, `{}` must be changed. The GET was answered with",
                self.link_without_pins(&address::display(to)),
                self.tool.api.options.language.spell("base_url"),
            ));
        }
        match body {
            Body::Json(tree) if reports_failure(tree, &self.tool) => {
                Some("The API reports a failure in the body of".to_owned())
            }
            Body::Text(text) if self.expects_json() && is_web_page(text, &arrival.response) => Some(
                "A web page came where JSON was expected, so the API's address may be wrong, or a login may be in \
                 the way. It was"
                    .to_owned(),
            ),
            _ => None,
        }
    }

    /// Before there was a 303, a 302 led to what a POST had made, and many frameworks still do that.
    fn shows_write(&self, to: &Url) -> bool {
        let from = &self.prepared.draft.url;
        let segments = |url: &'_ Url| -> Vec<String> {
            url.path().split('/').filter(|segment| !segment.is_empty()).map(str::to_ascii_lowercase).collect()
        };
        let (asked, given) = (segments(from), segments(to));
        let is_new_id = |last: &String| last.contains(|c: char| c.is_ascii_digit()) && !asked.contains(last);
        // `/notes` leads to `/notes/17`, and so does `/notes/create`.
        let collection = if asked.len() > 1 { &asked[..asked.len() - 1] } else { &asked[..] };
        let is_beside = given.starts_with(collection);
        self.tool.route().responses.redirects
            || (same_origin(from, to) && is_beside && given.last().is_some_and(is_new_id))
    }

    fn expects_json(&self) -> bool {
        let accept = self.prepared.draft.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("accept"));
        let responses = &self.tool.route().responses;
        responses.accept.is_some()
            && !responses.offers_web_page
            && accept
                .is_some_and(|(_, asked)| media::is_json(&media::essence(asked)) && !asked.contains("html"))
    }
}

/// Not a file that is downloaded, nor a piece of HTML that the API has rendered.
fn is_web_page(text: &str, response: &Response) -> bool {
    let media_type = media::essence(response.header("content-type").unwrap_or_default());
    let start = text[..text.floor_char_boundary(1024)].trim_start().to_ascii_lowercase();
    let is_whole_page = ["<!doctype html", "<html", "<head", "<body"].iter().any(|tag| start.contains(tag));
    let may_be_page = media_type.contains("html") || media_type.is_empty() || media::is_json(&media_type);
    may_be_page && start.starts_with('<') && is_whole_page && response.header("content-disposition").is_none()
}
