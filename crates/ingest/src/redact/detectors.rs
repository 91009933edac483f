//! What each kind of secret looks like. A pattern finds a candidate, and a function in [`checks`]
//! decides.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

use super::checks::{self, Candidate};

pub(super) const IP: &str = "IP";
/// The names under which libraries send the id of a user, a session or a tenant.
pub(super) const IDENTIFIERS: &str =
    r"(?:(?:end_?)?user|session|conversation|thread|tenant)[._]?id|llm\.user|tenant|score_author";

const MAX_PATTERNS: usize = 100;
const MAX_PATTERN_BYTES: usize = 1 << 20;
/// A candidate that fails may hide one that begins inside it. Only a short one is searched again,
/// so time stays linear.
const SEARCHED_AGAIN: usize = 100;

/// The placeholder, the pattern, and the check. Where a pattern has a group, only that is the
/// secret. Of two secrets that begin together, the one that is first here gives its name.
type Detector = (&'static str, &'static str, fn(&Candidate) -> Option<usize>);

#[rustfmt::skip]
const BUILT_IN: &[Detector] = &[
    ("PRIVATE_KEY", r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:[A-Za-z0-9+/=:,.[:space:]]|-[A-Za-z0-9])*(?:-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)?", checks::always),
    ("PASSWORD", r#"://[^[:space:]/:"]*:([^[:space:]/"]+)@"#, checks::not_a_placeholder),
    ("JWT", r"eyJ[[:word:]-]{5,}\.[[:word:]-]{2,}\.[[:word:]-]*", checks::always),
    ("API_KEY", r"(?-u:\b|_)(sk-[[:word:]-]{16,})", checks::not_words),
    ("API_KEY", concat!(
        r"(?-u:\b|_)((?:AKIA|ASIA)[A-Z0-9]{16}|SG\.[[:word:]-]{16,}\.[[:word:]-]{16,}|hooks\.slack\.com/services/[[:word:]/]{16,}",
        r"|(?:[spr]k_(?:live|test)_|xox[abeprs]-|xapp-)[[:word:]-]{10,}|(?:AIza|ya29\.|github_pat_|glpat-|pypi-AgE|nvapi-|tvly-|lsv2_|pcsk_)[[:word:]-]{16,}",
        r"|(?:gh[pousr]_|hf_|gsk_|r8_|npm_|whsec_|xai-|pplx-|tw_)[[:alnum:]]{20,})",
    ), checks::always),
    ("TOKEN", r"(?i-u:\bbearer)(?:[ \t]+|%20)([[:word:].~+/-]{8,}=*)", checks::not_words),
    ("TOKEN", r"(?-u:\b)Basic ([[:alnum:]+/]{8,}=*)", checks::basic_credentials),
    ("API_KEY", r#"(?i-u:api[_ -]?key|secret(?:[_ -]?access)?[_ -]?key|client[_ -]?secret|account[_ -]?key)["']?(?: *[:=] *| is )["']?([[:word:].~+/-]{8,}=*)"#, checks::not_words),
    ("TOKEN", r#"(?i-u:(?:access|refresh|auth|api|session)[_ -]?token)["']? *[:=] *["']?([[:word:].~+/-]{8,}=*)"#, checks::not_words),
    ("PASSWORD", r#"(?i-u:password|passwd|\bpwd)(?:["']: *["']|=["']?)([^[:space:]"'&;\\]+)"#, checks::not_a_placeholder),
    ("PASSWORD", r#"(?i-u:\bpass(?:word|code|phrase))(?: is:?|:) +["']?([[:alpha:]]*[0-9!#$%&*@^][^[:space:]"'\\]*[^[:space:]"'\\.,;])"#, checks::not_a_placeholder),
    ("PASSWORD", r#"(?:^|[[:space:]"'])--?(?i-u:(?:[a-z]+-)*(?:password|passwd|passphrase|pass|pwd))(?:["'], *["']| +["']?|=["']?)([^[:space:]"']+)"#, checks::argument),
    ("PASSWORD", r#"--(?i-u:(?:[a-z]+-)*(?:password|passphrase))[ =]["']([^"'\n\\]{1,200})["']"#, checks::argument),
    ("PASSWORD", r#"--(?i-u:(?:[a-z]+-)*(?:password|passphrase)) +\\\n[ \t]*([^[:space:]"']+)"#, checks::argument),
    ("PASSWORD", r#"(?-u:\b)(?:mysql|mysqldump|mariadb) (?:[^\n|;&]{0,200}? )?-p["']?([^[:space:]"']+)"#, checks::argument),
    ("TOKEN", r#"(?-u:\b)(?:Set-)?Cookie["']?: *["']?[[:word:].-]+=([^\n"'\\]{8,})"#, checks::not_a_placeholder),
    ("TOKEN", r"[?&]code=([[:word:]%/+=.~-]{20,})", checks::always),
    ("TOKEN", r#"(?:^|[[:space:]"'])--(?i-u:(?:[a-z]+[-_])*(?:token|secret|apikey|key))(?:["'], *["']| +["']?|=["']?)([^[:space:]"']{6,})"#, checks::secret_argument),
    ("PASSWORD", r#"(?-u:\b)curl [^\n]{0,200}?(?:-u|--user)[ =]["']?[^[:space:]:"']*:([^[:space:]"']+)"#, checks::argument),
    ("TOKEN", concat!(
        r"(?i-u:(?:(?:^|[?&]|&amp;|%3F|%26)(?:(?:[a-z]+[-_])?(?:key|token|secret|signature|auth|jwt|hmac)|awsaccesskeyid)",
        r"|\b(?:sig|x-(?:amz|goog)-(?:signature|credential|security-token)|sharedaccess(?:key|signature)))(?:=|%3D))",
        r#"([^[:space:]&;#"'<>(),\\\[\]{}\u{2018}-\u{201f}\u{3000}-\u{303f}\u{ff01}-\u{ff65}]{3,}"#,
        r#"[^[:space:]&;#"'<>(),\\\[\]{}\u{2018}-\u{201f}\u{3000}-\u{303f}\u{ff01}-\u{ff65}.])"#,
    ), checks::parameter),
    ("API_KEY", r#"(?-u:\b)(?:[A-Z][A-Z0-9]*_)+(?:KEY|SECRET|TOKEN|PASS|PAT|CREDENTIALS?)(?:_?[0-9])?["']?\]? *[:=] *["']?([^[:space:]"'&;,\\\u{2018}-\u{201f}\u{3000}-\u{303f}\u{ff01}-\u{ff65}]{5,}[^[:space:]"'&;,\\\u{2018}-\u{201f}\u{3000}-\u{303f}\u{ff01}-\u{ff65}.])"#, checks::variable),
    ("API_KEY", r#"(?i-u:(?:[a-z0-9][_.-]key|secret|token))["']? *[:=] *["']?([[:word:].~+/-]{16,}=*)"#, checks::field),
    ("API_KEY", r#"(?i-u:(?:openai|anthropic|azure|subscription|functions|license|access|private)[_-]key)["']? *[:=] *["']?([[:word:].~+/-]{8,}=*)"#, checks::not_words),
    ("EMAIL", r"[[:word:]\u{c0}-\u{24f}\u{370}-\u{52f}](?:[[:word:].%+\u{c0}-\u{24f}\u{370}-\u{52f}-]|'[a-zA-Z])*(?:@|%40)(?:[[:alnum:]\u{c0}-\u{24f}\u{370}-\u{52f}-]+\.)+[a-zA-Z\u{370}-\u{52f}]{2,}", checks::email),
    ("IBAN", r"(?-u:\b)[a-zA-Z]{2}[0-9]{2}(?:[ -]?[[:alnum:]]{4}){2}(?:[ -]?[[:alnum:]]){3,22}", checks::iban),
    ("CARD", r"[2-6][0-9]{3}(?:[0-9]{9,15}|(?:[ .\u{a0}-][0-9]{4}){2}[ .\u{a0}-][0-9]{1,4}(?:[ -][0-9]{3})?|[ -][0-9]{6}[ -][0-9]{4,5})", checks::card),
    ("SSN", r"[0-9]{3}-[0-9]{2}-[0-9]{4}|[0-9]{3} [0-9]{2} [0-9]{4}", checks::stands_alone),
    ("SSN", r#"(?i-u:\bssn|social security)[[:alpha:] :=#"'_]{0,16}([0-9]{3}[ .-]?[0-9]{2}[ .-]?[0-9]{4})(?-u:\b)"#, checks::always),
    (IP, r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}", checks::ip_v4),
    (IP, r"[[:xdigit:]]{1,4}(?::[[:xdigit:]]{1,4}){7}|[[:xdigit:]]{1,4}(?::[[:xdigit:]]{1,4}){0,6}::(?:[[:xdigit:]]{1,4}(?::[[:xdigit:]]{1,4}){0,6})?", checks::ip_v6),
    ("PHONE", r"(?:\+[1-9]|\(\+[1-9][0-9]{0,2}\))(?:(?:[ .\u{a0}-]| ?\(|\)[ -]?)?[0-9]){7,16}", checks::phone),
    ("PHONE", r"(?:1[ .-])?(?:\([0-9]{3}\)[ -]?[0-9]{3}[ .-]?|[0-9]{3}-[0-9]{3}-|[0-9]{3}\.[0-9]{3}\.|[0-9]{3} [0-9]{3}-)[0-9]{4}", checks::stands_alone),
    ("PHONE", r"\(0[0-9]{1,4}\) ?[0-9]{3,4}[ -]?[0-9]{3,4}|0[1-9][0-9]{0,3} (?:[0-9]{3,4} [0-9]{3,4}|[0-9]{6,8})|0[1-9](?:[ .][0-9]{2}){4}", checks::national_phone),
    ("PHONE", r#"(?i-u:(?:phone|\btel|mobile|\bcell|\bcall|\bfax|whatsapp|\breach)(?:[ _]?(?:number|no|me|us|back|at|on|is))*)[ .:=#"']{1,4}(\(?[0-9](?:(?:[ .-]|\) ?)?[0-9]){6,14})"#, checks::phone),
];

/// For patterns that are part of the program.
pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a built-in pattern is valid")
}

/// The set says in one pass which patterns are worth running, and most text needs none.
static COMPILED: LazyLock<(Option<RegexSet>, Vec<Regex>)> = LazyLock::new(|| {
    let patterns = || BUILT_IN.iter().map(|(_, pattern, _)| pattern);
    (
        RegexSetBuilder::new(patterns())
            .dfa_size_limit(32 << 20)
            .build()
            .ok(),
        patterns().map(|pattern| regex(pattern)).collect(),
    )
});

pub(super) struct Detectors {
    own: Vec<(String, Regex)>,
}

impl Detectors {
    pub(super) fn new(patterns: &BTreeMap<String, String>) -> Result<Self, String> {
        if patterns.len() > MAX_PATTERNS {
            return Err(format!(
                "a project may have up to {MAX_PATTERNS} patterns; join some with `|`"
            ));
        }
        let own = patterns.iter().map(|(name, pattern)| {
            if name.is_empty()
                || name.len() > 40
                || !name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
            {
                return Err(format!(
                    "`{name}` cannot name a pattern: use up to 40 letters, digits, `_` and `-`"
                ));
            }
            match RegexBuilder::new(pattern)
                .size_limit(MAX_PATTERN_BYTES)
                .build()
            {
                Ok(regex) if regex.is_match("") => Err(format!(
                    "the pattern `{name}` matches empty text; use `+` in place of `*`"
                )),
                Ok(regex) => Ok((name.to_uppercase(), regex)),
                Err(error) => Err(format!("the pattern `{name}` cannot be used: {error}")),
            }
        });
        Ok(Self {
            own: own.collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let own = self.own.iter().map(|(name, _)| name.as_str());
        own.chain(BUILT_IN.iter().map(|(name, ..)| *name))
    }

    /// Each secret with the name of its placeholder. They may overlap.
    pub(super) fn find(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let mut found = Vec::new();
        let (set, regexes) = &*COMPILED;
        let worth_running = set.as_ref().map(|set| set.matches(text));
        for (number, ((kind, _, check), regex)) in BUILT_IN.iter().zip(regexes).enumerate() {
            if worth_running
                .as_ref()
                .is_none_or(|matches| matches.matched(number))
            {
                found.extend(secrets(text, regex, *check).map(|range| (range, *kind)));
            }
        }
        for (name, regex) in &self.own {
            found.extend(
                regex
                    .find_iter(text)
                    .flat_map(|secret| within_strings(text, secret.range()))
                    .map(|range| (range, name.as_str())),
            );
        }
        found
    }
}

fn secrets(
    text: &str,
    regex: &Regex,
    check: fn(&Candidate) -> Option<usize>,
) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let range = match regex.captures_len() {
                1 => regex.find_at(text, at)?.range(),
                _ => regex.captures_at(text, at)?.get(1)?.range(),
            };
            let candidate = Candidate::new(text, range.clone());
            if let Some(length) = check(&candidate).filter(|_| !candidate.is_in_media()) {
                at = range.start + length;
                return Some(range.start..at);
            }
            let first_word = text[range.start..]
                .bytes()
                .take_while(u8::is_ascii_alphanumeric)
                .count()
                .max(1);
            at = if range.len() > SEARCHED_AGAIN {
                range.end
            } else {
                text.ceil_char_boundary(range.start + first_word)
            };
        }
    })
}

/// In JSON, a project's pattern may run on over quotation marks. Those stay, and so does the
/// punctuation between them.
fn within_strings(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    if !tellwhy_model::json::looks_structured(text) {
        return vec![range];
    }
    let mut start = range.start;
    let parts = text[range].split('"').map(|part| {
        start += part.len() + 1;
        (part, start - 1 - part.len()..start - 1)
    });
    let is_syntax = |part: &str| {
        part.trim_start()
            .starts_with([':', ',', '}', ']', '{', '['])
            || part.trim().is_empty()
    };
    parts
        .filter(|(part, _)| !is_syntax(part))
        .map(|(_, range)| range)
        .collect()
}
