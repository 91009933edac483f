use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use reqwest::header::HeaderMap;
use serde_json::{Value as Json, json};

use super::{Span, request};

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> =
        LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
    RUNTIME.block_on(work)
}

/// Killed when dropped.
pub struct Server {
    child: Child,
    client: reqwest::Client,

    pub url: String,
    pub grpc: String,
    pub setup_url: Option<String>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.text()))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

impl Server {
    pub(super) fn start(mut command: Command, log: &Path) -> Self {
        let log_file = std::fs::File::options()
            .create(true)
            .append(true)
            .open(log)
            .unwrap();
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(log_file)
            .spawn()
            .unwrap();
        let mut greeting = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut greeting)
            .unwrap();
        let greeting: Json = serde_json::from_str(&greeting)
            .unwrap_or_else(|_| panic!("{:?}", std::fs::read_to_string(log)));
        let [url, grpc] = ["url", "grpc"].map(|name| greeting[name].as_str().unwrap().to_owned());
        let client = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .tls_certs_only([])
            .build()
            .unwrap();
        Self {
            child,
            client,
            url,
            grpc,
            setup_url: greeting["setup_url"].as_str().map(str::to_owned),
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Asks it to stop, and gives its exit code.
    pub fn stop(mut self) -> Option<i32> {
        signal("TERM", self.id());
        self.child.wait().unwrap().code()
    }

    pub fn kill(&self) {
        signal("KILL", self.id());
    }

    pub fn signal(&self, name: &str) {
        signal(name, self.id());
    }

    pub fn try_call(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl Into<Vec<u8>>,
    ) -> reqwest::Result<Reply> {
        let request = self
            .client
            .request(method.parse().unwrap(), format!("{}{path}", self.url))
            .body(body.into());
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, *value)
        });
        block_on(async {
            let response = request.send().await?;
            let status = response.status().as_u16();
            let headers = response.headers().clone();
            Ok(Reply {
                status,
                headers,
                body: response.bytes().await?.to_vec(),
            })
        })
    }

    pub fn call(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl Into<Vec<u8>>,
    ) -> Reply {
        self.try_call(method, path, headers, body).unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path, &[], [])
    }

    #[track_caller]
    pub fn metric(&self, name: &str) -> f64 {
        let text = self.get("/metrics").text();
        text.lines()
            .find_map(|line| line.strip_prefix(&format!("tellwhy_{name} ")))
            .unwrap_or_else(|| panic!("{text}"))
            .parse()
            .unwrap()
    }

    pub fn post(&self, path: &str, body: &Json) -> Reply {
        self.call(
            "POST",
            path,
            &[("content-type", "application/json")],
            body.to_string(),
        )
    }

    #[track_caller]
    pub fn send(&self, spans: impl IntoIterator<Item = Span>) {
        let reply = self.post("/v1/traces", &request(spans));
        assert_eq!((reply.status, reply.json()), (200, json!({})));
    }

    #[track_caller]
    pub fn sql(&self, query: &str) -> Json {
        let reply = self.post("/api/v1/sql", &json!({ "sql": query }));
        assert_eq!(reply.status, 200, "{}", reply.text());
        reply.json()["rows"].take()
    }
}

fn signal(name: &str, process: u32) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
