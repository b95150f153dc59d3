//! A schema as the model is shown it: inlined, within the common ground of the providers, and only so deep.
//!
//! Whatever is left out makes the outline looser, never stricter, than the schema that arguments are checked by.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::tags::Tags;
use super::terse::terse;
use super::writer::CountingWriter;
use crate::json::Node;
use crate::prose;
use crate::schema::{Fact, Others, Pattern, Rule, Schema, SchemaId, Schemas, Types};

pub(super) const UNLIMITED: usize = usize::MAX / 2;
/// Gemini refuses schemas nested more than 32 deep.
pub(super) const DEEPEST: usize = 28;
pub(super) const TAKES_REFERENCE: &str = "Takes `file:NAME`.";
const LONGEST_NESTED_PROSE: usize = 300;
const LONGEST_EXAMPLE: usize = 60;
const LONGEST_DEFAULT: usize = 200;
/// A `maxLength` from here up is the size of a column, which a model's text seldom comes near.
const ROOMY_LENGTH: f64 = 5000.0;
/// The fewest letters and digits in a random id.
const OPAQUE_ID: usize = 16;
/// The most runs of letters or of digits in a text with a form, such as `20270105T120000Z`.
const RUNS_IN_A_FORM: usize = 4;
/// A description up to this long costs no more to repeat than to refer to.
const LONGEST_REPEATED: usize = 60;

/// How much of one argument is shown.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    /// Levels of members that are shown though they are optional.
    pub optional: usize,
    /// Levels of nesting within which required members are shown.
    pub required: usize,
    /// How many branches of a union show their required members beyond the first level.
    pub whole_branches: usize,
    /// Levels of members that keep their descriptions.
    pub prose: usize,
    pub examples: bool,
}

impl Extent {
    pub const ALL: Self = Self {
        optional: UNLIMITED,
        required: DEEPEST,
        whole_branches: UNLIMITED,
        prose: UNLIMITED,
        examples: true,
    };

    fn shows_member(self, is_required: bool, at: At) -> bool {
        at.level < self.optional || (is_required && at.nesting < self.required)
    }
}

#[derive(Clone, Copy)]
struct At {
    /// Members passed on the way here.
    level: usize,
    /// Schemas passed on the way here.
    nesting: usize,
}

/// What an argument says about itself, over what its schema says.
pub(super) struct Heading<'a> {
    pub description: Cow<'a, str>,
    pub example: Option<&'a Node>,
    pub deprecated: bool,
    /// For a branch, the values that stand for it in its union.
    pub tags: Option<Tags<'a>>,
}

pub(super) struct Overflow;

pub(super) struct Outline<'a> {
    pub writer: CountingWriter,
    pub allowance: usize,
    /// Whether a larger extent would show more members.
    pub is_trimmed: bool,
    /// Whether some list of values holds more than strings and numbers.
    pub has_odd_values: bool,
    /// Whether a file or base64 may be given by reference.
    pub takes_references: bool,
    schemas: &'a Schemas,
    extent: Extent,
    ancestors: Vec<usize>,
    said: HashSet<&'a str>,
    /// For a long description, the first argument that has it.
    described: HashMap<&'a str, &'a str>,
    /// How many constraints have been left out so far.
    omissions: usize,
}

impl<'a> Outline<'a> {
    pub fn new(schemas: &'a Schemas, writer: CountingWriter, allowance: usize) -> Self {
        let (is_trimmed, has_odd_values, ancestors, said, described, omissions) = Default::default();
        Self {
            writer,
            allowance,
            is_trimmed,
            has_odd_values,
            takes_references: false,
            schemas,
            extent: Extent::ALL,
            ancestors,
            said,
            described,
            omissions,
        }
    }

    pub fn argument(
        &mut self,
        schema: &'a Schema,
        heading: &Heading<'_>,
        extent: Extent,
    ) -> Result<(), Overflow> {
        self.extent = extent;
        self.schema(schema, schema.evident_types(), heading, At { level: 0, nesting: 0 })
    }

    /// The earlier argument that has the same description as the one called `name`.
    pub fn described_alike(&mut self, description: &'a str, name: &'a str) -> Option<&'a str> {
        let first = (description.len() > LONGEST_REPEATED)
            .then(|| *self.described.entry(description).or_insert(name));
        first.filter(|first| *first != name)
    }

    /// A subschema's own description, which is left out if it only repeats `name` or an earlier one.
    fn heading(&mut self, schema: &'a Schema, name: &str, at: At) -> Heading<'a> {
        let mut description = "";
        if at.level.max(1) <= self.extent.prose {
            description = prose::shorten(description_of(schema, name), LONGEST_NESTED_PROSE);
            if description.len() > LONGEST_REPEATED && !self.said.insert(description) {
                description = "";
            }
        }
        Heading {
            description: terse(description, name, schema),
            example: None,
            deprecated: false,
            tags: None,
        }
    }

    fn nested(&mut self, schema: &'a Schema, types: Types, name: &str, at: At) -> Result<(), Overflow> {
        let heading = self.heading(schema, name, at);
        self.schema(schema, types, &heading, At { nesting: at.nesting + 1, ..at })
    }

    fn branch(&mut self, union: &'a Schema, index: usize, at: At) -> Result<(), Overflow> {
        let schema = self.schemas.get(union.any_of[index]);
        let heading = Heading { tags: Tags::of_branch(union, index), ..self.heading(schema, "", at) };
        self.schema(schema, schema.evident_types(), &heading, At { nesting: at.nesting + 1, ..at })
    }

    fn unnamed(&mut self, id: SchemaId, at: At) -> Result<(), Overflow> {
        let schema = self.schemas.get(id);
        self.nested(schema, schema.evident_types(), "", at)
    }

    fn schema(
        &mut self,
        schema: &'a Schema,
        types: Types,
        heading: &Heading<'_>,
        at: At,
    ) -> Result<(), Overflow> {
        self.writer.open('{');
        self.types(types);
        self.description(schema, heading, at);
        self.constraints(schema, heading, at);
        if self.writer.spent > self.allowance {
            return Err(Overflow);
        }
        // A schema inside itself shows once more what it requires, and after that only its type.
        let repeats = self.ancestors.iter().filter(|ancestor| **ancestor == schema.identity()).count();
        let is_open = repeats > 1 || at.nesting >= DEEPEST.min(self.extent.required + 3);
        let (extent, was_trimmed) = (self.extent, self.is_trimmed);
        if repeats > 0 {
            self.extent.optional = extent.optional.min(at.level);
        }
        self.omissions += usize::from(is_open);
        self.ancestors.push(schema.identity());
        if !is_open {
            self.object(schema, heading, at)?;
            self.alternatives(schema, at)?;
        }
        // Several providers refuse an array without `items`.
        if types.contains(Types::ARRAY) {
            let ends = |id: &SchemaId| !self.schemas.get(*id).evident_types().contains(Types::ARRAY);
            let items = schema.items.filter(|id| !is_open || ends(id)).unwrap_or(SchemaId::ANY);
            self.writer.keyword("items");
            self.unnamed(items, if is_open { At { nesting: DEEPEST, ..at } } else { at })?;
        }
        self.ancestors.pop();
        if repeats > 0 {
            (self.extent, self.is_trimmed) = (extent, was_trimmed);
        }
        self.writer.close('}');
        Ok(())
    }

    fn description(&mut self, schema: &Schema, heading: &Heading<'_>, at: At) {
        let mut description = Cow::from(&*heading.description);
        // They are shown where the member's own `enum` would be. One that is not listed is needed all the same.
        if let Some(tags) = heading.tags.or_else(|| Tags::of(schema))
            && self.extent.shows_member(schema.member(tags.property).is_none_or(|member| member.required), at)
            && let Some(sentence) = tags.sentence(self.schemas, schema)
        {
            add_sentence(description.to_mut(), &sentence);
        }
        if self.takes_reference(schema) {
            add_sentence(description.to_mut(), TAKES_REFERENCE);
        } else if let Some(Pattern { source, portable: false }) = &schema.pattern {
            description = format!("{description} Pattern: {source}").into();
        }
        if !description.is_empty() {
            self.writer.keyword("description");
            self.writer.prose(description.trim_start());
        }
    }

    fn takes_reference(&self, schema: &Schema) -> bool {
        self.takes_references && schema.takes_file()
    }

    fn types(&mut self, types: Types) {
        let mut names = types.names();
        let Some(first) = names.next() else { return };
        self.writer.keyword("type");
        match names.next() {
            None => self.writer.term(first),
            Some(_) => {
                self.writer.open('[');
                for name in types.names() {
                    self.writer.term(name);
                }
                self.writer.close(']');
            }
        }
    }

    fn constraints(&mut self, schema: &Schema, heading: &Heading<'_>, at: At) {
        if let Some(values) = &schema.values {
            self.has_odd_values |=
                values.iter().any(|value| !matches!(value, Node::String(_) | Node::Number(_)));
            self.writer.keyword("enum");
            self.writer.open('[');
            for value in values.iter() {
                self.writer.value(value);
            }
            self.writer.close(']');
        }
        // A provider or a framework that enforces a length or a pattern would refuse a reference.
        let takes_reference = self.takes_reference(schema);
        for (fact, value) in
            schema.facts.iter().filter(|(fact, value)| is_worth_showing(schema, *fact, value))
        {
            if takes_reference && matches!(fact, Fact::MinLength | Fact::MaxLength) {
                self.omissions += 1;
                continue;
            }
            self.writer.keyword(fact.keyword());
            self.writer.value(value);
        }
        if schema.binary {
            self.writer.keyword("format");
            self.writer.term("binary");
        }
        match &schema.pattern {
            Some(Pattern { source, portable: true }) if !takes_reference => {
                self.writer.keyword("pattern");
                self.writer.word(source);
            }
            pattern => self.omissions += usize::from(pattern.is_some()),
        }
        let example = heading.example.or(schema.fact(Fact::Example)).and_then(Node::as_str);
        if let Some(example) = example.filter(|example| {
            self.extent.examples && at.level <= self.extent.prose && adds_something(example, schema, heading)
        }) {
            self.writer.keyword("examples");
            self.writer.open('[');
            self.writer.word(example);
            self.writer.close(']');
        }
        if schema.deprecated || heading.deprecated {
            self.writer.keyword("deprecated");
            self.writer.literal("true");
        }
    }

    fn object(&mut self, schema: &'a Schema, heading: &Heading<'_>, at: At) -> Result<(), Overflow> {
        let (schemas, extent) = (self.schemas, self.extent);
        let shows_optional = at.level < extent.optional;
        let is_shown = |required: bool| extent.shows_member(required, at);
        let shown = schema.members().iter().filter(|member| is_shown(member.required));
        let shown =
            shown.map(|member| (member, schemas.get(member.schema))).filter(|(_, schema)| !schema.read_only);
        let has_members = shown.clone().next().is_some();
        if has_members {
            self.writer.keyword("properties");
            self.writer.open('{');
            for (member, schema) in shown.clone() {
                self.writer.key(&member.name);
                self.nested(schema, schema.evident_types(), &member.name, At { level: at.level + 1, ..at })?;
            }
            self.writer.close('}');
            let mut required = shown.filter(|(member, _)| member.required).peekable();
            if required.peek().is_some() {
                self.writer.keyword("required");
                self.writer.open('[');
                for (member, _) in required {
                    self.writer.word(&member.name);
                }
                self.writer.close(']');
            }
        }
        let is_partial = !shows_optional && schema.members().iter().any(|member| !is_shown(member.required));
        self.is_trimmed |= is_partial;
        match schema.others {
            _ if is_partial || schema.has_pattern_members() => self.others(has_members.then_some("true")),
            Others::Allowed(SchemaId::ANY) => self.others(has_members.then_some("true")),
            Others::Allowed(others) => {
                self.writer.keyword("additionalProperties");
                self.unnamed(others, at)?;
            }
            Others::Forbidden if schema.any_of.is_empty() => self.others(Some("false")),
            // The members of its subtypes are welcome too, and so is a discriminator that only its union names.
            _ => {
                let lacks_tag = heading.tags.is_some_and(|tags| schema.member(tags.property).is_none());
                let takes_more = (schema.polymorphic || lacks_tag) && schema.any_of.is_empty();
                self.others((takes_more && has_members).then_some("true"))
            }
        }
        Ok(())
    }

    fn others(&mut self, flag: Option<&str>) {
        if let Some(flag) = flag {
            self.writer.keyword("additionalProperties");
            self.writer.literal(flag);
        }
    }

    fn alternatives(&mut self, schema: &'a Schema, at: At) -> Result<(), Overflow> {
        if !schema.prefix_items.is_empty() {
            self.list("prefixItems", &schema.prefix_items, at)?;
        }
        if !schema.any_of.is_empty() {
            self.union(schema, at)?;
        }
        if self.extent.optional == UNLIMITED {
            if !schema.all_of.is_empty() {
                self.list("allOf", &schema.all_of, at)?;
            }
            self.rules(&schema.rules, at)?;
        }
        Ok(())
    }

    fn list(&mut self, keyword: &str, ids: &[SchemaId], at: At) -> Result<(), Overflow> {
        self.writer.keyword(keyword);
        self.writer.open('[');
        ids.iter().try_for_each(|id| self.unnamed(*id, at))?;
        self.writer.close(']');
        Ok(())
    }

    fn union(&mut self, union: &'a Schema, at: At) -> Result<(), Overflow> {
        let (schemas, extent, branches) = (self.schemas, self.extent, &union.any_of);
        // With their members hidden, all the objects of a union look the same, and one stands for the rest.
        let hides_members = at.level >= extent.optional && at.nesting + 1 >= extent.required;
        let is_blank = |id: SchemaId| hides_members && schemas.get(id).evident_types() == Types::OBJECT;
        let first_blank = branches.iter().copied().find(|id| is_blank(*id));
        self.writer.keyword("anyOf");
        self.writer.open('[');
        for (index, id) in branches.iter().copied().enumerate() {
            if index == extent.whole_branches {
                self.extent.required = extent.required.min(at.nesting + 2);
            }
            match is_blank(id) {
                true if Some(id) == first_blank => self.unnamed(SchemaId::OBJECT, at)?,
                true => {}
                false => self.branch(union, index, at)?,
            }
        }
        self.writer.close(']');
        self.omissions += usize::from(first_blank.is_some());
        self.extent = extent;
        Ok(())
    }

    fn rules(&mut self, rules: &[Rule], at: At) -> Result<(), Overflow> {
        let (mark, omissions) = (self.writer.mark(), self.omissions);
        for group in rules.chunk_by(|a, b| a.keyword == b.keyword) {
            let keyword = group[0].keyword;
            let is_portable = |rule: &Rule| {
                rule.is_in_place() || rule.key.as_ref().is_none_or(|key| Pattern::is_portable(key))
            };
            // What is left unevaluated depends on parts that may not be shown.
            if group[0].is_for_unevaluated() || !group.iter().all(is_portable) {
                continue;
            }
            self.writer.keyword(keyword);
            let is_keyed = group[0].key.is_some();
            if is_keyed {
                self.writer.open('{');
            }
            for rule in if is_keyed { group } else { &group[..1] } {
                if let Some(key) = &rule.key {
                    self.writer.key(key);
                }
                let schema = self.schemas.get(rule.schema);
                self.nested(schema, schema.types, "", at)?;
            }
            if is_keyed {
                self.writer.close('}');
            }
        }
        if self.omissions > omissions && rules.iter().any(Rule::is_negating) {
            self.writer.rewind(mark);
        }
        Ok(())
    }
}

pub(super) fn add_sentence(description: &mut String, sentence: &str) {
    if !description.is_empty() {
        description.push_str(if description.ends_with(['.', '!', '?']) { " " } else { ". " });
    }
    description.push_str(sentence);
}

/// The schema's description or else its title, unless that only repeats `name`.
pub(super) fn description_of<'a>(schema: &'a Schema, name: &str) -> &'a str {
    let text = match (schema.description.plain(), &schema.title) {
        // The title of an object is the name of a class, which says nothing. That of a value is its meaning.
        ("", Some(title))
            if schema.members.is_none() && schema.any_of.is_empty() && schema.items.is_none() =>
        {
            title
        }
        (description, _) => description,
    };
    if repeats(text, name) { "" } else { text }
}

pub(super) fn repeats(text: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
    }
    text.len() <= name.len() + 8
        && text.is_ascii()
        && letters(text.strip_prefix("The ").unwrap_or(text)).eq(letters(name))
}

fn is_worth_showing(schema: &Schema, fact: Fact, value: &Node) -> bool {
    let is_machine_limit = |bound: f64| {
        bound.abs() >= 9e15 || [2_147_483_647.0, -2_147_483_648.0, 4_294_967_295.0].contains(&bound)
    };
    match fact {
        _ if schema.binary => false,
        // A misplaced bound still tells of a limit, as `maxLength` on a list does. This one tells nothing.
        Fact::UniqueItems if !schema.types.is_empty() && !schema.types.contains(Types::ARRAY) => false,
        Fact::Example => false,
        Fact::MaxLength => value.as_f64() < Some(ROOMY_LENGTH),
        Fact::Format => {
            !matches!(value.as_str(), Some("int32" | "int64" | "float" | "double" | "string" | ""))
                || schema.types == Types::STRING
        }
        Fact::Default => {
            *value != Node::Null
                && (value.spelling().map_or_else(|| value.to_json().len(), |text| text.len()))
                    <= LONGEST_DEFAULT
        }
        Fact::UniqueItems => value.as_flag() == Some(true),
        Fact::MinLength | Fact::MinItems | Fact::MinProperties => value.as_f64() > Some(0.0),
        _ => !value.as_f64().is_some_and(is_machine_limit),
    }
}

/// An example helps where it shows the form of a text that nothing else describes. A random id has no form, and a model
/// might send it.
fn adds_something(example: &str, schema: &Schema, heading: &Heading<'_>) -> bool {
    let is_described = schema.values.is_some()
        || schema.fact(Fact::Format).is_some()
        || schema.fact(Fact::Default).is_some();
    let has_form = example.bytes().any(|byte| !byte.is_ascii_alphabetic() && byte != b' ');
    let is_opaque = example.split(',').all(is_random_id)
        && (!example.contains(',') || heading.description.contains("omma"));
    let is_text = schema.types.contains(Types::STRING);
    is_text
        && has_form
        && !is_opaque
        && !is_described
        && example.len() <= LONGEST_EXAMPLE
        && !heading.description.contains(example)
}

fn is_random_id(text: &str) -> bool {
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    text.len() >= OPAQUE_ID
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !text.starts_with("0x")
        && runs.count() > RUNS_IN_A_FORM
}
