//! Whether two schemas, of two versions of a spec, mean the same; and if not, the nearest place where they differ.
//!
//! How a schema is written does not count: a component may be renamed, inlined or moved to another version of
//! OpenAPI. Each pair of subschemas is looked at once, however many tools lead to it.

use std::collections::{BTreeSet, VecDeque};
use std::mem::discriminant;

use foldhash::{HashMap, HashSet};

use crate::json::Node;
use crate::model::XmlConvention;
use crate::prose::shorten;
use crate::schema::{Member, Others, Schema, SchemaId, Schemas, Writer, Xml};

/// The keywords that say what a reader of an answer will find.
const STRUCTURE: [&str; 7] = ["type", "enum", "format", "additionalProperties", "items", "anyOf", "allOf"];

/// What counts at the top. Below it, everything does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Whole,
    /// Not the description, which has a row of its own.
    Argument,
    /// Not the members either, which are arguments.
    FlatBody,
}

/// What the schemas describe, which decides what counts at every level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Request,
    /// Only its structure, and not the words or the bounds.
    Answer,
    /// Nor its new members, which harm no reader.
    AnswerLosses,
}

#[derive(Clone)]
enum Cause<'a> {
    /// With the new schema.
    Here(String, &'a Schema),
    /// In the pair with this number, which is reached by this segment.
    Below(&'a str, usize),
}

pub(super) struct Comparer<'a> {
    old: &'a Schemas,
    new: &'a Schemas,
    purpose: Purpose,
    numbers: HashMap<(*const Schema, *const Schema, Scope, Option<XmlConvention>), usize>,
    /// For schemas that are written as XML, where hints and the order of members count too.
    xml: Option<XmlConvention>,
    causes: Vec<Option<Cause<'a>>>,
}

/// Two subschemas that stand in the same place, with the segment of a path that leads there.
struct ChildPair<'a> {
    segment: &'a str,
    old: SchemaId,
    new: SchemaId,
}

impl<'a> Comparer<'a> {
    pub fn new(old: &'a Schemas, new: &'a Schemas, purpose: Purpose) -> Self {
        Self { old, new, purpose, numbers: HashMap::default(), xml: None, causes: Vec::new() }
    }

    /// Says whether the schemas that are compared from now on are written as XML.
    pub fn for_xml(&mut self, convention: Option<XmlConvention>) -> &mut Self {
        self.xml = convention;
        self
    }

    /// What differs and where, with the new schema at that place.
    pub fn difference(&mut self, old: SchemaId, new: SchemaId, scope: Scope) -> Option<(String, &'a Schema)> {
        if let Some(what) = self.xml_difference(old, new, scope) {
            return Some((what, self.new.get(new)));
        }
        let (mut at, mut path) = (self.explore(old, new, scope), String::new());
        loop {
            match self.causes[at].as_ref()? {
                Cause::Below("", below) => at = *below,
                Cause::Below(segment, below) => {
                    path.extend(["/", shorten(segment, 100)]);
                    at = *below;
                }
                Cause::Here(what, there) if path.is_empty() => return Some((what.clone(), there)),
                Cause::Here(what, there) => return Some((format!("{what} at {path}"), there)),
            }
        }
    }

    /// Stands for a new schema and the place where it differs, in the spec's own words and not in ours.
    pub fn evidence(&self, new: SchemaId, there: Option<&Schema>) -> String {
        let mut writer = Writer::new(self.new);
        writer.schema(new).to_json() + &there.map(|there| writer.level(there).to_json()).unwrap_or_default()
    }

    /// Finds the pairs that differ in themselves, and then spreads that to those which lead to them. So a cycle
    /// differs only if something in it does.
    fn explore(&mut self, old: SchemaId, new: SchemaId, scope: Scope) -> usize {
        let (mut pending, mut differing) = (VecDeque::new(), VecDeque::new());
        let mut parents: HashMap<usize, Vec<(usize, &'a str)>> = HashMap::default();
        let root = self.number(old, new, scope, &mut pending);
        while let Some((at, old, new, scope)) = pending.pop_front() {
            match self.children(old, new, scope) {
                Err(what) => {
                    self.causes[at] = Some(Cause::Here(what, new));
                    differing.push_back(at);
                }
                Ok(children) => {
                    for ChildPair { segment, old, new } in children {
                        let below = self.number(old, new, Scope::Whole, &mut pending);
                        parents.entry(below).or_default().push((at, segment));
                        differing.extend(self.causes[below].is_some().then_some(below));
                    }
                }
            }
        }
        while let Some(below) = differing.pop_front() {
            for (parent, segment) in parents.remove(&below).unwrap_or_default() {
                if self.causes[parent].is_none() {
                    self.causes[parent] = Some(Cause::Below(segment, below));
                    differing.push_back(parent);
                }
            }
        }
        root
    }

    fn number(
        &mut self,
        old: SchemaId,
        new: SchemaId,
        scope: Scope,
        pending: &mut VecDeque<(usize, &'a Schema, &'a Schema, Scope)>,
    ) -> usize {
        let (old, new) = (self.old.get(old), self.new.get(new));
        *self.numbers.entry((old, new, scope, self.xml)).or_insert_with(|| {
            pending.push_back((self.causes.len(), old, new, scope));
            self.causes.push(None);
            self.causes.len() - 1
        })
    }

    /// The pairs one level down, or what differs at this one.
    fn children(&self, old: &'a Schema, new: &'a Schema, scope: Scope) -> Result<Vec<ChildPair<'a>>, String> {
        if let Some(keyword) = own_difference(old, new, scope, self.purpose) {
            return Err(format!("`{keyword}` differs"));
        }
        let mut children = if scope == Scope::FlatBody { Vec::new() } else { self.members(old, new)? };
        let others = |schema: &Schema| if let Others::Allowed(id) = schema.others { Some(id) } else { None };
        let listed = |schema: &'a Schema| {
            let parts = [&schema.prefix_items, &schema.any_of, &schema.all_of].into_iter().flatten().copied();
            parts.chain(schema.rules.iter().map(|rule| rule.schema))
        };
        let each = old.items.zip(new.items).into_iter().chain(others(old).zip(others(new)));
        children.extend(each.map(|(old, new)| ChildPair { segment: "*", old, new }));
        children.extend(listed(old).zip(listed(new)).map(|(old, new)| ChildPair { segment: "", old, new }));
        for ChildPair { segment, old, new } in &children {
            match self.xml_difference(*old, *new, Scope::Whole) {
                Some(what) if segment.is_empty() => return Err(what),
                Some(what) => return Err(format!("{what} in `{}`", shorten(segment, 100))),
                None => {}
            }
        }
        Ok(children)
    }

    /// Hints belong to the place where a schema is used, and not to the schema that it shares with other places.
    fn xml_difference(&self, old: SchemaId, new: SchemaId, scope: Scope) -> Option<String> {
        let convention = self.xml?;
        let sides = [(self.old, old), (self.new, new)];
        let [was, is] = sides.map(|(schemas, id)| {
            let hints = schemas.xml_hints(id);
            let is_named =
                scope == Scope::FlatBody || (convention == XmlConvention::Components && hints.is_reference);
            let name = hints.xml.name.clone().or(hints.component.filter(|_| is_named));
            (Xml { name, ..hints.xml }, hints.content)
        });
        if was != is {
            return Some(format!("`xml` is now {}", is.0.write()));
        }
        let [mut was, mut is] = sides.map(|(schemas, id)| {
            schemas.members_in_order(id).iter().map(|member| &member.name).collect::<Vec<_>>()
        });
        let known: HashSet<_> = was.iter().copied().collect();
        is.retain(|name| known.contains(name));
        let kept: HashSet<_> = is.iter().copied().collect();
        was.retain(|name| kept.contains(name));
        (was != is).then(|| "the order of the elements differs".to_owned())
    }

    /// A request has no read-only member, and an answer none that is write-only.
    fn members(&self, old: &'a Schema, new: &'a Schema) -> Result<Vec<ChildPair<'a>>, String> {
        let is_absent =
            |own: &Schema| if self.purpose == Purpose::Request { own.read_only } else { own.write_only };
        let sent = |schemas: &'a Schemas, schema: &'a Schema| {
            schema.members().iter().filter(move |member| !is_absent(schemas.get(member.schema)))
        };
        let mut before: HashMap<&str, &Member> =
            sent(self.old, old).map(|member| (member.name.as_str(), member)).collect();
        let said = |member: &Member, what: &str| format!("`{}` is {what}", shorten(&member.name, 100));
        let mut children = Vec::new();
        for member in sent(self.new, new) {
            match before.remove(member.name.as_str()) {
                None if self.purpose == Purpose::AnswerLosses => {}
                None => return Err(said(member, "new")),
                Some(was) if was.required != member.required => {
                    return Err(said(member, if member.required { "now required" } else { "now optional" }));
                }
                Some(was) => {
                    children.push(ChildPair { segment: &member.name, old: was.schema, new: member.schema })
                }
            }
        }
        old.members()
            .iter()
            .find(|member| before.contains_key(member.name.as_str()))
            .map_or(Ok(children), |gone| Err(said(gone, "gone")))
    }
}

/// The same for `1.0` and `1`.
fn meaning(value: &Node) -> String {
    value
        .as_f64()
        .filter(|number| number.abs() < 1e15)
        .map_or_else(|| value.to_json(), |number| number.to_string())
}

fn own_difference(old: &Schema, new: &Schema, scope: Scope, purpose: Purpose) -> Option<&'static str> {
    let rules = |schema: &Schema| {
        schema.rules.iter().map(|rule| (rule.keyword, rule.key.clone())).collect::<Vec<_>>()
    };
    let pattern = |schema: &Schema| schema.pattern.as_ref().map(|pattern| pattern.source.clone());
    let is_worded_anew = old.description.markup() != new.description.markup()
        && old.description.plain() != new.description.plain();
    let values = |schema: &Schema| {
        schema.values.as_ref().map(|values| values.iter().map(meaning).collect::<BTreeSet<_>>())
    };
    let openness = |schema: &Schema| match schema.others {
        // With no members of its own, an object is open whether or not it says so.
        Others::Allowed(SchemaId::ANY) if schema.members.is_none() => discriminant(&Others::Unstated),
        others => discriminant(&others),
    };
    let keywords = [
        ("type", old.evident_types() != new.evident_types() || old.nullable != new.nullable),
        ("enum", values(old) != values(new)),
        ("pattern", pattern(old) != pattern(new)),
        ("format", old.binary != new.binary),
        ("readOnly", old.read_only != new.read_only),
        ("deprecated", old.deprecated != new.deprecated),
        ("additionalProperties", openness(old) != openness(new)),
        (
            "items",
            old.items.is_some() != new.items.is_some() || old.prefix_items.len() != new.prefix_items.len(),
        ),
        ("discriminator", old.discriminator != new.discriminator),
        ("anyOf", old.any_of.len() != new.any_of.len()),
        ("allOf", old.all_of.len() != new.all_of.len() || rules(old) != rules(new)),
    ];
    let facts = old
        .facts
        .iter()
        .chain(&new.facts)
        .map(|(fact, _)| (fact.keyword(), old.fact(*fact).map(meaning) != new.fact(*fact).map(meaning)));
    let prose = [("description", is_worded_anew), ("title", old.members.is_none() && old.title != new.title)];
    let prose = prose.into_iter().filter(|_| scope == Scope::Whole);
    let mut differing = keywords.into_iter().chain(facts).chain(prose).filter(|(_, differs)| *differs);
    let counts = |keyword: &str| purpose == Purpose::Request || STRUCTURE.contains(&keyword);
    differing.find_map(|(keyword, _)| counts(keyword).then_some(keyword))
}
