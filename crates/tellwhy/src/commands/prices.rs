//! `tellwhy prices` and `tellwhy reprice`

use crate::files::read;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use axum::http::Method;
use tellwhy_model::Money;

use tellwhy_server::api::prices::{NewPrices, PRICE_LIST_URL, PricesInUse, Repriced};

use super::Api;
use crate::client::Call;
use crate::terminal::amounts::{counted, dollars};
use crate::terminal::{DIM, Output, PLAIN, Page};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    change: Option<Change>,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Use a price file, in TOML: own models, regions, discounts and paid tools
    Set { file: PathBuf },
    /// Stop using the price file
    Unset,
    /// Use a newer genai-prices list
    Update {
        /// An address or a file
        #[arg(default_value = PRICE_LIST_URL)]
        source: String,
        /// Go back to the list that this binary was built with
        #[arg(long, conflicts_with = "source")]
        bundled: bool,
    },
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let is_change = self.change.is_some();
        let call = match self.change {
            None => Call::get(&["prices"]),
            Some(Change::Set { file }) => put("file", Some(read(&file)?))?,
            Some(Change::Unset) => put("file", None)?,
            Some(Change::Update { bundled: true, .. }) => put("list", None)?,
            Some(Change::Update { source, .. }) if source.contains("://") => {
                put("list", Some(download(&source).await?))?
            }
            Some(Change::Update { source, .. }) => put("list", Some(read(Path::new(&source))?))?,
        };
        api.show(call, |prices| page(&prices, is_change)).await
    }
}

fn put(which: &str, text: Option<String>) -> Result<Call> {
    Call::send(
        Method::PUT,
        &["prices", which],
        &NewPrices {
            text,
            replaces: None,
        },
    )
}

async fn download(url: &str) -> Result<String> {
    let request = reqwest::Client::builder()
        .timeout(Duration::from_secs(60))
        .build()?
        .get(url);
    let text = async { request.send().await?.error_for_status()?.text().await };
    text.await.context("cannot fetch the price list; download it elsewhere, and give `tellwhy prices update` the file")
}

fn page(prices: &PricesInUse, is_change: bool) -> Page {
    let mut page = Page::default();
    page.put(DIM, "list  ").line(PLAIN, &prices.list);
    page.put(DIM, "file  ").line(
        PLAIN,
        prices.file.as_ref().map_or("none".into(), |file| {
            counted(file.lines().count() as u64, "line")
        }),
    );
    if is_change {
        page.line(
            PLAIN,
            "New traces get these prices. `tellwhy reprice` applies them to the stored ones.",
        );
    } else if let Some(file) = &prices.file {
        page.end_line();
        file.lines().for_each(|line| _ = page.line(PLAIN, line));
    }
    page
}

#[derive(clap::Args)]
pub struct RepriceArgs {
    /// A price file to use first, as `tellwhy prices set` does
    file: Option<PathBuf>,
}

impl RepriceArgs {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        if let Some(file) = &self.file {
            api.client.ask(put("file", Some(read(file)?))?).await?;
        }
        api.show(
            Call::send(Method::POST, &["reprice"], &())?,
            |Repriced {
                 changed_traces,
                 change_usd,
             }| {
                let effect = match change_usd.cmp(&Money::ZERO) {
                    std::cmp::Ordering::Equal => "is the same".to_owned(),
                    std::cmp::Ordering::Greater => format!("rose by {}", dollars(change_usd)),
                    std::cmp::Ordering::Less => {
                        format!("fell by {}", dollars(Money::ZERO - change_usd))
                    }
                };
                Page::of(format_args!(
                    "Repriced {}. The total {effect}.",
                    counted(changed_traces, "trace")
                ))
            },
        )
        .await
    }
}
