//! The parts of a trace that a judge may be shown.

use std::collections::BTreeMap;
use tellwhy_model::Pieces;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Block, BlockKind, Source, SpanKind, Text, Trace};
use utoipa::ToSchema;

/// For a hit, whose length is not stored.
const TYPICAL_BYTES: u64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    /// The system prompt.
    Instructions,
    /// Earlier turns.
    History,
    /// Retrieved documents and tool results.
    Context,
    Question,
    Answer,
}

/// It refers to text, so whether a rubric applies and what it would cost are known without reading any.
pub struct Case(BTreeMap<Section, Vec<(Text, u64)>>);

impl Case {
    /// From the call that gave the last answer, or else from the root.
    pub fn of(trace: &Trace) -> Self {
        let is_prose =
            |block: &Block| block.kind == BlockKind::Text && block.source == Source::Answer;
        let calls = trace
            .application_spans()
            .into_iter()
            .rev()
            .filter(|span| span.kind == SpanKind::Llm);
        let answering = calls
            .chain(trace.root())
            .find(|span| span.output.iter().any(is_prose));
        let mut sections = BTreeMap::<_, Vec<_>>::new();
        for block in answering
            .iter()
            .flat_map(|span| span.input.iter().chain(&span.output))
        {
            let section = match (block.kind, block.source) {
                (
                    BlockKind::Text | BlockKind::Label | BlockKind::ToolResult,
                    Source::Retrieved | Source::Tool,
                ) => Section::Context,
                (BlockKind::Text, Source::System) => Section::Instructions,
                (BlockKind::Text, Source::History) => Section::History,
                (BlockKind::Text, Source::User) => Section::Question,
                (BlockKind::Text, Source::Answer) => Section::Answer,
                _ => continue,
            };
            sections
                .entry(section)
                .or_default()
                .push((block.text, block.length));
        }
        let hits = trace
            .spans
            .iter()
            .rev()
            .find(|span| !span.hits.is_empty())
            .into_iter()
            .flat_map(|span| &span.hits);
        sections.entry(Section::Context).or_insert_with(|| {
            hits.filter_map(|hit| Some((hit.content?, TYPICAL_BYTES)))
                .collect()
        });
        sections.entry(Section::Question).or_insert_with(|| {
            trace
                .question()
                .into_iter()
                .flat_map(|asked| asked.blocks())
                .map(|block| (block.text, block.length))
                .collect()
        });
        sections.retain(|_, blocks| !blocks.is_empty());
        Self(sections)
    }

    pub fn has(&self, section: Section) -> bool {
        self.0.contains_key(&section)
    }

    pub(super) fn bytes(&self, section: Section) -> u64 {
        self.0
            .get(&section)
            .into_iter()
            .flatten()
            .map(|(_, length)| length)
            .sum()
    }

    /// Whole, since an answer cannot be held against evidence that was left out.
    pub(super) fn text(&self, section: Section, pieces: &Pieces) -> Option<String> {
        Some(
            self.0
                .get(&section)?
                .iter()
                .filter_map(|(text, _)| pieces.text(text))
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}
