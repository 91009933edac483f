//! How one server's changes reach the others, which ask before each request and each step of work.

use std::sync::atomic::Ordering::SeqCst;

use sqlx::{AnyConnection, Executor};

use super::Catalog;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default)]
pub struct ChangeCounters {
    /// Grows when a key, a setting or a price changes.
    pub changes: i64,
    /// Grows when a reader waits for the inbox.
    pub flushes: i64,
}

pub(super) async fn announce_change(transaction: &mut AnyConnection) -> Result<()> {
    Ok(transaction
        .execute("UPDATE news SET changes = changes + 1")
        .await
        .map(drop)?)
}

impl Catalog {
    pub async fn change_counters(&self) -> Result<ChangeCounters> {
        if !self.is_shared() {
            return Ok(ChangeCounters::default());
        }
        let (changes, rotations, flushes) =
            sqlx::query_as("SELECT changes, rotations, flushes FROM news")
                .fetch_one(&self.pool)
                .await?;
        self.check_rotations(rotations)
            .map(|()| ChangeCounters { changes, flushes })
    }

    pub async fn ask_for_flush(&self) -> Result<()> {
        Ok(self
            .pool
            .execute("UPDATE news SET flushes = flushes + 1")
            .await
            .map(drop)?)
    }

    pub async fn suspect_damage(&self) -> Result<()> {
        Ok(self
            .pool
            .execute("UPDATE news SET is_suspect = 1")
            .await
            .map(drop)?)
    }

    /// True if damage has been suspected since the last call.
    pub async fn take_suspicion(&self) -> Result<bool> {
        let is_suspect: i64 = sqlx::query_scalar("SELECT is_suspect FROM news")
            .fetch_one(&self.pool)
            .await?;
        if is_suspect == 1 {
            self.pool.execute("UPDATE news SET is_suspect = 0").await?;
        }
        Ok(is_suspect == 1)
    }

    pub(super) async fn note_rotations(&self) -> Result<()> {
        self.rotations.store(
            sqlx::query_scalar("SELECT rotations FROM news")
                .fetch_one(&self.pool)
                .await?,
            SeqCst,
        );
        Ok(())
    }

    /// From here on, no server that is running can add a key under the master key that it has.
    pub async fn announce_rotation(&self) -> Result<()> {
        self.rotations.fetch_add(1, SeqCst);
        let announced = self
            .pool
            .execute("UPDATE news SET rotations = rotations + 1")
            .await;
        Ok(announced
            .map(drop)
            .inspect_err(|_| _ = self.rotations.fetch_sub(1, SeqCst))?)
    }

    /// Holds a rotation back until the transaction ends.
    pub(super) async fn check_master(&self, transaction: &mut AnyConnection) -> Result<()> {
        match self.is_shared() {
            true => self.check_rotations(
                sqlx::query_scalar("SELECT rotations FROM news FOR SHARE")
                    .fetch_one(transaction)
                    .await?,
            ),
            false => Ok(()),
        }
    }

    fn check_rotations(&self, rotations: i64) -> Result<()> {
        match rotations <= self.rotations.load(SeqCst) {
            true => Ok(()),
            false => Err(Error::Storage(
                "the master key was changed on another server; restart this one with the new TELLWHY_MASTER_KEY".into(),
            )),
        }
    }
}
