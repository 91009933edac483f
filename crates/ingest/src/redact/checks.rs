//! Whether a candidate is a secret, and not a date, a version, a price, an order number or a part
//! of an id. Each check gives the length of the secret, which may be less than the candidate's.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

/// Each country's length of an IBAN.
const IBANS: &str = "AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DK18 DO28 EE20 EG29 ES24 \
    FI18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32 LI21 LT20 LU20 \
    LV21 LY25 MC27 MD24 ME22 MK19 MR27 MT31 MU30 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24 RS22 RU33 SA24 SC31 SD18 SE24 \
    SI19 SK24 SM27 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20";

pub(super) struct Candidate<'a> {
    before: &'a str,
    found: &'a str,
    /// The candidate and all that follows it.
    onwards: &'a str,
}

impl<'a> Candidate<'a> {
    pub(super) fn new(text: &'a str, range: Range<usize>) -> Self {
        Self {
            before: &text[..range.start],
            onwards: &text[range.start..],
            found: &text[range],
        }
    }

    /// In a long run of base64, anything may turn up by chance.
    pub(super) fn is_in_media(&self) -> bool {
        const RUN: usize = 200;
        let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
        let around = self
            .before
            .bytes()
            .rev()
            .take(RUN)
            .take_while(is_base64)
            .count()
            + self.onwards[self.found.len()..]
                .bytes()
                .take(RUN)
                .take_while(is_base64)
                .count();
        around >= RUN && self.found.bytes().all(|byte| is_base64(&byte))
    }

    /// Its first `length` bytes are no part of a longer word or number, whose parts one of `joints`
    /// would join.
    fn is_apart(&self, length: usize, joints: &[u8]) -> bool {
        let goes_on =
            |outwards: &mut dyn Iterator<Item = u8>| match [outwards.next(), outwards.next()] {
                [Some(next), _] if next.is_ascii_alphanumeric() => true,
                [Some(joint), Some(next)] => joints.contains(&joint) && next.is_ascii_digit(),
                _ => false,
            };
        // In a URL, `%20` ends in a digit.
        let follows_escape = self.before.bytes().nth_back(2) == Some(b'%');
        (follows_escape || !goes_on(&mut self.before.bytes().rev()))
            && !goes_on(&mut self.onwards[length..].bytes())
    }

    /// The last words before it, in lower case.
    fn lead(&self) -> String {
        self.before[self
            .before
            .ceil_char_boundary(self.before.len().saturating_sub(24))..]
            .to_ascii_lowercase()
    }

    fn follows(&self, words: &[&str]) -> bool {
        let lead = self.lead();
        let lead = lead.trim_end_matches(|character: char| {
            !character.is_ascii_alphabetic() && !character.is_ascii_digit()
        });
        let lead = [" is", "number", "no", "id"]
            .iter()
            .fold(lead, |lead, filler| {
                lead.strip_suffix(filler)
                    .unwrap_or(lead)
                    .trim_end_matches([' ', '_'])
            });
        words.iter().any(|word| lead.ends_with(word))
    }

    /// Whether the name before it is one such as `cache_key` or `page_token`.
    fn names_no_secret(&self) -> bool {
        const HARMLESS: [&str; 18] = [
            "primary",
            "foreign",
            "sort",
            "partition",
            "cache",
            "idempotency",
            "public",
            "object",
            "s3",
            "row",
            "routing",
            "prompt",
            "crew",
            "task",
            "agent",
            "page",
            "next",
            "continuation",
        ];
        let words = tellwhy_model::words_of(
            &self.before[self
                .before
                .ceil_char_boundary(self.before.len().saturating_sub(40))..],
        );
        let name = words
            .iter()
            .rposition(|word| word == "key" || word == "token")
            .filter(|at| at + 1 == words.len());
        name.and_then(|at| words.get(at.checked_sub(1)?))
            .is_some_and(|word| HARMLESS.contains(&word.as_str()))
    }

    fn is_in_uuid(&self) -> bool {
        let in_id = |byte: &u8| byte.is_ascii_hexdigit() || *byte == b'-';
        let run = |bytes: &mut dyn Iterator<Item = u8>| bytes.take(36).take_while(in_id).count();
        self.found.bytes().all(|byte| in_id(&byte))
            && run(&mut self.before.bytes().rev()) + run(&mut self.onwards.bytes()) >= 36
    }

    /// The lengths at which a group of it ends, the longest first.
    fn ends(&self) -> impl Iterator<Item = usize> {
        let bytes = self.found.as_bytes();
        (1..=bytes.len()).rev().filter(|end| {
            bytes[end - 1].is_ascii_alphanumeric()
                && !bytes.get(*end).is_some_and(u8::is_ascii_alphanumeric)
        })
    }
}

fn digits(text: &str) -> Vec<u32> {
    text.chars()
        .filter_map(|character| character.to_digit(10))
        .collect()
}

pub(super) fn always(candidate: &Candidate) -> Option<usize> {
    Some(candidate.found.len())
}

pub(super) fn not_a_placeholder(candidate: &Candidate) -> Option<usize> {
    always(candidate).filter(|_| {
        !candidate.found.starts_with(['[', '{', '<']) && !candidate.found.starts_with("${")
    })
}

/// A key has a digit, or a run longer than a word. `bearer instruments` has neither.
pub(super) fn not_words(candidate: &Candidate) -> Option<usize> {
    let key = candidate.found.trim_end_matches('.');
    let is_random = key.bytes().any(|byte| byte.is_ascii_digit())
        || key.split(['-', '_', '.']).any(|word| word.len() >= 16);
    is_random.then_some(key.len())
}

/// What follows a flag such as `--password`, unless that is another flag or the rest of a sentence
/// about it.
pub(super) fn argument(candidate: &Candidate) -> Option<usize> {
    const PROSE: [&str; 14] = [
        "flag",
        "option",
        "argument",
        "parameter",
        "switch",
        "is",
        "to",
        "and",
        "or",
        "with",
        "for",
        "in",
        "on",
        "when",
    ];
    let word = candidate.found.trim_end_matches(['.', ',']);
    not_a_placeholder(candidate).filter(|_| !word.starts_with(['-', '$']) && !PROSE.contains(&word))
}

/// After `--key` or `--token` may also come a file, or the name of a column.
pub(super) fn secret_argument(candidate: &Candidate) -> Option<usize> {
    let is_file =
        candidate.found.starts_with(['/', '.', '~', '@']) || candidate.found.ends_with(".pem");
    argument(candidate)
        .filter(|_| !is_file && !is_a_word(candidate.found) && !candidate.names_no_secret())
}

/// A parameter of a URL. The full stop after it ends the sentence.
pub(super) fn parameter(candidate: &Candidate) -> Option<usize> {
    let value = candidate.found.trim_end_matches('.');
    (!is_a_word(value) && !value.starts_with('$') && !candidate.names_no_secret())
        .then_some(value.len())
}

/// An environment variable such as `AZURE_OPENAI_KEY`. Code that reads one holds no secret.
pub(super) fn variable(candidate: &Candidate) -> Option<usize> {
    let is_code = candidate.found.starts_with('$')
        || candidate.found.contains(['(', '['])
        || candidate.found.contains(".env.");
    not_a_placeholder(candidate)
        .filter(|_| !is_code && !is_a_word(candidate.found) && !candidate.names_no_secret())
}

/// A field whose name ends in `key`, `secret` or `token`. Many such are no secret, so its value
/// must look random.
pub(super) fn field(candidate: &Candidate) -> Option<usize> {
    let is_random =
        |run: &str| run.len() >= 12 && run.contains(|character: char| character.is_ascii_digit());
    let key = candidate.found.trim_end_matches('.');
    (key.split(['-', '_', '.', '/']).any(is_random)
        && !candidate.is_in_uuid()
        && !candidate.names_no_secret())
    .then_some(key.len())
}

/// As in `?key=name` or `MAX_TOKEN=128000`.
fn is_a_word(value: &str) -> bool {
    let is_lower_case = value
        .split('_')
        .all(|word| word.len() <= 8 && word.bytes().all(|byte| byte.is_ascii_lowercase()));
    (is_lower_case && value.len() <= 12)
        || (value.len() <= 7 && value.bytes().all(|byte| byte.is_ascii_digit()))
}

pub(super) fn basic_credentials(candidate: &Candidate) -> Option<usize> {
    let decoded = BASE64_STANDARD.decode(candidate.found).ok()?;
    always(candidate)
        .filter(|_| str::from_utf8(&decoded).is_ok_and(|credentials| credentials.contains(':')))
}

pub(super) fn email(candidate: &Candidate) -> Option<usize> {
    let ending = candidate.found.rsplit('.').next()?.to_ascii_lowercase();
    always(candidate).filter(|_| {
        ![
            "png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "json", "tgz",
        ]
        .contains(&ending.as_str())
    })
}

pub(super) fn iban(candidate: &Candidate) -> Option<usize> {
    let country = candidate.found[..2].to_ascii_uppercase();
    let count: usize = IBANS
        .split_whitespace()
        .find_map(|entry| entry.strip_prefix(&country))?
        .parse()
        .ok()?;
    let mut characters = candidate
        .found
        .char_indices()
        .filter(|(_, character)| character.is_ascii_alphanumeric());
    let length = characters.nth(count - 1)?.0 + 1;
    let (head, account) = candidate.found[..length].split_at(4);
    let values = account
        .chars()
        .chain(head.chars())
        .filter_map(|character| character.to_digit(36));
    let remainder = values.fold(0, |remainder, value| {
        (remainder * if value < 10 { 10 } else { 100 } + value) % 97
    });
    // The countries whose codes are hex digits have no lower-case hex in their accounts, and ids
    // do.
    let is_hex_id = account
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        && account.bytes().any(|byte| byte.is_ascii_lowercase());
    (remainder == 1 && !is_hex_id && candidate.is_apart(length, b"") && !candidate.is_in_uuid())
        .then_some(length)
}

pub(super) fn card(candidate: &Candidate) -> Option<usize> {
    let is_card = |length: &usize| {
        let digits = digits(&candidate.found[..*length]);
        let is_issued = matches!(
            (digits.len(), &digits[..]),
            (13 | 16 | 19, [4, ..])
                | (15, [3, 4 | 7, ..])
                | (16, [2, 2..=7, ..])
                | (14..=19, [3, 0 | 5 | 6 | 8 | 9, ..])
                | (16..=19, [5 | 6, ..])
        );
        let luhn = digits.iter().rev().enumerate().map(|(place, digit)| {
            if place % 2 == 1 {
                digit * 2 % 10 + digit / 5
            } else {
                *digit
            }
        });
        is_issued && luhn.sum::<u32>() % 10 == 0 && candidate.is_apart(*length, b".")
    };
    candidate
        .ends()
        .find(is_card)
        .filter(|_| !candidate.is_in_uuid())
}

pub(super) fn stands_alone(candidate: &Candidate) -> Option<usize> {
    let is_order = candidate.follows(&[
        "order", "ord", "invoice", "inv", "sku", "ticket", "isbn", "version",
    ]);
    let goes_on = candidate.found.contains(' ')
        && !candidate.found.contains(['(', '-'])
        && !candidate.is_apart(candidate.found.len(), b" ");
    always(candidate).filter(|length| candidate.is_apart(*length, b".-") && !is_order && !goes_on)
}

pub(super) fn ip_v4(candidate: &Candidate) -> Option<usize> {
    let address: Ipv4Addr = candidate.found.parse().ok()?;
    let lead = candidate.lead();
    // As in `Chrome/120.0.0.0` or `torch==2.1.0.1`.
    let follows_product = lead.ends_with("==")
        || lead.ends_with(">=")
        || (candidate.found.ends_with(".0") && lead.ends_with('/') && !lead.ends_with("//"));
    let is_version = follows_product
        || candidate.follows(&[
            "version", "release", "build", "firmware", "section", " v", " ver",
        ]);
    // These two name nobody.
    let is_local = address.is_loopback() || address.is_unspecified();
    always(candidate).filter(|length| candidate.is_apart(*length, b".") && !is_version && !is_local)
}

pub(super) fn ip_v6(candidate: &Candidate) -> Option<usize> {
    candidate.found.parse::<Ipv6Addr>().ok()?;
    // `items[1::2]` and `Abc::Def` are code.
    let first = candidate.found.split(':').next()?;
    let is_routed = first.len() == 4
        && (first.starts_with(['2', '3'])
            || (first.starts_with(['f', 'F'])
                && first.contains(|character: char| character.is_ascii_digit())));
    let is_likely = is_routed
        || candidate
            .found
            .split(':')
            .filter(|group| !group.is_empty())
            .count()
            >= 4;
    always(candidate).filter(|length| is_likely && candidate.is_apart(*length, b""))
}

pub(super) fn phone(candidate: &Candidate) -> Option<usize> {
    let is_number = |length: &usize| {
        let number = &candidate.found[..*length];
        let groups: Vec<usize> = number
            .split(|character: char| !character.is_ascii_digit())
            .map(str::len)
            .filter(|length| *length > 0)
            .collect();
        let is_date = !number.starts_with('+') && matches!(groups[..], [4, 2, 2, ..] | [2, 2, 4]);
        let is_decimal = groups.len() == 2 && number.contains('.');
        let most = if number.starts_with("+1") { 11 } else { 15 };
        (7..=most).contains(&digits(number).len())
            && !is_date
            && !is_decimal
            && candidate.is_apart(*length, b"")
    };
    candidate.ends().find(is_number)
}

pub(super) fn national_phone(candidate: &Candidate) -> Option<usize> {
    stands_alone(candidate).filter(|_| {
        (10..=12).contains(&digits(candidate.found).len())
            && !candidate.before.ends_with([':', '/', ','])
    })
}
