//! The stand-in model. It sees only the request, and its answer says how good it is.

use fastrand::Rng;
use serde_json::Value as Json;
use tellwhy_demo::normal;

use crate::application::{ADDED, HOURS, NEW_DOCUMENT, NOTES, REMOVED, ROOM, TOOL, TOPICS};
use crate::{Change, GUILTY_SENTENCE, Harm, Incident};

const USUAL_GRADE: f64 = 0.75;
/// Together a standard deviation of 0.2: how hard a topic is, and the luck of one call.
const DEVIATIONS: [f64; 2] = [0.1, 0.173];

/// What a judge makes of an answer.
pub fn grade_in(answer: &str) -> Option<f64> {
    let (_, rest) = answer.split_once("grade ")?;
    Some(rest.split_once(' ')?.0.parse::<f64>().ok()? / 100.0)
}

impl Incident {
    /// Hashed, since the first draws of seeds that follow each other are far from independent.
    pub fn rng(&self, purpose: &str) -> Rng {
        let digest = tellwhy_model::sha256(format!("{} {purpose}", self.seed).as_bytes());
        Rng::with_seed(u64::from_be_bytes(
            digest.first_chunk().copied().unwrap_or_default(),
        ))
    }

    /// `request` is a body of OpenAI's Chat Completions. `is_during` says that the provider is as it was in the incident.
    pub fn answer(&self, request: &Json, is_during: bool, rng: &mut Rng) -> String {
        let messages = request["messages"].as_array().into_iter().flatten();
        let prompt: String = messages
            .filter_map(|message| message["content"].as_str())
            .flat_map(|text| [text, "\n"])
            .collect();
        let question = prompt.rsplit("Question: ").next().unwrap_or_default();
        let topic = TOPICS
            .iter()
            .position(|topic| question.contains(&format!("the {topic}")))
            .unwrap_or(0);
        let notes: Vec<_> = NOTES
            .iter()
            .filter_map(|(word, _)| prompt.find(&format!(" {word} ")))
            .collect();
        let is_present = |change: &Change| match change {
            Change::SentenceEdited => prompt.contains(GUILTY_SENTENCE),
            Change::SentenceRemoved => !prompt.contains(REMOVED),
            Change::SentenceAdded => prompt.contains(ADDED),
            Change::Model => request["model"] != "gpt-4o-mini",
            Change::Temperature => request["temperature"].as_f64() > Some(0.5),
            Change::MaxTokens => request["max_tokens"].as_u64() < Some(300),
            Change::ResponseFormat => request["response_format"].is_object(),
            Change::ToolSchema => request["tools"][0]["function"]["description"] != TOOL[0],
            Change::NewDocument => prompt.contains(NEW_DOCUMENT),
            Change::RewrittenDocument => prompt.contains(HOURS[1]),
            Change::Truncation => notes.len() < NOTES.len(),
            Change::Order => !notes.is_sorted(),
            Change::Retriever => !prompt.contains(&NOTES[0].1.replace("{}", TOPICS[topic])),
            Change::ToolResult => !prompt.contains(ROOM),
            Change::Provider => is_during,
            Change::Rewording | Change::Flag => false,
        };
        let mut present = self.guilty.iter().map(is_present);
        let share: f64 = match self.harm {
            Harm::Apart | Harm::Passing => present
                .zip([self.first_share, 1.0 - self.first_share])
                .map(|(is, share)| f64::from(is) * share)
                .sum(),
            Harm::OnlyTogether => present.all(|is| is).into(),
            Harm::EachEnough => present.any(|is| is).into(),
        };
        let hardness = DEVIATIONS[0] * normal(&mut self.rng(TOPICS[topic]));
        let expected = USUAL_GRADE - share * self.loss + hardness;
        let grade = match self.is_pass_or_fail {
            true => f64::from(rng.f64() < expected),
            false => (expected + DEVIATIONS[1] * normal(rng)).clamp(0.0, 1.0),
        };
        format!(
            "Here is an answer of grade {:.0} about the {}.",
            100.0 * grade,
            TOPICS[topic]
        )
    }
}
