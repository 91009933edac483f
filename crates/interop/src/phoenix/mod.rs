//! Phoenix's shapes, and the annotations that OpenInference puts in a span's attributes.

mod annotation;
mod prompt;
mod span;

pub use annotation::{add_annotations_of_spans, annotation};
pub use prompt::prompt_version;
pub(crate) use span::span;
