//! US dollars, exactly.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;

use rust_decimal::Decimal;

use crate::macros::serde_as_string;

/// A whole number of 10⁻¹² dollars. In JSON it is a decimal string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Money(pub i128);

serde_as_string!(Money);

impl Money {
    pub const ZERO: Self = Self(0);
    pub const SCALE: u32 = 12;
    /// No one call costs this much, and sums of less cannot overflow.
    const MAX_DOLLARS_A_CALL: f64 = 1e9;

    /// The one rounding that a call's cost goes through. `None` for an amount that no call can
    /// cost.
    pub fn from_dollars(dollars: f64) -> Option<Self> {
        (0.0..Self::MAX_DOLLARS_A_CALL)
            .contains(&dollars)
            .then(|| dollars.to_string().parse().ok())?
    }

    /// Parts in proportion to the weights that add up to exactly the whole. All zero if the weights
    /// are.
    pub fn split(self, weights: &[u64]) -> Vec<Self> {
        apportion(self.0, weights).map(Self).collect()
    }

    /// An estimate, to six digits.
    pub fn about(dollars: f64) -> Self {
        let amount = (dollars * 10_f64.powi(Self::SCALE as i32))
            .clamp(-1e27, 1e27)
            .round() as i128;
        let unit = 10_i128.pow(
            amount
                .unsigned_abs()
                .checked_ilog10()
                .unwrap_or(0)
                .saturating_sub(5),
        );
        Self((amount + amount.signum() * (unit / 2)) / unit * unit)
    }

    /// For statistics. A bill is never worked out from this.
    pub fn dollars(self) -> f64 {
        self.0 as f64 / 10_f64.powi(Self::SCALE as i32)
    }

    pub fn divided_by(self, count: u64) -> Option<Self> {
        (self.0 + i128::from(count / 2))
            .checked_div(count.into())
            .map(Self)
    }
}

/// Rounds the running total, not each part, so that nothing is lost or made up.
pub(crate) fn apportion(whole: i128, weights: &[u64]) -> impl Iterator<Item = i128> {
    let total: i128 = weights.iter().copied().map(i128::from).sum();
    let mut weight_so_far = 0;
    let mut given = 0;
    weights.iter().map(move |weight| {
        weight_so_far += i128::from(*weight);
        let due = (whole * weight_so_far + total / 2)
            .checked_div(total)
            .unwrap_or(0);
        due - std::mem::replace(&mut given, due)
    })
}

impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let amount = Decimal::try_from_i128_with_scale(self.0, Self::SCALE).unwrap_or(Decimal::MAX);
        write!(formatter, "{}", amount.normalize())
    }
}

impl FromStr for Money {
    type Err = rust_decimal::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let amount = Decimal::from_str(text)?.round_dp(Self::SCALE);
        let factor = 10_i128.pow(Self::SCALE - amount.scale());
        amount
            .mantissa()
            .checked_mul(factor)
            .map(Self)
            .ok_or(rust_decimal::Error::ExceedsMaximumPossibleValue)
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}
