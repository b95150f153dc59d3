//! Pages that are asked for by their number, or by an offset. Some APIs count from 0, and some from 1.

use serde_json::Value;

use super::continuation::{Continuation, NextPage, PageRequest};
use super::envelope::whole;
use super::page::{Page, Position};
use super::pager::{Pager, whole_value};
use super::words::{self, fold};
use crate::options::PagingStyle as Style;
use crate::schema::Fact;
use crate::tool::{Slot, Target};

/// A `start` this large is a time.
const TIMESTAMPS: u64 = 1_000_000_000;
const FROM_ZERO: [&str; 4] = ["0-based", "zero-based", "0-indexed", "zero-indexed"];
const FROM_ONE: [&str; 4] = ["1-based", "one-based", "1-indexed", "one-indexed"];

pub(super) struct Counter<'a> {
    pub slot: &'a Slot,
    pub style: Style,
    /// The number of the first page or item, where the spec or the answer says.
    pub first: Option<u64>,
    /// Its value for one page. Where that is in doubt it is the lower, so that going on repeats and never skips.
    pub at: u64,
    /// The call has left it out, and nothing says what that stands for.
    pub is_guess: bool,
}

impl Counter<'_> {
    pub fn page_at(&self, value: u64) -> NextPage {
        NextPage {
            style: self.style,
            request: PageRequest::Argument(self.slot.name.to_string(), value.into()),
        }
    }

    /// How many pages or items are sure to come before this one.
    fn least_before(&self) -> u64 {
        self.at.saturating_sub(self.first.unwrap_or(1))
    }
}

impl<'a> Pager<'a> {
    /// The argument by which one could count on from `page`.
    pub fn counter(&self, page: &Page) -> Option<Counter<'a>> {
        let mut left_out = None;
        for style in [Style::Offset, Style::Page] {
            let Some(counter) = self.counter_in(style, page) else { continue };
            // A cursor or a link may have moved on without it.
            if page.reached_by.is_some() && !page.changes.contains_key(counter.slot.name.as_str()) {
                continue;
            }
            if self.value(page, counter.slot).is_some() {
                return Some(counter);
            }
            left_out = left_out.or(Some(counter));
        }
        left_out
    }

    fn counter_in(&self, style: Style, page: &Page) -> Option<Counter<'a>> {
        let slot = self.counter_slot(style)?;
        let stated = self.stated_first(slot, style);
        if let Some(given) = self.value(page, slot) {
            let at = whole_value(given).filter(|at| *at < TIMESTAMPS)?;
            return Some(Counter { slot, style, first: stated, at, is_guess: false });
        }
        let others = if style == Style::Page { words::PAGE_NUMBERS } else { &[] };
        let echoed = page.envelope.number(&[&fold(&slot.name)]).or_else(|| page.envelope.number(others));
        let first = echoed.filter(|echoed| *echoed <= 1).into_iter().chain(stated).min();
        Some(Counter { slot, style, first, at: first.unwrap_or(0), is_guess: first.is_none() })
    }

    fn stated_first(&self, slot: &Slot, style: Style) -> Option<u64> {
        let schema = self.schema(slot);
        let fact = |fact| schema.fact(fact).and_then(whole).filter(|first| *first <= 1);
        // Many APIs that count pages from 1 accept 0 too.
        let least = fact(Fact::Minimum).filter(|least| *least == 1 || style == Style::Offset);
        if let Some(first) = fact(Fact::Default).or(least) {
            return Some(first);
        }
        let description = match slot.target {
            Target::Parameter(at) => &self.signature.inputs.parameters[at].description,
            _ => &schema.description,
        };
        let text = description.markup().to_ascii_lowercase();
        let says = |phrases: [&str; 4]| phrases.iter().any(|phrase| text.contains(phrase));
        if says(FROM_ZERO) {
            Some(0)
        } else if says(FROM_ONE) {
            Some(1)
        } else {
            None
        }
    }

    /// Where the first page of a call stands in its list.
    pub fn position(&self, page: &Page) -> Position {
        // A date in `after` narrows the list, and its total with it.
        let is_start = |given: &Value| {
            whole_value(given).is_some_and(|count| count <= 1) || given.as_str().is_some_and(is_date)
        };
        let is_at_start = |slot| self.value(page, slot).is_none_or(is_start);
        let is_exact = self.position_slots().all(is_at_start);
        let Some(counter) = self.counter(page) else { return Position { is_exact, ..Position::default() } };
        let before = counter.least_before();
        let is_exact = is_exact && before == 0;
        match counter.style {
            Style::Offset => Position { pages_before: 0, items_before: before, is_exact },
            _ => {
                let items_before = before.saturating_mul(page.all_items().len() as u64);
                Position { pages_before: before, items_before, is_exact }
            }
        }
    }

    pub fn count_on(&self, page: &Page, counter: &Counter<'_>) -> Continuation {
        let count = page.all_items().len() as u64;
        let step = if counter.style == Style::Page { 1 } else { count };
        let next_page = (step > 0).then(|| counter.page_at(counter.at.saturating_add(step)));
        if page.envelope.says_more() == Some(true) {
            return Continuation::More(next_page);
        }
        let has_pages_left = self.has_pages_left(page, counter);
        let has_items_left = self.total(page).map(|total| page.items_to_end() < total);
        let is_exact = page.position.is_exact;
        // A filter may empty a page in the middle of a list.
        if has_pages_left == Some(true) && (is_exact || (count > 0 && counter.first.is_some())) {
            return Continuation::More(next_page);
        }
        if count == 0 {
            return Continuation::End;
        }
        if has_items_left == Some(true) && is_exact {
            return Continuation::More(next_page);
        }
        let has_ended = match has_pages_left {
            Some(has_pages_left) => !has_pages_left,
            None => has_items_left == Some(false) && !self.may_count_itself(page),
        };
        if has_ended { Continuation::End } else { Continuation::Unknown(next_page) }
    }

    fn has_pages_left(&self, page: &Page, counter: &Counter<'_>) -> Option<bool> {
        if counter.style != Style::Page {
            return None;
        }
        match page.envelope.number(words::PAGE_COUNTS) {
            Some(pages) => Some(page.position.pages_before.saturating_add(1) < pages),
            None => page.envelope.number(&["lastpage"]).map(|last| counter.at < last),
        }
    }
}

fn is_date(text: &str) -> bool {
    text.get(..10).is_some_and(|day| humantime::parse_rfc3339(&format!("{day}T00:00:00Z")).is_ok())
}
