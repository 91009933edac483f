//! What goes out comes back the same.

use serde_json::{Value as Json, json};

use crate::support::*;

/// Hashes are keyed, so only folders with one master key agree on them.
fn sibling_of(tellwhy: &Tellwhy) -> Tellwhy {
    let sibling = Tellwhy::new();
    std::fs::create_dir(sibling.data()).unwrap();
    std::fs::copy(
        tellwhy.data().join("master.key"),
        sibling.data().join("master.key"),
    )
    .unwrap();
    sibling
}

fn asked(trace: u32) -> Span {
    chat(trace, 1, 100, 10)
        .asks(&[("user", "Mail ada@example.com \u{9b}about =SUM(A1)")])
        .answers("Done.")
}

#[test]
fn otlp_is_read_back_to_the_same_tables() {
    let first = Tellwhy::with_releases(&tellwhy_demo::Release::incident("v13"), 200);
    let recordings = files_in(&repository().join("recordings")).into_iter();
    let recordings = recordings.filter(|file| {
        file.extension()
            .is_some_and(|ending| ending == "gz" || ending == "pb")
    });
    let recordings: Vec<_> = recordings
        .filter(|file| !file.to_str().unwrap().contains("node_modules"))
        .collect();
    assert!(recordings.len() > 10);
    first.ok(&[
        vec!["import"],
        recordings
            .iter()
            .map(|file| file.to_str().unwrap())
            .collect(),
    ]
    .concat());
    let odd = json!([{ "key": "odd", "value": { "arrayValue": { "values": [{ "doubleValue": "NaN" }, {}, { "bytesValue": "AAEC" }] } } }]);
    first.import([asked(1)
        .with(json!({ "user.id": "ada@example.com" }))
        .field("events", json!([{ "name": "e", "attributes": odd }]))]);
    let bound = first.ok(&["keys", "create", "--role", "ingest", "--tenant", "acme"]);
    let claim = request([asked(2).with(json!({ "tenant_id": "rival" }))]).to_string();
    first.ok(&[
        "import",
        "--key",
        bound.trim(),
        &first.file("bound.json", claim),
    ]);
    first.ok(&[
        "score",
        &trace_id(1),
        "helpful",
        "true",
        "--reason",
        "It did",
    ]);

    let second = sibling_of(&first);
    let file = first.file("all.jsonl", "");
    assert_says(&first.ok(&["export", "--output", &file]), "Wrote");
    second.ok(&["import", &file]);
    second.assert_has_tables(&first.tables());
    assert_eq!(first.trace(1), second.trace(1));
    assert!(!std::fs::read_to_string(file).unwrap().contains("ada@"));
    assert_says(&first.ok(&["audit", "--limit", "100"]), "export");
}

#[test]
fn without_text_the_bill_still_comes_back() {
    let first = Tellwhy::with([asked(1)]);
    let key = first.ok(&["keys", "create", "--role", "metadata"]);
    let lines = first.ok(&["export", "--key", key.trim()]);
    assert!(
        !lines.contains("Mail") && !lines.contains("no text"),
        "{lines}"
    );
    let second = Tellwhy::new();
    second.ok(&["import", &second.file("lines.jsonl", lines)]);
    assert_eq!(
        second.json(&["bill"])["total_usd"],
        first.json(&["bill"])["total_usd"]
    );
}

#[test]
fn a_table_goes_out_as_json_lines_csv_or_parquet() {
    let tellwhy = Tellwhy::with([
        asked(1).with(json!({ "feature": "=cmd()" })),
        asked(2),
        span(2, 2, "child"),
    ]);
    let server = tellwhy.serve();
    let lines = tellwhy.ok(&["export", "--table", "spans", "--where", "span_count=2"]);
    let rows: Json = lines
        .lines()
        .map(|line| serde_json::from_str::<Json>(line).unwrap())
        .collect();
    assert_eq!(
        rows,
        server.sql(&format!(
            "SELECT * FROM spans WHERE trace_id = '{}' ORDER BY span_id",
            trace_id(2)
        ))
    );

    let csv = tellwhy.ok(&["export", "--format", "csv"]);
    assert_eq!(
        csv,
        tellwhy.ok(&["sql", "--csv", "SELECT * FROM traces ORDER BY start_time"])
    );
    assert_says(&csv, ",'=cmd(),");
    assert_eq!(
        tellwhy
            .ok(&["export", "--format", "csv", "--where", "feature=none"])
            .lines()
            .count(),
        1
    );

    let file = tellwhy.file("traces.parquet", "");
    tellwhy.ok(&["export", "--output", &file]);
    let reader = parquet::file::reader::SerializedFileReader::try_from(file.as_str()).unwrap();
    let rows: Vec<_> = reader
        .into_iter()
        .map(|row| row.unwrap().to_string())
        .collect();
    assert_eq!(rows.len(), 2);
    assert_says(&rows[0], "cost_usd: 0.000021");
    assert!(!rows[0].contains("skeleton"));

    assert_says(
        &tellwhy.fails(&["export", "--table", "span", "--output", &file]),
        "did you mean `spans`?",
    );
    assert!(
        std::fs::read(&file).unwrap().starts_with(b"PAR1"),
        "a failed export leaves the last one"
    );
}
