//! JMESPath's functions; `from_items`, `group_by`, `items`, `lower`, `split` and `upper` from JMESPath Community;
//! and our own `count_by`.

use std::cmp::Ordering;
use std::fmt;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use self::Parameter::{
    Any, Array, Key, Measurable, Number, Numbers, Object, Sequence, String as Str, Strings,
};
use super::budget::Budget;
use super::{Evaluated, number, order};
use crate::json::{self, Node, Text};

/// What a function takes in one place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parameter {
    Any,
    Number,
    String,
    Array,
    Object,
    Numbers,
    Strings,
    Sequence,
    Measurable,
    /// An expression after `&`. The function gets the list of its values for the items of the other argument.
    Key,
}

pub(super) struct Function {
    name: &'static str,
    parameters: &'static [Parameter],
    /// Whether its last parameter may be repeated.
    is_variadic: bool,
    /// Gets arguments that fit the parameters.
    body: Body,
}

type Body = fn(&mut Budget, &[Node]) -> Evaluated;
type Members<Value = Node> = IndexMap<Text, Value, RandomState>;

const fn function(name: &'static str, parameters: &'static [Parameter], body: Body) -> Function {
    Function { name, parameters, is_variadic: false, body }
}

static ALL: [Function; 33] = [
    function("abs", &[Number], |_, given| Ok(Node::Number(text(&given[0]).trim_start_matches('-').into()))),
    function("avg", &[Numbers], |_, given| Ok(number::average(given[0].items()))),
    function("ceil", &[Number], |_, given| Ok(number::ceiling(text(&given[0])))),
    function("contains", &[Sequence, Any], contains),
    function("count_by", &[Array, Key], |budget, given| {
        group(budget, given, |items| number::count(items.len()))
    }),
    function("ends_with", &[Str, Str], |_, given| Ok(Node::Bool(text(&given[0]).ends_with(text(&given[1]))))),
    function("floor", &[Number], |_, given| Ok(number::floor(text(&given[0])))),
    function("from_items", &[Array], from_items),
    function("group_by", &[Array, Key], |budget, given| {
        group(budget, given, |items| Node::Array(items.into()))
    }),
    function("items", &[Object], items),
    function("join", &[Str, Strings], join),
    function("keys", &[Object], |budget, given| {
        budget.list(given[0].entries().iter().map(|(key, _)| key.into()))
    }),
    function("length", &[Measurable], length),
    function("lower", &[Str], |budget, given| budget.string(&text(&given[0]).to_lowercase())),
    function("map", &[Key, Array], |_, given| Ok(given[0].clone())),
    function("max", &[Array], |budget, given| extreme(budget, given, Ordering::Greater)),
    function("max_by", &[Array, Key], |budget, given| extreme(budget, given, Ordering::Greater)),
    Function { is_variadic: true, ..function("merge", &[Object], merge) },
    function("min", &[Array], |budget, given| extreme(budget, given, Ordering::Less)),
    function("min_by", &[Array, Key], |budget, given| extreme(budget, given, Ordering::Less)),
    Function { is_variadic: true, ..function("not_null", &[Any], not_null) },
    function("reverse", &[Sequence], reverse),
    function("sort", &[Array], sort),
    function("sort_by", &[Array, Key], sort),
    function("split", &[Str, Str], split),
    function("starts_with", &[Str, Str], |_, given| {
        Ok(Node::Bool(text(&given[0]).starts_with(text(&given[1]))))
    }),
    function("sum", &[Numbers], |_, given| Ok(number::sum(given[0].items()))),
    function("to_array", &[Any], to_array),
    function("to_number", &[Any], to_number),
    function("to_string", &[Any], to_string),
    function("type", &[Any], |budget, given| budget.string(type_of(&given[0]))),
    function("upper", &[Str], |budget, given| budget.string(&text(&given[0]).to_uppercase())),
    function("values", &[Object], |budget, given| budget.list(given[0].children().cloned())),
];

pub(super) fn named(name: &str) -> Option<&'static Function> {
    ALL.iter().find(|function| function.name == name)
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|function| function.name)
}

pub(super) fn type_of(value: &Node) -> &'static str {
    match value.read() {
        Node::Null | Node::Unread(_) => "null",
        Node::Bool(_) => "boolean",
        Node::Number(_) => "number",
        Node::String(_) => "string",
        Node::Array(_) => "array",
        Node::Object(_) => "object",
    }
}

impl Function {
    pub fn takes(&self, count: usize) -> bool {
        count == self.parameters.len() || (self.is_variadic && count > self.parameters.len())
    }

    pub fn parameter(&self, at: usize) -> Parameter {
        self.parameters[at.min(self.parameters.len() - 1)]
    }

    pub fn call(&self, budget: &mut Budget, arguments: &[Node]) -> Evaluated {
        for (at, argument) in arguments.iter().enumerate() {
            // This pays for each function that goes through its arguments once.
            budget.scan(text(argument))?;
            if matches!(self.parameter(at), Numbers | Strings) {
                argument.items().iter().try_for_each(|item| budget.scan(text(item)))?;
            }
            if let Some(misfit) = self.parameter(at).misfit(argument) {
                return Err(format!("{self} was given {misfit}"));
            }
        }
        let value =
            (self.body)(budget, arguments).map_err(|failure| format!("in {}(), {failure}", self.name))?;
        // A new number is a new text, and may be a long one.
        budget.allocate(value.as_number().map_or(0, str::len))?;
        Ok(value)
    }
}

/// As in `sort_by(array, &key)`.
impl fmt::Display for Function {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<&str> = self.parameters.iter().map(|parameter| parameter.name()).collect();
        write!(out, "{}({}{})", self.name, parameters.join(", "), if self.is_variadic { ", …" } else { "" })
    }
}

impl Parameter {
    fn name(self) -> &'static str {
        match self {
            Any => "any",
            Number => "number",
            Str => "string",
            Array => "array",
            Object => "object",
            Numbers => "array[number]",
            Strings => "array[string]",
            Sequence => "array|string",
            Measurable => "array|object|string",
            Key => "&key",
        }
    }

    /// What `argument` is, if it does not fit.
    fn misfit(self, argument: &Node) -> Option<String> {
        let (given, of_items) = (type_of(argument), if self == Numbers { "number" } else { "string" });
        let fits = match self {
            Any | Key => true,
            Number | Str | Array | Object => given == self.name(),
            Sequence => matches!(given, "array" | "string"),
            Measurable => matches!(given, "array" | "object" | "string"),
            Numbers | Strings if given == "array" => {
                let odd = argument.items().iter().map(type_of).find(|kind| *kind != of_items)?;
                return Some(format!("an array with an item of type {odd}"));
            }
            Numbers | Strings => false,
        };
        let advice = if given == "null" {
            " (for a member that may be null, write `name || ''` or the like)"
        } else {
            ""
        };
        (!fits).then(|| format!("{given}{advice}"))
    }
}

/// A string's text or a number's digits. Anything else has none.
fn text(value: &Node) -> &str {
    value.as_str().or(value.as_number()).unwrap_or_default()
}

fn contains(budget: &mut Budget, given: &[Node]) -> Evaluated {
    if let Some(text) = given[0].as_str() {
        return Ok(Node::Bool(given[1].as_str().is_some_and(|part| text.contains(part))));
    }
    for item in given[0].items() {
        if order::are_equal(budget, item, &given[1])? {
            return Ok(Node::Bool(true));
        }
    }
    Ok(Node::Bool(false))
}

/// The first argument has the items, and the last their keys.
fn extreme(budget: &mut Budget, given: &[Node], side: Ordering) -> Evaluated {
    let position = order::extreme(budget, given[given.len() - 1].items(), side)?;
    Ok(position.map_or(Node::Null, |at| given[0].items()[at].clone()))
}

fn from_items(budget: &mut Budget, given: &[Node]) -> Evaluated {
    let mut members = Members::default();
    for pair in given[0].items() {
        let [Node::String(key), value] = pair.items() else {
            return Err("each item must be a pair of a string and a value".to_owned());
        };
        budget.scan(key)?;
        members.insert(key.clone(), value.clone());
    }
    budget.object(members.into_iter().collect())
}

/// An item whose key is null is in no group.
fn group(budget: &mut Budget, given: &[Node], summary: fn(Vec<Node>) -> Node) -> Evaluated {
    let mut groups: Members<Vec<Node>> = Members::default();
    for (item, key) in given[0].items().iter().zip(given[1].items()) {
        if key.is_container() {
            let kind = type_of(key);
            return Err(format!("a key must be a string, number or boolean, but one is an {kind}"));
        } else if let Some(key) = key.spelling() {
            budget.scan(&key)?;
            budget.push(groups.entry(key).or_default(), item.clone())?;
        }
    }
    budget.object(groups.into_iter().map(|(key, items)| (key, summary(items))).collect())
}

fn items(budget: &mut Budget, given: &[Node]) -> Evaluated {
    let pairs = given[0].entries().iter().map(|(key, value)| budget.list([key.into(), value.clone()]));
    let pairs: Evaluated<Vec<Node>> = pairs.collect();
    budget.list(pairs?)
}

fn join(budget: &mut Budget, given: &[Node]) -> Evaluated {
    let (glue, parts): (_, Vec<&str>) = (text(&given[0]), given[1].items().iter().map(text).collect());
    parts.iter().try_for_each(|part| budget.allocate(part.len() + glue.len()))?;
    Ok(Node::String(parts.join(glue).into()))
}

fn length(_: &mut Budget, given: &[Node]) -> Evaluated {
    let members = given[0].items().len() + given[0].entries().len();
    Ok(number::count(given[0].as_str().map_or(members, |text| text.chars().count())))
}

fn merge(budget: &mut Budget, given: &[Node]) -> Evaluated {
    let mut members = Members::default();
    for (key, value) in given.iter().flat_map(Node::entries) {
        budget.scan(key)?;
        members.insert(key.clone(), value.clone());
    }
    budget.object(members.into_iter().collect())
}

fn not_null(_: &mut Budget, given: &[Node]) -> Evaluated {
    Ok(given.iter().find(|value| !matches!(value, Node::Null)).cloned().unwrap_or(Node::Null))
}

fn reverse(budget: &mut Budget, given: &[Node]) -> Evaluated {
    match given[0].as_str() {
        Some(text) => budget.string(&text.chars().rev().collect::<String>()),
        None => budget.list(given[0].items().iter().rev().cloned()),
    }
}

/// The first argument has the items, and the last their keys.
fn sort(budget: &mut Budget, given: &[Node]) -> Evaluated {
    let positions = order::sorted(budget, given[given.len() - 1].items())?;
    budget.list(positions.into_iter().map(|at| given[0].items()[at].clone()))
}

fn split(budget: &mut Budget, given: &[Node]) -> Evaluated {
    let (whole, separator) = (given[0].spelling().unwrap_or_default(), text(&given[1]));
    // An empty separator gives the characters, and Rust adds an empty part at each end.
    let parts = whole.split(separator).filter(|part| !separator.is_empty() || !part.is_empty());
    budget.list(parts.map(|part| Node::String(whole.substr_from(part))))
}

fn to_array(budget: &mut Budget, given: &[Node]) -> Evaluated {
    if given[0].as_array().is_some() { Ok(given[0].clone()) } else { budget.list([given[0].clone()]) }
}

fn to_number(_: &mut Budget, given: &[Node]) -> Evaluated {
    Ok(given[0].spelling().filter(|text| json::is_number(text)).map_or(Node::Null, Node::Number))
}

fn to_string(budget: &mut Budget, given: &[Node]) -> Evaluated {
    if given[0].as_str().is_some() {
        return Ok(given[0].clone());
    }
    budget.allocate_json(&given[0])?;
    Ok(Node::String(given[0].to_json().into()))
}
