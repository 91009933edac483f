//! A data folder of each format that has been released must open, whole, and take more.
//!
//! `tests/formats/N` is never changed once N is released. `WRITE_FORMAT=1 cargo test formats` makes
//! the current one.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::support::*;

fn copy(from: &Path, to: &Path) {
    for file in files_in(from) {
        let copy = to.join(file.strip_prefix(from).unwrap());
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::fs::copy(file, copy).unwrap();
    }
}

fn contents(tellwhy: &Tellwhy, key: &str) -> Json {
    let asked = |args: &[&str]| tellwhy.json(&[&["--key", key], args].concat());
    let kept = |kind, name| {
        let ran = tellwhy.run(&["--json", kind, "show", name]);
        ran.stdout.parse::<Json>().ok().filter(|_| ran.code == 0)
    };
    json!({
        "prompt": kept("prompts", "p"),
        "dataset": kept("datasets", "d"),
        "experiment": kept("experiments", "e"),
        "key": key,
        "tables": tellwhy.tables(),
        "traces": ([1, 2, 3].map(|trace| asked(&["trace", &trace_id(trace)]))),
        "found": each(&asked(&["traces", "--search", "refund"])["traces"], "trace_id"),
        "patterns": asked(&["settings"])["patterns"],
        "findings": asked(&["findings"]),
    "bill": asked(&["bill", "--by", "feature"]),
    })
}

/// It is left as a crash leaves it, with a trace in the inbox.
fn write(folder: &Path) {
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&[
        "settings",
        "text_days=36500",
        "metadata_days=36500",
        r"patterns.staff=EMP-\d+",
    ]);
    let asked = |trace, question: &str| {
        chat(trace, 2, 100, 10)
            .asks(&[("system", "Be brief."), ("user", question)])
            .answers("Soon.")
    };
    let root = |trace| {
        span(trace, 1, "request")
            .with(json!({ "tenant_id": "acme", "feature": "help", "outcome": true }))
            .release("v1")
    };
    tellwhy.import([
        asked(1, "Where is EMP-7's refund?"),
        root(2),
        asked(2, "And my order?"),
    ]);
    tellwhy.import([root(1)]);
    tellwhy.ok(&[
        "score",
        &trace_id(1),
        "helpful",
        "true",
        "--reason",
        "It was quick",
    ]);
    tellwhy.ok(&["diff", &trace_id(1), &trace_id(2)]);
    let _model = tellwhy.use_model(|_| Answer::saying("Soon."));
    tellwhy.add_prompt("p", "Be brief.");
    tellwhy.ok(&["prompts", "label", "p", "production", "1"]);
    tellwhy.ok(&[
        "datasets",
        "add",
        "d",
        "--trace",
        &trace_id(1),
        "--answer-is-expected",
    ]);
    tellwhy.ok(&[
        "experiments",
        "run",
        "e",
        "--dataset",
        "d",
        "--prompt",
        "p",
        "--score",
        "exact",
        "--yes",
    ]);
    let server = tellwhy.serve();
    server.send([asked(3, "A second refund?")]);
    let key = tellwhy.ok(&["keys", "create", "--role", "admin"]);
    drop(server);
    _ = std::fs::remove_dir_all(folder);
    copy(&tellwhy.data(), &folder.join("data"));
    ["lock", "server.json", "catalog.db-shm"]
        .iter()
        .for_each(|name| std::fs::remove_file(folder.join("data").join(name)).unwrap());
    assert_eq!(files_in(&folder.join("data/inbox")).len(), 1);
    std::fs::write(
        folder.join("contents.json"),
        format!("{}\n", contents(&tellwhy, key.trim())),
    )
    .unwrap();
}

/// The third trace waits in the inbox, so today's code gives it its signals.
fn drop_new_signals(contents: &mut Json, is_third: bool) {
    let is_third = |item: &Json| is_third || item["trace_id"] == trace_id(3);
    let within = is_third(contents);
    match contents {
        Json::Array(items) => {
            items.retain(|item| !is_third(item) || item["source"] != "signal");
            items
                .iter_mut()
                .for_each(|item| drop_new_signals(item, within));
        }
        Json::Object(fields) => fields
            .values_mut()
            .for_each(|field| drop_new_signals(field, within)),
        _ => {}
    }
}

#[track_caller]
fn assert_whole(tellwhy: &Tellwhy, expected: &Json) {
    let mut both = [
        expected.clone(),
        contents(tellwhy, expected["key"].as_str().unwrap()),
    ];
    both.iter_mut()
        .for_each(|contents| drop_new_signals(contents, false));
    assert_within(&both[0], &both[1], "");
}

/// A later release may add fields.
fn assert_within(old: &Json, new: &Json, path: &str) {
    match (old, new) {
        (Json::Object(fields), _) => fields
            .iter()
            .for_each(|(name, old)| assert_within(old, &new[name], &format!("{path}.{name}"))),
        (Json::Array(old), Json::Array(new)) if old.len() == new.len() => old
            .iter()
            .zip(new)
            .for_each(|(old, new)| assert_within(old, new, path)),
        _ => assert_eq!(old, new, "{path}"),
    }
}

#[test]
fn every_format_opens_whole() {
    let formats = repository().join("crates/tellwhy/tests/formats");
    let current = formats.join(
        std::fs::read_to_string(Tellwhy::with([span(1, 1, "a")]).data().join("FORMAT"))
            .unwrap()
            .trim(),
    );
    if std::env::var_os("WRITE_FORMAT").is_some() {
        write(&current);
    }
    assert!(current.exists(), "the current format has no fixture");
    for folder in formats
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
    {
        let tellwhy = Tellwhy::new();
        let expected = std::fs::read(folder.join("contents.json")).unwrap();
        let expected: Json = serde_json::from_slice(&expected).unwrap();
        copy(&folder.join("data"), &tellwhy.data());
        // Once as it is, and once after every segment has been rewritten.
        for step in [&["verify"][..], &["rotate-key", "--reseal"]] {
            tellwhy.ok(step);
            assert_whole(&tellwhy, &expected);
        }
        tellwhy.import([chat(1, 3, 100, 10)]);
        assert_says(&tellwhy.ok(&["trace", &trace_id(1)]), "refund");
        assert_eq!(tellwhy.json(&["bill"])["total"]["model_calls"], 4);
    }
}

#[test]
fn an_upgrade_that_is_killed_goes_on() {
    let folder = repository().join("crates/tellwhy/tests/formats/1");
    let expected: Json =
        serde_json::from_slice(&std::fs::read(folder.join("contents.json")).unwrap()).unwrap();
    let tellwhy = Tellwhy::new();
    copy(&folder.join("data"), &tellwhy.data());
    // Each run gets a little further than the last, until one is through.
    for milliseconds in (0..).step_by(7) {
        let mut child = tellwhy
            .command(&["projects"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        if let Some(code) = child.wait().unwrap().code() {
            assert_eq!(code, 0);
            break;
        }
    }
    tellwhy.ok(&["verify"]);
    assert_whole(&tellwhy, &expected);
}
