//! Experiments and their comparison, in a terminal and in a pull request.

use tellwhy_diagnose::{Status, Verdict};
use tellwhy_experiments::Run;
use tellwhy_server::api::experiments::{
    Experiment, ExperimentComparison, ExperimentList, ExperimentRows,
};

use crate::commands::datasets::input_of;
use crate::terminal::amounts::{
    count, count_if_any, counted, dollars, duration, moment, times, value,
};
use crate::terminal::text::{brief, markdown};
use crate::terminal::{BOLD, DIM, GREEN, PLAIN, Page, RED, Table, YELLOW};

const TEXT_SHOWN: usize = 200;

fn task(experiment: &Experiment) -> String {
    match (&experiment.prompt, &experiment.model) {
        (Some(prompt), Some(model)) => format!("{prompt}, {model}"),
        (None, Some(model)) => model.clone(),
        (_, None) => "your own function".into(),
    }
}

fn dataset(experiment: &Experiment) -> String {
    let split = experiment.split.as_ref().map(|split| format!(" ({split})"));
    format!(
        "{}@{}{}",
        experiment.dataset,
        experiment.dataset_version,
        split.unwrap_or_default()
    )
}

pub(super) fn list(list: ExperimentList) -> Page {
    if list.experiments.is_empty() {
        return Page::of("No experiments. Run one with `tellwhy experiments run`, or from an SDK.");
    }
    let each = || list.experiments.iter();
    let means = each().map(|experiment| {
        let scores = experiment
            .totals
            .scores
            .iter()
            .map(|score| format!("{} {:.2}", score.name, score.mean));
        scores.collect::<Vec<_>>().join(", ")
    });
    let table = Table::default()
        .names(
            "experiment",
            each().map(|experiment| brief(&experiment.name, 30)),
        )
        .names("id", each().map(|experiment| &experiment.id))
        .names(
            &times("began"),
            each().map(|experiment| moment(experiment.time)),
        )
        .names(
            "state",
            each().map(|experiment| value(&serde_json::json!(experiment.state))),
        )
        .names("dataset", each().map(dataset))
        .names("task", each().map(task))
        .numbers(
            "failed",
            each().map(|experiment| count_if_any(experiment.totals.failed)),
        )
        .prose("scores", means);
    let mut page = Page::of_table(table.without_empty_columns());
    if list.more {
        page.line(DIM, "There are more: raise --limit.");
    }
    page
}

fn spent(experiment: &Experiment) -> String {
    let totals = &experiment.totals;
    let is_unpriced =
        experiment.model.is_some() && totals.cost_usd.is_none() && totals.failed < totals.runs;
    match is_unpriced {
        true => "an unknown cost (its model has no price)".into(),
        false if experiment.is_traced => "nothing of tellwhy's budget".into(),
        false => dollars(totals.spent_usd),
    }
}

pub(super) fn one(experiment: &Experiment) -> Page {
    let totals = &experiment.totals;
    let mut page = Page::default();
    page.put(BOLD, &experiment.name).line(
        DIM,
        format_args!(
            "  {}  {} on {}",
            experiment.id,
            task(experiment),
            dataset(experiment)
        ),
    );
    page.line(
        PLAIN,
        format_args!(
            "{}: {} of {}, for {}.",
            tellwhy_diagnose::capitalised(&value(&serde_json::json!(experiment.state))),
            count(totals.runs),
            counted(experiment.items * u64::from(experiment.repeat), "run"),
            spent(experiment)
        ),
    );
    experiment
        .note
        .iter()
        .for_each(|note| _ = page.line(YELLOW, format_args!("It stopped, since {note}.")));
    for score in &totals.scores {
        let interval = score
            .interval
            .map(|[low, high]| format!("95% interval {low:.2} to {high:.2}; "));
        let unscored = (score.unscored_items > 0)
            .then(|| format!(", and {} with no score", count(score.unscored_items)));
        page.put(PLAIN, format_args!("  {} ", score.name))
            .put(BOLD, format_args!("{:.2}", score.mean));
        page.line(
            DIM,
            format_args!(
                " ({}{}{})",
                interval.unwrap_or_default(),
                counted(score.items, "item"),
                unscored.unwrap_or_default()
            ),
        );
    }
    for (name, score) in &experiment.own_scores {
        page.put(PLAIN, format_args!("  {name} "))
            .put(BOLD, value(score))
            .line(DIM, " (of the whole run)");
    }
    let figures: Vec<_> = totals
        .cost_usd
        .map(dollars)
        .into_iter()
        .chain(totals.latency_ms.map(duration))
        .collect();
    if !figures.is_empty() {
        page.line(
            DIM,
            format_args!("  an answer takes {}", figures.join(" and ")),
        );
    }
    let again = match experiment.is_traced {
        true => "Their traces have the errors".to_owned(),
        false => format!(
            "`tellwhy experiments resume {}` tries them again",
            experiment.id
        ),
    };
    if totals.failed > 0 {
        page.line(
            YELLOW,
            format_args!(
                "{} failed, and have the worst score. {again}.",
                count(totals.failed)
            ),
        );
    }
    if totals.unjudged > 0 {
        page.line(
            YELLOW,
            format_args!(
                "{} have no score from the judge. {again}.",
                count(totals.unjudged)
            ),
        );
    }
    page
}

fn scores(runs: &[Run]) -> String {
    let each = runs.iter().map(|run| {
        let scores = run
            .facts
            .scores
            .iter()
            .map(|(name, value)| format!("{name} {value:.2}"));
        let unscored = run
            .facts
            .unscored
            .iter()
            .map(|(name, why)| format!("no {name}: {why}"));
        let failure = run.facts.failure.iter().chain(&run.text.error).cloned();
        failure
            .chain(scores)
            .chain(unscored)
            .collect::<Vec<_>>()
            .join(", ")
    });
    each.collect::<Vec<_>>().join(" | ")
}

pub(super) fn with_rows(experiment: &Experiment, rows: &ExperimentRows) -> Page {
    let mut page = one(experiment);
    for row in &rows.rows {
        page.end_line()
            .put(PLAIN, brief(&input_of(&row.item), TEXT_SHOWN))
            .line(DIM, format_args!("  {}", row.item.id));
        let answer = row.runs.iter().find_map(|run| run.text.answer.as_ref());
        answer.iter().for_each(|answer| {
            _ = page.line(PLAIN, format_args!("  → {}", brief(answer, TEXT_SHOWN)))
        });
        page.line(DIM, format_args!("  {}", scores(&row.runs)));
    }
    if rows.more {
        page.end_line()
            .line(DIM, "These are the worst. For more, raise --limit.");
    }
    page
}

fn title(compared: &ExperimentComparison) -> String {
    let verdict = match compared.comparison.verdict {
        Verdict::Regressed => "Regressed",
        Verdict::Improved => "Improved",
        Verdict::Unchanged => "Unchanged",
        Verdict::NotComparable => "Not comparable",
        Verdict::InsufficientData => "Cannot tell",
    };
    let ExperimentComparison {
        baseline,
        candidate,
        comparison,
        ..
    } = compared;
    format!(
        "{verdict}: {} against {}, on {} of {}",
        candidate.name,
        baseline.name,
        counted(comparison.items, "item"),
        dataset(candidate)
    )
}

pub fn comparison(compared: &ExperimentComparison) -> Page {
    let comparison = &compared.comparison;
    let mut page = Page::default();
    page.line(BOLD, title(compared));
    for sentence in &comparison.summary {
        let metric = comparison
            .metrics
            .iter()
            .find(|metric| metric.summary == *sentence);
        let style = match metric.map(|metric| (metric.decides, metric.status)) {
            Some((false, _)) => DIM,
            Some((_, Status::Worse)) => RED,
            Some((_, Status::Better)) => GREEN,
            _ => PLAIN,
        };
        page.line(style, format_args!("  {sentence}"));
    }
    for row in compared.rows.iter().filter(|row| row.loss > 0.0) {
        page.end_line()
            .put(RED, "worse ")
            .put(PLAIN, brief(&input_of(&row.item), TEXT_SHOWN))
            .line(DIM, format_args!("  {}", row.item.id));
        page.line(
            DIM,
            format_args!(
                "      {} → {}",
                scores(&row.baseline),
                scores(&row.candidate)
            ),
        );
        if !row.words.is_empty() {
            crate::commands::diff::words(&mut page, &row.words);
        }
    }
    page
}

pub fn decision(compared: &ExperimentComparison) -> &'static str {
    match (compared.comparison.passed, compared.comparison.verdict) {
        (true, Verdict::InsufficientData) => {
            "The gate passes, though a small loss is not ruled out"
        }
        (true, _) => "The gate passes",
        (false, Verdict::Regressed) => "The gate blocks this change",
        (false, _) => "The gate does not pass: too little data",
    }
}

/// The reasons that the summary does not give itself.
pub fn doubts(compared: &ExperimentComparison) -> impl Iterator<Item = &String> {
    let comparison = &compared.comparison;
    comparison
        .reasons
        .iter()
        .filter(|reason| !comparison.summary.contains(reason))
}

/// It has no text of any item, since a pull request has more readers than they do.
pub fn for_pull_request(compared: &ExperimentComparison) -> String {
    let sentences = compared.comparison.summary.iter().chain(doubts(compared));
    let bullets: Vec<_> = sentences
        .map(|sentence| format!("- {}", markdown(sentence)))
        .collect();
    format!(
        "## {}\n\n{}\n\n{}\n",
        decision(compared),
        markdown(&title(compared)),
        bullets.join("\n")
    )
}
