//! A cost is right, or says that it may not be.

use serde_json::{Value as Json, json};

use crate::support::*;

/// Of each call, in a trace of its own.
fn rows(calls: impl IntoIterator<Item = Json>) -> Json {
    let spans = (1..)
        .zip(calls)
        .map(|(trace, attributes)| chat(trace, 1, 1000, 100).with(attributes));
    Tellwhy::with(spans).sql("SELECT * FROM traces ORDER BY start_time")
}

#[test]
fn a_usage_key_that_is_not_understood_marks_the_cost() {
    let tellwhy = Tellwhy::with([
        chat(1, 1, 1000, 100).with(json!({ "gen_ai.usage.hologram_frames": 12 })),
        chat(2, 1, 1000, 100)
            .with(json!({ "gen_ai.usage.hologram_frames": 0, "gen_ai.usage.total_tokens": 1100 })),
    ]);
    assert_eq!(
        each(
            &tellwhy.sql("SELECT * FROM traces ORDER BY start_time"),
            "incomplete_calls"
        ),
        json!([1, 0])
    );
    assert_eq!(tellwhy.json(&["bill"])["total"]["incomplete_calls"], 1);
    assert_says(&tellwhy.ok(&["bill"]), "is incomplete (+?)");
    assert_says(
        &tellwhy.ok(&["doctor"]),
        "a count that tellwhy does not know",
    );
    assert_eq!(
        tellwhy.serve().get("/api/v1/series").json()["total"]["incomplete_calls"],
        1
    );
}

#[test]
fn an_open_model_on_ones_own_server_has_no_vendors_price() {
    let served = |model: &str, address: &str, port: u32| json!({ "gen_ai.request.model": model, "server.address": address, "server.port": port });
    let rows = rows([
        served("gpt-oss-120b", "localhost", 8000),
        served("gpt-oss:20b", "10.1.2.3", 11434),
        served("deepseek-r1", "vllm.models.svc.cluster.local", 8000),
        json!({ "gen_ai.request.model": "meta-llama/Llama-3.3-70B-Instruct" }),
        served("gpt-4o-mini", "litellm.internal", 4000),
        served("gpt-4o-mini", "api.openai.com", 443),
    ]);
    assert_eq!(each(&rows, "unpriced_calls"), json!([1, 1, 1, 1, 0, 0]));
}

#[test]
fn a_librarys_guess_gives_way_to_what_is_known() {
    let openlit = |trace, more: Json| {
        chat(trace, 1, 2000, 100)
            .scope("openlit.instrumentation.openai")
            .with(json!({ "gen_ai.usage.cost": 0.5 }))
            .with(more)
    };
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&[
        "prices",
        "set",
        &tellwhy.file(
            "prices.toml",
            "[[model]]\nname = 'gpt-4o'\ninput = 1\noutput = 1",
        ),
    ]);
    tellwhy.import([
        openlit(1, json!({})),
        openlit(2, json!({ "gen_ai.usage.cache_read.input_tokens": 1000 })),
        openlit(3, json!({ "gen_ai.request.model": "gpt-4o" })),
        openlit(4, json!({ "gen_ai.request.model": "deepseek-r1:8b" })),
    ]);
    assert_eq!(
        json!([1, 2, 3, 4].map(|trace| tellwhy.trace(trace)["cost_usd"].take())),
        json!(["0.5", "0.000285", "0.0021", null])
    );
}

#[test]
fn a_library_that_leaves_out_the_cache_gives_an_upper_bound() {
    let tellwhy = Tellwhy::with([
        chat(1, 1, 2000, 100).scope("opentelemetry.instrumentation.openai_v2"),
        chat(2, 1, 2000, 100),
    ]);
    assert_eq!(
        each(
            &tellwhy.sql("SELECT * FROM traces ORDER BY start_time"),
            "upper_bound_calls"
        ),
        json!([1, 0])
    );
    assert_says(&tellwhy.ok(&["bill"]), "is an upper bound (≤)");
}

#[test]
fn a_call_that_timed_out_may_have_been_billed() {
    let failed = |trace, message| chat(trace, 1, 0, 0).without_counts().failed(message);
    let tellwhy = Tellwhy::with([
        failed(1, "Request timed out."),
        failed(2, "429 Too Many Requests"),
    ]);
    assert_eq!(
        each(
            &tellwhy.sql("SELECT * FROM traces ORDER BY start_time"),
            "incomplete_calls"
        ),
        json!([1, 0])
    );
}

#[test]
fn money_belongs_to_the_time_of_its_call() {
    const DAY: u64 = 86_400;
    let tellwhy = Tellwhy::with([
        span(1, 1, "long job").ago(3 * DAY),
        chat(1, 2, 1000, 100).ago(3 * DAY - 60),
        chat(1, 3, 10_000_000, 0).ago(1),
    ]);
    let total = |filter: &str| tellwhy.json(&["bill", "--where", filter])["total_usd"].take();
    assert_eq!(
        [total("since=1d"), total("until=1d"), total("since=4d")],
        ["1.5", "0.00021", "1.50021"]
    );
    assert_eq!(
        tellwhy.json(&["bill", "--by", "day"])["rows"]
            .as_array()
            .unwrap()
            .len(),
        2
    );

    tellwhy.ok(&["settings", "alerts.every_seconds=0.1", "alerts.daily_usd=1"]);
    let _server = tellwhy.serve();
    eventually(|| tellwhy.ok(&["alerts"]).contains("daily budget"));
}

#[test]
fn cache_writes_of_an_unknown_lifetime_mark_the_cost() {
    let written = |trace, scope| {
        chat(trace, 1, 3000, 100).scope(scope).with(json!({
            "gen_ai.provider.name": "anthropic",
            "gen_ai.request.model": "claude-sonnet-4-5",
            "gen_ai.usage.cache_creation.input_tokens": 2000,
        }))
    };
    let tellwhy = Tellwhy::with([
        written(1, "openlit.instrumentation.anthropic"),
        written(2, "strands.telemetry.tracer"),
    ]);
    assert_eq!(tellwhy.json(&["bill"])["total"]["incomplete_calls"], 2);
}
