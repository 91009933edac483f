//! The form of each answer and of each tool's result. They are no scores: a diagnosis looks for shifts in them.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;
use tellwhy_model::{
    AnswerFormat, AnswerShape, Block, BlockKind, ResultShape, Source, Span, SpanKind, Trace,
};
use whichlang::Lang;

use super::Answer;
use crate::Texts;

/// A language is told from this much of an answer, if it has that many bytes of letters.
const LANGUAGE_BYTES: usize = 400;
const MIN_LETTERS: usize = 30;
/// A longer result has content, unless it begins as an error.
const SHORT_RESULT: usize = 4000;
/// The fields in which a result has its payload.
const PAYLOAD: &[&str] = &[
    "results",
    "result",
    "items",
    "data",
    "hits",
    "documents",
    "matches",
    "rows",
    "records",
    "output",
    "content",
    "text",
    "kwargs",
];

pub(super) fn of_answer(answer: &Answer) -> AnswerShape {
    let lines = || answer.text.lines().map(str::trim_start);
    let is_item = |line: &&str| {
        let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let marks: &[&str] = if rest.len() < line.len() {
            &[". ", ") "]
        } else {
            &["- ", "* ", "• "]
        };
        marks.iter().any(|mark| rest.starts_with(mark))
    };
    let format = match () {
        () if answer.json.is_some() => AnswerFormat::Json,
        () if lines().any(|line| line.starts_with("```")) => AnswerFormat::Code,
        () if lines().filter(|line| line.starts_with('|')).count() >= 3 => AnswerFormat::Table,
        () if lines().filter(is_item).count() >= 2 => AnswerFormat::List,
        () => AnswerFormat::Prose,
    };
    let opening = &answer.prose[..answer.prose.floor_char_boundary(LANGUAGE_BYTES)];
    let letters: usize = opening
        .chars()
        .filter(|letter| letter.is_alphabetic())
        .map(char::len_utf8)
        .sum();
    let language = (letters >= MIN_LETTERS && format != AnswerFormat::Code)
        .then(|| name_of(whichlang::detect_language(opening)).to_owned());
    AnswerShape { format, language }
}

fn name_of(language: Lang) -> &'static str {
    match language {
        Lang::Ara => "Arabic",
        Lang::Cmn => "Chinese",
        Lang::Deu => "German",
        Lang::Eng => "English",
        Lang::Fra => "French",
        Lang::Hin => "Hindi",
        Lang::Ita => "Italian",
        Lang::Jpn => "Japanese",
        Lang::Kor => "Korean",
        Lang::Nld => "Dutch",
        Lang::Por => "Portuguese",
        Lang::Rus => "Russian",
        Lang::Spa => "Spanish",
        Lang::Swe => "Swedish",
        Lang::Tur => "Turkish",
        Lang::Vie => "Vietnamese",
    }
}

/// From the tools' own spans where those have results, and else from what the model was sent next.
pub(super) fn mark_tool_results(trace: &mut Trace, texts: Texts) {
    let has_result =
        |span: &Span| span.kind == SpanKind::Tool && (span.error || !span.output.is_empty());
    let run: foldhash::HashSet<String> = trace
        .spans
        .iter()
        .filter(|span| has_result(span))
        .map(|span| span.actor_name().to_owned())
        .collect();
    for span in &mut trace.spans {
        if has_result(span) {
            let shape = if span.error {
                ResultShape::Error
            } else {
                of_blocks(&span.output, texts)
            };
            span.tool_results = vec![(span.actor_name().to_owned(), shape)];
        } else if span.kind == SpanKind::Llm {
            span.tool_results = in_prompt(&span.input, texts);
            span.tool_results.retain(|(name, _)| !run.contains(name));
        }
    }
}

/// The results that follow the model's last step.
fn in_prompt(input: &[Block], texts: Texts) -> Vec<(String, ResultShape)> {
    let (earlier, latest) = input.split_at(
        input
            .iter()
            .rposition(|block| block.role == "assistant")
            .map_or(0, |at| at + 1),
    );
    let results =
        latest.chunk_by(|a, b| (a.message, a.tool_call_id) == (b.message, b.tool_call_id));
    let each = results
        .filter(|result| result[0].source == Source::Tool)
        .filter_map(|result| {
            let is_its_call = |call: &&Block| {
                call.kind == BlockKind::ToolCall
                    && (result[0].tool_call_id.is_none()
                        || call.tool_call_id == result[0].tool_call_id)
            };
            let name = result[0]
                .name
                .as_ref()
                .or_else(|| earlier.iter().rev().find(is_its_call)?.name.as_ref())?;
            Some((name.clone(), of_blocks(result, texts)))
        });
    each.collect()
}

fn of_blocks(result: &[Block], texts: Texts) -> ResultShape {
    match result
        .first()
        .filter(|first| !first.kind.is_media())
        .map(|first| of_text(texts(first.text.piece)))
    {
        Some(ResultShape::Empty) if result.len() > 1 => ResultShape::Content,
        shape => shape.unwrap_or_default(),
    }
}

fn of_text(text: &str) -> ResultShape {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?i-u)^(?:\{\s*'error'\s*:\s*['{]|<(?:!doctype|html)[ -~\s]{0,300}<(?:title|h1)>\s*(?:error )?[45]\d\d|\w*(?:error|exception)(?:\s*[:(]| executing| occurred| calling|$)|traceback \(|an error occurred|failed to |http [45]\d\d|[45]\d\d [a-z ]*(?:error|unavailable|forbidden|unauthorized|requests|gateway))"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    static NOTHING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)^(?:|none|null|no (?:[a-z]+ ){0,3}(?:results?|found|matches)(?: [a-z ]*)?|not found|nothing found)\.?$").expect("the pattern is valid")
    });
    let text = text.trim();
    let json = Some(text)
        .filter(|text| text.len() <= SHORT_RESULT && text.starts_with(['{', '[', '"']))
        .and_then(|text| {
            // Python's `str` of a dict will do, as long as its strings have no quotes in them.
            let from_python = || {
                text.replace('\'', "\"")
                    .replace("None", "null")
                    .replace("True", "true")
                    .replace("False", "false")
            };
            serde_json::from_str(text)
                .or_else(|_| serde_json::from_str(&from_python()))
                .ok()
        });
    match json {
        Some(json) => of_json(&json),
        None if ERROR.is_match(text) => ResultShape::Error,
        None if NOTHING.is_match(text) => ResultShape::Empty,
        None => ResultShape::Content,
    }
}

fn of_json(json: &Json) -> ResultShape {
    match json {
        Json::Null => ResultShape::Empty,
        Json::String(text) => of_text(text),
        Json::Array(items) if items.len() <= 1 => items.first().map_or(ResultShape::Empty, of_json),
        Json::Object(fields) => {
            let is_set = |name: &&str| {
                fields.get(*name).is_some_and(|value| {
                    *value != false && *value != 0 && of_json(value) != ResultShape::Empty
                })
            };
            let is_error = [
                "error",
                "errors",
                "error_message",
                "exception",
                "isError",
                "is_error",
            ]
            .iter()
            .any(is_set)
                || fields
                    .get("error")
                    .and_then(Json::as_str)
                    .is_some_and(|message| {
                        !["", "none", "null"].contains(&message.to_lowercase().as_str())
                    })
                || ["ok", "success"].iter().any(|name| json[name] == false)
                || json["status"]
                    .as_str()
                    .is_some_and(|status| status.eq_ignore_ascii_case("error"))
                || ["status", "status_code", "statusCode"].iter().any(|name| {
                    json[name]
                        .as_u64()
                        .is_some_and(|code| (400..600).contains(&code))
                });
            match PAYLOAD.iter().find_map(|name| fields.get(*name)) {
                _ if is_error => ResultShape::Error,
                Some(payload) => of_json(payload),
                None if fields
                    .values()
                    .all(|value| of_json(value) == ResultShape::Empty) =>
                {
                    ResultShape::Empty
                }
                None => ResultShape::Content,
            }
        }
        _ => ResultShape::Content,
    }
}
