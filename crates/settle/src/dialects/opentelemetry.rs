//! What OpenTelemetry says of any span: its service, its status, the host that it called.

use tellwhy_model::{Dimension, SpanRecord, Value};

use super::reading::fill;
use super::{Reading, Sent};

const STATUS_OK: i32 = 1;

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    reading.dimension(Dimension::Service, sent.name_anywhere(&["service.name"]));
    reading.dimension(Dimension::Release, sent.name_anywhere(&["service.version"]));
    reading.dimension(
        Dimension::Environment,
        sent.name_anywhere(&["deployment.environment.name", "deployment.environment"]),
    );
    endpoint(sent, reading);
    fill(&mut reading.call.region, || sent.name_anywhere(&["cloud.region"]));

    let record = sent.record;
    let exception =
        sent.events.iter().rev().find(|event| event.name == "exception" || event.name.ends_with(".exception"));
    // An exception on a span that went on to give its counts was handled.
    let unhandled =
        exception.is_some() && reading.kind().is_model_call() && reading.counts.is_empty() && reading.output.is_empty();
    let suspect = sent.get("error.type").is_some() || unhandled;
    reading.error |= record.status_code == SpanRecord::STATUS_ERROR || (suspect && record.status_code != STATUS_OK);
    if reading.error {
        let thrown = |key| exception?.attributes.get(key).and_then(Value::as_str).map(str::to_owned);
        fill(&mut reading.error_message, || Some(record.status_message.clone()).filter(|message| !message.is_empty()));
        fill(&mut reading.error_message, || thrown("exception.message").or_else(|| thrown("exception.type")));
        fill(&mut reading.error_message, || sent.text(&["error.message", "error.type"]));
    }
}

/// Some libraries give the host, and some the whole address.
fn endpoint(sent: &Sent, reading: &mut Reading) {
    const OLLAMA_PORT: &str = "11434";
    let address = sent.name(&["server.address", "gen_ai.openai.api_base", "gen_ai.endpoint", "net.peer.name"]);
    let Some(address) = address.filter(|address| address != "unknown") else { return };
    let authority = address.split("://").last().and_then(|rest| rest.split('/').next()).unwrap_or_default();
    let authority = authority.rsplit('@').next().unwrap_or(authority);
    let (host, port) = authority.rsplit_once(':').filter(|(host, _)| !host.ends_with(':')).unwrap_or((authority, ""));
    fill(&mut reading.call.host, || Some(host.to_owned()));
    let is_ollama = port == OLLAMA_PORT || sent.name(&["server.port"]).is_some_and(|port| port == OLLAMA_PORT);
    if is_ollama && reading.call.model().is_some() {
        reading.call.provider = Some("ollama".into());
    }
}
