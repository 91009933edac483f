//! What is stored, and where: the SQL [`catalog`], the [`files`] in a folder or on S3, the
//! [`text_pack`] of each [`segment`], and the [`encryption`] keys.
//!
//! This crate knows nothing of queries, of settling or of who is asking.

pub mod catalog;
pub mod catalog_identity;
pub mod encryption;
mod error;
pub mod files;
pub mod folder;
pub mod segment;
pub mod text_pack;

pub use error::{Error, Result};
