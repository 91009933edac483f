//! A proof, as it goes over the wire and as it is kept.

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::{Amount, CauseKind, Unit};
use tellwhy_diff::Words;
use tellwhy_model::{Money, TraceId};
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Proof {
    /// Also the id of its job and of its finding. Null until it is started.
    pub id: Option<String>,
    pub state: ProofState,
    /// Null while it is planned or running.
    pub outcome: Option<Outcome>,
    /// What moved, and whether it reproduces, a sentence each. Or why it cannot be proved, and what to do.
    pub summary: Vec<String>,
    /// The filters that chose the cohorts.
    pub baseline: Vec<String>,
    pub candidate: Vec<String>,
    #[serde(rename = "where")]
    pub both: Vec<String>,
    pub metric: Option<ProvedMetric>,
    pub estimate: Option<ProofEstimate>,
    /// Every call to a model so far, the judge's and the failed ones included.
    pub calls: u64,
    pub judge_calls: u64,
    pub failed_calls: u64,
    /// Null if a model has no price.
    pub cost_usd: Option<Money>,
    /// The causes first.
    pub suspects: Vec<Suspect>,
    /// Just what the experiment showed, directly or by elimination.
    pub causes: Vec<ProvedCause>,
    pub fix: Option<Fix>,
    /// Some answers as they are, beside the same with the causes undone.
    pub pairs: Vec<ReplayedPair>,
    /// Which traces could not be replayed, and what was not sent again, a sentence each.
    pub left_out: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProofState {
    /// Nothing has been spent. It can be started.
    #[default]
    Planned,
    Running,
    /// Something stopped it, as the end of `summary` says. It will be tried again.
    Waiting,
    Done,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ProofOutcome)]
pub enum Outcome {
    /// At least one cause is shown.
    Proved,
    /// Sent again, the candidate's calls do as well as the baseline's.
    NotReproduced,
    /// The budget or the traces ran out first.
    Undecided,
    NothingRegressed,
    /// The diagnosis cannot tell whether anything regressed.
    TooFewScores,
    /// The calls cannot be sent again, or their answers cannot be scored.
    NotReplayable,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProvedMetric {
    pub name: String,
    pub unit: Unit,
    pub lower_is_better: bool,
    /// As recorded.
    pub baseline: Amount,
    pub candidate: Amount,
    /// How much worse the replayed step got. Effects are held against it.
    pub regression: Amount,
    /// The score from outside that fell, and that a replay cannot get.
    pub stands_in_for: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProofEstimate {
    pub calls: u64,
    /// Null if a model has no price.
    pub cost_usd: Option<Money>,
    pub seconds: u64,
    /// It stops at these.
    pub max_calls: u64,
    pub budget_usd: Option<Money>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Suspect {
    pub kind: CauseKind,
    pub summary: String,
    pub verdict: SuspectVerdict,
    /// What undoing it gains, in the metric's unit. Above zero is better, whichever way the metric runs.
    pub effect: Option<f64>,
    /// 95%, and valid at every look.
    pub interval: Option<[f64; 2]>,
    /// How many traces the effect rests on.
    pub traces: u64,
    /// The evidence for the verdict, or what stands in the way of one.
    pub reason: String,
    /// If it is undecided, about how many more calls would decide it.
    pub needed_calls: Option<u64>,
    /// Replays that asked for a tool call that the trace has no result of. They have no score.
    pub diverged: u64,
    /// Of a template: each sentence that changed.
    pub passages: Vec<Passage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SuspectVerdict {
    Cause,
    Undecided,
    NotReplayable,
    Cleared,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ChangedPassage)]
pub struct Passage {
    pub is_guilty: bool,
    /// The baseline's words and the candidate's, with `{name}` for a slot. One is empty where a sentence came or went.
    /// Both are null while the proof runs, if the text is gone, or if the key may not read it.
    pub before: Option<String>,
    pub after: Option<String>,
    /// The same, word by word.
    pub words: Vec<Words>,
    /// A trace of each cohort that has the words. They are kept as long as its text is.
    pub examples: [TraceId; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProvedCause {
    pub kind: CauseKind,
    pub summary: String,
    /// It could not be undone, and is what remains.
    pub by_elimination: bool,
}

/// The causes undone, on traces that had no part in finding them.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Fix {
    pub summary: String,
    pub traces: u64,
    /// The metric without the fix, and with it.
    pub before: f64,
    pub after: f64,
    /// Of the gain.
    pub interval: [f64; 2],
    /// As shares: 0.1 is a tenth more. The cost's is null if a model has no price.
    pub cost_change: Option<f64>,
    pub latency_change: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReplayedPair {
    pub trace_id: TraceId,
    /// Text is null if it is gone, or the key may not read it.
    pub question: Option<String>,
    pub unchanged: ScoredAnswer,
    pub undone: ScoredAnswer,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ScoredAnswer {
    /// Names the replay among the proof's.
    pub replay_id: String,
    pub text: Option<String>,
    pub value: f64,
}

impl SuspectVerdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Cause => "CAUSE",
            Self::Undecided => "undecided",
            Self::NotReplayable => "not replayable",
            Self::Cleared => "cleared",
        }
    }
}

impl Passage {
    pub(crate) fn new([before, after]: [String; 2], examples: [TraceId; 2]) -> Self {
        let mut passage = Self {
            is_guilty: false,
            before: None,
            after: None,
            words: Vec::new(),
            examples,
        };
        passage.set_words(before, after);
        passage
    }

    pub fn set_words(&mut self, before: String, after: String) {
        self.words = tellwhy_diff::word_difference(&before, &after);
        self.before = Some(before);
        self.after = Some(after);
    }
}

impl Proof {
    pub fn passages_mut(&mut self) -> impl Iterator<Item = &mut Passage> {
        self.suspects
            .iter_mut()
            .flat_map(|suspect| &mut suspect.passages)
    }

    /// As it is kept in the clear.
    pub fn without_text(mut self) -> Self {
        for passage in self.passages_mut() {
            passage.before = None;
            passage.after = None;
            passage.words.clear();
        }
        self
    }

    /// Adds the guilty words to the summary of a template that is a cause. The result holds text.
    pub fn quoting(mut self) -> Self {
        const MOST_QUOTED: usize = 3;
        for suspect in &mut self.suspects {
            let guilty = suspect.passages.iter().filter(|passage| passage.is_guilty);
            let quotes = guilty.filter_map(|passage| {
                match (passage.before.as_ref()?, passage.after.as_ref()?) {
                    (before, after) if after.is_empty() => {
                        Some(format!("this sentence is gone: \"{before}\""))
                    }
                    (_, after) => Some(format!("this sentence: \"{after}\"")),
                }
            });
            let quotes: Vec<_> = quotes.collect();
            if (1..=MOST_QUOTED).contains(&quotes.len()) {
                let quoted = format!("{}, {}", suspect.summary, quotes.join(" and "));
                let own = self
                    .causes
                    .iter_mut()
                    .filter(|cause| cause.summary == suspect.summary);
                own.for_each(|cause| cause.summary.clone_from(&quoted));
                suspect.summary = quoted;
            }
        }
        self
    }
}
