//! Money belongs to the time of its call, which in a long trace may be days after the trace began.

use tellwhy_model::Condition;

use super::Reader;
use crate::Result;
use crate::engine::QueryContext;

/// The calls that a filter finds: those made within its times, in the traces that the rest of it
/// finds.
pub(super) struct Calls {
    /// Over `traces`: those that have such a call.
    pub traces: String,
    /// Over `spans`.
    pub spans: String,
    /// Over `judgements`.
    pub judgements: String,
    /// Whether every call of those traces is among them, so that a trace's own sums will do.
    pub are_whole_traces: bool,
}

impl Reader {
    pub(super) async fn calls(
        &self,
        context: &QueryContext,
        filter: &[Condition],
    ) -> Result<Calls> {
        let is_time = |condition: &Condition| {
            ["since", "until"]
                .iter()
                .any(|field| condition.field.eq_ignore_ascii_case(field))
        };
        let (times, others): (Vec<_>, Vec<_>) = filter.iter().cloned().partition(is_time);
        let among = self.chosen(context, &others).await?;
        let by_seq = if others.is_empty() {
            "true".into()
        } else {
            format!("seq IN (SELECT seq FROM traces WHERE {among})")
        };
        if times.is_empty() {
            return Ok(Calls {
                traces: among,
                spans: by_seq.clone(),
                judgements: by_seq,
                are_whole_traces: true,
            });
        }
        // Read once, so that an age such as `1d` is one moment in every query.
        let in_time = self.chosen(context, &times).await?;
        let at = |time: &str| in_time.replace("start_time", time);
        let [first, last] = ["first_billed", "last_billed"]
            .map(|column| format!("arrow_cast({column}, 'Timestamp(Nanosecond, Some(\"UTC\"))')"));
        let begins_in_time = at(&first);
        let may_straddle = format!(
            "first_billed < last_billed AND NOT ({begins_in_time} AND {}) AND {}",
            at(&last),
            in_time
                .replace("start_time >=", &format!("{last} >="))
                .replace("start_time <", &format!("{first} <"))
        );
        let are_whole_traces = context
            .seqs(&format!(
                "SELECT seq FROM traces WHERE {may_straddle} LIMIT 1"
            ))
            .await?
            .is_empty();
        let traces = match are_whole_traces {
            true => format!("{among} AND coalesce({begins_in_time}, false)"),
            false => format!(
                "{among} AND seq IN (SELECT seq FROM spans WHERE cost_basis IS NOT NULL AND {in_time})"
            ),
        };
        Ok(Calls {
            traces,
            spans: format!("{by_seq} AND {in_time}"),
            judgements: format!("{by_seq} AND {}", at("time")),
            are_whole_traces,
        })
    }
}
