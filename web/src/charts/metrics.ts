// The metrics of `/measure`, which dashboards chart and monitors watch.

import type { Schemas } from "@/api/client";
import { useFields } from "@/api/hooks";
import { marked } from "@/lib/doubts";
import { count, duration, money, percent, score } from "@/lib/format";
import { periodOf } from "@/lib/period";
import type { Format } from "@/lib/units";
import type { View } from "@/lib/view";

type Unit = Schemas["MetricUnit"];

interface Metric {
  label: string;
  unit: Unit;
  /** What to add to the view of its traces. */
  through?: View;
}

const FAILED = { where: ["error=true"] };
const DEAREST = { sort: "-cost_usd" };
const SLOWEST = { sort: "-duration_ms" };

const METRICS = new Map<string, Metric>([
  ["traces", { label: "Traces", unit: "count" }],
  ["errors", { label: "Errors", unit: "count", through: FAILED }],
  ["error_rate", { label: "Error rate", unit: "share", through: FAILED }],
  ["cost_usd", { label: "Cost", unit: "dollars", through: DEAREST }],
  ["cost_per_trace", { label: "Cost per trace", unit: "dollars", through: DEAREST }],
  ["cost_per_outcome", { label: "Cost per outcome", unit: "dollars", through: DEAREST }],
  ["input_tokens", { label: "Input tokens", unit: "count" }],
  ["output_tokens", { label: "Output tokens", unit: "count" }],
  ["success", { label: "Success rate", unit: "share" }],
  ["latency_p50", { label: "Median latency", unit: "milliseconds", through: SLOWEST }],
  ["latency_p95", { label: "Latency, p95", unit: "milliseconds", through: SLOWEST }],
  ["latency_p99", { label: "Latency, p99", unit: "milliseconds", through: SLOWEST }],
  ["ttft_p50", { label: "Median time to first token", unit: "milliseconds" }],
  ["ttft_p95", { label: "Time to first token, p95", unit: "milliseconds" }],
]);

export const metricOf = (name = ""): Metric =>
  METRICS.get(name.trim().toLowerCase()) ?? { label: name.replace(/^score\./, "Score: "), unit: "score" };

/** For a select. `chosen` is among them even if no trace has that score any more. */
export function useMetricChoices(chosen: string) {
  const fields = useFields().data?.fields ?? [];
  const scores = fields.map(({ name }) => name).filter((name) => name.startsWith("score."));
  return [...new Set([...METRICS.keys(), ...scores, chosen])].map((value) => ({ value, label: metricOf(value).label }));
}

export const FORMATS: Record<Unit, Format> = { count, share: percent, score, milliseconds: duration, dollars: money };

/** A row's figure, with the marks of a cost. An unknown price is never shown as zero. */
export function figureText(row: Schemas["MeasuredRow"], unit: Unit) {
  const value = Number(row.value);
  return row.unpriced_calls && !value ? "unpriced" : marked(FORMATS[unit](value), row);
}

export const groupName = (group: string | null | undefined) => group || "(none)";

/** The view that has these filters. The narrowest `since` and `until` become its range. */
export function viewOf(filters: string[], now = Date.now()): View {
  const period = periodOf(filters, now);
  const bounds = (end: "since" | "until") =>
    filters.filter((filter) => filter.startsWith(`${end}=`) && periodOf([filter], now)[end] !== undefined);
  const narrowest = (end: "since" | "until") =>
    bounds(end)
      .find((filter) => periodOf([filter], now)[end] === period[end])
      ?.slice(`${end}=`.length);
  const since = narrowest("since");
  const until = narrowest("until");
  const moved = [...(since ? bounds("since") : []), ...(until ? bounds("until") : [])];
  return { where: [...new Set(filters.filter((filter) => !moved.includes(filter)))], since, until };
}

/** The view of the traces behind a metric's figure. */
export function tracesOf(metric: string | undefined, filters: string[]): View {
  const { through } = metricOf(metric);
  return { ...through, ...viewOf([...filters, ...(through?.where ?? [])]) };
}
