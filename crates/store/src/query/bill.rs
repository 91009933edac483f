//! The bill: cost and tokens of the billed spans, grouped.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use tellwhy_model::{Condition, Dimension, Money, Source, did_you_mean};
use utoipa::ToSchema;

use super::filter::Family;
use super::{Reader, Session, quote};
use crate::segment::share_columns;
use crate::{Error, Result};

const MAX_ROWS: usize = 1_000_000;
const MAX_GROUPINGS: usize = 16;
const SOURCE: &str = "source";
/// Columns of `spans` to group by, beside the dimensions.
const COLUMNS: &[&str] = &[
    "model",
    "provider",
    "kind",
    "name",
    "tool",
    "agent",
    "agent_run",
    "trace_id",
    "outcome",
    "retrieval_depth",
    "reranked",
    "turns",
    "wasted",
    "estimated",
    "cost_basis",
];
const PERIODS: &[(&str, &str)] =
    &[("hour", "%Y-%m-%dT%H:00Z"), ("day", "%Y-%m-%d"), ("week", "%G-W%V"), ("month", "%Y-%m")];

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Bill {
    /// The sum of the rows. It leaves out the unpriced calls.
    pub total_usd: Money,
    pub by: Vec<String>,
    /// The dearest first, or in order of time when grouped by a period first.
    pub rows: Vec<BillRow>,
    pub total: BillRow,
    pub unpriced_calls: u64,
    pub unpriced: Vec<UnpricedModel>,
    /// What counts as a success.
    pub success: Vec<String>,
    /// tellwhy's own calls about these traces. They are not in the total or the rows.
    pub judges: JudgeBill,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct JudgeBill {
    pub cost_usd: Money,
    pub calls: u64,
    /// Those that gave no score.
    pub failed_calls: u64,
    pub unpriced_calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

#[derive(Deserialize)]
struct Successes {
    #[serde(flatten)]
    group: Map<String, Json>,
    known: u64,
    successes: f64,
    cost_usd: Option<Money>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct BillRow {
    /// The row's value of each name in `by`.
    #[serde(flatten)]
    #[schema(value_type = std::collections::BTreeMap<String, Object>)]
    pub group: Map<String, Json>,
    /// Null if no call in the row has a price.
    pub cost_usd: Option<Money>,
    /// By source, a trace or a call counts in each row that it has tokens in.
    pub traces: u64,
    pub model_calls: u64,
    pub unpriced_calls: u64,
    /// Calls whose counts are a tokenizer's estimate.
    pub estimated_calls: u64,
    pub input_tokens: u64,
    /// These three are null in a row of one source.
    pub cache_read_tokens: Option<u64>,
    pub cache_write_tokens: Option<u64>,
    pub output_tokens: u64,
    pub reasoning_tokens: Option<u64>,
    /// The cost of attempts that failed or were retried.
    pub wasted_usd: Money,
    /// Traces that are known to be a success, or not to be one.
    pub known_outcomes: u64,
    /// An estimate, if only a sample is known.
    pub successes: u64,
    /// The cost of all the traces, failures too, for each success. A feature that has no outcomes is left out of it.
    pub cost_per_outcome_usd: Option<Money>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct UnpricedModel {
    pub provider: Option<String>,
    pub model: Option<String>,
    pub calls: u64,
    /// How many of them report no counts, so that no price would help.
    pub calls_without_counts: u64,
    /// An entry for the price file, with its prices to fill in.
    #[serde(default)]
    pub lines_to_add: Option<String>,
}

impl Reader {
    /// With no `success`, the project's definition holds.
    pub async fn bill(&self, by: &[String], filter: &[Condition], success: &[Condition]) -> Result<Bill> {
        let session = self.large_session().await?;
        let among = self.chosen(&session, filter).await?;
        let chosen =
            if filter.is_empty() { "true".into() } else { format!("seq IN (SELECT seq FROM traces WHERE {among})") };
        let (billed, groups) = (format!("cost_basis IS NOT NULL AND {chosen}"), groupings(by, &session).await?);
        self.chosen(&session, success).await?;
        let outcomes = self
            .outcomes(&session, if success.is_empty() { &self.project.success } else { success }, &among, false)
            .await?;
        let is_any_known = !session
            .seqs(&format!("SELECT seq FROM ({}) WHERE success IS NOT NULL LIMIT 1", outcomes.sql))
            .await?
            .is_empty();
        let known = Some(outcomes.sql.as_str()).filter(|_| is_any_known);

        let total = rows(&session, &[], &billed, known).await?.pop().unwrap_or_default();
        let mut rows = if groups.is_empty() {
            Vec::from_iter((total.traces > 0).then(|| total.clone()))
        } else {
            rows(&session, &groups, &billed, known).await?
        };
        let period =
            groups.first().map(|(name, _)| name).filter(|name| PERIODS.iter().any(|(period, _)| period == name));
        rows.sort_by_cached_key(|row| {
            let group: Vec<String> = row.group.values().map(Json::to_string).collect();
            (period.map(|name| row.group[name].to_string()), std::cmp::Reverse(row.cost_usd), group)
        });
        Ok(Bill {
            total_usd: total.cost_usd.unwrap_or_default(),
            by: groups.into_iter().map(|(name, _)| name).collect(),
            rows,
            unpriced_calls: total.unpriced_calls,
            unpriced: if total.unpriced_calls > 0 { unpriced_models(&session, &billed).await? } else { Vec::new() },
            total,
            success: outcomes.definition,
            judges: judges(&session, &chosen).await?,
        })
    }
}

async fn judges(session: &Session, chosen: &str) -> Result<JudgeBill> {
    let sql = format!(
        "SELECT coalesce(sum(cost_usd), 0) AS cost_usd, count(*) AS calls, count(*) FILTER (WHERE status != 'scored') AS failed_calls, \
         count(*) - count(cost_usd) AS unpriced_calls, coalesce(sum(input_tokens), 0) AS input_tokens, \
         coalesce(sum(output_tokens), 0) AS output_tokens FROM judgements WHERE {chosen}"
    );
    Ok(session.rows(&sql).await?.pop().unwrap_or_default())
}

pub(super) async fn unpriced_models(session: &Session, among: &str) -> Result<Vec<UnpricedModel>> {
    let sql = format!(
        "SELECT provider, model, count(*) AS calls, count(*) - count(input_tokens) AS calls_without_counts FROM spans \
         WHERE cost_basis = 'unpriced' AND {among} GROUP BY 1, 2 ORDER BY calls DESC, model, provider LIMIT 100"
    );
    let mut models: Vec<UnpricedModel> = session.rows(&sql).await?;
    for row in models.iter_mut().filter(|row| row.calls > row.calls_without_counts) {
        row.lines_to_add = row.model.as_deref().map(tellwhy_billing::price_file_entry);
    }
    Ok(models)
}

/// Each name as it was asked for, with its SQL.
async fn groupings(by: &[String], session: &Session) -> Result<Vec<(String, String)>> {
    let mut groups: Vec<(String, String)> = Vec::new();
    for asked in by.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
        let name = asked.to_lowercase();
        let group = match (Family::of(asked), name.as_str()) {
            (Some((Family::Flag, flag)), _) => {
                Family::Flag.check(flag, session).await?;
                (format!("flag.{flag}"), format!("flags[{}]", quote(flag)))
            }
            (_, SOURCE | "block_source") => (name, SOURCE.to_owned()),
            (_, "user" | "session") => (name.clone(), format!("{name}_id")),
            (_, column) if COLUMNS.contains(&column) || Dimension::named(column).is_some() => (name.clone(), name),
            (_, other) => match PERIODS.iter().find(|(period, _)| *period == other) {
                Some((_, format)) => (name, format!("to_char(start_time, '{format}')")),
                None => return Err(unknown_grouping(asked)),
            },
        };
        if !groups.iter().any(|(name, _)| *name == group.0) {
            groups.push(group);
        }
    }
    if groups.len() > MAX_GROUPINGS {
        return Err(Error::Invalid(format!("a bill can be grouped by up to {MAX_GROUPINGS} things")));
    }
    Ok(groups)
}

fn unknown_grouping(name: &str) -> Error {
    let dimensions = Dimension::ALL.iter().map(|dimension| dimension.name());
    let known: Vec<_> = dimensions
        .chain(COLUMNS.iter().copied())
        .chain(PERIODS.iter().map(|(period, _)| *period))
        .chain([SOURCE, "flag.NAME"])
        .collect();
    Error::Invalid(format!("a bill cannot be grouped by `{name}`; {}", did_you_mean(name, &known)))
}

async fn rows(
    session: &Session,
    groups: &[(String, String)],
    billed: &str,
    outcomes: Option<&str>,
) -> Result<Vec<BillRow>> {
    let by_source = groups.iter().any(|(_, sql)| sql == SOURCE);
    let parts = if by_source { Source::ALL.iter().map(|source| Some(*source)).collect() } else { vec![None] };
    let mut rows = Vec::new();
    for source in parts {
        let part = Part::new(groups, billed, source);
        let mut successes = std::collections::HashMap::new();
        if let Some(outcomes) = outcomes {
            successes.extend(
                session
                    .rows::<Successes>(&part.successes(outcomes))
                    .await?
                    .into_iter()
                    .map(|row| (row.group.clone(), row)),
            );
        }
        for mut row in session.rows::<BillRow>(&part.sums()).await? {
            if let Some(found) = successes.get(&row.group) {
                (row.known_outcomes, row.successes) = (found.known, found.successes.round() as u64);
                // In millionths of a success, so that the money stays a whole number.
                row.cost_per_outcome_usd = found
                    .cost_usd
                    .and_then(|cost| Money(cost.0 * 1_000_000).divided_by((found.successes * 1e6).round() as u64));
            }
            let mut found = std::mem::take(&mut row.group);
            let values = (0..).map(|number| found.remove(&format!("group_{number}")).unwrap_or_default());
            row.group = groups.iter().map(|(name, _)| name.clone()).zip(values).collect();
            rows.push(row);
        }
        if rows.len() > MAX_ROWS {
            return Err(Error::Invalid(format!(
                "this bill has over {MAX_ROWS} rows; narrow it with a filter, or group it by less"
            )));
        }
    }
    Ok(rows)
}

/// The billed spans, or their shares of one source.
struct Part {
    spans: String,
    /// Each with a comma after it.
    keys: String,
    cost: String,
    tokens: String,
}

impl Part {
    fn new(groups: &[(String, String)], billed: &str, source: Option<Source>) -> Self {
        let (cost, tokens, having) = match source {
            None => {
                let sums = ["input", "cache_read", "cache_write", "output", "reasoning"]
                    .map(|kind| format!("coalesce(sum({kind}_tokens), 0) AS {kind}_tokens"));
                ("cost_usd".to_owned(), sums.join(", "), "true".to_owned())
            }
            Some(source) => {
                let (tokens, cost) = share_columns(source);
                let side = if source == Source::Answer { "output" } else { "input" };
                (cost, format!("sum({tokens}) AS {side}_tokens"), format!("{tokens} IS NOT NULL"))
            }
        };
        let expression =
            |sql: &String| source.filter(|_| sql == SOURCE).map_or(sql.clone(), |source| quote(source.name()));
        let selected: String = groups
            .iter()
            .enumerate()
            .map(|(number, (_, sql))| format!("{} AS group_{number}, ", expression(sql)))
            .collect();
        let keys = (0..groups.len()).map(|number| format!("group_{number}, ")).collect();
        Self { spans: format!("(SELECT {selected} * FROM spans WHERE {billed} AND {having})"), keys, cost, tokens }
    }

    fn grouped(&self) -> String {
        let group_by = self.keys.strip_suffix(", ").map(|keys| format!("GROUP BY {keys}")).unwrap_or_default();
        format!("{group_by} LIMIT {}", MAX_ROWS + 1)
    }

    fn sums(&self) -> String {
        let Self { spans, keys, cost, tokens } = self;
        format!(
            "SELECT {keys} sum({cost}) AS cost_usd, {tokens}, count(DISTINCT seq) AS traces, count(*) FILTER (WHERE model_call) AS model_calls, \
             count(*) FILTER (WHERE cost_basis = 'unpriced') AS unpriced_calls, count(*) FILTER (WHERE estimated) AS estimated_calls, \
             coalesce(sum({cost}) FILTER (WHERE wasted), 0) AS wasted_usd FROM {spans} {}",
            self.grouped()
        )
    }

    /// A trace that failed is a known outcome, though it is never judged. Of the others, each intent has the rate of
    /// its known ones, or else its feature's.
    fn successes(&self, outcomes: &str) -> String {
        let Self { spans, keys, cost, .. } = self;
        format!(
            "WITH costs AS (SELECT {keys} seq, feature, intent, sum({cost}) AS cost FROM {spans} GROUP BY {keys} seq, feature, intent),
             known AS (SELECT seq, failed, CASE WHEN failed THEN coalesce(success, false) ELSE success END AS success, CASE WHEN failed THEN 1e0 ELSE weight END AS weight FROM ({outcomes})),
             strata AS (
                 SELECT {keys} feature, failed, count(*) AS traces, sum(cost) AS cost, count(success) AS known,
                     sum(CASE WHEN success THEN weight WHEN NOT success THEN 0e0 END) AS good, sum(CASE WHEN success IS NOT NULL THEN weight END) AS tried
                 FROM costs JOIN known USING (seq) GROUP BY {keys} feature, failed, intent
             ),
             rated AS (
                 SELECT {keys} sum(known) AS known, sum(cost) AS cost,
                     sum(traces * good / tried) + sum(CASE WHEN tried IS NULL THEN traces ELSE 0 END) * sum(good) / sum(tried) AS successes
                 FROM strata GROUP BY {keys} feature, failed
             )
             SELECT {keys} coalesce(sum(known), 0) AS known, coalesce(sum(successes), 0e0) AS successes, sum(cost) AS cost_usd FROM rated WHERE successes IS NOT NULL {}",
            self.grouped()
        )
    }
}
