//! Factors that no trace states: they are worked out from its numbers, or by holding it against the
//! baseline.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use tellwhy_model::Facts;

use crate::factors::{CauseKind, Class, Factor, new};
use crate::matching::Questions;
use crate::sample::Sample;

/// A setting with more values than this is taken as a quantity.
const MAX_VALUES: usize = 8;
/// Of a question's traces in the baseline, the share in which a document must be to count as usual.
const USUAL: f64 = 0.75;

pub(crate) const CUT_OFF: &str = "an answer stopped at its token limit";

/// For each tool, the traces in which it returned an error, and those in which it returned nothing.
pub(crate) fn of_tools(sample: &Sample) -> Vec<Factor> {
    let mut faults = BTreeMap::<_, Vec<u32>>::new();
    for (number, row) in (0..).zip(&sample.rows) {
        for (name, tool) in &row.facts.tools {
            for (_, fault) in [
                (tool.had_error, "an error"),
                (tool.was_empty, "an empty result"),
            ]
            .into_iter()
            .filter(|(has, _)| *has)
            {
                faults.entry((name, fault)).or_default().push(number);
            }
        }
    }
    faults
        .into_iter()
        .map(|((name, fault), rows)| Factor {
            rows,
            ..new(CauseKind::ToolResult, Class::Mechanism, name, fault)
        })
        .collect()
}

pub(crate) fn of_facts(sample: &Sample) -> Vec<Factor> {
    let mut found = Vec::new();
    let mut add = |kind, name: String, holds: &dyn Fn(&Facts) -> bool| {
        let rows: Vec<u32> = (0..)
            .zip(&sample.rows)
            .filter(|(_, row)| holds(&row.facts))
            .map(|(number, _)| number)
            .collect();
        if !rows.is_empty()
            && found
                .last()
                .is_none_or(|last: &Factor| last.rows != rows || last.kind != kind)
        {
            found.push(Factor {
                rows,
                ..new(kind, Class::Mechanism, &name, "")
            });
        }
    };
    add(CauseKind::Sampling, CUT_OFF.into(), &|facts| {
        facts.is_cut_off
    });
    add(CauseKind::Retries, "a call was retried".into(), &|facts| {
        facts.retries > 0
    });
    for least in [2, 3] {
        add(
            CauseKind::Retries,
            format!("{least} or more retries"),
            &|facts| facts.retries >= least,
        );
    }
    for least in [2, 3, 4, 5, 6, 8, 12, 20] {
        add(
            CauseKind::ToolLoop,
            format!("{least} or more rounds of the model"),
            &|facts| facts.chat_calls.saturating_sub(facts.retries) >= least,
        );
    }
    for least in [1, 2, 3, 4, 6, 12] {
        add(
            CauseKind::ToolLoop,
            format!("{least} or more tool calls"),
            &|facts| facts.tool_calls >= least,
        );
    }
    for least in [2, 4, 8] {
        add(
            CauseKind::Other,
            format!("{least} or more turns in the prompt"),
            &|facts| facts.turns >= Some(least),
        );
    }
    let in_baseline = |of: fn(&Facts) -> Option<f64>, quantile: f64| {
        let mut values: Vec<_> = sample
            .rows
            .iter()
            .filter(|row| row.side == 0)
            .filter_map(|row| of(&row.facts))
            .collect();
        values.sort_by(f64::total_cmp);
        values
            .get((values.len() as f64 * quantile) as usize)
            .copied()
    };
    add(
        CauseKind::Cache,
        "the prompt cache was missed".into(),
        &|facts| facts.cache_read_share == Some(0.0),
    );
    if let Some(usual) = in_baseline(
        |facts| facts.cache_read_share.filter(|share| *share > 0.0),
        0.5,
    ) {
        add(
            CauseKind::Cache,
            "under half of the usual share came from the prompt cache".into(),
            &|facts| {
                facts
                    .cache_read_share
                    .is_some_and(|share| share < usual / 2.0)
            },
        );
    }
    for low in [0.02, 0.25]
        .into_iter()
        .filter_map(|quantile| in_baseline(|facts| facts.hit_score, quantile))
    {
        add(
            CauseKind::Retriever,
            format!("the hits scored under {low:.3}"),
            &|facts| facts.hit_score.is_some_and(|score| score < low),
        );
    }
    found
}

/// A temperature that differs in every request has no value that is common enough to test. Its
/// ranges do.
pub(crate) fn of_varying_settings(sample: &Sample, factors: &[Factor]) -> Vec<Factor> {
    let mut settings = BTreeMap::<_, Vec<(f64, &Factor)>>::new();
    for factor in factors
        .iter()
        .filter(|factor| factor.class == Class::Setting)
    {
        let is_quantity = !factor.name.ends_with("version") && factor.name != "seed";
        let number = factor
            .value
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite() && is_quantity);
        settings
            .entry((factor.kind, &factor.name))
            .or_default()
            .extend(number.map(|number| (number, factor)));
    }
    let mut found = Vec::new();
    for ((kind, name), values) in settings
        .into_iter()
        .filter(|(_, values)| values.len() > MAX_VALUES)
    {
        let mut each: Vec<_> = values
            .iter()
            .flat_map(|(number, factor)| factor.rows.iter().map(|row| (*number, *row)))
            .collect();
        each.sort_by(|a, b| a.0.total_cmp(&b.0));
        let side = |side| {
            each.iter()
                .filter(|(_, row)| sample.rows[*row as usize].side == side)
                .map(|(number, _)| *number)
                .collect()
        };
        let [before, after]: [Vec<f64>; 2] = [0, 1].map(side);
        let at = |values: &[f64], quantile: f64| {
            values
                .get((values.len() as f64 * quantile) as usize)
                .copied()
        };
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let (word, sign, edge) = if mean(&after) > mean(&before) {
            ("over", 1.0, 0.98)
        } else {
            ("under", -1.0, 0.02)
        };
        let mut limits: Vec<_> = at(&before, edge)
            .into_iter()
            .chain(at(&after, 0.5))
            .collect();
        limits.dedup();
        for limit in limits {
            let mut rows: Vec<_> = each
                .iter()
                .filter(|(number, _)| sign * (number - limit) > 0.0)
                .map(|(_, row)| *row)
                .collect();
            rows.sort_unstable();
            rows.dedup();
            let value = format!("{word} {}", (limit * 100.0).round() / 100.0);
            found.push(Factor {
                rows,
                ..new(kind, Class::Setting, name, &value)
            });
        }
    }
    found
}

pub(crate) const UNSEEN: &str = "most of the documents are ones that the baseline never had";

/// That shows a new index even where no question is asked twice. A trace of the baseline is held against the others.
pub(crate) fn of_unseen_documents(sample: &Sample, factors: &[Factor]) -> Factor {
    let in_baseline = |factor: &Factor| {
        factor
            .rows
            .iter()
            .filter(|row| sample.rows[**row as usize].side == 0)
            .count()
    };
    let counts: Vec<_> = factors
        .iter()
        .map(|factor| (factor.kind == CauseKind::Document).then(|| in_baseline(factor)))
        .collect();
    let rows = (0..).zip(&sample.rows).filter(|(_, row)| {
        let documents = || {
            row.factors
                .iter()
                .filter_map(|factor| counts[*factor as usize])
        };
        2 * documents().filter(|count| *count + row.side <= 1).count() > documents().count()
    });
    Factor {
        rows: rows.map(|(number, _)| number).collect(),
        is_of_blocks: true,
        ..new(CauseKind::Retriever, Class::Loss, UNSEEN, "")
    }
}

/// For each document, the candidate's traces that lack it though their question used to find it;
/// and those that lack half of what it used to find.
pub(crate) fn of_lost_hits(sample: &Sample, factors: &[Factor]) -> Vec<Factor> {
    let questions = Questions::new(sample, factors);
    // An edited document keeps its id, and one that is indexed again keeps its text.
    let names = |row| {
        questions
            .documents(row)
            .flat_map(|document| [document.id(), &document.value])
            .filter(|name| !name.is_empty())
    };
    let mut usual = HashMap::<u32, Vec<&Factor>>::default();
    for (question, rows) in questions.asked.iter().filter(|(_, rows)| rows.len() >= 2) {
        let mut counts = BTreeMap::new();
        for document in rows.iter().flat_map(|row| questions.documents(*row)) {
            counts
                .entry((&document.name, &document.value))
                .or_insert((0.0, document))
                .0 += 1.0;
        }
        let often = counts
            .into_values()
            .filter(|(count, _)| *count >= USUAL * rows.len() as f64);
        usual.insert(*question, often.map(|(_, document)| document).collect());
    }
    let mut lacking = BTreeMap::<&str, Vec<u32>>::new();
    let mut lacking_half = Vec::new();
    for row in questions.side(1) {
        let Some(usual) = questions.of(row).and_then(|question| usual.get(&question)) else {
            continue;
        };
        let found: HashSet<&str> = names(row).collect();
        let lost: Vec<_> = usual
            .iter()
            .filter(|document| !found.contains(document.id()) && !found.contains(&*document.value))
            .collect();
        lacking_half.extend((!lost.is_empty() && 2 * lost.len() >= usual.len()).then_some(row));
        for document in lost {
            let rows = lacking.entry(document.id()).or_default();
            rows.extend((rows.last() != Some(&row)).then_some(row));
        }
    }
    let each = lacking.into_iter().map(|(id, rows)| Factor {
        rows,
        ..new(CauseKind::Document, Class::Loss, id, "")
    });
    each.chain([Factor {
        rows: lacking_half,
        ..new(CauseKind::Retriever, Class::Loss, "", "")
    }])
    .filter(|factor| !factor.rows.is_empty())
    .collect()
}
