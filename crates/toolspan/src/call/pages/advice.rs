//! Tells a model how to go on from the items that it was shown, without skipping any.

use serde_json::{Map, Value};

use super::next::{Next, Pager};
use super::{Call, Page, Pages, words};
use crate::json::is_number;
use crate::model::ArgumentLocation;
use crate::options::PagingStyle as Style;
use crate::schema::Types;
use crate::tool::Slot;

type Changes<'a> = Vec<(&'a Slot, Value)>;

impl Call {
    /// What the model should know about the pages when it sees `shown` of their items, or all of them.
    pub(in crate::call) fn advise(&self, pages: &Pages, shown: Option<usize>) -> Vec<String> {
        let (pager, count) = (self.pager(&pages.stated), pages.count());
        let shown = shown.unwrap_or(count).min(pages.stated.max_items.unwrap_or(count));
        let mut advice: Vec<String> = pages.stopped.iter().cloned().collect();
        let again = |changes: Changes<'_>| {
            let changes: Map<String, Value> =
                changes.into_iter().map(|(slot, value)| (slot.name.to_string(), value)).collect();
            format!("call again with {}", Value::Object(changes))
        };
        let last = &pages.pages[pages.pages.len() - 1];
        if shown < count {
            let skips =
                if pages.next.is_some() { " The cursor or next link here would skip the rest." } else { "" };
            // Repeating a write to see more of its answer would do it twice.
            let changes = pager
                .resume(&pages.pages, shown)
                .filter(|_| !self.tool.effect().writes || self.paging().is_some());
            let how = changes.map_or("ask for less, with a filter or a narrower call".to_owned(), again);
            advice.push(format!("Showing {shown} of {count} items.{skips} For the rest, {how}."));
        } else if let Some(next) = &pages.next {
            let changes = Some(pager.changes(last, next)).filter(|changes| !changes.is_empty());
            match next {
                // A link in a header is the one thing that the model cannot see for itself.
                Next::Url(url) if last.links.is_some() => {
                    advice.push(format!(
                        "The next page is {url}{}",
                        changes.map(|changes| format!(" : {}.", again(changes))).unwrap_or_default()
                    ));
                }
                _ if pages.stopped.is_some() => {
                    advice.extend(changes.map(|changes| format!("For more, {}.", again(changes))))
                }
                _ => {}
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
        let Ok(url) = page.url.join(reference) else { return Vec::new() };
        let changed =
            url.query_pairs().filter(|pair| !page.url.query_pairs().any(|current| current == *pair));
        let argument = |(key, text): (std::borrow::Cow<'_, str>, std::borrow::Cow<'_, str>)| {
            let slot = self
                .slots
                .iter()
                .find(|slot| slot.location == ArgumentLocation::Query && slot.key.as_deref() == Some(&key))?;
            let is_numeric =
                self.schemas.get(slot.schema).evident_types().intersects(Types::NUMBER) && is_number(&text);
            Some((slot, if is_numeric { serde_json::from_str(&text).ok()? } else { text.into() }))
        };
        changed.filter_map(argument).collect()
    }

    /// The arguments for a call whose answer holds the item after the first `shown`, or leads to it.
    fn resume(self, pages: &[Page], mut shown: usize) -> Option<Changes<'a>> {
        let page = pages.iter().find(|page| {
            let is_here = shown < page.items().len();
            shown -= if is_here { 0 } else { page.items().len() };
            is_here
        })?;
        let fitting = shown as u64;
        let moved = self.slots.iter().filter_map(|slot| {
            Some((slot, page.value(slot).filter(|value| pages[0].value(slot) != Some(value))?.clone()))
        });
        let mut changes: Changes<'a> = moved.collect();
        let size = self.slot(&words::SIZES);
        let uses_cursor = matches!(self.next(page), Some(Next::Argument(_, Value::String(_))));
        let counter = |style| {
            self.counter_slot(style).filter(|slot| {
                !uses_cursor && page.value(slot).is_none_or(|value| words::whole_value(value).is_some())
            })
        };
        if let Some(next) = self.starting_after(page, shown) {
            changes = self.changes(page, &next);
        } else if let Some(offset) = counter(Style::Offset) {
            changes = vec![(offset, self.position(page, offset, 0).saturating_add(fitting).into())];
        } else if let (Some(number), Some(size), true) = (counter(Style::Page), size, shown > 0) {
            // With smaller pages, the one that holds the next item may start with a few that were shown.
            let (first, full) = (
                self.first(number, 1),
                self.size(page).or(pages.first().map(|first| first.items().len() as u64))?,
            );
            let before = self
                .position(page, number, 1)
                .saturating_sub(first)
                .saturating_mul(full)
                .saturating_add(fitting);
            changes = vec![(size, fitting.into()), (number, (before / fitting).saturating_add(first).into())];
        } else if changes.is_empty() {
            changes.extend(size.map(|size| (size, fitting.max(1).into())));
        }
        Some(changes).filter(|changes| !changes.is_empty())
    }
}
