//! Moments in time.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use crate::Zone;
use crate::macros::serde_as_string;

/// Nanoseconds since 1970. In JSON it is RFC 3339, in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

serde_as_string!(Time);

impl Time {
    /// A clock past the year 2262 is held there.
    pub fn from_otlp(nanoseconds: u64) -> Self {
        Self(nanoseconds.try_into().unwrap_or(i64::MAX))
    }

    pub fn from_timestamp(timestamp: Timestamp) -> Self {
        Self(
            timestamp
                .as_nanosecond()
                .clamp(i64::MIN.into(), i64::MAX.into()) as i64,
        )
    }

    /// A date or a time with the year first, in UTC unless it has an offset.
    pub fn parse_utc(text: &str) -> Option<Self> {
        Zone::default().parse(text)
    }

    pub fn now() -> Self {
        Self::from_timestamp(Timestamp::now())
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_nanosecond(self.0.into()).unwrap_or_default()
    }

    pub fn system_time(self) -> SystemTime {
        SystemTime::UNIX_EPOCH + self.since(Self::default())
    }

    /// Zero if `self` is the earlier.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0).max(0) as u64)
    }

    pub fn milliseconds_since(self, earlier: Self) -> f64 {
        self.since(earlier).as_nanos() as f64 / 1e6
    }
}

/// Where the present time comes from: by default, the system. A test passes in its own.
#[derive(Clone)]
pub struct TimeSource(Arc<dyn Fn() -> Time + Send + Sync>);

impl TimeSource {
    pub fn new(now: impl Fn() -> Time + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    pub fn now(&self) -> Time {
        self.0()
    }
}

impl Default for TimeSource {
    fn default() -> Self {
        Self::new(Time::now)
    }
}

/// Tells a time from what a wrong clock gives: the time since boot, a time in milliseconds, a date
/// far ahead.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// When the record came, by our own clock.
    pub arrived: Time,
}

impl Clock {
    /// September 2001. A time in a unit other than nanoseconds lies before it, and so does a reset
    /// clock.
    pub const EARLIEST: Time = Time(1_000_000_000_000_000_000);
    /// How far ahead of its arrival a time may be: a year.
    pub const MOST_AHEAD: i64 = 366 * 86_400_000_000_000;

    pub fn is_plausible(self, time: Time) -> bool {
        time >= Self::EARLIEST && time.0 <= self.arrived.0.saturating_add(Self::MOST_AHEAD)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.timestamp().fmt(formatter)
    }
}

impl FromStr for Time {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self::from_timestamp)
    }
}
