//! `diff`, of two traces and of two cohorts.

use serde_json::{Value as Json, json};

use crate::support::{Span, Tellwhy, assert_has, assert_says, chat, each, span, trace_id};

fn diff(before: Vec<Span>, after: Vec<Span>) -> Json {
    Tellwhy::with(before.into_iter().chain(after)).json(&["diff", &trace_id(1), &trace_id(2)])
}

fn asking(trace: u32, system: &str) -> Vec<Span> {
    vec![chat(trace, 1, 100, 10).asks(&[("system", system), ("user", "Why?")])]
}

#[test]
fn form_is_no_change() {
    let before = "Answer  in JSON.\r\n\r\nUse {\"b\": 1, \"a\": [1.0, 2]}  \n\ncafe\u{301}";
    let after = "Answer in\tJSON.\n\n\nUse {\"a\":[1,2],\"b\":1}\ncaf\u{e9}\n";
    assert_has(
        &diff(asking(1, before), asking(2, after)),
        json!({ "identical": true, "changed_share": 0.0, "changes": [] }),
    );
}

#[test]
fn blocks_are_added_removed_moved_and_edited() {
    let before = "Greet first.\n\nNever give legal advice.\n\nKeep it short.\n\nSign off.\n\nQuote the order number always.";
    let after = "Never give legal advice.\n\nKeep it short.\n\nGreet first.\n\nQuote the invoice number always.\n\nOffer a voucher.";
    let diff = diff(asking(1, before), asking(2, after));
    let changes = diff["changes"].as_array().unwrap();
    let text = |action: &str, side: &str| {
        changes
            .iter()
            .find(|change| change["action"] == action)
            .unwrap()[side]["text"]
            .clone()
    };
    assert_eq!(changes.len(), 4, "{diff:#}");
    assert_eq!(
        [
            text("moved", "after"),
            text("removed", "before"),
            text("added", "after")
        ],
        ["Greet first.", "Sign off.", "Offer a voucher."]
    );
    let edit = changes
        .iter()
        .find(|change| change["action"] == "edited")
        .unwrap();
    assert_eq!(
        each(&edit["words"], "text"),
        json!(["Quote the ", "order", "invoice", " number always."])
    );
    assert_has(
        &diff,
        json!({ "identical": false, "changed_blocks": 4, "unchanged_blocks": 3 }),
    );
}

#[test]
fn hits_chunks_truncation_tools_and_settings_are_compared() {
    let request = |trace, ids: [&str; 2], chunk: u32, dropped: u32, unit: &str, settings: Json| {
        let tools = json!([{ "name": "weather", "parameters": { "unit": unit } }]).to_string();
        let plan = json!({ "budget_tokens": 50, "dropped_blocks": dropped, "dropped_tokens": dropped * 9 });
        let kept: Json = ids[..2 - dropped as usize]
            .iter()
            .map(|id| json!({ "doc_id": id, "chunk_index": chunk }))
            .collect();
        vec![
            span(trace, 1, "request.lifecycle").with(json!({ "prompt_template_version": trace })),
            span(trace, 2, "retrieval.query")
                .with(json!({ "gen_ai.retrieval.documents": ids.map(|id| json!({ "id": id })) })),
            span(trace, 3, "context.assemble")
                .with(json!({ "context_blocks": kept, "truncation_plan": plan })),
            chat(trace, 4, 100, 10)
                .asks(&[("user", "Why?")])
                .with(json!({ "gen_ai.tool.definitions": tools }))
                .with(settings),
        ]
    };
    let before = request(
        1,
        ["a", "b"],
        0,
        0,
        "celsius",
        json!({ "gen_ai.request.temperature": 0.2 }),
    );
    let after = request(
        2,
        ["a", "c"],
        1,
        1,
        "kelvin",
        json!({ "gen_ai.request.temperature": 0.7, "gen_ai.request.model": "gpt-4o" }),
    );
    let tellwhy = Tellwhy::with(before.into_iter().chain(after));
    insta::assert_snapshot!(tellwhy.ok(&["diff", &trace_id(1), &trace_id(2)]));
}

#[test]
fn with_no_text_the_applications_own_hash_is_compared() {
    let hashed = |trace, hash: &str| {
        vec![chat(trace, 1, 9, 1).with(json!({ "assembled_prompt_hash": hash }))]
    };
    assert_eq!(diff(hashed(1, "abc"), hashed(2, "abc"))["identical"], true);
    assert_eq!(
        diff(hashed(1, "abc"), hashed(2, "abd"))["changes"][0]["kind"],
        "prompt_hash"
    );
}

#[test]
fn cohorts_show_what_appeared_went_and_shifted_with_its_shares() {
    let tellwhy = Tellwhy::with((1..=80).map(|trace| {
        let (release, system) = if trace <= 40 {
            ("v12", "You are a precise helper.")
        } else {
            ("v13", "You are a chatty helper.")
        };
        let temperature = if trace > 60 { 0.9 } else { 0.2 };
        let call = chat(trace, 1, 100, 10)
            .asks(&[("system", system), ("user", &format!("Question {trace}?"))]);
        call.release(release)
            .with(json!({ "gen_ai.request.temperature": temperature, "tenant_id": trace % 2 }))
    }));
    let cohorts = [
        "diff",
        "--baseline",
        "release=v12",
        "--candidate",
        "release=v13",
    ];
    insta::assert_snapshot!(tellwhy.ok(&cohorts));
    let diff = tellwhy.json(&[&cohorts[..], &["--where", "tenant=1"]].concat());
    let hotter = diff["changes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|change| change["value"] == "0.9")
        .unwrap();
    assert_has(
        hotter,
        json!({ "action": "appeared", "baseline_share": 0.0, "candidate_share": 0.5, "candidate_traces": 10 }),
    );
    assert_eq!(
        tellwhy.json(&[
            "diff",
            "--baseline",
            "release=v12",
            "--candidate",
            "release=v12"
        ])["identical"],
        true
    );
    assert_says(
        &tellwhy.fails(&[
            "diff",
            "--baseline",
            "release=v12",
            "--candidate",
            "release=v14",
        ]),
        "no trace is in the candidate",
    );
    assert_says(
        &tellwhy.fails(&["diff", "--baseline", "release=v12"]),
        "--candidate",
    );
}

#[test]
fn any_request_parameter_that_differs_is_a_change() {
    let parameters = |written: Json| json!({ "llm.invocation_parameters": written.to_string() });
    for (before, after) in [
        (
            json!({ "gen_ai.request.reasoning.level": "high" }),
            json!({ "gen_ai.request.reasoning.level": "low" }),
        ),
        (
            json!({ "gen_ai.request.unheard_of": 1 }),
            json!({ "gen_ai.request.unheard_of": 2 }),
        ),
        (
            json!({ "gen_ai.output.type": "json" }),
            json!({ "gen_ai.output.type": "text" }),
        ),
        (
            json!({}),
            json!({ "gen_ai.request.unheard_of": "any words at all" }),
        ),
        (
            json!({ "gen_ai.retrieval.top_k": 8 }),
            json!({ "gen_ai.retrieval.top_k": 2 }),
        ),
        (
            parameters(json!({ "output_config": { "effort": "high" } })),
            parameters(json!({ "output_config": { "effort": "low" } })),
        ),
        (
            parameters(json!({ "thinking": { "type": "enabled", "budget_tokens": 8000 } })),
            parameters(json!({ "thinking": { "type": "enabled", "budget_tokens": 1024 } })),
        ),
        (
            parameters(json!({ "config": { "thinking_config": { "thinking_budget": 8000 } } })),
            parameters(json!({ "config": { "thinking_config": { "thinking_budget": 0 } } })),
        ),
    ] {
        let with = |trace, parameters: &Json| {
            asking(trace, "Be brief.")
                .remove(0)
                .with(parameters.clone())
        };
        let tellwhy = Tellwhy::with([with(1, &before), with(2, &after), with(3, &after)]);
        let identical =
            |a, b| tellwhy.json(&["diff", &trace_id(a), &trace_id(b)])["identical"].take();
        assert_eq!([identical(1, 2), identical(2, 3)], [false, true], "{after}");
    }
}

#[test]
fn traces_are_the_same_only_if_their_flags_are_and_a_prompt_shows_it() {
    let flagged = |trace, value: &str| {
        let call = asking(trace, "Be kind.").remove(0);
        vec![call.with(json!({ "feature_flags.rerank": value }))]
    };
    let flags = diff(flagged(1, "off"), flagged(2, "on"));
    assert_eq!(flags["identical"], false);
    assert_has(
        &flags["changes"][0],
        json!({ "kind": "flag", "summary": "flag.rerank: off → on" }),
    );

    let unseen = diff(vec![chat(1, 1, 100, 10)], vec![chat(2, 1, 100, 10)]);
    assert_has(&unseen, json!({ "identical": false, "changes": [] }));
    assert_says(unseen["report"]["text"].as_str().unwrap(), "Cannot tell");
}

#[test]
fn an_edit_keeps_its_lines_and_the_order_of_its_keys() {
    let written = |days: u32| {
        format!("Rules:\n- Reply as {{\"z\": 1,\n  \"a\": {days}}}\n- Be kind, and brief")
    };
    let edit = diff(asking(1, &written(30)), asking(2, &written(90)))["changes"][0]["words"].take();
    let side = |other: &str| {
        let words = edit
            .as_array()
            .unwrap()
            .iter()
            .filter(|words| words["edit"] != other);
        words
            .map(|words| words["text"].as_str().unwrap())
            .collect::<String>()
    };
    assert_eq!([side("added"), side("removed")], [written(30), written(90)]);
    assert_eq!(edit.as_array().unwrap().len(), 4, "{edit}");
}

#[test]
fn no_block_moves_to_its_own_place() {
    let rules = ["One.", "Two.", "Three.", "Four.", "Five.", "Six.", "Seven."];
    let reversed = |count: usize| rules[..count].iter().rev().copied().collect::<Vec<_>>();
    for count in [3, 5, 7] {
        let diff = diff(
            asking(1, &rules[..count].join("\n\n")),
            asking(2, &reversed(count).join("\n\n")),
        );
        let changes = diff["changes"].as_array().unwrap();
        assert_eq!(changes.len(), count - 1, "{diff}");
        for change in changes {
            let [from, to] =
                ["before", "after"].map(|side| change[side]["position"].as_u64().unwrap());
            assert_eq!((from + to, from == to), (count as u64 + 1, false));
        }
    }
}
