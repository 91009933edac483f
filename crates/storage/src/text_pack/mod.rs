//! The text pack: every piece of a segment's text, once for each tenant.
//!
//! ```text
//! MAGIC | frame ... | index | length of the index (u32, little-endian)
//! ```
//!
//! A tenant's frames are its *section*. Each frame is compressed with zstd and then sealed under
//! the tenant's key. A frame of *pieces* is their text, each ended by a byte that UTF-8 never has.
//! A frame of *traces* lists, for each sequence number, the pieces of that trace. The index is in
//! the clear, and says only where the frames lie.

mod read;
mod write;

use futures::{Stream, StreamExt};
use serde::{Deserialize, Serialize};

use crate::catalog::{KeyId, Seq};

pub use read::{Pack, SectionReader};
pub use write::PackWriter;

const MAGIC: &[u8; 8] = b"twtext01";
const END_OF_PIECE: u8 = 0xff;
/// Larger frames compress better; smaller ones make one trace quicker to read.
const FRAME_BYTES: usize = 512 * 1024;
/// How many sections one read has under way, and how many frames of each.
const AT_ONCE: usize = 4;

/// The results of some reads, in order, while the next few are under way.
pub fn read_ahead<F: Future>(reads: Vec<F>) -> impl Stream<Item = F::Output> {
    futures::stream::iter(reads).buffered(AT_ONCE)
}

/// The number of a piece within its section.
pub type PieceNumber = u32;

/// A trace's use of a piece, and whether search looks at it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Slot(u32);

impl Slot {
    pub fn new(piece: PieceNumber, searchable: bool) -> Self {
        Self(piece << 1 | u32::from(searchable))
    }

    pub fn piece(self) -> PieceNumber {
        self.0 >> 1
    }

    pub fn searchable(self) -> bool {
        self.0 & 1 == 1
    }
}

pub type TraceSlots = (Seq, Vec<Slot>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Section {
    key: KeyId,
    pieces: Vec<Frame>,
    traces: Vec<Frame>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Frame {
    /// The number of its first piece, or the sequence number of its first trace.
    first: i64,
    offset: u64,
    length: u64,
}
