//! Templates, learnt from prompts whose format strings are known.

#![allow(clippy::unwrap_used)]

mod layouts;
mod versions;

use std::collections::BTreeSet;

use tellwhy_model::{
    Block, Dimension, Pieces, ProjectHasher, Records, Source, Span, SpanKind, Text, Time, Trace,
    sha256,
};
use tellwhy_templates::{Cut, Learner, Prompts, Templates};

const NAMES: [&str; 7] = ["Ash", "Birch", "Cedar Elm", "Fir", "Hazel", "Larch", "Oak"];
const QUESTIONS: [&str; 5] = [
    "How long do I have to return a tent?",
    "my zip broke, what now",
    "Why is the refund not here? It has been a week.",
    "Can you ship fuel to an island?",
    "Which pack suits a week of walking?",
];
const ARTICLES: [&str; 6] = [
    "Unused gear can be returned within 45 days of delivery.",
    "Refunds reach the original payment method within 5 days. Gift cards become credit.",
    "Gas canisters travel by road only, and never to islands.",
    "A 65 litre pack suits a week, and back length matters most.",
    "Tents carry a 3 year warranty against faults in materials.",
    "Dry the fabric fully before you pack it away for winter!",
];

fn articles(number: usize) -> [&'static str; 3] {
    [0, 1 + number % 2, 3 + number % 3].map(|step| ARTICLES[(number / 2 + step) % ARTICLES.len()])
}

/// Fills in `{name}`, `{question}` and `{0}` to `{2}`, as the prompt with that number has them.
fn filled(format: &str, number: usize) -> String {
    let text = format
        .replace("{name}", NAMES[number % NAMES.len()])
        .replace("{question}", QUESTIONS[number % QUESTIONS.len()]);
    articles(number)
        .iter()
        .enumerate()
        .fold(text, |text, (place, article)| {
            text.replace(&format!("{{{place}}}"), article)
        })
}

struct Example {
    trace: Trace,
    pieces: Pieces,
    records: Records,
    period: String,
}

fn hasher() -> ProjectHasher {
    ProjectHasher::new(b"test")
}

impl Example {
    /// Each call is a system prompt and a user's message.
    fn new(number: usize, period: &str, calls: &[[String; 2]]) -> Self {
        let mut pieces = Pieces::default();
        let spans = calls.iter().map(|call| {
            let mut input = Vec::new();
            for (message, (text, (role, source))) in (0..).zip(
                call.iter()
                    .zip([("system", Source::System), ("user", Source::User)]),
            ) {
                for paragraph in text
                    .split("\n\n")
                    .map(str::trim)
                    .filter(|text| !text.is_empty())
                {
                    let text = Text {
                        hash: hasher().of_digest(&sha256(paragraph.as_bytes())),
                        piece: pieces.0.len() as u32,
                    };
                    pieces.0.push(paragraph.to_owned());
                    input.push(Block {
                        text,
                        role: role.into(),
                        source,
                        message,
                        length: paragraph.len() as u64,
                        tokens: Some(100),
                        ..Block::default()
                    });
                }
            }
            Span {
                kind: SpanKind::Llm,
                start: Time(number as i64),
                input,
                ..Span::default()
            }
        });
        let trace = Trace {
            spans: spans.collect(),
            ..Trace::default()
        };
        Self {
            trace,
            pieces,
            records: Records::default(),
            period: period.into(),
        }
    }

    fn of(mut self, dimension: Dimension, value: impl ToString) -> Self {
        self.trace.spans[0]
            .dimensions
            .insert(dimension, value.to_string());
        self
    }

    fn prompts(&self) -> Prompts<'_> {
        Prompts {
            trace: &self.trace,
            pieces: &self.pieces,
            records: &self.records,
        }
    }

    /// The texts of the last call's blocks of a source.
    fn texts(&self, templates: &Templates, source: Source) -> Vec<String> {
        let (trace, pieces) = templates.recut(self.prompts(), &hasher(), Cut::Patterns);
        let blocks = trace
            .spans
            .last()
            .unwrap()
            .input
            .iter()
            .filter(|block| block.source == source);
        blocks
            .map(|block| pieces.text(&block.text).unwrap().to_owned())
            .collect()
    }
}

fn learn(examples: &[Example]) -> Templates {
    let mut learner = Learner::default();
    examples
        .iter()
        .for_each(|example| learner.add(example.prompts(), &example.period));
    learner.finish()
}

/// Each different set of instructions that the examples have.
fn instructions(examples: &[Example]) -> BTreeSet<String> {
    let templates = learn(examples);
    examples
        .iter()
        .map(|example| example.texts(&templates, Source::System).join("|"))
        .collect()
}
