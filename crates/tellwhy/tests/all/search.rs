//! Search finds what a customer quotes, and every view of the results agrees.

use serde_json::{Value as Json, json};

use crate::support::*;

const POLICY: &str = "You can return it within **90 days**.\n\nSee [our policy](https://shop.example/policy), or write to help@shop.example. We can’t wait.";

/// The policy is said in trace 1, and is history in traces 2 and 3.
fn conversation() -> Tellwhy {
    let later = |trace, tokens, question| {
        let history = [
            ("user", "Can I return it?"),
            ("assistant", POLICY),
            ("user", question),
        ];
        chat(trace, 1, tokens, 10).asks(&history).answers("Fine.")
    };
    Tellwhy::with([
        span(1, 1, "request"),
        chat(1, 2, 200, 10)
            .asks(&[("user", "Can I return it?")])
            .answers(POLICY),
        later(2, 900, "And a gift?"),
        later(3, 100, "Thanks"),
        chat(4, 1, 50, 10)
            .asks(&[("user", "I want a refund")])
            .answers("Policy: none."),
    ])
}

fn found(tellwhy: &Tellwhy, phrase: &str, flags: &[&str]) -> Json {
    tellwhy.json(&[&["traces", "--search", phrase], flags].concat())
}

fn ids(numbers: &[u32]) -> Json {
    numbers.iter().map(|number| trace_id(*number)).collect()
}

#[test]
fn a_quotation_finds_the_turn_that_said_it_first() {
    let tellwhy = conversation();
    let quotations = [
        "You can return it within 90 days",
        "“you can return it within 90 days.”",
        "within 90 days. See our policy, or",
        "within\n90 days.\n\nSee",
        "write to help@shop.example",
        "We can't wait",
        "shop.example/policy",
    ];
    for quotation in quotations {
        let list = found(&tellwhy, quotation, &[]);
        assert_eq!(
            each(&list["traces"], "trace_id"),
            ids(&[1, 3, 2]),
            "{quotation}"
        );
        let places = each(&list["traces"], "found");
        assert_eq!(
            each(&places, "is_said"),
            json!([true, false, false]),
            "{quotation}"
        );
        assert_eq!(places[0]["span_id"], "0000000000000002");
    }
    assert_has(
        &found(&tellwhy, "it within 90 days", &[])["traces"][0]["found"],
        json!({ "before": "You can return ", "text": "it within **90 days" }),
    );
    assert_eq!(
        found(&tellwhy, "to help@shop.example", &[])["searched_for"],
        "to [EMAIL]"
    );
    assert_says(&tellwhy.ok(&["traces", "--search", "90 days"]), "«90 days»");
    for absent in ["within 30 days", "refund policy", "wait. You can"] {
        assert_eq!(
            found(&tellwhy, absent, &[])["traces"],
            json!([]),
            "{absent}"
        );
    }
    assert_eq!(found_in(&tellwhy.data(), "90 days|help@shop"), [""; 0]);
}

#[test]
fn results_are_sorted_paged_charted_grouped_and_exported() {
    let tellwhy = conversation();
    let phrase = "within 90 days";
    let sorted = found(&tellwhy, phrase, &["--sort", "-input_tokens"]);
    assert_eq!(each(&sorted["traces"], "trace_id"), ids(&[2, 1, 3]));
    assert_has(
        &found(&tellwhy, phrase, &["--by", "service"])["groups"][0],
        json!({ "traces": 3 }),
    );
    let exported = tellwhy.ok(&["export", "--table", "traces", "--search", phrase]);
    assert_eq!(exported.lines().count(), 3);

    let server = tellwhy.serve();
    let ask = |route: &str| {
        server
            .get(&format!("/api/v1/{route}search=within+90+days"))
            .json()
    };
    assert_has(
        &ask("series?")["total"],
        json!({ "traces": 3, "cost_usd": "0.000198" }),
    );
    assert_eq!(
        each(&ask("traces?offset=1&limit=1&")["traces"], "trace_id"),
        ids(&[3])
    );
    let searches = tellwhy.json(&["audit", "--action", "search"]);
    assert_eq!(searches["entries"].as_array().unwrap().len(), 5);

    let key =
        tellwhy.json(&["keys", "create", "--name", "viewer", "--role", "metadata"])["key"].take();
    let bearer = format!("Bearer {}", key.as_str().unwrap());
    for route in [
        "traces?",
        "series?",
        "export?",
        "scores?",
        "sessions?",
        "groups?by=tenant&",
    ] {
        let reply = server.call(
            "GET",
            &format!("/api/v1/{route}search=days"),
            &[("authorization", &bearer)],
            [],
        );
        assert_eq!(reply.status, 403, "{route}");
    }
}
