import { client, dataOf, read, type Schemas } from "@/api/client";
import type { TraceQuery } from "./TraceList";

/** A page of traces with all of each question and answer. It has fewer than `limit` if they are too large together. */
export async function fetchWhole(query: TraceQuery, offset: number, limit: number): Promise<Schemas["TraceList"]> {
  const reply = await client.GET("/api/v1/traces", read({ ...query, whole: true, offset, limit }));
  if (reply.error?.code === "invalid" && limit > 1) return fetchWhole(query, offset, Math.ceil(limit / 10));
  return dataOf(reply);
}
