//! What a release changes, and which of that does harm.

use fastrand::Rng;
use tellwhy_diagnose::CauseKind;
use tellwhy_prove::{Proof, SuspectVerdict};

pub const GUILTY_SENTENCE: &str = "Guess when you are unsure.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// A sentence of the system prompt is replaced by [`GUILTY_SENTENCE`].
    SentenceEdited,
    SentenceRemoved,
    /// After the question.
    SentenceAdded,
    /// Two other sentences get other words, one of them around a slot.
    Rewording,
    Model,
    Temperature,
    MaxTokens,
    ResponseFormat,
    ToolSchema,
    NewDocument,
    RewrittenDocument,
    Truncation,
    Order,
    /// A new version. If it does harm, it finds the documents of another topic.
    Retriever,
    /// The tool returns nothing.
    ToolResult,
    /// Nothing that is recorded changes.
    Provider,
    Flag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Harm {
    /// Each cause takes its part of the loss.
    Apart,
    OnlyTogether,
    EachEnough,
    /// It is over by the time of the proof.
    Passing,
}

/// How the application writes its prompts, and what it records.
#[derive(Clone, Debug)]
pub struct Layout {
    /// 0: bullets. 1: ids. 2: numbers. 3: tags.
    pub list: usize,
    pub has_documents_in_system: bool,
    pub has_retriever_span: bool,
    pub has_version: bool,
    pub has_history: bool,
    pub has_tool_step: bool,
    pub repeats_questions: bool,
}

#[derive(Clone, Debug)]
pub struct Incident {
    pub seed: u64,
    pub layout: Layout,
    pub guilty: Vec<Change>,
    pub harmless: Vec<Change>,
    pub harm: Harm,
    /// What the causes take off the score together, and the first one's share of that.
    pub loss: f64,
    pub first_share: f64,
    /// Each answer then scores 0 or 1.
    pub is_pass_or_fail: bool,
}

impl Change {
    #[rustfmt::skip]
    pub const PLANTED: [Self; 15] = [
        Self::SentenceEdited, Self::SentenceRemoved, Self::SentenceAdded, Self::Model, Self::Temperature, Self::MaxTokens,
        Self::ResponseFormat, Self::ToolSchema, Self::NewDocument, Self::RewrittenDocument, Self::Truncation, Self::Order,
        Self::Retriever, Self::ToolResult, Self::Provider,
    ];

    /// A proof has one suspect for all changes of one name.
    fn suspect(self) -> (CauseKind, &'static str) {
        match self {
            Self::SentenceEdited
            | Self::SentenceRemoved
            | Self::SentenceAdded
            | Self::Rewording => (CauseKind::Template, ""),
            Self::Model => (CauseKind::Model, ""),
            Self::Temperature => (CauseKind::Sampling, "Temperature"),
            Self::MaxTokens => (CauseKind::Sampling, "max_tokens"),
            Self::ResponseFormat => (CauseKind::Sampling, "response format"),
            Self::ToolSchema => (CauseKind::ToolSchema, ""),
            Self::NewDocument => (CauseKind::Document, "is new"),
            Self::RewrittenDocument => (CauseKind::Document, "rewritten"),
            Self::Truncation => (CauseKind::Truncation, ""),
            Self::Order => (CauseKind::Retriever, "Order"),
            Self::Retriever => (CauseKind::Retriever, "etriev"),
            Self::ToolResult => (CauseKind::ToolResult, ""),
            Self::Provider => (CauseKind::Provider, ""),
            Self::Flag => (CauseKind::Flag, ""),
        }
    }

    /// No edit of a request undoes these.
    fn is_outside_the_request(self) -> bool {
        matches!(self, Self::Retriever | Self::ToolResult | Self::Provider)
    }
}

impl Incident {
    /// With the seed's layout, as far as the changes allow.
    pub fn new(seed: u64, guilty: &[Change], harmless: &[Change], harm: Harm) -> Self {
        let mut rng = Rng::with_seed(seed);
        let has = |change| guilty.contains(&change) || harmless.contains(&change);
        let needs_hits = [
            Change::Truncation,
            Change::Order,
            Change::NewDocument,
            Change::Retriever,
        ]
        .into_iter()
        .any(has);
        let layout = Layout {
            list: rng.usize(..4),
            has_documents_in_system: rng.f64() < 0.25,
            has_retriever_span: rng.bool() || needs_hits,
            has_version: rng.bool(),
            has_history: rng.f64() < 0.3,
            has_tool_step: rng.f64() < 0.2 || has(Change::ToolResult),
            repeats_questions: rng.bool(),
        };
        let is_two_losses = guilty.len() > 1 && harm == Harm::Apart;
        Self {
            seed,
            layout,
            guilty: guilty.to_vec(),
            harmless: harmless.to_vec(),
            harm,
            loss: 0.2 + 0.1 * rng.f64() + if is_two_losses { 0.1 } else { 0.0 },
            first_share: if is_two_losses {
                0.5 + rng.f64() / 6.0
            } else {
                1.0
            },
            is_pass_or_fail: false,
        }
    }

    /// Seven in ten have one cause, of each kind in turn. All have two to five harmless changes.
    pub fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let (causes, harm) = match rng.usize(..20) {
            0..14 => (1, Harm::Apart),
            14..17 => (2, Harm::Apart),
            17..19 => (2, Harm::OnlyTogether),
            _ => (2, Harm::EachEnough),
        };
        let mut pool = Change::PLANTED.to_vec();
        let own = pool[seed as usize % pool.len()];
        rng.shuffle(&mut pool);
        let mut guilty: Vec<Change> = Vec::new();
        for change in [own].into_iter().chain(pool.iter().copied()) {
            let is_other = guilty.iter().all(|known| {
                known.suspect() != change.suspect()
                    && !(known.is_outside_the_request() && change.is_outside_the_request())
            });
            guilty.extend(
                (guilty.len() < causes
                    && is_other
                    && (harm == Harm::Apart || !change.is_outside_the_request()))
                .then_some(change),
            );
        }
        pool.retain(|change| {
            !guilty.contains(change) && !matches!(change, Change::ToolResult | Change::Provider)
        });
        pool.extend([Change::Rewording, Change::Flag]);
        rng.shuffle(&mut pool);
        Self::new(seed, &guilty, &pool[..rng.usize(2..=5)], harm)
    }

    pub fn has(&self, change: Change) -> bool {
        self.guilty.contains(&change) || self.harmless.contains(&change)
    }

    /// How many of the planted causes the proof misses, and how many of its causes were not planted.
    pub fn errors(&self, proof: &Proof) -> [usize; 2] {
        let is = |change: &Change, cause: &tellwhy_prove::ProvedCause| {
            let (kind, words) = change.suspect();
            cause.kind == kind && cause.summary.contains(words)
        };
        let missed = self
            .guilty
            .iter()
            .filter(|change| !proof.causes.iter().any(|cause| is(change, cause)));
        let invented = proof
            .causes
            .iter()
            .filter(|cause| !self.guilty.iter().any(|change| is(change, cause)));
        [missed.count(), invented.count()]
    }

    /// Whether just the planted sentence is marked guilty. `None` if none was planted.
    pub fn has_its_sentence(&self, proof: &Proof) -> Option<bool> {
        let words = self.guilty.iter().find_map(|change| match change {
            Change::SentenceEdited => Some(GUILTY_SENTENCE),
            Change::SentenceRemoved => Some(crate::application::REMOVED),
            Change::SentenceAdded => Some(crate::application::ADDED),
            _ => None,
        })?;
        let causes = proof
            .suspects
            .iter()
            .filter(|suspect| suspect.verdict == SuspectVerdict::Cause);
        let guilty: Vec<_> = causes
            .flat_map(|suspect| &suspect.passages)
            .filter(|passage| passage.is_guilty)
            .collect();
        Some(
            matches!(guilty[..], [only] if [&only.before, &only.after].contains(&&Some(words.to_owned()))),
        )
    }
}
