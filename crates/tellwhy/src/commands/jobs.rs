//! `tellwhy jobs`

use anyhow::Result;
use axum::http::Method;
use serde_json::json;
use tellwhy_server::api::jobs::{Job, JobList};
use tellwhy_server::api::traces::DEFAULT_LIMIT;

use super::Api;
use crate::client::Call;
use crate::terminal::amounts::{moment, percent, times, value};
use crate::terminal::{DIM, Output, Page, Table};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The most jobs to list
    #[arg(long, default_value_t = DEFAULT_LIMIT, value_name = "N")]
    limit: usize,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Stop a job. What it has done stays done
    Cancel { id: String },
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        match self.action {
            None => {
                api.show(Call::get(&["jobs"]).with("limit", [self.limit]), page)
                    .await
            }
            Some(Action::Cancel { id }) => {
                let call = Call::send(Method::POST, &["jobs", &id, "cancel"], &())?;
                api.show(call, |job: Job| {
                    Page::of(format_args!(
                        "Job {} is {}.",
                        job.id,
                        value(&json!(job.state))
                    ))
                })
                .await
            }
        }
    }
}

fn page(list: JobList) -> Page {
    if list.jobs.is_empty() && !list.more {
        return Page::of("There are no jobs. `erase`, `reprice` and `prove` each make one.");
    }
    let each = || list.jobs.iter();
    let table = Table::default()
        .names("job", each().map(|job| &job.id))
        .names(&times("began"), each().map(|job| moment(job.created_time)))
        .names("kind", each().map(|job| value(&json!(job.kind))))
        .names("state", each().map(|job| value(&json!(job.state))))
        .numbers(
            "done",
            each().map(|job| percent(job.done as f64 / job.total.max(1) as f64)),
        )
        .names("who", each().map(|job| &job.who))
        .prose(
            "note",
            each().map(|job| job.note.as_deref().unwrap_or_default()),
        );
    let mut page = Page::of_table(table.without_empty_columns());
    if list.more {
        page.line(DIM, "There are more: raise --limit.");
    }
    page
}
