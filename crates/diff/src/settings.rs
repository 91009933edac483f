//! Template, model, sampling, flags and the retriever's settings.

use std::collections::{BTreeMap, BTreeSet};

use tellwhy_model::{Factor, FactorKind, Setting};

use crate::{Change, ChangeKind, Shown};

type Values = BTreeMap<(ChangeKind, String), BTreeSet<String>>;

pub(crate) fn compare(baseline: Shown, candidate: Shown) -> Vec<Change> {
    let before = values(baseline);
    let after = values(candidate);
    let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let changed = names
        .into_iter()
        .filter(|name| before.get(name) != after.get(name));
    let joined = |values: &BTreeSet<String>, shown| {
        values
            .iter()
            .map(|value| text_of(value, shown).unwrap_or(value))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let change = |key @ (kind, name): &(ChangeKind, String)| {
        Change::of_values(
            *kind,
            name,
            before.get(key).map(|values| joined(values, baseline)),
            after.get(key).map(|values| joined(values, candidate)),
        )
    };
    changed.map(change).collect()
}

fn values(shown: Shown) -> Values {
    let mut values = Values::new();
    for Factor { kind, name, value } in Factor::settings_of(shown.trace) {
        let kind = match kind {
            FactorKind::Template => ChangeKind::Template,
            FactorKind::Model => ChangeKind::Model,
            FactorKind::Sampling => ChangeKind::Sampling,
            FactorKind::Retriever => ChangeKind::Retriever,
            FactorKind::Setting => ChangeKind::Setting,
            // Truncation is compared in full elsewhere. A release only names what changed.
            _ => continue,
        };
        values.entry((kind, name)).or_default().insert(value);
    }
    for (flag, value) in shown.trace.flags() {
        values.insert((ChangeKind::Flag, format!("flag.{flag}")), [value].into());
    }
    values
}

/// The text of a setting whose factor holds only its hash.
pub(crate) fn text_of<'a>(value: &str, shown: Shown<'a>) -> Option<&'a str> {
    let hash = value.strip_prefix("text:")?.parse().ok()?;
    shown
        .trace
        .spans
        .iter()
        .flat_map(|span| span.settings.values())
        .find_map(|setting| match setting {
            Setting::Text(text) if text.hash == hash => shown.pieces.text(text),
            _ => None,
        })
}
