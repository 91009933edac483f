//! Calls that come as log records, and that no span reports. Each is given a span, since only spans
//! are billed.
//!
//! Those spans are made anew whenever the trace is settled, so one gives way to the real span if
//! that comes later.

use std::collections::{HashMap, HashSet};

use tellwhy_model::{Attributes, LogRecord, Records, SpanId, SpanRecord, Value, sha256};

use crate::content::number;

/// The attribute that marks such a span.
const MARK: &str = "tellwhy.from_log";
/// The span that stands for the whole turn, where a coding agent's records name no span.
const TURN: SpanId = SpanId(*b"\xfflogturn");
/// A record and a span that agree on one of these are of one call.
const CALL_IDS: [&str; 4] = ["request_id", "gen_ai.response.id", "tool_use_id", "call_id"];

pub(crate) fn is_from_log(span: &SpanRecord) -> bool {
    span.attributes.get(MARK).is_some()
}

fn is_call(log: &LogRecord) -> bool {
    log.is_model_call()
        || matches!(
            &*log.name(),
            "claude_code.tool_result" | "codex.tool_result"
        )
}

pub(crate) fn add_spans(records: &mut Records) {
    if !records.logs.iter().any(is_call) {
        return;
    }
    records.spans.retain(|span| !is_from_log(span));
    let owners = owners(records);
    let calls = records
        .logs
        .iter()
        .zip(owners)
        .filter(|(log, owner)| owner.is_none() && is_call(log));
    let mut made: Vec<_> = calls.map(|(log, _)| span_of(log)).collect();
    let is_agent = |log: &&LogRecord| {
        log.span_id.is_none()
            && ["claude_code.", "codex."]
                .iter()
                .any(|agent| log.name().starts_with(agent))
    };
    if let Some(first) = records.logs.iter().find(is_agent) {
        let turn = turn_of(first, &made, &records.logs);
        made.iter_mut()
            .for_each(|span| _ = span.parent_span_id.get_or_insert(TURN));
        made.push(turn);
    }
    records.spans.extend(made);
    records.normalize();
}

/// For each log record, the span that it belongs to.
pub fn spans_of_logs(records: &Records) -> Vec<Option<SpanId>> {
    let made: HashSet<_> = records
        .spans
        .iter()
        .filter(|span| is_from_log(span))
        .map(|span| span.span_id)
        .collect();
    let each = records
        .logs
        .iter()
        .zip(owners(records))
        .map(|(log, owner)| {
            let own = (!made.is_empty() && is_call(log))
                .then(|| id_of(log))
                .filter(|id| made.contains(id));
            own.or(owner).or(log.span_id).or(made.get(&TURN).copied())
        });
    each.collect()
}

/// For each log record, the span that reports the same call. It need not be the one that the record
/// names: OpenLIT logs a stream under whichever span is open when it ends.
fn owners(records: &Records) -> Vec<Option<SpanId>> {
    if records.logs.is_empty() {
        return Vec::new();
    }
    let ids = |attributes: &'_ Attributes| -> Vec<(&str, Value)> {
        CALL_IDS
            .into_iter()
            .filter_map(|key| Some((key, attributes.get(key)?.clone())))
            .collect()
    };
    // The spans are in order of their start, so of a tool's span and its parts the tool's is first.
    let mut by_id = HashMap::<_, Vec<SpanId>>::new();
    let mut model_calls = HashSet::new();
    for span in &records.spans {
        ids(&span.attributes)
            .into_iter()
            .for_each(|id| by_id.entry(id).or_default().push(span.span_id));
        if ["gen_ai.", "llm."]
            .iter()
            .any(|prefix| span.attributes.under(prefix).next().is_some())
        {
            model_calls.insert(span.span_id);
        }
    }
    let mut calls_under = HashMap::<SpanId, usize>::new();
    records
        .logs
        .iter()
        .filter(|log| is_call(log))
        .filter_map(|log| log.span_id)
        .for_each(|span| *calls_under.entry(span).or_default() += 1);
    let present: HashSet<_> = records.spans.iter().map(|span| span.span_id).collect();

    let owner = |log: &LogRecord| {
        let name = log.name();
        let usable = |key: &str| name.contains("tool") == matches!(key, "tool_use_id" | "call_id");
        let same_call = ids(&log.attributes)
            .into_iter()
            .filter(|(key, _)| usable(key))
            .find_map(|id| {
                by_id
                    .get(&id)
                    .filter(|spans| id.0 != "gen_ai.response.id" || spans.len() == 1)?
                    .first()
                    .copied()
            });
        // OpenTelemetry's own event is about the span that it is under, unless that is the
        // application's and made several calls.
        let is_about = |span: &SpanId| {
            model_calls.contains(span)
                || (present.contains(span) && calls_under.get(span) == Some(&1))
        };
        same_call.or(log
            .span_id
            .filter(|span| name == "gen_ai.client.inference.operation.details" && is_about(span)))
    };
    records.logs.iter().map(owner).collect()
}

/// It is made from numbers and ids alone, since a span id is in the clear.
fn id_of(log: &LogRecord) -> SpanId {
    let numbers = log
        .attributes
        .iter()
        .filter(|(key, value)| matches!(value, Value::Int(_)) || CALL_IDS.contains(key));
    let identity = format!(
        "{:?} {} {} {:?}",
        log.span_id,
        log.time,
        log.observed_time,
        numbers.collect::<Vec<_>>()
    );
    SpanId(
        sha256(identity.as_bytes())
            .first_chunk()
            .copied()
            .unwrap_or_default(),
    )
}

/// A record is written when its call ends.
fn span_of(log: &LogRecord) -> SpanRecord {
    let milliseconds = log
        .attributes
        .get("duration_ms")
        .and_then(|duration| number(&duration.to_json()));
    let mut attributes = log.attributes.clone();
    attributes.edit(|entries| entries.push((MARK.into(), Value::Bool(true))));
    let name = log.name();
    // A span's name is in the clear, and an event's may be any text.
    let is_known = ["claude_code.", "codex.", "gen_ai."]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        && !name.contains(' ');
    SpanRecord {
        trace_id: log.trace_id,
        span_id: id_of(log),
        parent_span_id: log.span_id,
        name: if is_known {
            name.into_owned()
        } else {
            "model call".into()
        },
        start: log
            .best_time()
            .saturating_sub((milliseconds.unwrap_or(0.0) * 1e6) as u64),
        end: log.best_time(),
        attributes,
        origin: log.origin.clone(),
        ..SpanRecord::default()
    }
}

fn turn_of(first: &LogRecord, calls: &[SpanRecord], logs: &[LogRecord]) -> SpanRecord {
    let times = || {
        logs.iter()
            .map(LogRecord::best_time)
            .chain(calls.iter().map(|call| call.start))
    };
    let shared = ["session.id", "conversation.id", "user.id"].into_iter();
    let shared =
        shared.filter_map(|key| Some((key.to_owned(), first.attributes.get(key)?.clone())));
    SpanRecord {
        trace_id: first.trace_id,
        span_id: TURN,
        name: if first.name().starts_with("codex.") {
            "codex.conversation"
        } else {
            "claude_code.interaction"
        }
        .into(),
        start: times().min().unwrap_or_default(),
        end: times().max().unwrap_or_default(),
        attributes: Attributes::new(shared.chain([(MARK.into(), Value::Bool(true))]).collect()),
        origin: first.origin.clone(),
        ..SpanRecord::default()
    }
}
