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
    /// With [`Self::Template`], a sentence that lets the model use its own knowledge.
    OwnKnowledge,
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

    /// The demo's: the prompt, the retriever and the temperature change at once, for all traffic. What harm each does is
    /// up to the synthetic model.
    pub fn prompt_and_retriever(name: &'static str) -> Self {
        let for_all = [
            Change::Template,
            Change::OwnKnowledge,
            Change::Retriever,
            Change::Temperature,
        ];
        let rollouts = for_all
            .into_iter()
            .map(|change| Rollout::harmless(change, 1.0));
        Self {
            name,
            rollouts: rollouts
                .chain([Rollout::harmless(Change::OtherFlag, 0.5)])
                .collect(),
        }
    }

    /// A new retriever does harm on a part of the traffic, beside three changes that do none.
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
