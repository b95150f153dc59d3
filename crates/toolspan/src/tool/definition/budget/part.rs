//! The parts of a tool's schema that its budget left out: where they are, and each one with a budget of its own.
//!
//! A part is named by a path from an argument: a member by its name, a branch of a union by its number, and the
//! items of a list or the values of a map by `*`.

use foldhash::HashSet;
use serde_json::Value;

use super::super::outline::{DEEPEST, Extent, UNLIMITED, description_of};
use super::super::terse::terse;
use super::{FULL_TOKENS, Fitter, PER_TOKEN, Wording};
use crate::json::pointer;
use crate::prose::shorten;
use crate::schema::{Others, Schema, SchemaId, Schemas};
use crate::tool::{Slot, Target, Tool};
use crate::{Error, ErrorKind, Result, suggest};

const EACH: &str = "*";

/// A schema as it is shown, and what that leaves out.
#[derive(Default)]
pub(crate) struct SchemaExcerpt {
    pub schema: Value,
    /// The paths of the places that have more structure than is shown.
    pub cut: Vec<String>,
    pub has_cut_prose: bool,
}

impl Tool {
    /// The schema of all the arguments, as in the tool's definition.
    pub(crate) fn whole(&self) -> SchemaExcerpt {
        let schema: Value = serde_json::from_str(self.input_schema()).unwrap_or_default();
        let mut survey = Survey::new(self);
        for slot in &self.signature().slots {
            let shown = &schema["properties"][slot.name.as_str()];
            if let Target::Parameter(at) = slot.target {
                let prose = self.signature().inputs.parameters[at].description.plain();
                survey.compare_prose(prose, survey.schemas.get(slot.schema), shown);
            }
            survey.compare(slot.schema, shown, &below("", &slot.name));
        }
        SchemaExcerpt { schema, ..survey.part }
    }

    /// The schema at `path`, such as `/address/lines/*`. The first slash may be left out.
    pub(crate) fn part(&self, path: &str) -> Result<SchemaExcerpt> {
        let path = format!("/{}", path.trim_matches('/'));
        let slot = self.slot_at(&path)?;
        let schemas = &self.api.spec.schemas;
        let budget = FULL_TOKENS * PER_TOKEN;
        let slots = std::slice::from_ref(&slot);
        let fitter = Fitter { tool: self, schemas, slots, reading: &[], budget, wording: Wording::Verbatim };
        let extent = |optional, required, prose| Extent { optional, required, prose, ..Extent::ALL };
        // The part's own members are shown at any cost, or there would be no way to the rest.
        let least = extent(usize::from(schemas.get(slot.schema).members.is_some()), 0, 0);
        let fitting = [
            Extent::ALL,
            extent(3, DEEPEST, 3),
            extent(2, DEEPEST, 2),
            extent(1, DEEPEST, 1),
            extent(1, 0, 1),
        ];
        let mut attempts = fitting.into_iter().map(|extent| (extent, budget)).chain([(least, UNLIMITED)]);
        let shown = attempts.find_map(|(extent, allowance)| fitter.write(|_| extent, allowance).ok());
        let mut around: Value =
            shown.and_then(|shown| serde_json::from_str(&shown.schema).ok()).unwrap_or_default();
        let schema = around["properties"][slot.name.as_str()].take();
        let mut survey = Survey::new(self);
        survey.compare(slot.schema, &schema, &path);
        Ok(SchemaExcerpt { schema, ..survey.part })
    }

    /// The place at `path`, as if it were an argument. It starts from the model's arguments, so no pin shows.
    fn slot_at(&self, path: &str) -> Result<Slot> {
        let (schemas, slots) = (&self.api.spec.schemas, &self.signature().slots);
        let missing = |key: &str, near: String| {
            let (name, key, path) = (self.name(), shorten(key, 100), shorten(path, 200));
            Error::new(ErrorKind::InvalidArguments, format!("`{name}` has no `{key}` in `{path}`{near}"))
        };
        let mut keys = pointer::segments(path);
        let name = keys.next().unwrap_or_default();
        let argument = slots.iter().find(|slot| slot.name == *name);
        let argument = argument.ok_or_else(|| {
            missing(&name, suggest::did_you_mean(&name, slots.iter().map(|slot| &slot.name)))
        })?;
        keys.try_fold(argument.clone(), |outer, key| {
            let known = reachable(schemas, outer.schema);
            let found = known.iter().find(|child| child.key == key);
            let near = || suggest::did_you_mean(&key, known.iter().map(|child| &child.key));
            let schema = found.ok_or_else(|| missing(&key, near()))?.schema;
            let target = Target::Member { required: false };
            Ok(Slot { name: "".into(), key: None, target, schema, ..outer })
        })
    }
}

struct Child {
    key: String,
    schema: SchemaId,
    /// Where it stands in its parent's JSON Schema.
    pointer: String,
    is_member: bool,
}

fn below(path: &str, key: &str) -> String {
    let mut path = path.to_owned();
    pointer::push(&mut path, key);
    path
}

fn children(schemas: &Schemas, schema: &Schema) -> Vec<Child> {
    let child = |key: &str, schema, pointer| Child { key: key.to_owned(), schema, pointer, is_member: false };
    let members = schema.members().iter().filter(|member| !schemas.get(member.schema).read_only);
    let mut all: Vec<Child> = members
        .map(|member| Child {
            is_member: true,
            ..child(&member.name, member.schema, below("/properties", &member.name))
        })
        .collect();
    all.extend(schema.items.map(|items| child(EACH, items, "/items".to_owned())));
    if let Others::Allowed(others) = schema.others {
        all.push(child(EACH, others, "/additionalProperties".to_owned()));
    }
    let lists = [("anyOf", &schema.any_of), ("allOf", &schema.all_of), ("prefixItems", &schema.prefix_items)];
    let listed = lists.into_iter().flat_map(|(keyword, ids)| {
        ids.iter().enumerate().map(move |(at, id)| (*id, format!("/{keyword}/{at}")))
    });
    all.extend(listed.enumerate().map(|(number, (id, pointer))| child(&number.to_string(), id, pointer)));
    all.extend(schema.rules.iter().filter(|rule| !rule.is_for_unevaluated()).map(|rule| {
        let pointer = below("", rule.keyword);
        match &rule.key {
            Some(key) => child(&format!("{}:{key}", rule.keyword), rule.schema, below(&pointer, key)),
            None => child(rule.keyword, rule.schema, pointer),
        }
    }));
    all
}

/// The children of a schema, then those of its items and branches, so that a path may leave those steps out.
fn reachable(schemas: &Schemas, id: SchemaId) -> Vec<Child> {
    let mut all = children(schemas, schemas.get(id));
    let mut seen = HashSet::from_iter([id]);
    let mut at = 0;
    while let Some(child) = all.get(at) {
        if !child.is_member && seen.insert(child.schema) {
            all.extend(children(schemas, schemas.get(child.schema)));
        }
        at += 1;
    }
    all
}

/// Walks what is shown beside the whole schema.
struct Survey<'a> {
    schemas: &'a Schemas,
    /// A description that recurs is shown only once.
    said: HashSet<&'a str>,
    part: SchemaExcerpt,
}

impl<'a> Survey<'a> {
    fn new(tool: &'a Tool) -> Self {
        Self { schemas: &tool.api.spec.schemas, said: HashSet::default(), part: SchemaExcerpt::default() }
    }

    fn compare_prose(&mut self, prose: &'a str, schema: &Schema, shown: &Value) {
        // A shorter one may have been left out for only repeating its name.
        const WORTH_ASKING: usize = 40;
        let missing =
            terse(prose, "", schema).len().saturating_sub(shown["description"].as_str().map_or(0, str::len));
        self.part.has_cut_prose |= self.said.insert(prose) && missing > WORTH_ASKING;
    }

    fn compare(&mut self, id: SchemaId, shown: &Value, path: &str) {
        let schema = self.schemas.get(id);
        self.compare_prose(description_of(schema, ""), schema, shown);
        // Where one branch stands for several, those that are shown no longer line up with their numbers.
        let has_every_branch = shown["anyOf"].as_array().map_or(0, Vec::len) == schema.any_of.len();
        let mut lacks_members = false;
        for child in children(self.schemas, schema) {
            let is_aligned = has_every_branch || !child.pointer.starts_with("/anyOf/");
            match shown.pointer(&child.pointer).filter(|shown| is_aligned && shown.is_object()) {
                Some(shown) => self.compare(child.schema, shown, &below(path, &child.key)),
                None if child.is_member => lacks_members = true,
                None if child.schema == SchemaId::ANY => {}
                None => self.part.cut.push(below(path, &child.key)),
            }
        }
        if lacks_members {
            self.part.cut.push(path.to_owned());
        }
    }
}
