//! A movement in one sentence.

use super::{Movement, Status};
use crate::Amount;
use crate::metrics::Metric;
use crate::unit::capitalised;

pub(super) fn title(metric: &Metric, all: &[Metric]) -> String {
    let name = metric.words();
    let namesakes = || {
        all.iter()
            .filter(|other| other.name == metric.name && !std::ptr::eq(*other, metric))
    };
    match &metric.score {
        Some(score) if namesakes().next().is_some() && score.is_signal => {
            format!("{name} (signal)")
        }
        Some(score) if namesakes().next().is_some() && score.is_by_people => {
            format!("{name} by people ({})", score.version)
        }
        Some(score) if namesakes().next().is_some() => format!("{name} ({})", score.version),
        _ => name,
    }
}

impl Movement {
    /// Such as `may be worse by 0.17, against a tolerance of 0.02`.
    pub(crate) fn doubt(&self) -> Option<String> {
        let [worst, tolerance] =
            [self.worsening()?[1], self.tolerance.get()].map(|amount| self.unit.show(amount));
        Some(format!(
            "may be worse by {worst}, against a tolerance of {tolerance}"
        ))
    }
}

pub(super) fn summary(movement: &Movement, caveat: Option<&str>) -> String {
    let Movement {
        unit,
        baseline,
        candidate,
        ..
    } = movement;
    let within = movement
        .within
        .as_ref()
        .map(|part| format!(" for {part}"))
        .unwrap_or_default();
    let title = capitalised(&movement.title) + &within;
    let sessions = if (baseline.sessions, candidate.sessions) == (baseline.traces, candidate.traces)
    {
        String::new()
    } else {
        format!(
            ", in {} and {} sessions",
            baseline.sessions, candidate.sessions
        )
    };
    let sizes = format!(
        "{} and {} {}{sessions}",
        baseline.traces,
        candidate.traces,
        if baseline.version.is_some() {
            "scored"
        } else {
            "traces"
        }
    );
    let [before, after] = [baseline, candidate].map(|side| {
        side.value
            .map_or("none".into(), |value| unit.show(value.get()))
    });
    let change = |change: Option<Amount>, interval: Option<[Amount; 2]>| {
        let [change, low, high] =
            [change?, interval?[0], interval?[1]].map(|amount| unit.show_change(amount.get()));
        Some(format!("{change}, 95% interval {low} to {high}"))
    };
    let Some(plain) = change(movement.change, movement.interval) else {
        let [old, new] =
            [baseline, candidate].map(|side| side.version.as_deref().unwrap_or_default());
        return match movement.status {
            Status::NotComparable => {
                format!(
                    "{title} cannot be compared: it is {before} under {old}, and {after} under {new} ({sizes})."
                )
            }
            _ => caveat.map_or_else(
                || format!("{title} has too few traces to compare ({sizes})."),
                str::to_owned,
            ),
        };
    };
    let size = movement.change.map_or(0.0, Amount::get);
    let verb = match movement.status {
        Status::Unchanged => "is unchanged:",
        Status::CannotTell => "went",
        _ if size < 0.0 => "fell",
        _ => "rose",
    };
    let differs = movement
        .like_for_like
        .is_some_and(|like| (like.get() - size).abs() > size.abs() / 3.0)
        && !matches!(movement.status, Status::Unchanged | Status::CannotTell);
    let like = change(movement.like_for_like, movement.like_for_like_interval).filter(|_| differs);
    let like = like
        .map(|like| format!(" For like traffic: {like}."))
        .unwrap_or_default();
    let doubt = match (movement.status, caveat, movement.doubt()) {
        (Status::CannotTell, Some(caveat), _) => format!(" {caveat}"),
        (Status::CannotTell, None, Some(doubt)) => format!(" The data cannot tell: it {doubt}."),
        _ => String::new(),
    };
    format!("{title} {verb} {before} → {after} ({plain}; {sizes}).{like}{doubt}")
}
