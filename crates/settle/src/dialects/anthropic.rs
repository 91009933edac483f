//! The Anthropic SDK's own spans: `gen_ai.*`, and what that has no name for.

use super::reading::fill;
use super::{Reading, Sent};
use crate::content::Count;

pub(super) fn read(sent: &Sent, reading: &mut Reading) {
    if !sent.has_prefix("anthropic.") {
        return;
    }
    reading.counts(
        sent,
        "anthropic.usage.",
        &[(
            Count::CacheWrite1h,
            &["cache_creation.ephemeral_1h_input_tokens", "cache_write.ephemeral_1h_input_tokens"],
        )],
    );
    fill(&mut reading.call.tier, || sent.name(&["anthropic.response.service_tier"]));
    fill(&mut reading.call.finish_reason, || sent.name(&["anthropic.message.stop_reason"]));
    reading.setting("thinking_budget", &sent.json(&["anthropic.thinking.budget_tokens"]).unwrap_or_default());
}
