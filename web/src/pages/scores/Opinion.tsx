import type { Schemas } from "@/api/client";
import { NONE, score } from "@/lib/format";

/** A judge's score or people's label: the number where there is one, and else the word. */
export function Opinion({ of }: { of: Schemas["Opinion"] | null | undefined }) {
  return <b>{of?.value == null ? (of?.label ?? NONE) : score(of.value)}</b>;
}
