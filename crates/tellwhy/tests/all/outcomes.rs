//! Cost per successful outcome, and what one more costs.

use serde_json::json;

use crate::support::*;

/// It costs $0.00021.
fn call(trace: u32) -> Span {
    chat(trace, 1, 1000, 100)
}

fn scored(span: Span, value: f64) -> Span {
    span.with(
        json!({ "gen_ai.evaluation.name": "right", "gen_ai.evaluation.score.value": value, "rubric_id": "right@1" }),
    )
}

#[test]
fn cost_per_success_is_right_under_sampling_and_has_the_failures_in_it() {
    let of = |trace: u32| match trace {
        // A tenth of the usual intent is judged, and is good. All of the rare one is, and is bad.
        1..=8 => scored(call(trace), 1.0),
        9..=80 => call(trace),
        81..=90 => scored(call(trace), 0.0).with(json!({ "user_intent_class": "rare" })),
        91..=100 => call(trace).failed("down"),
        _ => call(trace).with(json!({ "feature": "indexing" })),
    };
    let tellwhy = Tellwhy::with((1..=130).map(of));
    assert!(tellwhy.json(&["bill"])["total"]["cost_per_outcome_usd"].is_null());
    tellwhy.ok(&["settings", "success=score.right>=0.5"]);
    let bill = tellwhy.json(&["bill", "--by", "feature"]);
    assert_has(
        &bill["total"],
        json!({ "known_outcomes": 28, "successes": 80, "cost_per_outcome_usd": "0.0002625" }),
    );
    assert_eq!(
        each(&bill["rows"], "cost_per_outcome_usd"),
        json!(["0.0002625", null])
    );
    assert_eq!(bill["success"], json!(["score.right>=0.5 (right@1)"]));
    for trace in 1..=4 {
        tellwhy.ok(&["score", &trace_id(trace), "right", "0", "--source", "human"]);
    }
    assert_eq!(
        tellwhy.json(&["bill", "--by", "feature"]),
        bill,
        "labels for calibration changed what success is"
    );
}

#[test]
fn success_may_be_validation_and_feedback_together() {
    let validated = |trace, valid: bool| {
        [
            call(trace),
            span(trace, 2, "postprocess.validate").with(json!({ "valid": valid })),
        ]
    };
    let tellwhy =
        Tellwhy::with([validated(1, true), validated(2, true), validated(3, false)].concat());
    for (trace, accepted) in [(1, "false"), (1, "true"), (2, "false"), (3, "true")] {
        tellwhy.ok(&[
            "score",
            &trace_id(trace),
            "accepted",
            accepted,
            "--source",
            "user",
        ]);
    }
    let per_success = |flags: &[&str]| {
        tellwhy.json(&[&["bill"], flags].concat())["total"]["cost_per_outcome_usd"].take()
    };
    assert_eq!(
        per_success(&["--success", "score.validation_passed=1"]),
        "0.000315"
    );
    assert_eq!(
        per_success(&[
            "--success",
            "score.validation_passed=1",
            "--success",
            "score.accepted=1",
            "--success",
            "kind=llm"
        ]),
        "0.00063"
    );
    assert_says(
        &tellwhy.fails(&["settings", "success=scroe.x=1"]),
        "did you mean",
    );
}

#[test]
fn the_marginal_cost_of_quality_has_an_interval_only_if_quality_differs() {
    let of = |trace: u32| {
        let is_on = trace.is_multiple_of(2);
        let nth = trace / 2 % 10;
        let call = chat(trace, 1, if is_on { 3000 } else { 1000 }, 100);
        scored(call, f64::from(nth % 2)).with(json!({ "feature_flags": { "rerank": if is_on { "on" } else { "off" } }, "outcome": nth < if is_on { 8 } else { 5 } }))
    };
    let tellwhy = Tellwhy::with((1..=400).map(of));
    let compare = [
        "bill",
        "--baseline",
        "flag.rerank=off",
        "--candidate",
        "flag.rerank=on",
    ];
    let marginal = tellwhy.json(&compare);
    // $0.0003 more for each trace, for 30 more successes in 100.
    assert_eq!(marginal["marginal_usd"], "0.001");
    let [low, high] = [0, 1].map(|end| {
        marginal["interval_usd"][end]
            .as_str()
            .unwrap()
            .parse::<f64>()
            .unwrap()
    });
    assert!(
        (0.00075..0.0008).contains(&low) && (0.0014..0.00145).contains(&high),
        "{marginal}"
    );
    assert_says(
        &tellwhy.ok(&[&compare[..], &["--score", "right"]].concat()),
        "no bound",
    );
}

#[test]
fn the_bill_and_a_diagnosis_have_one_cost_per_success() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut spans = Vec::new();
    for trace in 1..=300 {
        let intent = ["refund", "delivery", "rare"][random.usize(..3)];
        let feature = if trace % 7 == 0 { "indexing" } else { "chat" };
        let is_known = feature == "chat" && intent != "rare" && random.bool();
        let outcome = is_known.then(|| random.f64() < if intent == "refund" { 0.9 } else { 0.4 });
        let release = ["v1", "v2"][trace as usize % 2];
        let root = span(trace, 1, "request")
            .with(json!({ "feature": feature, "user_intent_class": intent, "outcome": outcome }));
        let call = chat(trace, 2, random.u64(100..5000), 100);
        let call = match trace % 23 {
            0 => call.failed("down"),
            1 => call.with(json!({ "gen_ai.request.model": "no-such-model" })),
            _ => call,
        };
        let evaluator =
            span(trace, 3, "check").with(json!({ "openinference.span.kind": "EVALUATOR" }));
        let all = [root, call, evaluator, chat(trace, 4, 500, 10).under(3)];
        let kept = [4, 2, 2, 2, 1][trace as usize % 5];
        spans.extend(all.into_iter().take(kept).map(|span| span.release(release)));
    }
    let tellwhy = Tellwhy::with(spans);
    let diagnosis = tellwhy.json(&[
        "diagnose",
        "--baseline",
        "release=v1",
        "--candidate",
        "release=v2",
    ]);
    let metric = |name: &str| {
        diagnosis["metrics"]
            .as_array()
            .unwrap()
            .iter()
            .find(|metric| metric["name"] == name)
            .unwrap()
    };
    let number = |value: &serde_json::Value| {
        value
            .as_f64()
            .unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
    };
    assert_eq!(metric("cost_per_outcome")["title"], "cost per success");
    for (side, release) in [("baseline", "release=v1"), ("candidate", "release=v2")] {
        let bill = tellwhy.json(&["bill", "--where", release]);
        let group =
            tellwhy.json(&["traces", "--by", "release", "--where", release])["groups"][0].take();
        for (name, other) in [
            ("cost_per_outcome", &bill["total"]["cost_per_outcome_usd"]),
            ("success", &group["success_rate"]),
        ] {
            let ratio = number(&metric(name)[side]["value"]) / number(other);
            assert!(
                (ratio - 1.0).abs() < 1e-5,
                "{name}: {} and {other}",
                metric(name)
            );
        }
    }
}
