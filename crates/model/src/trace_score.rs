//! The one definition of a trace's score, which every list, filter, mean, diagnosis and alert
//! shares.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::macros::named_enum;
use crate::{Score, Trace};

named_enum! {
    #[derive(Default)]
    ScoreStatus {
        #[default]
        Current = "current",
        /// Its author has given the same thing another score since.
        Superseded = "superseded",
        Withdrawn = "withdrawn",
    }
}

/// A trace's score of one name and version: the mean of its current scores, over their authors and
/// spans.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceScore {
    /// The latest of them.
    pub latest: Score,
    /// That of the latest which has one.
    pub label: Option<String>,
    /// Where a name has several versions, the one that was scored last stands for the name.
    pub leads: bool,
    sum: f64,
    numbers: u64,
}

impl TraceScore {
    /// `scores` are those of [`Trace::all_scores`].
    pub fn all(scores: &[Score]) -> Vec<Self> {
        let current = scores
            .iter()
            .filter(|score| score.status == ScoreStatus::Current);
        let each = current.map(|score| Self {
            latest: score.clone(),
            label: score.label.clone(),
            leads: false,
            sum: score.number().unwrap_or(0.0),
            numbers: score.number().is_some().into(),
        });
        Self::merge(each.collect())
    }

    /// Makes one of those that have the same name and version. The earliest comes first.
    pub fn merge(mut scores: Vec<Self>) -> Vec<Self> {
        scores.sort_by_key(|score| score.latest.time);
        let mut groups = BTreeMap::<_, (usize, Self)>::new();
        for (place, mut score) in scores.into_iter().enumerate() {
            let is_by_people = Score::PEOPLE.contains(&score.latest.source.as_str());
            let key = (
                score.latest.name.clone(),
                score.latest.version(),
                is_by_people,
            );
            if let Some((_, earlier)) = groups.remove(&key) {
                score.sum += earlier.sum;
                score.numbers += earlier.numbers;
                score.label = score.label.or(earlier.label);
            }
            groups.insert(key, (place, score));
        }
        let mut merged: Vec<_> = groups.into_values().collect();
        merged.sort_by_key(|(place, _)| *place);
        let last_of_name: HashMap<_, _> = merged
            .iter()
            .map(|(place, score)| (score.latest.name.clone(), *place))
            .collect();
        let lead = |(place, score): (usize, Self)| Self {
            leads: last_of_name[&score.latest.name] == place,
            ..score
        };
        merged.into_iter().map(lead).collect()
    }

    pub fn number(&self) -> Option<f64> {
        (self.numbers > 0).then(|| self.sum / self.numbers as f64)
    }
}

impl Trace {
    /// The scores that came apart from any span, each with its status. A withdrawal is not itself a
    /// score.
    pub(crate) fn scores_with_status(&self) -> Vec<Score> {
        let mut scores: Vec<Score> = Vec::new();
        // For each author and what they scored, the place of their current score of each version.
        let mut current = HashMap::<_, HashMap<_, usize>>::new();
        for score in &self.scores {
            let versions = current
                .entry((&score.name, &score.source, &score.author, score.span_id))
                .or_default();
            if score.is_withdrawal {
                versions
                    .drain()
                    .for_each(|(_, place)| scores[place].status = ScoreStatus::Withdrawn);
                continue;
            }
            let own_id = score.id.as_ref().filter(|_| score.stands_alone);
            if let Some(earlier) = versions.insert((score.version(), own_id), scores.len()) {
                scores[earlier].status = ScoreStatus::Superseded;
            }
            scores.push(score.clone());
        }
        scores
    }
}
