//! `traces --by`: every user is there, and no rate is given that is not known.

use serde_json::json;

use crate::support::*;

#[test]
fn a_rate_of_success_says_how_many_outcomes_it_rests_on() {
    let by = |span: Span, user: &str, outcome: Option<bool>| {
        span.with(json!({ "user.id": user, "outcome": outcome }))
    };
    let call = |trace| chat(trace, 1, 1000, 100);
    let mut spans = vec![
        by(span(1, 1, "cached"), "cached", Some(true)),
        by(span(2, 1, "cached"), "cached", Some(false)),
        by(call(3).failed("down"), "unknown", None),
        by(call(4), "unknown", None),
    ];
    spans.extend((5..=14).map(|trace| by(call(trace), "sampled", (trace < 7).then_some(true))));
    let tellwhy = Tellwhy::with(spans);
    let groups = tellwhy.json(&["traces", "--by", "user_id"])["groups"].take();
    assert_has(
        &groups[0],
        json!({ "value": "sampled", "traces": 10, "known_outcomes": 2, "success_rate": 1.0 }),
    );
    assert_has(
        &groups[0]["bill"],
        json!({ "cost_usd": "0.0021", "cost_per_trace_usd": "0.00021" }),
    );
    assert_has(
        &groups[1],
        json!({ "value": "unknown", "traces": 2, "errors": 1, "success_rate": null }),
    );
    assert_has(
        &groups[2],
        json!({ "value": "cached", "traces": 2, "success_rate": 0.5, "bill": null }),
    );
    assert_says(
        &tellwhy.ok(&["traces", "--by", "user_id"]),
        "100% (2 known)",
    );
}
