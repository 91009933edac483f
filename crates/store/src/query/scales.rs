//! Scores that lie off their scale, and so count in no mean.

use serde::Deserialize;
use tellwhy_model::Scale;

use crate::Result;
use crate::engine::{QueryContext, quote};

/// Of each version, the scale is told from this many of the latest values.
const LATEST_VALUES: usize = 10_000;

#[derive(Deserialize)]
struct Version {
    name: String,
    version: String,
    least: f64,
    greatest: f64,
    numbers: Vec<f64>,
}

/// An expression over `scores`, which is true for a number that is off its scale.
pub(super) async fn off_scale(context: &QueryContext) -> Result<String> {
    // Most scores are shares, and then there is nothing to find out.
    let sql = format!(
        "WITH given AS (SELECT name, version, number, source, seq FROM scores UNION ALL SELECT name, version, number, source, seq FROM session_scores),
        wider AS (SELECT name, version, min(number) AS least, max(number) AS greatest FROM given WHERE number < 0 OR number > 1 GROUP BY 1, 2)
         SELECT name, version, least, greatest, array_agg(number) AS numbers FROM (
             SELECT *, row_number() OVER (PARTITION BY name, version ORDER BY seq DESC) AS age
             FROM wider JOIN (SELECT name, version, number, seq FROM given WHERE number IS NOT NULL AND source != 'signal') USING (name, version)
         ) WHERE age <= {LATEST_VALUES} GROUP BY 1, 2, 3, 4"
    );
    let tests = context.rows(&sql).await?.into_iter().filter_map(
        |Version {
             name,
             version,
             least,
             greatest,
             numbers,
         }| {
            let [low, high] = Scale::of(&[&numbers])
                .filter(|scale| !scale.holds(least) || !scale.holds(greatest))?
                .bounds();
            Some(format!(
                " WHEN name = {} AND version = {} THEN number NOT BETWEEN {low:e} AND {high:e}",
                quote(&name),
                quote(&version)
            ))
        },
    );
    let tests: String = tests.collect();
    Ok(if tests.is_empty() {
        "false".into()
    } else {
        format!("coalesce(CASE{tests} END, false)")
    })
}
