//! Merging a value into the targets of an action, and removing them.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;

use super::action::Action;
use super::query::Path;
use super::{Budget, Fault, Version};
use crate::json::{Entry, Node, placed};
use crate::prose::shorten;

pub(super) struct Editor<'a> {
    pub version: Version,
    pub budget: &'a Budget,
    pub action: &'a Action,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Object,
    Array,
    Primitive,
}

impl Editor<'_> {
    pub fn remove(&self, root: &mut Node, paths: Vec<Path>) -> Result<(), Fault> {
        let paths = deepest_first(paths);
        let Some(places) = paths.iter().map(|path| path.split_last()).collect::<Option<Vec<_>>>() else {
            return Err(Fault::invalid("An overlay cannot remove the whole document"));
        };
        for siblings in places.chunk_by(|a, b| a.1 == b.1) {
            let parent = descend(root, siblings[0].1);
            self.budget.spend(parent.children().count())?;
            let stays = |at: &usize| siblings.binary_search_by_key(&at, |(own, _)| own).is_err();
            *parent = match parent.read() {
                Node::Array(items) => (0..items.len()).filter(stays).map(|at| items[at].clone()).collect(),
                object => {
                    let entries = object.entries();
                    (0..entries.len()).filter(stays).map(|at| entries[at].clone()).collect()
                }
            };
        }
        Ok(())
    }

    pub fn update(&self, root: &mut Node, paths: Vec<Path>, value: &Node) -> Result<(), Fault> {
        let paths = self.of_one_kind(root, deepest_first(paths), Kind::of(value))?;
        self.budget.add(value, paths.first().map_or(0, Vec::len), paths.len())?;
        for path in &paths {
            let target = descend(root, path);
            match (Kind::of(target), Kind::of(value)) {
                (Kind::Array, Kind::Object | Kind::Primitive) => {
                    self.append(target, std::slice::from_ref(value))?;
                }
                (Kind::Object, _) if *value == Node::Null => {
                    return Err(Fault::invalid("The update is empty; indent what belongs to it"));
                }
                (Kind::Object, given @ (Kind::Array | Kind::Primitive)) => {
                    return Err(incompatible("The target", Kind::Object, given));
                }
                _ => {
                    if self.merge(target, value, &|| "The target".to_owned())? {
                        self.sign(root, path);
                    }
                }
            }
        }
        Ok(())
    }

    /// Overlay 1.1 refuses targets of several kinds. In 1.0, `$.paths.*.*` is the usual way to name every operation,
    /// though it also matches a path's `summary` and `parameters`.
    fn of_one_kind(&self, root: &mut Node, paths: Vec<Path>, given: Kind) -> Result<Vec<Path>, Fault> {
        let kinds: Vec<Kind> = paths.iter().map(|path| Kind::of(descend(root, path))).collect();
        let Some(other) = kinds.iter().find(|kind| **kind != kinds[0]) else { return Ok(paths) };
        // A list takes a value of any kind, so one that is named, as by `$..parameters`, may well be meant.
        let names_list =
            given != Kind::Array && kinds.contains(&Kind::Array) && self.action.target.ends_in_name();
        if self.version == Version::V1_0 && kinds.contains(&given) && !names_list {
            let alike = paths.into_iter().zip(&kinds).filter(|(_, kind)| **kind == given);
            return Ok(alike.map(|(path, _)| path).collect());
        }
        let (first, other) = (kinds[0].name(), other.name());
        Err(Fault::invalid(format!("The target matches both {first} and {other}; narrow it to one kind")))
    }

    /// True if `value` has taken the place of `target`.
    fn merge(&self, target: &mut Node, value: &Node, name: &dyn Fn() -> String) -> Result<bool, Fault> {
        match (Kind::of(target), Kind::of(value)) {
            (Kind::Object, Kind::Object) => self.merge_members(target, value.entries())?,
            (Kind::Array, Kind::Array) => self.append(target, value.items())?,
            // A key with nothing after it, as the standard's own example has.
            (Kind::Object | Kind::Array, _) if matches!(value, Node::Null) => {}
            (found, given) if found != given && self.version > Version::V1_0 && *target != Node::Null => {
                return Err(incompatible(&name(), found, given));
            }
            _ => {
                *target = value.clone();
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn merge_members(&self, target: &mut Node, members: &[Entry]) -> Result<(), Fault> {
        self.budget.spend(target.entries().len())?;
        let mut pending: IndexMap<&str, Option<&Entry>> =
            members.iter().map(|member| (member.0.as_str(), Some(member))).collect();
        // Of a repeated key the last counts.
        for (key, own) in entries_mut(target).iter_mut().rev() {
            let Some((given_key, given)) = pending.get_mut(key.as_str()).and_then(Option::take) else {
                continue;
            };
            if self.merge(own, given, &|| format!("`{}`", shorten(given_key, 40)))? {
                key.clone_from(given_key);
            }
        }
        let mut added = pending.into_values().flatten().peekable();
        if added.peek().is_some() {
            *target = target.entries().iter().chain(added).cloned().collect();
        }
        Ok(())
    }

    fn append(&self, target: &mut Node, items: &[Node]) -> Result<(), Fault> {
        self.budget.spend(target.items().len())?;
        *target = target.items().iter().chain(items).cloned().collect();
        Ok(())
    }

    /// A member is located by its key, and the one at `path` is now the overlay's.
    fn sign(&self, root: &mut Node, path: &[usize]) {
        let Some((at, parent)) = path.split_last() else { return };
        if let Some((key, _)) = entries_mut(descend(root, parent)).get_mut(*at) {
            *key = placed(key, self.action.offset);
        }
    }
}

impl Kind {
    fn of(node: &Node) -> Self {
        match node.read() {
            Node::Object(_) => Self::Object,
            Node::Array(_) => Self::Array,
            _ => Self::Primitive,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Object => "a mapping",
            Self::Array => "a list",
            Self::Primitive => "a plain value",
        }
    }
}

fn incompatible(name: &str, found: Kind, given: Kind) -> Fault {
    let (found, given) = (found.name(), given.name());
    Fault::invalid(format!(
        "{name} is {found} in the spec, but the overlay gives {given}. To replace it, remove it in an earlier action"
    ))
}

/// Each once, and so that no change moves a target that is still to come.
fn deepest_first(mut paths: Vec<Path>) -> Vec<Path> {
    paths.sort_unstable_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
    paths.dedup();
    paths
}

/// The node at `path`. Those on the way are copied if anything else has them, such as a YAML alias.
fn descend<'a>(root: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(root, |node, at| match opened(node) {
        Node::Array(items) => &mut Arc::make_mut(items)[*at],
        Node::Object(entries) => &mut Arc::make_mut(entries)[*at].1,
        leaf => leaf,
    })
}

fn entries_mut(node: &mut Node) -> &mut [Entry] {
    if let Node::Object(entries) = opened(node) { Arc::make_mut(entries) } else { &mut [] }
}

fn opened(node: &mut Node) -> &mut Node {
    if matches!(node, Node::Unread(_)) {
        *node = node.read().clone();
    }
    node
}
