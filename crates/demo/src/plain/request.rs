//! One request of a plain application, as an instrumented client library reports it.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tellwhy_model::{SpanRecord, Time, TraceId};

use super::prompt::{Style, Values};
use super::{PLAIN_SERVICE, PlainChange, PlainRollout};
use crate::request::{message, milliseconds};
use crate::shop::{REWRITTEN, TOPICS};
use crate::spans::{Spans, origin};

/// The `max_tokens` that cuts answers short.
const TOO_FEW_TOKENS: u64 = 60;

pub(super) struct Request {
    pub style: Style,
    pub release: usize,
    pub user: usize,
    pub topic: usize,
    pub needs_tool: bool,
    pub hits: Vec<usize>,
    pub rollouts: Vec<PlainRollout>,
    pub score: f64,
}

impl Request {
    fn has(&self, change: PlainChange) -> bool {
        self.rollouts.iter().any(|rollout| rollout.change == change)
    }

    fn is_harmed_by(&self, change: PlainChange) -> bool {
        self.rollouts
            .iter()
            .any(|rollout| rollout.change == change && rollout.loss > 0.0)
    }

    fn either<T>(&self, change: PlainChange, [old, new]: [T; 2]) -> T {
        if self.has(change) { new } else { old }
    }

    pub(super) fn spans(&self, start: Time, rng: &mut Rng) -> Vec<SpanRecord> {
        let mut spans = Spans::new(
            TraceId(rng.u128(1..).to_be_bytes()),
            origin(PLAIN_SERVICE, &format!("v{}", self.release)),
            start,
        );
        let topic = &TOPICS[self.topic];
        let order = rng.u32(1000..99_999);
        let mut question = topic.questions[rng.usize(..2)].to_owned();
        if self.style.has_unique_questions {
            question = format!("About order {order}. {question}");
        }
        let articles = self.hits.iter().map(|hit| {
            match *hit == REWRITTEN && self.has(PlainChange::Document) {
                true => TOPICS[*hit]
                    .document
                    .replace("cannot be refunded unless", "can be refunded even if not"),
                false => TOPICS[*hit].document.to_owned(),
            }
        });
        let [system, user, router] = self.style.prompts(&Values {
            user: self.user,
            time: start,
            articles: articles.collect(),
            question: &question,
            has_new_rule: self.has(PlainChange::SystemEdit),
            has_addition: self.has(PlainChange::UserEdit),
        });
        if self.style.has_router {
            self.call(
                &mut spans,
                &[message("system", &router), message("user", &question)],
                message("assistant", topic.intent),
                2,
                rng,
            );
        }

        let mut prompt = vec![message("system", &system), message("user", &user)];
        let (rounds, result) = match () {
            () if !self.needs_tool || self.is_harmed_by(PlainChange::ToolEdit) => (0, Json::Null),
            () if self.has(PlainChange::EmptyResults) => (rng.usize(2..4), json!([])),
            () if self.has(PlainChange::ToolErrors) => {
                (rng.usize(1..4), json!({ "error": "upstream timed out" }))
            }
            () => (1, json!([{ "order": order, "status": "packed" }])),
        };
        for round in 0..rounds {
            let id = format!("call_{round}");
            let call = json!({ "role": "assistant", "parts": [{ "type": "tool_call", "id": id, "name": "find_order", "arguments": { "order": order } }] });
            self.call(&mut spans, &prompt, call.clone(), 15, rng);
            prompt.extend([call, json!({ "role": "tool", "parts": [{ "type": "tool_call_response", "id": id, "response": result.to_string() }] })]);
        }
        let (answer, tokens) = match () {
            () if self.has(PlainChange::Provider) => ("Please contact support.", 3),
            () if self.score > 0.5 => (topic.document, rng.u64(150..280)),
            () => (topic.wrong_answer, rng.u64(150..280)),
        };
        self.call(
            &mut spans,
            &prompt,
            message("assistant", answer),
            tokens,
            rng,
        );
        let root = spans.add_root(json!({
            "user.id": format!("user-{}", self.user),
            "gen_ai.evaluation.name": "faithfulness",
            "gen_ai.evaluation.score.value": self.score,
        }));
        root.name = "POST /chat".into();
        spans.records
    }

    fn call(&self, spans: &mut Spans, prompt: &[Json], reply: Json, tokens: u64, rng: &mut Rng) {
        let tool = |name: &str, description: &str| json!({ "type": "function", "name": name, "description": description, "parameters": { "type": "object" } });
        let tools = [
            tool(
                "find_order",
                self.either(
                    PlainChange::ToolEdit,
                    ["Looks up one order by its number.", "Finds orders."],
                ),
            ),
            tool(
                "book_repair",
                self.either(
                    PlainChange::OtherToolEdit,
                    ["Books a repair.", "Books one repair."],
                ),
            ),
        ];
        let limit = if self.is_harmed_by(PlainChange::MaxTokens) {
            TOO_FEW_TOKENS
        } else {
            self.either(PlainChange::MaxTokens, [2000, 1000])
        };
        let model = self.either(PlainChange::Model, ["gpt-4.1-2025-04-14", "gpt-4.1"]);
        let about = json!({
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "openai",
            "gen_ai.request.model": model,
            "gen_ai.request.temperature": self.either(PlainChange::Temperature, [0.2, 0.7]),
            "gen_ai.request.max_tokens": limit,
            "gen_ai.tool.definitions": tools,
            "gen_ai.input.messages": prompt,
            "gen_ai.output.messages": [reply],
            "gen_ai.response.finish_reasons": if tokens > limit { "length" } else { "stop" },
            "gen_ai.usage.input_tokens": 200 + json!(prompt).to_string().len() / 4,
            "gen_ai.usage.output_tokens": tokens.min(limit),
        });
        spans.add(&format!("chat {model}"), milliseconds(900.0, rng), about);
    }
}
