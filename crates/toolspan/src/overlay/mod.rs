//! OpenAPI Overlays 1.0 and 1.1: corrections that are kept apart from the spec which they correct.
//!
//! An action changes only the nodes on the way to its targets. The rest of the spec stays shared, and unread.

mod action;
mod budget;
mod edit;
mod query;
#[cfg(test)]
mod tests;

use action::{Action, Modifier};
pub(crate) use budget::Budget;
use edit::Editor;
use query::{Match, Query, Walk};
use url::Url;

use crate::document::{Document, Located, Place};
use crate::json::Node;
use crate::prose::shorten;
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Version {
    V1_0,
    V1_1,
}

pub(crate) struct Overlay {
    pub document: Document,
    version: Version,
}

/// What an overlay has made of a document.
pub(crate) struct Applied {
    pub document: Document,
    /// For each action that has matched nothing, its offset in `document` and what to say of it.
    pub unmatched: Vec<(u32, String)>,
}

/// Why an action cannot be carried out.
enum Fault {
    Invalid(String),
    PastLimit(String),
}

impl Overlay {
    pub fn read(document: Document) -> Result<Self> {
        let root = root_of(&document);
        let refuse = |located, message: &str| Err(Fault::invalid(message).at(&document, located));
        let Some(field) = root.get("overlay") else {
            let is_spec = root.get("openapi").or(root.get("swagger")).is_some();
            let cause = if is_spec { "it is a spec" } else { "it has no `overlay` field with its version" };
            return refuse(root, &format!("This is not an overlay: {cause}"));
        };
        let stated = field.node.spelling().unwrap_or_default();
        let mut numbers = stated.trim().split('.');
        let version = match (numbers.next(), numbers.next()) {
            (Some("1"), None | Some("0")) => Version::V1_0,
            (Some("1"), Some("1")) => Version::V1_1,
            _ => {
                let stated = shorten(&stated, 40);
                let message =
                    format!("Version `{stated}` is not supported; toolspan reads Overlay 1.0 and 1.1");
                return refuse(field, &message);
            }
        };
        action::refuse_repeated_keys(&document, root)?;
        let actions = root.get("actions");
        if actions.and_then(|actions| actions.node.as_array()).is_none() {
            return refuse(actions.unwrap_or(root), "An overlay must have a list of `actions`");
        }
        Ok(Self { document, version })
    }

    /// The document that it was written for. With no address of its own, it counts from the spec's.
    pub fn extends(&self, spec: Option<&Url>) -> Option<Url> {
        let written = self.document.root.get("extends")?.as_str()?;
        Url::options().base_url(self.document.url.as_ref().or(spec)).parse(written).ok()
    }

    pub fn apply(&self, target: &Document, budget: &Budget) -> Result<Applied> {
        let (mut root, start) = (target.root.clone(), target.end());
        let walk = Walk::new(&target.text, budget);
        let mut unmatched = Vec::new();
        for located in root_of(&self.document).get("actions").into_iter().flat_map(Located::items) {
            let action = Action::read(&self.document, located, start, budget)?;
            let idle = self.carry_out(&action, &mut root, &walk, budget);
            if let Some(query) = idle.map_err(|fault| fault.at(&self.document, located))? {
                unmatched.push((start.saturating_add(query.offset), unmatched_note(query, &root, &walk)));
            }
        }
        Ok(Applied { document: target.overlaid(root, &self.document), unmatched })
    }

    /// Leaves `spec` as it is, with a note that the file which the overlay `extends` is not among those read.
    pub fn pass_over(&self, spec: &Document) -> Applied {
        let offset = root_of(&self.document).get("extends").map_or(0, |field| field.place.offset);
        let note = "The overlay's `extends` names a file that no tool needs or that could not be read, so it changes nothing";
        let unmatched = vec![(spec.end().saturating_add(offset), note.to_owned())];
        Applied { document: spec.overlaid(spec.root.clone(), &self.document), unmatched }
    }

    /// Gives the query that has matched nothing, if there is one.
    fn carry_out<'a>(
        &self,
        action: &'a Action,
        root: &mut Node,
        walk: &Walk<'_>,
        budget: &Budget,
    ) -> Result<Option<&'a Query>, Fault> {
        let targets = walk.select(&action.target, root)?;
        if targets.is_empty() {
            return Ok(Some(&action.target));
        }
        let editor = Editor { version: self.version, budget, action };
        let paths = targets.into_iter().map(|target| target.path).collect();
        match &action.modifier {
            Modifier::Remove => editor.remove(root, paths)?,
            Modifier::Update(value) => editor.update(root, paths, value)?,
            Modifier::Copy(source) => {
                let value = match walk.select(source, root)?.as_slice() {
                    [] => return Ok(Some(source)),
                    [Match { node, .. }] => Node::clone(node),
                    several => {
                        let count = several.len();
                        return Err(Fault::invalid(format!(
                            "`copy` must match one value, but matches {count}"
                        )));
                    }
                };
                editor.update(root, paths, &value)?;
            }
            Modifier::None => {}
        }
        Ok(None)
    }
}

fn unmatched_note(query: &Query, root: &Node, walk: &Walk<'_>) -> String {
    let advice = query.advice(root, walk).map(|advice| format!(". {advice}")).unwrap_or_default();
    format!("The overlay's `{}` matches nothing{advice}", shorten(&query.written, 200))
}

fn root_of(document: &Document) -> Located<'_> {
    let offset = document.root.offset().unwrap_or_default();
    Located { node: &document.root, place: Place { document: 0, offset } }
}

impl Fault {
    fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    fn at(self, overlay: &Document, located: Located<'_>) -> Error {
        let error = match self {
            Self::Invalid(message) => Error::new(ErrorKind::InvalidOverlay, message),
            Self::PastLimit(message) => Error::new(ErrorKind::LimitExceeded, message),
        };
        error.at(overlay.locate(located.place.offset))
    }
}
