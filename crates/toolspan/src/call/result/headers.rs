//! An answer's headers: all of them for the program, and for the model those that it can act on.

use std::collections::BTreeMap;

use crate::call::Call;
use crate::call::pages::{Pages, is_page_count_header, is_paging_header, is_total_header};
use crate::excerpt::length;
use crate::json::Node;
use crate::machine::Response;
use crate::redact::Secrets;

pub(super) type Headers = BTreeMap<String, String>;

/// Where a new thing is, where to ask about a job, and what to send with `If-Match`.
const TO_ACT_ON: [&str; 5] =
    ["location", "operation-location", "azure-asyncoperation", "retry-after", "etag"];
const IN_WARNINGS: [&str; 3] = ["warning", "deprecat", "sunset"];
/// For HEAD and OPTIONS, the headers are the answer.
const ABOUT_A_RESOURCE: [&str; 4] = ["content-type", "content-length", "last-modified", "allow"];
/// Specs declare these too, but they are the HTTP stack's business.
const PLUMBING: [&str; 9] = [
    "content-type",
    "content-length",
    "content-encoding",
    "transfer-encoding",
    "connection",
    "date",
    "server",
    "cache-control",
    "vary",
];

/// With lower-case names and no secret or cookie. The values of a repeated name are joined, as HTTP allows.
pub(super) fn all(response: &Response, secrets: &Secrets) -> Headers {
    let mut headers = Headers::new();
    for (name, value) in &response.headers {
        let name = secrets.scrubbed(name).to_ascii_lowercase();
        if !name.contains("cookie") {
            let value = secrets.scrubbed(value.trim());
            headers.entry(name).and_modify(|earlier| earlier.extend([", ", &value])).or_insert(value);
        }
    }
    headers
}

impl Call {
    /// As many as fit in half of the text, the most needed first. One that was cut would be of no use.
    pub(super) fn headers_to_show<'a>(&self, headers: &'a Headers) -> Vec<(&'a str, &'a str)> {
        let declared = &self.tool.route().responses.headers;
        let is_asked = matches!(self.tool.method(), "HEAD" | "OPTIONS");
        // A query says what is wanted of a read, and its value would have to be wrapped to take a header.
        let is_narrowed = self.prepared.reading.query.is_some() && !self.tool.effect().writes;
        let need = |name: &str| match name {
            "etag" if is_narrowed => None,
            // For a read it only repeats what was asked for, pins and all.
            "content-location" => self.tool.effect().writes.then_some(0),
            "link" if self.pinned().next().is_some() => None,
            _ if TO_ACT_ON.contains(&name) => Some(0),
            _ if IN_WARNINGS.iter().any(|word| name.contains(word)) || is_total_header(name) => Some(1),
            _ if is_asked && ABOUT_A_RESOURCE.contains(&name) => Some(1),
            _ if is_narrowed || !declared.iter().any(|own| own == name) => None,
            _ => (!PLUMBING.contains(&name) && !name.starts_with("access-control-")).then_some(2),
        };
        let mut needed: Vec<_> = headers
            .iter()
            .filter_map(|(name, value)| Some((need(name)?, name.as_str(), value.as_str())))
            .collect();
        needed.sort_by_key(|(need, ..)| *need);
        let (mut shown, mut room) = (Vec::new(), self.tool.api.max_result_chars() / 2);
        for (_, name, value) in needed {
            if let Some(left) = room.checked_sub(name.len() + length(value)) {
                room = left;
                shown.push((name, value));
            }
        }
        shown
    }

    /// Leaves out what adds nothing to a list, since a bare one must be wrapped to take a header.
    pub(super) fn retain_for_list(&self, shown: &mut Vec<(&str, &str)>, pages: &Pages) {
        let is_declared = |name: &str| self.tool.route().responses.headers.iter().any(|own| own == name);
        shown.retain(|&(name, value)| match name {
            // Many frameworks put a weak one on every answer, for caches.
            "etag" => is_declared(name) || !value.starts_with("W/"),
            _ if is_total_header(name) => value.parse().is_ok_and(|total: usize| total > pages.count()),
            _ if is_page_count_header(name) => !pages.has_ended(),
            _ => !is_paging_header(name),
        });
    }
}

pub(super) fn as_lines(shown: &[(&str, &str)]) -> String {
    shown.iter().map(|(name, value)| format!("\n{name}: {value}")).collect()
}

pub(super) fn as_object(shown: &[(&str, &str)]) -> Option<Node> {
    Node::object(shown.iter().map(|(name, value)| (*name, Some((*value).into())))).if_any()
}
