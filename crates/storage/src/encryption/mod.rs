//! The keys: one for each tenant's text, two for each project's hashes and settings, and
//! short-lived ones for the inbox and for text that is not to be kept. The catalog holds them, each
//! wrapped under the [`master`] key.

mod master;
mod seal;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tellwhy_model::ProjectHasher;
use tokio::sync::RwLock;

use self::master::Master;
use self::seal::{SECRET_BYTES, Secret};
use crate::catalog::{Catalog, KeyId, KeyName, ProjectId, Purpose};
use crate::folder::Folder;
use crate::{Error, Result};

pub use self::master::FILE as MASTER_FILE;
pub use self::master::MasterKey;
pub use self::seal::{Seal, random};

pub struct Keys {
    catalog: Catalog,
    /// Held for writing while keys change, so that none is cached or wrapped as it was before.
    master: RwLock<Master>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    by_id: HashMap<KeyId, Arc<Seal>>,
    by_name: HashMap<KeyName, Arc<Seal>>,
}

impl Keys {
    pub async fn open(
        folder: &Folder,
        catalog: &Catalog,
        given: Option<MasterKey>,
    ) -> Result<Self> {
        let master = Master::open(folder, given, &catalog.some_keys().await?)?;
        let keys = Self {
            catalog: catalog.clone(),
            master: RwLock::new(master),
            cache: Mutex::default(),
        };
        // From now on the catalog has a key to try a master key on.
        match keys.hasher(ProjectId::DEFAULT).await {
            Ok(_) | Err(Error::Damaged(_)) => Ok(keys),
            Err(error) => Err(error),
        }
    }

    /// The hash key is first made from the master key, so that two stores with one master key agree
    /// on hashes.
    pub async fn hasher(&self, project: ProjectId) -> Result<ProjectHasher> {
        let master = self.master.read().await;
        let name = KeyName {
            project,
            purpose: Purpose::Hash,
            owner: String::new(),
        };
        let derived = master.wrap(&master.derive(&format!("hashes of project {}", project.0)))?;
        let (_, wrapped) = self
            .catalog
            .key_or_insert(&name, new_id()?, &derived)
            .await?;
        Ok(ProjectHasher::new(&master.unwrap(&wrapped)?))
    }

    /// Text whose tenant is not known goes under the project's key.
    pub async fn for_text(&self, project: ProjectId, tenant: Option<&str>) -> Result<Arc<Seal>> {
        let name = KeyName {
            project,
            purpose: Purpose::Text,
            owner: tenant.unwrap_or_default().to_owned(),
        };
        match self.named(name.clone()).await {
            Err(Error::Damaged(_)) => {
                tracing::error!(
                    "a text key is damaged, so new text gets a new one; `tellwhy verify` says what is lost"
                );
                self.catalog.set_key_aside(&name).await?;
                self.named(name).await
            }
            seal => seal,
        }
    }

    pub async fn is_damaged(&self, id: KeyId) -> bool {
        matches!(self.get(id).await, Err(Error::Damaged(_)))
    }

    /// Reads every key from the catalog, since the cache may still have a key as it was before.
    pub async fn damaged(&self) -> Result<Vec<(KeyId, KeyName)>> {
        let master = self.master.read().await;
        let mut damaged = Vec::new();
        for purpose in Purpose::ALL {
            for (id, name) in self.catalog.key_names(purpose).await? {
                match self
                    .catalog
                    .key(id)
                    .await
                    .and_then(|wrapped| wrapped.map(|wrapped| master.unwrap(&wrapped)).transpose())
                {
                    Err(Error::Damaged(_)) => damaged.push((id, name)),
                    other => drop(other?),
                }
            }
        }
        Ok(damaged)
    }

    pub async fn for_brief_text(&self, period: i64) -> Result<Arc<Seal>> {
        self.named(KeyName {
            project: ProjectId::DEFAULT,
            purpose: Purpose::Brief,
            owner: period.to_string(),
        })
        .await
    }

    pub async fn for_settings(&self, project: ProjectId) -> Result<Arc<Seal>> {
        self.named(KeyName {
            project,
            purpose: Purpose::Settings,
            owner: String::new(),
        })
        .await
    }

    /// Its name is the time that it was made.
    pub async fn new_for_inbox(&self) -> Result<Arc<Seal>> {
        self.named(KeyName {
            project: ProjectId::DEFAULT,
            purpose: Purpose::Inbox,
            owner: format!("{} {}", self.catalog.now().0, new_id()?.0),
        })
        .await
    }

    /// `None` if the key has been destroyed.
    pub async fn get(&self, id: KeyId) -> Result<Option<Arc<Seal>>> {
        let master = self.master.read().await;
        if let Some(seal) = self.cache.lock().by_id.get(&id) {
            return Ok(Some(seal.clone()));
        }
        let Some(wrapped) = self.catalog.key(id).await? else {
            return Ok(None);
        };
        let seal = Arc::new(Seal::new(id, &master.unwrap(&wrapped)?)?);
        Ok(Some(
            self.cache.lock().by_id.entry(id).or_insert(seal).clone(),
        ))
    }

    async fn named(&self, name: KeyName) -> Result<Arc<Seal>> {
        let master = self.master.read().await;
        if let Some(seal) = self.cache.lock().by_name.get(&name) {
            return Ok(seal.clone());
        }
        let (id, wrapped) = self
            .catalog
            .key_or_insert(&name, new_id()?, &master.wrap(&random::<SECRET_BYTES>()?)?)
            .await?;
        let seal = Arc::new(Seal::new(id, &master.unwrap(&wrapped)?)?);
        Ok(self
            .cache
            .lock()
            .by_name
            .entry(name)
            .or_insert(seal)
            .clone())
    }

    /// Once its key is gone, what a deleted file left on the disk cannot be read.
    pub async fn destroy(
        &self,
        purpose: Purpose,
        is_spent: impl Fn(KeyId, &KeyName) -> bool,
    ) -> Result<()> {
        let mut spent = self.catalog.key_names(purpose).await?;
        spent.retain(|(id, name)| is_spent(*id, name));
        if spent.is_empty() {
            return Ok(());
        }
        let _changing = self.master.write().await;
        for (id, name) in spent {
            self.catalog.delete_key(id).await?;
            let mut cache = self.cache.lock();
            cache.by_id.remove(&id);
            cache.by_name.remove(&name);
        }
        self.catalog.scrub_lightly().await
    }

    /// Another server has changed or destroyed one.
    pub async fn forget(&self) {
        let _changing = self.master.write().await;
        *self.cache.lock() = Cache::default();
    }

    /// The master key as it is written in a file, and a mark that tells it from any other. `None`
    /// if it comes from the environment, where its owner keeps it.
    pub async fn master_in_file(&self) -> Option<(String, String)> {
        let master = self.master.read().await;
        master.is_in_file.then(|| {
            (
                master.written(),
                hex::encode(master.derive("the mark of a saved key")),
            )
        })
    }

    /// True if the new key is in the folder's file.
    pub async fn rotate_master(&self, folder: &Folder, given: Option<MasterKey>) -> Result<bool> {
        let mut master = self.master.write().await;
        master.rotate(folder, &self.catalog, given).await?;
        Ok(master.is_in_file)
    }

    /// Gives each text key a new secret. It keeps its old ones until [`Self::drop_old_secrets`].
    pub async fn add_new_secrets(&self) -> Result<()> {
        self.change_text_keys(|secrets| Ok([&random::<SECRET_BYTES>()?, secrets].concat()))
            .await
    }

    pub async fn drop_old_secrets(&self) -> Result<()> {
        self.change_text_keys(|secrets| {
            Ok(secrets
                .first_chunk()
                .map(|newest: &Secret| newest.to_vec())
                .unwrap_or_default())
        })
        .await
    }

    async fn change_text_keys(&self, change: impl Fn(&[u8]) -> Result<Vec<u8>>) -> Result<()> {
        let master = self.master.write().await;
        let keys = self
            .catalog
            .wrapped_keys(Some(Purpose::Text))
            .await?
            .into_iter();
        let changed = keys
            .map(|(id, wrapped)| Ok((id, master.wrap(&change(&master.unwrap(&wrapped)?)?)?)))
            .collect::<Result<Vec<_>>>()?;
        self.catalog.rewrap_keys(&changed).await?;
        *self.cache.lock() = Cache::default();
        Ok(())
    }
}

fn new_id() -> Result<KeyId> {
    Ok(KeyId(i64::from_be_bytes(random()?) & i64::MAX))
}

pub fn random_token() -> Result<String> {
    Ok(hex::encode(random::<20>()?))
}
