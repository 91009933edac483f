//! `sql`: it reads, within limits, and does nothing else.

use serde_json::json;

use crate::support::{Tellwhy, assert_has, assert_says, chat};

#[test]
fn the_command_and_the_route_give_the_same_rows() {
    let tellwhy =
        Tellwhy::with([chat(1, 1, 1000, 100).with(json!({ "note": "secret", "size": 3 }))]);
    let query = "SELECT start_time, cost_usd, attributes['size'] AS size, attributes['note'] LIKE 'text:%' AS hidden, models FROM spans JOIN (SELECT trace_id, models FROM traces) USING (trace_id);";
    let expected = json!([{ "start_time": "2026-03-02T12:01:00Z", "cost_usd": "0.00021", "size": "3", "hidden": true, "models": ["gpt-4o-mini"] }]);
    assert_eq!(tellwhy.sql(query), expected);
    assert_eq!(tellwhy.serve().sql(query), expected);
    assert_eq!(
        tellwhy.ok(&["sql", "SELECT 1 AS n, NULL AS x"]),
        "n  x\n1  NULL\n1 row\n"
    );
    assert_says(&tellwhy.fails(&["sql", "SELECT nme FROM spans"]), "name");
    assert_says(
        &tellwhy.fails(&["sql", "SELECT * FROM span"]),
        "the tables are traces, spans, scores and judgements",
    );
}

#[test]
fn it_says_when_it_cuts() {
    let tellwhy = Tellwhy::new();
    let ran = tellwhy.run(&["sql", "--csv", "SELECT * FROM range(100001)"]);
    assert_eq!(ran.stdout.lines().count(), 100_001);
    assert_says(&ran.stderr, "cut at 100,000 rows");
    assert_has(
        &tellwhy.json(&["sql", "--limit", "2", "SELECT * FROM range(2)"]),
        json!({ "truncated": false }),
    );
}

#[test]
fn it_changes_nothing_and_reads_no_file() {
    let tellwhy = Tellwhy::with([chat(1, 1, 9, 1)]);
    let server = tellwhy.serve();
    let file = tellwhy.file("private.csv", "word\nmarker\n");
    let copy = tellwhy.data().join("copy.csv");
    for statement in [
        "DELETE FROM spans".to_owned(),
        "INSERT INTO scores SELECT * FROM scores".into(),
        "DROP VIEW spans".into(),
        "CREATE TABLE t AS SELECT 1".into(),
        "SELECT 1 INTO t".into(),
        "SET datafusion.execution.batch_size = 1".into(),
        "SELECT 1; DROP VIEW spans".into(),
        format!("COPY spans TO '{}'", copy.display()),
        format!("EXPLAIN ANALYZE COPY spans TO '{}'", copy.display()),
        format!("CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '{file}'"),
        format!("SELECT * FROM '{file}'"),
        format!("SELECT * FROM read_csv('{file}')"),
        "SELECT skeleton FROM traces".into(),
    ] {
        let reply = server.post("/api/v1/sql", &json!({ "sql": statement }));
        assert_eq!(reply.status, 400, "{statement}: {}", reply.text());
        assert!(!reply.text().contains("marker"));
    }
    assert!(!copy.exists());
    assert_eq!(server.sql("SELECT count(*) AS n FROM spans")[0]["n"], 1);
}

#[test]
fn rows_that_are_looked_up_in_a_subquery_need_not_fit_in_memory() {
    let tellwhy = Tellwhy::with([chat(1, 1, 9, 1)]);
    let server = tellwhy.serve_with(&["--query-memory-mib", "64"]);
    let wide = "SELECT value, repeat(CAST(value AS VARCHAR), 200) AS wide FROM range(200000)";
    let query = format!(
        "SELECT max(length(wide)) AS n FROM ({wide}) WHERE value IN (SELECT input_tokens FROM spans)"
    );
    assert_eq!(server.sql(&query)[0]["n"], 200);
}

#[test]
fn no_query_takes_the_server_down() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let nested = format!("SELECT {}1{}", "(".repeat(50_000), ")".repeat(50_000));
    for query in [
        "SELECT repeat('x', 2000000000) || repeat('y', 2000000000)",
        "SELECT range(1, 9000000000)",
        "SELECT 1 / 0",
        &nested,
    ] {
        assert_eq!(
            server.post("/api/v1/sql", &json!({ "sql": query })).status,
            400
        );
    }
    assert_eq!(server.sql("SELECT 1 AS n")[0]["n"], 1);
}
