//! What a model answered and what its tools returned, without the text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::macros::named_enum;
use crate::{BlockKind, Fingerprint, Span, SpanKind, is_default};

/// Of one trace.
const MAX_TOOLS: usize = 64;

named_enum! {
    #[derive(Default)]
    AnswerFormat {
        #[default]
        Prose = "prose",
        List = "list",
        Table = "table",
        Code = "code",
        Json = "json",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct AnswerShape {
    #[serde(skip_serializing_if = "is_default")]
    pub format: AnswerFormat,
    /// Its name in English. A short answer has none.
    #[serde(skip_serializing_if = "is_default")]
    pub language: Option<String>,
}

named_enum! {
    /// A tool's result, whatever the status of its span.
    #[derive(Default)]
    ResultShape {
        #[default]
        Content = "content",
        Empty = "empty",
        Error = "error",
    }
}

/// The last answer of a trace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AnswerFacts {
    /// Without reasoning.
    pub tokens: Option<u64>,
    pub finish_reason: Option<String>,
    pub shape: Option<AnswerShape>,
    pub hash: Option<Fingerprint>,
}

/// How one trace used one tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolUse {
    /// Its last result, if any was recorded.
    pub last: Option<ResultShape>,
    #[serde(skip_serializing_if = "is_default")]
    pub was_empty: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub had_error: bool,
}

impl AnswerFacts {
    pub(crate) fn of(spans: &[&Span]) -> Option<Self> {
        let calls = || {
            spans
                .iter()
                .rev()
                .filter(|span| span.kind == SpanKind::Llm && !span.error)
        };
        let last = calls()
            .find(|span| !span.repeats && !span.output.is_empty())
            .or_else(|| calls().next())?;
        if last
            .output
            .iter()
            .any(|block| block.kind == BlockKind::ToolCall)
        {
            return None;
        }
        let call = last.call.as_ref()?;
        let prose = last
            .output
            .iter()
            .find(|block| block.kind == BlockKind::Text);
        Some(Self {
            tokens: call
                .usage
                .or(call.estimate)
                .map(|usage| usage.output.saturating_sub(usage.reasoning)),
            finish_reason: call
                .finish_reason
                .as_ref()
                .map(|reason| reason.to_lowercase()),
            shape: last.answer_shape.clone(),
            hash: prose.map(|block| block.message_hash.unwrap_or(block.text.hash)),
        })
    }
}

impl ToolUse {
    /// Each tool that a model chose, or that ran.
    pub(crate) fn all(spans: &[&Span]) -> BTreeMap<String, Self> {
        let mut tools = BTreeMap::<String, Self>::new();
        for span in spans {
            let chosen = span
                .output
                .iter()
                .filter(|block| block.kind == BlockKind::ToolCall)
                .filter_map(|block| block.name.as_deref());
            let run = (span.kind == SpanKind::Tool).then(|| span.actor_name());
            let results = span
                .tool_results
                .iter()
                .map(|(name, shape)| (name.as_str(), Some(*shape)));
            for (name, shape) in results.chain(chosen.chain(run).map(|name| (name, None))) {
                if tools.len() < MAX_TOOLS || tools.contains_key(name) {
                    let tool = tools.entry(name.to_owned()).or_default();
                    tool.last = shape.or(tool.last);
                    tool.was_empty |= shape == Some(ResultShape::Empty);
                    tool.had_error |= shape == Some(ResultShape::Error);
                }
            }
        }
        tools
    }
}
