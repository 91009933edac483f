// The ways in which a cost may be wrong. The marks are the terminal's.

import { plural } from "./format";

/** How many calls leave a cost in doubt, in each way. */
export interface Doubts {
  estimated_calls?: number;
  unpriced_calls?: number;
  incomplete_calls?: number;
  upper_bound_calls?: number;
}

const MEANINGS: [keyof Doubts, (calls: string) => string][] = [
  ["estimated_calls", (calls) => `~ Estimated: the tokens of ${calls} were not reported.`],
  ["unpriced_calls", (calls) => `+? Leaves out ${calls} with no price.`],
  ["incomplete_calls", (calls) => `+? Incomplete: ${calls} used something that has no count or price.`],
  ["upper_bound_calls", (calls) => `≤ An upper bound: the library of ${calls} does not report the cache.`],
];

/** A sentence for each mark that a cost has. */
export const explain = (doubts: Doubts) =>
  MEANINGS.flatMap(([kind, meaning]) => (doubts[kind] ? [meaning(plural(doubts[kind], "call"))] : []));

export function marked(amount: string, doubts: Doubts) {
  const atMost = doubts.upper_bound_calls ? "≤" : "";
  const about = doubts.estimated_calls ? "~" : "";
  const more = doubts.unpriced_calls || doubts.incomplete_calls ? "+?" : "";
  return `${atMost}${about}${amount}${more}`;
}
