//! Proofs as they are kept. Each is a job and a finding of one id, which hold no text. What it has of a trace's text is
//! sealed with that trace's key, and goes when that text does.

pub(crate) mod budget;
pub(crate) mod table;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tellwhy_api::{Finding, FindingHead};
use tellwhy_model::{Job, JobKind, JobState, TraceId, sha256};
use tellwhy_prove::Proof;
use tellwhy_storage::catalog::KeyId;
use tellwhy_storage::text_life::TextLife;

use self::table::{ReplayRow, ReplayTable};
use super::findings::redact_filters;
use super::findings::table::{FindingRow, FindingTable};
use crate::{Error, Reader, Result, StoredTrace};

/// The trace that some text was made from.
#[derive(Clone, Copy)]
pub struct TextSource {
    trace: TraceId,
    donor: Option<TraceId>,
    key: KeyId,
    life: TextLife,
}

impl TextSource {
    pub fn of(stored: &StoredTrace) -> Self {
        Self {
            trace: stored.trace.id,
            donor: None,
            key: stored.key,
            life: stored.life,
        }
    }

    /// For text that was made from another trace as well, and so goes with either.
    pub fn with(self, donor: Self) -> Self {
        let life = TextLife {
            text_arrived: Some(self.life.text_arrival().min(donor.life.text_arrival())),
            text_until: self.life.text_until.min(donor.life.text_until),
            ..self.life
        };
        Self {
            donor: Some(donor.trace),
            life,
            ..self
        }
    }
}

impl Reader {
    fn replays(&self) -> ReplayTable<'_> {
        ReplayTable(&self.pipeline.catalog, self.caller.project)
    }

    /// Keeps the proof, which has its id. With a `state` to go on from, it also becomes a job.
    pub async fn add_proof(
        &self,
        proof: &Proof,
        state: Option<&(impl Serialize + Sync)>,
    ) -> Result<()> {
        self.keep_proof(proof).await?;
        let id = proof.id.as_deref().unwrap_or_default();
        if let Some(state) = state {
            self.pipeline.audit(&self.caller, "prove", id).await?;
            tellwhy_pipeline::jobs::enqueue(
                &self.pipeline,
                &self.caller,
                JobKind::Prove,
                id,
                state,
            )
            .await?;
        }
        Ok(())
    }

    async fn keep_proof(&self, proof: &Proof) -> Result<()> {
        let (row, labels) = self.proof_row(proof)?;
        FindingTable(&self.pipeline.catalog)
            .add_finding(self.caller.project, &FindingRow { labels, ..row })
            .await
    }

    /// One that an erasure has taken away stays away.
    pub async fn update_proof(&self, proof: &Proof) -> Result<()> {
        FindingTable(&self.pipeline.catalog)
            .update_finding(self.caller.project, &self.proof_row(proof)?.0)
            .await
    }

    /// Also gives what it is found by.
    fn proof_row(&self, proof: &Proof) -> Result<(FindingRow, Vec<String>)> {
        let mut proof = proof.clone().without_text();
        let filters = proof
            .baseline
            .iter_mut()
            .chain(&mut proof.candidate)
            .chain(&mut proof.both);
        let mut labels = redact_filters(filters, &self.project);
        labels.push(self.cohorts_label([&proof.baseline, &proof.candidate, &proof.both]));
        let causes = proof
            .causes
            .iter()
            .map(|cause| format!("Cause: {}.", cause.summary));
        let head = FindingHead {
            id: proof.id.clone().unwrap_or_default(),
            kind: "proof".into(),
            time: self.now(),
            summary: proof
                .summary
                .first()
                .cloned()
                .into_iter()
                .chain(causes)
                .collect::<Vec<_>>()
                .join(" "),
            trace_ids: proof.pairs.iter().map(|pair| pair.trace_id).collect(),
            template: None,
            template_version: None,
            retriever_version: None,
            cohorts: Some([&proof.baseline, &proof.candidate, &proof.both].map(Vec::clone)),
            verdict: None,
        };
        let row = FindingRow {
            id: head.id.clone(),
            owner: String::new(),
            traces: Default::default(),
            labels: Vec::new(),
            head: serde_json::to_string(&head)?,
            body: serde_json::to_string(&Finding {
                head,
                diff: None,
                diagnosis: None,
                proof: Some(proof),
            })?,
        };
        Ok((row, labels))
    }

    fn cohorts_label(&self, filters: [&[String]; 3]) -> String {
        let filters = filters.map(|filter| {
            let mut filter = filter.to_vec();
            redact_filters(&mut filter, &self.project);
            filter.sort();
            filter
        });
        format!(
            "cohorts={}",
            hex::encode(&sha256(format!("{filters:?}").as_bytes())[..8])
        )
    }

    /// Those of a baseline, a candidate and a filter on both, the latest first.
    pub async fn proofs_of(
        &self,
        filters: [&[String]; 3],
        limit: usize,
    ) -> Result<Vec<FindingHead>> {
        self.labelled_findings(&[self.cohorts_label(filters)], limit)
            .await
    }

    /// As it is kept, with no text. Its job is gone once that has expired.
    pub async fn proof(&self, id: &str) -> Result<(Proof, Option<Job>)> {
        let missing = || {
            Error::NotFound(format!(
                "there is no proof `{id}`; `tellwhy findings` lists them"
            ))
        };
        // The job first: once that has ended, the finding is final.
        let job = self.proof_job(id).await?;
        let finding = Some(self.finding(id).await?).filter(|finding| finding.head.id == id);
        Ok((
            finding
                .and_then(|finding| finding.proof)
                .ok_or_else(missing)?,
            job,
        ))
    }

    async fn proof_job(&self, id: &str) -> Result<Option<Job>> {
        let found = self.pipeline.catalog.job(self.caller.project, id).await?;
        Ok(found.map(|(job, _)| job))
    }

    pub async fn is_proof_cancelled(&self, id: &str) -> Result<bool> {
        Ok(self
            .proof_job(id)
            .await?
            .is_none_or(|job| job.state == JobState::Cancelled))
    }

    /// `text` must be redacted. Nothing is kept of a trace that has been erased meanwhile.
    pub async fn keep_replay(
        &self,
        proof: &str,
        id: &str,
        source: TextSource,
        facts: &impl Serialize,
        text: &str,
    ) -> Result<()> {
        let Some(seal) = self.pipeline.keys.get(source.key).await? else {
            return Ok(());
        };
        let row = ReplayRow {
            proof,
            id,
            source,
            facts: serde_json::to_string(facts)?,
            sealed: BASE64_STANDARD.encode(seal.seal(text.as_bytes().to_vec())?),
        };
        self.replays().add(&row).await?;
        let traces: Vec<_> = source.donor.into_iter().chain([source.trace]).collect();
        let erased = self
            .pipeline
            .catalog
            .erased_among(self.caller.project, &traces)
            .await?;
        self.replays().erase(&Vec::from_iter(erased)).await
    }

    /// Its facts and its text. `None` if it is gone, or the caller may not read text.
    pub async fn replay<F: DeserializeOwned>(
        &self,
        proof: &str,
        id: &str,
    ) -> Result<Option<(F, String)>> {
        let found = self.replays().get(proof, id, self.retention).await?;
        let Some((facts, sealed, key)) = found.filter(|_| self.caller.role.reads_text()) else {
            return Ok(None);
        };
        let seal = self.pipeline.keys.get(KeyId(key)).await?;
        let text = seal.and_then(|seal| {
            String::from_utf8(seal.open(&BASE64_STANDARD.decode(sealed).ok()?)?).ok()
        });
        Ok(Some(serde_json::from_str(&facts)?).zip(text))
    }

    pub async fn replay_facts<F: DeserializeOwned>(&self, proof: &str) -> Result<Vec<F>> {
        let all = self.replays().facts(proof).await?;
        all.iter()
            .map(|facts| Ok(serde_json::from_str(facts)?))
            .collect()
    }

    /// Those whose ids begin so.
    pub async fn drop_replays(&self, proof: &str, beginning: &str) -> Result<()> {
        self.replays().delete(proof, beginning).await
    }

    /// Once a proof has ended, it needs only the text that it shows.
    pub async fn drop_replays_but(&self, proof: &str, kept: &[String]) -> Result<()> {
        self.replays().delete_but(proof, kept).await
    }
}
