// A trial runs each variant on each case. Its answers were paid for, so they outlive the page, as drafts do.

import { problemOf, type Schemas } from "@/api/client";
import { createStore } from "@/lib/store";
import { streamRun } from "./stream";
import { definitionOf, type Variant } from "./variant";

/** A browser has six connections to a server, and the rest of the app needs some. */
const CALLS_AT_ONCE = 4;

export interface Case {
  item: Schemas["ItemText"];
  /** The call that it came from. */
  trace?: { id: string; span?: string };
  recorded?: { answer: string; tool_calls?: Schemas["RequestedTool"][] };
}

export interface Answer {
  state: "waiting" | "running" | "done" | "stopped";
  /** The words so far. */
  text: string;
  run?: Schemas["ExperimentRun"];
}

export interface Trial {
  /** As they were when it began. */
  variants: Variant[];
  cases: Case[];
  /** By case, and then by variant. */
  answers: Answer[][];
  isRunning: boolean;
  control: AbortController;
}

const trials = createStore<Record<string, Trial>>({});

export const useTrial = (key: string) => trials.useValue()[key];

export const stopTrial = (key: string) => trials.get()[key]?.control.abort();

export function forgetTrial(key: string) {
  stopTrial(key);
  const others = { ...trials.get() };
  delete others[key];
  trials.set(others);
}

export const forgetTrials = () => Object.keys(trials.get()).forEach(forgetTrial);

export async function runTrial(key: string, variants: Variant[], cases: Case[], scores: string[]) {
  stopTrial(key);
  const control = new AbortController();
  const answers = cases.map(() => variants.map((): Answer => ({ state: "waiting", text: "" })));
  trials.set({ ...trials.get(), [key]: { variants, cases, answers, isRunning: true, control } });

  function change(changes: (trial: Trial) => Partial<Trial>) {
    const trial = trials.get()[key];
    // It may have been forgotten, or another may have taken its place.
    if (trial?.control === control) trials.set({ ...trials.get(), [key]: { ...trial, ...changes(trial) } });
  }

  async function answer(row: number, column: number) {
    const show = (answer: Answer) =>
      change(({ answers }) => ({ answers: answers.with(row, answers[row]!.with(column, answer)) }));
    const asked = { definition: definitionOf(variants[column]!.fields), item: cases[row]!.item, scores };
    let text = "";
    try {
      control.signal.throwIfAborted();
      show({ state: "running", text });
      const run = await streamRun(asked, control.signal, (words) => show({ state: "running", text: (text += words) }));
      show({ state: "done", text: run.answer ?? "", run });
    } catch (error) {
      if (control.signal.aborted) show({ state: "stopped", text });
      else show({ state: "done", text, run: { repetition: 1, failure: problemOf(error).error } });
    }
  }

  const queue = cases.flatMap((_, row) => variants.map((_, column) => ({ row, column })));
  async function work() {
    for (let next = queue.shift(); next; next = queue.shift()) await answer(next.row, next.column);
  }
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, work));
  change(() => ({ isRunning: false }));
}
