//! What a shorter retention would delete.

use serde::Deserialize;
use tellwhy_pipeline::retention::Retention;

use crate::query::is_readable_sql;
use crate::{ProjectId, ProjectSettings, Result, Store};

/// What the new settings would delete at once that the old ones keep, in words.
pub(crate) async fn loss(
    store: &Store,
    project: ProjectId,
    old: &ProjectSettings,
    new: &ProjectSettings,
) -> Result<Option<String>> {
    let Store {
        pipeline, engine, ..
    } = store;
    #[derive(Deserialize)]
    struct Counts {
        whole: u64,
        texts: u64,
        traces: u64,
    }
    if new.text_days >= old.text_days && new.metadata_days >= old.metadata_days {
        return Ok(None);
    }
    let [before, after] = [old, new].map(|settings| Retention::of(settings, pipeline.now()));
    let goes = format!("arrived <= {}", after.metadata_cutoff);
    let sql = format!(
        "SELECT count(*) FILTER (WHERE {goes}) AS whole, count(*) AS traces, \
         count(*) FILTER (WHERE NOT {goes} AND text_key != 0 AND {} AND NOT {}) AS texts FROM traces WHERE arrived > {}",
        is_readable_sql(before),
        is_readable_sql(after),
        before.metadata_cutoff
    );
    let context = engine.context(&pipeline.catalog.snapshot(project).await?)?;
    let Counts {
        whole,
        texts,
        traces,
    } = context.rows(&sql).await?.pop().unwrap_or(Counts {
        whole: 0,
        texts: 0,
        traces: 0,
    });
    let entries = pipeline
        .catalog
        .count_audit_entries(project, before.metadata_cutoff, after.metadata_cutoff)
        .await?;
    let parts = [
        (whole, format!("{whole} of {traces} stored traces")),
        (
            texts,
            format!("the text of {texts} of {traces} stored traces"),
        ),
        (entries, format!("{entries} of the audit log's entries")),
    ];
    let parts: Vec<_> = parts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(_, words)| words)
        .collect();
    Ok((!parts.is_empty()).then(|| {
        format!(
            "keeping text for {} days and traces for {} would delete {} for good",
            new.text_days,
            new.metadata_days,
            parts.join(" and ")
        )
    }))
}
