//! A span's text: messages, hits, and the attributes and events that say something more.

use std::collections::HashSet;

use serde_json::{Map, Value as Json};
use tellwhy_model::{BlockKind, Fingerprint, SpanKind};
use tellwhy_server::api::trace::{BlockView, EventView, HitView, MessageView, SpanView};

use super::tree::Details;
use crate::terminal::amounts::{count, counted, value};
use crate::terminal::text::brief;
use crate::terminal::{CYAN, DIM, PLAIN};

const MESSAGE_BYTES: usize = 4000;
const LINE: usize = 160;
const ITEMS: usize = 30;

/// Beginnings of the attributes and events whose meaning is shown already.
#[rustfmt::skip]
const SHOWN_OTHERWISE: &[&str] = &[
    "gen_ai.", "llm.", "embedding.", "retrieval.", "reranker.", "input.", "output.", "openinference.", "traceloop.", "ai.",
    "langfuse.", "tool.", "db.query.result", "db.pinecone.query.result", "gcp.vertex.", "pydantic_ai.", "logfire.", "litellm.",
    "metadata.", "hidden_params", "First Token", "tenant_id", "user.id", "session.id", "feature", "outcome", "user_intent_class",
    "prompt_template_", "prompt_variables", "retriever_version_id", "context_blocks", "truncation_plan", "rubric_", "threshold",
    "judge_model_id", "retry_count", "prompt_tokens", "completion_tokens", "stop_reason", "attempt_cost", "tellwhy.from_fragments",
];

pub(super) struct Content {
    full: bool,
    pub left_something_out: bool,
    /// The messages of the model calls so far, by their blocks.
    shown: HashSet<Vec<Fingerprint>>,
}

impl Content {
    pub(super) fn new(full: bool) -> Self {
        Self {
            full,
            left_something_out: false,
            shown: HashSet::new(),
        }
    }

    pub(super) fn add(&mut self, details: &mut Details, span: &SpanView) {
        details.add(
            "tools",
            PLAIN,
            &span
                .tools
                .iter()
                .filter_map(|tool| tool.name.as_deref())
                .collect::<Vec<_>>()
                .join(", "),
        );
        let is_chat = span.kind == SpanKind::Llm;
        // An agent sends its whole history with each call.
        let repeated = span
            .input
            .iter()
            .take_while(|message| is_chat && !self.full && self.shown.contains(&key(message)))
            .count();
        if repeated > 0 {
            details.add(
                "input",
                DIM,
                &format!("{} as above", counted(repeated as u64, "message")),
            );
            self.left_something_out = true;
        }
        for message in &span.input[repeated..] {
            self.message(
                details,
                if is_chat { &message.role } else { "input" },
                message,
            );
        }
        span.output
            .iter()
            .for_each(|message| self.message(details, "output", message));
        if is_chat {
            self.shown
                .extend(span.input.iter().chain(&span.output).map(key));
        }
        self.list(
            details,
            "hits",
            span.hits
                .iter()
                .enumerate()
                .map(|(rank, one)| hit(rank + 1, one))
                .collect(),
        );

        let is_news = |key: &str| !is_shown_otherwise(key) && !span.settings.contains_key(key);
        let attributes = fields(&span.attributes, |key| self.full || is_news(key));
        self.left_something_out |= attributes.len() < span.attributes.len();
        self.list(details, "attributes", attributes);
        if self.full {
            self.list(
                details,
                "resource",
                fields(&span.resource, |_| span.depth == 0),
            );
        }
        self.events(details, &span.events);
        self.events(details, &span.logs);
    }

    pub(super) fn events(&mut self, details: &mut Details, events: &[EventView]) {
        let is_news = |event: &&EventView| {
            let name = event
                .attributes
                .get("event.name")
                .and_then(Json::as_str)
                .unwrap_or(&event.name);
            self.full
                || !(is_shown_otherwise(name)
                    || event
                        .attributes
                        .contains_key(tellwhy_model::score_keys::NAME))
        };
        let described = events.iter().filter(is_news).map(|event| {
            let parts = [
                event.severity.clone(),
                event.name.clone(),
                value(&event.body),
            ]
            .into_iter()
            .chain(fields(&event.attributes, |_| true));
            parts
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join("  ")
        });
        self.list(details, "events", described.collect());
    }

    fn message(&mut self, details: &mut Details, label: &str, message: &MessageView) {
        let is_prose = |block: &BlockView| {
            matches!(
                block.kind,
                BlockKind::Text | BlockKind::Label | BlockKind::ToolResult
            )
        };
        let mut label = label;
        let mut prose = Some(message.text.as_str());
        for block in &message.blocks {
            let (style, text) = match is_prose(block) {
                _ if block.text.is_none() => (DIM, described(block)),
                true => (PLAIN, prose.take().unwrap_or_default().to_owned()),
                false => (
                    if block.kind == BlockKind::Reasoning {
                        DIM
                    } else {
                        CYAN
                    },
                    described(block),
                ),
            };
            if !text.trim().is_empty() {
                details.add(std::mem::take(&mut label), style, &self.cut(text));
            }
        }
    }

    fn cut(&mut self, text: String) -> String {
        if self.full || text.len() <= MESSAGE_BYTES {
            return text;
        }
        self.left_something_out = true;
        // A long prompt ends with its question.
        let head = text.floor_char_boundary(MESSAGE_BYTES / 2);
        let tail = text.ceil_char_boundary(text.len() - MESSAGE_BYTES / 4);
        format!(
            "{}\n… {} more characters …\n{}",
            &text[..head],
            count(text[head..tail].chars().count() as u64),
            &text[tail..]
        )
    }

    fn list(&mut self, details: &mut Details, label: &str, mut items: Vec<String>) {
        if !self.full {
            let more = items.len().saturating_sub(ITEMS);
            self.left_something_out |= more > 0 || items.iter().any(|item| item.len() > LINE);
            items = items
                .iter()
                .take(ITEMS)
                .map(|item| brief(item, LINE))
                .collect();
            items.extend((more > 0).then(|| format!("and {more} more")));
        }
        details.add(
            label,
            if label == "hits" { PLAIN } else { DIM },
            &items.join("\n"),
        );
    }
}

fn is_shown_otherwise(name: &str) -> bool {
    SHOWN_OTHERWISE
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

fn key(message: &MessageView) -> Vec<Fingerprint> {
    message.blocks.iter().map(|block| block.hash).collect()
}

fn fields(attributes: &Map<String, Json>, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    attributes
        .iter()
        .filter(|(key, _)| wanted(key))
        .map(|(key, one)| format!("{key}={}", value(one)))
        .collect()
}

fn described(block: &BlockView) -> String {
    let name = block.name.as_deref().unwrap_or_default();
    let text = block.text.as_deref().unwrap_or_default();
    match block.kind {
        kind if block.text.is_none() => {
            let what = if kind == BlockKind::Text {
                block.source.name()
            } else {
                kind.name()
            };
            let tokens = block
                .tokens
                .map(|tokens| format!(", {}", counted(tokens, "token")))
                .unwrap_or_default();
            format!(
                "[{what} {}{}{tokens}]",
                block
                    .doc_id
                    .as_ref()
                    .or(block.name.as_ref())
                    .map(|name| format!("{name} "))
                    .unwrap_or_default(),
                block.hash
            )
        }
        BlockKind::ToolCall => format!("call {name}({text})"),
        BlockKind::Reasoning => format!("(reasoning) {text}"),
        kind if text.starts_with("http") => format!("[{kind} {}]", brief(text, LINE)),
        kind => format!(
            "[{}]",
            [kind.name(), name, &block.hash.to_string()]
                .join(" ")
                .replace("  ", " ")
        ),
    }
}

fn hit(rank: usize, hit: &HitView) -> String {
    let chunk = hit
        .chunk_index
        .map(|chunk| format!("#{chunk}"))
        .unwrap_or_default();
    let id = hit.doc_id.as_ref().map(|id| format!("{id}{chunk}"));
    let parts = [
        Some(format!("{rank}.")),
        id,
        hit.score.map(|score| format!("({score:.3})")),
        hit.text.clone(),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
