//! `rotate-key`: the old key stops working, and all text is still there.

use serde_json::json;

use crate::support::*;

const OLD: &str = "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=";
const NEW: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";

fn hello(trace: u32) -> [Span; 1] {
    [chat(trace, 1, 9, 1)
        .asks(&[("user", "hello")])
        .with(json!({ "tenant_id": "acme" }))]
}

#[test]
fn a_key_in_the_folder_is_replaced_while_the_server_runs() {
    let tellwhy = Tellwhy::with(hello(1));
    let server = tellwhy.serve();
    let file = tellwhy.data().join("master.key");
    let old_key = std::fs::read_to_string(&file).unwrap();
    let old_files = files_in(&tellwhy.data().join("segments"));

    assert_has(
        &tellwhy.json(&["rotate-key", "--reseal"]),
        json!({ "in_file": true, "resealed_segments": 1 }),
    );
    assert!(old_files.iter().all(|file| !file.exists()));
    server.send(hello(2));
    server.stop();

    assert_says(
        &run(tellwhy
            .command(&["traces"])
            .env("TELLWHY_MASTER_KEY", old_key))
        .stderr,
        "is not the one",
    );
    assert_eq!(
        each(&tellwhy.json(&["traces"])["traces"], "question"),
        json!(["hello", "hello"])
    );
    assert_eq!(
        tellwhy.json(&["diff", &trace_id(1), &trace_id(2)])["identical"],
        true
    );
}

#[test]
fn a_key_in_the_environment_needs_its_successor() {
    let tellwhy = Tellwhy::new();
    let with = |key: &str, next: &str, args: &[&str]| {
        run(tellwhy
            .command(args)
            .env("TELLWHY_MASTER_KEY", key)
            .env("TELLWHY_NEW_MASTER_KEY", next))
    };
    with(
        OLD,
        "",
        &[
            "import",
            &tellwhy.file("request.json", request(hello(1)).to_string()),
        ],
    );

    assert_says(
        &with(OLD, "", &["rotate-key"]).stderr,
        "TELLWHY_NEW_MASTER_KEY",
    );
    assert_eq!(with(OLD, NEW, &["rotate-key"]).code, 0);
    assert_eq!(with(OLD, "", &["traces"]).code, 2);
    assert_says(&with(NEW, "", &["traces"]).stdout, "hello");
    assert!(!tellwhy.data().join("master.key").exists());
}
