//! A movement in one sentence.

use super::{Movement, Status};
use crate::Amount;
use crate::unit::capitalised;

impl Movement {
    /// Its name in a sentence.
    pub fn title(&self) -> String {
        let name = if self.baseline.version.is_some() {
            self.name.clone()
        } else {
            self.name.replace("ttft", "first token")
        };
        name.replace('_', " ")
    }
}

pub(super) fn summary(movement: &Movement) -> String {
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
    let title = capitalised(&movement.title()) + &within;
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
            _ => format!("{title} has too few traces to compare ({sizes})."),
        };
    };
    let size = movement.change.map_or(0.0, Amount::get);
    let verb = match movement.status {
        Status::Unchanged => "is unchanged:",
        _ if size < 0.0 => "fell",
        _ => "rose",
    };
    let differs = movement
        .like_for_like
        .is_some_and(|like| (like.get() - size).abs() > size.abs() / 3.0)
        && movement.status != Status::Unchanged;
    let like = change(movement.like_for_like, movement.like_for_like_interval).filter(|_| differs);
    let like = like
        .map(|like| format!(" For like traffic: {like}."))
        .unwrap_or_default();
    format!("{title} {verb} {before} → {after} ({plain}; {sizes}).{like}")
}
