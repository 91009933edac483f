// A bounded queue that is sent in batches. OpenTelemetry's batch processor has no bound in bytes, and no count of what
// it loses.

import { getNumberFromEnv } from "@opentelemetry/core";
import { warnOnce } from "./faults.js";

const MAX_WAITING_CHARS = 32_000_000;
const MAX_BATCH_CHARS = 1_000_000; // gRPC receivers take 4 MiB

/** Counts of spans and of scores that were sent apart from them. `dropped` includes what the server rejected. */
export interface Stats {
  sent: number;
  dropped: number;
  waiting: number;
}

function setting(name: string, fallback: number): number {
  const value = getNumberFromEnv(name) ?? 0;
  return value >= 1 ? value : fallback;
}

function warnOfUnsent(count: number): void {
  warnOnce(`${String(count)} spans could not be sent before shutdown`);
}

export class Outbox<T> {
  readonly stats: Stats = { sent: 0, dropped: 0, waiting: 0 };
  readonly #maxWaiting = setting("OTEL_BSP_MAX_QUEUE_SIZE", 16_384);
  readonly #maxBatch = Math.min(setting("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", 512), this.#maxWaiting);
  readonly #timer: NodeJS.Timeout;
  #queue: { record: T; chars: number }[] = [];
  #underWay: T[] = [];
  #chars = 0;
  #admitted = 0;
  #isFailing = false;
  #sending?: Promise<void>;
  #retries = new AbortController();

  /** `send` returns how many of a batch were taken. */
  constructor(private readonly send: (batch: T[], giveUp: AbortSignal) => Promise<number>) {
    this.#timer = setInterval(() => void this.#sendNext(), setting("OTEL_BSP_SCHEDULE_DELAY", 1000)).unref();
  }

  put(record: T, chars: number): void {
    if (this.#queue.length >= this.#maxWaiting || this.#chars >= MAX_WAITING_CHARS) {
      this.stats.dropped++;
      warnOnce("the export buffer is full, so spans are dropped; stats() counts them");
      return;
    }
    this.#queue.push({ record, chars });
    this.#chars += chars;
    this.#admitted++;
    this.stats.waiting++;
    this.#sendIfFull();
  }

  async flush(timeoutMs: number): Promise<boolean> {
    const [due, dropped] = [this.#admitted, this.stats.dropped];
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<"late">((resolve) => (timer = setTimeout(resolve, timeoutMs, "late")));
    const isDone = () => this.#admitted - this.stats.waiting >= due;
    while (!isDone() && (await Promise.race([this.#sendNext(), late])) !== "late");
    clearTimeout(timer);
    return isDone() && this.stats.dropped === dropped;
  }

  /** Drops what has not set out yet, and what waits for a retry. */
  giveUp(): void {
    this.#retries.abort();
    this.#retries = new AbortController();
    const unsent = this.#queue.length;
    if (unsent > 0) warnOfUnsent(unsent);
    this.#count(unsent, 0);
    [this.#queue, this.#chars] = [[], 0];
  }

  /** Gives all that waits to a sender that blocks. A batch that is under way goes again, since it may not have left. */
  drain(send: (records: T[]) => number): void {
    const records = [...this.#underWay, ...this.#queue.map(({ record }) => record)];
    if (records.length === 0) return;
    [this.#underWay, this.#queue, this.#chars] = [[], [], 0];
    const sent = send(records);
    this.#count(records.length, sent);
    if (sent < records.length) warnOfUnsent(records.length - sent);
  }

  close(): void {
    this.giveUp();
    clearInterval(this.#timer);
  }

  // After a failure only the timer sends, which holds no process open. Else a backlog would, batch after batch.
  #sendIfFull(): void {
    const hasBatch = this.#queue.length >= this.#maxBatch || this.#chars >= MAX_BATCH_CHARS;
    if (hasBatch && !this.#isFailing) void this.#sendNext();
  }

  #sendNext(): Promise<void> {
    return (this.#sending ??= this.#sendBatch().then(() => {
      this.#sending = undefined;
      this.#sendIfFull();
    }));
  }

  async #sendBatch(): Promise<void> {
    if (this.#queue.length === 0) return;
    await new Promise(setImmediate); // not in the midst of the request that filled the batch
    let [size, taken] = [0, 0];
    for (const { chars } of this.#queue) {
      // A large record goes alone, so that no other is lost if it is refused.
      if (size >= this.#maxBatch || (size > 0 && taken + chars > MAX_BATCH_CHARS)) break;
      size++;
      taken += chars;
    }
    if (size === 0) return;
    this.#chars -= taken;
    this.#underWay = this.#queue.splice(0, size).map(({ record }) => record);
    const sent = await this.send(this.#underWay, this.#retries.signal);
    if (this.#underWay.length === 0) return; // `drain` has counted them
    this.#underWay = [];
    this.#isFailing = sent === 0;
    this.#count(size, sent);
  }

  #count(tried: number, sent: number): void {
    this.stats.waiting -= tried;
    this.stats.sent += sent;
    this.stats.dropped += tried - sent;
  }
}
