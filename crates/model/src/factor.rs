//! The yes-or-no facts about a trace by which cohorts are compared.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use crate::macros::named_enum;
use crate::{BlockKind, Dimension, Setting, Source, SpanKind, Trace, TraceId};

named_enum! {
    FactorKind {
        Release = "release",
        Template = "template",
        Model = "model",
        Sampling = "sampling",
        Retriever = "retriever",
        Truncation = "truncation",
        Flag = "flag",
        /// A setting of validation or of another stage.
        Setting = "setting",
        ToolSchema = "tool_schema",
        Block = "block",
        Document = "document",
    }
}

impl FactorKind {
    pub fn of_setting(name: &str) -> Self {
        match name {
            "model_id" | "api_version" | "region" => Self::Model,
            "embedding_model" | "query_rewrite" | "top_k" | "filters" | "ranking_model" => {
                Self::Retriever
            }
            _ if name.starts_with("retrieval.") => Self::Retriever,
            "schema_id" | "safety_filter" | "normalizer_version" => Self::Setting,
            _ => Self::Sampling,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Factor {
    pub kind: FactorKind,
    pub name: String,
    pub value: String,
}

/// In how many traces of each cohort a factor holds.
#[derive(Clone, Debug)]
pub struct FactorCount {
    pub factor: Factor,
    pub baseline: u64,
    pub candidate: u64,
    /// How many traces of each were counted.
    pub of: [u64; 2],
    /// One trace in which it holds.
    pub example: TraceId,
}

#[derive(Clone, Debug)]
pub struct Cohorts {
    pub baseline: CohortSize,
    pub candidate: CohortSize,
    pub factors: Vec<FactorCount>,
    /// How many more factors differ in their shares, each by less than those that are given.
    pub more_factors: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct CohortSize {
    /// How many were counted, of `all_traces`.
    pub traces: u64,
    pub all_traces: u64,
    /// Of all their prompts together.
    pub blocks: u64,
}

impl Factor {
    /// The name of a block of fixed text in the user's turn.
    pub const INSTRUCTIONS: &str = "instructions";

    fn new(kind: FactorKind, name: &str, value: impl ToString) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            value: value.to_string(),
        }
    }

    /// Versions and settings: few values, each shared by many traces.
    pub fn settings_of(trace: &Trace) -> BTreeSet<Self> {
        let mut factors = BTreeSet::new();
        let mut add = |kind, name: &str, value: &dyn fmt::Display| {
            factors.insert(Self::new(kind, name, value))
        };
        for (service, release) in trace.releases() {
            add(FactorKind::Release, &service, &release);
        }
        for (flag, value) in trace.flags() {
            add(FactorKind::Flag, &flag, &value);
        }
        let spans = trace.application_spans();
        let answering = spans
            .iter()
            .rev()
            .find_map(|span| span.dimensions.get(&Dimension::Template));
        for span in spans {
            let other = span.template_other_than(answering);
            for (dimension, value) in &span.dimensions {
                match dimension {
                    // Two templates may have versions of the same name.
                    Dimension::TemplateVersion if let Some(template) = other => add(
                        FactorKind::Template,
                        &format!("{template} template_version"),
                        value,
                    ),
                    Dimension::Template | Dimension::TemplateVersion => {
                        add(FactorKind::Template, dimension.name(), value)
                    }
                    Dimension::RetrieverVersion => {
                        add(FactorKind::Retriever, dimension.name(), value)
                    }
                    _ => false,
                };
            }
            for (name, setting) in &span.settings {
                match setting {
                    Setting::Plain(value) => add(FactorKind::of_setting(name), name, value),
                    Setting::Text(text) => add(
                        FactorKind::of_setting(name),
                        name,
                        &format_args!("text:{}", text.hash),
                    ),
                };
            }
            if let Some(model) = span.model().filter(|_| !span.repeats && !span.error) {
                match span.kind {
                    SpanKind::Llm => add(FactorKind::Model, "model", &model),
                    SpanKind::Embedding => add(FactorKind::Retriever, "embedding_model", &model),
                    SpanKind::Reranker => add(FactorKind::Retriever, "ranking_model", &model),
                    _ => false,
                };
            }
            if let Some(truncation) = &span.truncation {
                add(
                    FactorKind::Truncation,
                    "truncated",
                    &truncation.dropped_anything(),
                );
                truncation
                    .budget_tokens
                    .map(|budget| add(FactorKind::Truncation, "budget_tokens", &budget));
            }
        }
        factors
    }

    /// Each model that was asked for. Unlike the one that answered, it is known of a call that
    /// failed too.
    pub fn models_of(trace: &Trace) -> BTreeSet<Self> {
        let calls = trace
            .application_spans()
            .into_iter()
            .filter(|span| span.kind == SpanKind::Llm && !span.repeats);
        calls
            .filter_map(|span| {
                Some(Self::new(
                    FactorKind::Model,
                    "model",
                    span.call.as_ref()?.request_model.as_ref()?,
                ))
            })
            .collect()
    }

    /// The blocks and documents that the models were shown.
    pub fn blocks_of(trace: &Trace) -> BTreeSet<Self> {
        let mut factors = BTreeSet::new();
        let mut shown = false;
        for block in trace.prompt().into_iter().flatten() {
            let name = block.name.as_deref().unwrap_or_default();
            factors.insert(match (block.kind, &block.doc_id) {
                (BlockKind::ToolSchema, _) => {
                    Self::new(FactorKind::ToolSchema, name, block.text.hash)
                }
                (BlockKind::Label, _) => {
                    Self::new(FactorKind::Block, block.kind.name(), block.text.hash)
                }
                _ if block.source == Source::System && block.role == "user" => {
                    Self::new(FactorKind::Block, Self::INSTRUCTIONS, block.text.hash)
                }
                (_, Some(doc_id)) => Self::new(FactorKind::Document, doc_id, block.text.hash),
                _ => Self::new(FactorKind::Block, block.source.name(), block.text.hash),
            });
            shown |= block.source == Source::Retrieved;
        }
        if !shown {
            // With no text to find them in, documents are known by their ids alone.
            let mut ids: Vec<_> = trace
                .spans
                .iter()
                .flat_map(|span| &span.context)
                .map(|chunk| &chunk.doc_id)
                .collect();
            if ids.is_empty() {
                ids.extend(
                    trace
                        .spans
                        .iter()
                        .flat_map(|span| &span.hits)
                        .filter_map(|hit| hit.doc_id.as_ref()),
                );
            }
            factors.extend(
                ids.into_iter()
                    .map(|id| Self::new(FactorKind::Document, id, "")),
            );
        }
        factors
    }
}

/// The stored form, `kind:name=value`. In the name, `=` and `%` are percent-encoded.
impl fmt::Display for Factor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}:{}={}",
            self.kind,
            self.name.replace('%', "%25").replace('=', "%3D"),
            self.value
        )
    }
}

impl FromStr for Factor {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (kind, rest) = text.split_once(':').ok_or(())?;
        let (name, value) = rest.split_once('=').ok_or(())?;
        Ok(Self::new(
            FactorKind::named(kind).ok_or(())?,
            &name.replace("%3D", "=").replace("%25", "%"),
            value,
        ))
    }
}
