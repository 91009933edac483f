//! The keys: one for each tenant's text, one for each project's hashes, short-lived ones for the inbox. The catalog
//! holds them, each sealed under the master key.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::Arc;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use tellwhy_model::ProjectHasher;

use crate::catalog::{Catalog, KeyId, KeyName, Purpose};
use crate::{Error, Folder, ProjectId, Result};

const MASTER_KEY_FILE: &str = "master.key";

type Secret = [u8; 32];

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
            Error::Invalid("a master key is 32 bytes in base64; `openssl rand -base64 32` makes one".into())
        })
    }
}

/// AES-256-GCM with a random nonce, which is put after the sealed bytes.
pub(crate) struct Seal {
    pub id: KeyId,
    key: LessSafeKey,
}

impl Seal {
    fn new(id: KeyId, secret: &[u8]) -> Result<Self> {
        Ok(Self {
            id,
            key: LessSafeKey::new(
                UnboundKey::new(&AES_256_GCM, secret).map_err(|_| Error::damaged("a key in the catalog"))?,
            ),
        })
    }

    pub(crate) fn seal(&self, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        let nonce: [u8; NONCE_LEN] = random()?;
        let sealed = self.key.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes);
        sealed.map_err(|_| Error::Storage("text could not be sealed".into()))?;
        bytes.extend(nonce);
        Ok(bytes)
    }

    /// `None` if the bytes were changed, or sealed under another key.
    pub(crate) fn open(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        let (sealed, nonce) = sealed.split_last_chunk()?;
        let mut bytes = sealed.to_vec();
        let length = self.key.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), &mut bytes).ok()?.len();
        bytes.truncate(length);
        Some(bytes)
    }
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| Error::Storage("the system gave no random numbers".into()))?;
    Ok(bytes)
}

pub(crate) struct Keys {
    catalog: Catalog,
    master: MasterKey,
    wrapper: Seal,
    by_id: Mutex<HashMap<KeyId, Arc<Seal>>>,
    by_name: Mutex<HashMap<KeyName, (KeyId, Vec<u8>)>>,
}

impl Keys {
    pub(crate) async fn open(folder: &Folder, catalog: &Catalog, given: Option<MasterKey>) -> Result<Self> {
        let witness = catalog.any_key().await?;
        let file = folder.path().join(MASTER_KEY_FILE);
        let source = if given.is_some() { "TELLWHY_MASTER_KEY".to_owned() } else { file.display().to_string() };
        let master = match (given, std::fs::read_to_string(&file)) {
            (Some(given), _) => given,
            (None, Ok(text)) => text.parse().map_err(|error| Error::Storage(format!("{source}: {error}")))?,
            (None, Err(error)) if error.kind() == std::io::ErrorKind::NotFound && witness.is_none() => {
                make_master_key(folder)?
            }
            (None, Err(error)) => {
                let advice = "set TELLWHY_MASTER_KEY to the key that it was made with, or put the file back";
                return Err(Error::Storage(format!(
                    "the data folder needs its master key, and {source} cannot be read ({error}); {advice}"
                )));
            }
        };
        let wrapper = Seal::new(KeyId::default(), &master.0)?;
        let keys =
            Self { catalog: catalog.clone(), master, wrapper, by_id: Mutex::default(), by_name: Mutex::default() };
        if witness.is_some_and(|wrapped| keys.unwrap(&wrapped).is_err()) {
            return Err(Error::Storage(format!(
                "the master key in {source} is not the one that this data folder was made with. Nothing was changed"
            )));
        }
        keys.hasher(ProjectId::DEFAULT).await?;
        Ok(keys)
    }

    /// The hash key is first made from the master key, so that two stores with one master key agree on hashes.
    pub(crate) async fn hasher(&self, project: ProjectId) -> Result<ProjectHasher> {
        let derived = hmac::sign(
            &hmac::Key::new(hmac::HMAC_SHA256, &self.master.0),
            format!("hashes of project {}", project.0).as_bytes(),
        );
        let (_, secret) =
            self.named(KeyName { project, purpose: Purpose::Hash, owner: String::new() }, derived.as_ref()).await?;
        Ok(ProjectHasher::new(&secret))
    }

    /// Text whose tenant is not known goes under the project's key.
    pub(crate) async fn for_text(&self, project: ProjectId, tenant: Option<&str>) -> Result<Arc<Seal>> {
        let name = KeyName { project, purpose: Purpose::Text, owner: tenant.unwrap_or_default().to_owned() };
        let (id, secret) = self.named(name, &random::<32>()?).await?;
        self.remember(id, &secret)
    }

    pub(crate) async fn new_for_inbox(&self) -> Result<Arc<Seal>> {
        let secret: Secret = random()?;
        let name = KeyName {
            project: ProjectId::DEFAULT,
            purpose: Purpose::Inbox,
            owner: u64::from_be_bytes(random()?).to_string(),
        };
        let (id, _) = self.catalog.key_or_insert(&name, new_id()?, &self.wrap(&secret)?).await?;
        self.remember(id, &secret)
    }

    /// Once its key is gone, what a deleted inbox file left on the disk cannot be read.
    pub(crate) async fn destroy_inbox_keys_except(&self, needed: &[KeyId]) -> Result<()> {
        for id in self.catalog.key_ids(Purpose::Inbox).await?.into_iter().filter(|id| !needed.contains(id)) {
            self.catalog.delete_key(id).await?;
            self.by_id.lock().remove(&id);
        }
        Ok(())
    }

    /// `None` if the key has been destroyed.
    pub(crate) async fn get(&self, id: KeyId) -> Result<Option<Arc<Seal>>> {
        if let Some(seal) = self.by_id.lock().get(&id) {
            return Ok(Some(seal.clone()));
        }
        self.catalog.key(id).await?.map(|wrapped| self.remember(id, &self.unwrap(&wrapped)?)).transpose()
    }

    async fn named(&self, name: KeyName, secret_if_new: &[u8]) -> Result<(KeyId, Vec<u8>)> {
        if let Some(known) = self.by_name.lock().get(&name) {
            return Ok(known.clone());
        }
        let (id, wrapped) = self.catalog.key_or_insert(&name, new_id()?, &self.wrap(secret_if_new)?).await?;
        let key = (id, self.unwrap(&wrapped)?);
        self.by_name.lock().insert(name, key.clone());
        Ok(key)
    }

    fn remember(&self, id: KeyId, secret: &[u8]) -> Result<Arc<Seal>> {
        let seal = Arc::new(Seal::new(id, secret)?);
        Ok(self.by_id.lock().entry(id).or_insert(seal).clone())
    }

    fn wrap(&self, secret: &[u8]) -> Result<String> {
        Ok(BASE64_STANDARD.encode(self.wrapper.seal(secret.to_vec())?))
    }

    fn unwrap(&self, wrapped: &str) -> Result<Vec<u8>> {
        BASE64_STANDARD
            .decode(wrapped)
            .ok()
            .and_then(|sealed| self.wrapper.open(&sealed))
            .ok_or_else(|| Error::damaged("a key in the catalog"))
    }
}

fn new_id() -> Result<KeyId> {
    Ok(KeyId(i64::from_be_bytes(random()?) & i64::MAX))
}

fn make_master_key(folder: &Folder) -> Result<MasterKey> {
    let secret: Secret = random()?;
    folder.write(MASTER_KEY_FILE, &format!("{}\n", BASE64_STANDARD.encode(secret)))?;
    let file = folder.path().join(MASTER_KEY_FILE);
    tracing::info!(
        "made the master key {}; back it up, because the folder cannot be opened without it",
        file.display()
    );
    Ok(MasterKey(secret))
}
