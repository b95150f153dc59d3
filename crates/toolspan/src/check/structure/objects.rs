//! Holds one of the standard's objects to its rows.

use foldhash::HashSet;

use super::table::{Condition, Key, ObjectType, Rule, Shape};
use super::values::is_allowed;
use super::{Segment, Walk, wording};
use crate::FindingCode as Code;
use crate::document::Located;
use crate::model::template_parts;

impl<'a> Walk<'a> {
    pub(super) fn object(&mut self, object: Located<'a>, object_type: &'static ObjectType) {
        // Empty objects may share an address, and cost nothing to look at again.
        let identity = object.node.identity().filter(|_| !object.node.entries().is_empty());
        if identity.is_some_and(|identity| !self.seen.insert((identity, object_type))) {
            return;
        }
        let outer = std::mem::replace(&mut self.owner, object.place);
        if object.str("$ref").is_some() && object_type.rows_for("$ref").next().is_none() {
            // What the object lacks is most likely where the reference leads, so this is its one flaw.
            self.flag(Code::UnknownField, object, &|_| wording::misplaced_reference(object_type));
            self.reference(object, object_type);
        } else {
            self.required_fields(object, object_type);
            let version = self.version;
            for row in object_type.rules.iter().filter(|row| row.holds(version, object)) {
                self.object_rule(object, object_type, row.says);
            }
            for (key, value) in object.entries().filter(|(key, _)| !key.starts_with("x-")) {
                self.field(object, object_type, key, value);
            }
        }
        self.owner = outer;
    }

    fn required_fields(&mut self, object: Located<'a>, object_type: &'static ObjectType) {
        let (version, mut previous) = (self.version, None);
        for row in object_type.rows().filter(|row| row.says.is_required && row.holds(version, object)) {
            // The rows for one field stand together.
            let is_repeat = std::mem::replace(&mut previous, row.name()) == row.name();
            if let Some(name) = row.name().filter(|name| !is_repeat && object.get(name).is_none()) {
                self.flag(Code::MissingField, object, &|_| wording::missing_field(object_type, name, row));
            }
        }
    }

    fn field(
        &mut self,
        object: Located<'a>,
        object_type: &'static ObjectType,
        key: &'a str,
        value: Located<'a>,
    ) {
        let shape =
            object_type.rows_for(key).find(|row| row.holds(self.version, object)).map(|row| row.says.shape);
        if let Some(Shape::Reference) = shape {
            self.reference(object, object_type);
        }
        self.within(Segment::Key(key), |walk| match shape {
            Some(shape) => walk.value(value, shape),
            None => walk.unlisted_field(object, object_type, key, value),
        });
    }

    fn unlisted_field(
        &mut self,
        object: Located<'a>,
        object_type: &'static ObjectType,
        key: &str,
        value: Located<'a>,
    ) {
        let version = self.version;
        if let Some(unmet) =
            object_type.rows_for(key).filter(|row| row.is_in(version)).find_map(|row| row.unmet(object))
        {
            if !self.rests_on_a_flaw(unmet, object, object_type) {
                self.flag(Code::ConflictingField, value, &|subject| wording::unmet(subject, unmet));
            }
            return;
        }
        let pattern =
            object_type.rows().filter(|row| row.is_in(version)).find_map(|row| match row.says.key {
                Key::Patterned(spelling) => Some((spelling, row.says.shape)),
                Key::Fixed(_) => None,
            });
        match pattern {
            Some((spelling, shape)) => self.named(key, value, spelling, shape),
            None => {
                self.flag(Code::UnknownField, value, &|_| wording::unknown_field(object_type, key, version))
            }
        }
    }

    /// Whether the condition asks about a field that is itself missing or wrong, such as a misspelt `in`.
    fn rests_on_a_flaw(&self, condition: Condition, object: Located<'_>, object_type: &ObjectType) -> bool {
        let Condition::Is(key, _) = condition else { return false };
        let row = object_type.rows_for(key).find(|row| row.holds(self.version, object));
        row.is_some_and(|row| object.get(key).is_none_or(|value| !is_allowed(row.says.shape, value.node)))
    }

    fn object_rule(&mut self, object: Located<'a>, object_type: &'static ObjectType, rule: Rule) {
        let lacks_content = match rule {
            Rule::AtLeastOne(names) => names.iter().all(|name| object.get(name).is_none()),
            Rule::NotEmpty => object.node.entries().is_empty(),
            Rule::MoreThanExtensions => object.entries().all(|(key, _)| key.starts_with("x-")),
            Rule::NotBoth(first, second) => {
                let Some(value) = object.get(first).and(object.get(second)) else { return };
                return self.within(Segment::Key(second), |walk| {
                    walk.flag(Code::ConflictingField, value, &|subject| {
                        wording::unmet(subject, Condition::Lacks(first))
                    });
                });
            }
            Rule::Declares(template, section) => return self.placeholders(object, template, section),
        };
        if lacks_content {
            self.flag(Code::MissingField, object, &|_| wording::lacks_content(object_type, rule));
        }
    }

    fn placeholders(&mut self, object: Located<'a>, template: &'static str, section: &str) {
        let Some(value) = object.get(template) else { return };
        let mut known: HashSet<&str> = object.entries_of(section).map(|(name, _)| name.as_str()).collect();
        let names = template_parts(value.node.as_str().unwrap_or_default()).filter_map(|(_, name)| name);
        for name in names.filter(|name| known.insert(name)) {
            self.within(Segment::Key(template), |walk| {
                walk.flag(Code::UndeclaredPlaceholder, value, &|_| wording::undeclared(name, section));
            });
        }
    }
}
