// After `process.exit` or an uncaught error the event loop never turns again. A worker has a loop of its own.

import { accessSync } from "node:fs";
import { Worker } from "node:worker_threads";
import type { Sendable } from "./export.js";
import type { Destination } from "./otlp.js";
import { pack, type Parcel } from "./parcel.js";

export interface Errand {
  destination: Destination;
  parcel: Parcel;
  timeoutMs: number;
  /** Shared: -1 until the worker puts there how many were taken. */
  sent: Int32Array;
}

/** Blocks until the records are sent or the time is up, and says how many are known to have been taken. */
export function sendBlocking(destination: Destination, records: Sendable[], timeoutMs: number): number {
  const program = new URL("courier-worker.js", import.meta.url);
  accessSync(program); // a bundler may have left it out, and a worker could not report that
  const sent = new Int32Array(new SharedArrayBuffer(4)).fill(-1);
  const workerData: Errand = { destination, parcel: pack(records), timeoutMs, sent };
  // Without the options, since what they preload is the application's.
  new Worker(program, { workerData, execArgv: [], env: { ...process.env, NODE_OPTIONS: "" } });
  Atomics.wait(sent, 0, -1, timeoutMs);
  return Math.max(Atomics.load(sent, 0), 0);
}
