// Holds Ctrl-C back until each experiment under way has saved its runs. A second one ends the process at once.

import { flush } from "./setup.js";

const FLUSH_MS = 3000;

const active = new Set<AbortController>();
let mustEndProcess = false;

function interrupt(): void {
  mustEndProcess = process.listenerCount("SIGINT") === 0; // or else the application decides how it ends
  for (const controller of active) controller.abort();
}

export class Interruption {
  readonly #controller = new AbortController();
  /** Aborted by Ctrl-C, or by the user's own signal. */
  readonly signal: AbortSignal;

  constructor(own?: AbortSignal) {
    this.signal = AbortSignal.any([this.#controller.signal, ...(own ? [own] : [])]);
    if (active.size === 0) process.prependOnceListener("SIGINT", interrupt);
    active.add(this.#controller);
  }

  async end(): Promise<void> {
    active.delete(this.#controller);
    if (active.size > 0) return;
    process.off("SIGINT", interrupt);
    if (!mustEndProcess) return;
    await flush(FLUSH_MS);
    process.kill(process.pid, "SIGINT");
  }
}
