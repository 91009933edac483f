//! `tellwhy import`: files are read here, and sent on as OTLP requests of a modest size.

mod read;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use axum::http::{Method, StatusCode};
use indicatif::{ProgressBar, ProgressStyle};
use prost::Message;
use serde::Serialize;
use tellwhy_server::Background;

use self::read::{Chunk, Reader};
use super::Api;
use crate::client::{Call, Client};
use crate::terminal::amounts::counted;
use crate::terminal::{self, Output, Page};

/// How often a server that is behind is asked again, a second apart.
const ATTEMPTS: usize = 300;
/// gRPC's code, by which a 503 for overload is told from one for a full disk.
const RESOURCE_EXHAUSTED: i32 = 8;
const PROBLEMS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Protobuf, JSON, JSON lines or a JSON array, perhaps in gzip or zstd. `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(Default, Serialize)]
struct Report {
    spans: u64,
    logs: u64,
    rejected_spans: u64,
    rejected_logs: u64,
    /// Why records were left out.
    warnings: Vec<String>,
    /// What could not be read or sent at all.
    errors: Vec<String>,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let style =
            ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}  {msg}  {eta} left")?;
        let bar = ProgressBar::new(read::total_bytes(&self.files)?).with_style(style);
        let background = api.client.store().map(Background::start);
        let imported = import(api.client, self.files, &bar).await;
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
    let mut report = Report {
        spans,
        logs,
        ..reading.await?
    };
    report.errors.append(&mut errors);
    client
        .ask(Call::send(Method::POST, &["flush"], &())?)
        .await?;
    Ok(report)
}

/// Gives the reason if this chunk alone was refused.
async fn send(client: &Client, chunk: &Chunk) -> Result<Option<String>> {
    let mut attempts = 0;
    loop {
        let (status, reply) = client.export(chunk.signal, chunk.request.clone()).await?;
        let refusal = tonic_types::Status::decode(&reply[..]).ok();
        let is_overloaded = refusal
            .as_ref()
            .is_some_and(|refusal| refusal.code == RESOURCE_EXHAUSTED);
        let reason = || {
            refusal.map_or_else(
                || format!("the server answered {status}"),
                |refusal| refusal.message,
            )
        };
        attempts += 1;
        match status {
            StatusCode::OK => return Ok(None),
            StatusCode::PAYLOAD_TOO_LARGE => {
                return Ok(Some(format!(
                    "{}: {}",
                    counted(chunk.records, "record"),
                    reason()
                )));
            }
            StatusCode::SERVICE_UNAVAILABLE if is_overloaded && attempts < ATTEMPTS => {
                tokio::time::sleep(Duration::from_secs(1)).await
            }
            _ => bail!(
                "{}. Importing the same files again adds nothing twice",
                reason()
            ),
        }
    }
}

impl Report {
    fn into_output(self, json: bool) -> Result<Output> {
        self.warnings
            .iter()
            .take(PROBLEMS_SHOWN)
            .for_each(|warning| terminal::complain("warning", warning));
        let logs = if self.logs > 0 {
            format!(" and {}", counted(self.logs, "log record"))
        } else {
            String::new()
        };
        let output = match json {
            true => Output::Json(serde_json::to_vec(&self)?.into()),
            false => Output::Page(Page::of(format_args!(
                "Imported {}{logs}.",
                counted(self.spans, "span")
            ))),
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
