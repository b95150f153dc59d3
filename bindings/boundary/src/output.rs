//! Results, and the Rust types that an operation may give them as.

use std::borrow::Cow;

use toolspan::Result;

use crate::{Handle, Object, StepRecord, Type};

/// What an operation gives.
pub enum Output<'a> {
    None,
    Bool(bool),
    Integer(usize),
    Text(String),
    Bytes(Cow<'a, [u8]>),
    Handle(Handle),
    Step(Box<StepRecord>),
}

pub(crate) trait IntoOutput<'a> {
    const TYPE: Type;

    fn into_output(self) -> Result<Output<'a>>;
}

/// Writes a type that has one variant of [`Output`].
macro_rules! into_output {
    ($rust:ty, $crossing:expr, $value:pat => $variant:expr) => {
        impl<'a> IntoOutput<'a> for $rust {
            const TYPE: Type = $crossing;

            fn into_output(self) -> Result<Output<'a>> {
                let $value = self;
                Ok($variant)
            }
        }
    };
}

into_output!((), Type::None, () => Output::None);
into_output!(bool, Type::Bool, flag => Output::Bool(flag));
into_output!(usize, Type::Integer, number => Output::Integer(number));
into_output!(String, Type::Text, text => Output::Text(text));
into_output!(&'a [u8], Type::Bytes, bytes => Output::Bytes(bytes.into()));
into_output!(StepRecord, Type::Step, step => Output::Step(step.into()));

impl<'a, T: Object> IntoOutput<'a> for T {
    const TYPE: Type = Type::Handle(T::NAME);

    fn into_output(self) -> Result<Output<'a>> {
        Ok(Output::Handle(Handle::new(self)))
    }
}

impl<'a, T: IntoOutput<'a>> IntoOutput<'a> for Option<T> {
    const TYPE: Type = Type::Optional(&T::TYPE);

    fn into_output(self) -> Result<Output<'a>> {
        self.map_or(Ok(Output::None), T::into_output)
    }
}

impl<'a, T: IntoOutput<'a>> IntoOutput<'a> for Result<T> {
    const TYPE: Type = T::TYPE;

    fn into_output(self) -> Result<Output<'a>> {
        self?.into_output()
    }
}
