//! Who may see what, and why text may be missing.

use crate::macros::named_enum;

named_enum! {
    /// What a key may do.
    Role {
        /// Send traces and scores, and read nothing.
        Ingest = "ingest",
        /// That, and fetch prompts and run experiments. It reads nothing of production.
        App = "app",
        /// Read everything but text.
        Metadata = "metadata",
        /// Read text too.
        Text = "text",
        /// All of that, and change the project.
        Admin = "admin",
    }
}

impl Role {
    pub fn reads_text(self) -> bool {
        matches!(self, Self::Text | Self::Admin)
    }
}

named_enum! {
    #[derive(Default)]
    Capture {
        #[default]
        Full = "full",
        /// Hashes and metadata are kept, and no text.
        Hashes = "hashes",
    }
}

named_enum! {
    /// Whether a trace's text is there, or else why not.
    #[derive(Default)]
    TextState {
        #[default]
        Kept = "kept",
        Expired = "expired",
        Erased = "erased",
        NotCaptured = "not_captured",
        /// The key that encrypts it is damaged.
Damaged = "damaged",
/// The key may not read text.
        Withheld = "withheld",
    }
}

impl TextState {
    /// Text that should be there and is not has been erased.
    pub fn given(self, is_there: bool) -> Self {
        if self == Self::Kept && !is_there {
            Self::Erased
        } else {
            self
        }
    }
}

/// The resource attribute that the server gives all that comes with a key that is bound to a
/// tenant.
pub const BOUND_TENANT: &str = "tellwhy.tenant";
