//! What people ask about, where the application sends no intent.

use serde_json::{Value as Json, json};

use crate::support::*;

const SUBJECTS: [[&str; 4]; 3] = [
    ["refund", "charged", "invoice", "payment"],
    ["password", "login", "locked", "account"],
    ["warranty", "broken", "repair", "faulty"],
];

/// Questions about the warranty are hard. `loss` is what the application itself has lost.
fn asked(trace: u32, subject: usize, loss: f64) -> Span {
    asked_with("Be brief.", trace, subject, loss)
}

fn asked_with(instruction: &str, trace: u32, subject: usize, loss: f64) -> Span {
    let mut rng = fastrand::Rng::with_seed(trace.into());
    let words = [
        SUBJECTS[subject][0],
        SUBJECTS[subject][rng.usize(1..4)],
        SUBJECTS[subject][rng.usize(1..4)],
    ];
    let question = format!("Can you help with my {}, order {trace}?", words.join(" "));
    let score = if subject == 2 { 0.5 } else { 0.9 } - loss + 0.05 * (rng.f64() - 0.5);
    let tenant = if subject == 1 { "rival" } else { "acme" };
    let about = json!({ "tenant_id": tenant, "gen_ai.evaluation.name": "faithfulness", "gen_ai.evaluation.score.value": score });
    chat(trace, 1, 1_000_000, 0)
        .asks(&[("system", instruction), ("user", &question)])
        .answers("Yes.")
        .with(about)
}

fn sizes(tellwhy: &Tellwhy, flags: &[&str]) -> Json {
    let topics = tellwhy.json(&[&["topics"], flags].concat())["topics"].take();
    let first_word = |topic: &Json| {
        topic["name"]
            .as_str()
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .to_owned()
    };
    topics
        .as_array()
        .unwrap()
        .iter()
        .map(|topic| (first_word(topic), topic["traces"].clone()))
        .collect()
}

#[test]
fn topics_stay_as_new_ones_come_and_can_be_renamed_and_merged() {
    let tellwhy =
        Tellwhy::with((1..=90).map(|trace| asked(trace, usize::from(trace % 3 == 0), 0.0)));
    let first = tellwhy.json(&["topics"])["topics"].take();
    assert_eq!(
        (each(&first, "id"), each(&first, "traces")),
        (json!(["t1", "t2"]), json!([60, 30]))
    );
    assert_eq!(first[0]["bill"]["cost_usd"], "9");
    assert!(
        SUBJECTS[0]
            .iter()
            .any(|word| first[0]["name"].as_str().unwrap().starts_with(word)),
        "{first}"
    );

    tellwhy.import((91..=115).map(|trace| asked(trace, 2, 0.0)));
    let later = tellwhy.json(&["topics"])["topics"].take();
    assert_has(
        &later[0],
        json!({ "id": "t1", "name": first[0]["name"], "traces": 60 }),
    );
    assert_has(
        &later[2],
        json!({ "id": "t3", "traces": 25, "trend": "new" }),
    );

    let of_one = tellwhy.json(&[
        "traces",
        "--by",
        "topic",
        "--where",
        &format!("trace_id={}", trace_id(1)),
    ]);
    assert_eq!(of_one["groups"][0]["value"], first[0]["name"]);

    tellwhy.ok(&["topics", "rename", "t1", "Money"]);
    tellwhy.ok(&["topics", "merge", "t3", "t1"]);
    assert_eq!(sizes(&tellwhy, &[])["Money"], 85);
    for filter in ["topic=Money", "topic=t1", "topic=t3"] {
        assert_eq!(
            tellwhy.json(&["bill", "--where", filter])["total"]["traces"],
            85,
            "{filter}"
        );
    }
    tellwhy.ok(&["topics", "unmerge", "t3"]);
    assert_has(
        &tellwhy.json(&["bill", "--by", "topic"])["rows"][0],
        json!({ "topic": "Money", "traces": 60 }),
    );
    assert_says(
        &tellwhy.fails(&["topics", "rename", "t9", "x"]),
        "there is no topic",
    );
}

#[test]
fn a_name_is_text_for_roles_tenants_and_erasure() {
    let tellwhy =
        Tellwhy::with((1..=90).map(|trace| asked(trace, usize::from(trace % 3 == 0), 0.0)));
    let judge = Mock::start(|_, _| Answer::saying(json!({ "t1": "Billing", "t2": "SIGNING in" })));
    tellwhy.use_judge(&judge, &[]);
    for _ in 0..2 {
        assert_eq!(
            sizes(&tellwhy, &[]),
            json!({ "Billing": 60, "SIGNING": 30 })
        );
    }
    assert_eq!(judge.heard().len(), 1);
    assert!(found_in(&tellwhy.data(), "SIGNING|password").is_empty());

    let key = |flags: &[&str]| {
        tellwhy
            .ok(&[&["keys", "create"], flags].concat())
            .trim()
            .to_owned()
    };
    let metadata = key(&["--role", "metadata"]);
    assert_eq!(
        sizes(&tellwhy, &["--key", &metadata]),
        json!({ "t1": 60, "t2": 30 })
    );
    assert!(
        !tellwhy
            .ok(&["topics", "--json", "--key", &metadata])
            .contains("refund")
    );
    let own = tellwhy.ok(&[
        "topics",
        "--json",
        "--key",
        &key(&["--role", "text", "--tenant", "rival"]),
    ]);
    assert!(
        own.contains("password") && !own.contains("refund") && !own.contains("SIGNING"),
        "{own}"
    );

    tellwhy.ok(&["settings", "judge.model="]);
    tellwhy.ok(&["erase", "--tenant", "rival", "--yes"]);
    let left = tellwhy.json(&["topics"]);
    assert_eq!(
        (each(&left["topics"], "traces"), &left["other_traces"]),
        (json!([60]), &json!(30))
    );
    assert_ne!(left["topics"][0]["name"], "Billing");
}

#[test]
fn harder_questions_are_told_from_a_worse_application() {
    for (loss, verdict) in [(0.0, "unchanged"), (0.1, "regressed")] {
        let before = (1..=150).map(|trace| {
            asked(
                trace,
                [0, 1, 0, 1, 0, 1, 0, 1, 0, 2][trace as usize % 10],
                0.0,
            )
            .release("v1")
        });
        let after = (151..=300)
            .map(|trace| asked(trace, [0, 1, 2, 2, 2][trace as usize % 5], loss).release("v2"));
        // The tenant would give the subject away.
        let tellwhy = Tellwhy::with(
            before
                .chain(after)
                .map(|span| span.with(json!({ "tenant_id": null }))),
        );
        let diagnosis = tellwhy.json(&["diagnose"]);
        assert_eq!(diagnosis["verdict"], verdict, "{}", diagnosis["summary"]);
        if loss == 0.0 {
            assert_eq!(diagnosis["causes"][0]["kind"], "traffic_mix");
            assert_says(&diagnosis["summary"].to_string(), "warranty");
            assert!(found_in(&tellwhy.data(), "warranty").is_empty());
        }
    }
}

#[test]
fn a_topic_that_the_baseline_lacks_excuses_no_edit() {
    let with_instruction = |instruction: &str| {
        let before = (1..=100).map(|trace| asked(trace, trace as usize % 2, 0.0).release("v1"));
        let after = (101..=200).map(|trace| {
            asked_with(instruction, trace, [0, 1, 2, 2][trace as usize % 4], 0.0).release("v2")
        });
        Tellwhy::with(
            before
                .chain(after)
                .map(|span| span.with(json!({ "tenant_id": null }))),
        )
    };
    assert_eq!(
        with_instruction("Be brief.").json(&["diagnose"])["causes"][0]["kind"],
        "traffic_mix"
    );
    let tellwhy = with_instruction("Be brief. Refuse anything about repairs.");
    let gate = tellwhy.run(&["gate"]);
    assert_ne!(gate.code, 0, "{}", gate.stdout);
    assert_says(&gate.stdout, "The baseline has no traffic like");
    assert_says(
        &tellwhy.fails(&["traces", "--where", "topic=Weather"]),
        "no topic is named `Weather`",
    );
}
