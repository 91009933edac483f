//! Shifts in what the model answers, and in the tools that it chooses. They are neither better nor worse, and tell
//! what a fall in a score or in cost looks like.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tellwhy_model::{AnswerFacts, Facts, ResultShape, TraceId};
use utoipa::ToSchema;

use crate::matching::Questions;
use crate::metrics::{Family, Metric, series};
use crate::movement::{Status, Tested};
use crate::statistics::{Point, Series};
use crate::unit::percent;
use crate::{Rules, Sample, Unit};

/// A shift is reported if it is this large, as a share of the traces or of the length, and this sure.
const LEAST_SHARE: f64 = 0.1;
const LEAST_LENGTH: f64 = 0.25;
const LEVEL: f64 = 0.001;
/// Of each aspect, the commonest values are compared.
const MOST_VALUES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Length,
    Format,
    Language,
    FinishReason,
    CommonAnswer,
    PromptLength,
    ToolChoice,
    ToolErrors,
    EmptyToolResults,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BehaviourShift {
    pub aspect: Aspect,
    /// The format, the language, the finish reason, the tool, or the answer's hash.
    pub value: String,
    /// Mean tokens for a length, and else shares.
    pub baseline: f64,
    pub candidate: f64,
    pub summary: String,
    /// For a common answer, a trace that has it.
    pub example: Option<ShownAnswer>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownAnswer {
    pub trace_id: TraceId,
    pub scores: BTreeMap<String, f64>,
    /// Their beginnings. They are added when the diagnosis is read, if the reader may see them then.
    pub question: Option<String>,
    pub answer: Option<String>,
}

/// A usual answer of each cohort.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AnswerPair {
    pub baseline: ShownAnswer,
    pub candidate: ShownAnswer,
    pub same_question: bool,
}

impl Aspect {
    pub fn is_of_answers(self) -> bool {
        !matches!(
            self,
            Self::PromptLength | Self::ToolChoice | Self::ToolErrors | Self::EmptyToolResults
        )
    }

    fn name(self) -> &'static str {
        match self {
            Self::Length => "answer_length",
            Self::Format => "answer_format",
            Self::Language => "answer_language",
            Self::FinishReason => "finish_reason",
            Self::CommonAnswer => "common_answers",
            Self::PromptLength => "prompt_length",
            Self::ToolChoice => "tool_choice",
            Self::ToolErrors => "tool_errors",
            Self::EmptyToolResults => "empty_tool_results",
        }
    }
}

/// What is compared, and for each metric its aspect and value.
pub(crate) fn metrics(sample: &Sample, rules: &Rules) -> (Vec<Metric>, Vec<(Aspect, String)>) {
    let mut all = (Vec::new(), Vec::new());
    let mut add = |aspect: Aspect, value: String, unit, series: Series| {
        let tolerance = if unit == Unit::Tokens {
            LEAST_LENGTH * series.means()[0]
        } else {
            LEAST_SHARE
        };
        if !rules.ignore.contains(aspect.name()) && !series.points.is_empty() {
            all.extend([(
                Metric {
                    tolerance,
                    decides: false,
                    ..Metric::new(aspect.name(), Family::Quality, unit, series, 0.5)
                },
                (aspect, value),
            )]);
        }
    };
    add(
        Aspect::Length,
        String::new(),
        Unit::Tokens,
        series(sample, |facts| Some(facts.answer.as_ref()?.tokens? as f64)),
    );

    // A later turn's prompt holds earlier answers, and shrinks with them.
    add(
        Aspect::PromptLength,
        String::new(),
        Unit::Tokens,
        series(sample, |facts| {
            Some(facts.prompt_tokens.filter(|_| facts.turns <= Some(1))? as f64)
        }),
    );

    type Trait = fn(&AnswerFacts) -> Option<String>;
    let traits: [(Aspect, Trait); 4] = [
        (Aspect::Format, |answer| {
            Some(answer.shape.as_ref()?.format.to_string())
        }),
        (Aspect::Language, |answer| {
            answer.shape.as_ref()?.language.clone()
        }),
        (Aspect::FinishReason, |answer| {
            answer.finish_reason.as_deref().map(plain_reason)
        }),
        (Aspect::CommonAnswer, |answer| {
            Some(answer.hash?.to_string())
        }),
    ];
    for (aspect, of) in traits {
        let values: Vec<_> = sample
            .rows
            .iter()
            .map(|row| of(row.facts.answer.as_ref()?))
            .collect();
        let known = series(sample, |_| Some(0.0));
        let known = Series::new(
            known
                .points
                .into_iter()
                .filter(|point| values[point.row as usize].is_some()),
        );
        for value in commonest(values.iter().flatten(), known.points.len()) {
            add(
                aspect,
                value.clone(),
                Unit::Share,
                known.map(|point| (values[point.row as usize].as_ref() == Some(value)).into()),
            );
        }
    }

    for tool in commonest(sample.rows.iter().flat_map(|row| row.facts.tools.keys()), 0) {
        let is_chosen =
            |facts: &Facts| (facts.chat_calls > 0).then_some(facts.tools.contains_key(tool).into());
        add(
            Aspect::ToolChoice,
            tool.clone(),
            Unit::Share,
            series(sample, is_chosen),
        );
        for (aspect, shape) in [
            (Aspect::ToolErrors, ResultShape::Error),
            (Aspect::EmptyToolResults, ResultShape::Empty),
        ] {
            add(
                aspect,
                tool.clone(),
                Unit::Share,
                series(sample, |facts| {
                    Some((facts.tools.get(tool)?.last? == shape).into())
                }),
            );
        }
    }
    all
}

/// Providers have several words for an answer that simply ended.
fn plain_reason(reason: &str) -> String {
    let reason = reason.trim_start_matches("finishreason.");
    if ["end_turn", "completed", "complete", "eos", "stop_sequence"].contains(&reason) {
        "stop"
    } else {
        reason
    }
    .to_owned()
}

/// Leaves out those that are too rare among `of` to shift by enough, and one that all have.
fn commonest<'a>(values: impl Iterator<Item = &'a String>, of: usize) -> Vec<&'a String> {
    let mut counts = foldhash::HashMap::<_, usize>::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut counts: Vec<_> = counts
        .into_iter()
        .filter(|(_, count)| *count * 100 >= of && *count != of)
        .collect();
    counts.sort_by_key(|(value, count)| (std::cmp::Reverse(*count), *value));
    counts
        .into_iter()
        .take(MOST_VALUES)
        .map(|(value, _)| value)
        .collect()
}

/// The metrics that moved, each with its shift.
pub(crate) fn shifts<'a>(
    tested: Vec<Tested<'a>>,
    aspects: Vec<(Aspect, String)>,
    sample: &Sample,
) -> Vec<(Tested<'a>, BehaviourShift)> {
    let each = tested.into_iter().zip(aspects).filter_map(|(tested, (aspect, value))| {
        let movement = &tested.movement;
        let [baseline, candidate] = tested.metric.values();
        // One value's fall is another's rise.
        let is_told = candidate > baseline || matches!(aspect, Aspect::Length | Aspect::PromptLength | Aspect::ToolChoice);
        if !is_told || !matches!(movement.status, Status::Worse | Status::Better) || movement.p > Some(LEVEL) {
            return None;
        }
        let [low, high] = movement.interval?.map(|end| movement.unit.show_change(end.get()));
        let figures = format!("(95% interval {low} to {high}; {} and {} traces)", movement.baseline.traces, movement.candidate.traces);
        let shares = format!("{} → {}", percent(baseline), percent(candidate));
        let what = match aspect {
            Aspect::Length | Aspect::PromptLength => format!("{} got {}: {baseline:.0} → {candidate:.0} tokens", if aspect == Aspect::Length { "Answers" } else { "Prompts" }, if candidate < baseline { "shorter" } else { "longer" }),
            Aspect::Format => format!("More answers have the format `{value}`: {shares}"),
            Aspect::Language => format!("More answers read as {value}: {shares}"),
            Aspect::FinishReason => format!("More answers have the finish reason `{value}`: {shares}"),
            Aspect::CommonAnswer => format!("One answer, with the hash {value:.8}, is given word for word more often: {shares}"),
            Aspect::ToolChoice if candidate == 0.0 => format!("The tool {value} is no longer chosen: {shares} of traces"),
            Aspect::ToolChoice => format!("The tool {value} is chosen {}: {shares} of traces", if candidate < baseline { "less" } else { "more" }),
            Aspect::ToolErrors => format!("The tool {value} returns more errors: {shares} of the traces that call it"),
            Aspect::EmptyToolResults => format!("The tool {value} returns more empty results: {shares} of the traces that call it"),
        };
        let example = tested.metric.series.side(1).find(|point| aspect == Aspect::CommonAnswer && point.value == 1.0);
        let example = example.map(|point| shown(sample, point.row));
        Some((tested, BehaviourShift { aspect, value, baseline, candidate, summary: format!("{what} {figures}."), example }))
    });
    each.collect()
}

fn shown(sample: &Sample, row: u32) -> ShownAnswer {
    let versions = sample
        .versions
        .iter()
        .zip(&sample.scores)
        .filter(|(version, _)| !version.is_signal);
    let scores = versions.filter_map(|(version, scores)| {
        Some((
            version.name.clone(),
            scores.iter().find(|score| score.0 == row)?.1,
        ))
    });
    ShownAnswer {
        trace_id: sample.rows[row as usize].id,
        scores: scores.collect(),
        question: None,
        answer: None,
    }
}

/// Traces that are usual for their cohorts in this metric: with one question and with scores, if there are such.
pub(crate) fn typical_pair(metric: &Metric, questions: &Questions) -> Option<AnswerPair> {
    let sample = questions.sample;
    let scored = sample.scored_rows();
    let means = metric.series.means();
    let is_share = metric
        .series
        .points
        .iter()
        .all(|point| point.value == 0.0 || point.value == 1.0);
    let usual = [0, 1].map(|side| {
        // The change may be in a part of the candidate, so its answer is from the half that moved more.
        let quantile = if side == 0 {
            0.5
        } else {
            0.5 + 0.25 * (means[1] - means[0]).signum()
        };
        let typical = if is_share {
            f64::from(means[side] > means[1 - side])
        } else {
            Series::quantiles(metric.series.side(side))(quantile)
        };
        let answered = metric
            .series
            .side(side)
            .filter(|point| sample.rows[point.row as usize].facts.answer.is_some());
        let mut points: Vec<&Point> = answered
            .filter(|point| !is_share || point.value == typical)
            .collect();
        points.sort_by(|a, b| {
            (a.value - typical)
                .abs()
                .total_cmp(&(b.value - typical).abs())
        });
        points.truncate(if is_share {
            points.len()
        } else {
            points.len().div_ceil(5)
        });
        points.sort_by_key(|point| !scored.contains(&point.row));
        points
    });
    let asked: foldhash::HashMap<_, _> = usual[0]
        .iter()
        .rev()
        .filter_map(|point| Some((questions.of(point.row)?, point.row)))
        .collect();
    let alike = usual[1]
        .iter()
        .find_map(|point| Some([*asked.get(&questions.of(point.row)?)?, point.row]));
    let [baseline, candidate] = alike
        .or_else(|| Some([usual[0].first()?.row, usual[1].first()?.row]))?
        .map(|row| shown(sample, row));
    Some(AnswerPair {
        baseline,
        candidate,
        same_question: alike.is_some(),
    })
}
