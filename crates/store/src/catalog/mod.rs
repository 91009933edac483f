//! The SQL catalog. A segment exists from the transaction that names it here.

mod access;
mod alerts;
mod findings;
mod keys;
mod segments;
mod settings;
mod spending;
mod trace_index;

use serde::{Deserialize, Serialize};
use sqlx::any::AnyPoolOptions;
use sqlx::{AnyPool, Executor};

use crate::{Error, Folder, Result};
pub use access::{ApiKey, AuditEntry};
pub(crate) use findings::FindingRow;
pub(crate) use keys::{KeyId, KeyName, Purpose};
pub(crate) use segments::{SegmentInfo, Seq, Snapshot};
pub(crate) use trace_index::Indexed;

const FILE: &str = "catalog.db";
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];
/// `FULL` syncs each commit, and `secure_delete` leaves no destroyed key in a free page.
const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProjectId(pub(crate) i64);

impl ProjectId {
    pub const DEFAULT: Self = Self(1);
}

#[derive(Clone)]
pub(crate) struct Catalog {
    pool: AnyPool,
}

impl Catalog {
    pub(crate) async fn open(folder: &Folder) -> Result<Self> {
        let file = folder.path().join(FILE);
        // A new catalog would disown the segments, and they would be swept away.
        if !file.metadata().is_ok_and(|file| file.len() > 0) && folder.path().join(crate::segment::FOLDER).exists() {
            return Err(Error::Storage(format!(
                "{} is missing, though the folder has segments; restore it from a backup",
                file.display()
            )));
        }
        let url = url::Url::from_file_path(&file)
            .map_err(|()| Error::Storage(format!("{} is not a usable path", file.display())))?;
        sqlx::any::install_default_drivers();
        let pool = AnyPoolOptions::new()
            .max_connections(4)
            .after_connect(|connection, _| Box::pin(async { connection.execute(SQLITE_SETTINGS).await.map(drop) }))
            .connect(&format!("sqlite://{}?mode=rwc", url.path()))
            .await
            .map_err(|error| Error::Storage(format!("cannot open {}: {error}", file.display())))?;
        let catalog = Self { pool };
        catalog.migrate().await?;
        Ok(catalog)
    }

    async fn migrate(&self) -> Result<()> {
        self.pool.execute("CREATE TABLE IF NOT EXISTS migrations (number BIGINT PRIMARY KEY)").await?;
        let done: i64 = sqlx::query_scalar("SELECT count(*) FROM migrations").fetch_one(&self.pool).await?;
        if done > MIGRATIONS.len() as i64 {
            return Err(Error::Storage(
                "the catalog was written by a newer tellwhy; upgrade this one. Nothing was changed".into(),
            ));
        }
        for (index, migration) in MIGRATIONS.iter().enumerate().skip(done as usize) {
            let mut transaction = self.pool.begin().await?;
            transaction.execute(*migration).await?;
            sqlx::query("INSERT INTO migrations VALUES ($1)").bind(index as i64 + 1).execute(&mut *transaction).await?;
            transaction.commit().await?;
        }
        Ok(())
    }

    /// The journal holds pages as they were before a change. False if a reader kept it from being emptied.
    pub(crate) async fn empty_journal(&self) -> Result<bool> {
        let (busy, ..): (i64, i64, i64) =
            sqlx::query_as("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&self.pool).await?;
        Ok(busy == 0)
    }

    /// Leaves nothing that was deleted in any page, free or in use.
    pub(crate) async fn scrub(&self) -> Result<()> {
        self.pool.execute("VACUUM").await?;
        match self.empty_journal().await? {
            true => Ok(()),
            false => Err(Error::Overloaded(
                "another program is reading the catalog, so it still holds what was removed; try again".into(),
            )),
        }
    }

    pub(crate) async fn close(&self) {
        self.pool.close().await;
    }
}

/// Rows for one statement. Numbers are written into the SQL, since binding thousands of them is slow.
const ROWS_A_STATEMENT: usize = 500;

fn joined<T: ToString>(values: impl IntoIterator<Item = T>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(",")
}
