//! What a script tells Swagger UI, Redoc or Scalar to show.

use std::cell::Cell;

use foldhash::HashMap;
use url::Url;

use super::script::{Token, Tokens, unescape};
use crate::limits;

/// The functions that start a viewer.
const STARTERS: [&str; 4] = ["SwaggerUIBundle", "SwaggerUI", "SwaggerUi", "createApiReference"];
/// Other functions and keys that may have its settings. An object that belongs to anything else, as in
/// `$.ajax({url})`, is not the viewer's.
const OWNERS: [&str; 5] = ["initialize", "assign", "customOptions", "swaggerOptions", "spec"];
/// The keys of lists from which the reader of the page picks one.
const LISTS: [&str; 3] = ["urls", "swaggerUrls", "sources"];
const VIEWERS: [&str; 3] = ["swagger", "redoc", "scalar"];
/// Text that is longer is no address.
pub(super) const LONGEST_ADDRESS: usize = 2048;
/// A short name can stand for a long text any number of times.
const MOST_COPIED_BYTES: usize = 1 << 20;

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Shown {
    /// As it is written.
    Address(String),
    /// The spec itself.
    Text(String),
    /// Only running the script would tell its address, so no other address may be taken for it.
    Computed,
}

#[derive(Default)]
pub(super) struct ViewerSettings {
    /// The address of more settings, which win over these.
    pub config_url: Option<String>,
    /// With the name of each, if it has one.
    pub listed: Vec<(Shown, Option<String>)>,
    pub single: Vec<Shown>,
    copied_bytes: Cell<usize>,
}

impl ViewerSettings {
    pub fn of_address(address: String) -> Self {
        Self { single: vec![Shown::Address(address)], ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.config_url.is_none() && self.listed.is_empty() && self.single.is_empty()
    }

    /// Adds what a script or a JSON document says, on behalf of the page at `page`.
    pub fn read(&mut self, code: &str, page: &Url) {
        Reader::new(code, page, self).read(true);
    }
}

pub(super) fn mentions_viewer(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    VIEWERS.iter().any(|viewer| text.contains(viewer))
}

/// A bracket that is open.
#[derive(Default)]
struct Scope<'a> {
    bracket: char,
    start: usize,
    /// The key or the function that it is the value or an argument of. Empty for a variable's value, or a block.
    owner: &'a str,
    /// It is a spec, or inside one.
    is_in_spec: bool,
    /// What its `url` stands for.
    url: Option<Shown>,
    name: Option<String>,
    /// The spec that it holds.
    content: Option<String>,
}

struct Reader<'a> {
    code: &'a str,
    page: &'a Url,
    tokens: Tokens<'a>,
    scopes: Vec<Scope<'a>>,
    /// None for one that is given several values, since only running the script would tell which counts.
    variables: HashMap<&'a str, Option<String>>,
    /// Where Scalar for ASP.NET starts its addresses: at the application's root, and not at the page.
    application: Option<Url>,
    settings: &'a mut ViewerSettings,
}

impl<'a> Reader<'a> {
    fn new(code: &'a str, page: &'a Url, settings: &'a mut ViewerSettings) -> Self {
        let (scopes, variables) = (vec![Scope::default()], HashMap::default());
        Self { code, page, tokens: Tokens::of(code), scopes, variables, application: None, settings }
    }

    /// `may_parse` follows `JSON.parse` into its text.
    fn read(mut self, may_parse: bool) {
        use Token::{Mark, Quoted, Word};
        let mut before = [Mark(';'); 3];
        while let Some(token) = self.tokens.next().filter(|_| self.scopes.len() <= limits::NESTING) {
            match (before, token) {
                (_, Mark('}' | ']' | ')')) => self.close(),
                ([_, Word(key) | Quoted(key), Mark(':')], Mark(bracket @ ('{' | '['))) => {
                    self.open(bracket, key)
                }
                ([.., Word(function)], Mark('(')) => self.open('(', function),
                ([.., Mark('(' | '[' | ',')], Mark(bracket @ ('{' | '['))) => {
                    self.open(bracket, self.scope().owner)
                }
                (_, Mark(bracket @ ('{' | '[' | '('))) => self.open(bracket, ""),
                _ => {}
            }
            if !self.scope().is_in_spec {
                match (before, token) {
                    ([_, Mark('{' | ','), Word(key) | Quoted(key)], Mark(':')) => self.member(key),
                    ([.., Mark('{' | ',')], Word("url")) if self.is_at_shorthand() => {
                        self.note_url(self.variable("url"));
                    }
                    ([_, Word("var" | "let" | "const"), Word(variable)], Mark('=')) => {
                        self.variables.remove(variable);
                        self.assign(variable);
                    }
                    ([.., Word(variable)], Mark('=')) => self.assign(variable),
                    ([_, Word(variable), Mark('+')], Mark('=')) => {
                        self.variables.insert(variable, None);
                    }
                    ([Word("Redoc"), Mark('.'), Word("init")], Mark('(')) => {
                        self.settings.single.extend(self.address().map(Shown::Address));
                    }
                    ([_, Word("initialize"), Mark('(')], Quoted(route)) if self.application.is_none() => {
                        self.note_application(route)
                    }
                    ([Mark('.'), Word("parse"), Mark('(')], Quoted(json)) if may_parse => {
                        Reader::new(&unescape(json), self.page, self.settings).read(false);
                    }
                    _ => {}
                }
            }
            before = [before[1], before[2], token];
        }
    }

    fn scope(&self) -> &Scope<'a> {
        &self.scopes[self.scopes.len() - 1]
    }

    fn scope_mut(&mut self) -> &mut Scope<'a> {
        let innermost = self.scopes.len() - 1;
        &mut self.scopes[innermost]
    }

    fn open(&mut self, bracket: char, owner: &'a str) {
        let (start, is_in_spec) = (self.tokens.offset() - 1, self.scope().is_in_spec);
        self.scopes.push(Scope { bracket, start, owner, is_in_spec, ..Scope::default() });
    }

    fn close(&mut self) {
        let Some(scope) = (self.scopes.len() > 1).then(|| self.scopes.pop()).flatten() else { return };
        if self.scope().is_in_spec {
            return;
        } else if scope.is_in_spec {
            let spec = self.code[scope.start..self.tokens.offset()].to_owned();
            if LISTS.contains(&self.scope().owner) {
                self.scope_mut().content = Some(spec);
            } else {
                self.settings.single.push(Shown::Text(spec));
            }
            return;
        }
        let Some(shown) = scope.content.map(Shown::Text).or(scope.url) else { return };
        let is_viewers = scope.owner.is_empty() || OWNERS.contains(&scope.owner);
        if LISTS.contains(&scope.owner) {
            self.settings.listed.push((shown, scope.name));
        } else if STARTERS.contains(&scope.owner) || (is_viewers && shown != Shown::Computed) {
            self.settings.single.push(shown);
        }
    }

    /// The value of `key` comes next.
    fn member(&mut self, key: &str) {
        match (key, self.tokens.peek()) {
            ("openapi" | "swagger", Some(Token::Quoted(version))) if version.starts_with(['2', '3']) => {
                self.scope_mut().is_in_spec = true;
            }
            ("content" | "spec", Some(Token::Quoted(text))) if text.contains("paths") => {
                self.scope_mut().content = Some(unescape(text));
            }
            ("url" | "swaggerUrl" | "specUrl", _) => self.note_url(self.address()),
            ("name" | "title", Some(Token::Quoted(name))) => self.scope_mut().name = Some(unescape(name)),
            ("configUrl", _) => self.settings.config_url = self.address(),
            _ => {}
        }
    }

    /// The last word was a member that stands for the variable of its name, as in `{ url }`.
    fn is_at_shorthand(&self) -> bool {
        self.scope().bracket == '{' && matches!(self.tokens.peek(), Some(Token::Mark(',' | '}')))
    }

    fn note_url(&mut self, address: Option<String>) {
        let url = &mut self.scope_mut().url;
        *url = address.map(Shown::Address).or(url.take()).or(Some(Shown::Computed));
    }

    fn assign(&mut self, variable: &'a str) {
        let is_comparison_or_arrow = matches!(self.tokens.peek(), Some(Token::Mark('=' | '>')));
        if is_comparison_or_arrow {
            return;
        }
        let value = self.sum(&mut self.tokens.clone());
        match self.variables.get_mut(variable) {
            Some(earlier) => *earlier = value.filter(|value| earlier.as_ref() == Some(value)),
            // Swagger UI's own page looks in the query first, and then falls back on a text.
            None => self.variables.extend(value.map(|text| (variable, Some(text)))),
        }
    }

    /// `route` is the page's path within the application.
    fn note_application(&mut self, route: &str) {
        let route = percent_encoding::percent_decode_str(route).decode_utf8_lossy();
        let root = self.page.path().strip_suffix(&*route).unwrap_or_default();
        self.application = self.page.join(&format!("{root}/")).ok();
    }

    /// The address that comes next, if that can be told without running anything.
    fn address(&self) -> Option<String> {
        // swagger-ui-express falls back on the bare origin, where no spec is.
        let is_somewhere =
            |text: &String| !text.trim().is_empty() && *text != crate::address::origin(self.page);
        let written = self.sum(&mut self.tokens.clone()).filter(is_somewhere)?;
        match &self.application {
            Some(application) => self.copy(application.join(&written).ok()?.as_str()),
            None => Some(written),
        }
    }

    fn sum(&self, tokens: &mut Tokens<'a>) -> Option<String> {
        let mut text = self.term(tokens)?;
        while tokens.take_mark('+') {
            text += &self.term(tokens)?;
        }
        // What follows `||` is only a fallback.
        let goes_on = matches!(tokens.peek(), Some(Token::Mark(mark)) if !",;)]}|".contains(mark));
        (!goes_on && text.len() <= LONGEST_ADDRESS).then_some(text)
    }

    fn term(&self, tokens: &mut Tokens<'a>) -> Option<String> {
        let mut name = match tokens.next()? {
            Token::Quoted(text) if text.len() <= LONGEST_ADDRESS => {
                return self.interpolated(&unescape(text));
            }
            Token::Word(name) => name,
            _ => return None,
        };
        // Fastify's, which starts below the page.
        if name == "resolveUrl" && tokens.take_mark('(') {
            let Token::Quoted(path) = tokens.next()? else { return None };
            return Some(format!(
                "{}/{}",
                self.copy(self.page.path().trim_end_matches('/'))?,
                unescape(path)
            ));
        }
        while matches!(name, "window" | "document" | "location") && tokens.take_mark('.') {
            let Token::Word(member) = tokens.next()? else { return None };
            if name == "location" {
                return self.of_location(member);
            }
            name = member;
        }
        self.variable(name)
    }

    /// A template, with each `${…}` filled in.
    fn interpolated(&self, template: &str) -> Option<String> {
        let mut pieces = template.split("${");
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (name, plain) = piece.split_once('}')?;
            text += &match name.trim().rsplit_once("location.") {
                Some((_, member)) => self.of_location(member)?,
                None => self.variable(name.trim())?,
            };
            text += plain;
        }
        Some(text)
    }

    fn of_location(&self, member: &str) -> Option<String> {
        match member {
            "origin" => self.copy(&crate::address::origin(self.page)),
            "protocol" => Some(format!("{}:", self.page.scheme())),
            "host" => self.copy(self.page.authority()),
            "pathname" => self.copy(self.page.path()),
            _ => None,
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.copy(self.variables.get(name)?.as_ref()?)
    }

    fn copy(&self, text: &str) -> Option<String> {
        let copied = &self.settings.copied_bytes;
        copied.set(copied.get().saturating_add(text.len()));
        (copied.get() <= MOST_COPIED_BYTES).then(|| text.to_owned())
    }
}
