//! `file:NAME` among a call's values.
//!
//! A body's writers know nothing of references. Each is replaced by a short text, given as a model would give a file,
//! and the file is later streamed into the place where that text has landed.

mod body;
mod find;

use std::borrow::Cow;

pub(crate) use body::{Attachment, segments, with_markers, with_summaries};
pub(crate) use find::find;
use serde_json::Value;

use super::file::{File, OCTET_STREAM};
use super::values::{shown_path, step_into};
use crate::schema::Base64;
use crate::tool::Signature;

/// The strings of a call that start with `file:`.
#[derive(Default)]
pub(crate) struct References {
    /// Those that stand where a file can go.
    pub files: Vec<(Reference, Carrier)>,
    /// Those that stand where only text can go, although a model may well have meant a file.
    pub misplaced: Vec<Reference>,
}

pub(crate) struct Reference {
    /// The NAME of `file:NAME`.
    pub name: String,
    /// Among the call's values.
    path: Vec<String>,
}

/// How a file travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    /// As a whole body or a part, with its name and type.
    Upload,
    /// As a whole body of the type that the spec states.
    Body(Option<Base64>),
    /// As a string inside a body.
    String(Base64),
}

impl Reference {
    /// Its place, as the model would name it.
    pub fn argument(&self, signature: &Signature) -> String {
        shown_path(signature, &self.path)
    }
}

impl References {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.misplaced.is_empty()
    }

    /// The values that files will replace.
    pub(super) fn in_values<'a>(&self, values: &'a Value) -> impl Iterator<Item = &'a Value> {
        self.files.iter().filter_map(move |(reference, _)| reference.path.iter().try_fold(values, step_into))
    }

    /// `values` with an empty file for each reference, which is enough to tell whether they can be written.
    pub(super) fn set_aside<'a>(&self, values: &'a Value) -> Cow<'a, Value> {
        if self.files.is_empty() {
            return Cow::Borrowed(values);
        }
        let empty = self.files.iter().map(|(_, carrier)| carrier.value("", "file", OCTET_STREAM));
        Cow::Owned(self.replaced(values, empty))
    }

    fn replaced(&self, values: &Value, texts: impl Iterator<Item = String>) -> Value {
        let mut values = values.clone();
        for ((reference, _), text) in self.files.iter().zip(texts) {
            let place = reference.path.iter().try_fold(&mut values, |value, key| match value {
                Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
                _ => value.get_mut(key),
            });
            if let Some(place) = place {
                *place = text.into();
            }
        }
        values
    }
}

impl Carrier {
    /// The value that makes a writer put `text` where the content of such a file goes.
    fn value(self, text: &str, name: &str, media_type: &str) -> String {
        match self {
            Self::Upload => File::data_url(text.as_bytes(), Some(name), media_type),
            Self::Body(Some(Base64::DataUrl)) => Self::Body(None).value(
                &Self::String(Base64::DataUrl).value(text, name, media_type),
                name,
                media_type,
            ),
            Self::Body(_) => File::data_url(text.as_bytes(), None, OCTET_STREAM),
            Self::String(Base64::DataUrl) => format!("data:{media_type};base64,{text}"),
            Self::String(_) => text.to_owned(),
        }
    }
}
