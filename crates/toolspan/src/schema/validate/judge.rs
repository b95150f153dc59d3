//! What each keyword demands of a value.

use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::bounds;
use super::fault::{Address, Fault, FaultKind, Role, Subject};
use crate::json::is_among;
use crate::limits;
use crate::schema::{Fact, Others, Rule, Schema, SchemaId, Schemas, Types};

/// An answer that took fewer steps than this is cheaper to find again than to keep.
const WORTH_KEEPING: usize = 32;

pub(super) struct Judge<'a> {
    pub schemas: &'a Schemas,
    /// Branches that overlap ask the same questions of a value's parts, at every level of it.
    answers: HashMap<(*const Schema, Address, u8), Answer>,
    steps: usize,
    /// Whether something has passed unchecked, such as a pattern that does not compile.
    has_waived: bool,
    /// Strings that stand for a file's content, of which no length or pattern can be demanded.
    stand_ins: HashSet<Address>,
}

#[derive(Clone, Copy)]
struct Answer {
    is_valid: bool,
    has_waived: bool,
}

impl<'a> Judge<'a> {
    pub fn new(schemas: &'a Schemas) -> Self {
        Self::with_stand_ins(schemas, [])
    }

    pub fn with_stand_ins(schemas: &'a Schemas, stand_ins: impl IntoIterator<Item = &'a Value>) -> Self {
        let stand_ins = stand_ins.into_iter().map(std::ptr::from_ref).collect();
        Self { schemas, answers: HashMap::default(), steps: 0, has_waived: false, stand_ins }
    }

    /// Every fault, with a union that fails counting as one.
    pub fn faults(&mut self, schema: &'a Schema, subject: Subject<'a>) -> Vec<Fault<'a>> {
        let mut walk = Walk { judge: self, faults: Some(Vec::new()), seen: HashSet::default() };
        let _ = walk.typed(schema, schema.evident_types(), subject);
        walk.faults.unwrap_or_default()
    }

    /// Whether a branch of a union, or the schema of a part, admits the value.
    pub fn admits(&mut self, id: SchemaId, subject: Subject<'a>) -> bool {
        let schema = self.schemas.get(id);
        self.steps = self.steps.wrapping_add(1);
        schema.evident_types().admits_value(subject.value) && self.answer(schema, subject).is_valid
    }

    /// Whether the value meets the condition of an `if` or a `not`, whose keywords imply no type. None if it may
    /// only have passed for a part that is not enforced.
    pub fn meets(&mut self, id: SchemaId, subject: Subject<'a>) -> Option<bool> {
        let schema = self.schemas.get(id);
        if !schema.types.admits_value(subject.value) {
            return Some(false);
        }
        let answer = self.answer(schema, subject);
        (!answer.is_valid || !answer.has_waived).then_some(answer.is_valid)
    }

    fn answer(&mut self, schema: &'a Schema, subject: Subject<'a>) -> Answer {
        let question = (std::ptr::from_ref(schema), subject.address(), subject.level);
        if let Some(&answer) = self.answers.get(&question) {
            self.has_waived |= answer.has_waived;
            return answer;
        }
        let (start, had_waived) = (self.steps, std::mem::take(&mut self.has_waived));
        let mut walk = Walk { judge: self, faults: None, seen: HashSet::default() };
        let is_valid = walk.keywords(schema, subject).is_continue();
        let answer = Answer { is_valid, has_waived: self.has_waived };
        self.has_waived |= had_waived;
        if self.steps.wrapping_sub(start) >= WORTH_KEEPING {
            self.answers.insert(question, answer);
        }
        answer
    }

    /// The subschemas that a value must fit as well as `schema`, besides one branch of its union.
    pub fn also_applying(&mut self, schema: &'a Schema, subject: Subject<'a>) -> Vec<SchemaId> {
        let mut applying = schema.all_of.clone();
        if let Some(condition) = schema.rule("if")
            && let Some(is_met) = self.meets(condition, subject.next_level())
        {
            applying.extend(schema.rule(if is_met { "then" } else { "else" }));
        }
        for Rule { key, schema, .. } in schema.rules_named("dependentSchemas") {
            if key.as_ref().is_some_and(|key| subject.value.get(key.as_str()).is_some()) {
                applying.push(*schema);
            }
        }
        applying
    }

    /// The schemas under `patternProperties` for a member of this name. A pattern that cannot be run takes any
    /// member, and demands nothing of it.
    pub fn matching(&self, schema: &'a Schema, name: &'a str) -> impl Iterator<Item = SchemaId> + use<'a> {
        let patterns = &self.schemas.patterns;
        schema.rules_named("patternProperties").filter_map(move |rule| {
            match patterns.is_match(rule.key.as_ref()?, name) {
                Some(is_match) => is_match.then_some(rule.schema),
                None => Some(SchemaId::ANY),
            }
        })
    }
}

type Flow = ControlFlow<()>;

const GO_ON: Flow = ControlFlow::Continue(());

/// One pass over a value, which enters no branch of a union but only asks the judge about it.
struct Walk<'j, 'a> {
    judge: &'j mut Judge<'a>,
    /// None to stop at the first.
    faults: Option<Vec<Fault<'a>>>,
    /// Two subschemas of one schema may lead to the same third.
    seen: HashSet<(*const Schema, Address)>,
}

impl<'a> Walk<'_, 'a> {
    fn report(&mut self, subject: Subject<'a>, kind: FaultKind<'a>) -> Flow {
        let Some(faults) = &mut self.faults else { return ControlFlow::Break(()) };
        faults.push(Fault { subject, kind });
        GO_ON
    }

    fn part(&mut self, id: SchemaId, value: &'a Value, role: Role) -> Flow {
        let schema = self.judge.schemas.get(id);
        self.typed(schema, schema.evident_types(), Subject::new(value).with_role(role))
    }

    fn typed(&mut self, schema: &'a Schema, types: Types, subject: Subject<'a>) -> Flow {
        self.judge.steps = self.judge.steps.wrapping_add(1);
        if !types.admits_value(subject.value) {
            self.report(subject, FaultKind::Type(types, schema))?;
        }
        let may_lead_on = subject.value.is_array() || subject.value.is_object() || !schema.all_of.is_empty();
        if (may_lead_on || !schema.rules.is_empty()) && !self.seen.insert((schema, subject.address())) {
            return GO_ON;
        }
        self.keywords(schema, subject)
    }

    fn keywords(&mut self, schema: &'a Schema, subject: Subject<'a>) -> Flow {
        self.constraints(schema, subject)?;
        match subject.value {
            Value::Array(items) => self.array(schema, subject, items)?,
            Value::Object(members) => self.object(schema, subject, members)?,
            _ => {}
        }
        if usize::from(subject.level) >= limits::NESTED_UNIONS {
            self.judge.has_waived |= schema.has_subschemas_in_place();
            return GO_ON;
        }
        if !schema.any_of.is_empty() {
            self.union(schema, subject)?;
        }
        if schema.all_of.is_empty() && schema.rules.is_empty() { GO_ON } else { self.rules(schema, subject) }
    }

    fn constraints(&mut self, schema: &'a Schema, subject: Subject<'a>) -> Flow {
        if let Some(values) = &schema.values
            && !is_among(subject.value, values)
        {
            self.report(subject, FaultKind::Enum(values))?;
        }
        if self.judge.stand_ins.contains(&subject.address()) {
            return GO_ON;
        }
        // The bounds of a file are on its bytes, and not on the text that stands for them.
        for (fact, bound) in schema.facts.iter().filter(|_| !schema.binary) {
            if !bounds::holds(*fact, bound, subject.value) {
                self.report(subject, FaultKind::Bound(*fact, bound))?;
            }
        }
        if let (Some(pattern), Value::String(text)) = (&schema.pattern, subject.value) {
            match self.judge.schemas.patterns.is_match(&pattern.source, text) {
                Some(true) => {}
                Some(false) => self.report(subject, FaultKind::Pattern(&pattern.source))?,
                None => self.judge.has_waived = true,
            }
        }
        GO_ON
    }

    fn array(&mut self, schema: &'a Schema, subject: Subject<'a>, items: &'a [Value]) -> Flow {
        for (at, item) in items.iter().enumerate() {
            match schema.item_schema(at) {
                None => break,
                Some(id) if self.judge.schemas.get(id).is_never() => {
                    return self.report(subject, FaultKind::ExtraItem(at));
                }
                Some(id) => self.part(id, item, Role::Other)?,
            }
        }
        GO_ON
    }

    fn object(&mut self, schema: &'a Schema, subject: Subject<'a>, given: &'a Map<String, Value>) -> Flow {
        for member in schema.members().iter().filter(|member| member.required) {
            if !given.contains_key(member.name.as_str()) && !self.judge.schemas.get(member.schema).read_only {
                self.report(subject, FaultKind::Missing(member))?;
            }
        }
        for (name, value) in given {
            let member = schema.member(name);
            if let Some(member) = member {
                let role = if member.required { Role::RequiredMember } else { Role::OptionalMember };
                self.part(member.schema, value, role)?;
            }
            let mut is_known = member.is_some();
            for id in self.judge.matching(schema, name) {
                is_known = true;
                self.part(id, value, Role::Entry)?;
            }
            match schema.others {
                _ if is_known => {}
                Others::Allowed(id) => self.part(id, value, Role::Entry)?,
                // A closed union was meant to be closed to all but the members of its branches.
                Others::Forbidden if schema.any_of.is_empty() => {
                    self.report(subject, FaultKind::Unknown(name))?
                }
                _ => {}
            }
        }
        GO_ON
    }

    fn union(&mut self, schema: &'a Schema, subject: Subject<'a>) -> Flow {
        for branch in &schema.any_of {
            if self.judge.admits(*branch, subject.next_level()) {
                return GO_ON;
            }
        }
        self.report(subject, FaultKind::Union(schema))
    }

    fn rules(&mut self, schema: &'a Schema, subject: Subject<'a>) -> Flow {
        for id in self.judge.also_applying(schema, subject) {
            let applying = self.judge.schemas.get(id);
            self.typed(applying, applying.types, subject.next_level())?;
        }
        for rule in &schema.rules {
            match (rule.keyword, subject.value) {
                ("not", _) if self.judge.meets(rule.schema, subject.next_level()) == Some(true) => {
                    self.report(subject, FaultKind::Not(rule.schema))?
                }
                ("contains", Value::Array(items)) => self.contains(schema, rule.schema, subject, items)?,
                ("propertyNames", Value::Object(given)) => self.names(rule.schema, subject, given)?,
                ("unevaluatedItems", Value::Array(_)) | ("unevaluatedProperties", Value::Object(_)) => {
                    self.unevaluated(schema, rule.schema, subject)?
                }
                _ => {}
            }
        }
        GO_ON
    }

    fn contains(&mut self, schema: &Schema, id: SchemaId, subject: Subject<'a>, items: &'a [Value]) -> Flow {
        let matches = items.iter().filter(|item| self.judge.admits(id, Subject::new(item))).count();
        let fewest = schema.fact(Fact::MinContains).map_or(1, bounds::count);
        let most = schema.fact(Fact::MaxContains).map_or(usize::MAX, bounds::count);
        if matches < fewest {
            self.report(subject, FaultKind::TooFewMatches(fewest, id))?;
        } else if matches > most {
            self.report(subject, FaultKind::TooManyMatches(most, id))?;
        }
        GO_ON
    }

    fn names(&mut self, id: SchemaId, subject: Subject<'a>, given: &'a Map<String, Value>) -> Flow {
        for name in given.keys() {
            // A name is no part of the value, so it has no lasting address for this judge to know it by.
            if !Judge::new(self.judge.schemas).admits(id, Subject::new(&name.as_str().into())) {
                self.report(subject, FaultKind::Name(name, id))?;
            }
        }
        GO_ON
    }

    fn unevaluated(&mut self, schema: &'a Schema, id: SchemaId, subject: Subject<'a>) -> Flow {
        if id == SchemaId::ANY {
            return GO_ON;
        }
        let is_closed = self.judge.schemas.get(id).is_never();
        for (name, part) in super::unevaluated::parts(self.judge, schema, subject) {
            match name {
                Some(name) if is_closed => self.report(subject, FaultKind::Unknown(name))?,
                Some(_) => self.part(id, part, Role::Entry)?,
                None => self.part(id, part, Role::Other)?,
            }
        }
        GO_ON
    }
}
