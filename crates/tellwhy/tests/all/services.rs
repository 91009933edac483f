//! Each outside service, against a stand-in that replies in the service's own documented forms and
//! refuses a request that the service would.

use serde_json::{Value as Json, json};

use crate::support::*;

const VERDICT: &str = r#"{"reason": "It answers.", "level": 5}"#;

fn exchanges(count: u32) -> Tellwhy {
    Tellwhy::with((1..=count).map(|trace| {
        chat(trace, 1, 100, 10)
            .asks(&[("user", "Fee?")])
            .answers("$5.")
    }))
}

fn openai_error(status: u16, kind: &str, code: &str, message: &str) -> Answer {
    let error =
        json!({ "error": { "message": message, "type": kind, "param": null, "code": code } });
    Answer::Failure(status, error.to_string())
}

/// Strict structured output needs every property to be required, and no others to be allowed.
fn completion(request: &Json, message: Json) -> Answer {
    let format = &request["response_format"]["json_schema"];
    let schema = &format["schema"];
    let properties = schema["properties"]
        .as_object()
        .map(|properties| properties.len());
    if !format["name"].is_string()
        || schema["additionalProperties"] != false
        || properties != schema["required"].as_array().map(Vec::len)
    {
        return openai_error(
            400,
            "invalid_request_error",
            "invalid_json_schema",
            "Invalid schema",
        );
    }
    Answer::Json(json!({
        "id": "chatcmpl-1", "object": "chat.completion", "created": 1_772_452_800, "model": "gpt-4o-mini-2024-07-18",
        "choices": [{ "index": 0, "message": message, "logprobs": null, "finish_reason": "stop" }],
        "usage": {
            "prompt_tokens": 2000, "completion_tokens": 100, "total_tokens": 2100,
            "prompt_tokens_details": { "cached_tokens": 1000, "audio_tokens": 0 },
            "completion_tokens_details": { "reasoning_tokens": 0 },
        },
        "service_tier": "default",
    }))
}

fn saying(content: &str) -> Json {
    json!({ "role": "assistant", "content": content, "refusal": null, "annotations": [] })
}

fn statuses(tellwhy: &Tellwhy) -> Json {
    each(
        &tellwhy.sql("SELECT status FROM judgements ORDER BY time"),
        "status",
    )
}

#[test]
fn openai_judges_and_its_refusals_are_no_scores() {
    let tellwhy = exchanges(1);
    let mock = Mock::start(|number, request| match number {
        0 => openai_error(
            429,
            "insufficient_quota",
            "insufficient_quota",
            "Out of quota",
        ),
        1 => completion(
            request,
            json!({ "role": "assistant", "content": null, "refusal": "I cannot." }),
        ),
        2 => openai_error(429, "requests", "rate_limit_exceeded", "Slow down"),
        _ => completion(request, saying(VERDICT)),
    });
    tellwhy.use_judge(&mock, &[]);
    assert_says(
        &tellwhy.fails(&["judge", "--yes"]),
        "its account has no credit",
    );
    assert_says(
        &tellwhy.fails(&["judge", "--yes"]),
        "not what was asked for",
    );
    assert_has(
        &tellwhy.json(&["judge", "--yes"]),
        json!({ "scored": 1, "cost_usd": "0.000285" }),
    );
    assert_eq!(
        statuses(&tellwhy),
        json!(["rejected", "unparsable", "scored"])
    );
}

#[test]
fn anthropic_judges_and_its_refusals_are_no_scores() {
    let error = |status, kind: &str| {
        let body = json!({ "type": "error", "error": { "type": kind, "message": kind }, "request_id": "req_1" });
        Answer::Failure(status, body.to_string())
    };
    let message = |text: &str, stop: &str| {
        Answer::Json(json!({
            "id": "msg_1", "type": "message", "role": "assistant", "model": "claude-haiku-4-5-20251001",
            "content": [{ "type": "text", "text": text, "citations": null }], "stop_reason": stop, "stop_sequence": null,
            "usage": { "input_tokens": 1000, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0, "output_tokens": 100 },
        }))
    };
    let tellwhy = exchanges(1);
    let mock = Mock::start(move |number, request| {
        let has_system_turn = request["messages"]
            .as_array()
            .unwrap()
            .iter()
            .any(|turn| turn["role"] == "system");
        match number {
            _ if has_system_turn || !request["max_tokens"].is_u64() => {
                error(400, "invalid_request_error")
            }
            0 => error(404, "not_found_error"),
            1 => message("I cannot.", "refusal"),
            2 => error(529, "overloaded_error"),
            _ => message(VERDICT, "end_turn"),
        }
    });
    tellwhy.use_judge(
        &mock,
        &["judge.api=anthropic", "judge.model=claude-haiku-4-5"],
    );
    assert_says(
        &tellwhy.fails(&["judge", "--yes"]),
        "check its address and model (not_found_error)",
    );
    assert_says(
        &tellwhy.fails(&["judge", "--yes"]),
        "not what was asked for",
    );
    assert_has(
        &tellwhy.json(&["judge", "--yes"]),
        json!({ "scored": 1, "cost_usd": "0.0015" }),
    );
}

#[test]
fn a_judge_with_a_wrong_key_says_so_and_tells_slack_until_it_is_mended() {
    let tellwhy = Tellwhy::new();
    let refusing = Mock::start(|_, _| {
        openai_error(
            401,
            "invalid_request_error",
            "invalid_api_key",
            "Incorrect API key: sk-QUOTED",
        )
    });
    let slack = Mock::start(|number, body| match number {
        _ if body["text"].as_str().is_none_or(str::is_empty) => {
            Answer::Failure(400, "no_text".into())
        }
        0 => Answer::Failure(429, "rate_limited".into()),
        _ => Answer::Text("ok"),
    });
    tellwhy.use_judge(
        &refusing,
        &[
            "alerts.every_seconds=0.1",
            &format!("alerts.webhook={}", slack.url),
        ],
    );
    let server = tellwhy.serve();
    server.send((1..=4).map(|trace| {
        chat(trace, 1, 100, 10)
            .asks(&[("user", "Fee?")])
            .answers("$5.")
    }));
    eventually(|| slack.heard().len() == 2);
    let told = slack.heard()[1].body.clone();
    assert_says(
        told["text"].as_str().unwrap(),
        "401 Unauthorized, so check its key",
    );
    assert_eq!(told["alert"]["kind"], "judge_failing");
    let short_id = format!("{}…", &told["alert"]["id"].as_str().unwrap()[..5]);
    assert_says(
        &tellwhy.ok(&["alerts", "show", &short_id]),
        "The judge gives no scores",
    );
    eventually(|| tellwhy.json(&["bill"])["judges"]["failures"] == json!({ "rejected": 4 }));
    assert_says(&server.get("/api/v1/judge/health").text(), "401");
    assert_says(&tellwhy.fails(&["judge", "--test"]), "Incorrect API key");
    assert_eq!(found_in(&tellwhy.data(), "QUOTED"), [""; 0]);

    let working = Mock::start(|_, request| completion(request, saying(VERDICT)));
    tellwhy.use_judge(&working, &[]);
    assert_says(
        &tellwhy.ok(&["judge", "--test"]),
        "gpt-4o-mini gave a score",
    );
    eventually(|| slack.heard().len() == 3);
    assert_eq!(slack.heard()[2].body["state"], "resolved");
    assert_eq!(tellwhy.json(&["judge", "--yes"])["scored"], 4);
}

#[test]
fn a_diff_gets_its_embeddings_in_any_order_and_its_report() {
    let asking = |trace, documents: [&str; 2]| {
        let hits: Json = (0..)
            .zip(documents)
            .map(|(number, text)| json!({ "id": format!("{trace}-{number}"), "content": text }))
            .collect();
        let search = span(trace, 1, "search").with(json!({ "gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": hits.to_string() }));
        [
            search,
            chat(trace, 2, 100, 10)
                .asks(&[("system", &documents.join("\n\n")), ("user", "Ferry?")]),
        ]
    };
    let before = [
        "Boats to the islands leave each morning at nine.",
        "A lost card is replaced within one week.",
    ];
    let after = [
        "Your ferry departs daily, early, from pier four.",
        "Gift wrapping costs two dollars per parcel.",
    ];
    let tellwhy = Tellwhy::with([asking(1, before), asking(2, after)].concat());
    let mock = Mock::start(|_, request| {
        let Some(inputs) = request["input"].as_array() else {
            return completion(request, saying(r#"{"report": "The passages changed."}"#));
        };
        let data = inputs.iter().enumerate().rev().map(|(index, text)| {
            let has = |words: &[&str]| f64::from(words.iter().any(|word| text.as_str().unwrap().contains(word)));
            json!({ "object": "embedding", "index": index, "embedding": [has(&["Boats", "ferry"]), has(&["card"]), has(&["Gift"])] })
        });
        Answer::Json(
            json!({ "object": "list", "data": data.collect::<Json>(), "model": request["model"], "usage": { "prompt_tokens": 40, "total_tokens": 40 } }),
        )
    });
    tellwhy.use_judge(
        &mock,
        &[
            "judge.rate=0",
            "embeddings.model=text-embedding-3-small",
            &format!("embeddings.url={}", mock.url),
        ],
    );
    let diff = tellwhy.json(&["diff", &trace_id(1), &trace_id(2)]);
    assert_eq!(
        diff["report"],
        json!({ "text": "The passages changed.", "model": "gpt-4o-mini" })
    );
    let added = diff["changes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|change| change["kind"] == "block" && change["action"] == "added");
    assert_eq!(
        added
            .map(|change| change["similar"]["relation"].clone())
            .collect::<Json>(),
        json!(["reworded", "different"])
    );
    assert_eq!(mock.heard()[0].path, "/v1/embeddings");
}

#[test]
fn prices_are_fetched_as_plain_text_and_a_failed_fetch_changes_nothing() {
    const LIST: &str = r#"[{"id": "openai", "name": "OpenAI", "api_pattern": "https://api\\.openai\\.com", "models": [
        {"id": "gpt-4o-mini", "match": {"equals": "gpt-4o-mini"}, "prices": {"input_mtok": 1, "output_mtok": 1}}]}]"#;
    let host = Mock::start(|number, _| match number {
        0 => Answer::Failure(404, "404: Not Found".into()),
        1 => Answer::Text("<html>Sign in to this network</html>"),
        _ => Answer::Text(LIST),
    });
    let tellwhy = exchanges(1);
    let update = ["prices", "update", &format!("{}/data.json", host.url)];
    assert_says(&tellwhy.fails(&update), "cannot fetch the price list");
    assert_says(&tellwhy.fails(&update), "not a genai-prices list");
    assert_eq!(tellwhy.json(&["reprice"])["changed_traces"], 0);
    tellwhy.ok(&update);
    tellwhy.ok(&["reprice"]);
    assert_eq!(tellwhy.json(&["bill"])["total_usd"], "0.00011");
}
