//! How sure the model was: by its logprobs, by its own word, and by whether its samples agree.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::{Answer, Attempt, Reading};

/// Every pair is compared.
const MAX_SAMPLES: usize = 32;
/// A longer string is prose, which differs even when it means the same.
const FIELD_BYTES: usize = 64;

pub(super) fn extract(reading: &mut Reading, attempts: &[Attempt]) {
    let mut groups = BTreeMap::<_, (usize, Vec<&Answer>)>::new();
    for Attempt {
        index,
        span,
        hints,
        answers,
        ..
    } in attempts
    {
        if let Some(mean) = hints.mean_logprob {
            reading.add(*index, "confidence", mean.exp().min(1.0));
        }
        if let Some(stated) = answers
            .first()
            .and_then(|answer| stated(&answer.json.as_ref()?["confidence"]))
        {
            reading.add(*index, "stated_confidence", stated);
        }
        // With no group, the choices of one call are its samples.
        let group = groups
            .entry((&span.scope, hints.sample_group.as_ref().ok_or(*index)))
            .or_default();
        group.0 = *index;
        group
            .1
            .extend(answers.iter().take(MAX_SAMPLES - group.1.len()));
    }
    for (last, samples) in groups
        .into_values()
        .filter(|(_, samples)| samples.len() > 1)
    {
        let words: Vec<_> = samples.iter().map(|sample| words(sample)).collect();
        let alike = |a: &BTreeSet<String>, b: &BTreeSet<String>| {
            if a == b {
                1.0
            } else {
                2.0 * a.intersection(b).count() as f64 / (a.len() + b.len()) as f64
            }
        };
        reading.add(last, "self_consistency", mean_of_pairs(&words, alike));
        if let Some(variance) = field_variance(&samples, &reading.signals.settings.key_fields) {
            reading.add(last, "field_variance", variance);
        }
    }
}

/// A share, or a percentage.
fn stated(value: &Json) -> Option<f64> {
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().trim_end_matches('%').parse().ok())?;
    Some(if number > 1.0 { number / 100.0 } else { number })
        .filter(|share| (0.0..=1.0).contains(share) && !(1.01..=10.0).contains(&number))
}

/// Of JSON, each word counts with its field.
fn words(answer: &Answer) -> BTreeSet<String> {
    let of = |field: &str, text: &str| -> Vec<String> {
        text.split(|character: char| !character.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(|word| format!("{field} {}", word.to_lowercase()))
            .collect()
    };
    match answer.json.as_ref().and_then(Json::as_object) {
        Some(fields) => fields
            .iter()
            .filter(|(name, _)| *name != "confidence")
            .flat_map(|(name, value)| of(name, &value.to_string()))
            .collect(),
        None => of("", &answer.text).into_iter().collect(),
    }
}

fn mean_of_pairs<T>(items: &[T], measure: impl Fn(&T, &T) -> f64) -> f64 {
    let pairs = (1..items.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs
        .clone()
        .map(|(first, second)| measure(&items[first], &items[second]))
        .sum::<f64>()
        / pairs.count() as f64
}

/// The mean distance of two samples' values: relative for numbers, and 0 or 1 for anything else.
fn field_variance(samples: &[&Answer], key_fields: &BTreeSet<String>) -> Option<f64> {
    let objects: Vec<_> = samples
        .iter()
        .filter_map(|sample| sample.json.as_ref()?.as_object())
        .collect();
    let is_key = |(name, value): &(&String, &Json)| match key_fields.is_empty() {
        true => *name != "confidence" && value.to_string().len() <= FIELD_BYTES,
        false => key_fields.contains(*name),
    };
    let names: BTreeSet<_> = objects
        .iter()
        .flat_map(|object| object.iter().filter(is_key))
        .map(|(name, _)| name)
        .collect();
    let distance = |a: Option<&Json>, b: Option<&Json>| match (
        a.and_then(Json::as_f64),
        b.and_then(Json::as_f64),
    ) {
        (Some(a), Some(b)) if a != b => ((a - b).abs() / a.abs().max(b.abs())).min(1.0),
        (Some(_), Some(_)) => 0.0,
        _ => f64::from(a != b),
    };
    let each = names
        .iter()
        .map(|name| mean_of_pairs(&objects, |a, b| distance(a.get(*name), b.get(*name))));
    (objects.len() > 1 && !names.is_empty()).then(|| each.sum::<f64>() / names.len() as f64)
}
