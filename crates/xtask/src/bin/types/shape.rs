//! The few kinds of type that the core's JSON Schemas describe.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From the program to the core.
    In,
    Out,
    /// From the core, as plain data that the program may change and send back.
    Plain,
}

pub enum Shape {
    Any,
    /// A type of JSON Schema, by its name there.
    Simple(String),
    /// A path or URL, which each language also has a type for.
    Address,
    Named(String),
    Literals(Vec<String>),
    /// Literals that each language spells as it does its fields.
    FieldNames(Vec<String>),
    List(Box<Shape>),
    Map(Box<Shape>),
    Union(Vec<Shape>),
}

pub struct Field {
    pub name: String,
    pub about: String,
    pub shape: Shape,
}

pub enum Body {
    Record(Vec<Field>),
    Alias(Shape),
}

pub struct Declaration {
    pub name: String,
    pub about: String,
    pub direction: Direction,
    pub body: Body,
}

impl Declaration {
    pub fn read(name: &str, schema: &Value, direction: Direction) -> Self {
        let field = |(name, schema): (&String, &Value)| Field {
            name: name.clone(),
            about: about(schema),
            shape: Shape::read(schema),
        };
        let body = match schema["properties"].as_object() {
            Some(properties) => Body::Record(properties.iter().map(field).collect()),
            None => Body::Alias(Shape::read(schema)),
        };
        Self { name: name.to_owned(), about: about(schema), direction, body }
    }
}

fn about(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}

impl Shape {
    fn read(schema: &Value) -> Self {
        let of_type = |name: &Value| match name.as_str().unwrap_or_default() {
            "array" => Self::List(Self::read(&schema["items"]).into()),
            "object" => Self::Map(Self::read(&schema["additionalProperties"]).into()),
            "string" if schema["format"] == "uri-reference" => Self::Address,
            simple => Self::Simple(simple.to_owned()),
        };
        if let Some(reference) = schema["$ref"].as_str() {
            Self::Named(reference.trim_start_matches("#/$defs/").to_owned())
        } else if let Some(variants) = schema["oneOf"].as_array() {
            Self::Literals(variants.iter().map(|variant| variant["const"].to_string()).collect())
        } else if let Some(branches) = schema["anyOf"].as_array() {
            Self::Union(branches.iter().map(Self::read).collect())
        } else if let Some(names) = schema["type"].as_array() {
            Self::Union(names.iter().map(of_type).collect())
        } else {
            schema.get("type").map_or(Self::Any, of_type)
        }
    }
}
