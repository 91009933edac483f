//! `traces` and `sessions`: filters and search.

use serde_json::{Value as Json, json};

use crate::support::{Tellwhy, assert_has, assert_says, chat, each, span, trace_id};

fn shop() -> Tellwhy {
    let judged =
        json!({ "gen_ai.evaluation.name": "faithfulness", "gen_ai.evaluation.score.value": 0.4 });
    Tellwhy::with([
        span(1, 1, "ask")
            .release("v1")
            .with(json!({ "tenant_id": "acme", "session.id": "s1", "feature_flags": "{\"rerank\": true}" })),
        chat(1, 2, 1000, 100)
            .release("v1")
            .asks(&[("user", "Where is my\nRefund?")])
            .answers("Größe “XL” is on its way."),
        span(2, 1, "ask")
            .release("v2")
            .with(json!({ "tenant_id": "o'brien\\", "session.id": "s1", "feature_flags": { "rerank": false } })),
        chat(2, 2, 10, 1).with(json!({ "gen_ai.request.model": "gpt-4o", "region": "north", "items": 3 })),
        span(2, 3, "quality.judge").with(judged),
        span(3, 1, "sync").with(json!({ "session.id": "s2" })),
        span(3, 2, "SELECT").resource(json!({ "service.name": "stock" })).failed("timed out"),
    ])
}

fn ids(numbers: &[u32]) -> Json {
    numbers.iter().map(|number| trace_id(*number)).collect()
}

#[test]
fn a_filter_finds_a_trace_by_any_of_its_spans() {
    let tellwhy = shop();
    let _server = tellwhy.serve();
    let cases: &[(&[&str], &[u32])] = &[
        (&[], &[3, 2, 1]),
        (&["release=v1"], &[1]),
        (&["release!=v1"], &[3, 2]),
        (&["release=v1", "tenant=other"], &[]),
        (&["tenant=o'brien\\"], &[2]),
        (&["tenant=' OR true --"], &[]),
        (&["service=stock"], &[3]),
        (&["model=gpt-4o"], &[2]),
        (&["model!=gpt-4o"], &[3, 1]),
        (&["name=SELECT"], &[3]),
        (&["kind=evaluator"], &[2]),
        (&["error=true"], &[3]),
        (&["cost_usd>0.0001"], &[1]),
        (&["input_tokens<=10"], &[2]),
        (&["flag.rerank=true"], &[1]),
        (&["attr.region=north"], &[2]),
        (&["attr.region!=north"], &[3, 1]),
        (&["attr.items>2"], &[2]),
        (&["score.faithfulness<0.5"], &[2]),
        (&["since=2026-03-02T12:02Z", "until=2026-03-02 12:03"], &[2]),
        (&["until=1h"], &[3, 2, 1]),
        (&["since=1h"], &[]),
    ];
    for (conditions, expected) in cases {
        let arguments: Vec<_> = ["traces"]
            .into_iter()
            .chain(
                conditions
                    .iter()
                    .flat_map(|condition| ["--where", condition]),
            )
            .collect();
        assert_eq!(
            each(&tellwhy.json(&arguments)["traces"], "trace_id"),
            ids(expected),
            "{conditions:?}"
        );
    }
    assert_has(
        &tellwhy.json(&["traces", "--limit", "2"]),
        json!({ "more": true }),
    );
}

#[test]
fn a_mistake_in_a_filter_is_an_error_with_a_suggestion() {
    let tellwhy = shop();
    for (filter, advice) in [
        ("relase=v1", "did you mean `release`?"),
        ("user=7", "did you mean `user_id`?"),
        ("flag.rerenk=true", "did you mean `flag.rerank`?"),
        ("attr.regoin=north", "did you mean `attr.region`?"),
        (
            "score.faithfullness<1",
            "did you mean `score.faithfulness`?",
        ),
        ("kind=lm", "did you mean `llm`?"),
        ("cost_usd>lots", "needs a number"),
        ("since=03/04/2026", "year first"),
        ("release", "write field=value"),
    ] {
        assert_says(&tellwhy.fails(&["traces", "--where", filter]), advice);
    }
    assert_says(
        &tellwhy.serve().get("/api/v1/traces?serach=a").text(),
        "did you mean `search`?",
    );
}

#[test]
fn search_finds_text_in_prompts_answers_and_errors() {
    let tellwhy = shop();
    let cases: [(&str, &[u32]); 5] = [
        ("my refund", &[1]),
        ("GRÖßE “xl”", &[1]),
        ("timed out", &[3]),
        (".*", &[]),
        ("north", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(
            each(
                &tellwhy.json(&["traces", "--search", text])["traces"],
                "trace_id"
            ),
            ids(expected),
            "{text}"
        );
    }
    assert_eq!(
        tellwhy.ok(&["traces", "--search", "refund", "--where", "release=v2"]),
        "No trace matches.\n"
    );
}

#[test]
fn sessions_group_their_traces() {
    let sessions = shop().json(&["sessions"])["sessions"].take();
    assert_has(
        &sessions[0],
        json!({ "session_id": "s2", "traces": 1, "errors": 1, "cost_usd": null }),
    );
    assert_has(
        &sessions[1],
        json!({ "session_id": "s1", "traces": 2, "input_tokens": 1010, "cost_usd": "0.000245" }),
    );
}

#[test]
fn a_filter_may_have_alternatives_and_lists() {
    let tellwhy = Tellwhy::with([
        chat(1, 1, 9, 1)
            .release("v1")
            .with(json!({ "note": "a, or b", "user.id": "ada@example.com" })),
        chat(2, 1, 9, 1).release("v2").failed("no"),
        chat(3, 1, 9, 1).release("v3"),
    ]);
    let _server = tellwhy.serve();
    for (filter, found) in [
        ("release in (v1, v3)", vec![3, 1]),
        ("(error=true OR release=v3)", vec![3, 2]),
        (
            r#"(attr.note="a, or b" or score.quality<1 or release=v2)"#,
            vec![2, 1],
        ),
        ("user_id IN (ada@example.com)", vec![1]),
    ] {
        let expected: Vec<_> = found.into_iter().map(trace_id).collect();
        assert_eq!(
            each(
                &tellwhy.json(&["traces", "--where", filter])["traces"],
                "trace_id"
            ),
            json!(expected),
            "{filter}"
        );
        assert_eq!(
            tellwhy.json(&["bill", "--where", filter])["total"]["traces"],
            expected.len(),
            "{filter}"
        );
    }
    assert_says(
        &tellwhy.fails(&["traces", "--where", "(error=true or relase=v1)"]),
        "did you mean `release`",
    );
    tellwhy.ok(&[
        "diagnose",
        "--baseline",
        "user_id in (ada@example.com, u2)",
        "--candidate",
        "(attr.note=x or release=v2)",
    ]);
    assert_eq!(
        crate::support::found_in(&tellwhy.data(), "ada@example.com"),
        [""; 0]
    );
}

#[test]
fn a_filter_as_people_type_it_works_or_says_how_to_write_it() {
    let of = |trace, tenant: &str| chat(trace, 1, 10, 1).with(json!({ "tenant_id": tenant }));
    let tellwhy = Tellwhy::with([of(1, "acme"), of(2, "north"), of(3, "Big, Inc. a=b")]);
    let short = format!("trace_id={}…", &trace_id(2)[..6].to_uppercase());
    let found: [(&str, &[u32]); 7] = [
        ("tenant=\"acme\"", &[1]),
        ("tenant='acme'", &[1]),
        ("tenant!=“acme”", &[3, 2]),
        ("tenant in ('acme', 'north')", &[2, 1]),
        ("tenant=Big, Inc. a=b", &[3]),
        ("tenant=\"no,one\"", &[]),
        (&short, &[2]),
    ];
    for (filter, expected) in found {
        let list = tellwhy.json(&["traces", "--where", filter]);
        assert_eq!(each(&list["traces"], "trace_id"), ids(expected), "{filter}");
    }
    let refused = [
        ("tenant=acme error=true", "give each as a filter of its own"),
        (
            "error=true and tenant=acme",
            "give each as a filter of its own",
        ),
        (
            "tenant=\"acme\" release=\"v1\"",
            "give each as a filter of its own",
        ),
        ("tenant=acme or error=true", "(tenant=acme or error=true)"),
        ("tenant=acme,north", "tenant in (acme, north)"),
        ("tenant=acme or north", "tenant in (acme, north)"),
        ("tenant!=acme,north", "to leave out several"),
        ("tenant=ac*", "no wildcards"),
        ("cost_usd=0,8", "needs a number"),
    ];
    for (filter, advice) in refused {
        assert_says(&tellwhy.fails(&["bill", "--where", filter]), advice);
    }
}
