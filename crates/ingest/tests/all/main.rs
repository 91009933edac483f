//! From bytes to redacted records.

#![allow(clippy::unwrap_used)]

mod decoding;
mod redaction;
