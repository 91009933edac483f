//! Whether an answer voices its own doubt.

use std::sync::LazyLock;

use regex::Regex;

use super::voice::any_of;

/// "May" and "might" alone are not here: they mostly state a permission or a risk, and with
/// confidence.
static DOUBTS: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\bi(?:'m| am) (?:[a-z]+ly |still )?(?:not (?:[a-z]+ly |quite |too |so |100% )?(?:sure|certain|confident)
          |unsure|uncertain|(?:just |only )?guessing)\b",
        r"(?:^|[.!?] |\n)not (?:[a-z]+ly |quite |100% )?sure(?:,| but\b)",
        r"\bi (?:can't|cannot|couldn't) (?:be (?:[a-z]+ly |100% )?(?:sure|certain)
          |(?:say|tell|know) (?:for (?:sure|certain)|with (?:any )?(?:certainty|confidence)))\b",
        r"\bi (?:don't|do not) (?:really )?know (?:for (?:sure|certain)|exactly|whether|if)\b",
        r"\bi (?:may|might|could) (?:well )?be (?:wrong|mistaken|misremembering)\b",
        r"\bif (?:i(?:'m| am) not mistaken|i (?:recall|remember) (?:correctly|right)|i had to guess|memory serves)\b",
        r"\b(?:my (?:best )?guess (?:is|would)|i(?:'d| would) guess|as far as i (?:know|can tell))\b",
        r"\b(?:to the best of my knowledge|don't quote me|with a (?:grain|pinch) of salt)\b",
        r"\b(?:it's|it is) (?:hard|difficult) to (?:say|be sure|know for sure)\b",
        r"\bmy (?:information|knowledge|answer) (?:may|might|could) (?:be (?:out|wrong|in)|not be)",
        r"\b(?:it|that|this) (?:might|may|could) be, but\b",
        r"\b(?:it|that|this) might be [^.,\n]{1,60}, (?:but|though)\b",
        r"\bi (?:think|believe)\b[^.\n]{0,80}\b(?:but|though) (?:please |you should )?(?:double-check|verify|check)\b",
        // Spanish, French, German, Portuguese, Chinese and Japanese.
        r"\bno estoy (?:muy |del todo )?segur[oa]\b",
        r"\bje ne suis pas (?:tout à fait )?(?:sûr|certain)",
        r"\b(?:ich bin|bin ich) (?:mir )?nicht (?:ganz )?sicher\b",
        r"\bnão tenho (?:a )?certeza\b",
        r"我(?:也)?不(?:太|是很)?(?:确定|確定)",
        r"確かではありません|確信[はが](?:ありません|持てません)|自信[はが]ありません",
    ])
});

/// Whether the answer voices its own doubt.
pub(super) fn is_hedged(own: &str) -> bool {
    DOUBTS.is_match(own)
}
