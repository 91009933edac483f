//! One experiment in sum.

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::Rules;
use tellwhy_model::Money;
use utoipa::ToSchema;

use crate::ItemRuns;
use crate::estimate::Estimate;
use crate::measure::Measure;
use crate::run::mean;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = ExperimentTotals)]
pub struct Totals {
    /// Those that have been made, the failed ones included.
    pub runs: u64,
    /// They gave no answer, and have the worst score in every mean.
    pub failed: u64,
    /// They gave an answer, and the judge failed on it.
    pub unjudged: u64,
    /// What tellwhy paid, the judge included. It leaves out models with no price.
    pub spent_usd: Money,
    /// These two are the means of the answers.
    pub cost_usd: Option<Money>,
    pub latency_ms: Option<f64>,
    pub scores: Vec<ScoreMean>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoreMean {
    pub name: String,
    /// Each item counts once, with the mean of its repetitions.
    pub mean: f64,
    pub interval: Option<[f64; 2]>,
    pub items: u64,
    /// Items that gave answers and have no such score, as when they have no expected answer, or only one far off its scale.
    pub unscored_items: u64,
    /// The least and the greatest that it can be, as told from its values.
    pub scale: [f64; 2],
    pub is_lower_better: bool,
}

impl Totals {
    pub fn of(items: &[ItemRuns], names: &[String], rules: &Rules) -> Self {
        let runs = || items.iter().flat_map(|item| &item.runs);
        let score = |measure: Measure| {
            let values: Vec<_> = items.iter().filter_map(|item| measure.of(item)).collect();
            let estimate = Estimate::of(&values, measure.scale.width())?;
            let [low, high] = [
                measure.scale.low.min(estimate.mean),
                measure.scale.high.max(estimate.mean),
            ];
            Some(ScoreMean {
                name: measure.name,
                mean: estimate.mean,
                interval: estimate
                    .interval()
                    .map(|ends| ends.map(|end| end.clamp(low, high))),
                items: values.len() as u64,
                unscored_items: (items.len() - values.len()) as u64,
                scale: [measure.scale.low, measure.scale.high],
                is_lower_better: measure.is_lower_better,
            })
        };
        let answered = || runs().filter(|run| run.failure.is_none());
        let costs: Option<Money> = answered().map(|run| run.cost_usd).sum();
        Self {
            runs: runs().count() as u64,
            failed: runs().filter(|run| run.failure.is_some()).count() as u64,
            unjudged: runs().filter(|run| run.has_judge_failed).count() as u64,
            spent_usd: runs().map(|run| run.spent_usd).sum(),
            cost_usd: costs.and_then(|cost| cost.divided_by(answered().count() as u64)),
            latency_ms: mean(answered().filter_map(|run| run.latency_ms)),
            scores: Measure::all(names, &[items], rules)
                .into_iter()
                .filter_map(score)
                .collect(),
        }
    }

    /// The items' places: those that failed first, and then the worst by the scores.
    pub fn worst_first(items: &[ItemRuns], names: &[String], rules: &Rules) -> Vec<usize> {
        let measures = Measure::all(names, &[items], rules);
        let badness = |item: &ItemRuns| {
            let each = measures
                .iter()
                .filter_map(|measure| Some(measure.badness(measure.of(item)?)));
            f64::from(item.has_failed()) + mean(each).unwrap_or(0.0)
        };
        let mut places: Vec<_> = items.iter().map(badness).enumerate().collect();
        places.sort_by(|a, b| b.1.total_cmp(&a.1));
        places.into_iter().map(|(place, _)| place).collect()
    }
}
