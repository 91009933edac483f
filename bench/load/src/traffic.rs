//! Seven traces in ten answer from five of 20,000 chunks, the popular ones more often. The others
//! are agents that call two to seven tools, and send their whole history each time. The attributes
//! are OpenInference's, which Phoenix reads.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::prose::Prose;
use crate::wire::{Attributes, Span};

const CHUNKS: usize = 20_000;
const MODELS: [&str; 5] = [
    "gpt-4o-mini-2024-07-18",
    "gpt-4o-mini-2024-07-18",
    "gpt-4o-mini-2024-07-18",
    "gpt-4o-2024-08-06",
    "gpt-4.1-2025-04-14",
];

pub struct Traffic {
    prose: Prose,
    random: Rng,
    chunks: Vec<String>,
    /// The running sum of 1 / rank.
    popularity: Vec<f64>,
    policies: Vec<String>,
    tools: Vec<String>,
    json_history: bool,
}

/// A span's name, its usual milliseconds, and its attributes.
type Step = (String, f64, Attributes);

struct Exchange {
    model: &'static str,
    question: String,
    answer: String,
}

impl Traffic {
    pub fn new(prose: Prose, seed: u64, json_history: bool) -> Self {
        let mut fixed = Rng::with_seed(0);
        let mut texts = |count, words| {
            (0..count)
                .map(|_| prose.text(&mut fixed, words))
                .collect::<Vec<_>>()
        };
        let chunks = texts(CHUNKS, 130);
        let policies = texts(6, 250);
        let purposes = texts(6, 50);
        let tool = |(number, purpose)| {
            json!({ "type": "function", "function": { "name": format!("tool_{number}"), "description": purpose } })
                .to_string()
        };
        let popularity = (1..=CHUNKS).scan(0.0, |sum, rank| {
            *sum += 1.0 / rank as f64;
            Some(*sum)
        });
        let tools = purposes.into_iter().enumerate().map(tool).collect();
        Self {
            prose,
            random: Rng::with_seed(seed),
            chunks,
            popularity: popularity.collect(),
            policies,
            tools,
            json_history,
        }
    }

    /// The root comes last.
    pub fn trace(&mut self, start: u64) -> Vec<Span> {
        let trace = self.random.u128(1..);
        let root = self.random.u64(1..);
        let user = self.random.u32(..5000);
        let exchange = Exchange {
            model: MODELS[self.random.usize(..MODELS.len())],
            question: self.say(14),
            answer: self.say(70),
        };
        let (feature, steps) = if self.random.f64() < 0.7 {
            ("search", self.search(&exchange))
        } else {
            ("assistant", self.agent(&exchange))
        };
        let mut spans = Vec::new();
        let mut clock = start;
        for (name, usual, attributes) in steps {
            let bell = (0..3).map(|_| self.random.f64() * 2.0 - 1.0).sum::<f64>();
            let end = clock + (usual * 1e6 * (0.4 * bell).exp()) as u64;
            spans.push(Span {
                trace,
                id: self.random.u64(1..),
                parent: Some(root),
                name,
                times: [clock, end],
                attributes,
            });
            clock = end;
        }
        let attributes = Attributes::of_kind("CHAIN")
            .text("input.value", &exchange.question)
            .text("output.value", &exchange.answer)
            .text("user.id", &format!("user-{user}"))
            .text(
                "session.id",
                &format!("session-{user}-{}", start / 3_600_000_000_000),
            )
            .text("tenant_id", &format!("tenant-{}", user % 50))
            .text("feature", feature);
        spans.push(Span {
            trace,
            id: root,
            parent: None,
            name: "request.lifecycle".into(),
            times: [start, clock],
            attributes,
        });
        spans
    }

    fn say(&mut self, words: usize) -> String {
        self.prose.text(&mut self.random, words)
    }

    fn search(
        &mut self,
        Exchange {
            model,
            question,
            answer,
        }: &Exchange,
    ) -> Vec<Step> {
        let mut retrieval = Attributes::of_kind("RETRIEVER").text("input.value", question);
        let mut prompt = String::new();
        for rank in 0..5 {
            let drawn = self.random.f64() * self.popularity[CHUNKS - 1];
            let hit = self.popularity.partition_point(|sum| *sum < drawn);
            let key = |name| format!("retrieval.documents.{rank}.document.{name}");
            retrieval = retrieval
                .text(&key("id"), &format!("doc-{hit}"))
                .float(&key("score"), f64::from(90 - 5 * rank) / 100.0)
                .text(&key("content"), &self.chunks[hit]);
            prompt.extend([&self.chunks[hit], "\n\n"]);
        }
        let messages = [
            ("system", self.policies[self.random.usize(..3)].clone()),
            ("user", format!("{prompt}Question: {question}")),
        ];
        vec![
            (
                "router.select_model".into(),
                2.0,
                Attributes::of_kind("CHAIN").text("output.value", model),
            ),
            ("retrieval.query".into(), 60.0, retrieval),
            ("context.assemble".into(), 3.0, Attributes::of_kind("CHAIN")),
            (
                "llm.inference".into(),
                1200.0,
                self.call(model, &messages, answer, &[]),
            ),
            (
                "postprocess.validate".into(),
                2.0,
                Attributes::of_kind("GUARDRAIL").text("output.value", "ok"),
            ),
        ]
    }

    fn agent(
        &mut self,
        Exchange {
            model,
            question,
            answer,
        }: &Exchange,
    ) -> Vec<Step> {
        let mut messages = vec![
            ("system", self.policies[self.random.usize(3..6)].clone()),
            ("user", question.clone()),
        ];
        let mut steps = Vec::new();
        for _ in 0..self.random.usize(2..=7) {
            let thought = self.say(25);
            let result = self.say(120);
            let tool = format!("tool_{}", self.random.usize(..6));
            steps.push((
                "llm.inference".into(),
                700.0,
                self.call(model, &messages, &thought, &self.tools),
            ));
            let used = Attributes::of_kind("TOOL")
                .text("tool.name", &tool)
                .text("input.value", &thought)
                .text("output.value", &result);
            steps.push((tool, 150.0, used));
            messages.extend([("assistant", thought), ("tool", result)]);
        }
        steps.push((
            "llm.inference".into(),
            900.0,
            self.call(model, &messages, answer, &self.tools),
        ));
        steps
    }

    fn call(
        &self,
        model: &str,
        messages: &[(&str, String)],
        answer: &str,
        tools: &[String],
    ) -> Attributes {
        let input_tokens = messages.iter().map(|(_, text)| text.len()).sum::<usize>() / 4;
        let mut call = Attributes::of_kind("LLM")
            .text("llm.provider", "openai")
            .text("llm.model_name", model)
            .text(
                "llm.invocation_parameters",
                r#"{"temperature": 0.2, "max_tokens": 1024}"#,
            )
            .count("llm.token_count.prompt", input_tokens)
            .count("llm.token_count.completion", answer.len() / 4)
            .text("llm.output_messages.0.message.role", "assistant")
            .text("llm.output_messages.0.message.content", answer);
        call.input_tokens = input_tokens as u32;
        for (number, schema) in tools.iter().enumerate() {
            call = call.text(&format!("llm.tools.{number}.tool.json_schema"), schema);
        }
        if self.json_history {
            let history: Json = messages
                .iter()
                .map(|(role, text)| json!({ "role": role, "content": text }))
                .collect();
            return call
                .text("input.mime_type", "application/json")
                .text("input.value", &format!(r#"{{"messages":{history}}}"#));
        }
        messages
            .iter()
            .enumerate()
            .fold(call, |call, (number, (role, text))| {
                let key = |name| format!("llm.input_messages.{number}.message.{name}");
                call.text(&key("role"), role).text(&key("content"), text)
            })
    }
}
