//! A response's body as text of a bounded size.

mod body;
mod fit;
mod window;

pub(crate) use body::{Body, legible};
pub(crate) use fit::{Cut, Fitter, head, length, size};
pub(crate) use window::{Place, Window, lines_from};

use crate::machine::Response;
use crate::prose;
use crate::redact::Secrets;

/// `text` in at most `room` characters, saying so if it was cut.
pub(crate) fn clip(text: String, room: usize) -> String {
    if text.len() <= room || length(&text) <= room {
        return text;
    }
    let notice = format!("… [cut: {} characters in all]", length(&text));
    format!("{}{notice}", head(&text, room.saturating_sub(length(&notice)), char::len_utf16))
}

/// Scrubbed before it is cut, so that no secret is left in part.
pub(crate) fn useful_part(response: &Response, secrets: &Secrets, room: usize) -> String {
    match Body::read(response) {
        Body::Json(tree) => Fitter::new(|_| false).fit(&secrets.scrub_tree(&tree), room).to_json(),
        Body::Text(text) => {
            let text = secrets.scrubbed(text);
            let is_page =
                response.header("content-type").is_some_and(|media_type| media_type.contains("html"))
                    || text.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype"));
            clip(if is_page { prose::of_page(&text, room) } else { text.trim().to_owned() }, room)
        }
        Body::Binary => clip(secrets.scrubbed(legible(&response.body, response).unwrap_or_default()), room),
        Body::Empty => String::new(),
    }
}
