//! Reads options from JSON: toolspan's own keys in the caller's spelling, and the user's keys as they are.
//!
//! Errors give the option's path and the nearest known key, and never the value, which may be a secret.

use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor};
use serde_json::Value;

use super::Language;
use crate::{Error, Result, suggest};

/// How a host writes a function, so that a misspelt callback gets a suggestion like any other option.
const FUNCTION: &str = "\0function";

pub(crate) fn read<T: DeserializeOwned>(value: &Value, language: Language, path: &str) -> Result<T> {
    try_read(value, language, path).map_err(|fault| Error::option(fault.in_words_of(language)))
}

/// For values that are not options, whose reader words the error itself.
pub(crate) fn try_read<T: DeserializeOwned>(
    value: &Value,
    language: Language,
    path: &str,
) -> Result<T, Fault> {
    T::deserialize(Reader { value, language, path: path.to_owned() })
}

#[derive(Debug)]
pub(crate) struct Fault {
    /// Set by the innermost reader.
    pub path: Option<String>,
    /// Such as "must be a list".
    pub complaint: String,
}

impl Fault {
    fn in_words_of(&self, language: Language) -> String {
        let path = self.path.as_deref().unwrap_or_default();
        let (option, inside) = path.split_once('.').unwrap_or((path, ""));
        match language.flag(option) {
            Some(flag) if inside.is_empty() => format!("The option `{flag}` {}", self.complaint),
            Some(flag) => format!("`{inside}` in `{flag}` {}", self.complaint),
            None => self.to_string(),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_deref() {
            None | Some("") => write!(f, "The options {}", self.complaint),
            Some(path) => write!(f, "The option `{path}` {}", self.complaint),
        }
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(complaint: T) -> Self {
        Self { path: None, complaint: complaint.to_string() }
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let expected = expected.to_string();
        Self::custom(format_args!(
            "must be {}",
            match expected.as_str() {
                "a sequence" => "a list",
                "f64" => "a number",
                "u32" | "usize" => "a whole number, 0 or more",
                name if name == "a map" || name.starts_with("struct ") => "a mapping",
                name if name.starts_with("enum ") => "a string",
                other => other,
            }
        ))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format_args!(
            "must be one of {}{}",
            suggest::listed(known),
            suggest::did_you_mean(variant, known)
        ))
    }
}

struct Reader<'a> {
    value: &'a Value,
    language: Language,
    path: String,
}

impl<'a> Reader<'a> {
    fn child(&self, key: &str, value: &'a Value) -> Self {
        let path = if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) };
        Self { value, language: self.language, path }
    }

    fn place<T>(&self, result: Result<T, Fault>) -> Result<T, Fault> {
        result.map_err(|fault| Fault { path: fault.path.or_else(|| Some(self.path.clone())), ..fault })
    }
}

impl<'de> IntoDeserializer<'de, Fault> for Reader<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Declares methods that hand a number over as a machine's number, where `deserialize_any` keeps its digits.
macro_rules! as_machine_number {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            match (self.value.as_u64(), self.value.as_f64()) {
                (Some(whole), _) => self.place(visitor.visit_u64(whole)),
                (_, Some(number)) => self.place(visitor.visit_f64(number)),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.place(match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(number) => {
                number.deserialize_any(visitor).map_err(|_| de::Error::custom("cannot be a number"))
            }
            Value::String(text) if text == FUNCTION => Err(de::Error::custom("cannot be a function")),
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Array(items) => visitor.visit_seq(SeqDeserializer::new(
                items.iter().enumerate().map(|(at, item)| self.child(&at.to_string(), item)),
            )),
            Value::Object(entries) => visitor.visit_map(MapDeserializer::new(
                entries.iter().map(|(key, value)| (key.as_str(), self.child(key, value))),
            )),
        })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let Value::Object(entries) = self.value else {
            return self.place(Err(de::Error::invalid_type(Unexpected::Unit, &visitor)));
        };
        let mut known = Vec::new();
        for (key, value) in entries {
            let spelled = |field: &&&'static str| {
                field.starts_with(key.get(..1).unwrap_or("")) && self.language.spell(field) == *key
            };
            let Some(field) = fields.iter().find(spelled) else {
                let hosts = if name == "Options" { self.language.host_options() } else { &[] };
                let near = suggest::did_you_mean(
                    key,
                    fields.iter().chain(hosts).map(|field| self.language.spell(field)),
                );
                return self
                    .child(key, value)
                    .place(Err(de::Error::custom(format_args!("is unknown{near}"))));
            };
            // Null is the same as leaving an option out, except that a user with no `auth` must not get another's.
            if !value.is_null() || *field == "auth" {
                known.push((*field, self.child(key, value)));
            }
        }
        self.place(visitor.visit_map(MapDeserializer::new(known.into_iter())))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.place(match self.value {
            Value::String(variant) => visitor.visit_enum(variant.as_str().into_deserializer()),
            _ => Err(de::Error::invalid_type(Unexpected::Unit, &visitor)),
        })
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    /// Lets [`either`] look at the value and still hand it on, with its spelling and path.
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::Object(_) => visitor.visit_newtype_struct(self),
            Value::Number(_) => self.deserialize_u64(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    as_machine_number!(deserialize_u32 deserialize_u64 deserialize_f64);

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::Number(_) => self.deserialize_f64(visitor),
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u128 f32 char str bytes byte_buf unit unit_struct seq tuple
        tuple_struct map identifier ignored_any
    }
}

/// Reads a boolean or a number as `A`, and a string or a mapping as `B`.
pub(super) fn either<'de, D: Deserializer<'de>, A: DeserializeOwned, B: DeserializeOwned, T>(
    deserializer: D,
    expected: &'static str,
    first: fn(A) -> T,
    second: fn(B) -> T,
) -> Result<T, D::Error> {
    struct Either<A, B, T>(&'static str, fn(A) -> T, fn(B) -> T);

    impl<'de, A: DeserializeOwned, B: DeserializeOwned, T> Visitor<'de> for Either<A, B, T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(self.0)
        }

        fn visit_bool<E: de::Error>(self, flag: bool) -> Result<T, E> {
            A::deserialize(flag.into_deserializer())
                .map(self.1)
                .map_err(|_: E| E::invalid_type(Unexpected::Unit, &self))
        }

        fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
            A::deserialize(number.into_deserializer())
                .map(self.1)
                .map_err(|_: E| E::invalid_type(Unexpected::Unit, &self))
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            B::deserialize(text.into_deserializer())
                .map(self.2)
                .map_err(|_: E| E::invalid_type(Unexpected::Unit, &self))
        }

        fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
            B::deserialize(deserializer).map(self.2)
        }
    }

    deserializer.deserialize_newtype_struct("Either", Either(expected, first, second))
}
