//! The names under which a call's model may be listed.

use std::sync::LazyLock;

use regex::Regex;
use tellwhy_model::Call;

use super::hosting;

/// Client libraries and gateways that reach many providers. Reported as the provider, they say
/// little about who sends the invoice.
const CLIENT_LIBRARIES: &[&str] = &[
    "openai",
    "litellm",
    "langchain",
    "llamaindex",
    "llama_index",
    "gateway",
    "_other",
    "unknown",
    "custom",
];

static SNAPSHOT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"([-@](20\d\d-?\d\d-?\d\d|latest|00\d))?(-v\d+:\d+)?$").ok());

/// A model's name without its route or its date.
pub(crate) fn family(name: &str) -> String {
    let name = name.rsplit('/').next().unwrap_or(name).to_lowercase();
    let name = name
        .rsplit_once("anthropic.")
        .map_or(name.as_str(), |(_, rest)| rest);
    SNAPSHOT
        .as_ref()
        .map_or(name.into(), |snapshot| snapshot.replace(name, ""))
        .into_owned()
}

/// The list's id for a provider as libraries spell it. The list itself knows `aws.bedrock`,
/// `gcp.vertex_ai` and more.
pub(super) fn provider_id(reported: &str) -> String {
    let name = reported.trim().to_lowercase();
    let id = match name.split(['.', '_', '-', ' ']).next().unwrap_or_default() {
        "az" | "azure" | "azureopenai" => "azure",
        "gcp" => "google",
        "x" | "xai" => "x-ai",
        "togetherai" => "together",
        "googleai" | "google" | "gemini" => "google",
        "anthropic" => "anthropic",
        "openai" if name.contains("compatible") || name.contains("like") => "custom",
        first @ ("openai" | "aws" | "deepseek" | "groq" | "fireworks" | "openrouter"
        | "perplexity" | "together") => first,
        _ if name.contains("vertex") => "google",
        _ if name.contains("bedrock") => "aws",
        _ => &name,
    };
    id.to_owned()
}

/// A provider, or none for "whoever makes this model", and a model name.
pub(super) type Listing = (Option<String>, String);

/// Where to look, best first. `is_listed` says whether the price list knows a provider.
pub(super) fn listings(
    call: &Call,
    provider_of_host: Option<&str>,
    is_listed: impl Fn(&str) -> bool,
) -> Vec<Listing> {
    let mut provider = provider_of_host
        .map(str::to_owned)
        .or_else(|| call.provider.as_deref().map(provider_id));
    let answered = call
        .model()
        .map(|name| name.trim().to_lowercase())
        .unwrap_or_default();
    if provider_of_host.is_none() && hosting::may_be_self_hosted(call, provider.as_deref()) {
        return Vec::new();
    }
    // A framework or a gateway may name itself as the provider. Only its maker can serve a closed
    // model, whoever is between.
    let has_one_seller = hosting::is_closed(&answered) || hosting::names_its_seller(&answered);
    provider.take_if(|provider| has_one_seller && !is_listed(provider));
    let mut listings = routes(provider.as_deref(), &answered);
    // A snapshot that is newer than the list costs what the name that was asked for does. No other
    // relative's price is taken.
    if let Some(asked) = call
        .request_model
        .as_deref()
        .map(|name| name.trim().to_lowercase())
        && asked != answered
        && family(&asked) == family(&answered)
    {
        listings.extend(routes(provider.as_deref(), &asked));
    }
    listings
}

fn routes(provider: Option<&str>, name: &str) -> Vec<Listing> {
    let is_client_library = provider.is_none_or(|provider| CLIENT_LIBRARIES.contains(&provider));
    let listing =
        |provider: Option<&str>, name: &str| (provider.map(str::to_owned), name.to_owned());
    let prefixed = name.split_once('/').or_else(|| {
        name.split_once(':')
            .filter(|(head, _)| !head.contains(['-', '.']) && *head != "ft")
    });

    let bare = name.rsplit('/').next().unwrap_or(name);
    let mut routes = Vec::new();
    if is_client_library && let Some((prefix, rest)) = prefixed {
        routes.push(listing(Some(&provider_id(prefix)), rest));
        routes.push(listing(Some("openrouter"), name));
    }
    if is_bedrock_id(bare) {
        routes.push(listing(Some("aws"), bare));
    } else if is_client_library && bare.contains('@') {
        routes.push(listing(Some("google"), bare));
    }
    if provider.is_some() {
        routes.extend([listing(provider, name), listing(provider, bare)]);
    }
    if is_client_library {
        // The list does not tell OpenAI from the name of its embedding models.
        routes.extend([
            listing(None, name),
            listing(None, bare),
            listing(Some("openai"), bare),
        ]);
    }
    routes
}

pub(super) fn is_bedrock_id(name: &str) -> bool {
    const MAKERS: &[&str] = &[
        "anthropic",
        "amazon",
        "meta",
        "mistral",
        "cohere",
        "deepseek",
        "openai",
        "qwen",
    ];
    name.split('.')
        .rev()
        .skip(1)
        .any(|part| MAKERS.contains(&part))
}
