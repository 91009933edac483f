//! The text of many traces, from their packs.

use crate::encryption::Keys;
use crate::files::Files;
use std::collections::{BTreeMap, HashMap};

use futures::TryStreamExt;
use tellwhy_model::PieceId;

use crate::Result;
use crate::catalog::{KeyId, SegmentInfo, Seq, Snapshot};
use crate::text_pack::{Pack, Slot, read_ahead};

/// A trace, the key of its text, and the pieces that are wanted if not all are.
pub type TextRequest = (Seq, KeyId, Option<Vec<PieceId>>);
type Wanted = HashMap<Seq, Option<Vec<PieceId>>>;

/// Each frame is read once, however many traces share it. A trace whose text is gone is not in the
/// result.
pub async fn text(
    files: &Files,
    keys: &Keys,
    snapshot: &Snapshot,
    requests: Vec<TextRequest>,
) -> Result<HashMap<Seq, Vec<String>>> {
    let mut grouped = BTreeMap::<Seq, (&SegmentInfo, BTreeMap<KeyId, Wanted>)>::new();
    for (seq, key, only) in requests {
        if let Some(segment) = snapshot.segment_of(seq) {
            let (_, by_key) = grouped
                .entry(segment.first_seq)
                .or_insert((segment, BTreeMap::new()));
            by_key.entry(key).or_default().insert(seq, only);
        }
    }
    let mut text = HashMap::new();
    for (segment, by_key) in grouped.into_values() {
        let pack = Pack::open(files, segment).await?;
        let sections = by_key
            .into_iter()
            .map(|(key, wanted)| of_section(keys, &pack, key, wanted));
        text.extend(read_ahead(sections.collect()).try_concat().await?);
    }
    Ok(text)
}

async fn of_section(
    keys: &Keys,
    pack: &Pack,
    key: KeyId,
    wanted: Wanted,
) -> Result<Vec<(Seq, Vec<String>)>> {
    let Some(section) = pack.section(key, keys).await? else {
        return Ok(Vec::new());
    };
    let mut traces = section
        .slots_of(&wanted.keys().copied().collect::<Vec<_>>())
        .await?;
    for (seq, slots) in &mut traces {
        if let Some(Some(only)) = wanted.get(seq) {
            *slots = only
                .iter()
                .filter_map(|piece| slots.get(*piece as usize).copied())
                .collect();
        }
    }
    let pieces = section
        .pieces(traces.values().flatten().map(|slot| slot.piece()).collect())
        .await?;
    let text_of = |slot: &Slot| pieces.get(&slot.piece()).cloned().unwrap_or_default();
    Ok(traces
        .into_iter()
        .map(|(seq, slots)| (seq, slots.iter().map(text_of).collect()))
        .collect())
}
