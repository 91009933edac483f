//! How far reviewers agree with each other.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Mark;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ReviewerAgreement)]
pub struct Agreement {
    pub score: String,
    /// How many items have it from two reviewers or more.
    pub items: u64,
    /// How often two reviewers of an item gave just the same.
    pub same_share: Option<f64>,
    /// Krippendorff's alpha: 1 is full agreement, and 0 is chance. Null if all gave one value.
    pub alpha: Option<f64>,
}

impl Agreement {
    /// Each of `items` has one mark from each of its reviewers.
    pub fn of(score: &str, items: &[Vec<&Mark>]) -> Self {
        let items: Vec<_> = items.iter().filter(|marks| marks.len() > 1).collect();
        let all: Vec<_> = items.iter().copied().flatten().copied().collect();
        let within = |measure: fn(&[&Mark]) -> f64| {
            let each = items
                .iter()
                .map(|marks| measure(marks) * marks.len() as f64);
            each.sum::<f64>() / all.len() as f64
        };
        let by_chance = (!items.is_empty()).then(|| mean_distance(&all));
        Self {
            score: score.to_owned(),
            items: items.len() as u64,
            same_share: by_chance.map(|_| within(same_share)),
            alpha: by_chance
                .filter(|distance| *distance > 1e-12)
                .map(|distance| 1.0 - within(mean_distance) / distance),
        }
    }
}

/// Of all pairs, those that are equal.
fn same_share(marks: &[&Mark]) -> f64 {
    let mut counts = std::collections::HashMap::<_, f64>::new();
    for mark in marks {
        let key = match mark {
            Mark::Number(number) => Ok(number.to_bits()),
            Mark::Choice(choice) => Err(choice),
        };
        *counts.entry(key).or_default() += 1.0;
    }
    let pairs = |count: f64| count * (count - 1.0);
    counts.into_values().map(pairs).sum::<f64>() / pairs(marks.len() as f64)
}

/// Over all pairs: the squared difference of numbers, or whether two choices differ.
pub fn mean_distance(marks: &[&Mark]) -> f64 {
    let numbers: Option<Vec<_>> = marks.iter().map(|mark| mark.number()).collect();
    let Some(numbers) = numbers else {
        return 1.0 - same_share(marks);
    };
    let count = numbers.len() as f64;
    let mean = numbers.iter().sum::<f64>() / count;
    let squares: f64 = numbers.iter().map(|number| (number - mean).powi(2)).sum();
    2.0 * squares / (count - 1.0)
}
