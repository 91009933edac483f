//! `tellwhy gate`

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::diagnose;
use anyhow::Context;
use anyhow::Result;
use reqwest::Method;
use tellwhy_diagnose::{Gate, Status, Verdict};
use tellwhy_server::api::diagnose::GateRequest;

use super::Api;
use crate::cli::Cohorts;
use crate::client::Call;
use crate::terminal::text::markdown;
use crate::terminal::{self, GREEN, Output, PLAIN, Page, RED};

#[derive(clap::Args)]
#[command(
    after_help = "The exit code is 0 if it passes, and 1 if it does not, also for too little data."
)]
pub struct Args {
    #[command(flatten)]
    cohorts: Cohorts,
    /// Tolerances and minimum samples, in TOML [default: the project's `diagnose` settings]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Write Markdown for a pull request to this file, or with `-` to standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    markdown: Option<PathBuf>,
    /// For a canary: look again until the data decide, for at most this long, such as 30m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    wait: Option<Duration>,
    /// The time between those looks
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "15s")]
    every: Duration,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    text.parse::<jiff::SignedDuration>()
        .ok()
        .and_then(|time| time.try_into().ok())
        .ok_or("write a time such as 90s, 30m or 2h")
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let Cohorts {
            baseline,
            candidate,
            filter,
        } = self.cohorts;
        let rules = self.rules.as_deref().map(crate::files::read).transpose()?;
        let mut request = GateRequest {
            baseline,
            candidate,
            both: filter.conditions,
            rules,
            repeated: self.wait.is_some(),
        };
        let began = Instant::now();
        let (reply, gate) = loop {
            let reply = api
                .client
                .ask(Call::send(Method::POST, &["gate"], &request)?)
                .await?;
            let gate: Gate = super::parsed(&reply)?;
            // No trace can come to a folder that this command holds.
            if gate.decided
                || api.client.store().is_some()
                || self
                    .wait
                    .is_none_or(|wait| began.elapsed().saturating_add(self.every) > wait)
            {
                break (reply, gate);
            }
            terminal::complain(
                "note",
                &format!(
                    "waiting. {}",
                    gate.reasons.first().map_or("", String::as_str)
                ),
            );
            let chosen = gate.diagnosis;
            request = GateRequest {
                baseline: chosen.baseline,
                candidate: chosen.candidate,
                both: chosen.both,
                ..request
            };
            tokio::time::sleep(self.every).await;
        };

        let is_markdown_shown = self.markdown.as_deref() == Some(Path::new("-"));
        if let Some(file) = self.markdown.filter(|_| !is_markdown_shown) {
            std::fs::write(&file, for_pull_request(&gate))
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        let output = match api.json {
            _ if is_markdown_shown => Output::Plain(for_pull_request(&gate).into_bytes()),
            true => Output::Json(reply),
            false => Output::Page(page(&gate)),
        };
        Ok(if gate.passed {
            output
        } else {
            Output::NotPassed(Box::new(output))
        })
    }
}

fn decision(gate: &Gate) -> &'static str {
    match (gate.passed, gate.decided) {
        (true, _) if gate.diagnosis.verdict == Verdict::InsufficientData => {
            "The gate passes, though a small loss is not ruled out"
        }
        (true, _) => "The gate passes",
        (false, true) => "The gate blocks this rollout",
        (false, false) => "The gate does not pass: too little data",
    }
}

/// The reasons that the diagnosis does not give itself.
fn doubts(gate: &Gate) -> impl Iterator<Item = &String> {
    gate.reasons
        .iter()
        .filter(|reason| !gate.diagnosis.summary.contains(reason))
}

fn page(gate: &Gate) -> Page {
    let mut page = Page::default();
    diagnose::write(&mut page, &gate.diagnosis, false);
    page.end_line().line(
        if gate.passed { GREEN } else { RED }.bold(),
        format_args!("{}.", decision(gate)),
    );
    doubts(gate).for_each(|reason| _ = page.line(PLAIN, reason));
    page
}

/// It has no text of any trace, since a pull request has more readers than they do.
fn for_pull_request(gate: &Gate) -> String {
    let diagnosis = &gate.diagnosis;
    let bullets: Vec<_> = diagnosis
        .summary
        .iter()
        .chain(doubts(gate))
        .map(|sentence| format!("- {}", markdown(sentence)))
        .collect();
    let mut parts = vec![
        format!("## {}", decision(gate)),
        markdown(&diagnose::title(diagnosis)),
        bullets.join("\n"),
    ];
    for (mark, cause) in diagnose::marked(&diagnosis.causes) {
        let details = cause
            .details
            .iter()
            .chain(&cause.experiment)
            .chain([&cause.next])
            .map(|sentence| markdown(sentence));
        let evidence = cause
            .evidence
            .iter()
            .map(|pair| format!("`tellwhy diff {} {}`", pair.baseline, pair.candidate));
        parts.push(format!(
            "{mark} **{}** {}",
            markdown(&cause.summary),
            details.chain(evidence).collect::<Vec<_>>().join(" ")
        ));
    }
    parts.extend(diagnose::also_changed(diagnosis).map(|changes| markdown(&changes)));
    let shown = diagnosis.metrics.iter().filter(|movement| {
        !movement.is_signal
            || !matches!(
                movement.status,
                Status::Unchanged | Status::CannotTell | Status::TooFew
            )
    });
    parts.push(diagnose::metrics(shown).into_markdown());
    parts.join("\n\n")
}
