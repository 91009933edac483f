//! The rows of stored diffs and diagnoses.

use sqlx::AssertSqlSafe;
use tellwhy_model::{Time, TraceId};
use tellwhy_storage::catalog::{Catalog, KeyId, ProjectId};
use tellwhy_storage::text_life::TextLife;

use crate::Result;
use crate::features::id_lists;

pub(crate) struct FindingRow {
    pub id: String,
    pub owner: String,
    pub traces: [String; 2],
    pub labels: Vec<String>,
    pub head: String,
    pub body: String,
}

/// As hex between spaces, so that `LIKE` finds one exactly.
fn label(text: &str) -> String {
    format!(" {} ", hex::encode(text))
}

/// With none, the reader is not bound to a tenant.
fn owners(tenant: Option<&[String; 2]>) -> [&str; 2] {
    tenant.map_or([""; 2], |spellings| {
        spellings.each_ref().map(String::as_str)
    })
}

pub(crate) struct FindingTable<'a>(pub &'a Catalog);

impl FindingTable<'_> {
    pub(crate) async fn add_finding(&self, project: ProjectId, row: &FindingRow) -> Result<()> {
        let insert = sqlx::query(
            "INSERT INTO findings VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, '', 0, 0, 0, 2) ON CONFLICT DO NOTHING",
        );
        let insert = insert
            .bind(project.0)
            .bind(&row.id)
            .bind(self.0.now().0)
            .bind(row.owner.replace('\0', ""))
            .bind(&row.traces[0])
            .bind(&row.traces[1]);
        insert
            .bind(
                row.labels
                    .iter()
                    .map(|text| label(text))
                    .collect::<String>(),
            )
            .bind(&row.head)
            .bind(&row.body)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    pub(crate) async fn update_finding(&self, project: ProjectId, row: &FindingRow) -> Result<()> {
        let update =
            sqlx::query("UPDATE findings SET head = $1, body = $2 WHERE project = $3 AND id = $4");
        let update = update
            .bind(&row.head)
            .bind(&row.body)
            .bind(project.0)
            .bind(&row.id);
        update.execute(self.0.pool()).await?;
        Ok(())
    }

    /// The latest first. `wanted` are up to three labels.
    pub(crate) async fn finding_heads(
        &self,
        project: ProjectId,
        tenant: Option<&[String; 2]>,
        wanted: &[String],
        limit: usize,
    ) -> Result<Vec<String>> {
        let select = sqlx::query_scalar(
            "SELECT head FROM findings WHERE project = $1 AND ($2 = '' OR owner IN ($2, $3)) \
             AND labels LIKE $4 AND labels LIKE $5 AND labels LIKE $6 ORDER BY time DESC LIMIT $7",
        );
        let [own, pseudonym] = owners(tenant);
        let [first, second, third] = [0, 1, 2].map(|at| {
            format!(
                "%{}%",
                wanted.get(at).map(|text| label(text)).unwrap_or_default()
            )
        });
        Ok(select
            .bind(project.0)
            .bind(own)
            .bind(pseudonym)
            .bind(first)
            .bind(second)
            .bind(third)
            .bind(limit as i64)
            .fetch_all(self.0.pool())
            .await?)
    }

    /// Of the one whose id begins so: its body, and its sealed report with that one's key.
    pub(crate) async fn finding(
        &self,
        project: ProjectId,
        tenant: Option<&[String; 2]>,
        id: &str,
    ) -> Result<Option<(String, String, i64)>> {
        let select = sqlx::query_as(
            "SELECT body, report, report_key FROM findings WHERE project = $1 AND ($2 = '' OR owner IN ($2, $3)) AND (id = $4 OR id LIKE $5) LIMIT 2",
        );
        let beginning = tellwhy_model::id_prefix(id).map(|digits| digits + "%");
        let [own, pseudonym] = owners(tenant);
        let mut found = select
            .bind(project.0)
            .bind(own)
            .bind(pseudonym)
            .bind(id)
            .bind(beginning.unwrap_or_default())
            .fetch_all(self.0.pool())
            .await?;
        Ok(found.pop().filter(|_| found.is_empty()))
    }

    pub(crate) async fn set_report(
        &self,
        project: ProjectId,
        id: &str,
        sealed: &str,
        key: KeyId,
        life: TextLife,
    ) -> Result<()> {
        let update = sqlx::query(
            "UPDATE findings SET report = $1, report_key = $2, arrived = $3, text_until = $4 WHERE project = $5 AND id = $6",
        );
        update
            .bind(sealed)
            .bind(key.0)
            .bind(life.arrived)
            .bind(life.text_until)
            .bind(project.0)
            .bind(id)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    pub(crate) async fn expire_reports(
        &self,
        project: ProjectId,
        arrived_by: i64,
        now: Time,
    ) -> Result<()> {
        let update = sqlx::query(
            "UPDATE findings SET report = '' WHERE project = $1 AND report != '' AND (arrived <= $2 OR text_until <= $3)",
        );
        if update
            .bind(project.0)
            .bind(arrived_by)
            .bind(now.0)
            .execute(self.0.pool())
            .await?
            .rows_affected()
            > 0
        {
            self.0.scrub_lightly().await?;
        }
        Ok(())
    }

    /// Takes away those that have the label.
    pub(crate) async fn erase_labelled_findings(
        &self,
        project: ProjectId,
        text: &str,
    ) -> Result<()> {
        let delete = sqlx::query("DELETE FROM findings WHERE project = $1 AND labels LIKE $2");
        delete
            .bind(project.0)
            .bind(format!("%{}%", label(text)))
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    /// The ids and bodies of some of those that format 1 stored.
    pub(crate) async fn findings_of_format_1(
        &self,
        project: ProjectId,
    ) -> Result<Vec<(String, String)>> {
        let select = sqlx::query_as(
            "SELECT id, body FROM findings WHERE project = $1 AND format = 1 LIMIT 200",
        );
        Ok(select.bind(project.0).fetch_all(self.0.pool()).await?)
    }

    pub(crate) async fn upgrade_finding(
        &self,
        project: ProjectId,
        id: &str,
        body: &str,
        more_labels: &[String],
    ) -> Result<()> {
        let update = sqlx::query(
            "UPDATE findings SET body = $1, labels = labels || $2, format = 2 WHERE project = $3 AND id = $4",
        );
        let labels: String = more_labels.iter().map(|text| label(text)).collect();
        update
            .bind(body)
            .bind(labels)
            .bind(project.0)
            .bind(id)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }

    /// Takes away the findings about these traces, or only their reports.
    pub(crate) async fn erase_findings(
        &self,
        project: ProjectId,
        traces: &[TraceId],
        only_text: bool,
    ) -> Result<()> {
        for ids in id_lists(traces) {
            let change = if only_text {
                "UPDATE findings SET report = ''"
            } else {
                "DELETE FROM findings"
            };
            let sql = format!(
                "{change} WHERE project = $1 AND (baseline IN ({ids}) OR candidate IN ({ids}))"
            );
            sqlx::query(AssertSqlSafe(sql))
                .persistent(false)
                .bind(project.0)
                .execute(self.0.pool())
                .await?;
        }
        Ok(())
    }
}
