//! Requests of the two cohorts that asked the same question, and how much of their prompts differs.

use tellwhy_diff::Matched;

use crate::factors::{self, CauseKind, Class, Factor};
use crate::sample::Sample;

const MIN_PAIRS: usize = 5;

pub(crate) struct Questions<'a> {
    pub sample: &'a Sample,
    pub factors: &'a [Factor],
    /// The baseline's rows, by their question.
    pub asked: foldhash::HashMap<u32, Vec<u32>>,
}

#[derive(Clone, Copy)]
pub(crate) struct ChangedHits {
    /// The means over the pairs.
    pub changed: f64,
    hits: f64,
    pairs: usize,
    /// Well beyond what two requests of the baseline differ by.
    pub is_beyond_usual: bool,
}

impl std::fmt::Display for ChangedHits {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [changed, hits] = [self.changed, self.hits].map(|mean| (mean * 10.0).round() / 10.0);
        write!(
            formatter,
            "For the same questions, {changed} of {hits} hits changed ({} pairs).",
            self.pairs
        )
    }
}

impl<'a> Questions<'a> {
    pub(crate) fn new(sample: &'a Sample, factors: &'a [Factor]) -> Self {
        let mut questions = Self {
            sample,
            factors,
            asked: foldhash::HashMap::default(),
        };
        for row in (0..sample.rows.len() as u32).filter(|row| sample.rows[*row as usize].side == 0)
        {
            if let Some(question) = questions.of(row) {
                questions.asked.entry(question).or_default().push(row);
            }
        }
        questions
    }

    fn having(&self, row: u32, keep: impl Fn(&Factor) -> bool) -> impl Iterator<Item = u32> {
        self.sample.rows[row as usize]
            .factors
            .iter()
            .copied()
            .filter(move |factor| keep(&self.factors[*factor as usize]))
    }

    pub(crate) fn documents(&self, row: u32) -> impl Iterator<Item = &'a Factor> {
        let factors = self.factors;
        self.having(row, |factor| factor.kind == CauseKind::Document)
            .map(move |factor| &factors[factor as usize])
    }

    /// Of several blocks, the commonest: the others may be a time or an id.
    pub(crate) fn of(&self, row: u32) -> Option<u32> {
        self.having(row, |factor| factor.class == Class::Question)
            .max_by_key(|factor| self.factors[*factor as usize].rows.len())
    }

    /// Each row with another of the baseline that asked the same.
    fn pairs(&self, rows: impl Iterator<Item = u32>) -> impl Iterator<Item = [u32; 2]> {
        rows.filter_map(|row| {
            let others = self.asked.get(&self.of(row)?)?;
            let partner = others
                .iter()
                .cycle()
                .skip(row as usize % others.len())
                .take(2)
                .find(|other| **other != row)?;
            Some([*partner, row])
        })
    }

    pub(crate) fn side(&self, side: usize) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.sample.rows)
            .filter(move |(_, row)| row.side == side)
            .map(|(number, _)| number)
    }

    /// How many of such blocks the larger prompt has, and how many of those the other lacks.
    fn compare(&self, pair: [u32; 2], keep: fn(&Factor) -> bool) -> (f64, f64) {
        let [old, new] = pair.map(|row| self.having(row, keep).collect::<Vec<_>>());
        let size = old.len().max(new.len());
        let shared = new
            .iter()
            .filter(|factor| old.binary_search(factor).is_ok())
            .count();
        (size as f64, (size - shared) as f64)
    }

    pub(crate) fn changed_hits(&self, rows: impl Iterator<Item = u32>) -> Option<ChangedHits> {
        let sums = |pairs: &mut dyn Iterator<Item = [u32; 2]>| {
            let each =
                pairs.map(|pair| self.compare(pair, |factor| factor.kind == CauseKind::Document));
            each.fold((0, 0.0, 0.0), |(pairs, hits, changed), one| {
                (pairs + 1, hits + one.0, changed + one.1)
            })
        };
        let (pairs, hits, changed) = sums(&mut self.pairs(rows));
        let usual = sums(&mut self.pairs(self.side(0)));
        let is_beyond_usual = usual.0 >= MIN_PAIRS && changed / hits > usual.2 / usual.1 + 0.25;
        (pairs >= MIN_PAIRS && hits > 0.0).then(|| ChangedHits {
            changed: changed / pairs as f64,
            hits: hits / pairs as f64,
            pairs,
            is_beyond_usual,
        })
    }

    pub(crate) fn matched(&self) -> Option<Matched> {
        let shares = |side| -> Vec<f64> {
            let each = self.pairs(self.side(side)).map(|pair| {
                self.compare(pair, |factor| {
                    matches!(factor.class, Class::Content | Class::Question)
                })
            });
            each.map(|(size, changed)| changed / size).collect()
        };
        Matched::of(shares(1), shares(0))
    }
}

pub fn matched_questions(sample: &Sample) -> Option<Matched> {
    Questions::new(sample, &factors::all(sample)).matched()
}
