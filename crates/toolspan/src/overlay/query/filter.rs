//! The tests, comparisons and functions of a filter selector.

use std::borrow::Cow;
use std::cmp::Ordering;

use jsonpath_rust::parser::model::{
    Comparable, Comparison, Filter, FilterAtom, FnArg, Literal, SingularQuery, SingularQuerySegment, Test,
    TestFunction,
};
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use super::walk::{BYTES_PER_STEP, Walk, position};
use crate::json::{Decimal, Node};
use crate::overlay::Fault;

const PATTERN_BYTES: usize = 1 << 20;
/// At worst, a match takes time in step with both its text and its compiled pattern.
const PATTERN_BYTES_PER_STEP: usize = 4096;

/// None is what the RFC calls Nothing.
type Value<'a> = Option<Cow<'a, Node>>;

pub(super) struct Judge<'a, 'w> {
    pub walk: &'w Walk<'w>,
    pub root: &'a Node,
}

impl<'a> Judge<'a, '_> {
    pub fn holds(&self, filter: &Filter, node: &'a Node) -> Result<bool, Fault> {
        self.walk.budget.spend(1)?;
        Ok(match filter {
            Filter::Or(parts) => self.any_is(true, parts, node)?,
            Filter::And(parts) => !self.any_is(false, parts, node)?,
            Filter::Atom(FilterAtom::Filter { expr, not }) => self.holds(expr, node)? != *not,
            Filter::Atom(FilterAtom::Test { expr, not }) => self.passes(expr, node)? != *not,
            Filter::Atom(FilterAtom::Comparison(comparison)) => self.compare(comparison, node)?,
        })
    }

    fn any_is(&self, wanted: bool, parts: &[Filter], node: &'a Node) -> Result<bool, Fault> {
        for part in parts {
            if self.holds(part, node)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn passes(&self, test: &Test, node: &'a Node) -> Result<bool, Fault> {
        let Test::Function(function) = test else { return Ok(self.matches(test, node)?.0 > 0) };
        let (subject, pattern, is_whole) = match &**function {
            TestFunction::Match(subject, pattern) => (subject, pattern, true),
            TestFunction::Search(subject, pattern) => (subject, pattern, false),
            TestFunction::Custom(name, _) => {
                return Err(Fault::invalid(format!("JSONPath has no function `{name}`")));
            }
            _ => return Err(Fault::invalid("`length`, `count` and `value` must be compared with something")),
        };
        let (subject, pattern) = (self.argument(subject, node)?, self.argument(pattern, node)?);
        match (subject.as_deref().and_then(Node::as_str), pattern.as_deref().and_then(Node::as_str)) {
            (Some(text), Some(pattern)) if is_whole => self.search(text, format!(r"\A(?:{pattern})\z")),
            (Some(text), Some(pattern)) => self.search(text, pattern.to_owned()),
            _ => Ok(false),
        }
    }

    /// A pattern that is not valid matches nothing.
    fn search(&self, text: &str, pattern: String) -> Result<bool, Fault> {
        let budget = self.walk.budget;
        let mut patterns = self.walk.patterns.borrow_mut();
        budget.spend(pattern.len())?;
        if !patterns.contains_key(&pattern) {
            let regex = Regex::builder()
                .configure(Regex::config().nfa_size_limit(Some(PATTERN_BYTES)))
                .syntax(syntax::Config::new().crlf(true))
                .build(&pattern)
                .ok();
            budget.spend(regex.as_ref().map_or(PATTERN_BYTES, Regex::memory_usage))?;
            patterns.insert(pattern.clone(), regex);
        }
        let Some(regex) = &patterns[&pattern] else { return Ok(false) };
        budget.spend(text.len().saturating_mul(1 + regex.memory_usage() / PATTERN_BYTES_PER_STEP))?;
        Ok(regex.is_match(text))
    }

    /// How many nodes a query matches, and the last of them.
    fn matches(&self, query: &Test, node: &'a Node) -> Result<(usize, Option<&'a Node>), Fault> {
        let (segments, start) = match query {
            Test::RelQuery(segments) => (segments, node),
            Test::AbsQuery(query) => (&query.segments, self.root),
            Test::Function(_) => return Err(Fault::invalid("`count` and `value` take a query")),
        };
        let (mut count, mut last) = (0, None);
        self.walk.each(segments, start, self.root, |found| (count, last) = (count + 1, Some(found)))?;
        Ok((count, last))
    }

    fn compare(&self, comparison: &Comparison, node: &'a Node) -> Result<bool, Fault> {
        let (left, right) = comparison.vals();
        let order = match (self.comparable(left, node)?, self.comparable(right, node)?) {
            (Some(left), Some(right)) => self.order(&left, &right)?,
            (None, None) => Some(Ordering::Equal),
            _ => None,
        };
        Ok(match comparison {
            Comparison::Eq(..) => order.is_some_and(Ordering::is_eq),
            Comparison::Ne(..) => !order.is_some_and(Ordering::is_eq),
            Comparison::Gt(..) => order.is_some_and(Ordering::is_gt),
            Comparison::Gte(..) => order.is_some_and(Ordering::is_ge),
            Comparison::Lt(..) => order.is_some_and(Ordering::is_lt),
            Comparison::Lte(..) => order.is_some_and(Ordering::is_le),
        })
    }

    /// Only numbers and strings have an order. Other values are equal, or not comparable.
    fn order(&self, left: &Node, right: &Node) -> Result<Option<Ordering>, Fault> {
        let budget = self.walk.budget;
        budget.spend(1)?;
        if left.is_container() != right.is_container() {
            return Ok(None);
        }
        let is_equal = match (left.read(), right.read()) {
            (Node::Number(left), Node::Number(right)) => {
                budget.spend(left.len() + right.len())?;
                return Ok(Some(Decimal::new(left).cmp(&Decimal::new(right))));
            }
            (Node::String(left), Node::String(right)) => {
                budget.spend(left.len().min(right.len()) / BYTES_PER_STEP)?;
                return Ok(Some(left.cmp(right)));
            }
            (Node::Array(left), Node::Array(right)) => {
                left.len() == right.len() && self.are_equal(left.iter().zip(right.iter().map(Some)))?
            }
            (Node::Object(members), Node::Object(others)) if members.len() == others.len() => {
                members.iter().try_for_each(|_| self.walk.spend_on_keys(right))?;
                self.are_equal(members.iter().map(|(key, member)| (member, right.get(key))))?
            }
            (left, right) => !left.is_container() && left == right,
        };
        Ok(is_equal.then_some(Ordering::Equal))
    }

    fn are_equal<'n>(
        &self,
        pairs: impl Iterator<Item = (&'n Node, Option<&'n Node>)>,
    ) -> Result<bool, Fault> {
        for (left, right) in pairs {
            let Some(right) = right else { return Ok(false) };
            if self.order(left, right)? != Some(Ordering::Equal) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn comparable(&self, comparable: &Comparable, node: &'a Node) -> Result<Value<'a>, Fault> {
        let (segments, mut found) = match comparable {
            Comparable::Literal(literal) => return self.literal(literal),
            Comparable::Function(function) => return self.call(function, node),
            Comparable::SingularQuery(SingularQuery::Current(segments)) => (segments, node),
            Comparable::SingularQuery(SingularQuery::Root(segments)) => (segments, self.root),
        };
        for segment in segments {
            self.walk.spend_on_keys(found)?;
            let child = match segment {
                SingularQuerySegment::Name(name) => found.get(name),
                SingularQuerySegment::Index(index) => {
                    position(*index, found.items().len()).map(|at| &found.items()[at])
                }
            };
            let Some(child) = child else { return Ok(None) };
            found = child;
        }
        Ok(Some(Cow::Borrowed(found)))
    }

    fn call(&self, function: &TestFunction, node: &'a Node) -> Result<Value<'a>, Fault> {
        let count = match function {
            TestFunction::Value(argument) => return self.argument(argument, node),
            TestFunction::Count(FnArg::Test(query)) => self.matches(query, node)?.0,
            TestFunction::Length(argument) => match self.argument(argument, node)?.as_deref() {
                Some(Node::String(text)) => {
                    self.walk.budget.spend(text.len() / BYTES_PER_STEP)?;
                    text.chars().count()
                }
                Some(other) if other.is_container() => other.items().len() + other.entries().len(),
                _ => return Ok(None),
            },
            _ => return Err(Fault::invalid("`match` and `search` are tests, and give no value")),
        };
        Ok(Some(Cow::Owned(Node::Number(count.to_string().into()))))
    }

    fn argument(&self, argument: &FnArg, node: &'a Node) -> Result<Value<'a>, Fault> {
        match argument {
            FnArg::Literal(literal) => self.literal(literal),
            FnArg::Test(test) => match &**test {
                Test::Function(function) => self.call(function, node),
                query => {
                    let (count, last) = self.matches(query, node)?;
                    Ok(last.filter(|_| count == 1).map(Cow::Borrowed))
                }
            },
            FnArg::Filter(_) => Err(Fault::invalid("A function takes a value or a query, not a test")),
        }
    }

    fn literal(&self, literal: &Literal) -> Result<Value<'a>, Fault> {
        Ok(Some(Cow::Owned(match literal {
            Literal::Null => Node::Null,
            Literal::Bool(flag) => Node::Bool(*flag),
            Literal::Int(number) => Node::Number(number.to_string().into()),
            Literal::Float(number) if number.is_finite() => Node::Number(format!("{number:e}").into()),
            Literal::Float(_) => return Err(Fault::invalid("A number in the query is too large")),
            Literal::String(text) => {
                self.walk.budget.spend(text.len() / BYTES_PER_STEP)?;
                text.as_str().into()
            }
        })))
    }
}
