//! `bill` and `outliers`.

use serde_json::{Value as Json, json};
use tellwhy_model::Money;

use crate::support::{Tellwhy, assert_has, assert_says, chat, each, span, trace_id};

const DAY: u64 = 86_400_000;

fn shop() -> Tellwhy {
    let root = |trace, attributes: Json| span(trace, 1, "request").with(attributes);
    let document = "Refunds take five working days.";
    let tool = json!({ "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "search", "attempt_cost": 0.01 });
    let conversation = [
        ("system", "Be brief."),
        ("user", "Hello"),
        ("assistant", "Hi"),
        ("user", &format!("{document}\n\nWhen?")),
        ("tool", "ok"),
    ];
    Tellwhy::with([
        root(1, json!({ "feature": "search", "user.id": "u1", "feature_flags": { "fast": true }, "outcome": true })),
        span(1, 2, "retrieval.query")
            .with(json!({ "top_k": 8, "gen_ai.retrieval.documents": [{ "id": "d", "content": document }] })),
        span(1, 3, "retrieval.rank"),
        chat(1, 4, 1001, 100).asks(&conversation).with(json!({ "gen_ai.usage.cache_read.input_tokens": 7 })),
        root(
            2,
            json!({ "feature": "chat", "user.id": "u2", "outcome": false, "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "planner" }),
        ),
        chat(2, 2, 1000, 100).with(json!({ "retry_count": 0 })),
        chat(2, 3, 1000, 200).with(json!({ "retry_count": 1 })),
        span(2, 4, "search").with(tool),
        chat(3, 1, 2000, 0).at(DAY, DAY + 1).with(json!({ "feature": "chat", "outcome": true })),
    ])
}

#[test]
fn every_breakdown_sums_to_the_total() {
    let tellwhy = shop();
    let _server = tellwhy.serve();
    let total = tellwhy.sql("SELECT sum(cost_usd) AS usd FROM spans")[0]["usd"].take();
    assert_eq!(total, "0.010989625");
    let groupings = "feature user_id session_id flag.fast model provider day week source source,feature agent agent_run tool retrieval_depth reranked turns wasted";
    for by in groupings.split(' ') {
        let bill = tellwhy.json(&["bill", "--by", by]);
        let costs: Vec<Money> = serde_json::from_value(each(&bill["rows"], "cost_usd")).unwrap();
        assert_eq!(
            (json!(costs.into_iter().sum::<Money>()), &bill["total_usd"]),
            (total.clone(), &total),
            "{by}"
        );
    }
}

#[test]
fn the_sums_of_traces_are_those_of_their_spans() {
    let tellwhy = shop();
    let unknown = json!({ "gen_ai.request.model": "ours", "gen_ai.response.model": "ours", "feature": "draft" });
    tellwhy.import([
        span(4, 1, "nothing billed").with(json!({ "feature": "idle" })),
        chat(5, 1, 10, 1).with(unknown),
        chat(6, 1, 0, 0)
            .without_counts()
            .asks(&[("user", "Hello")])
            .with(json!({ "feature": "draft" })),
    ]);
    let _server = tellwhy.serve();
    for filter in ["since=2026-01-01", "kind=tool", "feature!=chat"] {
        // All are of one month, and a month is a span's.
        let [of_traces, mut of_spans] = ["feature", "feature,month"]
            .map(|by| tellwhy.json(&["bill", "--by", by, "--where", filter])["rows"].take());
        of_spans
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|row| _ = row.as_object_mut().unwrap().remove("month"));
        assert_eq!(of_traces, of_spans, "{filter}");
    }
    assert_has(
        &tellwhy.json(&["bill"])["total"],
        json!({ "traces": 5, "unpriced_calls": 1, "estimated_calls": 1 }),
    );
}

#[test]
fn rows_answer_who_spent_what() {
    let tellwhy = shop();
    let rows = |by: &str| tellwhy.json(&["bill", "--by", by])["rows"].take();
    // The tool is charged to the feature that called it, and the failed trace is in the cost of the
    // one success.
    assert_has(
        &rows("feature")[0],
        json!({ "feature": "chat", "cost_usd": "0.01078", "wasted_usd": "0.00021", "cost_per_outcome_usd": "0.01078" }),
    );
    assert_has(
        &rows("agent")[0],
        json!({ "agent": "planner", "cost_usd": "0.01048", "model_calls": 2 }),
    );
    assert_has(
        &rows("retrieval_depth,reranked,turns,flag.fast")[1],
        json!({ "retrieval_depth": 8, "reranked": true, "turns": 2, "flag.fast": "true" }),
    );
    assert_eq!(
        each(&rows("day"), "day"),
        json!(["2026-03-02", "2026-03-03"])
    );
    let sources =
        tellwhy.json(&["bill", "--by", "source", "--where", "feature=search"])["rows"].take();
    assert_eq!(
        each(&sources, "source"),
        json!(["retrieved", "answer", "system", "history", "user", "tool"])
    );
    assert_has(
        &sources[1],
        json!({ "output_tokens": 100, "cost_usd": "0.00006" }),
    );
}

#[test]
fn as_a_table_and_as_csv() {
    let tellwhy = shop();
    insta::assert_snapshot!(
        tellwhy.ok(&["bill", "--by", "feature,user_id"])
            + &tellwhy.ok(&["bill", "--by", "feature", "--csv"])
    );
    assert_says(
        &tellwhy.fails(&["bill", "--by", "featrue"]),
        "did you mean `feature`?",
    );
    assert_has(
        &Tellwhy::new().json(&["bill", "--by", "source"]),
        json!({ "total_usd": "0", "rows": [] }),
    );
}

#[test]
fn outliers_are_dear_traces_and_runaway_contexts() {
    let usual = (1..=10).map(|trace| {
        chat(trace, 1, 1000 + u64::from(trace), 100).with(json!({ "feature": "chat" }))
    });
    let wordy = chat(11, 1, 1000, 9000).with(json!({ "feature": "chat" }));
    let report = chat(12, 1, 7000, 9000).with(json!({ "feature": "report" }));
    let growing = [
        span(13, 1, "agent"),
        chat(13, 2, 1000, 10),
        chat(13, 3, 9000, 10).asks(&[("user", "Go"), ("tool", "a long, long page")]),
    ];
    let tellwhy = Tellwhy::with(usual.chain([wordy, report]).chain(growing));
    let outliers = tellwhy.json(&["outliers"])["outliers"].take();
    assert_eq!(
        each(&outliers, "trace_id"),
        json!([trace_id(11), trace_id(13)])
    );
    assert_has(
        &outliers[0],
        json!({ "dear": true, "runaway": false, "median_cost_usd": "0.0002109", "mostly": "answer" }),
    );
    assert_has(
        &outliers[1],
        json!({ "dear": false, "runaway": true, "first_prompt_tokens": 1000, "largest_prompt_tokens": 9000, "mostly": "tool" }),
    );
    assert_says(&tellwhy.ok(&["outliers"]), "runaway context");
}
