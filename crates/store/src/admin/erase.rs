//! Erasure. When it returns, no file of the folder has what was erased.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Admin;
use crate::catalog::Purpose;
use crate::compaction::{self, Erasure};
use crate::query::quote;
use crate::{Error, Result, inbox};

#[derive(Clone, Debug)]
pub enum Subject {
    /// Its key and its traces' text go. Their metadata, and so the bill, stays.
    Tenant(String),
    /// Their traces go whole.
    User(String),
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Erased {
    pub traces: u64,
}

#[derive(Deserialize)]
struct Id {
    trace_id: tellwhy_model::TraceId,
}

impl Admin {
    /// With `dry_run` it only counts.
    pub async fn erase(&self, subject: Subject, dry_run: bool) -> Result<Erased> {
        self.store.settle_all().await?;
        let admin = self.clone();
        self.store.detached(async move |_| admin.erase_settled(subject, dry_run).await).await
    }

    async fn erase_settled(&self, subject: Subject, dry_run: bool) -> Result<Erased> {
        let (shared, project) = (self.shared(), self.caller.project);
        let (column, id) = match &subject {
            Subject::Tenant(tenant) => ("tenant", tenant.trim()),
            Subject::User(user) => ("user_id", user.trim()),
        };
        if id.is_empty() {
            return Err(Error::Invalid("name the tenant or the user to erase".into()));
        }
        let spellings = shared.project(project).await?.spellings(id);
        let tests = spellings
            .each_ref()
            .map(|id| format!("{column} = {} OR array_has(also, {})", quote(id), quote(&format!("{column}={id}"))));
        let theirs = format!("coalesce({}, false)", tests.join(" OR "));

        let _only_writer = (shared.only_merger().await?, shared.only_settler().await?);
        let snapshot = shared.catalog.snapshot(project).await?;
        if !snapshot.damaged.is_empty() && !dry_run {
            return Err(Error::Invalid(
                "a damaged segment may hold their data; restore it or drop it first, as `tellwhy verify` says".into(),
            ));
        }
        // An earlier settling of a trace may not have named them yet.
        let sql = format!("SELECT seq FROM stored WHERE trace_id IN (SELECT trace_id FROM stored WHERE {theirs})");
        let seqs = shared.engine.stored_traces(&snapshot)?.seqs(&sql).await?;
        let erased =
            Erased { traces: seqs.iter().filter(|seq| snapshot.superseded.binary_search(seq).is_err()).count() as u64 };
        if dry_run {
            return Ok(erased);
        }

        // The log names them by their pseudonym, which can be worked out again from their id, but not the other way.
        let (action, erasure) = match subject {
            Subject::Tenant(_) => ("erase_tenant", Erasure::Text(theirs)),
            Subject::User(_) => ("erase_user", Erasure::Traces(theirs)),
        };
        self.log(action, format!("{}, {} traces", spellings[1], erased.traces)).await?;
        if matches!(erasure, Erasure::Text(_)) {
            shared
                .keys
                .destroy(Purpose::Text, |_, name| name.project == project && spellings.contains(&name.owner))
                .await?;
        }
        let ids: Vec<Id> = shared
            .engine
            .stored_traces(&snapshot)?
            .rows(&format!("SELECT DISTINCT trace_id FROM stored WHERE seq IN ({sql})"))
            .await?;
        let ids: Vec<_> = ids.into_iter().map(|row| row.trace_id).collect();
        shared.catalog.erase_findings(project, &ids, matches!(erasure, Erasure::Text(_))).await?;
        for segment in snapshot.segments.iter().filter(|segment| segment.holds_any(&seqs)) {
            compaction::rewrite(shared, project, snapshot.only(|other| other.name == segment.name), erasure.clone())
                .await?;
        }
        compaction::remove_all_retired(shared).await?;
        inbox::retire_keys(shared, std::time::Duration::ZERO).await?;
        shared.catalog.scrub().await?;
        Ok(erased)
    }
}
