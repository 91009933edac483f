import { count } from "./format";

/** Says so if only some of two cohorts' traces were compared. */
export const sampleNote = (compared: number[], all: number[] = []) =>
  all.some((traces, side) => traces > (compared[side] ?? 0))
    ? `a sample of ${all.map(count).join(" and ")}`
    : undefined;
