//! How an answer is scored.

use regex::RegexBuilder;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tellwhy_model::canonical::canonical;
use tellwhy_model::{did_you_mean, json};
use tellwhy_quality::Rubric;
use tellwhy_replay::ANSWER_SIGNALS;

const MATCHES: [&str; 5] = ["exact", "contains", "regex", "json", "pairwise"];
const MAX_PATTERN_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluator {
    /// That of its scores.
    pub name: String,
    pub method: Method,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Method {
    /// The answer is the expected one, but for whitespace.
    Exact,
    /// These two look for the given text or pattern, or else for the expected answer.
    Contains(Option<String>),
    Regex(Option<String>),
    /// The answer is the expected JSON, in any order of keys.
    Json,
    Signal(String),
    /// By its id, and the model that judges.
    Rubric(String, String),
    /// The judge holds the answer against another experiment's. By that one's id, and the model that judges.
    Pairwise(String, String),
}

impl Evaluator {
    /// `written` is `METHOD`, `METHOD:ARGUMENT`, or either after `NAME=`. `judge` is empty if there is none.
    pub fn parse(written: &str, rubrics: &[&Rubric], judge: &str) -> Result<Self, String> {
        let (head, argument) = match written.split_once(':') {
            Some((head, argument)) => (head, Some(argument.to_owned())),
            None => (written, None),
        };
        let (name, method) = head.split_once('=').unwrap_or((head, head));
        let [name, method] = [name, method].map(str::trim);
        if !(1..=64).contains(&name.len()) || name.contains(char::is_control) {
            return Err("a score's name has from 1 to 64 bytes".into());
        }
        let judge = || match judge {
            "" => Err(format!(
                "`{method}` needs a judge; set judge.model, and judge.url or judge.key"
            )),
            _ => Ok(judge.to_owned()),
        };
        let rubric = rubrics.iter().find(|rubric| rubric.name == method);
        let method = match (method, argument, rubric) {
            ("exact", None, _) => Method::Exact,
            ("json", None, _) => Method::Json,
            ("contains" | "regex", Some(text), _) if text.trim().is_empty() => {
                return Err(format!(
                    "`{method}:` has nothing after its colon, and would match every answer"
                ));
            }
            ("contains", text, _) => Method::Contains(text),
            ("regex", pattern, _) => {
                pattern
                    .as_deref()
                    .map(|pattern| matches(pattern, ""))
                    .transpose()?;
                Method::Regex(pattern)
            }
            ("pairwise", Some(other), _) => Method::Pairwise(other, judge()?),
            ("pairwise", None, _) => {
                return Err(
                    "write pairwise:EXPERIMENT, with the experiment to hold the answers against"
                        .into(),
                );
            }
            (_, None, Some(rubric)) => Method::Rubric(rubric.id.clone(), judge()?),
            (signal, None, _) if ANSWER_SIGNALS.contains(&signal) => {
                Method::Signal(signal.to_owned())
            }
            (_, Some(_), _) => {
                return Err("only contains, regex and pairwise take anything after a colon".into());
            }
            _ => {
                let rubrics = rubrics.iter().map(|rubric| rubric.name.as_str());
                let known: Vec<_> = MATCHES
                    .into_iter()
                    .chain(rubrics)
                    .chain(ANSWER_SIGNALS.iter().copied())
                    .collect();
                return Err(format!(
                    "there is no score `{method}`; {}",
                    did_you_mean(method, &known)
                ));
            }
        };
        Ok(Self {
            name: name.to_owned(),
            method,
        })
    }

    /// Two experiments' scores of one name are compared only if this is the same. `hash` hides a pattern.
    pub fn version(&self, hash: impl Fn(&str) -> String) -> String {
        match &self.method {
            Method::Exact => "exact".into(),
            Method::Json => "json".into(),
            Method::Contains(None) => "contains".into(),
            Method::Regex(None) => "regex".into(),
            Method::Contains(Some(text)) => format!("contains {}", hash(text)),
            Method::Regex(Some(pattern)) => format!("regex {}", hash(pattern)),
            Method::Signal(name) => format!("signal {name}"),
            Method::Rubric(id, judge) => format!("{id} by {judge}"),
            Method::Pairwise(other, judge) => format!("{}{other} by {judge}", Self::PAIRWISE),
        }
    }

    /// How the version of a pairwise score begins. The other experiment's id follows.
    pub const PAIRWISE: &str = "against ";

    /// How many calls to the judge one answer takes.
    pub fn calls(&self) -> u64 {
        match self.method {
            Method::Rubric(..) => 1,
            Method::Pairwise(..) => 2,
            _ => 0,
        }
    }

    /// 1 or 0, for a method that needs only the two answers. The error says why it gives no score.
    pub fn matched(
        &self,
        answer: &str,
        expected: &Json,
        is_redacted: impl Fn(&str) -> bool,
    ) -> Option<Result<f64, String>> {
        let written = |given: &Option<String>| match (given, expected) {
            (Some(given), _) => Ok(given.clone()),
            (None, Json::Null) => Err("the item has no expected answer".to_owned()),
            (None, Json::String(text))
                if text.trim().is_empty() && self.method != Method::Exact =>
            {
                Err("the item's expected answer is empty".to_owned())
            }
            (None, expected) => Ok(json::into_text(expected.clone())),
        };
        // Any address would pass for the right one, since both are `[EMAIL]` by now.
        let wanted = |given: &Option<String>| match written(given)? {
            text if is_redacted(&text) => Err(
                "what it looks for is redacted, so a right answer cannot be told from a wrong one"
                    .to_owned(),
            ),
            text => Ok(text),
        };
        let is_match = match &self.method {
            Method::Exact => {
                wanted(&None).map(|expected| canonical(&expected) == canonical(answer))
            }
            Method::Contains(text) => wanted(text).map(|text| {
                canonical(answer)
                    .to_lowercase()
                    .contains(&canonical(&text).to_lowercase())
            }),
            Method::Regex(pattern) => {
                wanted(pattern).and_then(|pattern| matches(&pattern, answer.trim()))
            }
            Method::Json => wanted(&None).and_then(|expected| {
                let expected =
                    json_in(&expected).ok_or("the item's expected answer is not JSON")?;
                Ok(json_in(answer) == Some(expected))
            }),
            Method::Signal(_) | Method::Rubric(..) | Method::Pairwise(..) => return None,
        };
        Some(is_match.map(f64::from))
    }
}

fn matches(pattern: &str, answer: &str) -> Result<bool, String> {
    let regex = RegexBuilder::new(pattern)
        .size_limit(MAX_PATTERN_BYTES)
        .build();
    let regex = regex.map_err(
        |_| "the pattern is not a regular expression, or looks behind or ahead, or is too large",
    )?;
    Ok(regex.is_match(answer))
}

/// In a form that is the same for equal values. Models often put JSON in a code fence.
fn json_in(text: &str) -> Option<String> {
    let text = text.trim();
    let fenced = text
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    let value: Json =
        serde_json::from_str(fenced.map_or(text, |inside| inside.trim_start_matches("json")))
            .ok()?;
    Some(canonical(&Json::from(vec![value]).to_string()).into_owned())
}
