//! Lossless repairs of values that fail validation only for the way they are written.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::fault::{Address, Fault, FaultKind, Role, Subject};
use super::judge::Judge;
use crate::json::{is_among, is_number};
use crate::schema::{Schema, SchemaId, Types};

/// Ways to write that there is no list.
const WORDS_FOR_NOTHING: [&str; 5] = ["", "null", "none", "nil", "undefined"];

pub(super) enum Change {
    Replace(Value),
    LeaveOut,
    PutInList,
}

/// Changes to the parts of one value. They know the parts by address, so the value must not move or change before
/// they are applied.
#[derive(Default)]
pub(crate) struct Repairs(HashMap<Address, Change>);

impl Repairs {
    pub(super) fn add(&mut self, value: &Value, change: Change) {
        self.0.insert(value, change);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn leaves_out(&self, value: &Value) -> bool {
        matches!(self.0.get(&std::ptr::from_ref(value)), Some(Change::LeaveOut))
    }

    /// Lets no empty string in `value` count as left out.
    pub fn keep_empty_strings(&mut self, value: &Value) {
        match value {
            Value::String(text) if text.is_empty() => drop(self.0.remove(&std::ptr::from_ref(value))),
            Value::Array(items) => {
                for item in items {
                    self.keep_empty_strings(item);
                }
            }
            Value::Object(members) => {
                for member in members.values() {
                    self.keep_empty_strings(member);
                }
            }
            _ => {}
        }
    }

    /// Keeps only the changes inside these parts of the value.
    pub fn confine_to(&mut self, mut parts: Vec<&Value>) {
        let mut all = std::mem::take(&mut self.0);
        while let Some(part) = parts.pop() {
            self.0.extend(all.remove_entry(&std::ptr::from_ref(part)));
            parts.extend(part.as_array().into_iter().flatten());
            parts.extend(part.as_object().into_iter().flat_map(Map::values));
        }
    }

    pub fn apply(mut self, root: &mut Value) {
        self.apply_to(root);
    }

    /// Whether the value stays in its object.
    fn apply_to(&mut self, value: &mut Value) -> bool {
        if self.is_empty() {
            return true;
        }
        match value {
            Value::Array(items) => {
                for item in items.iter_mut() {
                    self.apply_to(item);
                }
            }
            Value::Object(members) => {
                // Removing a member moves those after it, so each is looked up first.
                let stays: Vec<bool> = members.values_mut().map(|member| self.apply_to(member)).collect();
                let mut stays = stays.into_iter();
                members.retain(|_, _| stays.next() == Some(true));
            }
            _ => {}
        }
        match self.0.remove(&std::ptr::from_ref(value)) {
            Some(Change::LeaveOut) => return false,
            Some(Change::Replace(other)) => *value = other,
            Some(Change::PutInList) => *value = Value::Array(vec![value.take()]),
            None => {}
        }
        true
    }
}

pub(super) fn plan<'a>(judge: &mut Judge<'a>, faults: &[Fault<'a>]) -> Repairs {
    let mut planner = Planner { judge, choices: HashMap::default(), items: HashMap::default() };
    let (mut repairs, mut followed) = (Repairs::default(), HashSet::default());
    let mut pending = faults.to_vec();
    while let Some(fault) = pending.pop() {
        if let Some(change) = planner.change(&fault) {
            repairs.add(fault.subject.value, change);
        } else if let FaultKind::Union(union) = fault.kind
            && followed.insert((std::ptr::from_ref(union), fault.subject.address()))
            && let Some(choice) = planner.choose(union, fault.subject)
        {
            let subject = planner.in_branches(union, fault.subject);
            pending.extend(planner.judge.faults(planner.judge.schemas.get(choice.branch), subject));
        }
    }
    repairs
}

/// The branch of a union that the fewest changes make a value fit.
#[derive(Clone, Copy)]
struct Choice {
    branch: SchemaId,
    changes: usize,
}

struct Planner<'j, 'a> {
    judge: &'j mut Judge<'a>,
    choices: HashMap<(*const Schema, Address, Role, u8), Option<Choice>>,
    /// Whether a value can be made to fit the schema of an item.
    items: HashMap<(*const Schema, Address), bool>,
}

impl<'a> Planner<'_, 'a> {
    /// The change to the value itself that clears the fault.
    fn change(&mut self, fault: &Fault<'a>) -> Option<Change> {
        let Subject { value, role, .. } = fault.subject;
        // Null stands for a named member that is left out. In a map it was written on purpose, often to delete.
        if value.is_null() {
            return matches!(role, Role::RequiredMember | Role::OptionalMember).then_some(Change::LeaveOut);
        }
        if value == "" {
            return (role == Role::OptionalMember).then_some(Change::LeaveOut);
        }
        match fault.kind {
            FaultKind::Enum(values) => {
                reading(value).filter(|other| is_among(other, values)).map(Change::Replace)
            }
            FaultKind::Type(types, schema) => {
                match reading(value).filter(|other| types.admits_value(other)) {
                    Some(other) => Some(Change::Replace(other)),
                    None => self.is_lone_item(types, schema, fault.subject).then_some(Change::PutInList),
                }
            }
            _ => None,
        }
    }

    /// Whether the value stands for a list that holds only it. An item never does: `[1, 2]` is not `[[1], [2]]`.
    fn is_lone_item(&mut self, types: Types, list: &'a Schema, subject: Subject<'a>) -> bool {
        if !types.contains(Types::ARRAY) || subject.role == Role::Other {
            return false;
        }
        let item = self.judge.schemas.get(list.item_schema(0).unwrap_or(SchemaId::ANY));
        if !self.is_meant_as_item(item, subject.value) {
            return false;
        }
        let question = (std::ptr::from_ref(item), subject.address());
        if let Some(known) = self.items.get(&question) {
            return *known;
        }
        let fits = self.changes_to_fit(item, Subject::new(subject.value)).is_some();
        self.items.insert(question, fits);
        fits
    }

    /// Much would pass as an item that was meant as no list, or as a change to one, and would overwrite the list.
    fn is_meant_as_item(&self, item: &Schema, value: &Value) -> bool {
        if item.values.as_ref().is_some_and(|values| is_among(value, values)) {
            return true;
        }
        match value {
            Value::Bool(_) => item.evident_types().contains(Types::BOOLEAN),
            Value::String(text) => {
                let text = text.trim();
                let is_nothing = WORDS_FOR_NOTHING.iter().any(|word| word.eq_ignore_ascii_case(text));
                !is_nothing && !text.starts_with(['[', '{'])
            }
            Value::Object(members) => !members.values().all(Value::is_null) && self.names_all(item, members),
            _ => true,
        }
    }

    /// Whether the schema, with at most one branch of its union, names each of the members.
    fn names_all(&self, schema: &Schema, members: &Map<String, Value>) -> bool {
        let branches = schema.any_of.iter().map(|branch| self.judge.schemas.get(*branch));
        branches.chain([schema]).any(|branch| {
            members.keys().all(|name| schema.member(name).is_some() || branch.member(name).is_some())
        })
    }

    /// None if the value has a fault of substance.
    fn changes_to_fit(&mut self, schema: &'a Schema, subject: Subject<'a>) -> Option<usize> {
        let mut changes: usize = 0;
        for fault in self.judge.faults(schema, subject) {
            let more = match (self.change(&fault), fault.kind) {
                // It changes more than another spelling does.
                (Some(Change::PutInList), _) => 2,
                (Some(_), _) => 1,
                (None, FaultKind::Union(union)) => self.choose(union, fault.subject)?.changes,
                (None, _) => return None,
            };
            changes = changes.saturating_add(more);
        }
        Some(changes)
    }

    fn choose(&mut self, union: &'a Schema, subject: Subject<'a>) -> Option<Choice> {
        let question = (std::ptr::from_ref(union), subject.address(), subject.role, subject.level);
        if let Some(known) = self.choices.get(&question) {
            return *known;
        }
        let subject = self.in_branches(union, subject);
        let mut best: Option<Choice> = None;
        for &branch in &union.any_of {
            if let Some(changes) = self.changes_to_fit(self.judge.schemas.get(branch), subject)
                && best.is_none_or(|best| changes < best.changes)
            {
                best = Some(Choice { branch, changes });
            }
        }
        self.choices.insert(question, best);
        best
    }

    /// A value that has the type of some branch was meant for that one, and is not put in a list to fit another.
    fn in_branches(&self, union: &Schema, subject: Subject<'a>) -> Subject<'a> {
        let has_its_type =
            |id: &SchemaId| self.judge.schemas.get(*id).evident_types().admits_value(subject.value);
        let subject = subject.next_level();
        if union.any_of.iter().any(has_its_type) { subject.with_role(Role::Other) } else { subject }
    }
}

/// The other value that `value` may stand for.
fn reading(value: &Value) -> Option<Value> {
    match value {
        Value::Number(_) | Value::Bool(_) => Some(Value::String(value.to_string())),
        Value::String(text) if text.eq_ignore_ascii_case("true") => Some(Value::Bool(true)),
        Value::String(text) if text.eq_ignore_ascii_case("false") => Some(Value::Bool(false)),
        Value::String(text) if is_number(text) || text.trim_start().starts_with(['{', '[']) => {
            serde_json::from_str(text).ok()
        }
        _ => None,
    }
}
