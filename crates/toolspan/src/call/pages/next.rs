//! How an API names its next page, inferred from the tool's arguments and a response.

use serde_json::Value;

use super::Page;
use super::words::{self, fold};
use crate::json::Node;
use crate::model::ArgumentLocation;
use crate::options::{Paging, PagingStyle as Style};
use crate::schema::{Fact, Schemas, Types};
use crate::tool::Slot;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Next {
    Url(String),
    /// The same call, with this value for the argument of this name.
    Argument(String, Value),
}

#[derive(Clone, Copy)]
pub(super) struct Pager<'a> {
    pub slots: &'a [Slot],
    pub schemas: &'a Schemas,
    pub stated: &'a Paging,
}

/// The argument that picks a page, where the arguments alone show that there are pages.
pub(crate) fn page_argument(tool: &crate::Tool) -> Option<&str> {
    let (slots, stated) = (&tool.signature().slots, &Paging::default());
    let pager = Pager { slots, schemas: &tool.api.spec.schemas, stated };
    let has_size = pager.slot(&words::SIZES).is_some();
    let cursors =
        if has_size { &words::CURSOR_ARGUMENTS[..] } else { &words::CURSOR_ARGUMENTS[..words::SURE_CURSORS] };
    let offset = || pager.counter_slot(Style::Offset).filter(|_| has_size);
    let found = pager.counter_slot(Style::Page).or_else(offset).or_else(|| pager.slot(cursors))?;
    slots.iter().map(|slot| slot.name.as_str()).find(|name| found.name == *name)
}

impl<'a> Pager<'a> {
    /// The first style that the response speaks decides, also where what it says is "no more".
    pub fn next(self, page: &Page) -> Option<(Style, Next)> {
        let all =
            [Style::Link, Style::NextUrl, Style::StartingAfter, Style::Cursor, Style::Offset, Style::Page];
        // A last page often just lacks its link, which is no reason to try counting instead.
        let known = self.stated.style.or(page.reached_by);
        let mut styles = all.into_iter().filter(|style| known.is_none_or(|known| known == *style));
        styles.find_map(|style| Some(self.next_by(style, page)?.map(|next| (style, next))))?
    }

    /// None if `page` does not speak this style.
    fn next_by(self, style: Style, page: &Page) -> Option<Option<Next>> {
        match style {
            Style::Link => {
                page.links.as_ref().map(|links| link(links, "next").map(|url| Next::Url(url.to_owned())))
            }
            _ if page.says_more() == Some(false) => Some(None),
            Style::NextUrl => self.next_url(page),
            Style::StartingAfter => self.starting_after(page, page.items().len()).map(Some),
            Style::Cursor => self.cursor(page),
            Style::Offset => self.offset(page),
            Style::Page => self.page_number(page),
        }
    }

    /// The argument that goes by the first of `names` that the tool has.
    pub fn slot(self, names: &[&str]) -> Option<&'a Slot> {
        let is_candidate = |slot: &&Slot| slot.location != ArgumentLocation::Path && slot.key.is_some();
        names
            .iter()
            .find_map(|name| self.slots.iter().filter(is_candidate).find(|slot| fold(&slot.name) == *name))
    }

    pub fn pointer_slot(self, names: &[&str]) -> Option<&'a Slot> {
        match &self.stated.param {
            Some(param) => {
                self.slots.iter().find(|slot| slot.name == *param || slot.key.as_deref() == Some(param))
            }
            None => self.slot(names),
        }
    }

    /// Only a number can be counted on; Calendar's `start` is a date, and Stripe's `page` a token.
    pub fn counter_slot(self, style: Style) -> Option<&'a Slot> {
        let names: &[&str] =
            if style == Style::Offset { &words::OFFSET_ARGUMENTS } else { &words::PAGE_ARGUMENTS };
        let counts = |slot: &&Slot| self.is_numeric(slot) || fold(&slot.name) == names[0];
        match self.stated.style {
            Some(stated) => self.pointer_slot(names).filter(|_| stated == style),
            None => self.slot(names).filter(counts),
        }
    }

    fn stated_next(self, page: &'a Page) -> Option<Option<&'a Node>> {
        self.stated.next.as_ref().map(|path| words::at(&page.body, path))
    }

    fn next_url(self, page: &Page) -> Option<Option<Next>> {
        let as_url = |node: &Node| {
            let text = node
                .as_str()
                .or_else(|| ["href", "url", "uri", "link"].iter().find_map(|key| node.get(key)?.as_str()))?;
            // A base64 cursor may start with a slash too, but has no query.
            let is_url = text.starts_with("http://")
                || text.starts_with("https://")
                || (text.starts_with(['/', '?']) && text.contains('?'));
            (is_url || self.stated.style == Some(Style::NextUrl) && !text.is_empty())
                .then(|| Next::Url(text.to_owned()))
        };
        let found: Vec<&Node> =
            self.stated_next(page).map_or_else(|| page.fields(&words::NEXT_URLS).collect(), Vec::from_iter);
        match found.iter().find_map(|node| as_url(node)) {
            // OData gives a link whenever there is more.
            None if page.body.get("@odata.context").is_some() => Some(None),
            None => (!found.is_empty() && found.iter().all(|node| words::is_blank(node))).then_some(None),
            url => Some(url),
        }
    }

    /// Goes on after the first `count` items of `page`.
    pub fn starting_after(self, page: &Page, count: usize) -> Option<Next> {
        let is_stated = self.stated.style == Some(Style::StartingAfter);
        let slot = if is_stated {
            self.pointer_slot(&words::AFTER_ID_ARGUMENTS)
        } else {
            self.slot(&words::AFTER_ID_ARGUMENTS)
        }?;
        let has_cursor =
            || page.fields(&words::CURSORS).next().is_some_and(|cursor| !words::is_blank(cursor));
        let is_spoken =
            is_stated || (self.stated.style.is_none() && page.says_more().is_some() && !has_cursor());
        // Walking backwards with Stripe's `ending_before`, `has_more` is about the other direction.
        let is_backwards = self
            .slot(&["endingbefore", "before", "beforeid"])
            .is_some_and(|before| page.value(before).is_some());
        let id = page.items().get(count.checked_sub(1)?)?.get("id").filter(|_| is_spoken && !is_backwards)?;
        Some(Next::Argument(slot.name.to_string(), id.to_value()))
    }

    fn cursor(self, page: &Page) -> Option<Option<Next>> {
        let slot = self.pointer_slot(&words::CURSOR_ARGUMENTS)?;
        let own = fold(&slot.name);
        let own_next = format!("next{own}");
        let is_token = |node: &&Node| {
            matches!(node, Node::Null | Node::Number(_) | Node::String(_)) && node.as_flag().is_none()
        };
        // An argument that counts takes no other cursor than the one named after it.
        let counts = own == "page" || (matches!(&*own, "offset" | "start") && self.is_numeric(slot));
        let names: Vec<&str> =
            [&*own_next].into_iter().chain(words::CURSORS.into_iter().filter(|_| !counts)).collect();
        // Airtable's next `offset` goes by the argument's own name. Elsewhere that is only an echo.
        let is_news = |node: &&Node| {
            let is_position = counts || own == "start" || (own == "offset" && words::whole(node).is_some());
            !is_position && page.value(slot) != Some(&node.to_value())
        };
        let inferred = || {
            page.fields(&names).find(is_token).or_else(|| page.fields(&[&own]).filter(is_token).find(is_news))
        };
        let cursor = self.stated_next(page).unwrap_or_else(inferred);
        match cursor.filter(|cursor| !words::is_blank(cursor)) {
            Some(cursor) => Some(Some(Next::Argument(slot.name.to_string(), cursor.to_value()))),
            None => {
                (cursor.is_some() || !matches!(&*own, "page" | "after" | "start" | "offset")).then_some(None)
            }
        }
    }

    pub fn is_numeric(self, slot: &Slot) -> bool {
        self.schemas.get(slot.schema).evident_types().intersects(Types::NUMBER)
    }

    /// The argument's value on `page`, or else what the spec says that it starts from.
    pub fn position(self, page: &Page, slot: &Slot, usual_start: u64) -> u64 {
        page.value(slot).and_then(words::whole_value).unwrap_or_else(|| self.first(slot, usual_start))
    }

    pub fn first(self, slot: &Slot, usual_start: u64) -> u64 {
        let schema = self.schemas.get(slot.schema);
        let stated =
            [Fact::Default, Fact::Minimum].into_iter().find_map(|fact| words::whole(schema.fact(fact)?));
        stated.filter(|start| *start <= 1).unwrap_or(usual_start)
    }

    /// How many items a full page has. The server's word counts most, since it may cap what was asked for.
    pub fn size(self, page: &Page) -> Option<u64> {
        let slot = self.slot(&words::SIZES);
        let default = || words::whole(self.schemas.get(slot?.schema).fact(Fact::Default)?);
        page.echoed_size()
            .or_else(|| words::whole_value(page.value(slot?)?))
            .or_else(default)
            .filter(|size| *size > 0)
    }

    /// Whether more follows `page`, given how many items come before it.
    fn continues(self, page: &Page, before: u64) -> bool {
        let count = page.items().len() as u64;
        let by_total = || page.total().map(|total| before.saturating_add(count) < total);
        // A round number short of what was asked for is more likely the server's cap than the end.
        let may_be_capped = page.echoed_size().is_none() && count.is_multiple_of(50);
        let is_full = || may_be_capped || self.size(page).is_none_or(|size| count >= size);
        count > 0 && page.says_more().or_else(by_total).unwrap_or_else(is_full)
    }

    fn offset(self, page: &Page) -> Option<Option<Next>> {
        let slot = self.counter_slot(Style::Offset)?;
        let offset = self.position(page, slot, 0);
        let next =
            Next::Argument(slot.name.to_string(), offset.saturating_add(page.items().len() as u64).into());
        Some(self.continues(page, offset.saturating_sub(self.first(slot, 0))).then_some(next))
    }

    fn page_number(self, page: &Page) -> Option<Option<Next>> {
        let slot = self.counter_slot(Style::Page)?;
        let number = self.position(page, slot, 1);
        let earlier = number.saturating_sub(self.first(slot, 1));
        let continues = match page.fields(&words::PAGE_COUNTS).find_map(words::whole) {
            Some(pages) => earlier.saturating_add(1) < pages,
            None => self.continues(
                page,
                earlier.saturating_mul(self.size(page).unwrap_or(page.items().len() as u64)),
            ),
        };
        Some(continues.then(|| Next::Argument(slot.name.to_string(), number.saturating_add(1).into())))
    }
}

/// The target of the link with this relation in a `Link` header (RFC 8288).
pub(super) fn link<'a>(header: &'a str, relation: &str) -> Option<&'a str> {
    header.split('<').filter_map(|link| link.split_once('>')).find_map(|(target, parameters)| {
        let is_relation = |parameter: &str| {
            let (name, value) = parameter.split_once('=').unwrap_or_default();
            name.trim().eq_ignore_ascii_case("rel")
                && value.split(['"', ' ', ',']).any(|word| word.eq_ignore_ascii_case(relation))
        };
        // Sentry links a next page always, and says there whether it has anything.
        (parameters.split(';').any(is_relation) && !parameters.contains(r#"results="false""#))
            .then_some(target)
    })
}
