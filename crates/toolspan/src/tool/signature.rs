//! What a tool takes: the arguments that the model gives, and the values that are filled in for it.

use std::sync::OnceLock;

use super::Tool;
use super::arguments::{self, BODY, BodyShape, Slot, Target};
use super::pins::{Pin, PinValue, Preset, drop_shadowed_members};
use super::supplied::{default_version, is_credential};
use super::{body, xml_text};
use crate::json::Text;
use crate::model::{Body, Inputs};
use crate::schema::{Member, Schema, SchemaId, Schemas, Types, Validator};

pub(crate) struct Signature {
    pub inputs: Inputs,
    pub shape: BodyShape,
    /// What the body may be, in any of its media types.
    pub body_schema: SchemaId,
    /// The member of a flat body that stands for a JSON Patch.
    pub json_patch_key: Option<Text>,
    /// Whether a call may go as the body's upload, if it has one.
    pub offers_upload: bool,
    /// Whether an argument that is none of the `slots` goes into the body under its own name.
    pub takes_unknown_members: bool,
    /// The body is XML text, and a pin names one of its members.
    pub has_pin_in_text: bool,
    pub slots: Vec<Slot>,
    /// In the order that they are applied, so that of two for one place the later wins.
    pub presets: Vec<Preset>,
    validator: OnceLock<Validator>,
    text_validator: OnceLock<Validator>,
}

impl Signature {
    pub fn new<'a>(tool: &'a Tool, mut inputs: Inputs, pins: impl Iterator<Item = &'a Pin> + Clone) -> Self {
        let schemas = &tool.api.spec.schemas;
        let pins = tool.api.template().into_iter().flat_map(|template| template.pins()).chain(pins);
        if inputs
            .body
            .as_ref()
            .is_some_and(|body| pins.clone().any(|pin| xml_text::is_pinned_by(schemas, body, pin)))
        {
            inputs.body = inputs.body.map(Body::into_text);
        }
        drop_shadowed_members(&mut inputs.parameters, schemas);
        let signature = Self::offering(tool, inputs, pins.clone(), true);
        if signature.upload_evades_a_pin(schemas) {
            return Self::offering(tool, signature.inputs, pins, false);
        }
        signature
    }

    fn offering<'a>(
        tool: &Tool,
        inputs: Inputs,
        pins: impl Iterator<Item = &'a Pin> + Clone,
        offers_upload: bool,
    ) -> Self {
        let (api, schemas) = (&tool.api, &tool.api.spec.schemas);
        let shape = BodyShape::of(inputs.body.as_ref(), schemas);
        let mut body_schema = body::offered_schema(&api.spec, &inputs, shape, offers_upload);
        let mut slots = arguments::slots(&inputs, shape, body_schema, schemas);
        let has_json_patch = inputs.body.as_ref().is_some_and(|body| body.json_patch.is_some());
        let names: Vec<Text> =
            slots.iter().filter(|_| has_json_patch).map(|slot| slot.name.clone()).collect();
        let mut presets: Vec<Preset> = Vec::new();
        slots.retain_mut(|slot| {
            let mut is_pinned = false;
            let whole_schema = slot.schema;
            for pin in pins.clone() {
                // A place that an earlier pin has taken out of the schema can still be pinned again.
                let inner = pin.claim(slot, &inputs, schemas).or_else(|| {
                    pin.claim(&mut Slot { schema: whole_schema, ..slot.clone() }, &inputs, schemas)
                });
                let Some(inner) = inner else { continue };
                is_pinned |= inner.is_empty() && !matches!(pin.value, PinValue::Preferred(_));
                let path: Vec<String> = slot.path().into_iter().chain(inner).collect();
                presets.retain(|earlier| earlier.path != path);
                presets.push(Preset { key: pin.key.clone(), path, value: pin.value.clone() });
            }
            if is_pinned {
                return false;
            }
            let (schema, key) = (schemas.get(slot.schema), slot.key.as_deref().unwrap_or_default());
            match (slot.target, schema.values.as_deref()) {
                (Target::Member { .. }, _) if schema.read_only => false,
                (Target::Member { .. }, _) if is_credential(tool, &inputs, slot) => {
                    body_schema = body::with_demand(schemas, body_schema, key, false);
                    false
                }
                (Target::Parameter(_), _) if is_credential(tool, &inputs, slot) => false,
                (Target::Parameter(_), Some([only])) if slot.required => {
                    presets.push(Preset {
                        key: key.to_owned(),
                        path: slot.path(),
                        value: PinValue::Value(only.to_value()),
                    });
                    false
                }
                (Target::Parameter(at), _) => {
                    slot.required =
                        slot.required && default_version(&inputs.parameters[at], schemas).is_none();
                    true
                }
                _ => true,
            }
        });
        let has_template = api.template().is_some_and(|template| template.body_source().is_some());
        let has_members = inputs.body.is_some() && shape != BodyShape::Whole && !has_template;
        let hides_a_pin = |body: &Body| pins.clone().any(|pin| xml_text::hides_place_of(schemas, body, pin));
        let mut signature = Self {
            has_pin_in_text: inputs.body.as_ref().is_some_and(hides_a_pin),
            takes_unknown_members: has_members && !tool.validates(),
            inputs,
            shape,
            body_schema,
            json_patch_key: None,
            offers_upload,
            slots,
            presets,
            validator: OnceLock::new(),
            text_validator: OnceLock::new(),
        };
        signature.offer_json_patch(schemas, &names);
        signature
    }

    /// The paths inside the body that a pin fixes.
    pub fn pins_in_body(&self) -> impl Iterator<Item = &[String]> {
        let paths =
            self.presets.iter().filter(|preset| preset.path[0] == BODY).map(|preset| &preset.path[1..]);
        paths.filter(|inner| !inner.is_empty())
    }

    /// Whether a pin fixes any part of the argument.
    pub fn has_pin_in(&self, slot: &Slot) -> bool {
        self.presets.iter().any(|preset| preset.path.starts_with(&slot.path()))
    }

    /// The keys of the pins that fix the body, or something in it.
    pub fn keys_pinned_in_body(&self) -> impl Iterator<Item = &str> {
        self.presets.iter().filter(|preset| preset.path[0] == BODY).map(|preset| preset.key.as_str())
    }

    /// Judges a call's values: an object of the parameters, by index, and the body.
    pub fn validator(&self) -> &Validator {
        self.validator.get_or_init(|| self.validator_with(self.body_schema))
    }

    /// The one for these values, in which the body may be XML text.
    pub fn validator_for(&self, values: &serde_json::Value) -> &Validator {
        if self.has_xml_text(values) {
            return self.text_validator.get_or_init(|| self.validator_with(SchemaId::STRING));
        }
        self.validator()
    }

    fn validator_with(&self, body_schema: SchemaId) -> Validator {
        let is_demanded =
            |index| self.slots.iter().any(|slot| slot.required && slot.target == Target::Parameter(index));
        let member =
            |name: &str, schema, required| Member { name: name.into(), schema, required, declared: true };
        let parameters = self.inputs.parameters.iter().enumerate();
        let parameters = parameters.map(|(at, p)| member(&at.to_string(), p.schema, is_demanded(at)));
        let body = self
            .inputs
            .body
            .iter()
            .map(|body| member(BODY, body_schema, body.required && self.shape != BodyShape::Absent));
        Validator::new(Schema {
            members: Some(parameters.chain(body).collect()),
            ..Schema::of(Types::OBJECT)
        })
    }

    /// The names that the object at `path` among a call's values may have.
    pub fn member_names<'a>(
        &'a self,
        schemas: &'a Schemas,
        path: &[String],
    ) -> impl Iterator<Item = &'a str> {
        let step = |schema: &Schema, key: &String| {
            schemas.get(schema.items.unwrap_or_else(|| schema.member_schema(key)))
        };
        path.iter().fold(&self.validator().root, step).members().iter().map(|member| member.name.as_str())
    }
}
