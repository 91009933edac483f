//! Which version stands for a score, and how its values are spread.

use serde_json::{Value as Json, json};

use crate::support::*;

fn traces(count: u32) -> Tellwhy {
    let of = |trace| {
        span(trace, 1, "request")
            .resource(json!({ "service.name": if trace <= 40 { "shop" } else { "mail" } }))
    };
    Tellwhy::with((1..=count).map(of))
}

fn add(server: &Server, traces: impl Iterator<Item = u32>, score: impl Fn(u32) -> Json) {
    let scores = traces.map(|trace| {
        let mut score = score(trace);
        score["trace_id"] = trace_id(trace).into();
        score
    });
    assert_eq!(server.post("/api/v1/scores", &scores.collect()).status, 200);
}

#[test]
fn the_current_version_is_the_latest_rubric_and_no_single_label() {
    let tellwhy = traces(60);
    let server = tellwhy.serve();
    let current = || {
        let list = tellwhy.json(&["scores"]);
        let rows = list["scores"].as_array().unwrap().iter();
        let current: Vec<_> = rows.filter(|row| row["is_current"] == true).collect();
        assert_eq!((current.len(), &list["traces"]), (1, &json!(60)));
        assert_eq!(list["versions"][0]["version"], current[0]["version"]);
        json!([
            current[0]["version"],
            current[0]["mean"],
            current[0]["traces"],
            list["versions"][0]["services"]
        ])
    };
    add(
        &server,
        1..=40,
        |_| json!({ "name": "right", "value": 0.75, "rubric_id": "right@9" }),
    );
    add(
        &server,
        1..=1,
        |_| json!({ "name": "right", "value": 0, "source": "human" }),
    );
    add(&server, 2..=2, |_| json!({ "name": "right", "value": 0 }));
    assert_eq!(current(), json!(["right@9", 0.75, 40, ["shop"]]));
    add(
        &server,
        40..=41,
        |_| json!({ "name": "right", "value": 0.5, "rubric_id": "right@10" }),
    );
    assert_eq!(current(), json!(["right@10", 0.5, 2, ["mail", "shop"]]));
}

#[test]
fn each_bar_and_label_counts_just_the_traces_that_its_filter_finds() {
    let tellwhy = traces(30);
    let server = tellwhy.serve();
    add(
        &server,
        1..=30,
        |trace| json!({ "name": "stars", "value": 1 + trace % 5, "source": "user" }),
    );
    add(
        &server,
        1..=30,
        |trace| json!({ "name": "percent", "value": 3.3 * f64::from(trace) }),
    );
    add(
        &server,
        1..=30,
        |trace| json!({ "name": "tone", "label": if trace <= 10 { "rude" } else { "kind" } }),
    );
    add(
        &server,
        1..=30,
        |trace| json!({ "name": "right", "value": f64::from(trace % 11) / 10.0, "rubric_id": "a>=b" }),
    );
    add(
        &server,
        1..=20,
        |_| json!({ "name": "right", "value": 0.3, "rubric_id": "later" }),
    );
    let list = tellwhy.json(&["scores"]);
    let row = |name: &Json, version: &Json| {
        let mut rows = list["scores"].as_array().unwrap().iter();
        rows.find(|row| (&row["name"], &row["version"]) == (name, version))
            .unwrap()
    };
    assert_eq!(
        row(&json!("stars"), &json!("user"))["histogram"],
        json!([6, 6, 6, 6, 6])
    );
    assert_eq!(
        row(&json!("percent"), &json!("no rubric"))["histogram"],
        json!(vec![3; 10])
    );
    assert_eq!(
        row(&json!("tone"), &json!("no rubric"))["labels"],
        json!([{ "label": "kind", "traces": 20 }, { "label": "rude", "traces": 10 }])
    );
    for version in list["versions"].as_array().unwrap() {
        let bars = version["bars"].as_array().unwrap().iter();
        let opened = bars.map(|bar| {
            let mut query = reqwest::Url::parse("http://localhost/").unwrap();
            for condition in bar["where"].as_array().unwrap() {
                query
                    .query_pairs_mut()
                    .append_pair("where", condition.as_str().unwrap());
            }
            let list = server
                .get(&format!("/api/v1/traces?{}", query.query().unwrap()))
                .json();
            list["traces"].as_array().unwrap().len()
        });
        assert_eq!(
            opened.collect::<Json>(),
            row(&version["name"], &version["version"])["histogram"],
            "{version}"
        );
    }
}
