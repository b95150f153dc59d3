//! Arguments, and the Rust types that an operation may take them as.

use std::borrow::Cow;
use std::mem::take;

use serde_json::Value;
use toolspan::{Content, Result, Source};

use crate::{Handle, Object, Type, wrong_type};

/// An argument. Text and bytes are borrowed where the language allows that.
pub enum Input<'a> {
    None,
    Bool(bool),
    Number(f64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    Handle(Handle),
    /// The items of a list, or the fields of a record in their order.
    List(Vec<Input<'a>>),
}

impl Input<'_> {
    /// For one that must outlive the value that it was read from.
    pub fn into_owned(self) -> Input<'static> {
        match self {
            Self::None => Input::None,
            Self::Bool(flag) => Input::Bool(flag),
            Self::Number(number) => Input::Number(number),
            Self::Text(text) => Input::Text(text.into_owned().into()),
            Self::Bytes(bytes) => Input::Bytes(bytes.into_owned().into()),
            Self::Handle(handle) => Input::Handle(handle),
            Self::List(items) => Input::List(items.into_iter().map(Input::into_owned).collect()),
        }
    }
}

pub(crate) trait FromInput<'a>: Sized {
    const TYPE: Type;

    /// It may move text or bytes out of `input`, to spare a copy.
    fn read(input: &'a mut Input<'_>) -> Result<Self>;
}

/// Reads a type that has one variant of [`Input`].
macro_rules! from_input {
    ($rust:ty, $crossing:expr, $variant:pat => $value:expr) => {
        impl<'a> FromInput<'a> for $rust {
            const TYPE: Type = $crossing;

            fn read(input: &'a mut Input<'_>) -> Result<Self> {
                let $variant = input else { return Err(wrong_type()) };
                Ok($value)
            }
        }
    };
}

from_input!(bool, Type::Bool, Input::Bool(flag) => *flag);
from_input!(usize, Type::Integer, Input::Number(number) => *number as usize);
from_input!(f64, Type::Float, Input::Number(number) => *number);
from_input!(&'a str, Type::Text, Input::Text(text) => text);
from_input!(String, Type::Text, Input::Text(text) => take(text).into_owned());
from_input!(&'a [u8], Type::Bytes, Input::Bytes(bytes) => bytes);
from_input!(Vec<u8>, Type::Bytes, Input::Bytes(bytes) => take(bytes).into_owned());

impl<'a> FromInput<'a> for Content<'a> {
    const TYPE: Type = Type::Content;

    fn read(input: &'a mut Input<'_>) -> Result<Self> {
        match input {
            Input::Text(text) => Ok(Content::Text(text)),
            Input::Bytes(bytes) => Ok(Content::Bytes(bytes)),
            _ => Err(wrong_type()),
        }
    }
}

const SOURCE_FIELDS: &[&str] = &["text", "address", "file_url"];

/// It does not cross as JSON text, since the spec in it would then be escaped and unescaped.
impl FromInput<'_> for Source {
    const TYPE: Type = Type::Record { name: "SourceRecord", fields: SOURCE_FIELDS };

    fn read(input: &mut Input<'_>) -> Result<Self> {
        let values = Vec::<Option<String>>::read(input)?;
        let record = Value::from_iter(SOURCE_FIELDS.iter().copied().zip(values));
        serde_json::from_value(record).map_err(|_| wrong_type())
    }
}

impl<'a, T: Object> FromInput<'a> for &'a T {
    const TYPE: Type = Type::Handle(T::NAME);

    fn read(input: &'a mut Input<'_>) -> Result<Self> {
        let Input::Handle(handle) = input else { return Err(wrong_type()) };
        handle.get()
    }
}

impl<'a, T: FromInput<'a>> FromInput<'a> for Option<T> {
    const TYPE: Type = Type::Optional(&T::TYPE);

    fn read(input: &'a mut Input<'_>) -> Result<Self> {
        if matches!(input, Input::None) { Ok(None) } else { T::read(input).map(Some) }
    }
}

impl<'a, T: FromInput<'a>> FromInput<'a> for Vec<T> {
    const TYPE: Type = Type::List(&T::TYPE);

    fn read(input: &'a mut Input<'_>) -> Result<Self> {
        let Input::List(items) = input else { return Err(wrong_type()) };
        items.iter_mut().map(T::read).collect()
    }
}
