//! People's labels correct the judge, and teach it.

use serde_json::{Value as Json, json};

use crate::reviews::{answered, number_of, review_all};
use crate::support::*;

/// People find 80% of v1 good, and 30% of v2. The judge passes 90% of each.
fn is_good(number: u32) -> bool {
    number % 10 < if number <= 200 { 8 } else { 3 }
}

pub fn two_releases() -> Vec<Span> {
    let each = answered(1..401).into_iter().zip(1..).map(|(span, number)| {
        let judged = json!({ "gen_ai.evaluation.score.value": u8::from(number % 10 < 9) });
        span.with(judged)
            .release(if number <= 200 { "v1" } else { "v2" })
            .ago(1000 - number)
    });
    each.collect()
}

pub fn truthfully(item: &Json) -> Json {
    json!({ "scores": { "right": if is_good(number_of(item)) { 5 } else { 1 } } })
}

/// The judge's rows.
pub fn judged(tellwhy: &Tellwhy, flags: &[&str]) -> Vec<Json> {
    let list = tellwhy.json(&[&["scores"], flags].concat());
    let rows = list["scores"].as_array().unwrap().iter();
    rows.filter(|row| row["name"] == "right" && row["source"] != "human")
        .cloned()
        .collect()
}

#[test]
fn a_random_sample_corrects_scores_the_diagnosis_and_the_gate() {
    let tellwhy = Tellwhy::with(two_releases());
    let server = tellwhy.serve();
    assert_says(
        &tellwhy.run(&["gate", "--corrected"]).stdout,
        "No judged score has labels",
    );
    tellwhy.ok(&[
        "reviews",
        "add",
        "q",
        "--score",
        "right:1-5",
        "--sample",
        "0.2",
    ]);
    assert_says(&tellwhy.ok(&["scores"]), "0 of its traces have a label");
    assert_says(
        &tellwhy.run(&["gate", "--corrected"]).stdout,
        "cannot be corrected",
    );
    assert_ne!(tellwhy.json(&["diagnose"])["verdict"], "regressed");

    review_all(&Visitor::default(), &server, truthfully);
    for (row, truth) in judged(&tellwhy, &["--by", "release"])
        .iter()
        .zip([0.8, 0.3])
    {
        let [low, high] = [0, 1].map(|end| row["corrected"]["interval"][end].as_f64().unwrap());
        assert!(low < truth && truth < high && high - low < 0.4, "{row}");
        assert_has(
            &row["corrected"],
            json!({ "judge_mean": 0.9, "traces": 200, "scale": [0.0, 1.0] }),
        );
    }
    let diagnosis = tellwhy.json(&["diagnose"]);
    assert_eq!(
        (&diagnosis["verdict"], &diagnosis["corrected"][0]["status"]),
        (&json!("regressed"), &json!("worse"))
    );
    let gate = tellwhy.run(&["gate", "--corrected"]);
    assert_eq!(gate.code, 1);
    assert_says(&gate.stdout, "Corrected by");
    assert_says(&gate.stdout, "The gate blocks");

    // No label could have been given to what came later.
    server.send(answered(401..601));
    assert_has(
        &judged(&tellwhy, &[])[0]["corrected"],
        json!({ "traces": 400 }),
    );
}

#[test]
fn labels_that_were_not_drawn_at_random_correct_nothing() {
    let tellwhy = Tellwhy::with(two_releases());
    let server = tellwhy.serve();
    let reviewer = Visitor::default();
    let corrected = || judged(&tellwhy, &[])[0]["corrected"].take();
    let add = |flags: &[&str]| {
        tellwhy.json(&[&["reviews", "add", "q", "--score", "right:1-5"], flags].concat())
    };

    assert_eq!(
        add(&["--sample", "1", "--where", "score.right<0.5"])["is_random"],
        false
    );
    assert_eq!(review_all(&reviewer, &server, truthfully).len(), 40);
    assert_eq!(corrected(), Json::Null);
    tellwhy.ok(&["reviews", "delete", "q"]);

    add(&["--sample", "0.08"]);
    let drawn = review_all(&reviewer, &server, truthfully).len();
    let before = corrected();
    assert_eq!(before["labels"], drawn);
    tellwhy.ok(&["reviews", "fill", "q", "--limit", "10"]);
    review_all(&reviewer, &server, |_| json!({ "scores": { "right": 1 } }));
    tellwhy.ok(&["score", &trace_id(1), "right", "1", "--source", "human"]);
    assert_eq!(corrected(), before);
    tellwhy.ok(&["reviews", "delete", "q"]);

    // A reviewer who skips the bad answers.
    add(&["--sample", "0.12"]);
    loop {
        let item = reviewer.ok(&server, "POST /queues/q/next", Json::Null)["item"].take();
        let Some(id) = item["id"].as_str() else { break };
        match is_good(number_of(&item)) {
            true => reviewer.ok(
                &server,
                &format!("PUT /queues/q/items/{id}/review"),
                truthfully(&item),
            ),
            false => reviewer.ok(
                &server,
                &format!("POST /queues/q/items/{id}/skip"),
                Json::Null,
            ),
        };
    }
    assert_eq!(corrected(), Json::Null);
    assert_says(&tellwhy.ok(&["scores"]), "not a random sample");
}

#[test]
fn traces_with_no_text_to_review_are_not_among_those_that_the_labels_stand_for() {
    let tellwhy = Tellwhy::with(answered(1..26));
    tellwhy.import(
        answered(26..51)
            .into_iter()
            .map(|span| span.with(json!({ "capture": "hashes" }))),
    );
    tellwhy.ok(&[
        "reviews",
        "add",
        "q",
        "--score",
        "right:1-5",
        "--sample",
        "1",
    ]);
    review_all(&Visitor::default(), &tellwhy.serve(), truthfully);
    assert_has(
        &judged(&tellwhy, &[])[0]["corrected"],
        json!({ "traces": 25, "covered_share": 0.5 }),
    );
}

#[test]
fn an_edited_rubric_is_tried_on_the_disagreements_and_stores_no_score() {
    let tellwhy = Tellwhy::with(answered(1..7));
    let labels = (1..7).map(|number| json!({ "trace_id": trace_id(number), "name": "right", "value": if number <= 3 { 1 } else { 5 }, "source": "human" }));
    let server = tellwhy.serve();
    server.post("/api/v1/scores", &labels.collect());
    assert_has(
        &tellwhy.json(&["disagreements", "right"]),
        json!({ "compared": 6, "differing": 3 }),
    );
    assert_says(&tellwhy.ok(&["disagreements", "right"]), &trace_id(2));

    let fails = |request: &Json| {
        ["Answer 1", "Answer 2", "Answer 6"]
            .iter()
            .any(|answer| last_words(request).contains(answer))
    };
    let judge = Mock::start(move |_, request| verdict(if fails(request) { 1 } else { 2 }));
    tellwhy.use_judge(&judge, &["judge.rate=0"]);
    let scores = || tellwhy.sql("SELECT count(*) AS n FROM scores");
    let before = (scores(), tellwhy.json(&["rubrics"]));
    let rubric = tellwhy.file(
        "right.toml",
        "name = 'right'\ntask = 'Is it right?'\nlevels = ['no', 'yes']\nneeds = ['answer']",
    );
    let trial = tellwhy.json(&["rubrics", "try", &rubric]);
    assert_has(
        &trial,
        json!({ "differed": 3, "fixed": 2, "agreed": 3, "broken": 1 }),
    );
    assert_eq!(trial["traces"][0]["reason"], "REASONED for [EMAIL]");
    assert_eq!((scores(), tellwhy.json(&["rubrics"])), before);
    assert_eq!(
        tellwhy.sql("SELECT count(*) AS n FROM judgements WHERE cost_usd > 0"),
        json!([{ "n": 6 }])
    );
}
