//! One request of the bot, stage by stage, as the trace contract has it.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tellwhy_model::{SpanRecord, Time, TraceId};

use crate::shop::{FALLBACK, OWN_KNOWLEDGE, POLICY, REWRITTEN, STYLE, TOPICS, Topic};
use crate::spans::{Spans, fail, origin};
use crate::traffic::normal;
use crate::{Change, SERVICE, model};

const CHUNK_TOKENS: usize = 220;
const CACHED_TOKENS: u64 = 1152;

pub(crate) struct Session {
    pub id: u32,
    pub user: u32,
    pub tenant: &'static str,
    pub release: &'static str,
    /// What all its scores have in common.
    pub mood: f64,
    pub last_turn: Option<[String; 2]>,
}

pub(crate) struct Request {
    pub topic: &'static Topic,
    pub question: &'static str,
    /// As topics.
    pub hits: Vec<usize>,
    /// The retriever missed the document that has the answer.
    pub is_lost: bool,
    pub changes: Vec<Change>,
    pub score: Option<f64>,
    pub is_right: bool,
    pub outcome: Option<bool>,
    /// If the synthetic model answers: its judge's rubric, and the answer's level.
    pub synthetic: Option<(String, u8)>,
}

pub(crate) fn message(role: &str, text: &str) -> Json {
    json!({ "role": role, "parts": [{ "type": "text", "content": text }] })
}

/// Around `typical`, with a long tail.
pub(crate) fn milliseconds(typical: f64, rng: &mut Rng) -> f64 {
    typical * (normal(rng) * 0.3).exp()
}

impl Request {
    fn has(&self, change: Change) -> bool {
        self.changes.contains(&change)
    }

    fn either<T>(&self, change: Change, [old, new]: [T; 2]) -> T {
        if self.has(change) { new } else { old }
    }

    fn document(&self, topic: usize) -> String {
        let is_rewritten = topic == REWRITTEN && self.has(Change::Document);
        if is_rewritten {
            TOPICS[topic]
                .document
                .replace("cannot be refunded unless", "can be refunded even if not")
        } else {
            TOPICS[topic].document.to_owned()
        }
    }

    pub(crate) fn spans(
        &self,
        session: &mut Session,
        start: Time,
        rng: &mut Rng,
    ) -> Vec<SpanRecord> {
        let mut spans = Spans::new(
            TraceId(rng.u128(1..).to_be_bytes()),
            origin(SERVICE, session.release),
            start,
        );
        self.retrieve(&mut spans, rng);
        let mut prompt = self.assemble(&mut spans, session);
        let answer = self.infer(&mut spans, &mut prompt, rng);
        let root = spans.add_root(json!({
            "tenant_id": session.tenant, "user.id": format!("user-{}", session.user), "session.id": format!("session-{:08x}", session.id),
            "user_intent_class": self.topic.intent, "feature": if self.topic.intent == "products" { "product_advice" } else { "help_chat" },
            "feature_flags": { "query_expansion": self.either(Change::Flag, ["off", "on"]), "new_widget": self.either(Change::OtherFlag, ["off", "on"]) },
            "outcome": self.outcome.filter(|_| answer.is_some()), "input.value": self.question, "output.value": answer,
        }));
        let Some(answer) = answer else {
            fail(root, "the model gave no answer");
            return spans.records;
        };
        if let Some(score) = self.score {
            let reason = if score > 0.6 {
                "The answer repeats what the passages say."
            } else {
                "The main claim is not in the passages."
            };
            let own_rubric = self.either(Change::Judge, ["faithfulness@1", "faithfulness@2"]);
            spans.add("quality.judge", 1.0, json!({
                "gen_ai.evaluation.name": "faithfulness", "gen_ai.evaluation.score.value": score, "gen_ai.evaluation.explanation": reason,
                "rubric_id": self.synthetic.as_ref().map_or(own_rubric, |(id, _)| id), "judge_model_id": model::JUDGE,
            }));
        }
        session.last_turn = Some([self.question.to_owned(), answer]);
        spans.records
    }

    fn retrieve(&self, spans: &mut Spans, rng: &mut Rng) {
        let best = if self.is_lost { 0.72 } else { 0.86 } + normal(rng) * 0.04;
        let documents = (0..).zip(&self.hits).map(|(rank, topic)| {
            json!({ "id": TOPICS[*topic].doc_id, "score": ((best - 0.07 * f64::from(rank)) * 1000.0).round() / 1000.0, "content": self.document(*topic) })
        });
        let about = json!({
            "gen_ai.retrieval.query.text": self.question, "gen_ai.retrieval.documents": documents.collect::<Json>(), "top_k": 4,
            "embedding_model": self.either(Change::Retriever, ["embed-v2", "embed-v3"]),
            "retriever_version_id": self.either(Change::Retriever, ["idx-41", "idx-42"]),
        });
        spans
            .add("retrieval.query", milliseconds(55.0, rng), about)
            .origin = origin(
            "demo-search",
            self.either(Change::SearchService, ["2.3", "2.4"]),
        );
    }

    fn kept(&self) -> &[usize] {
        &self.hits[..self.either(Change::Truncation, [4, 3])]
    }

    fn assemble(&self, spans: &mut Spans, session: &Session) -> Vec<Json> {
        let kept = self.kept();
        let dropped = self.hits.len() - self.kept().len();
        let blocks = (0..).zip(kept).map(|(order, topic)| json!({ "doc_id": TOPICS[*topic].doc_id, "chunk_index": 0, "order": order, "token_count": CHUNK_TOKENS }));
        spans.add("context.assemble", 1.5, json!({
            "prompt_template_id": "support", "prompt_template_version": self.either(Change::Template, ["12", "13"]),
            "context_blocks": blocks.collect::<Json>(),
            "truncation_plan": { "budget_tokens": self.either(Change::Truncation, [1000, 700]), "dropped_blocks": dropped, "dropped_tokens": dropped * CHUNK_TOKENS },
        }));
        let with_own_knowledge = format!("{OWN_KNOWLEDGE} Be concise.");
        let system = [
            POLICY,
            self.either(
                Change::OwnKnowledge,
                [self.either(Change::Template, STYLE), &with_own_knowledge],
            ),
            self.either(Change::SilentEdit, FALLBACK),
        ]
        .join("\n\n");
        let passages: String = kept
            .iter()
            .map(|topic| format!("[{}] {}\n", TOPICS[*topic].doc_id, self.document(*topic)))
            .collect();
        let history = session.last_turn.iter().flat_map(|[question, answer]| {
            [message("user", question), message("assistant", answer)]
        });
        [message("system", &system)]
            .into_iter()
            .chain(history)
            .chain([message("user", &format!("{passages}\n{}", self.question))])
            .collect()
    }

    /// Gives the answer, unless the provider failed.
    fn infer(&self, spans: &mut Spans, prompt: &mut Vec<Json>, rng: &mut Rng) -> Option<String> {
        let rounds = if self.has(Change::ToolLoop) {
            rng.usize(2..5)
        } else {
            usize::from(self.topic.intent == "shipping" && rng.bool())
        };
        let arguments = json!({ "order_id": format!("A-{}", rng.u32(1000..9999)) });
        for round in 0..rounds {
            let id = format!("call_{round}");
            let status = json!({ "status": "packed" });
            let call = json!({ "role": "assistant", "parts": [{ "type": "tool_call", "id": id, "name": "find_order", "arguments": arguments }] });
            self.call(spans, prompt, Some(&call), 0, rng);
            spans.add("find_order", milliseconds(90.0, rng), json!({
                "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "find_order", "gen_ai.tool.call.arguments": arguments, "gen_ai.tool.call.result": status,
            }));
            prompt.extend([
                call,
                json!({ "role": "tool", "parts": [{ "type": "tool_call_response", "id": id, "response": status }] }),
            ]);
        }
        if rng.f64() < 0.01 {
            fail(
                self.call(spans, prompt, None, 0, rng),
                "503: the provider is overloaded",
            );
            return None;
        }
        let answer = match self.synthetic {
            Some((_, level)) => model::answer(self.topic, level),
            None if self.is_right => format!(
                "{} [{}]",
                self.topic.right_answer(),
                TOPICS[self.hits[0]].doc_id
            ),
            None => self.topic.wrong_answer.to_owned(),
        };
        let attempts = if self.has(Change::Retries) || rng.f64() < 0.02 {
            2
        } else {
            1
        };
        (0..attempts).for_each(|attempt| {
            _ = self.call(
                spans,
                prompt,
                Some(&message("assistant", &answer)),
                attempt,
                rng,
            )
        });
        Some(answer)
    }

    fn call<'a>(
        &self,
        spans: &'a mut Spans,
        prompt: &[Json],
        reply: Option<&Json>,
        attempt: u64,
        rng: &mut Rng,
    ) -> &'a mut SpanRecord {
        let description = self.either(
            Change::ToolSchema,
            ["Looks up one order by its number.", "Finds orders."],
        );
        let parameters = json!({ "type": "object", "properties": { "order_id": { "type": "string" } }, "required": ["order_id"] });
        let input = 1100 + CHUNK_TOKENS * self.kept().len() + 45 * prompt.len() + rng.usize(..60);
        let first_token = milliseconds(320.0, rng);
        let cached = if self.has(Change::Cache) || rng.f64() < 0.1 {
            0
        } else {
            CACHED_TOKENS
        };
        let (provider, model) = match self.synthetic {
            Some(_) => ("synthetic", model::MODEL),
            None => (
                "openai",
                self.either(Change::Model, ["gpt-4.1-2025-04-14", "gpt-4.1"]),
            ),
        };
        let about = json!({
            "gen_ai.operation.name": "chat", "gen_ai.provider.name": provider, "gen_ai.request.model": model,
            "gen_ai.request.temperature": self.either(Change::Temperature, [0.2, 0.3]), "gen_ai.request.max_tokens": 512, "retry_count": attempt,
            "gen_ai.tool.definitions": [{ "type": "function", "name": "find_order", "description": description, "parameters": parameters }],
            "gen_ai.input.messages": prompt, "gen_ai.output.messages": reply.map(|reply| [reply]),
            "gen_ai.response.finish_reasons": reply.map(|_| "stop"), "gen_ai.response.time_to_first_chunk": reply.map(|_| first_token / 1000.0),
            "gen_ai.usage.input_tokens": reply.map(|_| input), "gen_ai.usage.cache_read.input_tokens": reply.map(|_| cached),
            "gen_ai.usage.output_tokens": reply.map(|_| rng.u64(40..120)),
        });
        spans.add(
            "llm.inference",
            first_token + milliseconds(700.0, rng),
            about,
        )
    }
}
