import { api } from "@/api/client";

export const MATCHES = new Map([
  ["exact", "is the expected answer"],
  ["contains", "contains the expected answer"],
  ["regex", "matches it as a regular expression"],
  ["json", "is the expected JSON"],
]);

/** The evaluators that are chosen by their names alone. Of two with one name, the server takes the earlier. */
export function useScoreChoices() {
  const known = api.useQuery("get", "/api/v1/rubrics").data;
  // The last version of a name is its current one.
  const current = new Map(known?.rubrics.map((rubric) => [rubric.name, rubric]));
  // An experiment needs a number for one answer.
  const rubrics = [...current.values()]
    .filter(({ name, about, labels }) => about === "trace" && !labels?.length && !MATCHES.has(name))
    .map(({ name }) => name);
  const signals = known?.answer_signals.filter((name) => !current.has(name)) ?? [];
  return [
    { group: "Against the expected answer", items: [...MATCHES.keys()] },
    { group: "Rubrics, which the judge applies", items: rubrics },
    { group: "Signals, which cost nothing", items: signals },
  ];
}
