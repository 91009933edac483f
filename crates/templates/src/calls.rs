//! The parts of a trace's prompts that a template writes: the system prompt, and the user's latest turn.

use std::ops::Range;

use serde_json::Value as Json;
use tellwhy_model::{BlockKind, Dimension, Pieces, Records, Source, Span, SpanKind, Trace, json};

use crate::words::{Word, hash_of, words};

/// A longer message is left as it is stored.
const MAX_MESSAGE_BYTES: u64 = 1 << 20;
/// Calls further than this from the end of their trace count as equally far.
const MAX_POSITION: usize = 4;
const VARIABLE_KEYS: [&str; 2] = ["prompt_variables", "llm.prompt_template.variables"];
const MAX_VARIABLES: usize = 64;
/// The name of the variable that the root's input stands for.
const QUESTION: &str = "question";

/// A trace with its text.
#[derive(Clone, Copy)]
pub struct Prompts<'a> {
    pub trace: &'a Trace,
    pub pieces: &'a Pieces,
    pub records: &'a Records,
}

/// What is known of a call's site before its text is read. A span's name is no part of it, since that often holds the
/// model's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SiteKey {
    pub service: Option<String>,
    /// `prompt_template_id`
    pub template: Option<String>,
    /// How many different prompts come after it in its trace.
    pub position: usize,
}

pub(crate) struct Call {
    /// Its place among the trace's spans.
    pub span: usize,
    pub site: SiteKey,
    pub system: Message,
    pub user: Message,
    /// A later call of the trace has the same system prompt and turn.
    pub is_repeated: bool,
}

/// The prose of one source. Documents that a retriever returned are left out, since they are known already.
#[derive(Default)]
pub(crate) struct Message {
    pub text: String,
    pub words: Vec<Word>,
    pub ranges: Vec<Range<usize>>,
    /// Each block's place in the call's input, and in the text.
    pub blocks: Vec<(usize, Range<usize>)>,
}

impl Message {
    fn of(span: &Span, source: Source, pieces: &Pieces) -> Self {
        let blocks = || {
            span.input
                .iter()
                .enumerate()
                .filter(|(_, block)| block.kind == BlockKind::Text && block.source == source)
        };
        let mut message = Self::default();
        if blocks().map(|(_, block)| block.length).sum::<u64>() > MAX_MESSAGE_BYTES {
            return message;
        }
        for (place, block) in blocks() {
            let text = pieces.text(&block.text).unwrap_or_default();
            if !message.text.is_empty() {
                message.text += "\n\n";
            }
            message
                .blocks
                .push((place, message.text.len()..message.text.len() + text.len()));
            message.text += text;
        }
        (message.words, message.ranges) = words(&message.text, span.start);
        message
    }

    /// The bytes of some words.
    pub(crate) fn bytes(&self, words: &Range<usize>) -> Range<usize> {
        self.ranges[words.start].start..self.ranges[words.end - 1].end
    }
}

impl Prompts<'_> {
    /// The last first.
    pub(crate) fn calls(&self) -> impl Iterator<Item = Call> {
        let dimensions = self.trace.dimensions();
        let spans = self
            .trace
            .spans
            .iter()
            .zip(self.trace.evaluates())
            .enumerate()
            .rev();
        let calls = spans.filter(|(_, (span, evaluates))| {
            span.kind == SpanKind::Llm && !evaluates && !span.text_erased && !span.input.is_empty()
        });
        let mut positions = foldhash::HashMap::default();
        let mut seen = foldhash::HashSet::default();
        calls.map(move |(index, (span, _))| {
            let hash = |source| {
                let blocks = span.input.iter().filter(|block| block.source == source);
                hash_of(blocks.map(|block| block.text.hash).collect::<Vec<_>>())
            };
            let prompt = (hash(Source::System), hash(Source::User));
            // The turns of one conversation are one call site.
            let is_conversation = span
                .input
                .iter()
                .any(|block| block.source == Source::History);
            let known = positions
                .get(&(prompt.0, None))
                .or(positions.get(&(prompt.0, Some(prompt.1))));
            let position = known.copied().unwrap_or(positions.len().min(MAX_POSITION));
            if known.is_none() {
                positions.insert((prompt.0, (!is_conversation).then_some(prompt.1)), position);
            }
            let dimension = |name| span.dimension(name, &dimensions).cloned();
            Call {
                span: index,
                site: SiteKey {
                    service: dimension(Dimension::Service),
                    template: dimension(Dimension::Template),
                    position,
                },
                system: Message::of(span, Source::System, self.pieces),
                user: Message::of(span, Source::User, self.pieces),
                is_repeated: !seen.insert(prompt),
            }
        })
    }

    /// The names and values that the application says it filled in. The root's input is the question.
    pub(crate) fn variables(&self) -> Vec<(String, Vec<Word>)> {
        let sent = self.records.spans.iter().flat_map(|span| {
            VARIABLE_KEYS
                .iter()
                .filter_map(|key| span.attributes.get(key))
        });
        let objects = sent.filter_map(|value| match json::parse(&value.to_text())? {
            Json::Object(object) => Some(object),
            _ => None,
        });
        let named = objects.flatten().flat_map(|(name, value)| {
            let values = match value {
                Json::Array(items) => items,
                other => vec![other],
            };
            values
                .into_iter()
                .map(move |value| (name.clone(), json::into_text(value)))
        });
        let root = self.trace.root().filter(|root| root.kind != SpanKind::Llm);
        let asked = root.map(|root| Message::of(root, Source::User, self.pieces).text);
        let all = named
            .take(MAX_VARIABLES)
            .chain(asked.map(|text| (QUESTION.to_owned(), text)));
        all.map(|(name, text)| (name, words(text.trim(), self.trace.start()).0))
            .filter(|(_, words)| !words.is_empty())
            .collect()
    }
}
