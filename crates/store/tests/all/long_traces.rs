//! A trace of over 1,000 spans is stored in parts, and nothing that can be read shows it.

use serde_json::{Value as Json, json};
use tellwhy_model::{Money, Role, SpanRecord, TextState};
use tellwhy_store::{Caller, ExportFormat, PriceSource, Store, Subject};

use crate::late_records::{keep_for_ever, questions};
use crate::traffic::{TRACE, call, of_spans, timed};
use crate::{Site, accept, found, owner, sql, sql_as};

const ROOT: u64 = 1_000_000;
const WHOLE_TIME: [u64; 2] = [0, 10_000_000];

async fn deliver(store: &Store, spans: &[SpanRecord], at_once: usize) {
    for spans in spans.chunks(at_once) {
        accept(store, of_spans(spans.to_vec())).await;
        store.settle_all().await.unwrap();
    }
}

/// An agent that adds up 600 calls, of which a second library wraps each. Every third has a score.
fn agent_run() -> Vec<SpanRecord> {
    let mut spans = Vec::new();
    for id in 1..=600 {
        let value = if id <= 300 { "1" } else { "0.5" };
        let score = [
            ("gen_ai.evaluation.name", "quality"),
            ("gen_ai.evaluation.score.value", value),
        ];
        spans.push(call(id, id + 1000, if id % 3 == 0 { &score } else { &[] }));
        let mut wrapper = call(id, ROOT, &[]);
        wrapper.span_id.0 = (id + 1000).to_be_bytes();
        wrapper.end += 1;
        spans.push(wrapper);
    }
    let agent = [
        ("gen_ai.operation.name", "invoke_agent"),
        ("gen_ai.agent.name", "planner"),
        ("gen_ai.request.model", "gpt-4o-mini"),
        ("gen_ai.usage.input_tokens", "600000"),
        ("gen_ai.usage.output_tokens", "60000"),
        ("tenant_id", "acme"),
        ("user.id", "u-1"),
    ];
    spans.push(timed(ROOT, 0, WHOLE_TIME, &agent));
    spans
}

/// A worker whose context leaks: each call is the child of the one before.
fn leaked_chain(calls: u64) -> Vec<SpanRecord> {
    (1..=calls).map(|id| call(id, id - 1, &[])).collect()
}

async fn tables(store: &Store) -> Vec<Json> {
    let mut rows = sql(store, "SELECT * FROM traces").await;
    rows.extend(sql(store, "SELECT * FROM spans ORDER BY span_id").await);
    rows.extend(sql(store, "SELECT * FROM scores ORDER BY span_id, name").await);
    rows
}

async fn total(store: &Store, by: &str) -> Money {
    let reader = store.reader(owner()).await.unwrap();
    let bill = reader.bill(&[by.to_owned()], &[], &[]).await.unwrap();
    assert_eq!(
        bill.rows
            .iter()
            .filter_map(|row| row.cost_usd)
            .sum::<Money>(),
        bill.total_usd
    );
    bill.total_usd
}

fn dollars(amount: &str) -> Money {
    amount.parse().unwrap()
}

#[tokio::test]
async fn every_call_is_billed_once_in_any_order() {
    let in_order = agent_run();
    let reversed: Vec<_> = in_order.iter().rev().cloned().collect();
    let mut shuffled = [&in_order[..], &in_order[..100]].concat();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);

    let mut expected = None;
    for (spans, at_once) in [(in_order, 2000), (reversed, 401), (shuffled, 261)] {
        let site = Site::new().await;
        let store = site.open().await;
        deliver(&store, &spans, at_once).await;
        store.compact().await.unwrap();
        assert_eq!(total(&store, "agent").await, dollars("0.126"));
        assert_eq!(
            sql(
                &store,
                "SELECT name, span_count, model_calls, tenant FROM traces"
            )
            .await,
            [
                json!({ "name": "step 1000000", "span_count": 1201, "model_calls": 600, "tenant": "acme" })
            ]
        );
        assert_eq!(
            sql(
                &store,
                "SELECT agent, user_id, count(*) AS spans FROM spans GROUP BY 1, 2"
            )
            .await,
            [json!({ "agent": "planner", "user_id": "u-1", "spans": 1201 })]
        );
        let reader = store.reader(owner()).await.unwrap();
        let scores = reader.scores(&[], None).await.unwrap().scores;
        assert_eq!(
            (scores[0].name.as_str(), scores[0].traces, scores[0].mean),
            ("quality", 1, Some(0.75))
        );

        let tables = tables(&store).await;
        let expected: &Vec<Json> = expected.get_or_insert_with(|| tables.clone());
        assert_eq!(tables.len(), expected.len());
        tables
            .iter()
            .zip(expected)
            .for_each(|(row, expected)| assert_eq!(row, expected));
    }
}

#[tokio::test]
async fn calls_without_counts_are_paid_by_a_late_sum() {
    let site = Site::new().await;
    let store = site.open().await;
    let silent = [
        ("gen_ai.operation.name", "chat"),
        ("gen_ai.request.model", "gpt-4o-mini"),
    ];
    let spans: Vec<_> = (1..=1200)
        .map(|id| timed(id, ROOT, [id, id + 1], &silent))
        .collect();
    deliver(&store, &spans, 600).await;
    deliver(&store, &agent_run()[1200..], 1).await;
    assert_eq!(total(&store, "model").await, dollars("0.126"));
    assert_eq!(
        sql(&store, "SELECT model_calls, unpriced_calls FROM traces").await,
        [json!({ "model_calls": 1200, "unpriced_calls": 0 })]
    );
}

#[tokio::test]
async fn one_more_span_rewrites_only_a_few() {
    let site = Site::new().await;
    let store = site.open().await;
    let spans = leaked_chain(2003);
    deliver(&store, &spans[..2000], 2000).await;
    for span in spans[2000..].chunks(1).chain([&spans[700..701]]) {
        let before = store.status().await.unwrap().spans;
        deliver(&store, span, 1).await;
        assert!(store.status().await.unwrap().spans - before < 160);
    }
    assert_eq!(total(&store, "name").await, dollars("0.42063"));

    let expected: Vec<_> = (1..=2003).map(|id| format!("Question {id}?")).collect();
    assert_eq!(questions(&store).await, expected);
    assert_eq!(found(&store, "Question 700?").await, 1);
    assert_eq!(found(&store, "Question").await, 1);
    let reader = store.reader(owner()).await.unwrap();
    let page = tellwhy_store::Page {
        limit: 10,
        ..Default::default()
    };
    let listed = reader
        .traces(&["name=step 700".parse().unwrap()], page)
        .await
        .unwrap();
    assert_eq!(listed.traces[0].question.as_deref(), Some("Question 1?"));

    for (format, each) in [
        (ExportFormat::Otlp, "\"spanId\""),
        (ExportFormat::JsonLines("spans"), "\"span_id\""),
    ] {
        let mut export = store
            .reader(owner())
            .await
            .unwrap()
            .export(&[], format)
            .await
            .unwrap();
        let mut spans = 0;
        while let Some(page) = export.next().await.unwrap() {
            spans += String::from_utf8(page).unwrap().matches(each).count();
        }
        assert_eq!(spans, 2003);
    }
}

#[tokio::test]
async fn a_stored_part_changes_its_cost_only_by_reprice() {
    let site = Site::new().await;
    let store = site.open().await;
    let spans = agent_run();
    deliver(&store, &spans[..1200], 1200).await;
    let admin = store.admin(owner());
    admin
        .set_prices(PriceSource::File, Some(HALF_PRICE), None)
        .await
        .unwrap();
    deliver(&store, &spans[1200..], 1).await;
    assert_eq!(total(&store, "model").await, dollars("0.126"));
    assert_eq!(
        admin.reprice().await.unwrap().change_usd,
        dollars("0.063") - dollars("0.126")
    );
    assert_eq!(total(&store, "model").await, dollars("0.063"));
}

const HALF_PRICE: &str = "[[discount]]\nprovider = \"openai\"\npercent = 50\n";

#[tokio::test]
async fn a_late_root_decides_for_every_part() {
    let site = Site::new().await;
    let store = site.open().await;
    deliver(&store, &agent_run(), 600).await;
    let acme = Caller {
        tenant: Some("acme".into()),
        role: Role::Text,
        ..owner()
    };
    let other = Caller {
        tenant: Some("other".into()),
        ..acme.clone()
    };
    let counts = "SELECT (SELECT count(*) FROM spans) AS spans, (SELECT count(*) FROM scores WHERE name = 'quality') AS scores";
    assert_eq!(
        sql_as(&store, acme, counts).await,
        [json!({ "spans": 1201, "scores": 200 })]
    );
    assert_eq!(
        sql_as(&store, other, counts).await,
        [json!({ "spans": 0, "scores": 0 })]
    );

    deliver(
        &store,
        &[timed(ROOT + 1, ROOT, WHOLE_TIME, &[("capture", "hashes")])],
        1,
    )
    .await;
    let stored = store
        .reader(owner())
        .await
        .unwrap()
        .trace(&TRACE.to_string())
        .await
        .unwrap();
    assert_eq!(
        (stored.text, stored.trace.spans.len()),
        (TextState::NotCaptured, 1202)
    );
    assert_eq!(found(&store, "Question").await, 0);

    let erased = store
        .admin(owner())
        .erase(Subject::User("u-1".into()), false)
        .await
        .unwrap();
    assert_eq!((erased.traces, store.status().await.unwrap().spans), (1, 0));
}

#[tokio::test]
async fn erasing_one_tenant_leaves_the_other_in_every_part() {
    let site = Site::new().await;
    let store = site.open().await;
    let spans: Vec<_> = (1..=1200)
        .map(|id| call(id, 0, &[("tenant_id", ["even", "odd"][id as usize % 2])]))
        .collect();
    deliver(&store, &spans, 1200).await;
    store
        .admin(owner())
        .erase(Subject::Tenant("odd".into()), false)
        .await
        .unwrap();
    let expected: Vec<_> = (1..=600)
        .map(|half| format!("Question {}?", half * 2))
        .collect();
    assert_eq!(questions(&store).await, expected);
    assert_eq!(total(&store, "model").await, dollars("0.252"));
}

#[tokio::test]
async fn old_parts_expire_and_the_sums_follow() {
    let site = Site::new().await;
    let store = site.open().await;
    let days = json!({ "text_days": 30, "metadata_days": 90 });
    store
        .admin(owner())
        .change_settings(&days, false)
        .await
        .unwrap();
    let spans = leaked_chain(1210);
    deliver(&store, &spans[..1200], 1200).await;
    site.pass_days(80);
    deliver(&store, &spans[1200..], 10).await;
    let latest: Vec<_> = (1201..=1210).map(|id| format!("Question {id}?")).collect();
    assert_eq!(questions(&store).await, latest);

    for _ in 0..3 {
        site.pass_days(5);
        store.expire().await.unwrap();
    }
    assert_eq!(total(&store, "model").await, dollars("0.0021"));
    assert_eq!(
        sql(&store, "SELECT span_count FROM traces").await,
        [json!({ "span_count": 10 })]
    );
    keep_for_ever(&store).await;
    assert_eq!(questions(&store).await, latest);
}

#[tokio::test]
async fn attributes_and_a_diagnosis_cover_every_part() {
    let site = Site::new().await;
    let store = site.open().await;
    deliver(&store, &leaked_chain(1300), 650).await;
    let models = sql(&store, "SELECT DISTINCT attributes['gen_ai.request.model'] AS model FROM spans WHERE trace_id > '0'").await;
    assert_eq!(models, [json!({ "model": "gpt-4o-mini" })]);
    let reader = store.reader(owner()).await.unwrap();
    let sample = reader
        .observe([&[], &[]], &[], 10, &Default::default())
        .await
        .unwrap();
    let diagnosis =
        tellwhy_diagnose::diagnose(sample, &Default::default(), tellwhy_diagnose::Looks::Once);
    assert_eq!(
        diagnosis.cost.unwrap().baseline_usd,
        total(&store, "model").await
    );
}
