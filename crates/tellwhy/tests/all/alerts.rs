//! Alerts fire once, carry their diagnosis, resolve, and reach the webhook.

use serde_json::{Value as Json, json};
use tellwhy_demo::{Change, Release, Rollout, Traffic};

use crate::support::*;

fn alerts(tellwhy: &Tellwhy) -> Json {
    tellwhy.json(&["alerts"])["alerts"].take()
}

fn watching(tellwhy: &Tellwhy, more: &[&str]) -> Server {
    tellwhy.ok(&[&["settings", "alerts.every_seconds=0.1"], more].concat());
    tellwhy.serve()
}

#[test]
fn a_bad_release_fires_once_through_a_restart_and_resolves_with_its_fix() {
    let tellwhy = Tellwhy::with_releases(&Release::incident("v13<!channel>"), 150);
    let webhook = Mock::start(|number, _| {
        if number < 2 {
            Answer::Status(503)
        } else {
            Answer::Text("ok")
        }
    });
    let server = watching(&tellwhy, &[&format!("alerts.webhook={}", webhook.url)]);
    eventually(|| webhook.heard().len() == 3);
    let body = &webhook.heard()[2].body;
    assert_eq!(
        (
            &body["state"],
            &body["alert"]["kind"],
            &body["alert"]["diagnosis"]["causes"][0]["kind"]
        ),
        (
            &json!("firing"),
            &json!("quality_drop"),
            &json!("retriever")
        )
    );
    assert!(
        ["v13&lt;!channel&gt;", "Faithfulness fell", "idx-41"]
            .iter()
            .all(|words| body["text"].as_str().unwrap().contains(words)),
        "{}",
        body["text"]
    );
    assert_says(
        &tellwhy.ok(&["alerts", "show", body["alert"]["id"].as_str().unwrap()]),
        "Compare: tellwhy diff",
    );

    server.stop();
    let _server = tellwhy.serve();
    let mut traffic = Traffic::new(9);
    traffic.is_harm_visible = false;
    tellwhy.release(&mut traffic, &Release::plain("v14"), 150, 0);
    eventually(|| webhook.heard().len() > 3);
    assert_eq!(webhook.heard()[3].body["state"], "resolved");
    assert_eq!(each(&alerts(&tellwhy), "kind"), json!(["quality_drop"]));
}

#[test]
fn a_window_is_watched_with_no_new_release() {
    let tellwhy = Tellwhy::new();
    let mut traffic = Traffic::new(2);
    tellwhy.release(&mut traffic, &Release::plain("v12"), 150, 5000);
    tellwhy.release(
        &mut traffic,
        &Release {
            name: "v12",
            rollouts: vec![Rollout::harmless(Change::ToolLoop, 0.6)],
        },
        100,
        0,
    );
    let _server = watching(&tellwhy, &["diagnose.ignore=tool_loop"]);
    eventually(|| alerts(&tellwhy) != json!([]));
    assert_eq!(each(&alerts(&tellwhy), "kind"), json!(["cost_spike"]));
    let id = alerts(&tellwhy)[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(
        tellwhy.json(&["alerts", "show", &id])["diagnosis"]["causes"][0]["kind"],
        "tool_loop"
    );
    assert_says(&tellwhy.ok(&["alerts", "resolve", &id]), "Resolved by");
}

#[test]
fn prompts_that_shift_are_noticed_and_a_rollback_resolves_that() {
    let of = |trace: u32, release: &str| {
        chat(trace, 1, 9, 1)
            .asks(&[
                ("system", &format!("One {release}\n\nTwo {release}")),
                ("user", &format!("Question {}", trace % 5)),
            ])
            .release(release)
    };
    let tellwhy =
        Tellwhy::with((1..=80).map(|trace| of(trace, if trace <= 40 { "v1" } else { "v2" })));
    let server = watching(&tellwhy, &[]);
    eventually(|| alerts(&tellwhy)[0]["kind"] == "diff_shift");
    assert_says(
        alerts(&tellwhy)[0]["summary"].as_str().unwrap(),
        "67% of a prompt's blocks differ, where 0% is usual (40 pairs)",
    );
    server.send((81..=120).map(|trace| of(trace, "v1")));
    eventually(|| alerts(&tellwhy)[0]["resolution"] == "The service is back on v1.");
}

#[test]
fn a_burst_needs_a_day_of_history_whatever_the_window() {
    for (minutes, history, kinds) in [
        (720, 180_000, json!(["budget", "cost_spike"])),
        (5, 9000, json!(["budget"])),
    ] {
        let tellwhy = Tellwhy::with([
            chat(1, 1, 10_000_000, 0).ago(1),
            chat(2, 1, 1000, 0).ago(history),
        ]);
        let window = format!("alerts.window_minutes={minutes}");
        let _server = watching(&tellwhy, &[&window, "alerts.monthly_usd=0"]);
        eventually(|| alerts(&tellwhy) != json!([]));
        std::thread::sleep(std::time::Duration::from_secs(1));
        let mut fired = each(&alerts(&tellwhy), "kind");
        fired
            .as_array_mut()
            .unwrap()
            .sort_by_key(ToString::to_string);
        assert_eq!(fired, kinds);
    }
}

#[test]
fn a_threshold_out_of_range_is_refused() {
    let tellwhy = Tellwhy::new();
    assert_says(
        &tellwhy.fails(&["settings", "alerts.daily_usd=-1"]),
        "0 or more",
    );
    for setting in ["alerts.diff_shift=-3", "reports.changed_share=7"] {
        assert_says(&tellwhy.fails(&["settings", setting]), "from 0 to 1");
    }
}

#[test]
fn budgets_bursts_and_hung_traces_fire_and_resolve() {
    let hung = (1..=5).map(|trace| span(trace, 2, "tool").ago(1200));
    let tellwhy = Tellwhy::with(hung.chain([
        chat(6, 1, 10_000_000, 0).ago(1),
        chat(7, 1, 1000, 0).ago(90_000),
    ]));
    let server = watching(&tellwhy, &["alerts.monthly_usd=1"]);
    let open = || {
        alerts(&tellwhy)
            .as_array()
            .unwrap()
            .iter()
            .filter(|alert| alert["resolved_time"].is_null())
            .map(|alert| alert["kind"].as_str().unwrap().to_owned())
            .collect::<std::collections::BTreeSet<_>>()
    };
    eventually(|| {
        open()
            == ["budget", "cost_spike", "hung_traces"]
                .map(String::from)
                .into()
    });
    server.send((1..=5).map(|trace| span(trace, 1, "ask").ago(1201)));
    tellwhy.ok(&["settings", "alerts.monthly_usd=100"]);
    eventually(|| open() == ["cost_spike".to_owned()].into());
}
