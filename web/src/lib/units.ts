import type { Schemas } from "@/api/client";
import { count, duration, money, percent, score, signed } from "./format";

export type Format = (value: number) => string;

export const UNITS: Record<Schemas["Unit"], Format> = {
  score,
  share: percent,
  milliseconds: duration,
  dollars: money,
  tokens: count,
};

/** The interval of a change. */
export const signedRange = (ends: Schemas["Amount"][], format: Format) =>
  ends.map((end) => signed(Number(end), format)).join(" to ");
