//! `calibrate`

use serde_json::json;

use crate::support::*;

#[test]
fn a_judge_is_held_against_peoples_labels() {
    // It gives 0.2, 0.6 and 0.9 to ten traces each, of which 0, 2 and 9 are good.
    let judged = |trace: u32| {
        span(trace, 1, "ask").with(json!({ "gen_ai.evaluation.name": "right", "gen_ai.evaluation.score.value": ([0.2, 0.6, 0.9][(trace as usize - 1) / 10]), "rubric_id": "right@1" }))
    };
    let tellwhy = Tellwhy::with((1..=30).map(judged));
    assert_says(&tellwhy.fails(&["calibrate", "right"]), "tellwhy score");
    let labels: String = (1..=30)
        .map(|trace| format!("{},right,{}\n", trace_id(trace), (19..30).contains(&trace)))
        .collect();
    tellwhy.ok(&[
        "score",
        "--file",
        &tellwhy.file("labels.csv", format!("trace_id,name,value\n{labels}")),
    ]);

    let found = &tellwhy.json(&["calibrate", "right"])["versions"][0];
    let near = |figure: &serde_json::Value, expected: f64| {
        assert!(
            (figure.as_f64().unwrap() - expected).abs() < 1e-9,
            "{figure} is not {expected}"
        )
    };
    assert_eq!(each(&found["bins"], "good_share"), json!([0.0, 0.2, 0.9]));
    near(&found["calibration_error"], 0.2);
    near(&found["at_half"]["agreement"], 0.7);
    near(&found["best"]["threshold"], 0.9);
    near(&found["best"]["agreement"], 0.9);
    near(
        &found["best"]["kappa"],
        (0.9 - 490.0 / 900.0) / (1.0 - 490.0 / 900.0),
    );
    near(&found["auc"], (9.0 * 18.5 + 2.0 * 14.0) / (11.0 * 19.0));
    assert_says(&tellwhy.ok(&["calibrate", "right"]), "by a person");
}

#[test]
fn confidence_is_held_against_outcomes_and_a_skewed_sample_is_noticed() {
    // Only the good traces have logprobs.
    let of = |trace: u32| {
        chat(trace, 1, 9, 1).with(
            json!({ "outcome": trace.is_multiple_of(2), "logprobs": (trace.is_multiple_of(2)).then_some("[-0.1]") }),
        )
    };
    let found = Tellwhy::with((1..=40).map(of)).json(&["calibrate", "confidence"]);
    assert_has(
        &found["versions"][0]["tracking"],
        json!({ "known": 40, "known_share": 0.5, "sample_share": 1.0, "tracks": false }),
    );
}

#[test]
fn a_judge_that_matches_every_label_agrees_on_all() {
    for value in [0.0, 1.0] {
        let judged = |trace| {
            chat(trace, 1, 10, 1).with(json!({ "gen_ai.evaluation.name": "right", "gen_ai.evaluation.score.value": value }))
        };
        let tellwhy = Tellwhy::with((1..=4).map(judged));
        let labels: String = (1..=4)
            .map(|trace| format!("{},right,{value}\n", trace_id(trace)))
            .collect();
        tellwhy.ok(&[
            "score",
            "--file",
            &tellwhy.file("labels.csv", format!("trace_id,name,value\n{labels}")),
        ]);
        let curve = tellwhy.json(&["calibrate", "right"])["versions"][0].take();
        assert_eq!(
            [&curve["best"]["agreement"], &curve["at_half"]["agreement"]],
            [1.0, 1.0]
        );
    }
}
