//! The difference of two cohorts, in a terminal.

use tellwhy_diff::{CohortChange, CohortDiff, Shift};
use tellwhy_model::FactorKind;

use crate::terminal::amounts::{count, counted, percent};
use crate::terminal::text::brief;
use crate::terminal::{DIM, GREEN, PLAIN, Page, RED, YELLOW};

const TEXT_SHOWN: usize = 110;
const CHANGES_OF_A_KIND: usize = 20;

pub(super) fn page(diff: &CohortDiff, baseline: &[String], candidate: &[String]) -> Page {
    let mut page = Page::default();
    for (name, filter, cohort) in [
        ("baseline ", baseline, diff.baseline),
        ("candidate", candidate, diff.candidate),
    ] {
        let sampled = (cohort.all_traces > cohort.traces)
            .then(|| format!(", a sample of {}", count(cohort.all_traces)));
        let traces = counted(cohort.traces, "trace") + &sampled.unwrap_or_default();
        page.put(DIM, name)
            .line(PLAIN, format_args!("  {}  {traces}", filter.join(" ")));
    }
    if let Some(matched) = &diff.matched {
        let usual = matched
            .baseline_mean
            .map(|mean| format!("; within the baseline, {}", percent(mean)))
            .unwrap_or_default();
        let [mean, median, p90] = [matched.mean, matched.median, matched.p90].map(percent);
        page.heading(format_args!(
            "The same questions ({})",
            counted(matched.pairs as u64, "pair")
        ));
        page.line(
            PLAIN,
            format_args!(
                "  {mean} of a prompt's blocks differ (median {median}, p90 {p90}){usual}."
            ),
        );
        let bins = ["none", "to 20%", "to 40%", "to 60%", "to 80%", "more"]
            .iter()
            .zip(matched.histogram)
            .map(|(bin, pairs)| format!("{bin}: {pairs}"));
        page.line(
            DIM,
            format_args!("  {}", bins.collect::<Vec<_>>().join("  ")),
        );
    }
    if diff.identical {
        page.heading("No block, version or setting differs.");
        return page;
    }
    let mut omitted = diff.omitted;
    for changes in diff.changes.chunk_by(|a, b| a.kind == b.kind) {
        page.heading(title(changes[0].kind));
        changes
            .iter()
            .take(CHANGES_OF_A_KIND)
            .for_each(|one| change(&mut page, one));
        omitted += changes.len().saturating_sub(CHANGES_OF_A_KIND);
    }
    page.end_line().line(DIM, "Each line has the share of the baseline's traces, the share of the candidate's, and the 95% interval of the change.");
    if diff.changes.iter().any(|change| !change.significant) {
        page.line(
            DIM,
            "? marks a change that chance could explain, with this many traces.",
        );
    }
    if omitted > 0 {
        page.line(
            DIM,
            format_args!("{} smaller changes are not shown.", count(omitted as u64)),
        );
    }
    page
}

fn title(kind: FactorKind) -> &'static str {
    match kind {
        FactorKind::Release => "Releases",
        FactorKind::Template => "Templates",
        FactorKind::Model => "Models",
        FactorKind::Sampling => "Sampling",
        FactorKind::Retriever => "Retrieval",
        FactorKind::Truncation => "Truncation",
        FactorKind::Flag => "Flags",
        FactorKind::Setting => "Other settings",
        FactorKind::ToolSchema => "Tool schemas",
        FactorKind::Block => "Blocks",
        FactorKind::Document => "Documents",
    }
}

fn change(page: &mut Page, change: &CohortChange) {
    let (style, sign) = match change.action {
        Shift::Appeared => (GREEN, '+'),
        Shift::Went => (RED, '-'),
        Shift::Shifted => (YELLOW, '~'),
    };
    let [low, high] = change
        .interval
        .map(|bound| format!("{:+.0}", bound * 100.0));
    page.put(style, format_args!("  {sign} "));
    page.put(
        PLAIN,
        format_args!(
            "{:>5} → {:>5}",
            percent(change.baseline_share),
            percent(change.candidate_share)
        ),
    );
    page.put(
        DIM,
        format_args!(
            "  {low:>4} to {high:>4} {} ",
            if change.significant { ' ' } else { '?' }
        ),
    );
    let what = brief(change.text.as_ref().unwrap_or(&change.value), TEXT_SHOWN);
    match change.kind {
        _ if what.is_empty() => page.line(PLAIN, &change.name),
        FactorKind::Block | FactorKind::Document | FactorKind::ToolSchema
            if !change.words.is_empty() =>
        {
            page.line(PLAIN, format_args!("{}, edited:", change.name))
        }
        FactorKind::Block | FactorKind::Document | FactorKind::ToolSchema => page
            .put(PLAIN, format_args!("{}: ", change.name))
            .line(DIM, what),
        _ => page.line(PLAIN, format_args!("{} = {what}", change.name)),
    };
    if !change.words.is_empty() {
        super::words(page, &change.words);
    }
}
