//! The checksums of a file, which the catalog keeps from the moment that the file is written.

use serde::{Deserialize, Serialize};

/// A read is widened to whole blocks of this size, so that it can be checked.
pub(super) const BLOCK_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checksum {
    pub size: u64,
    crc32: u32,
    /// The CRC-32 of each block. Format 1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    blocks: Vec<u32>,
}

/// Two checksums are equal if their files are, whether or not both list their blocks.
impl PartialEq for Checksum {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.crc32 == other.crc32
    }
}

impl Checksum {
    pub fn of(bytes: &[u8]) -> Self {
        let mut builder = ChecksumBuilder::default();
        builder.add(bytes);
        builder.finish()
    }

    /// Whether `bytes`, which begin at the start of block `first_block`, are those that were
    /// written.
    pub(super) fn matches(&self, first_block: u64, bytes: &[u8]) -> bool {
        let written = self.blocks.iter().skip(first_block as usize);
        bytes
            .chunks(BLOCK_BYTES as usize)
            .zip(written)
            .all(|(block, crc32)| crc32fast::hash(block) == *crc32)
    }
}

#[derive(Default)]
pub(super) struct ChecksumBuilder {
    size: u64,
    whole: crc32fast::Hasher,
    blocks: Vec<u32>,
}

impl ChecksumBuilder {
    /// Each part but the last must be a whole number of blocks.
    pub(super) fn add(&mut self, part: &[u8]) {
        self.size += part.len() as u64;
        self.whole.update(part);
        self.blocks
            .extend(part.chunks(BLOCK_BYTES as usize).map(crc32fast::hash));
    }

    pub(super) fn finish(self) -> Checksum {
        Checksum {
            size: self.size,
            crc32: self.whole.finalize(),
            blocks: self.blocks,
        }
    }
}
