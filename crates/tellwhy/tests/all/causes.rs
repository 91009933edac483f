//! Incidents in which the change that stands out is not the cause. Every candidate has a new
//! template version.

use serde_json::{Value as Json, json};

use crate::support::*;

struct Request {
    question: u32,
    documents: Vec<u32>,
    retrieval_ms: u64,
    output_tokens: u64,
    score: f64,
    /// More attributes of the model call.
    more: Json,
}

/// `change` is applied to each request of the candidate, with a random number from 0 to 1.
fn diagnosed(change: impl Fn(&mut Request, f64)) -> (Tellwhy, Json) {
    let mut random = fastrand::Rng::with_seed(5);
    let spans = (1..=400).flat_map(|trace| {
        let is_new = trace > 200;
        let question = random.u32(..20);
        let mut request = Request {
            question,
            documents: vec![question % 3, 10 + question, 40 + question],
            retrieval_ms: random.u64(60..100),
            output_tokens: random.u64(90..110),
            score: 0.7 + random.f64() * 0.25,
            more: json!({}),
        };
        if is_new {
            change(&mut request, random.f64());
        }
        spans(trace, is_new, request)
    });
    let tellwhy = Tellwhy::with(spans.collect::<Vec<_>>());
    let found = tellwhy.json(&["diagnose"]);
    (tellwhy, found)
}

fn spans(trace: u32, is_new: bool, request: Request) -> [Span; 3] {
    let start = u64::from(trace) * 60_000;
    let version = 1 + u32::from(is_new);
    let found = start + request.retrieval_ms;
    let end = start + request.retrieval_ms + 900 + u64::from(trace % 50);
    let texts: Vec<_> = request
        .documents
        .iter()
        .map(|id| format!("Page {id} of the handbook says what to do."))
        .collect();
    let hits: Json = request
        .documents
        .iter()
        .zip(&texts)
        .map(|(id, text)| json!({ "id": format!("page-{id}"), "content": text }))
        .collect();
    let system = format!("Answer briefly.\n\n{}", texts.join("\n\n"));
    let question = format!("What about matter {}?", request.question);
    let call = json!({
        "gen_ai.usage.cache_read.input_tokens": 800, "temperature": 0.2, "retriever_version_id": "a",
        "gen_ai.evaluation.name": "faithfulness", "gen_ai.evaluation.score.value": request.score, "rubric_id": "one",
    });
    [
        span(trace, 1, "ask")
            .at(start, end)
            .with(json!({ "prompt_template_version": version })),
        span(trace, 2, "retrieval.query")
            .at(start, found)
            .with(json!({ "gen_ai.retrieval.documents": hits.to_string() })),
        chat(trace, 3, 1000, request.output_tokens)
            .at(found, end)
            .asks(&[("system", &system), ("user", &question)])
            .with(call)
            .with(request.more),
    ]
    .map(|span| span.release(&format!("v{version}")))
}

#[track_caller]
fn assert_first_cause(change: impl Fn(&mut Request, f64), kind: &str, words: &str) {
    let (tellwhy, found) = diagnosed(change);
    let text = tellwhy.ok(&["diagnose"]);
    assert_eq!(
        (&found["verdict"], &found["causes"][0]["kind"]),
        (&json!("regressed"), &json!(kind)),
        "{text}"
    );
    assert_says(&found["causes"][0].to_string(), words);
}

#[test]
fn a_slower_stage() {
    assert_first_cause(
        |request, _| request.retrieval_ms += 700,
        "retriever",
        "the mean time in retrieval went from",
    );
}

#[test]
fn a_document_that_is_gone() {
    let change = |request: &mut Request, _| {
        if request.documents[0] == 1 {
            request.documents.remove(0);
            request.score -= 0.4;
        }
    };
    assert_first_cause(change, "document", "page-1 is no longer found");
}

#[test]
fn other_hits_for_part_of_the_traffic() {
    let change = |request: &mut Request, chance| {
        if chance < 0.4 {
            request.documents = (0..3)
                .map(|rank| 100 + rank + (chance * 1000.0) as u32)
                .collect();
            request.score -= 0.3;
        }
    };
    assert_first_cause(
        change,
        "retriever",
        "the same questions find other documents",
    );
}

#[test]
fn a_new_index_that_finds_the_same_is_not_named_first() {
    let change = |request: &mut Request, _| {
        request.more = json!({ "retriever_version_id": "b" });
        request.score -= 0.2;
    };
    assert_first_cause(change, "template", "template version 1 → 2");
}

#[test]
fn a_setting_that_differs_in_every_request() {
    let change = |request: &mut Request, chance: f64| {
        request.more = json!({ "temperature": 0.2 + chance });
        request.score -= 0.4 * chance;
    };
    assert_first_cause(change, "sampling", "temperature");
}

#[test]
fn a_change_that_only_a_new_judge_saw_does_not_pass_the_gate() {
    let (tellwhy, found) = diagnosed(|request, chance| {
        if chance < 0.4 {
            request.more = json!({ "temperature": 1.3, "rubric_id": "two" });
            request.score -= 0.3;
        }
    });
    assert_has(
        &found,
        json!({ "verdict": "not_comparable", "also_changed": [] }),
    );
    assert_eq!(tellwhy.run(&["gate"]).code, 1);
}

#[test]
fn longer_answers_are_not_put_down_to_the_cache() {
    let parts = diagnosed(|request, _| request.output_tokens *= 3).1["cost"]["parts"].take();
    let is_large =
        |part: &&Json| part["usd"].as_str().unwrap().parse::<f64>().unwrap().abs() > 1e-6;
    assert_eq!(
        each(
            &parts
                .as_array()
                .unwrap()
                .iter()
                .filter(is_large)
                .cloned()
                .collect(),
            "name"
        ),
        json!(["answer_length"])
    );
}
