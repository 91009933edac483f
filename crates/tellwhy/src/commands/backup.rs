//! `tellwhy backup`

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use axum::http::Method;
use tellwhy_server::api::backup::{BackupRequest, Copied};

use super::{Api, parsed};

use crate::client::Call;
use crate::terminal::amounts::counted;
use crate::terminal::{Output, Page};

#[derive(clap::Args)]
pub struct Args {
    /// A new folder. To restore, give it as --data
    folder: PathBuf,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let folder = std::path::absolute(&self.folder)?.to_str().context("the folder's name must be UTF-8")?.to_owned();
        let call = Call::send(Method::POST, &["backup"], &BackupRequest { folder })?;
        let reply = api.client.ask(call).await?;
        let copied = parsed(&reply)?;
        let output =
            if api.json { Output::Json(reply) } else { Output::Page(page(&copied, &self.folder.to_string_lossy())) };
        if_whole(&copied, output)
    }
}

/// A copy that lacks traces is still made, and the command fails.
pub(super) fn if_whole(copied: &Copied, output: Output) -> Result<Output> {
    if copied.damaged_traces == 0 {
        return Ok(output);
    }
    output.print()?;
    bail!(
        "the copy lacks {} set aside as damaged; `tellwhy verify` says which",
        counted(copied.damaged_traces, "trace")
    )
}

pub(super) fn page(copied: &Copied, place: &str) -> Page {
    let (files, bytes) = (counted(copied.files, "file"), counted(copied.bytes, "byte"));
    let earlier = if copied.already_there > 0 {
        format!(", {} of them from before", copied.already_there)
    } else {
        String::new()
    };
    Page::of(format_args!(
        "The catalog is copied, and {place} has {files} of {bytes}{earlier}. Each was read back and checked."
    ))
}
