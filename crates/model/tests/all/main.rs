//! Properties of the vocabulary.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tellwhy_model::canonical::canonical;
use tellwhy_model::{Condition, Money, Usage, json};

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_split_sums_to_its_whole(whole in 0..1_u64 << 60, weights in prop::collection::vec(1..1_u64 << 40, 1..20)) {
        prop_assert_eq!(Money(whole.into()).split(&weights).into_iter().sum::<Money>(), Money(whole.into()));
        prop_assert_eq!(Usage::split(whole, &weights).into_iter().sum::<u64>(), whole);
    }

    #[test]
    fn money_survives_being_written(amount in -(1_i128 << 80)..1 << 80) {
        prop_assert_eq!(Money(amount).to_string().parse(), Ok(Money(amount)));
    }

    #[test]
    fn whitespace_is_no_part_of_the_canonical_form(words in prop::collection::vec("[a-zé{}\\[\\]:,]{1,6}", 1..12), gap in "[ \t\r\n]{1,4}") {
        let plain = words.join(" ");
        let spaced = format!("{gap}{}{gap}", words.join(&gap));
        prop_assert_eq!(canonical(&plain), canonical(&spaced));
    }

    #[test]
    fn key_order_is_no_part_of_it_either(fields in prop::collection::btree_map("[a-z]{1,4}", "\\PC{0,8}", 1..6)) {
        let forwards: serde_json::Value = fields.clone().into_iter().collect();
        let backwards: serde_json::Value = fields.into_iter().rev().collect();
        let compact = format!("Use {forwards}.");
        let indented = format!("Use {backwards:#}.");
        prop_assert_eq!(canonical(&compact), canonical(&indented));
    }

    #[test]
    fn json_cut_anywhere_keeps_its_first_field(rest in "\\PC{0,30}", cut in 0..80_usize) {
        let text = serde_json::json!({ "first": 1, "rest": [rest, { "deep": true }] }).to_string();
        let kept = &text[..text.floor_char_boundary("{\"first\":1,".len() + cut)];
        prop_assert_eq!(json::parse_truncated(kept).map(|value| value["first"].clone()), Some(1.into()));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn alternatives_keep_their_values_when_written_and_read(values in prop::collection::vec(r#"( or |[a",()=\\é ]){0,6}"#, 1..4)) {
        let alternatives = values.iter().map(|value| Condition::equal("attr.note", value)).collect();
        let condition = Condition { alternatives, ..Condition::equal("", "") };
        prop_assert_eq!(condition.to_string().parse::<Condition>().unwrap(), condition);
    }
}
