//! A data folder to run commands on, a server on it, and spans to send.

mod disk;
mod incident;
mod mock;
mod otlp;
mod people;
mod releases;
mod server;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use disk::{files_in, found_in, noise, text_bytes};
pub use mock::{Answer, Mock, last_words, verdict};
pub use otlp::{Span, any_value, attributes, chat, request, span, trace_id};
pub use people::{PASSWORD, Visitor};
use serde_json::Value as Json;
pub use server::{Reply, Server, block_on};
use tempfile::TempDir;

/// With the variables that each of its commands gets.
pub struct Tellwhy(TempDir, pub Vec<(&'static str, String)>);

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .canonicalize()
        .unwrap()
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran {
        code: output.status.code().unwrap_or(-1),
        stdout,
        stderr,
    }
}

/// Each field of `expected` is in `actual`, with that value.
#[track_caller]
pub fn assert_has(actual: &Json, expected: Json) {
    let picked: Json = expected
        .as_object()
        .unwrap()
        .keys()
        .map(|key| (key.clone(), actual[key].clone()))
        .collect();
    assert_eq!(picked, expected, "in {actual}");
}

#[track_caller]
pub fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

/// Waits for work that goes on in the background. A proof makes thousands of durable writes, which a busy disk takes minutes for.
#[track_caller]
pub fn eventually(is_done: impl Fn() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(360);
    while !is_done() {
        assert!(std::time::Instant::now() < deadline, "it did not happen");
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
}

/// One field of each item of a list.
pub fn each(list: &Json, field: &str) -> Json {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].clone())
        .collect()
}

/// A test that fails shows what its servers complained of.
impl Drop for Tellwhy {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = std::fs::read_to_string(self.0.path().join("server.log")).unwrap_or_default();
            let complaints = log
                .lines()
                .filter(|line| line.contains("WARN") || line.contains("ERROR"));
            complaints.take(20).for_each(|line| eprintln!("{line}"));
        }
    }
}

impl Tellwhy {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap(), Vec::new())
    }

    pub fn with(spans: impl IntoIterator<Item = Span>) -> Self {
        let tellwhy = Self::new();
        tellwhy.import(spans);
        tellwhy
    }

    pub fn data(&self) -> PathBuf {
        self.0.path().join("data")
    }

    /// A path beside the data folder.
    pub fn beside(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    /// Writes a file beside the data folder, and gives its path.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.beside(name);
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tellwhy"));
        command
            .env_clear()
            .env("TELLWHY_DATA", self.data())
            .envs(self.1.clone())
            .args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        run(&mut self.command(args))
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, 0, "{args:?} failed: {}", ran.stderr);
        ran.stdout
    }

    /// Gives the error.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, 2, "{args:?} gave: {}{}", ran.stdout, ran.stderr);
        ran.stderr
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Json {
        serde_json::from_str(&self.ok(&[&["--json"], args].concat())).unwrap()
    }

    #[track_caller]
    pub fn sql(&self, query: &str) -> Json {
        self.json(&["sql", query])["rows"].take()
    }

    #[track_caller]
    pub fn trace(&self, number: u32) -> Json {
        self.json(&["trace", &trace_id(number)])
    }

    #[track_caller]
    pub fn import(&self, spans: impl IntoIterator<Item = Span>) {
        self.ok(&[
            "import",
            &self.file("request.json", request(spans).to_string()),
        ]);
    }

    /// All that SQL shows.
    pub fn tables(&self) -> Vec<Json> {
        let tables = [
            "traces ORDER BY trace_id",
            "spans ORDER BY trace_id, span_id",
            "scores ORDER BY trace_id, span_id, name",
        ];
        tables
            .iter()
            .flat_map(|table| {
                self.sql(&format!("SELECT * FROM {table}"))
                    .as_array()
                    .unwrap()
                    .clone()
            })
            .collect()
    }

    #[track_caller]
    pub fn assert_has_tables(&self, expected: &[Json]) {
        let tables = self.tables();
        tables
            .iter()
            .zip(expected)
            .for_each(|(row, expected)| assert_eq!(row, expected));
        assert_eq!(tables.len(), expected.len());
    }

    /// Of every server that has run on the folder.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.0.path().join("server.log")).unwrap()
    }

    pub fn serve(&self) -> Server {
        self.serve_with(&[])
    }

    pub fn serve_with(&self, flags: &[&str]) -> Server {
        self.start(&[&["serve"], flags].concat())
    }

    pub fn start(&self, args: &[&str]) -> Server {
        let mut command = self.command(&[args, &["--json"]].concat());
        command
            .env("TELLWHY_LISTEN", "127.0.0.1:0")
            .env("TELLWHY_GRPC_LISTEN", "127.0.0.1:0")
            .env("TELLWHY_LOG", "trace");
        Server::start(command, &self.0.path().join("server.log"))
    }
}
