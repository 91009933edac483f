//! A score from another tool, where one name may have several scores by one author, each with its own id.

use tellwhy_model::{Attributes, LogRecord, SpanId, TraceId, Value, score_keys as key};

#[derive(Clone, Debug, PartialEq)]
pub enum Scored {
    Trace(TraceId, Option<SpanId>),
    /// Its trace has to be looked up.
    Span(SpanId),
    Session(String),
    /// By the other tool's id.
    Experiment(String),
}

#[derive(Clone, Debug)]
pub struct ForeignScore {
    pub scored: Scored,
    pub id: Option<String>,
    pub name: String,
    pub value: Option<f64>,
    /// It is kept in the clear, so free text goes in `reason`.
    pub label: Option<String>,
    pub reason: Option<String>,
    pub source: String,
    pub author: Option<String>,
    pub metadata: Option<String>,
    pub time: u64,
}

impl ForeignScore {
    /// It comes back if it is not about a known trace or a session.
    pub fn into_log(self) -> Result<LogRecord, Box<Self>> {
        let (trace_id, span_id, session) = match self.scored {
            Scored::Trace(trace, span) => (trace, span, None),
            // Any id will do: the session's own takes its place on the way in.
            Scored::Session(session) => (TraceId([1; 16]), None, Some(session)),
            Scored::Span(_) | Scored::Experiment(_) => return Err(Box::new(self)),
        };
        let others = [
            (key::VALUE, self.value.map(Value::from)),
            (
                key::STANDS_ALONE,
                self.id.is_some().then_some(Value::Bool(true)),
            ),
        ];
        // Redaction must not make two ids one, as it would two addresses.
        let id = self.id.map(|id| {
            format!(
                "0x{}",
                crate::langfuse::hashed::<16>(&id)
                    .map(|byte| format!("{byte:02x}"))
                    .concat()
            )
        });
        let texts = [
            (key::NAME, Some(self.name)),
            (key::LABEL, self.label),
            (key::REASON, self.reason),
            (key::SOURCE, Some(self.source)),
            (key::AUTHOR, self.author),
            (key::ID, id),
            (key::SESSION, session),
            (
                "score.metadata",
                self.metadata.filter(|metadata| metadata != "{}"),
            ),
        ];
        let attributes = texts
            .map(|(key, text)| (key, text.map(Value::String)))
            .into_iter()
            .chain(others);
        Ok(LogRecord {
            trace_id,
            span_id,
            time: self.time,
            event_name: key::EVENT.into(),
            attributes: Attributes::new(
                attributes
                    .filter_map(|(key, value)| Some((key.to_owned(), value?)))
                    .collect(),
            ),
            ..LogRecord::default()
        })
    }
}
