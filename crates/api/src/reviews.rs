//! Review queues, and what reviewers say.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tellwhy_model::{Time, TraceId};
use tellwhy_reviews::{Agreement, FormScore, Mark};
use utoipa::ToSchema;

/// How a queue is set up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QueueSettings {
    pub instructions: String,
    /// It is fixed once a review is in. A queue of pairs needs none.
    pub form: Vec<FormScore>,
    /// How many people review each item, from 1 to 10.
    pub reviewers: u32,
    /// For how long an item is held for its reviewer, before another may get it.
    pub reserve_minutes: f64,
    /// The dataset that corrected answers go to.
    pub dataset: Option<String>,
    /// It is set when the queue is made. After that it can only be paused.
    pub sample: Option<StandingSample>,
}

impl Default for QueueSettings {
    fn default() -> Self {
        Self {
            instructions: String::new(),
            form: Vec::new(),
            reviewers: 1,
            reserve_minutes: 15.0,
            dataset: None,
            sample: None,
        }
    }
}

/// A share of the traces, drawn at random from those that are stored and those that come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StandingSample {
    /// Over 0, and up to 1.
    pub rate: f64,
    /// With a score or the outcome in it, the sample is not random and corrects no judge.
    #[serde(default, rename = "where")]
    pub filter: Vec<String>,
    #[serde(default)]
    pub paused: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Queue {
    pub name: String,
    pub created_time: Time,
    pub who: String,
    pub settings: QueueSettings,
    pub progress: QueueProgress,
    /// Whether the labels of its sample may correct a judge.
    pub is_random: bool,
    /// Why its sample takes in no more traces, if it is not paused.
    pub stalled: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct QueueProgress {
    pub items: u64,
    /// Those that have all their reviews.
    pub finished: u64,
    pub reviews: u64,
    /// How many items the caller can still review, with those that others hold for now.
    pub left_for_you: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct QueueList {
    pub queues: Vec<Queue>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct QueueReport {
    #[serde(flatten)]
    pub queue: Queue,
    pub reviewers: Vec<ReviewerCount>,
    /// One for each score of the form, and `preference` if it has pairs.
    pub agreement: Vec<Agreement>,
    pub preferences: Vec<PairResult>,
    /// Up to 50 traces on which reviewers differ, the furthest apart first.
    pub disputed: Vec<DisputedItem>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReviewerCount {
    pub reviewer: String,
    pub reviews: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DisputedItem {
    pub trace_id: TraceId,
    pub score: String,
    /// By reviewer.
    pub marks: BTreeMap<String, Mark>,
}

/// Which of two experiments people prefer.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PairResult {
    pub baseline: String,
    pub candidate: String,
    /// Items, by the majority of their reviewers.
    pub for_baseline: u64,
    pub for_candidate: u64,
    pub ties: u64,
    /// The candidate's share of the items that are not ties, and its 95% interval.
    pub candidate_share: Option<f64>,
    pub interval: Option<[f64; 2]>,
}

/// Where new items come from. Give one of these.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QueueFill {
    /// The latest traces that this filter finds. An empty list finds all.
    #[serde(rename = "where")]
    pub filter: Option<Vec<String>>,
    /// The latest traces that hold this text, among those of any `where`.
    pub search: Option<String>,
    /// Traces, by their ids.
    pub traces: Vec<String>,
    /// An alert's id: its latest traces.
    pub alert: Option<String>,
    /// Two experiments, the baseline first: their answers to each item, side by side.
    pub experiments: Vec<String>,
    /// How many to take: 100 by default, and up to 5,000.
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct QueueFilled {
    pub added: u64,
    /// Those that it had already.
    pub known: u64,
    /// Those with no text to review.
    pub without_text: u64,
    pub progress: QueueProgress,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NextItem {
    /// Null if nothing is free for the caller now.
    pub item: Option<ReviewItem>,
    pub progress: QueueProgress,
}

/// It has no score of a judge or of another reviewer.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ReviewItem {
    pub id: String,
    pub reserved_until_time: Time,
    /// Null for a pair.
    pub trace_id: Option<TraceId>,
    pub question: Option<String>,
    /// What the answer was to rest on.
    pub documents: Vec<String>,
    /// One for a trace, if it has an answer. Two for a pair, in random order.
    pub answers: Vec<String>,
    /// Of a pair's item.
    pub expected: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Preferred {
    First,
    Second,
    Neither,
}

/// Sent again, it takes the place of the reviewer's earlier one.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewReview {
    /// For a trace: by the names of the form, each a boolean, a number or a choice.
    pub scores: BTreeMap<String, Json>,
    /// For a pair, in place of all else.
    pub preferred: Option<Preferred>,
    /// It is kept as a comment on the trace.
    pub note: Option<String>,
    /// What the answer should have been. It is kept with the trace's comments.
    pub correction: Option<String>,
    /// The dataset that the correction goes to. By default, the queue's.
    pub dataset: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Reviewed {
    /// What judges and evaluators gave for the form's scores.
    pub judged: Vec<JudgedScore>,
    /// The dataset that the correction went to.
    pub dataset: Option<String>,
    pub progress: QueueProgress,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct JudgedScore {
    pub name: String,
    pub version: String,
    pub value: Option<f64>,
    pub label: Option<String>,
    pub reason: Option<String>,
}
