import type { Schemas } from "@/api/client";
import type { Doubts } from "@/lib/doubts";

export interface Plot {
  label: string;
  color: string;
  points: { time: string; value: number | null | undefined; doubts?: Doubts }[];
}

/** One figure of each of a series' points. */
export const plotOf = (
  { points }: Schemas["Series"],
  label: string,
  color: string,
  figure: (point: Schemas["Point"]) => number | null | undefined,
): Plot => ({ label, color, points: points.map((point) => ({ time: point.time, value: figure(point) })) });

export const costPlot = ({ points }: Schemas["Series"]): Plot => ({
  label: "Cost",
  color: "var(--teal)",
  points: points.map((point) => ({
    time: point.time,
    value: point.cost_usd ? Number(point.cost_usd) : null,
    doubts: point,
  })),
});
