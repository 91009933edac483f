//! Prompts as a team keeps them, with no I/O.
//!
//! A [`Definition`] is a request to a model with `{{variables}}` in it. A [`Label`] says which of a prompt's
//! versions an application gets.

mod chat;
mod definition;
mod label;
mod plain;
mod reference;
mod template;
mod version;

pub use definition::{ChatMessage, Definition, Variables};
pub use label::{Canary, Label};
pub use plain::{from_plain, to_plain};
pub use reference::Reference;
pub use template::literal;
pub use version::{ImportedVersion, PromptExtras};
