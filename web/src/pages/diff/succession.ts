import type { Schemas } from "@/api/client";

type Change = Schemas["CohortChange"];

/** A change, with the one that it took the place of. */
export type Succession = Change & { former?: Change };

/** A new version and the old one's going are one fact, so they make one row. */
export function successions(changes: Change[]): Succession[] {
  const formerOf = (change: Change) => {
    if (change.action !== "appeared") return undefined;
    const others = changes.filter(
      (other) => other !== change && other.kind === change.kind && other.name === change.name,
    );
    if (change.replaces) return others.find(({ value }) => value === change.replaces);
    return others.length === 1 && !isText(change) ? others.find(hasShrunk) : undefined;
  };
  const rows = changes.map((change) => ({ ...change, former: formerOf(change) }));
  return rows.filter((_, index) => !rows.some(({ former }) => former === changes[index]));
}

const hasShrunk = (change: Change) => change.candidate_share < change.baseline_share;

/** The value of such a change is only a hash. */
export const isText = ({ kind }: Change) => kind === "block" || kind === "document" || kind === "tool_schema";
