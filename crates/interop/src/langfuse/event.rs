//! One event of a batch for `/ingestion`, the route of the clients from before OpenTelemetry.

use tellwhy_model::Fragment;

use super::observation::{observation_attributes, trace_attributes};
use super::{score, span_id, trace_id};
use crate::{Fault, ForeignScore, Row};

pub enum Event {
    Fragment(Fragment),
    /// An update that names only its observation. Its `trace_id` is a placeholder.
    Stray(Fragment),
    Score(ForeignScore),
    /// A client's own log.
    Ignored,
}

impl Event {
    /// Its `place` in the batch orders events of one millisecond. `now` stands in for a time that it lacks.
    pub fn read(event: Row, place: u64, now: u64) -> Result<Self, Fault> {
        let kind = event.needs("type")?;
        let body = event.row("body");
        let time = event.time("timestamp")?.unwrap_or(now);
        let (subject, action) = kind.rsplit_once('-').unwrap_or_default();
        let fragment = Fragment {
            is_update: action == "update",
            time: time.saturating_add(place),
            name: body.text("name"),
            ..Fragment::default()
        };
        match (subject, action) {
            ("sdk", "log") => Ok(Self::Ignored),
            ("score", "create") => Ok(Self::Score(score(body, Some(fragment.time))?)),
            ("trace", "create" | "update") => Ok(Self::Fragment(Fragment {
                trace_id: trace_id(&body.needs("id")?),
                span_id: Fragment::ROOT,
                start: body.time("timestamp")?,
                attributes: trace_attributes(body),
                ..fragment
            })),
            (
                "span" | "generation" | "event" | "observation" | "agent" | "tool" | "chain"
                | "retriever" | "evaluator" | "embedding" | "guardrail",
                "create" | "update",
            ) => {
                let (id, trace) = (body.needs("id")?, body.text("traceid"));
                // A client updates any kind of observation as a span.
                let kind = Some(subject.to_owned()).filter(|_| {
                    subject != "observation" && (subject, action) != ("span", "update")
                });
                let fragment = Fragment {
                    trace_id: trace_id(trace.as_ref().unwrap_or(&id)),
                    span_id: span_id(&id),
                    parent: body
                        .text("parentobservationid")
                        .map(|parent| span_id(&parent)),
                    start: body
                        .time("starttime")?
                        .or((!fragment.is_update).then_some(time)),
                    end: body.time("endtime")?,
                    attributes: observation_attributes(body, kind.or(body.text("type"))),
                    ..fragment
                };
                Ok(if trace.is_none() && fragment.is_update {
                    Self::Stray(fragment)
                } else {
                    Self::Fragment(fragment)
                })
            }
            _ => Err(
                "its `type` is not one that creates or updates a trace, an observation or a score"
                    .into(),
            ),
        }
    }
}
