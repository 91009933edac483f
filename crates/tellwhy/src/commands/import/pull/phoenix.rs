//! Phoenix lists a project's spans by a cursor, and annotations by the ids of what they are about.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use serde_json::{Value as Json, json};
use tellwhy_interop::phoenix::{annotation, prompt_version};
use tellwhy_interop::{History, Row};
use tellwhy_model::{SpanId, TraceId, did_you_mean};
use tellwhy_prompts::ImportedVersion;

use super::Pull;

const IDS_AT_ONCE: usize = 100;

impl Pull<'_> {
    pub(super) async fn phoenix(&mut self, only: Option<&str>) -> Result<()> {
        let mut projects = self.to_the_end(&["v1", "projects"], Vec::new()).await?;
        let names: Vec<_> = projects
            .iter()
            .filter_map(|project| project["name"].as_str())
            .collect();
        if let Some(name) = only {
            ensure!(
                names.contains(&name),
                "Phoenix has no project `{name}`; {}",
                did_you_mean(name, &names)
            );
            projects.retain(|project| project["name"] == name);
        }
        let sizes = self
            .source
            .graphql("{projects(first:1000){edges{node{name recordCount traceCount}}}}".into())
            .await;
        let sizes = Row(&sizes)
            .row("projects")
            .rows("edges")
            .map(|edge| &edge.0["node"]);
        let sizes: Vec<_> = sizes
            .filter(|size| {
                projects
                    .iter()
                    .any(|project| project["name"] == size["name"])
            })
            .collect();
        for (kind, field) in [("traces", "traceCount"), ("spans", "recordCount")] {
            let all = sizes
                .iter()
                .map(|size| size[field].as_u64())
                .sum::<Option<u64>>();
            self.so_far.in_source.extend(
                all.filter(|_| !sizes.is_empty())
                    .map(|all| (kind.to_owned(), all)),
            );
        }
        self.phoenix_prompts().await?;
        for project in projects.iter().map(Row) {
            self.phoenix_spans(
                &project.text("id").unwrap_or_default(),
                &project.text("name").unwrap_or_default(),
            )
            .await?;
        }
        self.phoenix_datasets().await
    }

    /// An older server has no such list, and one of annotations is not found where none of its ids is.
    async fn to_the_end(&self, path: &[&str], mut query: Vec<(&str, String)>) -> Result<Vec<Json>> {
        query.push(("limit", "1000".into()));
        let mut all = Vec::new();
        while let Some(page) = self.source.find(path, &query).await? {
            all.extend(Row(&page).rows("data").map(|row| row.0.clone()));
            let Some(cursor) = Row(&page)
                .text("nextcursor")
                .map(|cursor| ("cursor", cursor))
                .filter(|cursor| !query.contains(cursor))
            else {
                break;
            };
            query.retain(|(name, _)| *name != "cursor");
            query.push(cursor);
        }
        Ok(all)
    }

    async fn phoenix_spans(&mut self, project: &str, name: &str) -> Result<()> {
        let list = format!("project {project}");
        let mut sessions = HashSet::new();
        while !self.is_done(&list) {
            let query: Vec<_> = [("limit", "500".into())]
                .into_iter()
                .chain(self.so_far.cursor.clone().map(|cursor| ("cursor", cursor)))
                .collect();
            let page = self
                .source
                .get(&["v1", "projects", project, "spans"], &query)
                .await?;
            let mut history = History::default();
            for row in Row(&page).rows("data") {
                let added = history.add_phoenix_span(row, Some(name));
                history.faults.extend(added.err());
            }
            let spans = &history.records.spans;
            let trace_of: HashMap<SpanId, TraceId> = spans
                .iter()
                .map(|span| (span.span_id, span.trace_id))
                .collect();
            let of_sessions = spans
                .iter()
                .filter_map(|span| Some(span.attributes.get("session.id")?.to_text().into_owned()));
            let subjects: [(_, Vec<String>); 3] = [
                ("span", trace_of.keys().map(SpanId::to_string).collect()),
                (
                    "trace",
                    self.new_traces(trace_of.values().copied())
                        .iter()
                        .map(TraceId::to_string)
                        .collect(),
                ),
                (
                    "session",
                    of_sessions
                        .filter(|session| sessions.insert(session.clone()))
                        .collect(),
                ),
            ];
            for (subject, ids) in subjects {
                let (route, parameter) =
                    (format!("{subject}_annotations"), format!("{subject}_ids"));
                for ids in ids.chunks(IDS_AT_ONCE) {
                    let query = ids
                        .iter()
                        .map(|id| (parameter.as_str(), id.clone()))
                        .collect();
                    for row in self
                        .to_the_end(&["v1", "projects", project, &route], query)
                        .await?
                    {
                        let trace = row["span_id"]
                            .as_str()
                            .and_then(|span| trace_of.get(&span.parse().ok()?));
                        match annotation(Row(&row), trace.copied()) {
                            Ok(score) => history.add_score(score),
                            Err(fault) => history.faults.push(fault),
                        }
                    }
                }
            }
            self.store(history).await?;
            self.go_on(
                &list,
                Row(&page)
                    .text("nextcursor")
                    .filter(|next| Some(next) != self.so_far.cursor.as_ref()),
            )
            .await?;
        }
        Ok(())
    }

    async fn phoenix_prompts(&mut self) -> Result<()> {
        if self.is_done("prompts") {
            return Ok(());
        }
        for prompt in self
            .to_the_end(&["v1", "prompts"], Vec::new())
            .await?
            .iter()
            .map(Row)
        {
            let listed = self
                .to_the_end(
                    &[
                        "v1",
                        "prompts",
                        &prompt.text("id").unwrap_or_default(),
                        "versions",
                    ],
                    Vec::new(),
                )
                .await?;
            let mut versions = Vec::new();
            // The latest comes first, and none has a number.
            for (number, version) in (1..).zip(listed.iter().rev()) {
                let tags = self
                    .to_the_end(
                        &[
                            "v1",
                            "prompt_versions",
                            version["id"].as_str().unwrap_or_default(),
                            "tags",
                        ],
                        Vec::new(),
                    )
                    .await?;
                let labels = tags
                    .iter()
                    .filter_map(|tag| Row(tag).text("name"))
                    .filter(|name| name != "latest")
                    .collect();
                let made = self
                    .source
                    .graphql(format!(
                        "{{node(id:{}){{... on PromptVersion{{createdAt}}}}}}",
                        version["id"]
                    ))
                    .await;
                let time = Row(&made).row("node").moment("createdat");
                versions.push((
                    number,
                    prompt_version(Row(version)).map(|version| ImportedVersion {
                        labels,
                        time,
                        ..version
                    }),
                ));
            }
            for (kind, more) in [("prompts", 1), ("prompt_versions", listed.len() as u64)] {
                *self.so_far.in_source.entry(kind.into()).or_default() += more;
            }
            self.store_prompt(&prompt.text("name").unwrap_or_default(), versions)
                .await?;
        }
        self.go_on("prompts", None).await
    }

    async fn phoenix_datasets(&mut self) -> Result<()> {
        let datasets = self.to_the_end(&["v1", "datasets"], Vec::new()).await?;
        let items = datasets
            .iter()
            .filter_map(|dataset| dataset["example_count"].as_u64())
            .sum();
        self.so_far.in_source.extend([
            ("datasets".into(), datasets.len() as u64),
            ("items".into(), items),
        ]);
        for dataset in datasets.iter().map(Row) {
            let id = dataset.text("id").unwrap_or_default();
            let list = format!("dataset {id}");
            if self.is_done(&list) {
                continue;
            }
            let reply = self
                .source
                .get(&["v1", "datasets", &id, "examples"], &[])
                .await?;
            let items = Row(&reply).row("data").rows("examples").map(|example| {
                // An output is always an object, and that of one field stands for its value.
                let outputs: Vec<_> = example.row("output").fields().map(|(_, value)| value).collect();
                let expected = match outputs[..] {
                    [] => &Json::Null,
                    [only] => only,
                    _ => &example.0["output"],
                };
                (example.moment("updatedat"), json!({ "id": example.0["id"], "input": example.0["input"], "expected": expected, "metadata": example.0["metadata"] }))
            });
            self.store_dataset(dataset, items.collect()).await?;
            self.go_on(&list, None).await?;
        }
        Ok(())
    }
}
