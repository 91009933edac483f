//! Records without their text, for those who may not have it.

use std::collections::BTreeSet;
use std::sync::Arc;

use tellwhy_model::{Attributes, Event, LogRecord, Origin, Records, SpanId, SpanRecord, Value};

use super::NO_TEXT;
use super::metadata::is_text;

/// Leaves out every attribute that is text. `metadata_keys` are the project's own.
pub fn remove_text(records: &mut Records, metadata_keys: &BTreeSet<String>) {
    super::move_text_out_of_names(records);
    let strip = |attributes: &mut Attributes| {
        attributes
            .edit(|entries| entries.retain(|(key, value)| !is_text(key, value, metadata_keys)));
    };
    records.edit_origins(|origin| in_origin(origin, &strip));
    records
        .spans
        .iter_mut()
        .for_each(|span| in_span(span, &strip));
    records.logs.iter_mut().for_each(|log| in_log(log, &strip));
}

/// Puts a mark in place of the text of some records.
pub fn erase_text(
    records: &mut Records,
    is_erased_span: impl Fn(SpanId) -> bool,
    is_erased_log: impl Fn(&LogRecord) -> bool,
    metadata_keys: &BTreeSet<String>,
) {
    let mark = |attributes: &mut Attributes| {
        let texts = attributes
            .iter_mut()
            .filter(|(key, value)| is_text(key, value, metadata_keys));
        texts.for_each(|(_, value)| *value = NO_TEXT.into());
    };
    for span in records
        .spans
        .iter_mut()
        .filter(|span| is_erased_span(span.span_id))
    {
        in_origin(Arc::make_mut(&mut span.origin), &mark);
        in_span(span, &mark);
    }
    for log in records.logs.iter_mut().filter(|log| is_erased_log(log)) {
        in_origin(Arc::make_mut(&mut log.origin), &mark);
        in_log(log, &mark);
    }
}

fn in_origin(origin: &mut Origin, edit: &impl Fn(&mut Attributes)) {
    edit(&mut origin.resource);
    edit(&mut origin.scope_attributes);
}

fn in_span(span: &mut SpanRecord, edit: &impl Fn(&mut Attributes)) {
    edit(&mut span.attributes);
    span.status_message.clear();
    span.trace_state.clear();
    for Event {
        name, attributes, ..
    } in &mut span.events
    {
        keep_if_identifier(name);
        edit(attributes);
    }
    for link in &mut span.links {
        link.trace_state.clear();
        edit(&mut link.attributes);
    }
}

fn in_log(log: &mut LogRecord, edit: &impl Fn(&mut Attributes)) {
    keep_if_identifier(&mut log.event_name);
    log.body = Value::Null;
    edit(&mut log.attributes);
}

/// Loggers put their whole message in an event's name.
fn keep_if_identifier(name: &mut String) {
    if !name.is_empty() && name != "exception" && !name.starts_with("gen_ai.") {
        NO_TEXT.clone_into(name);
    }
}
