//! The Anthropic SDK's own spans: `gen_ai.*`, and what that has no name for.

use super::reading::fill;
use super::{Reading, Sent};

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.has_prefix("anthropic.") {
        return;
    }
    reading.counts_under(sent, "anthropic.usage.");
    reading.parameters_under(sent, "anthropic.request.");
    for (name, value) in sent
        .under("anthropic.")
        .filter(|(name, _)| name.starts_with("thinking.type") || name.starts_with("output_config."))
    {
        reading.setting(name, &value.to_json());
    }
    fill(&mut reading.call.tier, || sent.name(&["anthropic.response.service_tier"]));
    fill(&mut reading.call.finish_reason, || sent.name(&["anthropic.message.stop_reason"]));
    reading.setting("thinking_budget", &sent.json(&["anthropic.thinking.budget_tokens"]).unwrap_or_default());
}
