//! Scores traces by rubrics: those that were asked for, and in the background a sample of the new
//! ones.

use futures::{StreamExt, TryStreamExt};
use serde::{Deserialize, Serialize};
use tellwhy_api::Pick;
use tellwhy_model::{JudgeStatus, Judgement, Money, Usage, Value, score_keys as key};
use tellwhy_quality::{About, Rubric, Verdict};
use tellwhy_store::{Caller, ProjectId, Reader};
use tellwhy_templates::Templates;
use utoipa::ToSchema;

use crate::App;
use crate::error::{ApiError, Code};
use crate::models::Calls;

/// About 100,000 tokens, which most judges can read.
pub(crate) const MAX_CASE_BYTES: usize = 400_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Judged {
    pub scored: u64,
    /// They are in the `judgements` table, and have no score.
    pub failed: u64,
    /// Calls that were not made, since the day's budget is spent.
    pub over_budget: u64,
    /// It leaves out a model that has no price.
    pub cost_usd: Money,
    /// Why the last one failed.
    pub last_failure: Option<String>,
    /// The same of the last call that was made, without the provider's words.
    #[serde(skip)]
    last_cause: Option<String>,
}

/// What came of judging one made-up record.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct JudgeTest {
    pub model: String,
    /// Null if it gave a score.
    pub failure: Option<String>,
    pub latency_ms: f64,
    pub cost_usd: Option<Money>,
}

impl std::ops::Add for Judged {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            scored: self.scored + other.scored,
            failed: self.failed + other.failed,
            over_budget: self.over_budget + other.over_budget,
            cost_usd: self.cost_usd + other.cost_usd,
            last_failure: other.last_failure.or(self.last_failure),
            last_cause: other.last_cause.or(self.last_cause),
        }
    }
}

/// The provider's own words for a failure are only for an answer to a person.
pub(crate) async fn run(
    app: &App,
    reader: &Reader,
    picks: Vec<Pick>,
    with_detail: bool,
) -> Result<Judged, ApiError> {
    let rubrics = reader.rubrics().await?.rubrics;
    let templates = reader
        .templates_of(&picks.iter().map(|pick| pick.trace_id).collect::<Vec<_>>())
        .await?;
    let each = futures::stream::iter(picks)
        .map(|pick| judge(app, reader, pick, &rubrics, &templates, with_detail));
    let judged = each
        .buffer_unordered(reader.settings().judge.calls_at_once.into())
        .try_fold(Judged::default(), async |sum, one| Ok(sum + one))
        .await?;
    if judged.scored > 0 {
        reader.note_judge_success().await?;
    } else if let Some(cause) = judged.last_cause.clone() {
        reader.note_judge_failures(judged.failed, cause).await?;
    }
    Ok(judged)
}

/// One small call, which holds nothing of any trace. It counts against the day's budget.
pub(crate) async fn test(app: &App, reader: &Reader) -> Result<JudgeTest, ApiError> {
    let model = reader.settings().judge.model.clone();
    let rubric = Rubric::built_in()
        .into_iter()
        .next()
        .filter(|_| !model.is_empty());
    let rubric = rubric.ok_or_else(|| {
        Code::Invalid.because("there is no judge; set judge.model, and judge.url or judge.key")
    })?;
    let calls = Calls {
        app,
        reader,
        trace: Default::default(),
    };
    let began = std::time::Instant::now();
    let called = calls
        .ask(&rubric.name, &rubric.test_prompt(), |reply| {
            rubric.verdict(reply)
        })
        .await?;
    let called = called.ok_or_else(|| Code::Invalid.because(crate::models::OVER_BUDGET))?;
    let latency_ms = began.elapsed().as_secs_f64() * 1000.0;
    if called.result.is_ok() {
        reader.note_judge_success().await?;
    }
    Ok(JudgeTest {
        model,
        failure: called.result.err().map(|failure| failure.in_full()),
        latency_ms,
        cost_usd: called.cost,
    })
}

async fn judge(
    app: &App,
    reader: &Reader,
    pick: Pick,
    rubrics: &[Rubric],
    templates: &Templates,
    with_detail: bool,
) -> Result<Judged, ApiError> {
    let calls = Calls {
        app,
        reader,
        trace: pick.trace_id,
    };
    let mut judged = Judged::default();
    // It may have expired or been erased since it was picked.
    let Some(stored) = reader.example_with_text(pick.trace_id).await? else {
        return Ok(judged);
    };
    let (trace, pieces) = reader.for_judge(tellwhy_store::prompts(&stored), templates);
    let model = &reader.settings().judge.model;
    for rubric in rubrics {
        let of_rubric = |made: Judgement| Judgement {
            rubric_id: Some(rubric.id.clone()),
            weight: Some(pick.weight),
            ..made
        };
        let uncalled = |status| {
            of_rubric(Judgement {
                status,
                usage: None,
                ..reader.judge_call(&rubric.name, Usage::default())
            })
        };
        if pick.reweigh.contains(&rubric.id) {
            calls
                .record(&uncalled(JudgeStatus::Reweighed), Vec::new())
                .await?;
        }
        if !pick.rubrics.contains(&rubric.id) {
            continue;
        }
        let mut cases = rubric.cases(&trace);
        cases.retain(|case| {
            rubric.applies_to(case) && !rubric.has_scored(&stored.trace, case, model)
        });
        for mut case in cases {
            if rubric.about == About::Session {
                case = case.after(reader.earlier_turns(&stored, templates).await?, &trace);
            }
            let prompt = rubric.prompt(&case, &pieces);
            if prompt.user.len() > MAX_CASE_BYTES {
                calls
                    .record(&uncalled(JudgeStatus::Truncated), Vec::new())
                    .await?;
                judged.failed += 1;
                judged.last_failure = Some(format!(
                    "the trace has over {} kB to judge, and a part of it would give a wrong score",
                    MAX_CASE_BYTES / 1000
                ));
                continue;
            }
            let Some(called) = calls
                .ask(&rubric.name, &prompt, |reply| rubric.verdict(reply))
                .await?
            else {
                judged.over_budget += 1;
                continue;
            };
            judged.cost_usd += called.cost.unwrap_or_default();
            app.metrics.judge_calls.add(1);
            let made = of_rubric(called.judgement);
            match called.result {
                Ok(verdict) => {
                    judged.scored += 1;
                    let score = score_of(rubric, verdict);
                    match rubric.about {
                        About::Session => {
                            calls.record_of_session(&made, score, &stored.trace).await?
                        }
                        About::Trace | About::Step => {
                            calls.record_of_span(&made, score, case.span).await?
                        }
                    }
                }
                Err(failure) => {
                    judged.failed += 1;
                    judged.last_cause = Some(failure.cause.clone());
                    judged.last_failure = Some(if with_detail {
                        failure.in_full()
                    } else {
                        failure.cause
                    });
                    calls.record(&made, Vec::new()).await?;
                }
            }
        }
    }
    Ok(judged)
}

fn score_of(rubric: &Rubric, verdict: Verdict) -> Vec<(&'static str, Option<Value>)> {
    vec![
        (key::SOURCE, Some("judge".into())),
        (key::REASON, Some(Value::String(verdict.reason))),
        (
            key::RUBRIC_TIME,
            Some(Value::String(rubric.time.to_string())),
        ),
        (key::VALUE, verdict.value.map(Value::from)),
        (key::LABEL, verdict.label.map(Value::String)),
    ]
}

/// True if there may be more to do at once.
pub(crate) async fn judge_new(app: &App, project: ProjectId) -> Result<bool, ApiError> {
    let caller = Caller::admin(project, "the judge");
    if app
        .store
        .reader(caller.clone())
        .await?
        .settings()
        .judge
        .model
        .is_empty()
    {
        return Ok(false);
    }
    // What was judged before a restart may still be in the inbox.
    app.store.settle_due().await?;
    let reader = app.store.reader(caller).await?;
    if let Some((plan, cursor)) = reader.plan_idle_sessions().await? {
        let judged = run(app, &reader, plan.picks, false).await?;
        // Sessions whose calls failed are planned again, until each has had its attempts.
        if judged.failed == 0 {
            reader.save_cursor(cursor).await?;
        }
    }
    let Some((plan, cursor)) = reader.plan_new().await? else {
        return Ok(false);
    };
    // The cursor moves on only once each result is durable. A failure settles its trace again,
    // which brings it back.
    let judged = run(app, &reader, plan.picks, false).await?;
    reader.save_cursor(cursor).await?;
    if judged.over_budget > 0 {
        tracing::warn!(
            "{} judgements were left out: {}",
            judged.over_budget,
            crate::models::OVER_BUDGET
        );
    }
    match judged.last_failure {
        Some(cause) if judged.scored == 0 => {
            Err(Code::Unavailable.because(format_args!("the judge gave no score: {cause}")))
        }
        _ => Ok(plan.traces >= 100),
    }
}
