import type { Schemas } from "@/api/client";

/** From the traces of each cohort that took a path or an edge, their shares of those cohorts. */
export const sharesOf = (traces: number[], cohorts: Schemas["PathCohort"][]) =>
  cohorts.map(({ counted }, side) => (traces[side] ?? 0) / counted);

/** Which way a share went, if the server found that it changed. */
export function changeOf(
  { has_changed }: { has_changed: boolean },
  [before = 0, after = 0]: number[],
): "more" | "fewer" | undefined {
  if (!has_changed) return undefined;
  return after > before ? "more" : "fewer";
}
