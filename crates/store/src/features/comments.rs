//! Comments on traces and spans. They may quote the trace, so they share its key, its expiry and its erasure.

use sqlx::{AssertSqlSafe, Row};
use tellwhy_api::Comment;
use tellwhy_model::{Role, SpanId, TextState, Time, TraceId, sha256};
use tellwhy_pipeline::retention::Retention;
use tellwhy_storage::catalog::{Catalog, ProjectId};
use tellwhy_storage::encryption::random_token;

use super::sealed::Sealed;
use crate::features::id_lists;
use crate::{Error, Reader, Result, StoredTrace};

const MAX_BYTES: usize = 64 << 10;
const MAX_COMMENTS: i64 = 500;

impl Reader {
    pub fn check_comment(text: &str) -> Result<()> {
        match text.len() <= MAX_BYTES && !text.trim().is_empty() {
            true => Ok(()),
            false => Err(Error::Invalid(format!(
                "a comment has some text, of up to {} kB",
                MAX_BYTES >> 10
            ))),
        }
    }

    /// Someone who is bound to a tenant sees only what that tenant's people wrote, and not the team's notes.
    pub async fn comments(&self, trace: &str) -> Result<Vec<Comment>> {
        let stored = self.trace(trace).await?;
        let trace_id = stored.trace.id;
        let select = sqlx::query(
            "SELECT * FROM comments WHERE project = $1 AND trace = $2 AND arrived > $3 AND text_until > $4 AND ($5 = '' OR tenant = $5) ORDER BY time, id",
        );
        let select = select
            .bind(self.caller.project.0)
            .bind(trace_id.to_string())
            .bind(self.retention.text_cutoff)
            .bind(self.retention.now.0)
            .bind(self.caller.tenant.as_deref().unwrap_or_default());
        let mut comments = Vec::new();
        for row in select.fetch_all(self.pipeline.catalog.pool()).await? {
            let author: String = row.try_get("author")?;
            comments.push(Comment {
                id: row.try_get("id")?,
                trace_id,
                span_id: row.try_get::<String, _>("span")?.parse().ok(),
                time: Time(row.try_get("time")?),
                text: match stored.text {
                    TextState::Kept => self.unseal(&Sealed::of_row(&row)?).await?,
                    _ => None,
                },
                is_correction: row.try_get::<i64, _>("is_correction")? == 1,
                may_delete: self.caller.role == Role::Admin || author == self.signature(),
                author,
            });
        }
        Ok(comments)
    }

    /// With a `key`, it takes the place of the caller's earlier comment with that key.
    pub async fn add_comment(
        &self,
        stored: &StoredTrace,
        span_id: Option<SpanId>,
        text: &str,
        is_correction: bool,
        key: Option<&str>,
    ) -> Result<Comment> {
        Self::check_comment(text)?;
        let trace_id = stored.trace.id;
        let seal = self.pipeline.keys.get(stored.key).await?;
        let seal = seal
            .filter(|_| stored.text == TextState::Kept)
            .ok_or_else(|| {
                Error::Invalid("this trace keeps no text, and so can keep no comment".into())
            })?;
        let pool = self.pipeline.catalog.pool();
        let count =
            sqlx::query_scalar("SELECT count(*) FROM comments WHERE project = $1 AND trace = $2");
        let count: i64 = count
            .bind(self.caller.project.0)
            .bind(trace_id.to_string())
            .fetch_one(pool)
            .await?;
        if count >= MAX_COMMENTS {
            return Err(Error::Invalid(format!(
                "a trace has up to {MAX_COMMENTS} comments; delete some"
            )));
        }
        let mut text = text.trim().to_owned();
        self.redact(&mut text);
        let sealed = Sealed::new(&seal, &text)?;
        let author = self.signature();
        let key = key.map_or_else(random_token, |key| Ok(key.to_owned()))?;
        let comment = Comment {
            id: self.comment_id(&key, is_correction),
            trace_id,
            span_id,
            time: self.now(),
            author,
            text: Some(text),
            is_correction,
            may_delete: true,
        };
        sqlx::query("INSERT INTO comments VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT (id) DO UPDATE SET time = $6, text = $9, text_key = $10")
            .bind(self.caller.project.0)
            .bind(&comment.id)
            .bind(trace_id.to_string())
            .bind(span_id.map(|id| id.to_string()).unwrap_or_default())
            .bind(self.caller.tenant.as_deref().unwrap_or_default())
            .bind(comment.time.0)
            .bind(&comment.author)
            .bind(i64::from(is_correction))
            .bind(sealed.text)
            .bind(sealed.key.0)
            .bind(stored.life.last_arrived.unwrap_or(stored.life.arrived))
            .bind(stored.life.text_until)
            .execute(pool)
            .await?;
        self.log("comment", &trace_id.to_string()).await?;
        Ok(comment)
    }

    fn comment_id(&self, key: &str, is_correction: bool) -> String {
        let named = format!("{key} {} {is_correction}", self.signature());
        hex::encode(&sha256(named.as_bytes())[..8])
    }

    /// The caller's with that key, if there is one.
    pub async fn withdraw_comment(&self, key: &str, is_correction: bool) -> Result<()> {
        let delete = sqlx::query("DELETE FROM comments WHERE id = $1")
            .bind(self.comment_id(key, is_correction));
        delete.execute(self.pipeline.catalog.pool()).await?;
        Ok(())
    }

    pub async fn delete_comment(&self, trace: &str, id: &str) -> Result<()> {
        let comment = self
            .comments(trace)
            .await?
            .into_iter()
            .find(|comment| comment.id == id.trim());
        let comment =
            comment.ok_or_else(|| Error::NotFound(format!("the trace has no comment `{id}`")))?;
        if !comment.may_delete {
            return Err(Error::Forbidden(
                "only its author or an admin may delete a comment".into(),
            ));
        }
        let catalog = &self.pipeline.catalog;
        sqlx::query("DELETE FROM comments WHERE id = $1")
            .bind(&comment.id)
            .execute(catalog.pool())
            .await?;
        catalog.scrub_lightly().await?;
        self.log(
            "delete_comment",
            &format!("{} of {}", comment.id, comment.trace_id),
        )
        .await
    }
}

pub(crate) async fn expire(
    catalog: &Catalog,
    project: ProjectId,
    retention: Retention,
) -> Result<()> {
    let delete = sqlx::query(
        "DELETE FROM comments WHERE project = $1 AND (arrived <= $2 OR text_until <= $3)",
    );
    let delete = delete
        .bind(project.0)
        .bind(retention.text_cutoff)
        .bind(retention.now.0);
    if delete.execute(catalog.pool()).await?.rows_affected() > 0 {
        catalog.scrub_lightly().await?;
    }
    Ok(())
}

pub(crate) async fn erase(catalog: &Catalog, project: ProjectId, traces: &[TraceId]) -> Result<()> {
    for ids in id_lists(traces) {
        let delete = sqlx::query(AssertSqlSafe(format!(
            "DELETE FROM comments WHERE project = $1 AND trace IN ({ids})"
        )));
        delete
            .persistent(false)
            .bind(project.0)
            .execute(catalog.pool())
            .await?;
    }
    Ok(())
}
