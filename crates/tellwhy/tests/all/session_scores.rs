//! Scores that are about a whole session.

use serde_json::{Value as Json, json};

use crate::support::*;

fn turn(trace: u32, session: &str, tenant: &str) -> Span {
    chat(trace, 1, 1000, 100).with(json!({ "session.id": session, "tenant_id": tenant, "user.id": format!("user-of-{session}") }))
}

fn scores_of_sessions(tellwhy: &Tellwhy, key: &[&str]) -> Json {
    let sessions = tellwhy.json(&[key, &["sessions"]].concat())["sessions"].take();
    let each = sessions.as_array().unwrap().iter();
    each.map(|row| (row["session_id"].as_str().unwrap(), row["scores"].clone()))
        .collect()
}

#[test]
fn a_session_has_scores_of_its_own_with_their_history() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let early = json!({ "session_id": "a", "name": "resolved", "value": 0.2, "source": "human", "reason": "Ask ada@example.com" });
    assert_eq!(
        server.post("/api/v1/scores", &early).json(),
        json!({ "scores": 1 })
    );
    server.send([
        turn(1, "a", "acme"),
        turn(2, "a", "acme"),
        turn(3, "b", "acme"),
    ]);
    let before = tellwhy.sql("SELECT * FROM traces ORDER BY trace_id");
    tellwhy.ok(&["score", "--session", "a", "resolved", "0.9"]);
    tellwhy.ok(&[
        "score",
        "--file",
        &tellwhy.file(
            "labels.csv",
            "Session ID;Name;Value\nb;resolved;0,5\nTotal;;0,5\n",
        ),
    ]);

    assert_eq!(
        scores_of_sessions(&tellwhy, &[]),
        json!({ "a": { "resolved": 0.9 }, "b": { "resolved": 0.5 } })
    );
    assert_says(&tellwhy.ok(&["sessions"]), "resolved 0.90");
    assert_has(
        &tellwhy.json(&["scores"])["scores"][0],
        json!({ "name": "resolved", "of_sessions": true, "traces": 2, "mean": 0.7 }),
    );
    assert_has(
        &tellwhy.json(&["scores", "--where", "session_id=b", "--by", "tenant"])["scores"][0],
        json!({ "group": "acme", "mean": 0.5 }),
    );
    let history = server.get("/api/v1/sessions/a/scores").json()["scores"].take();
    assert_eq!(each(&history, "status"), json!(["superseded", "current"]));
    assert_eq!(history[0]["reason"], "Ask [EMAIL]");
    assert_eq!(
        tellwhy.sql("SELECT trace_id, scored_session FROM scores WHERE number = 0.9"),
        json!([{ "trace_id": null, "scored_session": "a" }])
    );
    assert_eq!(
        tellwhy.sql("SELECT * FROM traces ORDER BY trace_id"),
        before
    );

    tellwhy.ok(&["score", "--session", "a", "resolved", "--withdraw"]);
    assert_eq!(scores_of_sessions(&tellwhy, &[])["a"], json!({}));
    let neither = server.post("/api/v1/scores", &json!({ "name": "resolved", "value": 1 }));
    assert_says(&neither.text(), "a `trace_id` or a `session_id`");
}

#[test]
fn a_tenants_key_scores_and_reads_only_its_own_sessions() {
    let tellwhy = Tellwhy::with([turn(1, "a", "acme"), turn(2, "b", "other")]);
    let key = tellwhy.ok(&["keys", "create", "--role", "text", "--tenant", "other"]);
    let other = ["--key", key.trim()];
    tellwhy.ok(&["score", "--session", "a", "resolved", "1"]);
    for session in ["a", "b"] {
        tellwhy.ok(&[
            &other[..],
            &["score", "--session", session, "resolved", "0"],
        ]
        .concat());
    }
    assert_eq!(
        scores_of_sessions(&tellwhy, &[]),
        json!({ "a": { "resolved": 1.0 }, "b": { "resolved": 0.0 } })
    );
    assert_eq!(
        scores_of_sessions(&tellwhy, &other),
        json!({ "b": { "resolved": 0.0 } })
    );
    let seen = tellwhy.json(
        &[
            &other[..],
            &[
                "sql",
                "SELECT max(value) AS most FROM scores WHERE name = 'resolved'",
            ],
        ]
        .concat(),
    );
    assert_eq!(seen["rows"], json!([{ "most": 0.0 }]));
}

#[test]
fn erasure_reaches_a_sessions_scores() {
    let tellwhy = Tellwhy::with([
        turn(1, "a", "acme"),
        turn(2, "b", "other"),
        turn(3, "c", "third"),
    ]);
    for session in ["a", "b", "c"] {
        tellwhy.ok(&[
            "score",
            "--session",
            session,
            "resolved",
            "1",
            "--reason",
            "They said so",
        ]);
    }
    assert_eq!(
        tellwhy.json(&["erase", "--user", "user-of-a", "--yes"])["traces"],
        1
    );
    assert_eq!(
        tellwhy.json(&["erase", "--tenant", "other", "--yes"])["traces"],
        1
    );
    let server = tellwhy.serve();
    let reasons = ["a", "b", "c"].map(|session| {
        each(
            &server
                .get(&format!("/api/v1/sessions/{session}/scores"))
                .json()["scores"],
            "reason",
        )
    });
    assert_eq!(reasons, [json!([]), json!([null]), json!(["They said so"])]);
}
