//! Requests of kinds that are easy to misread, and what each framework sends. Each case has the
//! `row` that `traces` must then hold, text that `trace` must show, and queries with their first
//! rows.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use crate::support::{Tellwhy, assert_has, assert_says, repository};

#[derive(serde::Deserialize)]
struct Case {
    /// As it is written, since some of it is not valid JSON text.
    request: Option<Box<RawValue>>,
    #[serde(default)]
    requests: Vec<Box<RawValue>>,
    #[serde(default)]
    row: Map<String, Json>,
    shows: Vec<String>,
    #[serde(default)]
    sql: Vec<(String, Json)>,
}

/// JSON's 998 and 998.0 are one number.
fn whole_numbers(row: &Json) -> Json {
    let plain = |value: &Json| {
        value
            .as_f64()
            .filter(|number| number.fract() == 0.0)
            .map_or(value.clone(), |number| (number as i64).into())
    };
    row.as_object()
        .unwrap()
        .iter()
        .map(|(name, value)| (name.clone(), plain(value)))
        .collect()
}

fn check(case: &Case) {
    let posted = Tellwhy::new();
    let imported = Tellwhy::new();
    let server = posted.serve();
    for request in case
        .request
        .iter()
        .chain(&case.requests)
        .map(|request| request.get())
    {
        let path = if request.contains("\"resourceLogs\"") {
            "/v1/logs"
        } else {
            "/v1/traces"
        };
        assert_eq!(
            server
                .call(
                    "POST",
                    path,
                    &[("content-type", "application/json")],
                    request
                )
                .status,
            200
        );
        imported.ok(&["import", &imported.file("case.json", request)]);
    }

    let _second = imported.serve();
    for tellwhy in [&posted, &imported] {
        let rows = tellwhy.sql("SELECT * FROM traces ORDER BY model_calls DESC, trace_id");
        assert!(
            rows.as_array().unwrap().len() == 1 || case.row.is_empty(),
            "{rows}"
        );
        assert_has(
            &whole_numbers(&rows[0]),
            whole_numbers(&case.row.clone().into()),
        );
        let shown = tellwhy.ok(&["trace", rows[0]["trace_id"].as_str().unwrap()]);
        case.shows.iter().for_each(|text| assert_says(&shown, text));
        case.sql
            .iter()
            .for_each(|(query, first)| assert_has(&tellwhy.sql(query)[0], first.clone()));
    }
}

/// Every case is tried, and those that fail are named.
fn check_all(file: &str) {
    let text = std::fs::read_to_string(
        repository().join(format!("crates/tellwhy/tests/data/{file}.json")),
    )
    .unwrap();
    let cases: BTreeMap<String, Case> = serde_json::from_str(&text).unwrap();
    assert!(!cases.is_empty());
    let failed = cases
        .iter()
        .filter(|(_, case)| std::panic::catch_unwind(|| check(case)).is_err());
    assert_eq!(
        failed.map(|(name, _)| name.as_str()).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn that_broke_other_back_ends() {
    check_all("hard-spans");
}

#[test]
fn whose_usage_is_easy_to_misread() {
    check_all("misread-spans");
}

macro_rules! frameworks {
    ($($name:ident)+) => {$(
        #[test]
        fn $name() {
            check_all(concat!("frameworks/", stringify!($name)));
        }
    )+};
}

frameworks! { agent_framework claude_code codex crewai genkit livekit mastra pipecat spring_ai strands }
