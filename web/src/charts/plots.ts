import type { Schemas } from "@/api/client";
import type { Doubts } from "@/lib/doubts";
import type { View } from "@/lib/view";

export interface Plot {
  label: string;
  color: string;
  /** How several points make one step of the chart. A mean is by their `weight`. */
  combine: "sum" | "mean" | "highest";
  points: { time: string; value: number | null | undefined; weight?: number; doubts?: Doubts }[];
  /** In place of the chart's own, where this is the first plot with a figure in the stretch that is opened. */
  through?: View;
}

/** One figure of each of a series' points. */
export const plotOf = (
  { points }: Schemas["Series"],
  label: string,
  color: string,
  figure: (point: Schemas["Point"]) => number | null | undefined,
  combine: Plot["combine"] = "sum",
): Plot => ({
  label,
  color,
  combine,
  points: points.map((point) => ({ time: point.time, value: figure(point), weight: point.traces })),
});

export const costPlot = ({ points }: Schemas["Series"]): Plot => ({
  label: "Cost",
  color: "var(--teal)",
  combine: "sum",
  points: points.map((point) => ({
    time: point.time,
    value: point.cost_usd ? Number(point.cost_usd) : null,
    doubts: point,
  })),
});
