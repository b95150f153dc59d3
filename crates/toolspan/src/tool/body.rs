//! A body as the model is offered it: one schema for all the media types that a call may go as.

use super::Signature;
use super::arguments::{BODY, BodyShape, Slot, Target};
use super::pins::has_place;
use crate::json::{Node, Text};
use crate::model::{ArgumentLocation, Body, Inputs, PatchFormat};
use crate::openapi::Spec;
use crate::prose::Prose;
use crate::schema::{Fact, Member, Patch, Schema, SchemaId, Schemas, Types};

/// The schema of the body, short of its JSON Patch, which a pin may yet rule out.
pub(super) fn offered_schema(
    spec: &Spec,
    inputs: &Inputs,
    shape: BodyShape,
    offers_upload: bool,
) -> SchemaId {
    let Some(body) = &inputs.body else { return SchemaId::ANY };
    let schemas = &spec.schemas;
    let (mut schema, patch) = (body.schema, patch_of(inputs, schemas));
    if let Some(upload) = body.upload.as_ref()
        && offers_upload
        && shape == BodyShape::Flat
    {
        schema = with_upload(spec, schema, upload.schema, patch.is_none());
    }
    if body.patch == Some(PatchFormat::Json) && is_free_form(schemas.get(schema)) {
        return operations(schemas);
    }
    // A merge patch that is no object would replace all that it is sent to.
    if body.is_merged() && is_free_form(schemas.get(schema)) {
        schema = schemas.both(schema, SchemaId::OBJECT);
    }
    let Some(patch) = patch else { return schema };
    let partial = schemas.as_patch(schema, patch);
    // Without its mask, an update would clear all that it leaves out.
    match mask_member(schemas.get(schema)).filter(|mask| mask.required) {
        Some(mask) => with_demand(schemas, partial, &mask.name, true),
        None => partial,
    }
}

/// How the body changes an object. None for one that must have all that its schema requires.
pub(crate) fn patch_of(inputs: &Inputs, schemas: &Schemas) -> Option<Patch> {
    let body = inputs.body.as_ref()?;
    if body.patch == Some(PatchFormat::Strategic) {
        return Some(Patch::Strategic);
    }
    if body.is_merged() {
        return Some(Patch::Merge);
    }
    let has_mask = inputs.parameters.iter().any(|parameter| is_update_mask(&parameter.name))
        || mask_member(schemas.get(body.schema)).is_some();
    (body.is_partial || has_mask || body.json_patch.is_some()).then_some(Patch::Partial)
}

fn mask_member(body: &Schema) -> Option<&Member> {
    body.members().iter().find(|member| is_update_mask(&member.name))
}

fn is_update_mask(name: &str) -> bool {
    const NAMES: [&str; 3] = ["updateMask", "update_mask", "update-mask"];
    // A mask may be spread out, as in `updateMask.fieldPaths`.
    let name = name.split('.').next().unwrap_or_default();
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

fn is_free_form(schema: &Schema) -> bool {
    Types::OBJECT.contains(schema.evident_types()) && schema.children().next().is_none()
}

/// What the model must know about a patch, and its schema cannot say.
pub(super) fn patch_advice(body: &Body) -> Option<&'static str> {
    match body.patch? {
        PatchFormat::Json => None,
        PatchFormat::Merge => {
            Some("Give only what changes. Null deletes a member, and a list replaces the whole list.")
        }
        PatchFormat::Strategic => Some(
            "Give only what changes. Null deletes a member. Lists with a merge key, such as containers by name, \
             are merged; other lists are replaced.",
        ),
    }
}

/// The members of both media types. One is required only if both require it, since a call goes as either.
fn with_upload(spec: &Spec, usual: SchemaId, upload: SchemaId, is_whole: bool) -> SchemaId {
    let (usual, upload) = (spec.schemas.get(usual), spec.schemas.get(upload));
    let only_in_upload = upload.members().iter().filter(|own| member_of(usual, &own.name).is_none());
    let mut members = Vec::new();
    for member in usual.members().iter().chain(only_in_upload) {
        let (in_json, in_upload) = (member_of(usual, &member.name), member_of(upload, &member.name));
        let mut schema = member.schema;
        if let Some(file) = in_upload.filter(|file| spec.holds_file(file.schema)) {
            schema = or_file(spec, schema, file.schema);
        }
        let required = [in_json, in_upload].map(|twin| twin.is_some_and(|twin| twin.required));
        match required {
            [true, false] if is_whole => {
                schema = with_advice(&spec.schemas, "Required without a file.", schema)
            }
            [false, true] if is_whole => schema = with_advice(&spec.schemas, "Required with a file.", schema),
            _ => {}
        }
        members.push(Member { schema, required: required == [true, true], ..member.clone() });
    }
    spec.schemas.add(Schema { members: Some(members.into()), ..usual.clone() })
}

/// The schema with `advice` at the start of its description, which is the last part to be cut.
fn with_advice(schemas: &Schemas, advice: &str, id: SchemaId) -> SchemaId {
    let schema = schemas.get(id);
    let description = format!("{advice} {}", schema.description.markup());
    schemas.add(Schema { description: Prose::new(description.trim_end().into()), ..schema.clone() })
}

/// The schema of an object that must have this member, or need not.
pub(super) fn with_demand(schemas: &Schemas, id: SchemaId, name: &str, required: bool) -> SchemaId {
    let schema = schemas.get(id);
    let mut members = schema.members().to_vec();
    for member in members.iter_mut().filter(|member| member.name == name) {
        member.required = required;
    }
    schemas.add(Schema { members: Some(members.into()), ..schema.clone() })
}

fn member_of<'a>(schema: &'a Schema, name: &str) -> Option<&'a Member> {
    schema.members().iter().find(|member| member.name == name)
}

/// A member that is a file in multipart. In JSON it may be something else, such as a URL.
fn or_file(spec: &Spec, in_json: SchemaId, file: SchemaId) -> SchemaId {
    if spec.holds_file(in_json) {
        return with_advice(&spec.schemas, "A file's content, as text or a data URL.", in_json);
    }
    let stated = spec.schemas.get(in_json);
    let either = Schema { any_of: vec![in_json, file], read_only: stated.read_only, ..Schema::default() };
    with_advice(&spec.schemas, "A data URL uploads a file.", spec.schemas.add(either))
}

impl Signature {
    /// An upload with no place for a pin may take the same value in another, such as a `metadata` part.
    pub(super) fn upload_evades_a_pin(&self, schemas: &Schemas) -> bool {
        let Some(body) = &self.inputs.body else { return false };
        let Some(upload) = body.upload.as_ref().filter(|upload| upload.schema != body.schema) else {
            return false;
        };
        self.pins_in_body().any(|path| !has_place(schemas, upload.schema, path))
    }

    /// Lets the model give a JSON Patch, unless that could reach a pinned place. `names` are those of all inputs.
    pub(super) fn offer_json_patch(&mut self, schemas: &Schemas, names: &[Text]) {
        let Some(json_patch) = self.inputs.body.as_ref().and_then(|body| body.json_patch.as_ref()) else {
            return;
        };
        if self.pins_in_body().next().is_some() {
            return;
        }
        let list = if json_patch.schema == SchemaId::ANY { operations(schemas) } else { json_patch.schema };
        let described = |text: &str| {
            schemas.add(Schema { description: Prose::new(text.into()), ..schemas.get(list).clone() })
        };
        if self.shape == BodyShape::Whole {
            let any_of = vec![self.body_schema, described("A JSON Patch.")];
            self.body_schema = schemas.add(Schema { any_of, ..Schema::default() });
            if let Some(whole) = self.slots.iter_mut().find(|slot| slot.target == Target::Body) {
                whole.schema = self.body_schema;
            }
        } else if let Some(name) =
            [BODY, "json_patch"].map(Text::from).into_iter().find(|name| !names.contains(name))
        {
            self.add_json_patch_member(
                schemas,
                name,
                described("A JSON Patch, in place of the body's other arguments."),
            );
        }
    }

    /// The members of a flat body are arguments, so the list must be one too.
    fn add_json_patch_member(&mut self, schemas: &Schemas, name: Text, schema: SchemaId) {
        let object = schemas.get(self.body_schema);
        let member = Member { name: name.clone(), schema, required: false, declared: true };
        let members = object.members().iter().cloned().chain([member]).collect();
        self.body_schema = schemas.add(Schema { members: Some(members), ..object.clone() });
        self.json_patch_key = Some(name.clone());
        self.slots.push(Slot {
            key: Some(name.clone()),
            name,
            location: ArgumentLocation::Body,
            target: Target::Member { required: false },
            required: false,
            schema,
        });
    }
}

/// A JSON Patch by RFC 6902, for specs that name the media type and do not describe it.
fn operations(schemas: &Schemas) -> SchemaId {
    let verbs = ["add", "remove", "replace", "move", "copy", "test"].map(Node::from);
    let verb = schemas.add(Schema { values: Some(verbs.into()), ..Schema::of(Types::STRING) });
    let pointer = schemas
        .add(Schema { facts: vec![(Fact::Format, "json-pointer".into())], ..Schema::of(Types::STRING) });
    let members = [
        ("op", verb, true),
        ("path", pointer, true),
        ("value", SchemaId::ANY, false),
        ("from", pointer, false),
    ]
    .map(|(name, schema, required)| Member { name: name.into(), schema, required, declared: true });
    let operation = schemas.add(Schema { members: Some(members.into()), ..Schema::of(Types::OBJECT) });
    schemas.add(Schema { items: Some(operation), ..Schema::of(Types::ARRAY) })
}
