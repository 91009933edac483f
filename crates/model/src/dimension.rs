//! The names by which traces are filtered, grouped and billed.

use std::collections::BTreeMap;

use crate::macros::named_enum;

/// On a span or a log record, it makes the trace an experiment's.
pub const EXPERIMENT_ID: &str = "tellwhy.experiment.id";
pub const IMPORTED_FROM: &str = "tellwhy.imported_from";

named_enum! {
    Dimension {
        Service = "service",
        Release = "release",
        Environment = "environment",
        Tenant = "tenant",
        UserId = "user_id",
        SessionId = "session_id",
        Feature = "feature",
        Intent = "intent",
        Template = "template",
        TemplateVersion = "template_version",
        RetrieverVersion = "retriever_version",
        /// The experiment whose run it is. Such a trace is not production.
        Experiment = "experiment",
        /// The tool whose history it is. Alerts and the background judge pass over such a trace.
        Imported = "imported",
    }
}

impl Dimension {
    /// A span keeps its own value of these, and takes its trace's of the others.
    pub fn is_per_span(self) -> bool {
        matches!(
            self,
            Self::Service | Self::Release | Self::Template | Self::TemplateVersion
        )
    }
}

pub type Dimensions = BTreeMap<Dimension, String>;
