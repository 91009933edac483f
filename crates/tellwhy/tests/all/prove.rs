//! Proofs through the binary: spending, crashes, text and alerts. The method is tested in its own crate.

use serde_json::{Value as Json, json};
use tellwhy_bench_proof::{Change, GUILTY_SENTENCE, Harm, Incident};

use crate::support::*;

/// The loss is large, so that few calls decide it.
fn incident(guilty: Change, harmless: &[Change]) -> Incident {
    let mut incident = Incident::new(1, &[guilty], harmless, Harm::Apart);
    incident.loss = 0.5;
    incident.layout.has_retriever_span = true;
    incident.layout.repeats_questions = false;
    incident
}

pub fn of_temperature() -> Incident {
    incident(Change::Temperature, &[Change::MaxTokens])
}

pub fn finished(server: &Server, started: &Json) -> Json {
    let proof = || {
        server
            .get(&format!(
                "/api/v1/proofs/{}",
                started["id"].as_str().unwrap()
            ))
            .json()
    };
    eventually(|| proof()["state"] != "running");
    proof()
}

#[test]
fn a_proof_names_the_sentence_and_keeps_its_text_as_the_traces_do() {
    let tellwhy = Tellwhy::new();
    let model = tellwhy.plant(&incident(
        Change::SentenceEdited,
        &[Change::Rewording, Change::Temperature, Change::Retriever],
    ));
    let tables = tellwhy.tables();
    assert_says(&tellwhy.fails(&["prove"]), "4 suspects. About");
    assert!(model.heard().is_empty());

    let proof = tellwhy.json(&["prove", "--yes"]);
    assert_eq!(each(&proof["causes"], "kind"), json!(["template"]));
    assert_says(
        proof["causes"][0]["summary"].as_str().unwrap(),
        GUILTY_SENTENCE,
    );
    assert_eq!(
        each(&proof["suspects"], "verdict"),
        json!(["cause", "cleared", "cleared", "cleared"])
    );
    assert!(
        proof["suspects"][0]["interval"][0].as_f64() > Some(0.0)
            && proof["fix"]["after"].as_f64() > Some(0.6)
    );
    // The mock counts 1,000 tokens in and 100 out, whatever the call.
    let [calls, of_judge] =
        ["calls", "judge_calls"].map(|name| i128::from(proof[name].as_u64().unwrap()));
    assert_eq!(calls, model.heard().len() as i128);
    assert_eq!(
        proof["cost_usd"],
        json!(tellwhy_model::Money(
            (calls - of_judge) * 210_000_000 + of_judge * 140_000_000
        ))
    );
    assert_says(
        proof["pairs"][0]["undone"]["text"].as_str().unwrap(),
        "FRESH for [EMAIL]",
    );
    tellwhy.assert_has_tables(&tables);
    assert_eq!(
        found_in(&tellwhy.data(), "FRESH|Guess when|ada@example"),
        [""; 0]
    );
    let audit = tellwhy.ok(&["audit", "--limit", "1000"]);
    assert!(
        ["prove", "replay", "read_proof"]
            .iter()
            .all(|action| audit.contains(action)),
        "{audit}"
    );

    let id = proof["id"].as_str().unwrap();
    let kept = || tellwhy.json(&["findings", id])["proof"].take();
    assert_eq!(kept(), proof);
    let pair = proof["pairs"][0]["trace_id"].as_str().unwrap();
    let user = tellwhy.json(&["trace", pair])["dimensions"]["user_id"].take();
    tellwhy.ok(&["erase", "--user", user.as_str().unwrap(), "--yes"]);
    assert_has(&kept()["pairs"][0]["undone"], json!({ "text": null }));

    let key = tellwhy.ok(&["keys", "create", "--role", "metadata"]);
    let withheld = tellwhy.ok(&["findings", id, "--json", "--key", key.trim()]);
    assert!(
        withheld.contains("\"cause\"")
            && !withheld.contains("Guess")
            && !withheld.contains("FRESH")
    );
    tellwhy.ok(&["settings", "text_days=0", "--yes"]);
    assert!(!kept().to_string().contains("Guess") && !kept().to_string().contains("FRESH"));
    let before = model.heard().len();
    assert_eq!(
        tellwhy.json(&["prove", "--yes"])["outcome"],
        "not_replayable"
    );
    assert_eq!(model.heard().len(), before);
}

#[test]
fn an_answer_from_another_traces_documents_goes_with_that_trace() {
    let tellwhy = Tellwhy::new();
    let mut planted = incident(Change::Retriever, &[]);
    planted.layout.repeats_questions = true;
    let _model = tellwhy.plant(&planted);
    let proof = tellwhy.json(&["prove", "--yes"]);
    assert_has(
        &proof["causes"][0],
        json!({ "kind": "retriever", "by_elimination": false }),
    );
    assert!(proof["pairs"][0]["undone"]["text"].is_string());
    let asked = proof["pairs"][0]["question"].as_str().unwrap();
    for donor in tellwhy.json(&["traces", "--where", "release=v1", "--search", asked])["traces"]
        .as_array()
        .unwrap()
    {
        let user =
            tellwhy.json(&["trace", donor["trace_id"].as_str().unwrap()])["dimensions"]["user_id"]
                .take();
        tellwhy.ok(&["erase", "--user", user.as_str().unwrap(), "--yes"]);
    }
    let pair =
        tellwhy.json(&["findings", proof["id"].as_str().unwrap()])["proof"]["pairs"][0].take();
    assert!(
        pair["undone"]["text"].is_null() && pair["unchanged"]["text"].is_string(),
        "{pair}"
    );
}

#[test]
fn every_limit_holds() {
    let tellwhy = Tellwhy::new();
    let model = tellwhy.plant(&of_temperature());
    let limited = tellwhy.json(&["prove", "--yes", "--max-calls", "45"]);
    assert_has(
        &limited,
        json!({ "calls": 45, "outcome": "undecided", "causes": [] }),
    );
    assert_eq!(model.heard().len(), 45);

    let cheap = tellwhy.json(&["prove", "--yes", "--budget-usd", "0.005"]);
    let spent: f64 = cheap["cost_usd"].as_str().unwrap().parse().unwrap();
    assert!((0.003..=0.005).contains(&spent), "{cheap}");
    let so_far = model.heard().len();
    tellwhy.ok(&["settings", &format!("replay.daily_calls={}", so_far + 5)]);
    assert_eq!(tellwhy.json(&["prove", "--yes"])["calls"], 5);

    tellwhy.ok(&["settings", "endpoints.mock.models=gpt-4.1*"]);
    assert_says(
        &tellwhy.fails(&["prove", "--yes"]),
        "no endpoint is set for the model gpt-4o-mini",
    );
    assert_says(
        &tellwhy.fails(&["prove", "--score", "faithfullness"]),
        "did you mean `faithfulness`?",
    );
    let reversed = tellwhy.json(&[
        "prove",
        "--baseline",
        "release=v2",
        "--candidate",
        "release=v1",
        "--yes",
    ]);
    assert_has(
        &reversed,
        json!({ "outcome": "nothing_regressed", "calls": 0, "causes": [] }),
    );
    assert_eq!(model.heard().len(), so_far + 5);
}

#[test]
fn it_goes_on_after_a_crash_and_pays_twice_only_for_calls_under_way() {
    let tellwhy = Tellwhy::new();
    let model = tellwhy.plant(&of_temperature());
    let mut command = tellwhy
        .command(&["prove", "--yes"])
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    eventually(|| model.heard().len() >= 40);
    command.kill().unwrap();
    command.wait().unwrap();
    assert_has(
        &tellwhy.json(&["jobs"])["jobs"][0],
        json!({ "kind": "prove", "state": "running" }),
    );

    assert_says(
        &tellwhy.fails(&["prove", "--yes", "--max-calls", "50"]),
        "begun with higher limits",
    );

    let server = tellwhy.serve();
    eventually(|| model.heard().len() >= 100);
    drop(server);
    let proof = tellwhy.json(&["prove", "--yes"]);
    assert_eq!(
        each(&proof["causes"], "summary"),
        json!(["Temperature 0.2 → 0.9"])
    );
    assert_eq!(
        each(&tellwhy.json(&["jobs"])["jobs"], "state"),
        json!(["done"])
    );
    assert!(model.heard().len() as u64 <= proof["calls"].as_u64().unwrap() + 2 * 8);
}

#[test]
fn a_cancelled_proof_stops_and_a_failing_endpoint_is_no_bad_score() {
    let tellwhy = Tellwhy::new();
    let model = tellwhy.plant(&of_temperature());
    tellwhy.ok(&["settings", "endpoints.mock.calls_a_minute=600"]);
    let server = tellwhy.serve();
    assert_eq!(server.post("/api/v1/prove", &json!({})).status, 409);
    let started = server.post("/api/v1/prove", &json!({ "yes": true })).json();
    eventually(|| model.heard().len() >= 5);
    tellwhy.ok(&["jobs", "cancel", started["id"].as_str().unwrap()]);
    let at_cancel = model.heard().len();
    eventually(|| finished(&server, &started)["calls"].as_u64() > Some(0));
    assert_has(
        &finished(&server, &started),
        json!({ "state": "cancelled", "calls": model.heard().len() }),
    );
    assert!(model.heard().len() <= at_cancel + 8);

    let refusing = Mock::start(|_, _| Answer::Status(401));
    tellwhy.ok(&[
        "settings",
        &format!("endpoints.mock.url={}", refusing.url),
        "endpoints.mock.calls_a_minute=600000",
    ]);
    let proof = tellwhy.json(&["prove", "--yes"]);
    assert_has(
        &proof,
        json!({ "outcome": "not_replayable", "causes": [], "failed_calls": refusing.heard().len() }),
    );
    assert_says(&proof["summary"].to_string(), "401");
}

#[test]
fn a_score_from_outside_gets_a_stand_in_once_the_judge_has_scored_enough() {
    let tellwhy = Tellwhy::new();
    let model = tellwhy.plant_scored_by(&of_temperature(), "the-applications-own");
    let offer = tellwhy.json(&["prove", "--dry-run"]);
    assert_eq!(offer["proof"]["outcome"], "not_replayable");
    assert_eq!(offer["judging"]["calls"], 160);
    assert_says(&tellwhy.fails(&["prove"]), "nothing was judged");
    assert!(model.heard().is_empty());

    tellwhy.ok(&["settings", "judge.rubrics=answer_relevance"]);
    let proof = tellwhy.json(&["prove", "--yes", "--score", "faithfulness"]);
    assert_eq!(
        each(&proof["causes"], "kind"),
        json!(["sampling"]),
        "{proof}"
    );
}

#[test]
fn with_a_budget_an_uncertain_alert_proves_its_cause_and_tells_the_webhook() {
    let tellwhy = Tellwhy::new();
    let model = tellwhy.plant(&incident(Change::SentenceEdited, &[Change::Temperature]));
    let webhook = Mock::start(|_, _| Answer::Text("ok"));
    tellwhy.ok(&[
        "settings",
        &format!("alerts.webhook={}", webhook.url),
        "alerts.enabled=true",
        "alerts.every_seconds=0.5",
    ]);
    let _server = tellwhy.serve();
    eventually(|| webhook.heard().len() == 1);
    assert!(model.heard().is_empty());

    tellwhy.ok(&["settings", "replay.alerts_daily_usd=1"]);
    eventually(|| webhook.heard().len() > 1);
    let told = &webhook.heard()[1].body;
    assert_eq!(
        (&told["state"], &told["alert"]["proof_id"]),
        (&json!("proved"), &told["proof"]["id"])
    );
    assert_says(told["text"].as_str().unwrap(), "CAUSE: Template");
    assert!(!told.to_string().contains("Guess") && !told.to_string().contains("FRESH"));
}

/// Two releases of a plain application. The second also has another temperature.
fn plain_releases(call: impl Fn(Span, bool, &str) -> Span) -> Tellwhy {
    Tellwhy::with((1..=120).map(|number| {
        let is_new = number > 60;
        let span = chat(number, 1, 1000, if is_new { 400 } else { 100 }).release(if is_new {
            "v2"
        } else {
            "v1"
        });
        let span =
            span.with(json!({ "gen_ai.request.temperature": if is_new { 0.7 } else { 0.2 } }));
        call(span, is_new, &format!("Where is parcel {number} now?"))
    }))
}

fn use_model(
    tellwhy: &Tellwhy,
    answer: impl Fn(&Json) -> (Json, u64) + Send + Sync + 'static,
) -> Mock {
    let mock = Mock::start(move |_, request| {
        let (message, output) = answer(request);
        Answer::Json(
            json!({ "choices": [{ "message": message }], "usage": { "prompt_tokens": 1000, "completion_tokens": output } }),
        )
    });
    tellwhy.ok(&[
        "settings",
        &format!("endpoints.mock.url={}", mock.url),
        "endpoints.mock.models=*",
        "endpoints.mock.calls_a_minute=600000",
    ]);
    mock
}

#[test]
fn a_cost_and_a_signal_are_proved_and_the_signal_stands_in_for_thumbs() {
    const REFUSAL: &str = "I'm sorry, but I can't help with that.";
    let tellwhy = plain_releases(|span, is_new, question| {
        let system = if is_new {
            "You track parcels. Go into every detail."
        } else {
            "You track parcels."
        };
        let thumbs = json!({ "gen_ai.evaluation.name": "thumbs", "gen_ai.evaluation.score.value": u8::from(!is_new) });
        span.asks(&[("system", system), ("user", question)])
            .answers(if is_new { REFUSAL } else { "It is in the van." })
            .with(thumbs)
    });
    let _model = use_model(&tellwhy, |request| {
        let text = if request["temperature"] == 0.7 {
            REFUSAL
        } else {
            "It is in the van."
        };
        (
            json!({ "content": text }),
            if request.to_string().contains("every detail") {
                400
            } else {
                100
            },
        )
    });
    let quality = tellwhy.json(&["prove", "--yes"]);
    assert_eq!(
        (
            &quality["metric"]["stands_in_for"],
            each(&quality["causes"], "kind")
        ),
        (&json!("thumbs"), json!(["sampling"])),
        "{quality}"
    );
    assert_says(&quality["summary"].to_string(), "stand-in");
    let cost = tellwhy.json(&["prove", "--yes", "--score", "cost"]);
    assert_eq!(each(&cost["causes"], "kind"), json!(["template"]), "{cost}");
    assert!((cost["suspects"][0]["effect"].as_f64().unwrap() - 300.0 * 0.6e-6).abs() < 1e-9);
}

#[test]
fn a_change_that_leads_the_model_to_a_tool_with_no_recorded_result_is_not_cleared() {
    let tellwhy = plain_releases(|span, is_new, question| {
        let tools = json!([{ "type": "function", "name": "track", "description": if is_new { "A tool." } else { "Finds a parcel." } }]);
        let span = span.with(json!({ "gen_ai.tool.definitions": tools.to_string() }));
        span.asks(&[("system", "You track parcels."), ("user", question)])
            .answers(if is_new {
                "I don't know."
            } else {
                "It is in the van."
            })
    });
    let _model = use_model(&tellwhy, |request| {
        let is_even = request["messages"][1]["content"]
            .as_str()
            .unwrap()
            .contains(['0', '2', '4']);
        let call = json!({ "id": "1", "function": { "name": "track", "arguments": "{}" } });
        let asks = is_even && request["tools"][0]["function"]["description"] == "Finds a parcel.";
        (
            if asks {
                json!({ "tool_calls": [call] })
            } else {
                json!({ "content": "I don't know." })
            },
            100,
        )
    });
    let proof = tellwhy.json(&["prove", "--yes", "--score", "non_answer"]);
    let schema = proof["suspects"]
        .as_array()
        .unwrap()
        .iter()
        .find(|suspect| suspect["kind"] == "tool_schema")
        .unwrap();
    assert!(
        schema["verdict"] == "not_replayable" && schema["diverged"].as_u64() > Some(0),
        "{proof}"
    );
}
