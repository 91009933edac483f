import type { Schemas } from "@/api/client";
import { useFields } from "@/api/hooks";

export type Tone = "good" | "warn" | "bad" | "plain" | "accent";

/** Tells whether a score is one that flags a fault, such as `refusal`. It is undefined until that is known. */
export function useLowerIsBetter() {
  const fields = useFields().data?.fields;
  return (name: string) => fields?.some((field) => field.name === `score.${name}` && field.lower_is_better);
}

export function toneOf(value: number | null | undefined, lowerIsBetter: boolean | undefined): Tone {
  if (lowerIsBetter === undefined || value == null || value < 0 || value > 1) return "plain";
  const goodness = lowerIsBetter ? 1 - value : value;
  return goodness >= 0.7 ? "good" : goodness >= 0.5 ? "warn" : "bad";
}

/** The filters for a bin of a score. The top one includes its end. */
export const rangeOf = (name: string, from: number, to: number) => [
  `score.${name}>=${from}`,
  `score.${name}${to >= 1 ? "<=" : "<"}${to}`,
];

type AnyScore = Schemas["ScorePoint" | "ScoreSummary"];

export const SESSIONS_SUFFIX = " (sessions)";

/** Traces and sessions may have scores of one name. They are different measures, so they are listed apart. */
export const listedName = (score: AnyScore) =>
  "of_sessions" in score && score.of_sessions ? score.name + SESSIONS_SUFFIX : score.name;

/** What a summary's `traces` and `histogram` count. */
export const unitOf = (score: Schemas["ScoreSummary"]) => (score.of_sessions ? "session" : "trace");

/** The listed names of scores, with the one that best stands for quality first. */
export function useScoreNames(scores: AnyScore[] = []): string[] {
  const lowerIsBetter = useLowerIsBetter();
  const ranks = new Map<string, { tier: number; size: number }>();
  for (const score of scores) {
    const [isSignal, size] =
      "source" in score ? [score.source === "signal", score.traces] : [score.is_signal, score.scores];
    const tier = 2 * Number(isSignal) + Number(lowerIsBetter(score.name) ?? false);
    const name = listedName(score);
    ranks.set(name, { tier, size: size + (ranks.get(name)?.size ?? 0) });
  }
  return [...ranks].sort(([, a], [, b]) => a.tier - b.tier || b.size - a.size).map(([name]) => name);
}
