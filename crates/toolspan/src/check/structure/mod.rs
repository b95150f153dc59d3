//! Holds a spec to the tables in [`rules`].

mod objects;
mod references;
mod rules;
mod spelling;
mod table;
mod values;
mod wording;

use foldhash::HashSet;
use table::{ObjectType, Shape};

use super::report::Wording;
use super::{FindingCode, Report, Severity};
use crate::Location;
use crate::document::{Documents, Located, Note, Place};
use crate::json::pointer;
use crate::openapi::Version;

/// Gives the places that have an error, and those of the objects that hold them.
pub(super) fn check(
    documents: &Documents,
    version: Version,
    notes: &[Note],
    report: &mut Report,
) -> HashSet<Place> {
    let root = documents.root();
    let mut walk = Walk {
        documents,
        version,
        report,
        is_known_dialect: root.str("jsonSchemaDialect").is_none_or(rules::is_known_dialect),
        start: String::new(),
        trail: Vec::new(),
        owner: root.place,
        seen: HashSet::default(),
        flawed: HashSet::default(),
        references: references::References::new(notes),
    };
    walk.value(root, Shape::Object(&rules::DOCUMENT));
    walk.referenced_documents();
    walk.flawed
}

/// It recurses only into what is nested, which is limited. What references lead to waits in a list.
struct Walk<'a> {
    documents: &'a Documents,
    version: Version,
    report: &'a mut Report,
    is_known_dialect: bool,
    /// The pointer at which this part of the walk began, and the way from there.
    start: String,
    trail: Vec<Segment<'a>>,
    /// The innermost of the standard's objects.
    owner: Place,
    /// Aliases and references lead to one object many times.
    seen: HashSet<(usize, *const ObjectType)>,
    flawed: HashSet<Place>,
    references: references::References<'a>,
}

#[derive(Clone, Copy)]
enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Walk<'a> {
    fn within(&mut self, segment: Segment<'a>, visit: impl FnOnce(&mut Self)) {
        self.trail.push(segment);
        visit(self);
        self.trail.pop();
    }

    /// `describe` is given what to call the value that the walk is at.
    fn flag(&mut self, code: FindingCode, located: Located<'_>, describe: &dyn Fn(&str) -> Wording) {
        if code.severity() == Severity::Error {
            self.flawed.extend([located.place, self.owner]);
        }
        self.report.add_at(code, located.place, || {
            // An offset alone cannot tell a list's item from its first field.
            let mut pointer = self.start.clone();
            for segment in &self.trail {
                match segment {
                    Segment::Key(key) => pointer::push(&mut pointer, key),
                    Segment::Index(index) => pointer::push(&mut pointer, &index.to_string()),
                }
            }
            (
                Location { pointer, ..self.documents.locate(located.place) },
                describe(&wording::subject(&self.trail)),
            )
        });
    }
}
