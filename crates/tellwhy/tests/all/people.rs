//! Accounts, links, sessions and keys' lives. `web/tests` has single sign-on, against a real provider.

use serde_json::{Value as Json, json};

use crate::support::*;

fn sign_in(server: &Server, name: &str, password: &str) -> Reply {
    server.post(
        "/api/v1/sign-in",
        &json!({ "email": format!("{name}@example.com"), "password": password }),
    )
}

fn token_in(link: &str) -> &str {
    link.split_once('#').unwrap().1
}

#[test]
fn on_another_address_the_first_start_prints_a_link_that_makes_the_admin_once() {
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&["projects", "create", "shop"]);
    for flags in [
        ["--grpc-listen", "0.0.0.0:0"],
        ["--public-url", "http://tellwhy.test"],
    ] {
        let server = tellwhy.serve_with(&flags);
        assert!(server.setup_url.is_some());
        assert_eq!(server.get("/api/v1/traces").status, 401);
    }
    let earlier = tellwhy
        .serve_with(&["--listen", "0.0.0.0:0"])
        .setup_url
        .clone()
        .unwrap();
    let server = tellwhy.serve_with(&["--listen", "0.0.0.0:0"]);
    let link = server.setup_url.clone().unwrap();
    let join = |link: &str, password| {
        let acceptance = json!({ "token": token_in(link), "email": " First@Example.com", "name": "First", "password": password });
        server.post("/api/v1/join", &acceptance)
    };
    assert_says(&join(&link, "short").text(), "at least 10 characters");
    let joined = join(&link, PASSWORD);
    let cookie = joined.headers["set-cookie"].to_str().unwrap();
    assert!(
        cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"),
        "{cookie}"
    );
    let admin = Visitor::signed_in_by(&joined);
    let identity = admin.ok(&server, "GET /whoami", Json::Null);
    assert_has(
        &identity,
        json!({ "name": "First (first@example.com)", "role": "admin" }),
    );
    assert_eq!(
        each(&identity["projects"], "project"),
        json!(["default", "shop"])
    );
    assert_eq!(
        [&link, &earlier].map(|link| join(link, PASSWORD).status),
        [404; 2]
    );

    drop(server);
    let server = tellwhy.serve_with(&["--listen", "0.0.0.0:0"]);
    assert_eq!(server.setup_url, None);
    assert_eq!(admin.status(&server, "GET /traces"), 200);
    for secret in [
        PASSWORD,
        token_in(&link),
        &admin.0[0].1["tellwhy_session=".len()..],
    ] {
        assert_eq!(found_in(&tellwhy.data(), secret), [""; 0]);
        assert!(!tellwhy.log().contains(secret));
    }
}

#[test]
fn a_link_ends_with_the_key_that_made_it_and_the_first_admins_with_the_first_key() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve_with(&["--public-url", "https://tellwhy.test"]);
    let key = tellwhy.json(&["keys", "create", "--role", "admin"]);
    let invitation = json!({ "email": "first@example.com", "role": "admin" });
    let link = Visitor::with_key(key["key"].as_str().unwrap()).ok(
        &server,
        "POST /invitations",
        invitation,
    )["url"]
        .take();
    let status = |link: &str| {
        server
            .post("/api/v1/invitation", &json!({ "token": token_in(link) }))
            .status
    };
    assert_eq!(
        [server.setup_url.as_deref(), link.as_str()].map(|link| status(link.unwrap())),
        [404, 200]
    );
    tellwhy.ok(&["keys", "revoke", key["id"].as_str().unwrap()]);
    assert_eq!(status(link.as_str().unwrap()), 404);
}

#[test]
fn single_sign_on_that_would_let_anyone_in_or_nobody_does_not_start() {
    let fails = |issuer, role| {
        let flags = [
            "--public-url",
            "https://tellwhy.test",
            "--oidc-client-id",
            "id",
            "--oidc-issuer",
            issuer,
            "--oidc-role",
            role,
        ];
        Tellwhy::new().fails(
            &[
                &[
                    "serve",
                    "--listen",
                    "127.0.0.1:0",
                    "--grpc-listen",
                    "127.0.0.1:0",
                ],
                &flags[..],
            ]
            .concat(),
        )
    };
    assert_says(
        &fails("https://accounts.google.com", "*=text"),
        "anyone in the world",
    );
    assert_says(
        &fails("https://id.test", "team=text@shop"),
        "no project `shop`",
    );
    assert_says(
        &fails("https://id.test", "team=admin@default/acme"),
        "cannot be bound",
    );
}

#[test]
fn a_session_needs_its_header_and_ends_when_it_is_revoked() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    assert_eq!(server.setup_url, None);
    let first = tellwhy.person(&server, "first", "--role admin");
    assert_eq!(server.get("/api/v1/traces").status, 401);
    let cookie_alone = Visitor(first.0[..1].to_vec());
    for route in ["GET /diagnose", "POST /flush", "POST /sign-out"] {
        assert_eq!(cookie_alone.status(&server, route), 403, "{route}");
    }
    let again = || Visitor::signed_in_by(&sign_in(&server, "first", PASSWORD));
    let is_in = |visitor: &Visitor| visitor.status(&server, "GET /whoami") == 200;

    let second = again();
    let sessions = first.ok(&server, "GET /account/sessions", Json::Null)["sessions"].take();
    assert_eq!(each(&sessions, "is_current"), json!([false, true]));
    let other = tellwhy.person(&server, "other", "--role admin");
    let end = format!(
        "DELETE /account/sessions/{}",
        sessions[0]["id"].as_str().unwrap()
    );
    assert_eq!(
        [&other, &first].map(|one| one.status(&server, &end)),
        [404, 200]
    );
    assert_eq!([&first, &second].map(is_in), [true, false]);

    let second = again();
    let change = |current| {
        first
            .ask(
                &server,
                "POST /account/password",
                json!({ "current": current, "new": "another long password" }),
            )
            .status
    };
    assert_eq!([change("wrong"), change(PASSWORD)], [400, 200]);
    assert_eq!([&first, &second].map(is_in), [true, false]);
    assert_eq!(sign_in(&server, "first", PASSWORD).status, 401);
    first.ok(&server, "POST /sign-out", Json::Null);
    tellwhy.ok(&["people", "sign-out", "other@example.com"]);
    assert_eq!([&first, &other].map(is_in), [false; 2]);
}

#[test]
fn guessing_is_limited_and_tells_nothing_of_who_has_an_account() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    tellwhy.person(&server, "first", "--role text");
    assert_eq!(
        sign_in(&server, "first", "wrong").text(),
        sign_in(&server, "nobody", "wrong").text()
    );
    let statuses: Vec<_> = std::thread::scope(|scope| {
        let tries: Vec<_> = (0..19)
            .map(|_| scope.spawn(|| sign_in(&server, "first", "wrong").status))
            .collect();
        tries.into_iter().map(|one| one.join().unwrap()).collect()
    });
    assert_eq!(
        [401, 429].map(|status| statuses.iter().filter(|one| **one == status).count()),
        [9, 10]
    );
    assert_says(
        &sign_in(&server, "first", PASSWORD).text(),
        "try again in 15 min",
    );
    eventually(|| {
        tellwhy.json(&["audit", "--action", "wrong_password"])["entries"]
            .as_array()
            .unwrap()
            .len()
            == 10
    });
}

#[test]
fn a_change_of_role_holds_at_once_and_the_last_removal_leaves_the_server_closed() {
    let tellwhy = Tellwhy::new();
    let server = tellwhy.serve();
    let [first, second] =
        ["first", "second"].map(|name| tellwhy.person(&server, name, "--role admin"));
    let kept = second.ok(
        &server,
        "POST /invitations",
        json!({ "email": "back@example.com", "role": "admin" }),
    );
    let set =
        |who: &str, grant| first.ask(&server, &format!("PUT /people/{who}@example.com"), grant);
    assert_says(
        &set("first", json!({ "role": "text" })).text(),
        "their own role",
    );
    assert_says(
        &set("second", json!({ "role": "ingest" })).text(),
        "a role for keys",
    );
    assert_eq!(
        set("second", json!({ "role": "text", "tenant": "acme" })).status,
        200
    );
    assert_has(
        &second.ok(&server, "GET /whoami", Json::Null),
        json!({ "role": "text", "tenant": "acme" }),
    );
    let opened = server.post(
        "/api/v1/invitation",
        &json!({ "token": token_in(kept["path"].as_str().unwrap()) }),
    );
    assert_eq!(opened.status, 404);
    assert_says(&tellwhy.ok(&["people"]), "second@example.com");

    for name in ["first", "second"] {
        tellwhy.ok(&["people", "remove", &format!("{name}@example.com")]);
        assert_eq!(sign_in(&server, name, PASSWORD).status, 401);
    }
    assert_eq!(
        [first, second, Visitor::default()].map(|one| one.status(&server, "GET /traces")),
        [401; 3]
    );
    assert_eq!(
        tellwhy
            .person(&server, "first", "--role text")
            .status(&server, "GET /traces"),
        200
    );
}

#[test]
fn another_projects_admin_cannot_take_over_an_account() {
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&["projects", "create", "other"]);
    let server = tellwhy.serve();
    let rival = tellwhy.person(&server, "rival", "--role admin --project other");
    let first = tellwhy.person(&server, "first", "--role admin");
    let join = |token: &str, password| {
        rival.ask(
            &server,
            "POST /join",
            json!({ "token": token, "name": "x", "password": password }),
        )
    };
    let token = tellwhy.invite("first", "--role text --project other");
    assert_says(
        &join(&token, "the rival's own choice").text(),
        "has an account",
    );
    assert_eq!(
        first
            .and("x-tellwhy-project", "other")
            .status(&server, "GET /traces"),
        403
    );
    let first = Visitor::signed_in_by(&first.ask(&server, "POST /join", json!({ "token": token })));
    assert_has(
        &first
            .and("x-tellwhy-project", "Other")
            .ok(&server, "GET /whoami", Json::Null),
        json!({ "project": "other", "role": "text" }),
    );
    assert_eq!(
        rival.status(&server, "POST /people/first@example.com/reset"),
        403
    );

    // A reset that was made before they joined a second project opens neither.
    tellwhy.person(&server, "third", "--role text --project other");
    let early = rival.ok(&server, "POST /people/third@example.com/reset", Json::Null);
    tellwhy.person(&server, "third", "--role admin");
    assert_eq!(
        join(
            token_in(early["path"].as_str().unwrap()),
            "the rival's own choice"
        )
        .status,
        404
    );

    let reset = tellwhy.ok(&["people", "reset", "first@example.com"]);
    assert_eq!(
        join(token_in(reset.trim()), "a new long password").status,
        200
    );
    assert_eq!(first.status(&server, "GET /traces"), 401);
    assert_eq!(sign_in(&server, "first", "a new long password").status, 200);
}

#[test]
fn the_audit_log_scores_and_prompts_name_the_person() {
    let tellwhy = Tellwhy::with([chat(1, 1, 9, 1).asks(&[("user", "Hello")])]);
    let server = tellwhy.serve();
    let person = tellwhy.person(&server, "first", "--role admin");
    let score = json!({ "trace_id": trace_id(1), "name": "right", "value": 1, "source": "human", "author": "someone else" });
    person.ok(&server, "POST /scores", score);
    let trace = person.ok(&server, &format!("GET /traces/{}", trace_id(1)), Json::Null);
    let author = person.ok(&server, "GET /whoami", Json::Null)["author"].take();
    assert_says(author.as_str().unwrap(), "first (person ");
    assert!(
        each(&trace["scores"], "author")
            .as_array()
            .unwrap()
            .contains(&author)
    );
    person.ok(&server, "PATCH /settings", json!({ "text_days": 40 }));
    let definition =
        json!({ "model": "gpt-4o", "messages": [{ "role": "user", "content": "Hi" }] });
    person.ok(
        &server,
        "POST /prompts",
        json!({ "name": "greeting", "definition": definition }),
    );
    assert_says(
        &tellwhy.ok(&["prompts", "history", "greeting"]),
        "first (first@example.com)",
    );
    let log = tellwhy.json(&["audit", "--who", "first@example.com"]);
    let actions = each(&log["entries"], "action").to_string();
    for action in ["join", "sign_in", "read_trace", "change_settings"] {
        assert_says(&actions, action);
    }
}

#[test]
fn a_key_has_an_expiry_and_a_last_use_and_its_session_ends_with_it() {
    let tellwhy = Tellwhy::new();
    assert_says(
        &tellwhy.fails(&[
            "keys",
            "create",
            "--role",
            "text",
            "--expires",
            "2020-01-01",
        ]),
        "expired already",
    );
    let made = tellwhy.json(&["keys", "create", "--role", "text", "--expires", "90d"]);
    assert!(
        made["expires_time"].as_str() > made["created_time"].as_str()
            && made["last_used_time"].is_null()
    );
    let server = tellwhy.serve();
    let browser =
        Visitor::signed_in_by(&server.post("/api/v1/sign-in", &json!({ "key": made["key"] })));
    assert_has(
        &browser.ok(&server, "GET /whoami", Json::Null),
        json!({ "role": "text", "person": null, "has_session": true }),
    );
    assert!(tellwhy.json(&["keys"])["keys"][0]["last_used_time"].is_string());
    tellwhy.ok(&["keys", "revoke", made["id"].as_str().unwrap()]);
    assert_eq!(browser.status(&server, "GET /whoami"), 401);
}

#[test]
fn a_backup_has_the_accounts_and_the_reviews_and_no_session() {
    let tellwhy = Tellwhy::with(crate::reviews::answered(1..3));
    let server = tellwhy.serve();
    let person = tellwhy.person(&server, "first", "--role text");
    tellwhy.ok(&["reviews", "add", "q", "--score", "right", "--sample", "1"]);
    crate::reviews::review_all(
        &person,
        &server,
        |_| json!({ "scores": { "right": true }, "note": "A note" }),
    );
    let copy = Tellwhy::new();
    let data = copy.data();
    tellwhy.ok(&["rotate-key", "--reseal"]);
    tellwhy.ok(&[
        "backup",
        data.to_str().unwrap(),
        "--key-file",
        &copy.beside("key"),
    ]);
    std::fs::copy(copy.beside("key"), data.join("master.key")).unwrap();
    let server = copy.serve();
    assert_eq!(person.status(&server, "GET /whoami"), 401);
    assert_eq!(sign_in(&server, "first", PASSWORD).status, 200);
    assert_eq!(
        copy.json(&["reviews", "show", "q"])["progress"]["finished"],
        2
    );
    assert_says(&copy.ok(&["comments", &trace_id(1)]), "A note");
}
