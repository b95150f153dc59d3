//! The usual reasons that a query matches nothing.

use jsonpath_rust::parser::model::{Filter, Segment, Selector};

use super::filter::Judge;
use super::{Query, Walk};
use crate::json::Node;
use crate::prose::shorten;

impl Query {
    /// What to write instead, where that can be told.
    pub fn advice(&self, root: &Node, walk: &Walk<'_>) -> Option<String> {
        let (reached, stop) = self.dead_end(root, walk)?;
        let references: Option<Vec<&str>> = reached.iter().map(|node| reference_of(node)).collect();
        if let Some(references) = references {
            let reference = shorten(references.first()?, 200);
            return Some(if reference.starts_with('#') {
                format!("A query does not follow `$ref`, so aim it at `{reference}`")
            } else {
                format!("To correct `{reference}`, write an overlay whose `extends` names that file")
            });
        }
        let Segment::Selector(Selector::Filter(filter)) = stop else { return None };
        filter_advice(filter, &reached, &Judge { walk, root }).map(str::to_owned)
    }

    /// The last nodes that the query reaches, and the segment that leads nowhere from them, or to all sides.
    fn dead_end<'a>(&self, root: &'a Node, walk: &Walk<'_>) -> Option<(Vec<&'a Node>, &Segment)> {
        let mut reached = vec![root];
        for segment in &self.segments {
            let mut next = Vec::new();
            if matches!(segment, Segment::Selector(_)) {
                for node in &reached {
                    walk.each(std::slice::from_ref(segment), node, root, |found| next.push(found)).ok()?;
                }
            }
            if next.is_empty() {
                return Some((reached, segment));
            }
            reached = next;
        }
        None
    }
}

fn filter_advice<'a>(filter: &Filter, reached: &[&'a Node], judge: &Judge<'a, '_>) -> Option<&'static str> {
    // Some older dialects test a mapping itself, so their queries have one step too many.
    if reached.iter().any(|node| node.as_object().is_some() && judge.holds(filter, node).unwrap_or(false)) {
        return Some("A filter tests the children of what stands before it, so leave out the step before it");
    }
    let tests_references =
        reached.iter().flat_map(|node| node.children()).any(|child| reference_of(child).is_some());
    tests_references.then_some("Some of what its filter tests is a `$ref`, which a query does not follow")
}

fn reference_of(node: &Node) -> Option<&str> {
    node.get("$ref")?.as_str()
}
