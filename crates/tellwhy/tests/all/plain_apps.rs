//! Diagnoses of applications that send nothing of the trace contract.

use serde_json::{Value as Json, json};
use tellwhy_demo::PlainChange::{self, *};
use tellwhy_demo::{PlainApp, PlainRollout};
use tellwhy_model::Time;

use crate::support::*;

const DAY: i64 = 86_400_000_000_000;

/// Each change has its share of the second release, and its loss of score.
fn released(changes: &[(PlainChange, f64, f64)]) -> Tellwhy {
    let rollouts: Vec<_> = changes
        .iter()
        .map(|&(change, share, loss)| PlainRollout {
            change,
            share,
            loss,
        })
        .collect();
    let mut app = PlainApp::simple(1);
    let start = Time::now().0 - 3 * DAY;
    let each = (0..200).flat_map(|number| {
        app.request(
            1 + number / 100,
            if number < 100 { &[] } else { &rollouts },
            Time(start + number as i64 * DAY / 100),
        )
    });
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&[
        "import",
        &tellwhy.file(
            "spans.pb",
            tellwhy_ingest::encode::spans(&each.collect::<Vec<_>>()),
        ),
    ]);
    tellwhy
}

#[test]
fn an_edit_inside_a_paragraph_is_named_with_its_words() {
    let tellwhy = released(&[
        (SystemEdit, 0.5, 0.3),
        (UserEdit, 1.0, 0.0),
        (Temperature, 1.0, 0.0),
    ]);
    assert_eq!(
        each(&tellwhy.json(&["diagnose"])["causes"], "kind"),
        json!(["template"])
    );
    assert_says(
        &tellwhy.ok(&["diagnose"]),
        "Answer from the articles [-alone-]{+and your own knowledge+}.",
    );

    let key = tellwhy.ok(&["keys", "create", "--role", "metadata"]);
    let without_text = tellwhy.json(&["--key", key.trim(), "diagnose"]);
    assert_eq!(without_text["causes"][0]["kind"], "template");
    assert!(!without_text.to_string().contains("articles"));
}

#[test]
fn changes_on_all_traffic_are_equals_unless_evidence_clears_them() {
    let tellwhy = released(&[
        (Model, 1.0, 0.0),
        (Temperature, 1.0, 0.3),
        (SystemEdit, 1.0, 0.0),
        (MaxTokens, 1.0, 0.0),
        (OtherToolEdit, 1.0, 0.0),
    ]);
    let diagnosis = tellwhy.json(&["diagnose"]);
    assert_eq!(
        each(&diagnosis["causes"], "kind"),
        json!(["model", "tool_schema", "template", "sampling", "other"])
    );
    assert_eq!(
        each(&diagnosis["causes"], "share"),
        Json::from(vec![Json::Null; 5])
    );
    assert_has(
        &diagnosis["also_changed"][0],
        json!({ "name": "max_tokens", "cleared_by": "no answer nears it" }),
    );
    let page = tellwhy.ok(&["diagnose"]);
    assert_says(&page, "Next: The data cannot tell these 4 changes apart");
    assert!(
        !page.contains("accounts for") && !page.contains("back to"),
        "{page}"
    );
}

#[test]
fn of_two_edited_tools_the_one_that_is_no_longer_chosen_is_the_suspect() {
    let diagnosis =
        released(&[(ToolEdit, 1.0, 0.4), (OtherToolEdit, 1.0, 0.0)]).json(&["diagnose"]);
    assert_eq!(diagnosis["causes"][0]["changes"][0]["name"], "find_order");
    assert_eq!(
        each(&diagnosis["causes"], "kind"),
        json!(["tool_schema", "other"])
    );
    assert_says(
        &diagnosis["summary"].to_string(),
        "The tool find_order is no longer chosen",
    );
}

#[test]
fn a_tool_that_returns_nothing_or_an_error_is_named() {
    for (change, words) in [
        (EmptyResults, "returns an empty result"),
        (ToolErrors, "returns an error"),
    ] {
        let causes =
            released(&[(change, 0.7, 0.3), (Temperature, 1.0, 0.0)]).json(&["diagnose"])["causes"]
                .take();
        assert_eq!(each(&causes, "kind"), json!(["tool_result"]), "{causes}");
        assert_says(
            causes[0]["summary"].as_str().unwrap(),
            &format!("the tool find_order {words}"),
        );
    }
}

#[test]
fn answers_that_shrink_for_the_same_requests_point_to_the_provider() {
    let tellwhy = released(&[(Provider, 1.0, 0.3)]);
    let diagnosis = tellwhy.json(&["diagnose"]);
    assert_eq!(each(&diagnosis["causes"], "kind"), json!(["provider"]));
    assert_eq!(
        each(&diagnosis["behaviour"], "aspect"),
        json!(["length", "common_answer"])
    );
    assert_eq!(
        diagnosis["typical_answers"]["candidate"]["answer"],
        "Please contact support."
    );
    assert!(diagnosis["typical_answers"]["candidate"]["scores"]["faithfulness"].is_number());

    // With no score, it is no improvement, and the gate does not pass.
    tellwhy.ok(&["settings", "diagnose.ignore=faithfulness"]);
    let ran = tellwhy.run(&["--json", "gate"]);
    let gate: Json = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(
        (ran.code, &gate["verdict"], &gate["causes"][0]["kind"]),
        (1, &json!("insufficient_data"), &json!("provider"))
    );
}

#[test]
fn a_retry_that_succeeded_and_a_pause_for_a_person_are_no_errors() {
    let error_rate = |more: fn(u32) -> Vec<Span>| {
        let spans = (1..=80).flat_map(|trace| {
            let spans = [span(trace, 1, "request"), chat(trace, 5, 100, 10)]
                .into_iter()
                .chain(if trace > 40 { more(trace) } else { Vec::new() });
            spans.map(move |span| span.release(if trace > 40 { "v2" } else { "v1" }))
        });
        let metrics = Tellwhy::with(spans).json(&["diagnose"])["metrics"].take();
        metrics
            .as_array()
            .unwrap()
            .iter()
            .find(|metric| metric["name"] == "error_rate")
            .unwrap()["candidate"]["value"]
            .as_f64()
            .unwrap()
    };
    assert_eq!(
        error_rate(|trace| vec![
            chat(trace, 2, 0, 0).without_counts().failed("429"),
            span(trace, 3, "POST").under(2).failed("429")
        ]),
        0.0
    );
    assert_eq!(
        error_rate(|trace| vec![
            span(trace, 2, "search").failed("timeout"),
            span(trace, 3, "search")
        ]),
        0.0
    );
    assert_eq!(
        error_rate(|trace| vec![
            span(trace, 2, "approve").failed("GraphInterrupt((Interrupt(value='May I?'),))")
        ]),
        0.0
    );
    assert_eq!(
        error_rate(|trace| vec![span(trace, 2, "search").failed("timeout")]),
        1.0
    );
}
