//! What users do with a store, besides sending and querying traces. A feature keeps its rows in its
//! own `table`.

pub(crate) mod alerts;
pub(crate) mod api_keys;
mod audit;
pub(crate) mod backup;
pub(crate) mod comments;
mod dashboards;
pub(crate) mod datasets;
pub(crate) mod erasure;
pub(crate) mod experiments;
pub(crate) mod findings;
pub(crate) mod held;
pub(crate) mod jobs;
pub(crate) mod judging;
pub(crate) mod people;
mod prices;
mod projects;
pub(crate) mod prompts;
pub(crate) mod proofs;
pub(crate) mod reviews;
pub(crate) mod rotation;
mod sealed;
pub(crate) mod settings;
pub(crate) mod topics;

use tellwhy_model::TraceId;
use tellwhy_storage::catalog::{ROWS_A_STATEMENT, joined};

/// The ids as lists for SQL's `IN`, each short enough for one statement.
fn id_lists(traces: &[TraceId]) -> Vec<String> {
    let each = traces.chunks(ROWS_A_STATEMENT);
    each.map(|ids| joined(ids.iter().map(|id| format!("'{id}'"))))
        .collect()
}
