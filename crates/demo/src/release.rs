//! What is different in a release, and what harm that does.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// A new embedding model and index. If it does harm, it finds other documents.
    Retriever,
    /// One document is rewritten.
    Document,
    /// A lower token budget, which cuts the context.
    Truncation,
    /// One word, under a new version.
    Template,
    /// A paragraph of the system prompt, with no new version.
    SilentEdit,
    Model,
    Temperature,
    Flag,
    OtherFlag,
    ToolSchema,
    /// The model calls its tool again and again.
    ToolLoop,
    /// The first attempt is thrown away.
    Retries,
    /// The prompt cache is missed.
    Cache,
    /// More of the hard questions.
    TrafficMix,
    /// A stricter rubric.
    Judge,
    /// A new release of the service that searches.
    SearchService,
}

#[derive(Clone, Copy, Debug)]
pub struct Rollout {
    pub change: Change,
    /// Of the release's traces.
    pub share: f64,
    pub harm: Option<Harm>,
}

#[derive(Clone, Copy, Debug)]
pub struct Harm {
    /// What it takes off the score.
    pub loss: f64,
    /// Only this tenant or intent suffers.
    pub only: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Release {
    pub name: &'static str,
    pub rollouts: Vec<Rollout>,
}

impl Rollout {
    pub fn harmless(change: Change, share: f64) -> Self {
        Self {
            change,
            share,
            harm: None,
        }
    }

    pub fn harmful(change: Change, share: f64, loss: f64) -> Self {
        Self {
            change,
            share,
            harm: Some(Harm { loss, only: None }),
        }
    }
}

impl Release {
    pub fn plain(name: &'static str) -> Self {
        Self {
            name,
            rollouts: Vec::new(),
        }
    }

    /// The demo's: a new retriever does harm, beside three changes that do none.
    pub fn incident(name: &'static str) -> Self {
        let harmless = [
            (Change::Template, 1.0),
            (Change::Temperature, 1.0),
            (Change::OtherFlag, 0.5),
        ]
        .map(|(change, share)| Rollout::harmless(change, share));
        Self {
            name,
            rollouts: [
                &harmless[..],
                &[Rollout::harmful(Change::Retriever, 0.45, 0.27)],
            ]
            .concat(),
        }
    }
}
