//! Token counts, with one meaning whatever the provider or library.

use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::money::apportion;
use crate::{Meters, is_default};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// Includes cache reads, cache writes and audio.
    pub input: u64,
    /// Includes reasoning and audio.
    pub output: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub cache_read: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub cache_write: u64,
    /// The part of `cache_write` that is kept for an hour, which costs more.
    #[serde(skip_serializing_if = "is_default")]
    pub cache_write_1h: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub reasoning: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub input_audio: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub output_audio: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub meters: Meters,
}

impl Usage {
    /// Divides tokens in proportion to the weights, so that the parts add up to exactly the whole.
    pub fn split(tokens: u64, weights: &[u64]) -> Vec<u64> {
        apportion(tokens.into(), weights)
            .map(|part| part as u64)
            .collect()
    }

    pub fn saturating_sub(self, other: Self) -> Self {
        self.zip(other, u64::saturating_sub)
    }

    /// How many of the finer counts are there. Of two reports of one call, the one with more is the
    /// fuller.
    pub fn detail(&self) -> usize {
        let finer = [
            self.cache_read,
            self.cache_write,
            self.cache_write_1h,
            self.reasoning,
            self.input_audio,
            self.output_audio,
        ];
        finer.into_iter().filter(|count| *count > 0).count() + self.meters.used().count()
    }

    fn zip(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            input: combine(self.input, other.input),
            output: combine(self.output, other.output),
            cache_read: combine(self.cache_read, other.cache_read),
            cache_write: combine(self.cache_write, other.cache_write),
            cache_write_1h: combine(self.cache_write_1h, other.cache_write_1h),
            reasoning: combine(self.reasoning, other.reasoning),
            input_audio: combine(self.input_audio, other.input_audio),
            output_audio: combine(self.output_audio, other.output_audio),
            meters: self.meters.zip(other.meters, combine),
        }
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }
}
