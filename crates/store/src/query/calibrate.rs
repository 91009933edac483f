//! A score beside the truth, for each of its versions.

use datafusion::prelude::col;
use serde::Deserialize;
use tellwhy_api::{Calibrated, Calibrations};
use tellwhy_model::{Comparison, Condition};
use tellwhy_quality::{Labelled, calibrate};

use super::Reader;
use super::filter::Family;
use super::outcomes::by_people;
use super::scales::off_scale;
use crate::engine::{Filter, MAX_ROWS, QueryContext, check_rows, quote};
use crate::{Error, Result};

#[derive(Deserialize)]
struct Range {
    version: String,
    low: f64,
    high: f64,
}

async fn ranges(context: &QueryContext, test: &str) -> Result<Vec<Range>> {
    let sql = format!(
        "SELECT version, least(min(number), 0) AS low, greatest(max(number), 1) AS high FROM scores WHERE {test} AND number IS NOT NULL GROUP BY 1 ORDER BY max(time) DESC"
    );
    context.rows(&sql).await
}

impl Reader {
    /// With nothing in `against`, the truth is people's labels of the same name, or else the project's success.
    pub async fn calibrate(
        &self,
        name: &str,
        against: &[Condition],
        filter: &[Condition],
    ) -> Result<Calibrations> {
        let context = self.context().await?;
        Family::Score.check(name, &context).await?;
        self.checked(&context, against).await?;
        let among = self
            .chosen(&context, filter)
            .await?
            .and(Filter::Own(!col("failed")));
        let of_name = format!(
            "name = {} AND NOT {}",
            quote(name),
            off_scale(&context).await?
        );
        let by_people = by_people();
        let is_lower_better = self.project.settings.diagnose.is_lower_better(name);

        let labels = ranges(&context, &format!("{of_name} AND {by_people}")).await?;
        let by_labels = labels.first().map(|Range { high, .. }| Condition {
            alternatives: Vec::new(),
            field: format!("score.{name}"),
            comparison: if is_lower_better {
                Comparison::Less
            } else {
                Comparison::AtLeast
            },
            value: (if *high > 1.0 { (high + 1.0) / 2.0 } else { 0.5 }).to_string(),
        });
        let truth = if against.is_empty() {
            by_labels.map_or(self.project.success.clone(), |label| vec![label])
        } else {
            against.to_vec()
        };
        let is_by_people = truth
            .iter()
            .any(|condition| matches!(Family::of(&condition.field), Some((Family::Score, other)) if other == name));
        let outcomes = self
            .outcomes(&context, &truth, &among, is_by_people)
            .await?;

        let mut versions = Vec::new();
        let by_others = format!("{of_name} AND NOT {by_people}");
        for Range { version, low, high } in ranges(&context, &by_others).await? {
            let scale @ [zero, one] = if is_lower_better {
                [high, low]
            } else {
                [low, high]
            };
            let sql = format!(
                "SELECT success AS truth, (number - {zero:e}) / {:e} AS value, coalesce(own_weight, 1e0) AS weight FROM ({}) LEFT JOIN ( \
                 SELECT seq, last_value(number ORDER BY time) AS number, max(weight) AS own_weight FROM scores WHERE {by_others} AND version = {} GROUP BY seq \
                 ) USING (seq) WHERE success IS NOT NULL ORDER BY seq DESC LIMIT {MAX_ROWS} + 1",
                one - zero,
                outcomes.sql,
                quote(&version)
            );
            let labelled: Vec<Labelled> = context.rows(&sql).await?;
            check_rows(labelled.len())?;
            versions.extend(calibrate(&labelled).map(|calibration| Calibrated {
                version,
                scale,
                calibration,
            }));
        }
        if versions.is_empty() {
            return Err(Error::Invalid(format!(
                "no trace has both `{name}` and the truth ({}{}); add labels with `tellwhy score`, or say what is good with --against",
                outcomes.definition.join(", "),
                if is_by_people { ", by a person" } else { "" }
            )));
        }
        Ok(Calibrations {
            score: name.to_owned(),
            truth: outcomes.definition,
            is_by_people,
            versions,
        })
    }
}
