//! Other tools' traces, scores, prompts and datasets, as ours. It knows their shapes, and no transport.
//!
//! A [`Row`] is one object of an export or of a reply. [`History`] is the records that rows give.

mod attributes;
mod console;
pub mod file;
mod history;
mod jaeger;
pub mod langfuse;
pub mod phoenix;
mod row;
mod score;
mod settings;

pub use history::History;
pub use row::Row;
pub use score::{ForeignScore, Scored};

/// What is wrong with a row. It never quotes the row, which may hold a secret.
pub type Fault = String;
