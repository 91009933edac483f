//! How long a record's text, and then the record itself, is kept. Both are counted from its arrival.

use std::time::Duration;
use tellwhy_storage::text_life::{NOT_CAPTURED, TextLife};

use tellwhy_model::{Capture, TextState, Time, Trace};

use crate::project::settings::ProjectSettings;

/// Text that may not be kept is still needed to settle the rest of its trace. For that it is held,
/// unreadable, under a key that is made for this period and destroyed when the next has ended.
pub const BRIEF_PERIOD: Duration = Duration::from_secs(300);

fn nanoseconds(days: f64) -> i64 {
    (days * 86_400e9) as i64
}

/// The number of the period that a moment is in.
pub fn brief_period(now: Time) -> i64 {
    now.0 / BRIEF_PERIOD.as_nanos() as i64
}

/// A project's retention at one moment. It applies to all that is stored, whenever that came.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub now: Time,
    /// What arrived by then has lost its text.
    pub text_cutoff: i64,
    /// What arrived by then is to be forgotten.
    pub metadata_cutoff: i64,
}

impl Retention {
    pub fn of(settings: &ProjectSettings, now: Time) -> Self {
        let [text_cutoff, metadata_cutoff] = [settings.text_days, settings.metadata_days]
            .map(|days| now.0.saturating_sub(nanoseconds(days)));
        Self {
            now,
            text_cutoff,
            metadata_cutoff,
        }
    }

    /// The life of a trace's text as it is settled now. It can only grow shorter.
    pub fn shorten(&self, life: TextLife, trace: &Trace, has_new_records: bool) -> TextLife {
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
    pub fn state(&self, life: TextLife) -> TextState {
        if !life.is_captured() {
            TextState::NotCaptured
        } else if self.keeps_some(life) && life.text_arrival() > self.text_cutoff {
            TextState::Kept
        } else {
            TextState::Expired
        }
    }

    /// Whether the text of at least the last record is to be kept.
    pub fn keeps_some(&self, life: TextLife) -> bool {
        life.text_until > self.now.0
            && life.last_arrival() > self.text_cutoff
            && life.brief_until.is_none()
    }

    /// Records that come this close together count as one arrival.
    pub fn same_arrival(&self) -> i64 {
        const MINUTE: i64 = 60_000_000_000;
        MINUTE.min(self.now.0.saturating_sub(self.text_cutoff) / 100)
    }

    /// Whether the text is to be off the disk by now.
    pub fn is_spent(&self, life: TextLife) -> bool {
        !self.keeps_some(life) && life.brief_until.unwrap_or(0) <= self.now.0
    }
}
