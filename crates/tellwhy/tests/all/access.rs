//! Who may do what: every route with every kind of key and person, and the server that has no keys.

use serde_json::{Value as Json, json};

use crate::support::*;

/// Each route, a request that it can answer, and the roles that it lets in, by their initials. `t`
/// is `text` bound to a tenant, and `P` is `app`. A person is let in as a key of their role is. Every route lets in
/// the owner of the data folder.
#[rustfmt::skip]
const ROUTES: &[(&str, &str, &str, &str)] = &[
    ("GET /traces", "", "", "MTtA"),
    ("GET /traces/{id}", "", "", "MTtA"),
    ("GET /traces/{id}/spans/{span_id}", "", "", "MTtA"),
    ("GET /sessions", "", "", "MTtA"),
    ("GET /sessions/{id}/scores", "", "", "MTtA"),
    ("GET /diff/{baseline}/{candidate}", "", "", "MTtA"),
    ("GET /diff", "?baseline=release=v1&candidate=release=v2", "", "MTtA"),
    ("GET /bill", "?by=tenant,feature", "", "MTtA"),
    ("GET /outliers", "", "", "MTtA"),
    ("GET /export", "", "", "MTtA"),
    ("GET /cache", "", "", "MTtA"),
    ("GET /templates", "", "", "MTtA"),
    ("GET /doctor", "", "", "MTtA"),
    ("POST /sql", "", r#"{"sql": "SELECT * FROM traces JOIN spans USING (trace_id) LEFT JOIN scores USING (trace_id)"}"#, "MTtA"),
    ("GET /bill/marginal", "?score=of-acme", "", "MTtA"),
    ("GET /scores", "?by=tenant", "", "MTtA"),
    ("GET /calibrate", "?score=refusal&against=outcome", "", "MTtA"),
    ("GET /diagnose", "", "", "MTtA"),
    ("POST /gate", "", "{}", "MTtA"),
    ("GET /findings", "", "", "MTtA"),
    ("GET /findings/{id}", "", "", "MTtA"),
    ("GET /series", "", "", "MTtA"),
    ("GET /releases", "", "", "MTtA"),
    ("GET /groups", "?by=tenant", "", "MTtA"),
    ("GET /fields", "", "", "MTtA"),
    ("GET /fields/values", "?field=feature", "", "MTtA"),
    ("GET /measure", "?metric=cost_usd&by=attr.feature", "", "MTtA"),
    ("GET /tools", "", "", "MTtA"),
    ("GET /paths", "?compare=true", "", "MTtA"),
    ("GET /topics", "", "", "MTtA"),
    ("PATCH /topics/{id}", "", r#"{"name": "All"}"#, "TA"),
    ("DELETE /topics", "", "", "A"),
    ("PUT /dashboards/{name}", "", r#"{"for_tenants": true}"#, "TA"),
    ("GET /dashboards", "", "", "MTtA"),
    ("GET /dashboards/{name}", "", "", "MTtA"),
    ("DELETE /dashboards/{name}", "", "", "TA"),
    ("PUT /views/{name}", "", r#"{"address": "/"}"#, "TA"),
    ("DELETE /views/{name}", "", "", "TA"),
    ("POST /monitor-preview", "", r#"{"metric": "traces", "above": 1}"#, "MTA"),
    ("PUT /monitors/{name}", "", r#"{"metric": "traces", "above": 1}"#, "A"),
    ("GET /monitors", "", "", "MTA"),
    ("DELETE /monitors/{name}", "", "", "A"),
    ("POST /scores", "", "[]", "IPTtA"),
    ("GET /prove", "", "", "TA"),
    ("POST /prove", "", r#"{"yes": true}"#, "TA"),
    ("GET /proofs", "", "", "MTA"),
    ("GET /proofs/{id}", "", "", "MTA"),
    ("POST /proofs/{id}/cancel", "", "", "TA"),
    ("POST /replay", "", r#"{"trace_id": "9e3779b9", "dry_run": true}"#, "TA"),
    ("GET /rubrics", "", "", "PMTA"),
    ("GET /prompts", "", "", "PMTtA"),
    ("POST /prompts", "", r#"{"name": "adopted", "trace_id": "9e3779b9"}"#, "TA"),
    ("GET /prompts/{name}", "", "", "PMTtA"),
    ("GET /prompts/{name}/history", "", "", "PMTtA"),
    ("PUT /prompts/{name}/labels/{label}", "", r#"{"version": 1}"#, "A"),
    ("POST /prompts/{name}/labels/{label}/rollback", "", "", "A"),
    ("DELETE /prompts/{name}/labels/{label}", "", "", "A"),
    ("PUT /prompts/{name}/versions/{version}", "", r#"{"definition": {"model": "", "messages": [{"role": "user", "content": "Hi"}]}}"#, "A"),
    ("GET /imports/{source}", "", "", "A"),
    ("PUT /imports/{source}", "", r#"{"checkpoint": null}"#, "A"),
    ("DELETE /prompts/{name}", "", "", "A"),
    ("GET /playground", "?trace_id=9e3779b9", "", "TA"),
    ("GET /playground-sample", "?trace_id=9e3779b9", "", "TA"),
    ("POST /playground-plan", "", "{}", "TA"),
    ("POST /playground", "", r#"{"prompt": "kept", "item": {"input": "Hi"}}"#, "TA"),
    ("GET /datasets", "", "", "PMTA"),
    ("GET /datasets/{name}", "", "", "PMTA"),
    ("GET /datasets/{name}/export", "", "", "TA"),
    ("POST /datasets/{name}/items", "", r#"{"items": [{"input": "Hi"}]}"#, "PTA"),
    ("POST /datasets/{name}/file", "", "input\nHi", "PTA"),
    ("PATCH /datasets/{name}", "", r#"{"is_shared": false}"#, "A"),
    ("POST /experiment-plan", "", r#"{"name": "e", "dataset": "kept", "prompt": "kept"}"#, "PTA"),
    ("POST /experiments", "", r#"{"name": "e", "dataset": "kept", "prompt": "kept"}"#, "PTA"),
    ("GET /experiments", "", "", "PMTA"),
    ("GET /experiments/{name}", "", "", "PMTA"),
    ("GET /experiments/{name}/runs", "", "", "PMTA"),
    ("GET /experiments/{name}/compare/{candidate}", "", "", "PMTA"),
    ("POST /experiments/{name}/runs", "", r#"{"runs": []}"#, "TA"),
    ("POST /experiments/{name}/resume", "", "{}", "PTA"),
    ("POST /experiments/{name}/cancel", "", "", "PTA"),
    ("DELETE /experiments/{name}", "", "", "A"),
    ("DELETE /datasets/{name}", "", "", "A"),
    ("GET /judge/health", "", "", "MTA"),
    ("POST /judge/test", "", "{}", "A"),
    ("GET /alerts", "", "", "MTA"),
    ("GET /alerts/{id}", "", "", "MTA"),
    ("POST /alerts/{id}/resolve", "", "", "A"),
    ("GET /judge", "", "", "A"),
    ("POST /judge", "", r#"{"picks": []}"#, "A"),
    ("POST /rubrics", "", r#"{"text": "name='x'\ntask='?'\nlevels=['no','yes']\nneeds=['answer']"}"#, "A"),
    ("GET /whoami", "", "", "IPMTtA"),
    ("POST /flush", "", "", "IPMTtA"),
    ("GET /prices", "", "", "MTA"),
    ("PUT /prices/file", "", r#"{"text": null}"#, "A"),
    ("PUT /prices/list", "", r#"{"text": null}"#, "A"),
    ("POST /reprice", "", "", "A"),
    ("GET /settings", "", "", "A"),
    ("PATCH /settings", "", "{}", "A"),
    ("GET /keys", "", "", "A"),
    ("POST /keys", "", r#"{"name": "new", "role": "ingest"}"#, "A"),
    ("DELETE /keys/{id}", "", "", "A"),
    ("POST /erase", "", r#"{"tenant": "acme", "dry_run": true}"#, "A"),
    ("GET /audit", "", "", "A"),
    ("GET /jobs", "", "", "A"),
    ("POST /jobs/{id}/cancel", "", "", "A"),
    ("GET /people", "", "", "A"),
    ("PUT /people/{id}", "", r#"{"role": "text"}"#, "A"),
    ("POST /people/{id}/sign-out", "", "", "A"),
    ("POST /people/{id}/reset", "", "", "A"),
    ("DELETE /people/{id}", "", "", "A"),
    ("POST /invitations", "", r#"{"email": "invited@example.com", "role": "text"}"#, "A"),
    ("DELETE /invitations/{id}", "", "", "A"),
    ("PUT /queues/{name}", "", r#"{"instructions": "TEXT-OF-the team", "reviewers": 10, "form": [{"name": "right", "type": "boolean"}]}"#, "TA"),
    ("POST /queues/{name}/items", "", r#"{"where": []}"#, "TA"),
    ("POST /queues/{name}/next", "", "", "TA"),
    ("PUT /queues/{name}/items/{id}/review", "", r#"{"scores": {"right": true}}"#, "TA"),
    ("POST /queues/{name}/items/{id}/skip", "", "", "TA"),
    ("GET /queues", "", "", "MTA"),
    ("GET /queues/{name}", "", "", "MTA"),
    ("DELETE /queues/{name}", "", "", "A"),
    ("POST /traces/{id}/comments", "", r#"{"text": "TEXT-OF-acme"}"#, "TtA"),
    ("GET /traces/{id}/comments", "", "", "MTtA"),
    ("DELETE /traces/{id}/comments/{comment}", "", "", "TtA"),
    ("GET /disagreements", "?score=refusal", "", "MTtA"),
    ("POST /rubric-trial", "", r#"{"text": "name='refusal'\ntask='?'\nlevels=['no','yes']\nneeds=['answer']"}"#, "A"),
    ("GET /projects", "", "", ""),
    ("POST /projects", "", r#"{"name": "third"}"#, ""),
    ("POST /rotate-key", "", "{}", ""),
    ("POST /verify", "", "{}", ""),
    ("POST /backup", "", r#"{"folder": "{folder}", "key_file": "{folder}.key"}"#, ""),
];

/// Each route that is about no project, with its status for nobody, for any key and for any person.
#[rustfmt::skip]
const OF_ACCOUNTS: &[(&str, &str, [u16; 3])] = &[
    ("GET /sign-in", "", [200; 3]),
    ("POST /sign-in", r#"{"key": "wrong"}"#, [401; 3]),
    ("POST /invitation", r#"{"token": "wrong"}"#, [404; 3]),
    ("POST /join", r#"{"token": "wrong"}"#, [404; 3]),
    ("GET /sso/start", "", [303; 3]),
    ("GET /sso/callback", "", [303; 3]),
    ("GET /account/sessions", "", [401, 400, 200]),
    ("DELETE /account/sessions/{id}", "", [401, 400, 404]),
    ("POST /account/password", r#"{"current": "a long enough password", "new": "a long enough password"}"#, [401, 400, 200]),
    ("POST /sign-out", "", [200; 3]),
];

/// Two traces of a tenant, whose text and metadata both name it.
fn traffic(first: u32, tenant: &str) -> Vec<Span> {
    let of = |trace, release| {
        let prompt = format!("TEXT-OF-{tenant} in {release}");
        let about = json!({
            "tenant_id": tenant, "feature": format!("of-{tenant}"), "session.id": format!("of-{tenant}-{trace}"), "outcome": true,
            "gen_ai.evaluation.name": format!("of-{tenant}"), "gen_ai.evaluation.score.value": 1, "gen_ai.evaluation.explanation": prompt,
        });
        chat(trace, 1, 9, 1)
            .asks(&[("system", &prompt), ("user", &prompt)])
            .answers(&prompt)
            .with(about)
            .release(release)
    };
    vec![of(first, "v1"), of(first + 1, "v2")]
}

fn two_tenants() -> Tellwhy {
    Tellwhy::with([traffic(1, "acme"), traffic(3, "rival")].concat())
}

fn key(tellwhy: &Tellwhy, flags: &str) -> String {
    tellwhy
        .ok(&[vec!["keys", "create"], flags.split(' ').collect()].concat())
        .trim()
        .to_owned()
}

fn first_id(list: &Json) -> String {
    list[0]["id"].as_str().unwrap().to_owned()
}

fn call(server: &Server, key: &str, method: &str, path: &str, body: &str) -> Reply {
    server.call(
        method,
        path,
        &[
            ("authorization", &format!("Bearer {key}")),
            ("content-type", "application/json"),
        ],
        body,
    )
}

/// Makes what a route is about, since the last request may have deleted it.
fn make_kept(server: &Server, owner: &str, route: &str) {
    let ask = |method, path: &str, body: Json| {
        let reply = call(
            server,
            owner,
            method,
            &format!("/api/v1{path}"),
            &body.to_string(),
        );
        assert_eq!(reply.status, 200, "{path}: {}", reply.text());
    };
    match route {
        "DELETE /dashboards/{name}" => ask("PUT", "/dashboards/kept", json!({})),
        "DELETE /views/{name}" => ask("PUT", "/views/kept", json!({ "address": "/" })),
        "DELETE /monitors/{name}" => ask(
            "PUT",
            "/monitors/kept",
            json!({ "metric": "traces", "above": 1 }),
        ),
        "DELETE /queues/{name}" => ask(
            "PUT",
            "/queues/kept",
            json!({ "form": [{ "name": "right", "type": "boolean" }] }),
        ),
        "DELETE /invitations/{id}" => ask(
            "POST",
            "/invitations",
            json!({ "email": "spare@example.com", "role": "text" }),
        ),
        "POST /rubric-trial" => ask(
            "POST",
            "/scores",
            json!({ "trace_id": trace_id(1), "name": "refusal", "value": 1, "source": "human" }),
        ),
        _ if route.contains("/people/") => {
            let invitation = r#"{"email": "spare@example.com", "role": "text"}"#;
            if let Some(path) = call(server, owner, "POST", "/api/v1/invitations", invitation)
                .json()["path"]
                .as_str()
            {
                ask(
                    "POST",
                    "/join",
                    json!({ "token": path.replace("/join#", ""), "name": "Spare", "password": PASSWORD }),
                );
            }
        }
        _ => {}
    }
    if route.contains("/prompts") || route.contains("/playground") {
        let labels = Vec::from_iter(route.contains("/labels/").then_some("live"));
        for content in ["{{input}}", "{{input}}?"] {
            let definition =
                json!({ "model": "gpt-4o", "messages": [{ "role": "user", "content": content }] });
            ask(
                "POST",
                "/prompts",
                json!({ "name": "kept", "definition": definition, "labels": labels }),
            );
        }
    }
    if route.contains("/datasets") || route.contains("/experiment") {
        ask(
            "POST",
            "/datasets/kept/items",
            json!({ "traces": [trace_id(1)] }),
        );
    }
    if route.contains("/experiments/") {
        ask(
            "POST",
            "/experiments",
            json!({ "name": "kept", "dataset": "kept", "is_external": true }),
        );
        ask(
            "POST",
            "/experiments/kept/runs",
            json!({ "runs": [{ "item_id": trace_id(1), "answer": "TEXT-OF-acme" }] }),
        );
    }
}

#[test]
fn every_route_is_tried_with_every_key_and_every_person() {
    let tellwhy = two_tenants();
    let server = tellwhy.serve();
    let document = server.get("/api/v1/openapi.json").json();
    let paths = document["paths"].as_object().unwrap().iter();
    let mut documented: Vec<_> = paths
        .flat_map(|(path, methods)| {
            methods.as_object().unwrap().keys().map(move |method| {
                format!("{} {}", method.to_uppercase(), &path["/api/v1".len()..])
            })
        })
        .collect();
    let mut tried: Vec<_> = ROUTES.iter().map(|route| route.0).collect();
    tried.extend(OF_ACCOUNTS.iter().map(|route| route.0));
    documented.sort();
    tried.sort();
    assert_eq!(documented, tried);

    // Enough for each route to have an answer: traces to compare, an alert, a model and a judge.
    let model = tellwhy.use_model(|_| verdict(4));
    server.send((5..20).flat_map(|number| traffic(2 * number, "acme")));
    server.send([chat(99, 1, 9, 1).ago(1)]);
    tellwhy.ok(&[
        "settings",
        "alerts.daily_usd=0",
        "alerts.monthly_usd=0",
        "alerts.every_seconds=0.2",
        &format!("judge.url={}", model.url),
        "judge.model=m",
        "judge.rate=0",
        "reports.daily_calls=0",
    ]);
    eventually(|| tellwhy.json(&["alerts"])["alerts"] != json!([]));
    tellwhy.ok(&["settings", "alerts.enabled=false"]);
    tellwhy.ok(&["projects", "create", "other"]);
    let spare = key(&tellwhy, "--role text");
    let revoked = key(&tellwhy, "--role admin");
    tellwhy.ok(&["keys", "revoke", &revoked]);
    let owner: Json =
        serde_json::from_slice(&std::fs::read(tellwhy.data().join("server.json")).unwrap())
            .unwrap();
    let owner = owner["token"].as_str().unwrap();
    let keys = [
        ('I', "ingest"),
        ('P', "app"),
        ('M', "metadata"),
        ('T', "text"),
        ('t', "text --tenant acme"),
        ('A', "admin"),
    ]
    .map(|(letter, role)| (letter, format!("--role {role}")));
    let with_key = |flags: &str| Visitor::with_key(&key(&tellwhy, flags));
    let as_person = |flags: &str| {
        tellwhy.person(
            &server,
            &flags
                .replace([' ', '-'], "")
                .replace("acme", "a")
                .replace("rival", "r"),
            flags,
        )
    };
    let people = keys[2..]
        .iter()
        .map(|(letter, flags)| (*letter, as_person(flags)));
    let keys: Vec<_> = keys
        .iter()
        .map(|(letter, flags)| (*letter, with_key(flags)))
        .chain(people)
        .collect();
    let [strangers, rivals] = ["--role admin --project other", "--role text --tenant rival"]
        .map(|flags| [with_key(flags), as_person(flags)]);
    let the_owner = Visitor::with_key(owner);
    let removed = as_person("--role admin --project default");
    tellwhy.ok(&["people", "remove", "roleadminprojectdefault@example.com"]);
    let unknown = [
        Visitor::default(),
        Visitor::with_key("tw_0000"),
        Visitor::with_key(&revoked),
        removed,
    ];

    for (route, query, body, allowed) in ROUTES {
        let (method, path) = route.split_once(' ').unwrap();
        let id = match path.split('/').nth(1).unwrap() {
            "keys" => spare[3..11].to_owned(),
            "findings" => {
                first_id(&tellwhy.json(&["findings", "--trace", &trace_id(1)])["findings"])
            }
            "alerts" => first_id(&tellwhy.json(&["alerts"])["alerts"]),
            "topics" => "t1".to_owned(),
            "people" | "invitations" => "spare@example.com".to_owned(),
            "queues" if path.contains("{id}") => tellwhy.json(&["reviews", "next", "kept"])["item"]
                ["id"]
                .as_str()
                .unwrap()
                .to_owned(),
            "jobs" => first_id(&tellwhy.json(&["jobs"])["jobs"]),
            _ => trace_id(1),
        };
        let path = path
            .replace("{id}", &id)
            .replace("{name}", "kept")
            .replace("{label}", "live")
            .replace("{version}", "900")
            .replace("{source}", "kept")
            .replace("compare/{candidate}", "compare/kept")
            .replace("{span_id}", "0000000000000001")
            .replace("{baseline}", &trace_id(1))
            .replace("{candidate}", &trace_id(2));
        let body = body.replace(
            "{folder}",
            tellwhy.data().with_file_name("backup").to_str().unwrap(),
        );
        let is_deleted = std::cell::Cell::new(false);
        let ask = |caller: &Visitor| {
            if is_deleted.take() || *caller == the_owner || *caller == keys[0].1 {
                make_kept(&server, owner, route);
            }
            let mut path = path.clone();
            if let Some(comments) = path.strip_suffix("/{comment}") {
                let own = caller
                    .ask(&server, &format!("POST {comments}"), json!({ "text": "?" }))
                    .json();
                path = format!("{comments}/{}", own["id"].as_str().unwrap_or("none"));
            }
            let reply = caller.call(&server, method, &format!("/api/v1{path}{query}"), &body);
            is_deleted.set(method == "DELETE" && reply.status == 200);
            reply
        };

        // There is no proof here, so a key that may ask for one is told that.
        let answered = if route.contains("/proofs/") { 404 } else { 200 };
        for unknown in &unknown {
            assert_eq!(ask(unknown).status, 401, "{route}");
        }
        for (letter, key) in &keys {
            let reply = ask(key);
            assert_eq!(
                reply.status,
                if allowed.contains(*letter) {
                    answered
                } else {
                    403
                },
                "{route} with {letter}: {}",
                reply.text()
            );
            let hidden = match letter {
                'I' => "of-",
                'M' | 'P' => "TEXT-OF",
                't' => "rival",
                _ => continue,
            };
            assert!(
                !reply.text().contains(hidden),
                "{route} with {letter}: {}",
                reply.text()
            );
        }
        for (stranger, rival) in strangers.iter().zip(&rivals) {
            assert!(
                !ask(rival).text().contains("-acme"),
                "{route} for another tenant"
            );
            assert_eq!(
                ask(&stranger.and("x-tellwhy-project", "default")).status,
                403,
                "{route}"
            );
            let reply = ask(stranger).text();
            assert!(
                !reply.contains("-acme") && !reply.contains("-rival"),
                "{route} for another project"
            );
        }
        assert_eq!(ask(&the_owner).status, answered, "{route}");
    }

    for (letter, key) in &keys {
        let status = |method, path: &str| key.call(&server, method, path, "{}").status;
        for path in ["/v1/traces", "/v1/logs", "/api/public/otel/v1/traces"] {
            assert_eq!(
                status("POST", path),
                if "IPA".contains(*letter) { 200 } else { 403 },
                "{path} with {letter}"
            );
        }
        assert_eq!(
            status("GET", "/api/v1/traces?search=TEXT"),
            if "TtA".contains(*letter) { 200 } else { 403 }
        );
        assert_eq!(
            status("GET", "/metrics"),
            if "MTA".contains(*letter) { 200 } else { 403 }
        );
    }
    assert_eq!(server.get("/healthz").status, 200);
    assert_eq!(found_in(&tellwhy.data(), &spare), [""; 0]);
    for (route, body, [of_nobody, of_a_key, of_a_person]) in OF_ACCOUNTS {
        let (method, path) = route.split_once(' ').unwrap();
        let status = |caller: &Visitor| {
            caller
                .call(&server, method, &format!("/api/v1{path}"), body)
                .status
        };
        assert_eq!(status(&unknown[0]), *of_nobody, "{route}");
        for caller in keys
            .iter()
            .map(|(_, caller)| caller)
            .chain(&strangers)
            .chain(&rivals)
        {
            let expected = if caller.0[0].0 == "cookie" {
                of_a_person
            } else {
                of_a_key
            };
            assert_eq!(status(caller), *expected, "{route}");
        }
    }
}

#[test]
fn a_tenants_key_sees_its_own_traces_and_no_trace_of_others() {
    let tellwhy = two_tenants();
    let acme = key(&tellwhy, "--role text --tenant acme");
    let ask = |args: &[&str]| tellwhy.run(&[&["--key", &acme], args].concat());

    assert_says(&ask(&["trace", &trace_id(1)]).stdout, "TEXT-OF-acme");
    assert_says(&ask(&["trace", &trace_id(3)]).stderr, "there is no trace");
    assert_says(
        &ask(&["traces", "--search", "TEXT-OF-rival"]).stdout,
        "No trace matches",
    );
    assert_says(
        &ask(&["sql", "--csv", "SELECT count(*) FROM spans"]).stdout,
        "\n2\n",
    );
    for table in ["traces", "spans"] {
        for query in [
            format!("SELECT 1 FROM {table} WHERE CAST(nullif(feature, 'of-acme') AS INT) = 1"),
            format!("SELECT min(feature), max(feature) FROM {table}"),
            format!("EXPLAIN ANALYZE SELECT * FROM {table} WHERE feature > ''"),
        ] {
            let ran = ask(&["sql", &query]);
            assert!(
                ran.code == 0 && !ran.stdout.contains("rival"),
                "{query}: {}{}",
                ran.stdout,
                ran.stderr
            );
        }
    }
}

#[test]
fn a_tenants_key_sends_only_as_that_tenant_and_claims_no_other_trace() {
    let tellwhy = Tellwhy::with([chat(1, 2, 9, 1).asks(&[("user", "not theirs")])]);
    let [sender, reader] =
        ["ingest", "text"].map(|role| key(&tellwhy, &format!("--role {role} --tenant acme")));
    let spans = [
        span(1, 1, "claim"),
        span(2, 1, "pose").with(json!({ "tenant_id": "rival" })),
    ];
    tellwhy.ok(&[
        "--key",
        &sender,
        "import",
        &tellwhy.file("sent.json", request(spans).to_string()),
    ]);

    let seen = tellwhy.json(&["--key", &reader, "traces"]);
    assert_eq!(
        (
            each(&seen["traces"], "name"),
            each(&seen["traces"], "tenant")
        ),
        (json!(["pose"]), json!(["acme"]))
    );

    let [own, other] = [3, 4].map(trace_id);
    tellwhy.import(
        [(3, "acme"), (4, "rival")]
            .map(|(trace, tenant)| span(trace, 1, "ask").with(json!({ "tenant_id": tenant }))),
    );
    for id in [&own, &other] {
        tellwhy.ok(&["--key", &sender, "score", id, "liked", "0"]);
    }
    assert_eq!(
        tellwhy.sql(
            "SELECT trace_id FROM scores JOIN traces USING (trace_id) WHERE scores.name = 'liked'"
        ),
        json!([{ "trace_id": own }])
    );
}

#[test]
fn with_no_keys_a_web_page_cannot_reach_the_server() {
    let tellwhy = two_tenants();
    let server = tellwhy.serve();
    for (headers, status) in [
        (vec![], 200),
        (vec![("host", "localhost:4318")], 200),
        (vec![("origin", server.url.as_str())], 200),
        (vec![("authorization", "Bearer None")], 200),
        (vec![("host", "rebound.example:4318")], 403),
        (vec![("host", "localhost.example")], 403),
        (vec![("origin", "https://page.example")], 403),
        (vec![("origin", "http://127.0.0.1:1")], 403),
        (vec![("origin", "null")], 403),
        (
            vec![
                ("sec-fetch-site", "cross-site"),
                ("sec-fetch-dest", "script"),
            ],
            403,
        ),
    ] {
        assert_eq!(
            server.call("GET", "/api/v1/traces", &headers, []).status,
            status,
            "{headers:?}"
        );
        let headers = [headers, vec![("content-type", "application/json")]].concat();
        assert_eq!(
            server.call("POST", "/v1/traces", &headers, "{}").status,
            status,
            "{headers:?}"
        );
    }

    // Revoking the last key does not open the server again.
    tellwhy.ok(&["keys", "revoke", &key(&tellwhy, "--role admin")]);
    assert_eq!(server.get("/api/v1/traces").status, 401);
}

#[test]
fn the_audit_log_has_each_read_of_text_and_each_change() {
    let tellwhy = two_tenants();
    let [reader, blind] =
        ["--role text --name pager", "--role metadata"].map(|flags| key(&tellwhy, flags));
    for key in [&reader, &blind] {
        tellwhy.ok(&["--key", key, "trace", &trace_id(1)]);
        tellwhy.ok(&["--key", key, "bill"]);
    }
    tellwhy.ok(&["--key", &reader, "traces", "--search", "rival in v2"]);
    tellwhy.ok(&["settings", "text_days=7"]);
    tellwhy.ok(&["keys", "revoke", &reader]);

    let entries = tellwhy.json(&["audit", "--since", "1h"])["entries"].take();
    assert_eq!(
        each(&entries, "action"),
        json!([
            "revoke_key",
            "change_settings",
            "search",
            "read_trace",
            "create_key",
            "create_key"
        ])
    );
    assert_eq!(entries[1]["detail"], "text_days 30.0 → 7.0");
    assert_has(
        &entries[2],
        json!({ "who": format!("key {} (pager)", &reader[3..11]), "detail": trace_id(4) }),
    );
    assert_says(&tellwhy.ok(&["audit"]), "pager");
}

#[test]
fn a_tenants_key_has_no_effect_on_another_tenants_trace() {
    let owned = [
        span(1, 1, "ask").with(json!({ "tenant_id": "acme" })),
        chat(1, 2, 1000, 100)
            .asks(&[("user", "ours")])
            .with(json!({ "gen_ai.response.id": "r" })),
    ];
    let intruding = [
        span(1, 1, "renamed").with(json!({ "capture": "hashes", "retention_days": 0 })),
        chat(1, 3, 5000, 500),
        chat(2, 1, 1000, 100)
            .scope("other")
            .with(json!({ "gen_ai.response.id": "r" })),
    ];
    for intrudes_first in [false, true] {
        let tellwhy = Tellwhy::new();
        let [owner, reader] =
            ["ingest", "text"].map(|role| key(&tellwhy, &format!("--role {role} --tenant acme")));
        let rival = key(&tellwhy, "--role ingest --tenant rival");
        let send = |key: &str, spans: &[Span]| {
            tellwhy.ok(&[
                "--key",
                key,
                "import",
                &tellwhy.file("sent.json", request(spans.to_vec()).to_string()),
            ]);
        };
        let intrude = || {
            send(&rival, &intruding);
            tellwhy.ok(&["--key", &rival, "score", &trace_id(1), "liked", "0"]);
        };
        intrudes_first.then(intrude);
        send(&owner, &owned);
        intrude();

        let trace = tellwhy.json(&["--key", &reader, "trace", &trace_id(1)]);
        assert_has(
            &trace,
            json!({ "name": "ask", "span_count": 2, "text": "kept" }),
        );
        assert!(!trace.to_string().contains("liked"));
        assert_eq!(
            tellwhy.json(&["--key", &reader, "bill"])["total_usd"],
            "0.00021"
        );
        tellwhy.ok(&["erase", "--tenant", "rival", "--yes"]);
        assert_says(
            &tellwhy.ok(&["--key", &reader, "trace", &trace_id(1)]),
            "ours",
        );
    }
}
