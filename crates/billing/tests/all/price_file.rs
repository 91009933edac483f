use tellwhy_billing::Prices;
use tellwhy_model::{Call, Usage};

use crate::{TENTH, call, cost, cost_on};

fn prices(file: &str) -> Prices {
    Prices::new(None, Some(file)).unwrap()
}

#[test]
fn the_closest_entry_in_force_gives_the_price() {
    let prices = prices(
        r#"model = [
            { name = "own-*", input = 1, output = 1, cache_read = "0.10" },
            { name = "own-*", input = 2, output = 2, from = 2026-06-01 },
            { name = "Own-7B", region = "eu-*", input = 3, output = 3 },
            { name = "prod-chat", same_as = "gpt-4o-mini" },
        ]"#,
    );
    let own = call("vllm", "own-7b");
    assert_eq!(
        [
            cost_on("2026-05-31", &prices, &own, TENTH),
            cost_on("2026-06-01", &prices, &own, TENTH)
        ],
        ["0.2", "0.4"]
    );
    assert_eq!(
        cost(
            &prices,
            &own,
            Usage {
                cache_read: 100_000,
                ..TENTH
            }
        ),
        "0.11"
    );
    assert_eq!(
        cost(
            &prices,
            &Call {
                region: Some("eu-west-1".into()),
                ..own
            },
            TENTH
        ),
        "0.6"
    );
    assert_eq!(
        cost(&prices, &call("azure.ai.openai", "prod-chat"), TENTH),
        "0.075"
    );
}

#[test]
fn a_discount_applies_to_the_list_from_its_date() {
    let prices = prices("[[discount]]\nprovider = 'OpenAI'\npercent = '20%'\nfrom = '2026/03/01'");
    let on = |day, provider, model| cost_on(day, &prices, &call(provider, model), TENTH);
    assert_eq!(
        [
            on("2026-02-28", "openai", "gpt-4o"),
            on("2026-03-01", "", "gpt-4o"),
            on("2026-03-01", "anthropic", "claude-sonnet-4-5")
        ],
        ["1.25", "1", "1.8"]
    );
}

#[test]
fn a_discount_for_a_tier_prices_one_that_the_list_lacks() {
    let batch = Call {
        tier: Some("batch".into()),
        ..call("aws.bedrock", "amazon.nova-pro-v1:0")
    };
    assert_eq!(
        cost(&prices("[[discount]]\npercent = 10"), &batch, TENTH),
        "unpriced"
    );
    assert_eq!(
        cost(
            &prices("[[discount]]\ntier = 'batch'\npercent = 50"),
            &batch,
            TENTH
        ),
        "0.2"
    );
}

#[test]
fn a_mistake_is_named() {
    for (file, cause) in [
        ("[[model]]\nname = 'a'\ninptu = 1", "there is no `inptu`"),
        ("[[model]]\nname = 'a'\ninput = '0,15'", "with a point"),
        ("[[model]]\nname = 'a'\ninput = -1", "below zero"),
        ("[[model]]\nname = 'a'", "needs `input`"),
        (
            "[[tool]]\nname = 'a'\nper_call = 1\nfrom = '03/04/2026'",
            "year first",
        ),
        ("[[discount]]\npercent = 120", "-100 to 100"),
    ] {
        let error = Prices::new(None, Some(file)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
