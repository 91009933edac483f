//! Two prompts, block by block: added, removed, moved, edited.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use tellwhy_model::canonical::canonical;
use tellwhy_model::{Block, BlockKind, ContextBlock, Fingerprint, Pieces, Source};

use crate::words::{self, Bag, MIN_LIKENESS};
use crate::{Action, Change, ChangeKind, Item, Shown};

const TIME_TO_ALIGN: Duration = Duration::from_secs(2);
/// How many added blocks on each side of its own place a removed block is compared with.
const REACH: usize = 25;

#[derive(Clone, Copy)]
struct Entry<'a> {
    block: &'a Block,
    pieces: &'a Pieces,
    position: usize,
}

type Key<'a> = (&'a str, BlockKind, Option<&'a str>, Fingerprint);

pub(crate) struct BlockChanges {
    pub changes: Vec<Change>,
    pub unchanged: usize,
}

pub(crate) fn compare(baseline: Shown, candidate: Shown) -> BlockChanges {
    let (before, after) = entries(baseline, candidate);
    let is_label = |entry: &Entry| entry.block.kind == BlockKind::Label;
    let ((old_labels, before), (new_labels, after)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) = (
        before.into_iter().partition(is_label),
        after.into_iter().partition(is_label),
    );
    let mut compared = align(&numbered(before), &numbered(after));
    // When the documents change their labels do, and that says nothing more.
    if !compared
        .changes
        .iter()
        .flat_map(|change| change.before.iter().chain(&change.after))
        .any(|item| item.source == Some(Source::Retrieved))
    {
        compared
            .changes
            .extend(align(&numbered(old_labels), &numbered(new_labels)).changes);
    }
    compared
}

fn numbered(entries: Vec<Entry>) -> Vec<Entry> {
    entries
        .into_iter()
        .zip(1..)
        .map(|(entry, position)| Entry { position, ..entry })
        .collect()
}

/// A message that differs only in where its blank lines are gets the baseline's blocks.
fn entries<'a>(baseline: Shown<'a>, candidate: Shown<'a>) -> (Vec<Entry<'a>>, Vec<Entry<'a>>) {
    let key = |message: &'a [Block]| {
        (
            &message[0].role,
            message[0].message_hash.unwrap_or(message[0].text.hash),
        )
    };
    let of = |message: &'a [Block], pieces| {
        message.iter().map(move |block| Entry {
            block,
            pieces,
            position: 0,
        })
    };
    let old = prompt(baseline);
    let new = prompt(candidate);
    let known: HashMap<_, _> = old.iter().map(|message| (key(message), *message)).collect();
    let after = new.into_iter().flat_map(|message| {
        known
            .get(&key(message))
            .map_or(of(message, candidate.pieces), |same| {
                of(same, baseline.pieces)
            })
    });
    (
        old.iter()
            .flat_map(|message| of(message, baseline.pieces))
            .collect(),
        after.collect(),
    )
}

/// A trace with no prompt is known by its first input.
fn prompt<'a>(shown: Shown<'a>) -> Vec<&'a [Block]> {
    let prompt = shown.trace.prompt();
    let first_input = shown
        .trace
        .root()
        .into_iter()
        .chain(&shown.trace.spans)
        .map(|span| span.input.as_slice())
        .find(|input| !input.is_empty());
    if prompt.is_empty() {
        first_input.into_iter().collect()
    } else {
        prompt
    }
}

fn align(before: &[Entry], after: &[Entry]) -> BlockChanges {
    let (old_keys, new_keys): (Vec<Key>, Vec<Key>) = (
        before.iter().map(Entry::key).collect(),
        after.iter().map(Entry::key).collect(),
    );
    let mut removed = Vec::new();
    let mut added = Vec::new();
    let mut unchanged = 0;
    let mut in_order = Vec::new();
    for operation in capture_diff_slices_deadline(
        Algorithm::Myers,
        &old_keys,
        &new_keys,
        Some(Instant::now() + TIME_TO_ALIGN),
    ) {
        let old = &before[operation.old_range()];
        let new = &after[operation.new_range()];
        let (old, new, same) = if operation.tag() == DiffTag::Equal {
            in_order.extend(old.iter().copied().zip(new.iter().copied()));
            (&[][..], &[][..], 0)
        } else {
            without_resplit_ends(old, new)
        };
        unchanged += same;
        removed.extend(old);
        added.extend(new.iter().copied().map(Some));
    }
    let mut moves = Vec::new();
    let removed = take_moves(removed, &mut added, &mut moves);
    let (stayed, moves) = without_fixed_points(in_order, moves);
    unchanged += stayed;
    let moved = |(old, new)| change(Action::Moved, Some(old), Some(new));
    let mut changes: Vec<_> = moves.into_iter().map(moved).collect();
    let removed = take_edits(removed, &mut added, &mut changes);
    changes.extend(
        removed
            .into_iter()
            .map(|old| change(Action::Removed, Some(old), None)),
    );
    changes.extend(
        added
            .into_iter()
            .flatten()
            .map(|new| change(Action::Added, None, Some(new))),
    );
    changes.sort_by_key(|change| {
        (
            change
                .after
                .as_ref()
                .or(change.before.as_ref())
                .and_then(|item| item.position),
            change.after.is_some(),
        )
    });
    BlockChanges { changes, unchanged }
}

/// Takes off the blocks at either end that have the same words, cut differently. Also says how many
/// they were.
fn without_resplit_ends<'e, 'a>(
    mut old: &'e [Entry<'a>],
    mut new: &'e [Entry<'a>],
) -> (&'e [Entry<'a>], &'e [Entry<'a>], usize) {
    let count = new.len();
    while let Some((old_run, new_run)) = same_run(old.iter(), new.iter(), false) {
        old = &old[old_run..];
        new = &new[new_run..];
    }
    while let Some((old_run, new_run)) = same_run(old.iter().rev(), new.iter().rev(), true) {
        old = &old[..old.len() - old_run];
        new = &new[..new.len() - new_run];
    }
    (old, new, count - new.len())
}

/// The fewest blocks of each side that hold the same words in the same role.
fn same_run<'e, 'a: 'e, I: Iterator<Item = &'e Entry<'a>>>(
    old: I,
    new: I,
    backwards: bool,
) -> Option<(usize, usize)> {
    let words_of = |entry: &'e Entry<'a>| -> Option<VecDeque<(&'a str, String)>> {
        let text = canonical(
            entry
                .text()
                .filter(|_| entry.block.kind == BlockKind::Text)?,
        );
        let words = text
            .split(' ')
            .map(|word| (entry.block.role.as_str(), word.to_owned()));
        Some(if backwards {
            words.rev().collect()
        } else {
            words.collect()
        })
    };
    let mut sides = [old, new];
    let mut taken = [0, 0];
    let mut unmatched = [VecDeque::new(), VecDeque::new()];
    loop {
        for side in 0..2 {
            if unmatched[side].is_empty() {
                unmatched[side] = words_of(sides[side].next()?)?;
                taken[side] += 1;
            }
        }
        while !unmatched[0].is_empty() && !unmatched[1].is_empty() {
            if unmatched[0].pop_front() != unmatched[1].pop_front() {
                return None;
            }
        }
        if unmatched.iter().all(VecDeque::is_empty) {
            return Some(taken.into());
        }
    }
}

type Pair<'a> = (Entry<'a>, Entry<'a>);

/// A block that has kept its place has not moved: those that passed it have. Gives how many stayed,
/// and those that moved.
fn without_fixed_points<'a>(
    in_order: Vec<Pair<'a>>,
    moves: Vec<Pair<'a>>,
) -> (usize, Vec<Pair<'a>>) {
    let (fixed, mut moves): (Vec<_>, Vec<_>) = moves
        .into_iter()
        .partition(|(old, new)| old.position == new.position);
    let has_passed_one = |(old, new): &Pair| {
        let place = |entry: &Entry| fixed.partition_point(|(own, _)| own.position < entry.position);
        place(old) != place(new)
    };
    let (passed, stayed): (Vec<_>, Vec<_>) = in_order.into_iter().partition(has_passed_one);
    moves.extend(passed);
    (stayed.len() + fixed.len(), moves)
}

/// Gives the blocks that are still removed.
fn take_moves<'a>(
    removed: Vec<Entry<'a>>,
    added: &mut [Option<Entry<'a>>],
    moves: &mut Vec<Pair<'a>>,
) -> Vec<Entry<'a>> {
    let mut places = HashMap::<Key, VecDeque<usize>>::new();
    for (place, entry) in added
        .iter()
        .enumerate()
        .filter_map(|(place, entry)| Some((place, (*entry)?)))
    {
        places.entry(entry.key()).or_default().push_back(place);
    }
    let stays = |old: &Entry<'a>| {
        let new = places
            .get_mut(&old.key())
            .and_then(VecDeque::pop_front)
            .and_then(|place| added[place].take());
        moves.extend(new.map(|new| (*old, new)));
        new.is_none()
    };
    removed.into_iter().filter(stays).collect()
}

/// The most alike are paired first.
fn take_edits<'a>(
    removed: Vec<Entry<'a>>,
    added: &mut [Option<Entry<'a>>],
    changes: &mut Vec<Change>,
) -> Vec<Entry<'a>> {
    let bag = |entry: &Entry| Bag::of(entry.text().unwrap_or_default());
    let candidates: Vec<_> = added
        .iter()
        .enumerate()
        .filter_map(|(place, entry)| entry.map(|entry| (place, entry, bag(&entry))))
        .collect();
    let mut pairs = Vec::new();
    for (index, old) in removed.iter().enumerate() {
        let words = bag(old);
        let nearest = candidates.partition_point(|(_, new, _)| new.position < old.position);
        for (place, new, new_words) in candidates
            .iter()
            .skip(nearest.saturating_sub(REACH))
            .take(2 * REACH)
        {
            let likeness = likeness(old.block, new.block, || words.likeness(new_words));
            pairs.extend((likeness >= MIN_LIKENESS).then_some((
                likeness,
                old.position.abs_diff(new.position),
                index,
                *place,
            )));
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut removed: Vec<_> = removed.into_iter().map(Some).collect();
    for (_, _, index, place) in pairs {
        if removed[index].is_some() && added[place].is_some() {
            changes.push(change(
                Action::Edited,
                removed[index].take(),
                added[place].take(),
            ));
        }
    }
    removed.into_iter().flatten().collect()
}

/// A tool or a chunk is itself by its name. Anything else is by its words.
fn likeness(old: &Block, new: &Block, by_words: impl Fn() -> f64) -> f64 {
    let is_named = old.doc_id.is_some() && new.doc_id.is_some();
    match old.kind {
        kind if kind != new.kind || kind.is_media() || old.role != new.role => 0.0,
        BlockKind::ToolSchema | BlockKind::ToolCall => {
            if old.name == new.name {
                1.0 + by_words()
            } else {
                0.0
            }
        }
        BlockKind::Label => 1.0,
        _ if is_named && (&old.doc_id, old.chunk_index) != (&new.doc_id, new.chunk_index) => 0.0,
        _ if is_named && old.chunk_index.is_some() => 1.0 + by_words(),
        _ => by_words(),
    }
}

impl<'a> Entry<'a> {
    fn key(&self) -> Key<'a> {
        let block = self.block;
        (
            &block.role,
            block.kind,
            block.name.as_deref().filter(|_| !block.kind.is_media()),
            block.text.hash,
        )
    }

    fn text(&self) -> Option<&'a str> {
        self.pieces
            .text(&self.block.text)
            .filter(|_| !self.block.kind.is_media())
    }

    fn item(self) -> Item {
        let block = self.block;
        Item {
            position: Some(self.position),
            block_kind: Some(block.kind),
            role: Some(block.role.clone()),
            source: Some(block.source),
            doc_id: block.doc_id.clone(),
            chunk_index: block.chunk_index,
            hash: Some(block.text.hash),
            tokens: block.tokens,
            text: self.text().map(str::to_owned),
            ..Item::default()
        }
    }
}

fn change(action: Action, old: Option<Entry>, new: Option<Entry>) -> Change {
    let block = new
        .or(old)
        .map(|entry| entry.block.clone())
        .unwrap_or_default();
    let (name, what) = match (block.kind, block.doc_id, block.name) {
        (_, Some(doc_id), _) => (
            ContextBlock {
                doc_id,
                chunk_index: block.chunk_index,
                token_count: None,
            }
            .to_string(),
            "document",
        ),
        (BlockKind::ToolSchema, _, name) => (name.unwrap_or_default(), "tool schema"),
        (BlockKind::ToolCall, _, name) => (name.unwrap_or_default(), "tool call"),
        (BlockKind::Text | BlockKind::ToolResult, ..) => (block.source.to_string(), "block"),
        (kind, ..) => (kind.to_string(), "block"),
    };
    let [from, to] = [old, new].map(|entry| entry.map_or(0, |entry| entry.position));
    let subject = if what == "block" {
        format!("{name} block")
    } else {
        format!("{what} {name}")
    };
    let summary = match action {
        Action::Added => format!("{subject} added at {to}"),
        Action::Removed => format!("{subject} removed from {from}"),
        Action::Moved => format!("{subject} moved from {from} to {to}"),
        Action::Edited | Action::Changed => format!("{subject} edited at {to}"),
    };
    let texts = old
        .and_then(|old| old.text())
        .zip(new.and_then(|new| new.text()))
        .filter(|_| action == Action::Edited);
    Change {
        kind: if block.kind == BlockKind::ToolSchema {
            ChangeKind::ToolSchema
        } else {
            ChangeKind::Block
        },
        action,
        name,
        summary,
        words: texts
            .map(|(old, new)| words::difference(old, new))
            .unwrap_or_default(),
        similar: None,
        before: old.map(Entry::item),
        after: new.map(Entry::item),
    }
}
