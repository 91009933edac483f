import type { Schemas } from "@/api/client";
import { useFields } from "@/api/hooks";
import { unique } from "./lists";

export type Tone = "good" | "warn" | "bad" | "plain" | "accent";

/** Tells whether a score is one that flags a fault, such as `refusal`. It is undefined until that is known. */
export function useLowerIsBetter() {
  const fields = useFields().data?.fields;
  return (name: string) => fields?.some((field) => field.name === `score.${name}` && field.lower_is_better);
}

/** A score's two ends, in the version that was given last. */
export const useScale = (name: string) =>
  useFields().data?.fields.find((field) => field.name === `score.${name}`)?.scale;

export function toneOf(value: number | null | undefined, lowerIsBetter: boolean | undefined): Tone {
  if (lowerIsBetter === undefined || value == null || value < 0 || value > 1) return "plain";
  const goodness = lowerIsBetter ? 1 - value : value;
  return goodness >= 0.7 ? "good" : goodness >= 0.5 ? "warn" : "bad";
}

type Version = Schemas["ScoreVersion"];

export const SESSIONS_SUFFIX = " (sessions)";

/** Traces and sessions may have scores of one name. They are different measures, so they are listed apart. */
export const listedName = (score: { name: string; of_sessions: boolean }) =>
  score.of_sessions ? score.name + SESSIONS_SUFFIX : score.name;

/** What a summary's `traces` and `histogram` count. */
export const unitOf = (score: { of_sessions: boolean }) => (score.of_sessions ? "session" : "trace");

/** In the server's order, which has the one that best stands for quality first. */
export const namesOf = (versions: Version[] = []) => unique(versions.map(listedName));

/** The versions of a listed name, the current one first. */
export const versionsOf = (list: Schemas["ScoreList"] | undefined, name: string | undefined) =>
  list?.versions.filter((version) => listedName(version) === name) ?? [];

export const isOfVersion = (summary: Schemas["ScoreSummary"], version: Version) =>
  summary.version === version.version && listedName(summary) === listedName(version);

/** For a list that is not grouped, in which a version has one summary. */
export const summaryOf = (list: Schemas["ScoreList"], version: Version) =>
  list.scores.find((summary) => isOfVersion(summary, version));

/** The filter for the traces that have a number of this version: those from its lowest bar up. */
export function scoredIn({ field, scale, bars: [lowest] }: Version) {
  const start = lowest?.where.find((filter) => filter.startsWith(`${field}>=`));
  return start ?? `${field}>=${scale[0]}`;
}

/** The names of a series' scores, with the one that best stands for quality first. */
export function useScoreNames(scores: Schemas["ScorePoint"][] = []): string[] {
  const lowerIsBetter = useLowerIsBetter();
  const ranks = new Map<string, { tier: number; size: number }>();
  for (const { name, is_signal, scores: size } of scores) {
    const tier = 2 * Number(is_signal) + Number(lowerIsBetter(name) ?? false);
    ranks.set(name, { tier, size: size + (ranks.get(name)?.size ?? 0) });
  }
  return [...ranks].sort(([, a], [, b]) => a.tier - b.tier || b.size - a.size).map(([name]) => name);
}
