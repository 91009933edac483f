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
