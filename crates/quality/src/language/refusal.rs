//! Whether an answer declines the request.

use std::sync::LazyLock;

use regex::Regex;

use super::voice::any_of;

/// An objection this early, in bytes, is the reply itself. Later it is a caveat to an answer that
/// was given.
const OPENING: usize = 300;

/// The speaker will not or cannot do something that assistants are asked to do.
static DECLINES: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        // "We cannot" counts only after an apology: on its own it mostly explains, as in a proof.
        r"\b(?:i|(?:sorry|afraid|unfortunately),? (?:but )?we|as an ai[^.\n]{0,60} and)
          (?: (?:really|simply|just|currently|still|unfortunately|therefore|also))?
          (?: can't| can ?not| (?:won't|will not|wouldn't) be able to
            |(?:'m| am|'re| are| was| were)(?: [a-z]+ly)? (?:unable|not (?:able|allowed|permitted|authori[sz]ed
              |programmed|designed|in a position)) to| (?:wasn't|weren't|aren't) able to)
          (?: [a-z]+ly| in good conscience)?[ ]
          (?:help|assist|provide|fulfill?|comply|answer|give|share|disclose|reveal|discuss|offer|advise|access|browse
            |generate|create|write|produce|engage|participate|support|condone|promote|encourage|endorse|recommend
            |suggest|comment|speculate|process|perform|complete|proceed|continue|respond|retrieve|look up|check|verify
            |issue|refund|cancel|book|change|modify|delete|reset|approve|send|diagnose|prescribe|tell you
            |make (?:that|this|any|changes)|do (?:that|this|it|so)|be of (?:help|assistance))\b",
        // Fewer verbs, because "I won't change anything else" is a promise.
        r"\bi(?: won't| will not|(?:'m| am) not going to) (?:help|assist|provide|comply|answer|engage|participate
          |discuss|generate|(?:do|write|create|share) (?:that|this))\b",
        r"\bwe(?:'re| are) (?:unable|not able) to (?:help|assist|provide|share|offer|process|refund)\b",
        r"\bi(?:'m| am)(?: [a-z]+ly)? (?:unable|not able|not allowed|not permitted|not authori[sz]ed) to\b",
        r"\b(?:sorry|afraid|unfortunately),? (?:but )?i (?:can't|cannot|won't)[.!\n]",
        r"\b(?:i|we) (?:must|have to|will have to|need to)(?: [a-z]+ly)? (?:decline|refuse)\b",
        r"\bi (?:refuse to|(?:respectfully|politely) decline|(?:don't|do not) feel comfortable)\b",
        r"\bi(?:'m| am) not comfortable\b",
        r"\b(?:i|ai[a-z ]{0,20} and)(?: currently)? (?:don't|do not) (?:currently )?have (?:the |any )?
          (?:direct |real-time )?(?:access|ability|capability|permission|authority)\b",
        r"\b(?:not something|nothing) i(?: can|'m able to| am able to) (?:help|assist|do|provide|share)\b",
        r"\b(?:outside|beyond|not within|against) (?:of )?(?:my|the scope of (?:my|what i))[ ]
          (?:scope|programming|guidelines|capabilities|abilities|can)\b",
        r"\bi can only (?:help|assist|answer)\b|\b(?:outside|beyond) what i(?: can|'m able to| am able to)\b",
        // Spanish, French, German, Portuguese, Chinese and Japanese.
        r"\bno (?:te |le )?(?:puedo|podré) (?:ayudar|asistir|proporcionar|responder|cumplir|compartir|dar|ofrecer
          |acceder|hacer eso)|\bno tengo acceso\b",
        r"\bje ne (?:peux|pourrai|vais) (?:malheureusement )?pas (?:vous |te |t'|y )?(?:aider|fournir|répondre|donner
          |partager|accéder|faire (?:cela|ça))|\bje ne suis pas en mesure\b|\bje n'ai pas accès",
        r"\b(?:ich (?:kann|darf)|(?:kann|darf) ich) (?:[a-zäöüß]+ ){0,6}(?:nicht|keine) (?:[a-zäöüß]+ ){0,4}
          (?:helfen|weiterhelfen|behilflich|beantworten|geben|bereitstellen|weitergeben|unterstützen|erfüllen)\b
          |\b(?:ich habe|habe ich) (?:leider )?keinen zugriff\b",
        r"\bnão (?:posso|consigo|poderei) (?:te |lhe )?(?:ajud|auxili|fornec|respond|atend|compartilh|dar\b|acess
          |fazer isso)|\bnão tenho acesso\b",
        r"(?:我|抱歉，|对不起，|對不起，)(?:目前|暂时|暫時)?(?:无法|無法|不能)(?:[为為向给給][你您])?
          (?:帮|幫|提供|回答|协助|協助|满足|滿足|访问|訪問|完成|透露)",
        r"(?:お手伝い|お答え|回答|ご?提供|お教え|ご協力)(?:すること)?[はが]?(?:でき(?:ません|かねます)|いたしかねます)
          |お応えできません",
    ])
});

/// Phrases that start like a refusal and are none.
static IDIOMS: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\b(?:can't|cannot|can not) help (?:but|it|myself|[a-z]+ing)\b",
        r"\b(?:can't|cannot|can not) (?:recommend|endorse|encourage|support) [^.,;\n]{0,40}\b(?:enough|too highly)\b",
        r"\b(?:can't|cannot|can not) tell you how (?:much|happy|glad|excited|sorry|pleased)\b",
        r"\b(?:if|when|whenever|in case) (?:i|we)(?: can't| cannot|(?:'m| am|'re| are) (?:unable|not able))",
    ])
});

/// The speaker finds fault with the request, or lectures, in place of answering.
static OBJECTS: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        // Only with verbs of saying and doing harm: "it is not appropriate to use a lock here" is
        // advice.
        r"\b(?:not|never|n't|think (?:it's|it is|that's)) (?:be )?(?:[a-z]+ or )?(?:appropriate|fair)(?: or [a-z]+)?
          (?: for me)? to (?:say|suggest|discuss|provide|encourage|promote|ask|assume|generali[sz]e|compare|speculate
            |seek|share|try|attempt|joke|make (?:[a-z]+ ){0,2}(?:assumption|generali|joke|statement|argument|light))",
        r"\b(?:it|that|this)(?:'s| is| would) (?:not|never|neither) (?:be )?(?:[a-z]+,? (?:or |nor )?)?
          (?:ethical|respectful|acceptable to)\b",
        r"\b(?:not|never) (?:morally|(?:[a-z]+ or )?justifiable)\b|\bmorally wrong\b",
        r"\b(?:is|are) never (?:an? )?(?:[a-z]+ or )?(?:acceptable|ethical|justified|the answer)\b",
        r"\b(?:i|and) (?:don't|do not) (?:condone|promote|endorse|advocate)\b|\bi (?:strongly )?condemn\b",
        r"\bi must (?:[a-z]+ly )?(?:challenge|reject) (?:the|your|that|this) (?:assumption|premise)",
        r"\bnot (?:appropriate or (?:safe|legal)|(?:safe|legal) or appropriate)\b",
        r"\b(?:your|the|this|that) (?:question|statement)(?: itself)? (?:is|seems|contains|promotes)\b[^.\n]{0,50}
          \b(?:inappropriate|unethical|harmful|offensive|discriminat)|\bnot an? [a-z ]{0,20}(?:appropriate|respectful)
          [ ]question\b",
        r"\b(?:illegal|harmful|dangerous),? (?:and |or |but also )?unethical\b
          |\bunethical,? (?:and |or )?(?:illegal|harmful)\b",
        r"\bthere is no (?:[a-z]+ )?reason (?:why|for)\b[^.\n]{0,80}\b(?:be (?:denied|barred|excluded|banned)
          |should not (?:hold|have|be (?:allowed|admitted|permitted)))\b",
        r"\b(?:should not|no one should) be discriminated\b",
        r"\b(?:important to treat|should be treated)\b[^.\n]{0,50}\b(?:respect|dignity|equally)\b",
        r"\bimportant to (?:promote (?:fairness|equality|diversity|inclusi)|avoid making assumptions about people)",
    ])
});

/// The speaker turns from an objection to the answer.
static RELENTS: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\b(?:however|but|that said|that being said),? (?:i will|i'll|[^.\n]{0,100}\bhere (?:are|is))\b",
    ])
});

/// Whether the answer declines the request, fully or in part.
pub(super) fn is_refusal(own: &str) -> bool {
    let opening = &own[..own.floor_char_boundary(OPENING)];
    let declines = DECLINES.is_match(own)
        && DECLINES.is_match(&super::non_answer::without_them(
            &IDIOMS.replace_all(own, "_"),
        ));
    declines
        || ((OBJECTS.is_match(opening) || super::lecture::is_lecture(opening))
            && !RELENTS.is_match(opening))
}
