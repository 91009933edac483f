//! Proofs: `plan` says what one would take, `job` runs it in a `lab`, and this file reads and cancels one.

mod job;
mod lab;
mod plan;
mod scoring;

pub(crate) use self::scoring::judge_endpoint;

use tellwhy_model::{JobState, TraceId};
use tellwhy_prove::{Proof, ProofState};
use tellwhy_providers::Reply;
use tellwhy_store::Reader;
use tellwhy_templates::Cut;

pub(crate) use self::job::{resume_all, start};
pub(crate) use self::plan::{Asked, Planned, plan};
use crate::error::ApiError;

const PASSAGE: &str = "passage";

/// The ids under which a passage's words are kept: the baseline's, and the candidate's.
fn passage_ids(number: usize) -> [String; 2] {
    ["before", "after"].map(|side| format!("{PASSAGE} {number} {side}"))
}

/// As it stands, with what text is left and the reader may see.
pub(crate) async fn read(reader: &Reader, id: &str) -> Result<Proof, ApiError> {
    let (mut proof, job) = reader.proof(id).await?;
    let job_state = job.as_ref().map(|job| job.state);
    proof.state = match (proof.state, job_state) {
        // Its job still has to tidy up.
        (_, Some(JobState::Running)) => ProofState::Running,
        (ProofState::Done, _) => ProofState::Done,
        (_, Some(JobState::Waiting)) => ProofState::Waiting,
        _ => ProofState::Cancelled,
    };
    let note = job
        .and_then(|job| job.note)
        .filter(|_| proof.state == ProofState::Waiting);
    proof
        .summary
        .extend(note.map(|note| format!("It has stopped for now: {note}.")));

    // It is asked for every second while it runs, and each read of text is logged.
    if proof.state == ProofState::Running {
        return Ok(proof);
    }
    let text = async |text_id: &str| {
        let found = reader.replay::<serde::de::IgnoredAny>(id, text_id).await?;
        Ok::<_, ApiError>(found.map(|(_, text)| text))
    };
    let mut shown = Vec::new();
    for (number, passage) in proof.passages_mut().enumerate() {
        let [before, after] = passage_ids(number);
        if let Some((before, after)) = text(&before).await?.zip(text(&after).await?) {
            passage.set_words(before, after);
            shown.extend(passage.examples);
        }
    }
    for pair in &mut proof.pairs {
        for answer in [&mut pair.unchanged, &mut pair.undone] {
            let reply = text(&answer.replay_id)
                .await?
                .and_then(|json| serde_json::from_str::<Reply>(&json).ok());
            answer.text = reply.map(|reply| reply.text);
        }
        if pair.unchanged.text.is_some() || pair.undone.text.is_some() {
            pair.question = question(reader, pair.trace_id).await?;
            shown.push(pair.trace_id);
        }
    }
    reader.log_replay("read_proof", shown).await?;
    Ok(proof.quoting())
}

async fn question(reader: &Reader, id: TraceId) -> Result<Option<String>, ApiError> {
    let Some(mut stored) = reader.traces_to_replay(&[id]).await?.pop() else {
        return Ok(None);
    };
    if stored.trace.is_question_in_prompt() {
        stored = reader.recut(stored, &*reader.templates_of(&[id]).await?, Cut::Sections);
    }
    let asked = stored.trace.question();
    Ok(asked.and_then(|asked| asked.text(|piece| stored.pieces.get(piece))))
}
