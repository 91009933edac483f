//! What only the signals need, in any dialect: the format that was asked for, logprobs, and the
//! application's own verdicts.

use serde_json::Value as Json;
use tellwhy_model::SpanKind;

use super::contract::boolean;
use super::parsed::fill;
use super::{ParsedSpan, RawSpan};
use crate::content::{field, opened};

const FORMAT_KEYS: &[&str] = &[
    "response_schema",
    "gen_ai.request.structured_output_schema",
    "gen_ai.request.response_schema",
    "gen_ai.output.schema",
    "ai.schema",
];
const OUTPUT_KEYS: &[&str] = &[
    "gen_ai.output.messages",
    "gen_ai.completion",
    "llm.output_messages.",
    "ai.response.text",
];

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    let kind = parsed.kind();
    let hints = &mut parsed.hints;
    hints.format = raw.json(FORMAT_KEYS).or(hints.format.take());
    fill(&mut hints.format, || {
        raw.json(&[
            "response_format",
            "gen_ai.output.type",
            "gen_ai.openai.request.response_format",
        ])
    });
    fill(&mut hints.mean_logprob, || {
        mean_logprob(&raw.json(&["logprobs", "gen_ai.response.logprobs"])?)
    });
    hints.has_output =
        !parsed.output.is_empty() || OUTPUT_KEYS.iter().any(|key| raw.has_prefix(key));
    hints.sample_group = raw.name(&["sample_group"]);
    hints.refusal_expected = raw
        .anywhere("refusal_expected")
        .and_then(|value| boolean(&value.to_text()));
    hints.valid = raw
        .get("valid")
        .filter(|_| kind == SpanKind::Guardrail || raw.get("schema_id").is_some())
        .and_then(|value| boolean(&value.to_text()));
}

/// In the request of OpenAI's two APIs, Anthropic's or Gemini's.
pub(super) fn format_in(parameters: &Json) -> Option<Json> {
    let own = field(
        parameters,
        &[
            "response_format",
            "output_format",
            "response_json_schema",
            "response_schema",
            "responseSchema",
        ],
    );
    let nested = || {
        [
            "/text/format",
            "/output_config/format",
            "/response_mime_type",
        ]
        .iter()
        .find_map(|path| parameters.pointer(path))
    };
    Some(opened(own.or_else(nested)?).into_owned())
}

/// Of a list of numbers or of a provider's tokens, or of one number, which is the mean.
pub(super) fn mean_logprob(logprobs: &Json) -> Option<f64> {
    let tokens =
        crate::content::items(field(logprobs, &["content", "token_logprobs"]).unwrap_or(logprobs));
    let numbers: Vec<f64> = tokens
        .iter()
        .filter_map(|token| token.get("logprob").unwrap_or(token).as_f64())
        .collect();
    Some(numbers.iter().sum::<f64>() / numbers.len() as f64).filter(|mean| *mean <= 0.0)
}
