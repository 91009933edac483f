//! Datasets through the binary: versions, files, and whose text an item is.

use serde_json::{Value as Json, json};

use crate::support::*;

fn inputs(tellwhy: &Tellwhy, dataset: &str) -> Json {
    each(
        &tellwhy.json(&["datasets", "show", dataset])["items"],
        "input",
    )
}

#[test]
fn every_edit_makes_a_version_and_changes_no_earlier_one() {
    let tellwhy = Tellwhy::new();
    let add = |text: &str| {
        tellwhy.json(&[
            "datasets",
            "add",
            "d",
            "--file",
            &tellwhy.file("d.csv", text),
        ])
    };
    assert_has(
        &add("id,input,split\na,One,test\nb,Two,\n"),
        json!({ "version": 1, "added": 2 }),
    );
    assert_has(
        &add("id,input,split\na,One,test\n"),
        json!({ "version": 1, "unchanged": 1 }),
    );
    assert_has(
        &add("id,input\nc,Three\na,First\n"),
        json!({ "version": 2, "added": 1, "changed": 1 }),
    );
    tellwhy.ok(&["datasets", "remove", "d", "b"]);
    let faulty = tellwhy.file("d.csv", "id,input\nx,Fine\ny,\n");
    assert_says(
        &tellwhy.fails(&["datasets", "add", "d", "--file", &faulty]),
        "line 3",
    );

    assert_eq!(inputs(&tellwhy, "d@1"), json!(["One", "Two"]));
    assert_eq!(inputs(&tellwhy, "d@2"), json!(["First", "Two", "Three"]));
    assert_eq!(inputs(&tellwhy, "d"), json!(["First", "Three"]));
    assert_has(
        &tellwhy.json(&["datasets", "show", "d@1", "--split", "test"])["items"][0],
        json!({ "id": "a" }),
    );
}

#[test]
fn an_export_is_read_back_to_the_same_items_and_holds_no_formula() {
    let tellwhy = Tellwhy::new();
    let items = [
        json!({ "input": "=1+1", "expected": "-2", "metadata": { "source": "a, \"b\"" }, "split": "test", "plan": "pro" }),
        json!({ "input": { "question": "Two\nlines", "tier": 2 }, "expected": ["a"], "images": ["data:image/png;base64,AAAA"] }),
    ];
    tellwhy.ok(&[
        "datasets",
        "add",
        "d",
        "--file",
        &tellwhy.file("d.jsonl", format!("{}\n{}", items[0], items[1])),
    ]);
    let shown = |name: &str| tellwhy.json(&["datasets", "show", name])["items"].take();
    for ending in ["csv", "jsonl"] {
        let file = tellwhy.beside(&format!("out.{ending}"));
        tellwhy.ok(&["datasets", "export", "d", "--output", &file]);
        tellwhy.ok(&["datasets", "add", ending, "--file", &file]);
        assert_eq!(shown(ending), shown("d"));
    }
    assert_says(
        &std::fs::read_to_string(tellwhy.beside("out.csv")).unwrap(),
        "'=1+1",
    );
}

/// Four users, the first two of one tenant, and a dataset of their traces with an experiment on it.
fn of_customers() -> (Tellwhy, Mock) {
    let tellwhy = Tellwhy::with((1..=4).map(|number| {
        let about = json!({ "tenant_id": if number < 3 { "acme" } else { "rival" }, "user.id": format!("u-{number}") });
        chat(number, 1, 9, 1).asks(&[("user", &format!("PRIVATE {number} for ada@example.com"))]).answers("Yes.").with(about)
    }));
    let model = tellwhy.use_model(|request| Answer::saying(last_words(request)));
    tellwhy.ok(&[
        "datasets",
        "add",
        "d",
        "--where",
        "tenant!=nobody",
        "--answer-is-expected",
    ]);
    tellwhy.add_prompt("p", "Repeat.");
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
    (tellwhy, model)
}

#[test]
fn an_item_outlives_its_traces_retention_but_not_its_erasure() {
    let (tellwhy, _) = of_customers();
    let edited = json!({ "id": trace_id(4), "input": "PRIVATE 4, edited" }).to_string();
    tellwhy.ok(&[
        "datasets",
        "add",
        "d",
        "--file",
        &tellwhy.file("edit.jsonl", edited),
    ]);
    tellwhy.ok(&["settings", "text_days=0", "metadata_days=0.000001", "--yes"]);
    let server = tellwhy.serve();
    eventually(|| tellwhy.json(&["traces"])["traces"] == json!([]));
    server.stop();
    assert_eq!(found_in(&tellwhy.data(), "PRIVATE"), [""; 0]);
    let kept = || {
        let shown = [
            &["datasets", "show", "d@1"],
            &["datasets", "show", "d"],
            &["experiments", "show", "e"],
        ];
        let all: String = shown
            .iter()
            .map(|args| tellwhy.json(&args[..]).to_string())
            .collect();
        assert!(!all.contains("ada@"));
        (1..=4)
            .filter(|number| all.contains(&format!("PRIVATE {number}")))
            .collect::<Vec<_>>()
    };
    assert_eq!(kept(), [1, 2, 3, 4]);
    assert_says(
        &tellwhy.ok(&["erase", "--user", "u-4", "--yes"]),
        "Erased 0 traces and 1 dataset item",
    );
    assert_eq!(kept(), [1, 2, 3]);
    tellwhy.ok(&["erase", "--tenant", "acme", "--yes"]);
    assert_eq!(kept(), [3]);
    assert_eq!(
        tellwhy.json(&["experiments"])["experiments"][0]["totals"]["runs"],
        1
    );
}

#[test]
fn a_redacted_answer_never_passes_for_the_expected_one() {
    let tellwhy = Tellwhy::new();
    let _model = tellwhy.use_model(|_| Answer::saying("wrong@example.org"));
    let file = tellwhy.file(
        "d.csv",
        "input,expected\nWhere to write?,right@example.com\nWhen?,Today",
    );
    assert_says(
        &tellwhy.ok(&["datasets", "add", "d", "--file", &file]),
        "In 1 of the items, redaction",
    );
    tellwhy.add_prompt("p", "Answer.");
    let run = tellwhy.json(&[
        "experiments",
        "run",
        "e",
        "--dataset",
        "d",
        "--prompt",
        "p",
        "--score",
        "exact",
        "contains",
        "--yes",
    ]);
    for score in [0, 1] {
        assert_has(
            &run["totals"]["scores"][score],
            json!({ "mean": 0.0, "unscored_items": 1 }),
        );
    }
}

#[test]
fn a_copy_made_from_an_export_is_erased_with_its_user() {
    let tellwhy = Tellwhy::new();
    let file = tellwhy.file(
        "d.csv",
        "input,user_id,tenant\nHers,ada@example.com,\nTheirs,,acme\nNobody's,,",
    );
    tellwhy.ok(&["datasets", "add", "d", "--file", &file]);
    for ending in ["csv", "jsonl"] {
        let file = tellwhy.beside(&format!("out.{ending}"));
        tellwhy.ok(&["datasets", "export", "d", "--output", &file]);
        assert!(!std::fs::read_to_string(&file).unwrap().contains("ada@"));
        tellwhy.ok(&["datasets", "add", ending, "--file", &file]);
    }
    tellwhy.ok(&["erase", "--user", "ada@example.com", "--yes"]);
    tellwhy.ok(&["erase", "--tenant", "acme", "--yes"]);
    for name in ["d", "csv", "jsonl"] {
        let shown = tellwhy.json(&["datasets", "show", name]);
        assert_eq!(
            (&shown["item_count"], &shown["items"][0]["input"]),
            (&json!(1), &json!("Nobody's"))
        );
    }
}

#[test]
fn an_applications_key_runs_experiments_and_reads_no_text_of_production() {
    let (tellwhy, _model) = of_customers();
    let key = tellwhy.ok(&["keys", "create", "--role", "app"]);
    let ask = |args: &str| {
        tellwhy.run(
            &[
                vec!["--json", "--key", key.trim()],
                args.split(' ').collect(),
            ]
            .concat(),
        )
    };
    assert_says(&ask("prompts show p").stdout, "Repeat.");
    for args in [
        "experiments run mine --dataset d --prompt p --score exact --yes",
        "experiments show mine",
        "experiments compare e mine",
        "datasets show d",
    ] {
        let ran = ask(args);
        assert!(
            ran.code == 0 && !ran.stdout.contains("PRIVATE"),
            "{args}: {}{}",
            ran.stdout,
            ran.stderr
        );
    }
    for args in [
        "traces",
        "datasets export d",
        "datasets share d",
        "datasets add mine --where tenant=acme",
        "experiments run guess --dataset d --prompt p --score contains:PRIV --yes",
        "prompts label p production 1",
    ] {
        assert_eq!(ask(args).code, 2, "{args}");
    }
    assert_eq!(ask("datasets add own --input Hello").code, 0);
    assert_says(&ask("datasets show own").stdout, "Hello");
    tellwhy.ok(&["datasets", "share", "d"]);
    assert_says(&ask("datasets show d").stdout, "PRIVATE 1");
}

#[test]
fn all_of_it_is_in_a_backup_also_after_a_new_key() {
    let (tellwhy, _) = of_customers();
    let all = |tellwhy: &Tellwhy| {
        [
            ["datasets", "show", "d"],
            ["experiments", "show", "e"],
            ["prompts", "show", "p"],
        ]
        .map(|args| tellwhy.json(&args))
    };
    let before = all(&tellwhy);
    tellwhy.ok(&["rotate-key", "--reseal"]);
    let mut restored = Tellwhy::new();
    let key = tellwhy.beside("backup.key");
    tellwhy.ok(&[
        "backup",
        restored.data().to_str().unwrap(),
        "--key-file",
        &key,
    ]);
    restored.1.push((
        "TELLWHY_MASTER_KEY",
        std::fs::read_to_string(key).unwrap().trim().into(),
    ));
    assert_eq!(all(&restored), before);
}

#[test]
fn a_proofs_failing_traces_become_items_the_worst_first() {
    let tellwhy = Tellwhy::new();
    let _model = tellwhy.plant(&crate::prove::of_temperature());
    let proof = tellwhy.json(&["prove", "--yes", "--max-calls", "20"]);
    tellwhy.ok(&[
        "datasets",
        "add",
        "d",
        "--proof",
        proof["id"].as_str().unwrap(),
        "--limit",
        "5",
    ]);
    let items = tellwhy.json(&["datasets", "show", "d"])["items"].take();
    let worst = tellwhy.json(&[
        "traces",
        "--where",
        proof["candidate"][0].as_str().unwrap(),
        "--sort",
        "score.faithfulness",
        "--limit",
        "5",
    ]);
    assert_eq!(each(&items, "trace_id"), each(&worst["traces"], "trace_id"));
    assert!(
        items[0]["variables"]["retrieved"][0]["text"].is_string(),
        "{items}"
    );
}
