//! Arguments that fit a schema, made from nothing but that schema, as a model would have to.

use std::cell::RefCell;
use std::collections::HashMap;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Map, Value, json};

pub fn arguments(schema: &Value, with_optional: bool) -> Value {
    let wants_some = schema.to_string().contains("The body needs at least");
    object(schema, usize::from(with_optional || wants_some), 0)
}

/// Puts back each pattern that is shown in words, since not every client could compile it.
pub fn with_all_patterns(schema: &mut Value) {
    if let Some((_, pattern)) = schema["description"]
        .as_str()
        .and_then(|text| text.rsplit_once("Pattern: "))
        .filter(|_| schema.get("pattern").is_none())
    {
        schema["pattern"] = pattern.to_owned().into();
    }
    match schema {
        Value::Array(listed) => listed.iter_mut().for_each(with_all_patterns),
        Value::Object(named) => named.values_mut().for_each(with_all_patterns),
        _ => {}
    }
}

/// `variant` makes the items of a list differ. Optional members are given for `levels` levels.
fn value(schema: &Value, levels: usize, variant: usize) -> Value {
    let given = |value: &&Value| !value.is_null() && *value != "";
    if let Some(values) = schema["enum"].as_array() {
        return values.iter().filter(given).cycle().nth(variant).unwrap_or(&values[0]).clone();
    }
    if let Some(branch) = schema["anyOf"].get(0) {
        return value(&merged(schema, "anyOf", std::slice::from_ref(branch)), levels, variant);
    }
    if let Some(parts) = schema["allOf"].as_array() {
        return value(&merged(schema, "allOf", parts), levels, variant);
    }
    match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
        Some("integer" | "number") => number(schema, variant),
        Some("boolean") => variant.is_multiple_of(2).into(),
        Some("null") => Value::Null,
        Some("array") => {
            let count = size(schema, "minItems", "maxItems")
                .max(schema["prefixItems"].as_array().map_or(0, Vec::len));
            (0..count)
                .map(|at| value(schema["prefixItems"].get(at).unwrap_or(&schema["items"]), 0, at))
                .collect()
        }
        Some("object") => object(schema, levels, 1),
        None if schema.get("properties").is_some() => object(schema, levels, 1),
        _ => text(schema, variant).into(),
    }
}

fn merged(schema: &Value, keyword: &str, parts: &[Value]) -> Value {
    fn add(whole: &mut Value, part: &Value) {
        for (key, value) in part.as_object().into_iter().flatten() {
            match (&mut whole[key], value) {
                (Value::Array(names), Value::Array(more)) if key == "required" => {
                    names.extend_from_slice(more)
                }
                (known @ Value::Object(_), Value::Object(_)) => add(known, value),
                (known, _) => *known = value.clone(),
            }
        }
    }
    let mut whole = schema.clone();
    whole.as_object_mut().unwrap().remove(keyword);
    for part in parts {
        add(&mut whole, part);
    }
    whole
}

/// One, unless the bounds say otherwise.
fn size(schema: &Value, least: &str, most: &str) -> usize {
    schema[least].as_u64().unwrap_or(1).max(1).min(schema[most].as_u64().unwrap_or(u64::MAX)) as usize
}

fn object(schema: &Value, levels: usize, wanted: usize) -> Value {
    let least = schema["minProperties"].as_u64().unwrap_or(0) as usize;
    let is_required = |name: &str| {
        schema["required"].as_array().is_some_and(|names| names.iter().any(|listed| listed == name))
            || schema["properties"][name]["description"]
                .as_str()
                .is_some_and(|text| text.starts_with("Required without a file"))
    };
    let mut members = Map::new();
    for (name, member) in schema["properties"].as_object().into_iter().flatten() {
        if levels > 0 || is_required(name) || members.len() < least.max(wanted) {
            members.insert(name.clone(), value(member, levels.saturating_sub(1), 0));
        }
    }
    while members.len() < least {
        members.insert(format!("extra{}", members.len()), value(&schema["additionalProperties"], 0, 0));
    }
    members.into()
}

fn number(schema: &Value, variant: usize) -> Value {
    let bound = |keyword: &str| schema[keyword].as_f64();
    let step = bound("multipleOf").unwrap_or(1.0);
    let low = bound("minimum").or(bound("exclusiveMinimum").map(|low| low + step));
    let high = bound("maximum").or(bound("exclusiveMaximum").map(|high| high - step)).unwrap_or(f64::MAX);
    let chosen = ((low.unwrap_or(1.0).max(1.0) / step).ceil() * step + variant as f64 * step).min(high);
    let between =
        bound("exclusiveMinimum").zip(bound("exclusiveMaximum")).map(|(low, high)| (low + high) / 2.0);
    let chosen = between.filter(|_| low > Some(high)).unwrap_or(chosen);
    if chosen.fract() == 0.0 { json!(chosen as i128) } else { json!(chosen) }
}

fn text(schema: &Value, variant: usize) -> String {
    type Demands = (String, usize, usize);
    thread_local!(static MATCHES: RefCell<HashMap<Demands, Vec<String>>> = RefCell::default());
    let length = size(schema, "minLength", "maxLength");
    let Some(pattern) = schema["pattern"].as_str() else {
        return char::from(b'a' + (variant % 26) as u8).to_string().repeat(length);
    };
    let most = schema["maxLength"].as_u64().map_or(usize::MAX, |most| most as usize);
    MATCHES.with_borrow_mut(|known| {
        let fitting = known.entry((pattern.to_owned(), length, most)).or_insert_with(|| {
            let Ok(judge) = jsonschema::draft202012::new(&json!({ "pattern": pattern })) else {
                return Vec::new();
            };
            // A match is made longer by more of its last character, or shorter by a cut, and is then tried again.
            let resized = |text: String| {
                let more = text.chars().last().into_iter().cycle();
                text.chars()
                    .chain(more)
                    .take(text.chars().count().clamp(length, most.max(length)))
                    .collect::<String>()
            };
            let candidates =
                matches_of(pattern).into_iter().chain(["a".to_owned(), "1".to_owned()]).map(resized);
            candidates.filter(|text| judge.is_valid(&text.as_str().into())).collect()
        });
        fitting.iter().cycle().nth(variant).cloned().unwrap_or_default()
    })
}

/// Printable texts that match, and that can stand in a path.
fn matches_of(pattern: &str) -> Vec<String> {
    let ascii = pattern
        .replace(r"\d", "[0-9]")
        .replace(r"\w", "[A-Za-z0-9_]")
        .replace(r"\S", "[!-~]")
        .replace(r"\s", "[ ]");
    // What a lookaround asks for is left to chance.
    let lookaround = fancy_regex::Regex::new(r"\(\?<?[=!](?:[^()]|\([^()]*\))*\)").unwrap();
    let Ok(tree) = regex_syntax::parse(&lookaround.replace_all(&ascii, "")) else { return Vec::new() };
    let Ok(strategy) = proptest::string::string_regex_parsed(&printable(tree)) else { return Vec::new() };
    let mut runner = TestRunner::deterministic();
    let texts = (0..40).map(|_| strategy.new_tree(&mut runner).unwrap().current());
    texts
        .filter(|text| {
            text.split('/').all(|part| !matches!(part, "." | ".."))
                && !text.trim_matches(['/', ' ']).is_empty()
        })
        .collect()
}

/// The pattern without its anchors, and with each class narrowed to its plainest characters.
fn printable(tree: regex_syntax::hir::Hir) -> regex_syntax::hir::Hir {
    use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};
    match tree.into_kind() {
        HirKind::Empty | HirKind::Look(_) => Hir::empty(),
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Class(Class::Unicode(class)) => {
            let within = |ranges: &[(char, char)]| {
                let mut narrowed =
                    ClassUnicode::new(ranges.iter().map(|(low, high)| ClassUnicodeRange::new(*low, *high)));
                narrowed.intersect(&class);
                Some(narrowed).filter(|narrowed| !narrowed.ranges().is_empty())
            };
            Hir::class(Class::Unicode(
                within(&[('0', '9'), ('a', 'z')]).or(within(&[('!', '~')])).unwrap_or(class),
            ))
        }
        HirKind::Class(class) => Hir::class(class),
        HirKind::Repetition(Repetition { min, max, greedy, sub }) => Hir::repetition(Repetition {
            min,
            max: Some(max.unwrap_or(u32::MAX).min(min + 12)),
            greedy,
            sub: printable(*sub).into(),
        }),
        HirKind::Capture(group) => printable(*group.sub),
        HirKind::Concat(parts) => Hir::concat(parts.into_iter().map(printable).collect()),
        HirKind::Alternation(choices) => Hir::alternation(choices.into_iter().map(printable).collect()),
    }
}
