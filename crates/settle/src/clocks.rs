//! Spans whose clocks cannot be right. Left as they came, they would date their trace, order its
//! release and choose its prices. Their records keep the times that were sent.

use tellwhy_model::{Clock, Span, SpanRecord, Time, Tree};

const PROBLEM: &str = "its clock is implausible (not nanoseconds since 1970, or far ahead), so it is dated by its trace or its arrival";
const HOUR: i64 = 3_600_000_000_000;
/// Wrong times that lie this near each other are taken to be from one clock, which is right about
/// durations.
const SAME_CLOCK: i64 = 24 * HOUR;

/// The spans and their records are in one order.
pub fn redate(spans: &mut [Span], records: &[SpanRecord], clock: Clock) {
    let raw: Vec<_> = records
        .iter()
        .map(|record| [record.start, record.end].map(Time::from_otlp))
        .collect();
    // Nor does a span lie years from the rest of its trace. The root's clock counts twice, which
    // settles a tie.
    let roots = raw
        .iter()
        .zip(records)
        .filter(|(_, record)| record.parent_span_id.is_none())
        .map(|(times, _)| times)
        .take(1);
    let mut starts: Vec<_> = raw
        .iter()
        .chain(roots)
        .map(|[start, _]| *start)
        .filter(|start| clock.is_plausible(*start))
        .collect();
    starts.sort_unstable();
    let middle = starts.get(starts.len() / 2).copied();
    let is_plausible = |time: Time| {
        clock.is_plausible(time)
            && middle.is_none_or(|middle| (time.0 - middle.0).abs() <= Clock::MOST_AHEAD)
    };
    let plausible = || {
        raw.iter()
            .flatten()
            .copied()
            .filter(|time| is_plausible(*time))
    };
    // An end before its start is a fault of its own, and gives a duration of 0.
    let is_wrong =
        |[start, end]: [Time; 2]| !is_plausible(start) || (end > start && !is_plausible(end));
    if !raw.iter().copied().any(is_wrong) {
        return;
    }
    let hour_of_arrival = Time(clock.arrived.0 / HOUR * HOUR);
    let first = plausible().min().unwrap_or(hour_of_arrival);
    let last = plausible().max();

    let tree = Tree::of(spans);
    for &index in tree.order.iter().filter(|index| is_wrong(raw[**index])) {
        let [start, end] = raw[index];
        let parent = tree.parent[index];
        let (placed, duration) = match [start, end].into_iter().find(|time| is_plausible(*time)) {
            Some(known) => (known, 0),
            None => {
                let offset = parent
                    .map(|parent| start.0 - raw[parent][0].0)
                    .filter(|offset| (0..SAME_CLOCK).contains(offset));
                let placed =
                    parent.map_or(first, |parent| spans[parent].start).0 + offset.unwrap_or(0);
                (
                    Time(placed),
                    Some(end.0 - start.0)
                        .filter(|duration| (0..SAME_CLOCK).contains(duration))
                        .unwrap_or(0),
                )
            }
        };
        // It must not stretch a trace whose other spans are right.
        let latest = parent
            .map(|parent| spans[parent].end)
            .filter(|_| last.is_some());
        let span = &mut spans[index];
        span.start = placed;
        span.end = Time(placed.0 + duration)
            .min(latest.unwrap_or(Time(i64::MAX)))
            .max(placed);
        span.redated = true;
        if start != Time::default() && !span.problems.iter().any(|problem| problem == PROBLEM) {
            span.problems.push(PROBLEM.into());
        }
    }
}
