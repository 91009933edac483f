//! Queries on a real Ballista cluster: `scripts/backends run scripts/ballista cargo test --features
//! ballista ballista`

use serde_json::{Value as Json, json};
use tellwhy_demo::{Release, Traffic};

use crate::support::*;

fn variable(name: &str) -> String {
    std::env::var(name).expect("run this under `scripts/backends run scripts/ballista`")
}

/// How many tasks each executor has finished.
fn tasks() -> [usize; 2] {
    ["1", "2"].map(|number| {
        let log = format!(
            "{}/executor-{number}.log",
            variable("TELLWHY_TEST_BALLISTA_LOGS")
        );
        std::fs::read_to_string(log)
            .unwrap()
            .matches("Finished task")
            .count()
    })
}

#[test]
fn ballista_gives_the_same_answers() {
    let mut tellwhy = Tellwhy::new();
    let mut traffic = Traffic::new(4);
    tellwhy.1.extend(
        [
            "AWS_ENDPOINT",
            "AWS_ACCESS_KEY_ID",
            "AWS_SECRET_ACCESS_KEY",
            "AWS_REGION",
        ]
        .map(|name| (name, variable(name))),
    );
    tellwhy.1.push((
        "TELLWHY_STORE",
        format!("{}/ballista", variable("TELLWHY_TEST_STORE")),
    ));
    tellwhy.release(&mut traffic, &Release::plain("v12"), 150, 3000);
    tellwhy.release(&mut traffic, &Release::incident("v13"), 150, 2000);
    let scheduler = variable("TELLWHY_TEST_SCHEDULER");
    let answers = |question: &[&str]| -> [Json; 2] {
        [
            tellwhy.json(question),
            tellwhy.json(&[question, &["--scheduler", &scheduler]].concat()),
        ]
    };

    for question in [&["bill", "--by", "feature,model"][..], &["diagnose"]] {
        let before = tasks();
        let [here, there] = answers(question);
        assert_eq!(here, there, "{question:?}");
        println!(
            "{}: the executors had run {before:?} tasks, and now {:?}",
            question[0],
            tasks()
        );
        assert!(
            tasks()[0] > before[0] && tasks()[1] > before[1],
            "{question:?}"
        );
    }

    // A tenant's key sees its own rows there too.
    let tenant = tellwhy.sql("SELECT min(tenant) AS tenant FROM traces")[0]["tenant"].clone();
    let key = tellwhy.ok(&[
        "keys",
        "create",
        "--role",
        "text",
        "--tenant",
        tenant.as_str().unwrap(),
    ]);
    let before = tasks();
    let [here, there] = answers(&["bill", "--by", "tenant", "--key", key.trim()]);
    assert!(
        here == there && there["rows"].as_array().unwrap().len() == 1 && tasks() != before,
        "{there}"
    );

    // A user's SQL stays in the server's sandbox.
    let before = tasks();
    let [here, there] = answers(&[
        "sql",
        "SELECT count(*) FROM spans JOIN traces USING (trace_id)",
    ]);
    assert!(here == there && tasks() == before);

    // Lookups need no scheduler, and the rest names the one that is away.
    let away = ["--scheduler", "127.0.0.1:18399"];
    assert_eq!(
        tellwhy.json(&[&["traces", "--limit", "1"], &away[..]].concat())["traces"][0]["release"],
        json!("v13")
    );
    assert_says(
        &tellwhy.fails(&[&["bill"], &away[..]].concat()),
        "Ballista at 127.0.0.1:18399",
    );
}
