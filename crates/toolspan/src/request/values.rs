//! A model's arguments to the values of a call: bound to their places, joined by the pins, repaired and checked.

use serde_json::{Map, Value};

use super::confinement::{self, Confinement};
use super::reading::{Reserved, take_reserved};
use super::{delete_options, reference};
use crate::placeholder::value_of;
use crate::prose::shorten;
use crate::schema::{Problem, Schema, Schemas, Types};
use crate::tool::{BODY, BodyShape, Context, PinValue, Preset, Signature, Slot, Target};
use crate::{Error, ErrorKind, Result, Tool, limits, suggest};

/// JSON text may hold JSON text, which takes a round of repairs each.
const ROUNDS: usize = 6;
const LISTED_PROBLEMS: usize = 30;

/// The values, and the arguments that are not the API's.
pub(crate) fn check(
    tool: &Tool,
    signature: &Signature,
    arguments: &str,
    context: &Context,
) -> Result<(Value, Reserved)> {
    let mut pending = presets(signature, context).collect::<Result<Vec<_>>>()?;
    let confinement = (!tool.validates()).then(|| Confinement::new(tool, signature));
    let mut arguments = parse(arguments)?;
    let reserved = take_reserved(signature, &mut arguments);
    let xml_text = signature.take_xml_text(&tool.api.spec.schemas, &mut arguments);
    let xml_text = xml_text.map_err(|complaint| unwritable(signature, BODY, complaint))?;
    let (mut values, mut complaints) = bind(signature, arguments, confinement.as_ref());
    if let Some(document) = xml_text {
        values[BODY] = document;
    }
    if let Some((key, complaint)) = confinement.and_then(|confinement| confinement.check(&values).err()) {
        complaints.push(format!("`{}` {complaint}", shown_path(signature, &[key])));
    }
    for round in 1.. {
        pending.retain(|(preset, value)| !place(&mut values, &preset.path, value));
        settle_flat_body(signature, &mut values);
        if depth(&values) > limits::ARGUMENT_NESTING + 1 {
            return Err(refusal(format!(
                "The arguments are nested past the limit of {} levels",
                limits::ARGUMENT_NESTING
            )));
        }
        let references = reference::find(tool, signature, &values);
        let validator = signature.validator_for(&values);
        let mut verdict = validator.check(&tool.api.spec.schemas, &values, references.in_values(&values));
        if verdict.is_valid() {
            verdict.respellings().apply(&mut values);
            break;
        }
        let mut repairs = verdict.repairs();
        // Left out, a pin would widen the call.
        for pinned in pinned_parts(signature, context, &values) {
            repairs.keep_empty_strings(pinned);
        }
        if let Some(part) = where_omission_matters(tool, &values) {
            repairs.keep_empty_strings(part);
        }
        // The schema may be what is wrong, so the model's values stay as they are. A flag gives any pin as text.
        if !tool.validates() {
            repairs.confine_to(pinned_parts(signature, context, &values));
            if repairs.is_empty() || round == ROUNDS {
                verdict.respellings().apply(&mut values);
                break;
            }
        }
        if repairs.is_empty() || round == ROUNDS {
            let declined = verdict.repairs();
            for problem in verdict.problems(LISTED_PROBLEMS + 1) {
                let given = problem.path.iter().try_fold(&values, step_into);
                let may_clear = tool.method() == "PATCH" && given.is_some_and(|it| declined.leaves_out(it));
                let advice = if may_clear {
                    how_to_clear(&tool.api.spec.schemas, signature, &problem.path)
                } else {
                    ""
                };
                complaints.push(describe(tool, signature, context, problem)? + advice);
            }
            break;
        }
        repairs.apply(&mut values);
    }
    if let Some((preset, _)) = pending.first()
        && complaints.is_empty()
    {
        complaints.push(format!(
            "`{}` must be an object",
            shown_path(signature, &preset.path[..preset.path.len() - 1])
        ));
    }
    if complaints.is_empty()
        && let Err((key, complaint)) = confinement::check_lookalikes(tool, signature, &values)
    {
        complaints.push(format!("`{}` {complaint}", shown_path(signature, &[key])));
    }
    if complaints.is_empty() && tool.method() == "DELETE" {
        complaints
            .extend(delete_options::repeat_in_body(&tool.api.spec.schemas, signature, &mut values).err());
    }
    if complaints.is_empty() {
        return Ok((values, reserved));
    }
    complaints.dedup();
    let more = if complaints.len() > LISTED_PROBLEMS { "\n- and more" } else { "" };
    complaints.truncate(LISTED_PROBLEMS);
    Err(refusal(format!("Invalid arguments for `{}`:\n- {}{more}", tool.name(), complaints.join("\n- "))))
}

fn pinned_parts<'a>(signature: &Signature, context: &Context, values: &'a Value) -> Vec<&'a Value> {
    let part = |(preset, _): (&Preset, _)| preset.path.iter().try_fold(values, |value, key| value.get(key));
    presets(signature, context).flatten().filter_map(part).collect()
}

/// The part of the values in which an empty string must not count as left out. Without a filter a deletion is wider,
/// and in an update the string may be an attempt to clear a member.
fn where_omission_matters<'a>(tool: &Tool, values: &'a Value) -> Option<&'a Value> {
    match tool.method() {
        "DELETE" => Some(values),
        "GET" if tool.effect().destroys => Some(values),
        "PATCH" => values.get(BODY),
        _ => None,
    }
}

pub(super) fn step_into<'a>(value: &'a Value, key: &String) -> Option<&'a Value> {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
}

/// What to give in place of the empty string at `path`.
fn how_to_clear(schemas: &Schemas, signature: &Signature, path: &[String]) -> &'static str {
    let step = |schema: &Schema, key: &String| {
        schemas.get(schema.items.unwrap_or_else(|| schema.member_schema(key)))
    };
    let schema = path.iter().fold(&signature.validator().root, step);
    let branches = schema.any_of.iter().map(|branch| schemas.get(*branch));
    let types: Types = branches.chain([schema]).map(Schema::evident_types).collect();
    if types.contains(Types::ARRAY) {
        "; give [] to clear it, or leave it out to keep it"
    } else if types.contains(Types::NULL) {
        "; give null to clear it, or leave it out to keep it"
    } else {
        "; an empty string does not clear it, so give a value, or leave it out to keep it"
    }
}

pub(super) fn refusal(message: String) -> Error {
    Error::new(ErrorKind::InvalidArguments, message)
}

/// An error about the value at `target`, for faults that only show as it is written out.
pub(super) fn unwritable(signature: &Signature, key: &str, complaint: &str) -> Error {
    refusal(format!("Invalid arguments: `{}` {complaint}", shown_path(signature, &[key.to_owned()])))
}

fn parse(arguments: &str) -> Result<Map<String, Value>> {
    if arguments.len() > limits::ARGUMENT_BYTES {
        return Err(refusal(format!(
            "The arguments are larger than the limit of {}",
            limits::mebibytes(limits::ARGUMENT_BYTES)
        )));
    }
    // Providers send no text at all for a call without arguments.
    match serde_json::from_str(if arguments.trim().is_empty() { "{}" } else { arguments }) {
        Ok(Value::Object(arguments)) => Ok(arguments),
        Ok(Value::Null) => Ok(Map::new()),
        Ok(_) => Err(refusal("The arguments must be a JSON object".to_owned())),
        Err(error) => Err(refusal(format!("The arguments are not valid JSON: {error}"))),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn bind(
    signature: &Signature,
    arguments: Map<String, Value>,
    confinement: Option<&Confinement<'_>>,
) -> (Value, Vec<String>) {
    let is_member = |name: &str| confinement.is_some_and(|confinement| confinement.admits_member(name));
    let (mut values, mut complaints) = (Value::Object(Map::new()), Vec::new());
    for (name, value) in arguments {
        match signature.slots.iter().find(|slot| slot.name == name) {
            Some(Slot { target: Target::Parameter(index), .. }) => values[index.to_string()] = value,
            Some(Slot { key: Some(key), .. }) => values[BODY][key.as_str()] = value,
            Some(_) => values[BODY] = value,
            None if is_member(&name) => values[BODY][name] = value,
            None if complaints.len() > LISTED_PROBLEMS => break,
            None => {
                let names = || signature.slots.iter().map(|slot| &slot.name);
                let hint = match suggest::did_you_mean(&name, names()) {
                    near if !near.is_empty() => near,
                    _ if signature.slots.is_empty() => "; this tool takes none".to_owned(),
                    _ => format!("; the arguments are {}", shorten(&suggest::listed(names()), 400)),
                };
                complaints.push(format!("`{}` is not an argument{hint}", shorten(&name, 100)));
            }
        }
    }
    (values, complaints)
}

/// A required body is sent though no member is given, and an optional one is not.
fn settle_flat_body(signature: &Signature, values: &mut Value) {
    let (BodyShape::Flat, Some(body), Value::Object(values)) =
        (signature.shape, &signature.inputs.body, values)
    else {
        return;
    };
    if body.required {
        values.entry(BODY).or_insert_with(|| Map::new().into());
    } else if values.get(BODY).and_then(Value::as_object).is_some_and(Map::is_empty) {
        values.remove(BODY);
    }
}

/// Those that apply in this call, with their values.
fn presets<'a>(
    signature: &'a Signature,
    context: &'a Context,
) -> impl Iterator<Item = Result<(&'a Preset, &'a Value)>> {
    signature.presets.iter().filter_map(|preset| {
        let read = |key| context_value(context, key, &format!("the argument `{}`", preset.key));
        let value = match &preset.value {
            PinValue::Value(value) => Ok(value),
            PinValue::Context(key) => read(key),
            PinValue::Preferred(key) => {
                Some(context.get(key)?).filter(|value| !is_blank(value)).map_or_else(|| read(key), Ok)
            }
        };
        Some(value.map(|value| (preset, value)))
    })
}

/// What is null or empty counts as missing: left out, a user's id would widen a call to everyone's data.
pub(crate) fn context_value<'a>(context: &'a Context, key: &str, reader: &str) -> Result<&'a Value> {
    let lack = match value_of(context, key) {
        None | Some(Value::Null) => "no",
        Some(value) if is_empty(value) => "an empty",
        Some(value) => return Ok(value),
    };
    let is_other = |known: &&String| *known != key && Some(known.as_str()) != key.split('.').next();
    let near = suggest::did_you_mean(key, context.keys().filter(is_other));
    Err(Error::new(
        ErrorKind::MissingContext,
        format!("The call's `context` has {lack} `{key}`, which {reader} is taken from{near}"),
    ))
}

pub(crate) fn is_blank(value: &Value) -> bool {
    value.is_null() || value == ""
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        // A header loses its white space on the way, and many servers trim other values too.
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.iter().all(is_empty),
        Value::Object(members) => members.values().all(is_empty),
        _ => false,
    }
}

/// False while something on the way is not an object, as it may become one by a repair.
fn place(values: &mut Value, path: &[String], value: &Value) -> bool {
    let Some((name, parents)) = path.split_last() else { return true };
    let is_open = |value: &Value| value.is_object() || value.is_null();
    let parent = parents.iter().try_fold(values, |value, key| is_open(value).then(|| &mut value[key]));
    let Some(parent) = parent.filter(|parent| is_open(parent)) else { return false };
    // It goes last, since servers that read names without case take the last of them.
    parent.as_object_mut().and_then(|members| members.shift_remove(name));
    parent[name] = value.clone();
    true
}

/// A place among the values, as the model would name it.
pub(super) fn shown_path(signature: &Signature, path: &[String]) -> String {
    let slot = signature.slots.iter().find(|slot| path.starts_with(&slot.path()));
    let hidden = || {
        signature
            .inputs
            .parameters
            .get(path.first()?.parse::<usize>().ok()?)
            .map(|parameter| (parameter.name.as_str(), 1))
    };
    let (name, taken) =
        slot.map(|slot| (slot.name.as_str(), slot.path().len())).or_else(hidden).unwrap_or((BODY, 1));
    let step = |key: &String| {
        if key.parse::<usize>().is_ok() { format!("[{key}]") } else { format!(".{}", shorten(key, 100)) }
    };
    [name.to_owned()].into_iter().chain(path.iter().skip(taken).map(step)).collect()
}

/// A problem with a pinned value is the program's to fix, and the model must not learn the value from it.
fn describe(
    tool: &Tool,
    signature: &Signature,
    context: &Context,
    Problem { path, message, found, unknown }: Problem,
) -> Result<String> {
    if let Some((preset, _)) =
        presets(signature, context).flatten().find(|(preset, _)| path.starts_with(&preset.path))
    {
        return Err(Error::option(format!(
            "The value fixed for `{}` does not fit `{}`: it {message}",
            preset.key,
            tool.name()
        )));
    }
    let detail = match (found, path.split_last()) {
        (Some(found), _) => format!(", but is {found}"),
        (None, Some((name, parents))) if unknown => {
            suggest::did_you_mean(name, signature.member_names(&tool.api.spec.schemas, parents))
        }
        _ => String::new(),
    };
    Ok(format!("`{}` {message}{detail}", shown_path(signature, &path)))
}
