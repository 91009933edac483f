//! The views of a trace's spans, each made only when it is wanted.

use std::collections::HashMap;

use tellwhy_model::{LogRecord, SpanId, Tree};
use tellwhy_store::StoredTrace;

use super::{ScoreView, SpanView};

pub(super) struct SpanViews<'a> {
    stored: &'a StoredTrace,
    tree: Tree,
    attempts: Vec<Option<u64>>,
    step_marks: Vec<bool>,
    logs: HashMap<Option<SpanId>, Vec<&'a LogRecord>>,
    scores: HashMap<Option<SpanId>, Vec<ScoreView>>,
}

impl<'a> SpanViews<'a> {
    pub(super) fn of(stored: &'a StoredTrace) -> Self {
        let mut logs = HashMap::<_, Vec<_>>::new();
        // The span has what these hold.
        for log in stored
            .records
            .logs
            .iter()
            .filter(|log| !log.is_fragment() && log.uploaded().is_none())
        {
            logs.entry(log.span_id).or_default().push(log);
        }
        let mut scores = HashMap::<_, Vec<_>>::new();
        for score in stored.trace.all_scores() {
            scores
                .entry(score.span_id)
                .or_default()
                .push(ScoreView::new(score, &stored.pieces));
        }
        Self {
            stored,
            tree: Tree::of(&stored.trace.spans),
            attempts: stored.trace.attempts(),
            step_marks: stored.trace.step_marks(),
            logs,
            scores,
        }
    }

    /// The places of the spans, each before its children.
    pub(super) fn in_order(&self) -> &[usize] {
        &self.tree.order
    }

    pub(super) fn whole(&self, index: usize) -> Option<SpanView> {
        let span = self.stored.trace.spans.get(index)?;
        let view = SpanView::new(
            span,
            self.stored.records.spans.get(index)?,
            self.logs
                .get(&Some(span.id))
                .map(Vec::as_slice)
                .unwrap_or_default(),
            self.tree.depth[index],
            self.attempts[index],
            self.scores.get(&Some(span.id)).cloned().unwrap_or_default(),
            &self.stored.pieces,
        );
        Some(SpanView {
            is_step: self.step_marks[index],
            ..view
        })
    }

    /// Without what makes a span large.
    pub(super) fn outline(&self, index: usize) -> Option<SpanView> {
        Some(SpanView {
            tools: Vec::new(),
            input: Vec::new(),
            output: Vec::new(),
            hits: Vec::new(),
            attributes: serde_json::Map::new(),
            events: Vec::new(),
            logs: Vec::new(),
            ..self.whole(index)?
        })
    }
}
