//! The spans as a tree, each with its details below it.

use crate::terminal::YELLOW;
use anstyle::Style;
use tellwhy_model::{JudgeStatus, score_keys};
use tellwhy_server::api::trace::{SpanView, TraceView};

use super::content::Content;
use super::facts;
use crate::terminal::amounts::duration;
use crate::terminal::{BOLD, CYAN, DIM, PLAIN, Page, RED};

/// Deeper spans are not indented further.
const MAX_INDENT: usize = 24;
const LABEL_WIDTH: usize = 10;

/// The lines below one span.
pub(super) struct Details<'a> {
    page: &'a mut Page,
    margin: String,
}

impl Details<'_> {
    /// The label is on the first line of the text.
    pub(super) fn add(&mut self, label: &str, style: Style, text: &str) {
        for (number, line) in text.trim_end().lines().enumerate() {
            let label = if number == 0 { label } else { "" };
            if line.trim().is_empty() && label.is_empty() {
                self.page.line(DIM, self.margin.trim_end());
            } else {
                self.page
                    .put(DIM, format_args!("{}{label:LABEL_WIDTH$} ", self.margin))
                    .line(style, line.replace('\t', "    "));
            }
        }
    }
}

pub(super) fn draw(page: &mut Page, trace: &TraceView, full: bool) {
    let later_siblings = later_siblings(&trace.spans);
    let mut content = Content::new(full);
    // For each level above the span, whether its line goes on.
    let mut open: Vec<bool> = Vec::new();
    for (index, span) in trace.spans.iter().enumerate() {
        open.truncate(span.depth.saturating_sub(1));
        page.put(DIM, margin(&open));
        if span.depth > 0 {
            page.put(
                DIM,
                if later_siblings[index] {
                    "├─ "
                } else {
                    "└─ "
                },
            );
            open.push(later_siblings[index]);
        }
        title(page, span, trace);
        let has_children = trace
            .spans
            .get(index + 1)
            .is_some_and(|next| next.depth > span.depth);
        let mut details = Details {
            margin: margin(&open) + if has_children { "│  " } else { "   " },
            page,
        };
        facts::add(&mut details, span, trace);
        content.add(&mut details, span);
    }
    let spans: std::collections::HashSet<_> = trace.spans.iter().map(|span| span.span_id).collect();
    let of_trace: Vec<_> = trace
        .scores
        .iter()
        .filter(|score| score.span_id.is_none_or(|id| !spans.contains(&id)))
        .collect();
    let failures: Vec<_> = trace
        .judgements
        .iter()
        .filter(|made| made.status != JudgeStatus::Scored)
        .collect();
    if !of_trace.is_empty() || !failures.is_empty() {
        let mut details = Details {
            page: page.heading("Scores"),
            margin: "   ".into(),
        };
        facts::scores(&mut details, of_trace.into_iter());
        failures.iter().for_each(|made| {
            details.add(
                "no score",
                YELLOW,
                &format!("{}: {}", made.name, made.status.name().replace('_', " ")),
            )
        });
    }
    if trace
        .logs
        .iter()
        .any(|log| full || !log.attributes.contains_key(score_keys::NAME))
    {
        content.events(
            &mut Details {
                page: page.heading("Log records of no known span"),
                margin: "   ".into(),
            },
            &trace.logs,
        );
    }
    if content.left_something_out {
        page.end_line()
            .line(DIM, "--full shows all the text, attributes and events.");
    }
}

fn margin(open: &[bool]) -> String {
    open.iter()
        .take(MAX_INDENT)
        .map(|goes_on| if *goes_on { "│  " } else { "   " })
        .collect()
}

fn later_siblings(spans: &[SpanView]) -> Vec<bool> {
    let mut later = vec![false; spans.len()];
    let mut seen_at_depth = Vec::new();
    for (index, span) in spans.iter().enumerate().rev() {
        seen_at_depth.resize(span.depth + 1, false);
        later[index] = std::mem::replace(&mut seen_at_depth[span.depth], true);
    }
    later
}

fn title(page: &mut Page, span: &SpanView, trace: &TraceView) {
    page.put(BOLD, &span.name)
        .put(CYAN, format_args!("  {}", span.kind));
    if let Some(actor) = span
        .actor
        .as_ref()
        .filter(|actor| !span.name.contains(*actor))
    {
        page.put(CYAN, format_args!(" {actor}"));
    }
    page.put(PLAIN, format_args!("  {}", duration(span.duration_ms)));
    if let Some(service) = span
        .service
        .as_ref()
        .filter(|service| trace.dimensions.get("service") != Some(service))
    {
        page.put(DIM, format_args!("  in {service}"));
    }
    if let Some(parent) = span.parent_span_id.filter(|_| span.depth == 0) {
        page.put(DIM, format_args!("  (child of {parent})"));
    }
    page.line(RED, if span.error { "  error" } else { "" });
}
