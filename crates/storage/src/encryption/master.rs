//! The master key, from the environment or the folder's file. It wraps every other key.

use std::str::FromStr;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::seal::{Seal, Secret, random};
use crate::catalog::{Catalog, KeyId};
use crate::folder::Folder;
use crate::{Error, Result};

pub const FILE: &str = "master.key";
/// Holds the new key while the catalog changes over to it, so that a crash leaves the right one in
/// one of the files.
const NEXT_FILE: &str = "master.key.next";

#[derive(Clone)]
pub struct MasterKey(Secret);

impl FromStr for MasterKey {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let secret = BASE64_STANDARD
            .decode(text.trim_start_matches('\u{feff}').trim())
            .ok()
            .and_then(|bytes| bytes.try_into().ok());
        secret.map(Self).ok_or_else(|| {
            Error::Invalid(
                "a master key is 32 bytes in base64; `openssl rand -base64 32` makes one".into(),
            )
        })
    }
}

pub(super) struct Master {
    key: MasterKey,
    wrapper: Seal,
    pub is_in_file: bool,
}

impl Master {
    fn new(key: MasterKey, is_in_file: bool) -> Result<Self> {
        Ok(Self {
            wrapper: Seal::new(KeyId::default(), &key.0)?,
            key,
            is_in_file,
        })
    }

    /// `witnesses` are some wrapped keys of the catalog. With none, the folder is new.
    pub(super) fn open(
        folder: &Folder,
        given: Option<MasterKey>,
        witnesses: &[String],
    ) -> Result<Self> {
        let fits = |master: &Self| {
            witnesses.is_empty()
                || witnesses
                    .iter()
                    .any(|wrapped| master.unwrap(wrapped).is_ok())
        };
        let wrong = |source: &dyn std::fmt::Display| {
            Error::Storage(format!(
                "the master key in {source} is not the one that this data folder was made with. Nothing was changed"
            ))
        };
        if let Some(given) = given {
            return Some(Self::new(given, false)?)
                .filter(fits)
                .ok_or_else(|| wrong(&"TELLWHY_MASTER_KEY"));
        }
        let file = folder.path().join(FILE);
        let next = std::fs::read_to_string(folder.path().join(NEXT_FILE));
        if next.is_ok_and(|text| {
            text.parse()
                .and_then(|key| Self::new(key, true))
                .is_ok_and(|next| fits(&next))
        }) {
            folder.rename(NEXT_FILE, FILE)?;
        }
        match std::fs::read_to_string(&file) {
            Ok(text) => {
                let key = text
                    .parse()
                    .map_err(|error| Error::Storage(format!("{}: {error}", file.display())))?;
                Some(Self::new(key, true)?)
                    .filter(fits)
                    .ok_or_else(|| wrong(&file.display()))
            }
            Err(error) if error.kind() == std::io::ErrorKind::NotFound && witnesses.is_empty() => {
                let master = Self::new(MasterKey(random()?), true)?;
                master.save(folder, FILE)?;
                tracing::info!(
                    "made the master key {}; back it up, because the folder cannot be opened without it",
                    file.display()
                );
                Ok(master)
            }
            Err(error) => Err(Error::Storage(format!(
                "the data folder needs its master key, and {} cannot be read ({error}); \
                 set TELLWHY_MASTER_KEY to the key that it was made with, or put the file back. A backup has none: its key is where `backup --key-file` saved it",
                file.display()
            ))),
        }
    }

    /// Wraps every key under a new master key, in one transaction.
    pub(super) async fn rotate(
        &mut self,
        folder: &Folder,
        catalog: &Catalog,
        given: Option<MasterKey>,
    ) -> Result<()> {
        let next = match given {
            Some(given) => Self::new(given, self.is_in_file)?,
            None if self.is_in_file => Self::new(MasterKey(random()?), true)?,
            None => {
                return Err(Error::Invalid(
                    "the master key comes from TELLWHY_MASTER_KEY; put the new one in TELLWHY_NEW_MASTER_KEY".into(),
                ));
            }
        };
        catalog.announce_rotation().await?;
        let rewrapped = catalog
            .wrapped_keys(None)
            .await?
            .into_iter()
            .map(|(id, wrapped)| Ok((id, next.wrap(&self.unwrap(&wrapped)?)?)));
        let rewrapped = rewrapped.collect::<Result<Vec<_>>>()?;
        if next.is_in_file {
            next.save(folder, NEXT_FILE)?;
        }
        catalog.rewrap_keys(&rewrapped).await?;
        *self = next;
        // A server that started meanwhile has the old key too.
        catalog.announce_rotation().await?;
        if self.is_in_file {
            folder.rename(NEXT_FILE, FILE)?;
        }
        Ok(())
    }

    fn save(&self, folder: &Folder, name: &str) -> Result<()> {
        Ok(folder.write(name, &self.written())?)
    }

    pub(super) fn written(&self) -> String {
        format!("{}\n", BASE64_STANDARD.encode(self.key.0))
    }

    pub(super) fn derive(&self, purpose: &str) -> Vec<u8> {
        hmac::sign(
            &hmac::Key::new(hmac::HMAC_SHA256, &self.key.0),
            purpose.as_bytes(),
        )
        .as_ref()
        .to_vec()
    }

    pub(super) fn wrap(&self, secret: &[u8]) -> Result<String> {
        Ok(BASE64_STANDARD.encode(self.wrapper.seal(secret.to_vec())?))
    }

    pub(super) fn unwrap(&self, wrapped: &str) -> Result<Vec<u8>> {
        let secret = BASE64_STANDARD
            .decode(wrapped)
            .ok()
            .and_then(|sealed| self.wrapper.open(&sealed));
        secret.ok_or_else(|| Error::damaged("a key in the catalog"))
    }
}
