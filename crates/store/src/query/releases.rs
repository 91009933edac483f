//! Each service's releases, in the order that they began.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Condition, Time};
use utoipa::ToSchema;

use super::Reader;
use crate::Result;

/// A release is live if one of its service's latest traces, this many, is of it.
const LATEST: usize = 30;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Release {
    pub service: Option<String>,
    /// Null for the traces that name none.
    pub release: Option<String>,
    pub first_time: Time,
    pub last_time: Time,
    pub traces: u64,
    #[serde(default)]
    pub is_live: bool,
}

impl Reader {
    /// The latest first. With `of_every_span`, services that hold no root count too.
    pub async fn releases(&self, filter: &[Condition], of_every_span: bool) -> Result<Vec<Release>> {
        let session = self.session().await?;
        let filter = self.chosen(&session, filter).await?;
        let traces = match of_every_span {
            true => format!(
                "(SELECT service, release, min(start_time) AS start_time FROM spans WHERE seq IN (SELECT seq FROM traces WHERE {filter}) GROUP BY service, release, seq)"
            ),
            false => format!("(SELECT service, release, start_time FROM traces WHERE {filter})"),
        };
        let sql = format!(
            "SELECT service, release, min(start_time) AS first_time, max(start_time) AS last_time, count(*) AS traces \
             FROM {traces} GROUP BY 1, 2 ORDER BY first_time DESC, 2 DESC, 1 LIMIT 1000"
        );
        let mut releases: Vec<Release> = session.rows(&sql).await?;
        let sql = format!(
            "SELECT DISTINCT service, release FROM (SELECT *, row_number() OVER (PARTITION BY service ORDER BY start_time DESC) AS age \
             FROM (SELECT * FROM {traces} ORDER BY start_time DESC LIMIT 50000)) WHERE age <= {LATEST}"
        );
        let live: Vec<serde_json::Value> = session.rows(&sql).await?;
        for row in &mut releases {
            row.is_live = live.iter().any(|live| {
                (live["service"].as_str(), live["release"].as_str()) == (row.service.as_deref(), row.release.as_deref())
            });
        }
        Ok(releases)
    }
}
