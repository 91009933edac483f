// The steps of a chart's time axis, and the figure of each.

import type { Schemas } from "@/api/client";
import type { Doubts } from "@/lib/doubts";
import { greatest, sum } from "@/lib/lists";
import type { Period } from "@/lib/period";
import type { Plot } from "./plots";

const MOST_STEPS = 150;
/** In seconds. Each is a multiple of the one before, as the server's are. */
const STEPS = [10, 30, 60, 300, 600, 1800, 3600, 10_800, 21_600, 43_200, 86_400, 604_800];

export interface Steps {
  /** When each begins. */
  times: number[];
  /** In milliseconds. */
  step: number;
  /** Whether the last has not ended yet. */
  isFilling: boolean;
}

/** The whole period that was asked for, up to now. The server's step suits its points, and so may be too short. */
export function stepsOf({ points, step_seconds }: Schemas["Series"], period: Period, now: number): Steps {
  const starts = points.map(({ time }) => Date.parse(time));
  const from = Math.min(period.since ?? now, starts[0] ?? now);
  const to = Math.max(Math.min((period.until ?? Infinity) - 1, now), starts.at(-1) ?? from);

  const least = Math.max(step_seconds, (to - from) / 1000 / MOST_STEPS);
  const seconds = STEPS.find((step) => step >= least) ?? Math.ceil(least / step_seconds) * step_seconds;
  const step = seconds * 1000;
  const first = Math.floor(from / step);
  const times = Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
  return { times, step, isFilling: (first + times.length) * step > now && (period.until ?? Infinity) > now };
}

export interface Figure {
  value: number;
  doubts: Doubts;
  /** Percentiles cannot be added up, but that of the whole is at most the highest of its parts'. */
  isUpperBound: boolean;
}

/** A plot's figure in each step, or null where it has none. */
export function figuresOf({ points, combine }: Plot, { times, step }: Steps): (Figure | null)[] {
  const known = points.filter(({ value }) => value != null);
  const byStep = Map.groupBy(known, ({ time }) => Math.floor(Date.parse(time) / step) * step);
  return times.map((time) => {
    const parts = byStep.get(time);
    if (!parts) return null;
    const calls = (kind: keyof Doubts) => sum(parts, ({ doubts }) => doubts?.[kind]);
    const doubts = {
      estimated_calls: calls("estimated_calls"),
      unpriced_calls: calls("unpriced_calls"),
      incomplete_calls: calls("incomplete_calls"),
      upper_bound_calls: calls("upper_bound_calls"),
    };
    return { value: COMBINED[combine](parts), doubts, isUpperBound: combine === "highest" && parts.length > 1 };
  });
}

const COMBINED: Record<Plot["combine"], (points: Plot["points"]) => number> = {
  sum: (points) => sum(points, ({ value }) => value),
  mean: (points) =>
    sum(points, ({ value, weight = 1 }) => (value ?? 0) * weight) / sum(points, ({ weight = 1 }) => weight),
  highest: (points) => greatest(points, ({ value }) => value),
};
