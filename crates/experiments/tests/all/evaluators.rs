//! Scores that need only the answer and the expected one.

use serde_json::json;
use tellwhy_experiments::Evaluator;

#[test]
fn each_match_is_one_or_zero_and_with_nothing_expected_is_no_score() {
    for (written, answer, expected, score) in [
        ("exact", " Paris\n", json!("Paris"), Some(1.0)),
        ("exact", "paris", json!("Paris"), Some(0.0)),
        ("exact", "42", json!(42), Some(1.0)),
        ("exact", "", json!(null), None),
        ("contains", "It is PARIS.", json!("Paris"), Some(1.0)),
        ("contains", "It is Rome.", json!("Paris"), Some(0.0)),
        ("contains", "It is Rome.", json!(""), None),
        ("cited=contains:[kb-", "See [kb-1].", json!(null), Some(1.0)),
        (r"regex:^\d{2}:\d{2}$", "12:30\n", json!(null), Some(1.0)),
        ("regex", "12:30", json!("^a"), Some(0.0)),
        ("regex", "12:30", json!("("), None),
        (
            "json",
            "```json\n{\"b\": [1, 2], \"a\": \"x\"}\n```",
            json!({ "a": "x", "b": [1, 2] }),
            Some(1.0),
        ),
        (
            "json",
            "{\"b\": [2, 1]}",
            json!("{\"b\": [1, 2]}"),
            Some(0.0),
        ),
        ("json", "{\"a\": 1.0}", json!({ "a": 1 }), Some(1.0)),
        ("json", "Sure! {}", json!({}), Some(0.0)),
        ("json", "{}", json!("not JSON"), None),
    ] {
        let evaluator = Evaluator::parse(written, &[], "").unwrap();
        assert_eq!(
            evaluator
                .matched(answer, &expected, |_| false)
                .unwrap()
                .ok(),
            score,
            "{written} of {answer}"
        );
    }
}

#[test]
fn one_that_cannot_work_is_refused() {
    for (written, expected) in [
        ("exakt", "did you mean `exact`?"),
        ("regex:(", "not a regular expression"),
        ("contains:", "nothing after"),
        ("pairwise", "pairwise:EXPERIMENT"),
        ("pairwise:before", "needs a judge"),
    ] {
        let fault = Evaluator::parse(written, &[], "").unwrap_err();
        assert!(fault.contains(expected), "{fault}");
    }
}
