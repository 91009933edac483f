//! Gets one answer to an item, and scores it.

use parking_lot::Mutex;
use tellwhy_experiments::{
    Evaluator, ItemText, Method, Preference, Run, RunFacts, RunText, pairwise_prompt,
};
use tellwhy_model::Money;
use tellwhy_prompts::Definition;
use tellwhy_providers::{Endpoint, Message, Reply, Request, Role, ToolCall};
use tellwhy_quality::{Case, Prompt, Rubric};
use tellwhy_replay::{Answered, RequestedTool};
use tellwhy_store::{Reader, Task};

use crate::App;
use crate::error::ApiError;
use crate::models::{Listener, verdict_in};
use crate::replay::ledger::{self, CallFacts, Ledger};
use crate::replay::{Sender, Sent};

/// Why a run was not taken to its end. What it has so far stands.
pub(super) enum Halt {
    Budget,
    Error(ApiError),
}

impl<E: Into<ApiError>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

enum Outcome {
    Score(f64, Option<String>),
    /// Another try would give the same.
    Inapplicable(String),
    JudgeFailed(String),
}

pub(super) struct Trials {
    sender: Sender,
    ledger: Mutex<Ledger>,
    rubrics: Vec<Rubric>,
    pub task: Task,
}

impl Trials {
    pub(super) async fn new(
        app: &App,
        reader: Reader,
        task: Task,
        budget: Option<Money>,
    ) -> Result<Self, ApiError> {
        Ok(Self {
            rubrics: reader.rubrics().await?.rubrics,
            sender: Sender::new(app, reader, false).await?,
            ledger: Mutex::new(Ledger::new(ledger::Limits {
                max_calls: u64::MAX,
                budget,
            })),
            task,
        })
    }

    pub(super) fn reader(&self) -> &Reader {
        &self.sender.reader
    }

    async fn send(
        &self,
        (endpoint, request): (&Endpoint, &Request),
        is_judge: bool,
        listener: Option<Listener>,
    ) -> Result<Sent, Halt> {
        let estimate = self.sender.ceiling(endpoint, request, None);
        let put_by = ledger::put_by(&self.ledger, estimate, is_judge)
            .await
            .ok_or(Halt::Budget)?;
        let sent = self
            .sender
            .send_to(endpoint, request, estimate.map(|_| put_by), listener)
            .await;
        let mut ledger = self.ledger.lock();
        ledger.close(put_by);
        let sent = sent?.ok_or(Halt::Budget)?;
        ledger.add(&CallFacts {
            is_judge,
            cost: sent.cost,
            latency_ms: sent.latency_ms,
            failure: None,
        });
        Ok(sent)
    }

    /// It takes the place of what the run had, but for what was spent on that.
    pub(super) async fn answer(
        &self,
        definition: &Definition,
        item: &ItemText,
        run: &mut Run,
        listener: Option<Listener>,
    ) -> Result<(), Halt> {
        let mut facts = RunFacts {
            spent_usd: run.facts.spent_usd,
            ..RunFacts::default()
        };
        let mut text = RunText::default();
        let endpoint = self
            .reader()
            .settings()
            .endpoints
            .for_model(definition.model.trim());
        match endpoint.and_then(|(_, endpoint)| {
            Ok((
                endpoint,
                definition.render(&item.all_variables(), &item.images)?,
            ))
        }) {
            Err(cause) => facts.failure = Some(cause),
            Ok((endpoint, request)) => {
                let Sent {
                    result,
                    cost,
                    latency_ms,
                } = self.send((endpoint, &request), false, listener).await?;
                facts.spent_usd += cost.unwrap_or_default();
                match result {
                    Ok(reply) => {
                        facts.cost_usd = cost;
                        facts.latency_ms = Some(latency_ms);
                        let calls = reply.tool_calls.into_iter();
                        text.tool_calls = calls
                            .map(
                                |ToolCall {
                                     name, arguments, ..
                                 }| RequestedTool {
                                    name,
                                    arguments,
                                },
                            )
                            .collect();
                        text.answer = Some(reply.text);
                        text.finish_reason = reply.finish_reason;
                    }
                    Err(failure) => {
                        facts.failure =
                            Some(format!("the endpoint gave no answer: {}", failure.cause));
                        text.error = failure.detail;
                    }
                }
            }
        }
        (run.facts, run.text) = (facts, text);
        Ok(())
    }

    /// The evaluators that have not given the run a score, and still may.
    pub(super) fn pending<'a>(&'a self, run: &Run) -> Vec<&'a Evaluator> {
        let RunFacts {
            failure,
            scores,
            unscored,
            has_judge_failed,
            ..
        } = &run.facts;
        let is_due = |evaluator: &&Evaluator| {
            let is_retried = *has_judge_failed && evaluator.calls() > 0;
            failure.is_none()
                && !scores.contains_key(&evaluator.name)
                && (is_retried || !unscored.contains_key(&evaluator.name))
        };
        self.task.evaluators.iter().filter(is_due).collect()
    }

    /// `id` is the item's, if it is in a dataset.
    pub(super) async fn score(&self, id: &str, item: &ItemText, run: &mut Run) -> Result<(), Halt> {
        let pending = self.pending(run);
        // Until all have been asked, the run must not pass for one that is fully scored.
        run.facts.has_judge_failed = !pending.is_empty();
        let mut has_judge_failed = false;
        for evaluator in pending {
            let name = evaluator.name.clone();
            let outcome = self.evaluate(evaluator, (id, item), run).await?;
            has_judge_failed |= matches!(outcome, Outcome::JudgeFailed(_));
            match outcome {
                Outcome::Score(value, reason) => {
                    run.facts.unscored.remove(&name);
                    run.text
                        .reasons
                        .extend(reason.map(|reason| (name.clone(), reason)));
                    run.facts.scores.insert(name, value);
                }
                Outcome::Inapplicable(why) => _ = run.facts.unscored.insert(name, why),
                Outcome::JudgeFailed(cause) => {
                    _ = run
                        .facts
                        .unscored
                        .insert(name, format!("the judge gave no score: {cause}"))
                }
            }
        }
        run.facts.has_judge_failed = has_judge_failed;
        Ok(())
    }

    async fn evaluate(
        &self,
        evaluator: &Evaluator,
        (id, item): (&str, &ItemText),
        run: &mut Run,
    ) -> Result<Outcome, Halt> {
        let answer = run.text.answer.clone().unwrap_or_default();
        if let Some(matched) = evaluator.matched(&answer, &item.expected, |text| {
            self.reader().is_redacted(text)
        }) {
            return Ok(
                matched.map_or_else(Outcome::Inapplicable, |value| Outcome::Score(value, None))
            );
        }
        Ok(match &evaluator.method {
            Method::Rubric(..) if answer.trim().is_empty() && run.text.tool_calls.is_empty() => {
                let is_lower_better = self
                    .reader()
                    .settings()
                    .diagnose
                    .is_lower_better(&evaluator.name);
                Outcome::Score(is_lower_better.into(), Some("The answer is empty.".into()))
            }
            Method::Rubric(id, judge) => {
                let answered = self.as_trace(item, run);
                let case = Case::of(&answered.trace);
                let rubric = self.rubrics.iter().find(|rubric| rubric.id == *id);
                let Some(rubric) = rubric.filter(|rubric| rubric.applies_to(&case)) else {
                    let lacking = rubric.and_then(|rubric| rubric.lacks(&case));
                    let lacking = tellwhy_model::json::into_text(serde_json::json!(lacking));
                    return Ok(Outcome::Inapplicable(format!(
                        "the rubric needs the {lacking}, and there is none"
                    )));
                };
                let prompt = rubric.prompt(&case, answered.prompts().pieces);
                let verdict = self
                    .ask(judge, &prompt, run, |reply| rubric.verdict(reply))
                    .await?;
                verdict.map_or_else(Outcome::JudgeFailed, |verdict| {
                    Outcome::Score(verdict.value.unwrap_or_default(), Some(verdict.reason))
                })
            }
            Method::Pairwise(other, judge) => {
                let others = self
                    .reader()
                    .runs_of(other, &[id])
                    .await?
                    .remove(id)
                    .unwrap_or_default();
                let others: Vec<_> = others
                    .into_iter()
                    .filter_map(|run| run.text.answer)
                    .collect();
                let Some(other) = others.iter().cycle().nth(run.repetition as usize - 1) else {
                    return Ok(Outcome::Inapplicable(
                        "the other experiment has no answer to this item".into(),
                    ));
                };
                let mut sum = 0.0;
                let mut reason = None;
                for (is_first, pair) in
                    [(true, [answer.as_str(), other]), (false, [other, &answer])]
                {
                    match self
                        .ask(
                            judge,
                            &pairwise_prompt(item, pair),
                            run,
                            Prompt::read::<Preference>,
                        )
                        .await?
                    {
                        Err(cause) => return Ok(Outcome::JudgeFailed(cause)),
                        Ok(preference) => {
                            sum += preference.score_of(is_first);
                            reason.get_or_insert(format!(
                                "With this answer first: {}",
                                preference.reason
                            ));
                        }
                    }
                }
                Outcome::Score(sum / 2.0, reason)
            }
            Method::Signal(name) => match self.as_trace(item, run).signals().remove(name) {
                Some(value) => Outcome::Score(value, None),
                None => Outcome::Inapplicable("the signal does not apply to this answer".into()),
            },
            Method::Exact | Method::Contains(_) | Method::Regex(_) | Method::Json => {
                Outcome::Inapplicable(String::new())
            }
        })
    }

    /// So that signals and judges see it as they would in production. Of the user's own function, only the question is known.
    fn as_trace(&self, item: &ItemText, run: &Run) -> Answered {
        let rendered = self
            .task
            .definition
            .as_ref()
            .and_then(|definition| definition.render(&item.all_variables(), &[]).ok());
        let request = rendered.unwrap_or_else(|| Request {
            messages: vec![Message::text(Role::User, item.question())],
            ..Request::default()
        });
        let calls = run.text.tool_calls.iter().cloned().enumerate();
        let reply = Reply {
            text: run.text.answer.clone().unwrap_or_default(),
            tool_calls: calls
                .map(|(id, RequestedTool { name, arguments })| ToolCall {
                    id: id.to_string(),
                    name,
                    arguments,
                })
                .collect(),
            finish_reason: run.text.finish_reason.clone(),
            usage: None,
        };
        Answered::alone(
            &request,
            &reply,
            &item.documents(),
            self.reader().rules(),
            self.reader().now(),
        )
    }

    async fn ask<T>(
        &self,
        judge: &str,
        prompt: &Prompt,
        run: &mut Run,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<Result<T, String>, Halt> {
        let settings = self.reader().settings();
        let endpoint = match crate::prove::judge_endpoint(settings, judge) {
            Ok(endpoint) => endpoint,
            Err(cause) => return Ok(Err(cause)),
        };
        let sent = self
            .send(
                (&endpoint, &settings.judge.request(judge, prompt)),
                true,
                None,
            )
            .await?;
        run.facts.spent_usd += sent.cost.unwrap_or_default();
        Ok(sent
            .result
            .and_then(|reply| verdict_in(&reply, prompt, read))
            .map_err(|failure| failure.cause))
    }
}
