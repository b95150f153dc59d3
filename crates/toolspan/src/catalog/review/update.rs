//! One tool, with the decisions about its rows carried out.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::arguments::DESCRIPTION_OF;
use super::mix::Mix;
use super::pair::Pair;
use super::{Decision, Endpoint, Row};
use crate::catalog::records::{ToolRecord, ToolStatus};
use crate::catalog::schemas::Renames;
use crate::options::read;
use crate::tool::Slot;
use crate::{Error, Language, Result};

/// What has been decided about one row.
#[derive(Clone, Copy)]
pub(super) enum Verdict<'a> {
    Open,
    Rejected,
    /// In bulk or with its endpoint, which leaves the user's own value in place.
    Accepted,
    /// This very row, so the spec's value replaces the user's.
    Chosen,
    Edited(&'a Value),
}

impl<'a> Verdict<'a> {
    /// `answered` are the rows as the user has sent them back, and `wider` the decision about what they belong to.
    pub fn on(row: &Row, answered: &'a [Row], wider: Option<Decision>) -> Self {
        let own = answered.iter().find(|own| own.field == row.field);
        match (own.and_then(|own| own.edit.as_ref()), own.and_then(|own| own.decision), wider) {
            (Some(value), ..) => Self::Edited(value),
            (_, Some(Decision::Accept), _) => Self::Chosen,
            (_, Some(Decision::Reject), _) | (.., Some(Decision::Reject)) => Self::Rejected,
            (.., Some(Decision::Accept)) => Self::Accepted,
            (.., None) => Self::Open,
        }
    }

    /// Whether the old value stays. A rejection is noted in `rejected`, which must start out empty.
    pub fn holds_back(self, row: &Row, rejected: &mut BTreeMap<String, String>) -> Result<bool> {
        match self {
            Self::Edited(_) if !row.editable => {
                Err(Error::option(format!("`{}` can be accepted or rejected, but not edited", row.field)))
            }
            // The user's own value hides the spec's anyway.
            Self::Rejected if !row.conflict => {
                rejected.insert(row.field.clone(), row.digest());
                Ok(true)
            }
            verdict => Ok(matches!(verdict, Self::Open)),
        }
    }
}

impl Row {
    /// Whether taking it could change what a pin matches.
    pub(super) fn moves_arguments(&self) -> bool {
        !self.editable && (self.argument.is_some() || matches!(self.field.as_str(), "path" | "body"))
    }
}

/// What the user has sent back about one tool.
#[derive(Clone, Copy, Default)]
pub(super) struct Answers<'a> {
    pub changed: Option<&'a Endpoint>,
    pub ignored: Option<&'a Endpoint>,
    /// The decision about all that has changed, unless this tool is blocked.
    pub bulk: Option<Decision>,
}

impl Pair<'_> {
    pub fn update(&self, rows: &[Row], answers: Answers<'_>, renames: &Renames) -> Result<ToolRecord> {
        let mut record = ToolRecord { rejected: BTreeMap::new(), ..self.old.clone() };
        let (mut held, mut taken, mut edits) = (HashSet::default(), HashSet::default(), Vec::new());
        for row in rows {
            let (endpoint, otherwise) = match row.is_among(&self.old.rejected) {
                true => (answers.ignored, Some(Decision::Reject)),
                false => (answers.changed, answers.bulk),
            };
            let wider = endpoint.and_then(|endpoint| endpoint.decision).or(otherwise);
            let verdict = Verdict::on(row, endpoint.map_or(&[], |endpoint| &endpoint.rows), wider);
            if verdict.holds_back(row, &mut record.rejected)? { &mut held } else { &mut taken }
                .insert(row.field.clone());
            match verdict {
                Verdict::Edited(value) => edits.push((row, value)),
                Verdict::Chosen if row.conflict => edits.push((row, &Value::Null)),
                _ => {}
            }
        }
        record.spec.0 = Mix { pair: self, held: &held, taken: &taken, renames }.operation();
        if held.is_empty() || taken.contains("name") {
            record.name.clone_from(&self.new.name);
        }
        record.status =
            record.status.filter(|status| *status == ToolStatus::Deprecated && held.contains("deprecated"));
        let (places, taken) = (self.places(), &taken);
        for (row, value) in edits {
            let place =
                row.field.strip_prefix(DESCRIPTION_OF).and_then(|place| places.get(place)?[0].as_ref());
            match place.map(|slot| slot.place()) {
                Some(place) => {
                    let text: Option<String> = read(value, Language::Rust, "edit")?;
                    record.edits.arguments.remove(&place);
                    record.edits.arguments.extend(text.map(|text| (place, text)));
                }
                None => {
                    record.edit(&row.field, &read(&json!({ &row.field: value }), Language::Rust, "edit")?)?
                }
            }
        }
        // A description follows an argument that has moved, as from the query into the body.
        let only = |side: usize| {
            places.iter().filter(move |(place, slots)| slots[1 - side].is_none() && taken.contains(*place))
        };
        for (from, gone) in only(0) {
            let key = |slots: &[Option<Slot>; 2]| slots.iter().flatten().next().map(|slot| slot.key.clone());
            let to = only(1).find(|(_, added)| key(added) == key(gone)).map(|(to, _)| to.clone());
            let moved = to.and_then(|to| Some((to, record.edits.arguments.remove(from)?)));
            record.edits.arguments.extend(moved);
        }
        if taken.contains("path") {
            record.path.clone_from(&self.new.path);
            let moved = |(place, text): (String, String)| {
                let renamed = place.strip_prefix("path:").and_then(|name| self.placeholders.get(name));
                (renamed.map_or(place.clone(), |name| format!("path:{name}")), text)
            };
            record.edits.arguments =
                std::mem::take(&mut record.edits.arguments).into_iter().map(moved).collect();
        }
        Ok(record)
    }
}
