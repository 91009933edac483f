//! The bill: cost and tokens of the billed spans, grouped.

mod grouping;
mod part;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use tellwhy_model::{Condition, Money};
use utoipa::ToSchema;

use self::grouping::Grouping;
use self::part::Part;
use super::Reader;
use super::spending::Calls;
use crate::Result;
use crate::engine::{QueryContext, View, check_rows};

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
    /// Calls whose cost leaves out something that they used, so that the true total is higher.
    pub incomplete_calls: u64,
    /// Calls whose library does not report the cache, so that their cost is an upper bound.
    pub upper_bound_calls: u64,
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
    /// As in the bill itself.
    pub incomplete_calls: u64,
    pub upper_bound_calls: u64,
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
    pub async fn bill(
        &self,
        by: &[String],
        filter: &[Condition],
        success: &[Condition],
    ) -> Result<Bill> {
        let context = self.large_context().await?;
        let chosen = self.calls(&context, filter).await?;
        let groups = Grouping::all(by, &context).await?;
        self.chosen(&context, success).await?;
        let outcomes = self
            .outcomes(
                &context,
                if success.is_empty() {
                    &self.project.success
                } else {
                    success
                },
                &chosen.filter,
                false,
            )
            .await?;
        let is_any_known = !context
            .seqs(&format!(
                "SELECT seq FROM ({}) WHERE success IS NOT NULL LIMIT 1",
                outcomes.sql
            ))
            .await?
            .is_empty();
        let known = Some(outcomes.sql.as_str()).filter(|_| is_any_known);

        let total = rows(&context, &[], &chosen, known)
            .await?
            .pop()
            .unwrap_or_default();
        let mut rows = if groups.is_empty() {
            Vec::from_iter((total.traces > 0).then(|| total.clone()))
        } else {
            rows(&context, &groups, &chosen, known).await?
        };
        let period = groups
            .first()
            .filter(|group| group.is_period())
            .map(|group| &group.name);
        rows.sort_by_cached_key(|row| {
            let group: Vec<String> = row.group.values().map(Json::to_string).collect();
            (
                period.map(|name| row.group[name].to_string()),
                std::cmp::Reverse(row.cost_usd),
                group,
            )
        });
        Ok(Bill {
            total_usd: total.cost_usd.unwrap_or_default(),
            by: groups.into_iter().map(|group| group.name).collect(),
            rows,
            unpriced_calls: total.unpriced_calls,
            incomplete_calls: total.incomplete_calls,
            upper_bound_calls: total.upper_bound_calls,
            unpriced: if total.unpriced_calls > 0 {
                unpriced_models(&context, &chosen.spans.to_string()).await?
            } else {
                Vec::new()
            },
            total,
            success: outcomes.definition,
            judges: judges(&context, &chosen.judgements).await?,
        })
    }
}

async fn judges(context: &QueryContext, judgements: &View) -> Result<JudgeBill> {
    let sql = format!(
        "SELECT coalesce(sum(cost_usd), 0) AS cost_usd, count(*) AS calls, count(*) FILTER (WHERE status != 'scored') AS failed_calls, \
         count(*) - count(cost_usd) AS unpriced_calls, coalesce(sum(input_tokens), 0) AS input_tokens, \
         coalesce(sum(output_tokens), 0) AS output_tokens FROM {judgements}"
    );
    Ok(context.rows(&sql).await?.pop().unwrap_or_default())
}

pub(super) async fn unpriced_models(
    context: &QueryContext,
    spans: &str,
) -> Result<Vec<UnpricedModel>> {
    let sql = format!(
        "SELECT provider, model, count(*) AS calls, count(*) - count(input_tokens) AS calls_without_counts FROM {spans} \
         WHERE cost_basis = 'unpriced' GROUP BY 1, 2 ORDER BY calls DESC, model, provider"
    );
    let mut models: Vec<UnpricedModel> = context.rows(&sql).await?;
    for row in models
        .iter_mut()
        .filter(|row| row.calls > row.calls_without_counts)
    {
        row.lines_to_add = row.model.as_deref().map(tellwhy_billing::price_file_entry);
    }
    Ok(models)
}

async fn rows(
    context: &QueryContext,
    groups: &[Grouping],
    chosen: &Calls,
    outcomes: Option<&str>,
) -> Result<Vec<BillRow>> {
    let mut rows = Vec::new();
    for part in Part::all(groups, chosen) {
        let mut successes = std::collections::HashMap::new();
        if let Some(outcomes) = outcomes {
            successes.extend(
                context
                    .rows::<Successes>(&part.successes(outcomes))
                    .await?
                    .into_iter()
                    .map(|row| (row.group.clone(), row)),
            );
        }
        for mut row in context.rows::<BillRow>(&part.sums()).await? {
            if let Some(found) = successes.get(&row.group) {
                row.known_outcomes = found.known;
                row.successes = found.successes.round() as u64;
                // In millionths of a success, so that the money stays a whole number.
                row.cost_per_outcome_usd = found.cost_usd.and_then(|cost| {
                    Money(cost.0 * 1_000_000).divided_by((found.successes * 1e6).round() as u64)
                });
            }
            let mut found = std::mem::take(&mut row.group);
            let values =
                (0..).map(|number| found.remove(&format!("group_{number}")).unwrap_or_default());
            row.group = groups
                .iter()
                .map(|group| group.name.clone())
                .zip(values)
                .collect();
            rows.push(row);
        }
        check_rows(rows.len())?;
    }
    Ok(rows)
}
