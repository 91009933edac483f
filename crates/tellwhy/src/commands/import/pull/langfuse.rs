//! Langfuse 3 lists traces and observations by pages. Langfuse 4 lists only observations, by a cursor.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value as Json;
use tellwhy_interop::langfuse::{file_ids, item_fields, prompt_version, put_files};
use tellwhy_interop::{History, Row};
use tellwhy_model::{LogRecord, Records, UploadReference};

use super::Pull;

/// Some servers list only the last few days unless they are told otherwise.
const SINCE: &str = "2020-01-01T00:00:00Z";
/// The list of observations cuts a longer value of metadata, unless it is asked for by name.
const METADATA_CUT_AT: usize = 200;

struct List {
    route: &'static str,
    /// What its times are called.
    time: &'static str,
    fields: Option<&'static str>,
    has_cursor: bool,
}

const fn paged(route: &'static str, time: &'static str) -> List {
    List {
        route,
        time,
        fields: None,
        has_cursor: false,
    }
}

const TRACES: List = List {
    fields: Some("core,io"),
    ..paged("traces", "Timestamp")
};
const OBSERVATIONS: List = paged("observations", "StartTime");
const EVENTS: List = List {
    route: "v2/observations",
    time: "StartTime",
    fields: Some("core,basic,time,io,metadata,model,usage,prompt,trace_context"),
    has_cursor: true,
};
const SCORES: [List; 3] = [
    paged("v2/scores", "Timestamp"),
    List {
        route: "v3/scores",
        time: "Timestamp",
        fields: Some("details,subject"),
        has_cursor: true,
    },
    paged("scores", "Timestamp"),
];

fn path(route: &str) -> Vec<&str> {
    ["api", "public"]
        .into_iter()
        .chain(route.split('/'))
        .collect()
}

impl Pull<'_> {
    pub(super) async fn langfuse(&mut self) -> Result<()> {
        self.langfuse_prompts().await?;
        // A server that has both may have its older history only in the first.
        let has_traces = self.langfuse_list(&TRACES, "traces").await?;
        let observations = if has_traces { &OBSERVATIONS } else { &EVENTS };
        self.langfuse_list(observations, "spans")
            .await?
            .then_some(())
            .context("it lists no observations; import its export files")?;
        for scores in &SCORES {
            if self.langfuse_list(scores, "scores").await? {
                break;
            }
        }
        // They come last, so that an item finds the user of its trace.
        self.langfuse_datasets().await
    }

    /// False if the server has no such list.
    async fn langfuse_list(&mut self, list: &List, kind: &str) -> Result<bool> {
        let lacking = format!("no {}", list.route);
        while !self.is_done(list.route) && !self.is_done(&lacking) {
            let [from, to] = ["from", "to"].map(|end| format!("{end}{}", list.time));
            let mut query = vec![
                (&*from, SINCE.to_owned()),
                (&*to, self.so_far.until.timestamp().to_string()),
                ("limit", "100".into()),
            ];
            query.extend(list.fields.map(|fields| ("fields", fields.into())));
            query.extend(
                self.so_far
                    .cursor
                    .clone()
                    .map(|cursor| (if list.has_cursor { "cursor" } else { "page" }, cursor)),
            );
            let Some(mut page) = self.source.find(&path(list.route), &query).await? else {
                anyhow::ensure!(self.so_far.cursor.is_none(), "its /{} has gone", list.route);
                self.go_on(&lacking, None).await?;
                break;
            };
            let metadata = Row(&page)
                .rows("data")
                .flat_map(|row| row.row("metadata").fields());
            let cut = metadata.filter(|(_, value)| {
                value
                    .as_str()
                    .is_some_and(|text| text.chars().count() >= METADATA_CUT_AT)
            });
            let cut = Vec::from_iter(cut.map(|(name, _)| name.as_str()).collect::<BTreeSet<_>>())
                .join(",");
            if list.route == EVENTS.route && !cut.is_empty() {
                query.push(("expandMetadata", cut));
                page = self.source.get(&path(list.route), &query).await?;
            }
            let meta = &page["meta"];
            self.so_far.in_source.extend(
                meta["totalItems"]
                    .as_u64()
                    .map(|all| (kind.to_owned(), all)),
            );
            let mut history = History::default();
            Row(&page).rows("data").for_each(|row| history.add(row));
            if list.route == TRACES.route || list.route == EVENTS.route {
                let Records { spans, logs } = &history.records;
                self.new_traces(
                    spans
                        .iter()
                        .map(|span| span.trace_id)
                        .chain(logs.iter().map(|log| log.trace_id)),
                );
            }
            self.fetch_files(&mut history.records).await?;
            self.store(history).await?;
            let next = match list.has_cursor {
                true => Row(meta).text("cursor"),
                false => meta["page"]
                    .as_u64()
                    .filter(|page| Some(*page) < meta["totalPages"].as_u64())
                    .map(|page| (page + 1).to_string()),
            };
            self.go_on(
                list.route,
                next.filter(|next| Some(next) != self.so_far.cursor.as_ref()),
            )
            .await?;
        }
        Ok(!self.is_done(&lacking))
    }

    /// In base64.
    async fn fetch_file(&mut self, id: &str) -> Result<Option<String>> {
        let found = self
            .source
            .find(&["api", "public", "media", id], &[])
            .await?
            .unwrap_or_default();
        let bytes = self
            .source
            .download(found["url"].as_str().unwrap_or_default())
            .await;
        self.so_far.lost_files += u64::from(bytes.is_none());
        Ok(bytes.map(|bytes| BASE64_STANDARD.encode(bytes)))
    }

    /// Each is stored at once, since a page's files together may be large.
    async fn fetch_files(&mut self, records: &mut Records) -> Result<()> {
        let of_logs = records
            .logs
            .iter()
            .filter_map(|log| Some((log.trace_id, log.span_id?, &log.attributes)));
        let mut fetched = HashSet::new();
        for (trace, span, attributes) in records
            .spans
            .iter()
            .map(|span| (span.trace_id, span.span_id, &span.attributes))
            .chain(of_logs)
            .collect::<Vec<_>>()
        {
            for mut text in attributes
                .iter()
                .filter_map(|(_, value)| value.as_str())
                .collect::<Vec<_>>()
            {
                while let Some(reference) = UploadReference::first_in(text) {
                    text = text.split_once(reference.whole).unwrap_or_default().1;
                    if !fetched.insert((trace, reference.id)) {
                        continue;
                    }
                    let Some(base64) = self.fetch_file(reference.id).await? else {
                        continue;
                    };
                    let mut file = History::default();
                    file.records
                        .logs
                        .push(LogRecord::upload(trace, span, reference.id, base64));
                    self.store(file).await?;
                }
            }
        }
        Ok(())
    }

    async fn all_pages(&self, route: &str, filter: Option<(&str, String)>) -> Result<Vec<Json>> {
        let mut all = Vec::new();
        for number in 1_u64.. {
            let query: Vec<_> = [("page", number.to_string()), ("limit", "100".into())]
                .into_iter()
                .chain(filter.clone())
                .collect();
            let page = self.source.get(&path(route), &query).await?;
            all.extend(Row(&page).rows("data").map(|row| row.0.clone()));
            if Some(number) >= page["meta"]["totalPages"].as_u64() {
                break;
            }
        }
        Ok(all)
    }

    async fn langfuse_prompts(&mut self) -> Result<()> {
        let prompts = self.all_pages("v2/prompts", None).await?;
        let numbers = |prompt: &Json| {
            prompt["versions"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Json::as_u64)
                .collect::<BTreeSet<_>>()
        };
        self.so_far.in_source.extend([
            ("prompts".into(), prompts.len() as u64),
            (
                "prompt_versions".into(),
                prompts
                    .iter()
                    .map(|prompt| numbers(prompt).len() as u64)
                    .sum(),
            ),
        ]);
        for prompt in &prompts {
            let name = prompt["name"].as_str().unwrap_or_default();
            if self.is_done(&format!("prompt {name}")) {
                continue;
            }
            let mut versions = Vec::new();
            for number in numbers(prompt) {
                let version = self
                    .source
                    .get(
                        &["api", "public", "v2", "prompts", name],
                        &[("version", number.to_string()), ("resolve", "false".into())],
                    )
                    .await?;
                versions.push((number, prompt_version(Row(&version))));
            }
            self.store_prompt(name, versions).await?;
            self.so_far.done.push(format!("prompt {name}"));
        }
        self.save(serde_json::to_value(&self.so_far)?).await
    }

    async fn langfuse_datasets(&mut self) -> Result<()> {
        let datasets = self.all_pages("v2/datasets", None).await?;
        self.so_far
            .in_source
            .insert("datasets".into(), datasets.len() as u64);
        for dataset in datasets.iter().map(Row) {
            let name = dataset.text("name").unwrap_or_default();
            let list = format!("dataset {name}");
            if self.is_done(&list) {
                continue;
            }
            let mut rows = self
                .all_pages("dataset-items", Some(("datasetName", name)))
                .await?;
            rows.retain(|item| item["status"] != "ARCHIVED");
            *self.so_far.in_source.entry("items".into()).or_default() += rows.len() as u64;
            let mut items = Vec::new();
            for row in rows.iter().map(Row) {
                let mut fields = item_fields(row);
                fields.entry("input").or_insert("".into());
                let (mut item, mut files) = (Json::Object(fields), HashMap::new());
                for id in file_ids(&mut item) {
                    files.extend(self.fetch_file(&id).await?.map(|base64| (id, base64)));
                }
                put_files(&mut item, &files);
                items.push((row.moment("updatedat createdat"), item));
            }
            self.store_dataset(dataset, items).await?;
            self.go_on(&list, None).await?;
        }
        Ok(())
    }
}
