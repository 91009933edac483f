//! What some runs would cost, before any is made.

use tellwhy_experiments::{Evaluator, ItemText};
use tellwhy_model::{Money, Usage, json};
use tellwhy_prompts::Definition;
use tellwhy_store::Task;

use crate::api::experiments::Spending;
use crate::replay::Sender;

/// In tokens: an answer with nothing to go by, and what a judge's prompt and verdict add.
const USUAL_ANSWER: u64 = 200;
const JUDGE_PROMPT: u64 = 300;
const VERDICT: u64 = 80;

/// The tokens of an average call, and why each item that does not fit the prompt does not.
pub(super) fn usual_call<'a>(
    definition: Option<&Definition>,
    items: impl Iterator<Item = &'a ItemText>,
) -> (Usage, Vec<String>) {
    let (mut input, mut output, mut calls) = (0, 0, 0);
    let mut faults = Vec::new();
    for item in items {
        let request =
            definition.map(|definition| definition.render(&item.all_variables(), &item.images));
        let request = match request.transpose() {
            Ok(request) => request,
            Err(fault) => {
                faults.push(fault);
                continue;
            }
        };
        let limit = request
            .as_ref()
            .and_then(|request| request.parameters.get("max_tokens")?.as_u64());
        let expected = json::into_text(item.expected.clone()).len() as u64 / 2;
        input += request.map_or(item.question().len() as u64 / 4, |request| {
            request.input_tokens()
        });
        output += expected.max(USUAL_ANSWER).min(limit.unwrap_or(u64::MAX));
        calls += 1;
    }
    let [input, output] = [input, output].map(|tokens: u64| tokens / u64::max(calls, 1));
    (
        Usage {
            input,
            output,
            ..Usage::default()
        },
        faults,
    )
}

pub(super) fn of_runs(sender: &Sender, task: &Task, usual: Usage, runs: u64) -> Spending {
    let settings = sender.reader.settings();
    let judge_calls = runs * task.evaluators.iter().map(Evaluator::calls).sum::<u64>();
    let answers = task.definition.as_ref().and_then(|definition| {
        let model = definition.model.trim();
        let (_, endpoint) = settings.endpoints.for_model(model).ok()?;
        Some((runs, sender.price(endpoint, model, usual)))
    });
    let of_judge = Usage {
        input: usual.input + usual.output + JUDGE_PROMPT,
        output: VERDICT,
        ..Usage::default()
    };
    let verdicts = (judge_calls > 0).then(|| {
        (
            judge_calls,
            sender.price(&settings.judge_endpoint(), &settings.judge.model, of_judge),
        )
    });
    let parts = || answers.into_iter().chain(verdicts);
    Spending {
        calls: parts().map(|(calls, _)| calls).sum(),
        judge_calls,
        cost_usd: parts()
            .map(|(calls, price)| Some(Money(price?.0 * i128::from(calls))))
            .sum(),
    }
}
