//! `GET /measure`

pub use tellwhy_api::{Measured, MeasuredRow};
pub use tellwhy_monitors::MetricUnit;
use tellwhy_monitors::{Metric, Window};
use tellwhy_store::Measuring;

use super::read::{Read, answer};
use crate::error::{ApiResult, Code, ErrorBody};

/// One metric, over time or by group
#[utoipa::path(
    get, path = "/measure", operation_id = "measure",
    params(
        ("metric" = String, Query, description = "`traces`, `errors`, `error_rate`, `cost_usd`, `input_tokens`, `output_tokens`, `cost_per_trace`, `cost_per_outcome`, `success`, `latency_p50`, `latency_p95`, `latency_p99`, `ttft_p50`, `ttft_p95` or `score.NAME`"),
        ("where" = Option<Vec<String>>, Query),
        ("by" = Option<String>, Query, description = "What to group by, as `/groups` takes it. Cost and tokens may also be by `model`, `provider` or `agent`"),
        ("step" = Option<String>, Query, description = "The time that each row is about: a length such as `15m`, or `day`, `week` or `month`"),
        ("wait" = Option<bool>, Query),
    ),
    responses((status = 200, body = Measured), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn show(read: Read) -> ApiResult<Measured> {
    let reader = read.begin(&["metric", "where", "by", "step"]).await?;
    let invalid = |fault: String| Code::Invalid.because(fault);
    let metric: Metric = read
        .one("metric")
        .unwrap_or_default()
        .parse()
        .map_err(invalid)?;
    let step = read
        .one("step")
        .map(str::parse::<Window>)
        .transpose()
        .map_err(invalid)?;
    answer(reader.measure(Measuring {
        metric: &metric,
        filter: &read.filter("where")?,
        by: read.one("by"),
        step,
    }))
    .await
}
