//! Users' own SQL. It sees only the public columns of their project or tenant, and can change
//! nothing.
//!
//! DataFusion's memory limit does not cover scans or large values, so the server runs a job in a
//! process of its own.

use datafusion::common::SchemaError;
use datafusion::error::DataFusionError;
use datafusion::prelude::SQLOptions;
use datafusion::sql::sqlparser::parser::ParserError;
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use tellwhy_model::{Condition, closest};
use tellwhy_storage::catalog::{Seq, Snapshot};
use tellwhy_storage::files::{Files, Place};

use super::Reader;
use crate::engine::{Columns, Engine, MAX_ROWS, json_rows};
use crate::{Error, Result};

const PROCESS_BYTES: u64 = 1536 << 20;
const MAX_RESULT_BYTES: usize = 256 << 20;

/// A query with all that is needed to run it. It never goes to Ballista, whose executors have no sandbox.
#[derive(Debug, Serialize, Deserialize)]
pub struct SqlJob {
    place: Place,
    /// What the query's joins, sorts and groupings may hold.
    memory_bytes: usize,
    snapshot: Snapshot,
    tenant: Option<[String; 2]>,
    /// The traces that the tables are narrowed to.
    among: Option<Vec<Seq>>,
    sql: String,
    max_rows: usize,
}

impl Reader {
    pub async fn sql_job(
        &self,
        sql: &str,
        filter: &[Condition],
        max_rows: usize,
    ) -> Result<SqlJob> {
        let snapshot = self.snapshot().await?;
        let mut among = None;
        if !filter.is_empty() {
            let context = self.context_on(&snapshot)?;
            let traces = context.traces(&self.chosen(&context, filter).await?)?;
            let mut seqs = context
                .seqs(&format!("SELECT seq FROM {traces} LIMIT {MAX_ROWS} + 1"))
                .await?;
            if seqs.len() > MAX_ROWS {
                return Err(Error::Invalid(format!(
                    "the filter finds over {MAX_ROWS} traces; narrow it, or put it in the query"
                )));
            }
            let of_sessions = format!(
                "SELECT DISTINCT seq FROM session_scores WHERE scored_session IN (SELECT session_id FROM {traces})"
            );
            seqs.extend(context.seqs(&of_sessions).await?);
            among = Some(seqs);
        }
        Ok(SqlJob {
            place: self.pipeline.files.place.clone(),
            memory_bytes: self.engine.memory_bytes,
            snapshot,
            among,
            tenant: self.tenant.clone(),
            sql: sql.to_owned(),
            max_rows,
        })
    }
}

impl SqlJob {
    /// The limit of the whole process, which has threads and scans besides.
    pub fn process_bytes(&self) -> u64 {
        self.memory_bytes as u64 + PROCESS_BYTES
    }

    /// Gives [`SqlRows`] as JSON, which takes far less memory than the rows themselves.
    pub async fn run(self) -> Result<String> {
        let context = Engine::for_user(&Files::open(self.place.clone())?, self.memory_bytes)?
            .among(self.among.map(Into::into))
            .context_with(&self.snapshot, Columns::Public, self.tenant.as_ref())?;
        let read_only = SQLOptions::new()
            .with_allow_ddl(false)
            .with_allow_dml(false)
            .with_allow_statements(false);
        let query = context
            .datafusion
            .sql_with_options(self.sql.trim_start_matches('\u{feff}'), read_only)
            .await
            .map_err(explain)?;
        let mut batches = context.run(query).await.map_err(explain)?;
        let columns = json_rows::column_names(&batches.schema());

        let mut rows = String::new();
        let mut count = 0;
        while count <= self.max_rows
            && let Some(batch) = batches.try_next().await.map_err(explain)?
        {
            let wanted = batch.slice(0, batch.num_rows().min(self.max_rows - count));
            count += batch.num_rows();
            for row in json_rows::rows(&wanted, &columns) {
                rows += if rows.is_empty() { "" } else { "," };
                rows += &serde_json::to_string(&row)?;
                if rows.len() > MAX_RESULT_BYTES {
                    return Err(Error::Invalid(format!(
                        "the result is over the limit of {} MiB; select fewer rows or columns",
                        MAX_RESULT_BYTES >> 20
                    )));
                }
            }
        }
        Ok(format!(
            r#"{{"columns":{},"rows":[{rows}],"truncated":{}}}"#,
            serde_json::to_string(&columns)?,
            count > self.max_rows
        ))
    }
}

fn explain(error: DataFusionError) -> Error {
    let message = error
        .find_root()
        .message()
        .replace("datafusion.public.", "");
    match error.find_root() {
        DataFusionError::SQL(fault, _) => Error::Invalid(syntax_fault(fault)),
        DataFusionError::SchemaError(fault, _)
            if let SchemaError::FieldNotFound {
                field,
                valid_fields,
            } = &**fault =>
        {
            let name = &field.name;
            Error::Invalid(
                match closest(name, valid_fields.iter().map(|known| known.name())) {
                    Some(like) => format!("there is no column `{name}`; did you mean `{like}`?"),
                    None => format!(
                        "there is no column `{name}`; `DESCRIBE traces` lists a table's, and text goes in single quotation marks"
                    ),
                },
            )
        }
        DataFusionError::ObjectStore(_)
        | DataFusionError::IoError(_)
        | DataFusionError::ParquetError(_) => error.into(),
        _ if ["DDL not", "DML not", "Statement not"]
            .iter()
            .any(|refusal| message.contains(refusal)) =>
        {
            Error::Invalid("SQL is read-only: only SELECT, EXPLAIN, SHOW and DESCRIBE run".into())
        }
        _ if message.contains("table '") && message.contains("not found") => Error::Invalid(
            format!("{message}; the tables are traces, spans, scores and judgements"),
        ),
        _ => Error::Invalid(message),
    }
}

fn syntax_fault(fault: &ParserError) -> String {
    let (ParserError::ParserError(words) | ParserError::TokenizerError(words)) = fault else {
        return "the query is nested too deeply".into();
    };
    let words = words
        .replace("Expected: ", "it needs ")
        .replace(", found: EOF", " where it ends")
        .replace(", found: ", ", and has ")
        .replace(" at Line: ", " at line ")
        .replace(", Column: ", ", column ");
    format!("the query cannot be read: {words}")
}
