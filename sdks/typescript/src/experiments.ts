// Starts, resumes and compares experiments.

import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type Client } from "./client.js";
import type { Dataset } from "./datasets.js";
import { Interruption } from "./interruption.js";
import type { Comparison, Experiment } from "./results.js";
import { Runner, type Progress } from "./runner.js";
import { defaultClient, ensureStarted, flush } from "./setup.js";
import type { Evaluator, Task, Trials } from "./trial.js";

export interface ResumeOptions<Input, Answer> {
  task?: Task<Input, Answer>;
  /** Each is the name of one of the server's, or a function of the item and the answer. */
  scores?: readonly (string | Evaluator<Input, Answer> | Record<string, Evaluator<Input, Answer>>)[];
  concurrency?: number;
  budgetUsd?: number;
  progress?: Progress;
  /** Cancels it, as Ctrl-C does. */
  signal?: AbortSignal;
  client?: Client;
}

export interface ExperimentOptions<Input, Answer> extends ResumeOptions<Input, Answer> {
  /** `NAME` or `NAME@VERSION`. */
  dataset: string | Dataset<Input>;
  /** In place of `task`: `NAME`, `NAME@VERSION` or `NAME@LABEL`. */
  prompt?: string;
  model?: string;
  repeat?: number;
  split?: string;
  first?: number;
}

type Options = ResumeOptions<unknown, unknown>;

const CONCURRENCY = 4;
const MAX_OWN_SCORES = 20;
const POLL_MS = 200;

const idOf = (experiment: string | Experiment) => (typeof experiment === "string" ? experiment : experiment.id);

/** Runs `task(item)` here, or the kept `prompt` on the server, and waits. */
export async function experiment<Input = unknown, Answer = unknown>(
  name: string,
  options: ExperimentOptions<Input, Answer>,
): Promise<Experiment> {
  const { dataset, task, prompt, model, repeat, first, concurrency, client = defaultClient() } = options;
  const scores = (options.scores ?? []).filter((score) => typeof score === "string");
  const taken = scores.map((score) => score.split(/[:=]/)[0]?.trim());
  const own = checked(options as Options, taken);
  if ((task === undefined) === (prompt === undefined) || (own.size > 0 && !task)) {
    throw new RangeError("give either a `task` or a `prompt`; evaluators of your own need a `task`");
  }
  const items =
    typeof dataset === "string"
      ? { dataset, split: options.split }
      : { dataset: `${dataset.name}@${String(dataset.version)}`, split: options.split ?? dataset.split };
  const limits = { budget_usd: options.budgetUsd, concurrency: task ? undefined : concurrency };
  const body = { name, ...items, first, repeat, scores, prompt, model, is_external: task !== undefined, limits };
  return finish(client, await client.ask("POST", ["experiments"], { body }), own, options as Options);
}

/** Runs only what failed or was not reached. One of your own function needs that, and your evaluators, again. */
export async function resume<Input = unknown, Answer = unknown>(
  experiment: string | Experiment,
  options: ResumeOptions<Input, Answer> = {},
): Promise<Experiment> {
  const { task, concurrency, client = defaultClient() } = options;
  let found = await client.ask<Experiment>("GET", ["experiments", idOf(experiment)]);
  const taken = Object.keys(found.evaluators);
  const own = checked(options as Options, taken);
  if ((task === undefined) === (found.model === null)) {
    throw new RangeError(`${found.name} ran ${task ? "a prompt, and takes no" : "a function; give it as"} \`task\``);
  }
  const missing = found.totals.scores.map(({ name }) => name).filter((name) => !own.has(name) && !taken.includes(name));
  if (missing.length > 0) {
    throw new RangeError(`give the evaluators that ${found.name} began with as \`scores\`: ${missing.join(", ")}`);
  }
  const body = { budget_usd: options.budgetUsd, concurrency };
  if (!task) found = await client.ask("POST", ["experiments", found.id, "resume"], { body });
  return finish(client, found, own, options as Options);
}

/** Pairs two experiments by item. `rules` is the text of a rules file. */
export function compare(
  baseline: string | Experiment,
  candidate: string | Experiment,
  options: { scores?: readonly string[]; rules?: string; client?: Client } = {},
): Promise<Comparison> {
  const { scores, rules, client = defaultClient() } = options;
  const route = ["experiments", idOf(baseline), "compare", idOf(candidate)];
  return client.ask("GET", route, { query: { score: scores, rules } });
}

/** Gives the user's evaluators. The server would refuse a bad name only after the answers have been paid for. */
function checked({ scores = [], concurrency = 1 }: Options, taken: unknown[]): Trials["evaluators"] {
  if (!Number.isInteger(concurrency) || concurrency < 1) throw new RangeError("`concurrency` is 1 or more");
  const own: Trials["evaluators"] = new Map();
  for (const score of scores) {
    if (typeof score === "string") continue;
    for (const [name, evaluator] of Object.entries(typeof score === "function" ? { [score.name]: score } : score)) {
      if (taken.includes(name) || own.has(name) || !/^\P{Cc}+$/u.test(name) || Buffer.byteLength(name) > 64) {
        throw new RangeError(`the evaluator "${name}" needs a name of its own, of up to 64 bytes: { NAME: function }`);
      }
      own.set(name, evaluator);
    }
  }
  if (own.size > MAX_OWN_SCORES) throw new RangeError(`give up to ${String(MAX_OWN_SCORES)} evaluators of your own`);
  return own;
}

async function finish(
  client: Client,
  started: Experiment,
  evaluators: Trials["evaluators"],
  options: Options,
): Promise<Experiment> {
  const { task, concurrency = CONCURRENCY, progress = draw, signal } = options;
  const route = ["experiments", started.id];
  const cancel = () => client.ask<Experiment>("POST", [...route, "cancel"]);
  const stop = new Interruption(signal);
  let experiment = started;
  try {
    if (task && started.state !== "running") {
      ensureStarted(client);
      const trials = { experimentId: started.id, task, evaluators };
      if (!(await new Runner(client, started, progress).run(trials, concurrency, stop.signal))) return await cancel();
      await flush(); // the server takes each run's cost from its trace
      experiment = await client.ask("POST", [...route, "resume"], { body: { budget_usd: options.budgetUsd } });
    }
    while (experiment.state === "running") {
      // Its totals take longer to work out, the more runs it has.
      await sleep(POLL_MS + experiment.totals.runs / 10);
      if (stop.signal.aborted) return await cancel();
      experiment = await client.ask("GET", route);
      if (!task) progress(experiment.totals.runs, experiment.items * experiment.repeat);
    }
    return experiment;
  } catch (error) {
    // A prompt's experiment goes on without us, unless the user has stopped it.
    if (task ?? !(error instanceof ApiError)) await cancel().catch(() => undefined);
    throw error;
  } finally {
    await stop.end();
  }
}

function draw(done: number, total: number): void {
  if (process.stderr.isTTY)
    process.stderr.write(`\r${String(done)}/${String(total)} runs${done === total ? "\n" : ""}`);
}
