//! Requests of kinds that have broken other back ends. Each has the `row` that `traces` must then hold, and text that
//! `trace` must show.

use std::collections::HashMap;

use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::support::{Tellwhy, assert_has, assert_says};

#[derive(serde::Deserialize)]
struct Case {
    /// As it is written, since some of it is not valid JSON text.
    request: Box<RawValue>,
    row: Json,
    shows: Vec<String>,
}

fn check(name: &str) {
    let case = serde_json::from_str::<HashMap<String, Case>>(include_str!("../data/hard-spans.json"))
        .unwrap()
        .remove(name)
        .unwrap();
    let (posted, imported) = (Tellwhy::new(), Tellwhy::new());
    let server = posted.serve();
    assert_eq!(
        server.call("POST", "/v1/traces", &[("content-type", "application/json")], case.request.get()).status,
        200
    );
    imported.ok(&["import", &imported.file("case.json", case.request.get())]);

    for tellwhy in [&posted, &imported] {
        let rows = tellwhy.sql("SELECT * FROM traces");
        assert_eq!(rows.as_array().unwrap().len(), 1);
        assert_has(&rows[0], case.row.clone());
        let shown = tellwhy.ok(&["trace", rows[0]["trace_id"].as_str().unwrap()]);
        case.shows.iter().for_each(|text| assert_says(&shown, text));
    }
}

macro_rules! cases {
    ($($name:ident)+) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )+};
}

cases! {
    agent_repeats_its_calls only_the_agent_has_cost cache_inside_input cache_outside_input reasoning_outside_output
    prefixed_model unknown_model integer_spellings odd_values_in_a_batch id_spellings nul_and_half_an_emoji
    messages_in_events cut_by_the_attribute_limit missing_parents
}
