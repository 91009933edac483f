//! `tellwhy settings`

use anyhow::Result;
use axum::http::Method;
use tellwhy_model::Capture;
use tellwhy_server::api::settings::{ProjectSettings, SettingsChange};

use super::Api;
use crate::cli::one_of;
use crate::client::Call;
use crate::terminal::{DIM, Output, PLAIN, Page};

#[derive(clap::Args)]
pub struct Args {
    /// How long text is kept, from its arrival. Stored text that is older goes for good
    #[arg(long, value_name = "DAYS", value_parser = days)]
    text_days: Option<f64>,
    /// How long the rest of a trace is kept. Stored traces that are older go for good
    #[arg(long, value_name = "DAYS", value_parser = days)]
    metadata_days: Option<f64>,
    /// With `hashes`, new traces keep no text
    #[arg(long, value_parser = one_of(Capture::ALL, Capture::named))]
    capture: Option<Capture>,
    /// Replace what the regular expression matches with [NAME], in new traces
    #[arg(long, value_name = "NAME=REGEX", value_parser = pattern)]
    add_pattern: Vec<(String, String)>,
    /// Stop using a pattern
    #[arg(long, value_name = "NAME")]
    remove_pattern: Vec<String>,
    /// Keep this attribute's values in the clear, where SQL can read them, in new traces
    #[arg(long, value_name = "KEY")]
    add_metadata_key: Vec<String>,
    /// Treat that attribute as text again
    #[arg(long, value_name = "KEY")]
    remove_metadata_key: Vec<String>,
}

fn days(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .trim_end_matches('d')
        .parse()
        .ok()
        .filter(|days: &f64| days.is_finite())
        .ok_or("write a number of days, such as 7 or 0.5")
}

fn pattern(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, regex)| (name.to_owned(), regex.to_owned()))
        .ok_or(r"write NAME=REGEX, such as 'staff=EMP-\d+'")
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let patterns = self.remove_pattern.into_iter().map(|name| (name, None));
        let keys = self.remove_metadata_key.into_iter().map(|key| (key, false));
        let change = SettingsChange {
            text_days: self.text_days,
            metadata_days: self.metadata_days,
            capture: self.capture,
            patterns: patterns.chain(self.add_pattern.into_iter().map(|(name, regex)| (name, Some(regex)))).collect(),
            metadata_keys: keys.chain(self.add_metadata_key.into_iter().map(|key| (key, true))).collect(),
        };
        let is_change = change != SettingsChange::default();
        api.show(
            if is_change { Call::send(Method::PATCH, &["settings"], &change)? } else { Call::get(&["settings"]) },
            page,
        )
        .await
    }
}

fn page(settings: ProjectSettings) -> Page {
    let fixed = [
        ("text days", settings.text_days.to_string()),
        ("metadata days", settings.metadata_days.to_string()),
        ("capture", settings.capture.to_string()),
    ];
    let patterns = settings.patterns.iter().map(|(name, regex)| ("pattern", format!("{name}={regex}")));
    let mut page = Page::default();
    for (name, value) in
        fixed.into_iter().chain(patterns).chain(settings.metadata_keys.into_iter().map(|key| ("metadata key", key)))
    {
        page.put(DIM, format_args!("{name:15}")).line(PLAIN, value);
    }
    page
}
