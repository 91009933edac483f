//! The one definition of a trace's score, which every list, filter, mean, diagnosis and alert
//! shares.

use std::collections::{BTreeMap, HashMap};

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
#[derive(Clone, Debug, PartialEq)]
pub struct TraceScore {
    /// The place of the latest of them, in the list that this was made from.
    pub latest: usize,
    pub number: Option<f64>,
    /// That of the latest which has one.
    pub label: Option<String>,
    /// Where a name has several versions, the one that was scored last stands for the name.
    pub leads: bool,
}

impl TraceScore {
    /// `scores` are those of [`Trace::all_scores`].
    pub fn all(scores: &[Score]) -> Vec<Self> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        let mut latest_of_name = HashMap::new();
        for (place, score) in scores
            .iter()
            .enumerate()
            .filter(|(_, score)| score.status == ScoreStatus::Current)
        {
            let is_by_people = Score::PEOPLE.contains(&score.source.as_str());
            groups
                .entry((&score.name, score.version(), is_by_people))
                .or_default()
                .push(place);
            latest_of_name.insert(&score.name, place);
        }
        let of_group = |places: Vec<usize>| {
            let latest = *places.last()?;
            let numbers: Vec<f64> = places
                .iter()
                .filter_map(|place| scores[*place].number())
                .collect();
            Some(Self {
                latest,
                number: (!numbers.is_empty())
                    .then(|| numbers.iter().sum::<f64>() / numbers.len() as f64),
                label: places
                    .iter()
                    .rev()
                    .find_map(|place| scores[*place].label.clone()),
                leads: latest_of_name.get(&scores[latest].name) == Some(&latest),
            })
        };
        groups.into_values().filter_map(of_group).collect()
    }
}

impl Trace {
    /// The scores that came apart from any span, each with its status. A withdrawal is not itself a
    /// score.
    pub(crate) fn scores_with_status(&self) -> Vec<Score> {
        let mut scores: Vec<Score> = Vec::new();
        // For each author and what they scored, the place of their current score of each version.
        let mut current = HashMap::<_, HashMap<String, usize>>::new();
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
            if let Some(earlier) = versions.insert(score.version(), scores.len()) {
                scores[earlier].status = ScoreStatus::Superseded;
            }
            scores.push(score.clone());
        }
        scores
    }
}
