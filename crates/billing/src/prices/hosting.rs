//! Whether a call went to a vendor. What runs on the user's own machines has no list price, even
//! under the name of a model that vendors sell.

use tellwhy_model::Call;

use super::names::{family, is_bedrock_id};

#[rustfmt::skip]
const SERVERS: &[&str] = &[
    "ollama", "ollama_chat", "vllm", "hosted_vllm", "lmstudio", "lm_studio", "llamacpp", "llama.cpp", "llama_cpp", "llamafile",
    "local", "localai", "sglang", "tgi", "triton", "onnx", "mlx", "transformers", "gpt4all", "xinference",
];

/// Those that sell other makers' open models, as the beginning of a route such as
/// `groq/llama-3.3-70b`.
#[rustfmt::skip]
const SELLERS: &[&str] = &[
    "accounts", "aws", "azure", "azure_ai", "baseten", "bedrock", "cerebras", "cloudflare", "databricks", "fireworks", "fireworks_ai",
    "google", "groq", "novita", "openrouter", "ovhcloud", "perplexity", "together", "together_ai", "vertex_ai", "vertexai",
];

/// The beginnings of names whose weights are not published, or that only a maker's own API has.
#[rustfmt::skip]
const CLOSED: &[&str] = &[
    "gpt-", "chatgpt", "o1", "o3", "o4", "codex", "computer-use", "text-embedding", "tts-1", "whisper-1", "davinci", "babbage", "ft:",
    "claude", "gemini", "grok", "sonar", "voyage", "embed-", "deepseek-chat", "deepseek-reasoner", "mistral-large", "mistral-medium",
    "dall-e", "sora", "text-davinci", "text-moderation", "omni-moderation", "mistral-embed", "mistral-ocr", "qwen-max", "qwen-plus", "qwen-turbo",
];

/// `name` is in lower case.
pub(super) fn is_closed(name: &str) -> bool {
    let family = family(name);
    (CLOSED.iter().any(|beginning| family.starts_with(beginning)) && !family.starts_with("gpt-oss"))
        || name.ends_with("-latest")
}

pub(super) fn names_its_seller(name: &str) -> bool {
    let route = name.split_once('/').map(|(route, _)| route);
    // `google/gemma-3` is also how Hugging Face names the weights.
    let is_seller = |route: &str| {
        (SELLERS.contains(&route) && route != "google") || ["deepseek", "mistral"].contains(&route)
    };
    route.is_some_and(is_seller) || is_bedrock_id(name.rsplit('/').next().unwrap_or(name))
}

/// For a call to no host that the price list knows. `provider` is the list's id for what the
/// library named.
pub(super) fn may_be_self_hosted(call: &Call, provider: Option<&str>) -> bool {
    let names = [&call.response_model, &call.request_model]
        .into_iter()
        .flatten();
    let names: Vec<_> = names.map(|name| name.trim().to_lowercase()).collect();
    let routes = names
        .iter()
        .filter_map(|name| Some(name.split_once(['/', ':'])?.0));
    if routes.chain(provider).any(|name| SERVERS.contains(&name))
        || names.iter().any(|name| is_of_local_weights(name))
    {
        return true;
    }
    // Behind a host that we do not know is either a gateway to a vendor, or the open model itself.
    let is_sold = provider.is_some_and(|provider| SELLERS.contains(&provider))
        || names.first().is_some_and(|name| is_closed(name))
        || names.iter().any(|name| names_its_seller(name));
    // OpenAI sells no open model, so its name there is only that of the client.
    (call.host.is_some() || provider == Some("openai")) && !is_sold
}

/// Ollama's tags, as in `deepseek-r1:8b`, and the names of quantised files.
fn is_of_local_weights(name: &str) -> bool {
    let is_size = |tag: &str| {
        let size = tag.split('-').next().unwrap_or(tag).trim_start_matches('e');
        size.starts_with(|first: char| first.is_ascii_digit()) && size.ends_with(['b', 'm'])
    };
    let tag = name.rsplit_once(':').map(|(_, tag)| tag);
    tag.is_some_and(|tag| tag == "latest" || is_size(tag))
        || ["gguf", "q4_", "q5_", "q8_", "-awq", "-gptq", "mlx-"]
            .iter()
            .any(|mark| name.contains(mark))
}
