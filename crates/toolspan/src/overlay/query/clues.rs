//! Words that JSON text must have if a segment is to match in it. Looking for them is many times quicker than parsing.

use jsonpath_rust::parser::model::{
    Comparable, Comparison, Filter, FilterAtom, Literal, Segment, Selector, SingularQuery,
    SingularQuerySegment, Test,
};
use memchr::memmem::Finder;

use super::selectors;
use crate::json::is_word_byte;

pub(super) struct Clues(Vec<Finder<'static>>);

impl Clues {
    pub fn of(segment: &Segment) -> Self {
        let words = in_segment(segment).into_iter().filter_map(clue);
        Self(words.map(|word| Finder::new(&word).into_owned()).collect())
    }

    pub fn words(&self) -> &[Finder<'static>] {
        &self.0
    }
}

/// A key or a string that is one word is sought with its quotes. Of any other, only the longest word is, since the
/// characters between words may be written as escapes.
fn clue(text: &str) -> Option<Vec<u8>> {
    let longest = text.as_bytes().split(|byte| !is_word_byte(*byte)).max_by_key(|word| word.len())?;
    Some(if longest.len() == text.len() { format!("\"{text}\"").into_bytes() } else { longest.to_vec() })
}

fn in_segment(segment: &Segment) -> Vec<&str> {
    match selectors(segment) {
        [Selector::Name(name)] => vec![name],
        [Selector::Filter(filter)] => in_filter(filter),
        _ => Vec::new(),
    }
}

fn in_filter(filter: &Filter) -> Vec<&str> {
    match filter {
        Filter::And(all) => all.iter().flat_map(in_filter).collect(),
        Filter::Atom(FilterAtom::Filter { expr, not: false }) => in_filter(expr),
        Filter::Atom(FilterAtom::Test { expr, not: false }) => match &**expr {
            Test::RelQuery(segments) => segments.iter().flat_map(in_segment).collect(),
            _ => Vec::new(),
        },
        Filter::Atom(FilterAtom::Comparison(comparison)) => match &**comparison {
            Comparison::Eq(left, right) => [in_equation(left, right), in_equation(right, left)].concat(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// For `@.name == 'value'`.
fn in_equation<'a>(left: &'a Comparable, right: &'a Comparable) -> Vec<&'a str> {
    let (Comparable::SingularQuery(SingularQuery::Current(segments)), Comparable::Literal(literal)) =
        (left, right)
    else {
        return Vec::new();
    };
    let mut words = Vec::new();
    if let Literal::String(text) = literal {
        words.push(text.as_str());
    }
    for segment in segments {
        if let SingularQuerySegment::Name(name) = segment {
            words.push(name);
        }
    }
    words
}
