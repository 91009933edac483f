//! OpenTelemetry's older form, in which each message is a log record or a span event of its own.

use serde_json::Value as Json;
use tellwhy_model::Value;

use super::parsed::fill_list;
use super::raw::Happening;
use super::{ParsedSpan, RawSpan};
use crate::content::{Message, opened};

/// In the order that they are given when their times are equal.
const INPUT_EVENTS: &[(&str, &str)] = &[
    ("gen_ai.system.message", "system"),
    ("gen_ai.user.message", "user"),
    ("gen_ai.assistant.message", "assistant"),
    ("gen_ai.tool.message", "tool"),
];

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    fill_list(&mut parsed.input, || {
        let mut messages = Vec::new();
        for event in &raw.events {
            if let Some(rank) = INPUT_EVENTS
                .iter()
                .position(|(name, _)| event.name == *name)
            {
                // A span's own events are in order already.
                let order = (event.time, if event.body.is_some() { rank } else { 0 });
                messages.push((order, Message::read(&payload(event), INPUT_EVENTS[rank].1)));
            }
        }
        messages.sort_by_key(|(order, _)| *order);
        Some(
            messages
                .into_iter()
                .map(|(_, message)| message)
                .filter(|message| !message.parts.is_empty())
                .collect(),
        )
    });
    fill_list(&mut parsed.output, || {
        let choices = raw
            .events
            .iter()
            .filter(|event| event.name == "gen_ai.choice");
        Some(
            choices
                .map(|event| Message::read(&payload(event), "assistant"))
                .collect(),
        )
    });
}

/// The message is the body of a log record, or one attribute of an event, or all of them.
fn payload(event: &Happening) -> Json {
    let whole = event
        .body
        .filter(|body| **body != Value::Null)
        .or_else(|| event.attributes.get("gen_ai.event.content"))
        .or_else(|| event.attributes.get("event.body"));
    let mut payload = whole.map_or_else(
        || event.attributes.to_json().into(),
        |whole| opened(&whole.to_json()).into_owned(),
    );
    // What Google writes when it is not to record text.
    if payload["content"] == "<elided>" {
        payload["content"] = Json::Null;
    }
    if let Some(message) = payload.get_mut("message") {
        *message = match opened(message).into_owned() {
            object @ Json::Object(_) => object,
            content => serde_json::json!({ "content": content }),
        };
    }
    payload
}
