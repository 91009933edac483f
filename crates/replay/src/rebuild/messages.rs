//! Recorded messages, as a provider takes them.

use std::collections::VecDeque;

use tellwhy_model::BlockKind;
use tellwhy_providers::{Media, Message, Part, Reply, Role, ToolCall};
use tellwhy_settle as recorded;

use crate::Unreplayable;

/// Each message with its number among the recorded ones. Earlier reasoning is left out, since providers take it back
/// only with a signature that no library records.
pub(crate) fn messages(all: &[recorded::Message]) -> Result<Vec<(usize, Message)>, Unreplayable> {
    let mut messages = Vec::new();
    let mut unanswered = VecDeque::new();
    for (number, message) in all.iter().enumerate() {
        let mut parts = Vec::new();
        for (place, part) in message.parts.iter().enumerate() {
            let text = part.text.clone();
            match part.kind {
                BlockKind::Reasoning | BlockKind::ToolSchema => {}
                BlockKind::Text | BlockKind::Label => parts.push(Part::Text(text)),
                BlockKind::Image | BlockKind::Audio | BlockKind::File => {
                    parts.push(Part::Media(media(part).ok_or(Unreplayable::NoMedia)?))
                }
                BlockKind::ToolCall => {
                    let call = tool_call(part, number, place);
                    unanswered.push_back(call.id.clone());
                    parts.push(Part::ToolCall(call));
                }
                BlockKind::ToolResult => add_result(part, &mut unanswered, &mut parts)?,
            }
        }
        let role = match message.role.as_str() {
            "system" => Role::System,
            "developer" => Role::Developer,
            "assistant" => Role::Assistant,
            "tool" => Role::Tool,
            _ => Role::User,
        };
        let is_calls = parts.iter().all(|part| matches!(part, Part::ToolCall(_)));
        match messages.last_mut() {
            _ if parts.is_empty() => {}
            // The Responses API lists each call of one turn apart, and other APIs refuse that.
            Some((
                _,
                Message {
                    role: Role::Assistant,
                    parts: earlier,
                },
            )) if is_calls => earlier.extend(parts),
            _ => messages.push((number, Message { role, parts })),
        }
    }
    // A provider refuses a call that has no result.
    if unanswered.is_empty() {
        Ok(messages)
    } else {
        Err(Unreplayable::BrokenToolTurn)
    }
}

/// Gemini's calls have no ids, so a result with none answers the earliest open call.
fn add_result(
    result: &recorded::Part,
    unanswered: &mut VecDeque<String>,
    parts: &mut Vec<Part>,
) -> Result<(), Unreplayable> {
    let own_id = result.tool_call_id.as_ref();
    if let Some(Part::ToolResult { id, content }) = parts.last_mut()
        && (Some(&*id) == own_id || unanswered.is_empty())
    {
        content.extend(["\n", &result.text]);
        return Ok(());
    }
    let place = unanswered.iter().position(|id| Some(id) == own_id);
    let id = unanswered.remove(place.unwrap_or(0));
    parts.push(Part::ToolResult {
        id: id.ok_or(Unreplayable::BrokenToolTurn)?,
        content: result.text.clone(),
    });
    Ok(())
}

fn tool_call(part: &recorded::Part, message: usize, place: usize) -> ToolCall {
    ToolCall {
        id: part
            .tool_call_id
            .clone()
            .unwrap_or_else(|| format!("call_{message}_{place}")),
        name: part.name.clone().unwrap_or_default(),
        arguments: if part.text.is_empty() {
            "{}"
        } else {
            &part.text
        }
        .to_owned(),
    }
}

/// `None` where the library left a placeholder, or the id of a file at the provider.
fn media(part: &recorded::Part) -> Option<Media> {
    let text = part.text.trim();
    let is_address = ["http://", "https://", "gs://"]
        .iter()
        .any(|scheme| text.starts_with(scheme));
    let data = text
        .split_once(";base64,")
        .filter(|_| !is_address)
        .map_or(text, |(_, data)| data);
    let is_base64 = data.len() >= 48
        && data
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+/-_=\r\n".contains(&byte));
    // Some libraries leave the type out. These are the first bytes of each kind of file, in base64.
    let by_signature = [
        ("/9j/", "image/jpeg"),
        ("R0lG", "image/gif"),
        ("JVBE", "application/pdf"),
    ]
    .into_iter()
    .find(|(beginning, _)| data.starts_with(beginning));
    let by_kind = match part.kind {
        BlockKind::Image => "image/png",
        BlockKind::Audio => "audio/wav",
        _ => "application/pdf",
    };
    let guessed = by_signature.map_or(by_kind, |(_, media_type)| media_type);
    (is_address || is_base64).then(|| Media {
        kind: part.kind,
        media_type: part.name.clone().unwrap_or_else(|| guessed.to_owned()),
        // Gemini's clients write the URL-safe alphabet, which other providers refuse.
        data: if is_address {
            data.to_owned()
        } else {
            data.replace('-', "+").replace('_', "/")
        },
        is_inline: !is_address,
    })
}

/// Of several choices, the first. The Responses API's calls are each a message.
pub(crate) fn reply(output: &[recorded::Message]) -> Reply {
    let of_kind = |message: &'_ recorded::Message, kind| {
        let parts = message.parts.iter().filter(move |part| part.kind == kind);
        parts.cloned().collect::<Vec<_>>()
    };
    let mut said = output
        .iter()
        .map(|message| of_kind(message, BlockKind::Text));
    let said = said.find(|parts| !parts.is_empty()).unwrap_or_default();
    let calls = output
        .iter()
        .flat_map(|message| of_kind(message, BlockKind::ToolCall));
    Reply {
        text: said.into_iter().map(|part| part.text).collect(),
        tool_calls: calls
            .enumerate()
            .map(|(place, part)| tool_call(&part, 0, place))
            .collect(),
        ..Reply::default()
    }
}
