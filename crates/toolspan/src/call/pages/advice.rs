//! Tells a model how to go on from the items that it was shown, without skipping any.

use serde_json::{Map, Value};

use super::next::{Next, Pager};
use super::{Call, Page, Pages, words};
use crate::json::is_number;
use crate::model::ArgumentLocation;
use crate::options::PagingStyle as Style;
use crate::schema::Fact;
use crate::tool::Slot;

type Changes<'a> = Vec<(&'a Slot, Value)>;

impl Call {
    /// What the model should know about the pages when it sees `shown` of their items, or all of them.
    pub(in crate::call) fn advise(
        &self,
        pages: &Pages,
        shown: Option<usize>,
        hides_cursor: bool,
    ) -> Vec<String> {
        let (pager, count) = (self.pager(&pages.stated), pages.count());
        let shown = shown.unwrap_or(count).min(pages.stated.max_items.unwrap_or(count));
        // Repeating a write to see more of its answer would do it twice.
        let may_repeat = !self.tool.effect().writes || self.paging().is_some();
        let again = |changes: Changes<'_>| {
            let changes: Map<String, Value> =
                changes.into_iter().map(|(slot, value)| (slot.name.to_string(), value)).collect();
            (may_repeat && !changes.is_empty()).then(|| format!("call again with {}", Value::Object(changes)))
        };
        let mut advice: Vec<String> = pages.stopped.iter().cloned().collect();
        if shown < count {
            let how = match pager.resume(&pages.pages, shown).and_then(again) {
                Some(again) => again,
                None => match pager.smaller(&pages.pages, shown).and_then(again) {
                    Some(again) => format!("{again} and page on from there"),
                    None => "ask for less, with a filter or a narrower call".to_owned(),
                },
            };
            advice.push(format!("Showing {shown} of {count} items. For the rest, {how}."));
            advice.extend(
                pages.next.as_ref().map(|_| "Going to the next page instead would skip them.".to_owned()),
            );
        } else if let Some((style, next)) = &pages.next {
            // A link in a header is one that the model cannot see for itself.
            let is_unseen = hides_cursor || *style == Style::Link;
            let again =
                again(pager.changes(pages.last(), next)).filter(|_| is_unseen || pages.stopped.is_some());
            advice.extend(again.map(|again| format!("For more, {again}.")));
            if let (Next::Url(url), true) = (next, is_unseen) {
                advice.push(format!("The next page is {url}"));
            }
        }
        advice
    }
}

impl<'a> Pager<'a> {
    /// The arguments that differ between `page` and `next`.
    pub(super) fn changes(self, page: &Page, next: &Next) -> Changes<'a> {
        let reference = match next {
            Next::Argument(name, value) => {
                return self
                    .slots
                    .iter()
                    .filter(|slot| slot.name == *name)
                    .map(|slot| (slot, value.clone()))
                    .collect();
            }
            Next::Url(reference) => reference,
        };
        let argument = |(key, text): (String, String)| {
            let slot = self
                .slots
                .iter()
                .find(|slot| slot.location == ArgumentLocation::Query && slot.key.as_deref() == Some(&key))?;
            let is_numeric = self.is_numeric(slot) && is_number(&text);
            Some((slot, if is_numeric { serde_json::from_str(&text).ok()? } else { text.into() }))
        };
        changed_query(page, reference).into_iter().filter_map(argument).collect()
    }

    /// The arguments for a call whose answer starts with the item after the first `shown`, or shortly before it.
    fn resume(self, pages: &[Page], shown: usize) -> Option<Changes<'a>> {
        let (first, mut within) = (&pages[0], shown);
        let page = pages
            .iter()
            .find(|page| within.checked_sub(page.items().len()).map(|rest| within = rest).is_none())?;
        if let Some(next) = self.starting_after(page, within) {
            return Some(self.changes(page, &next));
        } else if let Some(offset) = self.counter(Style::Offset, first) {
            return Some(vec![(offset, self.position(first, offset, 0).saturating_add(shown as u64).into())]);
        } else if within < shown {
            let moved = |slot| {
                Some((slot, page.value(slot).filter(|value| first.value(slot) != Some(value))?.clone()))
            };
            return Some(self.slots.iter().filter_map(moved).collect());
        }
        // With smaller pages, the one that holds the next item may start with a few that were shown.
        let (number, mut changes) = (self.counter(Style::Page, first)?, self.smaller(pages, shown)?);
        let (start, shown) = (self.first(number, 1), shown as u64);
        let before =
            self.position(first, number, 1).saturating_sub(start).saturating_mul(self.surely_full(first));
        changes
            .push((number, (before.saturating_add(shown).checked_div(shown)?.saturating_add(start)).into()));
        Some(changes)
    }

    /// The arguments for the same first page, but with only as many items as fit.
    fn smaller(self, pages: &[Page], shown: usize) -> Option<Changes<'a>> {
        let (size, fitting) = (self.slot(&words::SIZES)?, shown.max(1));
        let least = self.schemas.get(size.schema).fact(Fact::Minimum).and_then(words::whole).unwrap_or(0);
        (fitting < pages[0].items().len() && fitting as u64 >= least).then(|| vec![(size, fitting.into())])
    }

    /// The argument that counts in this style, unless the API goes by a cursor. Twilio has both, and ignores the count.
    fn counter(self, style: Style, page: &Page) -> Option<&'a Slot> {
        let counter = self.counter_slot(style)?;
        let is_counter = |slot: &Slot| slot.name == counter.name;
        let is_cursor = |key: &str| {
            counter.key.as_deref() != Some(key)
                && words::CURSOR_ARGUMENTS.contains(&words::fold(key).as_str())
        };
        let counts = match self.next(page) {
            Some((by, Next::Argument(..))) => by == style,
            Some((_, Next::Url(reference))) => {
                let changed = changed_query(page, &reference);
                changed.iter().any(|(key, text)| counter.key.as_deref() == Some(key) && is_number(text))
                    && !changed.iter().any(|(key, _)| is_cursor(key))
            }
            None => self.pointer_slot(&words::CURSOR_ARGUMENTS).is_none_or(is_counter),
        };
        Some(counter)
            .filter(|_| counts && page.value(counter).is_none_or(|at| words::whole_value(at).is_some()))
    }

    /// How many items the pages before `page` had. Too many would skip some, and servers cap what is asked for.
    fn surely_full(self, page: &Page) -> u64 {
        const SELDOM_CAPPED: u64 = 100;
        let asked = || self.size(page).filter(|size| *size <= SELDOM_CAPPED && self.next(page).is_none());
        page.echoed_size().or_else(asked).unwrap_or(page.items().len() as u64)
    }
}

/// The pairs in the query of `reference` that the URL of `page` does not have.
fn changed_query(page: &Page, reference: &str) -> Vec<(String, String)> {
    let Ok(url) = page.url.join(reference) else { return Vec::new() };
    let changed = url.query_pairs().filter(|pair| !page.url.query_pairs().any(|current| current == *pair));
    changed.map(|(key, text)| (key.into_owned(), text.into_owned())).collect()
}
