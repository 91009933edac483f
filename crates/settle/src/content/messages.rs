//! Chat messages, in the shapes of OpenTelemetry, OpenAI, Anthropic, Gemini, Vercel and LangChain.

use serde_json::Value as Json;
use tellwhy_model::{BlockKind, json};

use super::{Part, field, items, named, opened};

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub role: String,
    pub parts: Vec<Part>,
    pub finish_reason: Option<String>,
}

impl Message {
    pub(crate) fn text(role: &str, text: String) -> Self {
        Self::of(role, vec![Part::of(BlockKind::Text, text)])
    }

    pub(crate) fn of(role: &str, parts: Vec<Part>) -> Self {
        Self {
            role: role.to_owned(),
            parts,
            finish_reason: None,
        }
    }

    pub(crate) fn list(messages: &Json, default_role: &str) -> Vec<Self> {
        // LangChain has a list for each prompt of a batch.
        let each = items(messages).iter().flat_map(items);
        each.map(|message| Self::read(message, default_role))
            .filter(|message| !message.parts.is_empty() || message.finish_reason.is_some())
            .collect()
    }

    /// A whole request or response, a list of messages, or plain text.
    pub(crate) fn from_payload(text: &str, default_role: &str) -> Vec<Self> {
        let messages = json::parse(text)
            .map(|payload| Self::in_payload(&payload, default_role))
            .unwrap_or_default();
        if messages.is_empty() {
            vec![Self::text(default_role, text.to_owned())]
        } else {
            messages
        }
    }

    pub(crate) fn in_payload(payload: &Json, default_role: &str) -> Vec<Self> {
        let is_message = |value: &Json| {
            field(value, &["role", "message", "parts", "kwargs", "call_id"]).is_some()
        };
        if items(payload).iter().flat_map(items).any(is_message) {
            return Self::list(payload, default_role);
        }
        // The OpenAI Agents SDK has a list of one response.
        if let Some([only]) = payload.as_array().map(Vec::as_slice) {
            return Self::in_payload(only, default_role);
        }
        let holders = [payload, field(payload, &["config"]).unwrap_or(payload)];
        let system = holders.into_iter().find_map(|holder| {
            field(
                holder,
                &[
                    "system",
                    "instructions",
                    "system_instruction",
                    "systemInstruction",
                ],
            )
        });
        let (system, lists): (_, &[&str]) = match default_role {
            "assistant" => (
                None,
                &["choices", "candidates", "output", "generations", "content"],
            ),
            _ => (system, &["messages", "contents", "input", "prompt"]),
        };
        let system = system.map(|system| {
            Self::of(
                "system",
                Part::list(field(system, &["parts"]).unwrap_or(system)),
            )
        });
        system
            .into_iter()
            .chain(
                field(payload, lists)
                    .map(|list| Self::list(list, default_role))
                    .unwrap_or_default(),
            )
            .collect()
    }

    pub(crate) fn read(item: &Json, default_role: &str) -> Self {
        let finish_reason =
            |object| named(object, &["finish_reason", "finishReason", "stop_reason"]);
        let mut message = item;
        while let Some(inner) = field(message, &["message", "kwargs", "data"])
            .or_else(|| field(message, &["content"]).filter(|inner| inner.get("parts").is_some()))
            .filter(|inner| inner.is_object())
        {
            message = inner;
        }
        let kind = named(message, &["type"]).unwrap_or_default();
        let role = match (named(message, &["role"]), kind.as_str()) {
            (Some(role), _) => role_name(&role).unwrap_or(default_role),
            (None, "function_call" | "reasoning") => "assistant",
            (None, "function_call_output") => "tool",
            (None, kind) => role_name(kind).unwrap_or(default_role),
        };
        let is_bare_part = field(message, &["role", "parts"]).is_none()
            && !kind.is_empty()
            && kind != "message"
            && role_name(&kind).is_none();
        let mut parts = if !message.is_object() || is_bare_part {
            Part::list(message)
        } else {
            parts(message, role)
        };
        if message["role"] == "thinking" {
            parts
                .iter_mut()
                .for_each(|part| part.kind = BlockKind::Reasoning);
        }
        Self {
            role: role.to_owned(),
            parts,
            finish_reason: finish_reason(item).or_else(|| finish_reason(message)),
        }
    }
}

fn parts(message: &Json, role: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    parts.extend(
        field(message, &["reasoning_content"])
            .map(|thought| Part::of(BlockKind::Reasoning, super::text(thought))),
    );
    let typed = field(message, &["parts", "contents"])
        .map(|list| Part::list(&opened(list)))
        .unwrap_or_default();
    let content = field(message, &["content", "text", "refusal"]);
    let has_typed_results = |content: &Json| {
        items(content)
            .iter()
            .any(|part| field(part, &["toolCallId", "tool_use_id"]).is_some())
    };
    let call_id = || named(message, &["tool_call_id", "toolCallId", "id"]);
    match content {
        Some(content) if role == "tool" && typed.is_empty() && !has_typed_results(content) => {
            parts.extend(Part::tool_result_of(content, call_id()))
        }
        Some(content) => parts.extend(
            Part::list(content)
                .into_iter()
                .filter(|part| !typed.contains(part)),
        ),
        None => {}
    }
    parts.extend(typed);
    // LangChain keeps the provider's own fields apart.
    let of_provider =
        |name| field(message, &["additional_kwargs"]).and_then(|own| field(own, &[name]));
    let legacy_call = field(message, &["function_call"])
        .or_else(|| of_provider("function_call"))
        .into_iter();
    let listed = field(message, &["tool_calls", "toolCalls"])
        .or_else(|| of_provider("tool_calls"))
        .map(opened)
        .unwrap_or_default();
    // OpenInference lists Anthropic's tool calls twice, and its first copy may be empty.
    parts.retain(|part| part.kind != BlockKind::ToolCall || part.name.is_some());
    let known: foldhash::HashSet<_> = parts
        .iter()
        .filter_map(|part| part.tool_call_id.clone())
        .collect();
    let calls = items(&listed)
        .iter()
        .chain(legacy_call)
        .map(Part::tool_call);
    parts.extend(calls.filter(|call| {
        call.tool_call_id
            .as_ref()
            .is_none_or(|id| !known.contains(id))
    }));
    parts.retain(|part| {
        !part.text.trim().is_empty() || !matches!(part.kind, BlockKind::Text | BlockKind::Reasoning)
    });
    parts
}

/// Roles are metadata, so only known ones are kept.
fn role_name(raw: &str) -> Option<&'static str> {
    let raw = raw.to_lowercase();
    let raw = raw
        .trim_start_matches("messagerole.")
        .trim_end_matches("chunk")
        .trim_end_matches("message");
    Some(match raw {
        "system" => "system",
        "developer" => "developer",
        "user" | "human" => "user",
        "assistant" | "ai" | "model" | "bot" | "chatbot" => "assistant",
        "tool" | "function" => "tool",
        _ => return None,
    })
}
