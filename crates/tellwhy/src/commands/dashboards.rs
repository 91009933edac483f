//! `tellwhy dashboards` and `tellwhy views`

use std::path::PathBuf;

use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::{Value as Json, json};
use tellwhy_server::api::dashboards::{Chart, Dashboard, Dashboards, SavedView};
use tellwhy_server::api::sql::{SqlRequest, SqlRows};

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::files;
use crate::terminal::amounts::{count, value};
use crate::terminal::{DIM, Output, Page, RED, Table};

const SQL_ROWS: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the figures of each of its charts. With --json, it is the file that `add` takes
    Show {
        name: String,
        #[command(flatten)]
        filter: Filter,
    },
    /// Make a dashboard from a TOML or JSON file, or replace it
    Add {
        name: String,
        #[arg(long)]
        file: PathBuf,
    },
    /// Delete a dashboard
    Remove { name: String },
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        match self.action {
            None => api.show(Call::get(&["dashboards"]), list).await,
            Some(Action::Show { name, filter }) => show(api, &name, filter.conditions).await,
            Some(Action::Add { name, file }) => {
                let text = files::read(&file)?;
                let dashboard: Dashboard = match text.trim_start().starts_with('{') {
                    true => serde_json::from_str(&text).map_err(anyhow::Error::from),
                    false => files::parse_toml(&text),
                }
                .with_context(|| format!("{} is not a dashboard", file.display()))?;
                anyhow::ensure!(
                    !dashboard.charts.is_empty(),
                    "{} has no charts; add one as `[[charts]]`, with a `metric` or `sql`",
                    file.display()
                );
                let call = Call::send(
                    Method::PUT,
                    &["dashboards", &name],
                    &Dashboard {
                        revision: None,
                        ..dashboard
                    },
                )?;
                api.show(call, |saved: Dashboard| {
                    Page::of(format_args!("Saved {}.", saved.name))
                })
                .await
            }
            Some(Action::Remove { name }) => api.delete("dashboards", &name).await,
        }
    }
}

fn list(saved: Dashboards) -> Page {
    if saved.dashboards.is_empty() {
        return Page::of(
            "No dashboards. Make one in the web app, or with `tellwhy dashboards add`.",
        );
    }
    let each = || saved.dashboards.iter();
    let table = Table::default()
        .names("dashboard", each().map(|dashboard| &dashboard.name))
        .numbers(
            "charts",
            each().map(|dashboard| count(dashboard.charts.len() as u64)),
        )
        .prose("filter", each().map(|dashboard| dashboard.filter.join(" ")));
    Page::of_table(table.without_empty_columns())
}

async fn show(api: &Api<'_>, name: &str, more: Vec<String>) -> Result<Output> {
    let dashboard: Dashboard = api.fetch(Call::get(&["dashboards", name])).await?;
    if api.json {
        return api.shown(&dashboard, |_| Page::default());
    }
    // A range that is given takes the place of the dashboard's own.
    let is_time = |condition: &String| {
        ["since=", "until=", "day=", "week=", "month="]
            .iter()
            .any(|start| condition.starts_with(start))
    };
    let own = dashboard
        .filter
        .iter()
        .filter(|condition| !is_time(condition) || !more.iter().any(is_time));
    let shared: Vec<_> = own.chain(&more).cloned().collect();
    let mut page = Page::default();
    page.heading(&dashboard.name).line(DIM, shared.join(" "));
    for chart in &dashboard.charts {
        page.heading(&chart.title);
        if let Err(error) =
            write(api, &mut page, chart, [&shared[..], &chart.filter].concat()).await
        {
            page.line(RED, format_args!("{error:#}"));
        }
    }
    Ok(Output::Page(page))
}

async fn write(api: &Api<'_>, page: &mut Page, chart: &Chart, filter: Vec<String>) -> Result<()> {
    let Some(sql) = chart.sql.clone() else {
        let call = Call::get(&["measure"])
            .with("metric", &chart.metric)
            .with("by", &chart.by)
            .with("where", filter);
        super::measure::write(page, &api.fetch(call).await?, chart.by.as_deref());
        return Ok(());
    };
    let request = SqlRequest {
        sql,
        filter,
        limit: Some(SQL_ROWS),
    };
    let result: SqlRows = api
        .fetch(Call::send(Method::POST, &["sql"], &request)?)
        .await?;
    let cells = |column: &String| {
        result
            .rows
            .iter()
            .map(|row| value(row.get(column).unwrap_or(&Json::Null)))
            .collect::<Vec<_>>()
    };
    page.table(
        result
            .columns
            .iter()
            .fold(Table::default(), |table, column| {
                table.names(column, cells(column))
            }),
    );
    if result.truncated {
        page.line(DIM, format_args!("These are the first {SQL_ROWS} rows."));
    }
    Ok(())
}

#[derive(clap::Args)]
pub struct ViewArgs {
    #[command(subcommand)]
    action: Option<ViewAction>,
}

#[derive(clap::Subcommand)]
enum ViewAction {
    /// Save a page of the web app, by its address without the server, such as '/traces?where=error%3Dtrue'
    Add { name: String, address: String },
    /// Delete a view
    Remove { name: String },
}

impl ViewArgs {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        match self.action {
            None => api.show(Call::get(&["dashboards"]), views).await,
            Some(ViewAction::Add { name, address }) => {
                let call = Call::send(
                    Method::PUT,
                    &["views", &name],
                    &json!({ "address": address }),
                )?;
                api.show(call, |saved: SavedView| {
                    Page::of(format_args!("Saved {}.", saved.name))
                })
                .await
            }
            Some(ViewAction::Remove { name }) => api.delete("views", &name).await,
        }
    }
}

fn views(saved: Dashboards) -> Page {
    if saved.views.is_empty() {
        return Page::of("No saved views. Any page of the web app can be saved as one.");
    }
    let each = || saved.views.iter();
    Page::of_table(
        Table::default()
            .names("view", each().map(|view| &view.name))
            .names("address", each().map(|view| &view.address)),
    )
}
