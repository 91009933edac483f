//! Many traces at once, for a question that SQL cannot answer.

use datafusion::arrow::array::AsArray;
use futures::TryStreamExt;
use tellwhy_model::Trace;

use crate::Result;
use crate::engine::{QueryContext, View};

const MAX_SAMPLE_BYTES: usize = 64 << 20;

impl QueryContext {
    /// The latest traces that called a model, without their text. Very large ones make it fewer.
    pub(super) async fn latest_traces(&self, traces: &View, limit: usize) -> Result<Vec<Trace>> {
        let latest = format!(
            "SELECT seq FROM {traces} WHERE model_calls > 0 ORDER BY start_time DESC, trace_id LIMIT {limit}"
        );
        let mut batches = self
            .stream(&format!(
                "SELECT detail FROM traces WHERE seq IN ({latest})"
            ))
            .await?;
        let mut traces = Vec::new();
        let mut bytes = 0;
        while let Some(batch) = batches.try_next().await? {
            for detail in batch.column(0).as_binary::<i64>().iter().flatten() {
                bytes += detail.len();
                if bytes > MAX_SAMPLE_BYTES {
                    return Ok(traces);
                }
                traces.push(serde_json::from_slice(detail)?);
            }
        }
        Ok(traces)
    }
}
