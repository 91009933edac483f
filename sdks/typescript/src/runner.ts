// Runs the user's function on what is left of an experiment, and sends the runs as they end.

import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { ApiError, type Client } from "./client.js";
import { dataset, type Item } from "./datasets.js";
import type { Experiment } from "./results.js";
import { runTrial, type Run, type Trials } from "./trial.js";

export type Progress = (done: number, total: number) => void;

interface Rows {
  rows: { item: { id: string }; runs: { repetition: number; failure: string | null }[] }[];
  more: boolean;
}

const SEND_MS = 500;
const BATCH_RUNS = 500;
const BATCH_CHARS = 1 << 20;
const RETRY_MS = [500, 1000, 2000, 4000, 8000];
const PAGE = 200;

const keyOf = (id: string, repetition: number) => `${String(repetition)} ${id}`;

export class Runner {
  readonly #route: string[];
  readonly #unsent: Run[] = [];
  #isStopped = false;

  constructor(
    private readonly client: Client,
    private readonly experiment: Experiment,
    private readonly progress: Progress,
  ) {
    this.#route = ["experiments", experiment.id, "runs"];
  }

  /** False if it was cancelled on the server, or by `stop`. Then it does not wait for the runs under way. */
  async run(trials: Trials, concurrency: number, stop: AbortSignal): Promise<boolean> {
    const answered = await this.#answered();
    await this.#post([], RETRY_MS); // opens a cancelled one again
    const due = this.#due(answered);
    let done = answered.size;
    const work = async () => {
      for await (const [item, repetition] of due) {
        if (this.#isStopped || stop.aborted) return;
        this.#unsent.push(await runTrial(trials, item, repetition));
        this.progress(++done, this.experiment.items * this.experiment.repeat);
        await setImmediate(); // a function that never waits would keep out timers and signals
      }
    };
    const ended = Promise.all(Array.from({ length: concurrency }, work)).then(() => true);
    try {
      for (let hasEnded = false; !hasEnded && !this.#isStopped && !stop.aborted;) {
        hasEnded = await Promise.race([ended, sleep(SEND_MS, false)]);
        await this.#send(RETRY_MS);
      }
      return !this.#isStopped && !stop.aborted;
    } catch (error) {
      // What has been paid for is kept, whatever stopped the rest.
      this.#isStopped = true;
      await this.#send([]).catch(() => undefined);
      throw error;
    }
  }

  async #answered(): Promise<Set<string>> {
    const answered = new Set<string>();
    for (let offset = 0, more = this.experiment.totals.runs > 0; more; offset += PAGE) {
      const page = await this.client.ask<Rows>("GET", this.#route, { query: { offset, limit: PAGE } });
      for (const { item, runs } of page.rows) {
        for (const run of runs) if (run.failure === null) answered.add(keyOf(item.id, run.repetition));
      }
      more = page.more;
    }
    return answered;
  }

  async *#due(answered: Set<string>): AsyncGenerator<[Item, number]> {
    const { dataset: name, dataset_version: version, split, repeat } = this.experiment;
    let left = this.experiment.items;
    for await (const item of await dataset(name, { version, split: split ?? undefined, client: this.client })) {
      for (let repetition = 1; repetition <= repeat; repetition++) {
        if (!answered.has(keyOf(item.id, repetition))) yield [item, repetition];
      }
      if (--left === 0) return;
    }
  }

  async #send(pauses: number[]): Promise<void> {
    for (let left = this.#unsent.length; left > 0;) {
      let chars = 0;
      const fits = (run: Run, place: number) => (chars += JSON.stringify(run).length) <= BATCH_CHARS || place === 0;
      const batch = this.#unsent.slice(0, Math.min(left, BATCH_RUNS)).filter(fits);
      if ((await this.#post(batch, pauses)).state === "cancelled") this.#isStopped = true;
      this.#unsent.splice(0, batch.length);
      left -= batch.length;
    }
  }

  /** A run takes the place of an earlier one, so sending it twice does no harm. */
  async #post(runs: Run[], [pause, ...later]: number[]): Promise<{ state?: string }> {
    try {
      return await this.client.ask("POST", this.#route, { body: { runs } });
    } catch (error) {
      const isRetryable = error instanceof ApiError && [undefined, 429, 502, 503, 504].includes(error.status);
      if (pause === undefined || !isRetryable) throw error;
    }
    await sleep(pause);
    return this.#post(runs, later);
  }
}
