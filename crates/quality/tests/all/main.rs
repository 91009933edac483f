use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tellwhy_model::TraceId;
use tellwhy_quality::{Labelled, Sampling, calibrate};

/// Scores in tenths, so that many are tied.
fn labelled() -> impl Strategy<Value = Vec<Labelled>> {
    let one = (any::<bool>(), 0..=10_u8, 1..10_u8).prop_map(|(truth, tenths, weight)| Labelled {
        truth,
        value: Some(f64::from(tenths) / 10.0),
        weight: weight.into(),
    });
    prop::collection::vec(one, 1..40)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_auc_is_the_share_of_pairs_that_the_good_trace_wins(traces in labelled()) {
        let mut won = 0.0;
        let mut all = 0.0;
        for good in traces.iter().filter(|trace| trace.truth) {
            for bad in traces.iter().filter(|trace| !trace.truth) {
                let points = if good.value == bad.value { 0.5 } else { f64::from(good.value > bad.value) };
                won += points * good.weight * bad.weight;
                all += good.weight * bad.weight;
            }
        }
        match calibrate(&traces).unwrap().auc {
            Some(auc) => prop_assert!((auc - won / all).abs() < 1e-9),
            None => prop_assert_eq!(all, 0.0),
        }
    }

    #[test]
    fn a_threshold_agrees_as_often_as_it_says(traces in labelled()) {
        let calibration = calibrate(&traces).unwrap();
        for at in [calibration.best, calibration.at_half] {
            let agreeing = traces.iter().filter(|trace| trace.truth == (trace.value >= Some(at.threshold)));
            let share = agreeing.map(|trace| trace.weight).sum::<f64>() / traces.iter().map(|trace| trace.weight).sum::<f64>();
            prop_assert!((at.agreement - share).abs() < 1e-9);
        }
    }

    #[test]
    fn a_larger_sample_holds_every_smaller_one(id: [u8; 16], rate in 0.0..1.0_f64, more in 0.0..1.0_f64, floor in 0..30_u64, stratum in 0..1000_u64) {
        let weight = |rate: f64| Sampling { rate, floor }.weight(TraceId(id), stratum);
        prop_assert!(weight(rate).is_none_or(|small| weight(rate + more).is_some_and(|large| large <= small)));
    }
}
