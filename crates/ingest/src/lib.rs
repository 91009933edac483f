//! OTLP bytes to records and back, and their redaction. It knows no transport.
//!
//! A request is read a span at a time, so that one bad span never costs its batch.

mod batch;
mod compression;
pub mod encode;
pub mod file;
mod json;
pub mod limits;
mod protobuf;
mod redact;
mod untraced;
mod wire;

pub use batch::{Batch, Rejected};
pub use compression::Compression;
pub use json::write as encode_json;
pub use redact::Redactor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Traces,
    Logs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Protobuf,
    Json,
}

/// A fault of a whole request. Faults of single records are in [`Batch`].
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("{0}")]
    Malformed(String),
    #[error("{0}")]
    TooLarge(String),
}

/// Reads one export request.
pub fn decode(signal: Signal, encoding: Encoding, body: &[u8]) -> Result<Batch, DecodeError> {
    match encoding {
        Encoding::Protobuf => protobuf::decode(signal, body, limits::MAX_VALUES),
        Encoding::Json => {
            let mut batch = json::decode(body, limits::MAX_VALUES)?;
            batch.keep_only(signal);
            Ok(batch)
        }
    }
}
