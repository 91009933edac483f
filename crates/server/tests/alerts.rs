//! When alerts fire and resolve, by a clock that the test sets.

#![allow(clippy::unwrap_used, clippy::panic)]

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use serde_json::{Value as Json, json};
use tellwhy_api::AlertKind;
use tellwhy_model::{Attributes, Records, SpanId, SpanRecord, Time, TimeSource, TraceId};
use tellwhy_server::{App, Settings};
use tellwhy_store::{Caller, Folder, Opened, Options, ProjectId, Store};
use tempfile::TempDir;

const MINUTE: i64 = 60_000_000_000;
const DAY: i64 = 24 * 60;

struct Watched {
    app: App,
    store: Store,
    now: Arc<AtomicI64>,
    _folder: TempDir,
}

fn owner() -> Caller {
    Caller::admin(ProjectId::DEFAULT, "owner")
}

impl Watched {
    async fn since(time: &str, alerts: Json) -> Self {
        let now = Arc::new(AtomicI64::new(Time::parse_utc(time).unwrap().0));
        let clock = now.clone();
        let time = TimeSource::new(move || Time(clock.load(Ordering::Relaxed)));
        let folder = TempDir::new().unwrap();
        let Opened::Held(held) = Folder::open(folder.path()).unwrap() else {
            panic!("a new folder is in use");
        };
        let store = Store::open(
            held,
            Options {
                time,
                ..Options::default()
            },
        )
        .await
        .unwrap();
        store
            .admin(owner())
            .change_settings(&json!({ "alerts": alerts }), false)
            .await
            .unwrap();
        Self {
            app: App::new(store.clone(), Settings::default()).unwrap(),
            store,
            now,
            _folder: folder,
        }
    }

    fn wait(&self, minutes: i64) {
        self.now.fetch_add(minutes * MINUTE, Ordering::Relaxed);
    }

    /// A call that has just been made, and costs $0.15 for each million tokens.
    async fn call(&self, trace: u8, parent: Option<SpanId>, millions: u64) {
        let entries = [
            ("gen_ai.operation.name", "chat".to_owned()),
            ("gen_ai.request.model", "gpt-4o-mini".to_owned()),
            (
                "gen_ai.usage.input_tokens",
                (millions * 1_000_000).to_string(),
            ),
        ];
        let now = self.store.now().0 as u64;
        let span = SpanRecord {
            trace_id: TraceId([trace; 16]),
            span_id: SpanId([1; 8]),
            parent_span_id: parent,
            start: now - 2,
            end: now - 1,
            attributes: Attributes::new(
                entries
                    .map(|(key, value)| (key.to_owned(), value.as_str().into()))
                    .into(),
            ),
            ..SpanRecord::default()
        };
        self.store
            .accept(
                &owner(),
                Records {
                    spans: vec![span],
                    logs: Vec::new(),
                },
            )
            .await
            .unwrap();
    }

    /// Each is a trace of one span: how many minutes ago it was, and its attributes.
    async fn send(&self, traces: impl IntoIterator<Item = (i64, Json)>) {
        let spans = traces.into_iter().map(|(minutes_ago, attributes)| {
            let start = (self.store.now().0 - minutes_ago * MINUTE) as u64;
            let entries = attributes.as_object().unwrap().iter().map(|(key, value)| {
                (
                    key.clone(),
                    value
                        .as_f64()
                        .map_or_else(|| value.as_str().unwrap().into(), Into::into),
                )
            });
            SpanRecord {
                trace_id: TraceId(fastrand::u128(1..).to_be_bytes()),
                span_id: SpanId([1; 8]),
                start: start - 2,
                end: start - 1,
                attributes: Attributes::new(entries.collect()),
                ..SpanRecord::default()
            }
        });
        let records = Records {
            spans: spans.collect(),
            logs: Vec::new(),
        };
        self.store.accept(&owner(), records).await.unwrap();
    }

    async fn summaries(&self) -> Vec<String> {
        let open = self
            .store
            .reader(owner())
            .await
            .unwrap()
            .open_alerts()
            .await
            .unwrap();
        open.into_iter().map(|alert| alert.summary).collect()
    }

    async fn change(&self, patch: Json) {
        self.store
            .admin(owner())
            .change_settings(&patch, false)
            .await
            .unwrap();
    }

    async fn open_alerts(&self) -> Vec<AlertKind> {
        self.store.settle_all().await.unwrap();
        self.app.check_alerts(ProjectId::DEFAULT).await.unwrap();
        let open = self
            .store
            .reader(owner())
            .await
            .unwrap()
            .open_alerts()
            .await
            .unwrap();
        open.iter().map(|alert| alert.kind).collect()
    }
}

#[tokio::test]
async fn a_daily_budget_is_counted_from_midnight() {
    let watched = Watched::since("2026-03-02T23:00", json!({ "daily_usd": 0.5 })).await;
    watched.call(1, None, 3).await;
    assert_eq!(watched.open_alerts().await, []);
    watched.call(2, None, 1).await;
    assert_eq!(watched.open_alerts().await, [AlertKind::Budget]);

    watched.wait(59);
    assert_eq!(watched.open_alerts().await, [AlertKind::Budget]);
    watched.wait(2);
    watched.call(3, None, 3).await;
    assert_eq!(watched.open_alerts().await, []);
    watched.call(4, None, 1).await;
    assert_eq!(watched.open_alerts().await, [AlertKind::Budget]);
}

#[tokio::test]
async fn a_burst_of_spending_needs_a_day_to_compare_with() {
    let watched = Watched::since("2026-03-02T08:00", json!({})).await;
    watched.call(1, None, 10).await;
    assert_eq!(watched.open_alerts().await, []);

    watched.wait(2 * DAY);
    watched.call(2, None, 15).await;
    assert_eq!(watched.open_alerts().await, []);
    watched.call(3, None, 15).await;
    assert_eq!(watched.open_alerts().await, [AlertKind::CostSpike]);
    watched.wait(61);
    assert_eq!(watched.open_alerts().await, []);
}

#[tokio::test]
async fn traces_are_hung_only_after_their_time() {
    let watched = Watched::since("2026-03-02T08:00", json!({ "hung_traces": 3 })).await;
    watched.call(1, None, 0).await;
    for trace in 2..5 {
        watched.call(trace, Some(SpanId([9; 8])), 0).await;
    }
    watched.wait(9);
    assert_eq!(watched.open_alerts().await, []);
    watched.wait(2);
    assert_eq!(watched.open_alerts().await, [AlertKind::HungTraces]);
    watched.wait(61);
    assert_eq!(watched.open_alerts().await, []);
}

fn scored(mean: f64, number: i64) -> Json {
    json!({ "gen_ai.evaluation.name": "faithfulness", "gen_ai.evaluation.score.value": mean + 0.04 * (number % 5 - 2) as f64 })
}

#[tokio::test]
async fn a_fall_over_four_weeks_is_told_once_with_the_day_that_it_began() {
    let watched = Watched::since("2026-03-29T23:30", json!({})).await;
    let mean = |days_ago: i64| [0.51, 0.61, 0.66, 0.81][days_ago as usize / 7];
    let traces = (0..28).flat_map(|day| {
        (0..10).map(move |number| (day * DAY + 120 * number, scored(mean(day), number)))
    });
    watched.send(traces).await;
    assert_eq!(watched.open_alerts().await, [AlertKind::Drift]);
    assert_eq!(
        watched.summaries().await,
        ["Faithfulness has drifted from 0.81 to 0.51, beginning about 2026-03-09."]
    );

    let open = watched
        .store
        .reader(owner())
        .await
        .unwrap()
        .open_alerts()
        .await
        .unwrap();
    watched
        .store
        .admin(owner())
        .resolve(open[0].clone(), None)
        .await
        .unwrap();
    watched.wait(DAY);
    watched
        .send((0..10).map(|number| (120 * number, scored(0.45, number))))
        .await;
    assert_eq!(watched.open_alerts().await, []);
}

#[tokio::test]
async fn an_hour_that_is_poor_every_day_is_no_news() {
    for (yesterday, expected) in [(0.5, vec![]), (0.8, vec![AlertKind::QualityDrop])] {
        let watched = Watched::since("2026-03-03T12:00", json!({})).await;
        let hour = |minutes_ago: i64, mean| {
            (1..60).map(move |number| (minutes_ago + number, scored(mean, number)))
        };
        let rest_of_the_day = (0..300).map(|number| (70 + 4 * number, scored(0.8, number)));
        watched
            .send(
                hour(0, 0.5)
                    .chain(hour(DAY, yesterday))
                    .chain(rest_of_the_day),
            )
            .await;
        assert_eq!(watched.open_alerts().await, expected);
    }
}

#[tokio::test]
async fn silence_is_news_only_in_hours_that_usually_have_traffic() {
    let watched = Watched::since("2026-03-04T17:00", json!({})).await;
    let office_hours =
        (0..3).flat_map(|day| (0..160).map(move |number| (day * DAY + 3 * number, json!({}))));
    watched.send(office_hours).await;
    watched.wait(15 * 60);
    assert_eq!(watched.open_alerts().await, []);
    watched.wait(3 * 60);
    assert_eq!(watched.open_alerts().await, [AlertKind::TrafficStopped]);
    watched.send([(0, json!({}))]).await;
    assert_eq!(watched.open_alerts().await, []);
}

#[tokio::test]
async fn each_customer_has_a_budget_for_the_month_of_the_projects_zone() {
    let watched = Watched::since("2026-03-31T21:00", json!({})).await;
    let budgets = json!({ "metric": "cost_usd", "by": "tenant", "window": "month", "above": 1, "muted_until": "2026-03-31T21:10:00Z" });
    watched
        .change(json!({ "time_zone": "Europe/Berlin", "monitors": { "budgets": budgets } }))
        .await;
    let call = |tenant: &str, millions: f64| json!({ "gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4o-mini", "gen_ai.usage.input_tokens": millions * 1e6, "tenant_id": tenant });
    watched
        .send([
            (5, call("acme", 4.0)),
            (20 * DAY, call("acme", 4.0)),
            (5, call("rival", 4.0)),
            (40 * DAY, call("rival", 4.0)),
        ])
        .await;
    assert_eq!(watched.open_alerts().await, []);
    watched.wait(15);
    assert_eq!(watched.open_alerts().await, [AlertKind::Monitor]);
    assert_eq!(
        watched.summaries().await,
        ["budgets: cost_usd for tenant acme in 2026-03 is $1.20, over the ceiling of $1.00."]
    );
    watched.wait(50);
    assert_eq!(watched.open_alerts().await, []);
}

#[tokio::test]
async fn a_floor_notices_a_customer_who_has_fallen_silent() {
    let watched = Watched::since("2026-03-04T17:00", json!({})).await;
    watched
        .change(
            json!({ "monitors": { "alive": { "metric": "traces", "by": "tenant", "below": 1 } } }),
        )
        .await;
    watched
        .send([
            (5, json!({ "tenant_id": "acme" })),
            (200, json!({ "tenant_id": "rival" })),
        ])
        .await;
    assert_eq!(watched.open_alerts().await, [AlertKind::Monitor]);
    assert_eq!(
        watched.summaries().await,
        ["alive: traces for tenant rival over 1h is 0, under the floor of 1."]
    );
}
