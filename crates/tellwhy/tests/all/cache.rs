//! `cache`

use serde_json::{Value as Json, json};

use crate::support::{Tellwhy, assert_has, assert_says, chat};

/// Eleven calls of 2,000 tokens. Reading all of ten from the cache would save 10 × 2,000 × $0.075 a
/// million, $0.0015.
fn calls(system: impl Fn(u32, &str) -> String, cached: u64) -> Tellwhy {
    let rules = "Follow the handbook in all things. ".repeat(200);
    Tellwhy::with((10..=20).map(|trace| {
        let call = chat(trace, 1, 2000, 10).asks(&[
            ("system", &system(trace, &rules)),
            ("user", &format!("Q{trace}")),
        ]);
        call.with(json!({ "gen_ai.usage.cache_read.input_tokens": cached }))
    }))
}

fn dollars(amount: &Json) -> f64 {
    amount.as_str().unwrap().parse().unwrap()
}

#[test]
fn a_block_that_varies_ahead_of_steady_ones_is_named() {
    let tellwhy = calls(
        |minute, rules| format!("You help.\n\nIt is 12:{minute}.\n\n{rules}"),
        0,
    );
    let group = tellwhy.json(&["cache"])["groups"][0].take();
    assert_has(
        &group,
        json!({ "calls": 11, "hit_rate": 0.0, "unused_usd": "0" }),
    );
    assert_has(
        &group["breaker"],
        json!({ "position": 2, "source": "system", "share_of_calls": 1.0, "excerpts": ["It is 12:19.", "It is 12:20."] }),
    );
    assert!(
        (0.00148..0.0015).contains(&dollars(&group["saving_usd"])),
        "{group}"
    );
    assert_says(
        &tellwhy.ok(&["cache"]),
        "Block 2 (system) breaks the shared prefix",
    );
}

#[test]
fn so_is_one_word_that_varies_inside_a_long_block() {
    let group =
        calls(|minute, rules| format!("It is 12:{minute}. {rules}"), 0).json(&["cache"])["groups"]
            [0]
        .take();
    assert_eq!(group["breaker"]["position"], 1);
    assert!(
        (0.00148..0.0015).contains(&dollars(&group["saving_usd"])),
        "{group}"
    );
}

#[test]
fn a_shared_prefix_saves_only_what_is_not_cached_yet() {
    let steady = |_, rules: &str| rules.to_owned();
    let unused = calls(steady, 0).json(&["cache"]);
    let used = calls(steady, 1999).json(&["cache"]);
    assert!(
        (0.00149..0.0015).contains(&dollars(&unused["groups"][0]["unused_usd"])),
        "{unused}"
    );
    assert_has(&used, json!({ "hit_rate": 0.9995, "saving_usd": "0" }));
    assert!(unused["groups"][0]["breaker"].is_null());
}
