//! The split of text from metadata.
//!
//! Text is cut into pieces at documents, blank lines and the long strings inside JSON, so that a
//! chunk or a message is one piece wherever it turns up. Put together again, the pieces are exactly
//! what was sent.

mod cut;
mod documents;
mod interner;
mod metadata;
mod names;
mod removal;
mod skeleton;

pub(crate) use cut::{Cut, CutKind};
pub(crate) use documents::Documents;
pub(crate) use interner::{PieceInterner, media_digest};
pub use metadata::AttributeMaps;
pub(crate) use names::move_text_out_of_names;
pub use removal::{erase_text, remove_text};
pub use skeleton::{NO_TEXT, Skeleton, TraceText};
