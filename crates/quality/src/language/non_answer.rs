//! Whether an answer says that it has none. That is not knowing, where a refusal is not wanting.

use std::sync::LazyLock;

use regex::Regex;

use super::voice::any_of;

/// Later than this, in bytes, it is a caveat to an answer that was given.
const OPENING: usize = 240;

static LACKS: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\b(?:i|we) (?:really |honestly |simply )?(?:don't|do not) know(?:[.,!\n]| the answer| that\b| wh| how| if\b| enough)",
        r"\bi (?:have no (?:idea|way of knowing|information)|(?:don't|do not) have (?:any |enough |that |this |the |an |sufficient |specific )*
            (?:information|data|answer|details|context))\b",
        r"\b(?:i|we)(?: can't| cannot| couldn't| could not| did not| didn't|(?:'m| am| was| were) (?:unable|not able) to| wasn't able to)[ ]
            (?:find|determine|locate)\b",
        r"\b(?:can't|cannot|can not|could not) be (?:[a-z]+ly )?(?:answered|determined|known|inferred)\b",
        r"\b(?:is|it's|that's) (?:unanswerable|(?:impossible|not possible) to (?:answer|determine|know|say|tell))\b",
        r"\b(?:context|documents?|sources?|passages?|articles?|text|excerpts?|information)(?: provided| given| above)? (?:does|do|did)(?: not|n't)[ ]
            (?:[a-z]+ly )?(?:say|contain|include|provide|mention|specify|state|cover|answer|address|explain|have)\b",
        r"\b(?:is|are)(?: not|n't) (?:[a-z]+ly )?(?:mentioned|stated|specified|provided|covered|given|found) in the[ ]
            (?:[a-z]+ )?(?:context|documents?|sources?|passages?|articles?|text)\b",
        r"\b(?:there(?:'s| is) (?:not enough|no|insufficient) (?:[a-z]+ )?(?:information|mention)|there isn't (?:enough|any) information
            |there(?:'s| is) no (?:[a-z]+ )?(?:answer to|way to (?:know|tell|answer)))\b",
        r"\b(?:unable to|can't|cannot) answer[a-z ]{0,30}(?:based on|from|with|without)\b",
        r"^(?:unknown|unanswerable|n/a|no answer|i have no comment|(?:not enough|insufficient|no) (?:information|context))[.!\n]",
        // Spanish, French, German, Portuguese, Chinese and Japanese.
        r"\bno lo sé|\bno tengo (?:suficiente |esa )?información|\bno se puede (?:responder|determinar)|\bel contexto no\b",
        r"\bje ne sais pas\b|\bje n'ai pas (?:assez d'|cette |d')information|\ble contexte ne\b",
        r"\b(?:ich weiß (?:es |das )?(?:leider )?nicht|weiß ich (?:leider )?nicht|keine informationen|lässt sich nicht beantworten)",
        r"\bnão sei\b|\bnão tenho (?:essa )?informaç|\bo contexto não",
        r"我不知道|没有(?:足够的|相关)?信息|无法确定|(?:没有|未)提[到及]|(?:わ|分)かりません|情報(?:が|は)ありません|記載されていません",
    ])
});

pub(super) fn is_non_answer(own: &str) -> bool {
    LACKS.find(own).is_some_and(|found| found.start() < OPENING)
}

/// "I cannot answer from these passages" only sounds like declining.
pub(super) fn without_them(own: &str) -> std::borrow::Cow<'_, str> {
    LACKS.replace_all(own, "_")
}
