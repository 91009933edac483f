//! Counters for Prometheus.

use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;

use crate::App;

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub(crate) fn add(&self, count: u64) {
        self.0.fetch_add(count, Ordering::Relaxed);
    }
}

#[derive(Default)]
pub(crate) struct Metrics {
    pub spans: Counter,
    pub logs: Counter,
    pub rejected_records: Counter,
    pub refused_requests: Counter,
    pub judge_calls: Counter,
    pub reports: Counter,
    pub forwarded: Counter,
    pub not_forwarded: Counter,
}

pub(crate) async fn show(State(app): State<App>) -> impl IntoResponse {
    let counters = [
        ("spans_accepted", "Spans that were acknowledged", &app.metrics.spans),
        ("logs_accepted", "Log records that were acknowledged", &app.metrics.logs),
        ("records_rejected", "Spans and log records that were left out of a request", &app.metrics.rejected_records),
        ("requests_refused", "OTLP requests that were refused whole", &app.metrics.refused_requests),
        ("judge_calls", "Judgements that were asked for", &app.metrics.judge_calls),
        ("change_reports", "Change reports that a model wrote", &app.metrics.reports),
        ("records_forwarded", "Records that another back end took", &app.metrics.forwarded),
        ("records_not_forwarded", "Records that were dropped on the way there", &app.metrics.not_forwarded),
    ];
    let lines = counters.map(|(name, help, counter)| {
        format!(
            "# HELP tellwhy_{name}_total {help}\n# TYPE tellwhy_{name}_total counter\ntellwhy_{name}_total {}\n",
            counter.0.load(Ordering::Relaxed)
        )
    });
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], lines.concat())
}
