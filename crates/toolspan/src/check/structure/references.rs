//! The references that the walk meets. Loading has judged those that tools need; this judges the rest.

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use url::Url;

use super::table::ObjectType;
use super::{Walk, rules, wording};
use crate::check::loading::MEND_REFERENCE;
use crate::document::{Located, Note, Place, Unresolved};
use crate::{DiagnosticCode, FindingCode as Code, address};

pub(super) struct References<'a> {
    judged: HashSet<Place>,
    unfetched: HashSet<Url>,
    followed: HashSet<(Place, *const ObjectType)>,
    /// What lies in other documents, with the reference to it and what it should be.
    pending: Vec<(Located<'a>, &'a str, &'static ObjectType)>,
}

impl References<'_> {
    pub fn new(notes: &[Note]) -> Self {
        let about_references = notes.iter().filter(|(_, code, _)| {
            matches!(code, DiagnosticCode::BrokenReference | DiagnosticCode::UnfetchedReference)
        });
        let judged = about_references.map(|(place, ..)| *place).collect();
        Self { judged, unfetched: HashSet::default(), followed: HashSet::default(), pending: Vec::new() }
    }
}

impl<'a> Walk<'a> {
    /// `holder` has a `$ref`, which should lead to an object of this type.
    pub(super) fn reference(&mut self, holder: Located<'a>, object_type: &'static ObjectType) {
        let Some(reference) = holder.str("$ref") else { return };
        match self.documents.lookup(reference, holder.place) {
            // The walk comes to all of the root document by itself.
            Ok(target) if target.place.document == 0 => {}
            Ok(target) => {
                if self.references.followed.insert((target.place, object_type)) {
                    self.references.pending.push((target, reference, object_type));
                }
            }
            Err(_) if self.references.judged.contains(&holder.place) => {}
            Err(Unresolved::Broken) => self.flag(Code::UnusedBrokenReference, holder, &|_| {
                let message =
                    format!("{} leads nowhere, though no tool needs it", wording::quoted(reference));
                (message, MEND_REFERENCE.to_owned())
            }),
            // That the spec's own files are left unread where no tool needs them is nothing to put right.
            Err(Unresolved::Lacking(url)) if reference.contains("://") => {
                let shown = address::display(&url);
                if self.references.unfetched.insert(url) {
                    self.flag(Code::UnfetchedReference, holder, &|_| {
                        (
                            format!("{shown} was not fetched, so this reference is not checked"),
                            "To have it checked, copy what it refers to into the spec".to_owned(),
                        )
                    });
                }
            }
            Err(_) => {}
        }
    }

    pub(super) fn referenced_documents(&mut self) {
        while let Some((target, reference, object_type)) = self.references.pending.pop() {
            let fragment = reference.split_once('#').map_or("", |(_, fragment)| fragment);
            self.start = match fragment {
                "" | "/" => String::new(),
                path if path.starts_with('/') => percent_decode_str(path).decode_utf8_lossy().into_owned(),
                _ => self.documents.locate(target.place).pointer,
            };
            // `true` is a schema too, and loading has noted any other value that a tool cannot use.
            if target.is_object() {
                self.value(target, rules::referenced_shape(object_type));
            }
        }
    }
}
