//! `tellwhy projects`

use anyhow::Result;
use axum::http::Method;
use tellwhy_server::api::projects::{Project, ProjectList};

use super::Api;
use crate::client::Call;
use crate::terminal::{Output, Page, Table};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the projects
    List,
    /// Make a project, with traces, keys, prices and settings of its own. --project then names it
    Create { name: String },
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let call = match self.action.unwrap_or(Action::List) {
            Action::List => Call::get(&["projects"]),
            Action::Create { name } => Call::send(Method::POST, &["projects"], &Project { name })?,
        };
        api.show(call, |list: ProjectList| {
            Page::of_table(
                Table::default()
                    .names("project", list.projects.iter().map(|project| &project.name)),
            )
        })
        .await
    }
}
