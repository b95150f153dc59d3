//! One tool, with the decisions about its rows carried out.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::{Value, json};

use super::arguments::{DESCRIPTION_OF, OLD, Places};
use super::mix::Mix;
use super::pair::Pair;
use super::{Decision, Endpoint, Row};
use crate::catalog::records::{Edits, ToolRecord, ToolStatus};
use crate::catalog::schemas::Renames;
use crate::options::read;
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

impl<'a> Answers<'a> {
    /// A row that was rejected before stays so, unless it is answered among the ignored.
    fn verdict_on(self, row: &Row, was_rejected: bool) -> Verdict<'a> {
        let (endpoint, otherwise) =
            if was_rejected { (self.ignored, Some(Decision::Reject)) } else { (self.changed, self.bulk) };
        match endpoint {
            Some(endpoint) => Verdict::on(row, &endpoint.rows, endpoint.decision.or(otherwise)),
            None => Verdict::on(row, &[], otherwise),
        }
    }
}

impl Pair<'_> {
    pub fn update(&self, rows: &[Row], answers: Answers<'_>, renames: &Renames) -> Result<ToolRecord> {
        let mut record = ToolRecord { rejected: BTreeMap::new(), ..self.old.clone() };
        let (mut held, mut taken, mut edits) = (HashSet::default(), HashSet::default(), Vec::new());
        for row in rows {
            let verdict = answers.verdict_on(row, row.is_among(&self.old.rejected));
            if verdict.holds_back(row, &mut record.rejected)? {
                held.insert(row.field.clone());
            } else {
                taken.insert(row.field.clone());
            }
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
        if record.status != Some(ToolStatus::Deprecated) || !held.contains("deprecated") {
            record.status = None;
        }
        let places = self.places();
        for (row, value) in edits {
            edit(&mut record, &row.field, value, &places)?;
        }
        follow_moved_arguments(&mut record.edits, &places, &taken);
        if taken.contains("path") {
            record.path.clone_from(&self.new.path);
            self.follow_renamed_placeholders(&mut record.edits);
        }
        Ok(record)
    }

    fn follow_renamed_placeholders(&self, edits: &mut Edits) {
        for (place, text) in std::mem::take(&mut edits.arguments) {
            match place.strip_prefix("path:").and_then(|name| self.placeholders.get(name)) {
                Some(name) => edits.arguments.insert(format!("path:{name}"), text),
                None => edits.arguments.insert(place, text),
            };
        }
    }
}

/// Sets the user's own value for a row's field. Null gives the field back to the spec.
fn edit(record: &mut ToolRecord, field: &str, value: &Value, places: &Places) -> Result<()> {
    let described = field.strip_prefix(DESCRIPTION_OF).and_then(|place| places.get(place)?[OLD].as_ref());
    let Some(slot) = described else {
        return record.edit(field, &read(&json!({ field: value }), Language::Rust, "edit")?);
    };
    match read(value, Language::Rust, "edit")? {
        Some(text) => record.edits.arguments.insert(slot.place(), text),
        None => record.edits.arguments.remove(&slot.place()),
    };
    Ok(())
}

/// A description follows an argument that has moved, as from the query into the body.
fn follow_moved_arguments(edits: &mut Edits, places: &Places, taken: &HashSet<String>) {
    let (mut gone, mut added) = (Vec::new(), Vec::new());
    for (place, slots) in places.iter().filter(|(place, _)| taken.contains(*place)) {
        match slots {
            [Some(old), None] => gone.push((place, &old.key)),
            [None, Some(new)] => added.push((place, &new.key)),
            _ => {}
        }
    }
    for (from, key) in gone {
        if let Some((to, _)) = added.iter().find(|(_, added)| *added == key)
            && let Some(text) = edits.arguments.remove(from)
        {
            edits.arguments.insert((*to).clone(), text);
        }
    }
}
