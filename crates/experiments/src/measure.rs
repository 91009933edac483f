//! A score as some experiments have it: its scale, its direction, and each item's value.

use std::collections::BTreeSet;

use tellwhy_diagnose::Rules;
use tellwhy_model::Scale;

use crate::ItemRuns;
use crate::run::mean;

pub(crate) struct Measure {
    pub name: String,
    pub scale: Scale,
    pub is_lower_better: bool,
    /// A value outside it is a mistake, or a code for "no score", and would decide any mean.
    plausible: Option<Scale>,
    /// Those values.
    pub set_aside: Vec<f64>,
}

impl Measure {
    /// Those of `names` first, and then any others that a run has.
    pub(crate) fn all(names: &[String], sides: &[&[ItemRuns]], rules: &Rules) -> Vec<Self> {
        let runs = sides.iter().copied().flatten().flat_map(|item| &item.runs);
        let others: BTreeSet<_> = runs
            .flat_map(|run| run.scores.keys())
            .filter(|name| !names.contains(name))
            .collect();
        let each = names.iter().chain(others);
        each.map(|name| Self::new(name, sides, rules)).collect()
    }

    fn new(name: &str, sides: &[&[ItemRuns]], rules: &Rules) -> Self {
        let values_of = |items: &&[ItemRuns]| {
            let runs = items.iter().flat_map(|item| &item.runs);
            runs.filter_map(|run| run.scores.get(name).copied())
                .collect()
        };
        let values: Vec<Vec<f64>> = sides.iter().map(values_of).collect();
        let plausible = Scale::of(&values.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let (kept, set_aside): (Vec<f64>, _) = values
            .concat()
            .into_iter()
            .partition(|value| plausible.is_none_or(|scale| scale.holds(*value)));
        let least = kept.iter().copied().fold(0.0, f64::min);
        let greatest = kept.iter().copied().fold(1.0, f64::max);
        Self {
            name: name.to_owned(),
            scale: Scale::spanning(least, greatest),
            is_lower_better: rules.is_lower_better(name),
            plausible,
            set_aside,
        }
    }

    /// The mean of its repetitions. A run that failed has the worst score, so that failing cannot raise a mean.
    pub(crate) fn of(&self, item: &ItemRuns) -> Option<f64> {
        let Scale { low, high } = self.scale;
        let is_plausible = |value: &f64| self.plausible.is_none_or(|scale| scale.holds(*value));
        mean(item.runs.iter().filter_map(|run| match run.failure {
            Some(_) => Some(if self.is_lower_better { high } else { low }),
            None => run.scores.get(&self.name).copied().filter(is_plausible),
        }))
    }

    /// From 0 for the best to 1 for the worst.
    pub(crate) fn badness(&self, value: f64) -> f64 {
        let share = (value - self.scale.low) / self.scale.width();
        if self.is_lower_better {
            share
        } else {
            1.0 - share
        }
    }
}
