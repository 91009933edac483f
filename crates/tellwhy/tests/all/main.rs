//! The real binary, used as its users use it: by the command line, HTTP and gRPC.

#![allow(clippy::unwrap_used, clippy::panic)]

mod access;
mod alerts;
mod bad_input;
#[cfg(feature = "ballista")]
mod ballista;
mod bill;
mod bill_once;
mod cache;
mod calibrate;
mod causes;
mod cluster;
mod config;
mod damage;
mod data_folder;
mod diagnose;
mod diff;
mod docs;
mod doctor;
mod example;
mod export;
mod formats;
mod forward;
mod gate;
mod hard_spans;
mod import;
mod judge;
mod mcp;
mod otlp;
mod outcomes;
mod prices;
mod readme;
mod recordings;
mod redaction;
mod reports;
mod retention;
mod rotation;
mod rust_sdk;
mod scores;
mod settings;
mod signals;
mod sql;
mod support;
mod trace;
mod traces;
