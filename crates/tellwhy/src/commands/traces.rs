//! `tellwhy traces`

use anyhow::Result;
use tellwhy_model::TextState;
use tellwhy_server::api::traces::{DEFAULT_LIMIT, TraceList, TraceSummary};

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::terminal::amounts::{cost, dollars, doubts, duration, legend, moment, tokens};
use crate::terminal::text::brief;
use crate::terminal::{DIM, Output, Page, Table};

const NAME_WIDTH: usize = 28;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Text to find in prompts and answers, in any letter case
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    search: Option<String>,
    /// A column or score.NAME to sort by, after `-` for the greatest first
    #[arg(long, value_name = "FIELD", allow_hyphen_values = true)]
    sort: Option<String>,
    /// The most traces to list
    #[arg(long, default_value_t = DEFAULT_LIMIT, value_name = "N")]
    limit: usize,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let call = Call::get(&["traces"])
            .with("where", &self.filter.conditions)
            .with("search", &self.search)
            .with("sort", &self.sort)
            .with("limit", [self.limit]);
        api.show(call, |list: TraceList| {
            let mut page = match list.traces.is_empty() && !list.more {
            true if self.filter.conditions.is_empty() && self.search.is_none() => {
                Page::of("No traces yet. Point an application at `tellwhy serve`, or use `tellwhy import`.")
            }
            true => Page::of("No trace matches."),
            false => page(&list),
            };
            if list.skipped_damaged_text {
                page.line(DIM, "Some text was not searched, since its key is damaged; `tellwhy verify` says what to do.");
            }
            page
        })
        .await
    }
}

fn page(list: &TraceList) -> Page {
    let each = || list.traces.iter();
    let name = |name: Option<&String>| name.map(|name| brief(name, NAME_WIDTH)).unwrap_or_default();
    let table = Table::default()
        .names("trace", each().map(|trace| trace.trace_id))
        .names("start (UTC)", each().map(|trace| moment(trace.start_time)))
        .names("name", each().map(|trace| name(Some(&trace.name))))
        .names("release", each().map(|trace| name(trace.release.as_ref())))
        .numbers("time", each().map(|trace| duration(trace.duration_ms)))
        .numbers(
            "in",
            each().map(|trace| tokens(trace.input_tokens, trace.estimated_calls)),
        )
        .numbers(
            "out",
            each().map(|trace| tokens(trace.output_tokens, trace.estimated_calls)),
        )
        .numbers(
            "cost",
            each().map(|trace| cost(trace.cost_usd.map(dollars), doubts!(trace))),
        )
        .names("status", each().map(status))
        .prose(
            "question",
            each().map(|trace| {
                trace.question.clone().unwrap_or_else(|| {
                    if trace.text == TextState::Kept {
                        String::new()
                    } else {
                        format!("({})", super::trace::no_text(trace.text))
                    }
                })
            }),
        );
    let mut page = Page::of_table(table.without_empty_columns());
    if let Some(legend) = legend(each().map(|trace| doubts!(trace))) {
        page.line(DIM, legend);
    }
    if list.more {
        page.line(
            DIM,
            "There are more: raise --limit, or narrow the list with --where.",
        );
    }
    page
}

fn status(trace: &TraceSummary) -> String {
    let last = trace.last_span.as_deref().unwrap_or_default();
    let incomplete =
        (!trace.complete).then(|| format!("incomplete after {}", brief(last, NAME_WIDTH)));
    trace
        .error
        .then(|| "error".to_owned())
        .into_iter()
        .chain(incomplete)
        .collect::<Vec<_>>()
        .join(", ")
}
