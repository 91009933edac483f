//! Tells whose an object is by its fields, and gathers the records that it gives.

use serde_json::Value as Json;
use tellwhy_model::Records;

use crate::{Fault, ForeignScore, Row, Scored, console, jaeger, langfuse, phoenix};

const UNKNOWN: &str = "this JSON is not an OTLP request, which has `resourceSpans`, `resourceLogs` or `batches`, nor an export of Langfuse, Phoenix or Jaeger with anything in it";

#[derive(Default)]
pub struct History {
    pub records: Records,
    /// Those that name a span, but not its trace.
    pub scores_of_spans: Vec<ForeignScore>,
    /// They are left out.
    pub scores_of_experiments: u64,
    /// One for each row that could not be read.
    pub faults: Vec<Fault>,
}

impl History {
    pub fn of(object: &Json) -> Self {
        let mut history = Self::default();
        history.add(Row(object));
        let Self {
            records,
            scores_of_spans,
            scores_of_experiments,
            faults,
        } = &mut history;
        if records.is_empty()
            && scores_of_spans.is_empty()
            && *scores_of_experiments == 0
            && faults.is_empty()
        {
            faults.push(UNKNOWN.into());
        }
        history
    }

    pub fn add(&mut self, row: Row) {
        let added = self.try_add(row);
        self.faults.extend(added.err());
    }

    fn try_add(&mut self, row: Row) -> Result<(), Fault> {
        let is_list = |name| row.get(name).is_some_and(Json::is_array);
        if row.get("context.spanid").is_some_and(Json::is_object) {
            rows_of_columns(row)
                .iter()
                .for_each(|row| self.add(Row(row)));
        } else if row.has("context.spanid") || (row.has("context") && row.has("spankind")) {
            self.add_phoenix_span(row, None)?;
        } else if row.row("context").has("traceid") {
            self.records.spans.push(console::span(row)?);
        } else if row.has("annotationname annotatorkind") {
            self.add_score(phoenix::annotation(row, None)?);
        } else if is_list("spans") {
            for span in row.rows("spans") {
                match span.has("operationname").then(|| jaeger::span(span, row)) {
                    Some(Ok(span)) => self.records.spans.push(span),
                    Some(Err(fault)) => self.faults.push(fault),
                    None => self.add(span),
                }
            }
            row.rows("annotations")
                .for_each(|annotation| self.add(annotation));
        } else if row.has("starttime") && row.has("traceid type") {
            self.records.append(langfuse::observation(row)?);
        } else if row.has("datatype subject") || (row.has("value") && row.has("traceid")) {
            self.add_score(langfuse::score(row, None)?);
        } else if row.has("id") && row.has("timestamp") {
            self.records.logs.push(langfuse::trace(row)?);
            self.add_inner(row);
        } else if ["data", "observations", "scores", "traces"]
            .into_iter()
            .any(is_list)
            || row.row("trace").has("id")
        {
            row.rows("data")
                .chain(row.rows("traces"))
                .for_each(|row| self.add(row));
            if row.row("trace").has("id") {
                self.records.logs.push(langfuse::trace(row.row("trace"))?);
                // A download has its observations twice.
                let twice = ["scores", "corrections"]
                    .into_iter()
                    .chain((!is_list("observations")).then_some("observations"));
                twice
                    .flat_map(|name| row.row("trace").rows(name))
                    .for_each(|row| self.add(row));
            }
            self.add_inner(row);
        } else {
            return Err(UNKNOWN.into());
        }
        Ok(())
    }

    fn add_inner(&mut self, row: Row) {
        ["observations", "scores", "corrections"]
            .into_iter()
            .flat_map(|name| row.rows(name))
            .for_each(|row| self.add(row));
    }

    /// Phoenix keeps no resource, so its project stands for the service.
    pub fn add_phoenix_span(&mut self, row: Row, project: Option<&str>) -> Result<(), Fault> {
        let span = phoenix::span(row, project)?;
        for annotation in row.rows("annotations").chain(row.rows("notes")) {
            self.add_score(phoenix::annotation(annotation, Some(span.trace_id))?);
        }
        self.records.spans.push(span);
        Ok(())
    }

    pub fn add_score(&mut self, score: ForeignScore) {
        match score.into_log() {
            Ok(log) => self.records.logs.push(log),
            Err(score) if matches!(score.scored, Scored::Span(_)) => {
                self.scores_of_spans.push(*score)
            }
            Err(_) => self.scores_of_experiments += 1,
        }
    }
}

/// By default a data frame writes an object for each column.
fn rows_of_columns(columns: Row) -> Vec<Json> {
    let row = |index: &String| {
        columns
            .fields()
            .map(|(name, column)| (name.clone(), column[index].clone()))
            .collect()
    };
    columns
        .row("context.spanid")
        .fields()
        .map(|(index, _)| row(index))
        .collect()
}
