//! The same records give the same tables, in any order, batching or number of repeats.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tellwhy_model::Records;

use crate::{Site, accept, contents, traffic};

/// What happens after a record is added to the request.
#[derive(Clone, Copy, Debug)]
enum Then {
    Nothing,
    Send,
    Settle,
    Compact,
    Restart,
}

fn delivery() -> impl Strategy<Value = (Vec<Records>, Vec<(Records, Then)>)> {
    traffic::records().prop_flat_map(|records| {
        let repeats = prop::sample::subsequence(records.clone(), 0..4);
        let shuffled = (Just(records.clone()), repeats)
            .prop_map(|(all, again)| [all, again].concat())
            .prop_shuffle();
        let steps = prop::sample::select(&[
            Then::Nothing,
            Then::Send,
            Then::Settle,
            Then::Settle,
            Then::Settle,
            Then::Compact,
            Then::Restart,
        ]);
        (
            Just(records),
            (shuffled, prop::collection::vec(steps, 20))
                .prop_map(|(records, steps)| records.into_iter().zip(steps).collect()),
        )
    })
}

async fn deliver(steps: Vec<(Records, Then)>) -> Vec<String> {
    let site = Site::new().await;
    let mut store = site.open().await;
    let mut request = Records::default();
    for (records, then) in steps {
        request.append(records);
        if !matches!(then, Then::Nothing) {
            accept(&store, std::mem::take(&mut request)).await;
        }
        match then {
            Then::Settle => store.settle_all().await.unwrap(),
            Then::Compact => _ = store.compact().await.unwrap(),
            Then::Restart => {
                store.close().await.unwrap();
                drop(store);
                store = site.open().await;
            }
            Then::Nothing | Then::Send => {}
        }
    }
    accept(&store, request).await;
    contents(&store).await
}

#[tokio::test]
async fn twins_are_found_however_far_apart_the_calls_of_one_request_are() {
    // Each of nine calls is reported twice. They lie seconds to years apart.
    let reports = |scope: u8| {
        (1..10_u8).map(move |call| {
            let mut records = traffic::span(call + 10 * scope, 1, 0, [3, 0, scope, 0]);
            let span = &mut records.spans[0];
            let later = 8_u64.pow(call.into()) * 1_000_000_000;
            span.start += later;
            span.end += later;
            (
                records,
                if call == 9 && scope == 0 {
                    Then::Settle
                } else {
                    Then::Nothing
                },
            )
        })
    };
    let at_once = deliver(
        reports(0)
            .chain(reports(1))
            .map(|(records, _)| (records, Then::Nothing))
            .collect(),
    )
    .await;
    assert_eq!(
        at_once
            .iter()
            .filter(|row| row.contains(r#""model_call":true"#))
            .count(),
        9
    );
    assert_eq!(
        deliver(reports(0).chain(reports(1)).collect()).await,
        at_once
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 60, ..ProptestConfig::default() })]

    #[test]
    fn delivery_makes_no_difference((records, steps) in delivery()) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let at_once = runtime.block_on(deliver(records.into_iter().map(|record| (record, Then::Nothing)).collect()));
        let bit_by_bit = runtime.block_on(deliver(steps));
        prop_assert_eq!(at_once.len(), bit_by_bit.len());
        for (expected, got) in at_once.iter().zip(&bit_by_bit) {
            prop_assert_eq!(expected, got);
        }
    }
}
