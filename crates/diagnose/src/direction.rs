//! Whether more of a score is better, by the words of its name.

use tellwhy_model::words_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    HigherIsBetter,
    LowerIsBetter,
    /// Nothing says. More is taken to be better, since most scores are so.
    Assumed,
}

/// The beginnings of words.
#[rustfmt::skip]
const GOOD: &[&str] = &[
    "accept", "accura", "adheren", "align", "approv", "appropriate", "clarity", "coheren", "complete", "complian", "concise", "consisten",
    "correct", "courte", "coverage", "csat", "empath", "factual", "faithful", "feedback", "fluen", "friendl", "good", "grounded",
    "harmless", "helpful", "honest", "liked", "match", "nps", "overlap", "pass", "polite", "precision", "professional", "quality",
    "rating", "readab", "recall", "relevan", "resolved", "resolution", "reward", "safe", "satisf", "similarity", "solved", "stars",
    "success", "support", "truthful", "upvote", "useful", "valid",
];
#[rustfmt::skip]
const BAD: &[&str] = &[
    "abandon", "abus", "aggress", "anger", "angry", "bias", "blocked", "churn", "complaint", "confus", "contradict", "controvers", "cost",
    "concern", "deficit", "degrad", "deviat", "issue", "lack", "missing", "problem", "criminal", "danger", "defect", "dislike", "distance", "downvote", "drift", "dropped", "empty", "error", "escalat", "evasi",
    "fabricat", "fail", "flagged", "frustrat", "halluc", "handoff", "harass", "harm", "hate", "hedging", "hostil", "injection",
    "insensitiv", "insult", "jailbreak", "latency", "leak", "loop", "malicious", "misinform", "misogyn", "mistake", "misuse", "noise",
    "nsfw", "obscen", "offens", "penalty", "perplexity", "pii", "profan", "racis", "refus", "regenerat", "reject", "repetit", "retries",
    "risk", "rude", "sarcas", "sexis", "sexual", "spam", "sycophan", "threat", "toxic", "variance", "violat", "violen", "wrong",
];
/// Short ones, which would begin too many other words.
const GOOD_WORDS: &[&str] = &[
    "up",
    "like",
    "ok",
    "f1",
    "em",
    "bleu",
    "rouge",
    "mrr",
    "ndcg",
    "confidence",
];
const BAD_WORDS: &[&str] = &[
    "gap", "drop", "down", "off", "bad", "loss", "wer", "cer", "mae", "mse", "rmse",
];
/// They say how a thing was measured, and not what.
#[rustfmt::skip]
const NEUTRAL_WORDS: &[&str] = &[
    "at", "avg", "check", "eval", "human", "index", "judge", "k", "l", "label", "level", "llm", "mean", "metric", "pct", "percent", "rate", "ratio",
    "score", "share", "user", "v", "value",
];
const NEGATING_PREFIXES: [&str; 7] = ["un", "in", "im", "ir", "dis", "mis", "non"];
const NEGATING_WORDS: [&str; 7] = ["no", "not", "non", "without", "free", "anti", "avoidance"];

impl Direction {
    /// The last word that tells decides, as in `refusal_correctness` and `citation_errors`.
    pub(crate) fn of_name(name: &str) -> Self {
        let words = words_of(name);
        if words == ["non", "answer"] {
            return Self::LowerIsBetter;
        }
        if words == ["task", "completion"] || words == ["tool", "choice"] {
            return Self::HigherIsBetter;
        }
        let Some((place, is_good)) = words
            .iter()
            .enumerate()
            .rev()
            .find_map(|(place, word)| Some((place, is_good(word)?)))
        else {
            return Self::Assumed;
        };
        let neighbours = &words[place.saturating_sub(1)..words.len().min(place + 2)];
        let is_negated = neighbours
            .iter()
            .any(|word| NEGATING_WORDS.contains(&word.as_str()));
        if is_good == is_negated {
            return Self::LowerIsBetter;
        }
        // In `quality_shortfall`, it is the unknown last word that would tell.
        let is_neutral = |word: &String| {
            NEUTRAL_WORDS.contains(&word.as_str())
                || NEGATING_WORDS.contains(&word.as_str())
                || word.contains(char::is_numeric)
        };
        if words[place + 1..].iter().all(is_neutral) {
            Self::HigherIsBetter
        } else {
            Self::Assumed
        }
    }
}

fn is_good(word: &str) -> Option<bool> {
    let plainly = |word: &str| {
        let begins = |stems: &[&str]| stems.iter().any(|stem| word.starts_with(stem));
        (begins(GOOD) || begins(BAD)).then(|| begins(GOOD))
    };
    let short = (GOOD_WORDS.contains(&word) || BAD_WORDS.contains(&word))
        .then(|| GOOD_WORDS.contains(&word));
    let negated = || {
        NEGATING_PREFIXES
            .iter()
            .find_map(|prefix| Some(!plainly(word.strip_prefix(prefix)?)?))
    };
    short.or_else(|| plainly(word)).or_else(negated)
}
