//! Who asks what, and how well it goes.

use fastrand::Rng;
use tellwhy_model::{SpanRecord, Time};

use crate::request::{Request, Session};
use crate::shop::{HARD_INTENT, REWRITTEN, TENANTS, TOPICS};
use crate::{Change, Release, model};

pub struct Traffic {
    rng: Rng,
    session: Option<Session>,
    /// The share of traces that the application's own judge scores.
    pub judged: f64,
    /// The mean number of requests in a session.
    pub session_length: f64,
    /// The standard deviation of a score.
    pub noise: f64,
    /// Whether a low score comes with a visibly wrong answer and an unhappy user. If not, only the
    /// score tells.
    pub is_harm_visible: bool,
    /// With the id of a rubric of five levels, answers are the synthetic model's, and scores its judge's.
    pub synthetic_rubric: Option<String>,
}

pub fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

impl Traffic {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            session: None,
            judged: 1.0,
            session_length: 2.0,
            noise: 0.12,
            is_harm_visible: true,
            synthetic_rubric: None,
        }
    }

    /// The spans of the next request.
    pub fn request(&mut self, release: &Release, start: Time) -> Vec<SpanRecord> {
        let rng = &mut self.rng;
        let rollouts: Vec<_> = release
            .rollouts
            .iter()
            .filter(|rollout| rng.f64() < rollout.share)
            .collect();
        let has = |change| rollouts.iter().any(|rollout| rollout.change == change);
        let goes_on = self.session.take().filter(|session| {
            session.release == release.name && rng.f64() * self.session_length >= 1.0
        });
        let mut session = goes_on.unwrap_or_else(|| Session {
            id: rng.u32(..),
            user: rng.u32(1..400),
            tenant: TENANTS[rng.usize(..TENANTS.len())],
            release: release.name,
            mood: normal(rng) * self.noise / 2.0,
            last_turn: None,
        });
        let topic = if has(Change::TrafficMix) {
            rng.usize(9..12)
        } else {
            rng.usize(..TOPICS.len())
        };
        let intent = TOPICS[topic].intent;

        // The topic's own document, then others of its intent, and one by chance.
        let group = topic / 3 * 3;
        let mut hits = vec![topic];
        hits.extend([
            group + (topic + 1) % 3,
            group + (topic + 2) % 3,
            (group + rng.usize(3..12)) % 12,
        ]);
        let harms = rollouts
            .iter()
            .filter(|rollout| rollout.change != Change::Document || hits.contains(&REWRITTEN));
        let harms: Vec<_> = harms
            .filter_map(|rollout| {
                Some((
                    rollout.change,
                    rollout.harm.filter(|harm| {
                        harm.only
                            .is_none_or(|only| only == intent || only == session.tenant)
                    })?,
                ))
            })
            .collect();
        let is_lost =
            harms.iter().any(|(change, _)| *change == Change::Retriever) && self.is_harm_visible;
        if is_lost {
            hits = vec![
                (group + 3 + topic % 3) % 12,
                (group + 6) % 12,
                hits[1],
                (group + 10) % 12,
            ];
        }
        let loss: f64 = harms.iter().map(|(_, harm)| harm.loss).sum();
        let usual = 0.87 - if intent == HARD_INTENT { 0.2 } else { 0.0 }
            + session.mood
            + normal(rng) * self.noise;
        let felt = if self.is_harm_visible && !has(Change::Judge) {
            usual - loss
        } else {
            usual
        };

        let synthetic = self
            .synthetic_rubric
            .clone()
            .map(|rubric_id| (rubric_id, model::level(has(Change::OwnKnowledge), rng)));
        let [score, felt] = synthetic
            .as_ref()
            .map_or([usual - loss, felt], |(_, level)| {
                [f64::from(level - 1) / 4.0; 2]
            });
        if synthetic.is_some() && has(Change::Retriever) {
            hits.swap(1, 2);
        }

        let request = Request {
            synthetic,
            topic: &TOPICS[topic],
            question: TOPICS[topic].questions[rng.usize(..2)],
            hits,
            is_lost,
            changes: rollouts.iter().map(|rollout| rollout.change).collect(),
            score: (rng.f64() < self.judged)
                .then_some((score.clamp(0.0, 1.0) * 100.0).round() / 100.0),
            is_right: felt > 0.5,
            outcome: (rng.f64() < 0.5).then(|| rng.f64() < felt),
        };
        let spans = request.spans(&mut session, start, rng);
        self.session = Some(session);
        spans
    }
}
