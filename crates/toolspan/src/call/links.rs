//! A link in an answer, as a call of one of the toolset's own tools. A model is never given a way to fetch a URL.

use std::cmp::Reverse;
use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;

use super::Call;
use crate::address::same_origin;
use crate::request::{arguments_for, likeness};
use crate::tool::Slot;
use crate::transport::Arrival;

/// Headers that hold a link, and what it leads to.
const LINK_HEADERS: [(&str, &str); 4] = [
    ("operation-location", "To see how the job stands"),
    ("azure-asyncoperation", "To see how the job stands"),
    ("location", "To read what is at `location`"),
    ("content-location", "To read what is at `content-location`"),
];

impl Call {
    /// A sentence for each link among the `shown` headers that a tool can follow.
    pub(super) fn advise_on_links(&self, arrival: &Arrival, shown: &[(&str, &str)]) -> Vec<String> {
        let mut calls: Vec<(&str, String)> = Vec::new();
        for (name, purpose) in LINK_HEADERS {
            if arrival.stayed_on_origin
                && shown.iter().any(|(own, _)| *own == name)
                && let Some(link) = arrival.response.header(name).and_then(|link| arrival.url.join(link).ok())
                && let Some(call) = self.call_for(link)
                && calls.iter().all(|(_, earlier)| *earlier != call)
            {
                calls.push((purpose, call));
            }
        }
        calls.into_iter().map(|(purpose, call)| format!("{purpose}, {call}.")).collect()
    }

    /// The words for the call that requests `link`, if the model has a tool for that.
    pub(super) fn call_for(&self, mut link: Url) -> Option<String> {
        if self.is_bare || !same_origin(&link, &self.prepared.draft.url) {
            return None;
        }
        // A server may have copied the credential into it, which that call will bring by itself.
        let query = self.pairs_without_secrets(&link).join("&");
        link.set_query(Some(&query));
        let mut candidates = Vec::new();
        for offer in self.offers.iter() {
            let getters = offer.tools.iter().filter(|tool| tool.method() == "GET");
            let alike = getters.filter_map(|tool| Some((likeness(tool, link.path())?, tool, offer)));
            candidates.extend(alike);
        }
        // The same API may have been loaded again, for another account.
        candidates
            .sort_by_key(|(likeness, tool, _)| Reverse((Arc::ptr_eq(&tool.api, &self.tool.api), *likeness)));
        candidates.into_iter().find_map(|(_, tool, offer)| {
            let arguments = arguments_for(tool, &link, &self.context, |slot| self.given_at(slot));
            let (mut name, mut arguments) =
                (tool.name(), Value::from(arguments.filter(|_| !tool.effect().writes)?));
            for runner in offer.runners.iter().rev() {
                (name, arguments) = (runner, json!({ "name": name, "arguments": arguments }));
            }
            let words = format!("call `{name}` with {arguments}");
            (!self.prepared.secrets.occur_in(words.as_bytes())).then_some(words)
        })
    }

    /// The parts of a link's query as they are written, less any that holds a credential.
    pub(super) fn pairs_without_secrets<'a>(&self, link: &'a Url) -> Vec<&'a str> {
        let pairs = link.query().unwrap_or_default().split_terminator('&');
        pairs.filter(|pair| !self.prepared.secrets.occur_in(pair.as_bytes())).collect()
    }

    /// What the model gave this call in the place of another tool's argument, such as an API's version.
    fn given_at(&self, other: &Slot) -> Option<Value> {
        let slot = self.signature().slots.iter().find(|slot| slot.place() == other.place())?;
        slot.value_in(&self.prepared.values).filter(|_| !self.signature().has_pin_in(slot)).cloned()
    }
}
