//! `tellwhy traces --by`

use tellwhy_server::api::groups::{Group, Groups, ScoreVersion};

use crate::terminal::amounts::{cost, count, count_if_any, dollars, doubts, legend, percent};
use crate::terminal::{DIM, Page, Table};

const MOST_SCORES: usize = 3;

pub fn page(list: &Groups, limit: usize) -> Page {
    if list.groups.is_empty() {
        return Page::of("No trace matches.");
    }
    let shown: Vec<_> = list.groups.iter().take(limit).collect();
    let names = shown
        .iter()
        .map(|group| group.value.as_deref().unwrap_or("(none)"));
    let table = with_figures(
        Table::default().names(&list.by, names),
        &shown,
        &list.scores,
    );
    let mut page = Page::of_table(table.without_empty_columns());
    explain_marks(&mut page, &shown);
    if list.groups.len() > limit {
        page.line(DIM, "There are more: raise --limit.");
    }
    page
}

/// Adds each group's traces, success, scores and cost.
pub(super) fn with_figures(table: Table, groups: &[&Group], scores: &[ScoreVersion]) -> Table {
    let each = || groups.iter().copied();
    let mut table = table
        .numbers("traces", each().map(|group| count(group.traces)))
        .numbers("errors", each().map(|group| count_if_any(group.errors)))
        .numbers("success", each().map(success));
    for version in scores
        .iter()
        .filter(|score| !score.of_sessions)
        .take(MOST_SCORES)
    {
        let mean = |group: &Group| {
            let own = group
                .scores
                .iter()
                .find(|score| score.name == version.name && !score.of_sessions)?;
            Some(format!("{:.2} ({})", own.mean?, count(own.traces)))
        };
        table = table.numbers(
            &version.name,
            each().map(|group| mean(group).unwrap_or_default()),
        );
    }
    let costs = each().map(|group| {
        let bill = group.bill.as_ref();
        bill.map(|bill| cost(bill.cost_usd.map(dollars), doubts!(bill)))
            .unwrap_or_default()
    });
    table.numbers("cost", costs)
}

pub(super) fn explain_marks(page: &mut Page, groups: &[&Group]) {
    let bills = groups.iter().filter_map(|group| group.bill.as_ref());
    if let Some(legend) = legend(bills.map(|bill| doubts!(bill))) {
        page.line(DIM, legend);
    }
}

fn success(group: &Group) -> String {
    match group.success_rate {
        None => String::new(),
        Some(rate) if group.known_outcomes < group.traces => {
            format!("{} ({} known)", percent(rate), count(group.known_outcomes))
        }
        Some(rate) => percent(rate),
    }
}
