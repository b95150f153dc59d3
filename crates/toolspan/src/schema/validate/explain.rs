//! Faults in words that a model can act on.

use serde_json::Value;

use super::bounds;
use super::fault::{Address, Fault, FaultKind, Subject};
use super::judge::Judge;
use crate::json::Node;
use crate::prose::shorten;
use crate::schema::{Schema, SchemaId, Types, Writer};

const LISTED_VALUES: usize = 40;

/// One thing that is wrong with a value.
pub(crate) struct Problem {
    /// The names and indexes that lead to the place.
    pub path: Vec<String>,
    /// What was expected there.
    pub message: String,
    /// What was found there, briefly.
    pub found: Option<String>,
    /// The place holds a member that the schema does not know.
    pub unknown: bool,
}

pub(super) fn problems<'a>(
    judge: &mut Judge<'a>,
    root: &'a Value,
    faults: &[Fault<'a>],
    limit: usize,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut pending: Vec<Fault<'a>> = faults.iter().take(limit).rev().copied().collect();
    while problems.len() < limit
        && let Some(fault) = pending.pop()
    {
        match fault.kind {
            FaultKind::Union(union) if let Some(closest) = closest_branch(judge, union, fault.subject) => {
                pending.extend(closest.into_iter().take(limit).rev());
            }
            _ => problems.push(problem(judge, root, fault)),
        }
    }
    problems
}

fn problem<'a>(judge: &mut Judge<'a>, root: &'a Value, fault: Fault<'a>) -> Problem {
    let mut path = path_to(fault.subject.address(), root).unwrap_or_default();
    let member = match fault.kind {
        FaultKind::Missing(member) => Some(member.name.as_str()),
        FaultKind::Unknown(name) | FaultKind::Name(name, _) => Some(name),
        _ => None,
    };
    path.extend(member.map(str::to_owned));
    let is_of_shape = matches!(fault.kind, FaultKind::Type(..) | FaultKind::Enum(_));
    let found = match fault.subject.value {
        Value::Array(_) => is_of_shape.then(|| "an array".to_owned()),
        Value::Object(_) => is_of_shape.then(|| "an object".to_owned()),
        scalar => Some(shorten(&scalar.to_string(), 80).to_owned()),
    };
    Problem {
        path,
        message: message(judge, fault),
        found,
        unknown: matches!(fault.kind, FaultKind::Unknown(_)),
    }
}

fn message<'a>(judge: &mut Judge<'a>, fault: Fault<'a>) -> String {
    let schemas = judge.schemas;
    let written = |id| shorten(&Writer::new(schemas).schema(id).to_json(), 300).to_owned();
    match fault.kind {
        FaultKind::Type(types, _) => format!("must be {}", one_of_types(types)),
        FaultKind::Enum(values) => format!("must be {}", one_of_values(values)),
        FaultKind::Bound(fact, bound) => format!("must {}", bounds::demand(fact, bound)),
        FaultKind::Pattern(pattern) => format!("must match the pattern {}", shorten(pattern, 300)),
        FaultKind::Missing(_) => "is required".to_owned(),
        FaultKind::Unknown(_) => "is not a known member".to_owned(),
        FaultKind::Name(name, id) => {
            let (name, mut judge) = (Value::from(name), Judge::new(schemas));
            let faults = judge.faults(schemas.get(id), Subject::new(&name));
            let reason: String =
                problems(&mut judge, &name, &faults, 1).into_iter().map(|p| p.message).collect();
            format!("has a name that {reason}")
        }
        FaultKind::ExtraItem(0) => "must be an empty list".to_owned(),
        FaultKind::ExtraItem(most) => format!("must have at most {most} items"),
        FaultKind::TooFewMatches(count, id) => {
            format!("must have at least {count} items that match {}", written(id))
        }
        FaultKind::TooManyMatches(count, id) => {
            format!("must have at most {count} items that match {}", written(id))
        }
        FaultKind::Not(SchemaId::ANY) => "must be left out".to_owned(),
        FaultKind::Not(id) => format!("must not match {}", written(id)),
        FaultKind::Union(union) => match wanted_members(judge, union, fault.subject) {
            Some(members) => format!("must have {members}"),
            None => format!("must be {}", alternatives(judge, union, fault.subject)),
        },
    }
}

fn path_to(target: Address, from: &Value) -> Option<Vec<String>> {
    if std::ptr::eq(from, target) {
        return Some(Vec::new());
    }
    let (step, mut path) = match from {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(at, item)| path_to(target, item).map(|path| (at.to_string(), path)))?,
        Value::Object(members) => members
            .iter()
            .find_map(|(name, member)| path_to(target, member).map(|path| (name.clone(), path)))?,
        _ => return None,
    };
    path.insert(0, step);
    Some(path)
}

fn branch_faults<'a>(judge: &mut Judge<'a>, branch: SchemaId, subject: Subject<'a>) -> Vec<Fault<'a>> {
    judge.faults(judge.schemas.get(branch), subject.next_level())
}

/// The faults in the branch that the value was most likely meant for. None if nothing points to one.
fn closest_branch<'a>(
    judge: &mut Judge<'a>,
    union: &'a Schema,
    subject: Subject<'a>,
) -> Option<Vec<Fault<'a>>> {
    if wanted_members(judge, union, subject).is_some() {
        return None;
    }
    let misses_shape = |fault: &Fault<'_>| {
        fault.subject.address() == subject.address()
            && matches!(fault.kind, FaultKind::Type(..) | FaultKind::Enum(_))
    };
    let (mut closest, mut least, mut shaped) = (None, (usize::MAX, usize::MAX), 0);
    for branch in &union.any_of {
        let faults = branch_faults(judge, *branch, subject);
        if faults.is_empty() || faults.iter().any(misses_shape) {
            continue;
        }
        shaped += 1;
        // A member with one allowed value is the tag that tells the branches apart, so it counts first.
        let wrong_tags = faults.iter().filter(|fault| matches!(fault.kind, FaultKind::Enum([_]))).count();
        let distance = (wrong_tags, faults.len());
        if distance < least {
            (closest, least) = (Some(faults), distance);
        }
    }
    let (wrong_tags, _) = least;
    closest.filter(|_| wrong_tags == 0 || shaped == 1)
}

/// What would satisfy a union whose branches only say which members are required.
fn wanted_members<'a>(judge: &mut Judge<'a>, union: &'a Schema, subject: Subject<'a>) -> Option<String> {
    let mut choices = Vec::new();
    for branch in union.any_of.iter().filter(|branch| **branch != SchemaId::NULL) {
        let mut names = Vec::new();
        for fault in branch_faults(judge, *branch, subject) {
            match fault.kind {
                FaultKind::Missing(member)
                    if !member.declared && fault.subject.address() == subject.address() =>
                {
                    names.push(format!("`{}`", member.name))
                }
                _ => return None,
            }
        }
        choices.push(names.join(" and "));
    }
    choices.truncate(LISTED_VALUES);
    (choices.len() > 1).then(|| choices.join(", or "))
}

fn alternatives<'a>(judge: &mut Judge<'a>, union: &'a Schema, subject: Subject<'a>) -> String {
    let describe = |branch: &SchemaId| {
        let faults = branch_faults(judge, *branch, subject);
        let fault = faults.iter().find(|fault| matches!(fault.kind, FaultKind::Enum(_))).or(faults.first())?;
        let expected = match fault.kind {
            FaultKind::Type(types, _) => one_of_types(types),
            FaultKind::Enum(values) => one_of_values(values),
            _ => return None,
        };
        Some(match path_to(fault.subject.address(), subject.value)?.as_slice() {
            [] => expected,
            path => format!("an object whose `{}` is {expected}", shorten(&path.join("/"), 100)),
        })
    };
    let mut described: Vec<String> = union.any_of.iter().filter_map(describe).take(LISTED_VALUES).collect();
    described.dedup();
    if described.is_empty() { "one of the forms in its schema".to_owned() } else { described.join(", or ") }
}

fn one_of_types(types: Types) -> String {
    types.names().collect::<Vec<_>>().join(" or ")
}

fn one_of_values(values: &[Node]) -> String {
    if let [only] = values {
        return only.to_json();
    }
    let listed: Vec<String> = values.iter().take(LISTED_VALUES).map(Node::to_json).collect();
    match values.len() - listed.len() {
        0 => format!("one of {}", listed.join(", ")),
        more => format!("one of {} and {more} more", listed.join(", ")),
    }
}
