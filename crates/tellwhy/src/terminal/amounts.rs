//! Numbers, money and times, as people read them.

use std::sync::OnceLock;

use indicatif::HumanCount;
use serde_json::Value as Json;
use tellwhy_model::{Money, Time, Zone};

/// The decimal places that show four digits of the amount, and at least its cents.
pub fn places(amount: Money) -> u32 {
    amount
        .0
        .unsigned_abs()
        .checked_ilog10()
        .map_or(2, |digits| {
            (Money::SCALE + 3)
                .saturating_sub(digits)
                .clamp(2, Money::SCALE)
        })
}

pub fn dollars_to(amount: Money, places: u32) -> String {
    let unit = 10_u128.pow(Money::SCALE - places);
    let rounded = (amount.0.unsigned_abs() + unit / 2) / unit;
    let whole = rounded / 10_u128.pow(places);
    let part = rounded % 10_u128.pow(places);
    format!(
        "{}${}.{part:02$}",
        if amount < Money::ZERO { "-" } else { "" },
        count(whole as u64),
        places as usize
    )
}

pub fn dollars(amount: Money) -> String {
    let places = places(amount);
    let shown = dollars_to(amount, places);
    let spare_zeros = shown
        .bytes()
        .rev()
        .take(places as usize - 2)
        .take_while(|digit| *digit == b'0')
        .count();
    shown[..shown.len() - spare_zeros].to_owned()
}

/// How many calls leave a cost in doubt, in each way.
#[derive(Clone, Copy, Default)]
pub struct Doubts {
    pub estimated: u64,
    pub unpriced: u64,
    pub incomplete: u64,
    pub upper_bound: u64,
}

/// The doubts of any row that has the four counts.
macro_rules! doubts {
    ($row:expr) => {
        $crate::terminal::amounts::Doubts {
            estimated: $row.estimated_calls,
            unpriced: $row.unpriced_calls,
            incomplete: $row.incomplete_calls,
            upper_bound: $row.upper_bound_calls,
        }
    };
}
pub(crate) use doubts;

/// [`legend`] explains its marks.
pub fn cost(amount: Option<String>, doubts: Doubts) -> String {
    let at_most = if doubts.upper_bound > 0 { "≤" } else { "" };
    let more = if doubts.unpriced + doubts.incomplete > 0 {
        "+?"
    } else {
        ""
    };
    match amount {
        Some(amount) => format!("{at_most}{}{amount}{more}", about(doubts.estimated)),
        None if doubts.unpriced > 0 => "unpriced".into(),
        None => String::new(),
    }
}

pub fn tokens(tokens: Option<u64>, estimated_calls: u64) -> String {
    tokens
        .map(|tokens| format!("{}{}", about(estimated_calls), count(tokens)))
        .unwrap_or_default()
}

fn about(estimated_calls: u64) -> &'static str {
    if estimated_calls > 0 { "~" } else { "" }
}

/// Explains the marks of [`cost`], if any were used.
pub fn legend(rows: impl Iterator<Item = Doubts> + Clone) -> Option<String> {
    let meaning =
        |calls: fn(Doubts) -> u64, words| rows.clone().any(|row| calls(row) > 0).then_some(words);
    let used = [
        meaning(|row| row.estimated, "~ includes estimated tokens"),
        meaning(|row| row.unpriced, "+? leaves out unpriced calls"),
        meaning(
            |row| row.incomplete,
            "+? is incomplete: something used has no count or price",
        ),
        meaning(
            |row| row.upper_bound,
            "≤ is an upper bound: the library does not report the cache",
        ),
    ];
    let used: Vec<_> = used.into_iter().flatten().collect();
    (!used.is_empty()).then(|| used.join("; "))
}

pub fn count(number: u64) -> String {
    HumanCount(number).to_string()
}

/// Nothing for zero, so that a column of zeros can be left out.
pub fn count_if_any(number: u64) -> String {
    if number == 0 {
        String::new()
    } else {
        count(number)
    }
}

pub fn counted(number: u64, thing: &str) -> String {
    format!(
        "{} {thing}{}",
        count(number),
        if number == 1 { "" } else { "s" }
    )
}

pub fn percent(share: f64) -> String {
    let is_near_an_end = (share > 0.0 && share < 0.01) || (share > 0.99 && share < 1.0);
    format!("{:.*}%", usize::from(is_near_an_end), share * 100.0)
}

pub fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..10.0 => format!("{milliseconds:.1} ms"),
        ..1000.0 => format!("{milliseconds:.0} ms"),
        ..120_000.0 => format!("{:.2} s", milliseconds / 1000.0),
        _ => format!("{:.1} min", milliseconds / 60_000.0),
    }
}

static ZONE: OnceLock<Zone> = OnceLock::new();

/// For the whole process, before anything is shown.
pub fn show_times_in(zone: Zone) {
    _ = ZONE.set(zone);
}

/// The name of the zone that times are shown in.
pub fn zone() -> &'static str {
    ZONE.get_or_init(Zone::default).name()
}

/// The title of a column of times.
pub fn times(title: &str) -> String {
    format!("{title} ({})", zone())
}

pub fn moment(time: Time) -> String {
    moment_in(time, ZONE.get_or_init(Zone::default))
}

pub fn moment_in(time: Time, zone: &Zone) -> String {
    zone.local(time).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// A string as it is, null as nothing, and anything else as JSON.
pub fn value(value: &Json) -> String {
    if value.is_null() {
        String::new()
    } else {
        tellwhy_model::json::into_text(value.clone())
    }
}
