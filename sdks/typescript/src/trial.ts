// Runs the user's function on one item as a trace, and scores the answer with the user's evaluators.

import { context } from "@opentelemetry/api";
import { inExperiment } from "./context.js";
import type { Item } from "./datasets.js";
import { Step } from "./step.js";
import { isGenerator } from "./streams.js";
import { isObject, toText } from "./values.js";

/** What a stream yields is joined to one text. */
export type Task<Input, Answer> = (item: Item<Input>) => Answer | Promise<Answer>;
type Verdict = number | boolean | null | undefined | readonly [value: number | boolean, reason: string];
export type Evaluator<Input, Answer> = (
  item: Item<Input>,
  answer: Answer extends AsyncIterable<unknown> | Generator ? string : Answer,
) => Verdict | Promise<Verdict>;

export interface Trials {
  experimentId: string;
  task: Task<unknown, unknown>;
  evaluators: Map<string, Evaluator<unknown, unknown>>;
}

/** As the server takes it. */
export interface Run {
  item_id: string;
  repetition: number;
  answer?: string;
  error?: string;
  latency_ms?: number;
  trace_id?: string;
  scores: Record<string, number>;
  reasons: Record<string, string>;
}

const MAX_ANSWER_BYTES = 2 << 20;
const MAX_NOTE_CHARS = 4000;

/** It does not throw. */
export function runTrial({ experimentId, task, evaluators }: Trials, item: Item, repetition: number): Promise<Run> {
  return context.with(inExperiment(experimentId), async () => {
    const run: Run = { item_id: item.id, repetition, scores: {}, reasons: {} };
    let culprit = "";
    try {
      const answer = await answerTo(item, task, run);
      // Outside of the run's trace, whose cost and latency are those of the answer alone.
      for (const [name, evaluator] of evaluators) {
        culprit = `the evaluator ${name} failed: `;
        addScore(run, name, await evaluator(item, answer));
      }
      return run;
    } catch (error) {
      // Also after an evaluator's error: those that are thrown on bad answers must not raise the mean.
      return { ...run, answer: undefined, scores: {}, error: note(culprit + describe(error)) };
    }
  });
}

async function answerTo(item: Item, task: Trials["task"], run: Run): Promise<unknown> {
  let answer: unknown;
  const attributes = { "input.value": item.input, "tellwhy.experiment.item_id": item.id };
  await new Step("experiment.run", attributes).run(async (step) => {
    if (step.span.isRecording()) run.trace_id = step.traceId;
    const started = performance.now();
    answer = await task(item);
    if (isGenerator(answer) || (isObject(answer) && Symbol.asyncIterator in answer)) {
      let text = "";
      for await (const chunk of answer as AsyncIterable<unknown>) text += toText(chunk);
      answer = text;
    }
    run.latency_ms = performance.now() - started;
    step.output(answer);
  });
  // Half a surrogate pair would fail a whole batch.
  const bytes = Buffer.from(toText(answer ?? ""));
  if (bytes.length > MAX_ANSWER_BYTES) {
    throw new RangeError(`an answer may have up to ${String(MAX_ANSWER_BYTES >> 20)} MiB`);
  }
  run.answer = bytes.toString();
  return answer;
}

function addScore(run: Run, name: string, verdict: unknown): void {
  const [value, reason] = (Array.isArray(verdict) ? verdict : [verdict]) as unknown[];
  if (value == null) return;
  if (typeof value !== "boolean" && !(typeof value === "number" && Math.abs(value) < 1e14)) {
    throw new RangeError(`a score is a boolean or a number under 1e14, not ${toText(value)}`);
  }
  run.scores[name] = Number(value);
  if (reason != null) run.reasons[name] = note(toText(reason));
}

function describe(error: unknown): string {
  return error instanceof Error ? String(error) : toText(error);
}

function note(text: string): string {
  return Buffer.from(text.slice(0, MAX_NOTE_CHARS)).toString();
}
