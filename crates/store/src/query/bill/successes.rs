//! How many traces succeeded, and what a success costs. A diagnosis has the same definitions, in
//! `diagnose/src/success.rs`.

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use tellwhy_model::Money;

use crate::engine::MAX_ROWS;

/// All are of the features that have outcomes.
#[derive(Deserialize)]
pub(in crate::query) struct Successes {
    #[serde(flatten)]
    pub group: Map<String, Json>,
    pub known: u64,
    pub successes: f64,
    traces: u64,
    /// What may succeed: those traces, or their sessions.
    units: f64,
    /// The traces in which every call has a price, and their cost.
    priced: u64,
    cost_usd: Option<Money>,
}

impl Successes {
    pub(in crate::query) fn rate(&self) -> f64 {
        self.successes / self.units
    }

    /// A trace with no price is taken to cost what the others do.
    pub(in crate::query) fn cost_of_one(&self) -> Option<Money> {
        // In millionths of a success, so that the money stays a whole number.
        let millionths =
            (self.successes / self.traces as f64 * self.priced as f64 * 1e6).round() as u64;
        Money(self.cost_usd?.0 * 1_000_000).divided_by(millionths)
    }
}

/// A trace that failed is a known outcome, though it is never judged. Of the others, each intent has
/// the rate of its known ones, or else its feature's. A feature with none is left out.
///
/// Each of `keys` has a comma after it. `cost` and `unpriced` are summed over a trace's `rows`.
pub(in crate::query) fn successes_sql(
    rows: &str,
    keys: &str,
    cost: &str,
    unpriced: &str,
    outcomes: &str,
) -> String {
    let totals = "sum(known) AS known, sum(traces) AS traces, sum(units) AS units, sum(priced) AS priced, sum(cost_usd) AS cost_usd";
    let grouped = keys
        .strip_suffix(", ")
        .map(|keys| format!("GROUP BY {keys}"))
        .unwrap_or_default();
    format!(
        "WITH costs AS (SELECT {keys} seq, feature, intent, CASE WHEN sum({unpriced}) = 0 THEN sum({cost}) END AS cost FROM {rows} GROUP BY {keys} seq, feature, intent),
         known AS (SELECT seq, failed, unit, CASE WHEN failed THEN coalesce(success, false) ELSE success END AS success, CASE WHEN failed THEN 1e0 ELSE weight END AS weight FROM ({outcomes})),
         intents AS (
             SELECT {keys} feature, failed, count(*) AS traces, sum(unit) AS units, count(cost) AS priced, sum(cost) AS cost_usd, count(success) AS known,
                 sum(CASE WHEN success THEN weight WHEN NOT success THEN 0e0 END) AS good, sum(CASE WHEN success IS NOT NULL THEN weight END) AS tried
             FROM costs JOIN known USING (seq) GROUP BY {keys} feature, failed, intent
         ),
         rated AS (
             SELECT {keys} feature, {totals},
                 sum(units * good / tried) + sum(CASE WHEN tried IS NULL THEN units ELSE 0e0 END) * sum(good) / sum(tried) AS successes
             FROM intents GROUP BY {keys} feature, failed
         ),
         features AS (SELECT {keys} {totals}, sum(successes) AS successes FROM rated GROUP BY {keys} feature HAVING count(successes) = count(*))
         SELECT {keys} {totals}, sum(successes) AS successes FROM features {grouped} HAVING count(*) > 0 LIMIT {MAX_ROWS} + 1"
    )
}
