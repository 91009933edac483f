//! `tellwhy cache`

use anyhow::Result;
use tellwhy_model::Money;
use tellwhy_server::api::cache::{CacheGroup, CacheReport, PrefixBreaker};

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::terminal::amounts::{count, counted, dollars, percent};
use crate::terminal::text::brief;
use crate::terminal::{BOLD, DIM, Output, PLAIN, Page, YELLOW};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        api.show(
            Call::get(&["cache"]).with("where", &self.filter.conditions),
            page,
        )
        .await
    }
}

fn page(report: CacheReport) -> Page {
    let Some(hit_rate) = report.hit_rate else {
        return Page::of("No chat calls with token counts.");
    };
    let mut page = Page::default();
    page.line(
        BOLD,
        format_args!(
            "{} of input tokens were read from a prompt cache.",
            percent(hit_rate)
        ),
    );
    report.groups.iter().for_each(|one| group(&mut page, one));
    if report.saving_usd > Money::ZERO {
        page.end_line().line(
            DIM,
            "A saving is the most that could be had: it assumes that no cached prefix expires before its next use.",
        );
    }
    page
}

fn group(page: &mut Page, group: &CacheGroup) {
    let names = [
        ("service", &group.service),
        ("feature", &group.feature),
        ("template", &group.template),
        ("model", &group.model),
    ];
    page.heading(
        names
            .iter()
            .filter_map(|(name, value)| Some(format!("{name}={}", value.as_ref()?)))
            .collect::<Vec<_>>()
            .join("  "),
    );
    let cost = group
        .cost_usd
        .map(|cost| format!(", {}", dollars(cost)))
        .unwrap_or_default();
    let rate = percent(group.hit_rate);
    let hits = count(group.calls_with_a_hit);
    let calls = counted(group.calls, "call");
    page.line(
        PLAIN,
        format_args!(
            "  Hit rate {rate} of {} input tokens; {hits} of {calls} had a hit{cost}.",
            count(group.input_tokens)
        ),
    );
    if group.sampled_calls < 2 {
        page.line(
            DIM,
            "  Its prompts were not compared: too few are recent, or it is not among the 50 largest groups.",
        );
    }
    if group.unused_usd > Money::ZERO {
        page.line(
            PLAIN,
            format_args!(
                "  Prefixes that are already shared would save {} if they were all cached.",
                dollars(group.unused_usd)
            ),
        );
    }
    if let Some(found) = &group.breaker {
        breaker(page, found, group);
    }
}

fn breaker(page: &mut Page, breaker: &PrefixBreaker, group: &CacheGroup) {
    let position = breaker.position;
    let source = breaker.source;
    let share = percent(breaker.share_of_calls);
    let sampled = counted(group.sampled_calls, "call");
    let stranded = count(breaker.stranded_tokens);
    page.line(YELLOW, format_args!("  Block {position} ({source}) breaks the shared prefix in {share} of the latest {sampled}, ahead of {stranded} steady tokens."));
    breaker
        .excerpts
        .iter()
        .for_each(|excerpt| _ = page.line(DIM, format_args!("    {}", brief(excerpt, 100))));
    match group.saving_usd - group.unused_usd {
        Money::ZERO => {
            page.put(PLAIN, "  Moving it would save nothing: the prefix is too short to cache, or has no cache price.")
        }
        saving => page.put(PLAIN, format_args!("  Moving what varies to the end would save {}.", dollars(saving))),
    };
    let ids: Vec<_> = breaker
        .example_trace_ids
        .iter()
        .map(|id| id.to_string())
        .collect();
    page.end_line().line(
        DIM,
        format_args!("  Compare: tellwhy diff {}", ids.join(" ")),
    );
}
