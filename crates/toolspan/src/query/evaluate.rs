//! An expression's value.

use std::cmp::Ordering;

use jmespath::ast::{Ast, Comparator, KeyValuePair};

use super::budget::Budget;
use super::{Evaluated, Query, functions, order, syntax};
use crate::json::Node;

/// What became of the search for one member that the query names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Search {
    Untried,
    Missed,
    Found,
}

pub(super) struct Evaluator<'a> {
    query: &'a Query,
    budget: Budget,
    /// By the offset of the name in the query's text.
    searches: Vec<Search>,
    /// Whether it has compared a number with a string, which are never equal and have no order.
    pub has_mixed_types: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(query: &'a Query, budget: Budget) -> Self {
        Self { query, budget, searches: vec![Search::Untried; query.text.len()], has_mixed_types: false }
    }

    pub fn run(&mut self, subject: &Node) -> Evaluated {
        let value = self.evaluate(&self.query.root, subject)?;
        self.budget.allocate_json(&value)?;
        Ok(value)
    }

    /// The offsets and names of the members that were looked for and never found.
    pub fn missed_members(&self) -> Vec<(usize, &'a str)> {
        let missed = |part: &'a Ast| match part {
            Ast::Field { offset, name } if self.searches[*offset] == Search::Missed => {
                Some((*offset, &**name))
            }
            _ => None,
        };
        syntax::parts(&self.query.root).into_iter().filter_map(missed).collect()
    }

    fn evaluate(&mut self, part: &Ast, current: &Node) -> Evaluated {
        self.budget.work(1)?;
        match part {
            Ast::Identity { .. } => Ok(current.clone()),
            Ast::Literal { offset, .. } => Ok(self.query.literals[offset].clone()),
            Ast::Field { offset, name } => self.member(current, name, *offset),
            Ast::Index { idx, .. } => Ok(item(current.items(), *idx).cloned().unwrap_or(Node::Null)),
            Ast::Slice { start, stop, step, .. } => self.slice(current, Slice(*start, *stop, *step)),
            Ast::Subexpr { lhs, rhs, .. } => {
                self.evaluate(lhs, current).and_then(|left| self.evaluate(rhs, &left))
            }
            Ast::Projection { lhs, rhs, .. } => self.project(lhs, rhs, current),
            Ast::Flatten { node, .. } => self.evaluate(node, current).and_then(|list| self.flatten(&list)),
            Ast::ObjectValues { node, .. } => {
                self.evaluate(node, current).and_then(|object| self.values(&object))
            }
            Ast::Condition { predicate, then, .. } => match self.evaluate(predicate, current)? {
                verdict if is_true(&verdict) => self.evaluate(then, current),
                _ => Ok(Node::Null),
            },
            Ast::Not { node, .. } => self.evaluate(node, current).map(|value| Node::Bool(!is_true(&value))),
            Ast::And { lhs, rhs, .. } | Ast::Or { lhs, rhs, .. } => {
                let left = self.evaluate(lhs, current)?;
                let is_settled = is_true(&left) == matches!(part, Ast::Or { .. });
                if is_settled { Ok(left) } else { self.evaluate(rhs, current) }
            }
            Ast::Comparison { comparator, lhs, rhs, .. } => self.compare(comparator, lhs, rhs, current),
            Ast::MultiList { .. } | Ast::MultiHash { .. } if matches!(current, Node::Null) => Ok(Node::Null),
            Ast::MultiList { elements, .. } => self.select_list(elements, current),
            Ast::MultiHash { elements, .. } => self.select_object(elements, current),
            Ast::Function { name, args, .. } => self.call(name, args, current),
            // Its value for each item, which is all that any function wants of it.
            Ast::Expref { ast, .. } => self.map(ast, current.items(), |_| true),
        }
    }

    fn member(&mut self, current: &Node, name: &str, offset: usize) -> Evaluated {
        let found = self.budget.member(current, name)?;
        let search = match (found, current) {
            (Some(_), _) => Search::Found,
            (None, Node::Null) => Search::Untried,
            (None, _) => Search::Missed,
        };
        self.searches[offset] = self.searches[offset].max(search);
        Ok(found.cloned().unwrap_or(Node::Null))
    }

    fn slice(&mut self, current: &Node, slice: Slice) -> Evaluated {
        if let Some(items) = current.as_array() {
            return self.budget.list(slice.of::<_, Vec<_>>(items.iter(), items.len()).into_iter().cloned());
        }
        let Some(text) = current.as_str() else { return Ok(Node::Null) };
        self.budget.scan(text)?;
        self.budget.string(&slice.of::<_, String>(text.chars(), text.chars().count()))
    }

    fn project(&mut self, list: &Ast, each: &Ast, current: &Node) -> Evaluated {
        match self.evaluate(list, current)?.read() {
            Node::Array(items) => self.map(each, items, |value| !matches!(value, Node::Null)),
            text @ Node::String(_) if matches!(list, Ast::Slice { .. }) => self.evaluate(each, text),
            _ => Ok(Node::Null),
        }
    }

    fn map(&mut self, each: &Ast, items: &[Node], keeps: fn(&Node) -> bool) -> Evaluated {
        let mut values = Vec::new();
        for item in items {
            let value = self.evaluate(each, item)?;
            if keeps(&value) {
                self.budget.push(&mut values, value)?;
            }
        }
        Ok(Node::Array(values.into()))
    }

    fn flatten(&mut self, list: &Node) -> Evaluated {
        let Some(items) = list.as_array() else { return Ok(Node::Null) };
        self.budget.work(items.len())?;
        let inner = items.iter().flat_map(|item| item.as_array().unwrap_or(std::slice::from_ref(item)));
        self.budget.list(inner.cloned())
    }

    fn values(&mut self, object: &Node) -> Evaluated {
        if object.as_object().is_some() {
            self.budget.list(object.children().cloned())
        } else {
            Ok(Node::Null)
        }
    }

    fn compare(&mut self, comparator: &Comparator, left: &Ast, right: &Ast, current: &Node) -> Evaluated {
        let (left, right) = (self.evaluate(left, current)?, self.evaluate(right, current)?);
        self.has_mixed_types |= matches!(
            (&left, &right),
            (Node::Number(_), Node::String(_)) | (Node::String(_), Node::Number(_))
        );
        let holds = match comparator {
            Comparator::Equal => return order::are_equal(&mut self.budget, &left, &right).map(Node::Bool),
            Comparator::NotEqual => {
                return Ok(Node::Bool(!order::are_equal(&mut self.budget, &left, &right)?));
            }
            Comparator::LessThan => Ordering::is_lt,
            Comparator::LessThanEqual => Ordering::is_le,
            Comparator::GreaterThan => Ordering::is_gt,
            Comparator::GreaterThanEqual => Ordering::is_ge,
        };
        Ok(order::compare(&mut self.budget, &left, &right)?.map(holds).map_or(Node::Null, Node::Bool))
    }

    fn select_list(&mut self, elements: &[Ast], current: &Node) -> Evaluated {
        let values: Evaluated<Vec<Node>> =
            elements.iter().map(|element| self.evaluate(element, current)).collect();
        self.budget.list(values?)
    }

    fn select_object(&mut self, pairs: &[KeyValuePair], current: &Node) -> Evaluated {
        let mut entries = Vec::with_capacity(pairs.len());
        for KeyValuePair { key, value } in pairs {
            self.budget.allocate(key.len())?;
            entries.push((key.into(), self.evaluate(value, current)?));
        }
        self.budget.object(entries)
    }

    fn call(&mut self, name: &str, operands: &[Ast], current: &Node) -> Evaluated {
        let function = functions::named(name).ok_or("it calls an unknown function")?;
        let is_key = |operand: &Ast| matches!(operand, Ast::Expref { .. });
        let mut arguments = Vec::with_capacity(operands.len());
        for operand in operands {
            arguments.push(if is_key(operand) { Node::Null } else { self.evaluate(operand, current)? });
        }
        // A function with a key has one other argument: the list that the key is taken of.
        if let Some(at) = operands.iter().position(is_key) {
            arguments[at] = self.evaluate(&operands[at], &arguments[1 - at])?;
        }
        function.call(&mut self.budget, &arguments)
    }
}

fn is_true(value: &Node) -> bool {
    match value.read() {
        Node::Bool(flag) => *flag,
        Node::Number(_) => true,
        Node::String(text) => !text.is_empty(),
        other => other.children().next().is_some(),
    }
}

fn item(items: &[Node], index: i32) -> Option<&Node> {
    let distance = index.unsigned_abs() as usize;
    items.get(if index < 0 { items.len().checked_sub(distance)? } else { distance })
}

/// Its start, stop and step, as Python has them.
struct Slice(Option<i32>, Option<i32>, i32);

impl Slice {
    fn of<T, Picked: FromIterator<T>>(
        self,
        all: impl DoubleEndedIterator<Item = T>,
        length: usize,
    ) -> Picked {
        let (Self(start, stop, step), length) = (self, length as i64);
        // Counted from the end at which the slice starts.
        let position = |index: i32| {
            let index = i64::from(index) + if index < 0 { length } else { 0 };
            (if step < 0 { length - 1 - index } else { index }).clamp(0, length) as usize
        };
        let (start, stop) = (start.map_or(0, position), stop.map_or(usize::MAX, position));
        let stride = step.unsigned_abs() as usize;
        if step < 0 {
            all.rev().take(stop).skip(start).step_by(stride).collect()
        } else {
            all.take(stop).skip(start).step_by(stride).collect()
        }
    }
}
