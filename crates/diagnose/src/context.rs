//! Factors for how much a prompt holds. They show a change in retrieval or in history that no attribute records.

use crate::Sample;
use crate::factors::{CauseKind, Class, Factor, new};
use crate::sample::Row;

const NO_DOCUMENT: &str = "the prompt has no document";
pub(crate) const NO_HISTORY: &str = "the prompt has no history";
/// They all begin so.
pub(crate) const PREFIX: &str = "the prompt has ";
/// The share of the baseline that may lie beyond what is usual, at each end.
const RARE: f64 = 0.03;
/// How far beyond that a prompt's length must be, as a ratio.
const MARGIN: f64 = 1.25;

pub(crate) fn is_missing_section(name: &str) -> bool {
    [NO_DOCUMENT, NO_HISTORY].contains(&name)
}

pub(crate) fn of_amounts(sample: &Sample, factors: &[Factor]) -> Vec<Factor> {
    let count = |row: &Row, is_counted: fn(&Factor) -> bool| {
        let own = row
            .factors
            .iter()
            .filter(|factor| is_counted(&factors[**factor as usize]));
        (row.has_blocks && row.facts.chat_calls > 0).then(|| own.count() as f64)
    };
    let each = |of: &dyn Fn(&Row) -> Option<f64>| sample.rows.iter().map(of).collect::<Vec<_>>();
    let documents = each(&|row| count(row, |factor| factor.kind == CauseKind::Document));
    let history = each(&|row| {
        count(row, |factor| {
            factor.class == Class::History && factor.name == "history"
        })
    });
    let tokens = each(&|row| Some(row.facts.prompt_tokens.filter(|_| row.has_blocks)? as f64));
    let usual = |amounts: &[Option<f64>]| {
        let mut of_baseline: Vec<f64> = sample
            .rows
            .iter()
            .zip(amounts)
            .filter(|(row, _)| row.side == 0)
            .filter_map(|(_, amount)| *amount)
            .collect();
        of_baseline.sort_by(f64::total_cmp);
        [RARE, 1.0 - RARE].map(|quantile| {
            of_baseline
                .get((of_baseline.len() as f64 * quantile) as usize)
                .copied()
                .unwrap_or(0.0)
        })
    };

    let mut found = Vec::new();
    let mut add = |kind, name: &str, amounts: &[Option<f64>], holds: &dyn Fn(f64) -> bool| {
        let rows: Vec<_> = (0..)
            .zip(amounts)
            .filter(|(_, amount)| amount.is_some_and(holds))
            .map(|(row, _)| row)
            .collect();
        let factor = Factor {
            rows,
            is_of_blocks: true,
            ..new(kind, Class::Mechanism, name, "")
        };
        // What holds as often as before would only stand for some kind of request.
        let [before, after] = [0, 1].map(|side| {
            let known = sample
                .rows
                .iter()
                .zip(amounts)
                .filter(|(row, amount)| row.side == side && amount.is_some())
                .count();
            factor
                .rows
                .iter()
                .filter(|row| sample.rows[**row as usize].side == side)
                .count() as f64
                / known as f64
        });
        found.extend((after - before > 0.15).then_some(factor));
    };
    let [fewest, most] = usual(&documents);
    add(CauseKind::Retriever, NO_DOCUMENT, &documents, &|count| {
        count == 0.0
    });
    add(
        CauseKind::Retriever,
        &format!("{PREFIX}fewer than the usual {fewest} documents"),
        &documents,
        &|count| count > 0.0 && count < fewest,
    );
    add(
        CauseKind::Retriever,
        &format!("{PREFIX}more than the usual {most} documents"),
        &documents,
        &|count| count > most,
    );
    add(CauseKind::Other, NO_HISTORY, &history, &|count| {
        count == 0.0
    });
    let [shortest, longest] = usual(&tokens);
    add(
        CauseKind::Other,
        &format!("{PREFIX}far fewer tokens than before"),
        &tokens,
        &|count| count < shortest / MARGIN,
    );
    add(
        CauseKind::Other,
        &format!("{PREFIX}far more tokens than before"),
        &tokens,
        &|count| count > longest * MARGIN,
    );
    found
}
