//! What OpenTelemetry says of any span: its service, its status, the host that it called.

use tellwhy_model::{Dimension, SpanRecord, Value};

use super::parsed::fill;
use super::{ParsedSpan, RawSpan};

const STATUS_OK: i32 = 1;
/// LangGraph raises these to pause for a person, or to hand over to another graph.
const CONTROL_FLOW: [&str; 4] = [
    "GraphInterrupt",
    "NodeInterrupt",
    "ParentCommand",
    "GraphBubbleUp",
];

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    // Phoenix's SDK names a project, and leaves the service as OpenTelemetry's default.
    let service = raw.name_anywhere(&["service.name"]);
    let is_unnamed = service
        .as_ref()
        .is_none_or(|name| name.starts_with("unknown_service"));
    let project = is_unnamed
        .then(|| raw.name_anywhere(&["openinference.project.name"]))
        .flatten();
    parsed.dimension(Dimension::Service, project.or(service));
    parsed.dimension(Dimension::Release, raw.name_anywhere(&["service.version"]));
    parsed.dimension(
        Dimension::Environment,
        raw.name_anywhere(&["deployment.environment.name", "deployment.environment"]),
    );
    endpoint(raw, parsed);
    fill(&mut parsed.call.region, || {
        raw.name_anywhere(&["cloud.region"])
    });

    let record = raw.record;
    let exception = raw
        .events
        .iter()
        .rev()
        .find(|event| event.name == "exception" || event.name.ends_with(".exception"));
    // An exception on a span that went on to give its counts was handled.
    let unhandled = exception.is_some()
        && parsed.kind().is_model_call()
        && parsed.counts.is_empty()
        && parsed.output.is_empty();
    let suspect = raw.get("error.type").is_some() || unhandled;
    parsed.error |= record.status_code == SpanRecord::STATUS_ERROR
        || (suspect && record.status_code != STATUS_OK);
    if parsed.error {
        let thrown = |key| {
            exception?
                .attributes
                .get(key)
                .and_then(Value::as_str)
                .map(str::to_owned)
        };
        fill(&mut parsed.error_message, || {
            Some(record.status_message.clone()).filter(|message| !message.is_empty())
        });
        fill(&mut parsed.error_message, || {
            thrown("exception.message").or_else(|| thrown("exception.type"))
        });
        fill(&mut parsed.error_message, || {
            raw.text(&["error.message", "error.type"])
        });
        let names = [
            thrown("exception.type"),
            raw.text(&["error.type"]),
            parsed.error_message.clone(),
        ];
        if names.iter().flatten().any(|name| is_control_flow(name)) {
            parsed.error = false;
            parsed.error_message = None;
        }
    }
}

/// An exception's name, or its message. Some libraries write only its arguments.
fn is_control_flow(text: &str) -> bool {
    let name = text.split([':', '(', ' ', '\n']).next().unwrap_or_default();
    CONTROL_FLOW.contains(&name.rsplit('.').next().unwrap_or(name))
        || text
            .trim_start_matches(['(', '['])
            .starts_with("Interrupt(value=")
}

/// Some libraries give the host, and some the whole address.
fn endpoint(raw: &RawSpan, parsed: &mut ParsedSpan) {
    const OLLAMA_PORT: &str = "11434";
    let address = raw.name(&[
        "server.address",
        "gen_ai.openai.api_base",
        "gen_ai.endpoint",
        "net.peer.name",
    ]);
    let Some(address) = address.filter(|address| address != "unknown") else {
        return;
    };
    let authority = address
        .split("://")
        .last()
        .and_then(|rest| rest.split('/').next())
        .unwrap_or_default();
    let authority = authority.rsplit('@').next().unwrap_or(authority);
    let (host, port) = authority
        .rsplit_once(':')
        .filter(|(host, _)| !host.ends_with(':'))
        .unwrap_or((authority, ""));
    fill(&mut parsed.call.host, || Some(host.to_owned()));
    let is_ollama = port == OLLAMA_PORT
        || raw
            .name(&["server.port"])
            .is_some_and(|port| port == OLLAMA_PORT);
    if is_ollama && parsed.call.model().is_some() {
        parsed.call.provider = Some("ollama".into());
    }
}
