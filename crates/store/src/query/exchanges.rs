//! The text in a list of traces: each question and answer, and what a search found.

use std::collections::HashMap;

use tellwhy_api::ScoreReason;
use tellwhy_model::{Block, Pieces, TextState, Trace, TraceScore, Utterance, beginning};
use tellwhy_storage::catalog::{Seq, Snapshot};
use tellwhy_storage::load;
use tellwhy_storage::tables::Part;
use tellwhy_templates::Cut;

use super::Reader;
use super::traces::Row;
use crate::{Error, Result};

const QUESTION_BYTES: usize = 3000;
/// Of all the whole questions and answers in one list.
const MAX_WHOLE_BYTES: usize = 64 << 20;

fn text_of(said: Option<Utterance>, pieces: &Pieces) -> Option<String> {
    said?.text(|piece| pieces.get(piece))
}

/// Many people greet and sign off in the same words. That looks like a template's fixed text, and is theirs.
fn is_letter(stored: &Trace, recut: Utterance, pieces: &Pieces) -> bool {
    let is_greeting = |block: &Block| {
        let words = pieces.text(&block.text).unwrap_or_default();
        words.split_whitespace().count() <= 4 && !words.ends_with(':')
    };
    let paragraphs = stored.question().map_or(0, |asked| asked.blocks().count());
    recut.blocks().count() + recut.others().count() == paragraphs && recut.others().all(is_greeting)
}

impl Reader {
    pub(super) async fn add_exchanges(
        &self,
        snapshot: &Snapshot,
        rows: &mut [Row],
        is_whole: bool,
    ) -> Result<()> {
        self.add_previews(snapshot, rows).await?;
        let mut readable: HashMap<Seq, &mut Row> = rows
            .iter_mut()
            .filter(|row| row.summary.text == TextState::Kept)
            .map(|row| (row.seq, row))
            .collect();
        let seqs_where = |rows: &HashMap<Seq, &mut Row>, test: &dyn Fn(&Row) -> bool| {
            let passing = rows.values().filter(|row| test(row));
            passing.map(|row| row.seq).collect::<Vec<_>>()
        };

        let is_cut = |text: &Option<String>| text.as_ref().is_some_and(|text| text.ends_with('…'));
        let to_read = seqs_where(&readable, &|row| {
            self.search.is_some()
                || (is_whole && (is_cut(&row.summary.question) || is_cut(&row.summary.answer)))
        });
        let mut bytes = 0;
        let mut long = Vec::new();
        self.visit_traces(snapshot, to_read, |stored| {
            let Some(row) = readable.get_mut(&stored.seq) else {
                return Ok(());
            };
            if let Some(search) = &self.search {
                row.summary.found = search.phrase.find_in_trace(&stored.trace, &stored.pieces);
                let is_elsewhere = row.summary.found.is_none() && stored.part == Part::Open;
                long.extend(is_elsewhere.then_some((stored.seq, stored.trace.id)));
            }
            if is_whole {
                row.summary.question = text_of(stored.trace.question(), &stored.pieces);
                row.summary.answer = text_of(stored.trace.answer(), &stored.pieces);
                let texts = row.summary.question.iter().chain(&row.summary.answer);
                bytes += texts.map(String::len).sum::<usize>();
            }
            if bytes > MAX_WHOLE_BYTES {
                return Err(Error::Invalid(format!(
                    "these traces have over {} MiB of questions and answers; ask for fewer at a time",
                    MAX_WHOLE_BYTES >> 20
                )));
            }
            Ok(())
        })
        .await?;
        for (seq, id) in long {
            let parts = load::closed_seqs(&self.pipeline.files, snapshot, id).await?;
            self.visit_traces(snapshot, parts, |part| {
                if let Some((row, search)) = readable.get_mut(&seq).zip(self.search.as_ref()) {
                    let found = &mut row.summary.found;
                    *found = found
                        .take()
                        .or_else(|| search.phrase.find_in_trace(&part.trace, &part.pieces));
                }
                Ok(())
            })
            .await?;
        }

        // Where a template put more around what the user asked.
        let in_prompts = seqs_where(&readable, &|row| row.question_in_prompt == Some(true));
        let most_bytes = if is_whole { usize::MAX } else { QUESTION_BYTES };
        for (seq, question) in self.questions_in_prompts(snapshot, in_prompts).await? {
            if let Some(row) = readable.get_mut(&seq) {
                row.summary.question = Some(beginning(question, most_bytes));
            }
        }
        Ok(())
    }

    /// What the user asked, without the template around it. A trace that has no template is left out.
    pub(super) async fn questions_in_prompts(
        &self,
        snapshot: &Snapshot,
        seqs: Vec<Seq>,
    ) -> Result<HashMap<Seq, String>> {
        let near = self.templates_near(snapshot, seqs).await?;
        let asked = |stored: &Trace, (trace, pieces): (Trace, Pieces)| {
            let asked = trace
                .question()
                .filter(|asked| !is_letter(stored, *asked, &pieces));
            text_of(asked, &pieces)
        };
        self.recut_each(snapshot, near, Cut::Sections, asked).await
    }

    /// A reader who may read no text gets only the labels.
    pub(super) async fn add_reasons(&self, snapshot: &Snapshot, rows: &mut [Row]) -> Result<()> {
        let mut rows: HashMap<_, _> = rows.iter_mut().map(|row| (row.seq, row)).collect();
        self.visit_traces(snapshot, rows.keys().copied().collect(), |stored| {
            let leading = TraceScore::all(&stored.trace.all_scores()).into_iter();
            let each = leading
                .filter(|score| score.leads && !score.latest.is_signal())
                .map(|score| {
                    let reason = score
                        .latest
                        .reason
                        .and_then(|reason| stored.pieces.text(&reason));
                    (
                        score.latest.name,
                        ScoreReason {
                            label: score.label,
                            reason: reason.map(str::to_owned),
                        },
                    )
                });
            if let Some(row) = rows.get_mut(&stored.seq) {
                row.summary.reasons = each.collect();
            }
            Ok(())
        })
        .await
    }

    /// Settling kept each text's beginning as a piece of its own, so no trace need be read.
    async fn add_previews(&self, snapshot: &Snapshot, rows: &mut [Row]) -> Result<()> {
        let readable = rows
            .iter()
            .filter(|row| row.summary.text == TextState::Kept);
        let wanted = readable.map(|row| {
            let pieces = row.question_piece.into_iter().chain(row.answer_piece);
            (row.seq, row.text_key, Some(pieces.collect()))
        });
        let pipeline = &self.pipeline;
        let mut previews =
            load::text(&pipeline.files, &pipeline.keys, snapshot, wanted.collect()).await?;
        for row in rows {
            let pieces = previews.remove(&row.seq);
            row.summary.text = row.summary.text.given(pieces.is_some());
            let mut pieces = pieces.into_iter().flatten();
            [row.summary.question, row.summary.answer] = [row.question_piece, row.answer_piece]
                .map(|piece| piece.and_then(|_| pieces.next()));
        }
        Ok(())
    }
}
