//! What a real value holds. The items of a list are merged into one type, from a sample where there are many.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{Kind, Member, Place};
use crate::json::{Entry, Node};
use crate::schema::Types;

/// A sample is this many runs of neighbours, so that items which take turns are all met.
const RUNS: usize = 50;
const RUN: usize = 20;
/// With more keys than this, an object whose values are all of one type is a map, whatever the keys look like.
const LARGEST_UNIFORM_RECORD: usize = 100;

/// Values that stand in the same place.
pub(super) struct Samples<'a>(Vec<&'a Node>);

impl<'a> Samples<'a> {
    pub fn of(value: &'a Node) -> Self {
        Self(vec![value])
    }

    fn list(&self) -> Kind<'a, Self> {
        let items: Vec<&Node> = sample(self.0.iter().map(|value| value.items())).collect();
        if items.is_empty() { Kind::plain("[]") } else { Kind::List(Self(items)) }
    }

    fn object(&self) -> Kind<'a, Self> {
        let objects: Vec<&[Entry]> = self.0.iter().filter_map(|value| value.as_object()).collect();
        let mut members: IndexMap<&str, Vec<&Node>, RandomState> = IndexMap::default();
        for (key, value) in objects.iter().flat_map(|entries| sample([*entries].into_iter())) {
            members.entry(key).or_default().push(value);
        }
        if members.is_empty() {
            return Kind::plain("{}");
        }
        if is_map(&members) {
            return Kind::Map(Self(sample(members.values().map(Vec::as_slice)).copied().collect()));
        }
        let member = |(name, values): (&'a str, Vec<&'a Node>)| Member {
            name,
            is_optional: values.len() < objects.len(),
            place: Self(values),
        };
        Kind::Record(members.into_iter().map(member).collect())
    }
}

impl<'a> Place<'a> for Samples<'a> {
    fn kinds(&self) -> Vec<Kind<'a, Self>> {
        let types: Types = self.0.iter().map(|value| type_of(value)).collect();
        let kind = |name| match name {
            "array" => self.list(),
            "object" => self.object(),
            scalar => Kind::plain(scalar),
        };
        types.names().map(kind).collect()
    }
}

/// TypeScript has no integers.
fn type_of(value: &Node) -> Types {
    if value.as_number().is_some() { Types::NUMBER } else { Types::of(value) }
}

/// All that `lists` hold or, if that is much, runs that are spread from the first to the last.
fn sample<'a, T: 'a>(lists: impl Iterator<Item = &'a [T]> + Clone) -> impl Iterator<Item = &'a T> {
    let total: usize = lists.clone().map(<[T]>::len).sum();
    let period = total.div_ceil(RUNS).max(RUN);
    let is_taken = move |at: usize| at % period < RUN || at + RUN >= total;
    lists.flatten().enumerate().filter(move |(at, _)| is_taken(*at)).map(|(_, item)| item)
}

/// Whether the keys are data, such as ids, dates or paths, and not names that a query would spell out.
fn is_map(members: &IndexMap<&str, Vec<&Node>, RandomState>) -> bool {
    let types: Types = members.values().flatten().map(|value| type_of(value)).collect();
    let is_uniform = (types - Types::NULL).names().count() <= 1;
    let data_keys = members.keys().filter(|key| is_data(key)).count();
    match members.len() {
        ..3 => false,
        count @ ..=LARGEST_UNIFORM_RECORD => is_uniform && data_keys * 4 > count * 3,
        count => is_uniform || data_keys == count,
    }
}

/// A name with a number after it, such as `customfield_10010`, is still a name.
fn is_data(key: &str) -> bool {
    let stem = key.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    let is_code = digits(key) >= 4 && !stem.ends_with('_');
    is_code || key.starts_with(|c: char| c.is_ascii_digit() || c == '/') || key.find('@') > Some(0)
}
