//! Finds files that are not as they were written. Their segment is set aside: it stays where it is,
//! and no query reads it until its files are whole again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tellwhy_model::Time;
use tellwhy_storage::catalog::{Purpose, SegmentInfo, Snapshot};
use tellwhy_storage::files::Checksum;
use tellwhy_storage::segment::{Effort, pack_file};
use tellwhy_storage::text_pack::PackWriter;
use utoipa::ToSchema;

use crate::pipeline::{inbox, settler};
use crate::retention::{NEVER, Retention};
use crate::{Caller, Error, ProjectId, Result, StoreInner};

/// It reads every byte, so a read that keeps failing must not keep it running.
const REST: Duration = Duration::from_secs(600);

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Verified {
    /// Whether every segment is whole, or has been dropped.
    pub sound: bool,
    pub segments: u64,
    pub bytes: u64,
    pub damaged: Vec<DamagedSegment>,
    /// How many segments were damaged, and are whole again.
    pub restored: u64,
    pub catalog_faults: Vec<String>,
    pub damaged_keys: Vec<DamagedKey>,
    /// Traces that were acknowledged, and wait in the inbox because something that they need is damaged.
    pub unsettled_traces: u64,
    /// Inbox files that could not be read. A power cut leaves one, before its request is acknowledged.
    pub set_aside: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DamagedSegment {
    pub project: String,
    /// Each names a file, and what is wrong with it.
    pub faults: Vec<String>,
    pub traces: u64,
    pub earliest: Time,
    pub latest: Time,
}

/// An encryption key that the master key cannot unwrap.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DamagedKey {
    pub project: String,
    /// `text`, `hash`, `settings` or `inbox`.
    pub purpose: String,
    /// For a text key.
    pub tenant: Option<String>,
}

/// What a project's answers leave out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct MissingData {
    /// Traces in segments that are set aside.
    pub damaged_traces: u64,
    /// Traces that could not be settled.
    pub unsettled_traces: u64,
}

/// `None` if the project is whole.
pub(crate) async fn missing_data(
    inner: &StoreInner,
    project: ProjectId,
) -> Result<Option<MissingData>> {
    let damaged_traces = inner.catalog.damaged_traces(project).await?;
    let unsettled_traces = settler::unsettled_traces(inner, project).await?;
    Ok(
        (damaged_traces + unsettled_traces > 0).then_some(MissingData {
            damaged_traces,
            unsettled_traces,
        }),
    )
}

/// Retention cannot pick rows from a damaged segment, so it goes by the time that the segment was written, which is
/// after the arrival of all its traces.
pub(crate) async fn expire_damaged(
    inner: &StoreInner,
    project: ProjectId,
    segment: &SegmentInfo,
    retention: Retention,
) -> Result<()> {
    if segment.written <= retention.metadata_cutoff {
        give_up(inner, project, segment).await?;
    } else if segment.written <= retention.text_cutoff && has_text(segment) {
        drop_text(inner, segment).await?;
    }
    Ok(())
}

fn has_text(segment: &SegmentInfo) -> bool {
    segment.text_arrival != NEVER || segment.text_due != NEVER
}

/// Puts an empty text pack in the place of the segment's, and gives the segment as it then is.
async fn drop_text(inner: &StoreInner, segment: &SegmentInfo) -> Result<SegmentInfo> {
    let name = pack_file(&segment.name);
    let empty = PackWriter::new(Effort::Quick)?.finish()?;
    let mut segment = SegmentInfo {
        text_arrival: NEVER,
        text_due: NEVER,
        ..segment.clone()
    };
    segment.checksums.pop();
    segment.checksums.push(Checksum::of(&empty));
    inner.files.put(&name, empty).await?;
    inner.files.sync(vec![name]).await?;
    inner.catalog.note_text_dropped(&segment).await?;
    Ok(segment)
}

async fn faults_of(inner: &StoreInner, segment: &SegmentInfo) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for (name, written) in segment.files().into_iter().zip(&segment.checksums) {
        match inner.files.checksum(&name).await? {
            None => faults.push(format!("{name} is missing")),
            Some(now) if now.size != written.size => faults.push(format!(
                "{name} has {} of its {} bytes",
                now.size, written.size
            )),
            Some(now) if now != *written => {
                faults.push(format!("{name} has changed since it was written"))
            }
            Some(_) => {}
        }
    }
    Ok(faults)
}

/// Gives the faults.
pub(crate) async fn set_aside_damaged(
    inner: &StoreInner,
    segments: &[SegmentInfo],
) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for segment in segments {
        let faults = faults_of(inner, segment).await?;
        if !faults.is_empty() {
            inner.catalog.set_aside(segment).await?;
            tracing::error!(
                "{}; its {} traces are set aside, and `tellwhy verify` says what to do",
                faults.join(", "),
                segment.traces
            );
        }
        all.extend(faults);
    }
    Ok(all)
}

pub(crate) async fn check_inputs(inner: &StoreInner, inputs: &Snapshot) -> Result<()> {
    let faults = set_aside_damaged(inner, &inputs.segments).await?;
    if faults.is_empty() {
        Ok(())
    } else {
        Err(Error::Storage(format!(
            "{}; run `tellwhy verify`",
            faults.join(", ")
        )))
    }
}

/// After a read has met damage.
pub(crate) async fn if_suspect(inner: &StoreInner) -> Result<()> {
    if inner
        .verified
        .lock()
        .is_some_and(|last| last.elapsed() < REST)
        || !inner.catalog.take_suspicion().await?
    {
        return Ok(());
    }
    let mut faults = Vec::new();
    for (project, _) in inner.catalog.projects().await? {
        faults.extend(
            set_aside_damaged(inner, &inner.catalog.snapshot(project).await?.segments).await?,
        );
    }
    *inner.verified.lock() = faults.is_empty().then(Instant::now);
    Ok(())
}

pub(crate) async fn verify(
    inner: &Arc<StoreInner>,
    caller: Caller,
    drop_damaged: bool,
) -> Result<Verified> {
    let _merging_lock = inner.lock_merging().await?;
    let mut report = Verified {
        catalog_faults: inner.catalog.faults().await?,
        ..Verified::default()
    };
    let damaged_keys = inner.keys.damaged().await?;
    inner.unmergeable.lock().clear();
    for (project, name) in inner.catalog.projects().await? {
        report.unsettled_traces += settler::unsettled_traces(inner, project).await?;
        for (_, key) in damaged_keys
            .iter()
            .filter(|(_, key)| key.project == project)
        {
            let holds_text = key.purpose.holds_text();
            let is_of_tenant = matches!(key.purpose, Purpose::Text | Purpose::DamagedText)
                && !key.owner.is_empty();
            report.damaged_keys.push(DamagedKey {
                project: name.clone(),
                purpose: if holds_text {
                    Purpose::Text
                } else {
                    key.purpose
                }
                .name()
                .to_owned(),
                tenant: is_of_tenant.then(|| key.owner.clone()),
            });
        }
        let mut snapshot = inner.catalog.snapshot(project).await?;
        // A backup may have brought back text that has expired since.
        for segment in snapshot
            .damaged
            .iter_mut()
            .filter(|segment| !has_text(segment))
        {
            *segment = drop_text(inner, segment).await?;
        }
        for (place, segment) in snapshot
            .segments
            .iter()
            .chain(&snapshot.damaged)
            .enumerate()
        {
            report.segments += 1;
            report.bytes += segment.bytes as u64;
            let faults = faults_of(inner, segment).await?;
            if faults.is_empty() {
                if place >= snapshot.segments.len() {
                    take_back(inner, project, segment).await?;
                    super::upgrade::upgrade_segments(inner, project).await?;
                    report.restored += 1;
                }
                continue;
            }
            inner.catalog.set_aside(segment).await?;
            if drop_damaged {
                give_up(inner, project, segment).await?;
                inner
                    .audit(
                        &Caller {
                            project,
                            ..caller.clone()
                        },
                        "drop_segment",
                        format!("{}, {} traces", segment.name, segment.traces),
                    )
                    .await?;
            }
            let traces = segment.traces as u64;
            let earliest = Time(segment.earliest);
            let latest = Time(segment.latest);
            report.damaged.push(DamagedSegment {
                project: name.clone(),
                faults,
                traces,
                earliest,
                latest,
            });
        }
    }
    report.set_aside = inner
        .files
        .list(inbox::DAMAGED_FOLDER)
        .await?
        .iter()
        .map(|file| file.location.to_string())
        .collect();
    let mut has_damaged_key = false;
    for (id, key) in damaged_keys {
        if drop_damaged && key.purpose.holds_text() {
            inner
                .keys
                .destroy(key.purpose, |other, _| other == id)
                .await?;
            inner
                .audit(
                    &Caller {
                        project: key.project,
                        ..caller.clone()
                    },
                    "drop_key",
                    id.0,
                )
                .await?;
        } else {
            has_damaged_key = true;
        }
    }
    report.sound = report.catalog_faults.is_empty()
        && !has_damaged_key
        && report.unsettled_traces == 0
        && (report.damaged.is_empty() || drop_damaged);
    Ok(report)
}

fn only(segment: &SegmentInfo) -> Snapshot {
    Snapshot {
        segments: vec![segment.clone()],
        ..Snapshot::default()
    }
}

async fn take_back(
    inner: &Arc<StoreInner>,
    project: ProjectId,
    segment: &SegmentInfo,
) -> Result<()> {
    let _settling_lock = inner.lock_settling().await?;
    let indexed = inner.catalog.indexed_in(project, segment).await?;
    let mut outdated = inner
        .engine
        .stored_traces(&only(segment))?
        .seqs("SELECT seq FROM stored WHERE is_closed IS NOT TRUE")
        .await?;
    let superseded = inner.catalog.snapshot(project).await?.superseded;
    outdated.retain(|seq| {
        indexed.binary_search_by_key(seq, |(_, seq)| *seq).is_err()
            && superseded.binary_search(seq).is_err()
    });
    settler::rejoin(inner, project, &only(segment), &outdated).await?;
    Ok(inner.catalog.take_back(project, segment, &outdated).await?)
}

async fn give_up(inner: &StoreInner, project: ProjectId, segment: &SegmentInfo) -> Result<()> {
    let superseded = inner
        .catalog
        .snapshot(project)
        .await?
        .superseded_in(segment)
        .to_vec();
    let forgotten = inner.catalog.indexed_in(project, segment).await?;
    Ok(inner
        .catalog
        .replace_segments(
            project,
            &Snapshot {
                superseded,
                ..only(segment)
            },
            None,
            &forgotten,
        )
        .await?)
}
