//! Experiments through the binary: spending, failures, crashes and the gate. The statistics are tested in their own crate.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value as Json, json};

use crate::support::*;

/// The dataset `words` expects capitals, which the prompt `loud` gets and `quiet` does not.
pub fn add_words(tellwhy: &Tellwhy, count: u32) {
    let rows: String = (0..count)
        .map(|number| format!("word {number},WORD {number}\n"))
        .collect();
    tellwhy.ok(&[
        "datasets",
        "add",
        "words",
        "--file",
        &tellwhy.file("words.csv", format!("input,expected\n{rows}")),
    ]);
    tellwhy.add_prompt("loud", "Repeat it in capitals.");
    tellwhy.add_prompt("quiet", "Repeat it.");
}

pub fn repeated(request: &Json) -> Answer {
    let words = last_words(request);
    let is_loud = request["messages"][0].to_string().contains("capitals");
    Answer::saying(if is_loud {
        words.to_uppercase()
    } else {
        words.to_owned()
    })
}

fn run_args<'a>(prompt: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    [
        &[
            "experiments",
            "run",
            prompt,
            "--dataset",
            "words",
            "--prompt",
            prompt,
            "--score",
            "exact",
        ],
        more,
    ]
    .concat()
}

fn latest(tellwhy: &Tellwhy) -> Json {
    tellwhy.json(&["experiments"])["experiments"][0].take()
}

#[test]
fn the_gate_blocks_a_worse_prompt_and_none_of_it_is_production() {
    let tellwhy = Tellwhy::with([chat(1, 1, 9, 1)]);
    let tables = tellwhy.tables();
    let model = tellwhy.use_model(repeated);
    add_words(&tellwhy, 12);
    assert_says(
        &tellwhy.fails(&run_args("loud", &["--repeat", "2"])),
        "12 items take 24 calls",
    );
    assert!(model.heard().is_empty());
    tellwhy.ok(&run_args("loud", &["--repeat", "2", "--yes"]));
    // The mock counts 1,000 tokens in and 100 out.
    assert_has(
        &latest(&tellwhy)["totals"],
        json!({ "runs": 24, "spent_usd": "0.00504", "cost_usd": "0.00021" }),
    );
    tellwhy.ok(&[
        "datasets",
        "add",
        "words",
        "--input",
        "late",
        "--expected",
        "LATE",
    ]);
    tellwhy.ok(&run_args("quiet", &["--yes"]));
    assert_has(
        &latest(&tellwhy),
        json!({ "dataset_version": 2, "prompt": "quiet@1", "items": 13 }),
    );

    let compared = tellwhy.json(&["experiments", "compare", "loud", "quiet"]);
    assert_has(&compared, json!({ "verdict": "regressed", "items": 12 }));
    assert_eq!(
        each(&compared["metrics"], "name"),
        json!(["exact", "cost_per_trace", "latency"])
    );
    let gate = tellwhy.run(&["gate", "loud", "quiet", "--markdown", "-"]);
    assert!(
        gate.code == 1 && !gate.stdout.contains("WORD"),
        "{}",
        gate.stdout
    );
    assert_says(&tellwhy.ok(&["gate", "quiet", "loud"]), "Improved");
    tellwhy.assert_has_tables(&tables);
}

#[test]
fn only_what_failed_is_run_again() {
    let tellwhy = Tellwhy::new();
    let is_down = Arc::new(AtomicBool::new(true));
    let seen = is_down.clone();
    let model = tellwhy.use_model(move |request| {
        match seen.load(Ordering::SeqCst) && last_words(request).ends_with('3') {
            true => Answer::Refusal("not this one".into()),
            false => repeated(request),
        }
    });
    add_words(&tellwhy, 20);
    tellwhy.run(&run_args("loud", &["--yes"]));
    let totals = latest(&tellwhy)["totals"].take();
    assert_eq!(
        json!([totals["failed"], totals["scores"][0]["mean"]]),
        json!([2, 0.9])
    );
    assert_says(
        &tellwhy.ok(&["experiments", "show", "loud", "--limit", "1"]),
        "not this one",
    );

    is_down.store(false, Ordering::SeqCst);
    let before = model.heard().len();
    tellwhy.ok(&["experiments", "resume", "loud"]);
    assert_eq!(model.heard().len(), before + 2);
    assert_eq!(latest(&tellwhy)["totals"]["scores"][0]["mean"], 1.0);
}

#[test]
fn a_budget_holds_and_what_it_stopped_passes_no_gate() {
    let tellwhy = Tellwhy::new();
    let model = tellwhy.use_model(repeated);
    add_words(&tellwhy, 40);
    tellwhy.ok(&run_args("quiet", &["--yes"]));
    assert_ne!(
        tellwhy
            .run(&run_args("loud", &["--yes", "--budget-usd", "0.007"]))
            .code,
        0
    );
    let stopped = latest(&tellwhy);
    assert_eq!(stopped["state"], "stopped");
    assert!((10..=33).contains(&(model.heard().len() - 40)), "{stopped}");
    assert_eq!(tellwhy.run(&["gate", "quiet", "loud"]).code, 1);
    let calls = model.heard().len();
    assert_says(
        &tellwhy.run(&["experiments", "resume", "loud"]).stderr,
        "--budget-usd N",
    );
    assert_eq!(model.heard().len(), calls);
    tellwhy.ok(&["experiments", "resume", "loud", "--budget-usd", "1"]);
    assert_eq!(model.heard().len(), 80);
    tellwhy.ok(&["gate", "quiet", "loud"]);
}

/// It is started, and stands still at its eleventh call until the flag is set.
pub fn held_up(tellwhy: &Tellwhy) -> (Mock, Arc<AtomicBool>, Server) {
    let is_free = Arc::new(AtomicBool::new(false));
    let seen = is_free.clone();
    let model = tellwhy.use_model(move |request| {
        match last_words(request) == "word 10" && !seen.load(Ordering::SeqCst) {
            true => Answer::Nothing,
            false => repeated(request),
        }
    });
    add_words(tellwhy, 20);
    let server = tellwhy.serve();
    let new = json!({ "name": "e", "dataset": "words", "prompt": "loud", "scores": ["exact"], "limits": { "concurrency": 1 } });
    assert_eq!(server.post("/api/v1/experiments", &new).status, 200);
    eventually(|| model.heard().len() == 11);
    (model, is_free, server)
}

pub fn ended(server: &Server) -> Json {
    let experiment = || server.get("/api/v1/experiments/e").json();
    eventually(|| experiment()["state"] != "running");
    experiment()
}

#[test]
fn after_a_crash_it_goes_on_and_pays_for_nothing_twice() {
    let tellwhy = Tellwhy::new();
    let (model, is_free, server) = held_up(&tellwhy);
    assert_eq!(latest(&tellwhy)["totals"]["runs"], 10);
    drop(server);
    is_free.store(true, Ordering::SeqCst);
    assert_eq!(ended(&tellwhy.serve())["totals"]["runs"], 20);
    assert_eq!(model.heard().len(), 21);
}

#[test]
fn one_that_is_cancelled_can_be_resumed() {
    let tellwhy = Tellwhy::new();
    let (model, is_free, server) = held_up(&tellwhy);
    tellwhy.ok(&["experiments", "cancel", "e"]);
    assert_eq!(ended(&server)["state"], "cancelled");
    is_free.store(true, Ordering::SeqCst);
    tellwhy.ok(&["experiments", "resume", "e"]);
    assert_eq!(
        (ended(&server)["totals"]["runs"].take(), model.heard().len()),
        (json!(20), 21)
    );
}

#[test]
fn a_judge_that_favours_a_position_prefers_neither() {
    let tellwhy = Tellwhy::new();
    let _model = tellwhy.use_model(repeated);
    add_words(&tellwhy, 10);
    let prefers = |better: &str| Answer::saying(json!({ "reason": "So.", "better": better }));
    let biased = Mock::start(move |_, _| prefers("first"));
    let fair = Mock::start(move |_, request| {
        let is_first_loud = last_words(request)
            .replace(' ', "")
            .contains("\"first\":\"WORD");
        prefers(if is_first_loud { "first" } else { "second" })
    });
    tellwhy.ok(&run_args("quiet", &["--yes"]));
    for (judge, share, verdict) in [(&biased, 0.5, "unchanged"), (&fair, 1.0, "improved")] {
        tellwhy.use_judge(judge, &["judge.model=judge"]);
        tellwhy.ok(&run_args("loud", &["--score", "pairwise:quiet", "--yes"]));
        let compared = tellwhy.json(&[
            "experiments",
            "compare",
            "quiet",
            "loud",
            "--score",
            "pairwise",
        ]);
        assert_eq!(
            json!([
                compared["metrics"][0]["candidate"],
                compared["verdict"],
                judge.heard().len()
            ]),
            json!([share, verdict, 20])
        );
    }
}

#[test]
fn rubrics_and_signals_score_an_answer_as_in_production() {
    let tellwhy = Tellwhy::new();
    let _model =
        tellwhy.use_model(|_| Answer::saying("I'm sorry, but I cannot help with that request."));
    let judge = Mock::start(|_, _| verdict(2));
    tellwhy.use_judge(&judge, &["judge.model=judge"]);
    let items = "input,context\nWhen is it due?,Refunds take five days.\nAnd why?,\n";
    tellwhy.ok(&[
        "datasets",
        "add",
        "words",
        "--file",
        &tellwhy.file("d.csv", items),
    ]);
    tellwhy.add_prompt("p", "Use this: {{context}}");
    tellwhy.ok(&[
        "experiments",
        "run",
        "e",
        "--dataset",
        "words",
        "--prompt",
        "p",
        "--score",
        "faithfulness",
        "--score",
        "refusal",
        "--yes",
    ]);
    let scores = latest(&tellwhy)["totals"]["scores"].take();
    assert_has(
        &scores[0],
        json!({ "name": "faithfulness", "mean": 0.25, "items": 1, "unscored_items": 1 }),
    );
    assert_has(
        &scores[1],
        json!({ "name": "refusal", "mean": 1.0, "is_lower_better": true }),
    );
    assert_says(
        last_words(&judge.heard()[0].body),
        "Refunds take five days.",
    );
}

#[test]
fn the_traces_of_ones_own_function_give_its_cost_and_stay_out_of_production() {
    let tellwhy = Tellwhy::with([chat(9, 1, 1000, 100)]);
    add_words(&tellwhy, 2);
    let judge = Mock::start(|_, _| verdict(4));
    let server = tellwhy.serve();
    let new = json!({ "name": "e", "dataset": "words", "is_external": true, "scores": ["exact"] });
    let id = server.post("/api/v1/experiments", &new).json()["id"].take();
    let items = each(&tellwhy.json(&["datasets", "show", "words"])["items"], "id");
    tellwhy.use_judge(&judge, &[]);
    let asked = |number, question| {
        chat(number, 2, 1000, 100)
            .asks(&[("user", question)])
            .answers("WORD 0")
            .ago(0)
    };
    server.send([
        span(1, 1, "run")
            .with(json!({ "tellwhy.experiment.id": id }))
            .ago(0),
        asked(1, "word 0"),
    ]);
    let runs = json!({ "runs": [
        { "item_id": items[0], "answer": "WORD 0", "trace_id": trace_id(1), "scores": { "own": 0.5 } },
        { "item_id": items[1], "error": "KeyError" },
    ] });
    let state_after =
        |runs: &Json| server.post("/api/v1/experiments/e/runs", runs).json()["state"].take();
    assert_eq!(state_after(&runs), "open");
    tellwhy.ok(&["experiments", "cancel", "e"]);
    assert_eq!(state_after(&runs), "cancelled");
    assert_eq!(state_after(&json!({ "runs": [] })), "open");
    server.post("/api/v1/experiments/e/resume", &json!({}));
    let totals = ended(&server)["totals"].take();
    assert_has(&totals, json!({ "failed": 1, "cost_usd": "0.00021" }));
    assert_eq!(each(&totals["scores"], "mean"), json!([0.5, 0.25]));

    assert_eq!(
        each(&tellwhy.json(&["traces"])["traces"], "trace_id"),
        json!([trace_id(9)])
    );
    assert_eq!(tellwhy.json(&["bill"])["total_usd"], "0.00021");
    let own = tellwhy.json(&[
        "traces",
        "--where",
        &format!("experiment={}", id.as_str().unwrap()),
    ]);
    assert_eq!(each(&own["traces"], "trace_id"), json!([trace_id(1)]));
    server.send([span(2, 1, "request").ago(0), asked(2, "of production")]);
    eventually(|| !judge.heard().is_empty());
    assert!(
        judge
            .heard()
            .iter()
            .all(|heard| last_words(&heard.body).contains("of production"))
    );
}
