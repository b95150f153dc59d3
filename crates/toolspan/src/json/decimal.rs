//! JSON's numbers, exactly. As floats, 19.99 is no multiple of 0.01, and long ids that differ are equal.

use std::cmp::Ordering;
use std::fmt;

use smallvec::SmallVec;

/// The most digits that a `u128` has room to do arithmetic on.
const MACHINE_DIGITS: usize = 37;

/// `digits` times ten to the power of `exponent`. Each number has only one such form.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Decimal {
    is_negative: bool,
    /// From 0 to 9, with no zero at either end. Zero has none.
    digits: SmallVec<[u8; 24]>,
    exponent: i64,
}

impl Decimal {
    /// `text` is a number by JSON's grammar.
    pub fn new(text: &str) -> Self {
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let written = whole.bytes().chain(fraction.bytes()).filter(u8::is_ascii_digit);
        let mut digits: SmallVec<_> =
            written.map(|byte| byte - b'0').skip_while(|digit| *digit == 0).collect();
        if digits.is_empty() {
            return Self::default();
        }
        let furthest = if power.starts_with('-') { i32::MIN } else { i32::MAX };
        let mut exponent = i64::from(power.parse().unwrap_or(furthest)) - fraction.len() as i64;
        while digits.last() == Some(&0) {
            digits.pop();
            exponent += 1;
        }
        Self { is_negative: text.starts_with('-'), digits, exponent }
    }

    pub fn is_whole(&self) -> bool {
        self.exponent >= 0
    }

    /// None for a divisor that is zero, or has too many digits to divide by.
    pub fn is_multiple_of(&self, divisor: &Self) -> Option<bool> {
        if divisor.digits.is_empty() || divisor.digits.len() > MACHINE_DIGITS {
            return None;
        }
        let Ok(zeros) = u64::try_from(self.exponent - divisor.exponent) else {
            return Some(self.digits.is_empty());
        };
        // Zeros only bring twos and fives, and no `u128` has more than 128 of those as factors.
        let zeros = std::iter::repeat_n(&0, zeros.min(128) as usize);
        let divisor = divisor.digits.iter().fold(0, |number, digit| number * 10 + u128::from(*digit));
        let digits = self.digits.iter().chain(zeros);
        Some(digits.fold(0, |rest, digit| (rest * 10 + u128::from(*digit)) % divisor) == 0)
    }

    /// None for a fraction, and for a number that is too large.
    pub fn to_integer(&self) -> Option<i128> {
        let mut number: i128 = 0;
        for digit in &self.digits {
            number = number.checked_mul(10)?.checked_add(i128::from(*digit))?;
        }
        let scale = 10_i128.checked_pow(self.exponent.try_into().ok()?)?;
        number.checked_mul(if self.is_negative { -scale } else { scale })
    }

    fn sign(&self) -> i8 {
        if self.is_negative { -1 } else { i8::from(!self.digits.is_empty()) }
    }

    /// What orders numbers of one sign: the place of the first digit, and then the digits.
    fn magnitude(&self) -> (i64, &[u8]) {
        (self.exponent + self.digits.len() as i64, &self.digits)
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_magnitude = self.magnitude().cmp(&other.magnitude());
        self.sign().cmp(&other.sign()).then(if self.is_negative {
            by_magnitude.reverse()
        } else {
            by_magnitude
        })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits: String = self.digits.iter().map(|digit| char::from(b'0' + digit)).collect();
        write!(out, "{}{digits:0>1}e{}", if self.is_negative { "-" } else { "" }, self.exponent)
    }
}
