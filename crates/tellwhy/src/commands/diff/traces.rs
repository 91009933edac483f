//! The difference of two traces, in a terminal.

use tellwhy_diff::Relation;
use tellwhy_diff::{Action, Change, Side, TraceDiff};

use crate::terminal::amounts::{count, counted, moment, percent};
use crate::terminal::text::brief;
use crate::terminal::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};

const TEXT_SHOWN: usize = 300;

pub fn page(diff: TraceDiff) -> Page {
    let mut page = Page::default();
    side(&mut page, "baseline ", &diff.baseline);
    side(&mut page, "candidate", &diff.candidate);
    page.end_line();
    let changed = diff.changed_blocks as u64;
    let all = (diff.changed_blocks + diff.unchanged_blocks) as u64;
    let changes = counted(diff.changes.len() as u64, "change");
    match all {
        _ if diff.identical => page.line(BOLD, "Identical: no block, document or setting differs."),
        _ if diff.changes.is_empty() => page.line(BOLD, &diff.report.text),
        0 => page.line(BOLD, format_args!("{changes}.")),
        _ => page.line(
            BOLD,
            format_args!(
                "{changes}. {} of {} changed ({}).",
                count(changed),
                counted(all, "block"),
                percent(diff.changed_share)
            ),
        ),
    };
    diff.changes.iter().for_each(|one| change(&mut page, one));
    if !diff.changes.is_empty() {
        page.end_line().put(PLAIN, &diff.report.text).line(
            DIM,
            diff.report
                .model
                .as_ref()
                .map(|model| format!(" (written by {model})"))
                .unwrap_or_default(),
        );
    }
    diff.report
        .problems
        .iter()
        .for_each(|problem| _ = page.line(YELLOW, problem));
    for (name, _) in [("baseline", &diff.baseline), ("candidate", &diff.candidate)]
        .iter()
        .filter(|(_, side)| !side.has_prompt)
    {
        page.line(
            DIM,
            format_args!("The {name} has no recorded prompt, so its text cannot be compared."),
        );
    }
    page
}

fn side(page: &mut Page, name: &str, side: &Side) {
    page.put(DIM, name).put(
        PLAIN,
        format_args!("  {}  {}", side.trace_id, moment(side.start_time)),
    );
    side.release
        .iter()
        .for_each(|release| _ = page.put(PLAIN, format_args!("  release={release}")));
    side.flags
        .iter()
        .for_each(|(flag, value)| _ = page.put(PLAIN, format_args!("  flag.{flag}={value}")));
    page.end_line();
}

fn change(page: &mut Page, change: &Change) {
    let (style, sign) = match change.action {
        Action::Added => (GREEN, '+'),
        Action::Removed => (RED, '-'),
        Action::Moved => (CYAN, '>'),
        Action::Edited | Action::Changed => (YELLOW, '~'),
    };
    page.put(style, format_args!("  {sign} "))
        .put(PLAIN, brief(&change.summary, 2 * TEXT_SHOWN));
    let like = change
        .similar
        .as_ref()
        .map(|similar| match similar.relation {
            Relation::Rechunked => format!(": the words of {}, cut differently", similar.name),
            Relation::Reworded => format!(
                ": {} in other words (similarity {:.2})",
                similar.name, similar.similarity
            ),
            Relation::Different => String::new(),
        });
    page.line(CYAN, like.unwrap_or_default());
    let shown = change.after.as_ref().or(change.before.as_ref());
    let text = shown
        .filter(|item| !item.block_kind.is_some_and(|kind| kind.is_media()))
        .and_then(|item| item.text.as_ref());
    match text {
        _ if !change.words.is_empty() => super::words(page, &change.words),
        Some(text) => _ = page.line(DIM, format_args!("      {}", brief(text, TEXT_SHOWN))),
        None => {}
    }
}
