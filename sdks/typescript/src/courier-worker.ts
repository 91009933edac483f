// The program of the worker that courier.ts starts.

import { workerData } from "node:worker_threads";
import { emptyResource } from "@opentelemetry/resources";
import type { Errand } from "./courier.js";
import { Export } from "./export.js";
import { unpack } from "./parcel.js";
import { Privacy } from "./privacy.js";

const { destination, parcel, timeoutMs, sent } = workerData as Errand;
const alreadyApplied = new Privacy(false, undefined, Infinity);
const sender = new Export(destination, alreadyApplied, emptyResource());
for (const record of unpack(parcel)) sender.put(record);
await sender.outbox.flush(timeoutMs);
Atomics.store(sent, 0, sender.outbox.stats.sent);
Atomics.notify(sent, 0);
