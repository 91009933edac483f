#![allow(clippy::unwrap_used)]

mod comparison;
mod evaluators;
mod files;
