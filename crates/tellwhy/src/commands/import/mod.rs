//! `tellwhy import`: files are read here, or another tool is asked for its history, and the records are sent on as OTLP.

mod pull;
mod read;
mod send;

use std::path::PathBuf;

use anyhow::{Result, bail};
use axum::http::Method;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tellwhy_server::Background;

use self::read::Reader;
use self::send::{Chunks, send, with_traces};
use super::Api;
use crate::client::{Call, Client};
use crate::terminal::amounts::counted;
use crate::terminal::{self, Output, Page};

const PROBLEMS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// OTLP, or an export of Langfuse, Phoenix, Jaeger or the console exporter: as protobuf, JSON, JSON lines, CSV or Parquet, perhaps in gzip or zstd. `-` is standard input
    #[arg(
        required_unless_present = "from",
        conflicts_with = "from",
        value_name = "FILE"
    )]
    files: Vec<PathBuf>,
    #[command(flatten)]
    source: pull::Args,
}

#[derive(Default, Serialize)]
struct Report {
    spans: u64,
    logs: u64,
    /// These two are among the log records. An export may describe a trace apart from its spans.
    scores: u64,
    traces: u64,
    rejected_spans: u64,
    rejected_logs: u64,
    /// Why records were left out.
    warnings: Vec<String>,
    /// What could not be read or sent at all.
    errors: Vec<String>,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let (bar, template) = match self.source.from {
            Some(_) => (ProgressBar::no_length(), "{spinner} {msg}  {elapsed}"),
            None => (
                ProgressBar::new(read::total_bytes(&self.files)?),
                "{wide_bar} {bytes}/{total_bytes}  {msg}  {eta} left",
            ),
        };
        let bar = bar.with_style(ProgressStyle::with_template(template)?);
        let background = api.client.store().map(Background::start);
        let imported = match self.source.from {
            Some(_) => self
                .source
                .pull(api.client, &bar)
                .await
                .and_then(|pulled| pulled.outcome()),
            None => import(api.client, self.files, &bar)
                .await
                .and_then(Report::outcome),
        };
        if let Some(background) = background {
            background.stop().await;
        }
        if let Some(store) = api.client.store().filter(|_| imported.is_ok()) {
            while store.compact().await? {}
        }
        bar.finish_and_clear();
        imported?.into_output(api.json)
    }
}

async fn import(client: &Client, files: Vec<PathBuf>, bar: &ProgressBar) -> Result<Report> {
    let (sender, mut chunks) = tokio::sync::mpsc::channel(2);
    let reader = Reader::new(sender, bar.clone());
    let reading = tokio::task::spawn_blocking(move || reader.read(&files));
    let mut spans = 0;
    let mut logs = 0;
    let mut errors = Vec::new();
    while let Some(chunk) = chunks.recv().await {
        match send(client, &chunk).await? {
            Some(refusal) => errors.push(refusal),
            None if chunk.signal == "traces" => spans += chunk.records,
            None => logs += chunk.records,
        }
        bar.set_message(counted(spans, "span"));
    }
    let (report, scores_of_spans) = reading.await?;
    let mut report = Report {
        spans,
        logs,
        ..report
    };
    let unplaced = scores_of_spans.len();
    let placed = with_traces(client, scores_of_spans).await?;
    if placed.logs.len() < unplaced {
        let scores = counted((unplaced - placed.logs.len()) as u64, "score");
        errors.push(format!("left out {scores} of spans that are not stored; import the spans, and then this file again"));
    }
    report.scores += placed.logs.len() as u64;
    report.logs += placed.logs.len() as u64;
    for chunk in Chunks::of(placed) {
        errors.extend(send(client, &chunk).await?);
    }
    report.errors.append(&mut errors);
    flush(client).await?;
    Ok(report)
}

async fn flush(client: &Client) -> Result<()> {
    client
        .ask(Call::send(Method::POST, &["flush"], &())?)
        .await
        .map(drop)
}

fn scores_left_out(of_experiments: u64) -> Option<String> {
    (of_experiments > 0).then(|| {
        format!(
            "left out {} of whole dataset runs, which are not imported",
            counted(of_experiments, "score")
        )
    })
}

/// What an import has to say at its end.
struct Outcome {
    json: Vec<u8>,
    page: Page,
    warnings: Vec<String>,
    errors: Vec<String>,
}

impl Report {
    fn outcome(self) -> Result<Outcome> {
        let other_logs = self.logs.saturating_sub(self.scores + self.traces);
        let others = [
            (self.traces, "trace"),
            (self.scores, "score"),
            (other_logs, "log record"),
        ]
        .into_iter()
        .filter(|(count, _)| *count > 0);
        let mut all: Vec<_> = [(self.spans, "span")]
            .into_iter()
            .chain(others)
            .map(|(count, what)| counted(count, what))
            .collect();
        let last = all.pop().unwrap_or_default();
        let all = if all.is_empty() {
            last
        } else {
            format!("{} and {last}", all.join(", "))
        };
        Ok(Outcome {
            json: serde_json::to_vec(&self)?,
            page: Page::of(format_args!("Imported {all}.")),
            warnings: self.warnings,
            errors: self.errors,
        })
    }
}

impl Outcome {
    fn into_output(self, json: bool) -> Result<Output> {
        self.warnings
            .iter()
            .take(PROBLEMS_SHOWN)
            .for_each(|warning| terminal::complain("warning", warning));
        let output = if json {
            Output::Json(self.json.into())
        } else {
            Output::Page(self.page)
        };
        if self.errors.is_empty() {
            return Ok(output);
        }
        output.print()?;
        let shown = self.errors[..self.errors.len().min(PROBLEMS_SHOWN)].join("\n       ");
        match self.errors.len().saturating_sub(PROBLEMS_SHOWN) {
            0 => bail!(shown),
            more => bail!("{shown}\n       and {more} more"),
        }
    }
}
