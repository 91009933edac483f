//! Every read. A [`Reader`] belongs to one project, and each of its questions has a file here.

mod bill;
mod cache;
mod cohorts;
mod doctor;
mod engine;
mod filter;
mod json_rows;
mod load;
mod outliers;
mod search;
mod sessions;
mod sql;
mod traces;

use std::sync::Arc;
use std::time::Duration;

use tellwhy_billing::Prices;

use crate::catalog::Snapshot;
use crate::{PriceSource, ProjectId, Result, Shared};
pub use bill::{Bill, BillRow, UnpricedModel};
pub use cache::{CacheGroup, CacheReport, PrefixBreaker};
pub use doctor::{Checkup, ServiceGrade};
pub(crate) use engine::{Engine, SERVER_MEMORY_BYTES, Session, quote};
pub use load::StoredTrace;
pub(crate) use load::load;
pub use outliers::Outlier;
pub use sessions::SessionSummary;
pub use sql::{SqlJob, SqlRows};
pub use traces::{TraceList, TraceSummary};

/// No read may take longer: the files that it began with may be deleted after that.
pub const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Reader {
    shared: Arc<Shared>,
    project: ProjectId,
}

impl Reader {
    pub(crate) fn new(shared: Arc<Shared>, project: ProjectId) -> Self {
        Self { shared, project }
    }

    pub async fn prices(&self) -> Result<Arc<Prices>> {
        crate::prices::current(&self.shared, self.project).await
    }

    pub async fn price_file(&self) -> Result<Option<String>> {
        self.shared.catalog.setting(self.project, PriceSource::File.setting()).await
    }

    async fn snapshot(&self) -> Result<Snapshot> {
        self.shared.catalog.snapshot(self.project).await
    }

    async fn session(&self) -> Result<Session> {
        self.shared.engine.session(&self.snapshot().await?)
    }
}
