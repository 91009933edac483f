//! The write path: records go from the [`inbox`] through the [`settler`] into segments, which
//! [`compaction`] merges.

pub(crate) mod compaction;
pub(crate) mod inbox;
pub(crate) mod settler;
pub(crate) mod upgrade;
pub(crate) mod verify;
