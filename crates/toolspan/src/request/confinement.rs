//! Keeps each argument in its own place, and out of a pinned one, where no schema does that.
//!
//! Servers read names loosely: without case or punctuation, with brackets and dots as nesting, and from the query and
//! the body as one. So a name that the spec does not declare is refused if it could be read as a pinned one.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::path;
use crate::Tool;
use crate::json::pointer;
use crate::model::{ArgumentLocation as In, Body, Format, Layout, Parameter, Style};
use crate::prose::shorten;
use crate::schema::{Others, Schema, SchemaId, Schemas, Validator};
use crate::tool::{BODY, Signature};

pub(super) struct Confinement<'a> {
    tool: &'a Tool,
    schemas: &'a Schemas,
    signature: &'a Signature,
    /// The names of what the program fills, each as [`loosely`] reads it.
    reserved: Vec<String>,
}

impl<'a> Confinement<'a> {
    pub fn new(tool: &'a Tool, signature: &'a Signature) -> Self {
        let is_shown = |name: &str| signature.slots.iter().any(|slot| slot.name == name);
        let mut reserved = Vec::new();
        for slot in tool.every_slot().iter().filter(|slot| !is_shown(&slot.name) && !tool.is_read_only(slot))
        {
            reserved.extend([&slot.name].into_iter().chain(&slot.key).map(|name| loosely(name)));
        }
        // A pin that matches nothing in this tool counts too, since its spec may have left that argument out.
        for pin in tool.pins() {
            let last = pin.key.starts_with('/').then(|| pointer::segments(&pin.key).last()).flatten();
            reserved.push(loosely(last.as_deref().unwrap_or(&pin.key)));
        }
        Self { tool, schemas: &tool.api.spec.schemas, signature, reserved }
    }

    /// Whether an argument that the tool does not have may go into the body under this name.
    pub fn admits_member(&self, name: &str) -> bool {
        let Signature { slots, takes_unknown_members, .. } = self.signature;
        // `X-Note` is a slip for the argument `X_Note`, and no new member.
        let is_renamed = slots.iter().any(|slot| slot.key.as_deref() == Some(name));
        *takes_unknown_members && !is_renamed && !self.is_reserved(name)
    }

    /// `values` are what the model has given, before any pin has joined them. The error is the key of one of them,
    /// and a complaint about it.
    pub fn check(&self, values: &Value) -> Result<(), (String, String)> {
        for (at, parameter) in self.signature.inputs.parameters.iter().enumerate() {
            let key = at.to_string();
            self.parameter(parameter, &values[&key]).map_err(|complaint| (key, complaint))?;
        }
        match &self.signature.inputs.body {
            Some(body) => self.body(body, &values[BODY]).map_err(|complaint| (BODY.into(), complaint)),
            None => Ok(()),
        }
    }

    fn parameter(&self, parameter: &Parameter, value: &Value) -> Result<(), String> {
        let schema = self.schemas.get(parameter.schema);
        // A value that spans segments picks the route, and only its schema holds it to this operation.
        if path::may_span(self.tool, parameter) && !value.is_null() && !self.fits(schema, value) {
            return Err("may span segments of the path, so it must fit its schema".to_owned());
        }
        if spreads(parameter) { self.spread(parameter.schema, value) } else { Ok(()) }
    }

    fn body(&self, body: &Body, value: &Value) -> Result<(), String> {
        if matches!(body.format, Format::JsonLines(_)) && !value.is_array() && !value.is_null() {
            return Err("must be a list".to_owned());
        }
        let pinned: Vec<&[String]> = self.signature.pins_in_body().collect();
        self.object(self.signature.body_schema, value, &pinned)?;
        self.around_unmatched_pins(value)?;
        // A server that takes a list reads each item as it would a whole body.
        let item_schema = self.schemas.get(self.signature.body_schema).items.unwrap_or(SchemaId::ANY);
        for item in value.as_array().into_iter().flatten() {
            self.object(item_schema, item, &[])?;
        }
        for body in [body].into_iter().chain(body.alternatives()) {
            let (Format::Form(encodings) | Format::Multipart(encodings)) = &body.format else { continue };
            for (name, encoding) in &encodings.by_name {
                if encoding.style.is_some_and(is_spreading) {
                    let schema = self.schemas.get(body.schema).member_schema(name);
                    let member = &value[name.as_str()];
                    self.spread(schema, member)
                        .map_err(|complaint| format!("has a `{name}` that {complaint}"))?;
                }
            }
        }
        Ok(())
    }

    /// The objects in which a pin for other tools would stand, had this tool's spec listed its member.
    fn around_unmatched_pins(&self, body: &Value) -> Result<(), String> {
        let is_placed = |key: &str| self.signature.keys_pinned_in_body().any(|placed| placed == key);
        for pin in self.tool.pins().filter(|pin| pin.key.starts_with('/') && !is_placed(&pin.key)) {
            let path: Vec<String> = pointer::segments(&pin.key).map(String::from).collect();
            let Some((last, parents)) = path.split_last() else { continue };
            let (mut schema, mut object) = (self.schemas.get(self.signature.body_schema), body);
            for step in parents {
                schema = self.schemas.get(declared(self.schemas, schema, step).unwrap_or(SchemaId::ANY));
                object = &object[step];
            }
            let mut names = object.as_object().into_iter().flat_map(Map::keys);
            let is_pinned =
                |name: &&String| first_step(name) == loosely(last) || loosely(name) == loosely(last);
            if let Some(name) =
                names.find(|name| is_pinned(name) && declared(self.schemas, schema, name).is_none())
            {
                return Err(not_its_own(name));
            }
        }
        Ok(())
    }

    /// The members of an exploded object go out under their own names, beside the other arguments.
    fn spread(&self, id: SchemaId, value: &Value) -> Result<(), String> {
        let Some(members) = value.as_object() else { return Ok(()) };
        let schema = self.schemas.get(id);
        if !self.admits_objects(schema) {
            return Err("must not be an object, whose members would stand for other arguments".to_owned());
        }
        let is_parameter = |name: &str| {
            let first = first_step(name);
            self.signature.inputs.parameters.iter().any(|parameter| loosely(&parameter.name) == first)
        };
        for name in members.keys().filter(|name| declared(self.schemas, schema, name).is_none()) {
            if schema.others == Others::Forbidden || is_parameter(name) || self.is_reserved(name) {
                return Err(not_its_own(name));
            }
        }
        Ok(())
    }

    /// The body, or an object in it on the way to a pin. `pinned` are the paths of the pins from here on.
    fn object(&self, id: SchemaId, value: &Value, pinned: &[&[String]]) -> Result<(), String> {
        let schema = self.schemas.get(id);
        for (name, member) in value.as_object().into_iter().flatten() {
            let steps = || pinned.iter().filter_map(|path| path.split_first());
            let below: Vec<&[String]> =
                steps().filter(|(step, _)| *step == name).map(|(_, rest)| rest).collect();
            let declared = declared(self.schemas, schema, name);
            if below.iter().any(|rest| rest.is_empty()) {
                // The pin takes its place.
                continue;
            } else if !below.is_empty() {
                self.object(declared.unwrap_or(SchemaId::ANY), member, &below)?;
            } else if declared.is_none() {
                let is_step =
                    steps().any(|(step, _)| [loosely(name), first_step(name)].contains(&loosely(step)));
                if is_step || self.is_reserved(name) {
                    return Err(not_its_own(name));
                }
                self.undeclared(member)?;
            }
        }
        Ok(())
    }

    /// A server may take its values from a wrapper that the spec does not mention.
    fn undeclared(&self, value: &Value) -> Result<(), String> {
        for (name, member) in value.as_object().into_iter().flatten() {
            if self.is_reserved(name) {
                return Err(not_its_own(name));
            }
            self.undeclared(member)?;
        }
        value.as_array().into_iter().flatten().try_for_each(|item| self.undeclared(item))
    }

    /// Whether a server could read `name`, or a step of it, as that of something which the program fills.
    pub fn is_reserved(&self, name: &str) -> bool {
        // Parsers of multipart decode a name's percent signs, or its encoded words (RFC 2047), which may spell anything.
        let decoded = percent_decode_str(name).decode_utf8_lossy();
        let may_spell_any = name.contains("=?") && name.contains("?=");
        let mut readings = [name, &decoded].into_iter().chain(steps_of(&decoded)).map(loosely);
        may_spell_any
            || overrides_method(&decoded)
            || readings.any(|reading| self.reserved.contains(&reading))
    }

    fn admits_objects(&self, schema: &Schema) -> bool {
        let admits = |schema: &Schema| schema.evident_types().admits_value(&Value::Object(Map::new()));
        admits(schema)
            && (schema.any_of.is_empty() || schema.any_of.iter().any(|id| admits(self.schemas.get(*id))))
    }

    fn fits(&self, schema: &Schema, value: &Value) -> bool {
        schema.evident_types().admits_value(value)
            && Validator::new(schema.clone()).check(self.schemas, value, []).is_valid()
    }
}

/// Even a valid value may have members that its schema does not list. In a query or a form, such an `Owner` or
/// `owner[]` would stand beside a pinned `owner`, and the server may take either. The error is as for
/// [`Confinement::check`].
pub(super) fn check_lookalikes(
    tool: &Tool,
    signature: &Signature,
    values: &Value,
) -> Result<(), (String, String)> {
    let (schemas, parameters) = (&tool.api.spec.schemas, &signature.inputs.parameters);
    let pinned = signature.presets.iter().filter_map(|preset| match &preset.path[..] {
        [at] => Some(parameters.get(at.parse::<usize>().ok()?)?.name.as_str()),
        [_, member] => Some(member.as_str()),
        _ => None,
    });
    let pinned: Vec<&str> = pinned.collect();
    if pinned.is_empty() {
        return Ok(());
    }
    let is_lookalike = |name: &str| {
        let readings = [loosely(name), first_step(name)];
        !pinned.contains(&name) && pinned.iter().any(|pin| readings.contains(&loosely(pin)))
    };
    let check = |key: String, schema: SchemaId| {
        let mut names = values[&key].as_object().into_iter().flat_map(Map::keys);
        match names.find(|name| is_lookalike(name) && declared(schemas, schemas.get(schema), name).is_none())
        {
            Some(name) => Err((key, not_its_own(name))),
            None => Ok(()),
        }
    };
    for (at, parameter) in parameters.iter().enumerate().filter(|(_, parameter)| spreads(parameter)) {
        check(at.to_string(), parameter.schema)?;
    }
    match signature.inputs.body.as_ref().map(|body| &body.format) {
        Some(Format::Form(_) | Format::Multipart(_)) => check(BODY.into(), signature.body_schema),
        _ => Ok(()),
    }
}

/// The schema of the member that `schema`, or a branch of its union, lists under this name.
fn declared(schemas: &Schemas, schema: &Schema, name: &str) -> Option<SchemaId> {
    let branches = schema.any_of.iter().map(|branch| schemas.get(*branch));
    [schema].into_iter().chain(branches).find_map(|owner| Some(owner.member(name)?.schema))
}

/// Whether the members of its value go out under their own names.
fn spreads(parameter: &Parameter) -> bool {
    match &parameter.content {
        Some(format) => parameter.location == In::Querystring && matches!(format, Format::Form(_)),
        None => is_spreading(parameter.style),
    }
}

fn is_spreading(style: Style) -> bool {
    style.explode && matches!(style.layout, Layout::Form | Layout::Cookie | Layout::Matrix)
}

/// Rails and Laravel read `_method` as the request's method, and Slim `_METHOD`. PHP turns a dot into an underscore.
fn overrides_method(name: &str) -> bool {
    name.trim_start().starts_with(['_', '.']) && first_step(name) == "method"
}

fn not_its_own(name: &str) -> String {
    format!("cannot set `{}`, which belongs to another value", shorten(name, 100))
}

/// `a[b].c` is a path of three steps, and a name ends at a NUL in C.
fn steps_of(name: &str) -> impl Iterator<Item = &str> {
    name.split(['[', ']', '.', '\0']).filter(|step| !step.is_empty())
}

fn first_step(name: &str) -> String {
    loosely(steps_of(name).next().unwrap_or(name))
}

/// Letters and digits, in one case. Go's JSON reads `ſ` as `s`, which only its capital shows.
fn loosely(name: &str) -> String {
    let mut folded = name.to_uppercase().to_lowercase();
    folded.retain(char::is_alphanumeric);
    folded
}
