//! The real binary, used as its users use it: by the command line, HTTP and gRPC.

#![allow(clippy::unwrap_used, clippy::panic)]

mod access;
mod bad_input;
mod bill;
mod bill_once;
mod cache;
mod data_folder;
mod diff;
mod docs;
mod doctor;
mod example;
mod hard_spans;
mod import;
mod otlp;
mod prices;
mod recordings;
mod redaction;
mod retention;
mod rotation;
mod sql;
mod support;
mod trace;
mod traces;
