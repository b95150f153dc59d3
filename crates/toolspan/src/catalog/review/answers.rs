//! The one row for all of a provider's answers. Hundreds of tools may share a schema, and no call depends on it.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use serde_json::Value;

use super::Row;
use super::compare::{Comparer, Purpose, Scope};
use super::pair::{Pair, Side};
use crate::catalog::schemas::{Renames, renamed};
use crate::json::Node;
use crate::openapi::{with_answer, written_answer};
use crate::schema::{SchemaId, Writer};

pub(super) const ANSWERS: &str = "answers";
const LISTED_CHANGES: usize = 20;
const UNDESCRIBED: &str = "The answer is no longer described";

/// One place that differs, with the tools whose answers lead to it.
struct Change {
    /// As seen from the tool that is nearest to it.
    what: String,
    nearest: String,
    tools: usize,
    only_adds: bool,
}

pub(super) struct AnswerChanges<'a> {
    after: &'a Side,
    losses: Comparer<'a>,
    all: Comparer<'a>,
    /// By the identity of the new schema at the place, if there is one.
    changes: IndexMap<Option<usize>, Change, RandomState>,
    /// The id of each tool whose answer differs, and the new answer.
    changed: Vec<(String, Option<SchemaId>)>,
}

impl<'a> AnswerChanges<'a> {
    pub fn new(before: &'a Side, after: &'a Side) -> Self {
        let (old, new) = (before.api.spec.answer_schemas(), after.api.spec.answer_schemas());
        let [losses, all] = [Purpose::AnswerLosses, Purpose::Answer].map(|own| Comparer::new(old, new, own));
        Self { after, losses, all, changes: IndexMap::default(), changed: Vec::new() }
    }

    /// Whether two shared schemas say the same of an answer.
    pub fn is_same(&mut self, old: SchemaId, new: SchemaId) -> bool {
        self.all.difference(old, new, Scope::Whole).is_none()
    }

    /// Notes how a tool's answer differs. One that had none has nothing to lose, and gains it unasked.
    pub fn add(&mut self, pair: &Pair<'_>) {
        let Some(old) = pair.before.answer() else { return };
        let new = pair.after.answer();
        let (what, place, only_adds) = match new {
            None => (UNDESCRIBED.to_owned(), None, false),
            Some(new) => {
                let Some(first) = self.all.difference(old, new, Scope::Whole) else { return };
                let loss = self.losses.difference(old, new, Scope::Whole);
                let (only_adds, (what, there)) = (loss.is_none(), loss.unwrap_or(first));
                (what, Some(there.identity()), only_adds)
            }
        };
        let own = Change { what, nearest: pair.old.shown_name().to_owned(), tools: 1, only_adds };
        match self.changes.get_mut(&place) {
            Some(known) if own.what.len() < known.what.len() => {
                *known = Change { tools: known.tools + 1, ..own }
            }
            Some(known) => known.tools += 1,
            None => _ = self.changes.insert(place, own),
        }
        self.changed.push((pair.old.id.clone(), new));
    }

    /// What is gone or has changed comes before what is new, and what touches many tools before the rest.
    pub fn row(mut self) -> Option<Row> {
        let note = match self.changed.len() {
            0 => return None,
            1 => "the answer of 1 tool differs".to_owned(),
            count => format!("the answers of {count} tools differ"),
        };
        self.changes.sort_by_cached_key(|_, change| (change.only_adds, std::cmp::Reverse(change.tools)));
        let mut lines: Vec<String> = self.changes.values().take(LISTED_CHANGES).map(Change::line).collect();
        if self.changes.len() > LISTED_CHANGES {
            lines.push(format!("And {} more", self.changes.len() - LISTED_CHANGES));
        }
        let row = Row::between(ANSWERS, Value::Null, lines)?;
        Some(Row { note: Some(note), evidence: Some(self.evidence()), ..row })
    }

    fn evidence(mut self) -> String {
        self.changed.sort_by(|(a, _), (b, _)| a.cmp(b));
        let mut writer = Writer::new(self.after.api.spec.answer_schemas());
        let answers = self.changed.iter().map(|(id, new)| (id.as_str(), new.map(|new| writer.schema(new))));
        Node::object(answers).to_json() + &writer.finish().to_json()
    }
}

impl Change {
    fn line(&self) -> String {
        let Self { what, nearest, tools, .. } = self;
        let others = if *tools > 1 { format!(" and {} more", tools - 1) } else { String::new() };
        format!("{what}, in {nearest}{others}")
    }
}

/// An updated `operation`, with the old answer if the row is held back, whatever became of the tool's own rows.
pub(super) fn settle(operation: &Node, old: &Node, new: &Node, is_held: bool, renames: &Renames) -> Node {
    let kept = written_answer(old).filter(|_| is_held).map(|schema| renamed(schema, renames));
    with_answer(operation, kept.or_else(|| written_answer(new).cloned()))
}
