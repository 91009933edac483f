//! Spans that come as [`Fragment`]s. They are made anew whenever the trace is settled, and give way to a whole span.

use std::collections::{BTreeMap, HashSet};

use tellwhy_model::{Attributes, Fragment, LogRecord, Records, SpanId, SpanRecord, Value};

use crate::NO_TEXT;

const MARK: &str = "tellwhy.from_fragments";

/// The numbers under each of these make sense only together, so an update replaces them all.
const WHOLES: [&str; 2] = [
    "langfuse.observation.usage_details.",
    "langfuse.observation.cost_details.",
];

pub(crate) fn is_joined(span: &SpanRecord) -> bool {
    span.attributes.get(MARK).is_some()
}

pub(crate) fn add_spans(records: &mut Records) {
    let mut of_spans = BTreeMap::<SpanId, Vec<Fragment>>::new();
    for fragment in records.logs.iter().filter_map(Fragment::of_log) {
        of_spans.entry(fragment.span_id).or_default().push(fragment);
    }
    if of_spans.is_empty() {
        return;
    }
    records
        .spans
        .retain(|span| !(is_joined(span) && of_spans.contains_key(&span.span_id)));
    // What came live is added to an imported copy, which is kept as a fragment from now on.
    let is_added_to =
        |span: &mut SpanRecord| span.origin.is_imported() && of_spans.contains_key(&span.span_id);
    for copy in records
        .spans
        .extract_if(.., is_added_to)
        .map(as_fragment)
        .collect::<Vec<_>>()
    {
        of_spans.entry(copy.span_id).or_default().push(copy.clone());
        records.logs.push(copy.into_log());
    }
    for whole in &records.spans {
        of_spans.remove(&whole.span_id);
    }
    let root = of_spans.remove(&Fragment::ROOT).map(joined);
    records.spans.extend(of_spans.into_values().map(joined));
    if let Some(root) = root {
        match own_root(&root, &mut records.spans) {
            Some(own) => add_to(own, root),
            None => {
                let root = above(root, &mut records.spans);
                records.spans.push(root);
            }
        }
    }
    records.normalize();
}

/// The stored fragments of the spans that the new records add to.
pub(crate) fn earlier(stored: &Records, new: &Records) -> Vec<LogRecord> {
    let added_to = new
        .logs
        .iter()
        .filter(|log| log.is_fragment())
        .map(|log| log.span_id);
    let mut wanted: HashSet<_> = added_to.collect();
    wanted.extend((!wanted.is_empty() || !new.spans.is_empty()).then_some(Some(Fragment::ROOT)));
    let earlier = stored
        .logs
        .iter()
        .filter(|log| log.is_fragment() && wanted.contains(&log.span_id));
    earlier.cloned().collect()
}

fn as_fragment(span: SpanRecord) -> Fragment {
    Fragment {
        trace_id: span.trace_id,
        span_id: span.span_id,
        is_update: false,
        time: span.start,
        name: Some(span.name),
        parent: span.parent_span_id,
        start: Some(span.start),
        end: Some(span.end),
        attributes: span
            .attributes
            .iter()
            .map(|(key, value)| (key.to_owned(), value.clone()))
            .collect(),
        origin: span.origin,
    }
}

fn joined(mut fragments: Vec<Fragment>) -> SpanRecord {
    let is_live = |fragment: &Fragment| !fragment.origin.is_imported();
    // A call that came live keeps its own cost.
    if fragments.iter().any(|fragment| {
        is_live(fragment) && !fragment.is_update && fragment.span_id != Fragment::ROOT
    }) {
        fragments.retain(is_live);
    }
    fragments.sort_by_key(|fragment| (is_live(fragment), fragment.is_update, fragment.time));
    let first_time = fragments.iter().map(|fragment| fragment.time).min();
    let mut span = SpanRecord::default();
    let (mut start, mut end) = (None, None);
    let mut attributes = BTreeMap::from([(MARK.to_owned(), Value::Bool(true))]);
    for fragment in fragments {
        (span.trace_id, span.span_id) = (fragment.trace_id, fragment.span_id);
        span.name = fragment.name.unwrap_or(span.name);
        span.parent_span_id = fragment.parent.or(span.parent_span_id);
        (start, end) = (fragment.start.or(start), fragment.end.or(end));
        span.origin = fragment.origin;
        for group in WHOLES {
            if fragment
                .attributes
                .iter()
                .any(|(key, _)| key.starts_with(group))
            {
                attributes.retain(|key, _| !key.starts_with(group));
            }
        }
        for (key, value) in fragment.attributes {
            match (attributes.get_mut(&key), value) {
                (Some(_), gone) if gone.as_str() == Some(NO_TEXT) => {}
                // The only lists are of tags, which add up.
                (Some(Value::Array(tags)), Value::Array(more)) => {
                    tags.extend(more);
                    tags.sort();
                    tags.dedup();
                }
                (_, value) => _ = attributes.insert(key, value),
            }
        }
    }
    attributes.retain(|_, value| value.as_str() != Some(NO_TEXT));
    span.start = start.or(end).or(first_time).unwrap_or_default();
    span.end = end.unwrap_or_default().max(span.start);
    span.attributes = Attributes::new(attributes.into_iter().collect());
    span
}

/// A trace that came by OpenTelemetry has a root already, whose name it bears.
fn own_root<'a>(described: &SpanRecord, spans: &'a mut [SpanRecord]) -> Option<&'a mut SpanRecord> {
    let mut tops = spans.iter_mut().filter(|span| {
        span.parent_span_id
            .is_none_or(|parent| parent == Fragment::ROOT)
    });
    let only = tops.next().filter(|_| tops.next().is_none())?;
    let has_its_name = described.name.is_empty() || described.name == only.name;
    (has_its_name && only.parent_span_id.is_none() && !is_joined(only)).then_some(only)
}

fn add_to(root: &mut SpanRecord, described: SpanRecord) {
    let is_wanted = |key: &str| {
        key != MARK && (key.starts_with("langfuse.trace.") || root.attributes.get(key).is_none())
    };
    let more: Vec<_> = described
        .attributes
        .iter()
        .filter(|(key, _)| is_wanted(key))
        .collect();
    root.attributes.edit(|entries| {
        entries.extend(
            more.into_iter()
                .map(|(key, value)| (key.to_owned(), value.clone())),
        )
    });
}

/// Puts the spans that have no parent under the root, which lasts as long as they all do, and fails if the last of them does.
fn above(mut root: SpanRecord, spans: &mut [SpanRecord]) -> SpanRecord {
    for span in spans.iter_mut() {
        span.parent_span_id.get_or_insert(Fragment::ROOT);
    }
    // The trace's own time may be only when it was described.
    if let Some((start, end)) = spans
        .iter()
        .map(|span| span.start)
        .min()
        .zip(spans.iter().map(|span| span.end).max())
    {
        (root.start, root.end) = (root.start.min(start), end);
    }
    let tops = || {
        spans
            .iter()
            .filter(|span| span.parent_span_id == Some(Fragment::ROOT))
    };
    if let Some(first) = tops().min_by_key(|span| (span.start, span.span_id)) {
        if root.name.is_empty() {
            root.name.clone_from(&first.name);
        }
        if root.origin.resource.get("service.name").is_none()
            && root.origin.bound_tenant() == first.origin.bound_tenant()
            && (root.origin.is_imported() || !first.origin.is_imported())
        {
            root.origin = first.origin.clone();
        }
    }
    if let Some(last) = tops().max_by_key(|span| (span.end, span.span_id)) {
        let level = last.attributes.get("langfuse.observation.level");
        if last.status_code == SpanRecord::STATUS_ERROR
            || level.and_then(Value::as_str) == Some("ERROR")
        {
            root.status_code = SpanRecord::STATUS_ERROR;
        }
    }
    root
}
