//! What was erased stays erased, leaves nothing behind, and takes nothing of anyone else's.

use serde_json::json;

use crate::support::*;

fn of_user(trace: u32, user: &str) -> [Span; 2] {
    [
        span(trace, 1, "ask").with(json!({ "user.id": user })),
        chat(trace, 2, 9, 1).asks(&[("user", "my secret")]),
    ]
}

#[test]
fn structured_content_is_text() {
    let result = json!({ "MariaLopez": { "ssn": 219_099_999 } });
    let tool = |trace| {
        span(trace, 1, "execute_tool").with(json!({
            "gen_ai.tool.name": "lookup", "gen_ai.tool.call.result": result, "customer": result, "tenant_id": "acme",
        }))
    };
    let tellwhy = Tellwhy::with([tool(1), tool(2).with(json!({ "capture": "hashes" }))]);
    assert_says(&tellwhy.ok(&["trace", &trace_id(1)]), "MariaLopez");
    assert_eq!(found_in(&tellwhy.data(), "MariaLopez|219099999"), [""; 0]);
    assert!(!json!(tellwhy.tables()).to_string().contains("MariaLopez"));
    assert!(!tellwhy.trace(2).to_string().contains("MariaLopez"));

    let reader = tellwhy.ok(&["keys", "create", "--role", "metadata"]);
    let seen = tellwhy
        .json(&["--key", reader.trim(), "trace", &trace_id(1)])
        .to_string();
    assert!(
        !seen.contains("MariaLopez") && !seen.contains("219099999"),
        "{seen}"
    );
    tellwhy.ok(&["erase", "--tenant", "acme", "--yes"]);
    assert!(!tellwhy.trace(1).to_string().contains("MariaLopez"));
}

#[test]
fn an_exporters_retry_brings_nothing_back() {
    let tellwhy = Tellwhy::new();
    let [root, child] = of_user(1, "u1");
    let server = tellwhy.serve();
    server.send([root, child.clone()]);
    tellwhy.ok(&["erase", "--user", "u1", "--yes"]);
    server.stop();

    tellwhy.import([
        child,
        chat(1, 3, 9, 1).asks(&[("user", "my secret, again")]),
    ]);
    assert_eq!(tellwhy.json(&["traces"])["traces"], json!([]));
    tellwhy.import(of_user(2, "u1"));
    assert_eq!(
        tellwhy.trace(2)["text"],
        "kept",
        "what the user sends afterwards is kept"
    );
}

#[test]
fn a_user_is_found_by_an_id_of_any_length() {
    let [first, second] = ["a", "b"].map(|ending| "x".repeat(600) + ending);
    let tellwhy = Tellwhy::with([of_user(1, &first), of_user(2, &second)].concat());
    assert_eq!(
        tellwhy.json(&["erase", "--user", &first, "--yes"])["traces"],
        1
    );
    assert_eq!(
        each(&tellwhy.json(&["traces"])["traces"], "trace_id"),
        json!([trace_id(2)])
    );
}

#[test]
fn no_finding_keeps_the_id_of_an_erased_user() {
    for user in ["alice@example.com", "customer-7731"] {
        let tellwhy = Tellwhy::with([of_user(1, user), of_user(2, "other")].concat());
        tellwhy.run(&[
            "diagnose",
            "--baseline",
            "user_id=other",
            "--candidate",
            &format!("user_id={user}"),
        ]);
        assert_eq!(
            tellwhy.json(&["findings"])["findings"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
        assert_eq!(found_in(&tellwhy.data(), "alice@example.com"), [""; 0]);
        tellwhy.ok(&["erase", "--user", user, "--yes"]);
        assert_eq!(found_in(&tellwhy.data(), user), [""; 0]);
    }
}

#[test]
fn erasing_one_tenant_of_a_shared_trace_leaves_the_others_text() {
    let call = |id, tenant: &str| {
        chat(1, id, 9, 1)
            .asks(&[("user", &format!("words of {tenant}"))])
            .with(json!({ "tenant_id": tenant }))
    };
    for (erased, kept) in [("acme", "rival"), ("rival", "acme")] {
        let tellwhy = Tellwhy::with([span(1, 1, "batch"), call(2, "acme"), call(3, "rival")]);
        tellwhy.ok(&["erase", "--tenant", erased, "--yes"]);
        tellwhy.import([call(2, "acme"), call(3, "rival")]);
        let shown = tellwhy.trace(1).to_string();
        assert!(
            shown.contains(&format!("words of {kept}"))
                && !shown.contains(&format!("words of {erased}")),
            "{shown}"
        );
    }
}

#[test]
fn a_tasks_description_is_text_though_it_names_a_span() {
    let tellwhy = Tellwhy::with([
        span(1, 1, "Summarise the biopsy.task").scope("opentelemetry.instrumentation.crewai")
    ]);
    assert_says(&tellwhy.trace(1).to_string(), "Summarise the biopsy");
    assert_eq!(found_in(&tellwhy.data(), "biopsy"), [""; 0]);
}
