//! Aligns a form of the candidate with one of the baseline, and groups the differences into passages.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::form::{Form, QUESTION};
use crate::changes::tally::likeness;

/// The name of the one passage that holds all that only changed its place.
pub(super) const MOVED: &str = "moved";
/// Two sentences that share this much are one sentence, edited.
const ALIKE: f64 = 0.4;

/// An item of either form, or one of each.
pub(super) struct Step {
    pub own: Option<usize>,
    pub earlier: Option<usize>,
    /// The name of its passage. `None` if it stays as it is.
    pub passage: Option<String>,
}

fn is_turn(key: &str) -> bool {
    key.starts_with("\0turn")
}

pub(super) fn align(own: &Form, earlier: &Form) -> Vec<Step> {
    let hunks = similar::capture_diff_slices(Algorithm::Myers, &own.keys, &earlier.keys);
    let hunks: Vec<_> = hunks.iter().map(similar::DiffOp::as_tag_tuple).collect();
    let changed = || hunks.iter().filter(|(tag, ..)| *tag != DiffTag::Equal);
    let has_moved = |key: &String| {
        changed().any(|(_, own_items, _)| own.keys[own_items.clone()].contains(key))
            && changed()
                .any(|(.., earlier_items)| earlier.keys[earlier_items.clone()].contains(key))
    };

    let mut steps = Vec::new();
    for (tag, own_items, earlier_items) in hunks.iter().cloned() {
        if tag == DiffTag::Equal {
            let each = own_items.zip(earlier_items);
            steps.extend(each.map(|(own, earlier)| Step {
                own: Some(own),
                earlier: Some(earlier),
                passage: None,
            }));
            continue;
        }
        let pairs = paired([own, earlier], [own_items, earlier_items], has_moved);
        let keys = |(own_item, earlier_item): &(Option<usize>, Option<usize>)| {
            [
                own_item.map(|item| &own.keys[item]),
                earlier_item.map(|item| &earlier.keys[item]),
            ]
        };
        let name = |pair| {
            keys(pair)
                .map(|key| key.map_or("", String::as_str))
                .join("\u{1}")
        };
        // A sentence cannot come back without the message that it is in.
        let new_message = pairs.iter().find(|pair| matches!(keys(pair), [None, Some(key)] | [Some(key), None] if is_turn(key) && !has_moved(key)));
        for pair in &pairs {
            let passage = match keys(pair) {
                keys if keys.into_iter().flatten().any(has_moved) => Some(MOVED.to_owned()),
                // What was filled in cannot be made up, and the question is never dropped.
                [None, Some(key)] if key.starts_with('\0') && !is_turn(key) => None,
                [Some(key), None] if key == QUESTION => None,
                _ => Some(name(new_message.unwrap_or(pair))),
            };
            steps.push(Step {
                own: pair.0,
                earlier: pair.1,
                passage,
            });
        }
    }
    steps
}

/// Within one hunk, each item with the one that it replaced, if any.
fn paired(
    [own, earlier]: [&Form; 2],
    [own_items, earlier_items]: [Range<usize>; 2],
    has_moved: impl Fn(&String) -> bool,
) -> Vec<(Option<usize>, Option<usize>)> {
    let may_pair = |own_item: usize, earlier_item: usize| {
        let keys = [&own.keys[own_item], &earlier.keys[earlier_item]];
        let are_sentences = keys.iter().all(|key| !key.starts_with('\0'));
        (are_sentences || keys.iter().all(|key| is_turn(key))) && !keys.into_iter().any(&has_moved)
    };
    let is_one_for_one = own_items.len() == earlier_items.len();
    let mut pairs = Vec::new();
    let mut next = earlier_items.start;
    for own_item in own_items.clone() {
        let alike = (next..earlier_items.end)
            .filter(|earlier_item| may_pair(own_item, *earlier_item))
            .map(|earlier_item| {
                let is_in_its_place = is_one_for_one
                    && earlier_item - earlier_items.start == own_item - own_items.start;
                let likeness = likeness(&own.keys[own_item], &earlier.keys[earlier_item]);
                (
                    earlier_item,
                    likeness + if is_in_its_place { ALIKE } else { 0.0 },
                )
            });
        let best = alike
            .filter(|(_, likeness)| *likeness >= ALIKE)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((earlier_item, _)) = best {
            pairs.extend((next..earlier_item).map(|skipped| (None, Some(skipped))));
            next = earlier_item + 1;
        }
        pairs.push((Some(own_item), best.map(|(earlier_item, _)| earlier_item)));
    }
    pairs.extend((next..earlier_items.end).map(|rest| (None, Some(rest))));
    pairs
}

/// Each passage once.
pub(super) fn names(steps: &[Step]) -> Vec<&str> {
    let mut names = Vec::new();
    for name in steps.iter().filter_map(|step| step.passage.as_deref()) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    names
}

/// The passage in the baseline's form, and in the candidate's. A move is shown with all that it moved past.
pub(super) fn words(steps: &[Step], name: &str, [earlier, own]: [&Form; 2]) -> [String; 2] {
    let is_its = |step: &Step| step.passage.as_deref() == Some(name);
    let rest = &steps[steps.iter().position(is_its).unwrap_or(0)..];
    let length = match name {
        MOVED => rest.iter().rposition(is_its).map_or(0, |last| last + 1),
        _ => rest.iter().take_while(|step| is_its(step)).count(),
    };
    let joined = |form: &Form, item: fn(&Step) -> Option<usize>| {
        let shown = rest[..length]
            .iter()
            .filter_map(item)
            .map(|item| form.shown[item].as_str());
        shown.collect::<Vec<_>>().join(" ")
    };
    [
        joined(earlier, |step| step.earlier),
        joined(own, |step| step.own),
    ]
}
