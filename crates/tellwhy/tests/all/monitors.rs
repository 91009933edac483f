//! Users' own monitors, and a diagnosis with no two releases.

use serde_json::json;

use crate::support::*;

const DAY: u64 = 86_400;

fn scored(trace: u32, seconds_ago: u64, mean: f64) -> Span {
    let value = mean + 0.02 * f64::from(trace % 5) - 0.04;
    chat(trace, 1, 1_000_000, 0).ago(seconds_ago).with(
        json!({ "gen_ai.evaluation.name": "faithfulness", "gen_ai.evaluation.score.value": value }),
    )
}

#[test]
fn with_one_release_a_diagnosis_is_across_the_day_that_a_drift_began() {
    let traces = (0..280).map(|number| {
        let days_ago = u64::from(number / 10);
        let temperature = if days_ago < 21 { 1.2 } else { 0.2 };
        let span = scored(
            number + 1,
            days_ago * DAY + 5,
            [0.51, 0.61, 0.66, 0.81][days_ago as usize / 7],
        );
        span.release("v1")
            .with(json!({ "gen_ai.request.temperature": temperature }))
    });
    let tellwhy = Tellwhy::with(traces);
    let diagnosis = tellwhy.json(&["diagnose"]);
    assert_eq!(
        (&diagnosis["verdict"], &diagnosis["all_traces"]),
        (&json!("regressed"), &json!([70, 210]))
    );
    assert_eq!(diagnosis["causes"][0]["kind"], "sampling");
    assert_says(
        &diagnosis["summary"].to_string(),
        "has drifted from 0.81 to 0.51, beginning about",
    );
    assert_says(&tellwhy.fails(&["gate"]), "two releases");
}

#[test]
fn a_monitor_is_previewed_posts_to_its_own_webhook_and_can_be_muted() {
    let bad_days = [0, 3, 4];
    let traces = (0..140).map(|number| {
        let days_ago = u64::from(number / 20);
        scored(
            number + 1,
            days_ago * DAY + 5,
            if bad_days.contains(&days_ago) {
                0.4
            } else {
                0.9
            },
        )
    });
    let tellwhy = Tellwhy::with(traces);
    let rule = [
        "--metric",
        "score.faithfulness",
        "--window",
        "1d",
        "--below",
        "0.7",
    ];
    let preview = tellwhy.json(&[&["monitors", "preview"], &rule[..]].concat());
    let summary = "score.faithfulness over 1d is 0.40, under the floor of 0.70.";
    assert_eq!(
        each(&preview["firings"], "summary"),
        json!([summary, summary])
    );
    let filter = preview["firings"][1]["traces"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|one| ["--where", one.as_str().unwrap()]);
    assert_eq!(
        tellwhy.json(&["bill"].into_iter().chain(filter).collect::<Vec<_>>())["total"]["traces"],
        40
    );

    let [own, common] = [(); 2].map(|()| Mock::start(|_, _| Answer::Text("ok")));
    tellwhy.ok(&[
        &["monitors", "add", "floor", "--webhook", &own.url],
        &rule[..],
    ]
    .concat());
    tellwhy.ok(&["monitors", "mute", "floor", "--for", "2h"]);
    tellwhy.ok(&[
        "settings",
        &format!("alerts.webhook={}", common.url),
        "alerts.every_seconds=0.2",
    ]);
    assert!(
        !(tellwhy.ok(&["monitors", "--json"])
            + &tellwhy.ok(&["settings"])
            + &tellwhy.ok(&["audit"]))
            .contains(&own.url)
    );
    assert_says(&tellwhy.ok(&["monitors"]), "muted until");
    let _server = tellwhy.serve();
    tellwhy.ok(&["monitors", "unmute", "floor"]);
    eventually(|| !own.heard().is_empty());
    assert_says(
        own.heard()[0].body["text"].as_str().unwrap(),
        &format!("floor: {summary}"),
    );
    assert!(
        common
            .heard()
            .iter()
            .all(|heard| heard.body["alert"]["kind"] != "monitor")
    );

    for (flags, fault) in [
        ("--metric costs --above 1", "did you mean"),
        ("--metric cost_usd", "give it a floor"),
        ("--metric error_rate --above 5", "write 5% as 0.05"),
        (
            "--metric latency_p95 --baseline release=v99",
            "its baseline has under 10 traces",
        ),
        (
            "--metric traces --above 1 --by attr.user.id",
            "may not name one",
        ),
        (
            "--metric traces --above 1 --by attr.metadata.customer",
            "add `metadata.customer` to",
        ),
        (
            "--metric traces --above 1 --where month=last",
            "its time is its `window`",
        ),
        (
            "--metric cost_usd --above 1 --window soon",
            "not a length of time",
        ),
        (
            "--metric cost_usd --above 1 --where tenat=a",
            "did you mean `tenant`",
        ),
        (
            "--metric score.faithfullness --below 1",
            "did you mean `score.faithfulness`",
        ),
    ] {
        assert_says(
            &tellwhy.fails(
                &["monitors", "add", "bad"]
                    .into_iter()
                    .chain(flags.split(' '))
                    .collect::<Vec<_>>(),
            ),
            fault,
        );
    }
}

#[test]
fn every_metric_has_its_known_value() {
    let traces = (1..=4).map(|trace| {
        let span = chat(trace, 1, 1_000_000, 0)
            .at(0, u64::from(trace) * 100)
            .with(json!({ "outcome": trace > 2, "gen_ai.response.time_to_first_chunk": 0.05 }));
        if trace == 1 {
            span.failed("down")
        } else {
            span
        }
    });
    let tellwhy = Tellwhy::with(traces);
    let server = tellwhy.serve();
    let expected = json!({
        "traces": 4.0, "errors": 1.0, "error_rate": 0.25, "cost_usd": "0.6", "input_tokens": 4e6, "output_tokens": 0.0, "cost_per_trace": "0.15",
        "cost_per_outcome": "0.3", "success": 0.5, "latency_p50": 250.0, "latency_p99": 400.0, "ttft_p95": 50.0,
    });
    for (metric, value) in expected.as_object().unwrap() {
        for more in ["", "&by=service&step=day", "&by=tag&step=1h"] {
            let reply = server.get(&format!("/api/v1/measure?metric={metric}{more}"));
            assert_eq!(
                each(&reply.json()["rows"], "value"),
                json!([value]),
                "{metric}{more}: {}",
                reply.text()
            );
        }
    }
}
