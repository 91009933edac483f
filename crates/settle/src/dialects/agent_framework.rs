//! Microsoft's Agent Framework, in Python and .NET: `gen_ai.*`, with a few habits of its own.

use tellwhy_model::SpanKind;

use super::parsed::fill;
use super::{ParsedSpan, RawSpan};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.scope().starts_with("agent_framework") && !raw.scope().contains("Microsoft.") {
        return;
    }
    let is_plumbing = [
        "workflow",
        "executor.",
        "edge_group.",
        "message.send",
        "orchestrate_tools",
    ];
    fill(&mut parsed.kind, || {
        is_plumbing
            .iter()
            .any(|name| raw.record.name.starts_with(name))
            .then_some(SpanKind::Chain)
    });
}
