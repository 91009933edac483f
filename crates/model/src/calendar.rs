//! Days, weeks and months, which begin at another moment in each time zone.

use std::str::FromStr;

use jiff::civil::{Date, DateTime, ISOWeekDate, Weekday};
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan};

use crate::Time;
use crate::macros::named_enum;

#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl Default for Zone {
    fn default() -> Self {
        Self(TimeZone::UTC)
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let zone = TimeZone::get(name.trim()).ok();
        zone.filter(|zone| zone.iana_name().is_some()).map(Self).ok_or_else(|| {
            format!("`{name}` is not a time zone; name one such as Europe/Berlin, America/New_York or UTC")
        })
    }
}

impl Zone {
    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// What clocks and calendars show there at that moment.
    pub fn local(&self, time: Time) -> DateTime {
        self.0.to_datetime(time.timestamp())
    }

    fn moment(&self, local: DateTime) -> Option<Time> {
        self.0.to_timestamp(local).ok().map(Time::from_timestamp)
    }

    /// A date or a time with the year first. It is in this zone unless it has an offset.
    pub fn parse(&self, text: &str) -> Option<Time> {
        let text = text.trim().replace('/', "-");
        text.parse()
            .ok()
            .or_else(|| self.moment(text.parse().ok()?))
    }

    /// A day before is the same time of day, also where the clocks were changed.
    pub fn before(&self, time: Time, age: Span) -> Option<Time> {
        let zoned = time.timestamp().to_zoned_datetime(self.0.clone());
        Some(Time::from_timestamp(
            zoned.checked_sub(age).ok()?.timestamp(),
        ))
    }
}

named_enum! {
    /// A week begins on Monday.
    Calendar {
        Day = "day",
        Week = "week",
        Month = "month",
    }
}

impl Calendar {
    /// How one is written, as `strftime` takes it.
    pub fn format(self) -> &'static str {
        match self {
            Self::Day => "%Y-%m-%d",
            Self::Week => "%G-W%V",
            Self::Month => "%Y-%m",
        }
    }

    pub fn label(self, time: Time, zone: &Zone) -> String {
        zone.local(time).strftime(self.format()).to_string()
    }

    /// The first moment of the one that has this time, and that of the next.
    pub fn around(self, time: Time, zone: &Zone) -> Option<[Time; 2]> {
        self.holding(zone.local(time).date(), zone)
    }

    /// Likewise, of the one that is written so: by its label, by any date in it, or as `this` or `last`.
    pub fn bounds(self, written: &str, now: Time, zone: &Zone) -> Option<[Time; 2]> {
        let written = written.trim().to_lowercase().replace('/', "-");
        let today = zone.local(now).date();
        let date = match (self, written.as_str()) {
            (_, "this" | "today") => today,
            (_, "last") | (Self::Day, "yesterday") => today.checked_sub(self.length()).ok()?,
            (_, date) if let Ok(date) = date.parse() => date,
            (Self::Day, _) => return None,
            (Self::Week, week) => {
                let (year, week) = week.split_once("-w")?;
                let monday =
                    ISOWeekDate::new(year.parse().ok()?, week.parse().ok()?, Weekday::Monday);
                monday.ok()?.date()
            }
            (Self::Month, month) => format!("{month}-01").parse().ok()?,
        };
        self.holding(date, zone)
    }

    fn holding(self, date: Date, zone: &Zone) -> Option<[Time; 2]> {
        let first = match self {
            Self::Day => date,
            Self::Week => date.iso_week_date().first_of_week().ok()?.date(),
            Self::Month => date.first_of_month(),
        };
        let next = first.checked_add(self.length()).ok()?;
        Some([zone.moment(first.into())?, zone.moment(next.into())?])
    }

    fn length(self) -> Span {
        match self {
            Self::Day => 1.day(),
            Self::Week => 1.week(),
            Self::Month => 1.month(),
        }
    }
}
