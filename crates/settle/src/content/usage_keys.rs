//! What the name of a count means. Libraries spell the same few words in every order and case, so a
//! name is read as a set of words, and one that has any other word is not understood.

use tellwhy_model::{Meter, words_of};

use super::Count;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Count(Count),
    /// A time, a price, or a part that costs what its whole does.
    Irrelevant,
    Unknown,
}

#[rustfmt::skip]
const IRRELEVANT: &[&str] = &[
    "cost", "costs", "price", "usd", "ticks", "credits", "time", "ms", "latency", "ttft", "timestamp", "rate", "per", "bytes", "size",
    "prediction", "miss", "no", "non", "uncached", "fetch", "id", "index", "limit", "max", "window", "remaining", "instruction",
    "images", "videos", "files", "message", "raw", "estimated", "version", "tier",
];

#[rustfmt::skip]
const FILLER: &[&str] = &[
    "token", "tokens", "count", "counts", "detail", "details", "usage", "num", "number", "of", "by", "modality", "ephemeral", "content",
    "experimental", "custom", "billed", "billable", "units", "server", "use", "claude", "processed", "document", "invocation",
    "queries", "requests", "calls", "priority", "flex",
];

/// The word that stands for each of its synonyms.
fn stem(word: &str) -> Option<&'static str> {
    Some(match word {
        "input" | "prompt" | "in" | "request" => "input",
        "output" | "completion" | "candidates" | "response" | "out" | "generated" => "output",
        "total" => "total",
        "cache" | "cached" => "cache",
        "read" | "reads" | "hit" => "read",
        "write" | "writes" | "creation" => "write",
        "1h" => "1h",
        "5m" => "5m",
        "reasoning" | "thought" | "thoughts" | "thinking" => "reasoning",
        "text" => "text",
        "audio" => "audio",
        "image" => "image",
        "video" => "video",
        "tool" => "tool",
        "citation" => "citation",
        "web" | "search" | "searches" => "search",
        "file" | "storage" => "file",
        "seconds" | "duration" => "seconds",
        "character" | "characters" | "chars" => "characters",
        "pages" => "pages",
        "annotated" => "annotated",
        "messages" => "messages",
        "eval" => "eval",
        _ => return None,
    })
}

pub(super) fn meaning_of(name: &str) -> Meaning {
    let words = words_of(&name.replace("1_h", "1h").replace("5_m", "5m"));
    if words.iter().any(|word| IRRELEVANT.contains(&word.as_str())) {
        return Meaning::Irrelevant;
    }
    let telling = words.iter().filter(|word| !FILLER.contains(&word.as_str()));
    let Some(stems) = telling.map(|word| stem(word)).collect::<Option<Vec<_>>>() else {
        return Meaning::Unknown;
    };
    let said = |word: &str| words.iter().any(|other| other == word);
    let has = |stem| stems.contains(&stem);
    let is_output = has("output") || (has("eval") && !has("input"));
    let meter = Count::Meter;

    Meaning::Count(match () {
        _ if has("search") => meter(if has("file") {
            Meter::FileSearches
        } else {
            Meter::WebSearches
        }),
        _ if has("seconds") && !is_output && (has("audio") || said("seconds")) => {
            meter(Meter::AudioMilliseconds)
        }
        _ if has("characters") && !is_output => meter(Meter::Characters),
        _ if has("pages") => meter(if has("annotated") {
            Meter::AnnotatedPages
        } else {
            Meter::Pages
        }),
        _ if has("messages") && has("text") => meter(Meter::TextMessages),
        _ if has("seconds")
            || has("characters")
            || has("messages")
            || said("requests")
            || said("calls") =>
        {
            return Meaning::Irrelevant;
        }
        _ if has("cache") || has("1h") || has("5m") => return of_cache(&stems),
        _ if has("reasoning") => Count::Reasoning,
        _ if has("citation") => meter(Meter::Citations),
        _ if has("tool") && ["text", "audio", "image", "video"].into_iter().any(has) => {
            return Meaning::Irrelevant;
        }
        _ if has("tool") => Count::InputTool,
        _ if has("audio") && is_output => Count::OutputAudio,
        _ if has("audio") => Count::InputAudio,
        _ if has("image") => meter(if is_output {
            Meter::OutputImage
        } else {
            Meter::InputImage
        }),
        _ if has("video") => meter(if is_output {
            Meter::OutputVideo
        } else {
            Meter::InputVideo
        }),
        _ if has("text") && is_output => Count::OutputText,
        _ if has("text") => Count::InputText,
        _ if said("priority") || said("flex") || said("document") => return Meaning::Irrelevant,
        _ if has("read") || has("write") || has("file") => return Meaning::Unknown,
        _ if is_output => Count::Output,
        _ if has("total") && !has("input") => Count::Total,
        _ if has("input") || said("tokens") => Count::Input,
        _ => return Meaning::Unknown,
    })
}

fn of_cache(stems: &[&str]) -> Meaning {
    let has = |stem| stems.contains(&stem);
    let is_a_medium = ["audio", "image", "video"].into_iter().any(has);
    let is_write = has("write") || has("1h") || has("5m");
    Meaning::Count(match () {
        _ if is_write && is_a_medium => return Meaning::Irrelevant,
        _ if has("1h") => Count::CacheWrite1h,
        _ if has("5m") => Count::CacheWrite5m,
        _ if is_write => Count::CacheWrite,
        _ if has("audio") => Count::Meter(Meter::CachedAudio),
        _ if has("image") => Count::Meter(Meter::CachedImage),
        _ if has("text") || has("video") => Count::CachedText,
        _ => Count::CacheRead,
    })
}
