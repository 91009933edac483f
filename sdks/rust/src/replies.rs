//! What a model answered, whole or in chunks, through OpenAI's Chat and Responses APIs or
//! Anthropic's Messages API.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::messages::{field, items, standard, text};

const FACTS: [(&str, &str); 3] = [
    ("id", "gen_ai.response.id"),
    ("model", "gen_ai.response.model"),
    ("service_tier", "gen_ai.response.service_tier"),
];

#[derive(Default)]
pub(crate) struct Reply {
    facts: BTreeMap<&'static str, Json>,
    pub messages: Vec<Json>,
    drafts: BTreeMap<u64, Draft>,
    pub finish_reasons: Vec<Json>,
    logprobs: Vec<Json>,
    usage: serde_json::Map<String, Json>,
}

/// One choice, as far as it has been streamed.
#[derive(Default)]
struct Draft {
    reasoning: String,
    text: String,
    /// The id, the name and the arguments.
    calls: BTreeMap<u64, [String; 3]>,
}

impl Draft {
    fn add_to_call(&mut self, index: &Json, parts: [&Json; 3]) {
        let call = self.calls.entry(index.as_u64().unwrap_or(0)).or_default();
        for (at, part) in parts.into_iter().enumerate() {
            if at == 2 || call[at].is_empty() {
                call[at] += &text(part);
            }
        }
    }

    fn message(&self) -> Json {
        let calls: Json = self
            .calls
            .values()
            .map(|[id, name, arguments]| json!({ "id": id, "name": name, "arguments": arguments }))
            .collect();
        json!({ "role": "assistant", "reasoning_content": self.reasoning, "content": self.text, "tool_calls": calls })
    }
}

fn first(value: &Json, names: &[&str]) -> String {
    field(value, names).map(text).unwrap_or_default()
}

impl Reply {
    pub(crate) fn read_whole(&mut self, response: &Json) {
        self.read_facts(response);
        let choices = items(response.get("choices"));
        choices
            .iter()
            .chain([field(response, &["incomplete_details"]).unwrap_or(response)])
            .for_each(|holder| self.read_ending(holder));
        let messages = match field(response, &["output"]) {
            Some(output) => output.clone(),
            None if field(response, &["content"]).is_some() => response.clone(),
            None => choices
                .iter()
                .filter_map(|choice| field(choice, &["message", "text"]))
                .cloned()
                .collect(),
        };
        self.messages = standard(&messages, "assistant");
    }

    /// Says whether the chunk holds output, and not only a role or a count.
    pub(crate) fn read_chunk(&mut self, chunk: &Json) -> bool {
        match (chunk, chunk["type"].as_str().unwrap_or_default()) {
            (Json::String(text), _) => {
                self.drafts.entry(0).or_default().text += text;
                !text.is_empty()
            }
            (_, kind) if kind.starts_with("response.") => {
                if let Some(response) = field(chunk, &["response"]) {
                    self.read_whole(response);
                } else if kind == "response.output_text.delta" {
                    self.drafts.entry(0).or_default().text += &text(&chunk["delta"]);
                }
                kind.ends_with(".delta")
            }
            (_, kind)
                if ["message_", "content_block_", "ping"]
                    .iter()
                    .any(|start| kind.starts_with(start)) =>
            {
                self.read_messages_event(chunk, kind);
                kind == "content_block_delta"
            }
            _ if chunk["choices"].is_null() => true,
            _ => {
                self.read_facts(chunk);
                items(chunk.get("choices"))
                    .iter()
                    .filter(|choice| self.read_choice(choice))
                    .count()
                    > 0
            }
        }
    }

    pub(crate) fn attributes(&self) -> BTreeMap<&'static str, Json> {
        let streamed = || {
            standard(
                &self.drafts.values().map(Draft::message).collect(),
                "assistant",
            )
        };
        let lists = [
            (
                "gen_ai.output.messages",
                if self.messages.is_empty() {
                    streamed()
                } else {
                    self.messages.clone()
                },
            ),
            (
                "gen_ai.response.finish_reasons",
                self.finish_reasons.clone(),
            ),
            ("logprobs", self.logprobs.clone()),
        ];
        let lists = lists
            .into_iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(key, list)| (key, list.into()));
        let usage = Json::from(self.usage.clone());
        // Anthropic has the tier among the counts.
        let mut attributes = BTreeMap::from([(
            "gen_ai.response.service_tier",
            usage["service_tier"].clone(),
        )]);
        attributes.extend(
            self.facts
                .clone()
                .into_iter()
                .chain(counts(&usage))
                .chain(lists),
        );
        if !self.usage.is_empty() {
            attributes.insert("gen_ai.usage.raw", usage);
        }
        attributes
    }

    fn read_facts(&mut self, response: &Json) {
        self.facts
            .extend(FACTS.into_iter().filter_map(|(name, key)| {
                Some((
                    key,
                    field(response, &[name]).filter(|fact| *fact != "")?.clone(),
                ))
            }));
        // Anthropic sends some counts at the start, and some at the end.
        let counts = response["usage"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, count)| !count.is_null());
        self.usage
            .extend(counts.map(|(name, count)| (name.clone(), count.clone())));
    }

    fn read_ending(&mut self, holder: &Json) {
        self.finish_reasons
            .extend(field(holder, &["finish_reason", "stop_reason", "reason"]).cloned());
        self.logprobs.extend(
            items(holder["logprobs"].get("content"))
                .iter()
                .map(|token| token["logprob"].clone()),
        );
    }

    fn read_choice(&mut self, choice: &Json) -> bool {
        self.read_ending(choice);
        let delta = field(choice, &["delta"]).unwrap_or(choice);
        let draft = self
            .drafts
            .entry(choice["index"].as_u64().unwrap_or(0))
            .or_default();
        let said = first(delta, &["content", "refusal", "text"]);
        let thought = first(delta, &["reasoning_content", "reasoning"]);
        draft.text += &said;
        draft.reasoning += &thought;
        let calls = items(delta.get("tool_calls"));
        for call in calls {
            draft.add_to_call(
                &call["index"],
                [
                    &call["id"],
                    &call["function"]["name"],
                    &call["function"]["arguments"],
                ],
            );
        }
        !said.is_empty() || !thought.is_empty() || !calls.is_empty()
    }

    fn read_messages_event(&mut self, event: &Json, kind: &str) {
        let delta = &event["delta"];
        let block = &event["content_block"];
        if kind == "message_start" {
            self.read_facts(&event["message"]);
            // It is only a first count, and wrong if the stream breaks off.
            self.usage.remove("output_tokens");
        } else if kind == "message_delta" {
            self.read_facts(event);
            self.read_ending(delta);
        }
        let draft = self.drafts.entry(0).or_default();
        draft.text += &text(&delta["text"]);
        draft.reasoning += &text(&delta["thinking"]);
        if block["name"].is_string() || delta["partial_json"].is_string() {
            draft.add_to_call(
                &event["index"],
                [&block["id"], &block["name"], &delta["partial_json"]],
            );
        }
    }
}

fn counts(usage: &Json) -> [(&'static str, Json); 9] {
    let count = |holder: &Json, names: &[&str]| field(holder, names).and_then(Json::as_u64);
    let input =
        field(usage, &["prompt_tokens_details", "input_tokens_details"]).unwrap_or(&Json::Null);
    let output = field(
        usage,
        &["completion_tokens_details", "output_tokens_details"],
    )
    .unwrap_or(&Json::Null);
    let read = count(usage, &["cache_read_input_tokens"]);
    let written = count(usage, &["cache_creation_input_tokens"]);
    // Anthropic counts the cached ones apart.
    let whole = count(usage, &["input_tokens"]).map(|own| {
        [read, written]
            .into_iter()
            .flatten()
            .fold(own, u64::saturating_add)
    });
    [
        (
            "gen_ai.usage.input_tokens",
            count(usage, &["prompt_tokens"]).or(whole),
        ),
        (
            "gen_ai.usage.output_tokens",
            count(usage, &["completion_tokens", "output_tokens"]),
        ),
        ("gen_ai.usage.total_tokens", count(usage, &["total_tokens"])),
        (
            "gen_ai.usage.cache_read.input_tokens",
            read.or(count(input, &["cached_tokens"])),
        ),
        (
            "gen_ai.usage.cache_creation.input_tokens",
            written.or(count(input, &["cache_write_tokens"])),
        ),
        (
            "gen_ai.usage.cache_creation.ephemeral_1h_input_tokens",
            count(&usage["cache_creation"], &["ephemeral_1h_input_tokens"]),
        ),
        (
            "gen_ai.usage.reasoning.output_tokens",
            count(output, &["reasoning_tokens", "thinking_tokens"]),
        ),
        (
            "gen_ai.usage.audio.input_tokens",
            count(input, &["audio_tokens"]),
        ),
        (
            "gen_ai.usage.audio.output_tokens",
            count(output, &["audio_tokens"]),
        ),
    ]
    .map(|(key, count)| (key, count.into()))
}
