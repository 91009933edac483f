//! Dashboards and saved views.

use serde_json::json;

use crate::support::*;

const FILE: &str = r#"
where = ["feature=chat"]
for_tenants = true

[[charts]]
title = "Cost"
metric = "cost_usd"
by = "tenant"

[[charts]]
title = "Calls"
sql = "SELECT count(*) * 111 AS calls FROM spans"
where = ["user_id!=leaver"]
"#;

fn shop() -> Tellwhy {
    let each = [
        ("acme", "chat"),
        ("acme", "chat"),
        ("acme", "search"),
        ("rival", "chat"),
    ];
    Tellwhy::with((1..).zip(each).map(|(trace, (tenant, feature))| {
        chat(trace, 1, 1_000_000, 0).with(json!({ "tenant_id": tenant, "feature": feature }))
    }))
}

#[test]
fn its_charts_share_its_filter_and_show_each_reader_their_own() {
    let tellwhy = shop();
    tellwhy.ok(&[
        "dashboards",
        "add",
        "Team",
        "--file",
        &tellwhy.file("team.toml", format!("\u{feff}{FILE}")),
    ]);
    let shown = tellwhy.ok(&["dashboards", "show", "Team"]);
    assert!(
        shown.contains("$0.30") && shown.contains("rival") && shown.contains("333"),
        "{shown}"
    );

    let copy = tellwhy
        .ok(&["dashboards", "show", "Team", "--json"])
        .replace(r#""for_tenants":true"#, r#""for_tenants":false"#);
    tellwhy.ok(&[
        "dashboards",
        "add",
        "Inside",
        "--file",
        &tellwhy.file("copy.json", copy),
    ]);
    tellwhy.ok(&["views", "add", "Theirs", "/traces?where=tenant%3Drival"]);
    let key = tellwhy.ok(&["keys", "create", "--role", "text", "--tenant", "acme"]);
    let own = tellwhy.ok(&["dashboards", "show", "Team", "--key", key.trim()]);
    assert!(own.contains("222") && !own.contains("rival"), "{own}");
    let saved = tellwhy.json(&["dashboards", "--key", key.trim()]);
    assert_eq!(
        (each(&saved["dashboards"], "name"), &saved["views"]),
        (json!(["Team"]), &json!([]))
    );

    assert_says(
        &tellwhy.fails(&["views", "add", "Away", "//example.com"]),
        "a page of the web app",
    );
    let bad = tellwhy.file("bad.toml", FILE.replace("cost_usd", "cost_usdd"));
    assert_says(
        &tellwhy.fails(&["dashboards", "add", "Team", "--file", &bad]),
        "chart 1: there is no metric",
    );
}

#[test]
fn no_save_overwrites_anothers_and_an_erased_user_is_in_none() {
    let tellwhy = shop();
    tellwhy.ok(&[
        "dashboards",
        "add",
        "Team",
        "--file",
        &tellwhy.file("team.toml", FILE),
    ]);
    tellwhy.ok(&["views", "add", "One user", "/traces?where=user_id%3Dleaver"]);
    tellwhy.ok(&[
        "monitors",
        "add",
        "theirs",
        "--metric",
        "traces",
        "--above",
        "9",
        "--where",
        "user_id=leaver",
    ]);
    tellwhy.ok(&["erase", "--user", "leaver", "--yes"]);
    assert!(!(tellwhy.ok(&["monitors"]) + &tellwhy.ok(&["audit", "--json"])).contains("leaver"));
    let saved = tellwhy.json(&["dashboards"]);
    assert!(
        !saved.to_string().contains("leaver")
            && saved["dashboards"][0]["charts"][1]["where"][0].is_string(),
        "{saved}"
    );

    let server = tellwhy.serve();
    let save = || {
        server
            .call(
                "PUT",
                "/api/v1/dashboards/Team",
                &[("content-type", "application/json")],
                r#"{"revision": 1}"#,
            )
            .status
    };
    assert_eq!([save(), save()], [200, 409]);
}
