//! Equality and order. Numbers are compared exactly, so two long ids that differ are never equal.

use std::cmp::Ordering;

use super::Evaluated;
use super::budget::{Budget, scan_steps};
use crate::json::{Decimal, Node};

pub(super) fn are_equal(budget: &mut Budget, left: &Node, right: &Node) -> Evaluated<bool> {
    budget.work(1)?;
    match (left.read(), right.read()) {
        (Node::Array(left), Node::Array(right)) if left.len() == right.len() => {
            for (left, right) in left.iter().zip(right.iter()) {
                if !are_equal(budget, left, right)? {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        (Node::Object(ours), Node::Object(theirs)) if ours.len() == theirs.len() => {
            for ((name, value), (beside, other)) in ours.iter().zip(theirs.iter()) {
                budget.scan(name)?;
                let other = if name == beside { Some(other) } else { budget.member(right, name)? };
                if !other.map_or(Ok(false), |other| are_equal(budget, value, other))? {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        (Node::Null | Node::Bool(_), _) => Ok(left == right),
        _ => Ok(compare(budget, left, right)? == Some(Ordering::Equal)),
    }
}

/// Of two numbers or two strings. The standard orders only numbers, but dates are strings.
pub(super) fn compare(budget: &mut Budget, left: &Node, right: &Node) -> Evaluated<Option<Ordering>> {
    let (Some(left), Some(right)) = (Rank::of(left), Rank::of(right)) else { return Ok(None) };
    budget.work(left.steps().max(right.steps()))?;
    Ok((left.is_number() == right.is_number()).then(|| left.cmp(&right)))
}

/// The positions of `keys` from the least to the greatest. Equal ones keep their order.
pub(super) fn sorted(budget: &mut Budget, keys: &[Node]) -> Evaluated<Vec<usize>> {
    let mut ranks = ranks(budget, keys, keys.len().checked_ilog2().unwrap_or(0) as usize)?;
    ranks.sort_unstable_by(|(a, first), (b, second)| a.cmp(b).then(first.cmp(second)));
    Ok(ranks.into_iter().map(|(_, at)| at).collect())
}

/// The position of the first of the least keys, or of the greatest.
pub(super) fn extreme(budget: &mut Budget, keys: &[Node], side: Ordering) -> Evaluated<Option<usize>> {
    let ranks = ranks(budget, keys, 1)?.into_iter();
    Ok(ranks.reduce(|best, next| if next.0.cmp(&best.0) == side { next } else { best }).map(|(_, at)| at))
}

/// Each with its position, and paid for as if it were compared so many `times`.
fn ranks<'a>(budget: &mut Budget, keys: &'a [Node], times: usize) -> Evaluated<Vec<(Rank<'a>, usize)>> {
    let mut ranks: Vec<(Rank<'_>, usize)> = Vec::with_capacity(keys.len());
    for (at, key) in keys.iter().enumerate() {
        let is_alike =
            |rank: &Rank<'_>| ranks.first().is_none_or(|(first, _)| first.is_number() == rank.is_number());
        let rank = Rank::of(key).filter(is_alike).ok_or_else(|| {
            let kind = super::functions::type_of(key);
            format!("the values to order must be all numbers or all strings, but that of item {at} is of type {kind}")
        })?;
        budget.work(rank.steps().saturating_mul(times.max(1)))?;
        ranks.push((rank, at));
    }
    Ok(ranks)
}

/// A number or a string, ready to be compared with its like.
struct Rank<'a> {
    text: &'a str,
    /// Of a number. It settles nearly every comparison, and quickly.
    rounded: Option<f64>,
}

impl<'a> Rank<'a> {
    fn of(value: &'a Node) -> Option<Self> {
        match value {
            Node::Number(text) => Some(Self { text, rounded: Some(text.parse().unwrap_or_default()) }),
            Node::String(text) => Some(Self { text, rounded: None }),
            _ => None,
        }
    }

    fn is_number(&self) -> bool {
        self.rounded.is_some()
    }

    fn steps(&self) -> usize {
        scan_steps(self.text)
    }

    fn cmp(&self, other: &Self) -> Ordering {
        match self.rounded.zip(other.rounded) {
            Some((a, b)) if a != b => a.total_cmp(&b),
            Some(_) if self.text != other.text => Decimal::new(self.text).cmp(&Decimal::new(other.text)),
            _ => self.text.cmp(other.text),
        }
    }
}
