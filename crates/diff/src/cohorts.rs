//! Which blocks, versions and settings appeared, went or shifted between two cohorts.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Cohorts, Factor, FactorCount, FactorKind, Source, TraceId};
use tellwhy_model::{difference_interval, share_interval};
use utoipa::ToSchema;

use crate::words::{self, Bag, MIN_LIKENESS};
use crate::{Shown, Words, settings};

/// A share that moved this far is listed even if it could be chance.
const NOTABLE_SHIFT: f64 = 0.1;
const MAX_CHANGES: usize = 200;
const Z_95: f64 = 1.96;
/// Hundreds of factors are tested at once. At this level about one in 2,000 passes by chance.
const Z_BEYOND_CHANCE: f64 = 3.5;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CohortDiff {
    pub identical: bool,
    /// About how much of a prompt the listed blocks and documents account for, from 0 to 1.
    pub changed_share: f64,
    pub baseline: Cohort,
    pub candidate: Cohort,
    /// By kind, and within a kind the largest first.
    pub changes: Vec<CohortChange>,
    /// How many smaller changes are left out.
    pub omitted: usize,
    /// None if no question was asked in both.
    pub matched: Option<crate::Matched>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
pub struct Cohort {
    /// How many were compared. Of a large cohort that is a sample.
    pub traces: u64,
    pub all_traces: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shift {
    Appeared,
    Went,
    Shifted,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CohortChange {
    pub kind: FactorKind,
    pub action: Shift,
    /// The setting, the service, the tool, the document or the block's source.
    pub name: String,
    /// For a block, a document or a tool schema, its hash.
    pub value: String,
    pub baseline_traces: u64,
    pub candidate_traces: u64,
    pub baseline_share: f64,
    pub candidate_share: f64,
    /// The 95% interval of the candidate's share less the baseline's.
    pub interval: [f64; 2],
    /// False if, among this many factors, the difference could be chance.
    pub significant: bool,
    pub example_trace_id: TraceId,
    pub text: Option<String>,
    /// The hash of the block that this one is an edit of, and the words that changed.
    pub replaces: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<Words>,
}

pub fn cohorts(cohorts: Cohorts) -> CohortDiff {
    let baseline = cohorts.baseline;
    let candidate = cohorts.candidate;
    let changes = cohorts.factors.into_iter().map(change);
    let mut changes: Vec<_> = changes.filter(CohortChange::is_worth_listing).collect();
    let blocks_a_trace = baseline.blocks as f64 / baseline.traces as f64
        + candidate.blocks as f64 / candidate.traces as f64;
    let moved: f64 = changes
        .iter()
        .filter(|change| change.is_content())
        .map(|change| change.shift().abs())
        .sum();

    // Settings are few and say the most, so the limit takes from the content first.
    changes.sort_by(|a, b| {
        a.is_content()
            .cmp(&b.is_content())
            .then(b.shift().abs().total_cmp(&a.shift().abs()))
    });
    let omitted = changes.len().saturating_sub(MAX_CHANGES)
        + if changes.len() > MAX_CHANGES {
            cohorts.more_factors as usize
        } else {
            0
        };
    changes.truncate(MAX_CHANGES);
    changes.sort_by(|a, b| {
        let group = |change: &CohortChange| {
            (
                change.kind,
                (!change.is_content()).then(|| change.name.clone()),
            )
        };
        let within = if a.is_content() {
            b.shift().abs().total_cmp(&a.shift().abs())
        } else {
            std::cmp::Ordering::Equal
        };
        group(a)
            .cmp(&group(b))
            .then(within)
            .then(a.shift().total_cmp(&b.shift()))
            .then_with(|| (&a.name, &a.value).cmp(&(&b.name, &b.value)))
    });
    CohortDiff {
        identical: changes.is_empty(),
        changed_share: if moved > 0.0 {
            (moved / blocks_a_trace).min(1.0)
        } else {
            0.0
        },
        baseline: Cohort {
            traces: baseline.traces,
            all_traces: baseline.all_traces,
        },
        candidate: Cohort {
            traces: candidate.traces,
            all_traces: candidate.all_traces,
        },
        changes,
        omitted,
        matched: None,
    }
}

fn change(
    FactorCount {
        factor: Factor { kind, name, value },
        baseline,
        candidate,
        example,
        of: [of_baseline, of_candidate],
    }: FactorCount,
) -> CohortChange {
    let before = (baseline, of_baseline);
    let after = (candidate, of_candidate);
    let [low, high] = interval(before, after, Z_BEYOND_CHANCE);
    CohortChange {
        kind,
        action: match (baseline, candidate) {
            (0, _) => Shift::Appeared,
            (_, 0) => Shift::Went,
            _ => Shift::Shifted,
        },
        name,
        value,
        baseline_traces: baseline,
        candidate_traces: candidate,
        baseline_share: baseline as f64 / of_baseline as f64,
        candidate_share: candidate as f64 / of_candidate as f64,
        interval: interval(before, after, Z_95),
        significant: low > 0.0 || high < 0.0,
        example_trace_id: example,
        text: None,
        replaces: None,
        words: Vec::new(),
    }
}

/// Each side is a count and its sample's size.
fn interval(before: (u64, u64), after: (u64, u64), z: f64) -> [f64; 2] {
    let [old, new] = [before, after].map(|(count, of)| {
        (
            count as f64 / of as f64,
            share_interval(count as f64 / of as f64, of as f64, z),
        )
    });
    difference_interval(old, new)
}

impl CohortChange {
    fn shift(&self) -> f64 {
        self.candidate_share - self.baseline_share
    }

    fn is_content(&self) -> bool {
        matches!(
            self.kind,
            FactorKind::Block | FactorKind::Document | FactorKind::ToolSchema
        )
    }

    fn is_instruction(&self) -> bool {
        [Source::System.name(), Factor::INSTRUCTIONS].contains(&self.name.as_str())
    }

    fn is_worth_listing(&self) -> bool {
        let notable = self.shift().abs() >= NOTABLE_SHIFT - 1e-9;
        let recurs =
            self.baseline_traces.max(self.candidate_traces) > 1 || self.shift().abs() == 1.0;
        let came_or_went = self.action != Shift::Shifted;
        self.significant
            || match self.kind {
                FactorKind::Block if self.is_instruction() => {
                    notable || (came_or_went && self.baseline_traces + self.candidate_traces > 2)
                }
                // Every question is new once.
                FactorKind::Block => notable && recurs,
                FactorKind::Document => notable,
                // A query that is rewritten, or a filter, is often different each time.
                _ if self.value.starts_with("text:") => notable && recurs,
                _ => notable || came_or_went,
            }
    }

    /// Whether its example trace can say more than its hash does.
    pub fn has_text(&self) -> bool {
        (self.is_content() && !self.value.is_empty()) || self.value.starts_with("text:")
    }

    pub fn take_text_from(&mut self, example: Shown) {
        let blocks = example
            .trace
            .spans
            .iter()
            .flat_map(|span| &span.input)
            .filter(|block| !block.kind.is_media());
        let hash = self.value.parse().ok().filter(|_| self.is_content());
        let block = blocks
            .filter(|block| Some(block.text.hash) == hash)
            .find_map(|block| example.pieces.text(&block.text));
        self.text = block
            .or_else(|| settings::text_of(&self.value, example))
            .map(str::to_owned);
    }
}

impl CohortDiff {
    /// Once the changes have their text, shows each block that came as an edit of the one that went, if it is one.
    pub fn pair_edits(&mut self) {
        let with_text = self
            .changes
            .iter()
            .filter(|change| change.is_content() && change.shift() < 0.0);
        let fallen: Vec<_> = with_text
            .filter_map(|change| Some((change.clone(), Bag::of(change.text.as_ref()?))))
            .collect();
        // Questions are often alike without one being an edit of another.
        let is_authored = |change: &CohortChange| {
            change.kind != FactorKind::Block || change.is_instruction() || change.significant
        };
        for change in self
            .changes
            .iter_mut()
            .filter(|change| change.shift() > 0.0 && is_authored(change))
        {
            let Some(text) = &change.text else { continue };
            let words = Bag::of(text);
            let alike = fallen
                .iter()
                .filter(|(old, _)| (old.kind, &old.name) == (change.kind, &change.name))
                .map(|(old, bag)| (bag.likeness(&words), old));
            if let Some((_, old)) = alike
                .filter(|(likeness, _)| *likeness >= MIN_LIKENESS)
                .max_by(|a, b| a.0.total_cmp(&b.0))
            {
                change.words = words::difference(old.text.as_deref().unwrap_or_default(), text);
                change.replaces = Some(old.value.clone());
            }
        }
    }
}
