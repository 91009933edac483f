import { api } from "@/api/client";
import { unique } from "@/lib/lists";

export const MATCHES = new Map([
  ["exact", "is the expected answer"],
  ["contains", "contains the expected answer"],
  ["regex", "matches it as a regular expression"],
  ["json", "is the expected JSON"],
]);

/** The evaluators that are chosen by their names alone. Of two with one name, the server takes the earlier. */
export function useScoreChoices() {
  const known = api.useQuery("get", "/api/v1/rubrics").data;
  const rubrics = unique(known?.rubrics.map(({ name }) => name) ?? []).filter((name) => !MATCHES.has(name));
  const signals = known?.answer_signals.filter((name) => !rubrics.includes(name)) ?? [];
  return [
    { group: "Against the expected answer", items: [...MATCHES.keys()] },
    { group: "Rubrics, which the judge applies", items: rubrics },
    { group: "Signals, which cost nothing", items: signals },
  ];
}
