//! The hashes that name text without giving it away.

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::{digest, hmac};

use crate::macros::serde_as_string;

pub type Digest = [u8; 32];

pub fn sha256(bytes: &[u8]) -> Digest {
    let mut digest = Digest::default();
    digest.copy_from_slice(digest::digest(&digest::SHA256, bytes).as_ref());
    digest
}

/// The first 64 bits of an HMAC of a SHA-256. A plain hash of a short text could be guessed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub u64);

serde_as_string!(Fingerprint);

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl FromStr for Fingerprint {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

/// Makes one project's fingerprints. The key is the project's, not a tenant's, so that a diff sees
/// a system prompt that tenants share as one block.
#[derive(Clone, Debug)]
pub struct ProjectHasher(hmac::Key);

impl ProjectHasher {
    pub fn new(key: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, key))
    }

    pub fn of_digest(&self, digest: &Digest) -> Fingerprint {
        let tag = hmac::sign(&self.0, digest);
        Fingerprint(u64::from_be_bytes(
            tag.as_ref().first_chunk().copied().unwrap_or_default(),
        ))
    }

    /// What is stored for the id of a user, a session or a tenant, if it holds a secret.
    pub fn pseudonym(&self, id: &str) -> String {
        format!(
            "anon-{}",
            self.of_digest(&sha256(format!("id\0{id}").as_bytes()))
        )
    }

    /// What stands in SQL for an attribute whose value is text. Equal values have equal stand-ins.
    pub fn stand_in(&self, exact_text: &str) -> String {
        format!("text:{}", self.of_digest(&sha256(exact_text.as_bytes())))
    }
}
