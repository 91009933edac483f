//! Queues and their items, for a terminal.

use tellwhy_reviews::{FormScore, Mark, ScoreType};
use tellwhy_server::api::reviews::{
    NextItem, Queue, QueueFilled, QueueList, QueueProgress, QueueReport, Reviewed,
};

use crate::terminal::amounts::{count, counted, percent};
use crate::terminal::{BOLD, DIM, PLAIN, Page, Table, YELLOW};

fn progress(progress: &QueueProgress) -> String {
    format!(
        "Finished: {} of {}. Left for you: {}.",
        count(progress.finished),
        counted(progress.items, "item"),
        count(progress.left_for_you)
    )
}

fn sample(queue: &Queue) -> Option<String> {
    let sample = queue.settings.sample.as_ref()?;
    let traces = if sample.filter.is_empty() {
        "all traces".into()
    } else {
        sample.filter.join(", ")
    };
    Some(format!(
        "{}% of {traces}{}",
        (sample.rate * 100.0) as f32,
        if sample.paused { ", paused" } else { "" }
    ))
}

fn answers_to(score: &FormScore) -> String {
    match (score.kind, score.scale()) {
        (ScoreType::Boolean, _) => "yes|no".into(),
        (_, Some([min, max])) => format!("{min}..{max}"),
        _ => score.choices.join("|"),
    }
}

pub(super) fn list(list: QueueList) -> Page {
    if list.queues.is_empty() {
        return Page::of(
            "No review queues. `tellwhy reviews add NAME --score faithfulness --sample 0.02` makes one.",
        );
    }
    let each = || list.queues.iter();
    let names = |queue: &Queue| {
        queue
            .settings
            .form
            .iter()
            .map(|score| score.name.clone())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let table = Table::default()
        .names("queue", each().map(|queue| &queue.name))
        .numbers("items", each().map(|queue| count(queue.progress.items)))
        .numbers(
            "finished",
            each().map(|queue| count(queue.progress.finished)),
        )
        .numbers(
            "left for you",
            each().map(|queue| count(queue.progress.left_for_you)),
        )
        .numbers("reviewers", each().map(|queue| queue.settings.reviewers))
        .names("scores", each().map(names))
        .prose(
            "sample",
            each().map(|queue| sample(queue).unwrap_or_default()),
        );
    Page::of_table(table.without_empty_columns())
}

pub(super) fn saved(queue: &Queue) -> Page {
    let mut page = Page::default();
    page.line(BOLD, &queue.name)
        .line(PLAIN, progress(&queue.progress));
    match sample(queue) {
        Some(sample) if queue.is_random => page.line(
            PLAIN,
            format_args!(
                "It draws {sample}. Those labels correct a judge's score of the same name."
            ),
        ),
        Some(sample) => page.line(
            PLAIN,
            format_args!(
                "It draws {sample}. That is no random sample, so its labels correct no judge."
            ),
        ),
        None if queue.progress.items == 0 => {
            page.line(DIM, "Add items with `tellwhy reviews fill`.")
        }
        None => &mut page,
    };
    if let Some(why) = &queue.stalled {
        page.line(YELLOW, format_args!("It has stopped drawing: {why}."));
    }
    page
}

pub(super) fn filled(filled: QueueFilled) -> Page {
    let mut page = Page::of(format_args!("Added {}.", counted(filled.added, "item")));
    for (number, why) in [
        (filled.known, "Already in the queue"),
        (filled.without_text, "With no text to review"),
    ] {
        if number > 0 {
            page.line(PLAIN, format_args!("{why}: {}.", count(number)));
        }
    }
    page.line(DIM, progress(&filled.progress));
    page
}

pub(super) fn report(report: QueueReport) -> Page {
    let mut page = saved(&report.queue);
    if !report.reviewers.is_empty() {
        let each = || report.reviewers.iter();
        let table = Table::default()
            .names("reviewer", each().map(|one| &one.reviewer))
            .numbers("reviews", each().map(|one| count(one.reviews)));
        page.end_line().table(table);
    }
    let each = || report.agreement.iter().filter(|score| score.items > 0);
    if each().next().is_some() {
        let table = Table::default()
            .names("score", each().map(|score| &score.score))
            .numbers("items", each().map(|score| count(score.items)))
            .numbers(
                "the same",
                each().map(|score| score.same_share.map(percent).unwrap_or_default()),
            )
            .numbers(
                "alpha",
                each().map(|score| {
                    score
                        .alpha
                        .map(|alpha| format!("{alpha:.2}"))
                        .unwrap_or_default()
                }),
            );
        page.heading("Agreement among reviewers").table(table);
        page.line(
            DIM,
            "Krippendorff's alpha is 1 for full agreement, and 0 for chance.",
        );
    }
    for pair in &report.preferences {
        page.heading(format_args!("{} against {}", pair.candidate, pair.baseline))
            .line(
                PLAIN,
                format_args!(
                    "It was preferred on {} items, the baseline on {}, and neither on {}.",
                    pair.for_candidate, pair.for_baseline, pair.ties
                ),
            );
        if let Some((share, [low, high])) = pair.candidate_share.zip(pair.interval) {
            let [share, low, high] = [share, low, high].map(percent);
            page.line(
                PLAIN,
                format_args!("Without the ties, that is {share} (95% interval: {low} to {high})."),
            );
        }
    }
    if !report.disputed.is_empty() {
        let each = || report.disputed.iter().take(10);
        let written = |mark: &Mark| match mark {
            Mark::Number(number) => number.to_string(),
            Mark::Choice(choice) => choice.clone(),
        };
        let table = Table::default()
            .names("trace", each().map(|item| item.trace_id))
            .names("score", each().map(|item| &item.score))
            .prose(
                "labels",
                each().map(|item| {
                    item.marks
                        .values()
                        .map(written)
                        .collect::<Vec<_>>()
                        .join(", ")
                }),
            );
        page.heading("Where reviewers differ most").table(table);
    }
    page
}

pub(super) fn next(queue: &Queue, next: NextItem) -> Page {
    let Some(item) = next.item else {
        let why = if next.progress.left_for_you > 0 {
            "Others hold the rest for now."
        } else {
            "Nothing is left for you."
        };
        return Page::of(format_args!("{why} {}", progress(&next.progress)));
    };
    let is_pair = item.trace_id.is_none();
    let titles = if is_pair {
        ["First answer", "Second answer"]
    } else {
        ["Answer"; 2]
    };
    let mut sections = vec![("Instructions", queue.settings.instructions.clone())];
    sections.extend(item.question.map(|question| ("Question", question)));
    sections.push(("Documents", item.documents.join("\n")));
    sections.extend(item.expected.map(|expected| ("Expected", expected)));
    sections.retain(|(_, text)| !text.is_empty());
    sections.extend(titles.into_iter().zip(item.answers));
    let mut page = Page::default();
    for (title, text) in sections {
        page.heading(title);
        text.lines()
            .for_each(|line| _ = page.line(PLAIN, format_args!("  {line}")));
    }
    let wanted = match is_pair {
        true => vec!["--prefer first|second|neither".to_owned()],
        false => queue
            .settings
            .form
            .iter()
            .map(|score| format!("{}={}", score.name, answers_to(score)))
            .collect(),
    };
    page.end_line().line(
        PLAIN,
        format_args!(
            "tellwhy reviews label {:?} {} {}",
            queue.name,
            item.id,
            wanted.join(" ")
        ),
    );
    page.line(DIM, progress(&next.progress));
    page
}

pub(super) fn reviewed(reviewed: Reviewed) -> Page {
    let mut page = Page::of(format_args!(
        "Your review is in. {}",
        progress(&reviewed.progress)
    ));
    for score in reviewed.judged {
        let given = score
            .value
            .map(|value| format!("{value:.2}"))
            .or(score.label)
            .unwrap_or_default();
        let reason = score.reason.unwrap_or_default();
        page.line(
            PLAIN,
            format_args!("The judge gave {} {given}. {reason}", score.name),
        );
    }
    if let Some(dataset) = reviewed.dataset {
        page.line(
            PLAIN,
            format_args!("The correction is in the dataset {dataset}."),
        );
    }
    page
}
