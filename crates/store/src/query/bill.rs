//! The bill: cost and tokens of the billed spans, grouped.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use tellwhy_model::{Condition, Dimension, Money, Source, did_you_mean};
use utoipa::ToSchema;

use super::filter::{Family, Reach};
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
    /// Traces whose `outcome` is true.
    pub successes: u64,
    /// The cost of all traces that have an outcome, failures too, for each success.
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
    pub async fn bill(&self, by: &[String], filter: &[Condition]) -> Result<Bill> {
        let session = self.session().await?;
        let mut billed = "cost_basis IS NOT NULL".to_owned();
        if !filter.is_empty() {
            billed += &format!(
                " AND seq IN (SELECT seq FROM traces WHERE {})",
                self.filter_sql(&session, filter, Reach::AnySpan).await?
            );
        }
        let groups = groupings(by, &session).await?;
        let total = rows(&session, &[], &billed).await?.pop().unwrap_or_default();
        let mut rows = if groups.is_empty() {
            Vec::from_iter((total.traces > 0).then(|| total.clone()))
        } else {
            rows(&session, &groups, &billed).await?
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
        })
    }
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

async fn rows(session: &Session, groups: &[(String, String)], billed: &str) -> Result<Vec<BillRow>> {
    let by_source = groups.iter().any(|(_, sql)| sql == SOURCE);
    let parts = if by_source { Source::ALL.iter().map(|source| Some(*source)).collect() } else { vec![None] };
    let mut rows = Vec::new();
    for source in parts {
        for mut row in session.rows::<BillRow>(&sql(groups, billed, source)).await? {
            let mut found = std::mem::take(&mut row.group);
            let known: Option<Money> = serde_json::from_value(found.remove("with_outcome_usd").unwrap_or_default())?;
            row.cost_per_outcome_usd = known.and_then(|cost| cost.divided_by(row.successes));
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

fn sql(groups: &[(String, String)], billed: &str, source: Option<Source>) -> String {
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
    let expression = |sql: &String| source.filter(|_| sql == SOURCE).map_or(sql.clone(), |source| quote(source.name()));
    let selected: String = groups
        .iter()
        .enumerate()
        .map(|(number, (_, sql))| format!("{} AS group_{number}, ", expression(sql)))
        .collect();
    let keys: Vec<_> = (0..groups.len()).map(|number| format!("group_{number}")).collect();
    let group_by = if keys.is_empty() { String::new() } else { format!("GROUP BY {}", keys.join(", ")) };
    format!(
        "SELECT {} sum({cost}) AS cost_usd, {tokens}, count(DISTINCT seq) AS traces, count(*) FILTER (WHERE model_call) AS model_calls, \
         count(*) FILTER (WHERE cost_basis = 'unpriced') AS unpriced_calls, count(*) FILTER (WHERE estimated) AS estimated_calls, \
         coalesce(sum({cost}) FILTER (WHERE wasted), 0) AS wasted_usd, count(DISTINCT CASE WHEN outcome THEN seq END) AS successes, \
         sum({cost}) FILTER (WHERE outcome IS NOT NULL) AS with_outcome_usd \
         FROM (SELECT {selected} * FROM spans WHERE {billed} AND {having}) {group_by} LIMIT {}",
        keys.iter().map(|key| format!("{key},")).collect::<String>(),
        MAX_ROWS + 1
    )
}
