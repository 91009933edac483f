//! Cost and tokens, grouped.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use tellwhy_model::{Money, Source, Time, TraceId};
use utoipa::ToSchema;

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
    /// Proofs, replays, experiments and the playground, apart from the total too. They belong to the whole project, so
    /// this is null under any filter but one of time.
    pub replays: Option<ReplayBill>,
    pub period: BillPeriod,
    /// By source, where templates had to be inferred: how many traces were read. The others' calls are divided as
    /// those of the same service, release and name were.
    #[serde(default)]
    pub sources_inferred_from: Option<u64>,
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
    /// The cost per success: that of all the traces, failures too, for each success. A feature that has no outcomes is left out of it.
    pub cost_per_outcome_usd: Option<Money>,
    /// As in the bill itself.
    pub incomplete_calls: u64,
    pub upper_bound_calls: u64,
    /// Of the traces that are billed for something.
    pub cost_per_trace_usd: Option<Money>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct JudgeBill {
    pub cost_usd: Money,
    pub calls: u64,
    /// Those that gave no score.
    pub failed_calls: u64,
    /// Those by their status, such as `rejected` or `timed_out`.
    #[serde(default)]
    pub failures: std::collections::BTreeMap<String, u64>,
    pub unpriced_calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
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

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Outlier {
    pub trace_id: TraceId,
    pub start_time: Time,
    /// What it is compared with: the traces of its feature, or else of its name.
    pub peers: String,
    pub cost_usd: Option<Money>,
    pub median_cost_usd: Option<Money>,
    pub model_calls: u64,
    pub estimated_calls: u64,
    pub unpriced_calls: u64,
    pub incomplete_calls: u64,
    pub upper_bound_calls: u64,
    pub first_prompt_tokens: Option<u64>,
    pub largest_prompt_tokens: Option<u64>,
    /// The source of the most tokens in the trace.
    pub mostly: Option<Source>,
    /// It cost at least 5 times the median.
    pub dear: bool,
    /// A prompt reached 8,000 tokens, and 5 times the trace's first prompt or its peers' largest.
    pub runaway: bool,
}

/// The calls from `since` and before `until` are billed. Null is no limit.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BillPeriod {
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// In which its days, weeks and months begin.
    pub time_zone: String,
}

/// They are counted by the UTC day, and a day is in the period that has its noon.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ReplayBill {
    /// It leaves out a model that has no price.
    pub cost_usd: Money,
    pub calls: u64,
}
