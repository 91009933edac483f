//! Erasure. When it returns, no file of the folder has what was erased.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Dimension, MAX_NAME_BYTES, Span};
use utoipa::ToSchema;

use super::Admin;
use crate::catalog::{Purpose, Seq, Snapshot};
use crate::compaction::{self, Erasure};
use crate::query::quote;
use crate::settler::twins;
use crate::{Error, Result, Shared, inbox, load, settler};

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
        let [stored_id, pseudonym] = shared.project(project).await?.spellings(id);
        // Format 1 cut a long id, and a trace that had lost its text by then still has it so.
        let cut_id = id[..id.floor_char_boundary(MAX_NAME_BYTES)].to_owned();
        let spellings = [stored_id, pseudonym.clone(), cut_id];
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
        let session = shared.engine.stored_traces(&snapshot)?;
        let is_live = |seq: &Seq| snapshot.superseded.binary_search(seq).is_err();
        let named = session.seqs(&sql).await?;
        let twins = anonymous_twins(shared, &snapshot, &named, column).await?;
        session.add_seqs("found", [named, twins].concat())?;
        let of_found =
            "FROM stored WHERE trace_id IN (SELECT trace_id FROM stored WHERE seq IN (SELECT seq FROM found))";
        let seqs = session.seqs(&format!("SELECT seq {of_found}")).await?;
        let erased = Erased { traces: seqs.iter().filter(|seq| is_live(seq)).count() as u64 };
        if dry_run {
            return Ok(erased);
        }

        let ids: Vec<Id> = session.rows(&format!("SELECT DISTINCT trace_id {of_found}")).await?;
        let ids: Vec<_> = ids.into_iter().map(|row| row.trace_id).collect();
        // The log names them by their pseudonym, which can be worked out again from their id, but not the other way.
        let detail = format!("{pseudonym}, {} traces", erased.traces);
        let erasure = match subject {
            Subject::Tenant(_) => {
                self.log("erase_tenant", detail).await?;
                let mut mixed =
                    session.seqs(&format!("SELECT seq FROM stored WHERE {theirs} AND owner IS NULL")).await?;
                mixed.retain(is_live);
                settler::erase_from_shared(shared, project, &mixed, &spellings).await?;
                shared
                    .keys
                    .destroy(Purpose::Text, |_, name| name.project == project && spellings.contains(&name.owner))
                    .await?;
                Erasure::Text(seqs.clone())
            }
            Subject::User(_) => {
                self.log("erase_user", detail).await?;
                shared.catalog.add_erased(project, &ids).await?;
                shared.catalog.erase_labelled_findings(project, &pseudonym).await?;
                Erasure::Traces(seqs.clone())
            }
        };
        shared.catalog.erase_findings(project, &ids, matches!(erasure, Erasure::Text(_))).await?;
        let snapshot = shared.catalog.snapshot(project).await?;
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

/// A second instrumentor may report a call in a trace of its own, which has the same prompt and names nobody.
async fn anonymous_twins(shared: &Shared, snapshot: &Snapshot, seqs: &[Seq], column: &str) -> Result<Vec<Seq>> {
    const TRACES_A_STEP: usize = 1000;
    let mut found = Vec::new();
    for seqs in seqs.chunks(TRACES_A_STEP) {
        let rows = load::rows(shared, snapshot, seqs).await?;
        let spans = || rows.iter().flat_map(|row| &row.trace.spans);
        let prompts: HashSet<_> = spans().filter_map(|span| span.prompt_hash).collect();
        let responses: HashSet<_> = spans().filter_map(|span| span.call.as_ref()?.response_id.as_ref()).collect();
        let is_twin = |span: &Span| {
            let response = span.call.as_ref().and_then(|call| call.response_id.as_ref());
            span.repeats
                || span.prompt_hash.is_some_and(|hash| prompts.contains(&hash))
                || response.is_some_and(|id| responses.contains(id))
        };
        let mut near = twins::find(shared, snapshot, twins::Calls::of(rows.iter().map(|row| &row.trace))).await?;
        near.retain(|seq| seqs.binary_search(seq).is_err());
        for row in load::rows(shared, snapshot, &near).await? {
            let is_anonymous = Dimension::named(column).is_some_and(|name| !row.trace.dimensions().contains_key(&name));
            let is_all_twins = row.trace.spans.iter().filter(|span| span.kind.is_model_call()).all(is_twin);
            found.extend((is_anonymous && is_all_twins).then_some(row.seq));
        }
    }
    Ok(found)
}
