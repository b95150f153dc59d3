//! The start tags of a page, in one pass. Nothing here needs the tree that they make.

use crate::prose;

const MOST_ATTRIBUTES: usize = 256;

pub(super) struct Tag<'a> {
    name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
    /// What stands inside a `script`.
    pub code: &'a str,
}

impl Tag<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn attribute(&self, wanted: &str) -> Option<String> {
        let (_, value) = self.attributes.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(prose::without_entities(value))
    }
}

pub(super) struct Tags<'a> {
    rest: &'a str,
}

impl<'a> Tags<'a> {
    pub fn of(html: &'a str) -> Self {
        Self { rest: html }
    }

    fn take_until(&mut self, is_end: fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// None at the end of the tag.
    fn attribute(&mut self) -> Option<(&'a str, &'a str)> {
        self.take_until(|c| !c.is_whitespace() && c != '/');
        if self.rest.is_empty() || self.rest.starts_with('>') {
            return None;
        }
        let name = self.take_until(|c| c.is_whitespace() || matches!(c, '=' | '>' | '/'));
        let Some(value) = self.rest.trim_start().strip_prefix('=') else { return Some((name, "")) };
        self.rest = value.trim_start();
        let Some(quote) = self.rest.chars().next().filter(|c| matches!(c, '"' | '\'')) else {
            return Some((name, self.take_until(|c| c.is_whitespace() || c == '>')));
        };
        let (value, rest) = self.rest[1..].split_once(quote).unwrap_or_default();
        self.rest = rest;
        Some((name, value))
    }

    fn code(&mut self) -> &'a str {
        let inside = self.rest.strip_prefix('>').unwrap_or_default();
        let is_end = |at: &usize| {
            inside.get(*at..at + "</script".len()).is_some_and(|tag| tag.eq_ignore_ascii_case("</script"))
        };
        let end = inside.match_indices("</").map(|(at, _)| at).find(is_end);
        let (code, rest) = inside.split_at(end.unwrap_or(inside.len()));
        self.rest = rest;
        code
    }
}

impl<'a> Iterator for Tags<'a> {
    type Item = Tag<'a>;

    fn next(&mut self) -> Option<Tag<'a>> {
        loop {
            self.rest = self.rest.split_once('<')?.1;
            if let Some(comment) = self.rest.strip_prefix("!--") {
                self.rest = comment.split_once("-->")?.1;
            } else if self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
                break;
            }
        }
        let name = self.take_until(|c| c.is_whitespace() || matches!(c, '>' | '/'));
        let mut attributes = Vec::new();
        while let Some(attribute) = self.attribute() {
            if attributes.len() < MOST_ATTRIBUTES {
                attributes.push(attribute);
            }
        }
        let code = if name.eq_ignore_ascii_case("script") { self.code() } else { "" };
        Some(Tag { name, attributes, code })
    }
}
