//! One action of an overlay, as it is written.

use foldhash::HashSet;

use super::query::Query;
use super::{Budget, Fault};
use crate::document::{Document, Located};
use crate::json::{Node, placed};
use crate::prose::shorten;
use crate::{Result, suggest};

const FIELDS: [&str; 5] = ["target", "description", "update", "copy", "remove"];

pub(super) struct Action {
    pub target: Query,
    pub modifier: Modifier,
    /// Where it stands, among the offsets of the document that it changes.
    pub offset: u32,
}

pub(super) enum Modifier {
    Remove,
    Update(Node),
    Copy(Query),
    None,
}

impl Action {
    /// In the document that it changes, the overlay's offsets count from `start`.
    pub fn read(overlay: &Document, action: Located<'_>, start: u32, budget: &Budget) -> Result<Self> {
        let refuse = |located, message: &str| Fault::invalid(message).at(overlay, located);
        let query = |name: &str, field: Located<'_>| {
            let written = field.node.as_text().ok_or_else(|| {
                Fault::invalid(format!("`{name}` must be a JSONPath query, such as $.info.title"))
            });
            let query = written.and_then(|written| Query::parse(written, field.place.offset));
            query.map_err(|fault| fault.at(overlay, field))
        };
        refuse_repeated_keys(overlay, action)?;
        let is_known = |key: &str| FIELDS.contains(&key) || key.starts_with("x-");
        if let Some((key, field)) = action.entries().find(|(key, _)| !is_known(key)) {
            let (shown, near) = (shorten(key, 40), suggest::did_you_mean(key, FIELDS));
            return Err(refuse(field, &format!("An overlay's action has no field `{shown}`{near}")));
        }
        let target = action.get("target");
        let target = target.ok_or_else(|| refuse(action, "An overlay's action must have a `target`"))?;
        let target = query("target", target)?;
        // A program that builds an overlay often leaves the fields that it does not use as null.
        let given = |key: &str| action.get(key).filter(|field| *field.node != Node::Null);
        let is_removal = match given("remove") {
            Some(field) => {
                field.node.as_flag().ok_or_else(|| refuse(field, "`remove` must be true or false"))?
            }
            None => false,
        };
        let modifier = match (action.get("update"), given("copy")) {
            _ if is_removal => Modifier::Remove,
            (_, Some(copy)) if given("update").is_some() => {
                return Err(refuse(copy, "An overlay's action cannot have both `update` and `copy`"));
            }
            (Some(update), None) => {
                // YAML's aliases may make it far larger than its text.
                budget.add(update.node, 0, 1).map_err(|fault| fault.at(overlay, update))?;
                Modifier::Update(moved(overlay, update, start)?)
            }
            (_, Some(copy)) => Modifier::Copy(query("copy", copy)?),
            (None, None) => Modifier::None,
        };
        let field = given("copy").or(action.get("update")).unwrap_or(action);
        Ok(Self { target, modifier, offset: start.saturating_add(field.place.offset) })
    }
}

/// Only the last would count, so a forgotten `-` would drop an action, or a careless paste a correction.
pub(super) fn refuse_repeated_keys(overlay: &Document, mapping: Located<'_>) -> Result<()> {
    let mut seen = HashSet::default();
    let Some((key, field)) = mapping.entries().find(|(key, _)| !seen.insert(*key)) else { return Ok(()) };
    let hint = if key == "target" { "; is a `-` missing before it?" } else { "" };
    Err(Fault::invalid(format!("`{}` stands twice in the overlay{hint}", shorten(key, 40)))
        .at(overlay, field))
}

/// A copy whose offsets count from `start`.
fn moved(overlay: &Document, value: Located<'_>, start: u32) -> Result<Node> {
    let text_at = |text: &str, located: Located<'_>| placed(text, start.saturating_add(located.place.offset));
    match value.node.read() {
        Node::String(text) => Ok(Node::String(text_at(text, value))),
        Node::Number(text) => Ok(Node::Number(text_at(text, value))),
        Node::Array(_) => value.items().map(|item| moved(overlay, item, start)).collect(),
        Node::Object(_) => {
            refuse_repeated_keys(overlay, value)?;
            value
                .entries()
                .map(|(key, member)| Ok((text_at(key, member), moved(overlay, member, start)?)))
                .collect()
        }
        other => Ok(other.clone()),
    }
}
