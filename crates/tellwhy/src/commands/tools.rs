//! `tellwhy tools` and `tellwhy paths`

use anyhow::Result;
use tellwhy_server::api::tools::{Path, Paths, ToolRow, Tools};

use super::Api;
use crate::cli::{Cohorts, Filter};
use crate::client::Call;
use crate::terminal::amounts::{Doubts, cost, count, counted, dollars, duration, legend, percent};
use crate::terminal::{DIM, Output, PLAIN, Page, Table};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        api.show(
            Call::get(&["tools"]).with("where", &self.filter.conditions),
            tools,
        )
        .await
    }
}

fn tools(list: Tools) -> Page {
    if list.tools.is_empty() {
        return Page::of("No tool was called.");
    }
    let each = || list.tools.iter();
    let of_calls = |part: u64, row: &ToolRow| match part {
        0 => String::new(),
        _ => format!(
            "{} ({})",
            count(part),
            percent(part as f64 / row.calls as f64)
        ),
    };
    let doubts = |row: &ToolRow| Doubts {
        unpriced: row.unpriced_calls,
        ..Doubts::default()
    };
    let table = Table::default()
        .names("tool", each().map(|row| &row.tool))
        .names(
            "release",
            each().map(|row| row.release.as_deref().unwrap_or_default()),
        )
        .numbers("calls", each().map(|row| count(row.calls)))
        .numbers("errors", each().map(|row| of_calls(row.errors, row)))
        .numbers("empty", each().map(|row| of_calls(row.empty_results, row)))
        .numbers(
            "p50",
            each().map(|row| row.p50_ms.map(duration).unwrap_or_default()),
        )
        .numbers(
            "p95",
            each().map(|row| row.p95_ms.map(duration).unwrap_or_default()),
        )
        .numbers("rounds", each().map(|row| count(row.rounds)))
        .numbers(
            "cost",
            each().map(|row| {
                let is_priced = row.unpriced_calls == 0 || row.unpriced_calls < row.rounds;
                cost(is_priced.then(|| dollars(row.cost_usd)), doubts(row))
            }),
        );
    let mut page = Page::of_table(table.without_empty_columns());
    if let Some(legend) = legend(each().map(doubts)) {
        page.line(DIM, legend);
    }
    page.line(DIM, "A round is a call to a model that reads the tool's result. The order of the calls: tellwhy paths");
    page
}

#[derive(clap::Args)]
pub struct PathArgs {
    #[command(flatten)]
    cohorts: Cohorts,
    /// Compare the two latest releases
    #[arg(long)]
    compare: bool,
}

impl PathArgs {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let call = self
            .cohorts
            .add_to(Call::get(&["paths"]))
            .with("compare", self.compare.then_some(true));
        api.show(call, paths).await
    }
}

fn paths(list: Paths) -> Page {
    if list.paths.is_empty() {
        return Page::of("No trace that called a model matches.");
    }
    let titles: &[&str] = if list.cohorts.len() == 1 {
        &["share"]
    } else {
        &["baseline", "candidate"]
    };
    let each = || list.paths.iter();
    let mut page = Page::default();
    let mut table = Table::default();
    for (side, (cohort, title)) in list.cohorts.iter().zip(titles).enumerate() {
        let filter = if cohort.filter.is_empty() {
            "all traffic".into()
        } else {
            cohort.filter.join(" ")
        };
        page.line(
            PLAIN,
            format_args!(
                "{filter}: {} of {}",
                count(cohort.counted),
                counted(cohort.traces, "trace")
            ),
        );
        let share =
            |path: &Path| percent(path.uses[side].traces as f64 / cohort.counted.max(1) as f64);
        table = table.numbers(title, each().map(share));
    }
    let latest = |path: &Path| {
        path.uses
            .iter()
            .rfind(|used| used.traces > 0)
            .cloned()
            .unwrap_or_default()
    };
    let table = table
        .names(
            "",
            each().map(|path| if path.has_changed { "changed" } else { "" }),
        )
        .numbers(
            "cost each",
            each().map(|path| {
                latest(path)
                    .cost_per_trace_usd
                    .map(dollars)
                    .unwrap_or_default()
            }),
        )
        .names(
            "example",
            each().map(|path| {
                latest(path)
                    .example
                    .map(|id| id.to_string()[..12].to_owned())
                    .unwrap_or_default()
            }),
        )
        .names("path", each().map(|path| path.steps.join(" → ")));
    page.end_line().table(table.without_empty_columns());
    if list.other_paths > 0 {
        page.line(
            DIM,
            format_args!("And {}.", counted(list.other_paths, "rarer path")),
        );
    }
    page
}
