//! The traces that people may be asked to label, and the judge's scores beside their labels.

use std::hash::BuildHasher;

use datafusion::arrow::array::Array;
use futures::TryStreamExt;
use serde::Deserialize;
use tellwhy_api::{Disagreements, JudgeAndPeople, Opinion};
use tellwhy_model::{Condition, Scale, Time, TraceId};
use tellwhy_storage::catalog::Seq;

use super::filter::Family;
use super::outcomes::by_people;
use super::scales::off_scale;
use super::{Reader, is_readable_sql};
use crate::Result;
use crate::engine::{MAX_ROWS, check_rows, quote, strings};

const IS_ANSWERED: &str = "complete AND answer_piece IS NOT NULL";

/// The traces from which a sample was drawn.
#[derive(Clone)]
pub(crate) struct Frame {
    pub filter: Vec<Condition>,
    pub arrived: [Time; 2],
    /// A trace that had lost its text by then, or never had any, could not be labelled.
    pub last_label: Time,
}

#[derive(Deserialize)]
pub(crate) struct Scored {
    pub trace_id: TraceId,
    pub group: Option<String>,
    pub value: f64,
    pub weight: f64,
    pub is_by_own_judge: bool,
    pub is_in_frame: bool,
    session_id: Option<String>,
    #[serde(skip)]
    pub cluster: u64,
}

#[derive(Deserialize)]
struct Both {
    trace_id: TraceId,
    version: String,
    judge_value: Option<f64>,
    judge_label: Option<String>,
    value: Option<f64>,
    label: Option<String>,
}

impl Reader {
    /// Up to `most` of those that `is_wanted`, of the traces with text that were settled from `first_seq` on.
    pub(crate) async fn answered_traces(
        &self,
        filter: &[Condition],
        first_seq: Seq,
        most: usize,
        is_wanted: impl Fn(TraceId) -> bool,
    ) -> Result<Vec<TraceId>> {
        let context = self.context().await?;
        let traces = context.traces(&self.checked(&context, filter).await?)?;
        let is_readable = is_readable_sql(self.retention);
        let sql = format!(
            "SELECT trace_id FROM {traces} WHERE seq >= {first_seq} AND {IS_ANSWERED} AND {is_readable}"
        );
        let mut batches = context.stream(&sql).await?;
        let mut found = Vec::new();
        while found.len() < most
            && let Some(batch) = batches.try_next().await?
        {
            let ids = strings(batch.column(0))?;
            let ids = (0..ids.len()).filter_map(|row| ids.value(row).parse().ok());
            found.extend(ids.filter(|id| is_wanted(*id)));
        }
        found.truncate(most);
        Ok(found)
    }

    /// Those with one version of a score, in the order in which they came.
    pub(crate) async fn scored_traces(
        &self,
        [name, version]: [&str; 2],
        filter: &[Condition],
        frame: &Frame,
        by: Option<&str>,
    ) -> Result<Vec<Scored>> {
        let context = self.context().await?;
        let (traces, group) = self.grouped_traces(&context, filter, by).await?;
        let framed = context.traces(&self.checked(&context, &frame.filter).await?)?;
        let has_key = self.has_key_sql(&context, &framed.to_string()).await?;
        let had_text = format!(
            "text_until > {} AND brief_until IS NULL AND {has_key}",
            frame.last_label.0
        );
        let [from, until] = frame.arrived.map(|time| time.0);
        let sql = format!(
            r#"SELECT trace_id, "group", session_id, value, weight, is_by_own_judge, in_frame IS NOT NULL AS is_in_frame
            FROM (SELECT seq, trace_id, session_id, arrived, start_time, {group} AS "group" FROM {traces})
            JOIN (
                SELECT seq, number AS value, weight, source = 'judge' AS is_by_own_judge FROM scores
                WHERE name = {} AND version = {} AND number IS NOT NULL AND NOT {} AND NOT {}
            ) USING (seq)
            LEFT JOIN (SELECT seq, seq AS in_frame FROM {framed} WHERE {IS_ANSWERED} AND {had_text} AND arrived BETWEEN {from} AND {until}) USING (seq)
            ORDER BY arrived, start_time, trace_id LIMIT {MAX_ROWS} + 1"#,
            quote(name),
            quote(version),
            by_people(),
            off_scale(&context).await?,
        );
        let mut scored: Vec<Scored> = context.rows(&sql).await?;
        check_rows(scored.len())?;
        let hasher = foldhash::quality::FixedState::default();
        for trace in &mut scored {
            trace.cluster = hasher.hash_one(trace.session_id.take().ok_or(trace.trace_id));
        }
        Ok(scored)
    }

    /// Each trace that a reviewer and the judge have both scored. `scale` is that of the reviewers' form, if there is one.
    pub(crate) async fn opinions(
        &self,
        name: &str,
        filter: &[Condition],
        scale: Option<[f64; 2]>,
    ) -> Result<Disagreements> {
        let context = self.context().await?;
        Family::Score.check(name, &context).await?;
        let traces = context.traces(&self.chosen(&context, filter).await?)?;
        let of_name = format!(
            "name = {} AND NOT {}",
            quote(name),
            off_scale(&context).await?
        );
        let sql = format!(
            "SELECT trace_id, version, judge_value, judge_label, value, label FROM (SELECT seq, trace_id FROM {traces}) chosen
            JOIN (SELECT seq, avg(number) AS value, max(label) AS label FROM scores WHERE {of_name} AND source = 'human' GROUP BY seq) people ON people.seq = chosen.seq
            JOIN (SELECT seq, version, time, number AS judge_value, label AS judge_label FROM scores WHERE {of_name} AND NOT {}) judge ON judge.seq = chosen.seq
            ORDER BY min(time) OVER (PARTITION BY version) DESC, version, trace_id LIMIT {MAX_ROWS} + 1",
            by_people()
        );
        let mut rows: Vec<Both> = context.rows(&sql).await?;
        check_rows(rows.len())?;
        let version = rows.first().map(|row| row.version.clone());
        rows.retain(|row| Some(&row.version) == version.as_ref());

        let of_judge = scale_of(rows.iter().filter_map(|row| row.judge_value), None);
        let of_people = scale_of(rows.iter().filter_map(|row| row.value), scale);
        let opinion = |value: Option<f64>, label, [low, high]: [f64; 2]| Opinion {
            share: value.map(|value| ((value - low) / (high - low)).clamp(0.0, 1.0)),
            value,
            label,
        };
        let each = rows.into_iter().filter_map(|row| {
            let judge = opinion(row.judge_value, row.judge_label, of_judge);
            let people = opinion(row.value, row.label, of_people);
            Some(JudgeAndPeople {
                trace_id: row.trace_id,
                gap: judge.gap(&people)?,
                judge,
                people,
            })
        });
        let mut traces: Vec<_> = each.collect();
        traces.sort_by(|a, b| b.gap.total_cmp(&a.gap));
        Ok(Disagreements {
            score: name.to_owned(),
            version,
            compared: traces.len() as u64,
            differing: traces
                .iter()
                .filter(|trace| Opinion::is_differing(trace.gap))
                .count() as u64,
            traces,
        })
    }
}

/// The stated one if it holds them all. A rating that nobody has given 0 is taken to begin at 1.
fn scale_of(values: impl Iterator<Item = f64>, stated: Option<[f64; 2]>) -> [f64; 2] {
    let (least, greatest) = values.fold((f64::MAX, f64::MIN), |(least, greatest), value| {
        (least.min(value), greatest.max(value))
    });
    stated
        .filter(|[low, high]| *low <= least && greatest <= *high)
        .unwrap_or_else(|| {
            let Scale { low, high } = Scale::spanning(least.min(1.0), greatest.max(0.0));
            let is_rating = least >= 1.0 && (high == 5.0 || high == 10.0);
            [if is_rating { 1.0 } else { low }, high]
        })
}
