//! What has come of a queue: who has done how much, how far they agree, and which experiment they prefer.

use std::collections::BTreeMap;

use tellwhy_api::{DisputedItem, PairResult, QueueReport, ReviewerCount};
use tellwhy_model::share_interval;
use tellwhy_reviews::{Agreement, FormScore, Mark, mean_distance};

use super::PREFERENCE;
use super::reservations::SIDES;
use super::table::{ReviewRow, Subject};
use crate::{Reader, Result};

const MOST_DISPUTED: usize = 50;

fn marks<'a>(item: &'a [ReviewRow], score: &str) -> Vec<&'a Mark> {
    item.iter()
        .filter_map(|review| review.marks.get(score))
        .collect()
}

impl Reader {
    pub async fn queue_report(&self, name: &str) -> Result<QueueReport> {
        let queue = self.stored_queue(name).await?;
        let reviews = self.queue_table().reviews(&queue.row.id).await?;
        let items: Vec<_> = reviews.chunk_by(|a, b| a.item == b.item).collect();
        let mut counts = BTreeMap::<_, u64>::new();
        for review in &reviews {
            *counts.entry(review.reviewer.clone()).or_default() += 1;
        }
        let reviewers = counts
            .into_iter()
            .map(|(reviewer, reviews)| ReviewerCount { reviewer, reviews });
        let preferences = preferences(&items);
        let form = &queue.settings.form;
        let names = form.iter().map(|score| score.name.as_str());
        let agreement = names
            .chain((!preferences.is_empty()).then_some(PREFERENCE))
            .map(|name| {
                let each: Vec<_> = items.iter().map(|item| marks(item, name)).collect();
                Agreement::of(name, &each)
            });
        // The marks of an item that still waits for a reviewer would sway that one.
        let finished = items
            .iter()
            .filter(|item| item.len() >= queue.settings.reviewers as usize);
        Ok(QueueReport {
            queue: self.shown_queue(&queue).await?,
            reviewers: reviewers.collect(),
            agreement: agreement.collect(),
            disputed: disputed(form, &finished.copied().collect::<Vec<_>>()),
            preferences,
        })
    }
}

fn disputed(form: &[FormScore], items: &[&[ReviewRow]]) -> Vec<DisputedItem> {
    let mut found = Vec::new();
    for item in items {
        let Subject::Trace(trace_id) = item[0].subject else {
            continue;
        };
        for score in form {
            let given = marks(item, &score.name);
            if given.iter().all(|mark| *mark == given[0]) {
                continue;
            }
            let width = score.scale().map_or(1.0, |[min, max]| max - min);
            let each = item.iter().filter_map(|review| {
                Some((
                    review.reviewer.clone(),
                    review.marks.get(&score.name)?.clone(),
                ))
            });
            let disputed = DisputedItem {
                trace_id,
                score: score.name.clone(),
                marks: each.collect(),
            };
            found.push((mean_distance(&given) / width.powi(2), disputed));
        }
    }
    found.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    found
        .into_iter()
        .take(MOST_DISPUTED)
        .map(|(_, item)| item)
        .collect()
}

fn preferences(items: &[&[ReviewRow]]) -> Vec<PairResult> {
    let mut counts = BTreeMap::<_, [u64; 3]>::new();
    for item in items {
        let Subject::Answers { pair, .. } = &item[0].subject else {
            continue;
        };
        let given = marks(item, PREFERENCE);
        let [baseline, candidate] = SIDES.map(|side| {
            given
                .iter()
                .filter(|mark| ***mark == Mark::Choice(side.into()))
                .count()
        });
        let place = match candidate.cmp(&baseline) {
            std::cmp::Ordering::Less => 0,
            std::cmp::Ordering::Greater => 1,
            std::cmp::Ordering::Equal => 2,
        };
        counts.entry(pair).or_default()[place] += 1;
    }
    let each = counts
        .into_iter()
        .map(|(pair, [for_baseline, for_candidate, ties])| {
            let decided = (for_baseline + for_candidate) as f64;
            let candidate_share = (decided > 0.0).then(|| for_candidate as f64 / decided);
            let [baseline, candidate] = pair.names.clone();
            PairResult {
                baseline,
                candidate,
                for_baseline,
                for_candidate,
                ties,
                candidate_share,
                interval: candidate_share.map(|share| share_interval(share, decided, 1.96)),
            }
        });
    each.collect()
}
