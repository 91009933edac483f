//! `tellwhy disagreements`, and the page of `tellwhy rubrics try`

use anyhow::Result;
use tellwhy_server::api::disagreements::{Disagreements, Opinion, RubricTrial};

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::terminal::amounts::{count, counted, dollars};
use crate::terminal::{DIM, Output, PLAIN, Page, Table};

#[derive(clap::Args)]
pub struct Args {
    /// A score that both the judge and reviewers give, such as faithfulness
    score: String,
    #[command(flatten)]
    filter: Filter,
    /// How many to list
    #[arg(long, default_value_t = 20)]
    limit: usize,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let call = Call::get(&["disagreements"])
            .with("score", [self.score])
            .with("where", &self.filter.conditions)
            .with("limit", [self.limit]);
        api.show(call, page).await
    }
}

fn written(opinion: &Opinion) -> String {
    let number = opinion.value.map(|value| format!("{value:.2}"));
    number.or(opinion.label.clone()).unwrap_or_default()
}

fn page(found: Disagreements) -> Page {
    let Some(version) = &found.version else {
        return Page::of(format_args!(
            "No trace has {} from both a judge and a reviewer. `tellwhy reviews add` makes a queue to label some.",
            found.score
        ));
    };
    let mut page = Page::of(format_args!(
        "Reviewers and the judge ({version}) differ on {} of {}.",
        count(found.differing),
        counted(found.compared, "trace")
    ));
    if !found.traces.is_empty() {
        let each = || found.traces.iter();
        let table = Table::default()
            .names("trace", each().map(|trace| trace.trace_id))
            .numbers("judge", each().map(|trace| written(&trace.judge)))
            .numbers("people", each().map(|trace| written(&trace.people)));
        page.end_line().table(table);
        page.line(
            DIM,
            "Try an edited rubric on them with `tellwhy rubrics try FILE`.",
        );
    }
    page
}

pub(super) fn trial(trial: RubricTrial) -> Page {
    let mut page = Page::of(format_args!(
        "The edited rubric fixes {} of {}, and breaks {} of {}. It cost {}.",
        trial.fixed,
        counted(trial.differed, "disagreement"),
        trial.broken,
        counted(trial.agreed, "agreement"),
        dollars(trial.cost_usd)
    ));
    let rows = trial.traces.iter().filter_map(|trace| {
        let outcome = match (
            Opinion::is_differing(trace.before.gap),
            trace.edited_gap.map(Opinion::is_differing),
        ) {
            (_, None) => "no score",
            (true, Some(false)) => "fixed",
            (true, Some(true)) => "still differs",
            (false, Some(true)) => "broken",
            (false, Some(false)) => return None,
        };
        Some((trace, outcome))
    });
    let rows: Vec<_> = rows.collect();
    if !rows.is_empty() {
        let each = || rows.iter().map(|(trace, _)| trace);
        let table = Table::default()
            .names("trace", each().map(|trace| trace.before.trace_id))
            .numbers("people", each().map(|trace| written(&trace.before.people)))
            .numbers("judge", each().map(|trace| written(&trace.before.judge)))
            .numbers(
                "edited",
                each().map(|trace| trace.edited.as_ref().map(written).unwrap_or_default()),
            )
            .names("", rows.iter().map(|(_, outcome)| outcome))
            .prose(
                "reason",
                each().map(|trace| {
                    trace
                        .failure
                        .as_deref()
                        .or(trace.reason.as_deref())
                        .unwrap_or_default()
                }),
            );
        page.end_line().table(table);
    }
    page.line(
        PLAIN,
        "No score was stored. `tellwhy rubrics add FILE` makes it live.",
    );
    page
}
