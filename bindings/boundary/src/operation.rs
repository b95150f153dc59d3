//! A function that the hosts can call, with the signature from which their types are generated.

use std::panic::{AssertUnwindSafe, catch_unwind};

use toolspan::{Error, ErrorKind, Result};

use crate::{Caller, Input, Output};

/// The type of a parameter or a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    None,
    Bool,
    Integer,
    Float,
    /// Half a surrogate pair in it is read as U+FFFD.
    Text,
    Bytes,
    /// A whole document, as text or as bytes.
    Content,
    /// With the [name](crate::Object::NAME) of what it holds.
    Handle(&'static str),
    /// Each of its fields is text, or is left out.
    Record {
        name: &'static str,
        fields: &'static [&'static str],
    },
    Optional(&'static Type),
    List(&'static Type),
    /// A [`StepRecord`](crate::StepRecord).
    Step,
}

pub struct Parameter {
    pub name: &'static str,
    pub takes: Type,
}

pub struct Operation {
    /// In snake_case.
    pub name: &'static str,
    /// Its doc comment.
    pub about: &'static str,
    pub parameters: &'static [Parameter],
    pub returns: Type,
    pub(crate) body: for<'a> fn(Caller, &'a mut [Input<'_>]) -> Result<Output<'a>>,
}

impl Operation {
    /// `inputs` has one for each parameter. A panic is an `internal` error, but for the wasm, which traps.
    pub fn run<'a>(&self, caller: Caller, inputs: &'a mut [Input<'_>]) -> Result<Output<'a>> {
        let run = move || {
            // Moved, so that the output may borrow from them.
            let inputs = inputs;
            (self.body)(caller, inputs)
        };
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
            let message = format!("toolspan's core failed in `{}`. This is a bug in toolspan", self.name);
            Err(Error::new(ErrorKind::Internal, message))
        })
    }
}

/// Defines the functions that it is given, and lists them in `OPERATIONS`.
///
/// Each takes a [`Caller`], and then any of the types in `input.rs`. It gives any of those in `output.rs`.
macro_rules! operations {
    ($(
        $(#[doc = $about:literal])*
        fn $name:ident($caller:tt: Caller $(, $parameter:ident: $takes:ty)* $(,)?) $(-> $returns:ty)? $body:block
    )*) => {
        $(
            #[allow(clippy::too_many_arguments, reason = "only plain values cross, so none can be grouped")]
            fn $name($caller: Caller $(, $parameter: $takes)*) $(-> $returns)? $body
        )*

        #[allow(unused_parens, reason = "they are `()` for a function that returns nothing")]
        pub const OPERATIONS: &[$crate::Operation] = {
            use $crate::{input::FromInput, output::IntoOutput};
            &[$($crate::Operation {
                name: stringify!($name),
                about: concat!($($about),*),
                parameters: &[$(
                    $crate::Parameter { name: stringify!($parameter), takes: <$takes as FromInput>::TYPE }
                ),*],
                returns: <($($returns)?) as IntoOutput>::TYPE,
                body: |caller, inputs| {
                    let [$($parameter),*] = inputs else { return Err($crate::wrong_type()) };
                    $name(caller $(, FromInput::read($parameter)?)*).into_output()
                },
            }),*]
        };
    };
}

pub(crate) use operations;

#[cfg(test)]
mod tests {
    use super::*;

    operations!(
        fn divide(_: Caller, dividend: usize, divisor: Option<usize>) -> usize {
            dividend / divisor.unwrap_or(1)
        }
    );

    fn run(inputs: &mut [Input<'_>]) -> Result<usize, ErrorKind> {
        match OPERATIONS[0].run(Caller::JAVASCRIPT, inputs) {
            Ok(Output::Integer(quotient)) => Ok(quotient),
            Ok(_) => panic!("it gave no integer"),
            Err(error) => Err(error.kind()),
        }
    }

    #[test]
    fn arguments_arrive_in_order() {
        assert_eq!(run(&mut [Input::Number(6.0), Input::Number(2.0)]), Ok(3));
        assert_eq!(run(&mut [Input::Number(6.0), Input::None]), Ok(6));
    }

    #[test]
    fn wrong_arguments_are_misuse() {
        assert_eq!(run(&mut [Input::Number(6.0)]), Err(ErrorKind::Misuse));
        assert_eq!(run(&mut [Input::Text("6".into()), Input::None]), Err(ErrorKind::Misuse));
    }

    #[test]
    fn a_panic_is_an_internal_error() {
        assert_eq!(run(&mut [Input::Number(6.0), Input::Number(0.0)]), Err(ErrorKind::Internal));
    }
}
