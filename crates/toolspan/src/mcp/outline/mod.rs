//! A request laid out for the person who approves it.
//!
//! A model writes much of a request, and may try to mislead that person. So every member is shown, however many there
//! are, a long value loses only its middle, and no value can start a line.

mod json;
mod multipart;
mod text;

use url::form_urlencoded;

use crate::{Request, media};

/// What is no longer than this stays on one line.
const LINE_BYTES: usize = 100;

/// What an outline does with a value of more than 1,000 characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LongValues {
    /// Shows its start and its end, and says how much is between them.
    Shortened,
    /// Shows all of it.
    Whole,
}

/// The method, URL, headers and body. Call it on a masked request, since it hides no secret itself.
pub fn outline(request: &Request, long_values: LongValues) -> String {
    let mut outline = Outline { text: String::new(), long_values };
    outline.write_target(request);
    for (name, value) in &request.headers {
        outline.write_header(name, value);
    }
    if let Some(body) = request.body.as_deref().filter(|body| !body.is_empty()) {
        let header = request.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        outline.text.push('\n');
        outline.write_body(body, header.map_or("", |(_, value)| value));
    }
    outline.text
}

struct Outline {
    text: String,
    long_values: LongValues,
}

impl Outline {
    fn start_line(&mut self, depth: usize) {
        // Deeper levels would only push a value off the screen.
        const DEEPEST: usize = 12;
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", depth.min(DEEPEST)));
    }

    fn write_target(&mut self, Request { method, url, .. }: &Request) {
        let (address, query) = match url.split_once('?') {
            Some((address, query)) if url.len() > LINE_BYTES || query.contains(['%', '+']) => {
                (address, query)
            }
            _ => (url.as_str(), ""),
        };
        let segments: Vec<String> =
            address.split('/').map(|segment| text::bare(segment, self.long_values)).collect();
        self.text += &format!("{} {}", text::bare(method, self.long_values), segments.join("/"));
        self.write_pairs(query.as_bytes(), "  ?");
    }

    fn write_header(&mut self, name: &str, value: &str) {
        self.start_line(0);
        self.text += &format!("{}: ", text::name(name, self.long_values));
        if json::is_container(value) {
            self.write_json(value, 0);
        } else {
            self.text += &text::bare(value, self.long_values);
        }
    }

    fn write_pairs(&mut self, encoded: &[u8], mark: &str) {
        for (name, value) in form_urlencoded::parse(encoded) {
            self.start_line(0);
            self.text += &format!("{mark}{} = ", text::name(&name, self.long_values));
            self.write_value(&value, 1);
        }
    }

    /// A field may hold JSON, whose members must not be lost in its middle.
    fn write_value(&mut self, value: &str, depth: usize) {
        if json::is_container(value) {
            self.write_json(value, depth);
        } else {
            self.text += &text::quoted(value, self.long_values);
        }
    }

    fn write_body(&mut self, body: &[u8], content_type: &str) {
        if let Some(parts) = multipart::parts(body, content_type) {
            return self.write_parts(&parts, 0);
        }
        let essence = media::essence(content_type);
        let Some(content) = text::decoded(body) else {
            self.start_line(0);
            self.text += &text::binary(body);
            return;
        };
        if essence == "application/x-www-form-urlencoded" {
            self.write_pairs(body, "");
        } else if media::is_json(&essence) && json::is_valid(&content) {
            self.start_line(0);
            self.write_json(&content, 0);
        } else {
            // Nothing says where its members are, so none of it is left out.
            for line in content.lines() {
                self.start_line(0);
                self.text += &format!("| {}", text::bare(line, LongValues::Whole));
            }
        }
    }

    fn write_json(&mut self, valid: &str, depth: usize) {
        for (at, line) in json::lines(valid, self.long_values).iter().enumerate() {
            if at > 0 {
                self.start_line(depth + line.level);
            }
            self.text += &line.text;
        }
    }

    fn write_parts(&mut self, parts: &[multipart::Part], depth: usize) {
        const DEEPEST: usize = 4;
        for part in parts {
            self.start_line(depth);
            self.text += &format!("part {}: ", text::bare(&part.label(), self.long_values));
            if depth < DEEPEST
                && let Some(inner) = multipart::parts(part.content, part.content_type())
            {
                self.write_parts(&inner, depth + 1);
            } else if let Some(content) = text::decoded(part.content) {
                if media::is_xml(&media::essence(part.content_type())) {
                    // Its members must not be lost in its middle.
                    self.text += &text::quoted(&content, LongValues::Whole);
                } else {
                    self.write_value(&content, depth);
                }
            } else {
                self.text += &text::binary(part.content);
            }
        }
    }
}
