//! `tellwhy audit`

use anyhow::Result;
use tellwhy_server::api::audit::AuditLog;
use tellwhy_server::api::traces::DEFAULT_LIMIT;

use super::Api;
use crate::client::Call;
use crate::terminal::amounts::moment;
use crate::terminal::{DIM, Output, Page, Table};

#[derive(clap::Args)]
pub struct Args {
    /// An age such as 7d, or a date or time
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Likewise
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Only the entries of this key
    #[arg(long, value_name = "NAME")]
    who: Option<String>,
    /// Only this action, such as read_trace or change_settings
    #[arg(long)]
    action: Option<String>,
    /// A part of the detail, such as a trace's id or a setting's name
    #[arg(long, value_name = "TEXT")]
    contains: Option<String>,
    /// How many entries to pass over
    #[arg(long, value_name = "N")]
    offset: Option<usize>,
    /// The most entries to list
    #[arg(long, default_value_t = DEFAULT_LIMIT, value_name = "N")]
    limit: usize,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        api.show(
            Call::get(&["audit"])
                .with("since", self.since)
                .with("until", self.until)
                .with("who", self.who)
                .with("action", self.action)
                .with("contains", self.contains)
                .with("offset", self.offset)
                .with("limit", [self.limit]),
            page,
        )
        .await
    }
}

fn page(log: AuditLog) -> Page {
    if log.entries.is_empty() && !log.more {
        return Page::of("The audit log has no such entries.");
    }
    let each = || log.entries.iter();
    let mut page = Page::of_table(
        Table::default()
            .names("time (UTC)", each().map(|entry| moment(entry.time)))
            .names("who", each().map(|entry| &entry.who))
            .names("action", each().map(|entry| &entry.action))
            .prose("detail", each().map(|entry| &entry.detail)),
    );
    if log.more {
        page.line(DIM, "There are more: raise --limit, or give --offset.");
    }
    page
}
