//! Finds text by reading the text packs. There is no index, which would hold the words in the
//! clear.

use std::collections::BTreeSet;

use futures::TryStreamExt;
use regex::bytes::{Regex, RegexBuilder};
use tellwhy_model::json;
use tellwhy_pipeline::Pipeline;
use tellwhy_storage::catalog::{SegmentInfo, Seq};
use tellwhy_storage::text_pack::{Pack, PieceNumber, SectionReader, read_ahead};

use crate::{Error, Result};

const MAX_BYTES: usize = 4000;

/// A phrase, in any letter case and with any whitespace. Pieces end at blank lines, so each
/// paragraph of the phrase is looked for on its own.
pub(super) struct Search {
    paragraphs: Vec<Regex>,
}

impl Search {
    /// `None` for a blank phrase.
    pub(super) fn new(phrase: &str) -> Result<Option<Self>> {
        let too_long = || {
            Error::Invalid(format!(
                "the text to search for is over the limit of {MAX_BYTES} bytes; give a part of it"
            ))
        };
        if phrase.len() > MAX_BYTES {
            return Err(too_long());
        }
        let lines: Vec<&str> = phrase.lines().collect();
        let paragraphs = lines
            .split(|line| line.trim().is_empty())
            .filter(|lines| !lines.is_empty());
        let paragraphs: Option<Vec<_>> =
            paragraphs.map(|lines| pattern(&lines.join(" "))).collect();
        Ok(Some(Self {
            paragraphs: paragraphs.ok_or_else(too_long)?,
        })
        .filter(|search| !search.paragraphs.is_empty()))
    }

    pub(super) async fn in_segment(
        &self,
        pipeline: &Pipeline,
        segment: &SegmentInfo,
    ) -> Result<Vec<Seq>> {
        let pack = Pack::open(&pipeline.files, segment).await?;
        let mut sections = Vec::new();
        for key in pack.keys() {
            if !pipeline.keys.is_damaged(key).await {
                sections.extend(pack.section(key, &pipeline.keys).await?);
            }
        }
        read_ahead(
            sections
                .iter()
                .map(|section| self.in_section(section))
                .collect(),
        )
        .try_concat()
        .await
    }

    async fn in_section(&self, section: &SectionReader<'_>) -> Result<Vec<Seq>> {
        let mut matching = vec![foldhash::HashSet::<PieceNumber>::default(); self.paragraphs.len()];
        let mut frames = section.piece_frames();
        while let Some(frame) = frames.try_next().await? {
            for (pattern, pieces) in self
                .paragraphs
                .iter()
                .zip(&mut matching)
                .filter(|(pattern, _)| pattern.is_match(&frame.bytes))
            {
                pieces.extend(
                    frame
                        .pieces()
                        .filter(|(_, text)| pattern.is_match(text))
                        .map(|(number, _)| number),
                );
            }
        }
        if matching.iter().any(|pieces| pieces.is_empty()) {
            return Ok(Vec::new());
        }
        let traces = section.all_traces().await?.into_iter();
        let found = traces.filter(|(_, slots)| {
            matching.iter().all(|pieces| {
                slots
                    .iter()
                    .any(|slot| slot.searchable() && pieces.contains(&slot.piece()))
            })
        });
        Ok(found.map(|(seq, _)| seq).collect())
    }
}

/// Also matches the phrase as it is written inside a JSON string.
fn pattern(phrase: &str) -> Option<Regex> {
    let cases = [
        phrase.to_owned(),
        phrase.to_lowercase(),
        phrase.to_uppercase(),
    ];
    let escaped = cases
        .iter()
        .map(|phrase| json::escape(phrase, true))
        .filter(|_| !phrase.is_ascii());
    let spellings: BTreeSet<String> = [phrase.to_owned(), json::escape(phrase, false)]
        .into_iter()
        .chain(escaped)
        .collect();
    let patterns = spellings.iter().map(|spelling| {
        spelling
            .split_whitespace()
            .map(regex::escape)
            .collect::<Vec<_>>()
            .join(r"(?:\s|\\[nrt])+")
    });
    RegexBuilder::new(&patterns.collect::<Vec<_>>().join("|"))
        .case_insensitive(true)
        .build()
        .ok()
}
