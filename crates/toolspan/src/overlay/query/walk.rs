//! Follows the segments of a query, depth first, so that it holds nothing but what it has found.

use std::cell::RefCell;

use foldhash::HashMap;
use jsonpath_rust::parser::model::{Segment, Selector};
use regex_automata::meta::Regex;

use super::clues::Clues;
use super::filter::Judge;
use super::{Query, selectors};
use crate::json::{Node, escapes_words};
use crate::limits;
use crate::overlay::{Budget, Fault};

/// Keys that are compared, or bytes that are searched, in the time of one step.
const KEYS_PER_STEP: usize = 16;
pub(super) const BYTES_PER_STEP: usize = 64;

/// The position of each node among its parent's children. Keys would not tell repeated ones apart.
pub(in crate::overlay) type Path = Vec<usize>;

pub(in crate::overlay) struct Match<'a> {
    pub path: Path,
    pub node: &'a Node,
}

/// What the queries on one document share.
pub(in crate::overlay) struct Walk<'b> {
    pub(super) budget: &'b Budget,
    /// None for one that is not valid.
    pub(super) patterns: RefCell<HashMap<String, Option<Regex>>>,
    can_search_text: bool,
}

/// One query on its way down.
struct Descent<'a, 'w> {
    walk: &'w Walk<'w>,
    root: &'a Node,
    segments: &'w [Segment],
    clues: &'w [Clues],
    path: Path,
    found: &'w mut Found<'a, 'w>,
}

type Found<'a, 'w> = dyn FnMut(&[usize], &'a Node) -> Result<(), Fault> + 'w;

impl<'b> Walk<'b> {
    /// `text` is that of the document.
    pub fn new(text: &str, budget: &'b Budget) -> Self {
        Self { budget, patterns: RefCell::default(), can_search_text: !escapes_words(text) }
    }

    pub fn select<'a>(&self, query: &Query, root: &'a Node) -> Result<Vec<Match<'a>>, Fault> {
        let mut matches = Vec::new();
        let found = &mut |path: &[usize], node| {
            if matches.len() == limits::QUERY_MATCHES {
                let limit = limits::QUERY_MATCHES;
                return Err(Fault::PastLimit(format!(
                    "The query matches more than the limit of {limit} values"
                )));
            }
            matches.push(Match { path: path.to_vec(), node });
            self.budget.spend(path.len())
        };
        let clues = if self.can_search_text { &query.clues[..] } else { &[] };
        Descent { walk: self, root, segments: &query.segments, clues, path: Path::new(), found }
            .follow(0, root)?;
        Ok(matches)
    }

    /// Gives `found` each node that `segments` lead to from `start`.
    pub(super) fn each<'a>(
        &self,
        segments: &[Segment],
        start: &'a Node,
        root: &'a Node,
        mut found: impl FnMut(&'a Node),
    ) -> Result<(), Fault> {
        let found = &mut |_: &[usize], node| {
            found(node);
            Ok(())
        };
        Descent { walk: self, root, segments, clues: &[], path: Path::new(), found }.follow(0, start)
    }

    pub(super) fn spend_on_keys(&self, object: &Node) -> Result<(), Fault> {
        self.budget.spend(1 + object.entries().len() / KEYS_PER_STEP)
    }
}

impl<'a> Descent<'a, '_> {
    /// Applies the segments from this one on to `node`.
    fn follow(&mut self, segment: usize, node: &'a Node) -> Result<(), Fault> {
        self.walk.budget.spend(1)?;
        let Some(current) = self.segments.get(segment) else { return (self.found)(&self.path, node) };
        if !node.is_container() || !self.may_match(segment, node)? {
            return Ok(());
        }
        for selector in selectors(current) {
            self.select(selector, segment, node)?;
        }
        if matches!(current, Segment::Descendant(_)) {
            for (at, child) in node.children().enumerate() {
                self.enter(at, child, segment)?;
            }
        }
        Ok(())
    }

    fn select(&mut self, selector: &Selector, segment: usize, node: &'a Node) -> Result<(), Fault> {
        let items = node.items();
        match selector {
            Selector::Name(name) => {
                self.walk.spend_on_keys(node)?;
                for (at, (key, child)) in node.entries().iter().enumerate() {
                    if key.as_str() == name {
                        self.enter(at, child, segment + 1)?;
                    }
                }
            }
            Selector::Wildcard => {
                for (at, child) in node.children().enumerate() {
                    self.enter(at, child, segment + 1)?;
                }
            }
            Selector::Filter(filter) => {
                let judge = Judge { walk: self.walk, root: self.root };
                for (at, child) in node.children().enumerate() {
                    if self.may_match(segment, child)? && judge.holds(filter, child)? {
                        self.enter(at, child, segment + 1)?;
                    }
                }
            }
            Selector::Index(index) => {
                self.walk.budget.spend(1)?;
                if let Some(at) = position(*index, items.len()) {
                    self.enter(at, &items[at], segment + 1)?;
                }
            }
            Selector::Slice(start, end, step) => {
                self.walk.budget.spend(1)?;
                for at in slice(*start, *end, step.unwrap_or(1), items.len()) {
                    self.enter(at, &items[at], segment + 1)?;
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, at: usize, child: &'a Node, segment: usize) -> Result<(), Fault> {
        self.path.push(at);
        self.follow(segment, child)?;
        self.path.pop();
        Ok(())
    }

    /// False where `node` is unread text that lacks a word which the segments from this one on need.
    fn may_match(&self, segment: usize, node: &Node) -> Result<bool, Fault> {
        let Some(text) = node.unread_text() else { return Ok(true) };
        for word in self.clues.iter().skip(segment).rev().flat_map(Clues::words) {
            let found = word.find(text.as_bytes());
            self.walk.budget.spend(1 + found.unwrap_or(text.len()) / BYTES_PER_STEP)?;
            if found.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A negative index counts from the end.
pub(super) fn position(index: i64, length: usize) -> Option<usize> {
    let at = if index < 0 { index + length as i64 } else { index };
    usize::try_from(at).ok().filter(|at| *at < length)
}

/// As section 2.3.4.2.2 of the RFC has it.
fn slice(start: Option<i64>, end: Option<i64>, step: i64, length: usize) -> impl Iterator<Item = usize> {
    let length = length as i64;
    let (lowest, highest) = if step < 0 { (-1, length - 1) } else { (0, length) };
    let bound = |index: i64| if index < 0 { index + length } else { index }.clamp(lowest, highest);
    let (first, stop) = if step < 0 { (highest, lowest) } else { (lowest, highest) };
    let (first, stop) = (start.map_or(first, bound), end.map_or(stop, bound));
    let positions = std::iter::successors(Some(first), move |at| at.checked_add(step));
    positions.take_while(move |at| (stop - at) * step.signum() > 0).map(|at| at as usize)
}
