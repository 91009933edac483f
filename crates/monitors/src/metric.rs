//! What can be charted or watched, and over how long.

use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tellwhy_diagnose::{Rules, Unit};
use tellwhy_model::{Calendar, did_you_mean};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq)]
pub enum Metric {
    Traces,
    Errors,
    ErrorRate,
    /// These three are of the calls that were made in the time, whenever their traces began.
    Cost,
    InputTokens,
    OutputTokens,
    CostPerTrace,
    CostPerOutcome,
    SuccessRate,
    /// A percentile.
    Latency(u8),
    FirstToken(u8),
    Score(String),
}

const NAMED: [(&str, Metric); 14] = [
    ("traces", Metric::Traces),
    ("errors", Metric::Errors),
    ("error_rate", Metric::ErrorRate),
    ("cost_usd", Metric::Cost),
    ("input_tokens", Metric::InputTokens),
    ("output_tokens", Metric::OutputTokens),
    ("cost_per_trace", Metric::CostPerTrace),
    ("cost_per_outcome", Metric::CostPerOutcome),
    ("success", Metric::SuccessRate),
    ("latency_p50", Metric::Latency(50)),
    ("latency_p95", Metric::Latency(95)),
    ("latency_p99", Metric::Latency(99)),
    ("ttft_p50", Metric::FirstToken(50)),
    ("ttft_p95", Metric::FirstToken(95)),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MetricUnit {
    Count,
    Share,
    Score,
    Milliseconds,
    Dollars,
}

impl FromStr for Metric {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let written = written.trim();
        if let Some(score) = written
            .strip_prefix("score.")
            .filter(|name| !name.is_empty())
        {
            return Ok(Self::Score(score.to_owned()));
        }
        let named = NAMED
            .into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(written));
        named.map(|(_, metric)| metric).ok_or_else(|| {
            let known: Vec<_> = NAMED
                .iter()
                .map(|(name, _)| *name)
                .chain(["score.NAME"])
                .collect();
            format!(
                "there is no metric `{written}`; {}",
                did_you_mean(written, &known)
            )
        })
    }
}

impl std::fmt::Display for Metric {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Self::Score(name) = self {
            return write!(formatter, "score.{name}");
        }
        let named = NAMED.into_iter().find(|(_, metric)| metric == self);
        formatter.write_str(named.map_or("", |(name, _)| name))
    }
}

impl Metric {
    pub fn unit(&self) -> MetricUnit {
        match self {
            Self::Traces | Self::Errors | Self::InputTokens | Self::OutputTokens => {
                MetricUnit::Count
            }
            Self::ErrorRate | Self::SuccessRate => MetricUnit::Share,
            Self::Cost | Self::CostPerTrace | Self::CostPerOutcome => MetricUnit::Dollars,
            Self::Latency(_) | Self::FirstToken(_) => MetricUnit::Milliseconds,
            Self::Score(_) => MetricUnit::Score,
        }
    }

    /// A sum is 0 where there are no traces. A mean is then unknown.
    pub fn is_sum(&self) -> bool {
        self.unit() == MetricUnit::Count || *self == Self::Cost
    }

    pub fn is_lower_better(&self, rules: &Rules) -> bool {
        match self {
            Self::Score(name) => rules.is_lower_better(name),
            other => !matches!(other, Self::Traces | Self::SuccessRate),
        }
    }

    /// The change from `usual` that is too small to matter, as for a gate.
    pub fn tolerance(&self, usual: f64, rules: &Rules) -> f64 {
        let scale = tellwhy_model::Scale::spanning(usual, usual);
        match self {
            Self::Score(name) => rules
                .scores
                .get(name)
                .copied()
                .unwrap_or(rules.score * scale.width()),
            Self::SuccessRate => rules.score,
            Self::ErrorRate => rules.error_rate,
            Self::Latency(_) | Self::FirstToken(_) => rules.latency * usual,
            _ => rules.cost * usual,
        }
    }
}

impl MetricUnit {
    /// How its figures are written.
    pub fn written(self) -> Unit {
        match self {
            Self::Count => Unit::Tokens,
            Self::Share => Unit::Share,
            Self::Score => Unit::Score,
            Self::Milliseconds => Unit::Milliseconds,
            Self::Dollars => Unit::Dollars,
        }
    }
}

/// A length of time such as `15m` or `7d`, or a `day`, `week` or `month` of the calendar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Window {
    Length(Duration),
    Calendar(Calendar),
}

impl FromStr for Window {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        const LONGEST: Duration = Duration::from_secs(400 * 86_400);
        let lower = written.trim().to_lowercase();
        if let Some(calendar) = Calendar::named(&lower) {
            return Ok(Self::Calendar(calendar));
        }
        let length = || {
            let span: jiff::Span = if lower == "hour" { "1h" } else { &lower }.parse().ok()?;
            let length = span
                .to_duration(jiff::SpanRelativeTo::days_are_24_hours())
                .ok()?;
            Duration::try_from(length).ok()
        };
        let length = length().filter(|length| (Duration::from_secs(1)..=LONGEST).contains(length));
        length.map(Self::Length).ok_or_else(|| {
            format!("`{written}` is not a length of time; write one such as 15m, 6h or 7d, of up to 400 days, or day, week or month")
        })
    }
}
