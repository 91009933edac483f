//! TLS, a path prefix, and pages of other origins.

use reqwest::{Certificate, Version};
use serde_json::json;

use crate::support::*;

/// Writes a new pair, and gives a client that trusts it alone.
fn certify(tellwhy: &Tellwhy) -> reqwest::Client {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    tellwhy.file("cert.pem", made.cert.pem());
    tellwhy.file("key.pem", made.signing_key.serialize_pem());
    let trusted = Certificate::from_der(made.cert.der()).unwrap();
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([trusted])
        .build()
        .unwrap()
}

#[test]
fn both_ports_speak_tls_and_take_a_renewed_certificate() {
    let tellwhy = Tellwhy::new();
    let client = certify(&tellwhy);
    let [certificate, key] = ["cert.pem", "key.pem"].map(|name| tellwhy.beside(name));
    assert_says(
        &tellwhy.fails(&["serve", "--tls-cert", &key, "--tls-key", &key]),
        "has no certificate",
    );
    let other = Tellwhy::new();
    certify(&other);
    assert_says(
        &tellwhy.fails(&[
            "serve",
            "--tls-cert",
            &certificate,
            "--tls-key",
            &other.beside("key.pem"),
        ]),
        "is not the key of",
    );

    let server = tellwhy.serve_with(&["--tls-cert", &certificate, "--tls-key", &key]);
    assert!(server.url.starts_with("https://"));
    let sent = client
        .post(format!("{}/v1/traces", server.url))
        .json(&request([chat(1, 1, 9, 1)]));
    assert_eq!(block_on(sent.send()).unwrap().status(), 200);
    let export = format!(
        "https://{}/opentelemetry.proto.collector.trace.v1.TraceService/Export",
        server.grpc
    );
    let over_grpc = block_on(
        client
            .post(export)
            .header("content-type", "application/grpc")
            .body(vec![0; 5])
            .send(),
    )
    .unwrap();
    assert_eq!(over_grpc.version(), Version::HTTP_2);
    assert_eq!(block_on(over_grpc.bytes()).unwrap(), [0; 5][..]);
    assert!(block_on(client.get(server.url.replace("https", "http")).send()).is_err());
    assert_eq!(
        tellwhy.sql("SELECT count(*) AS n FROM traces"),
        json!([{ "n": 1 }])
    );

    let acceptance = json!({ "token": tellwhy.invite("first", "--role text"), "name": "First", "password": PASSWORD });
    let renewed = certify(&tellwhy);
    let joined = block_on(
        renewed
            .post(format!("{}/api/v1/join", server.url))
            .json(&acceptance)
            .send(),
    )
    .unwrap();
    assert_says(joined.headers()["set-cookie"].to_str().unwrap(), "Secure");
}

#[test]
fn every_route_answers_under_a_prefix_and_without_it() {
    let tellwhy = Tellwhy::new();
    for bad in ["/api", "/a b", "/x\"><script>", "/.."] {
        assert_says(
            &tellwhy.fails(&["serve", "--base-path", bad]),
            "--base-path",
        );
    }
    let mut server = tellwhy.serve_with(&["--base-path", "tools/tellwhy/"]);
    let bare = server
        .url
        .strip_suffix("/tools/tellwhy")
        .unwrap()
        .to_owned();
    server.send([chat(1, 1, 9, 1)]);
    assert_eq!(
        tellwhy.json(&["--url", &server.url, "traces"])["traces"][0]["trace_id"],
        trace_id(1)
    );
    assert_eq!(server.get("/api/v1/whoami?quiet=true").status, 200);
    let led = server.get(&format!("/trace/{}", trace_id(1)));
    assert_eq!(
        led.headers["location"],
        format!("/tools/tellwhy/traces/{}", trace_id(1))
    );
    assert!(
        tellwhy
            .ok(&["people", "invite", "first@example.com", "--role", "text"])
            .starts_with(&format!("{}/join#", server.url))
    );
    let through_proxy = |client| {
        Visitor::default()
            .and("x-forwarded-for", client)
            .status(&server, "GET /traces")
    };
    assert_eq!(
        ["::1", "127.0.0.1", "192.0.2.7", "127.0.0.1, 192.0.2.7"].map(through_proxy),
        [200, 200, 403, 403]
    );
    server.url = bare;
    server.send([chat(2, 1, 9, 1)]);
    assert_eq!(
        server.sql("SELECT count(*) AS n FROM traces"),
        json!([{ "n": 2 }])
    );
}

#[test]
fn a_listed_origin_may_send_to_its_project_and_read_nothing() {
    const SHOP: &str = "https://shop.example";
    let tellwhy = Tellwhy::new();
    tellwhy.ok(&["projects", "create", "other"]);
    let server = tellwhy.serve();
    let page = Visitor::default()
        .and("origin", SHOP)
        .and("sec-fetch-site", "cross-site");
    let allows = |reply: Reply| {
        reply
            .headers
            .get("access-control-allow-origin")
            .is_some_and(|origin| origin == SHOP)
    };
    let preflight = |path| {
        page.and("access-control-request-method", "POST")
            .call(&server, "OPTIONS", path, "")
    };
    let send = |page: &Visitor| page.call(&server, "POST", "/v1/traces", "{}");
    assert_eq!(
        (allows(preflight("/v1/traces")), send(&page).status),
        (false, 403)
    );

    for bad in [
        "*",
        "shop.example",
        "https://*.example",
        "https://shop.example/app",
    ] {
        assert_says(
            &tellwhy.fails(&["settings", &format!("browser_origins={bad}")]),
            "an origin is like",
        );
    }
    tellwhy.ok(&["settings", "browser_origins=HTTPS://Shop.example:443/"]);
    assert!(
        allows(preflight("/v1/traces"))
            && allows(preflight("/api/v1/scores"))
            && allows(send(&page))
    );
    assert!(
        !preflight("/v1/traces").headers["access-control-allow-headers"]
            .to_str()
            .unwrap()
            .contains("csrf")
    );
    assert_eq!(
        [send(&page), send(&page.and("x-tellwhy-project", "other"))].map(|reply| reply.status),
        [200, 403]
    );
    assert!(!allows(preflight("/api/v1/sql")));
    for route in ["GET /scores", "GET /traces", "POST /sql", "POST /keys"] {
        let reply = page.ask(&server, route, json!({}));
        assert_eq!((reply.status, allows(reply)), (403, false), "{route}");
    }
    let statuses = ["default", "other"].map(|project| {
        let key = tellwhy.ok(&["keys", "create", "--role", "ingest", "--project", project]);
        send(&page.and("authorization", &format!("Bearer {}", key.trim()))).status
    });
    assert_eq!(statuses, [200, 403]);
}
