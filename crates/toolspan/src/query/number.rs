//! Arithmetic on numbers as they are spelled. It is exact up to 38 digits, so prices add up to the cent.

use crate::json::{Decimal, Node};

/// The most places that an `i128` can be scaled by.
const MOST_PLACES: u32 = 38;

/// `units` divided by ten to the power of `places`.
#[derive(Clone, Copy, Default)]
struct Fixed {
    units: i128,
    places: u32,
}

impl Fixed {
    /// None for a number with an exponent, or with too many digits.
    fn read(text: &str) -> Option<Self> {
        let Some((whole, fraction)) = text.split_once('.') else {
            return Some(Self { units: text.parse().ok()?, places: 0 });
        };
        let places = u32::try_from(fraction.len()).ok().filter(|places| *places <= MOST_PLACES)?;
        Some(Self { units: [whole, fraction].concat().parse().ok()?, places })
    }

    fn plus(self, other: Self) -> Option<Self> {
        let places = self.places.max(other.places);
        let scaled = |number: Self| number.units.checked_mul(10_i128.pow(places - number.places));
        Some(Self { units: scaled(self)?.checked_add(scaled(other)?)?, places })
    }

    fn to_node(self) -> Node {
        let (sign, places) = (if self.units < 0 { "-" } else { "" }, self.places as usize);
        let digits = format!("{:0>1$}", self.units.unsigned_abs(), places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        let point = if fraction.is_empty() { "" } else { "." };
        Node::Number([sign, whole, point, fraction].concat().into())
    }
}

pub(super) fn count(count: usize) -> Node {
    Node::Number(count.to_string().into())
}

pub(super) fn sum(numbers: &[Node]) -> Node {
    exact_sum(numbers).map_or_else(|| float(rounded_sum(numbers)), Fixed::to_node)
}

pub(super) fn average(numbers: &[Node]) -> Node {
    let count = numbers.len() as i128;
    match exact_sum(numbers) {
        Some(Fixed { units, places }) if units.checked_rem(count) == Some(0) => {
            Fixed { units: units / count, places }.to_node()
        }
        _ => float(rounded_sum(numbers) / count as f64),
    }
}

pub(super) fn floor(text: &str) -> Node {
    whole(text, 0, f64::floor)
}

pub(super) fn ceiling(text: &str) -> Node {
    whole(text, 1, f64::ceil)
}

/// A fraction becomes its floor plus `step`.
fn whole(text: &str, step: i128, round: fn(f64) -> f64) -> Node {
    match Fixed::read(text) {
        Some(Fixed { units, places }) => {
            let one = 10_i128.pow(places);
            let units = units.div_euclid(one) + if units % one == 0 { 0 } else { step };
            Fixed { units, places: 0 }.to_node()
        }
        None if Decimal::new(text).is_whole() => Node::Number(text.into()),
        None => text.parse().map(round).map_or(Node::Null, float),
    }
}

fn exact_sum(numbers: &[Node]) -> Option<Fixed> {
    numbers.iter().try_fold(Fixed::default(), |sum, number| sum.plus(Fixed::read(number.as_number()?)?))
}

fn rounded_sum(numbers: &[Node]) -> f64 {
    numbers.iter().filter_map(Node::as_f64).sum()
}

/// Null for what JSON has no number for.
fn float(number: f64) -> Node {
    let spelled = serde_json::Number::from_f64(number);
    spelled.map_or(Node::Null, |spelled| Node::Number(spelled.as_str().trim_end_matches(".0").into()))
}
