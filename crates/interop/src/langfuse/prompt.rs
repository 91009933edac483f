//! A prompt's version, to and from ours. What a client stores comes back as it was.

use serde_json::{Value as Json, json};
use tellwhy_prompts::{
    ChatMessage, Definition, ImportedVersion, PromptExtras, from_plain, to_plain,
};

use crate::settings::take_known;
use crate::{Fault, Row};

fn message(given: Row) -> ChatMessage {
    if given.text("type").as_deref() == Some("placeholder") {
        return ChatMessage {
            placeholder: given.text("name"),
            ..ChatMessage::default()
        };
    }
    let mut message = serde_json::from_value::<ChatMessage>(given.0.clone()).unwrap_or_default();
    message
        .templates()
        .into_iter()
        .for_each(|text| *text = from_plain(text));
    message
}

pub fn prompt_version(row: Row) -> Result<ImportedVersion, Fault> {
    let (messages, is_text) = match &row.0["prompt"] {
        Json::String(text) => (
            vec![message(Row(&json!({ "role": "user", "content": text })))],
            true,
        ),
        Json::Array(messages) if !messages.is_empty() => {
            (messages.iter().map(Row).map(message).collect(), false)
        }
        _ => return Err("its `prompt` is text, or a list of messages".into()),
    };
    let mut definition = Definition {
        messages,
        ..Definition::default()
    };
    let mut config = row.0["config"].clone();
    if let Some(settings) = config.as_object_mut() {
        take_known(&mut definition, settings);
    }
    let texts =
        |name: &str| serde_json::from_value::<Vec<String>>(row.0[name].clone()).unwrap_or_default();
    let mut labels = texts("labels");
    labels.retain(|label| label != "latest");
    labels.extend((row.0["isActive"] == true).then(|| "production".to_owned()));
    Ok(ImportedVersion {
        definition,
        extras: PromptExtras {
            config,
            tags: texts("tags"),
            is_text,
        },
        message: row.text("commitmessage"),
        time: row.moment("createdat"),
        author: None,
        labels,
    })
}

/// With the model and the parameters as they are now, which may have been edited here.
pub fn served_config(definition: &Definition, extras: &PromptExtras) -> Json {
    let own = [
        (
            "model",
            Some(json!(definition.model)).filter(|model| model != ""),
        ),
        (
            "tools",
            (!definition.tools.is_empty()).then(|| json!(definition.tools)),
        ),
        ("response_format", definition.response_format.clone()),
    ];
    let own = own
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value?)));
    let mut config = if extras.config.is_null() {
        json!({})
    } else {
        extras.config.clone()
    };
    if let Some(settings) = config.as_object_mut() {
        settings.extend(own.chain(definition.parameters.clone()));
    }
    config
}

/// Text, or a list of messages.
pub fn served_prompt(definition: &Definition, extras: &PromptExtras) -> Result<Json, Fault> {
    let mut messages = Vec::new();
    for mut message in definition.messages.iter().cloned() {
        for text in message.templates() {
            *text = to_plain(text).ok_or(
                "it has a condition, a loop or a filter, which Langfuse's clients cannot fill in",
            )?;
        }
        let parts = message.content.as_array();
        if let Some(text) = parts.and_then(|parts| {
            parts
                .iter()
                .map(|part| part["text"].as_str())
                .collect::<Option<String>>()
        }) {
            message.content = text.into();
        }
        messages.push(match &message.placeholder {
            Some(name) => json!({ "type": "placeholder", "name": name }),
            None if message.content.is_string() => json!(message),
            None => {
                return Err(
                    "it has a message that is not only text, which Langfuse's clients cannot take"
                        .into(),
                );
            }
        });
    }
    Ok(match &messages[..] {
        [only] if extras.is_text && only["content"].is_string() => only["content"].clone(),
        _ => messages.into(),
    })
}
