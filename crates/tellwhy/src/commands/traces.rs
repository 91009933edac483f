//! `tellwhy traces`

use anyhow::Result;
use tellwhy_model::TextState;
use tellwhy_server::api::traces::{DEFAULT_LIMIT, TraceList, TraceSummary};

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::terminal::amounts::{cost, dollars, doubts, duration, legend, moment, times, tokens};
use crate::terminal::text::brief;
use crate::terminal::{DIM, Output, Page, Table};

const NAME_WIDTH: usize = 28;
const NO_TRACES: &str =
    "No traces yet. Point an application at `tellwhy serve`, or use `tellwhy import`.";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Text to find in prompts and answers, as a reader would quote it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    search: Option<String>,
    /// A column or score.NAME to sort by, after `-` for the greatest first
    #[arg(long, value_name = "FIELD", allow_hyphen_values = true)]
    sort: Option<String>,
    /// Sum them up by a dimension such as user_id, or by attr.KEY, tag, topic, score.NAME, day, week or month
    #[arg(long, value_name = "DIM", conflicts_with_all = ["sort", "whole"])]
    by: Option<String>,
    /// With --json, give all of each question and answer
    #[arg(long)]
    whole: bool,
    /// The most traces to list
    #[arg(long, default_value_t = DEFAULT_LIMIT, value_name = "N")]
    limit: usize,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        if let Some(by) = &self.by {
            let call = Call::get(&["groups"])
                .with("by", [by])
                .with("where", &self.filter.conditions)
                .with("search", &self.search);
            return api
                .show(call, |groups| super::groups::page(&groups, self.limit))
                .await;
        }
        let call = Call::get(&["traces"])
            .with("where", &self.filter.conditions)
            .with("search", &self.search)
            .with("sort", &self.sort)
            .with("whole", self.whole.then_some(true))
            .with("limit", [self.limit]);
        api.show(call, |list: TraceList| {
            let is_everything = self.filter.conditions.is_empty() && self.search.is_none();
            let mut page = match list.traces.is_empty() && !list.more {
                true if is_everything => Page::of(NO_TRACES),
                true => Page::of("No trace matches."),
                false => page(&list),
            };
            if let Some(redacted) = &list.searched_for {
                page.line(DIM, format_args!("Stored text is redacted, so the search was for: {redacted}"));
            }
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
    let is_search = each().any(|trace| trace.found.is_some());
    let table = Table::default()
        .names("trace", each().map(|trace| trace.trace_id))
        .names(
            &times("start"),
            each().map(|trace| moment(trace.start_time)),
        )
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
            if is_search { "found" } else { "question" },
            each().map(text),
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

fn text(trace: &TraceSummary) -> String {
    match (&trace.found, &trace.question) {
        (Some(found), _) => {
            let place = if found.is_said { "" } else { "(context) " };
            let cut = if found.before.is_empty() { "" } else { "…" };
            format!("{place}{cut}«{}»{}", found.text, found.after)
        }
        (None, Some(question)) => question.clone(),
        (None, None) if trace.text == TextState::Kept => String::new(),
        (None, None) => format!("({})", super::trace::no_text(trace.text)),
    }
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
