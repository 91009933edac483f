//! What a client sends before the thing that it belongs to, and tickets for a client that sends no key.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::{AssertSqlSafe, Row};
use tellwhy_model::{Records, Role, Time};
use tellwhy_pipeline::Pipeline;
use tellwhy_storage::catalog::{ROWS_A_STATEMENT, joined};

use super::sealed::{Sealed, seal_for_client, unseal_from_client};
use crate::{Caller, Reader, Result, Store};

const TICKET_LIFE: Duration = Duration::from_secs(3600);

#[derive(Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Ticket<T> {
    holder: String,
    author: Option<String>,
    role: Role,
    tenant: Option<String>,
    expires: Time,
    allows: T,
}

impl Reader {
    /// Tenants do not meet in one name.
    fn held_name(&self, name: &str) -> String {
        self.project
            .rules
            .hasher
            .pseudonym(&format!("held\0{:?}\0{name}", self.caller.tenant))
    }

    /// It takes the place of any value with the same name and part. Text must be redacted already.
    pub async fn hold(
        &self,
        name: &str,
        part: &str,
        value: &(impl Serialize + Sync),
        time: Duration,
    ) -> Result<()> {
        let seal = self
            .pipeline
            .keys
            .for_text(self.caller.project, self.caller.tenant.as_deref())
            .await?;
        let sealed = Sealed::new(&seal, value)?;
        let upsert = sqlx::query("INSERT INTO held VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (project, name, part) DO UPDATE SET expires = $4, text = $5, text_key = $6")
            .bind(self.caller.project.0)
            .bind(self.held_name(name))
            .bind(self.held_name(part))
            .bind(self.now().0.saturating_add(time.as_nanos() as i64))
            .bind(sealed.text)
            .bind(sealed.key.0);
        upsert.execute(self.pipeline.catalog.pool()).await?;
        Ok(())
    }

    /// The values of these names, each with what [`Self::release`] takes.
    pub async fn held<T: DeserializeOwned>(
        &self,
        names: &[String],
    ) -> Result<Vec<(T, [String; 2])>> {
        let mut values = Vec::new();
        for names in names.chunks(ROWS_A_STATEMENT) {
            let names = joined(
                names
                    .iter()
                    .map(|name| format!("'{}'", self.held_name(name))),
            );
            let sql = format!(
                "SELECT * FROM held WHERE project = $1 AND expires > $2 AND name IN ({names}) ORDER BY expires"
            );
            let select = sqlx::query(AssertSqlSafe(sql))
                .persistent(false)
                .bind(self.caller.project.0)
                .bind(self.now().0);
            for row in select.fetch_all(self.pipeline.catalog.pool()).await? {
                if let Some(value) = self.unseal(&Sealed::of_row(&row)?).await? {
                    values.push((value, [row.try_get("name")?, row.try_get("part")?]));
                }
            }
        }
        Ok(values)
    }

    pub async fn release(&self, rows: Vec<[String; 2]>) -> Result<()> {
        for [name, part] in rows {
            let delete =
                sqlx::query("DELETE FROM held WHERE project = $1 AND name = $2 AND part = $3");
            delete
                .bind(self.caller.project.0)
                .bind(name)
                .bind(part)
                .execute(self.pipeline.catalog.pool())
                .await?;
        }
        Ok(())
    }

    pub fn redact_records(&self, records: &mut Records) {
        self.project.redactor.redact(records);
    }

    /// Whoever has it may do this one thing as the caller, for an hour. Also gives when it expires.
    pub async fn ticket(&self, allows: impl Serialize) -> Result<(String, Time)> {
        let Caller {
            project,
            name: holder,
            author,
            role,
            tenant,
        } = self.caller.clone();
        let expires = Time(self.now().0 + TICKET_LIFE.as_nanos() as i64);
        let json = serde_json::to_vec(&Ticket {
            holder,
            author,
            role,
            tenant,
            expires,
            allows,
        })?;
        let sealed = seal_for_client(&self.pipeline, project, json).await?;
        Ok((format!("{}.{sealed}", project.0), expires))
    }
}

impl Store {
    /// Whose a ticket is, and what it allows. `None` if it is forged or has expired.
    pub async fn redeem<T: DeserializeOwned>(&self, ticket: &str) -> Result<Option<(Caller, T)>> {
        let (project, sealed) = ticket.split_once('.').unwrap_or_default();
        let mut projects = self.projects().await?.into_iter();
        let Some((project, _)) = projects.find(|(id, _)| id.0.to_string() == project) else {
            return Ok(None);
        };
        let ticket: Option<Ticket<T>> = unseal_from_client(&self.pipeline, project, sealed).await?;
        Ok(ticket.filter(|ticket| ticket.expires > self.now()).map(
            |Ticket {
                 holder: name,
                 author,
                 role,
                 tenant,
                 allows,
                 ..
             }| {
                (
                    Caller {
                        project,
                        name,
                        author,
                        role,
                        tenant,
                    },
                    allows,
                )
            },
        ))
    }
}

pub(crate) async fn expire(pipeline: &Pipeline) -> Result<()> {
    let delete = sqlx::query("DELETE FROM held WHERE expires <= $1").bind(pipeline.now().0);
    if delete
        .execute(pipeline.catalog.pool())
        .await?
        .rows_affected()
        > 0
    {
        pipeline.catalog.scrub_lightly().await?;
    }
    Ok(())
}

const IMPORT_LIFE: Duration = Duration::from_secs(30 * 86_400);

impl Reader {
    /// Null if no import from that source is under way.
    pub async fn import_checkpoint(&self, source: &str) -> Result<serde_json::Value> {
        let saved = self.held(&[format!("import {source}")]).await?.pop();
        Ok(saved.map(|(checkpoint, _)| checkpoint).unwrap_or_default())
    }

    pub async fn save_import_checkpoint(
        &self,
        source: &str,
        checkpoint: &serde_json::Value,
    ) -> Result<()> {
        if checkpoint.is_null() {
            self.log("import", "").await?;
        }
        self.hold(&format!("import {source}"), "", checkpoint, IMPORT_LIFE)
            .await
    }
}
