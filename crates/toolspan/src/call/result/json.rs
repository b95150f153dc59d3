//! A JSON answer as the model reads it: within the limit, with a note on what is missing and how to get it.

use super::fit::{Cut, Fitter, size};
use super::{Data, fields};
use crate::Language;
use crate::call::pages::{Pages, descend};
use crate::call::{Arrival, Call};
use crate::json::Node;

const NOTE_KEY: &str = "_note";
const LISTED_CUTS: usize = 4;

impl Call {
    pub(super) async fn present_json(&mut self, arrival: Arrival, tree: Node) -> (String, Data) {
        let (response, limit) = (&arrival.response, self.tool.api.max_result_chars());
        let is_plain =
            self.paging().is_none() && self.fields().is_none() && response.header("link").is_none();
        // Most answers are shown whole, with nothing to say about their pages.
        if is_plain && response.body.len() <= limit {
            let (tree, json) = self.scrubbed_json(tree.clone());
            if json.len() <= limit {
                return (json.clone(), self.json_data(&tree, json));
            }
        }
        let pages = self.gather(arrival, tree).await;
        let (tree, json) = self.scrubbed_json(pages.merged());
        let kept = self.fields().map(|fields| fields::keep(&tree, fields, pages.list()));
        (self.bounded(kept.as_ref().unwrap_or(&tree), &pages), self.json_data(&tree, json))
    }

    fn fields(&self) -> Option<&[String]> {
        self.tool.options()?.fields.as_deref()
    }

    /// The tree and its text. Walking the tree costs more than searching the text, and is seldom needed.
    pub(super) fn scrubbed_json(&self, tree: Node) -> (Node, String) {
        let json = tree.to_json();
        if !self.prepared.secrets.occur_in(json.as_bytes()) {
            return (tree, json);
        }
        let tree = self.prepared.secrets.scrub_tree(&tree);
        let json = tree.to_json();
        (tree, json)
    }

    /// JavaScript would round an integer past 2^53, so it gets those as strings.
    pub(super) fn json_data(&self, tree: &Node, json: String) -> Data {
        let would_round = self.tool.api.options.language == Language::JavaScript && tree.has_long_integer();
        Data::Json(if would_round { tree.with_long_integers_quoted().to_json() } else { json })
    }

    /// The note needs room, which cuts more, which changes the note.
    fn bounded(&self, tree: &Node, pages: &Pages) -> String {
        let limit = self.tool.api.max_result_chars();
        let count = |tree: &Node| Some(descend(tree, pages.list()?)?.items().len());
        let is_list = |cut: &&Cut| cut.unit == "items" && Some(&cut.path[..]) == pages.list();
        let hides_cursor = self.fields().is_some() && tree.as_object().is_some();
        let mut room = limit;
        loop {
            let mut fitter = Fitter::default();
            let fitted = fitter.fit(tree, room);
            let shown = count(tree).map(|_| count(&fitted).unwrap_or(0));
            let mut notes = self.advise(pages, shown, hides_cursor);
            notes.extend(describe_cuts(fitter.cuts.iter().filter(|cut| !is_list(cut))));
            let note = self.prepared.secrets.scrubbed(notes.join(" "));
            let whole = annotated(fitted, Fitter::default().fit(&note.as_str().into(), limit * 3 / 4));
            match size(&whole, usize::MAX).unwrap_or_default().checked_sub(limit) {
                Some(excess @ 1..) if room > 0 => room = room.saturating_sub(excess.max(limit / 100)),
                _ => return whole.to_json(),
            }
        }
    }
}

fn describe_cuts<'a>(cuts: impl Iterator<Item = &'a Cut>) -> Option<String> {
    let describe = |cut: &Cut| {
        let place = if cut.path.is_empty() { "the answer".to_owned() } else { cut.path.join(".") };
        format!("{place} shows {} of {} {}", cut.shown, cut.total, cut.unit)
    };
    let mut listed: Vec<String> = cuts.take(LISTED_CUTS + 1).map(describe).collect();
    listed.get_mut(LISTED_CUTS).into_iter().for_each(|last| *last = "and more".to_owned());
    (!listed.is_empty()).then(|| {
        format!(
            "Cut to fit: {}. For what is left out, ask for less, or for that part alone.",
            listed.join("; ")
        )
    })
}

fn annotated(tree: Node, note: Node) -> Node {
    let mut entries = match &tree {
        _ if note.as_str() == Some("") => return tree,
        Node::Object(entries) => entries.to_vec(),
        Node::Array(_) => vec![("items".into(), tree)],
        _ => vec![("value".into(), tree)],
    };
    entries.push((NOTE_KEY.into(), note));
    Node::Object(entries.into())
}
