//! An operation's inputs as flat arguments, each of which remembers where it goes.

use serde::Serialize;

use super::names::{self, TakenNames};
use crate::json::Text;
use crate::model::{ArgumentLocation, Body, Format, Inputs};
use crate::schema::{Others, Schema, SchemaId, Schemas, Types};

/// The key of the body among a call's values. A parameter's key is its index.
pub(crate) const BODY: &str = "body";

/// One argument of a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Argument {
    /// What the model calls it.
    pub name: String,
    /// Where it goes in the request.
    pub location: ArgumentLocation,
    /// Its name on the wire; none for a whole body.
    pub key: Option<String>,
    /// Whether every call must give it.
    pub required: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub name: Text,
    pub location: ArgumentLocation,
    pub key: Option<Text>,
    pub target: Target,
    pub required: bool,
    pub schema: SchemaId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Parameter(usize),
    /// A member of the body. `required` says whether a body, once there is one, needs it.
    Member {
        required: bool,
    },
    Body,
}

impl Slot {
    /// What it is among a call's checked values.
    pub fn value_in<'a>(&self, values: &'a serde_json::Value) -> Option<&'a serde_json::Value> {
        self.path().iter().try_fold(values, |value, key| value.get(key))
    }

    /// Where its value stands among a call's values.
    pub fn path(&self) -> Vec<String> {
        match self.target {
            Target::Parameter(index) => vec![index.to_string()],
            _ => [BODY].into_iter().chain(self.key.as_deref()).map(str::to_owned).collect(),
        }
    }

    /// Where it goes, such as `query:limit` or `body`. Unlike its name, this does not depend on other arguments.
    pub fn place(&self) -> String {
        match &self.key {
            Some(key) if self.location == ArgumentLocation::Header => {
                format!("header:{}", key.to_ascii_lowercase())
            }
            Some(key) => format!("{}:{key}", self.location.as_str()),
            None => BODY.to_owned(),
        }
    }

    pub fn to_argument(&self) -> Argument {
        let key = self.key.as_deref().map(str::to_owned);
        Argument { name: self.name.to_string(), location: self.location, key, required: self.required }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BodyShape {
    Absent,
    /// Its members are arguments.
    Flat,
    /// It is one argument.
    Whole,
}

impl BodyShape {
    pub fn of(body: Option<&Body>, schemas: &Schemas) -> Self {
        let Some(body) = body else { return Self::Absent };
        let schema: &Schema = schemas.get(body.schema);
        let is_object =
            (schema.evident_types() - Types::NULL) == Types::OBJECT && !matches!(body.format, Format::Binary);
        let is_open = matches!(schema.others, Others::Allowed(_)) || schema.has_pattern_members();
        if !is_object || is_open || schema.polymorphic || !schema.any_of.is_empty() {
            Self::Whole
        } else if schema.members().iter().any(|member| member.declared) {
            Self::Flat
        } else if schema.others == Others::Forbidden {
            Self::Absent
        } else {
            Self::Whole
        }
    }
}

/// Every input as an argument, the hidden ones too, so that no name depends on what is hidden.
pub(super) fn slots(
    inputs: &Inputs,
    shape: BodyShape,
    body_schema: SchemaId,
    schemas: &Schemas,
) -> Vec<Slot> {
    let slot = |key: &Text, location, target, required, schema| Slot {
        name: key.clone(),
        location,
        key: Some(key.clone()),
        target,
        required,
        schema,
    };
    let parameters = inputs.parameters.iter().enumerate();
    let mut slots: Vec<Slot> = parameters
        .map(|(at, p)| slot(&p.name, p.location, Target::Parameter(at), p.required, p.schema))
        .collect();
    match (&inputs.body, shape) {
        (Some(body), BodyShape::Flat) => {
            slots.extend(schemas.get(body_schema).members().iter().map(|member| {
                let target = Target::Member { required: member.required };
                slot(
                    &member.name,
                    ArgumentLocation::Body,
                    target,
                    member.required && body.required,
                    member.schema,
                )
            }))
        }
        (Some(body), BodyShape::Whole) => {
            slots.push(Slot {
                key: None,
                ..slot(&BODY.into(), ArgumentLocation::Body, Target::Body, body.required, body_schema)
            });
        }
        _ => {}
    }
    let takes_xml_text = inputs.body.as_ref().is_some_and(Body::is_xml) && shape == BodyShape::Flat;
    name(&mut slots, takes_xml_text);
    slots
}

/// A whole body has first call on its name, then the names that are legal as they are. XML that is given as text
/// counts as a whole body, unless a member has that name.
fn name(slots: &mut [Slot], takes_xml_text: bool) {
    let mut taken = TakenNames::default();
    if takes_xml_text
        && !slots.iter().any(|slot| slot.location == ArgumentLocation::Body && slot.name == BODY)
    {
        taken.claim(&BODY.into());
    }
    let others = match slots {
        [others @ .., body] if body.target == Target::Body => {
            taken.claim(&body.name);
            others
        }
        all => all,
    };
    let mut unnamed = Vec::new();
    for slot in others {
        let keeps_name = names::is_argument_name(&slot.name) && taken.claim(&slot.name);
        if !keeps_name {
            unnamed.push(slot);
        }
    }
    for slot in unnamed {
        if !names::is_argument_name(&slot.name) {
            slot.name = names::argument_name(&slot.name).into();
        }
        if taken.claim(&slot.name) {
            continue;
        }
        let with_location = names::suffixed(&slot.name, slot.location.as_str());
        slot.name =
            if taken.claim(&with_location) { with_location } else { taken.claim_numbered(&slot.name) };
    }
}
