//! A JSON answer as the model reads it: within the limit, with a note on what is missing and how to get it.

use super::present::MASKED;
use super::{CallResult, Data, Outcome, fields};
use crate::Language;
use crate::call::Call;
use crate::call::pages::{Pages, descend, is_about_paging};
use crate::excerpt::{Cut, Fitter, size};
use crate::json::Node;
use crate::transport::Arrival;

const HEADERS_KEY: &str = "_headers";
const NOTE_KEY: &str = "_note";
const LISTED_CUTS: usize = 4;

impl Call {
    pub(super) async fn present_json(
        &mut self,
        arrival: &Arrival,
        tree: Node,
        mut headers: Vec<(&str, &str)>,
    ) -> CallResult {
        let pages = self.gather(arrival, tree).await;
        let (tree, json, is_masked) = self.scrubbed_json(pages.merged());
        // A bare list is not wrapped for that alone.
        let is_masked = is_masked && tree.as_object().is_some();
        let mut shown = None;
        if !pages.is_record() {
            self.retain_for_list(&mut headers, &pages);
            shown = self.without_pins(&tree);
        }
        if let Some(fields) = self.fields() {
            shown = Some(fields::keep(shown.as_ref().unwrap_or(&tree), fields, pages.list()));
        }
        let headers =
            Node::object(headers.iter().map(|(name, value)| (*name, Some((*value).into())))).if_any();
        let (is_data, shown) = (shown.is_none(), shown.as_ref().unwrap_or(&tree));
        let limit = self.tool.api.max_result_chars();
        let note = self.note(&pages, None, None, is_masked);
        let notices = note.iter().filter_map(Node::as_str).map(str::to_owned).collect();
        let finish = |text, json| CallResult {
            data: self.json_data(&tree, json),
            notices,
            ..CallResult::said(Outcome::Ok, text)
        };
        // Most answers fit whole, which is much quicker to tell from their text than from their tree.
        if json.len() <= limit {
            let whole = if is_data && headers.is_none() && note.is_none() {
                json.clone()
            } else {
                annotated(shown.clone(), headers.clone(), note).to_json()
            };
            if whole.len() <= limit {
                return finish(whole, json);
            }
        }
        finish(self.bounded(shown, &pages, headers, is_masked), json)
    }

    fn fields(&self) -> Option<&[String]> {
        self.tool.options()?.fields.as_deref()
    }

    /// The tree, its text, and whether a secret was masked. Walking the tree costs more than searching the text, and is seldom needed.
    pub(super) fn scrubbed_json(&self, tree: Node) -> (Node, String, bool) {
        let json = tree.to_json();
        if !self.prepared.secrets.occur_in(json.as_bytes()) {
            return (tree, json, false);
        }
        let tree = self.prepared.secrets.scrub_tree(&tree);
        let scrubbed = tree.to_json();
        let is_masked = scrubbed != json;
        (tree, scrubbed, is_masked)
    }

    /// JavaScript would round an integer past 2^53, so it gets those as strings.
    pub(super) fn json_data(&self, tree: &Node, json: String) -> Data {
        let would_round = self.tool.api.options.language == Language::JavaScript && tree.has_long_integer();
        Data::Json(if would_round { tree.with_long_integers_quoted().to_json() } else { json })
    }

    fn note(
        &self,
        pages: &Pages,
        shown: Option<usize>,
        cuts: Option<String>,
        is_masked: bool,
    ) -> Option<Node> {
        let mut notes = self.advise(pages, shown);
        notes.extend(cuts);
        notes.extend(is_masked.then(|| MASKED.to_owned()));
        Node::from(self.prepared.secrets.scrubbed(notes.join(" ")).as_str()).if_any()
    }

    /// The note needs room, which cuts more, which changes the note.
    fn bounded(&self, tree: &Node, pages: &Pages, mut headers: Option<Node>, is_masked: bool) -> String {
        let limit = self.tool.api.max_result_chars();
        let count = |tree: &Node| Some(descend(tree, pages.list()?)?.items().len());
        let is_list = |cut: &&Cut| cut.unit == "items" && Some(&cut.path[..]) == pages.list();
        let mut room = limit;
        loop {
            let mut fitter = Fitter::new(is_about_paging);
            let fitted = fitter.fit(tree, room);
            let shown = count(tree).map(|_| count(&fitted).unwrap_or(0));
            let cuts = describe_cuts(fitter.cuts.iter().filter(|cut| !is_list(cut)));
            let note = self
                .note(pages, shown, cuts, is_masked)
                .map(|note| Fitter::new(is_about_paging).fit(&note, limit * 3 / 4));
            let whole = annotated(fitted, headers.clone(), note);
            match size(&whole, usize::MAX).unwrap_or_default().checked_sub(limit) {
                Some(excess @ 1..) if room > 0 => room = room.saturating_sub(excess.max(limit / 100)),
                Some(1..) if headers.take().is_some() => room = limit,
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
    if let Some(last) = listed.get_mut(LISTED_CUTS) {
        *last = "and more".to_owned();
    }
    (!listed.is_empty()).then(|| {
        format!(
            "Cut to fit: {}. For what is left out, ask for less, or for that part alone.",
            listed.join("; ")
        )
    })
}

fn annotated(tree: Node, headers: Option<Node>, note: Option<Node>) -> Node {
    let annotations = Node::object([(HEADERS_KEY, headers), (NOTE_KEY, note)]);
    let mut entries = match &tree {
        _ if annotations.entries().is_empty() => return tree,
        Node::Object(entries) => entries.to_vec(),
        Node::Array(_) => vec![("items".into(), tree)],
        _ => vec![("value".into(), tree)],
    };
    entries.extend_from_slice(annotations.entries());
    Node::Object(entries.into())
}
