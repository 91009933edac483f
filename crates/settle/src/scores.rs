//! Scores that were sent: on a span, in its events, or as log records, which is also how the API
//! and the judge add theirs.

use serde_json::Value as Json;
use tellwhy_model::{
    Attributes, JudgeStatus, Judgement, LogRecord, Score, SpanRecord, Time, Trace, Usage,
    score_keys as key,
};
use tellwhy_model::{Records, TraceId, sha256};

use crate::text::{NO_TEXT, PieceInterner};
use crate::{content, tenancy};

/// A session's scores are kept as the log records of a trace with no spans, whose id comes from the
/// session's. Two tenants' sessions may have one name, so what a tenant's own key sends is apart.
pub fn address_session_scores(records: &mut Records) {
    for log in &mut records.logs {
        if let Some(session) = log.scored_session() {
            let tenant = log.origin.bound_tenant().unwrap_or_default();
            let digest = sha256(format!("session\0{session}\0{tenant}").as_bytes());
            log.trace_id = TraceId(digest.first_chunk().copied().unwrap_or_default());
        }
    }
}

pub(crate) fn of_span(record: &SpanRecord, interner: &mut PieceInterner) -> Vec<Score> {
    let events = record.events.iter().map(|event| &event.attributes);
    let scores = std::iter::once(&record.attributes)
        .chain(events)
        .filter_map(|attributes| score(attributes, interner));
    scores.filter(|score| !score.is_withdrawal).collect()
}

pub(crate) fn add_logged(
    trace: &mut Trace,
    logs: &[LogRecord],
    erased: &[Score],
    interner: &mut PieceInterner,
) {
    let logs: Vec<_> = logs
        .iter()
        .filter(|log| log.is_score() && tenancy::may_score(trace, &log.origin))
        .collect();
    let mut earlier = foldhash::HashMap::<_, Vec<Score>>::default();
    for score in erased {
        let key = (score.time, score.span_id, Some(score.name.clone()));
        earlier.entry(key).or_default().push(Score {
            reason: None,
            ..score.clone()
        });
    }
    for log in logs {
        let time = Time::from_otlp(log.best_time());
        if log
            .attributes
            .iter()
            .any(|(_, value)| value.as_str() == Some(NO_TEXT))
        {
            // Its id, and perhaps its value, were text.
            let key = (time, log.span_id, name(&log.attributes, key::NAME));
            trace
                .scores
                .extend(earlier.remove(&key).unwrap_or_default());
        } else {
            let score = score(&log.attributes, interner);
            let session_id = log.scored_session();
            trace.scores.extend(score.map(|score| Score {
                span_id: log.span_id,
                session_id,
                time,
                ..score
            }));
        }
        trace.judgements.extend(judgement(&log.attributes, time));
    }
    put_in_order(trace);
}

/// Also drops what was sent again: the same record, or the same score under the same id.
pub(crate) fn put_in_order(trace: &mut Trace) {
    let content = |score: &Score| {
        format!(
            "{:?}",
            Score {
                time: Time::default(),
                reason: None,
                ..score.clone()
            }
        )
    };
    trace
        .scores
        .sort_by_cached_key(|score| (score.time, content(score)));
    let mut seen = foldhash::HashSet::default();
    let mut latest = foldhash::HashMap::default();
    trace.scores.retain(|score| {
        if score.stands_alone {
            // It may be changed, and changed back.
            let now = (content(score), score.reason.map(|reason| reason.hash));
            return latest.insert(score.id.clone(), now.clone()) != Some(now);
        }
        seen.insert((
            content(score),
            score
                .id
                .is_none()
                .then(|| (score.time, score.reason.map(|reason| reason.hash))),
        ))
    });
    trace
        .judgements
        .sort_by_cached_key(|made| (made.time, made.rubric_id.clone(), made.status));
    trace
        .judgements
        .dedup_by_key(|made| (made.time, made.rubric_id.clone(), made.status));
}

fn name(attributes: &Attributes, key: &str) -> Option<String> {
    content::name(&attributes.get(key)?.to_json())
}

fn number(attributes: &Attributes, key: &str) -> Option<f64> {
    match attributes.get(key)?.to_json() {
        Json::Bool(flag) => Some(flag.into()),
        // A sum of such numbers cannot overflow.
        other => content::number(&other).filter(|number| number.abs() < 1e15),
    }
}

fn weight(attributes: &Attributes) -> Option<f64> {
    number(attributes, key::WEIGHT).filter(|weight| *weight > 0.0)
}

/// An evaluation that failed has neither a value nor a label, and is no score.
fn score(attributes: &Attributes, interner: &mut PieceInterner) -> Option<Score> {
    let named = name(attributes, key::NAME)?;
    let value = number(attributes, key::VALUE);
    let label = name(attributes, key::LABEL);
    let is_withdrawal = number(attributes, key::WITHDRAW) == Some(1.0);
    (value.is_some() || label.is_some() || is_withdrawal).then(|| Score {
        author: name(attributes, key::AUTHOR),
        is_withdrawal,
        stands_alone: number(attributes, key::STANDS_ALONE) == Some(1.0),
        name: named,
        source: name(attributes, key::SOURCE)
            .filter(|source| source != Score::SIGNAL)
            .unwrap_or_else(|| "span".into()),
        value,
        label,
        rubric_id: name(attributes, key::RUBRIC_ID),
        rubric_time: name(attributes, key::RUBRIC_TIME),
        threshold: number(attributes, key::THRESHOLD),
        judge_model_id: name(attributes, key::JUDGE),
        reason: attributes
            .get(key::REASON)
            .map(|reason| interner.searchable(&reason.to_text())),
        weight: weight(attributes),
        id: attributes
            .get(key::ID)
            .map(|id| interner.exact(&id.to_text()).hash.to_string()),
        ..Score::default()
    })
}

fn judgement(attributes: &Attributes, time: Time) -> Option<Judgement> {
    let count = |key| number(attributes, key).map(|count| count as u64);
    let usage = count(key::INPUT_TOKENS).map(|input| Usage {
        input,
        cache_read: count(key::CACHED_TOKENS).unwrap_or(0).min(input),
        output: count(key::OUTPUT_TOKENS).unwrap_or(0),
        ..Usage::default()
    });
    Some(Judgement {
        time,
        status: JudgeStatus::named(&name(attributes, key::STATUS)?)?,
        name: name(attributes, key::NAME)?,
        rubric_id: name(attributes, key::RUBRIC_ID),
        judge_model_id: name(attributes, key::JUDGE),
        provider: name(attributes, key::PROVIDER),
        host: name(attributes, key::HOST),
        weight: weight(attributes),
        usage,
        cost: None,
    })
}
