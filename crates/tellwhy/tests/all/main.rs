//! The real binary, used as its users use it: by the command line, HTTP and gRPC.

#![allow(clippy::unwrap_used, clippy::panic)]

mod hard_spans;
mod recordings;
mod support;
