//! An item outlives its trace, so it keeps its own record of whose it is.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use sqlx::AssertSqlSafe;
use tellwhy_model::{ProjectHasher, TraceId};

use super::DatasetTable;
use crate::features::id_lists;
use crate::{Reader, Result};

/// What stands in an item's `subjects` for a tenant or a user. `column` is `tenant` or `user_id`.
pub(in crate::features) fn subject(hasher: &ProjectHasher, column: &str, id: &str) -> String {
    hasher.pseudonym(&format!("{column}={id}"))
}

/// Whose a trace is.
#[derive(Clone, Default)]
pub(super) struct Owners {
    /// The tenant whose key encrypts its text.
    pub tenant: Option<String>,
    pub subjects: BTreeSet<String>,
}

impl Reader {
    pub(super) async fn owners_of(&self, traces: &[TraceId]) -> Result<HashMap<TraceId, Owners>> {
        #[derive(Deserialize)]
        struct Row {
            trace_id: TraceId,
            owner: Option<String>,
            tenant: Option<String>,
            user_id: Option<String>,
            also: Option<Vec<String>>,
        }
        if traces.is_empty() {
            return Ok(HashMap::new());
        }
        let context = self.context().await?;
        context.add_trace_ids("wanted", traces)?;
        let sql = "SELECT trace_id, owner, tenant, user_id, also FROM parts WHERE trace_id IN (SELECT trace_id FROM wanted)";
        let mut all = HashMap::<_, Owners>::new();
        for row in context.rows::<Row>(sql).await? {
            let own = [
                ("tenant", row.tenant.as_deref()),
                ("user_id", row.user_id.as_deref()),
            ];
            let own = own
                .into_iter()
                .filter_map(|(column, id)| Some((column, id?)));
            let of_spans = row
                .also
                .iter()
                .flatten()
                .filter_map(|entry| entry.split_once('='));
            let named = own
                .chain(of_spans)
                .filter(|(column, _)| ["tenant", "user_id"].contains(column));
            let owners = all.entry(row.trace_id).or_default();
            owners
                .subjects
                .extend(named.map(|(column, id)| subject(&self.project.rules.hasher, column, id)));
            owners.tenant = owners.tenant.take().or(row.owner);
        }
        Ok(all)
    }
}

/// Tests of a row of `items`, any of which makes it theirs.
fn tests(subjects: &[String], traces: &[TraceId]) -> Vec<String> {
    let of_subjects = subjects
        .iter()
        .map(|subject| format!("subjects LIKE '% {subject} %'"));
    let of_traces = id_lists(traces)
        .into_iter()
        .map(|ids| format!("trace IN ({ids})"));
    of_subjects.chain(of_traces).collect()
}

impl DatasetTable<'_> {
    pub(in crate::features) async fn count_of(&self, subjects: &[String]) -> Result<u64> {
        let theirs = tests(subjects, &[]).join(" OR ");
        let sql = format!(
            "SELECT count(*) FROM (SELECT DISTINCT dataset, id FROM items WHERE project = $1 AND ({theirs})) theirs"
        );
        let select = sqlx::query_scalar::<_, i64>(AssertSqlSafe(sql)).persistent(false);
        Ok(select.bind(self.1.0).fetch_one(self.0.pool()).await? as u64)
    }

    /// The traces that experiments made of their items, which hold the items' text.
    pub(in crate::features) async fn traces_of_runs(
        &self,
        subjects: &[String],
    ) -> Result<Vec<TraceId>> {
        let mut found = Vec::new();
        for test in tests(subjects, &[]) {
            let sql = format!(
                "SELECT DISTINCT trace FROM runs WHERE trace != '' AND (dataset, item) IN (SELECT dataset, id FROM items WHERE project = $1 AND {test})"
            );
            let select = sqlx::query_scalar::<_, String>(AssertSqlSafe(sql)).persistent(false);
            found.extend(
                select
                    .bind(self.1.0)
                    .fetch_all(self.0.pool())
                    .await?
                    .iter()
                    .filter_map(|id| id.parse::<TraceId>().ok()),
            );
        }
        Ok(found)
    }

    /// Their items go from every version, and with them their runs.
    pub(in crate::features) async fn erase(
        &self,
        subjects: &[String],
        traces: &[TraceId],
    ) -> Result<()> {
        let of_items = tests(subjects, traces).into_iter().map(|test| {
            format!("DELETE FROM items WHERE project = $1 AND (dataset, id) IN (SELECT dataset, id FROM items WHERE project = $1 AND {test})")
        });
        let of_runs = [
            "DELETE FROM runs WHERE project = $1 AND NOT EXISTS (SELECT 1 FROM items WHERE items.dataset = runs.dataset AND items.id = runs.item)",
            "UPDATE experiments SET totals = '' WHERE project = $1",
        ];
        let of_traces = tests(&[], traces)
            .into_iter()
            .map(|test| format!("DELETE FROM runs WHERE project = $1 AND {test}"));
        for sql in of_items.chain(of_traces).chain(of_runs.map(str::to_owned)) {
            sqlx::query(AssertSqlSafe(sql))
                .persistent(false)
                .bind(self.1.0)
                .execute(self.0.pool())
                .await?;
        }
        Ok(())
    }
}
