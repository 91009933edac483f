import type { Schemas } from "@/api/client";
import { FORMATS, metricOf } from "@/charts/metrics";

const CALENDAR: Record<string, string> = { day: "today", week: "this week", month: "this month" };

/** Such as "Cost for each tenant, this month". */
export function subjectOf({ metric, by, window = "" }: Schemas["Monitor"]) {
  const when = CALENDAR[window.toLowerCase()] ?? `in the last ${window}`;
  return `${metricOf(metric).label}${by ? ` for each ${by}` : ""}, ${when}`;
}

/** Such as "over $50.00". */
export function limitsOf({ metric, below, above, baseline = [] }: Schemas["Monitor"]) {
  const format = FORMATS[metricOf(metric).unit];
  const limits = [
    below != null && `under ${format(below)}`,
    above != null && `over ${format(above)}`,
    baseline.length > 0 && `worse than ${baseline.join(" ")}`,
  ];
  return limits.filter(Boolean).join(", or ");
}
