//! `tellwhy diff`

mod cohorts;
pub(super) mod traces;

use anyhow::Result;
use tellwhy_diff::{Edit, Words};

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::terminal::{GREEN, Output, PLAIN, Page, RED};

/// How much of the words that stayed is shown on each side of an edit.
const CONTEXT: usize = 60;

#[derive(clap::Args)]
#[command(
    override_usage = "tellwhy diff TRACE_A TRACE_B\n       tellwhy diff --baseline FILTER --candidate FILTER [--where FILTER]"
)]
pub struct Args {
    /// Two trace ids, or their beginnings
    #[arg(num_args = 2, value_names = ["TRACE_A", "TRACE_B"], action = clap::ArgAction::Set)]
    #[arg(required_unless_present_any = ["baseline", "candidate"], conflicts_with_all = ["baseline", "candidate", "conditions"])]
    traces: Vec<String>,
    /// The traces from before, such as release=v12
    #[arg(long, value_name = "FILTER", requires = "candidate")]
    baseline: Vec<String>,
    /// The traces from after, such as release=v13
    #[arg(long, value_name = "FILTER", requires = "baseline")]
    candidate: Vec<String>,
    #[command(flatten)]
    filter: Filter,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        if let [baseline, candidate] = &self.traces[..] {
            return api
                .show(Call::get(&["diff", baseline, candidate]), traces::page)
                .await;
        }
        let call = Call::get(&["diff"])
            .with("baseline", &self.baseline)
            .with("candidate", &self.candidate);
        api.show(call.with("where", &self.filter.conditions), |diff| {
            cohorts::page(&diff, &self.baseline, &self.candidate)
        })
        .await
    }
}

/// An edit in the notation of `git diff --word-diff`, which needs no colour.
pub(super) fn words(page: &mut Page, words: &[Words]) {
    page.put(PLAIN, "      ");
    for (number, Words { edit, text }) in words.iter().enumerate() {
        match edit {
            Edit::Removed => page.put(RED, format_args!("[-{text}-]")),
            Edit::Added => page.put(GREEN, format_args!("{{+{text}+}}")),
            Edit::Same if text.len() <= 3 * CONTEXT => page.put(PLAIN, text),
            Edit::Same => {
                let head = if number == 0 {
                    ""
                } else {
                    &text[..text.floor_char_boundary(CONTEXT)]
                };
                let tail = if number + 1 == words.len() {
                    ""
                } else {
                    &text[text.ceil_char_boundary(text.len() - CONTEXT)..]
                };
                page.put(PLAIN, format_args!("{head}…{tail}"))
            }
        };
    }
    page.end_line();
}
