//! `tellwhy export`

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use futures::TryStreamExt;
use serde_json::{Value as Json, json};

use super::Api;
use crate::cli::Filter;
use crate::client::Call;
use crate::terminal::amounts::{counted, value};
use crate::terminal::text::{csv_cell, harmless_json};
use crate::terminal::{Output, Page};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: by the file's ending if that is .parquet or .csv; jsonl with --table; else otlp]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// traces, spans, scores or judgements [default: traces]
    #[arg(long)]
    table: Option<String>,
    #[command(flatten)]
    filter: Filter,
    /// Only the traces that hold this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    search: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Whole traces with their text, as lines of OTLP JSON, which `import` reads
    Otlp,
    Parquet,
    Csv,
    /// A row on each line
    Jsonl,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let Some(path) = self
            .output
            .as_deref()
            .filter(|path| *path != Path::new("-"))
        else {
            ensure!(
                self.format() != Format::Parquet || !io::stdout().is_terminal(),
                "Parquet is binary; give --output"
            );
            return match self.download(api, &mut io::stdout()).await {
                Err(error) if !is_broken_pipe(&error) => Err(error),
                _ => Ok(Output::Plain(Vec::new())),
            };
        };
        // An export that breaks off must not pass for a whole one, nor spoil the last.
        let unwritable = || format!("cannot write {}", path.display());
        let mut draft =
            tempfile::NamedTempFile::new_in(std::path::absolute(path)?.with_file_name(""))
                .with_context(unwritable)?;
        self.download(api, &mut draft).await?;
        let bytes = draft
            .persist(path)
            .with_context(unwritable)?
            .metadata()?
            .len();
        Ok(match api.json {
            true => Output::Json(
                json!({ "file": path.to_string_lossy(), "bytes": bytes })
                    .to_string()
                    .into(),
            ),
            false => Output::Page(Page::of(format_args!(
                "Wrote {} to {}.",
                counted(bytes, "byte"),
                path.display()
            ))),
        })
    }

    fn format(&self) -> Format {
        let by_ending = self
            .output
            .as_ref()
            .and_then(|path| Format::from_str(path.extension()?.to_str()?, true).ok());
        let usual = if self.table.is_some() {
            Format::Jsonl
        } else {
            Format::Otlp
        };
        self.format
            .or(by_ending.filter(|format| matches!(format, Format::Parquet | Format::Csv)))
            .unwrap_or(usual)
    }

    async fn download(&self, api: &Api<'_>, to: &mut (impl Write + Send)) -> Result<()> {
        let format = self.format();
        let asked = match format {
            Format::Otlp => "otlp",
            Format::Parquet => "parquet",
            Format::Csv | Format::Jsonl => "jsonl",
        };
        let call = Call::get(&["export"])
            .with("format", [asked])
            .with("table", &self.table)
            .with("search", &self.search)
            .with("where", &self.filter.conditions);
        let mut chunks = api.client.download(call).await?.into_data_stream();
        let mut rest = Vec::new();
        if format == Format::Csv {
            to.write_all(&csv_line(columns_of(
                self.table.as_deref().unwrap_or("traces"),
            )?)?)?;
        }
        while let Some(chunk) = chunks
            .try_next()
            .await
            .context("the export broke off; the server's log says why")?
        {
            if format == Format::Parquet {
                to.write_all(&chunk)?;
                continue;
            }
            let whole = chunk
                .iter()
                .rposition(|byte| *byte == b'\n')
                .map_or(0, |last| rest.len() + last + 1);
            rest.extend(chunk);
            let lines = str::from_utf8(&rest[..whole])?;
            match format {
                Format::Csv => lines
                    .lines()
                    .try_for_each(|line| anyhow::Ok(to.write_all(&csv_row(line)?)?))?,
                _ => to.write_all(harmless_json(lines).as_bytes())?,
            }
            rest.drain(..whole);
        }
        Ok(to.flush()?)
    }
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

fn columns_of(table: &str) -> Result<Vec<String>> {
    match tellwhy_store::documented_tables()
        .into_iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(table))
    {
        Some((_, columns)) => Ok(columns.iter().map(|column| column.name.clone()).collect()),
        None => bail!("this tellwhy does not know the table `{table}`; use the server's version"),
    }
}

fn csv_row(line: &str) -> Result<Vec<u8>> {
    let row: serde_json::Map<String, Json> = serde_json::from_str(line)?;
    csv_line(row.values().map(|cell| {
        if cell.is_null() {
            String::new()
        } else {
            value(cell)
        }
    }))
}

fn csv_line(cells: impl IntoIterator<Item = String>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(cells.into_iter().map(|cell| csv_cell(&cell)))?;
    Ok(writer.into_inner()?)
}
