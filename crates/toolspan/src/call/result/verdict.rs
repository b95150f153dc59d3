//! Answers that have a status of success, and are none.

use url::Url;

use super::reports_failure;
use crate::address::{self, same_origin};
use crate::call::Call;
use crate::excerpt::Body;
use crate::machine::Response;
use crate::media;
use crate::transport::Arrival;

/// The last is how PHP dies, with status 200.
const PAGE_MARKS: [&str; 7] =
    ["<!doctype html", "<html", "<head", "<body", "<meta", "<title", "<b>fatal error"];

impl Call {
    /// Why an answer of success shows none, if so.
    pub(super) fn objection(&self, arrival: &Arrival, body: &Body) -> Option<String> {
        if let Some((status @ (301 | 302), to)) = &arrival.became_get
            && !(*status == 302 && self.shows_write(to))
        {
            return Some(format!(
                "The API redirected the POST to {} with status {status}, which made it a GET with no body, so \
                 nothing shows that it ran. Either the API has moved there, and `{}` is out of date, or that is \
                 where it sends callers after a write. The GET was answered with",
                self.link_without_pins(&address::display(to)),
                self.tool.api.options.language.option("base_url"),
            ));
        }
        let response = &arrival.response;
        match body {
            Body::Json(tree) if reports_failure(tree, response, &self.tool) && !self.is_download(response) => {
                Some("The API reports a failure in the body of".to_owned())
            }
            Body::Text(text) if self.expects_no_page() && is_web_page(text, response) => Some(
                "A web page came where JSON or nothing was expected, so the API's address may be wrong, or a \
                 login may be in the way. It was"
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
        // `/notes` leads to `/notes/17`, and so does `/notes/create`.
        let collection = match asked.split_last() {
            Some((last, rest)) if matches!(last.as_str(), "create" | "new" | "add") => rest,
            _ => &asked[..],
        };
        let is_new_member = given.split_last().is_some_and(|(last, rest)| {
            !rest.is_empty() && rest == collection && last.contains(|c: char| c.is_ascii_digit())
        });
        let has_moved = asked == given && (!same_origin(from, to) || from.path() != to.path());
        (self.tool.route().responses.redirects && !has_moved) || (same_origin(from, to) && is_new_member)
    }

    /// Whether the body is a file's content, and so no word of the API's. Its errors come as JSON all the same.
    pub(in crate::call) fn is_download(&self, response: &Response) -> bool {
        let disposition = response.header("content-disposition");
        if media::is_json(&response.media_type()) {
            // Some APIs call every answer an attachment named `json.txt`, to guard browsers.
            return !self.tool.effect().writes && disposition.is_some_and(|named| named.contains(".json"));
        }
        let responses = &self.tool.route().responses;
        disposition.is_some() || (responses.offers_file && responses.accept.is_none())
    }

    fn expects_no_page(&self) -> bool {
        let accept = self.prepared.draft.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("accept"));
        let responses = &self.tool.route().responses;
        let asks_for_json = accept
            .is_some_and(|(_, asked)| media::is_json(&media::essence(asked)) && !asked.contains("html"));
        !responses.offers_web_page
            && (responses.promises_nothing || (responses.accept.is_some() && asks_for_json))
    }
}

/// Not a file that is downloaded, nor a piece of HTML that the API has rendered.
fn is_web_page(text: &str, response: &Response) -> bool {
    let media_type = response.media_type();
    let start = text[..text.floor_char_boundary(1024)].trim_start().to_ascii_lowercase();
    let is_whole_page = PAGE_MARKS.iter().any(|mark| start.contains(mark));
    let may_be_page = media_type.contains("html") || media_type.is_empty() || media::is_json(&media_type);
    may_be_page && start.starts_with('<') && is_whole_page && response.header("content-disposition").is_none()
}
