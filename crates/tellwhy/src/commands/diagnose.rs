//! `tellwhy diagnose`

use anyhow::Result;
use tellwhy_diff::{Change, Edit, Words};

use super::Api;
use crate::client::Call;
use tellwhy_diagnose::{Amount, Cause, CostSplit, Diagnosis, Movement, Status, Verdict};
use tellwhy_model::Money;

use crate::cli::Cohorts;
use crate::terminal::amounts::{count, dollars};
use crate::terminal::text::brief;
use crate::terminal::{BOLD, DIM, GREEN, Output, PLAIN, Page, RED, Table, YELLOW};

const EDITS_SHOWN: usize = 2;
const TEXT_SHOWN: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cohorts: Cohorts,
    /// Also show every metric, moved or not
    #[arg(long)]
    full: bool,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        api.show(
            self.cohorts.add_to(Call::get(&["diagnose"])),
            |diagnosis: Diagnosis| {
                let mut page = Page::default();
                write(&mut page, &diagnosis, self.full);
                page
            },
        )
        .await
    }
}

pub(super) fn title(diagnosis: &Diagnosis) -> String {
    let [baseline, candidate, both] =
        [&diagnosis.baseline, &diagnosis.candidate, &diagnosis.both].map(|filter| filter.join(" "));
    let [before, after] = diagnosis.traces.map(|traces| count(traces as u64));
    format!(
        "{baseline} → {candidate}{}{both} ({before} and {after} traces)",
        if both.is_empty() { "" } else { ", where " }
    )
}

pub(super) fn write(page: &mut Page, diagnosis: &Diagnosis, is_full: bool) {
    let (style, verdict) = match diagnosis.verdict {
        Verdict::Regressed => (RED, "Regressed"),
        Verdict::Improved => (GREEN, "Improved"),
        Verdict::Unchanged => (PLAIN, "Unchanged"),
        Verdict::NotComparable => (YELLOW, "Not comparable"),
        Verdict::InsufficientData => (YELLOW, "Too little data"),
    };
    page.put(style.bold(), verdict)
        .line(DIM, format_args!("  {}", title(diagnosis)))
        .end_line();
    diagnosis
        .summary
        .iter()
        .for_each(|sentence| _ = page.line(PLAIN, sentence));
    let has_cost_moved = diagnosis.metrics.iter().any(|movement| {
        movement.name == "cost_per_trace"
            && !matches!(movement.status, Status::Unchanged | Status::TooFew)
    });
    if let Some(split) = diagnosis
        .cost
        .as_ref()
        .filter(|_| has_cost_moved || is_full)
    {
        page.line(PLAIN, spending(split));
    }
    for (cause, rank) in diagnosis.causes.iter().zip(1..) {
        write_cause(page.end_line(), rank, cause);
    }
    if !diagnosis.also_changed.is_empty() || !diagnosis.causes.is_empty() {
        page.end_line();
    }
    if let Some(changes) = also_changed(diagnosis) {
        page.line(PLAIN, changes);
    }
    if let Some(first) = diagnosis.causes.first() {
        page.put(BOLD, "Next: ").line(PLAIN, &first.next);
    }
    if is_full {
        page.end_line().table(metrics(diagnosis.metrics.iter()));
    }
}

pub(super) fn also_changed(diagnosis: &Diagnosis) -> Option<String> {
    let mut changes: Vec<_> = diagnosis
        .also_changed
        .iter()
        .map(|changed| brief(&changed.summary, 100))
        .collect();
    changes.dedup();
    let is_known = !matches!(
        diagnosis.verdict,
        Verdict::InsufficientData | Verdict::NotComparable
    );
    (!changes.is_empty()).then(|| {
        format!(
            "Also changed{}: {}.",
            if is_known {
                ", with no measurable effect"
            } else {
                ""
            },
            changes.join("; ")
        )
    })
}

fn write_cause(page: &mut Page, rank: usize, cause: &Cause) {
    page.line(BOLD, format_args!("{rank}. {}", cause.summary));
    cause
        .details
        .iter()
        .chain(&cause.experiment)
        .for_each(|sentence| _ = page.line(PLAIN, format_args!("   {sentence}")));
    let Some(evidence) = &cause.evidence else {
        return;
    };
    // An edit has no other name than its words.
    let is_its_own = |change: &&Change| {
        let [old, new] = [&change.before, &change.after]
            .map(|item| item.as_ref()?.hash.map(|hash| hash.to_string()));
        cause.changes.iter().any(|changed| {
            (new.is_some() && changed.to == new)
                || (new.is_none() && old.is_some() && changed.from == old)
        })
    };
    for change in evidence
        .diff
        .iter()
        .flat_map(|diff| &diff.changes)
        .filter(is_its_own)
        .take(EDITS_SHOWN)
    {
        let whole = [
            (Edit::Removed, &change.before),
            (Edit::Added, &change.after),
        ]
        .into_iter();
        let whole: Vec<_> = whole
            .filter_map(|(edit, item)| {
                Some(Words {
                    edit,
                    text: brief(item.as_ref()?.text.as_ref()?, TEXT_SHOWN),
                })
            })
            .collect();
        if !whole.is_empty() {
            super::diff::words(
                page,
                if change.words.is_empty() {
                    &whole
                } else {
                    &change.words
                },
            );
        }
    }
    page.line(
        DIM,
        format_args!(
            "   Compare: tellwhy diff {} {}",
            evidence.baseline, evidence.candidate
        ),
    );
}

fn spending(split: &CostSplit) -> String {
    let least = split.baseline_usd.0.max(split.candidate_usd.0) / 200;
    let parts = split.parts.iter().filter(|part| part.usd.0.abs() > least);
    let parts: Vec<_> = parts
        .map(|part| {
            format!(
                "{} {}{}",
                part.name.replace('_', " "),
                if part.usd > Money::ZERO { "+" } else { "" },
                dollars(part.usd)
            )
        })
        .collect();
    format!(
        "Spending {} → {}{}{}.",
        dollars(split.baseline_usd),
        dollars(split.candidate_usd),
        if parts.is_empty() { "" } else { ": " },
        parts.join(", ")
    )
}

pub(super) fn metrics<'a>(movements: impl Iterator<Item = &'a Movement> + Clone) -> Table {
    let each = || movements.clone();
    let shown = |movement: &Movement, amount: Option<Amount>| {
        amount
            .map(|amount| movement.unit.show(amount.get()))
            .unwrap_or_default()
    };
    let change = |movement: &Movement, amount: Amount| movement.unit.show_change(amount.get());
    let status = |movement: &Movement| {
        format!(
            "{}{}",
            serde_json::json!(movement.status)
                .as_str()
                .unwrap_or_default()
                .replace('_', " "),
            if movement.decides { "" } else { " (ignored)" }
        )
    };
    Table::default()
        .names(
            "metric",
            each().map(|movement| {
                movement
                    .within
                    .as_ref()
                    .map_or(movement.name.clone(), |part| {
                        format!("{} for {part}", movement.name)
                    })
            }),
        )
        .numbers(
            "baseline",
            each().map(|movement| shown(movement, movement.baseline.value)),
        )
        .numbers(
            "candidate",
            each().map(|movement| shown(movement, movement.candidate.value)),
        )
        .numbers(
            "change",
            each().map(|movement| {
                movement
                    .change
                    .map(|amount| change(movement, amount))
                    .unwrap_or_default()
            }),
        )
        .numbers(
            "95% interval",
            each().map(|movement| {
                movement
                    .interval
                    .map(|ends| ends.map(|end| change(movement, end)).join(" to "))
                    .unwrap_or_default()
            }),
        )
        .numbers(
            "traces",
            each().map(|movement| {
                format!(
                    "{} / {}",
                    count(movement.baseline.traces as u64),
                    count(movement.candidate.traces as u64)
                )
            }),
        )
        .names("status", each().map(status))
}
