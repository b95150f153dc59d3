//! What the server's pages have in common.

pub const STYLE: &str = include_str!("page.css");

/// For an element's content, and not for an attribute.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
