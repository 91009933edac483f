//! Each score's mean and distribution, for each of its versions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use tellwhy_api::{LabelCount, ScoreList, ScoreSummary};
use tellwhy_model::{Condition, Score};

use super::Reader;
use super::scales::off_scale;
use super::score_versions::{self, MOST_BARS, Version};
use super::sessions::has_session_scores;
use super::values::Among;
use crate::Result;
use crate::engine::{MAX_ROWS, QueryContext, View, check_rows};

/// A label may be any word, so only the commonest are counted by name.
const MOST_LABELS: usize = 20;

#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
struct Key {
    name: String,
    version: String,
    group: Option<String>,
}

/// What adds up over sessions: `y` is a session's weighted sum of scores, and `w` its weight.
#[derive(Deserialize)]
struct Sums {
    #[serde(flatten)]
    key: Key,
    source: String,
    traces: u64,
    histogram: Vec<u64>,
    set_aside: u64,
    /// Those that have a number.
    sessions: u64,
    y: f64,
    w: f64,
    yy: f64,
    yw: f64,
    ww: f64,
    #[serde(skip)]
    labels: BTreeMap<String, u64>,
}

#[derive(Deserialize)]
struct Labelled {
    #[serde(flatten)]
    key: Key,
    label: Option<String>,
    service: Option<String>,
    traces: u64,
}

impl Sums {
    fn add(&mut self, other: &Self) {
        self.source = other.source.as_str().min(&self.source).to_owned();
        self.traces += other.traces;
        self.sessions += other.sessions;
        self.set_aside += other.set_aside;
        self.histogram
            .iter_mut()
            .zip(&other.histogram)
            .for_each(|(count, more)| *count += more);
        self.y += other.y;
        self.w += other.w;
        self.yy += other.yy;
        self.yw += other.yw;
        self.ww += other.ww;
    }

    fn summary(mut self, bars: usize, of_sessions: bool, is_current: bool) -> ScoreSummary {
        let Self {
            y, w, yy, yw, ww, ..
        } = self;
        let mean = (w > 0.0).then(|| y / w);
        let n = self.sessions as f64;
        let margin = mean.filter(|_| self.sessions > 4).map(|mean| {
            let squares = (yy - 2.0 * mean * yw + mean * mean * ww).max(0.0);
            (1.96 + 2.7 / (n - 1.0)) * (squares * n / (n - 1.0)).sqrt() / w
        });
        self.histogram.truncate(bars);
        let labels = self.labels.into_iter();
        let mut labels: Vec<_> = labels
            .map(|(label, traces)| LabelCount { label, traces })
            .collect();
        labels.sort_by_key(|label| Reverse(label.traces));
        let others = labels.drain(labels.len().min(MOST_LABELS)..);
        ScoreSummary {
            other_labels: others.map(|label| label.traces).sum(),
            labels,
            name: self.key.name,
            version: self.key.version,
            source: self.source,
            of_sessions,
            is_current,
            group: self.key.group,
            traces: self.traces,
            mean,
            margin,
            histogram: self.histogram,
            set_aside: self.set_aside,
            corrected: None,
            uncorrected: None,
        }
    }
}

impl Reader {
    pub async fn scores(&self, filter: &[Condition], by: Option<&str>) -> Result<ScoreList> {
        let context = self.context().await?;
        let (traces, group) = self.grouped_traces(&context, filter, by).await?;
        let is_off = off_scale(&context).await?;
        let mut list = ScoreList {
            traces: context.count(&traces).await?,
            ..ScoreList::default()
        };
        let ranges = context.in_ranges(&traces).await?;
        let scored = ranges.iter().map(|range| {
            format!(
                r#"(SELECT seq, service, {group} AS "group", coalesce(session_id, trace_id) AS visit FROM {traces} WHERE {range})
                JOIN (SELECT *, {is_off} AS is_off FROM scores WHERE {range}) USING (seq)"#
            )
        });
        let scored: Vec<_> = scored.collect();
        let versions = score_versions::versions(&context, "scores", &is_off).await?;
        add_summaries(&mut list, &context, &scored, &versions, false).await?;
        if has_session_scores(&context).await? {
            // A session's dimension is that of its first trace.
            let scored = format!(
                r#"(SELECT *, {is_off} AS is_off FROM session_scores) JOIN (
                    SELECT session_id AS visit, min(owner) AS session_owner, min(service) AS service, first_value({group} ORDER BY start_time) AS "group"
                    FROM {traces} GROUP BY 1
                ) ON scored_session = visit AND (owner IS NULL OR owner = session_owner)"#
            );
            let versions = score_versions::versions(&context, "session_scores", &is_off).await?;
            add_summaries(&mut list, &context, &[scored], &versions, true).await?;
        }
        list.scores.sort_by_cached_key(|row| {
            (
                row.source == Score::SIGNAL,
                row.name.clone(),
                row.of_sessions,
                row.version.clone(),
                row.group.is_none(),
                row.group.clone(),
            )
        });
        self.put_quality_first(&mut list);
        Ok(list)
    }

    /// The traces that the filter finds, and an expression over them for each one's group.
    pub(super) async fn grouped_traces(
        &self,
        context: &QueryContext,
        filter: &[Condition],
        by: Option<&str>,
    ) -> Result<(View, String)> {
        let among = Among::from(self.chosen(context, filter).await?);
        let traces = among.traces(context)?;
        let Some(by) = by else {
            return Ok((traces, "CAST(NULL AS VARCHAR)".into()));
        };
        let grouping = self.trace_grouping(context, by, &among).await?;
        Ok((grouping.added_to(context, &traces).await?, grouping.sql))
    }

    /// An assessment stands for quality better than a signal, and a measure better than the flag of a fault.
    fn put_quality_first(&self, list: &mut ScoreList) {
        let mut names = HashMap::<_, (bool, u64)>::new();
        for row in &list.scores {
            let (is_assessed, numbers) = names.entry((&row.name, row.of_sessions)).or_default();
            *is_assessed |= row.source != Score::SIGNAL;
            *numbers += row.histogram.iter().sum::<u64>();
        }
        list.versions.sort_by_cached_key(|version| {
            let (is_assessed, numbers) = names[&(&version.name, version.of_sessions)];
            (
                !is_assessed,
                numbers == 0,
                self.project
                    .settings
                    .diagnose
                    .is_lower_better(&version.name),
                Reverse(numbers),
                (version.name.clone(), version.of_sessions),
                !version.is_current,
                version.version.clone(),
            )
        });
    }
}

/// Each of `scored` is a range of the rows to sum.
async fn add_summaries(
    list: &mut ScoreList,
    context: &QueryContext,
    scored: &[String],
    versions: &[Version],
    of_sessions: bool,
) -> Result<()> {
    let bar = score_versions::bar_sql(versions);
    let mut all = HashMap::<Key, Sums>::new();
    let mut services = HashMap::<_, BTreeSet<String>>::new();
    for scored in scored {
        for sums in context.rows::<Sums>(&sums_sql(scored, &bar)).await? {
            all.entry(sums.key.clone())
                .and_modify(|earlier| earlier.add(&sums))
                .or_insert(sums);
        }
        check_rows(all.len())?;
        let sql = format!(
            r#"SELECT name, version, "group", label, service, count(*) AS traces FROM {scored} GROUP BY 1, 2, 3, 4, 5 LIMIT {MAX_ROWS} + 1"#
        );
        let labelled: Vec<Labelled> = context.rows(&sql).await?;
        check_rows(labelled.len())?;
        for Labelled {
            key,
            label,
            service,
            traces,
        } in labelled
        {
            if let Some((sums, label)) = all.get_mut(&key).zip(label) {
                *sums.labels.entry(label).or_default() += traces;
            }
            services
                .entry((key.name, key.version))
                .or_default()
                .extend(service);
        }
    }

    let mut counts = HashMap::<_, u64>::new();
    for (key, sums) in &all {
        *counts.entry((&key.name, &key.version)).or_default() += sums.traces;
    }
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for version in versions {
        let scores = counts.get(&(&version.name, &version.version));
        by_name
            .entry(&version.name)
            .or_default()
            .extend(scores.map(|scores| (version, *scores)));
    }
    let mut shapes = HashMap::new();
    for namesakes in by_name.values() {
        let current = score_versions::current(namesakes).map(|current| &current.version);
        for (version, _) in namesakes {
            let key = (version.name.clone(), version.version.clone());
            let mut view = version.view(of_sessions);
            view.is_current = current == Some(&version.version);
            view.services = services.remove(&key).into_iter().flatten().collect();
            shapes.insert(key, (view.bars.len(), view.is_current));
            list.versions.push(view);
        }
    }
    list.scores
        .extend(all.into_iter().filter_map(|(key, sums)| {
            let (bars, is_current) = shapes.get(&(key.name, key.version))?;
            Some(sums.summary(*bars, of_sessions, *is_current))
        }));
    check_rows(list.scores.len())
}

/// A session that lies across two ranges counts as two in the margin.
fn sums_sql(scored: &str, bar: &str) -> String {
    let bars = |each: fn(usize) -> String| (0..MOST_BARS).map(each).collect::<Vec<_>>().join(", ");
    let sums = [
        ("y", "y"),
        ("w", "w"),
        ("yy", "y * y"),
        ("yw", "y * w"),
        ("ww", "w * w"),
    ];
    format!(
        r#"WITH scored AS (
            SELECT name, version, min(source) AS source, "group", visit, avg(number) FILTER (WHERE NOT is_off) AS value, max(weight) AS weight,
                count(*) FILTER (WHERE is_off) AS set_aside
            FROM {scored}
            GROUP BY name, version, "group", visit, seq
        ), sessions AS (
            SELECT name, version, min(source) AS source, "group", count(*) AS traces, sum(set_aside) AS set_aside, sum(value * weight) AS y, sum(CASE WHEN value IS NOT NULL THEN weight END) AS w, {}
            FROM (SELECT *, {bar} AS bar FROM scored) GROUP BY name, version, "group", visit
        )
        SELECT name, version, min(source) AS source, "group", sum(traces) AS traces, sum(set_aside) AS set_aside, make_array({}) AS histogram, count(w) AS sessions, {}
        FROM sessions GROUP BY name, version, "group" LIMIT {MAX_ROWS} + 1"#,
        bars(|bar| format!("count(*) FILTER (WHERE bar = {bar}) AS bar_{bar}")),
        bars(|bar| format!("sum(bar_{bar})")),
        sums.map(|(name, term)| format!("coalesce(sum({term}), 0) AS {name}"))
            .join(", "),
    )
}
