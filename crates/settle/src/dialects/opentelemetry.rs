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
    fill(&mut reading.call.host, || sent.name(&["server.address"]));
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
