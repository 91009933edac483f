//! A version of a prompt.

use serde_json::{Value as Json, json};
use tellwhy_prompts::{
    ChatMessage, Definition, ImportedVersion, PromptExtras, from_plain, literal,
};

use crate::settings::take_known;
use crate::{Fault, Row};

/// In an f-string, `{name}` is a variable, and a doubled brace is a brace.
fn from_f_string(mut text: &str) -> String {
    let mut written = String::new();
    while let Some(brace) = text.find(['{', '}']) {
        let (before, rest) = text.split_at(brace);
        let name = rest[1..]
            .split_once('}')
            .map(|(name, _)| name)
            .filter(|name| rest.starts_with('{') && !name.is_empty() && !name.contains('{'));
        let (piece, length) = match name {
            _ if rest.starts_with("{{") || rest.starts_with("}}") => (literal(&rest[..1]), 2),
            Some(name) => (from_plain(&format!("{{{{{name}}}}}")), name.len() + 2),
            None => (literal(&rest[..1]), 1),
        };
        written.extend([before, &piece]);
        text = &rest[length..];
    }
    written + text
}

fn message(given: Row, template: fn(&str) -> String) -> Vec<ChatMessage> {
    let role = given.text("role");
    let of_type = |kind: &'static str| {
        given
            .rows("content")
            .filter(move |part| part.0["type"] == kind)
    };
    let text = given.0["content"].as_str().map_or_else(
        || {
            of_type("text")
                .filter_map(|part| part.text("text"))
                .collect()
        },
        str::to_owned,
    );
    let call = |part: Row| json!({ "id": part.0["tool_call_id"], "type": "function", "function": part.0["tool_call"] });
    let calls: Vec<_> = of_type("tool_call").map(call).collect();
    let results = of_type("tool_result").map(|part| ChatMessage {
        role: Some("tool".into()),
        content: literal(&part.text("toolresult").unwrap_or_default()).into(),
        tool_call_id: part.text("toolcallid"),
        ..ChatMessage::default()
    });
    let mut messages: Vec<_> = results.collect();
    if messages.is_empty() || !text.is_empty() {
        messages.push(ChatMessage {
            role,
            content: template(&text).into(),
            tool_calls: (!calls.is_empty()).then_some(calls),
            ..ChatMessage::default()
        });
    }
    messages
}

pub fn prompt_version(row: Row) -> Result<ImportedVersion, Fault> {
    let template = match row.text("templateformat").as_deref() {
        Some("F_STRING") => from_f_string,
        Some("NONE") => literal,
        _ if ["{{#", "{{^", "{{{", "{{&"]
            .iter()
            .any(|tag| row.0["template"].to_string().contains(tag)) =>
        {
            return Err("it has a Mustache section or another tag that is no plain variable; add it with `tellwhy prompts add`, in tellwhy's template language".into());
        }
        _ => from_plain,
    };
    let text = row
        .row("template")
        .get("template")
        .map(|text| json!({ "role": "user", "content": text }));
    let messages = row
        .row("template")
        .rows("messages")
        .chain(text.as_ref().map(Row));
    let mut definition = Definition {
        messages: messages
            .flat_map(|given| message(given, template))
            .collect(),
        ..Definition::default()
    };
    if definition.messages.is_empty() {
        return Err("it has no messages".into());
    }
    let parameters = &row.0["invocation_parameters"];
    let mut settings = parameters[parameters["type"].as_str().unwrap_or_default()]
        .as_object()
        .cloned()
        .unwrap_or_default();
    for (theirs, ours) in [
        ("max_completion_tokens", "max_tokens"),
        ("max_output_tokens", "max_tokens"),
        ("stop_sequences", "stop"),
    ] {
        if let Some(value) = settings.shift_remove(theirs) {
            settings.insert(ours.into(), value);
        }
    }
    let choice = &row.0["tools"]["tool_choice"];
    let choice = match choice["type"].as_str() {
        Some("none") => json!("none"),
        Some("one_or_more") => json!("required"),
        Some("specific_function") => {
            json!({ "type": "function", "function": { "name": choice["function_name"] } })
        }
        _ => Json::Null,
    };
    let others = [
        ("model", &row.0["model_name"]),
        ("tools", &row.0["tools"]["tools"]),
        ("response_format", &row.0["response_format"]),
        ("tool_choice", &choice),
    ];
    settings.extend(
        others
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name.to_owned(), value.clone())),
    );
    take_known(&mut definition, &mut settings);
    Ok(ImportedVersion {
        definition,
        extras: PromptExtras {
            config: Some(settings).filter(|left| !left.is_empty()).into(),
            tags: Vec::new(),
            is_text: text.is_some(),
        },
        message: row.text("description"),
        ..ImportedVersion::default()
    })
}
