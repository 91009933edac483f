use tellwhy_billing::Prices;
use tellwhy_model::{Call, Usage};

use crate::{TENTH, call, cost, cost_on};

#[test]
fn dated_prefixed_and_regional_names_find_their_price() {
    let cases = [
        ("openai", "gpt-4o-mini-2024-07-18", "0.075"),
        ("", "GPT-4o-mini", "0.075"),
        ("azure.ai.openai", "gpt-4o-mini", "0.075"),
        ("az.ai.openai", "gpt-4o-2024-08-06", "1.25"),
        ("litellm", "azure/gpt-4o-mini", "0.075"),
        ("openai", "openai/gpt-4o-mini", "0.075"),
        ("openrouter", "anthropic/claude-sonnet-4.5", "1.8"),
        ("openai", "anthropic/claude-sonnet-4.5", "1.8"),
        ("anthropic", "claude-sonnet-4-5-20250929", "1.8"),
        (
            "aws.bedrock",
            "global.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "1.8",
        ),
        (
            "aws.bedrock",
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "1.98",
        ),
        (
            "",
            "bedrock/eu.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "1.98",
        ),
        ("gcp.vertex_ai", "claude-sonnet-4-5@20250929", "1.8"),
        ("anthropic", "claude-sonnet-4-5@20250929", "1.8"),
        ("gcp.gemini", "models/gemini-2.5-flash", "0.28"),
        (
            "vertex_ai",
            "publishers/google/models/gemini-2.5-flash",
            "0.28",
        ),
        ("langchain", "gemini-2.5-flash", "0.28"),
        ("ollama", "gpt-4o-mini", "unpriced"),
        ("openai", "gpt-4o-mini-next", "unpriced"),
        ("anthropic", "claude-sonnet-9", "unpriced"),
        ("openai", "", "unpriced"),
    ];
    let wrong = cases.map(|(provider, model, expected)| {
        (
            provider,
            model,
            expected,
            cost(&Prices::default(), &call(provider, model), TENTH),
        )
    });
    assert_eq!(
        wrong
            .iter()
            .filter(|(.., expected, got)| expected != got)
            .collect::<Vec<_>>(),
        Vec::<&_>::new()
    );
}

#[test]
fn the_responses_model_comes_before_the_requests() {
    let deployment = Call {
        response_model: Some("gpt-4o-2024-08-06".into()),
        ..call("azure.ai.openai", "gpt-4o-mini")
    };
    assert_eq!(cost(&Prices::default(), &deployment, TENTH), "1.25");
}

#[test]
fn a_price_is_that_of_the_calls_date() {
    let on = |day| cost_on(day, &Prices::default(), &call("openai", "o3"), TENTH);
    assert_eq!([on("2025-05-01"), on("2025-07-01")], ["5", "1"]);
}

#[test]
fn tiers_audio_and_embeddings_have_their_own_rates() {
    let prices = Prices::default();
    let tier = |tier: &str, call: Call| {
        cost(
            &prices,
            &Call {
                tier: Some(tier.into()),
                ..call
            },
            TENTH,
        )
    };
    assert_eq!(tier("batch", call("anthropic", "claude-sonnet-4-5")), "0.9");
    assert_eq!(tier("batch", call("openai", "gpt-4o-mini")), "0.0375");
    assert_eq!(tier("priority", call("openai", "gpt-4o")), "2.125");
    assert_eq!(tier("flex", call("openai", "o4-mini")), "0.275");
    assert_eq!(tier("on_demand", call("openai", "gpt-4o-mini")), "0.075");
    assert_eq!(
        tier("batch", call("aws.bedrock", "amazon.nova-pro-v1:0")),
        "unpriced"
    );
    // Past 200,000 tokens of input, $2.50 and $15 a million in place of $1.25 and $10.
    assert_eq!(
        cost(&prices, &call("gcp.gemini", "gemini-2.5-pro"), TENTH),
        "1.125"
    );
    assert_eq!(
        cost(
            &prices,
            &call("gcp.gemini", "gemini-2.5-pro"),
            Usage {
                input: 300_000,
                ..TENTH
            }
        ),
        "2.25"
    );
    // Audio in is $1 a million, and text $0.30.
    assert_eq!(
        cost(
            &prices,
            &call("gcp.gemini", "gemini-2.5-flash"),
            Usage {
                input_audio: 50_000,
                ..TENTH
            }
        ),
        "0.315"
    );
    assert_eq!(
        cost(
            &prices,
            &call("", "text-embedding-3-large"),
            Usage { output: 0, ..TENTH }
        ),
        "0.013"
    );
}

#[test]
fn the_lists_version_is_the_one_that_is_built_in() {
    let (name, version) = Prices::default()
        .list_version()
        .split_once(' ')
        .map(|(a, b)| (a.to_owned(), b.to_owned()))
        .unwrap();
    assert!(
        include_str!("../../../../Cargo.lock")
            .contains(&format!("name = \"{name}\"\nversion = \"{version}\""))
    );
}
