//! `tellwhy erase`

use anyhow::Result;
use axum::http::Method;
use tellwhy_server::api::erase::{Erased, Erasure};

use super::Api;
use crate::client::Call;
use crate::terminal::amounts::counted;

use crate::terminal::{Output, Page};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub struct Args {
    /// Destroy this tenant's key and text. Its traces stay in the bill
    #[arg(long, group = "subject")]
    tenant: Option<String>,
    /// Remove this user's traces whole
    #[arg(long, group = "subject")]
    user: Option<String>,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let call = |dry_run| {
            Call::send(
                Method::POST,
                &["erase"],
                &Erasure {
                    tenant: self.tenant.clone(),
                    user: self.user.clone(),
                    dry_run,
                },
            )
        };
        if !self.yes {
            let found: Erased = api.fetch(call(true)?).await?;
            crate::terminal::confirm(
                &format!("Erase {}? This cannot be undone.", self.described(&found)),
                "nothing was erased",
            )?;
        }
        api.show(call(false)?, |erased: Erased| {
            match erased.traces + erased.items {
                0 => Page::of(format_args!(
                    "Found {}, so there was nothing to erase.",
                    self.described(&erased)
                )),
                _ => Page::of(format_args!(
                    "Erased {}. Backups made before now still have them.",
                    self.described(&erased)
                )),
            }
        })
        .await
    }

    fn described(&self, erased: &Erased) -> String {
        let mut traces = counted(erased.traces, "trace");
        if erased.items > 0 {
            traces += &format!(" and {}", counted(erased.items, "dataset item"));
        }
        match (&self.tenant, &self.user) {
            (Some(tenant), _) if erased.traces > 0 => {
                format!("the key and the text of {traces} of tenant {tenant}")
            }
            (Some(tenant), _) => format!("{traces} of tenant {tenant}"),
            (_, user) => format!("{traces} of user {}", user.as_deref().unwrap_or_default()),
        }
    }
}
