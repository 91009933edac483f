//! Each record, and its text, is kept from its own arrival. By default text is kept for 30 days.

use serde_json::json;
use tellwhy_store::Store;

use crate::traffic::{TRACE, call, of_spans, score};
use crate::{Site, accept, found, owner, sql};

/// The questions whose text can be read.
pub async fn questions(store: &Store) -> Vec<String> {
    store.settle_all().await.unwrap();
    let stored = store
        .reader(owner())
        .await
        .unwrap()
        .trace(&TRACE.to_string())
        .await
        .unwrap();
    let blocks = stored.trace.spans.iter().flat_map(|span| &span.input);
    let questions: Vec<_> = blocks
        .filter_map(|block| stored.pieces.text(&block.text))
        .map(str::to_owned)
        .collect();
    assert_eq!(
        format!("{:?}", stored.records).matches("Question").count(),
        questions.len()
    );
    questions
}

/// Makes all text that is still on the disk readable again.
pub async fn keep_for_ever(store: &Store) {
    let forever = json!({ "text_days": 9000, "metadata_days": 9000 });
    store
        .admin(owner())
        .change_settings(&forever, false)
        .await
        .unwrap();
}

#[tokio::test]
async fn a_late_span_keeps_its_text_for_its_own_time() {
    let site = Site::new().await;
    let store = site.open().await;
    accept(&store, of_spans([call(1, 0, &[])])).await;
    store.settle_all().await.unwrap();
    site.pass_days(20);
    accept(&store, of_spans([call(2, 0, &[])])).await;
    assert_eq!(questions(&store).await, ["Question 1?", "Question 2?"]);
    let before = sql(&store, "SELECT * FROM spans ORDER BY span_id").await;

    site.pass_days(15);
    assert_eq!(questions(&store).await, ["Question 2?"]);
    assert_eq!(found(&store, "Question 1").await, 0);
    store.expire().await.unwrap();
    assert_eq!(found(&store, "Question 2").await, 1);
    assert_eq!(
        sql(&store, "SELECT * FROM spans ORDER BY span_id").await,
        before
    );

    keep_for_ever(&store).await;
    assert_eq!(questions(&store).await, ["Question 2?"]);
}

#[tokio::test]
async fn a_span_has_its_text_though_its_trace_had_lost_all() {
    for is_off_the_disk in [false, true] {
        let site = Site::new().await;
        let store = site.open().await;
        accept(&store, of_spans([call(1, 0, &[])])).await;
        store.settle_all().await.unwrap();
        site.pass_days(31);
        if is_off_the_disk {
            store.expire().await.unwrap();
        }
        // The first is a retry, which brings nothing back.
        accept(&store, of_spans([call(1, 0, &[]), call(2, 0, &[])])).await;
        assert_eq!(questions(&store).await, ["Question 2?"]);
        assert_eq!(found(&store, "Question 2").await, 1);

        site.pass_days(31);
        assert_eq!(questions(&store).await, [""; 0]);
    }
}

#[tokio::test]
async fn an_old_span_is_forgotten_while_a_late_one_stays() {
    let site = Site::new().await;
    let store = site.open().await;
    let days = json!({ "text_days": 30, "metadata_days": 90 });
    store
        .admin(owner())
        .change_settings(&days, false)
        .await
        .unwrap();
    accept(&store, of_spans([call(1, 0, &[])])).await;
    store.settle_all().await.unwrap();
    site.pass_days(80);
    accept(&store, of_spans([call(2, 0, &[])])).await;
    store.settle_all().await.unwrap();

    site.pass_days(15);
    store.expire().await.unwrap();
    let left = sql(&store, "SELECT name, span_count, model_calls FROM traces").await;
    assert_eq!(
        left,
        [json!({ "name": "step 2", "span_count": 1, "model_calls": 1 })]
    );
    assert_eq!(questions(&store).await, ["Question 2?"]);

    site.pass_days(80);
    store.expire().await.unwrap();
    assert_eq!(store.status().await.unwrap().spans, 0);
}

#[tokio::test]
async fn scores_stand_as_they_were_once_their_ids_have_expired() {
    let site = Site::new().await;
    let store = site.open().await;
    accept(&store, of_spans([call(1, 0, &[])])).await;
    for (time, id, value) in [
        (1, "a", "0.2"),
        (2, "b", "0.9"),
        (3, "c", "0.2"),
        (4, "b", "0.9"),
    ] {
        let entries = [
            ("gen_ai.evaluation.name", "quality"),
            ("gen_ai.evaluation.score.value", value),
            ("score_id", id),
        ];
        accept(&store, score(time, &entries)).await;
    }
    let history = "SELECT value, status FROM scores WHERE name = 'quality' ORDER BY time";
    let before = sql(&store, history).await;
    assert_eq!(before[2..], [json!({ "value": 0.2, "status": "current" })]);

    site.pass_days(31);
    accept(&store, of_spans([call(2, 0, &[])])).await;
    assert_eq!(sql(&store, history).await, before);
}
