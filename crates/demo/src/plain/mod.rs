//! Applications as people write them: prompts are format strings with names, dates and pasted documents, users come
//! back, and nothing of the trace contract is sent but a release, a user and a score.

mod prompt;
mod request;

use fastrand::Rng;
use tellwhy_model::{SpanRecord, Time};

use self::prompt::Style;
use self::request::Request;
use crate::shop::{REWRITTEN, TOPICS};
use crate::traffic::normal;

pub const PLAIN_SERVICE: &str = "demo-plain-bot";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlainChange {
    /// A few words within the system prompt's one paragraph.
    SystemEdit,
    /// A sentence after the question.
    UserEdit,
    Model,
    Temperature,
    /// If it does harm, it cuts the answers short.
    MaxTokens,
    /// A tool's description. If it does harm, the tool is no longer chosen.
    ToolEdit,
    OtherToolEdit,
    /// The tool returns `[]`, or an error, with the status OK. The model then tries again.
    EmptyResults,
    ToolErrors,
    /// One article is rewritten.
    Document,
    /// The search finds other articles.
    Search,
    /// The same requests get answers of a few tokens.
    Provider,
}

/// A change, on a share of a release's traces, with what it takes off their scores.
#[derive(Clone, Copy, Debug)]
pub struct PlainRollout {
    pub change: PlainChange,
    pub share: f64,
    pub loss: f64,
}

pub struct PlainApp {
    rng: Rng,
    style: Style,
    /// What each user's scores have in common.
    moods: Vec<f64>,
    /// Whether each release has its own users, as in a sticky rollout.
    pub splits_users: bool,
    /// The standard deviation of a score within a user.
    pub noise: f64,
}

impl PlainApp {
    /// The seed also chooses its language, its layout and how many users it has.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let style = Style::random(&mut rng);
        let spread = [0.03, 0.08][rng.usize(..2)];
        let moods = (0..[100, 400][rng.usize(..2)])
            .map(|_| normal(&mut rng) * spread)
            .collect();
        Self {
            splits_users: rng.bool(),
            noise: 0.1,
            rng,
            style,
            moods,
        }
    }

    /// In English, with one call that pastes a list of articles before the question.
    pub fn simple(seed: u64) -> Self {
        Self {
            style: Style::default(),
            splits_users: false,
            ..Self::new(seed)
        }
    }

    /// The spans of the next request. `release` counts from 1.
    pub fn request(
        &mut self,
        release: usize,
        rollouts: &[PlainRollout],
        start: Time,
    ) -> Vec<SpanRecord> {
        let rng = &mut self.rng;
        let user = if self.splits_users {
            rng.usize(..self.moods.len() / 2) * 2 + release % 2
        } else {
            rng.usize(..self.moods.len())
        };
        let topic = rng.usize(..TOPICS.len());
        let needs_tool = topic.is_multiple_of(2);
        let rollouts: Vec<_> = rollouts
            .iter()
            .filter(|rollout| rng.f64() < rollout.share)
            .copied()
            .collect();
        let is_lost = rollouts
            .iter()
            .any(|rollout| rollout.change == PlainChange::Search);
        let first = if is_lost { topic + 5 } else { topic };
        let hits: Vec<_> = [first, first + 1, first + rng.usize(2..5)]
            .map(|hit| hit % TOPICS.len())
            .into();
        let is_felt = |rollout: &&PlainRollout| match rollout.change {
            PlainChange::ToolEdit | PlainChange::EmptyResults | PlainChange::ToolErrors => {
                needs_tool
            }
            PlainChange::Document => hits.contains(&REWRITTEN),
            _ => true,
        };
        let loss: f64 = rollouts
            .iter()
            .filter(is_felt)
            .map(|rollout| rollout.loss)
            .sum();
        let score = ((0.8 + self.moods[user] + normal(rng) * self.noise - loss).clamp(0.0, 1.0)
            * 100.0)
            .round()
            / 100.0;
        Request {
            style: self.style,
            release,
            user,
            topic,
            needs_tool,
            hits,
            rollouts,
            score,
        }
        .spans(start, rng)
    }
}
