//! A tool's arguments, as far as they are about pages.

use serde_json::Value;

use super::envelope::whole;
use super::page::Page;
use super::words::{self, fold, fold_header};
use crate::Tool;
use crate::model::ArgumentLocation as In;
use crate::options::{Paging, PagingStyle as Style};
use crate::schema::{Fact, Schema, Types};
use crate::tool::{Signature, Slot};

const USUAL_CAPS: [u64; 9] = [20, 25, 30, 50, 100, 200, 250, 500, 1000];

pub(super) struct Pager<'a> {
    tool: &'a Tool,
    pub signature: &'a Signature,
    /// By folded name.
    slots: Vec<(String, &'a Slot)>,
    /// Those of the call.
    pub values: &'a Value,
    pub stated: &'a Paging,
}

/// The argument that picks a page, where the arguments alone show that there are pages.
pub(crate) fn page_argument(tool: &Tool) -> Option<&str> {
    static NOTHING: Value = Value::Null;
    let stated = Paging::default();
    let pager = Pager::new(tool, tool.signature(), &NOTHING, &stated);
    let has_size = pager.slot(words::SIZE_ARGUMENTS).is_some();
    let found = pager
        .counter_slot(Style::Page)
        .or_else(|| pager.counter_slot(Style::Offset).filter(|_| has_size))
        .or_else(|| pager.sure_cursor_slot())
        .or_else(|| pager.slot(words::VAGUE_CURSOR_ARGUMENTS).filter(|_| has_size))?;
    tool.signature().slots.iter().map(|slot| slot.name.as_str()).find(|name| found.name == *name)
}

impl<'a> Pager<'a> {
    pub fn new(tool: &'a Tool, signature: &'a Signature, values: &'a Value, stated: &'a Paging) -> Self {
        let folded = |slot: &'a Slot| match (&slot.key, slot.location) {
            (None, _) | (_, In::Path) => None,
            (Some(key), In::Header) => Some((fold_header(key), slot)),
            (Some(_), _) => Some((fold(&slot.name), slot)),
        };
        Self { tool, signature, slots: signature.slots.iter().filter_map(folded).collect(), values, stated }
    }

    /// The arguments that go by `names`, in their order, each with that name.
    pub fn slots(&self, names: &[&str]) -> impl Iterator<Item = (&str, &'a Slot)> {
        let found = names.iter().filter_map(|name| self.slots.iter().find(|(own, _)| own == name));
        found.map(|(name, slot)| (name.as_str(), *slot))
    }

    pub fn slot(&self, names: &[&str]) -> Option<&'a Slot> {
        self.slots(names).next().map(|(_, slot)| slot)
    }

    pub fn stated_slot(&self) -> Option<&'a Slot> {
        self.slot_called(self.stated.param.as_deref()?)
    }

    /// Where the stated cursor is a member of an argument, as in `pagination.cursor`: that argument and the member.
    pub fn stated_member(&self) -> Option<(&'a Slot, &'a str)> {
        if self.stated.style != Some(Style::Cursor) {
            return None;
        }
        let (name, member) = self.stated.param.as_deref()?.split_once('.')?;
        Some((self.slot_called(name)?, member))
    }

    fn slot_called(&self, name: &str) -> Option<&'a Slot> {
        self.signature.slots.iter().find(|slot| slot.name == name || slot.key.as_deref() == Some(name))
    }

    pub fn sure_cursor_slot(&self) -> Option<&'a Slot> {
        self.slot(words::CURSOR_ARGUMENTS).or_else(|| self.slot(words::TOKEN_ARGUMENTS))
    }

    /// Only a number can be counted on; Calendar's `start` is a date, and Stripe's `page` a token.
    pub fn counter_slot(&self, style: Style) -> Option<&'a Slot> {
        let names = if style == Style::Offset { words::OFFSET_ARGUMENTS } else { words::PAGE_ARGUMENTS };
        match self.stated.style {
            Some(stated) if stated == style => self.stated_slot().or_else(|| self.slot(names)),
            Some(_) => None,
            None => {
                let counts = |(name, slot): &(&str, &Slot)| {
                    self.is_numeric(slot) || matches!(*name, "offset" | "page" | "startindex")
                };
                // Elasticsearch's `from` is an offset, but only its `size` tells that from a time or a sender.
                let is_elastic = style == Style::Offset && self.slot(&["size"]).is_some();
                let from = self.slots(&["from"]).filter(|_| is_elastic);
                self.slots(names).chain(from).find(counts).map(|(_, slot)| slot)
            }
        }
    }

    /// The arguments that say where in the list a call starts.
    pub fn position_slots(&self) -> impl Iterator<Item = &'a Slot> {
        let named = self.slots.iter().filter(|(name, _)| words::is_position(name));
        named.map(|(_, slot)| *slot).chain(self.stated_slot())
    }

    pub fn takes_pages(&self) -> bool {
        self.stated.style.is_some()
            || self.position_slots().next().is_some()
            || self.slot(words::SIZE_ARGUMENTS).is_some()
    }

    pub fn schema(&self, slot: &Slot) -> &'a Schema {
        self.tool.api.spec.schemas.get(slot.schema)
    }

    pub fn is_numeric(&self, slot: &Slot) -> bool {
        self.schema(slot).evident_types().intersects(Types::NUMBER)
    }

    /// What the argument was when `page` was asked for.
    pub fn value<'b>(&'b self, page: &'b Page, slot: &Slot) -> Option<&'b Value> {
        let given = || slot.value_in(self.values);
        page.changes.get(slot.name.as_str()).or_else(given).filter(|value| !value.is_null() && *value != "")
    }

    /// How many items a full page should have. A server may give fewer, and not say so.
    pub fn size(&self, page: &Page) -> Option<u64> {
        let slot = self.slot(words::SIZE_ARGUMENTS);
        let asked = || whole_value(self.value(page, slot?)?);
        let default = || whole(self.schema(slot?).fact(Fact::Default)?);
        page.envelope.number(words::PAGE_SIZES).or_else(asked).or_else(default).filter(|size| *size > 0)
    }

    /// Whether a page has as many items as were asked for, or a round number that may be the server's cap.
    pub fn looks_full(&self, page: &Page) -> bool {
        let count = page.all_items().len() as u64;
        let is_round = count >= 10 && (count.is_multiple_of(5) || count.is_power_of_two());
        is_round || self.size(page).is_some_and(|size| count >= size)
    }

    /// How many items the whole list has, if the answer says.
    pub fn total(&self, page: &Page) -> Option<u64> {
        // One that has been passed is of something else, such as this page alone.
        page.envelope
            .total_in_header()
            .or_else(|| self.total_in_body(page))
            .filter(|total| *total >= page.items_to_end())
    }

    fn total_in_body(&self, page: &Page) -> Option<u64> {
        let named = page.envelope.number(words::TOTALS);
        // A `start` or an `end` may be a date.
        let is_paged = self.stated.style.is_some()
            || self.slot(words::SIZE_ARGUMENTS).or(self.sure_cursor_slot()).is_some()
            || self.slot(&["after", "next"]).is_some()
            || [Style::Page, Style::Offset].into_iter().any(|style| self.counter_slot(style).is_some());
        if !is_paged {
            if page.is_record() {
                return None;
            }
            // Elasticsearch writes `"total": {"value": 7, "relation": "eq"}`.
            let of_hits = page.envelope.fields(&["total"]).filter(|total| total.get("relation").is_some());
            return named.or(of_hits.filter_map(|total| total.get("value")).find_map(whole));
        }
        if let Some(total) = named.or_else(|| page.envelope.number(&["total"])) {
            return Some(total);
        }
        // Django's `count` is the whole list's, and others' is the page's, or its size.
        let count = page.envelope.number(&["count"])?;
        let is_of_page = count <= page.all_items().len() as u64 || self.size(page) == Some(count);
        if is_of_page || self.slot(&["count"]).is_some() { None } else { Some(count) }
    }

    /// Whether a first page that is full gives its own length as the total. Gitea's timeline counts only itself.
    pub fn may_count_itself(&self, page: &Page) -> bool {
        let count = page.all_items().len() as u64;
        let is_full = self.size(page) == Some(count) || USUAL_CAPS.contains(&count);
        is_full && page.items_to_end() == count && self.total(page) == Some(count)
    }
}

pub(super) fn whole_value(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}
