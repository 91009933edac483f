//! Token counts as they were sent, and what they come to.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use tellwhy_model::{Meter, Meters, Usage};

use super::usage_keys::{Meaning, meaning_of};
use super::{named, number};

/// No call has this many tokens, and sums of fewer cannot overflow.
const MAX_TOKENS: f64 = 1e11;
const MAX_DEPTH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Count {
    Input,
    Output,
    Total,
    CacheRead,
    CachedText,
    CacheWrite,
    CacheWrite1h,
    CacheWrite5m,
    Reasoning,
    InputText,
    OutputText,
    InputAudio,
    OutputAudio,
    /// What a provider's own tools added to the prompt. Google counts it apart from the input.
    InputTool,
    Meter(Meter),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Counts {
    raw: BTreeMap<Count, u64>,
    /// The dialect knows that the input count leaves the cache out, whatever the numbers look like.
    pub cache_outside: bool,
    /// Likewise for the output count and reasoning.
    pub reasoning_outside: bool,
    /// The model has no output that its output count leaves out, so what only the total has is
    /// input.
    pub excess_is_input: bool,
    /// The library counted them itself, since the provider gave none.
    pub are_estimates: bool,
    /// What earlier calls used, if these counts are a running total.
    pub earlier: Usage,
    /// One of the counts has a name that we do not understand.
    pub has_unknown: bool,
}

impl Counts {
    pub(crate) fn get(&self, count: Count) -> Option<u64> {
        self.raw.get(&count).copied()
    }

    fn count(&self, count: Count) -> u64 {
        self.get(count).unwrap_or(0)
    }

    /// The first value of each count is kept, but a zero gives way. False if the value is not a
    /// count.
    pub(crate) fn offer(&mut self, count: Count, value: &Json) -> bool {
        let scale = if count == Count::Meter(Meter::AudioMilliseconds) {
            1000.0
        } else {
            1.0
        };
        let Some(tokens) = number(value).filter(|tokens| (0.0..MAX_TOKENS).contains(tokens)) else {
            return value.is_null();
        };
        self.keep(count, (tokens * scale).round() as u64);
        true
    }

    fn keep(&mut self, count: Count, tokens: u64) {
        let kept = self.raw.entry(count).or_default();
        *kept = if *kept > 0 { *kept } else { tokens };
    }

    /// Takes counts by their names. Gives the names of those whose values are no counts.
    pub(crate) fn offer_named<'a>(&mut self, mut named: Vec<(&'a str, Json)>) -> Vec<&'a str> {
        // Where a count is there twice, the library's own comes before the provider's that it
        // passes on.
        named.sort_by_key(|(name, _)| {
            (
                name.contains("details."),
                name.contains("prompt") || name.contains("completion"),
            )
        });
        named.retain(|(name, value)| match meaning_of(name) {
            Meaning::Count(count) => !self.offer(count, value),
            Meaning::Irrelevant => false,
            Meaning::Unknown => {
                self.has_unknown |= number(value).is_some_and(|count| count > 0.0);
                false
            }
        });
        named.into_iter().map(|(name, _)| name).collect()
    }

    /// Those of a provider's or a library's `usage` object, by themselves.
    pub(crate) fn of_object(usage: &Json) -> Self {
        let mut leaves = Vec::new();
        add_leaves(usage, String::new(), MAX_DEPTH, &mut leaves);
        let mut counts = Self::default();
        counts.offer_named(
            leaves
                .iter()
                .map(|(name, value)| (name.as_str(), (*value).clone()))
                .collect(),
        );

        let has = |names: &[&str]| {
            leaves
                .iter()
                .any(|(path, _)| names.contains(&path.trim_start_matches("custom.")))
        };
        // Anthropic's input leaves the cache out. Google's output leaves the thoughts out, and so
        // does Perplexity's.
        counts.cache_outside = has(&["cache_read_input_tokens", "cache_creation_input_tokens"])
            && !has(&["prompt_tokens"]);
        counts.reasoning_outside = has(&[
            "candidatesTokenCount",
            "candidates_token_count",
            "citation_tokens",
        ]);
        if let Some(output) = counts
            .get(Count::Output)
            .filter(|_| has(&["citation_tokens"]))
        {
            counts.raw.insert(
                Count::Output,
                output + counts.count(Count::Meter(Meter::Citations)),
            );
        }
        counts
    }

    /// Reads a provider's own `usage` object. Its finer counts fill what the attributes lack.
    pub(crate) fn offer_usage_object(&mut self, usage: &Json) {
        self.fill_from(Self::of_object(usage));
    }

    pub(crate) fn fill_from(&mut self, mut other: Self) {
        // What it says of its input and output holds only if ours are the same.
        let [same_input, same_output] = [Count::Input, Count::Output].map(|count| {
            self.get(count)
                .is_none_or(|own| other.get(count) == Some(own))
        });
        self.cache_outside |= other.cache_outside && same_input;
        self.reasoning_outside |= other.reasoning_outside && same_output;
        self.has_unknown |= other.has_unknown;
        if !same_input || !same_output {
            other.raw.remove(&Count::Total);
        }
        other
            .raw
            .into_iter()
            .for_each(|(count, tokens)| self.keep(count, tokens));
    }

    /// For a form in which each token is in one count only, so that `input` is what no finer count
    /// has.
    pub(crate) fn add_parts_to_wholes(&mut self) {
        use Count::*;
        if self.get(Total) == Some(self.count(Input) + self.count(Output)) {
            return;
        }
        let sum = |parts: &[Count]| parts.iter().map(|part| self.count(*part)).sum::<u64>();
        let [image_in, video_in, image_out, video_out] = [
            self::Meter::InputImage,
            self::Meter::InputVideo,
            self::Meter::OutputImage,
            self::Meter::OutputVideo,
        ]
        .map(Meter);
        let input = sum(&[Input, CacheRead, InputText, InputAudio, image_in, video_in])
            + self.cache_write();
        let output = sum(&[
            Output,
            Reasoning,
            OutputText,
            OutputAudio,
            image_out,
            video_out,
        ]);
        self.raw.extend(
            [(Input, input), (Output, output)]
                .into_iter()
                .filter(|(_, tokens)| *tokens > 0),
        );
        self.cache_outside = false;
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.usage().is_none()
    }

    /// Whether it says anything of a cache, even that none was used.
    pub(crate) fn tells_of_cache(&self) -> bool {
        self.get(Count::CacheRead).is_some()
    }

    /// Whether it has cache writes, and does not say for how long.
    pub(crate) fn lacks_cache_lifetime(&self) -> bool {
        self.count(Count::CacheWrite) > 0
            && self
                .get(Count::CacheWrite1h)
                .or(self.get(Count::CacheWrite5m))
                .is_none()
    }

    fn cache_write(&self) -> u64 {
        self.count(Count::CacheWrite)
            .max(self.count(Count::CacheWrite1h) + self.count(Count::CacheWrite5m))
    }

    /// The counts with the cache inside the input and reasoning inside the output. Libraries differ
    /// on both, so where the dialect does not know, the numbers tell: a part cannot be larger than
    /// its whole, and the total must add up.
    pub(crate) fn usage(&self) -> Option<Usage> {
        use Count::*;
        if [Input, Output, Total, CacheRead]
            .iter()
            .all(|count| self.get(*count).is_none())
        {
            let meters = self.meters(0, 0);
            return (meters != Meters::NONE).then(|| Usage {
                meters,
                ..Usage::default()
            });
        }
        let cached_media = self.count(Meter(self::Meter::CachedAudio))
            + self.count(Meter(self::Meter::CachedImage));
        let cache_read = self
            .count(CacheRead)
            .max(self.count(CachedText) + cached_media);
        let cached = cache_read + self.cache_write();
        let total = self.count(Total);
        let mut reasoning = self.count(Reasoning);
        let mut input = self
            .get(Input)
            .unwrap_or_else(|| total.saturating_sub(self.count(Output)));
        let mut output = self
            .get(Output)
            .unwrap_or_else(|| total.saturating_sub(input));
        if self
            .get(Total)
            .is_none_or(|total| total >= input + output + self.count(InputTool))
        {
            input += self.count(InputTool);
        }

        let unexplained = total.saturating_sub(input + output);
        let explains =
            |part: u64| part > 0 && (unexplained == part || unexplained == cached + reasoning);
        let reasoning_outside = self.reasoning_outside || reasoning > output || explains(reasoning);
        if self.cache_outside
            || cached > input
            || (explains(cached) && !(reasoning_outside && unexplained == reasoning))
        {
            input += cached;
        }
        if reasoning_outside {
            output += reasoning;
        }
        // Gemini's thinking shows only here, behind an API that has no field for it.
        let excess = total.saturating_sub(input + output);
        if self.excess_is_input {
            input += excess;
        } else {
            output += excess;
            reasoning += if reasoning == 0 { excess } else { 0 };
        }
        let usage = Usage {
            input,
            output,
            cache_read,
            cache_write: self.cache_write(),
            cache_write_1h: self.count(CacheWrite1h),
            reasoning,
            input_audio: self.count(InputAudio).min(input),
            output_audio: self.count(OutputAudio).min(output),
            meters: self.meters(input, output),
        };
        Some(usage.saturating_sub(self.earlier))
    }

    fn meters(&self, input: u64, output: u64) -> Meters {
        let mut meters = Meters::NONE;
        for (count, tokens) in &self.raw {
            let Count::Meter(meter) = *count else {
                continue;
            };
            let most = match meter {
                Meter::InputImage | Meter::InputVideo | Meter::CachedAudio | Meter::CachedImage => {
                    input
                }
                Meter::OutputImage | Meter::OutputVideo | Meter::Citations => output,
                // Some libraries count the letters of every prompt, and no model is paid for both.
                Meter::Characters if input > 0 => 0,
                _ => u64::MAX,
            };
            meters[meter] = most.min(*tokens).try_into().unwrap_or(u32::MAX);
        }
        meters
    }
}

/// An item of a list is named by what it is a count of, as in Google's `{"modality": "IMAGE",
/// "tokenCount": 1120}`.
fn add_leaves<'a>(
    value: &'a Json,
    path: String,
    depth: usize,
    leaves: &mut Vec<(String, &'a Json)>,
) {
    let below = |name: &str| {
        if path.is_empty() {
            name.to_owned()
        } else {
            format!("{path}.{name}")
        }
    };
    match value {
        Json::Object(fields) if depth > 0 => {
            fields
                .iter()
                .for_each(|(name, field)| add_leaves(field, below(name), depth - 1, leaves));
        }
        Json::Array(items) if depth > 0 => {
            for item in items {
                let name =
                    named(item, &["modality", "ttl", "type"]).unwrap_or_else(|| "item".into());
                add_leaves(item, below(&name.to_lowercase()), depth - 1, leaves);
            }
        }
        _ if number(value).is_some() => leaves.push((path, value)),
        _ => {}
    }
}
