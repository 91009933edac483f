//! Every read. A [`Reader`] applies its caller's project, tenant and role, and each of its questions has a file here.

mod bill;
mod cache;
mod cohorts;
mod doctor;
mod engine;
mod filter;
mod json_rows;
mod opaque;
mod outliers;
mod sample;
mod search;
mod sessions;
mod sql;
mod trace;
mod traces;

use std::sync::Arc;
use std::time::Duration;

use tellwhy_billing::Prices;

use tellwhy_model::{TextState, Trace, TraceId};

pub use bill::{Bill, BillRow, UnpricedModel};
pub use cache::{CacheGroup, CacheReport, PrefixBreaker};
pub use doctor::{Checkup, ServiceGrade};
pub(crate) use engine::{Engine, Session, quote};
pub use outliers::Outlier;
pub use sessions::SessionSummary;
pub use sql::{SqlJob, SqlRows};
pub use traces::{TraceList, TraceSummary};

use self::engine::Columns;
use crate::catalog::Snapshot;
use crate::project::Project;
use crate::retention::{Retention, TextLife};
use crate::{Caller, PriceSource, Result, Shared};

/// No read may take longer: the files that it began with may be deleted after that.
pub const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Reader {
    shared: Arc<Shared>,
    caller: Caller,
    project: Arc<Project>,
    retention: Retention,
    /// The ways that the caller's tenant may be spelt.
    tenant: Option<[String; 2]>,
}

impl Reader {
    pub(crate) async fn new(shared: Arc<Shared>, caller: Caller) -> Result<Self> {
        let project = shared.project(caller.project).await?;
        let tenant = caller.tenant.as_deref().map(|tenant| project.spellings(tenant));
        Ok(Self { retention: project.retention(), shared, caller, project, tenant })
    }

    pub async fn prices(&self) -> Result<Arc<Prices>> {
        crate::prices::current(&self.shared, self.caller.project).await
    }

    pub async fn price_file(&self) -> Result<Option<String>> {
        self.shared.catalog.setting(self.caller.project, PriceSource::File.setting()).await
    }

    async fn snapshot(&self) -> Result<Snapshot> {
        self.shared.catalog.snapshot(self.caller.project).await
    }

    async fn session(&self) -> Result<Session> {
        self.session_on(&self.snapshot().await?)
    }

    fn session_on(&self, snapshot: &Snapshot) -> Result<Session> {
        self.shared.engine.session_with(snapshot, Columns::All, self.tenant.as_ref())
    }

    /// What the tables of [`Self::session`] would hold.
    fn may_see(&self, trace: &Trace) -> bool {
        let is_theirs =
            |tenant: &[String; 2]| trace.owner().is_some_and(|owner| tenant.iter().any(|spelling| spelling == owner));
        !trace.spans.is_empty() && self.tenant.as_ref().is_none_or(is_theirs)
    }

    fn text_state(&self, life: TextLife) -> TextState {
        if self.caller.role.reads_text() { self.retention.state(life) } else { TextState::Withheld }
    }

    /// Text is given only once its read is in the audit log.
    async fn log_read(&self, action: &str, traces: impl IntoIterator<Item = (TraceId, TextState)>) -> Result<()> {
        let read: Vec<_> =
            traces.into_iter().filter(|(_, text)| *text == TextState::Kept).map(|(id, _)| id.to_string()).collect();
        if read.is_empty() { Ok(()) } else { self.shared.audit(&self.caller, action, read.join(" ")).await }
    }
}
