//! Which blocks of a prompt an answer hangs on: each is left out in turn, and the new answers are held against those to
//! the whole prompt.

use std::collections::BTreeSet;
use std::ops::Range;

use statrs::distribution::{ContinuousCDF, StudentsT};
use tellwhy_model::Source;
use tellwhy_providers::{Message, Part, Reply, Request, Role};

use crate::{Body, Influence, Prompt, Recorded};

/// A longer prompt has its sentences taken a paragraph at a time, and then several.
const MAX_BLOCKS: usize = 32;
/// Answers that are all alike show no noise, though there is some. This much is assumed.
const LEAST_DEVIATION: f64 = 0.05;
const LEFT_OUT: &str = "[left out]";

pub struct Ablations {
    blocks: Vec<Ablation>,
    /// The words of the recorded answer.
    words: BTreeSet<String>,
}

struct Ablation {
    source: Source,
    doc_id: Option<String>,
    text: String,
    units: Range<usize>,
    /// Its place in a list of documents.
    document: Option<usize>,
}

impl Ablations {
    /// Also gives the request without each block. `None` if the prompt cannot be cut up.
    pub fn of(recorded: &Recorded) -> Option<(Self, Vec<Request>)> {
        let prompt = recorded.prompt.as_ref()?;
        let mut blocks = blocks(prompt);
        while blocks.len() > MAX_BLOCKS && join_shortest(&mut blocks) {}
        let requests = blocks.iter().map(|block| Request {
            messages: block.without(prompt),
            ..recorded.request.clone()
        });
        let requests = requests.collect();
        Some((
            Self {
                blocks,
                words: words(&recorded.reply),
            },
            requests,
        ))
    }

    /// `whole` are answers to the whole prompt, and `without` those to each block's request.
    pub fn influences(self, whole: &[Reply], without: &[Vec<Reply>]) -> Vec<Influence> {
        let target = Some(self.words).filter(|words| !words.is_empty());
        let target = target
            .or_else(|| whole.first().map(words))
            .unwrap_or_default();
        let likeness = |replies: &[Reply]| -> Vec<f64> {
            let each = replies.iter().map(words);
            each.map(|own| {
                2.0 * own.intersection(&target).count() as f64
                    / (own.len() + target.len()).max(1) as f64
            })
            .collect()
        };
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        let control = likeness(whole);
        let arms: Vec<_> = without.iter().map(|replies| likeness(replies)).collect();

        // A few answers cannot show their own spread, so all arms share one.
        let groups = || arms.iter().chain([&control]).filter(|arm| !arm.is_empty());
        let squares: f64 = groups()
            .flat_map(|arm| arm.iter().map(|value| (value - mean(arm)).powi(2)))
            .sum();
        let freedom = groups().map(|arm| arm.len() - 1).sum::<usize>().max(1) as f64;
        let deviation = (squares / freedom).sqrt().max(LEAST_DEVIATION);
        let reach = |tail: f64| {
            StudentsT::new(0.0, 1.0, freedom)
                .map_or(f64::INFINITY, |student| student.inverse_cdf(1.0 - tail))
        };
        let [usual, corrected] = [0.025, 0.025 / arms.len().max(1) as f64].map(reach);

        let each =
            self.blocks
                .into_iter()
                .zip(&arms)
                .zip(without)
                .map(|((block, arm), replies)| {
                    let effect = (!arm.is_empty() && !control.is_empty())
                        .then(|| mean(&control) - mean(arm));
                    let error =
                        deviation * (1.0 / arm.len() as f64 + 1.0 / control.len() as f64).sqrt();
                    Influence {
                        source: block.source,
                        doc_id: block.doc_id,
                        text: block.text,
                        effect,
                        interval: effect.map(|effect| {
                            [effect - usual * error, effect + usual * error]
                                .map(|end| end.clamp(-1.0, 1.0))
                        }),
                        answers: arm.len() as u64,
                        hangs_on: effect.is_some_and(|effect| effect > corrected * error),
                        without: replies.first().map(|reply| reply.text.clone()),
                    }
                });
        let mut influences: Vec<_> = each.collect();
        influences.sort_by(|a, b| {
            b.effect
                .unwrap_or(-1.0)
                .total_cmp(&a.effect.unwrap_or(-1.0))
        });
        influences
    }
}

/// In a script with no spaces, each character is a word.
fn words(reply: &Reply) -> BTreeSet<String> {
    let calls = reply
        .tool_calls
        .iter()
        .flat_map(|call| [&call.name, &call.arguments]);
    let text = calls
        .chain([&reply.text])
        .map(|text| text.to_lowercase() + " ")
        .collect::<String>();
    let is_unspaced = |character: char| ('\u{2e80}'..='\u{9fff}').contains(&character);
    let runs = text.split(|character: char| !character.is_alphanumeric());
    runs.flat_map(|run| run.split_inclusive(is_unspaced))
        .map(str::to_owned)
        .collect()
}

/// All but the question, without which there is nothing to answer.
fn blocks(prompt: &Prompt) -> Vec<Ablation> {
    let mut blocks: Vec<Ablation> = Vec::new();
    for (place, unit) in prompt.units.iter().enumerate() {
        let block = |source, text: String| Ablation {
            source,
            doc_id: None,
            text,
            units: place..place + 1,
            document: None,
        };
        match &unit.body {
            Body::Sentence(sentence) => blocks.push(block(Source::System, sentence.text())),
            Body::History(text) => blocks.push(block(Source::History, text.clone())),
            Body::Part(Part::Media(media)) => {
                blocks.push(block(Source::User, format!("[{}]", media.media_type)))
            }
            Body::Documents(list) => {
                blocks.extend(list.documents.iter().enumerate().map(|(number, document)| {
                    Ablation {
                        doc_id: document.id.clone(),
                        document: Some(number),
                        ..block(Source::Retrieved, document.text.clone())
                    }
                }))
            }
            Body::Message(message) if message.tool_calls().next().is_none() => {
                let results = message.parts.iter().filter_map(|part| match part {
                    Part::ToolResult { content, .. } => Some(content.as_str()),
                    _ => None,
                });
                let results: Vec<_> = results.collect();
                let said = message.texts().collect::<Vec<_>>().join("\n");
                match blocks
                    .last_mut()
                    .filter(|last| last.source == Source::History && last.units.end == place)
                {
                    _ if !results.is_empty() => {
                        blocks.push(block(Source::Tool, results.join("\n")))
                    }
                    // A turn goes with its answer.
                    Some(asked) if message.role == Role::Assistant => {
                        asked.join(block(Source::History, said))
                    }
                    _ => blocks.push(block(Source::History, said)),
                }
            }
            _ => {}
        }
    }
    blocks
}

/// Joins the two neighbours of one source that are shortest together. False if none can be.
fn join_shortest(blocks: &mut Vec<Ablation>) -> bool {
    let may_join = |at: &usize| {
        let [first, second] = [&blocks[*at], &blocks[*at + 1]];
        first.source == second.source
            && first.document.is_none()
            && first.units.end == second.units.start
    };
    let length = |at: &usize| blocks[*at].text.len() + blocks[*at + 1].text.len();
    let Some(at) = (0..blocks.len() - 1).filter(may_join).min_by_key(length) else {
        return false;
    };
    let second = blocks.remove(at + 1);
    blocks[at].join(second);
    true
}

impl Ablation {
    fn join(&mut self, next: Self) {
        self.text.extend([" ", &next.text]);
        self.units.end = next.units.end;
    }

    fn without(&self, prompt: &Prompt) -> Vec<Message> {
        let mut prompt = prompt.clone();
        for unit in &mut prompt.units[self.units.clone()] {
            match (&mut unit.body, self.document) {
                (Body::Documents(list), Some(number)) => _ = list.documents.remove(number),
                // A provider refuses a tool call that has no result.
                (Body::Message(message), _) if self.source == Source::Tool => {
                    for part in &mut message.parts {
                        if let Part::ToolResult { content, .. } = part {
                            LEFT_OUT.clone_into(content);
                        }
                    }
                }
                (body, _) => {
                    *body = Body::History(String::new());
                    unit.gap.clear();
                }
            }
        }
        prompt.messages()
    }
}
