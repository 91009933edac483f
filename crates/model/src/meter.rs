//! What providers charge for, beside plain tokens.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::macros::named_enum;

named_enum! {
    /// The meters of tokens count a part of a call's input or output.
    Meter {
        InputImage = "input_image_tokens",
        InputVideo = "input_video_tokens",
        OutputImage = "output_image_tokens",
        OutputVideo = "output_video_tokens",
        CachedAudio = "cache_audio_read_tokens",
        CachedImage = "cache_image_read_tokens",
        Citations = "output_citation_tokens",
        WebSearches = "web_searches",
        FileSearches = "storage_searches",
        Characters = "input_characters",
        AudioMilliseconds = "audio_milliseconds",
        Pages = "input_document_pages",
        AnnotatedPages = "input_annotated_document_pages",
        TextMessages = "input_text_messages",
    }
}

/// A count for each meter. In JSON it has only those that are over zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "BTreeMap<Meter, u32>", into = "BTreeMap<Meter, u32>")]
pub struct Meters([u32; Meter::ALL.len()]);

impl Meters {
    pub const NONE: Self = Self([0; Meter::ALL.len()]);

    pub fn used(self) -> impl Iterator<Item = (Meter, u32)> {
        Meter::ALL
            .iter()
            .copied()
            .zip(self.0)
            .filter(|(_, count)| *count > 0)
    }

    pub(crate) fn zip(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        let combined = |at: usize| combine(self.0[at].into(), other.0[at].into());
        Self(std::array::from_fn(|at| {
            combined(at).try_into().unwrap_or(u32::MAX)
        }))
    }
}

impl Index<Meter> for Meters {
    type Output = u32;

    fn index(&self, meter: Meter) -> &u32 {
        &self.0[meter as usize]
    }
}

impl IndexMut<Meter> for Meters {
    fn index_mut(&mut self, meter: Meter) -> &mut u32 {
        &mut self.0[meter as usize]
    }
}

impl From<BTreeMap<Meter, u32>> for Meters {
    fn from(counts: BTreeMap<Meter, u32>) -> Self {
        Self(std::array::from_fn(|at| {
            counts.get(&Meter::ALL[at]).copied().unwrap_or(0)
        }))
    }
}

impl From<Meters> for BTreeMap<Meter, u32> {
    fn from(meters: Meters) -> Self {
        meters.used().collect()
    }
}
