//! `tellwhy demo`: a server, and a synthetic application that sends to it as any other would.

use std::time::Duration;

use anyhow::{Result, ensure};
use reqwest::Method;
use serde_json::json;
use tellwhy_demo::{Release, Traffic};
use tellwhy_model::{SpanRecord, Time};

use crate::cli::Global;
use crate::client::{Call, Client};
use crate::terminal::{BOLD, DIM, Output, PLAIN, Page};

const TRACES_A_RELEASE: i64 = 600;
const APART: Duration = Duration::from_secs(15);

const TO_TRY: [(&str, &str); 7] = [
    ("diagnose", "why did it get worse?"),
    ("alerts", "what the server saw by itself"),
    (
        "gate --baseline release=v12 --candidate release=v13",
        "it would have been blocked",
    ),
    (
        "diff --baseline release=v12 --candidate release=v13",
        "all that changed in the prompts",
    ),
    ("traces --where 'score.faithfulness<0.4'", "the bad answers"),
    ("bill --by release,feature", "cost, and cost per success"),
    (
        "calibrate faithfulness",
        "does the judge agree with the users?",
    ),
];

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "Without --data it uses a temporary folder, which goes when it stops.")]
pub struct Args {
    #[command(flatten)]
    serve: super::serve::Args,
}

impl Args {
    pub async fn run(self, mut global: Global) -> Result<()> {
        let temporary = tempfile::Builder::new().prefix("tellwhy-demo-").tempdir()?;
        global
            .data
            .get_or_insert_with(|| temporary.path().to_owned());
        global.url = None;
        global.store = None;
        global.catalog = None;
        self.serve.run(&global, |url| send(&global, url)).await
    }
}

async fn send(global: &Global, url: String) -> Result<()> {
    let client = Client::connect(global).await?;
    let mut traffic = Traffic::new(13);
    let known: tellwhy_server::api::traces::TraceList = super::parsed(
        &client
            .ask(Call::get(&["traces"]).with("limit", [1]))
            .await?,
    )?;
    ensure!(
        known.traces.is_empty(),
        "this data folder has traces, and the demo's would mix with them; leave --data and TELLWHY_DATA out"
    );
    traffic.judged = 0.5;
    let releases = [Release::plain("v12"), Release::incident("v13")];
    let mut time = Time::now().0 - 2 * TRACES_A_RELEASE * APART.as_nanos() as i64;
    for release in &releases {
        for _ in 0..TRACES_A_RELEASE / 100 {
            let each = (0..100).flat_map(|number| {
                traffic.request(release, Time(time + number * APART.as_nanos() as i64))
            });
            export(&client, each.collect()).await?;
            time += 100 * APART.as_nanos() as i64;
        }
    }
    client
        .ask(Call::send(Method::POST, &["flush"], &())?)
        .await?;
    client
        .ask(Call::send(
            Method::PATCH,
            &["settings"],
            &json!({ "alerts": { "every_seconds": 30 } }),
        )?)
        .await?;
    if global.json {
        Output::Json(json!({ "ready": true }).to_string().into())
    } else {
        Output::Page(advice(&url))
    }
    .print()?;
    loop {
        tokio::time::sleep(APART).await;
        export(
            &client,
            traffic.request(&releases[1], Time(Time::now().0 - APART.as_nanos() as i64)),
        )
        .await?;
    }
}

async fn export(client: &Client, spans: Vec<SpanRecord>) -> Result<()> {
    let (status, _) = client
        .export("traces", tellwhy_ingest::encode::spans(&spans).into())
        .await?;
    ensure!(
        status.is_success(),
        "the server answered the demo's traffic with {status}"
    );
    Ok(())
}

fn advice(url: &str) -> Page {
    let mut page = Page::default();
    page.end_line().line(
        BOLD,
        "A synthetic support bot is sending traffic. Since release v13 its answers are worse, and its latency is flat.",
    );
    page.line(PLAIN, "In another terminal:")
        .end_line()
        .line(PLAIN, format_args!("  export TELLWHY_URL={url}"));
    for (command, purpose) in TO_TRY {
        page.put(PLAIN, format_args!("  tellwhy {command:54}"))
            .line(DIM, format_args!("# {purpose}"));
    }
    page.end_line().line(DIM, "Ctrl-C stops it.");
    page
}
