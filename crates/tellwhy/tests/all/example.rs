//! `examples/rag`, with the real `openai` client and a real instrumentor, as two releases against
//! `serve`.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value as Json, json};

use crate::support::{Tellwhy, assert_has, assert_says, each, repository, run};

/// A virtual environment with the example's packages, made once.
fn python() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("example");
    let requirements = repository().join("examples/rag/requirements.txt");
    let python = folder.join("bin/python");
    let installed = folder.join("requirements.txt");
    if std::fs::read(&installed).ok() != std::fs::read(&requirements).ok() {
        let made = run(Command::new("python3")
            .args(["-m", "venv", "--clear"])
            .arg(&folder));
        assert_eq!(
            made.code, 0,
            "this test needs Python 3.11 or later, with venv: {}{}",
            made.stdout, made.stderr
        );
        let pip = run(Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "--requirement"])
            .arg(&requirements));
        assert_eq!(pip.code, 0, "{}", pip.stderr);
        std::fs::copy(requirements, installed).unwrap();
    }
    python
}

struct Provider(Child);

impl Drop for Provider {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn two_releases_give_a_tree_a_diff_and_a_bill() {
    let tellwhy = Tellwhy::new();
    let python = python();
    let server = tellwhy.serve();
    let script = |name: &str| {
        let mut command = Command::new(&python);
        command
            .env_clear()
            .arg("-B")
            .arg(repository().join("examples/rag").join(name));
        command
    };
    let mut provider = Provider(
        script("mock_provider.py")
            .args(["--port", "0"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let provider_url = BufReader::new(provider.0.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let [v1, v2] = ["v1", "v2"].map(|release| {
        let environment = [
            ("OTEL_EXPORTER_OTLP_ENDPOINT", server.url.as_str()),
            ("OPENAI_BASE_URL", &provider_url),
            ("OPENAI_API_KEY", "mock"),
        ];
        let ran = run(script("app.py")
            .args(["--release", release])
            .envs(environment));
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        ran.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect::<Vec<Json>>()
    });
    let id = |request: &Json| request["trace_id"].as_str().unwrap().to_owned();

    check_tree(&tellwhy, &id(&v1[2]), &v1[2]);
    check_diffs(&tellwhy, &id(&v1[0]), &id(&v2[0]));
    check_bill(&tellwhy);
}

fn check_tree(tellwhy: &Tellwhy, id: &str, request: &Json) {
    let spans = tellwhy.json(&["trace", id])["spans"].take();
    let names = [
        "request.lifecycle",
        "retrieval.query",
        "CreateEmbeddings",
        "context.assemble",
        "ChatCompletion",
        "postprocess.validate",
    ];
    assert_eq!(each(&spans, "name"), json!(names));
    assert_eq!(each(&spans, "depth"), json!([0, 1, 2, 1, 1, 1]));
    assert_eq!(
        each(&spans, "kind"),
        json!([
            "chain",
            "retriever",
            "embedding",
            "chain",
            "llm",
            "guardrail"
        ])
    );
    assert_eq!(
        each(&spans[1]["hits"], "doc_id"),
        json!(["laptop-lost", "laptop-repair", "leave-allowance"])
    );
    assert_has(
        &spans[4],
        json!({ "input_tokens": 74, "cache_read_tokens": 18, "output_tokens": 16 }),
    );
    assert_eq!(spans[4]["output"][0]["text"], request["answer"]);
    assert!(
        spans[4]["ttft_ms"].as_f64() > Some(0.0) && spans[4]["inter_token_ms"].as_f64() > Some(0.0)
    );
    let shown = tellwhy.ok(&["trace", id]);
    for text in [
        "│  └─ CreateEmbeddings",
        "temperature=0.2",
        "first token",
        request["question"].as_str().unwrap(),
    ] {
        assert_says(&shown, text);
    }
}

fn check_diffs(tellwhy: &Tellwhy, before: &str, after: &str) {
    let shown = tellwhy.ok(&["diff", before, after]);
    for change in [
        "[-precise-]{+friendly+}",
        "template_version: 1 → 2",
        "temperature: 0.2 → 0.7",
        "overlap-1 → overlap-2",
        "leave-booking",
    ] {
        assert_says(&shown, change);
    }
    let cohorts = tellwhy.json(&[
        "diff",
        "--baseline",
        "release=v1",
        "--candidate",
        "release=v2",
    ]);
    let truncated = cohorts["changes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|change| change["name"] == "truncated" && change["value"] == "true");
    assert_has(
        truncated.unwrap(),
        json!({ "action": "appeared", "baseline_share": 0.0, "candidate_share": 1.0 }),
    );
}

/// For a million tokens OpenAI asks $0.15 in, $0.075 cached and $0.60 out for gpt-4o-mini, and
/// $0.02 to embed.
fn check_bill(tellwhy: &Tellwhy) {
    // v1: (226 − 36) × 0.15 + 36 × 0.075 + 48 × 0.60 + 26 × 0.02 = 60.52 millionths of a dollar
    // v2: (178 − 36) × 0.15 + 36 × 0.075 + 48 × 0.60 + 26 × 0.02 = 53.32
    let bill = tellwhy.json(&["bill", "--by", "release"]);
    assert_eq!(bill["total_usd"], "0.00011384");
    assert_has(
        &bill["rows"][0],
        json!({ "release": "v1", "cost_usd": "0.00006052", "model_calls": 6, "input_tokens": 252 }),
    );
    assert_has(
        &bill["rows"][1],
        json!({ "release": "v2", "cost_usd": "0.00005332", "model_calls": 6, "input_tokens": 204 }),
    );
    let by_model = tellwhy.json(&["bill", "--by", "kind"]);
    assert_eq!(
        each(&by_model["rows"], "cost_usd"),
        json!(["0.0001128", "0.00000104"])
    );
}
