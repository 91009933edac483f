//! Diffs and diagnoses, kept as long as the metadata, and without text. A model's report may quote
//! text, so it is sealed and expires.

pub(crate) mod table;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use tellwhy_api::{Finding, FindingHead};
use tellwhy_diagnose::Diagnosis;
use tellwhy_diff::{Report, TraceDiff};
use tellwhy_model::{Condition, Dimension, TextState, Time, Trace, TraceId, sha256};
use tellwhy_pipeline::Pipeline;
use tellwhy_pipeline::project::Project;
use tellwhy_storage::catalog::KeyId;
use tellwhy_storage::text_life::TextLife;

use self::table::{FindingRow, FindingTable};
use super::proofs::table::ReplayTable;
use crate::{Error, ProjectId, Reader, Result, StoredTrace};

/// Each is matched against any of a finding's traces.
#[derive(Default)]
pub struct FindingQuery<'a> {
    pub trace: Option<TraceId>,
    /// A template's id, or its version.
    pub template: Option<&'a str>,
    pub retriever_version: Option<&'a str>,
}

impl Reader {
    /// It is the same for the same two traces until one of them changes.
    pub fn diff_id(&self, traces: [&Trace; 2]) -> Result<String> {
        id_of(&diff_content(traces))
    }

    pub async fn keep_diff(
        &self,
        diff: &TraceDiff,
        [baseline, candidate]: [&Trace; 2],
    ) -> Result<String> {
        let content = diff_content([baseline, candidate]);
        let kept = diff.without_text(baseline, candidate);
        let head = head(
            self.now(),
            "diff",
            &content,
            kept.report.text.clone(),
            &[baseline, candidate],
        )?;
        let owner = baseline
            .owner()
            .filter(|_| baseline.owner() == candidate.owner());
        self.keep(
            Finding {
                head,
                diff: Some(kept),
                diagnosis: None,
                proof: None,
            },
            owner,
            &[baseline, candidate],
            Vec::new(),
        )
        .await
    }

    /// It must hold no text of a trace. `evidence` is each cause's baseline and then its candidate.
    pub async fn keep_diagnosis(
        &self,
        mut diagnosis: Diagnosis,
        evidence: &[&Trace],
    ) -> Result<String> {
        let labels = redact_filters(filters_of(&mut diagnosis), &self.project);
        let summary = diagnosis
            .summary
            .first()
            .into_iter()
            .chain(diagnosis.causes.first().map(|cause| &cause.summary))
            .cloned()
            .collect::<Vec<_>>();
        let head = head(
            self.now(),
            "diagnosis",
            &(&diagnosis, &self.caller.tenant),
            summary.join(" "),
            evidence,
        )?;
        let head = FindingHead {
            cohorts: Some(
                [&diagnosis.baseline, &diagnosis.candidate, &diagnosis.both].map(Vec::clone),
            ),
            verdict: Some(diagnosis.verdict),
            ..head
        };
        self.keep(
            Finding {
                head,
                diff: None,
                diagnosis: Some(diagnosis),
                proof: None,
            },
            self.caller.tenant.as_deref(),
            evidence,
            labels,
        )
        .await
    }

    async fn keep(
        &self,
        finding: Finding,
        owner: Option<&str>,
        traces: &[&Trace],
        more_labels: Vec<String>,
    ) -> Result<String> {
        let keys = [
            (Dimension::Template, "template"),
            (Dimension::TemplateVersion, "template"),
            (Dimension::RetrieverVersion, "retriever"),
        ];
        let labels = traces.iter().flat_map(|trace| {
            let dimensions = trace.dimensions();
            keys.into_iter()
                .filter_map(move |(dimension, key)| {
                    Some(format!("{key}={}", dimensions.get(&dimension)?))
                })
                .chain([trace.id.to_string()])
        });
        let row = FindingRow {
            id: finding.head.id.clone(),
            owner: owner.unwrap_or_default().to_owned(),
            // A diagnosis is about its cohorts, and outlasts the erasure of an example.
            traces: finding
                .diff
                .as_ref()
                .map(|diff| [&diff.baseline, &diff.candidate].map(|side| side.trace_id.to_string()))
                .unwrap_or_default(),
            labels: labels.chain(more_labels).collect(),
            head: serde_json::to_string(&finding.head)?,
            body: serde_json::to_string(&finding)?,
        };
        FindingTable(&self.pipeline.catalog)
            .add_finding(self.caller.project, &row)
            .await?;
        Ok(row.id)
    }

    /// The latest first.
    pub async fn findings(
        &self,
        query: FindingQuery<'_>,
        limit: usize,
    ) -> Result<Vec<FindingHead>> {
        let wanted = [
            query.trace.map(|id| id.to_string()),
            query.template.map(|name| format!("template={name}")),
            query
                .retriever_version
                .map(|name| format!("retriever={name}")),
        ];
        self.labelled_findings(&wanted.into_iter().flatten().collect::<Vec<_>>(), limit)
            .await
    }

    pub(super) async fn labelled_findings(
        &self,
        labels: &[String],
        limit: usize,
    ) -> Result<Vec<FindingHead>> {
        let heads = FindingTable(&self.pipeline.catalog)
            .finding_heads(self.caller.project, self.tenant.as_ref(), labels, limit)
            .await?;
        heads
            .iter()
            .map(|head| Ok(serde_json::from_str(head)?))
            .collect()
    }

    pub async fn finding(&self, id: &str) -> Result<Finding> {
        let row = FindingTable(&self.pipeline.catalog)
            .finding(self.caller.project, self.tenant.as_ref(), id)
            .await?;
        Ok(serde_json::from_str(
            &row.ok_or_else(|| {
                Error::NotFound(format!(
                    "there is no finding `{id}`; `tellwhy findings` lists them"
                ))
            })?
            .0,
        )?)
    }

    /// The model's report on a diff, for a caller who has just read the text of both its traces.
    pub async fn report(&self, id: &str, traces: [&StoredTrace; 2]) -> Result<Option<Report>> {
        let row = FindingTable(&self.pipeline.catalog)
            .finding(self.caller.project, self.tenant.as_ref(), id)
            .await?;
        let Some((_, sealed, key)) =
            row.filter(|_| traces.iter().all(|trace| trace.text == TextState::Kept))
        else {
            return Ok(None);
        };
        let opened = self
            .pipeline
            .keys
            .get(KeyId(key))
            .await?
            .and_then(|seal| seal.open(&BASE64_STANDARD.decode(sealed).ok()?));
        Ok(opened
            .map(|json| serde_json::from_slice(&json))
            .transpose()?)
    }

    /// Gives it as it was kept, which is redacted.
    pub async fn keep_report(
        &self,
        id: &str,
        mut report: Report,
        [baseline, candidate]: [&StoredTrace; 2],
    ) -> Result<Report> {
        self.project.redactor.text(&mut report.text);
        let Some(seal) = self.pipeline.keys.get(candidate.key).await? else {
            return Ok(report);
        };
        let life = TextLife {
            arrived: baseline
                .life
                .text_arrival()
                .min(candidate.life.text_arrival()),
            last_arrived: None,
            text_arrived: None,
            text_until: baseline.life.text_until.min(candidate.life.text_until),
            brief_until: None,
        };
        let sealed = BASE64_STANDARD.encode(seal.seal(serde_json::to_vec(&report)?)?);
        FindingTable(&self.pipeline.catalog)
            .set_report(self.caller.project, id, &sealed, seal.id, life)
            .await?;
        Ok(report)
    }
}

fn diff_content(traces: [&Trace; 2]) -> impl Serialize + Send + use<> {
    traces.map(|trace| {
        (
            trace.id,
            trace
                .spans
                .iter()
                .map(|span| (span.id, span.end))
                .collect::<Vec<_>>(),
        )
    })
}

fn id_of(content: &impl Serialize) -> Result<String> {
    Ok(hex::encode(&sha256(&serde_json::to_vec(content)?)[..6]))
}

fn head(
    time: Time,
    kind: &str,
    content: &impl Serialize,
    summary: String,
    traces: &[&Trace],
) -> Result<FindingHead> {
    let mut dimensions = traces
        .get(1)
        .map(|candidate| candidate.dimensions())
        .unwrap_or_default();
    let [template, template_version, retriever_version] = [
        Dimension::Template,
        Dimension::TemplateVersion,
        Dimension::RetrieverVersion,
    ]
    .map(|name| dimensions.remove(&name));
    let id = id_of(content)?;
    Ok(FindingHead {
        id,
        kind: kind.to_owned(),
        time,
        summary,
        trace_ids: traces.iter().map(|trace| trace.id).collect(),
        template,
        template_version,
        retriever_version,
        cohorts: None,
        verdict: None,
    })
}

fn filters_of(diagnosis: &mut Diagnosis) -> impl Iterator<Item = &mut String> {
    diagnosis
        .baseline
        .iter_mut()
        .chain(&mut diagnosis.candidate)
        .chain(&mut diagnosis.both)
}

/// Puts each filter's value as it is stored with traces, so that it still finds them and gives nothing away. Gives the
/// pseudonym of each value as it was typed, by which the erasure of a user finds the diagnosis.
pub(crate) fn redact_filters<'a>(
    filters: impl IntoIterator<Item = &'a mut String>,
    project: &Project,
) -> Vec<String> {
    let mut pseudonyms = Vec::new();
    for filter in filters {
        let Ok(mut condition) = filter.parse::<Condition>() else {
            continue;
        };
        pseudonyms.extend(
            condition
                .comparisons_mut()
                .iter_mut()
                .map(|one| redact_comparison(one, project)),
        );
        *filter = condition.to_string();
    }
    pseudonyms
}

/// Gives the pseudonym of the value as it was typed.
fn redact_comparison(condition: &mut Condition, project: &Project) -> String {
    let typed = std::mem::take(&mut condition.value);
    let hasher = &project.rules.hasher;
    let pseudonym = if typed.starts_with("anon-") {
        typed.clone()
    } else {
        hasher.pseudonym(&typed)
    };
    let field = condition.field.to_lowercase();
    let text_key = condition
        .field
        .get("attr.".len()..)
        .filter(|key| field.starts_with("attr.") && !project.rules.is_metadata(key));
    let is_amount =
        typed.len() <= 8 && (typed.parse::<f64>().is_ok() || typed.parse::<bool>().is_ok());
    condition.value = if text_key.is_some() && !is_amount && !typed.starts_with("text:") {
        hasher.stand_in(&typed)
    } else if ["user", "session", "tenant"]
        .iter()
        .any(|id| field.contains(id))
    {
        project.redactor.identifier(&typed)
    } else {
        let mut redacted = typed;
        project.redactor.text(&mut redacted);
        redacted
    };
    project.redactor.text(&mut condition.field);
    pseudonym
}

/// Format 1 kept a diagnosis's filters as they were typed.
pub(crate) async fn upgrade_findings(pipeline: &Pipeline, id: ProjectId) -> Result<()> {
    let project = pipeline.project(id).await?;
    loop {
        let old = FindingTable(&pipeline.catalog)
            .findings_of_format_1(id)
            .await?;
        if old.is_empty() {
            return Ok(pipeline.catalog.scrub().await?);
        }
        for (finding_id, body) in old {
            let mut finding: Finding = serde_json::from_str(&body)?;
            let labels = finding
                .diagnosis
                .as_mut()
                .map(|diagnosis| redact_filters(filters_of(diagnosis), &project))
                .unwrap_or_default();
            FindingTable(&pipeline.catalog)
                .upgrade_finding(id, &finding_id, &serde_json::to_string(&finding)?, &labels)
                .await?;
        }
    }
}

/// A report, and a proof's answers, go when the text of their traces does.
pub(crate) async fn expire_text(pipeline: &Pipeline) -> Result<()> {
    for (id, _) in pipeline.catalog.projects().await? {
        // A project whose settings cannot be read must not hold up the others. `verify` reports it.
        let Ok(project) = pipeline.project(id).await else {
            continue;
        };
        let retention = project.retention();
        FindingTable(&pipeline.catalog)
            .expire_reports(id, retention.text_cutoff, retention.now)
            .await?;
        ReplayTable(&pipeline.catalog, id).expire(retention).await?;
        super::comments::expire(&pipeline.catalog, id, retention).await?;
    }
    Ok(())
}
