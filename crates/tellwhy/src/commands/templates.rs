//! `tellwhy templates`

use anyhow::Result;
use tellwhy_server::api::templates::{Template, TemplateList, TemplateVersion};

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::terminal::amounts::{count, counted, dollars, moment};
use crate::terminal::text::brief;
use crate::terminal::{BOLD, DIM, Output, PLAIN, Page};

const VERSIONS_SHOWN: usize = 5;
const TEXT_SHOWN: usize = 400;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Show every version, with all its text
    #[arg(long)]
    full: bool,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        api.show(
            Call::get(&["templates"]).with("where", &self.filter.conditions),
            |list| page(list, self.full),
        )
        .await
    }
}

fn page(list: TemplateList, is_full: bool) -> Page {
    if list.templates.is_empty() {
        return Page::of(
            "No templates. They are inferred from the messages of model calls, or named by `prompt_template_id`.",
        );
    }
    let mut page = Page::default();
    list.templates
        .iter()
        .for_each(|one| template(&mut page, one, is_full));
    if list.sampled_traces < list.traces {
        page.end_line().line(
            DIM,
            format_args!(
                "The figures are from {} of {}.",
                count(list.sampled_traces),
                counted(list.traces, "trace")
            ),
        );
    }
    page
}

fn template(page: &mut Page, template: &Template, is_full: bool) {
    page.heading(format_args!(
        "{}{}",
        template.name,
        if template.is_inferred {
            " (inferred)"
        } else {
            ""
        }
    ));
    let shown = if is_full { usize::MAX } else { VERSIONS_SHOWN };
    for one in template.versions.iter().take(shown) {
        version(page, one, is_full);
    }
    if let Some(more) = template
        .versions
        .len()
        .checked_sub(shown)
        .filter(|more| *more > 0)
    {
        page.line(
            DIM,
            format_args!("  --full shows {} more.", counted(more as u64, "version")),
        );
    }
    if template.other_calls > 0 {
        page.line(
            DIM,
            format_args!(
                "  Left out: {} with text like no other's.",
                counted(template.other_calls, "call")
            ),
        );
    }
}

fn version(page: &mut Page, version: &TemplateVersion, is_full: bool) {
    let name = version
        .version
        .clone()
        .or(version.hash.map(|hash| hash.to_string()[..8].to_owned()));
    let mut facts = vec![
        format!(
            "{} to {}",
            moment(version.first_time),
            moment(version.last_time)
        ),
        counted(version.traces, "trace"),
    ];
    facts.extend((!version.releases.is_empty()).then(|| brief(&version.releases.join(" "), 60)));
    facts.extend(version.scores.iter().map(|score| {
        format!(
            "{} {:.2} (of {} {})",
            score.name,
            score.mean,
            count(score.traces),
            if version.sampled_traces < version.traces {
                "sampled"
            } else {
                "scored"
            }
        )
    }));
    facts.extend(
        version
            .cost_per_call_usd
            .map(|cost| format!("{} a call", dollars(cost))),
    );
    facts.extend(
        (version.unpriced_calls > 0).then(|| counted(version.unpriced_calls, "unpriced call")),
    );
    page.put(
        BOLD,
        format_args!("  {}", name.as_deref().unwrap_or("no version")),
    )
    .line(DIM, format_args!("  {}", facts.join(", ")));
    if !version.words.is_empty() {
        super::diff::words(page, &version.words);
    }
    if version.words.is_empty() || is_full {
        for (role, text) in [("system", &version.system), ("user", &version.user)] {
            if let Some(text) = text {
                page.put(DIM, format_args!("      {role:7}")).line(
                    PLAIN,
                    brief(text, if is_full { text.len() } else { TEXT_SHOWN }),
                );
            }
        }
    }
}
