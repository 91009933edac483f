//! Text that expires, is not captured or is erased leaves the disk. What needs no text goes on
//! working.

use serde_json::json;

use crate::support::*;

/// More than a pack with only short texts can hold.
const BULK: u64 = 10_000;

fn bulky(trace: u32, tenant: &str, user: &str) -> [Span; 2] {
    let question = format!("question {trace}\n\n{}", noise(trace.into(), 20_000));
    let call = chat(trace, 2, 1000, 100).asks(&[("system", "Be brief."), ("user", &question)]);
    [
        span(trace, 1, "ask").with(json!({ "tenant_id": tenant, "user.id": user })),
        call,
    ]
}

fn texts(tellwhy: &Tellwhy) -> serde_json::Value {
    each(&tellwhy.json(&["traces"])["traces"], "text")
}

#[test]
fn after_text_expires_the_bill_and_the_diff_still_work() {
    let tellwhy = Tellwhy::with([bulky(1, "acme", "u1"), bulky(2, "acme", "u2")].concat());
    let bill = tellwhy.json(&["bill", "--by", "source"]);
    let hashes = tellwhy.sql("SELECT * FROM spans ORDER BY start_time");
    tellwhy.ok(&["settings", "--yes", "text_days=0"]);

    assert_says(&tellwhy.ok(&["trace", &trace_id(1)]), "text expired");
    assert!(!tellwhy.trace(1).to_string().contains("Be brief"));
    assert_eq!(
        tellwhy.json(&["traces", "--search", "question"])["traces"],
        json!([])
    );
    eventually(|| tellwhy.run(&["traces"]).code == 0 && text_bytes(&tellwhy.data()) < 100);
    assert_eq!(tellwhy.json(&["bill", "--by", "source"]), bill);
    assert_eq!(
        tellwhy.sql("SELECT * FROM spans ORDER BY start_time"),
        hashes
    );
    assert_has(
        &tellwhy.json(&["diff", &trace_id(1), &trace_id(2)]),
        json!({ "identical": false, "unchanged_blocks": 1 }),
    );

    // A longer retention brings nothing back, and a late span or a new price does no harm.
    tellwhy.ok(&["settings", "text_days=30"]);
    tellwhy.import([chat(1, 3, 1000, 100).asks(&[("user", "late")])]);
    assert_has(
        &tellwhy.trace(1),
        json!({ "span_count": 3, "cost_usd": "0.00042" }),
    );
    tellwhy.ok(&[
        "reprice",
        &tellwhy.file(
            "prices.toml",
            "[[model]]\nname = 'gpt-4o-mini'\ninput = 1\noutput = 0",
        ),
    ]);
    assert_eq!(tellwhy.json(&["bill"])["total_usd"], "0.003");
    assert_eq!(texts(&tellwhy), json!(["erased", "erased"]));
}

#[test]
fn a_trace_may_ask_for_less_and_a_shared_block_stays() {
    let asks =
        |trace, days: f64| span(trace, 3, "audit.persist").with(json!({ "retention_days": days }));
    let tellwhy = Tellwhy::with([bulky(1, "acme", "u1"), bulky(2, "acme", "u1")].concat());
    tellwhy.import([asks(1, 1e-9), asks(2, 9000.0)]);
    assert_eq!(texts(&tellwhy), json!(["kept", "expired"]));
    assert_eq!(
        tellwhy.trace(2)["spans"][1]["input"][0]["text"],
        "Be brief."
    );
}

#[test]
fn metadata_has_its_own_retention() {
    let tellwhy = Tellwhy::with(bulky(1, "acme", "old-user"));
    assert_says(
        &tellwhy.fails(&["settings", "metadata_days=7"]),
        "cannot outlast",
    );
    tellwhy.ok(&[
        "settings",
        "--yes",
        "text_days=0",
        "metadata_days=0.000000001",
    ]);
    eventually(|| texts(&tellwhy) == json!([]));
    assert_eq!(found_in(&tellwhy.data(), "old-user"), [""; 0]);
}

#[test]
fn capturing_hashes_keeps_hashes_and_shows_no_text() {
    let tellwhy = Tellwhy::new();
    let call = |trace| chat(trace, 2, 9, 1).asks(&[("user", "private words")]);
    tellwhy.import([call(1), call(2)]);
    tellwhy.import([span(2, 1, "ask").with(json!({ "capture": "hashes" }))]);
    tellwhy.ok(&["settings", "capture=hashes"]);
    tellwhy.import([call(3)]);

    assert_eq!(
        texts(&tellwhy),
        json!(["not_captured", "not_captured", "kept"])
    );
    assert_eq!(
        each(
            &tellwhy.json(&["traces", "--search", "private"])["traces"],
            "trace_id"
        ),
        json!([trace_id(1)])
    );
    assert!(!tellwhy.trace(3).to_string().contains("private"));
    assert_eq!(
        tellwhy.json(&["diff", &trace_id(2), &trace_id(3)])["identical"],
        true
    );
}

#[test]
fn erasing_a_tenant_reaches_text_that_came_before_its_root() {
    let tellwhy = Tellwhy::new();
    let [root, child] = bulky(1, "acme", "u1");
    let server = tellwhy.serve();
    server.send([child]);
    assert_eq!(texts(&tellwhy), json!(["kept"]));
    server.send([
        root,
        chat(2, 1, 9, 1)
            .asks(&[("system", "Be brief.")])
            .with(json!({ "tenant_id": "other" })),
    ]);
    let bill = tellwhy.json(&["bill", "--by", "tenant"]);
    assert!(text_bytes(&tellwhy.data()) > BULK);

    assert_says(
        &tellwhy.fails(&["erase", "--tenant", "acme"]),
        "nothing was erased",
    );
    assert_eq!(
        tellwhy.json(&["erase", "--tenant", "acme", "--yes"])["traces"],
        1
    );
    assert!(text_bytes(&tellwhy.data()) < 1000);
    assert!(
        found_in(&tellwhy.data(), "acme")
            .iter()
            .all(|found| found.ends_with("parquet")),
        "the catalog has its key"
    );
    assert_eq!(texts(&tellwhy), json!(["kept", "erased"]));
    assert_eq!(
        tellwhy.trace(2)["spans"][0]["input"][0]["text"],
        "Be brief."
    );
    assert_eq!(tellwhy.json(&["bill", "--by", "tenant"]), bill);

    server.send(bulky(3, "acme", "u1"));
    assert_eq!(texts(&tellwhy), json!(["kept", "kept", "erased"]));
}

#[test]
fn erasing_a_user_leaves_no_byte_of_their_traces() {
    let tellwhy = Tellwhy::new();
    let [root, child] = bulky(1, "acme", "user-to-forget");
    let server = tellwhy.serve();
    server.send([child.with(json!({ "gen_ai.response.id": "reply-to-forget" }))]);
    server.sql("SELECT 1");
    server.send([
        root,
        chat(2, 1, 9, 1)
            .asks(&[("user", "stays")])
            .with(json!({ "tenant_id": "acme", "user.id": "u2" })),
    ]);

    assert_says(
        &tellwhy.ok(&["erase", "--user", "user-to-forget", "--yes"]),
        "Erased 1 trace",
    );
    assert_eq!(
        found_in(&tellwhy.data(), &format!("to-forget|{}", trace_id(1))),
        [""; 0]
    );
    assert!(text_bytes(&tellwhy.data()) < 1000);
    assert_says(
        &tellwhy.fails(&["trace", &trace_id(1)]),
        "there is no trace",
    );
    assert_eq!(tellwhy.trace(2)["spans"][0]["input"][0]["text"], "stays");
}

#[test]
fn a_finding_is_kept_only_if_asked_for_and_as_long_as_the_metadata() {
    let tellwhy = Tellwhy::with([
        chat(1, 1, 9, 1).release("v1"),
        chat(2, 1, 9, 1).release("v2"),
    ]);
    let server = tellwhy.serve();
    let kept = || {
        tellwhy.json(&["findings"])["findings"]
            .as_array()
            .unwrap()
            .len()
    };
    for path in [
        "diagnose".to_owned(),
        format!("diff/{}/{}", trace_id(1), trace_id(2)),
    ] {
        assert_eq!(
            server.get(&format!("/api/v1/{path}?keep=false")).status,
            200
        );
    }
    assert_eq!(kept(), 0);
    tellwhy.ok(&["diagnose"]);
    assert_eq!(kept(), 1);
    tellwhy.ok(&[
        "settings",
        "--yes",
        "text_days=0",
        "metadata_days=0.000000001",
    ]);
    eventually(|| kept() == 0);
}
