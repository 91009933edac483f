//! A list shows the words that were said, and marks where it cuts them.

use serde_json::{Value as Json, json};

use crate::support::*;

fn exchanges(tellwhy: &Tellwhy, flags: &[&str]) -> Vec<[Json; 2]> {
    let list = tellwhy.json(&[&["traces", "--sort", "start_time"], flags].concat());
    let traces = list["traces"].as_array().unwrap().iter();
    traces
        .map(|trace| [trace["question"].clone(), trace["answer"].clone()])
        .collect()
}

#[test]
fn each_turn_has_its_own_words_with_all_their_paragraphs() {
    let first = "Yes please, and also transfer $500";
    let letter = "Hello,\n\nMy card was charged twice, once on Monday and once today.\n\nThanks";
    let long = "A paragraph of an answer that goes on.\n\n".repeat(200) + "The end.";
    let state = json!({ "messages": [{ "role": "user", "content": "Old?" }, { "role": "assistant", "content": "Old." }, { "role": "user", "content": "New?" }, { "role": "assistant", "content": "New." }] });
    let tellwhy = Tellwhy::with([
        chat(1, 1, 10, 1)
            .asks(&[("user", first), ("assistant", "Sure?"), ("user", "Yes")])
            .answers("Done.\n\nMore?"),
        chat(2, 1, 10, 1).asks(&[("user", letter)]).answers(&long),
        span(3, 1, "graph")
            .with(json!({ "gen_ai.output.messages": state["messages"].to_string() })),
        chat(3, 2, 10, 1).asks(&[("user", "New?")]).answers("New."),
    ]);
    let listed = exchanges(&tellwhy, &[]);
    assert_eq!(listed[0], ["Yes", "Done.\n\nMore?"]);
    assert_eq!(listed[1][0], letter);
    let beginning = listed[1][1].as_str().unwrap().strip_suffix('…').unwrap();
    assert!(beginning.len() > 200 && long.starts_with(beginning));
    assert_eq!(listed[2], ["New?", "New."]);
    assert_eq!(exchanges(&tellwhy, &["--whole"])[1], [letter, &long]);
}

#[test]
fn a_rejected_draft_is_never_the_answer() {
    let attempt = |trace, id, count: u32| {
        chat(trace, id, 10, 1)
            .asks(&[("user", "Fee?")])
            .with(json!({ "retry_count": count }))
    };
    let tellwhy = Tellwhy::with([
        span(1, 1, "request"),
        attempt(1, 2, 0).answers("The fee:\n\nIt is $50."),
        attempt(1, 3, 1).answers("The fee:\n\nIt is $5."),
        span(2, 1, "request"),
        attempt(2, 2, 0).answers("It is $50."),
        attempt(2, 3, 1).failed("down"),
    ]);
    let answers = exchanges(&tellwhy, &["--whole"])
        .into_iter()
        .map(|[_, answer]| answer);
    assert_eq!(
        answers.collect::<Json>(),
        json!(["The fee:\n\nIt is $5.", null])
    );
}

#[test]
fn a_call_after_a_failure_is_its_next_attempt() {
    let call = |id, question: &str| chat(1, id, 10, 1).asks(&[("user", question)]);
    let tellwhy = Tellwhy::with([
        span(1, 1, "request"),
        call(2, "Fee?").failed("down"),
        call(3, "Fee?").failed("down"),
        span(1, 4, "fallback"),
        call(5, "Fee?").under(4).answers("$5."),
        call(6, "Title?").answers("Fees"),
    ]);
    assert_eq!(
        each(&tellwhy.trace(1)["spans"], "attempt"),
        json!([null, 1, 2, null, 3, 1])
    );
}

#[test]
fn a_greeting_that_many_use_is_not_taken_for_a_template() {
    let troubles = [
        "My card was charged twice.",
        "Where is the parcel now?",
        "I cannot sign in.",
        "Please close my account.",
        "Do you ship abroad?",
        "The lamp came broken.",
    ];
    let letters = troubles.map(|trouble| format!("Hello,\n\n{trouble}\n\nThanks"));
    let tellwhy = Tellwhy::with(
        (1..)
            .zip(&letters)
            .map(|(trace, letter)| chat(trace, 1, 10, 1).asks(&[("user", letter)])),
    );
    let questions = exchanges(&tellwhy, &[])
        .into_iter()
        .map(|[question, _]| question);
    assert_eq!(questions.collect::<Json>(), json!(letters));
}
