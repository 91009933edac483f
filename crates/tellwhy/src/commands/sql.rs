//! `tellwhy sql`

use anyhow::{Context, Result};
use axum::http::Method;
use serde::Deserialize;
use tellwhy_server::api::sql::{DEFAULT_MAX_ROWS, SqlRequest, SqlRows};

use super::Api;
use crate::client::Call;
use crate::terminal::amounts::{count, counted, value};
use crate::terminal::{self, DIM, Output, Page, Table};

#[derive(clap::Args)]
pub struct Args {
    /// One statement, or `-` to read it from standard input
    #[arg(allow_hyphen_values = true)]
    query: String,
    #[command(flatten)]
    filter: crate::cli::Filter,
    /// The most rows to give
    #[arg(long, default_value_t = DEFAULT_MAX_ROWS, value_name = "N")]
    limit: usize,
    /// Print CSV
    #[arg(long)]
    csv: bool,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        #[derive(Deserialize)]
        struct Cut {
            truncated: bool,
        }
        let sql = match self.query.as_str() {
            "-" => std::io::read_to_string(std::io::stdin())
                .context("the query on standard input cannot be read")?,
            _ => self.query,
        };
        let reply = api
            .client
            .ask(Call::send(
                Method::POST,
                &["sql"],
                &SqlRequest {
                    sql,
                    limit: Some(self.limit),
                    filter: self.filter.conditions.clone(),
                },
            )?)
            .await?;
        if serde_json::from_slice::<Cut>(&reply)?.truncated {
            terminal::complain(
                "warning",
                &format!(
                    "the result was cut at {} rows; raise --limit",
                    count(self.limit as u64)
                ),
            );
        }
        if api.json && !self.csv {
            return Ok(Output::Json(reply));
        }
        let result: SqlRows = serde_json::from_slice(&reply)?;
        if self.csv {
            return table(&result, "").into_csv();
        }
        let mut page = Page::of_table(table(&result, "NULL"));
        page.put(DIM, counted(result.rows.len() as u64, "row"))
            .line(
                DIM,
                if result.truncated {
                    ", and more that the limit cut"
                } else {
                    ""
                },
            );
        Ok(Output::Page(page))
    }
}

fn table(result: &SqlRows, null: &str) -> Table {
    result.columns.iter().fold(Table::default(), |table, name| {
        let values = || {
            result
                .rows
                .iter()
                .map(|row| row.get(name).filter(|cell| !cell.is_null()))
        };
        let cells = values().map(|cell| cell.map_or_else(|| null.to_owned(), value));
        if values().flatten().any(|cell| cell.is_number()) {
            table.numbers(name, cells)
        } else {
            table.names(name, cells)
        }
    })
}
