import type { Schemas } from "@/api/client";
import { capitalized } from "@/lib/format";

type Movement = Schemas["Movement"];

/** `ttft_p95` as "first token p95". */
export const metricWords = (name: string) => name.replace(/^ttft/, "first_token").replaceAll("_", " ");

const versionOf = ({ is_signal, baseline, candidate }: Movement) =>
  is_signal ? "signal" : (candidate.version ?? baseline.version);

/** An older stored finding has no titles, so its scores of one name are told apart here. */
export function titleOf(movement: Movement, all: Movement[]) {
  if (movement.title) return capitalized(movement.title);
  const name = capitalized(metricWords(movement.name));
  const version = versionOf(movement);
  const hasNamesake = all.some((other) => other.name === movement.name && versionOf(other) !== version);
  return hasNamesake && version ? `${name} (${version})` : name;
}
