//! Where a store is, and what this process does in it.

use std::sync::Arc;

use object_store::ObjectStore;

use crate::MasterKey;

pub const QUERY_MEMORY_MIB: u32 = 512;

/// Stands between the store and its files.
pub type Wrapper = Arc<dyn Fn(Arc<dyn ObjectStore>) -> Arc<dyn ObjectStore> + Send + Sync>;

#[derive(Clone)]
pub struct Options {
    /// With none, the folder's own is used, and made if the store is new.
    pub master_key: Option<MasterKey>,
    /// `s3://` or `file://`. With none, the files are in the data folder.
    pub store: Option<String>,
    /// `postgres://`. With none, it is SQLite in the data folder.
    pub catalog: Option<String>,
    /// What the joins, sorts and groupings of all of tellwhy's own queries may hold together.
    pub query_memory_mib: u32,
    /// Whether it may settle. If not, a read waits for a server that does.
    pub is_worker: bool,
    pub wrapper: Option<Wrapper>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            master_key: None,
            store: None,
            catalog: None,
            query_memory_mib: QUERY_MEMORY_MIB,
            is_worker: true,
            wrapper: None,
        }
    }
}
