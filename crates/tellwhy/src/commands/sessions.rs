//! `tellwhy sessions`

use anyhow::Result;
use tellwhy_server::api::sessions::{SessionList, SessionScores};
use tellwhy_server::api::traces::DEFAULT_LIMIT;

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::terminal::amounts::{
    cost, count, count_if_any, dollars, doubts, legend, moment, times, tokens,
};
use crate::terminal::{DIM, Output, Page, Table};

#[derive(clap::Args)]
pub struct Args {
    /// Show this session's own scores, with their reasons
    #[arg(long, value_name = "ID", conflicts_with = "conditions")]
    scores_of: Option<String>,
    #[command(flatten)]
    filter: Filter,
    /// The most sessions to list
    #[arg(long, default_value_t = DEFAULT_LIMIT, value_name = "N")]
    limit: usize,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        if let Some(id) = &self.scores_of {
            return api
                .show(Call::get(&["sessions", id, "scores"]), scores)
                .await;
        }
        api.show(
            Call::get(&["sessions"])
                .with("where", &self.filter.conditions)
                .with("limit", [self.limit]),
            page,
        )
        .await
    }
}

fn scores(SessionScores { mut scores }: SessionScores) -> Page {
    scores.retain(|score| score.status == tellwhy_model::ScoreStatus::Current);
    if scores.is_empty() {
        return Page::of("That session has no score of its own.");
    }
    let each = || scores.iter();
    let values = each().map(|score| {
        score
            .label
            .clone()
            .or(score.value.map(|value| format!("{value:.2}")))
            .unwrap_or_default()
    });
    let table = Table::default()
        .names("score", each().map(|score| &score.name))
        .names("value", values)
        .names("source", each().map(|score| &score.source))
        .prose(
            "reason",
            each().map(|score| score.reason.clone().unwrap_or_default()),
        );
    Page::of_table(table.without_empty_columns())
}

fn page(list: SessionList) -> Page {
    if list.sessions.is_empty() && !list.more {
        return Page::of("No sessions. A trace is in one when a span of it has `session.id`.");
    }
    let each = || list.sessions.iter();
    let table = Table::default()
        .names("session", each().map(|row| &row.session_id))
        .names(
            "user",
            each().map(|row| row.user_id.as_deref().unwrap_or_default()),
        )
        .names(&times("first"), each().map(|row| moment(row.first_time)))
        .names(&times("last"), each().map(|row| moment(row.last_time)))
        .numbers("traces", each().map(|row| count(row.traces)))
        .numbers("errors", each().map(|row| count_if_any(row.errors)))
        .numbers(
            "in",
            each().map(|row| tokens(row.input_tokens, row.estimated_calls)),
        )
        .numbers(
            "out",
            each().map(|row| tokens(row.output_tokens, row.estimated_calls)),
        )
        .numbers(
            "cost",
            each().map(|row| cost(row.cost_usd.map(dollars), doubts!(row))),
        )
        .names(
            "scores",
            each().map(|row| {
                let scores = row
                    .scores
                    .iter()
                    .map(|(name, value)| format!("{name} {value:.2}"));
                scores.collect::<Vec<_>>().join(", ")
            }),
        );
    let mut page = Page::of_table(table.without_empty_columns());
    if let Some(legend) = legend(each().map(|row| doubts!(row))) {
        page.line(DIM, legend);
    }
    if list.more {
        page.line(
            DIM,
            "There are more: raise --limit, or narrow the list with --where.",
        );
    }
    page.line(
        DIM,
        "A session's traces: tellwhy traces --where session_id=ID. Why it has a score: tellwhy sessions --scores-of ID",
    );
    page
}
