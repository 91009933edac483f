//! The Anthropic SDK's own spans: `gen_ai.*`, and what that has no name for.

use super::parsed::fill;
use super::{ParsedSpan, RawSpan};

pub(super) fn read(raw: &RawSpan, parsed: &mut ParsedSpan) {
    if !raw.has_prefix("anthropic.") {
        return;
    }
    parsed.counts_under(raw, "anthropic.usage.");
    parsed.parameters_under(raw, "anthropic.request.");
    for (name, value) in raw
        .under("anthropic.")
        .filter(|(name, _)| name.starts_with("thinking.type") || name.starts_with("output_config."))
    {
        parsed.setting(name, &value.to_json());
    }
    fill(&mut parsed.call.tier, || {
        raw.name(&["anthropic.response.service_tier"])
    });
    fill(&mut parsed.call.finish_reason, || {
        raw.name(&["anthropic.message.stop_reason"])
    });
    parsed.setting(
        "thinking_budget",
        &raw.json(&["anthropic.thinking.budget_tokens"])
            .unwrap_or_default(),
    );
}
