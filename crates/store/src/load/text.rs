//! The text of many traces, from their packs.

use std::collections::{BTreeMap, HashMap};

use tellwhy_model::PieceId;

use crate::catalog::{KeyId, Seq, Snapshot};
use crate::segment::pack::Pack;
use crate::{Result, Shared};

/// A trace, the key of its text, and the pieces that are wanted if not all are.
pub(crate) type TextRequest = (Seq, KeyId, Option<Vec<PieceId>>);

/// Each frame is read once, however many traces share it. A trace whose text is gone is not in the result.
pub(crate) async fn text(
    shared: &Shared,
    snapshot: &Snapshot,
    requests: Vec<TextRequest>,
) -> Result<HashMap<Seq, Vec<String>>> {
    let mut grouped = BTreeMap::<&str, BTreeMap<KeyId, HashMap<Seq, Option<Vec<PieceId>>>>>::new();
    for (seq, key, only) in requests {
        if let Some(segment) = snapshot.segment_of(seq) {
            grouped.entry(&segment.name).or_default().entry(key).or_default().insert(seq, only);
        }
    }
    let mut text = HashMap::new();
    for (segment, by_key) in grouped {
        let pack = Pack::open(&shared.files, segment).await?;
        for (key, wanted) in by_key {
            let Some(section) = pack.section(key, &shared.keys).await? else { continue };
            let mut traces = section.slots_of(&wanted.keys().copied().collect::<Vec<_>>()).await?;
            for (seq, slots) in &mut traces {
                if let Some(Some(only)) = wanted.get(seq) {
                    *slots = only.iter().filter_map(|piece| slots.get(*piece as usize).copied()).collect();
                }
            }
            let pieces = section.pieces(traces.values().flatten().map(|slot| slot.piece()).collect()).await?;
            for (seq, slots) in traces {
                text.insert(
                    seq,
                    slots.iter().map(|slot| pieces.get(&slot.piece()).cloned().unwrap_or_default()).collect(),
                );
            }
        }
    }
    Ok(text)
}
