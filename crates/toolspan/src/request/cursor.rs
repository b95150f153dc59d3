//! A cursor that no argument takes, such as Graph's `$skiptoken`.
//!
//! It comes back from the model, which may have changed it. So it can do no more than a declared cursor could: it
//! sets only parameters that are known to say where a page starts, and never one that the program fills.

use url::{Url, form_urlencoded};

use super::confinement::Confinement;
use crate::Tool;
use crate::address::encode;
use crate::model::ArgumentLocation as In;
use crate::prose::shorten;
use crate::schema::Types;
use crate::spelling::{fold, is_among};
use crate::tool::Signature;

/// A bare `token` or `key` is not among them, since a server may take that for the caller's credential.
const NAMES: [&str; 44] = [
    "skiptoken",
    "deltatoken",
    "pagetoken",
    "nextpagetoken",
    "nexttoken",
    "paginationtoken",
    "continuationtoken",
    "resumptiontoken",
    "continuation",
    "continue",
    "cursor",
    "startcursor",
    "nextcursor",
    "pagecursor",
    "pageinfo",
    "pagekey",
    "marker",
    "bookmark",
    "scrollid",
    "startkey",
    "after",
    "afterid",
    "pageafter",
    "startingafter",
    "searchafter",
    "before",
    "since",
    "sinceid",
    "maxid",
    "offset",
    "pageoffset",
    "skip",
    "start",
    "startat",
    "startindex",
    "page",
    "pagenumber",
    "limit",
    "pagelimit",
    "perpage",
    "pagesize",
    "maxpagesize",
    "maxresults",
    "top",
];

/// How the query of a next link differs from that of a call. It is written as in `cursor=abc&-status`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cursor {
    /// As the server spelled them.
    added: Vec<String>,
    /// The names of arguments that the cursor stands for. Shopify refuses a filter beside one.
    dropped: Vec<String>,
}

impl Cursor {
    pub fn new<'a>(added: impl Iterator<Item = &'a str>, dropped: impl Iterator<Item = &'a str>) -> Self {
        let mut dropped: Vec<String> = dropped.map(|name| encode(name).into_owned()).collect();
        dropped.dedup();
        Self { added: added.map(str::to_owned).collect(), dropped }
    }

    /// Only what the model could have left out by itself.
    pub fn may_drop(signature: &Signature, name: &str) -> bool {
        signature.slots.iter().any(|slot| {
            let is_optional = slot.location == In::Query && !slot.required;
            is_optional && slot.key.as_deref() == Some(name) && !signature.has_pin_in(slot)
        })
    }

    pub fn read<'a>(parts: impl Iterator<Item = &'a str>) -> Self {
        let mut cursor = Self::default();
        for part in parts {
            match part.strip_prefix('-') {
                Some(name) => cursor.dropped.push(name.to_owned()),
                None => cursor.added.push(part.to_owned()),
            }
        }
        cursor
    }

    pub fn parts(&self) -> impl Iterator<Item = String> {
        self.added.iter().cloned().chain(self.dropped.iter().map(|name| format!("-{name}")))
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.dropped.is_empty()
    }

    /// Puts it in `url`, which is that of a call of `tool`. The error is a complaint about it.
    pub fn apply(&self, tool: &Tool, signature: &Signature, url: &mut Url) -> Result<(), String> {
        if self.is_empty() {
            return Ok(());
        }
        let confinement = Confinement::new(tool, signature);
        let refusal = |verb: &str, name: &str| Err(format!("cannot {verb} `{}`", shorten(name, 100)));
        for name in self.added.iter().map(|pair| name_in(pair)) {
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "$_-.[]".contains(c));
            let is_taken = url.query_pairs().any(|(own, _)| fold(&own) == fold(&name));
            let is_owned = confinement.is_reserved(&name) || is_argument(tool, signature, &name);
            if !is_plain || !is_among(&name, &NAMES) || is_taken || is_owned {
                return refusal("set", &name);
            }
        }
        let dropped: Vec<String> = self.dropped.iter().map(|name| name_in(name)).collect();
        if let Some(name) = dropped.iter().find(|name| !Self::may_drop(signature, name)) {
            return refusal("leave out", name);
        }
        let own = url.query().unwrap_or_default().split_terminator('&');
        let kept = own.filter(|pair| !dropped.contains(&name_in(pair))).map(str::to_owned);
        // Some servers end a parameter at a semicolon too.
        let query: Vec<String> = kept.chain(self.added.iter().map(|pair| pair.replace(';', "%3B"))).collect();
        url.set_query(Some(query.join("&").as_str()).filter(|query| !query.is_empty()));
        Ok(())
    }
}

/// A cursor would set one past its schema. A list is exempt, since a link's is never read into an argument.
fn is_argument(tool: &Tool, signature: &Signature, name: &str) -> bool {
    signature.slots.iter().any(|slot| {
        slot.location == In::Query
            && slot.key.as_ref().is_some_and(|key| key.eq_ignore_ascii_case(name))
            && tool.api.spec.schemas.get(slot.schema).evident_types() != Types::ARRAY
    })
}

/// The name in a `name=value` of a query.
pub(crate) fn name_in(pair: &str) -> String {
    form_urlencoded::parse(pair.as_bytes()).next().map(|(name, _)| name.into_owned()).unwrap_or_default()
}
