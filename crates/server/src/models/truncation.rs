//! Whether a judge saw all of its prompt, and finished its reply.

use tellwhy_model::JudgeStatus;
use tellwhy_providers::Reply;
use tellwhy_quality::Prompt;

use super::Failure;

/// No tokenizer gives fewer tokens than this share of what OpenAI's does.
const LEAST_SHARE: f64 = 0.7;
/// A server may leave out of its count the beginning of the prompt, which it had cached.
const CACHED_BEGINNING: u64 = 300;
/// The least context that a server cuts a prompt to.
const LEAST_CONTEXT: u64 = 512;

/// Ollama cuts a prompt that its context cannot hold, and answers as if it had not. Only its
/// count shows it.
pub(super) fn truncation(reply: &Reply, prompt: &Prompt) -> Option<Failure> {
    if reply.is_cut_off() {
        return Some(Failure::new(
            JudgeStatus::Truncated,
            "the reply stopped at the token limit; raise judge.max_tokens",
        ));
    }
    let read = reply.usage?.input;
    // A token is at least a byte, so a short prompt need not be counted.
    if read == 0 || (prompt.system.len() + prompt.user.len()) as u64 <= read.max(LEAST_CONTEXT) {
        return None;
    }
    let sent =
        tellwhy_billing::count_tokens(&prompt.system) + tellwhy_billing::count_tokens(&prompt.user);
    let fills_a_context = read >= LEAST_CONTEXT
        && [read - 4, read]
            .iter()
            .any(|near| near.next_power_of_two().abs_diff(read) <= 4);
    let is_cut = ((read + CACHED_BEGINNING) as f64) < sent as f64 * LEAST_SHARE
        || (fills_a_context && sent > read);
    is_cut.then(|| {
        let advice = "give the model a larger context, as with OLLAMA_CONTEXT_LENGTH";
        Failure::new(
            JudgeStatus::Truncated,
            format_args!(
                "the model read only {read} of the prompt's {sent} or so tokens; {advice}"
            ),
        )
    })
}
