//! Microsoft's Agent Framework, in Python and .NET: `gen_ai.*`, with a few habits of its own.

use tellwhy_model::SpanKind;

use super::reading::fill;
use super::{Reading, Sent};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.scope().starts_with("agent_framework") && !sent.scope().contains("Microsoft.") {
        return;
    }
    let is_plumbing = ["workflow", "executor.", "edge_group.", "message.send", "orchestrate_tools"];
    fill(&mut reading.kind, || {
        is_plumbing.iter().any(|name| sent.record.name.starts_with(name)).then_some(SpanKind::Chain)
    });
}
