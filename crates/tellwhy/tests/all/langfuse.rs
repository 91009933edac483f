//! What Langfuse's routes must hold that its clients cannot show. `migration/` has the tests with those clients.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};
use tellwhy_model::sha256;

use crate::support::*;

fn event(kind: &str, body: Json) -> Json {
    json!({ "id": "event", "type": kind, "timestamp": "2026-05-01T10:00:05Z", "body": body })
}

fn ingest(server: &Server, events: &[Json]) {
    let reply = server.post("/api/public/ingestion", &json!({ "batch": events }));
    assert_eq!(
        (reply.status, reply.json()["errors"].take()),
        (207, json!([]))
    );
}

fn call_in_parts() -> [Json; 3] {
    let prompt = json!([{ "role": "user", "content": "Where is my parcel?" }]);
    [
        event(
            "trace-create",
            json!({ "id": "order 7", "name": "support", "userId": "u1", "timestamp": "2026-05-01T10:00:00Z" }),
        ),
        event(
            "generation-create",
            json!({ "id": "g", "traceId": "order 7", "name": "answer", "model": "gpt-4o-mini", "input": prompt, "startTime": "2026-05-01T10:00:01Z" }),
        ),
        event(
            "generation-update",
            json!({ "id": "g", "traceId": "order 7", "output": "On its way.", "usage": { "input": 1_000_000, "output": 0 }, "endTime": "2026-05-01T10:00:03Z" }),
        ),
    ]
}

fn assert_is_whole(tellwhy: &Tellwhy) {
    let rows = tellwhy.sql("SELECT name, user_id, span_count, cost_usd, duration_ms FROM traces");
    assert_eq!(
        rows,
        json!([{ "name": "support", "user_id": "u1", "span_count": 2, "cost_usd": "0.15", "duration_ms": 3000.0 }])
    );
}

#[test]
fn what_has_its_207_outlasts_a_crash_also_an_update_that_names_no_trace() {
    let [trace, create, mut update] = call_in_parts();
    update["body"]["traceId"].take();
    for order in [[&update, &trace, &create], [&create, &update, &trace]] {
        let tellwhy = Tellwhy::new();
        for event in order {
            let server = tellwhy.serve();
            ingest(&server, std::slice::from_ref(event));
            server.kill();
        }
        assert_is_whole(&tellwhy);
        assert!(found_in(&tellwhy.data(), "On its way").is_empty());
    }
}

#[test]
fn a_call_in_parts_is_billed_where_no_text_is_kept() {
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&["settings", "capture=hashes"]);
    let server = tellwhy.serve();
    for event in call_in_parts() {
        ingest(&server, &[event]);
        server.post("/api/v1/flush", &json!({}));
    }
    assert_is_whole(&tellwhy);
}

#[test]
fn a_long_trace_of_events_bills_each_call_once() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let [trace, create, update] = call_in_parts();
    for part in [&create, &update, &create] {
        let each = (0..600).map(|number| {
            let mut event = part.clone();
            event["body"]["id"] = format!("g{number}").into();
            event
        });
        ingest(&server, &each.chain([trace.clone()]).collect::<Vec<_>>());
        server.post("/api/v1/flush", &json!({}));
    }
    assert_eq!(
        tellwhy.sql("SELECT name, span_count, cost_usd FROM traces"),
        json!([{ "name": "support", "span_count": 601, "cost_usd": "90" }])
    );
}

#[test]
fn a_file_is_its_traces_text_and_goes_with_it() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    ingest(&server, &call_in_parts());
    let bytes = b"\x89PNG of a parcel";
    let file = json!({ "traceId": "order 7", "observationId": "g", "contentType": "image/png", "contentLength": bytes.len(), "sha256Hash": BASE64_STANDARD.encode(sha256(bytes)) });
    let announced = server.post("/api/public/media", &file).json();
    let path = |url: &Json| {
        format!(
            "/api/{}",
            url.as_str().unwrap().split_once("/api/").unwrap().1
        )
    };
    let upload = path(&announced["uploadUrl"]);
    assert_eq!(server.call("PUT", &upload, &[], "another file").status, 400);
    assert_eq!(
        server
            .call("PUT", &format!("{upload}AAAA"), &[], bytes)
            .status,
        403
    );
    assert_eq!(server.call("PUT", &upload, &[], bytes).status, 200);
    assert_eq!(server.get(&upload).status, 403);

    let place = format!(
        "/api/public/media/{}",
        announced["mediaId"].as_str().unwrap()
    );
    let download = path(&server.get(&place).json()["url"]);
    assert_eq!(server.get(&download).body, bytes);
    for (flags, status) in [
        ("--role app", 403),
        ("--role metadata", 403),
        ("--role text --tenant rival", 404),
        ("--role text", 200),
    ] {
        let key = tellwhy.ok(&[vec!["keys", "create"], flags.split(' ').collect()].concat());
        assert_eq!(
            server
                .call(
                    "GET",
                    &place,
                    &[("authorization", &format!("Bearer {}", key.trim()))],
                    []
                )
                .status,
            status,
            "{flags}"
        );
    }
    tellwhy.ok(&["erase", "--user", "u1", "--yes"]);
    assert_eq!(server.get(&download).status, 404);
}

#[test]
fn an_applications_key_cannot_read_a_trace_by_calling_it_a_run() {
    let tellwhy = Tellwhy::with([chat(1, 1, 9, 1)
        .asks(&[("user", "Hi")])
        .answers("PRIVATE")
        .with(json!({ "user.id": "u1" }))]);
    let server = tellwhy.serve();
    let key = format!(
        "Bearer {}",
        tellwhy.ok(&["keys", "create", "--role", "app"]).trim()
    );
    let call = |method, path: &str, body: Json| {
        server.call(method, path, &[("authorization", &key)], body.to_string())
    };
    call(
        "POST",
        "/api/public/v2/datasets",
        json!({ "name": "cases" }),
    );
    call(
        "POST",
        "/api/public/dataset-items",
        json!({ "datasetName": "cases", "id": "one", "input": "Hi" }),
    );
    let linked = call(
        "POST",
        "/api/public/dataset-run-items",
        json!({ "runName": "try", "datasetItemId": "one", "traceId": trace_id(1) }),
    );
    assert_eq!(linked.status, 200, "{}", linked.text());
    let answer = |rows: Json| rows["rows"][0]["runs"][0]["answer"].clone();
    let seen = call("GET", "/api/v1/experiments/try/runs", Json::Null).json();
    assert_eq!(
        (seen["rows"][0]["item"]["id"].clone(), answer(seen)),
        (json!("one"), Json::Null)
    );
    assert_says(&tellwhy.ok(&["experiments", "show", "try"]), "PRIVATE");
    tellwhy.ok(&["erase", "--user", "u1", "--yes"]);
    assert!(
        !tellwhy
            .ok(&["experiments", "show", "try"])
            .contains("PRIVATE")
    );
}

#[test]
fn each_route_lets_in_only_its_roles() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let keys = [
        ('I', "ingest"),
        ('P', "app"),
        ('M', "metadata"),
        ('T', "text"),
        ('t', "text --tenant acme"),
        ('A', "admin"),
    ]
    .map(|(initial, role)| {
        let key =
            tellwhy.ok(&[vec!["keys", "create", "--role"], role.split(' ').collect()].concat());
        (
            initial,
            format!(
                "Basic {}",
                BASE64_STANDARD.encode(format!("any:{}", key.trim()))
            ),
        )
    });
    for (method, route, allowed) in [
        ("GET", "projects", "IPMTtA"),
        ("POST", "ingestion", "IPA"),
        ("POST", "scores", "IPTtA"),
        ("POST", "media", "IPTtA"),
        ("GET", "v2/prompts/a/b", "PMTtA"),
        ("POST", "v2/prompts", "TA"),
        ("PATCH", "v2/prompts/a/versions/1", "A"),
        ("DELETE", "v2/prompts/a", "A"),
        ("GET", "v2/datasets", "PMTA"),
        ("GET", "dataset-items/a", "PMTA"),
        ("POST", "dataset-items", "PTA"),
        ("DELETE", "dataset-items/a", "PTA"),
        ("POST", "dataset-run-items", "PTA"),
        ("DELETE", "datasets/a/runs/b", "A"),
    ] {
        let path = format!("/api/public/{route}");
        assert_eq!(server.call(method, &path, &[], "{}").status, 401, "{route}");
        let passes = |(_, key): &&(char, String)| {
            server
                .call(method, &path, &[("authorization", key)], "{}")
                .status
                != 403
        };
        assert_eq!(
            keys.iter()
                .filter(passes)
                .map(|(initial, _)| initial)
                .collect::<String>(),
            allowed,
            "{method} {route}"
        );
    }
}

#[test]
fn what_came_live_wins_over_an_imported_copy_in_either_order() {
    let copy = [
        json!({ "id": "order 7", "timestamp": "2026-05-01T10:00:00Z", "name": "support" }),
        json!({ "id": "g", "traceId": "order 7", "type": "GENERATION", "startTime": "2026-05-01T10:00:01Z", "endTime": "2026-05-01T10:00:09Z", "costDetails": { "total": 9 } }),
    ];
    for imports_first in [true, false] {
        let tellwhy = Tellwhy::new();
        let server = tellwhy.serve();
        let file = tellwhy.file("copy.json", json!(copy).to_string());
        if imports_first {
            tellwhy.ok(&["import", &file]);
        }
        ingest(&server, &call_in_parts());
        tellwhy.ok(&["import", &file]);
        assert_is_whole(&tellwhy);
        assert_eq!(
            tellwhy.sql("SELECT imported FROM traces"),
            json!([{ "imported": null }])
        );
        assert_says(&tellwhy.ok(&["trace", "order 7"]), "On its way.");
    }
}

#[test]
fn a_bad_event_costs_no_other_and_a_sentence_is_no_label() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let feedback = event(
        "score-create",
        json!({ "id": "s", "traceId": "order 7", "name": "feedback", "value": "it told my landlord about the leak" }),
    );
    let deep = format!(
        r#"{{"id": "deep", "type": "span-create", "body": {}{}}}"#,
        "[".repeat(200),
        "]".repeat(200)
    );
    let events: Vec<_> = call_in_parts()
        .iter()
        .chain([&feedback])
        .map(Json::to_string)
        .chain([deep])
        .collect();
    let reply = server.call(
        "POST",
        "/api/public/ingestion",
        &[],
        format!(r#"{{"batch": [{}]}}"#, events.join(",")),
    );
    assert_eq!(
        (reply.status, each(&reply.json()["errors"], "id")),
        (207, json!(["deep"]))
    );
    assert_is_whole(&tellwhy);
    assert_says(&tellwhy.ok(&["trace", "order 7"]), "my landlord");
    assert!(found_in(&tellwhy.data(), "landlord").is_empty());
    for (method, route) in [
        ("PATCH", "v2/prompts/p/versions/1"),
        ("POST", "v2/datasets"),
        ("POST", "dataset-items"),
    ] {
        assert_eq!(
            server
                .call(method, &format!("/api/public/{route}"), &[], "[1]")
                .status,
            400
        );
    }
}

#[test]
fn a_frameworks_wrapping_is_not_the_answer() {
    let tellwhy = Tellwhy::new();
    let call = json!({ "id": "c", "type": "function", "function": { "name": "track", "arguments": "{}" } });
    let outputs = [
        json!({ "role": "assistant", "content": "", "additional_kwargs": { "tool_calls": [call] } }),
        json!({ "text": "Cut sh", "usage": {}, "finish_reason": "length" }),
    ];
    let events = (0..).zip(outputs).map(|(id, output): (u8, _)| {
        event(
            "generation-create",
            json!({ "id": id, "traceId": id, "model": "gpt-4o-mini", "output": output }),
        )
    });
    ingest(&tellwhy.serve(), &events.collect::<Vec<_>>());
    assert_eq!(tellwhy.json(&["tools"])["tools"][0]["tool"], "track");
    assert_eq!(
        tellwhy.sql("SELECT max(finish_reason) AS reason FROM spans"),
        json!([{ "reason": "length" }])
    );
}

#[test]
fn importing_a_dataset_again_leaves_what_was_edited_here() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let edit = |changes: Json| {
        assert_eq!(
            server.post("/api/v1/datasets/cases/items", &changes).status,
            200
        )
    };
    let imported = |expected: &str, time: &str| json!({ "items": (["a", "b", "c"].map(|id| json!({ "id": id, "input": id, "expected": expected }))), "time": time });
    edit(imported("old", "2026-05-01T00:00:00Z"));
    edit(
        json!({ "items": [{ "id": "a", "input": "a", "expected": "corrected" }], "remove": ["b"] }),
    );
    edit(imported("newer", "2026-05-02T00:00:00Z"));
    assert_eq!(
        each(
            &server.get("/api/v1/datasets/cases").json()["items"],
            "expected"
        ),
        json!(["corrected", "newer"])
    );
}
