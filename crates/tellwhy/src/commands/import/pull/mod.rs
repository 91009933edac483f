//! `tellwhy import --from`: a running Langfuse's or Phoenix's history, a page at a time.
//!
//! Each page is stored before the checkpoint moves past it, and storing a page twice adds nothing.

mod langfuse;
mod phoenix;
mod source;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, bail};
use axum::http::Method;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tellwhy_interop::{Fault, History, Row};
use tellwhy_model::{Time, TraceId, sha256};
use tellwhy_prompts::ImportedVersion;
use tellwhy_server::api::imports::ImportProgress;
use tellwhy_server::{Code, ErrorBody};

use self::source::Source;
use super::send::{Chunks, send};
use super::{Outcome, flush, scores_left_out};
use crate::client::{Call, Client};
use crate::terminal::amounts::count;
use crate::terminal::{self, DIM, Page, Table};

const KINDS: [&str; 7] = [
    "traces",
    "spans",
    "scores",
    "prompts",
    "prompt_versions",
    "datasets",
    "items",
];
const MAX_PROBLEMS: usize = 100;
const EDIT_BYTES: usize = 4 << 20;

#[derive(clap::Args)]
#[group(id = "source")]
pub struct Args {
    /// Pull the traces, scores, prompts and datasets of the Langfuse or Phoenix at this address. If it is cut off, run it again
    #[arg(long, value_name = "URL")]
    pub from: Option<String>,
    /// Its key. For Langfuse, PUBLIC_KEY:SECRET_KEY
    #[arg(
        long,
        value_name = "KEY",
        env = "TELLWHY_FROM_KEY",
        hide_env_values = true
    )]
    from_key: Option<String>,
    /// Only this project of Phoenix's [default: all]
    #[arg(long, value_name = "NAME", requires = "from")]
    from_project: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Pulled {
    tool: String,
    /// What is newer is left for the next run, so that the pages do not shift.
    until: Time,
    /// The lists that have been read to their end, and where the next page of the current one begins.
    done: Vec<String>,
    cursor: Option<String>,
    /// A trace may go on in the next page.
    last_traces: Vec<TraceId>,
    counts: BTreeMap<String, u64>,
    /// How many the source says that it has.
    in_source: BTreeMap<String, u64>,
    scores_of_experiments: u64,
    lost_files: u64,
    errors: Vec<String>,
}

struct Pull<'a> {
    source: Source,
    client: &'a Client,
    bar: &'a ProgressBar,
    /// Names the checkpoint.
    id: String,
    so_far: Pulled,
    traces: HashSet<TraceId>,
}

impl Args {
    pub(super) async fn pull(self, client: &Client, bar: &ProgressBar) -> Result<Pulled> {
        let source = Source::new(&self.from.unwrap_or_default(), self.from_key)?;
        let (tool, project) = match source.find(&["api", "public", "health"], &[]).await {
            Ok(Some(health))
                if health["version"]
                    .as_str()
                    .is_some_and(|version| version.starts_with("tellwhy")) =>
            {
                bail!(
                    "{} is a tellwhy; copy its traces with `tellwhy export`, or all of it with `tellwhy backup`",
                    source.address()
                )
            }
            Ok(Some(health)) if health["status"].is_string() => {
                let projects = source.get(&["api", "public", "projects"], &[]).await?;
                anyhow::ensure!(
                    self.from_project
                        .as_ref()
                        .is_none_or(|name| projects["data"][0]["name"] == **name),
                    "a key of Langfuse's is for one project, and this one is not for that; leave --from-project out"
                );
                (
                    "langfuse",
                    projects["data"][0]["id"].as_str().map(str::to_owned),
                )
            }
            _ if source
                .find(&["v1", "projects"], &[])
                .await?
                .is_some_and(|list| list["data"].is_array()) =>
            {
                ("phoenix", self.from_project)
            }
            _ => bail!(
                "{} answers as neither Langfuse nor Phoenix; give the address of its web page",
                source.address()
            ),
        };
        let id = hex::encode(&sha256(format!("{} {project:?}", source.address()).as_bytes())[..8]);
        let saved: ImportProgress =
            serde_json::from_slice(&client.ask(Call::get(&["imports", &id])).await?)?;
        let so_far = match serde_json::from_value::<Pulled>(saved.checkpoint) {
            Ok(so_far) => {
                terminal::complain("note", "going on from where the last import stopped");
                so_far
            }
            Err(_) => Pulled {
                tool: tool.into(),
                until: Time::now(),
                ..Pulled::default()
            },
        };
        let mut pull = Pull {
            traces: so_far.last_traces.iter().copied().collect(),
            source,
            client,
            bar,
            id,
            so_far,
        };
        let pulled = match tool {
            "langfuse" => pull.langfuse().await,
            _ => pull.phoenix(project.as_deref()).await,
        };
        match pull.so_far.counts.is_empty() {
            true => pulled?,
            false => {
                pulled.context("the import has stopped, and the same command goes on with it")?
            }
        }
        flush(client).await?;
        pull.save(Json::Null).await?;
        Ok(pull.so_far)
    }
}

impl Pull<'_> {
    async fn save(&self, checkpoint: Json) -> Result<()> {
        self.client
            .ask(Call::send(
                Method::PUT,
                &["imports", &self.id],
                &ImportProgress { checkpoint },
            )?)
            .await
            .map(drop)
    }

    fn is_done(&self, list: &str) -> bool {
        self.so_far.done.iter().any(|done| done == list)
    }

    /// With no cursor, the list has ended.
    async fn go_on(&mut self, list: &str, cursor: Option<String>) -> Result<()> {
        self.so_far
            .done
            .extend(cursor.is_none().then(|| list.to_owned()));
        self.so_far.cursor = cursor;
        self.save(serde_json::to_value(&self.so_far)?).await
    }

    fn count(&mut self, kind: &str, more: usize) {
        *self.so_far.counts.entry(kind.into()).or_default() += more as u64;
        let each = KINDS.into_iter().filter_map(|kind| {
            let of = self
                .so_far
                .in_source
                .get(kind)
                .map(|all| format!(" of {}", count(*all)))
                .unwrap_or_default();
            Some(format!(
                "{}{of} {}",
                count(*self.so_far.counts.get(kind)?),
                kind.replace('_', " ")
            ))
        });
        self.bar.set_message(each.collect::<Vec<_>>().join(", "));
        self.bar.tick();
    }

    fn fault(&mut self, what: &str, fault: impl std::fmt::Display) {
        if self.so_far.errors.len() < MAX_PROBLEMS {
            self.so_far.errors.push(format!("left out {what}: {fault}"));
        }
    }

    /// The traces that no earlier page had.
    fn new_traces(&mut self, ids: impl Iterator<Item = TraceId>) -> Vec<TraceId> {
        self.so_far.last_traces = Vec::from_iter(ids.collect::<HashSet<_>>());
        let new: Vec<_> = self
            .so_far
            .last_traces
            .iter()
            .copied()
            .filter(|id| self.traces.insert(*id))
            .collect();
        self.count("traces", new.len());
        new
    }

    async fn store(&mut self, history: History) -> Result<()> {
        history
            .faults
            .iter()
            .for_each(|fault| self.fault("a row", fault));
        history
            .scores_of_spans
            .iter()
            .for_each(|_| self.fault("a score", "it names no trace"));
        self.so_far.scores_of_experiments += history.scores_of_experiments;
        self.count("spans", history.records.spans.len());
        self.count(
            "scores",
            history
                .records
                .logs
                .iter()
                .filter(|log| log.is_score())
                .count(),
        );
        for chunk in Chunks::of(history.records) {
            send(self.client, &chunk)
                .await?
                .iter()
                .for_each(|refusal| self.fault("some records", refusal));
        }
        Ok(())
    }

    /// Why the server refuses this one thing, which does not stop the others.
    async fn refusal_of(&self, call: Call) -> Result<Option<String>> {
        let Err(error) = self.client.ask(call).await else {
            return Ok(None);
        };
        match error.downcast_ref::<ErrorBody>() {
            Some(refusal)
                if matches!(
                    refusal.code,
                    Code::Invalid | Code::Conflict | Code::TooLarge
                ) =>
            {
                Ok(Some(refusal.error.clone()))
            }
            _ => Err(error),
        }
    }

    /// False if it is refused.
    async fn offer(&mut self, what: &str, call: Call) -> Result<bool> {
        let refusal = self.refusal_of(call).await?;
        refusal.iter().for_each(|refusal| self.fault(what, refusal));
        Ok(refusal.is_none())
    }

    async fn store_prompt(
        &mut self,
        name: &str,
        versions: Vec<(u64, Result<ImportedVersion, Fault>)>,
    ) -> Result<()> {
        let mut kept = 0;
        for (number, version) in versions {
            let what = format!("the prompt {name}@{number}");
            match version {
                Ok(version) => {
                    kept += usize::from(
                        self.offer(
                            &what,
                            Call::send(
                                Method::PUT,
                                &["prompts", name, "versions", &number.to_string()],
                                &version,
                            )?,
                        )
                        .await?,
                    )
                }
                Err(fault) => self.fault(&what, fault),
            }
        }
        self.count("prompts", kept.min(1));
        self.count("prompt_versions", kept);
        Ok(())
    }

    /// Each item is with the time of its last change. Those of one day make one version.
    async fn store_dataset(
        &mut self,
        dataset: Row<'_>,
        mut items: Vec<(Option<Time>, Json)>,
    ) -> Result<()> {
        let name = dataset.text("name").unwrap_or_default();
        let edit =
            |changes: Json| Call::send(Method::POST, &["datasets", &name, "items"], &changes);
        let made = json!({ "description": dataset.text("description"), "metadata": dataset.get("metadata"), "time": dataset.moment("createdat") });
        if !self
            .offer(&format!("the dataset {name}"), edit(made)?)
            .await?
        {
            return Ok(());
        }
        self.count("datasets", 1);
        items.sort_by_key(|(time, _)| *time);
        let mut bytes = 0;
        let day = |time: &Option<Time>| time.map(|time| time.0 / 86_400_000_000_000);
        let edits = items.chunk_by(|(before, _), (time, item)| {
            bytes += item.to_string().len();
            let goes_on = day(before) == day(time) && bytes <= EDIT_BYTES;
            bytes *= usize::from(goes_on);
            goes_on
        });
        let mut edits: Vec<_> = edits.collect();
        edits.reverse();
        while let Some(some) = edits.pop() {
            let changes = json!({ "items": some.iter().map(|(_, item)| item).collect::<Vec<_>>(), "time": some.last().and_then(|(time, _)| *time) });
            match self.refusal_of(edit(changes)?).await? {
                None => self.count("items", some.len()),
                Some(refusal) if some.len() == 1 => {
                    self.fault(&format!("an item of {name}"), refusal)
                }
                // One item at fault refuses the whole edit.
                Some(_) => edits.extend(some.chunks(some.len().div_ceil(2)).rev()),
            }
        }
        Ok(())
    }
}

impl Pulled {
    pub(super) fn outcome(self) -> Result<Outcome> {
        let mut warnings = Vec::from_iter(scores_left_out(self.scores_of_experiments));
        warnings.extend((self.lost_files > 0).then(|| format!("{} images or other files could not be fetched, so only their references are stored", count(self.lost_files))));
        let imported = |kind: &str| self.counts.get(kind).copied().unwrap_or(0);
        let table = Table::default()
            .names("", KINDS.map(|kind| kind.replace('_', " ")))
            .numbers("imported", KINDS.map(|kind| count(imported(kind))))
            .numbers(
                &format!("in {}", self.tool),
                KINDS.map(|kind| {
                    self.in_source
                        .get(kind)
                        .map(|all| count(*all))
                        .unwrap_or_default()
                }),
            );
        let mut page = Page::of_table(table.without_empty_columns());
        page.line(DIM, format_args!("See them: tellwhy traces --where imported={}. Importing again adds only what is new.", self.tool));
        let mut json = json!({ "from": self.tool, "in_source": self.in_source, "warnings": warnings, "errors": self.errors });
        KINDS
            .into_iter()
            .for_each(|kind| json[kind] = imported(kind).into());
        Ok(Outcome {
            json: serde_json::to_vec(&json)?,
            page,
            warnings,
            errors: self.errors,
        })
    }
}
