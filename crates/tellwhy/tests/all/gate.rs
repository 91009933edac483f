//! `gate`

use serde_json::{Value as Json, json};
use tellwhy_demo::{Change, Release, Rollout, Traffic};

use crate::support::*;

/// The exit code, and the reply.
fn gate(tellwhy: &Tellwhy, rules: &str) -> (i32, Json) {
    let ran = tellwhy.run(&[
        "gate",
        "--json",
        "--baseline",
        "release=v12",
        "--candidate",
        "release=v13",
        "--rules",
        &tellwhy.file("rules.toml", rules),
    ]);
    (
        ran.code,
        serde_json::from_str(&ran.stdout).unwrap_or(ran.stderr.into()),
    )
}

#[test]
fn it_blocks_a_regression_beyond_its_tolerances_while_latency_is_flat() {
    let tellwhy = Tellwhy::with_releases(&Release::incident("v13"), 150);
    let (code, reply) = gate(&tellwhy, "");
    assert_eq!(
        (code, &reply["passed"], &reply["causes"][0]["kind"]),
        (1, &json!(false), &json!("retriever"))
    );
    assert_says(
        &reply["summary"].to_string(),
        "No change shows in latency to within",
    );
    assert_eq!(
        gate(&tellwhy, "\u{feff}[scores]\r\nfaithfulness = 0.3\r\n").0,
        0
    );
    assert_eq!(
        gate(&tellwhy, "min_traces = 500\nscore = 0.3").1["verdict"],
        "insufficient_data"
    );
    assert_says(
        &gate(&tellwhy, "score = 0.3\n[scores]\nfaithfullness = 0.01").1["reasons"].to_string(),
        "did you mean `faithfulness`",
    );
    assert_eq!(gate(&tellwhy, "require = ['tone']\nscore = 0.3").0, 1);
    let (code, error) = gate(&tellwhy, "\nlatncy = 0.1");
    assert_eq!(code, 2);
    assert_says(error.as_str().unwrap(), "line 2");
}

#[test]
fn it_never_passes_across_rubrics_or_on_too_little() {
    let rubric = Release {
        name: "v13",
        rollouts: vec![Rollout::harmless(Change::Judge, 1.0)],
    };
    for (tellwhy, verdict) in [
        (Tellwhy::with_releases(&rubric, 60), "not_comparable"),
        (
            Tellwhy::with_releases(&Release::plain("v13"), 10),
            "insufficient_data",
        ),
        (Tellwhy::new(), "insufficient_data"),
    ] {
        let (code, reply) = gate(&tellwhy, "");
        assert_eq!((code, &reply["verdict"]), (1, &json!(verdict)));
    }
}

#[test]
fn its_markdown_has_no_text_and_no_markup_of_others() {
    let tellwhy = Tellwhy::with_releases(&Release::incident("<img src=x>[a](b)|@all"), 100);
    let file = tellwhy.file("comment.md", "");
    assert_eq!(tellwhy.run(&["gate", "--markdown", &file]).code, 1);
    let markdown = std::fs::read_to_string(file).unwrap();
    assert!(
        markdown.starts_with("## The gate blocks")
            && markdown.contains("| faithfulness |")
            && !markdown.contains("concise")
    );
    assert_says(&markdown, "\\<img src=x\\>\\[a\\](b)\\|@\u{200b}all");
}

#[test]
fn for_a_canary_it_waits_until_the_data_decide() {
    use std::io::{BufRead, BufReader};
    let lenient = "score = 0.25\nerror_rate = 0.2\nlatency = 2\ncost = 0.5\ncost_per_outcome = 2\n[scores]\nsuccess = 0.5\ntool_loop = 1\ntool_call_valid = 1\n";
    for (candidate, rules, code) in [
        (Release::incident("v13"), "", 1),
        (Release::plain("v13"), lenient, 0),
    ] {
        let tellwhy = Tellwhy::new();
        let mut traffic = Traffic::new(3);
        tellwhy.release(&mut traffic, &Release::plain("v12"), 150, 2000);
        tellwhy.release(&mut traffic, &candidate, 5, 1000);
        let _server = tellwhy.serve();
        let rules = tellwhy.file("rules.toml", rules);
        let mut command = tellwhy.command(&[
            "gate", "--wait", "3m", "--every", "200ms", "--rules", &rules,
        ]);
        let mut gate = command
            .stderr(std::process::Stdio::piped())
            .stdout(std::process::Stdio::piped())
            .spawn()
            .unwrap();
        let mut notes = BufReader::new(gate.stderr.take().unwrap()).lines();
        assert_says(&notes.next().unwrap().unwrap(), "waiting");
        tellwhy.release(&mut traffic, &candidate, 150, 500);
        let last_note = notes.last();
        let output = gate.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{last_note:?}");
        assert!(!String::from_utf8_lossy(&output.stdout).contains("too little data"));
    }
}
