//! Review queues and comments.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value as Json, json};

use crate::support::*;

/// The judge has passed each.
pub fn answered(numbers: Range<u32>) -> Vec<Span> {
    let each = numbers.map(|number| {
        let about = json!({
            "tenant_id": format!("tenant-{}", number % 2), "user.id": format!("user-{number}"),
            "gen_ai.evaluation.name": "right", "gen_ai.evaluation.score.value": 1, "gen_ai.evaluation.explanation": "JUDGED",
        });
        chat(number, 1, 9, 1).asks(&[("user", &format!("Question {number}"))]).answers(&format!("Answer {number}")).with(about)
    });
    each.collect()
}

pub fn number_of(item: &Json) -> u32 {
    item["question"]
        .as_str()
        .unwrap()
        .replace("Question ", "")
        .parse()
        .unwrap()
}

fn next(reviewer: &Visitor, server: &Server) -> Json {
    reviewer.ok(server, "POST /queues/q/next", Json::Null)["item"].take()
}

fn route(item: &Json) -> String {
    format!(
        "PUT /queues/q/items/{}/review",
        item["id"].as_str().unwrap()
    )
}

/// Of the queue `q`. Gives the items.
pub fn review_all(
    reviewer: &Visitor,
    server: &Server,
    review: impl Fn(&Json) -> Json,
) -> Vec<Json> {
    let each = std::iter::repeat_with(|| next(reviewer, server)).take_while(|item| !item.is_null());
    each.inspect(|item| _ = reviewer.ok(server, &route(item), review(item)))
        .collect()
}

/// Four people race through 30 items that need two reviews each, on these servers by turns.
pub fn race(tellwhy: &Tellwhy, servers: &[&Server]) {
    servers[0].send(answered(1..31));
    tellwhy.ok(&[
        "reviews",
        "add",
        "q",
        "--score",
        "right",
        "--reviewers",
        "2",
        "--sample",
        "1",
    ]);
    let people = ["a", "b", "c", "d"].map(|name| tellwhy.person(servers[0], name, "--role text"));
    let mut reviews = BTreeMap::<_, u32>::new();
    std::thread::scope(|scope| {
        let review =
            |item: &Json| json!({ "scores": { "right": number_of(item).is_multiple_of(2) } });
        let racing = people.iter().zip(servers.iter().cycle());
        let racing: Vec<_> = racing
            .map(|(person, server)| scope.spawn(move || review_all(person, server, review)))
            .collect();
        for item in racing.into_iter().flat_map(|one| one.join().unwrap()) {
            *reviews.entry(number_of(&item)).or_default() += 1;
        }
    });
    assert_eq!(reviews, (1..31).map(|number| (number, 2)).collect());
    let report = tellwhy.json(&["reviews", "show", "q"]);
    assert_has(
        &report["progress"],
        json!({ "items": 30, "finished": 30, "reviews": 60 }),
    );
    assert_has(
        &report["agreement"][0],
        json!({ "items": 30, "same_share": 1.0, "alpha": 1.0 }),
    );
    assert_eq!(
        tellwhy.sql("SELECT count(*) AS n FROM scores WHERE source = 'human'"),
        json!([{ "n": 60 }])
    );
}

#[test]
fn no_item_is_lost_or_given_twice() {
    let tellwhy = Tellwhy::new();
    race(&tellwhy, &[&tellwhy.serve()]);
}

#[test]
fn a_reservation_expires_and_a_skipped_item_goes_to_others() {
    let tellwhy = Tellwhy::with(answered(1..2));
    tellwhy.ok(&["reviews", "add", "q", "--score", "right"]);
    assert_says(&tellwhy.ok(&["reviews", "fill", "q"]), "Added 1 item.");
    let server = tellwhy.serve();
    let [first, second, third] =
        ["a", "b", "c"].map(|name| tellwhy.person(&server, name, "--role text"));
    let item = next(&first, &server);
    assert_eq!(
        (next(&first, &server)["id"].take(), next(&second, &server)),
        (item["id"].clone(), Json::Null)
    );
    first.ok(
        &server,
        &format!("POST /queues/q/items/{}/skip", item["id"].as_str().unwrap()),
        Json::Null,
    );
    assert_eq!(next(&first, &server), Json::Null);

    tellwhy.ok(&["reviews", "add", "q", "--reserve-minutes", "0.001"]);
    assert_eq!(next(&second, &server)["id"], item["id"]);
    tellwhy.ok(&["reviews", "add", "q", "--reserve-minutes", "15"]);
    eventually(|| !next(&third, &server).is_null());
    let review = json!({ "scores": { "right": true } });
    assert_eq!(
        [second, third].map(|one| one.ask(&server, &route(&item), review.clone()).status),
        [409, 200]
    );
    assert_eq!(
        tellwhy.sql("SELECT count(*) AS n FROM scores WHERE source = 'human'"),
        json!([{ "n": 1 }])
    );
}

#[test]
fn the_judges_score_is_shown_after_the_label_and_a_correction_reaches_the_dataset() {
    let tellwhy = Tellwhy::with(answered(1..3));
    let form = "instructions = 'Be strict.'\ndataset = 'mended'\n[[form]]\nname = 'right'\ntype = 'boolean'\n[[form]]\nname = 'tone'\ntype = 'choice'\nchoices = ['kind', 'curt']\noptional = true";
    tellwhy.ok(&[
        "reviews",
        "add",
        "q",
        "--file",
        &tellwhy.file("queue.toml", form),
    ]);
    tellwhy.ok(&["reviews", "fill", "q", "--where", "user_id=user-1"]);
    assert_has(
        &tellwhy.json(&["reviews", "fill", "q", "--trace", &trace_id(1)]),
        json!({ "added": 0, "known": 1 }),
    );
    let shown = tellwhy.ok(&["reviews", "next", "q"]);
    for expected in [
        "Be strict.",
        "Question 1",
        "Answer 1",
        "right=yes|no tone=kind|curt",
    ] {
        assert_says(&shown, expected);
    }
    let item = tellwhy.json(&["reviews", "next", "q"])["item"].take();
    assert!(!item.to_string().contains("JUDGED") && !shown.contains("JUDGED"));
    let label = ["reviews", "label", "q", item["id"].as_str().unwrap()];
    assert_says(
        &tellwhy.fails(&[&label[..], &["right=3"]].concat()),
        "yes or no",
    );
    let words = [
        "--note",
        "Ask ada@example.com",
        "--correction",
        "The better answer",
    ];
    assert_says(
        &tellwhy.ok(&[&label[..], &["right=yes", "tone=curt"], &words].concat()),
        "The judge gave right 1.00. JUDGED",
    );
    tellwhy.ok(&[&label[..], &["right=no"], &words].concat());

    let labels =
        tellwhy.sql("SELECT name, value FROM scores WHERE source = 'human' AND status = 'current'");
    assert_eq!(labels, json!([{ "name": "right", "value": 0.0 }]));
    assert_eq!(
        each(
            &tellwhy.json(&["comments", &trace_id(1)])["comments"],
            "text"
        ),
        json!(["Ask [EMAIL]", "The better answer"])
    );
    assert_has(
        &tellwhy.json(&["datasets", "show", "mended"])["items"][0],
        json!({ "input": "Question 1", "expected": "The better answer" }),
    );
    assert_says(
        &tellwhy.fails(&["reviews", "add", "q", "--score", "right:1-5"]),
        "cannot change",
    );
    assert_says(
        &tellwhy.fails(&["reviews", "add", "q", "--sample", "0.5"]),
        "make a new queue",
    );
    assert_says(
        &tellwhy.fails(&["reviews", "add", "other", "--score", "right:1-5"]),
        "on another scale",
    );
    assert_eq!(found_in(&tellwhy.data(), "The better answer"), [""; 0]);
    tellwhy.ok(&[&label[..], &["right=no"]].concat());
    assert_eq!(
        tellwhy.json(&["comments", &trace_id(1)])["comments"],
        json!([])
    );
}

#[test]
fn a_standing_sample_takes_in_new_traces_until_it_is_paused() {
    let tellwhy = Tellwhy::with(answered(1..401));
    let items = || {
        tellwhy.json(&["reviews"])["queues"][0]["progress"]["items"]
            .as_u64()
            .unwrap()
    };
    tellwhy.ok(&[
        "reviews",
        "add",
        "q",
        "--score",
        "right",
        "--sample",
        "0.25",
        "--where",
        "tenant=tenant-1",
    ]);
    let first = items();
    tellwhy.import(answered(401..801));
    let second = items();
    assert!(
        (35..65).contains(&first) && (80..120).contains(&second),
        "{first}, {second}"
    );
    tellwhy.ok(&["reviews", "add", "q", "--paused", "true"]);
    tellwhy.import(answered(801..901));
    assert_eq!(items(), second);
    assert_says(&tellwhy.fails(&["reviews", "fill", "q"]), "would skew it");
    let again = [
        "reviews",
        "add",
        "r",
        "--score",
        "right",
        "--sample",
        "0.1",
        "--where",
        "since=7d",
        "--instructions",
        "Ask ada@example.com",
    ];
    let [first, second] = [(); 2].map(|()| tellwhy.json(&again)["settings"].take());
    assert_eq!(
        (&first, &first["instructions"]),
        (&second, &json!("Ask [EMAIL]"))
    );
}

#[test]
fn an_alert_fills_a_queue_with_its_traces() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    server.send(answered(1..7).into_iter().map(|span| span.ago(5)));
    let monitor = json!({ "metric": "traces", "where": ["tenant=tenant-1"], "above": 1 });
    Visitor::default().ok(&server, "PUT /monitors/busy", monitor);
    tellwhy.ok(&["settings", "alerts.every_seconds=0.2"]);
    eventually(|| tellwhy.json(&["alerts"])["alerts"] != json!([]));
    let alert = tellwhy.json(&["alerts"])["alerts"][0]["id"].take();
    tellwhy.ok(&["reviews", "add", "q", "--score", "right"]);
    assert_eq!(
        tellwhy.json(&["reviews", "fill", "q", "--alert", alert.as_str().unwrap()])["added"],
        3
    );
}

/// Of 20 items, which each name a user, `new` answers better on 15.
pub fn compare_blind(tellwhy: &Tellwhy, server: &Server, reviewer: &Visitor) {
    let items: Vec<_> = (0..20).map(|number| json!({ "id": number.to_string(), "input": format!("Question {number}"), "user_id": format!("user-{number}") })).collect();
    reviewer.ok(server, "POST /datasets/d/items", json!({ "items": items }));
    for (name, good) in [("older", 15..20), ("newer", 0..15)] {
        reviewer.ok(
            server,
            "POST /experiments",
            json!({ "name": name, "dataset": "d", "is_external": true }),
        );
        let run = |number: u32| json!({ "item_id": number.to_string(), "answer": if good.contains(&number) { "good" } else { "poor" } });
        reviewer.ok(
            server,
            &format!("POST /experiments/{name}/runs"),
            json!({ "runs": (0..20).map(run).collect::<Vec<_>>() }),
        );
    }
    tellwhy.ok(&["reviews", "add", "q"]);
    tellwhy.ok(&["reviews", "fill", "q", "--experiments", "older", "newer"]);
    let shown = review_all(
        reviewer,
        server,
        |item| json!({ "preferred": if item["answers"][0] == "good" { "first" } else { "second" } }),
    );
    assert!(!json!(shown).to_string().contains("newer"));
    let newer_first = shown
        .iter()
        .filter(|item| (item["answers"][0] == "good") == (number_of(item) < 15))
        .count();
    assert!((1..20).contains(&newer_first) && !shown.is_sorted_by_key(number_of));
    let result = || tellwhy.json(&["reviews", "show", "q"])["preferences"][0].take();
    assert_has(
        &result(),
        json!({ "candidate": "newer", "for_candidate": 15, "for_baseline": 5, "candidate_share": 0.75 }),
    );
    tellwhy.ok(&["erase", "--user", "user-3", "--yes"]);
    assert_eq!(result()["for_candidate"], 14);
}

#[test]
fn two_experiments_are_compared_blind_and_in_random_order() {
    let tellwhy = Tellwhy::new();
    compare_blind(&tellwhy, &tellwhy.serve(), &Visitor::default());
}

#[test]
fn comments_are_their_authors_and_a_tenant_does_not_read_the_teams() {
    let tellwhy = Tellwhy::with(answered(1..3));
    let server = tellwhy.serve();
    let [team, tenant, without_text] = [
        ("a", "--role text"),
        ("b", "--role text --tenant tenant-1"),
        ("c", "--role metadata"),
    ]
    .map(|(name, flags)| tellwhy.person(&server, name, flags));
    let path = format!("/traces/{}/comments", trace_id(1));
    let own = team.ok(
        &server,
        &format!("POST {path}"),
        json!({ "text": "Of the team", "span_id": "0000000000000001" }),
    );
    let theirs = tenant.ok(
        &server,
        &format!("POST {path}"),
        json!({ "text": "Of the tenant" }),
    );
    let texts = |reader: &Visitor| {
        each(
            &reader.ok(&server, &format!("GET {path}"), Json::Null)["comments"],
            "text",
        )
    };
    assert_eq!(
        [&team, &tenant, &without_text].map(texts),
        [
            json!(["Of the team", "Of the tenant"]),
            json!(["Of the tenant"]),
            json!([null, null])
        ]
    );
    assert_eq!(
        tenant
            .ask(
                &server,
                &format!("POST /traces/{}/comments", trace_id(2)),
                json!({ "text": "x" })
            )
            .status,
        404
    );
    let delete = |comment: &Json| {
        team.status(
            &server,
            &format!("DELETE {path}/{}", comment["id"].as_str().unwrap()),
        )
    };
    assert_eq!([delete(&theirs), delete(&own)], [403, 200]);
}

#[test]
fn erasure_and_retention_reach_comments_and_items() {
    let tellwhy = Tellwhy::with(answered(1..6));
    tellwhy.ok(&["reviews", "add", "q", "--score", "right", "--sample", "1"]);
    (1..6).for_each(|number| _ = tellwhy.ok(&["comment", &trace_id(number), "A note"]));
    let comments = || {
        let url = format!("sqlite://{}", tellwhy.data().join("catalog.db").display());
        let count = async {
            let mut catalog = <sqlx::SqliteConnection as sqlx::Connection>::connect(&url).await?;
            sqlx::query_scalar::<_, i64>("SELECT count(*) FROM comments")
                .fetch_one(&mut catalog)
                .await
        };
        block_on(count).unwrap()
    };
    let items = || tellwhy.json(&["reviews", "show", "q"])["progress"]["items"].take();
    tellwhy.ok(&["erase", "--user", "user-1", "--yes"]);
    assert_eq!((comments(), items()), (4, json!(4)));
    tellwhy.ok(&["erase", "--tenant", "tenant-0", "--yes"]);
    assert_eq!(comments(), 2);
    tellwhy.ok(&["settings", "text_days=0", "--yes"]);
    assert_says(&tellwhy.ok(&["reviews", "next", "q"]), "Nothing is left");
    assert_eq!((comments(), items()), (0, json!(0)));
    assert_says(
        &tellwhy.fails(&["comment", &trace_id(3), "A note"]),
        "keeps no text",
    );
}
