//! Key rotation.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::features::findings::table::FindingTable;
use crate::pipeline::compaction::{self, Erasure};
use crate::pipeline::inbox;
use crate::{Admin, Caller, Error, MasterKey, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rotated {
    /// True if the new master key is in the folder's `master.key`. Otherwise it must go in `TELLWHY_MASTER_KEY`.
    pub in_file: bool,
    pub resealed_segments: u64,
}

impl Admin {
    /// Wraps every key under a new master key. With `reseal`, all text is then sealed again under new keys as well.
    pub async fn rotate_keys(
        &self,
        master_key: Option<MasterKey>,
        reseal: bool,
    ) -> Result<Rotated> {
        self.store.settle_all().await?;
        let admin = self.clone();
        self.store
            .detached(async move |_| admin.rotate_settled(master_key, reseal).await)
            .await
    }

    async fn rotate_settled(&self, master_key: Option<MasterKey>, reseal: bool) -> Result<Rotated> {
        let inner = self.inner();
        let _merging_lock = inner.lock_merging().await?;
        for (project, _) in inner.catalog.projects().await? {
            if reseal && !inner.catalog.snapshot(project).await?.damaged.is_empty() {
                return Err(Error::Invalid(
                    "a damaged segment cannot be sealed again; restore it or drop it first, as `tellwhy verify` says"
                        .into(),
                ));
            }
        }
        let in_file = inner.keys.rotate_master(&inner.folder, master_key).await?;
        for (project, _) in inner.catalog.projects().await? {
            inner
                .audit(
                    &Caller {
                        project,
                        ..self.caller.clone()
                    },
                    "rotate_keys",
                    if reseal { "master and text" } else { "master" },
                )
                .await?;
        }
        let resealed_segments = if reseal { self.reseal().await? } else { 0 };
        inbox::retire_keys(inner, std::time::Duration::ZERO).await?;
        inner.catalog.scrub().await?;
        Ok(Rotated {
            in_file,
            resealed_segments,
        })
    }

    async fn reseal(&self) -> Result<u64> {
        let inner = self.inner();
        let mut resealed = 0;
        // Whatever is settled after this is under the new secrets, so ingest can go on.
        let settler = inner.lock_settling().await?;
        inner.keys.add_new_secrets().await?;
        drop(settler);
        for (project, _) in inner.catalog.projects().await? {
            // Reports are written again when they are next asked for.
            FindingTable(&inner.catalog)
                .expire_reports(project, i64::MAX, inner.now())
                .await?;
            let snapshot = inner.catalog.snapshot(project).await?;
            for segment in &snapshot.segments {
                compaction::rewrite(
                    inner,
                    project,
                    snapshot.only(|other| other.name == segment.name),
                    Erasure::None,
                )
                .await?;
                resealed += 1;
            }
        }
        let _no_settling = inner.lock_settling().await?;
        inner.keys.drop_old_secrets().await?;
        compaction::remove_all_retired(inner).await?;
        Ok(resealed)
    }
}
