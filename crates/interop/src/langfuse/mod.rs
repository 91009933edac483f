//! Langfuse's shapes: those that its clients send and expect, and those that it exports.

mod event;
mod item;
mod observation;
mod prompt;
mod score;

use tellwhy_model::{Fragment, SpanId, TraceId, sha256};

pub use event::Event;
pub use item::{file_ids, file_references, item_fields, item_metadata, put_files};
pub(crate) use observation::{observation, trace};
pub use prompt::{prompt_version, served_config, served_prompt};
pub use score::score;

pub(crate) fn hashed<const N: usize>(id: &str) -> [u8; N] {
    sha256(id.as_bytes())
        .first_chunk()
        .copied()
        .unwrap_or([1; N])
}

/// An id may be any text. One in hex, or a UUID, stays as it is.
pub fn trace_id(id: &str) -> TraceId {
    let hex = if id.len() == 36 {
        id.replace('-', "")
    } else {
        id.to_owned()
    };
    hex.parse().unwrap_or_else(|_| TraceId::of_name(id))
}

pub fn span_id(id: &str) -> SpanId {
    id.parse().unwrap_or_else(|_| SpanId(hashed(id)))
}

/// Langfuse 4 lists an older trace as the observation `t-ID`.
fn span_of_trace(id: &str, trace: Option<&str>) -> SpanId {
    match trace {
        Some(trace) if id.strip_prefix("t-") == Some(trace) => Fragment::ROOT,
        _ => span_id(id),
    }
}
