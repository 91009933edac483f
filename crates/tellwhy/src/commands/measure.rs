//! `tellwhy measure`

use anyhow::Result;
use tellwhy_diagnose::Amount;
use tellwhy_server::api::measure::{Measured, MeasuredRow, MetricUnit};

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::terminal::amounts::{cost, count, dollars, doubts, moment, times};
use crate::terminal::{DIM, Output, PLAIN, Page, Table};

#[derive(clap::Args)]
pub struct Args {
    /// traces, errors, error_rate, cost_usd, input_tokens, output_tokens, cost_per_trace, cost_per_outcome, success,
    /// latency_p50, latency_p95, latency_p99, ttft_p50, ttft_p95 or score.NAME
    metric: String,
    #[command(flatten)]
    filter: Filter,
    /// What to group by, such as tenant, attr.KEY or topic
    #[arg(long, value_name = "DIM")]
    by: Option<String>,
    /// A row for each stretch of time: a length such as 15m, or day, week or month
    #[arg(long, value_name = "TIME")]
    step: Option<String>,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let call = Call::get(&["measure"])
            .with("metric", [&self.metric])
            .with("where", &self.filter.conditions)
            .with("by", &self.by)
            .with("step", &self.step);
        api.show(call, |measured: Measured| {
            let mut page = Page::default();
            write(&mut page, &measured, self.by.as_deref());
            page
        })
        .await
    }
}

pub(super) fn write(page: &mut Page, measured: &Measured, by: Option<&str>) {
    if measured.rows.is_empty() {
        page.line(
            PLAIN,
            format_args!(
                "Nothing to show for {}: no trace matches, or none has it.",
                measured.metric
            ),
        );
        return;
    }
    let each = || measured.rows.iter();
    let figure = |row: &MeasuredRow| match (row.value, measured.unit) {
        (Amount::Dollars(amount), _) => cost(Some(dollars(amount)), doubts!(row)),
        (Amount::Number(number), MetricUnit::Count) => count(number as u64),
        (Amount::Number(number), unit) => unit.written().show(number),
    };
    let mut table = Table::default()
        .names(
            &times("from"),
            each().map(|row| row.since.map(moment).unwrap_or_default()),
        )
        .names(
            by.unwrap_or_default(),
            each().map(|row| {
                row.group
                    .as_deref()
                    .or(by.and(Some("(none)")))
                    .unwrap_or_default()
            }),
        )
        .numbers(&measured.metric, each().map(figure));
    if measured.metric != "traces" {
        table = table.numbers("traces", each().map(|row| count(row.traces)));
    }
    page.table(table.without_empty_columns());
    if let Some(version) = &measured.version {
        page.line(DIM, format_args!("By {version}."));
    }
}
