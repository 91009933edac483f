//! One scenario's traces against its `served.json`.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use tellwhy_model::Money;

#[derive(Deserialize)]
pub struct Served {
    calls: Vec<Call>,
    session_id: Option<String>,
    user_id: Option<String>,
    documents: Vec<String>,
}

#[derive(Deserialize)]
struct Call {
    operation: String,
    status: u16,
    streamed: bool,
    usage_sent: bool,
    request_model: String,
    model: Option<String>,
    input_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
    cache_write_1h_tokens: u64,
    output_tokens: u64,
    reasoning_tokens: u64,
    temperature: Option<f64>,
    max_tokens: Option<u64>,
    prompt_texts: Vec<String>,
    answer: Option<String>,
    tool_calls: Vec<String>,
    tool_schemas: Vec<String>,
    images: usize,
}

impl Call {
    /// By the providers' own price pages.
    fn cost(&self) -> Option<Money> {
        // Thousandths of a dollar for a million tokens: input, cache read, cache write, cache write
        // for an hour, output.
        let rates: [u64; 5] = match self.request_model.as_str() {
            _ if self.status != 200 => [0; 5],
            "gpt-4o-mini" => [150, 75, 0, 0, 600],
            "o4-mini" => [1100, 275, 0, 0, 4400],
            "text-embedding-3-small" => [20, 0, 0, 0, 0],
            "claude-sonnet-4-5" => [3000, 300, 3750, 6000, 15_000],
            "gemini-2.5-flash" => [300, 30, 0, 0, 2500],
            _ => return None,
        };
        let fresh = self.input_tokens - self.cache_read_tokens - self.cache_write_tokens;
        let short_writes = self.cache_write_tokens - self.cache_write_1h_tokens;
        let tokens = [
            fresh,
            self.cache_read_tokens,
            short_writes,
            self.cache_write_1h_tokens,
            self.output_tokens,
        ];
        Some(Money(
            tokens
                .iter()
                .zip(rates)
                .map(|(count, rate)| i128::from(count * rate) * 1000)
                .sum(),
        ))
    }
}

fn list(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn blocks<'a>(span: &'a Json, side: &str, kind: &str) -> Vec<&'a Json> {
    list(&span[side])
        .iter()
        .flat_map(|message| list(&message["blocks"]))
        .filter(|block| block["kind"] == kind)
        .collect()
}

#[derive(Default)]
struct Differences(Vec<(&'static str, String)>);

impl Differences {
    fn expect(&mut self, aspect: &'static str, served: Json, got: Json) {
        if served != got {
            self.0.push((aspect, format!("served {served}, got {got}")));
        }
    }

    /// Of the spans that report the call, one must have it.
    fn expect_on_one(
        &mut self,
        aspect: &'static str,
        served: Json,
        spans: &[&Json],
        read: impl Fn(&Json) -> Json,
    ) {
        if !spans.iter().any(|span| read(span) == served) {
            self.expect(
                aspect,
                served,
                spans.iter().map(|span| read(span)).collect(),
            );
        }
    }
}

pub fn differences(served: &Served, traces: &[Json]) -> Vec<(&'static str, String)> {
    let mut found = Differences::default();
    let mut spans: Vec<&Json> = traces
        .iter()
        .flat_map(|trace| list(&trace["spans"]))
        .collect();
    let time = |span: &Json, edge: &str| {
        span[edge]
            .as_str()
            .unwrap()
            .parse::<tellwhy_model::Time>()
            .unwrap()
    };
    spans.sort_by_key(|span| time(span, "start_time"));
    let billed: Vec<&Json> = spans
        .iter()
        .copied()
        .filter(|span| span["model_call"] == true)
        .collect();

    // Where a library misses the embeddings, its chats are still compared.
    for (aspect, is_embedding) in [("calls", false), ("embeddings", true)] {
        let calls: Vec<_> = served
            .calls
            .iter()
            .filter(|call| (call.operation == "embedding") == is_embedding)
            .collect();
        let billed: Vec<_> = billed
            .iter()
            .copied()
            .filter(|span| (span["kind"] == "embedding") == is_embedding)
            .collect();
        found.expect(aspect, calls.len().into(), billed.len().into());
        for (call, span) in calls
            .iter()
            .zip(&billed)
            .filter(|_| calls.len() == billed.len())
        {
            let during = |other: &&Json| {
                time(other, "start_time") <= time(span, "end_time")
                    && time(span, "start_time") <= time(other, "end_time")
            };
            let reports: Vec<_> = spans
                .iter()
                .copied()
                .filter(|other| other == span || (other["repeats"] == true && during(other)))
                .collect();
            bill(&mut found, call, span);
            content(&mut found, call, span, &reports);
        }
    }
    let others = spans
        .iter()
        .filter(|span| span["model_call"] == false && !span["cost_basis"].is_null());
    found.expect("calls", 0.into(), others.count().into());

    let home = traces
        .iter()
        .max_by_key(|trace| (trace["model_calls"].as_u64(), trace["span_count"].as_u64()))
        .unwrap();
    found.expect(
        "session",
        json!(served.session_id),
        home["dimensions"]["session_id"].clone(),
    );
    found.expect(
        "user",
        json!(served.user_id),
        home["dimensions"]["user_id"].clone(),
    );
    if !served.documents.is_empty() {
        found.expect_on_one("documents", json!(served.documents), &spans, |span| {
            crate::support::each(&span["hits"], "text")
        });
    }
    found.0
}

fn bill(found: &mut Differences, call: &Call, span: &Json) {
    let refused = call.status != 200;
    found.expect("error", refused.into(), span["error"].clone());
    found.expect(
        "estimate",
        (!refused && !call.usage_sent).into(),
        span["estimated"].clone(),
    );
    if !refused && (!call.usage_sent || span["estimated"] == true) {
        return found.expect(
            "estimate",
            true.into(),
            (span["input_tokens"].as_u64() > Some(0) && span["cost_usd"].is_string()).into(),
        );
    }
    let count = |name: &str| Json::from(span[name].as_u64().unwrap_or(0));
    found.expect(
        "tokens",
        json!([call.input_tokens, call.output_tokens]),
        json!([count("input_tokens"), count("output_tokens")]),
    );
    found.expect(
        "cache",
        json!([call.cache_read_tokens, call.cache_write_tokens]),
        json!([count("cache_read_tokens"), count("cache_write_tokens")]),
    );
    found.expect(
        "reasoning",
        call.reasoning_tokens.into(),
        count("reasoning_tokens"),
    );
    found.expect("cost", json!(call.cost()), span["cost_usd"].clone());
}

fn content(found: &mut Differences, call: &Call, billed: &Json, reports: &[&Json]) {
    let model = billed["model"].as_str().unwrap_or_default();
    let is_its_model = Some(model) == call.model.as_deref() || model == call.request_model;
    found.expect(
        "model",
        model.into(),
        if is_its_model {
            model
        } else {
            &call.request_model
        }
        .into(),
    );
    for (name, served) in [
        ("temperature", call.temperature),
        ("max_tokens", call.max_tokens.map(|tokens| tokens as f64)),
    ] {
        if served.is_some() {
            found.expect_on_one("settings", json!([name, served]), reports, |span| {
                json!([
                    name,
                    span["settings"][name]
                        .as_str()
                        .map(|value| value.parse::<f64>().unwrap())
                ])
            });
        }
    }
    if call.streamed && call.status == 200 {
        found.expect_on_one("ttft", true.into(), reports, |span| {
            span["ttft_ms"]
                .as_f64()
                .is_some_and(|ttft| ttft > 0.0 && Some(ttft) < span["duration_ms"].as_f64())
                .into()
        });
    }
    let texts = |span: &Json, side: &str| {
        list(&span[side])
            .iter()
            .map(|message| message["text"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join("\n")
    };
    found.expect_on_one("prompt", json!(call.prompt_texts), reports, |span| {
        // A message that is only JSON around the text has not been read.
        let is_read = |text: &&String| {
            texts(span, "input").contains(text.trim()) && !texts(span, "input").contains("\"role\"")
        };
        json!(call.prompt_texts.iter().filter(is_read).collect::<Vec<_>>())
    });
    if let Some(answer) = &call.answer {
        found.expect_on_one("answer", json!(answer), reports, |span| {
            texts(span, "output").trim().into()
        });
    }
    found.expect_on_one("tool_calls", json!(call.tool_calls), reports, |span| {
        blocks(span, "output", "tool_call")
            .iter()
            .map(|block| block["name"].clone())
            .collect()
    });
    found.expect_on_one("tool_schemas", json!(call.tool_schemas), reports, |span| {
        crate::support::each(&span["tools"], "name")
    });
    found.expect_on_one("images", call.images.into(), reports, |span| {
        blocks(span, "input", "image").len().into()
    });
}
