//! How a call asks for its answer to be read: `_query` and `_pages`, which are never sent.

use serde_json::{Map, Value};
use url::Url;

use super::bookmark::Bookmark;
use super::values::{is_blank, refusal};
use crate::json::{self, Decimal};
use crate::query::Query;
use crate::tool::{PAGES, QUERY, Signature};
use crate::{Error, Result, Tool};

#[derive(Default)]
pub(crate) struct Reading {
    pub query: Option<Query>,
    /// The query as it was written, without the bookmark.
    pub expression: String,
    pub bookmark: Bookmark,
    /// At least 1.
    pub pages: Option<usize>,
}

/// Those of a call's arguments that are toolspan's own, as they were given.
pub(crate) type Reserved = Map<String, Value>;

/// Takes them out of `arguments`. Strict dialects give null for one that is not used.
pub(super) fn take_reserved(signature: &Signature, arguments: &mut Map<String, Value>) -> Reserved {
    let mut reserved = Reserved::new();
    for name in [QUERY, PAGES] {
        if arguments.contains_key(name) && signature.reserves(name) {
            reserved.extend(arguments.shift_remove_entry(name).filter(|(_, value)| !is_blank(value)));
        }
    }
    reserved
}

impl Reading {
    pub fn new(tool: &Tool, reserved: &Reserved) -> Result<Self> {
        if let Some(name) = reserved.keys().next().filter(|_| !tool.has_queries()) {
            return Err(refusal_of(tool, name, "is not an argument, since queries are turned off"));
        }
        let queried = reserved.get(QUERY).map(|given| read_query(tool, given)).transpose();
        let queried = queried.map_err(|complaint| refusal_of(tool, QUERY, &complaint))?.unwrap_or_default();
        let pages = reserved.get(PAGES).map(|given| read_pages(tool, given)).transpose();
        Ok(Self { pages: pages.map_err(|complaint| refusal_of(tool, PAGES, complaint))?, ..queried })
    }

    /// Puts the bookmark's cursor in the call's `url`.
    pub fn turn_to_page(&self, tool: &Tool, signature: &Signature, url: &mut Url) -> Result<()> {
        let outcome = self.bookmark.page.cursor.apply(tool, signature, url);
        outcome.map_err(|complaint| refusal_of(tool, QUERY, &format!("has a `page` that {complaint}")))
    }
}

fn refusal_of(tool: &Tool, name: &str, complaint: &str) -> Error {
    refusal(format!("Invalid arguments for `{}`:\n- `{name}` {complaint}", tool.name()))
}

fn read_query(tool: &Tool, given: &Value) -> Result<Reading, String> {
    let text = given.as_str().ok_or("must be a JMESPath expression, as a string")?;
    let (bookmark, expression) = Bookmark::split(text)?;
    bookmark.check(tool)?;
    let query = if expression.is_empty() { None } else { Some(Query::parse(expression)?) };
    Ok(Reading { query, expression: expression.to_owned(), bookmark, pages: None })
}

fn read_pages(tool: &Tool, given: &Value) -> Result<usize, &'static str> {
    let digits = given.as_number().map(|number| number.as_str()).or(given.as_str().map(str::trim));
    match digits.filter(|digits| json::is_number(digits)).and_then(|digits| Decimal::new(digits).to_integer())
    {
        Some(2..) if !tool.takes_pages() => {
            Err("would repeat this call, which may change something; leave it out")
        }
        Some(count @ 1..) => Ok(count.try_into().unwrap_or(usize::MAX)),
        _ => Err("must be a whole number of pages, from 1"),
    }
}
