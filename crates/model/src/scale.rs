//! The scale of a score, told from its values. Nobody declares one, and a single 85 or −999 among
//! shares would decide any mean.

/// The scales that people use, the narrowest first.
const USUAL: [(f64, f64); 5] = [
    (0.0, 1.0),
    (-1.0, 1.0),
    (0.0, 5.0),
    (0.0, 10.0),
    (0.0, 100.0),
];
/// A value may pass the end of its scale by this share of the width. That little cannot move a
/// mean.
const SLACK: f64 = 0.25;
/// Of a cohort's values, this share may be off a scale anywhere.
const STRAY_SHARE: f64 = 0.01;
/// And this share, if they all lie well clear of it, as a code for "no score" does.
const FAR_SHARE: f64 = 0.25;
/// Fewer values than this say nothing of their scale.
const MIN_VALUES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
}

impl Scale {
    pub const SHARE: Self = Self {
        low: 0.0,
        high: 1.0,
    };

    /// The narrowest of the usual ones that holds both values, or else just those and zero.
    pub fn spanning(least: f64, greatest: f64) -> Self {
        let mut usual = USUAL.into_iter().map(|(low, high)| Self { low, high });
        let is_wide_enough = |scale: &Self| {
            scale.holds(least)
                && scale.holds(greatest)
                && least > scale.low - 1.0
                && greatest < scale.high + 1.0
        };
        usual.find(is_wide_enough).unwrap_or(Self {
            low: least.floor().min(0.0),
            high: greatest.ceil().max(1.0),
        })
    }

    /// The narrowest that fits each cohort's values. `None` if they are too few.
    pub fn of(cohorts: &[&[f64]]) -> Option<Self> {
        let mut all = cohorts.concat();
        if all.len() < MIN_VALUES {
            return None;
        }
        let usual = USUAL.map(|(low, high)| Self { low, high });
        usual
            .into_iter()
            .find(|scale| cohorts.iter().all(|values| scale.fits(values)))
            .or_else(|| {
                all.sort_unstable_by(f64::total_cmp);
                let ranges = cohorts
                    .iter()
                    .copied()
                    .chain([&all[..]])
                    .filter(|values| values.len() >= MIN_VALUES);
                ranges.map(Self::around).reduce(|a, b| Self {
                    low: a.low.min(b.low),
                    high: a.high.max(b.high),
                })
            })
    }

    /// For a count or a measure, which has no ends: far enough out that only a mistake lies beyond.
    fn around(values: &[f64]) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let outer = strays_among(sorted.len());
        let low = sorted[outer].min(0.0);
        let high = sorted[sorted.len() - 1 - outer].max(1.0);
        let reach = 2.0 * (high - low);
        Self {
            low: if low < 0.0 { low - reach } else { low },
            high: high + reach,
        }
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    /// The least and the greatest value that count.
    pub fn bounds(self) -> [f64; 2] {
        [
            self.low - SLACK * self.width(),
            self.high + SLACK * self.width(),
        ]
    }

    pub fn holds(self, value: f64) -> bool {
        let [least, greatest] = self.bounds();
        (least..=greatest).contains(&value)
    }

    fn fits(self, values: &[f64]) -> bool {
        let (on, off): (Vec<f64>, Vec<f64>) = values.iter().partition(|value| self.holds(**value));
        if off.len() <= strays_among(values.len()) {
            return true;
        }
        // Values that are nearly all 0 may be the foot of a wider scale, so then the others must
        // lie further off.
        let fills_scale = on
            .iter()
            .any(|value| self.low < *value && *value < self.high);
        let clearance = self.width() * if fills_scale { 1.0 } else { 10.0 };
        let is_far = |value: &f64| *value < self.low - clearance || *value > self.high + clearance;
        off.len() as f64 <= FAR_SHARE * values.len() as f64 && off.iter().all(is_far)
    }
}

fn strays_among(values: usize) -> usize {
    ((values as f64 * STRAY_SHARE) as usize).max(1)
}

impl std::fmt::Display for Scale {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} to {}", self.low as f32, self.high as f32)
    }
}
