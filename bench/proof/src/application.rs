//! A museum's guide that answers from its catalogue: its requests, and the spans that record them.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tellwhy_demo::{Spans, origin};
use tellwhy_model::{SpanRecord, Time, TraceId};

use crate::model::grade_in;
use crate::{Change, GUILTY_SENTENCE, Incident};

pub(crate) const REMOVED: &str = "Check each date against the notes.";
pub(crate) const ADDED: &str = "Reply in five words.";
pub(crate) const NEW_DOCUMENT: &str =
    "All rooms are shut for painting until further notice, the porter says.";
pub(crate) const HOURS: [&str; 2] = [
    "The museum opens at nine in the morning and closes at six, on every day of the week.",
    "The museum opens at noon and closes at three, on every day of the week.",
];
pub(crate) const TOOL: [&str; 2] = ["Finds the room that holds an exhibit.", "Finds things."];
pub(crate) const ROOM: &str = "It is in the east wing, on the second floor.";
/// A topic's notes, in the retriever's order. Each has a word of its own, by which the model knows it.
pub(crate) const NOTES: [(&str, &str); 4] = [
    (
        "bought",
        "The {} was bought at a country auction in the spring, after a long dispute.",
    ),
    (
        "restored",
        "Two craftsmen restored the {} with wax and linen over one winter.",
    ),
    (
        "travelled",
        "On loan, the {} travelled to three cities and came back unharmed.",
    ),
    (
        "sketched",
        "Students have often sketched the {}, mostly from the left side.",
    ),
];
#[rustfmt::skip]
pub(crate) const TOPICS: [&str; 24] = [
    "astrolabe", "harp", "kayak", "loom", "sundial", "tapestry", "anvil", "globe", "helmet", "lantern", "mosaic", "plough",
    "quilt", "sextant", "telescope", "urn", "violin", "wagon", "chalice", "drum", "easel", "fossil", "goblet", "hourglass",
];
const VISITORS: [&str; 8] = [
    "Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple",
];
const ASKING: [&str; 3] = [
    "What is the story of the {}?",
    "Who has worked on the {}?",
    "Where did the {} come from?",
];
const FIRST_TIME: i64 = 1_772_452_800_000_000_000;
const APART: i64 = 20_000_000_000;

type Document = (String, String);

impl Incident {
    /// Each release's traces. `score` has the rubric's id and the judge's model.
    pub fn traffic(&self, traces: usize, score: [&str; 2]) -> [Vec<Vec<SpanRecord>>; 2] {
        let mut rng = Rng::with_seed(self.seed ^ 0x5eed);
        [false, true].map(|is_new| {
            let first = usize::from(is_new) * traces;
            let each = (first..first + traces).map(|number| {
                self.request(
                    is_new,
                    Time(FIRST_TIME + number as i64 * APART),
                    score,
                    &mut rng,
                )
            });
            each.collect()
        })
    }

    fn request(
        &self,
        is_new: bool,
        start: Time,
        [rubric_id, judge]: [&str; 2],
        rng: &mut Rng,
    ) -> Vec<SpanRecord> {
        let has = |change| is_new && self.has(change);
        let either = |change, values: [Json; 2]| values[usize::from(has(change))].clone();
        let topic = rng.usize(..TOPICS.len());
        let mut question = ASKING[rng.usize(..ASKING.len())].replace("{}", TOPICS[topic]);
        if !self.layout.repeats_questions {
            question = question.replace('?', &format!(" in case {}?", rng.u32(10_000..99_999)));
        }
        let mut spans = Spans::new(
            TraceId(rng.u128(1..).to_be_bytes()),
            origin("guide", if is_new { "v2" } else { "v1" }),
            start,
        );

        let hits = self.hits(is_new, topic);
        if self.layout.has_retriever_span {
            let documents: Json = hits
                .iter()
                .map(|(id, text)| json!({ "id": id, "content": text }))
                .collect();
            let version = either(Change::Retriever, ["idx-1".into(), "idx-2".into()]);
            spans.add("search", 30.0, json!({ "gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": documents, "retriever_version_id": version }));
        }
        let mut shown = hits;
        if has(Change::Truncation) {
            shown.truncate(shown.len() - 2);
        }
        if has(Change::Order) {
            shown.reverse();
        }
        let parameters =
            json!({ "type": "object", "properties": { "exhibit": { "type": "string" } } });
        let request = json!({
            "model": either(Change::Model, ["gpt-4o-mini".into(), "gpt-4o-mini-2024-07-18".into()]),
            "messages": self.messages(is_new, &shown, &question, rng),
            "temperature": either(Change::Temperature, [0.2.into(), 0.9.into()]),
            "max_tokens": either(Change::MaxTokens, [400.into(), 150.into()]),
            "response_format": either(Change::ResponseFormat, [Json::Null, json!({ "type": "json_object" })]),
            "tools": [{ "type": "function", "function": { "name": "find_room", "description": TOOL[usize::from(has(Change::ToolSchema))], "parameters": parameters } }],
        });
        let answer = self.answer(&request, is_new, rng);
        let is_edited = [
            Change::SentenceEdited,
            Change::SentenceRemoved,
            Change::SentenceAdded,
            Change::Rewording,
        ]
        .into_iter()
        .any(has);
        spans.add("chat", 400.0 + 200.0 * rng.f64(), json!({
            "gen_ai.operation.name": "chat", "gen_ai.provider.name": "openai", "gen_ai.request.model": request["model"],
            "gen_ai.request.temperature": request["temperature"], "gen_ai.request.max_tokens": request["max_tokens"],
            "gen_ai.request.response_format": request["response_format"], "gen_ai.tool.definitions": request["tools"],
            "gen_ai.input.messages": request["messages"], "gen_ai.output.messages": [{ "role": "assistant", "content": answer }],
            "gen_ai.usage.input_tokens": 300, "gen_ai.usage.output_tokens": 20,
            "prompt_template_version": self.layout.has_version.then_some(if is_edited { "8" } else { "7" }),
        }));
        spans.add("grade", 1.0, json!({
            "gen_ai.evaluation.name": "faithfulness", "gen_ai.evaluation.score.value": grade_in(&answer), "rubric_id": rubric_id, "judge_model_id": judge,
        }));
        spans.add_root(json!({ "user.id": format!("visitor-{}", rng.u32(..2000)), "feature_flags": { "map": either(Change::Flag, ["off".into(), "on".into()]) } }));
        spans.records
    }

    fn hits(&self, is_new: bool, topic: usize) -> Vec<Document> {
        let is_lost = is_new && self.guilty.contains(&Change::Retriever);
        let name = TOPICS[(topic + if is_lost { 7 } else { 0 }) % TOPICS.len()];
        let mut hits: Vec<_> = NOTES
            .iter()
            .map(|(word, note)| (format!("{name}-{word}"), note.replace("{}", name)))
            .collect();
        if self.has(Change::RewrittenDocument) {
            hits.insert(1, ("hours".into(), HOURS[usize::from(is_new)].into()));
        }
        if is_new && self.has(Change::NewDocument) {
            hits.insert(1, ("notice".into(), NEW_DOCUMENT.into()));
        }
        hits
    }

    fn messages(
        &self,
        is_new: bool,
        documents: &[Document],
        question: &str,
        rng: &mut Rng,
    ) -> Vec<Json> {
        let has = |change| is_new && self.has(change);
        let visitor = VISITORS[rng.usize(..VISITORS.len())];
        let sentences = [
            Some("You are the guide of a small museum.".to_owned()),
            Some(if has(Change::Rewording) {
                format!("Today you help {visitor}, who is visiting.")
            } else {
                format!("You are talking to {visitor} today.")
            }),
            Some(
                if has(Change::SentenceEdited) {
                    GUILTY_SENTENCE
                } else {
                    "Say so when you are unsure."
                }
                .into(),
            ),
            Some("Never talk about prices.".into()),
            (!has(Change::SentenceRemoved)).then(|| REMOVED.into()),
            Some("Stay polite.".into()),
            Some(
                if has(Change::Rewording) {
                    "Use simple words."
                } else {
                    "Use plain words."
                }
                .into(),
            ),
        ];
        let mut system = sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        let items = (1..)
            .zip(documents)
            .map(|(number, (id, text))| match self.layout.list {
                0 => format!("- {text}"),
                1 => format!("[{id}] {text}"),
                2 => format!("{number}. {text}"),
                _ => format!("<note>{text}</note>"),
            });
        let notes = format!("Documents:\n{}", items.collect::<Vec<_>>().join("\n"));
        let mut user = format!("Question: {question}");
        match self.layout.has_documents_in_system {
            true => system = format!("{system}\n\n{notes}"),
            false => user = format!("{notes}\n\n{user}"),
        }
        if has(Change::SentenceAdded) {
            user = format!("{user} {ADDED}");
        }

        let mut messages = vec![json!({ "role": "system", "content": system })];
        if self.layout.has_history && rng.bool() {
            let [hello, welcome] = [
                format!("Hello, I am {visitor} from row {}.", rng.u32(..500)),
                format!("Welcome, {visitor}."),
            ];
            messages.extend([
                json!({ "role": "user", "content": hello }),
                json!({ "role": "assistant", "content": welcome }),
            ]);
        }
        messages.push(json!({ "role": "user", "content": user }));
        if self.layout.has_tool_step {
            let call = json!({ "id": "call_1", "type": "function", "function": { "name": "find_room", "arguments": "{\"exhibit\":\"it\"}" } });
            let result = if has(Change::ToolResult) { "[]" } else { ROOM };
            messages.extend([
                json!({ "role": "assistant", "tool_calls": [call] }),
                json!({ "role": "tool", "tool_call_id": "call_1", "content": result }),
            ]);
        }
        messages
    }
}
