//! What one more success, or one more point of a score, costs: the difference in cost over the
//! difference in quality.

use serde::{Deserialize, Serialize};
use tellwhy_model::Money;
use utoipa::ToSchema;

use crate::metrics::{self, COST, SUCCESS, cost_of};
use crate::movement::{self, Traffic};
use crate::statistics::{Point, Series};
use crate::{Looks, Movement, Rules, Sample, Status, Unit, factors};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MarginalCost {
    pub summary: String,
    pub cost: Movement,
    pub quality: Movement,
    /// For one more success, or for one trace's score to rise by 1. Below zero, the better cohort is the cheaper.
    pub marginal_usd: Option<Money>,
    /// Fieller's 95% interval. There is none while the quality may be the same, since the ratio may then be anything.
    pub interval_usd: Option<[Money; 2]>,
}

/// `score` is what is bought; by default, success.
pub fn marginal_cost(
    mut sample: Sample,
    score: Option<&str>,
    rules: &Rules,
) -> Result<MarginalCost, String> {
    let set_aside = crate::screening::screen(&mut sample);
    let factors = factors::with_questions(&mut sample);
    let sample = &sample;
    let name = score.unwrap_or(SUCCESS);

    let mut metrics = metrics::all(sample, &factors, rules);
    metrics.retain(|metric| metric.name == name || metric.name == COST);
    let tested = movement::test_all(
        &metrics,
        &factors,
        &Traffic::of(sample, &factors),
        rules,
        Looks::Once,
    );
    let find = |name: &str, lacking: &str| {
        let found = tested
            .iter()
            .find(|tested| tested.metric.name == name)
            .ok_or(lacking)?;
        if matches!(
            found.movement.status,
            Status::TooFew | Status::NotComparable
        ) || found.metric.caveat.is_some()
        {
            Err(found.movement.summary.clone())
        } else {
            Ok(found)
        }
    };
    let cost = find(
        COST,
        "no trace of these cohorts has a price; `tellwhy bill` says what to add",
    )?;
    let quality = find(
        name,
        &format!(
            "no trace of these cohorts has `{name}`; define success with `tellwhy settings`, or name a score"
        ),
    )?;

    let (Some(dearer), Some(better)) = (
        cost.metric.series.difference(&[]),
        quality.metric.series.difference(&[]),
    ) else {
        return Err(cost.movement.summary.clone());
    };
    let covariance = covariance(
        sample,
        &quality.metric.series,
        cost.metric.series.means(),
        cost.metric.series.weights,
    );
    let reach = better.reach(Looks::Once).powi(2);
    let a = better.estimate.powi(2) - reach * better.error.powi(2);
    let b = dearer.estimate * better.estimate - reach * covariance;
    let c = dearer.estimate.powi(2) - reach * dearer.error.powi(2);
    let interval =
        (a > 0.0).then(|| [-1.0, 1.0].map(|sign| (b + sign * (b * b - a * c).max(0.0).sqrt()) / a));
    let ratio = Some(dearer.estimate / better.estimate).filter(|ratio| ratio.is_finite());

    let what = if name == SUCCESS {
        "Each extra success".to_owned()
    } else {
        format!("Raising one trace's {name} by 1")
    };
    let summary = match ratio
        .zip(interval)
        .map(|(ratio, [low, high])| [ratio, low, high].map(|dollars| Unit::Dollars.show(dollars)))
    {
        Some([ratio, low, high]) => {
            let loss = if better.estimate < 0.0 {
                format!("The candidate has less {name}, so this is what going back would buy. ")
            } else {
                String::new()
            };
            format!("{loss}{what} costs {ratio} (95% interval {low} to {high}).")
        }
        None => format!(
            "The cohorts' {name} cannot be told apart, so the cost of more of it has no bound."
        ),
    };
    Ok(MarginalCost {
        summary: set_aside.iter().fold(summary, |summary, values| {
            format!("{summary} {}", values.summary)
        }),
        cost: cost.movement.clone(),
        quality: quality.movement.clone(),
        marginal_usd: ratio.map(Money::about),
        interval_usd: interval.map(|ends| ends.map(Money::about)),
    })
}

/// Of the two differences, by session. The cost is known of traces that were not scored, too.
fn covariance(sample: &Sample, quality: &Series, mean_costs: [f64; 2], priced: [f64; 2]) -> f64 {
    let mut pulls = vec![[0.0; 2]; sample.clusters as usize];
    let means = quality.means();
    let signed = |side: usize, pull: f64| if side == 0 { -pull } else { pull };
    for (row, cost) in sample
        .rows
        .iter()
        .filter_map(|row| Some((row, cost_of(&row.facts)?)))
    {
        pulls[row.cluster as usize][0] +=
            signed(row.side, (cost - mean_costs[row.side]) / priced[row.side]);
    }
    for &Point {
        row,
        side,
        value,
        weight,
        ..
    } in &quality.points
    {
        pulls[sample.rows[row as usize].cluster as usize][1] +=
            signed(side, weight * (value - means[side]) / quality.weights[side]);
    }
    pulls.iter().map(|[cost, quality]| cost * quality).sum()
}
