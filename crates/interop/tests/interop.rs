//! What holds for any events and any prompt. `migration/exports` tries each form of file.

#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use tellwhy_interop::langfuse::{Event, prompt_version, served_config, served_prompt, trace_id};
use tellwhy_interop::{History, Row, phoenix};
use tellwhy_model::{Clock, ProjectHasher, Records, Time, TraceScore};
use tellwhy_settle::{Rules, Settled, settle};

fn settled(records: Records) -> Settled {
    let signals = tellwhy_quality::Signals::new(Default::default()).unwrap();
    let rules = Rules {
        hasher: ProjectHasher::new(b"key"),
        metadata_keys: [].into(),
        mapped: Vec::new(),
        signals,
    };
    settle(
        trace_id("t"),
        records,
        &rules,
        Clock {
            arrived: Time(1_800_000_000_000_000_000),
        },
    )
}

fn events() -> Vec<Json> {
    let each = [
        (
            "trace-create",
            json!({ "id": "t", "name": "chat", "tags": ["a"], "metadata": { "plan": "pro" } }),
        ),
        (
            "trace-create",
            json!({ "id": "t", "name": null, "tags": ["b"], "output": "Done." }),
        ),
        (
            "span-create",
            json!({ "id": "s", "traceId": "t", "name": "step" }),
        ),
        (
            "generation-update",
            json!({ "id": "g", "traceId": "t", "output": "draft" }),
        ),
        (
            "generation-update",
            json!({ "id": "g", "traceId": "t", "output": "final", "usage": { "promptTokens": 7, "completionTokens": 2 } }),
        ),
        // A client that uploads an image first sends the creation last.
        (
            "generation-create",
            json!({ "id": "g", "traceId": "t", "parentObservationId": "s", "model": "m", "output": "none yet" }),
        ),
        (
            "score-create",
            json!({ "id": "1", "traceId": "t", "name": "good", "value": 0.2 }),
        ),
        (
            "score-create",
            json!({ "id": "1", "traceId": "t", "name": "good", "value": 0.4 }),
        ),
        (
            "score-create",
            json!({ "id": "2", "traceId": "t", "name": "good", "value": 1 }),
        ),
        (
            "score-create",
            json!({ "id": "1", "traceId": "t", "name": "good", "value": 0.2 }),
        ),
    ];
    (0..).zip(each).map(|(second, (kind, body))| json!({ "type": kind, "timestamp": format!("2026-05-01T10:00:0{second}Z"), "body": body })).collect()
}

fn records(events: &[Json]) -> Records {
    let log = |event| match Event::read(Row(event), 0, 0).unwrap() {
        Event::Fragment(fragment) => fragment.into_log(),
        Event::Score(score) => score.into_log().unwrap(),
        _ => unreachable!(),
    };
    Records {
        logs: events.iter().map(log).collect(),
        spans: Vec::new(),
    }
}

fn restored(settled: Settled) -> Records {
    settled
        .skeleton
        .restore(settled.text.map(|text| text.pieces.to_vec()))
        .0
}

#[test]
fn the_latest_update_wins_and_tags_and_scores_add_up() {
    let settled = settled(records(&events()));
    assert_eq!(
        TraceScore::all(&settled.trace.all_scores())
            .iter()
            .find(|score| score.latest.name == "good")
            .unwrap()
            .number(),
        Some(0.6)
    );
    let spans = restored(settled).spans;
    let attribute = |key| {
        spans
            .iter()
            .find_map(|span| span.attributes.get(key))
            .unwrap()
            .to_json()
    };
    assert_eq!((spans.len(), spans[0].name.as_str()), (3, "chat"));
    assert_eq!(attribute("langfuse.observation.output"), "final");
    assert_eq!(attribute("langfuse.trace.tags"), json!(["a", "b"]));
}

#[test]
fn an_f_string_keeps_its_braces() {
    let version = json!({ "template_format": "F_STRING", "model_name": "m", "template": { "type": "string", "template": r#"Reply {{"a": {{"b": {topic}}}}} {{#1}}"# } });
    let definition = phoenix::prompt_version(Row(&version)).unwrap().definition;
    let request = definition
        .render(json!({ "topic": "x" }).as_object().unwrap(), &[])
        .unwrap();
    assert_eq!(
        request.messages[0].texts().collect::<String>(),
        r#"Reply {"a": {"b": x}} {#1}"#
    );
}

fn any_json() -> impl Strategy<Value = Json> {
    let keys = prop::sample::select(vec![
        "id",
        "traceId",
        "type",
        "startTime",
        "timestamp",
        "spans",
        "data",
        "trace",
        "context",
        "trace_id",
        "span_id",
        "span_kind",
        "attributes",
        "metadata",
        "metadata.a",
        "context.span_id",
        "name",
        "value",
        "dataType",
        "usage",
        "operationName",
        "duration",
        "annotation_name",
        "observations",
        "prompt",
        "template",
        "messages",
    ]);
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<i64>().prop_map(Json::from),
        any::<f64>().prop_map(Json::from),
        "[0-9a-f]{16}|2026-05-01|\\PC{0,8}".prop_map(Json::from)
    ];
    leaf.prop_recursive(3, 60, 12, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Json::from),
            prop::collection::vec((keys.clone(), inner), 0..12).prop_map(Json::from_iter)
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn events_give_one_trace_in_any_order_and_batching(order in Just([events(), events()].concat()).prop_shuffle(), cut in 0..20_usize) {
        let mut stored = restored(settled(records(&order[..cut])));
        stored.append(records(&order[cut..]));
        let [in_two, at_once] = [settled(stored), settled(records(&events()))];
        prop_assert_eq!(&in_two.trace, &at_once.trace);
        prop_assert_eq!(restored(in_two), restored(at_once));
    }

    #[test]
    fn a_prompt_comes_back_as_it_was_sent(bits in prop::collection::vec(r#"\{\{ ?(a|b\.c|in|true|x y|1|#l) ?\}\}|\{\{"\{"\}\}|[{}%#"\n é]"#, 1..12), temperature in any_json()) {
        let sent = json!({ "prompt": bits.concat(), "config": { "model": "m", "temperature": temperature, "own": [1] } });
        let kept = prompt_version(Row(&sent)).unwrap();
        prop_assert_eq!(kept.definition.check(), Ok(()));
        prop_assert_eq!(&served_prompt(&kept.definition, &kept.extras).unwrap(), &sent["prompt"]);
        prop_assert_eq!(&served_config(&kept.definition, &kept.extras), &sent["config"]);
    }

    #[test]
    fn any_object_gives_valid_records_or_a_fault(object in any_json()) {
        let history = History::of(&object);
        prop_assert!(history.records.spans.iter().all(|span| span.trace_id != Default::default() && span.span_id != Default::default()));
        _ = (Event::read(Row(&object), 0, 0), prompt_version(Row(&object)), phoenix::prompt_version(Row(&object)));
    }
}

#[test]
fn a_count_with_thousands_is_read_and_a_score_that_may_be_either_is_refused() {
    for written in ["1200.0", "1200,0", "1,200", "1.200", "1 200"] {
        let row = json!({ "context.trace_id": "1", "context.span_id": "1", "start_time": "2026-05-01", "attributes.llm.token_count.prompt": written });
        let span = History::of(&row).records.spans.remove(0);
        assert_eq!(
            span.attributes
                .get("llm.token_count.prompt")
                .unwrap()
                .to_json(),
            1200,
            "{written}"
        );
    }
    let score = |value| {
        History::of(
            &json!({ "traceId": "t", "name": "n", "dataType": "NUMERIC", "timestamp": "2026-05-01", "value": value }),
        )
    };
    assert_eq!(
        [score("0,900").faults.len(), score("1,200").faults.len()],
        [0, 1]
    );
}

#[test]
fn a_mustache_section_is_refused_and_not_sent_as_text() {
    let version = json!({ "template_format": "MUSTACHE", "template": { "type": "string", "template": "{{#docs}}{{.}}{{/docs}}" } });
    assert!(
        phoenix::prompt_version(Row(&version))
            .unwrap_err()
            .contains("Mustache section")
    );
}
