//! `tellwhy reviews`

mod add;
mod pages;

use anyhow::{Context, Result};
use axum::http::Method;
use serde_json::Value as Json;
use tellwhy_server::api::reviews::{NewReview, Preferred, QueueFill};

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::terminal::{Output, Page};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the queues
    List,
    /// Make a queue, or change one
    Add(add::Args),
    /// Add items: the latest traces of a filter or an alert, or two experiments' answers side by side
    Fill {
        name: String,
        #[command(flatten)]
        filter: Filter,
        /// Only the traces that hold this text
        #[arg(long, value_name = "TEXT")]
        search: Option<String>,
        /// One trace. Repeat it for more
        #[arg(long, value_name = "ID")]
        trace: Vec<String>,
        /// The traces of this alert
        #[arg(long, value_name = "ID")]
        alert: Option<String>,
        /// Reviewers see the two answers in random order, and not whose they are
        #[arg(long, num_args = 2, value_names = ["BASELINE", "CANDIDATE"])]
        experiments: Vec<String>,
        /// How many to take [default: 100]
        #[arg(long)]
        limit: Option<usize>,
    },
    /// Show a queue's progress, and how far its reviewers agree
    Show { name: String },
    /// Reserve your next item, and show it
    Next { name: String },
    /// Give your review of an item
    Label {
        name: String,
        item: String,
        /// Each score of the form, such as faithfulness=yes
        #[arg(value_name = "SCORE=VALUE")]
        scores: Vec<String>,
        /// For a pair: the better answer
        #[arg(long, value_enum)]
        prefer: Option<Better>,
        /// A comment on the trace
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
        /// What the answer should have been
        #[arg(long, value_name = "TEXT")]
        correction: Option<String>,
        /// The dataset that the correction goes to [default: the queue's]
        #[arg(long, value_name = "NAME", requires = "correction")]
        dataset: Option<String>,
    },
    /// Leave an item to others
    Skip { name: String, item: String },
    /// Delete a queue. Its labels stay as scores, and correct no judge any more
    Delete { name: String },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Better {
    First,
    Second,
    Neither,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        match self.action.unwrap_or(Action::List) {
            Action::List => api.show(Call::get(&["queues"]), pages::list).await,
            Action::Add(args) => args.run(api).await,
            Action::Fill {
                name,
                filter,
                search,
                trace,
                alert,
                experiments,
                limit,
            } => {
                let is_by_filter = !filter.conditions.is_empty()
                    || (trace.is_empty() && alert.is_none() && experiments.is_empty());
                let fill = QueueFill {
                    filter: is_by_filter.then_some(filter.conditions),
                    search,
                    traces: trace,
                    alert,
                    experiments,
                    limit,
                };
                api.show(
                    Call::send(Method::POST, &["queues", &name, "items"], &fill)?,
                    pages::filled,
                )
                .await
            }
            Action::Show { name } => api.show(Call::get(&["queues", &name]), pages::report).await,
            Action::Next { name } => {
                let queue = api.fetch(Call::get(&["queues", &name])).await?;
                let call = Call::send(Method::POST, &["queues", &name, "next"], &())?;
                api.show(call, |next| pages::next(&queue, next)).await
            }
            Action::Label {
                name,
                item,
                scores,
                prefer,
                note,
                correction,
                dataset,
            } => {
                let scores = scores.iter().map(|written| {
                    let (name, value) = written
                        .split_once('=')
                        .with_context(|| format!("write `{written}` as SCORE=VALUE"))?;
                    Ok((name.trim().to_owned(), value.into()))
                });
                let review = NewReview {
                    scores: scores.collect::<Result<_>>()?,
                    preferred: prefer.map(|better| match better {
                        Better::First => Preferred::First,
                        Better::Second => Preferred::Second,
                        Better::Neither => Preferred::Neither,
                    }),
                    note,
                    correction,
                    dataset,
                };
                let call = Call::send(
                    Method::PUT,
                    &["queues", &name, "items", &item, "review"],
                    &review,
                )?;
                api.show(call, pages::reviewed).await
            }
            Action::Skip { name, item } => {
                let call = Call::send(
                    Method::POST,
                    &["queues", &name, "items", &item, "skip"],
                    &(),
                )?;
                api.show(call, |_: Json| Page::of("It is left to others."))
                    .await
            }
            Action::Delete { name } => api.delete("queues", &name).await,
        }
    }
}
