//! Checks a value against the whole of a schema, and says what is wrong in words that a model can act on.

use std::sync::{Arc, OnceLock};

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonTypeSet, ValidationError};
use serde_json::{Value, json};

use super::export::{Export, IN_PLACE_LEVELS, Reach};
use super::{Schema, SchemaId, Schemas};
use crate::json::pointer;
use crate::prose::shorten;
use crate::{Error, ErrorKind, Result, limits};

/// A schema up to this size is compiled once. In some APIs each type leads to thousands of others; there, each
/// call compiles just the part that its arguments reach.
const COMPILED_WHOLE: usize = 1000;
const EXPLAINED_VISITS: usize = 1_000_000;
const LISTED_VALUES: usize = 40;

pub(crate) struct Validator {
    pub root: Schema,
    whole: OnceLock<Option<Arc<jsonschema::Validator>>>,
}

impl Validator {
    pub fn new(root: Schema) -> Self {
        Self { root, whole: OnceLock::new() }
    }

    /// A validator that judges `value` as the whole schema would.
    pub fn compiled_for(&self, schemas: &Schemas, value: &Value) -> Result<Arc<jsonschema::Validator>> {
        if let Some(whole) = self.whole.get_or_init(|| self.compile(schemas, None, COMPILED_WHOLE)) {
            return Ok(whole.clone());
        }
        let mut reach = Reach { names: <_>::default(), depth: 0 };
        measure(value, 0, &mut reach);
        self.compile(schemas, Some(&reach), limits::VALIDATED_SCHEMAS).ok_or_else(|| {
            let limit = limits::VALIDATED_SCHEMAS;
            Error::new(
                ErrorKind::LimitExceeded,
                format!("The tool's schema expands past the limit of {limit} subschemas"),
            )
        })
    }

    /// Whether the errors in `value` can be listed. Each failed union lists those of all its branches, which
    /// multiplies at every level where they overlap.
    pub fn can_explain(&self, schemas: &Schemas, value: &Value) -> bool {
        fits_in_visits(schemas, &self.root, value, 0, &mut { EXPLAINED_VISITS })
    }

    fn compile(
        &self,
        schemas: &Schemas,
        reach: Option<&Reach<'_>>,
        allowance: usize,
    ) -> Option<Arc<jsonschema::Validator>> {
        let export = |keeps_pattern: &dyn Fn(&str) -> bool| {
            Export::new(schemas, reach, keeps_pattern).run(&self.root, allowance)
        };
        // A pattern that does not compile is rare, and costs only itself.
        let compiles = |pattern: &str| build(&json!({ "pattern": pattern })).is_some();
        build(&export(&|_| true)?).or_else(|| build(&export(&compiles)?)).map(Arc::new)
    }
}

/// The builder with options is generic, so it would be compiled into this crate, for speed, at thrice the size.
fn build(schema: &Value) -> Option<jsonschema::Validator> {
    jsonschema::draft202012::new(schema).ok()
}

fn fits_in_visits(
    schemas: &Schemas,
    schema: &Schema,
    value: &Value,
    in_place: usize,
    left: &mut usize,
) -> bool {
    let Some(rest) = left.checked_sub(1) else { return false };
    *left = rest;
    let mut visit = |id, value, in_place| fits_in_visits(schemas, schemas.get(id), value, in_place, left);
    let parts_fit = match value {
        Value::Array(items) => schema.items.is_none_or(|id| items.iter().all(|item| visit(id, item, 0))),
        Value::Object(members) => members.iter().all(|(name, member)| match schema.member_schema(name) {
            SchemaId::ANY => true,
            id => visit(id, member, 0),
        }),
        _ => true,
    };
    let mut alongside = schema.any_of.iter().chain(&schema.all_of).filter(|_| in_place < IN_PLACE_LEVELS);
    parts_fit && alongside.all(|id| visit(*id, value, in_place + 1))
}

fn measure<'a>(value: &'a Value, depth: usize, reach: &mut Reach<'a>) {
    reach.depth = reach.depth.max(depth);
    match value {
        Value::Array(items) => items.iter().for_each(|item| measure(item, depth + 1, reach)),
        Value::Object(members) => members.iter().for_each(|(name, member)| {
            reach.names.insert(name);
            measure(member, depth + 1, reach);
        }),
        _ => {}
    }
}

/// One thing that is wrong with a value.
pub(crate) struct Problem {
    pub pointer: String,
    /// What was expected there.
    pub message: String,
    /// What was found there, briefly.
    pub found: Option<String>,
    /// The place holds a member that the schema does not know.
    pub unknown: bool,
}

pub(crate) fn problems(error: &ValidationError<'_>) -> Vec<Problem> {
    let path = error.instance_path().as_str();
    let of_member = |name: &str, message: &str, unknown| {
        let mut pointer = path.to_owned();
        pointer::push(&mut pointer, name);
        Problem { pointer, message: message.to_owned(), found: None, unknown }
    };
    let message = match error.kind() {
        Kind::Required { property } => {
            return vec![of_member(property.as_str().unwrap_or_default(), "is required", false)];
        }
        Kind::AdditionalProperties { unexpected } => {
            return unexpected.iter().map(|name| of_member(name, "is not a known member", true)).collect();
        }
        Kind::AnyOf { context } => match closest_branch(path, context) {
            Some(branch) => return branch.iter().flat_map(problems).collect(),
            None => format!("must be {}", alternatives(path, context)),
        },
        kind @ (Kind::Type { .. } | Kind::Enum { .. }) => {
            format!("must be {}", expectation(kind).unwrap_or_default())
        }
        kind => format!("must {}", demand(kind)),
    };
    let is_of_shape = matches!(error.kind(), Kind::Type { .. } | Kind::Enum { .. });
    let found = match error.instance().as_ref() {
        Value::Array(_) => is_of_shape.then(|| "an array".to_owned()),
        Value::Object(_) => is_of_shape.then(|| "an object".to_owned()),
        scalar => Some(shorten(&scalar.to_string(), 80).to_owned()),
    };
    vec![Problem { pointer: path.to_owned(), message, found, unknown: false }]
}

fn demand(kind: &Kind) -> String {
    match kind {
        Kind::Minimum { limit } => format!("be at least {limit}"),
        Kind::Maximum { limit } => format!("be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("be above {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("be below {limit}"),
        Kind::MultipleOf { multiple_of } => format!("be a multiple of {multiple_of}"),
        Kind::MinLength { limit } => format!("have a length of at least {limit}"),
        Kind::MaxLength { limit } => format!("have a length of at most {limit}"),
        Kind::MinItems { limit } => format!("have at least {limit} items"),
        Kind::MaxItems { limit } => format!("have at most {limit} items"),
        Kind::MinProperties { limit } => format!("have at least {limit} of its members"),
        Kind::MaxProperties { limit } => format!("have at most {limit} of its members"),
        Kind::UniqueItems => "hold no item twice".to_owned(),
        Kind::Pattern { pattern } => format!("match the pattern {}", shorten(pattern, 300)),
        Kind::Not { schema } => format!("not match {}", shorten(&schema.to_string(), 300)),
        other => format!("satisfy its schema's `{}`", other.keyword()),
    }
}

/// The branch of a union that the value was most likely meant for. None if it has the shape of none.
fn closest_branch<'a>(
    path: &str,
    branches: &'a [Vec<ValidationError<'static>>],
) -> Option<&'a [ValidationError<'static>]> {
    let misses_shape = |error: &ValidationError<'_>| {
        error.instance_path().as_str() == path && expectation(error.kind()).is_some()
    };
    // A member with one allowed value is the tag that tells the branches apart.
    let weight = |error: &ValidationError<'_>| match error.kind() {
        Kind::Enum { options } if options.as_array().is_some_and(|values| values.len() == 1) => 100,
        _ => 1,
    };
    let shaped = branches.iter().filter(|errors| !errors.iter().any(misses_shape));
    let (cost, branch) = shaped
        .clone()
        .map(|errors| (errors.iter().map(weight).sum::<usize>(), errors))
        .min_by_key(|b| b.0)?;
    (cost < 100 || shaped.count() == 1).then_some(branch)
}

fn alternatives(path: &str, branches: &[Vec<ValidationError<'static>>]) -> String {
    let describe = |errors: &Vec<ValidationError<'static>>| {
        let error =
            errors.iter().find(|error| matches!(error.kind(), Kind::Enum { .. })).or(errors.first())?;
        let expected = expectation(error.kind())?;
        Some(match error.instance_path().as_str().strip_prefix(path)?.strip_prefix('/') {
            Some(member) => format!("an object whose `{member}` is {expected}"),
            None => expected,
        })
    };
    let mut described: Vec<String> = branches.iter().filter_map(describe).take(LISTED_VALUES).collect();
    described.dedup();
    if described.is_empty() { "one of the forms in its schema".to_owned() } else { described.join(", or ") }
}

fn expectation(kind: &Kind) -> Option<String> {
    match kind {
        Kind::Type { kind } => {
            Some(expected_types(kind).iter().map(|name| name.to_string()).collect::<Vec<_>>().join(" or "))
        }
        Kind::Enum { options } => Some(match options.as_array()?.as_slice() {
            [only] => only.to_string(),
            values => {
                let listed: Vec<String> = values.iter().take(LISTED_VALUES).map(Value::to_string).collect();
                let more = values.len() - listed.len();
                format!(
                    "one of {}{}",
                    listed.join(", "),
                    if more > 0 { format!(" and {more} more") } else { String::new() }
                )
            }
        }),
        _ => None,
    }
}

pub(super) fn expected_types(kind: &TypeKind) -> JsonTypeSet {
    match kind {
        TypeKind::Single(only) => JsonTypeSet::from(*only),
        TypeKind::Multiple(set) => *set,
    }
}
