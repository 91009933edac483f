//! Incidents with planted causes, proved in memory. `bench/proof` runs many more.

use tellwhy_bench_proof::Change::*;
use tellwhy_bench_proof::{Change, Harm, Incident};
use tellwhy_prove::{Outcome, Proof, SuspectVerdict};

const TRACES: usize = 70;

/// The loss is large, so that few traces decide it.
fn incident(seed: u64, guilty: &[Change], harmless: &[Change], harm: Harm) -> Incident {
    Incident {
        loss: 0.55,
        ..Incident::new(seed, guilty, harmless, harm)
    }
}

#[track_caller]
fn proved(incident: &Incident) -> Proof {
    let proof = incident
        .prove(TRACES, 4000)
        .map(|run| run.proof)
        .unwrap_or_default();
    assert_eq!(
        incident.errors(&proof),
        [0, 0],
        "{incident:?}\n{:#?}",
        proof.suspects
    );
    assert_ne!(
        incident.has_its_sentence(&proof),
        Some(false),
        "{incident:?}\n{:#?}",
        proof.suspects
    );
    proof
}

#[test]
fn each_kind_of_cause_is_found_among_harmless_changes() {
    for (seed, guilty) in (0..).zip(Change::PLANTED) {
        let harmless = [
            Rewording,
            Flag,
            if guilty == Model { Temperature } else { Model },
            Retriever,
        ];
        let harmless: Vec<_> = harmless
            .into_iter()
            .filter(|change| *change != guilty && (guilty, *change) != (ToolResult, Retriever))
            .collect();
        let mut incident = incident(seed, &[guilty], &harmless, Harm::Apart);
        incident.layout.list = seed as usize % 4;
        let proof = proved(&incident);
        let is_decided =
            |verdict| matches!(verdict, SuspectVerdict::Cause | SuspectVerdict::Cleared);
        // Where the cause is only what remains, a flag cannot be cleared.
        let open = usize::from(proof.causes[0].by_elimination);
        assert!(
            proof
                .suspects
                .iter()
                .filter(|suspect| !is_decided(suspect.verdict))
                .count()
                == open,
            "{guilty:?}\n{:#?}",
            proof.suspects
        );
    }
}

#[test]
fn two_causes_are_both_found_however_they_combine() {
    for (harm, words) in [
        (Harm::Apart, "its own part"),
        (Harm::OnlyTogether, "only together"),
        (Harm::EachEnough, "all must be undone"),
    ] {
        let proof = proved(&incident(
            1,
            &[SentenceRemoved, Temperature],
            &[Model],
            harm,
        ));
        assert!(
            proof.summary.concat().contains(words),
            "{:?}",
            proof.summary
        );
    }
}

#[test]
fn the_retriever_is_shown_directly_where_questions_repeat_and_else_by_elimination() {
    for repeats_questions in [true, false] {
        let mut incident = incident(2, &[Retriever], &[SentenceEdited], Harm::Apart);
        incident.layout.repeats_questions = repeats_questions;
        assert_eq!(
            proved(&incident).causes[0].by_elimination,
            !repeats_questions
        );
    }
}

#[test]
fn two_inputs_that_a_replay_cannot_tell_apart_are_both_undecided() {
    let mut incident = incident(3, &[ToolResult], &[Retriever], Harm::Apart);
    incident.layout.repeats_questions = false;
    let proof = incident.prove(TRACES, 4000).unwrap().proof;
    let undecided = proof
        .suspects
        .iter()
        .filter(|suspect| suspect.verdict == SuspectVerdict::Undecided);
    assert_eq!(
        (proof.causes.len(), undecided.count()),
        (0, 2),
        "{:#?}",
        proof.suspects
    );
}

#[test]
fn a_fault_that_has_passed_is_not_reproduced_and_clears_no_change() {
    let proof = incident(4, &[Provider], &[Temperature], Harm::Passing)
        .prove(TRACES, 4000)
        .unwrap()
        .proof;
    assert_eq!(
        (proof.outcome, proof.causes.len()),
        (Some(Outcome::NotReproduced), 0)
    );
    assert!(
        proof
            .suspects
            .iter()
            .any(|suspect| suspect.summary.starts_with("Temperature")
                && suspect.verdict == SuspectVerdict::Undecided)
    );
}

#[test]
fn no_suspect_is_left_undecided_while_there_is_budget() {
    for seed in 0..4 {
        let proof = Incident::new(
            seed,
            &[Temperature, Model],
            &[Retriever, MaxTokens],
            Harm::Apart,
        )
        .prove(TRACES, 400)
        .unwrap()
        .proof;
        let is_open = proof
            .suspects
            .iter()
            .any(|suspect| suspect.verdict == SuspectVerdict::Undecided);
        assert!(
            !is_open || proof.calls >= 360,
            "{} calls\n{:#?}",
            proof.calls,
            proof.suspects
        );
    }
}

#[test]
fn at_the_budget_a_suspect_is_undecided_with_the_calls_that_it_needs() {
    let proof = Incident::new(5, &[Temperature], &[Model], Harm::Apart)
        .prove(TRACES, 50)
        .unwrap()
        .proof;
    assert_eq!(proof.outcome, Some(Outcome::Undecided));
    assert!(
        proof
            .suspects
            .iter()
            .all(|suspect| suspect.verdict == SuspectVerdict::Undecided
                && suspect.needed_calls > Some(0))
    );
}
