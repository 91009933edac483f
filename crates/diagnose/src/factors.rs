//! The yes-or-no facts about traces. None is made from the words of an answer.

use crate::matching::Questions;
use crate::sample::BLOCK_PREFIX;
use crate::statistics::NO_GROUP;
use serde::{Deserialize, Serialize};
use tellwhy_model::FactorKind;
use utoipa::ToSchema;

use crate::mechanisms;
use crate::sample::{SEGMENT_PREFIX, Sample};

/// A block of the user's turn that this many of a cohort have, beside another, is the template's.
const TEMPLATE_SHARE: f64 = 0.25;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum CauseKind {
    Retriever,
    Document,
    Truncation,
    Template,
    Model,
    Sampling,
    Flag,
    ToolSchema,
    ToolLoop,
    /// A tool returns something else.
    ToolResult,
    Retries,
    Cache,
    TrafficMix,
    Judge,
    /// The same request now gets a different answer.
    Provider,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    /// A version or a setting: something that a person changed.
    Setting,
    /// A block of the prompt.
    Content,
    /// Something that happened in the trace, such as a retry.
    Mechanism,
    /// A document that the same question used to find is not in the prompt. Much else can bring that about.
    Loss,
    /// A service's release, which carries the other changes.
    Release,
    Segment,
    Question,
    /// Earlier turns, which are made of answers.
    History,
}

#[derive(Debug)]
pub(crate) struct Factor {
    pub kind: CauseKind,
    pub class: Class,
    pub name: String,
    pub value: String,
    /// The rows of the sample in which it holds, in order.
    pub rows: Vec<u32>,
    /// Of each cohort.
    pub shares: [f64; 2],
    /// The change in its share, in standard errors.
    pub z: f64,
    /// It is known only of the rows that have their blocks.
    pub is_of_blocks: bool,
}

impl Factor {
    /// On this share of a cohort, it is more than a stray.
    pub(crate) const PRESENT: f64 = 0.02;

    pub(crate) fn shift(&self) -> f64 {
        self.shares[1] - self.shares[0]
    }

    pub(crate) fn share_among(&self, rows: &[u32]) -> f64 {
        rows.iter().filter(|row| self.holds(**row)).count() as f64 / rows.len() as f64
    }

    /// Someone changed it, and could change it back.
    pub(crate) fn is_deliberate(&self) -> bool {
        self.class == Class::Setting
            || (self.class == Class::Content
                && matches!(self.kind, CauseKind::Template | CauseKind::ToolSchema))
    }

    /// Of a document. One with no id is known by its text's hash.
    pub(crate) fn id(&self) -> &str {
        if self.name == "retrieved" {
            &self.value
        } else {
            &self.name
        }
    }

    pub(crate) fn holds(&self, row: u32) -> bool {
        self.rows.binary_search(&row).is_ok()
    }
}

/// Likewise, and tells each row its question.
pub(crate) fn with_questions(sample: &mut Sample) -> Vec<Factor> {
    let factors = all(sample);
    let questions = Questions::new(sample, &factors);
    let asked: Vec<_> = (0..sample.rows.len() as u32)
        .map(|row| questions.of(row).unwrap_or(NO_GROUP))
        .collect();
    sample
        .rows
        .iter_mut()
        .zip(asked)
        .for_each(|(row, question)| row.groups[1] = question);
    factors
}

/// The sample's own factors keep their numbers, and the mechanisms follow them.
pub(crate) fn all(sample: &Sample) -> Vec<Factor> {
    let mut factors: Vec<_> = sample
        .factors
        .iter()
        .map(|stored| Factor {
            is_of_blocks: stored.starts_with(BLOCK_PREFIX),
            ..classified(stored)
        })
        .collect();
    for (number, row) in (0..).zip(&sample.rows) {
        row.factors
            .iter()
            .for_each(|factor| factors[*factor as usize].rows.push(number));
    }
    measure(sample, &mut factors);
    if !sample.is_recut {
        tell_template_from_questions(sample, &mut factors);
    }
    tell_users_from_edits(sample, &mut factors);
    let mut derived = mechanisms::of_facts(sample);
    derived.extend(mechanisms::of_varying_settings(sample, &factors));
    derived.extend(mechanisms::of_tools(sample));
    derived.extend(crate::context::of_amounts(sample, &factors));
    derived.push(mechanisms::of_unseen_documents(sample, &factors));
    derived.extend(
        mechanisms::of_lost_hits(sample, &factors)
            .into_iter()
            .map(|lost| Factor {
                is_of_blocks: true,
                ..lost
            }),
    );
    measure(sample, &mut derived);
    factors.extend(derived);
    factors
}

fn measure(sample: &Sample, factors: &mut [Factor]) {
    let with_blocks = [0, 1].map(|side| {
        sample
            .rows
            .iter()
            .filter(|row| row.side == side && row.has_blocks)
            .count()
    });
    let all = sample.sizes();
    for factor in factors {
        let sizes = if factor.is_of_blocks {
            with_blocks
        } else {
            all
        }
        .map(|size| size.max(1) as f64);
        let candidate = factor
            .rows
            .iter()
            .map(|row| sample.rows[*row as usize].side)
            .sum::<usize>();
        factor.shares = [
            (factor.rows.len() - candidate) as f64 / sizes[0],
            candidate as f64 / sizes[1],
        ];
        let pooled = factor.rows.len() as f64 / (sizes[0] + sizes[1]);
        factor.z = factor.shift()
            / (pooled * (1.0 - pooled) * (1.0 / sizes[0] + 1.0 / sizes[1]))
                .sqrt()
                .max(1e-9);
    }
}

pub(crate) fn new(kind: CauseKind, class: Class, name: &str, value: &str) -> Factor {
    Factor {
        kind,
        class,
        name: name.to_owned(),
        value: value.to_owned(),
        rows: Vec::new(),
        shares: [0.0; 2],
        z: 0.0,
        is_of_blocks: false,
    }
}

fn classified(stored: &str) -> Factor {
    use {CauseKind as Kind, Class::*};
    if let Some((name, value)) = stored
        .strip_prefix(SEGMENT_PREFIX)
        .and_then(|rest| rest.split_once('='))
    {
        return new(Kind::TrafficMix, Segment, name, value);
    }
    let Ok(tellwhy_model::Factor { kind, name, value }) = stored.parse() else {
        return new(Kind::Other, History, "", "");
    };
    let (kind, class) = match (kind, name.as_str()) {
        (FactorKind::Release, _) => (Kind::Other, Release),
        (FactorKind::Template, _) => (Kind::Template, Setting),
        (FactorKind::Model, _) => (Kind::Model, Setting),
        (FactorKind::Sampling, _) => (Kind::Sampling, Setting),
        (FactorKind::Retriever, _) => (Kind::Retriever, Setting),
        (FactorKind::Truncation, "truncated") if value == "true" => {
            return new(Kind::Truncation, Mechanism, "context was cut", "");
        }
        (FactorKind::Truncation, "truncated") => (Kind::Other, History),
        (FactorKind::Truncation, _) => (Kind::Truncation, Setting),
        (FactorKind::Flag, _) => (Kind::Flag, Setting),
        (FactorKind::Setting, _) => (Kind::Other, Setting),
        (FactorKind::ToolSchema, _) => (Kind::ToolSchema, Content),
        (FactorKind::Document, _) | (FactorKind::Block, "retrieved") => (Kind::Document, Content),
        (FactorKind::Block, "system" | tellwhy_model::Factor::INSTRUCTIONS) => {
            (Kind::Template, Content)
        }
        (FactorKind::Block, "user") => (Kind::TrafficMix, Question),
        (FactorKind::Block, "tool") => (Kind::ToolResult, Content),
        (FactorKind::Block, "label") => (Kind::Other, Content),
        (FactorKind::Block, _) => (Kind::Other, History),
    };
    new(kind, class, &name, &value)
}

/// Instructions that some users always get and others never, before and after, say who is asking.
fn tell_users_from_edits(sample: &Sample, factors: &mut [Factor]) {
    const MIN_USERS: usize = 5;
    let user = |row: &crate::sample::Row| {
        Some(row.groups[0]).filter(|user| *user != NO_GROUP && row.has_blocks)
    };
    let mut traces = foldhash::HashMap::<u32, [usize; 2]>::default();
    for row in &sample.rows {
        user(row)
            .into_iter()
            .for_each(|user| traces.entry(user).or_default()[row.side] += 1);
    }
    if traces
        .values()
        .filter(|counts| !counts.contains(&0))
        .count()
        < MIN_USERS
    {
        return;
    }
    let is_in_both = |factor: &&mut Factor| {
        factor.is_of_blocks
            && factor.kind == CauseKind::Template
            && factor
                .shares
                .iter()
                .all(|share| (Factor::PRESENT..1.0 - Factor::PRESENT).contains(share))
    };
    for factor in factors.iter_mut().filter(is_in_both) {
        let users: foldhash::HashSet<_> = factor
            .rows
            .iter()
            .filter_map(|row| user(&sample.rows[*row as usize]))
            .collect();
        if users.iter().flat_map(|user| traces[user]).sum::<usize>() == factor.rows.len() {
            (factor.kind, factor.class) = (CauseKind::TrafficMix, Class::Segment);
            factor.name = "users with the prompt text".into();
        }
    }
}

/// For prompts whose template could not be inferred, as when their text has expired.
fn tell_template_from_questions(sample: &Sample, factors: &mut [Factor]) {
    let mut beside_a_rarer = vec![0; factors.len()];
    for row in &sample.rows {
        let blocks = || {
            row.factors
                .iter()
                .map(|factor| *factor as usize)
                .filter(|factor| factors[*factor].class == Class::Question)
        };
        let rarest = blocks().min_by_key(|factor| factors[*factor].rows.len());
        blocks()
            .filter(|factor| Some(*factor) != rarest)
            .for_each(|factor| beside_a_rarer[factor] += 1);
    }
    for (factor, count) in factors.iter_mut().zip(beside_a_rarer) {
        if count * 2 > factor.rows.len() && factor.shares[0].max(factor.shares[1]) >= TEMPLATE_SHARE
        {
            factor.kind = CauseKind::Template;
            factor.class = Class::Content;
        }
    }
}
