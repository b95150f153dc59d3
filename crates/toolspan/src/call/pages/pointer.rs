//! Pages that name the next one: by a link, a cursor, or their last item.

use serde_json::Value;

use super::continuation::{NextPage, PageRequest};
use super::envelope::{is_blank, whole};
use super::link::relation_in_header;
use super::page::Page;
use super::pager::Pager;
use super::{path, words};
use crate::json::{Node, is_number};
use crate::options::PagingStyle as Style;
use crate::tool::Slot;

/// What an answer says about its next page.
pub(super) enum Pointer {
    To(NextPage),
    /// The place for it is there, and is empty.
    End,
    /// It has no such place.
    Absent,
}

impl Pointer {
    fn to_url(style: Style, url: &str) -> Self {
        Self::To(NextPage { style, request: PageRequest::Url(url.to_owned()) })
    }
}

impl Pager<'_> {
    /// The first style in which `page` names a next one decides. From then on, only that style is listened to.
    pub fn pointer(&self, page: &Page) -> Pointer {
        let known = self.stated.style.or(page.reached_by);
        let mut found = Pointer::Absent;
        for style in [Style::Link, Style::NextUrl, Style::StartingAfter, Style::Cursor] {
            if known.is_some_and(|known| known != style) {
                continue;
            }
            let pointer = match style {
                Style::Link => link_header(page),
                _ if page.envelope.says_more() == Some(false) => Pointer::End,
                Style::NextUrl => self.next_url(page),
                Style::StartingAfter => self.last_item(page),
                _ => self.cursor(page),
            };
            match pointer {
                Pointer::To(_) => return pointer,
                // A last page often just lacks its pointer.
                Pointer::Absent if known.is_none() => {}
                Pointer::Absent | Pointer::End => found = Pointer::End,
            }
        }
        found
    }

    pub fn stated_next<'a>(&self, page: &'a Page) -> Option<&'a Node> {
        path::at(&page.body, self.stated.next.as_ref()?)
    }

    fn next_url(&self, page: &Page) -> Pointer {
        let candidates: Vec<(&Node, bool)> = if self.stated.next.is_some() {
            Vec::from_iter(
                self.stated_next(page).map(|node| (node, self.stated.style == Some(Style::NextUrl))),
            )
        } else {
            let named_so = page.envelope.fields(words::NEXT_URLS).map(|node| (node, true));
            named_so.chain(page.envelope.fields(words::NEXT).map(|node| (node, false))).collect()
        };
        for (node, is_named_so) in &candidates {
            let inside = || ["href", "url", "uri", "link"].iter().find_map(|key| node.get(key)?.as_str());
            match node.as_str() {
                Some(text) if !text.is_empty() && (*is_named_so || self.is_url(text, page)) => {
                    return Pointer::to_url(Style::NextUrl, text);
                }
                None if let Some(text) = inside().filter(|text| !text.is_empty()) => {
                    return Pointer::to_url(Style::NextUrl, text);
                }
                _ => {}
            }
        }
        // OData gives a link whenever there is more.
        let is_empty = !candidates.is_empty() && candidates.iter().all(|(node, _)| is_blank(node));
        if page.is_odata() || is_empty { Pointer::End } else { Pointer::Absent }
    }

    /// A cursor in base64 may start with a slash too, but not with the path that was asked for.
    fn is_url(&self, text: &str, page: &Page) -> bool {
        let is_own_segment = |first: &str| page.url.path().split('/').skip(1).any(|segment| segment == first);
        let is_path = text.strip_prefix('/').and_then(|path| path.split('/').next()).is_some_and(|first| {
            is_own_segment(first) || self.position_slots().all(|slot| self.is_numeric(slot))
        });
        is_path || text.starts_with("http://") || text.starts_with("https://") || text.contains('?')
    }

    fn last_item(&self, page: &Page) -> Pointer {
        let next_page = self.resume_after(page, page.all_items().len());
        next_page.map_or(Pointer::Absent, Pointer::To)
    }

    /// Goes on after the first `count` items of `page`, if the API pages by the last item's id.
    pub fn resume_after(&self, page: &Page, count: usize) -> Option<NextPage> {
        let has_cursor =
            || page.envelope.has_cursor() || page.envelope.fields(words::NEXT).any(|next| !is_blank(next));
        let pages_by_id = match self.stated.style {
            Some(stated) => stated == Style::StartingAfter,
            None => page.envelope.says_more().is_some() && !has_cursor(),
        };
        if pages_by_id { self.after_item(page, count, words::AFTER_ID_ARGUMENTS) } else { None }
    }

    pub fn after_item(&self, page: &Page, count: usize, names: &[&str]) -> Option<NextPage> {
        let slot = match self.stated.style {
            Some(Style::StartingAfter) => self.stated_slot().or_else(|| self.slot(names)),
            Some(_) => None,
            None => self.slot(names),
        }?;
        // Walking backwards with Stripe's `ending_before`, `has_more` is about the other direction.
        if self.slots(words::BEFORE_ID_ARGUMENTS).any(|(_, before)| self.value(page, before).is_some()) {
            return None;
        }
        let id = page.all_items().get(count.checked_sub(1)?)?.get("id")?;
        Some(NextPage {
            style: Style::StartingAfter,
            request: PageRequest::Argument(slot.name.to_string(), id.to_value()),
        })
    }

    fn cursor(&self, page: &Page) -> Pointer {
        if let (None, Some((slot, member))) = (self.stated_slot(), self.stated_member()) {
            return self.cursor_in_member(page, slot, member);
        }
        let stated = self.stated_slot().map(|slot| (words::fold(&slot.name), slot));
        let named = [words::CURSOR_ARGUMENTS, words::TOKEN_ARGUMENTS, words::VAGUE_CURSOR_ARGUMENTS]
            .into_iter()
            .flat_map(|names| self.slots(names))
            .filter(|_| self.stated.param.is_none());
        for (name, slot) in stated.iter().map(|(name, slot)| (name.as_str(), *slot)).chain(named) {
            let found = if self.stated.next.is_some() {
                self.stated_next(page)
            } else {
                self.cursor_for(page, name, slot)
            };
            match found {
                Some(cursor) if is_blank(cursor) => return Pointer::End,
                Some(cursor) => {
                    let request = PageRequest::Argument(
                        slot.name.to_string(),
                        self.as_argument(slot, cursor.to_value()),
                    );
                    return Pointer::To(NextPage { style: Style::Cursor, request });
                }
                None => {}
            }
        }
        Pointer::Absent
    }

    fn cursor_in_member(&self, page: &Page, slot: &Slot, member: &str) -> Pointer {
        let Some(cursor) = self.stated_next(page).filter(|cursor| !is_blank(cursor)) else {
            return Pointer::End;
        };
        let mut members = self.value(page, slot).and_then(Value::as_object).cloned().unwrap_or_default();
        members.insert(member.to_owned(), cursor.to_value());
        Pointer::To(NextPage {
            style: Style::Cursor,
            request: PageRequest::Argument(slot.name.to_string(), members.into()),
        })
    }

    /// The next value of the argument whose folded name is `name`.
    fn cursor_for<'a>(&self, page: &'a Page, name: &str, slot: &Slot) -> Option<&'a Node> {
        let is_token = |node: &&Node| !node.is_container() && node.as_flag().is_none();
        if name == "exclusivestartkey" {
            return page.envelope.fields(&["lastevaluatedkey"]).next();
        }
        let own_next = format!("next{name}");
        let named_after_it = page.envelope.fields(&[&own_next]).find(is_token);
        // An argument that counts takes no other cursor.
        if name == "page" || (matches!(name, "offset" | "start") && self.is_numeric(slot)) {
            return named_after_it;
        }
        // Airtable's next `offset` goes by the argument's own name. Elsewhere that is only an echo.
        let is_new = |node: &&Node| {
            let is_count = name == "start" || (name == "offset" && whole(node).is_some());
            !is_count && self.value(page, slot) != Some(&node.to_value())
        };
        let is_vague = words::VAGUE_CURSOR_ARGUMENTS.contains(&name);
        named_after_it
            .or_else(|| page.envelope.fields(words::NEXT_CURSORS).find(is_token))
            .or_else(|| page.envelope.fields(words::NEXT).find(is_token))
            .or_else(|| page.envelope.fields(&[name]).filter(is_token).find(is_new))
            .or_else(|| page.envelope.header_ending_in(words::NEXT_CURSORS))
            .or_else(|| page.envelope.header_ending_in(&[name]).filter(|_| !is_vague).filter(is_new))
    }

    /// A header or a link has a number as text.
    pub fn as_argument(&self, slot: &Slot, value: Value) -> Value {
        match value.as_str() {
            Some(text) if self.is_numeric(slot) && is_number(text) => {
                serde_json::from_str(text).unwrap_or(value)
            }
            _ => value,
        }
    }
}

fn link_header(page: &Page) -> Pointer {
    let Some(links) = &page.envelope.links else { return Pointer::Absent };
    relation_in_header(links, "next").map_or(Pointer::End, |url| Pointer::to_url(Style::Link, url))
}
