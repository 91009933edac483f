//! What a span says in names and numbers.

use tellwhy_model::{CostBasis, Score, ScoreStatus};
use tellwhy_server::api::trace::ScoreView;
use tellwhy_server::api::trace::{SpanView, TraceView, UsageView};

use super::tree::Details;
use crate::terminal::amounts::{Doubts, cost, count, dollars, duration, tokens};
use crate::terminal::text::brief;
use crate::terminal::{DIM, PLAIN, RED, YELLOW};

const VALUE_SHOWN: usize = 200;

pub(super) fn add(details: &mut Details, span: &SpanView, trace: &TraceView) {
    details.add(
        "error",
        RED,
        span.error_message.as_deref().unwrap_or_default(),
    );
    details.add("model", PLAIN, &model(span).join(" · "));
    details.add("billed", PLAIN, &billing(span).join(" · "));
    if span.repeats {
        details.add("billed", DIM, "on another span, which reports the same");
    }
    let times = [
        ("first token", span.ttft_ms),
        ("between tokens", span.inter_token_ms),
    ];
    let times: Vec<_> = times
        .iter()
        .filter_map(|(what, time)| Some(format!("{what} {}", duration((*time)?))))
        .collect();
    details.add("latency", PLAIN, &times.join(" · "));

    let own_versions = span
        .versions
        .iter()
        .filter(|(name, value)| trace.dimensions.get(*name) != Some(value));
    let settings: Vec<_> = own_versions
        .chain(&span.settings)
        .map(|(name, value)| format!("{name}={}", brief(value, VALUE_SHOWN)))
        .collect();
    details.add("settings", PLAIN, &settings.join("  "));
    details.add(
        "context",
        PLAIN,
        &span
            .context_blocks
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(", "),
    );
    if let Some(truncation) = &span.truncation {
        let style = if truncation.dropped_anything() {
            YELLOW
        } else {
            PLAIN
        };
        details.add(
            "truncation",
            style,
            &truncation.describe(span.context_blocks.last()),
        );
    }
    scores(details, span.scores.iter());
    span.problems
        .iter()
        .for_each(|problem| details.add("problem", YELLOW, problem));
}

fn model(span: &SpanView) -> Vec<String> {
    let name = span.model.as_ref().map(|model| {
        span.provider
            .as_ref()
            .map_or(model.clone(), |provider| format!("{model} ({provider})"))
    });
    let retry = span
        .attempt
        .filter(|attempt| *attempt > 1)
        .map(|attempt| format!("retry {}", attempt - 1));
    let finish = span
        .finish_reason
        .as_ref()
        .map(|reason| format!("finish {reason}"));
    [
        name,
        retry,
        finish,
        span.prompt_hash.map(|hash| format!("prompt {hash}")),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn billing(span: &SpanView) -> Vec<String> {
    let doubts = Doubts {
        estimated: span.estimated.into(),
        unpriced: (span.cost_basis == Some(CostBasis::Unpriced)).into(),
        incomplete: span.incomplete.into(),
        upper_bound: span.upper_bound.into(),
    };
    let mut parts = usage(&span.usage, doubts);
    let basis = match span.cost_basis {
        Some(CostBasis::Reported) => Some("as the application reported"),
        Some(CostBasis::Refused) => Some("the provider refused it"),
        Some(CostBasis::Included) => Some("in the sum of a span above"),
        Some(CostBasis::PriceFile) => Some("by the price file"),
        _ => None,
    };
    parts.extend(
        basis
            .into_iter()
            .chain(span.estimated.then_some("estimated"))
            .map(str::to_owned),
    );
    parts
}

pub(super) fn usage(usage: &UsageView, doubts: Doubts) -> Vec<String> {
    let side = |total: Option<u64>, name: &str, finer: &[(Option<u64>, &str)]| {
        let finer: Vec<_> = finer
            .iter()
            .filter_map(|(part, name)| {
                Some(format!("{} {name}", count(part.filter(|part| *part > 0)?)))
            })
            .collect();
        let finer = if finer.is_empty() {
            String::new()
        } else {
            format!(" ({})", finer.join(", "))
        };
        total.map(|_| format!("{} {name}{finer}", tokens(total, doubts.estimated)))
    };
    let input = side(
        usage.input_tokens,
        "tokens in",
        &[
            (usage.cache_read_tokens, "from cache"),
            (usage.cache_write_tokens, "to cache"),
        ],
    );
    let output = side(
        usage.output_tokens,
        "out",
        &[(usage.reasoning_tokens, "reasoning")],
    );
    let cost = Some(cost(usage.cost_usd.map(dollars), doubts)).filter(|cost| !cost.is_empty());
    [input, output, cost].into_iter().flatten().collect()
}

/// The signals share a line.
pub(super) fn scores<'a>(details: &mut Details, scores: impl Iterator<Item = &'a ScoreView>) {
    let (signals, others): (Vec<_>, Vec<_>) =
        scores.partition(|score| score.source == Score::SIGNAL);
    let signals = signals.iter().map(|signal| {
        let fault = signal
            .label
            .as_ref()
            .map(|label| format!(" ({label})"))
            .unwrap_or_default();
        format!(
            "{}={}{fault}",
            signal.name,
            (signal.value.unwrap_or_default() * 100.0).round() / 100.0
        )
    });
    details.add("signals", DIM, &signals.collect::<Vec<_>>().join("  "));
    for score in others {
        let about = [
            score.value.map(|value| value.to_string()),
            score.label.clone(),
            score
                .threshold
                .map(|threshold| format!("threshold={threshold}")),
            score
                .rubric_id
                .as_ref()
                .map(|rubric| format!("rubric={rubric}")),
            score
                .judge_model_id
                .as_ref()
                .map(|judge| format!("judge={judge}")),
            Some(format!("source={}", score.source))
                .filter(|_| !matches!(score.source.as_str(), "span" | "judge")),
            score.author.as_ref().map(|author| format!("by {author}")),
            (score.status != ScoreStatus::Current).then(|| format!("({})", score.status)),
        ];
        details.add(
            "score",
            PLAIN,
            &format!(
                "{} {}",
                score.name,
                about.into_iter().flatten().collect::<Vec<_>>().join("  ")
            ),
        );
        details.add("", DIM, score.reason.as_deref().unwrap_or_default());
    }
}
