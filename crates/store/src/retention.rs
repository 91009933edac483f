//! How long a record's text, and then the record itself, is kept. Both are counted from its arrival.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tellwhy_model::{Capture, TextState, Time, Trace};

use crate::{ProjectId, ProjectSettings, Result, StoreInner};

/// Text that may not be kept is still needed to settle the rest of its trace. For that it is held,
/// unreadable, under a key that is made for this period and destroyed when the next has ended.
pub(crate) const BRIEF_PERIOD: Duration = Duration::from_secs(300);
pub(crate) const NEVER: i64 = i64::MAX;
const NOT_CAPTURED: i64 = 0;

fn nanoseconds(days: f64) -> i64 {
    (days * 86_400e9) as i64
}

/// The number of the period that a moment is in.
pub(crate) fn brief_period(now: Time) -> i64 {
    now.0 / BRIEF_PERIOD.as_nanos() as i64
}

/// A project's retention at one moment. It applies to all that is stored, whenever that came.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Retention {
    pub now: Time,
    /// What arrived by then has lost its text.
    pub text_cutoff: i64,
    /// What arrived by then is to be forgotten.
    pub metadata_cutoff: i64,
}

/// What is stored with a trace about the life of its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TextLife {
    /// When its first record came.
    pub arrived: i64,
    /// When its last record came, if that was later.
    pub last_arrived: Option<i64>,
    /// When the first record came that still has its text, if earlier ones have lost theirs.
    pub text_arrived: Option<i64>,
    /// An end that the trace, or the project's `capture`, asked for.
    pub text_until: i64,
    /// Set if the text is only held for a brief period: the end of that.
    pub brief_until: Option<i64>,
}

impl TextLife {
    /// The columns of `traces` that hold it.
    pub(crate) const COLUMNS: [&str; 5] = [
        "arrived",
        "last_arrived",
        "text_arrived",
        "text_until",
        "brief_until",
    ];
    /// `capture` is the project's when the trace arrives. A later change of it does not reach back.
    pub(crate) fn new(arrived: Time, capture: Capture) -> Self {
        let text_until = if capture == Capture::Hashes {
            NOT_CAPTURED
        } else {
            NEVER
        };
        Self {
            arrived: arrived.0,
            last_arrived: None,
            text_arrived: None,
            text_until,
            brief_until: None,
        }
    }

    pub(crate) fn last_arrival(self) -> i64 {
        self.last_arrived.unwrap_or(self.arrived)
    }

    pub(crate) fn text_arrival(self) -> i64 {
        self.text_arrived.unwrap_or(self.arrived)
    }

    pub(crate) fn is_captured(self) -> bool {
        self.text_until != NOT_CAPTURED
    }
}

impl Retention {
    pub(crate) fn of(settings: &ProjectSettings, now: Time) -> Self {
        let [text_cutoff, metadata_cutoff] = [settings.text_days, settings.metadata_days]
            .map(|days| now.0.saturating_sub(nanoseconds(days)));
        Self {
            now,
            text_cutoff,
            metadata_cutoff,
        }
    }

    /// The life of a trace's text as it is settled now. It can only grow shorter.
    pub(crate) fn shorten(&self, life: TextLife, trace: &Trace, has_new_records: bool) -> TextLife {
        let asked = trace.spans.iter().filter_map(|span| match span.capture {
            Capture::Hashes => Some(NOT_CAPTURED),
            Capture::Full => Some(
                life.arrived
                    .saturating_add(nanoseconds(span.retention_days?)),
            ),
        });

        let life = TextLife {
            text_until: asked.fold(life.text_until, i64::min),
            ..life
        };
        let brief_until = (brief_period(self.now) + 2) * BRIEF_PERIOD.as_nanos() as i64;
        TextLife {
            brief_until: (has_new_records && !self.keeps_some(life)).then_some(brief_until),
            ..life
        }
    }

    /// `Kept` if all the text that is stored may be read.
    pub(crate) fn state(&self, life: TextLife) -> TextState {
        if !life.is_captured() {
            TextState::NotCaptured
        } else if self.keeps_some(life) && life.text_arrival() > self.text_cutoff {
            TextState::Kept
        } else {
            TextState::Expired
        }
    }

    /// Whether the text of at least the last record is to be kept.
    pub(crate) fn keeps_some(&self, life: TextLife) -> bool {
        life.text_until > self.now.0
            && life.last_arrival() > self.text_cutoff
            && life.brief_until.is_none()
    }

    /// Records that come this close together count as one arrival.
    pub(crate) fn same_arrival(&self) -> i64 {
        const MINUTE: i64 = 60_000_000_000;
        MINUTE.min(self.now.0.saturating_sub(self.text_cutoff) / 100)
    }

    /// [`Self::state`] is `Kept`, over `traces`.
    pub(crate) fn is_readable_sql(&self) -> String {
        format!(
            "(text_until > {} AND coalesce(text_arrived, arrived) > {} AND brief_until IS NULL)",
            self.now.0, self.text_cutoff
        )
    }

    /// Whether the text is to be off the disk by now.
    pub(crate) fn is_spent(&self, life: TextLife) -> bool {
        !self.keeps_some(life) && life.brief_until.unwrap_or(0) <= self.now.0
    }
}

/// What the new settings would delete at once that the old ones keep, in words.
pub(crate) async fn loss(
    inner: &StoreInner,
    project: ProjectId,
    old: &ProjectSettings,
    new: &ProjectSettings,
) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Counts {
        whole: u64,
        texts: u64,
        traces: u64,
    }
    if new.text_days >= old.text_days && new.metadata_days >= old.metadata_days {
        return Ok(None);
    }
    let [before, after] = [old, new].map(|settings| Retention::of(settings, inner.now()));
    let goes = format!("arrived <= {}", after.metadata_cutoff);
    let sql = format!(
        "SELECT count(*) FILTER (WHERE {goes}) AS whole, count(*) AS traces, \
         count(*) FILTER (WHERE NOT {goes} AND text_key != 0 AND {} AND NOT {}) AS texts FROM traces WHERE arrived > {}",
        before.is_readable_sql(),
        after.is_readable_sql(),
        before.metadata_cutoff
    );
    let context = inner
        .engine
        .context(&inner.catalog.snapshot(project).await?)?;
    let Counts {
        whole,
        texts,
        traces,
    } = context.rows(&sql).await?.pop().unwrap_or(Counts {
        whole: 0,
        texts: 0,
        traces: 0,
    });
    let entries = inner
        .catalog
        .count_audit_entries(project, before.metadata_cutoff, after.metadata_cutoff)
        .await?;
    let parts = [
        (whole, format!("{whole} of {traces} stored traces")),
        (
            texts,
            format!("the text of {texts} of {traces} stored traces"),
        ),
        (entries, format!("{entries} of the audit log's entries")),
    ];
    let parts: Vec<_> = parts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(_, words)| words)
        .collect();
    Ok((!parts.is_empty()).then(|| {
        format!(
            "keeping text for {} days and traces for {} would delete {} for good",
            new.text_days,
            new.metadata_days,
            parts.join(" and ")
        )
    }))
}
