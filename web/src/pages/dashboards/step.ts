import { useState } from "react";
import { api, read } from "@/api/client";
import { periodOf } from "@/lib/period";

const MOST_STEPS = 100;
/** With their lengths in minutes. */
const STEPS = Object.entries({ "1m": 1, "5m": 5, "15m": 15, "1h": 60, "3h": 180, "6h": 360, day: 1440, week: 10_080 });

/** The shortest step that suits the filters' range. A range with no start begins at its first trace. */
export function useStep(where: string[], enabled: boolean) {
  const [now] = useState(Date.now);
  const { since, until = now } = periodOf(where, now);
  const isOpen = enabled && since === undefined;
  const series = api.useQuery("get", "/api/v1/series", read({ where }), { enabled: isOpen });
  if (!enabled || (isOpen && series.isPending)) return undefined;

  const first = series.data?.total?.time;
  const minutes = (Math.min(until, now) - (since ?? (first ? Date.parse(first) : 0))) / 60_000;
  return STEPS.find(([, length]) => minutes / length <= MOST_STEPS)?.[0] ?? "month";
}
