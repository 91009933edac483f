//! `settings`

use serde_json::json;

use crate::support::*;

#[test]
fn a_change_leaves_the_rest_and_no_value_restores_the_default() {
    let tellwhy = Tellwhy::new();
    let file = tellwhy.file(
        "settings.toml",
        "\u{feff}text_days = 7\r\n[judge]\r\nrate = 0.5\r\n",
    );
    assert_eq!(
        tellwhy.ok(&[
            "settings",
            "--file",
            &file,
            "judge.model=4",
            "diagnose.scores.a.b=0.1"
        ]),
        "text_days=7\njudge.model=4\njudge.rate=0.5\ndiagnose.scores.a.b=0.1\n"
    );
    assert_eq!(tellwhy.ok(&["settings", "judge.rate="]), "judge.rate=0.1\n");
    assert_has(&tellwhy.json(&["settings"]), json!({ "text_days": 7.0 }));
    for (change, cause) in [
        ("judge.modle=x", "there is no `modle`"),
        ("judge.rate=2", "from 0 to 1"),
        ("text_days=soon", "text_days"),
        ("judge.rubrics=faithfullness", "did you mean"),
        ("judge.url=ftp://x", "http"),
    ] {
        assert_says(&tellwhy.fails(&["settings", change]), cause);
    }
}

#[test]
fn a_secret_is_never_shown_and_does_not_follow_its_endpoint() {
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&[
        "settings",
        &format!("judge.key=@{}", tellwhy.file("key", "SECRET\n")),
        "alerts.webhook=http://127.0.0.1:1/SECRET",
    ]);
    assert_says(
        &tellwhy.ok(&["settings", "judge.key=(set)"]),
        "judge.key=(set)",
    );
    assert!(
        ![tellwhy.ok(&["settings"]), tellwhy.ok(&["--json", "audit"])]
            .concat()
            .contains("SECRET")
    );
    assert_eq!(found_in(&tellwhy.data(), "SECRET"), [""; 0]);
    assert_eq!(
        tellwhy.json(&["settings", "judge.url=http://127.0.0.1:1"])["judge"]["key"],
        ""
    );
}

#[test]
fn an_ambiguous_number_is_refused() {
    let tellwhy = Tellwhy::new();
    for change in [
        "metadata_days=1,095",
        "metadata_days=1.095",
        "text_days=1,5",
    ] {
        assert_says(
            &tellwhy.fails(&["settings", "--yes", change]),
            change.split('=').next().unwrap(),
        );
    }
    assert_eq!(
        tellwhy.json(&["settings", "metadata_days=1095"])["metadata_days"],
        1095.0
    );
}

#[test]
fn a_change_that_deletes_says_how_much_and_asks() {
    let tellwhy =
        Tellwhy::with((1..=3).map(|trace| chat(trace, 1, 9, 1).asks(&[("user", "Why?")])));
    assert_says(
        &tellwhy.fails(&["settings", "text_days=0"]),
        "3 of 3 stored traces",
    );
    assert_says(
        &tellwhy.fails(&[
            "settings",
            "--file",
            &tellwhy.file("settings.toml", "text_days = 0"),
        ]),
        "--yes",
    );
    tellwhy.ok(&["settings", "text_days=7"]);

    let server = tellwhy.serve();
    let patch = |path| {
        server.call(
            "PATCH",
            path,
            &[("content-type", "application/json")],
            r#"{"text_days": 0}"#,
        )
    };
    let refused = patch("/api/v1/settings");
    assert_eq!(refused.status, 409);
    assert_says(&refused.text(), "needs_confirmation");
    assert_eq!(tellwhy.trace(1)["text"], "kept");
    assert_eq!(patch("/api/v1/settings?yes=true").status, 200);
    eventually(|| tellwhy.trace(1)["text"] != "kept");
}
