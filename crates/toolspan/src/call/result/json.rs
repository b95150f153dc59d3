//! A JSON answer as the model reads it: within the limit, with a note on what is missing and how to get it.

use super::present::MASKED;
use super::{CallResult, Data, Outcome, fields, headers};
use crate::call::Call;
use crate::call::pages::{Pages, descend, is_about_paging};
use crate::excerpt::{Cut, Fitter, size};
use crate::json::Node;
use crate::transport::Arrival;
use crate::{Language, shape};

const HEADERS_KEY: &str = "_headers";
const NOTE_KEY: &str = "_note";
const OUTLINE_KEY: &str = "_outline";
const LISTED_CUTS: usize = 4;

/// What the model is to read, before it is cut to fit.
pub(super) struct View<'a> {
    pub tree: Node,
    /// Those that the tree was merged from. None for the value of a query.
    pub pages: Option<&'a Pages>,
    pub headers: Option<Node>,
    /// The sentences that its note starts with.
    pub remarks: Vec<String>,
    /// That of the answer, where the tree fails to show what is there.
    pub outline: Option<String>,
}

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
        let is_masked = is_masked && (tree.as_object().is_some() || self.prepared.reading.query.is_some());
        let mut shown = None;
        if !pages.is_record() {
            self.retain_for_list(&mut headers, &pages);
            shown = self.without_pins(&tree);
        }
        let (mut remarks, mut outline) = (Vec::new(), None);
        if let Some(fields) = self.fields() {
            remarks.extend(fields::misspelt(&tree, fields, pages.list()));
            outline = (!remarks.is_empty()).then(|| self.outline(&tree));
            shown = Some(fields::keep(shown.as_ref().unwrap_or(&tree), fields, pages.list()));
        }
        remarks.extend(is_masked.then(|| MASKED.to_owned()));
        let is_data = shown.is_none();
        let headers = headers::as_object(&headers);
        let view = View {
            tree: shown.unwrap_or_else(|| tree.clone()),
            pages: Some(&pages),
            headers,
            remarks,
            outline,
        };
        let note = self.note(&view, None, None);
        let notices = note.iter().filter_map(Node::as_str).map(str::to_owned).collect();
        let result = match &self.prepared.reading.query {
            Some(query) => self.query_json(query, view, json.len()),
            None => CallResult::said(
                Outcome::Ok,
                self.whole(&view, note, &json, is_data).unwrap_or_else(|| self.bounded(&view)),
            ),
        };
        CallResult { data: self.json_data(&tree, json), notices, ..result }
    }

    /// Most answers fit whole, which is much quicker to tell from their text than from their tree.
    fn whole(&self, view: &View<'_>, note: Option<Node>, json: &str, is_data: bool) -> Option<String> {
        let limit = self.tool.api.max_result_chars();
        if json.len() > limit {
            return None;
        } else if is_data && view.headers.is_none() && note.is_none() {
            return Some(json.to_owned());
        }
        let whole = annotated(view.tree.clone(), view.headers.clone(), note, view.outline.as_deref());
        Some(whole.to_json()).filter(|whole| whole.len() <= limit)
    }

    pub(super) fn outline(&self, tree: &Node) -> String {
        shape::of_value(tree, shape::ROOM.min(self.tool.api.max_result_chars() / 4))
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

    fn note(&self, view: &View<'_>, shown: Option<usize>, cuts: Option<String>) -> Option<Node> {
        let mut notes = view.remarks.clone();
        notes.extend(view.pages.into_iter().flat_map(|pages| self.advise(pages, shown)));
        notes.extend(cuts);
        Node::from(self.prepared.secrets.scrubbed(notes.join(" ")).as_str()).if_any()
    }

    /// The note needs room, which cuts more, which changes the note.
    pub(super) fn bounded(&self, view: &View<'_>) -> String {
        let (tree, list) = (&view.tree, view.pages.and_then(Pages::list));
        let (mut headers, mut outline) = (view.headers.clone(), view.outline.as_deref());
        let limit = self.tool.api.max_result_chars();
        let count = |tree: &Node| Some(descend(tree, list?)?.items().len());
        let is_list = |cut: &&Cut| cut.unit == "items" && Some(&cut.path[..]) == list;
        let mut room = limit;
        loop {
            let mut fitter = Fitter::new(is_about_paging);
            let fitted = fitter.fit(tree, room);
            let shown = count(tree).map(|_| count(&fitted).unwrap_or(0));
            let cuts = describe_cuts(fitter.cuts.iter().filter(|cut| !is_list(cut)));
            let note = self
                .note(view, shown, cuts)
                .map(|note| Fitter::new(is_about_paging).fit(&note, limit * 3 / 4));
            let whole = annotated(fitted, headers.clone(), note, outline);
            match size(&whole, usize::MAX).unwrap_or_default().checked_sub(limit) {
                Some(excess @ 1..) if room > 0 => room = room.saturating_sub(excess.max(limit / 100)),
                Some(1..) if outline.take().is_some() || headers.take().is_some() => room = limit,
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

fn annotated(tree: Node, headers: Option<Node>, note: Option<Node>, outline: Option<&str>) -> Node {
    let annotations =
        Node::object([(HEADERS_KEY, headers), (NOTE_KEY, note), (OUTLINE_KEY, outline.map(Node::from))]);
    let mut entries = match &tree {
        _ if annotations.entries().is_empty() => return tree,
        Node::Object(entries) => entries.to_vec(),
        Node::Array(_) => vec![("items".into(), tree)],
        _ => vec![("value".into(), tree)],
    };
    entries.extend_from_slice(annotations.entries());
    Node::Object(entries.into())
}
