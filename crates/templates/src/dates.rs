//! Finds where a prompt says what day or time it is. Other dates are words like any, and may be edited.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tellwhy_model::Time;

const DAY: i64 = 86_400_000_000_000;
const MONTHS: &str = "jan|feb|mar|apr|ma[iyg]|jun|jul|aug|sep|o[ck]t|nov|de[czs]|ene|abr|ago|dic|fév|avr|juin|juil|août|déc|mär|\
    fev|set|out|gen|giu|lug|ott|янв|фев|мар|апр|ма[йя]|июн|июл|авг|сен|окт|ноя|дек";
const WEEKDAYS: &str = "(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|\
    lunes|martes|miércoles|jueves|viernes|sábado|domingo|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|\
    (?:segunda|terça|quarta|quinta|sexta)-feira|星期[一二三四五六日天]|周[一二三四五六日]|[月火水木金土日]曜日";
/// After these words, a date is today's whatever the span's clock says.
const CUES: &str = "today|now|it is|it's|as of|date|day|month|time|timestamp|heute|datum|uhrzeit|hoy|fecha|hora|aujourd'hui|\
    nous sommes|heure|hoje|oggi|сегодня|今天|今日|现在|日期|时间|日付|오늘은";

static DATES: LazyLock<Regex> = LazyLock::new(|| {
    let month = format!("(?:{MONTHS})[a-zéûçа-я]{{0,6}}\\.?");
    let day = r"[0-9]{1,2}(?:st|nd|rd|th|er|\.)?";
    let year = "20[0-9][0-9]";
    let time = r"[0-9]{1,2}:[0-9][0-9](?::[0-9][0-9](?:\.[0-9]+)?)?(?:Z|[+-][0-9:]{4,5}| ?[ap]m)?";
    let day_and_month = format!("(?:{day} (?:de |of )?{month}|{month} {{1,2}}{day})");
    let forms = [
        format!("{year}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}"),
        "[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:20)?[0-9][0-9]".to_owned(),
        format!("{day_and_month},? (?:de |{time} )?{year}"),
        format!("{year} ?[年년] ?[0-9]{{1,2}} ?[月월] ?[0-9]{{1,2}} ?[日일]"),
    ];
    let before =
        format!("(?:(?:{WEEKDAYS}|mon|tue|wed|thu|fri|sat|sun),? )?(?:the |der |den |le |el )?");
    let after = format!(
        "(?:(?:T|,? | at ){time})?(?:(?:, | |，)?(?:{WEEKDAYS})| ?[(（](?:{WEEKDAYS})[)）])?"
    );
    let whole = format!("{before}(?:{}){after}", forms.join("|"));
    let partial = format!(
        "(?:{WEEKDAYS})(?:,? (?:the )?{day_and_month})?(?:,? {time})?|{day_and_month}|{month} {year}|{time}"
    );
    let pattern = format!(
        "(?i)(?:{CUES})(?: is| ist| es| est| é| è|是|は)?[:：]? ?(?<cued>{whole}|{partial})|(?<other>{whole})"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

pub(crate) fn of_the_day(text: &str, sent: Time) -> impl Iterator<Item = Range<usize>> {
    DATES.captures_iter(text).filter_map(move |found| {
        let date = found.name("cued").or(found
            .name("other")
            .filter(|date| is_about(date.as_str(), sent)))?;
        // The full stop after "May 3" ends its sentence.
        Some(date.start()..date.start() + date.as_str().trim_end_matches('.').len())
    })
}

/// Whether it has the numbers of that day in some time zone. A month in words is taken on trust.
fn is_about(date: &str, sent: Time) -> bool {
    let numbers = |text: &str| {
        text.split(|digit: char| !digit.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok())
            .collect::<Vec<u64>>()
    };
    let written = numbers(date);
    let has_words = date.chars().filter(|letter| letter.is_alphabetic()).count() > 3;
    [-DAY, 0, DAY].into_iter().any(|offset| {
        let [year, month, day] = numbers(
            &Time(sent.0.saturating_add(offset))
                .timestamp()
                .strftime("%Y %m %d")
                .to_string(),
        )[..] else {
            return false;
        };
        written.contains(&day)
            && (has_words || written.contains(&month))
            && (written.contains(&year) || written.contains(&(year % 100)))
    })
}
